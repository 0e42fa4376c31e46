//! Publishes records again, to another topic, byte for byte.
//!
//! The plan holds where the records are, and never their content. They are written under a producer id that
//! is stored before they are sent, so reading the target shows exactly which of them arrived.

mod originals;
mod writing;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::time::writable_time;
use weir_base::wording::{counted, listed};
use weir_base::{Caller, Error, ErrorKind, Result, Scope};
use weir_changes::{
    ChangeDescription, Changes, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan,
    Resource, Sent, TopicIdentity, block_if_internal, read_topic,
};
use weir_cluster::clusters::Clusters;
use weir_formats::decoding::{
    masked_error, masks_lost, masks_of, may_unmask, partitioner_name, paths_in, producer_profile,
};
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind, Effect, Preview};
use weir_model::producing::{Republication, RepublicationPreview, RepublishedRecord};
use weir_protocol::{OptionalApi, Outgoing, TopicMetadata, TopicPartition};

use self::originals::{MAX_BYTES, Originals, PartitionOffset, SourceGeneration};
use crate::records::ProduceSettings;
use crate::sources::{RowRequest, visible_source};

const MAX_RECORDS: usize = 1000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Republish {
    from: TopicIdentity,
    to: TopicIdentity,
    #[serde(default)]
    retained: Option<SourceGeneration>,
    repeats: bool,
    /// The masked fields that the target does not mask, as an administrator has accepted.
    #[serde(default)]
    exposed: Vec<String>,
    /// It writes tombstones to a topic that may be compacted.
    #[serde(default)]
    deletes_records: bool,
    copies: Vec<RecordCopy>,
    /// The records that were asked for, but have been published before.
    left_out: Vec<PartitionOffset>,
    largest_batch: usize,
    /// It is set just before sending: the producer's id and epoch, and each partition's end offset until
    /// then.
    writer: Option<(i64, i16, BTreeMap<i32, i64>)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct RecordCopy {
    place: PartitionOffset,
    timestamp: Option<i64>,
    bytes: usize,
    to_partition: i32,
}

struct RepublishOptions {
    repeats: bool,
    exposed: Vec<String>,
}

/// Previews the republication of records.
pub struct RepublicationService {
    clusters: Arc<Clusters>,
    changes: Arc<Changes>,
}

impl RepublicationService {
    pub fn new(clusters: &Arc<Clusters>, changes: &Arc<Changes>) -> Self {
        Self { clusters: clusters.clone(), changes: changes.clone() }
    }

    pub async fn preview_republication(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: &str,
        request: Republication,
    ) -> Result<Change> {
        if request.to == topic {
            return Err(Error::invalid(
                "to: name another topic. On the same one, every group would read them again.",
            ));
        }
        self.preview_copies(caller, cluster, topic.to_owned(), None, request).await
    }

    pub async fn preview_replay(
        &self,
        caller: &Caller,
        rows: RowRequest,
        request: Republication,
    ) -> Result<Change> {
        let cluster = self.clusters.find(&caller.scope, &rows.cluster)?;
        let topic = visible_source(
            &cluster.instance.definition_cache.latest(),
            &cluster,
            &caller.scope,
            &rows.source,
        )?
        .topic
        .clone();
        caller.scope.require(Permission::RecordProduce)?;
        self.preview_copies(
            caller,
            &rows.cluster,
            topic,
            Some(SourceGeneration { source: rows.source, generation: rows.generation }),
            request,
        )
        .await
    }

    async fn preview_copies(
        &self,
        caller: &Caller,
        cluster: &str,
        from: String,
        retained: Option<SourceGeneration>,
        request: Republication,
    ) -> Result<Change> {
        let places: BTreeSet<_> =
            request.records.iter().map(|record| (record.partition, record.offset)).collect();
        if !(1..=MAX_RECORDS).contains(&places.len()) || places.iter().any(|(_, offset)| *offset < 0) {
            return Err(Error::invalid(format!(
                "records: give from 1 to {MAX_RECORDS}, each with an offset of 0 or more."
            )));
        }
        let caller = &caller.working_under(Permission::RecordProduce);
        let options = RepublishOptions {
            repeats: request.repeat == Some(true),
            exposed: paths_in(request.expose.iter().flatten()),
        };
        self.changes
            .preview(caller, cluster, |context| async move {
                Republish::plan(&context, (&from, retained.as_ref()), &request.to, places, options, false)
                    .await
            })
            .await
    }
}

impl Republish {
    async fn plan(
        context: &Context,
        (from, retained): (&str, Option<&SourceGeneration>),
        to: &str,
        places: BTreeSet<PartitionOffset>,
        RepublishOptions { repeats, mut exposed }: RepublishOptions,
        is_for_sending: bool,
    ) -> Result<Plan> {
        let source = Originals::open(context, from, retained).await?;
        let mut findings = Findings::default();
        context.scope.require_on(Permission::RecordRead, &ResourceNames::of(None, &[from.to_owned()]))?;
        let masks = masks_of(&context.cluster, from);
        if !masks.is_empty() && !may_unmask(&context.scope, from) {
            return Err(masked_error("Its records can't be published again"));
        }
        let absent = |error: Error| {
            if error.kind == ErrorKind::NotFound {
                Error::invalid(format!("to: {} Weir creates none.", error.detail))
            } else {
                error
            }
        };
        let target = read_topic(context, to).await.map_err(absent)?;

        block_if_internal(&target, &mut findings);
        findings.mentions.topics.push(from.to_owned());
        let lost = masks_lost(&context.cluster, from, to);
        if from != to && lost.len() < masks.len() {
            let message = format!(
                "Whoever has record:unmask on {to} will see what {from} masks, even without access to {from}."
            );
            findings.note("masks_of_target", message);
        }
        exposed.retain(|path| lost.contains(path));
        if !exposed.is_empty() {
            context.scope.require(Permission::Administer)?;
            let message =
                format!("Everyone who may read {to} will see {}, which {from} masks.", exposed.join(", "));
            findings.note("masks_lost", message);
        }
        let unaccepted = Vec::from_iter(lost.into_iter().filter(|path| !exposed.contains(path))).join(", ");
        if !unaccepted.is_empty() {
            let message = format!(
                "{from} masks {unaccepted}, and {to} does not, so everyone who may read {to} would see that. Give \
                 {to} the same mask, or have an administrator name each of these fields as one to expose."
            );
            findings.block("masks_lost", message);
        }

        let mut operation = Self {
            from: source.identity(),
            retained: source.retained(),
            to: TopicIdentity::of(&target),
            repeats,
            exposed,
            deletes_records: false,
            copies: Vec::new(),
            left_out: Vec::new(),
            largest_batch: 0,
            writer: None,
        };
        let published = if repeats { BTreeSet::new() } else { operation.published_before(context).await? };
        let (left_out, places): (Vec<_>, Vec<_>) =
            places.into_iter().partition(|place| published.contains(place));
        let records = source.read(context, &places).await?;
        let missing = listed(
            places.iter().filter(|place| !records.contains_key(place)).map(|place| operation.name(*place)),
        );
        // In its own topic a record goes back to its partition, however its producer chose that.
        let stays = |partition: i32| from == to && partition < operation.to.partition_count;
        let moves_keys = target.partitions.len() > 1
            && records.iter().any(|(place, record)| record.key.is_some() && !stays(place.0));
        let partitioner = match moves_keys {
            true => producer_profile(&context.cluster, &target, &context.renewed().budget).await.partitioner,
            false => Default::default(),
        };
        if moves_keys {
            let message = format!(
                "Each key goes to the partition of {to} that {} gives it.",
                partitioner_name(partitioner)
            );
            findings.note("partitioner", message);
        }
        for (&place, record) in &records {
            let to_partition = match record.key.as_ref().filter(|_| !stays(place.0)) {
                Some(key) => partitioner.partition_of(key, target.partitions.len()),
                None => place.0 % operation.to.partition_count.max(1),
            };
            operation.copies.push(RecordCopy {
                place,
                timestamp: Some(record.timestamp).filter(|time| *time != -1),
                bytes: record.size(),
                to_partition,
            });
        }
        operation.left_out = left_out;
        operation.check(context, &target, &records, &missing, &mut findings).await?;
        if is_for_sending {
            operation.writer = Some(operation.prepare_writer(context).await.map_err(|cause| {
                Error::from_kafka_needing(
                    "WRITE on some topic, or IDEMPOTENT_WRITE",
                    "Where the topic ends, or an id to produce under,",
                    &cause,
                )
            })?);
        }
        Ok(Plan::new(operation, findings))
    }

    async fn check(
        &mut self,
        context: &Context,
        target: &TopicMetadata,
        records: &BTreeMap<PartitionOffset, Outgoing>,
        missing: &str,
        findings: &mut Findings,
    ) -> Result<()> {
        let produce_settings = ProduceSettings::of(context, target).await;
        self.largest_batch = produce_settings.batch_bytes();
        let to = &self.to.name;
        let left_out = counted(self.left_out.len(), "record");
        let too_large = listed(
            self.copies
                .iter()
                .filter(|copy| produce_settings.is_too_small_for(copy.bytes))
                .map(|copy| self.name(copy.place)),
        );
        if records.values().map(Outgoing::size).sum::<usize>() > MAX_BYTES {
            findings.block("too_large", "Together they have more than 32 MiB. Publish fewer at a time.");
        } else if !missing.is_empty() {
            findings.block("record_missing", format!("There is no committed record at {missing}."));
        } else if self.copies.is_empty() {
            findings.block(
                "already_published",
                format!(
                    "An earlier change has published all of these to {to}. To do it again, ask with repeat."
                ),
            );
        } else if !self.left_out.is_empty() {
            findings.note(
                "left_out",
                format!(
                    "Left out, since an earlier change has published them to {to}, or may have: {left_out}."
                ),
            );
        }
        if !too_large.is_empty() {
            findings.block("too_large", format!("Larger than the max.message.bytes of {to}: {too_large}."));
        }
        let is_compacted = produce_settings.is_compacted;
        if is_compacted == Some(true) && records.values().any(|record| record.key.is_none()) {
            findings.block("key_needed", format!("{to} is compacted, so it refuses records without a key."));
        }
        self.deletes_records = is_compacted != Some(false) && records.values().any(Outgoing::is_tombstone);
        if self.deletes_records {
            findings.note(
                "deletes_records",
                format!("If {to} is compacted, each tombstone deletes the records of its key there."),
            );
        }
        findings.note(
            "new_records",
            format!(
                "They become new records, stamped now, and every consumer of {to} reads them. The originals \
                 stay."
            ),
        );
        Ok(())
    }

    async fn published_before(&self, context: &Context) -> Result<BTreeSet<PartitionOffset>> {
        let mut published = BTreeSet::new();
        for (operation, made) in context.recently_made(Resource::Topic(&self.to.name)).await? {
            if let Some(earlier) = operation.downcast::<Self>()
                && (earlier.from.id_fact(), earlier.to.id_fact()) == (self.from.id_fact(), self.to.id_fact())
            {
                published.extend(
                    earlier
                        .copies
                        .iter()
                        .enumerate()
                        .filter(|(index, _)| made.get(*index) != Some(&false))
                        .map(|(_, copy)| copy.place),
                );
                published.extend(earlier.left_out.iter().copied());
            }
        }
        Ok(published)
    }

    fn name(&self, (partition, offset): PartitionOffset) -> String {
        format!("offset {offset} of {}-{partition}", self.from.name)
    }
}

impl Operation for Republish {
    const TAG: &str = "republish";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::Republication
    }

    fn about(&self) -> ChangeDescription<'_> {
        let from = &self.from.name;
        let to = &self.to.name;
        let records = counted(self.copies.len(), "record");
        let kept = self
            .retained
            .as_ref()
            .map(|retained| format!(" from the source {}", retained.source))
            .unwrap_or_default();
        let exposing = if self.exposed.is_empty() {
            String::new()
        } else {
            format!(", exposing {}", listed(&self.exposed))
        };
        let summary = format!("Publish {records} of {from} again{kept}, to {to}{exposing}");
        ChangeDescription {
            summary,
            resource: Resource::Topic(to),
            topics: vec![from.clone(), to.clone()],
            confirmation: Some(format!("Publish {records}{exposing}")),
        }
    }

    fn further_effects(&self) -> Vec<Effect> {
        let effects = [
            (!self.exposed.is_empty()).then_some(Effect::ChangesAccess),
            self.deletes_records.then_some(Effect::DeletesRecords),
        ];
        effects.into_iter().flatten().collect()
    }

    fn requests(&self) -> Vec<OptionalApi> {
        vec![OptionalApi::Produce, OptionalApi::InitProducerId]
    }

    fn destination(&self) -> Destination {
        let partitions = BTreeSet::from_iter(self.copies.iter().map(|copy| copy.to_partition));
        Destination::Partitions(
            partitions.into_iter().map(|it| TopicPartition::new(&self.to.name, it)).collect(),
        )
    }

    fn affected_names(&self) -> ResourceNames {
        ResourceNames::of(None, std::slice::from_ref(&self.to.name))
    }

    fn steps(&self) -> Vec<Step> {
        self.copies
            .iter()
            .map(|copy| {
                Step::new(
                    self.name(copy.place),
                    None,
                    Some(format!("on {}-{}", self.to.name, copy.to_partition)),
                )
            })
            .collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        let count = ("the count of records to publish".to_owned(), self.copies.len().to_string());
        self.to.facts().into_iter().chain([self.from.id_fact(), count]).collect()
    }

    fn preview(&self, _: &Scope) -> Preview {
        let records = self.copies.iter().map(
            |&RecordCopy { place: (partition, offset), timestamp, bytes, to_partition }| RepublishedRecord {
                partition,
                offset,
                timestamp: timestamp.and_then(writable_time),
                bytes: bytes as i64,
                to_partition,
            },
        );
        let bytes = self.copies.iter().map(|copy| copy.bytes as i64).sum();
        let preview = RepublicationPreview {
            from: self.from.name.clone(),
            source: self.retained.as_ref().map(|retained| retained.source.clone()),
            to: self.to.name.clone(),
            bytes,
            records: records.collect(),
        };
        Preview { republication: Some(preview), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
        let places = self.copies.iter().map(|copy| copy.place).chain(self.left_out.iter().copied()).collect();
        // Once it has been sent, a new preview is a retry, which must not repeat the records that arrived.
        let repeats = self.repeats && self.writer.is_none();
        Self::plan(
            context,
            (&self.from.name, self.retained.as_ref()),
            &self.to.name,
            places,
            RepublishOptions { repeats, exposed: self.exposed.clone() },
            stage != Replan::Again,
        )
        .await
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        self.write_copies(context).await
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        self.find_copies(context).await
    }
}
