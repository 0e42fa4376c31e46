//! Goes through the selected records for the preview, as the job will, and writes nothing.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use weir_base::access::ResourceNames;
use weir_base::{Error, ErrorKind, Result};
use weir_changes::{Context, Findings, block_if_internal, read_topic};
use weir_cluster::reading::{OffsetGap, Range, offsets_in};
use weir_model::access::Permission;
use weir_model::records::RecordPart;
use weir_protocol::{Compression, RecordView, TopicMetadata};
use weir_records::originals::{Originals, OriginalsReader, Taker};

use super::copier::{Copier, Obstacle, PARTS, Verdict, bytes_of};
use super::ledger::Ledger;
use super::listed_copies::RecordCopy;
use super::{Load, Order, SchemaUse};
use crate::target::{Provenance, Target};
use crate::writing::Place;

const MAX_TARGETS: usize = 100;
/// Each name that a header has costs a request, and anyone may have written it.
const MAX_NAMES: usize = 300;
const MAX_CAUSES: usize = 5;
const SAMPLES: usize = 3;
const TASTED_PARTITIONS: usize = 8;
const TASTED_OFFSETS: i64 = 100;

pub(super) struct Survey {
    pub copier: Copier,
    pub ledger: Ledger,
    provenance: Provenance,
    maps_schemas: bool,
    pub loads: Vec<Load>,
    /// For each target, the earliest timestamp.
    pub oldest: Vec<Option<i64>>,
    pub copies: Vec<RecordCopy>,
    pub samples: Vec<Place>,
    /// For each target, the selected records that an earlier change has published.
    pub sent: Vec<Load>,
    /// For each cause, the first record that it keeps from being written, and how many it does.
    pub unwritable: BTreeMap<String, (Place, i64)>,
    pub schema_uses: BTreeSet<SchemaUse>,
    /// As the latest records show it.
    pub parts_with_schemas: BTreeSet<RecordPart>,
    pub has_unknown_schemas: bool,
    pub has_changed_any: bool,
    /// How many records the filter can't be evaluated on, and why not on the first.
    pub unevaluable: (i64, Option<String>),
    /// The listed records that have not been found.
    pub missing: BTreeSet<Place>,
    /// Why each of these names from headers is no target.
    refused: BTreeMap<Vec<u8>, String>,
    unresolved: Option<Vec<u8>>,
    outage: Option<String>,
}

impl Survey {
    pub async fn new(
        order: &Order,
        originals: &Arc<Originals>,
        ranges: &[Range],
        maps_schemas: bool,
    ) -> Result<Self> {
        let copier = Copier::new(order, originals, Vec::new())?;
        let (mut provenance, parts_with_schemas) =
            taste(originals, ranges, &copier, order.cluster.is_some()).await?;
        provenance.has_new_keys = copier.edits.change(RecordPart::Key)
            || (maps_schemas && parts_with_schemas.contains(&RecordPart::Key));
        Ok(Self {
            ledger: Ledger::load(order, originals.cluster(), &originals.identity).await?,
            missing: copier.listed.clone().unwrap_or_default(),
            copier,
            provenance,
            maps_schemas,
            loads: Vec::new(),
            oldest: Vec::new(),
            copies: Vec::new(),
            samples: Vec::new(),
            sent: Vec::new(),
            unwritable: BTreeMap::new(),
            schema_uses: BTreeSet::new(),
            parts_with_schemas,
            has_unknown_schemas: false,
            has_changed_any: false,
            unevaluable: (0, None),
            refused: BTreeMap::new(),
            unresolved: None,
            outage: None,
        })
    }

    pub async fn add_target(
        &mut self,
        context: &Context,
        order: &Order,
        topic: &TopicMetadata,
        findings: &mut Findings,
    ) -> Result<()> {
        self.provenance.is_own_topic = order.cluster.is_none() && order.topic == *topic.name;
        let is_named_as_origin =
            order.request.to_header.is_some() || order.request.origin.as_deref() == Some(&topic.name);
        if is_named_as_origin && !self.provenance.origins.is_empty() {
            self.provenance.origins.insert(topic.name.to_string());
        }
        let target = Target::choose(context, topic, &self.provenance, findings).await;
        self.ledger.add_target(context, &target.topic).await?;
        self.copier.targets.push(target);
        self.loads.push(Load::default());
        self.sent.push(Load::default());
        self.oldest.push(None);
        Ok(())
    }

