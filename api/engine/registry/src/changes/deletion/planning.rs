//! Works out what a deletion takes away, and which retained records still need it.

use weir_base::wording::{grouped, listed, quoted};
use weir_base::{Error, Result, Scope};
use weir_changes::{Context, Findings, Plan, UNREADABLE};
use weir_formats::schemas::{SchemaError, SchemaId};
use weir_model::access::Permission;

use super::super::{NOTHING_TO_DO, RegistryAddress, check_mode, subject_client};
use super::references::check_references;
use super::{DeleteSchema, DeletedVersion, Target};
use crate::client::{History, SubjectClient, read_each, within_deadline};
use crate::rights::{self, subject_not_found};
use crate::topics::{SubjectTopic, find_usage, groups_reading, records};

const MAX_VERSIONS: usize = 2000;
const SEARCH_INCOMPLETE: &str = "search_incomplete";

/// `previewed` is set when the change is about to be applied.
pub(super) async fn plan(
    context: &Context,
    target: Target,
    previewed: Option<&DeleteSchema>,
) -> Result<Plan> {
    rights::require(&context.scope, Permission::SchemaDelete, &target.subject)?;
    let subject = subject_client(context, &target.subject)?;
    let address = RegistryAddress::of(&subject.client);
    let mut findings = Findings::default();
    let (mut versions, ids) =
        within_deadline(read_registry(&subject, &context.scope, &target, &mut findings)).await?;
    // No record can block a soft deletion, so it is not searched for twice.
    if let Some(previewed) = previewed.filter(|_| !target.is_permanent) {
        for (version, was) in versions.iter_mut().zip(&previewed.versions) {
            version.usage = was.usage.clone();
        }
        return Ok(Plan::new(DeleteSchema { address, versions, ..previewed.clone() }, findings));
    }
    let found = SubjectTopic::find(&context.cluster, &target.subject).await;
    let topic = found.existing(&context.cluster, &target.subject);
    let groups = groups_reading(&context.cluster, &context.scope, topic.as_deref(), &mut findings);
    let mut deletion =
        DeleteSchema { address, target, versions, topic, coverage: None, is_search_complete: false, groups };
    match &found {
        SubjectTopic::Found(topic) => {
            let (usages, coverage) = find_usage(&context.cluster, &subject, topic, &ids).await;
            if coverage.examined > 0 || coverage.failure.is_none() {
                for (version, usage) in deletion.versions.iter_mut().zip(usages) {
                    version.usage = Some(usage);
                }
            }
            match &coverage.failure {
                Some(failure) => deletion.report_unreadable(&topic.name, failure, &mut findings),
                None if !coverage.is_complete => deletion.report_unsearched(
                    &format!("Not every record was checked. {}", coverage.description),
                    &mut findings,
                ),
                None => {}
            }
            deletion.is_search_complete = coverage.is_complete;
            deletion.coverage = Some(coverage);
            deletion.report_usage(&topic.name, &mut findings);
        }
        SubjectTopic::Absent(name) => deletion.report_unsearched(
            &format!(
                "This cluster has no topic {name}, so no records were checked. They may be in another \
                 topic, or on another cluster that uses this registry."
            ),
            &mut findings,
        ),
        SubjectTopic::Unnamed => deletion.report_unsearched(
            "The subject is not named after a topic, so no records were checked.",
            &mut findings,
        ),
        SubjectTopic::Unreadable { name, cause } => deletion.report_unreadable(name, cause, &mut findings),
    }
    if previewed.is_some_and(|previewed| previewed.is_search_complete) && !deletion.is_search_complete {
        findings.block(
            SEARCH_INCOMPLETE,
            "The preview checked every record of the topic, but this time Weir could not check them all.",
        );
    }
    Ok(Plan::new(deletion, findings))
}

