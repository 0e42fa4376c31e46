//! Judges a new schema against a subject's versions and its level. It reads the registry, and not Kafka.

use serde::{Deserialize, Serialize};
use weir_base::wording::sentence;
use weir_base::{Result, Scope};
use weir_changes::Findings;
use weir_formats::schemas::{Difference, ParsedSchema, SchemaError, in_context_of};
use weir_model::schemas::{SchemaReference, SchemaVerdict};

use super::verdict::{Comparison, Evidence};
use crate::client::{Candidate, SubjectClient, read_each};
use crate::levels::{Levels, Requirements};
use crate::rights::{may_see, names_of};
use crate::versions::shown_differences;

/// Under a transitive level Weir compares with this many versions. The registry's verdict covers them all.
const MAX_COMPARED_VERSIONS: usize = 100;

/// It is stored with a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Judgement {
    pub verdict: SchemaVerdict,
    pub explanation: String,
    pub(super) registry_messages: Vec<String>,
    pub levels: Levels,
    pub latest_version: Option<i32>,
    /// A number can be used again after a permanent deletion.
    pub latest_id: Option<i32>,
    pub(super) compared_version: Option<i32>,
    pub(super) differences: Vec<Difference>,
}

/// Also returns the schema, if it is one.
pub(crate) async fn judge(
    subject: &SubjectClient,
    scope: &Scope,
    candidate: &Candidate,
    findings: &mut Findings,
) -> Result<(Judgement, Option<ParsedSchema>)> {
    let (versions, own_level, inherited) =
        tokio::join!(subject.live_versions(), subject.own_level(), subject.inherited_level());
    let versions = versions?;
    let own = match own_level {
        Err(SchemaError::Unusable(cause)) => {
            findings.note(
                "level_unconfirmed",
                format!("Weir assumes that the subject has no compatibility level of its own: {cause}."),
            );
            None
        }
        read => read?,
    };
    let levels = Levels { own, inherited: inherited? };
    let latest_version = versions.last().copied();
    let mut judgement = Judgement {
        verdict: SchemaVerdict::Invalid,
        explanation: String::new(),
        registry_messages: Vec::new(),
        levels,
        latest_version,
        latest_id: None,
        compared_version: None,
        differences: Vec::new(),
    };
    if let Some(missing) =
        missing_reference(subject, scope, latest_version, &candidate.references, findings).await?
    {
        return Ok((Judgement { explanation: sentence(missing), ..judgement }, None));
    }
    let parsed = match subject
        .client
        .registry
        .parse(&subject.name, candidate.kind, &candidate.text, &candidate.references)
        .await
    {
        Err(missing @ SchemaError::NotFound(_)) => Err(missing.to_string()),
        parsed => parsed?,
    };
    // A registry may fail on a text that is no schema, and that is no sign that it is down.
    let registered = match subject.look_up(candidate).await {
        Err(_) if parsed.is_err() => None,
        found => found?,
    };
    if let Some(registered) = registered {
        let number = registered.number;
        let newer = latest_version.filter(|latest| *latest != number);
        let newer = newer
            .map(|latest| format!(" The latest version is {latest}, and that does not change."))
            .unwrap_or_default();
        judgement.verdict = SchemaVerdict::Registered;
        judgement.explanation = format!("The subject already has this schema, as version {number}.{newer}");
        judgement.compared_version = Some(number);
        return Ok((judgement, parsed.ok()));
    }
    let schema = match parsed
        .and_then(|schema| tokio::task::block_in_place(|| schema.check_as_new()).map(|()| schema))
    {
        Ok(schema) => schema,
        Err(cause) => return Ok((Judgement { explanation: sentence(cause), ..judgement }, None)),
    };

    if let Some(flaw) = tokio::task::block_in_place(|| schema.unsound_default()) {
        findings.note(
            "unsound_default",
            sentence(format!("{flaw:.300}, so a consumer that needs that default fails")),
        );
    }

    let level = levels.in_force();
    let is_transitive = Requirements::of(level).transitive;
    let compared = versions.iter().rev().take(if is_transitive { MAX_COMPARED_VERSIONS } else { 1 });
    let reads = Vec::from_iter(compared.map(|number| compare_with(subject, *number, candidate, &schema)));
    let (comparisons, said) =
        tokio::try_join!(read_each(reads), subject.verdict_on(candidate, is_transitive))?;
    let evidence = Evidence {
        level,
        is_apicurio: subject.client.registry.is_apicurio(),
        comparisons: &comparisons,
        has_every_version: !is_transitive || versions.len() <= MAX_COMPARED_VERSIONS,
    };
    (judgement.verdict, judgement.explanation, judgement.registry_messages) = evidence.decide(said, findings);
    judgement.latest_id = comparisons.first().and_then(|latest| latest.id);
    let shown = comparisons.iter().position(|it| it.breaks(level)).unwrap_or(0);
    if let Some(shown) = comparisons.into_iter().nth(shown) {
        let (differences, notice) = shown_differences(shown.differences, shown.is_same_text, level);
        if let Some(notice) = notice {
            findings.note(&notice.code, notice.message);
        }
        (judgement.compared_version, judgement.differences) = (Some(shown.version), differences);
    }
    Ok((judgement, Some(schema)))
}

