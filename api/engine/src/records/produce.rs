//! Writing new records.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use bytes::Bytes;
use futures_util::future::join_all;
use weir_model::audit::AuditOutcome;
use weir_model::changes::Effect;
use weir_model::producing::{NewPayload, NewRecord, Produced, ProducedRecord, Production};
use weir_model::records::Encoding;
use weir_protocol::{Header, Outgoing, TopicMetadata, partition_of_key};

use super::trail::{PRODUCTION, Trail};
use crate::audit::{AuditedStep, Ending};
use crate::changes::{self, Context, Findings, Step};
use crate::schemas::{self, Codec, Miss};
use crate::topics::{block_if_internal, read_topic, require_partition};
use crate::wording::{counted, quoted, sentence};
use crate::{Caller, Engine, Error, ErrorKind, Result, now_ms, settings};

const MOST_RECORDS: usize = 1000;

impl Engine {
    /// It goes on whether or not the caller stays, so that the audit has its outcome.
    pub async fn produce(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: &str,
        production: Production,
    ) -> Result<Produced> {
        if !(1..=MOST_RECORDS).contains(&production.records.len()) {
            return Err(Error::invalid(format!("records: give from 1 to {MOST_RECORDS}.")));
        }
        let (cluster, turn) = (self.cluster(&caller.scope, cluster)?, self.turns.productions.turn().await?);
        let context = Context::new(&cluster, &caller.scope);
        let summary = format!("Produce {} to {topic}", counted(production.records.len(), "record"));
        let mut trail = Trail::new(&context.cluster, &caller.actor, PRODUCTION, summary, topic);
        trail.reason = changes::checked_reason(production.reason)?;
        let producing = produce(context, topic.to_owned(), production.records, trail);
        self.tasks.0.spawn(async move { (producing.await, drop(turn)).0 }).await.map_err(Error::internal)?
    }
}

async fn refuse_if_blocked(findings: &Findings, trail: &Trail) -> Result<()> {
    let Some(blocker) = findings.blockers.first() else { return Ok(()) };
    trail.write(AuditOutcome::Blocked, Some(blocker.message.clone()), Vec::new()).await?;
    Err(Error::new(ErrorKind::Conflict, "blocked", &blocker.message))
}

async fn produce(context: Context, name: String, records: Vec<NewRecord>, trail: Trail) -> Result<Produced> {
    let (topic, mut findings) = (read_topic(&context, &name).await?, Findings::default());
    let identity = context
        .client()
        .metadata_of(&[], &context.budget)
        .await
        .map_err(|cause| Error::from_kafka("The cluster's id", &cause))?;
    changes::block_unless_allowed(&context.cluster, identity.cluster_id.as_deref(), &mut findings);
    block_if_internal(&topic, &mut findings);
    if context.cluster.policy().holds_effect(Effect::WritesRecords) {
        let message = "Writing records to this cluster needs an approval. New records can't wait for one, since \
                       Weir never stores their content.";
        findings.block("approval_required", message);
    }
    refuse_if_blocked(&findings, &trail).await?;
    let (mut batches, mut encoder) = (
        BTreeMap::<i32, (Vec<usize>, Vec<Outgoing>)>::new(),
        Encoder { context: &context, codecs: BTreeMap::new() },
    );
    for (index, record) in records.iter().enumerate() {
        let (partition, outgoing) =
            encoder.record(&topic, record).await.map_err(|error| match error.kind {
                ErrorKind::Invalid => Error::invalid(format!("records[{index}].{}", error.detail)),
                _ => error,
            })?;
        let (places, batch) = batches.entry(partition).or_default();
        places.push(index);
        batch.push(outgoing);
    }
    // A policy that can't be read may compact.
    if batches.values().flat_map(|(_, batch)| batch).any(Outgoing::is_tombstone)
        && context.cluster.policy().holds_effect(Effect::DeletesRecords)
        && settings::cleanup_policy(&context, &topic)
            .await
            .map_or(true, |policy| settings::has_policy(&policy, "compact"))
    {
        let message = "A tombstone in a compacted topic deletes the records of its key, and that needs an approval \
                       on this cluster. Produce it to another topic, and publish it again from there.";
        findings.block("approval_required", message);
        refuse_if_blocked(&findings, &trail).await?;
    }
    let Context { cluster, budget, .. } = Context::new(&context.cluster, &context.scope);
    let producer = cluster.client.new_producer(&budget).await.map_err(|cause| {
        Error::from_kafka_needing(
            "WRITE on some topic, or IDEMPOTENT_WRITE",
            "An id to produce under",
            &cause,
        )
    })?;
    let step = |partition: i32, count: usize, ending| AuditedStep {
        step: Step::new(topic.key(partition), None, Some(counted(count, "record"))),
        ending,
    };
    let unsettled =
        batches.iter().map(|(partition, (places, _))| step(*partition, places.len(), None)).collect();
    trail
        .write(
            AuditOutcome::Unknown,
            Some("It was being sent. Kafka's answer is not on record.".into()),
            unsettled,
        )
        .await?;

    let sending = batches.iter().map(async |(partition, (_, batch))| {
        cluster.client.produce(&topic.key(*partition), producer, 0, batch, &budget).await
    });
    let (mut produced, mut steps) = (BTreeMap::new(), Vec::new());
    for ((&partition, (places, _)), answer) in batches.iter().zip(join_all(sending).await) {
        let ending = match &answer {
            Ok(first) => Ending::Applied(Some(format!("From offset {first}."))),
            Err(cause) if cause.may_have_been_made() => Ending::Unknown(sentence(format!(
                "{cause}. It may have been written all the same, so look before sending it again"
            ))),
            Err(cause) => Ending::Failed(sentence(format!("it was not written: {cause}"))),
        };
        let error = ending.detail().filter(|_| answer.is_err()).map(str::to_owned);
        let each = (0..).zip(places).map(|(nth, place)| {
            (
                *place,
                ProducedRecord {
                    partition,
                    offset: answer.as_ref().ok().map(|first| first + nth),
                    error: error.clone(),
                },
            )
        });
        produced.extend(each);
        steps.push(step(partition, places.len(), Some(ending)));
    }
    let (_, outcome, status) =
        changes::conclusion(&steps.iter().filter_map(|step| step.ending.clone()).collect::<Vec<_>>());
    // The records are written, and their caller must hear so even if the audit can't be completed.
    let _ = trail.write(outcome, (outcome != AuditOutcome::Applied).then(|| status.clone()), steps).await;
    match outcome {
        AuditOutcome::Failed => Err(Error::new(ErrorKind::Unsupported, "rejected", status)),
        _ => Ok(Produced { records: produced.into_values().collect() }),
    }
}

