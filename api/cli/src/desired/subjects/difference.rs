//! Works out the changes that lead from the real subjects to those of the file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use weir_client::schemas::{
    check_schema, preview_compatibility_change, preview_schema_deletion, preview_schema_registration,
};
use weir_model::access::matches_any;
use weir_model::patterns::{self, Named};
use weir_model::schemas::{
    CompatibilityChange, SchemaDeletion, SchemaReference, SchemaRegistration, SchemaVerdict, SubjectState,
};

use super::file::{DesiredSubject, Level, Reference};
use super::{Versions, latest_version, read_subjects, read_versions, versions_of};
use crate::api::Api;
use crate::desired::difference::Difference;
use crate::desired::scope::Scope;
use crate::exit::{Exit, Result};
use crate::parallel::in_parallel;

/// `folder` is that of the file, in which its paths start.
pub fn difference(
    api: &Api,
    wanted: &BTreeMap<String, DesiredSubject>,
    scope: &Scope,
    folder: &Path,
    prunes: bool,
) -> Result<Difference> {
    if wanted.is_empty() && scope.subjects.is_empty() {
        return Ok(Difference::default());
    }
    let real = match read_subjects(api, &patterns_to_read(wanted, scope)) {
        Ok(real) => real,
        Err(failure) => return Difference::unreadable("subjects", failure, !wanted.is_empty() || prunes),
    };
    let referenced = wanted.values().flat_map(|subject| &subject.references).map(|it| it.subject.clone());
    let comparison = Comparison {
        cluster: api.cluster()?,
        folder,
        wanted,
        real: &real,
        versions: read_versions(api, referenced.collect())?,
        look_up: &|subject, schema| look_up(api, subject, schema),
    };
    let mut difference = comparison.of_wanted()?;
    comparison.of_unwanted(&mut difference, scope, prunes);
    Ok(difference)
}

/// Without a scope only the file's own subjects are read, as long as their names can serve as patterns.
fn patterns_to_read(wanted: &BTreeMap<String, DesiredSubject>, scope: &Scope) -> Vec<String> {
    if !scope.subjects.is_empty() {
        return scope.subjects.clone();
    }
    let names = Vec::from_iter(wanted.keys().cloned());
    patterns::read(Named::Plainly, &names).ok().filter(|read| *read == names).unwrap_or_default()
}

/// Whether a subject has a schema. Only the registry can tell, since it may rewrite a schema's text.
#[derive(Clone, Copy)]
enum Presence {
    Absent,
    Latest,
    Older { version: i32, latest: i32 },
}

fn look_up(api: &Api, subject: &str, schema: &SchemaRegistration) -> Result<Presence> {
    let check = api
        .send(check_schema(api.cluster()?, subject, schema))
        .map_err(|failure| failure.exit.because(format!("The subject {subject}: {}", failure.message)))?;
    let Some(version) = check.compared_version.filter(|_| check.verdict == SchemaVerdict::Registered) else {
        return Ok(Presence::Absent);
    };
    Ok(match versions_of(api, subject)?.into_iter().max() {
        Some(latest) if latest > version => Presence::Older { version, latest },
        Some(_) => Presence::Latest,
        None => Presence::Absent,
    })
}

/// What a subject needs, for the file's schema to be its latest version.
enum Need {
    Nothing,
    Registration(SchemaRegistration),
    /// This subject, which it refers to, must get its new version first.
    Referenced(String),
    Impossible(String),
}

type LookUp<'a> = dyn Fn(&str, &SchemaRegistration) -> Result<Presence> + Sync + 'a;

struct Comparison<'a> {
    cluster: &'a str,
    folder: &'a Path,
    wanted: &'a BTreeMap<String, DesiredSubject>,
    real: &'a BTreeMap<String, SubjectState>,
    /// Those of every subject that the file refers to.
    versions: Versions,
    look_up: &'a LookUp<'a>,
}

