//! Shows a version of a subject, and what differs between two versions.

use std::sync::Arc;

use weir_base::wording::quoted;
use weir_base::{Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_formats::decoding::record_settings;
use weir_formats::schemas::{Difference, Differences, SchemaError, is_visible, type_of_upload};
use weir_model::Notice;
use weir_model::schemas::{
    ComparisonQuery, CompatibilityLevel, RegistryState, SchemaComparison, SchemaDifference, SchemaVersion,
    VersionQuery,
};

use crate::client::{History, RegistryClient, SubjectClient, within_deadline};
use crate::levels::{Levels, Requirements};
use crate::rights::{is_upload_visible, subject_not_found};
use crate::service::SubjectService;
use crate::topics::sampled_topic;

const MAX_SHOWN_DIFFERENCES: usize = 200;

impl SubjectService {
    pub async fn find_registry(&self, scope: &Scope, cluster: &str) -> Result<RegistryState> {
        let client = RegistryClient::of(&*self.clusters.find(scope, cluster)?)?;
        let level =
            self.instance.tasks.read(async move { client.global_level().await.map_err(Error::from) }).await?;
        Ok(RegistryState { compatibility: level.into() })
    }

    pub async fn find_schema(
        &self,
        scope: &Scope,
        cluster: &str,
        subject: &str,
        query: VersionQuery,
    ) -> Result<SchemaVersion> {
        let cluster = self.clusters.find(scope, cluster)?;
        if query.uploaded == Some(true) {
            return find_upload(&cluster, scope, subject);
        }
        let subject = visible_subject(&cluster, scope, subject)?;
        self.instance.tasks.read(read_version(cluster, subject, query.version)).await
    }

    pub async fn compare_schemas(
        &self,
        scope: &Scope,
        cluster: &str,
        subject: &str,
        query: ComparisonQuery,
    ) -> Result<SchemaComparison> {
        let subject = visible_subject(&*self.clusters.find(scope, cluster)?, scope, subject)?;
        let _permit = self.long_reads.acquire().await?;
        self.instance.tasks.read(within_deadline(compare(subject, query))).await
    }
}

fn visible_subject(cluster: &Cluster, scope: &Scope, name: &str) -> Result<SubjectClient> {
    let client = RegistryClient::of(cluster).ok().filter(|_| is_visible(scope, name));
    Ok(client.ok_or_else(|| subject_not_found(name))?.subject(name)?)
}

fn find_upload(cluster: &Cluster, scope: &Scope, name: &str) -> Result<SchemaVersion> {
    let settings = record_settings(cluster);
    let found = settings
        .schemas
        .iter()
        .find(|schema| schema.name == name && is_upload_visible(scope, &settings, name));
    let text = found.ok_or_else(|| subject_not_found(name))?.text.clone();
    Ok(SchemaVersion {
        subject: name.to_owned(),
        version: 1,
        versions: vec![1],
        deleted_versions: Vec::new(),
        id: None,
        schema_type: type_of_upload(&text),
        text,
        references: Vec::new(),
        compatibility: None,
        topic: None,
    })
}

/// By default it is the latest. Of a subject that is deleted softly, that is the last one that it had.
fn chosen_version(subject: &SubjectClient, history: &History, wanted: Option<i32>) -> Result<i32> {
    let latest =
        history.live.last().or(history.deleted.last()).ok_or_else(|| subject_not_found(&subject.name))?;
    match wanted {
        Some(number) if !history.all().contains(&number) => {
            Err(SchemaError::NotFound(subject.describe(number)).into())
        }
        _ => Ok(wanted.unwrap_or(*latest)),
    }
}

async fn read_version(
    cluster: Arc<Cluster>,
    subject: SubjectClient,
    wanted: Option<i32>,
) -> Result<SchemaVersion> {
    let (history, levels) = tokio::join!(subject.history(), subject.levels());
    let history = history?;
    let found = subject.version(chosen_version(&subject, &history, wanted)?).await?;
    Ok(SchemaVersion {
        topic: sampled_topic(cluster.latest_sample().as_deref(), &subject.name),
        subject: subject.name,
        version: found.number,
        versions: history.live,
        deleted_versions: history.deleted,
        id: found.id,
        schema_type: found.kind,
        text: found.text,
        references: found.references,
        compatibility: levels.ok().map(Levels::present),
    })
}

async fn compare(subject: SubjectClient, query: ComparisonQuery) -> Result<SchemaComparison> {
    let history = subject.history().await?;
    let to = chosen_version(&subject, &history, query.to)?;
    let last_before = |numbers: &[i32]| numbers.iter().copied().rfind(|number| *number < to);
    let from =
        query.from.or(last_before(&history.live)).or(last_before(&history.deleted)).ok_or_else(|| {
            Error::invalid(format!(
                "from: {} has no version before {to} to compare it with.",
                quoted(&subject.name)
            ))
        })?;
    let from = chosen_version(&subject, &history, Some(from))?;
    let (old, new) = tokio::try_join!(subject.version(from), subject.version(to))?;
    let (older, newer) = tokio::try_join!(subject.parse(&old), subject.parse(&new))?;
    let found = match (older, newer) {
        (Ok(older), Ok(newer)) => tokio::task::block_in_place(|| newer.differences_from(&older)),
        (Err(cause), _) => Err(format!("version {from} can't be read: {cause}")),
        (_, Err(cause)) => Err(format!("version {to} can't be read: {cause}")),
    };
    let is_same_text = old.text == new.text && old.references == new.references;
    let (differences, notice) = shown_differences(found, is_same_text, CompatibilityLevel::None);
    let differences = differences.iter().map(SchemaDifference::from).collect();
    Ok(SchemaComparison { from, to, differences, notices: Vec::from_iter(notice) })
}

/// Those that `level` forbids come first, and then the others that break something. The notice says what is not shown.
pub(crate) fn shown_differences(
    found: Result<Differences, String>,
    is_same_text: bool,
    level: CompatibilityLevel,
) -> (Vec<Difference>, Option<Notice>) {
    let found = match found {
        Ok(found) => found,
        Err(cause) => {
            let message = format!("The schemas can't be compared by field, since {cause}.");
            return (Vec::new(), Some(Notice::new("not_compared", message)));
        }
    };
    let is_cut = found.is_cut || found.found.len() > MAX_SHOWN_DIFFERENCES;
    let mut shown = found.found;
    let required = Requirements::of(level);
    shown.sort_by_key(|it| (!required.forbid(it), !(it.breaks_backward || it.breaks_forward), it.is_judged));
    shown.truncate(MAX_SHOWN_DIFFERENCES);
    let notice = if is_cut {
        let message = "There are more differences than Weir lists, or the schemas are nested too deeply to be compared in full.";
        Some(Notice::new("differences_cut", message))
    } else if shown.is_empty() && !is_same_text {
        let message = "No field differs. The texts differ in something that Weir does not compare, such as layout, \
                       comments, options or aliases.";
        Some(Notice::new("only_text_differs", message))
    } else {
        None
    };
    (shown, notice)
}
