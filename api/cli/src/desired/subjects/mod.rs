//! The subjects of a desired state, and how the real ones are read.

mod difference;
mod export;
mod file;

use std::collections::{BTreeMap, BTreeSet};

use weir_client::schemas::{find_schema, list_subject_states};
use weir_model::schemas::{SubjectState, SubjectStateQuery, VersionQuery};

pub use self::difference::difference;
pub use self::export::{SubjectEntry, export};
pub use self::file::{DesiredSubject, WrittenSubject};
use super::scope::admits;
use crate::api::Api;
use crate::exit::{Exit, Result};
use crate::parallel::in_parallel;

const NO_REGISTRY: &str = "no_registry";

/// The versions of each subject that are not deleted. A subject that does not exist has none.
type Versions = BTreeMap<String, Vec<i32>>;

/// Without patterns it reads every subject. It fails as not found if there is no registry.
fn read_subjects(api: &Api, patterns: &[String]) -> Result<BTreeMap<String, SubjectState>> {
    let no_registry = || Exit::NotFound.because("this cluster has no schema registry");
    // The query has commas between its patterns, so a comma within one is asked for as any text.
    let asked = Vec::from_iter(patterns.iter().map(|pattern| pattern.replace(',', "*")));
    let query = SubjectStateQuery { subjects: (!asked.is_empty()).then(|| asked.join(",")) };
    let page = api
        .list(list_subject_states(api.cluster()?, &query))
        .map_err(|failure| if failure.has_code(NO_REGISTRY) { no_registry() } else { failure })?;
    if page.notices.iter().any(|notice| notice.code == NO_REGISTRY) {
        return Err(no_registry());
    }
    let subjects = super::whole(page)?.into_iter().filter(|subject| admits(patterns, &subject.name));
    Ok(subjects.map(|subject| (subject.name.clone(), subject)).collect())
}

fn read_versions(api: &Api, subjects: BTreeSet<String>) -> Result<Versions> {
    let subjects = Vec::from_iter(subjects);
    let versions = in_parallel(&subjects, |subject| versions_of(api, subject));
    subjects.into_iter().zip(versions).map(|(subject, found)| found.map(|all| (subject, all))).collect()
}

fn versions_of(api: &Api, subject: &str) -> Result<Vec<i32>> {
    match api.send(find_schema(api.cluster()?, subject, &VersionQuery::default())) {
        Ok(schema) => Ok(schema.versions),
        Err(failure) if failure.exit == Exit::NotFound => Ok(Vec::new()),
        Err(failure) => Err(failure),
    }
}

fn latest_version(versions: &Versions, subject: &str) -> Option<i32> {
    versions.get(subject)?.iter().copied().max()
}
