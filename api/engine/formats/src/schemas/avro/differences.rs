//! Compares two Avro schemas. A named type that is used in several places is reported at the first.

use std::collections::HashSet;

use weir_base::wording::{named, quoted};

use super::super::differences::{Differences, Harm, field_path};
use super::resolution::{TypeRef, readers_of, sources_of};
use super::{Avro, AvroField, AvroType, TypeIndex};

struct Comparison<'a> {
    found: &'a mut Differences,
    compared: HashSet<(TypeIndex, TypeIndex)>,
}

/// The old one, and the new.
type Pair<'a> = (TypeRef<'a>, TypeRef<'a>);

impl Avro {
    pub(in crate::schemas) fn add_differences_from(&self, older: &Self, found: &mut Differences) {
        Comparison { found, compared: HashSet::new() }.types(
            "",
            (TypeRef::root(older), TypeRef::root(self)),
            0,
        );
    }
}

impl Comparison<'_> {
    fn types(&mut self, path: &str, (old, new): Pair, depth: usize) {
        let (old_branches, new_branches) = (old.branches(), new.branches());
        if !self.found.has_room(depth, old_branches.len().saturating_mul(new_branches.len())) {
            return;
        }
        let has_union = old.is_union() || new.is_union();
        let mut pairs: Vec<Pair> = Vec::new();
        for old in old_branches.iter().copied() {
            let alike = || new_branches.iter().copied().filter(|new| new.is_same_kind(old));
            let same = alike().find(|new| new.name() == old.name());
            let renamed = || alike().find(|new| !has_union || new.answers_to(old) || old.answers_to(*new));
            pairs.extend(same.or_else(renamed).map(|new| (old, new)));
        }
        let is_lost = |branch: &TypeRef| {
            pairs.iter().all(|pair| pair.0.index != branch.index) && new.reader_of(*branch).is_none()
        };
        let is_unknown = |branch: &TypeRef| {
            pairs.iter().all(|pair| pair.1.index != branch.index) && old.reader_of(*branch).is_none()
        };
        let is_reordered = pairs.iter().zip(&new_branches).any(|(pair, branch)| pair.1.index != branch.index);
        if pairs.len() < old_branches.len().max(new_branches.len())
            || old.is_union() != new.is_union()
            || is_reordered
        {
            let (backward, forward) = (old_branches.iter().any(is_lost), new_branches.iter().any(is_unknown));
            let harm =
                if has_union { Harm::Sometimes(backward, forward) } else { Harm::Always(backward, forward) };
            self.retyped(path, (old, new), "", harm);
        }
        let has_several_named = pairs.iter().filter(|pair| pair.1.is_named()).count() > 1;
        for (old, new) in pairs {
            match has_several_named && new.is_named() {
                true => self.of_one_kind(&field_path(path, new.short_name()), (old, new), depth),
                false => self.of_one_kind(path, (old, new), depth),
            }
        }
    }

    fn retyped(&mut self, path: &str, (old, new): Pair, remark: &str, harm: Harm) {
        let (before, after) = (old.label(), new.label());
        self.found.changed(path, &before, &after, &format!("changes from {before} to {after}{remark}"), harm);
    }

    fn of_one_kind(&mut self, path: &str, (old, new): Pair, depth: usize) {
        if old.is_named() && !self.compared.insert((old.index, new.index)) {
            return;
        }
        if old.name() != new.name() {
            let clause = format!("has its type renamed from `{}` to `{}`", old.name(), new.name());
            let harm = Harm::Always(!new.answers_to(old), !old.answers_to(new));
            self.found.changed(path, old.name(), new.name(), &clause, harm);
        }
        if new.misreads(old) {
            self.retyped(path, (old, new), "", Harm::Misread);
        } else if old.notes().logical_type != new.notes().logical_type {
            let remark = ". Old values keep their bytes, and may be taken to mean something else";
            self.retyped(path, (old, new), remark, Harm::None);
        }
        self.doc(path, [&old.notes().doc, &new.notes().doc]);
        match (old.get(), new.get()) {
            (AvroType::Record(before), AvroType::Record(after)) => {
                self.fields(path, (old, new), before, after, depth + 1)
            }
            (AvroType::Enum(before), AvroType::Enum(after)) => self.symbols(path, (old, new), before, after),
            (AvroType::Array(before), AvroType::Array(after)) => {
                self.types(&format!("{path}[]"), (old.at(*before), new.at(*after)), depth + 1)
            }
            (AvroType::Map(before), AvroType::Map(after)) => {
                self.types(&field_path(path, "*"), (old.at(*before), new.at(*after)), depth + 1)
            }
            (AvroType::Bytes { size: before, .. }, AvroType::Bytes { size: after, .. })
                if before != after =>
            {
                self.retyped(path, (old, new), "", Harm::Always(true, true))
            }
            _ => {}
        }
    }

    fn fields(
        &mut self,
        path: &str,
        (old, new): Pair,
        before: &[AvroField],
        after: &[AvroField],
        depth: usize,
    ) {
        if !self.found.has_room(depth, before.len() + after.len()) {
            return;
        }
        let (read_by_new, read_by_old) = (sources_of(after, before), sources_of(before, after));
        let known_to_old = readers_of(&read_by_old, after.len());
        let partners = Vec::from_iter(read_by_new.iter().zip(known_to_old).map(|(one, other)| one.or(other)));
        for (position, field) in after.iter().enumerate() {
            let path = field_path(path, &field.name);
            let Some(partner) = partners[position] else {
                let clause = match &field.default {
                    Some(default) => format!("is new, and old records get its default, {default:.120}"),
                    None => "is new and has no default".to_owned(),
                };
                let harm = Harm::Always(field.default.is_none(), false);
                self.found.added(&path, &new.at(field.type_index).label(), &clause, harm);
                continue;
            };
            let was = &before[partner];
            if was.name != field.name {
                let backward = read_by_new[position].is_none() && field.default.is_none();
                let forward = read_by_old[partner].is_none() && was.default.is_none();
                let clause = format!("is renamed from `{}`, with an alias", was.name);
                self.found.changed(&path, &was.name, &field.name, &clause, Harm::Always(backward, forward));
            }
            self.types(&path, (old.at(was.type_index), new.at(field.type_index)), depth);
            self.found.attribute(
                &path,
                "default",
                [was.default.as_deref(), field.default.as_deref()],
                Harm::None,
            );
            self.doc(&path, [&was.doc, &field.doc]);
        }
        let successors = readers_of(&partners, before.len());
        for (field, _) in before.iter().zip(successors).filter(|(_, successor)| successor.is_none()) {
            let clause = match &field.default {
                Some(default) => {
                    format!("was removed, and consumers with the old schema get its default, {default:.120}")
                }
                None => "was removed and had no default".to_owned(),
            };
            let harm = Harm::Always(false, field.default.is_none());
            self.found.removed(
                &field_path(path, &field.name),
                &old.at(field.type_index).label(),
                &clause,
                harm,
            );
        }
        if !partners.iter().flatten().is_sorted() {
            let [before, after] = [before, after]
                .map(|fields| Vec::from_iter(fields.iter().map(|field| field.name.as_str())).join(", "));
            self.found.changed(path, &before, &after, "has its fields in another order", Harm::None);
        }
    }

    fn symbols(&mut self, path: &str, (old, new): Pair, before: &[String], after: &[String]) {
        if !self.found.has_room(0, before.len() + after.len()) {
            return;
        }
        let defaults = [old, new].map(|it| it.notes().default_symbol.as_deref());
        let (lost, gained) = (only_in(before, after), only_in(after, before));
        let (listed_before, listed_after) = (before.join(", "), after.join(", "));
        let mut report = |verb: &str, symbols: &[&str], default: Option<&str>, reader: &str, harm: Harm| {
            let (remark, harm) = match default {
                Some(default) => (format!(", which the {reader} schema reads as {default}"), Harm::None),
                None => (String::new(), harm),
            };
            if !symbols.is_empty() {
                let clause = format!("{verb} the {}{remark}", named("symbol", symbols));
                self.found.changed(path, &listed_before, &listed_after, &clause, harm);
            }
        };
        report("loses", &lost, defaults[1], "new", Harm::Sometimes(true, false));
        report("gains", &gained, defaults[0], "old", Harm::Sometimes(false, true));
        if lost.is_empty() && gained.is_empty() && before != after {
            self.found.changed(
                path,
                &listed_before,
                &listed_after,
                "has its symbols in another order",
                Harm::None,
            );
        }
        self.found.attribute(path, "default symbol", defaults, Harm::None);
    }

    fn doc(&mut self, path: &str, [before, after]: [&Option<String>; 2]) {
        if before != after {
            let [before, after] =
                [before, after].map(|doc| doc.as_deref().map_or("no doc".to_owned(), quoted));
            self.found.changed(path, &before, &after, "has a different doc", Harm::None);
        }
    }
}

fn only_in<'a>(symbols: &'a [String], others: &[String]) -> Vec<&'a str> {
    let others: HashSet<&String> = others.iter().collect();
    symbols.iter().filter(|symbol| !others.contains(*symbol)).map(String::as_str).collect()
}
