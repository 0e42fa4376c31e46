//! Tries a new schema on a sample of a topic's records.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_base::Scope;
use weir_base::access::ResourceNames;
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::VisitedRecord;
use weir_formats::decoding::{Conventions, RecordDecoder, masks_of, may_unmask, schema_id_of};
use weir_formats::schemas::{ParsedSchema, Readability, SchemaError, SchemaId, topic_of};
use weir_model::access::Permission;
use weir_model::decoding::Presentation;
use weir_model::records::RecordPart;
use weir_model::schemas::{SchemaTrial, TrialFailure};
use weir_protocol::TopicMetadata;

use super::SubjectTopic;
use super::spread::{Coverage, ReadLimits, read_spread};
use crate::client::{SubjectClient, read_each};

const LIMITS: ReadLimits = ReadLimits { records: Some(2000), bytes: 64 << 20, time: Duration::from_secs(3) };
const REGISTRY_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_REASONS: usize = 10;
const MAX_VERSIONS: usize = 100;

/// It is stored with a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trial {
    coverage: Coverage,
    readable: i64,
    unreadable: i64,
    failures: Vec<Failure>,
    /// The topic had masks, which whoever asked could lift.
    was_masked: bool,
    /// Why a part of the sample could not be tried, as a lowercase phrase.
    pub hindrance: Option<String>,
}

/// Why no records were tried, as a lowercase phrase.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum NoTrial {
    NothingToTry(String),
    Hindered(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Failure {
    reason: String,
    count: i64,
    partition: i32,
    offset: i64,
}

pub(crate) async fn try_on_records(
    cluster: &Arc<Cluster>,
    scope: &Scope,
    subject: &SubjectClient,
    topic: &SubjectTopic,
    schema: &ParsedSchema,
) -> Result<Trial, NoTrial> {
    match topic {
        SubjectTopic::Found(topic) => {
            try_on_topic(cluster, scope, subject, topic, schema).await.map_err(NoTrial::Hindered)
        }
        SubjectTopic::Unnamed => Err(NoTrial::NothingToTry("the subject is not named after a topic".into())),
        SubjectTopic::Absent(name) => Err(NoTrial::NothingToTry(format!("there is no topic {name}"))),
        SubjectTopic::Unreadable { name, cause } => {
            Err(NoTrial::Hindered(format!("the topic {name} can't be read: {cause}")))
        }
    }
}

async fn try_on_topic(
    cluster: &Arc<Cluster>,
    scope: &Scope,
    subject: &SubjectClient,
    topic: &TopicMetadata,
    schema: &ParsedSchema,
) -> Result<Trial, String> {
    let was_masked = !masks_of(cluster, &topic.name).is_empty();
    require_rights(scope, &topic.name, was_masked)?;
    // A topic with a subject for each record name has records of other subjects too.
    let (part, own_ids) = match topic_of(&subject.name) {
        Some((_, part)) => (part, None),
        None => (RecordPart::Value, Some(ids_of_versions(subject).await.map_err(|cause| cause.to_string())?)),
    };
    let what = format!("a sample of {}, to test a schema,", topic.name);
    let decoder = tokio::task::block_in_place(|| {
        RecordDecoder::new(cluster, scope, &topic.name, &Presentation::default(), &what)
    });
    let decoder =
        decoder.map_err(|error| format!("they can't be decoded ({})", error.detail.trim_end_matches('.')))?;
    let mut decoder = decoder.with_conventions(Conventions::default());
    decoder.registry_timeout = REGISTRY_TIMEOUT;

    let is_apicurio = subject.client.registry.is_apicurio();
    let (mut readable, mut outage) = (0, None);
    let mut by_reason: BTreeMap<String, Failure> = BTreeMap::new();
    let coverage = read_spread(cluster, topic, LIMITS, |found: &VisitedRecord| {
        let is_own = |ids: &HashSet<SchemaId>| {
            schema_id_of(part, found.record, is_apicurio).is_some_and(|id| ids.contains(&id))
        };
        if !own_ids.as_ref().is_none_or(is_own) {
            return;
        }
        match decoder.try_schema(schema, part, found.record) {
            Readability::Readable => readable += 1,
            Readability::Unreadable(reason) => {
                let (partition, offset) = (found.partition, found.record.offset);
                let failure = by_reason.entry(reason.clone()).or_insert(Failure {
                    reason,
                    count: 0,
                    partition,
                    offset,
                });
                failure.count += 1;
                (failure.partition, failure.offset) =
                    (failure.partition, failure.offset).min((partition, offset));
            }
            Readability::SchemaUnavailable(cause) => outage = Some(cause),
            Readability::NotJudged => {}
        }
    })
    .await;
    if let Some(failure) = coverage.failure.as_ref().filter(|_| coverage.examined == 0) {
        return Err(format!("the topic {} can't be read ({failure})", topic.name));
    }
    let mut failures = Vec::from_iter(by_reason.into_values());
    let unreadable = failures.iter().map(|failure| failure.count).sum();
    failures.sort_by_key(|failure| std::cmp::Reverse(failure.count));
    failures.truncate(MAX_REASONS);
    let hindrance = outage
        .or(coverage.failure.as_ref().map(|failure| format!("some partitions can't be read ({failure})")));
    Ok(Trial { coverage, readable, unreadable, failures, was_masked, hindrance })
}

/// A schema can be written so that the counts tell a value, such as with an enum that leaves one symbol out. So
/// a trial needs the right to read every value.
fn require_rights(scope: &Scope, topic: &str, is_masked: bool) -> Result<(), String> {
    if !scope.has_on(Permission::RecordRead, &ResourceNames::of(None, &[topic.to_owned()])) {
        Err(format!("that needs the permission record:read on {topic}"))
    } else if is_masked && !may_unmask(scope, topic) {
        Err(format!(
            "{topic} has masks, and the counts could reveal a masked value. That needs the permission \
             record:unmask"
        ))
    } else {
        Ok(())
    }
}

async fn ids_of_versions(subject: &SubjectClient) -> Result<HashSet<SchemaId>, SchemaError> {
    let numbers = subject.history().await?.all();
    let reads = Vec::from_iter(
        numbers.into_iter().rev().take(MAX_VERSIONS).map(|number| ids_of_version(subject, number)),
    );
    Ok(read_each(reads).await?.into_iter().flatten().collect())
}

async fn ids_of_version(subject: &SubjectClient, number: i32) -> Result<Vec<SchemaId>, SchemaError> {
    let version = subject.version(number).await?;
    subject.ids_of(&version).await
}

impl Trial {
    /// It shows only to those who could have run it. The error is a lowercase phrase.
    pub fn present(&self, scope: &Scope) -> Result<SchemaTrial, String> {
        require_rights(scope, &self.coverage.topic, self.was_masked)?;
        let failures = self.failures.iter().cloned();
        let failures = failures.map(|Failure { reason, count, partition, offset }| TrialFailure {
            reason,
            count,
            partition,
            offset,
        });
        Ok(SchemaTrial {
            coverage: self.coverage.present(),
            readable: self.readable,
            unreadable: self.unreadable,
            not_judged: self.coverage.examined - self.readable - self.unreadable,
            failures: failures.collect(),
        })
    }
}
