//! The list of subjects. It is answered from what was last read of the registry, and says how old that is.

mod details;
mod names;
mod states;

use std::sync::Arc;
use std::time::{Duration, Instant};

use weir_base::paging::{self, Listed, SortValue};
use weir_base::time::{now_ms, time_at};
use weir_base::wording::{counted, grouped, sentence};
use weir_base::{Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::supervision::ClusterSubject;
use weir_formats::decoding::record_settings;
use weir_formats::schemas::{SchemaError, is_visible, type_of_upload};
use weir_model::schemas::{Compatibility, Subject, SubjectFilter};
use weir_model::{ListQuery, Notice, Page};

use self::details::{DetailCache, LevelSource};
use self::names::{KnownNames, NameCache, Names};
use crate::client::{MAX_SUBJECTS, NO_REGISTRY, RegistryClient};
use crate::rights::is_upload_visible;
use crate::service::SubjectService;
use crate::topics::{sampled_topic, topic_in_name};

/// How long a page waits for its subjects' details.
const PATIENT_WAIT: Duration = Duration::from_secs(4);
/// The same, if the names came from the cache and the page is meant to be quick.
const QUICK_WAIT: Duration = Duration::from_millis(15);

/// What is kept about each cluster's registry.
#[derive(Default)]
struct Catalogue {
    live: Arc<NameCache>,
    deleted: Arc<NameCache>,
    details: Arc<DetailCache>,
}

/// When a read or a request began, and the revision that Weir's own changes had brought the cluster to by then.
#[derive(Clone, Copy)]
struct ReadTime {
    began: Instant,
    began_ms: i64,
    revision: i64,
}

impl ReadTime {
    fn now(revision: i64) -> Self {
        Self { began: Instant::now(), began_ms: now_ms(), revision }
    }
}

struct Row<'a> {
    name: &'a str,
    /// The text of an uploaded schema.
    upload: Option<&'a str>,
}

impl Listed for Row<'_> {
    const FIELDS: &'static [&'static str] = &[];

    fn identity(&self) -> (&str, &str, i32) {
        (self.name, "", self.upload.is_some().into())
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        None
    }
}

impl ClusterSubject for SubjectService {
    fn add_state(&self, cluster: &mut Cluster) {
        cluster.add_state(Catalogue::default());
    }
}

impl SubjectService {
    pub async fn list_subjects(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
        filter: &SubjectFilter,
    ) -> Result<Page<Subject>> {
        let cluster = self.clusters.find(scope, cluster)?;
        self.instance.tasks.read(list(cluster, scope.clone(), query.clone(), filter.clone())).await
    }
}

async fn list(
    cluster: Arc<Cluster>,
    scope: Scope,
    query: ListQuery,
    filter: SubjectFilter,
) -> Result<Page<Subject>> {
    let Ok(client) = RegistryClient::of(&cluster) else {
        let mut page = choose_page(&cluster, &scope, &query, &filter, None)?;
        page.notices.push(Notice::new("no_registry", NO_REGISTRY));
        return Ok(page);
    };
    let asked = ReadTime::now(cluster.stored_revision().await.unwrap_or_default());
    let catalogue: &Catalogue = cluster.state();
    let of_deleted = filter.deleted == Some(true);
    let cache = if of_deleted { &catalogue.deleted } else { &catalogue.live };
    let known = cache.clone().names(client.clone(), of_deleted, asked).await;
    let mut page = choose_page(&cluster, &scope, &query, &filter, known.names.as_deref())?;
    if let Some(message) = why_incomplete(&known, asked) {
        page.notices.push(Notice::new("subjects_incomplete", message));
        page.total = None;
    }
    let Some(names) = known.names.as_deref() else { return Ok(page) };
    note_age(&mut page, names.read, asked);
    if of_deleted || filter.details == Some(false) {
        return Ok(page);
    }
    if known.failure().is_none() {
        let subjects = Vec::from_iter(page.items.iter().filter(|it| !it.uploaded).map(|it| it.name.clone()));
        let is_patient = filter.details == Some(true)
            || names.read.began >= asked.began
            || catalogue.details.predates(&subjects, asked.revision);
        let wait = if is_patient { PATIENT_WAIT } else { QUICK_WAIT };
        catalogue.details.clone().refresh(&client, &subjects, asked, wait).await;
    }
    add_details(&mut page, &catalogue.details, names, asked);
    Ok(page)
}

