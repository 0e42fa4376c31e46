//! Produces new records to a topic.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::join_all;
use weir_base::audit::{AuditedStep, Step, StepResult, checked_reason};
use weir_base::record_lines::{self, check_timestamp, check_whole_and_own};
use weir_base::time::now_ms;
use weir_base::wording::{counted, grouped, quoted, sentence};
use weir_base::{Caller, Error, ErrorKind, Result};
use weir_changes::{Context, overall_outcome};
use weir_cluster::record_audit::RecordAudit;
use weir_cluster::samples::require_partition;
use weir_formats::decoding::{KeyPlacement, producer_profile, schema_registry, uploaded_codec};
use weir_formats::schemas::{Codec, SchemaError, is_visible};
use weir_model::audit::AuditOutcome;
use weir_model::producing::{PayloadInput, Produced, ProducedRecord, Production, RecordInput};
use weir_model::records::Encoding;
use weir_protocol::{Header, Outgoing, Partitioner, TopicMetadata};

use super::batches::{self, NOT_SENT, ProduceSettings};
use super::{PRODUCTION, RecordService, admit_production, admit_tombstones};

const MAX_RECORDS: usize = 1000;

impl RecordService {
    pub async fn produce(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: &str,
        production: Production,
    ) -> Result<Produced> {
        if !(1..=MAX_RECORDS).contains(&production.records.len()) {
            return Err(Error::invalid(format!(
                "records: give from 1 to {} records.",
                grouped(MAX_RECORDS as i64)
            )));
        }
        self.produce_from(caller, cluster, topic, production, None).await
    }

    /// `lines` has each record's line, if they are from a file. The work continues even if the caller disconnects, so
    /// that the audit has its outcome.
    pub(super) async fn produce_from(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: &str,
        production: Production,
        lines: Option<Vec<u64>>,
    ) -> Result<Produced> {
        let cluster = self.clusters.find(&caller.scope, cluster)?;
        let permit = self.productions.acquire().await?;
        let context = Context::new(&cluster, &caller.scope);
        let summary = format!("Produce {} to {topic}", counted(production.records.len(), "record"));
        let mut audit = RecordAudit::new(&context.cluster, &caller.actor, PRODUCTION, summary, topic);
        audit.reason = checked_reason(production.reason)?;
        let producing = produce(context, topic.to_owned(), production.records, lines, audit);
        self.instance
            .tasks
            .0
            .spawn(async move { (producing.await, drop(permit)).0 })
            .await
            .map_err(Error::internal)?
    }
}

/// The partitions in a file from a topic of another width would part its keys from their later records.
fn require_keys_in_place(
    topic: &TopicMetadata,
    dumped_count: Option<i32>,
    batches: &BTreeMap<i32, (Vec<usize>, Vec<Outgoing>)>,
) -> Result<()> {
    let keys = batches.iter().flat_map(|(partition, (_, batch))| {
        batch.iter().filter_map(|record| record.key.as_deref()).take(100).map(|key| (*partition, key))
    });
    let keys = Vec::from_iter(BTreeSet::from_iter(keys));
    let count = topic.partitions.len();
    // A few keys that someone has placed by hand fit some count by chance.
    let by_keys = || KeyPlacement::count_of(&keys, count).filter(|_| keys.len() >= 20);
    let own_count = dumped_count.map(|count| count as usize).or_else(by_keys);
    match own_count.filter(|own| *own != count && !keys.is_empty()) {
        None => Ok(()),
        Some(own) => Err(Error::invalid(format!(
            "Nothing was written: the records come from a topic with {}, but {} has {count}, so their keys \
             would go to the wrong partitions. Use weir records restore, or remove the partition numbers \
             from the file.",
            counted(own, "partition"),
            topic.name
        ))),
    }
}