/// Returns the versions that would be deleted, and the ids of each.
async fn read_registry(
    subject: &SubjectClient,
    scope: &Scope,
    target: &Target,
    findings: &mut Findings,
) -> Result<(Vec<DeletedVersion>, Vec<Vec<SchemaId>>)> {
    let (history, mode) = tokio::join!(subject.history(), subject.mode());
    let history = history?;
    let numbers = chosen_versions(subject, &history, target)?;
    check_mode(&subject.client, mode, false, findings);
    let remaining = history.live.iter().copied().rfind(|number| numbers.binary_search(number).is_err());
    if !target.is_permanent && !numbers.iter().any(|number| history.live.contains(number)) {
        findings.block(NOTHING_TO_DO, "This is already soft-deleted. You can still delete it permanently.");
    } else if history.live.last().copied() != remaining {
        let message = match remaining {
            Some(number) => {
                format!("Version {number} becomes the latest, and new versions are checked against it.")
            }
            None => "The subject is left without a version, so its next schema is not checked for \
                 compatibility. The registry may also forget the subject's own compatibility level."
                .to_owned(),
        };
        findings.note("latest_version_changes", message);
    }
    check_references(subject, scope, &numbers, target.is_permanent, findings).await?;
    let reads = Vec::from_iter(
        numbers.iter().map(|number| read_version(subject, *number, history.live.contains(number))),
    );
    Ok(read_each(reads).await?.into_iter().unzip())
}

fn chosen_versions(subject: &SubjectClient, history: &History, target: &Target) -> Result<Vec<i32>> {
    let all = history.all();
    let numbers = match target.version {
        _ if all.is_empty() => return Err(subject_not_found(&subject.name)),
        Some(number) if all.contains(&number) => vec![number],
        Some(number) => return Err(SchemaError::NotFound(subject.describe(number)).into()),
        None if target.is_permanent || history.live.is_empty() => all,
        None => history.live.clone(),
    };
    if numbers.len() > MAX_VERSIONS {
        return Err(Error::invalid(format!(
            "{} has more than {} versions, which is more than Weir checks at once. Delete some first.",
            quoted(&subject.name),
            grouped(MAX_VERSIONS as i64)
        )));
    }
    Ok(numbers)
}

async fn read_version(
    subject: &SubjectClient,
    number: i32,
    is_live: bool,
) -> Result<(DeletedVersion, Vec<SchemaId>), SchemaError> {
    let version = subject.version(number).await?;
    // Without it, a search would find nothing and look complete.
    version.id.ok_or_else(|| SchemaError::Unavailable("gave a schema without its id".into()))?;
    Ok((DeletedVersion { number, id: version.id, is_live, usage: None }, subject.ids_of(&version).await?))
}

impl DeleteSchema {
    fn report_unreadable(&self, topic: &str, cause: &str, findings: &mut Findings) {
        let message = format!(
            "The topic {topic} can't be read ({cause}), so Weir can't tell whether records still use it."
        );
        match self.target.is_permanent {
            true => findings.block(UNREADABLE, message),
            false => findings.note(SEARCH_INCOMPLETE, message),
        }
    }

    fn report_unsearched(&self, why: &str, findings: &mut Findings) {
        let risk = match self.target.is_permanent {
            true => "Any record that uses a deleted schema can never be read again, by any consumer.",
            false => "Records that use the schema stay readable after a soft deletion.",
        };
        findings.note(SEARCH_INCOMPLETE, format!("{why} {risk}"));
    }

    /// It blocks even if another subject has the same id, since that one could be deleted next without a look at
    /// this topic.
    fn report_usage(&self, topic: &str, findings: &mut Findings) {
        let used = listed(self.versions.iter().filter_map(|version| {
            let usage = version.usage.as_ref().filter(|usage| usage.count > 0)?;
            Some(format!("version {} ({})", version.number, records(usage.count)))
        }));
        match (used.is_empty(), self.target.is_permanent) {
            (true, true) => findings.note(
                "other_topics_unsearched",
                format!(
                    "Only {topic} was searched. Copies of its records also need the schema, such as those \
                     in a dead-letter topic or on another cluster that uses this registry."
                ),
            ),
            (true, false) => {}
            (false, true) => findings.block(
                "records_use_schema",
                format!(
                    "Retained records of {topic} use {used}, and could never be read again. Wait until they \
                     have expired, or use a soft deletion instead."
                ),
            ),
            (false, false) => findings.note(
                "records_use_schema",
                format!(
                    "Retained records of {topic} use {used}. They stay readable, but a producer that still \
                     uses the schema will fail or register it again."
                ),
            ),
        }
    }
}