impl Comparison<'_> {
    /// Each subject is compared after those of the file whose latest version it refers to.
    fn of_wanted(&self) -> Result<Difference> {
        let mut difference = Difference::default();
        let mut changing: BTreeSet<String> = BTreeSet::new();
        let mut waiting: BTreeSet<&String> = self.wanted.keys().collect();
        while !waiting.is_empty() {
            let is_settled = |it: &Reference| it.version.is_some() || !waiting.contains(&it.subject);
            let ready = Vec::from_iter(self.wanted.iter().filter(|(name, subject)| {
                waiting.contains(*name) && subject.references.iter().all(is_settled)
            }));
            if ready.is_empty() {
                let names = Vec::from_iter(waiting.iter().map(|name| name.as_str())).join(", ");
                return Err(Exit::Invalid.because(format!(
                    "these subjects refer to each other in a cycle, so one of the references needs a \
                     version: {names}"
                )));
            }
            let needs = in_parallel(&ready, |(name, subject)| self.need_of(name, subject, &changing));
            for ((name, subject), need) in ready.into_iter().zip(needs) {
                let need = need?;
                if !matches!(need, Need::Nothing) {
                    changing.insert(name.clone());
                }
                self.add_changes(&mut difference, name, subject.level, need);
                waiting.remove(name);
            }
        }
        Ok(difference)
    }

    fn need_of(&self, name: &str, wanted: &DesiredSubject, changing: &BTreeSet<String>) -> Result<Need> {
        let (kind, schema) = wanted.schema.read(self.folder)?;
        let mut references = Vec::new();
        for Reference { name: used_as, subject, version } in &wanted.references {
            if version.is_none() && changing.contains(subject) {
                return Ok(Need::Referenced(subject.clone()));
            }
            let Some(version) = version.or_else(|| latest_version(&self.versions, subject)) else {
                let cause =
                    format!("{name} refers to {subject}, which is neither in the registry nor in the file.");
                return Ok(Need::Impossible(cause));
            };
            references.push(SchemaReference { name: used_as.clone(), subject: subject.clone(), version });
        }
        let real = self.real.get(name);
        if real.is_some_and(|it| it.kind == kind && it.schema == schema && it.references == references) {
            return Ok(Need::Nothing);
        }
        if let Some(need) = references.iter().find_map(|reference| self.need_if_missing(name, reference)) {
            return Ok(need);
        }
        let registration = SchemaRegistration { kind, schema, references: Some(references) };
        let presence = if real.is_some() { (self.look_up)(name, &registration)? } else { Presence::Absent };
        Ok(match presence {
            Presence::Absent => Need::Registration(registration),
            Presence::Latest => Need::Nothing,
            Presence::Older { version, latest } => Need::Impossible(format!(
                "{name} already has this schema as version {version}, but its latest version is {latest}. \
                 A registry does not register a schema twice, so put the latest schema in the file, or \
                 delete the later versions."
            )),
        })
    }

    /// None if the version that is referred to exists.
    fn need_if_missing(&self, name: &str, reference: &SchemaReference) -> Option<Need> {
        let SchemaReference { subject, version, .. } = reference;
        if self.versions.get(subject).is_some_and(|versions| versions.contains(version)) {
            return None;
        }
        let next = latest_version(&self.versions, subject).unwrap_or(0).saturating_add(1);
        Some(if *version == next && self.wanted.contains_key(subject) {
            Need::Referenced(subject.clone())
        } else {
            Need::Impossible(format!(
                "{name} refers to version {version} of {subject}, which this registry does not have. Each \
                 registry numbers its own versions, so leave the version out to refer to the latest."
            ))
        })
    }

    /// A schema is judged by the level that the file gives, so that level is set before the schema is previewed.
    fn add_changes(&self, difference: &mut Difference, name: &str, level: Option<Level>, need: Need) {
        let real = self.real.get(name);
        let present = real.and_then(|real| real.compatibility).map_or(Level::Inherited, Level::Own);
        let new_level = level.filter(|level| *level != present);
        if let Some(level) = new_level {
            let (change, word) = match level {
                Level::Own(own) => (CompatibilityChange { level: Some(own), inherit: None }, own.as_str()),
                Level::Inherited => {
                    (CompatibilityChange { level: None, inherit: Some(true) }, "the global level")
                }
            };
            let summary = format!("Set the compatibility level of {name} to {word}");
            if real.is_some() {
                difference.add(summary, preview_compatibility_change(self.cluster, name, &change));
            } else {
                difference.later.push(format!("{summary}, once it exists"));
            }
        }
        let summary = format!("Register a schema in {name}");
        match need {
            Need::Nothing => {}
            Need::Impossible(cause) => difference.impossible.push(cause),
            Need::Referenced(other) => {
                difference.later.push(format!("{summary}, once {other} has its new version"))
            }
            Need::Registration(_) if real.is_some() && new_level.is_some() => {
                difference.later.push(format!("{summary}, once it has its new compatibility level"));
            }
            Need::Registration(schema) => {
                difference.add(summary, preview_schema_registration(self.cluster, name, &schema));
            }
        }
    }

    /// A registry refuses to delete what another subject refers to, so the one that refers goes first.
    fn of_unwanted(&self, difference: &mut Difference, scope: &Scope, prunes: bool) {
        let is_unwanted = |name: &str| matches_any(&scope.subjects, name) && !self.wanted.contains_key(name);
        let unwanted = Vec::from_iter(self.real.values().filter(|subject| is_unwanted(&subject.name)));
        let mut referenced: BTreeSet<&String> = BTreeSet::new();
        for subject in &unwanted {
            referenced
                .extend(subject.references.iter().map(|it| &it.subject).filter(|it| **it != subject.name));
        }
        for SubjectState { name, .. } in unwanted {
            let summary = format!("Soft-delete the subject {name}");
            if !prunes {
                difference.not_pruned.push(format!("the subject {name}"));
            } else if referenced.contains(name) {
                difference.later_deletions.push(format!("{summary}, once nothing refers to it"));
            } else {
                difference
                    .delete(summary, preview_schema_deletion(self.cluster, name, &SchemaDeletion::default()));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use weir_model::decoding::SchemaType;

    use super::*;
    use crate::desired::Desired;

    /// In the registry, `order` refers to version 7 of `customer`, which is its latest.
    fn compare(entries: &[&str], presence: Presence) -> Result<Difference> {
        let file = format!("scope: {{subjects: ['*']}}\nsubjects: [{}]", entries.join(", "));
        let desired = Desired::parse(file.as_bytes()).unwrap();
        let reference = SchemaReference { name: "c".into(), subject: "customer".into(), version: 7 };
        let real = [("customer", Vec::new()), ("order", vec![reference])].map(|(name, references)| {
            let kind = SchemaType::Avro;
            let state = SubjectState {
                name: name.into(),
                kind,
                schema: "old".into(),
                references,
                compatibility: None,
            };
            (name.to_owned(), state)
        });
        let comparison = Comparison {
            cluster: "eu",
            folder: Path::new("."),
            wanted: desired.subjects.as_ref().unwrap(),
            real: &BTreeMap::from(real),
            versions: Versions::from([("customer".to_owned(), vec![6, 7])]),
            look_up: &|_, _| Ok(presence),
        };
        let mut difference = comparison.of_wanted()?;
        comparison.of_unwanted(&mut difference, &desired.scope, true);
        Ok(difference)
    }

    const CUSTOMER: &str = "{name: customer, type: avro, schema: old}";
    const ORDER: &str = "{name: order, type: avro, schema: old, references: [{name: c, subject: customer}]}";

    #[test]
    fn a_schema_waits_for_what_it_refers_to_and_for_its_level() {
        let same = compare(&[ORDER, CUSTOMER], Presence::Absent).unwrap();
        assert!(same.requests.is_empty() && same.later.is_empty() && same.impossible.is_empty());

        let changed = compare(&[ORDER, &CUSTOMER.replace("old", "new")], Presence::Absent).unwrap();
        assert_eq!(changed.requests[0].summary, "Register a schema in customer");
        assert_eq!(changed.later, ["Register a schema in order, once customer has its new version"]);

        let loosened = CUSTOMER.replace("old", "new, compatibility: NONE");
        let loosened = compare(&[&loosened], Presence::Absent).unwrap();
        assert_eq!(loosened.requests[0].summary, "Set the compatibility level of customer to none");
        assert_eq!(
            loosened.later,
            ["Register a schema in customer, once it has its new compatibility level"]
        );
    }

    #[test]
    fn the_registry_decides_whether_other_text_is_another_schema() {
        let retyped = CUSTOMER.replace("old", "new");
        let same = compare(&[ORDER, &retyped], Presence::Latest).unwrap();
        assert!(same.requests.is_empty() && same.later.is_empty());
        let older = compare(&[&retyped], Presence::Older { version: 6, latest: 7 }).unwrap();
        assert!(older.impossible[0].contains("as version 6, but its latest version is 7"));
    }

    #[test]
    fn a_reference_that_leads_nowhere_is_refused() {
        for (target, words) in [("customer, version: 2}", "version 2 of customer"), ("nobody}", "neither in")]
        {
            let refused = compare(&[&ORDER.replace("customer}", target)], Presence::Absent).unwrap();
            assert!(refused.impossible[0].contains(words), "{:?}", refused.impossible);
        }
        let circle = compare(&[&ORDER.replace("customer", "order")], Presence::Absent);
        assert!(circle.is_err_and(|failure| failure.message.contains("cycle")));
    }

    #[test]
    fn a_subject_is_pruned_after_those_that_refer_to_it() {
        let pruned = compare(&[], Presence::Absent).unwrap();
        assert_eq!(
            Vec::from_iter(pruned.deletions.iter().map(|it| it.summary.as_str())),
            ["Soft-delete the subject order"]
        );
        assert_eq!(pruned.later_deletions, ["Soft-delete the subject customer, once nothing refers to it"]);
    }
}