/// Errors start with their field.
struct Encoder<'a> {
    context: &'a Context,
    /// By subject and version, with the schema's id.
    codecs: BTreeMap<(String, Option<i32>), (i32, Arc<Codec>)>,
}

impl Encoder<'_> {
    async fn record(&mut self, topic: &TopicMetadata, record: &NewRecord) -> Result<(i32, Outgoing)> {
        if record.masked == Some(true) {
            return Err(Error::invalid(
                "masked: this record is not whole, so writing it would spread masks as data.",
            ));
        }
        let timestamp = Some(record.timestamp_ms.unwrap_or_else(now_ms)).filter(|time| *time >= -1);
        let timestamp =
            timestamp.ok_or_else(|| Error::invalid("timestamp_ms: it must be 0 or more, or -1 for none."))?;
        let (key, value) = (
            self.payload("key", record.key.as_ref()).await?,
            self.payload("value", record.value.as_ref()).await?,
        );
        let mut headers = Vec::new();
        for (index, header) in record.headers.iter().flatten().enumerate() {
            let key = bytes_of(&header.key, header.key_encoding)
                .ok_or_else(|| Error::invalid(format!("headers[{index}].key: it is not base64.")))?;
            headers.push(Header {
                key,
                value: self.payload(&format!("headers[{index}].value"), header.value.as_ref()).await?,
            });
        }
        let partition = record.partition.unwrap_or_else(|| {
            partition_of_key(key.as_deref().unwrap_or(&now_ms().to_be_bytes()), topic.partitions.len())
        });
        require_partition(topic, partition, "partition")?;
        Ok((partition, Outgoing { timestamp, key, value, headers }))
    }

    async fn payload(&mut self, field: &str, payload: Option<&NewPayload>) -> Result<Option<Bytes>> {
        let Some(NewPayload { data, encoding, subject, version, schema, message }) = payload else {
            return Ok(None);
        };
        let invalid = |cause: String| Error::invalid(format!("{field}: {cause}."));
        let (id, codec) = match (subject, schema, encoding) {
            (None, None, _) if version.is_none() && message.is_none() => {
                return bytes_of(data, *encoding).map(Some).ok_or_else(|| invalid("it is not base64".into()));
            }
            (None, Some(name), None | Some(Encoding::Utf8)) if version.is_none() => {
                (None, self.context.cluster.uploaded_codec(name).map_err(invalid)?)
            }
            (Some(subject), None, None | Some(Encoding::Utf8)) => {
                let found = self.registered(subject, *version).await;
                found.map(|(id, codec)| (Some(id), codec)).map_err(|miss| {
                    if let Miss::Unavailable(_) = miss { miss.into() } else { invalid(miss.to_string()) }
                })?
            }
            _ => {
                return Err(invalid(
                    "give JSON with either a subject or an uploaded schema, or bytes with neither".into(),
                ));
            }
        };
        tokio::task::block_in_place(|| codec.encode(data, id, message.as_deref()))
            .map(|bytes| Some(bytes.into()))
            .map_err(invalid)
    }

    async fn registered(&mut self, subject: &str, version: Option<i32>) -> Result<(i32, Arc<Codec>), Miss> {
        let registry = self
            .context
            .cluster
            .registry
            .as_ref()
            .ok_or(Miss::Unusable("this cluster has no schema registry".into()))?;
        if !schemas::is_visible(&self.context.scope, subject) {
            return Err(Miss::Absent(format!("subject {}", quoted(subject))));
        }
        let key = (subject.to_owned(), version);
        let known = match self.codecs.remove(&key) {
            Some(known) => known,
            None => registry.of_subject(subject, version).await?,
        };
        Ok(self.codecs.entry(key).or_insert(known).clone())
    }
}

fn bytes_of(data: &str, encoding: Option<Encoding>) -> Option<Bytes> {
    if encoding == Some(Encoding::Base64) {
        BASE64_STANDARD.decode(data.trim()).ok().map(Bytes::from)
    } else {
        Some(data.to_owned().into())
    }
}