async fn produce(
    context: Context,
    name: String,
    records: Vec<RecordInput>,
    lines: Option<Vec<u64>>,
    audit: RecordAudit,
) -> Result<Produced> {
    let topic = admit_production(&context, &name, &audit).await?;
    let needs_partitioner = topic.partitions.len() > 1
        && records.iter().any(|record| record.partition.is_none() && record.key.is_some());
    let partitioner = match needs_partitioner {
        true => producer_profile(&context.cluster, &topic, &context.renewed().budget).await.partitioner,
        false => Partitioner::default(),
    };
    let produce_settings = ProduceSettings::of(&context.renewed(), &topic).await;
    let mut batches = BTreeMap::<i32, (Vec<usize>, Vec<Outgoing>)>::new();
    let mut encoder = Encoder {
        context: &context,
        codecs: BTreeMap::new(),
        partitioner,
        stand_in_key: now_ms().to_be_bytes(),
    };
    let place = |index: usize| match &lines {
        Some(lines) => format!("line {}", lines[index]),
        None => format!("records[{index}]"),
    };
    let separator = if lines.is_some() { ": " } else { "." };
    for (index, record) in records.iter().enumerate() {
        let (partition, outgoing) =
            encoder.record(&topic, record).await.map_err(|error| match error.kind {
                ErrorKind::Invalid => Error::invalid(format!("{}{separator}{}", place(index), error.detail)),
                _ => error,
            })?;
        if produce_settings.is_too_small_for(outgoing.size()) {
            let detail = format!(
                "Nothing was written: {} is larger than the {} bytes of the topic's max.message.bytes, so Kafka would answer MESSAGE_TOO_LARGE.",
                place(index),
                grouped(produce_settings.batch_bytes() as i64)
            );
            audit.write(AuditOutcome::Failed, Some(detail.clone()), Vec::new()).await?;
            return Err(Error::new(ErrorKind::Unsupported, "rejected", detail));
        }
        let (places, batch) = batches.entry(partition).or_default();
        places.push(index);
        batch.push(outgoing);
    }
    let dumped_count = records.iter().find_map(|record| record.dump.as_ref()?.partition_count);
    if dumped_count.is_some() || lines.is_some() {
        require_keys_in_place(&topic, dumped_count, &batches)?;
    }
    if batches.values().flat_map(|(_, batch)| batch).any(Outgoing::is_tombstone) {
        admit_tombstones(&context, &produce_settings, &audit).await?;
    }
    let producer = context.client().new_producer(&context.renewed().budget).await.map_err(|cause| {
        Error::from_kafka_needing("WRITE on some topic, or IDEMPOTENT_WRITE", "A producer id", &cause)
    })?;
    let step = |partition: i32, count: usize, ending| AuditedStep {
        step: Step::new(topic.key(partition), None, Some(counted(count, "record"))),
        ending,
    };
    let pending_steps =
        batches.iter().map(|(partition, (places, _))| step(*partition, places.len(), None)).collect();
    audit
        .write(
            AuditOutcome::Unknown,
            Some("Weir started sending this, but did not record an answer from Kafka.".into()),
            pending_steps,
        )
        .await?;

    let sending = batches.iter().map(async |(partition, (_, records))| {
        batches::write_batches(
            &context,
            &topic.key(*partition),
            producer,
            records,
            produce_settings.batch_bytes(),
        )
        .await
    });
    let mut produced = BTreeMap::new();
    let mut steps = Vec::new();
    for ((&partition, (places, _)), answers) in batches.iter().zip(join_all(sending).await) {
        let unsent = places.len() - answers.iter().map(|(count, _)| count).sum::<usize>();
        let endings = answers
            .into_iter()
            .map(|(count, answer)| (count, answer.as_ref().ok().copied(), ending_of(answer)));
        let mut places = places.iter();
        for (count, first, ending) in
            endings.chain((unsent > 0).then(|| (unsent, None, StepResult::Failed(sentence(NOT_SENT)))))
        {
            let error = ending.detail().filter(|_| first.is_none()).map(str::to_owned);
            produced.extend((0..count as i64).zip(&mut places).map(|(nth, place)| {
                (
                    *place,
                    ProducedRecord {
                        partition,
                        offset: first.map(|first| first + nth),
                        error: error.clone(),
                    },
                )
            }));
            steps.push(step(partition, count, Some(ending)));
        }
    }
    let (_, outcome, status) =
        overall_outcome(&steps.iter().filter_map(|step| step.ending.clone()).collect::<Vec<_>>(), "Kafka");
    // The records are written, and their caller must hear so even if the audit can't be completed.
    let _ = audit.write(outcome, (outcome != AuditOutcome::Applied).then(|| status.clone()), steps).await;
    match outcome {
        AuditOutcome::Failed => Err(Error::new(ErrorKind::Unsupported, "rejected", status)),
        _ => Ok(Produced { records: produced.into_values().collect() }),
    }
}

