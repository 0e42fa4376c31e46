//! Compares two JSON Schemas. A difference breaks backward if a value that was valid may now be invalid. A keyword
//! that Weir has no rule for is reported as a difference that it can't judge.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::super::differences::{Differences, Harm, field_path};
use super::constraints::{allowed_types, compare_listed_values, compare_types, harm_of, type_label};
use super::documents::{ANNOTATIONS, DEFINITIONS, Documents, Node, collect_references, may_constrain};

const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

struct Comparison<'a> {
    found: &'a mut Differences,
    /// The addresses of the parts, and whether they were compared in doubt.
    compared: HashSet<(usize, usize, bool)>,
}

/// The old one, and the new.
type Pair<'a> = (Node<'a>, Node<'a>);

pub(in crate::schemas) fn add_differences(old: &Documents, new: &Documents, found: &mut Differences) {
    let roots = (old.root(), new.root());
    let mut comparison = Comparison { found, compared: HashSet::new() };
    comparison.keyword("", "$schema", roots.0.get("$schema"), roots.1.get("$schema"), Harm::Unknown);
    comparison.schemas("", roots, 0);
    comparison.definitions(roots);
}

impl Comparison<'_> {
    fn schemas(&mut self, path: &str, written: Pair, depth: usize) {
        let (old, new) = (written.0.resolved(), written.1.resolved());
        if !self.found.has_room(depth, 1) {
            return;
        }
        let is_first = self.compared.insert((old.address(), new.address(), self.found.is_in_doubt));
        for keyword in ANNOTATIONS {
            let before = written.0.get(keyword).or(old.get(keyword).filter(|_| is_first));
            let after = written.1.get(keyword).or(new.get(keyword).filter(|_| is_first));
            self.keyword(path, keyword, before, after, Harm::None);
        }
        if !is_first || (old.allows_nothing() && new.allows_nothing()) {
            return;
        }
        if old.allows_nothing() || new.allows_nothing() {
            let clause = if new.allows_nothing() { "is no longer allowed" } else { "is now allowed" };
            let harm = Harm::Sometimes(new.allows_nothing(), old.allows_nothing());
            return self.found.changed(path, &type_label(old), &type_label(new), clause, harm);
        }
        // What is gone from here may have moved into a branch, or behind a reference.
        let is_rebuilt =
            COMBINATORS.into_iter().chain(["$ref"]).any(|it| old.get(it).is_some() != new.get(it).is_some());
        self.in_doubt_if(is_rebuilt, |this| this.constraints(path, (old, new), depth + 1));
    }

    fn in_doubt_if(&mut self, is_in_doubt: bool, compare: impl FnOnce(&mut Self)) {
        let earlier = self.found.is_in_doubt;
        self.found.is_in_doubt |= is_in_doubt;
        compare(self);
        self.found.is_in_doubt = earlier;
    }

    fn keyword(
        &mut self,
        path: &str,
        keyword: &str,
        before: Option<&Value>,
        after: Option<&Value>,
        harm: Harm,
    ) {
        if before != after {
            let [before, after] = [before, after].map(|value| value.map(Value::to_string));
            self.found.attribute(
                path,
                &format!("`{keyword:.100}`"),
                [before.as_deref(), after.as_deref()],
                harm,
            );
        }
    }

    fn constraints(&mut self, path: &str, (old, new): Pair, depth: usize) {
        compare_types(path, old, new, self.found);
        compare_listed_values(path, old, new, self.found);
        self.properties(path, (old, new), depth);
        let keywords: BTreeSet<&str> =
            old.keywords().chain(new.keywords()).filter(|it| may_constrain(it)).collect();
        for keyword in keywords {
            let (before, after) = (old.get(keyword), new.get(keyword));
            let inner = (old.under(keyword), new.under(keyword));
            match (keyword, before, after) {
                ("type" | "enum" | "const" | "properties" | "required", ..) => {}
                ("additionalProperties", ..) => self.other_properties(path, inner, depth),
                ("items", ..) if !inner.0.value.is_array() && !inner.1.value.is_array() => {
                    self.schemas(&format!("{path}[]"), inner, depth)
                }
                ("allOf" | "anyOf" | "oneOf", Some(Value::Array(before)), Some(Value::Array(after))) => {
                    let before = before.iter().map(|branch| old.at(branch)).collect();
                    let after = after.iter().map(|branch| new.at(branch)).collect();
                    self.branches(path, keyword, before, after, depth)
                }
                ("$ref", Some(Value::String(was)), Some(Value::String(is))) => {
                    match old.follow(was).zip(new.follow(is)) {
                        Some(targets) => self.schemas(path, targets, depth),
                        None => self.keyword(path, keyword, before, after, Harm::Unknown),
                    }
                }
                _ if before == after => self.referenced_from(&field_path(path, keyword), inner, depth),
                _ => self.keyword(path, keyword, before, after, harm_of(keyword, before, after)),
            }
        }
    }

    /// A keyword that reads the same may still refer to something that differs.
    fn referenced_from(&mut self, path: &str, (old, new): Pair, depth: usize) {
        let mut references = Vec::new();
        collect_references(old.value, &mut references);
        for targets in references.into_iter().filter_map(|it| old.follow(it).zip(new.follow(it))) {
            self.in_doubt_if(true, |this| this.schemas(path, targets, depth));
        }
    }

    fn properties(&mut self, path: &str, (old, new): Pair, depth: usize) {
        let (was_required, is_required) = (required_by(old), required_by(new));
        let (before, after) = (old.under("properties"), new.under("properties"));
        let mut names: BTreeSet<&str> = before.keywords().chain(after.keywords()).collect();
        names.extend(was_required.iter().chain(&is_required).copied());
        if !self.found.has_room(depth, names.len()) {
            return;
        }
        for name in names {
            let path = field_path(path, name);
            let (was_required, is_required) = (was_required.contains(name), is_required.contains(name));
            match (before.get(name).map(|it| old.at(it)), after.get(name).map(|it| new.at(it))) {
                (None, Some(property)) => {
                    let (clause, harm) = match (is_required && !was_required, unlisted_in(old, property)) {
                        (true, room) => {
                            ("is new and required", Harm::Always(true, room == Unlisted::Refused))
                        }
                        (_, Unlisted::Refused) => (
                            "is new, and the old schema allows no other properties",
                            Harm::Sometimes(false, true),
                        ),
                        (_, Unlisted::Unchecked) => (
                            "is new, and the old schema allowed any value under that name",
                            Harm::Sometimes(true, false),
                        ),
                        (_, Unlisted::Alike) => ("is new", Harm::None),
                        (_, Unlisted::Unknown) => ("is new", Harm::Unknown),
                    };
                    self.found.added(&path, &type_label(property.resolved()), clause, harm);
                }
                (Some(property), None) => {
                    let (clause, harm) = match (was_required && !is_required, unlisted_in(new, property)) {
                        (true, room) => {
                            ("was removed and was required", Harm::Always(room == Unlisted::Refused, true))
                        }
                        (_, Unlisted::Refused) => (
                            "was removed, and the new schema allows no other properties",
                            Harm::Sometimes(true, false),
                        ),
                        (_, Unlisted::Unchecked) => (
                            "was removed, and the new schema allows any value under that name",
                            Harm::Sometimes(false, true),
                        ),
                        (_, Unlisted::Alike) => ("was removed", Harm::None),
                        (_, Unlisted::Unknown) => ("was removed", Harm::Unknown),
                    };
                    self.found.removed(&path, &type_label(property.resolved()), clause, harm);
                }
                (was, is) => {
                    if was_required != is_required {
                        let [before, after] =
                            [was_required, is_required].map(|it| if it { "required" } else { "optional" });
                        let harm = Harm::Sometimes(is_required, was_required);
                        self.found.changed(&path, before, after, &format!("is now {after}"), harm);
                    }
                    if let Some(pair) = was.zip(is) {
                        self.schemas(&path, pair, depth);
                    }
                }
            }
        }
    }

    fn other_properties(&mut self, path: &str, (old, new): Pair, depth: usize) {
        let (was_closed, is_closed) = (old.allows_nothing(), new.allows_nothing());
        if was_closed == is_closed {
            return self.schemas(&field_path(path, "*"), (old, new), depth);
        }
        let [before, after] =
            [was_closed, is_closed].map(|it| if it { "no other properties" } else { "other properties" });
        self.found.changed(
            path,
            before,
            after,
            &format!("now allows {after}"),
            Harm::Sometimes(is_closed, was_closed),
        );
    }

    /// Pairs the branches that read the same, and then those that have the same type.
    fn branches<'a>(
        &mut self,
        path: &str,
        keyword: &str,
        before: Vec<Node<'a>>,
        mut after: Vec<Node<'a>>,
        depth: usize,
    ) {
        if !self.found.has_room(depth, before.len().saturating_mul(after.len())) {
            return;
        }
        // Allowing more in one branch of a oneOf can make a value fit two, and so make it invalid.
        let is_in_doubt =
            keyword == "oneOf" && !(have_distinct_types(&before) && have_distinct_types(&after));
        let (mut pairs, mut unequal, mut gone) = (Vec::new(), Vec::new(), Vec::new());
        for old in before {
            match after.iter().position(|new| new.value == old.value) {
                Some(position) => pairs.push((old, after.remove(position))),
                None => unequal.push(old),
            }
        }
        for old in unequal {
            match after.iter().position(|new| new.resolved().get("type") == old.resolved().get("type")) {
                Some(position) => pairs.push((old, after.remove(position))),
                None => gone.push(old),
            }
        }
        let must_all_fit = keyword == "allOf";
        self.in_doubt_if(is_in_doubt || (!gone.is_empty() && !after.is_empty()), |this| {
            for pair in pairs {
                this.schemas(path, pair, depth);
            }
            for (verb, branches, allows_less) in
                [("loses", gone, !must_all_fit), ("gains", after, must_all_fit)]
            {
                for branch in branches {
                    let branch_label = format!("a branch for {}", type_label(branch.resolved()));
                    let clause = format!("{verb} {branch_label} in its `{keyword}`");
                    let harm = Harm::Sometimes(allows_less, !allows_less);
                    match verb {
                        "loses" => this.found.removed(path, &branch_label, &clause, harm),
                        _ => this.found.added(path, &branch_label, &clause, harm),
                    }
                }
            }
        });
    }

    /// A definition that this schema does not use itself may be used by one that refers to it.
    fn definitions(&mut self, (old, new): Pair) {
        let used_by_old: HashSet<usize> = self.compared.iter().map(|(old, ..)| *old).collect();
        for keyword in DEFINITIONS {
            let (before, after) = (old.under(keyword), new.under(keyword));
            for name in before.keywords().chain(after.keywords()).collect::<BTreeSet<&str>>() {
                let path = field_path(keyword, name);
                match (before.get(name).map(|it| old.at(it)), after.get(name).map(|it| new.at(it))) {
                    (Some(old), Some(new)) if !used_by_old.contains(&old.resolved().address()) => {
                        self.in_doubt_if(true, |this| this.schemas(&path, (old, new), 0))
                    }
                    (None, Some(new)) => {
                        self.found.added(&path, &type_label(new), "is a new definition", Harm::None)
                    }
                    (Some(old), None) => {
                        self.found.removed(&path, &type_label(old), "is no longer defined", Harm::None)
                    }
                    _ => {}
                }
            }
        }
    }
}

/// What a schema that does not list a property makes of it.
#[derive(PartialEq)]
enum Unlisted {
    Refused,
    /// It allows values that the property's own schema does not.
    Unchecked,
    Alike,
    Unknown,
}

fn unlisted_in(schema: Node, property: Node) -> Unlisted {
    let (others, property) = (schema.under("additionalProperties").resolved(), property.resolved());
    if schema.get("patternProperties").or(schema.get("unevaluatedProperties")).is_some() {
        Unlisted::Unknown
    } else if others.value == property.value || (others.allows_anything() && property.allows_anything()) {
        Unlisted::Alike
    } else if others.allows_nothing() {
        Unlisted::Refused
    } else if others.allows_anything() {
        Unlisted::Unchecked
    } else {
        Unlisted::Unknown
    }
}

fn required_by(schema: Node<'_>) -> BTreeSet<&str> {
    schema.get("required").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).collect()
}

fn have_distinct_types(branches: &[Node]) -> bool {
    let mut seen = HashSet::new();
    branches.iter().flat_map(|branch| allowed_types(branch.resolved())).all(|name| seen.insert(name))
}