/// A reference to a hidden subject gets the same answer as one to a subject that does not exist, unless the subject's
/// latest version already refers to it. A shared type is part of each schema that uses it.
async fn missing_reference(
    subject: &SubjectClient,
    scope: &Scope,
    latest_version: Option<i32>,
    references: &[SchemaReference],
    findings: &mut Findings,
) -> Result<Option<String>, SchemaError> {
    let names =
        Vec::from_iter(references.iter().map(|reference| in_context_of(&subject.name, &reference.subject)));
    let in_use = match latest_version.filter(|_| !references.is_empty()) {
        Some(number) => subject.version(number).await?.references,
        None => Vec::new(),
    };
    let is_in_use =
        |name: &str| in_use.iter().any(|used| in_context_of(&subject.name, &used.subject) == name);
    let reads = Vec::from_iter(
        names.iter().map(|name| live_versions(subject, name, is_in_use(name) || may_see(scope, name))),
    );
    let versions = read_each(reads).await?;
    for ((reference, name), versions) in references.iter().zip(&names).zip(versions) {
        if !versions.contains(&reference.version) {
            return Ok(Some(format!(
                "the reference {:?} is to version {} of the subject {name:?}, which the registry does not have, or \
                 which you may not see",
                reference.name, reference.version
            )));
        }
        // The differences show the fields of what is referred to.
        if !is_in_use(name) {
            findings.mentions.absorb(names_of(name));
        }
    }
    Ok(None)
}

async fn live_versions(own: &SubjectClient, name: &str, is_visible: bool) -> Result<Vec<i32>, SchemaError> {
    match own.client.subject(name) {
        Ok(referenced) if is_visible => referenced.live_versions().await,
        _ => Ok(Vec::new()),
    }
}

async fn compare_with(
    subject: &SubjectClient,
    number: i32,
    candidate: &Candidate,
    schema: &ParsedSchema,
) -> Result<Comparison, SchemaError> {
    let version = subject.version(number).await?;
    let older =
        subject.parse(&version).await?.map_err(|cause| format!("version {number} can't be read: {cause}"));
    let has_references = !version.references.is_empty() || !candidate.references.is_empty();
    Ok(Comparison {
        version: number,
        id: version.id,
        is_same_text: version.text == candidate.text && version.references == candidate.references,
        is_beyond_apicurio: has_references || version.kind != candidate.kind,
        differences: older.and_then(|older| tokio::task::block_in_place(|| schema.differences_from(&older))),
    })
}