    /// Returns the share of the offsets that it has gone through within the time limit.
    pub async fn run(
        &mut self,
        context: &Context,
        order: &Order,
        mut reader: OriginalsReader,
        time_limit: Duration,
        findings: &mut Findings,
    ) -> Result<f64> {
        let deadline = Instant::now() + time_limit;
        let offsets = offsets_in(&reader.remaining());
        let matcher = self.copier.matcher.clone();
        while !reader.is_done() {
            if Instant::now() > deadline && self.copier.listed.is_none() {
                return Ok((offsets - offsets_in(&reader.remaining())).max(1) as f64 / offsets as f64);
            }
            reader.read(Some(&matcher), self).await?;
            if let Some(cause) = self.outage.take() {
                return Err(Error::new(
                    ErrorKind::Unavailable,
                    "registry_unavailable",
                    weir_base::wording::sentence(cause),
                ));
            } else if let Some(name) = self.unresolved.take()
                && let Some(cause) = self.resolve(context, order, &name, findings).await?
            {
                self.refused.insert(name, cause);
            }
        }
        Ok(1.0)
    }

    /// Makes a topic that a header names a target, or returns why it can't be one. A topic that is hidden from the
    /// caller is not told from one that does not exist.
    async fn resolve(
        &mut self,
        context: &Context,
        order: &Order,
        name: &[u8],
        findings: &mut Findings,
    ) -> Result<Option<String>> {
        let no_topic = || Ok(Some("its header does not name an existing topic".to_owned()));
        let Some(name) = str::from_utf8(name).ok().filter(|name| (1..=249).contains(&name.len())) else {
            return no_topic();
        };
        let topic = match read_topic(&context.renewed(), name).await {
            Err(error) if error.kind == ErrorKind::NotFound => return no_topic(),
            topic => topic?,
        };
        findings.mentions.topics.push(name.to_owned());
        let mut own = Findings::default();
        block_if_internal(&topic, &mut own);
        let cause = match () {
            _ if !own.blockers.is_empty() => {
                format!("its header names {name}, which is one of Kafka's internal topics")
            }
            _ if order.cluster.is_none() && order.retained.is_none() && name == order.topic => {
                "its header names the topic that it is already in".to_owned()
            }
            _ if !context
                .scope
                .has_on(Permission::RecordProduce, &ResourceNames::of(None, &[name.to_owned()])) =>
            {
                format!("its header names {name}, on which you need the permission record:produce")
            }
            _ if self.loads.len() == MAX_TARGETS => format!("a job writes to at most {MAX_TARGETS} topics"),
            _ => return self.add_target(context, order, &topic, findings).await.map(|()| None),
        };
        Ok(Some(cause))
    }

    fn count_unwritable(&mut self, place: Place, count: i64, cause: String) {
        let has_room = self.unwritable.len() < MAX_CAUSES || self.unwritable.contains_key(&cause);
        let cause = if has_room { cause } else { "there are more reasons than Weir can list".into() };
        self.unwritable.entry(cause).or_insert((place, 0)).1 += count;
    }

    fn note_schemas(&mut self, target: usize, record: &RecordView) -> Result<(), Obstacle> {
        for part in PARTS.into_iter().filter(|part| self.maps_schemas || self.copier.edits.change(*part)) {
            match self.copier.known_schema(part, record)? {
                Some(id) => drop(self.schema_uses.insert((target, part, id))),
                None => {
                    self.has_unknown_schemas |= self.copier.matcher.decoder.schema_id(part, record).is_some()
                }
            }
        }
        Ok(())
    }