/// The page with what needs no further request.
fn choose_page(
    cluster: &Cluster,
    scope: &Scope,
    query: &ListQuery,
    filter: &SubjectFilter,
    names: Option<&Names>,
) -> Result<Page<Subject>> {
    let of_deleted = filter.deleted == Some(true);
    let settings = record_settings(cluster);
    let uploads = settings
        .schemas
        .iter()
        .filter(|schema| {
            !of_deleted && filter.topic.is_none() && is_upload_visible(scope, &settings, &schema.name)
        })
        .map(|schema| Row { name: &schema.name, upload: Some(&schema.text) });
    let is_wanted =
        |name: &str| filter.topic.as_deref().is_none_or(|topic| topic_in_name(name) == Some(topic));
    let registered = names
        .into_iter()
        .flat_map(|names| &names.subjects)
        .filter(|name| is_wanted(name) && is_visible(scope, name))
        .map(|name| Row { name, upload: None });
    let sample = cluster.latest_sample();
    paging::page(uploads.chain(registered), query, |row| Subject {
        name: row.name.to_owned(),
        uploaded: row.upload.is_some(),
        schema_type: row.upload.map(|text| type_of_upload(text).into()),
        version_count: row.upload.map(|_| 1).or(of_deleted.then_some(0)),
        latest_version: row.upload.map(|_| 1),
        compatibility: None,
        topic: sampled_topic(sample.as_deref(), row.name).filter(|_| row.upload.is_none()),
    })
}

fn why_incomplete(known: &KnownNames, asked: ReadTime) -> Option<String> {
    const SILENT: &str = "The schema registry has not answered yet.";
    const LAST_READ: &str = "This list is from the last time that Weir could read the registry.";
    match (known.failure(), known.names.as_deref()) {
        (Some(error), None) => Some(sentence(error)),
        (Some(error), Some(_)) => Some(format!("{} {LAST_READ}", sentence(error))),
        (None, None) => Some(SILENT.to_owned()),
        (None, Some(names)) if names.read.revision < asked.revision => Some(format!("{SILENT} {LAST_READ}")),
        (None, Some(names)) => names.is_cut.then(|| {
            format!(
                "The registry has more than {} subjects, and Weir lists no more.",
                grouped(MAX_SUBJECTS as i64)
            )
        }),
    }
}

/// A page is as old as the oldest part of it that was not read for this request.
fn note_age(page: &mut Page<Subject>, read: ReadTime, asked: ReadTime) {
    if read.began < asked.began {
        page.sampled_at = page.sampled_at.into_iter().chain([time_at(read.began_ms)]).min();
    }
}

fn add_details(page: &mut Page<Subject>, cache: &DetailCache, names: &Names, asked: ReadTime) {
    let (mut pending, mut oldest) = (0, asked);
    let mut failures: Vec<SchemaError> = Vec::new();
    for subject in page.items.iter_mut().filter(|subject| !subject.uploaded) {
        let Some(details) = cache.cached(&subject.name, asked.revision) else {
            pending += 1;
            continue;
        };
        let level = match details.level {
            Some(LevelSource::Own(level)) => Ok(Some((level, false))),
            Some(LevelSource::Context(level)) => Ok(Some((level, true))),
            Some(LevelSource::Global) => names.global_level.clone().map(|level| Some((level, true))),
            None => Ok(None),
        };
        failures.extend(details.failure.or(level.clone().err()));
        subject.compatibility =
            level.ok().flatten().map(|(level, inherited)| Compatibility { level: level.into(), inherited });
        subject.schema_type = details.latest.map(|(_, kind)| kind.into());
        subject.latest_version = details.latest.map(|(number, _)| number);
        subject.version_count = details.version_count;
        if details.read.began < oldest.began {
            oldest = details.read;
        }
    }
    note_age(page, oldest, asked);
    if pending > 0 {
        let message = format!(
            "The type, versions and compatibility level of {} have not been read yet. Try again in a \
             moment.",
            counted(pending, "subject")
        );
        page.notices.push(Notice::new("details_pending", message));
    }
    if let Some(cause) = failures.first() {
        let message =
            format!("Some details of {} could not be read: {cause}.", counted(failures.len(), "subject"));
        page.notices.push(Notice::new("details_incomplete", message));
    }
}