fn ending_of(answer: weir_protocol::Result<i64>) -> StepResult {
    match answer {
        Ok(first) => StepResult::Applied(Some(format!("Written starting at offset {first}."))),
        Err(cause) if cause.may_have_been_made() => StepResult::Unknown(sentence(format!(
            "{cause}. It may still have been written, so check the topic before you send it again"
        ))),
        Err(cause) => StepResult::Failed(sentence(format!("it was not written: {cause}"))),
    }
}

/// Turns the API's records into Kafka's. Each error message starts with the name of the field at fault.
struct Encoder<'a> {
    context: &'a Context,
    /// The schema's id and its codec, by subject and version.
    codecs: BTreeMap<(String, Option<i32>), (i32, Arc<Codec>)>,
    partitioner: Partitioner,
    /// Records without a key are placed by this, so those of one request stay in order.
    stand_in_key: [u8; 8],
}

impl Encoder<'_> {
    async fn record(&mut self, topic: &TopicMetadata, record: &RecordInput) -> Result<(i32, Outgoing)> {
        let invalid = |cause: String| Error::invalid(format!("{cause}."));
        check_whole_and_own(record.masked, record.topic.as_deref(), &topic.name).map_err(invalid)?;
        let timestamp = record.timestamp_ms.unwrap_or_else(now_ms);
        check_timestamp(timestamp, record.offset.is_some()).map_err(invalid)?;
        let key = self.payload("key", record.key.as_ref()).await?;
        let value = self.payload("value", record.value.as_ref()).await?;
        let mut headers = Vec::new();
        for (index, header) in record.headers.iter().flatten().enumerate() {
            let key = bytes_of(&format!("headers[{index}].key"), &header.key, header.key_encoding)?;
            headers.push(Header {
                key,
                value: self.payload(&format!("headers[{index}].value"), header.value.as_ref()).await?,
            });
        }
        let partition = record.partition.unwrap_or_else(|| {
            self.partitioner
                .partition_of(key.as_deref().unwrap_or(&self.stand_in_key), topic.partitions.len())
        });
        require_partition(topic, partition, "partition")?;
        Ok((partition, Outgoing { timestamp, key, value, headers }))
    }

    async fn payload(&mut self, field: &str, payload: Option<&PayloadInput>) -> Result<Option<Bytes>> {
        let Some(PayloadInput { data, encoding, subject, version, schema, message }) = payload else {
            return Ok(None);
        };
        let invalid = |cause: String| Error::invalid(format!("{field}: {cause}."));
        let (id, codec) = match (subject, schema, encoding) {
            (None, None, _) if version.is_none() && message.is_none() => {
                return bytes_of(field, data, *encoding).map(Some);
            }
            (None, Some(name), None | Some(Encoding::Utf8)) if version.is_none() => {
                (None, uploaded_codec(&self.context.cluster, name).map_err(invalid)?)
            }
            (Some(subject), None, None | Some(Encoding::Utf8)) => {
                let found = self.registered(subject, *version).await;
                found.map(|(id, codec)| (Some(id), codec)).map_err(|error| {
                    if let SchemaError::Unavailable(_) = error {
                        error.into()
                    } else {
                        invalid(error.to_string())
                    }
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

    async fn registered(
        &mut self,
        subject: &str,
        version: Option<i32>,
    ) -> Result<(i32, Arc<Codec>), SchemaError> {
        let registry = schema_registry(&self.context.cluster)
            .ok_or(SchemaError::Unusable("this cluster has no schema registry".into()))?;
        if !is_visible(&self.context.scope, subject) {
            return Err(SchemaError::NotFound(format!("subject {}", quoted(subject))));
        }
        let key = (subject.to_owned(), version);
        let known = match self.codecs.remove(&key) {
            Some(known) => known,
            None => registry.codec_for_producing(subject, version).await?,
        };
        Ok(self.codecs.entry(key).or_insert(known).clone())
    }
}

fn bytes_of(field: &str, data: &str, encoding: Option<Encoding>) -> Result<Bytes> {
    let bytes = record_lines::bytes_of(field, data.into(), encoding);
    bytes.map(|bytes| bytes.into_owned().into()).map_err(|cause| Error::invalid(format!("{cause}.")))
}