    fn tally(
        &mut self,
        partition: i32,
        record: &RecordView,
        compression: Compression,
    ) -> Result<(), Obstacle> {
        let place = (partition, record.offset);
        let target = match self.copier.judge(partition, record)? {
            Verdict::NotSelected => return Ok(()),
            Verdict::Unevaluable(cause) => {
                self.unevaluable.0 += 1;
                self.unevaluable.1.get_or_insert(cause);
                return Ok(());
            }
            Verdict::To(target) => target,
            Verdict::ToOther(name) => {
                return match self.refused.get(name) {
                    Some(cause) => Err(Obstacle::Unwritable(cause.clone())),
                    None if self.refused.len() >= MAX_NAMES => {
                        Err(Obstacle::Unwritable("the headers name too many topics".into()))
                    }
                    None => {
                        self.unresolved = Some(name.to_vec());
                        Ok(())
                    }
                };
            }
        };
        if self.ledger.has(target, place) {
            self.sent[target].count += 1;
            self.sent[target].bytes += bytes_of(record) as i64;
            // The time may run out before any other record is reached, and those are likely to have the same schemas.
            let _ = self.note_schemas(target, record);
            return Ok(());
        }
        let copy = self.copier.copy(target, partition, record, compression)?;
        self.note_schemas(target, record)?;
        let (load, bytes) = (&mut self.loads[target], copy.bytes());
        load.count += 1;
        load.bytes += bytes as i64;
        load.may_have_tombstones |= copy.is_tombstone();
        self.has_changed_any = self.has_changed_any || copy.differs();
        self.oldest[target] = record.timestamp.into_iter().chain(self.oldest[target]).min();
        if self.samples.len() < SAMPLES {
            self.samples.push(place);
        }
        if self.copier.listed.is_some() {
            self.copies.push(RecordCopy {
                place,
                timestamp: record.timestamp,
                bytes,
                target,
                to_partition: copy.partition,
            });
        }
        Ok(())
    }
}

impl Taker for Survey {
    fn take(&mut self, partition: i32, record: &RecordView, compression: Compression) -> ControlFlow<()> {
        let place = (partition, record.offset);
        self.missing.remove(&place);
        match self.tally(partition, record, compression) {
            Ok(()) => {}
            Err(Obstacle::Unwritable(cause)) => self.count_unwritable(place, 1, cause),
            Err(Obstacle::Unavailable(cause)) => self.outage = Some(cause),
        }
        if self.unresolved.is_some() || self.outage.is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn miss(&mut self, gap: OffsetGap) {
        if self.copier.listed.is_none() {
            self.count_unwritable(
                (gap.partition, gap.offsets.start),
                gap.offsets.end - gap.offsets.start,
                gap.cause.to_string(),
            );
        }
    }
}

/// Looks at the last records of a few of the ranges, to learn how their producers place them, and which of their parts
/// have schemas.
async fn taste(
    originals: &Arc<Originals>,
    ranges: &[Range],
    copier: &Copier,
    looks_for_schemas: bool,
) -> Result<(Provenance, BTreeSet<RecordPart>)> {
    struct Taste<'a> {
        copier: &'a Copier,
        looks_for_schemas: bool,
        parts_with_schemas: BTreeSet<RecordPart>,
        provenance: Provenance,
        seen: HashSet<Vec<u8>>,
    }

    impl Taker for Taste<'_> {
        fn take(&mut self, partition: i32, record: &RecordView, _: Compression) -> ControlFlow<()> {
            let Provenance { partition_count, key_placement, has_keys, origins, .. } = &mut self.provenance;
            *has_keys |= record.key.is_some();
            let has_schema =
                |part: &RecordPart| matches!(self.copier.known_schema(*part, record), Ok(Some(_)));
            self.parts_with_schemas
                .extend(PARTS.into_iter().filter(|_| self.looks_for_schemas).filter(has_schema));
            match (self.copier.matcher.decoder.dead_letter(record), record.key) {
                // The keys of dead letters are placed by whoever failed on them, and not by their producers.
                (Some(letter), _) => drop(origins.insert(letter.topic().into())),
                (None, Some(key)) if key.len() <= 4096 && self.seen.insert(key.to_vec()) => {
                    key_placement.add(partition, key, *partition_count as usize)
                }
                _ => {}
            }
            ControlFlow::Continue(())
        }

        fn miss(&mut self, _: OffsetGap) {}
    }

    let mut last = Vec::from_iter(
        ranges.iter().map(|range| Range { low: range.low.max(range.high - TASTED_OFFSETS), ..*range }),
    );
    last.sort_by_key(|range| range.low - range.high);
    last.truncate(TASTED_PARTITIONS);
    last.sort_by_key(|range| (range.partition, range.low));
    let provenance =
        Provenance { partition_count: originals.identity.partition_count, ..Provenance::default() };
    let mut taste = Taste {
        copier,
        looks_for_schemas,
        parts_with_schemas: BTreeSet::new(),
        provenance,
        seen: HashSet::new(),
    };
    let mut reader = OriginalsReader::new(originals.clone(), &last);
    while !reader.is_done() {
        reader.read(None, &mut taste).await?;
    }
    Ok((taste.provenance, taste.parts_with_schemas))
}
