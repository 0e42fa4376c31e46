//! Remembers which records have been published to which topic, so that none is published there twice by accident.

use std::collections::{BTreeSet, HashMap};

use roaring::RoaringBitmap;
use weir_base::audit::AUDIT_RETENTION;
use weir_base::opaque::short_digest;
use weir_base::time::ms_from_now;
use weir_base::{Error, Result};
use weir_changes::{Context, TopicIdentity};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::Range;
use weir_store::SentOffsetsRow;

use super::{ListedCopies, Order};
use crate::writing::Place;

/// A row is written again whenever one of its offsets is sent, so it holds no more than this many.
const BLOCK_OFFSETS: i64 = 1 << 18;

/// A partition, and the number of a block of its offsets.
type Block = (i32, i64);

pub(super) struct Ledger {
    from: TopicIdentity,
    origin: String,
    run: String,
    repeats: bool,
    is_within_cluster: bool,
    /// The stored rows that belong to no target so far.
    rows: Vec<SentOffsetsRow>,
    targets: Vec<SentTo>,
    unsaved: BTreeSet<(usize, Block)>,
}

#[derive(Default)]
struct SentTo {
    key: String,
    by_others: HashMap<Block, RoaringBitmap>,
    by_this_run: HashMap<Block, RoaringBitmap>,
}

fn key_of(cluster: &Cluster, topic: &TopicIdentity) -> String {
    short_digest(&format!("{} {:?}", cluster.id, topic.id_fact()))
}

fn split((partition, offset): Place) -> (Block, u32) {
    ((partition, offset / BLOCK_OFFSETS), (offset % BLOCK_OFFSETS) as u32)
}

impl Ledger {
    pub async fn load(order: &Order, cluster: &Cluster, from: &TopicIdentity) -> Result<Self> {
        let origin = key_of(cluster, from);
        let wanted = origin.clone();
        Ok(Self {
            rows: cluster.instance.database.run(move |store| store.sent_offsets(&wanted)).await?,
            from: from.clone(),
            origin,
            run: order.run.clone(),
            repeats: order.repeats(),
            is_within_cluster: order.cluster.is_none(),
            targets: Vec::new(),
            unsaved: BTreeSet::new(),
        })
    }

    /// Targets are known by the order in which they are added.
    pub async fn add_target(&mut self, context: &Context, to: &TopicIdentity) -> Result<()> {
        let mut sent = SentTo { key: key_of(&context.cluster, to), ..SentTo::default() };
        let prefix = format!("{} {} ", self.origin, sent.key);
        for row in self.rows.extract_if(.., |row| row.block.starts_with(&prefix)) {
            let unreadable = || Error::internal("a row of sent offsets can't be read");
            let [partition, number, run] = Vec::from_iter(row.block[prefix.len()..].split(' '))[..] else {
                return Err(unreadable());
            };
            let block = partition.parse().ok().zip(number.parse().ok()).ok_or_else(unreadable)?;
            let offsets = RoaringBitmap::deserialize_from(&row.offsets[..]).map_err(|_| unreadable())?;
            if run == self.run {
                sent.by_this_run.insert(block, offsets);
            } else if !self.repeats {
                *sent.by_others.entry(block).or_default() |= offsets;
            }
        }
        if self.is_within_cluster && !self.repeats {
            for (block, bit) in ListedCopies::published(context, &self.from, to).await?.into_iter().map(split)
            {
                sent.by_others.entry(block).or_default().insert(bit);
            }
        }
        self.targets.push(sent);
        Ok(())
    }

    pub fn has(&self, target: usize, place: Place) -> bool {
        let (block, bit) = split(place);
        let SentTo { by_others, by_this_run, .. } = &self.targets[target];
        [by_others, by_this_run]
            .iter()
            .any(|blocks| blocks.get(&block).is_some_and(|offsets| offsets.contains(bit)))
    }

    /// How many offsets within the ranges have been sent.
    pub fn count_in(&self, target: usize, ranges: &[Range]) -> i64 {
        let SentTo { by_others, by_this_run, .. } = &self.targets[target];
        let mut blocks = by_others.clone();
        by_this_run.iter().for_each(|(block, offsets)| *blocks.entry(*block).or_default() |= offsets);
        let within = |((partition, number), offsets): (Block, RoaringBitmap)| {
            let bit = |offset: i64| (offset - number * BLOCK_OFFSETS).clamp(0, BLOCK_OFFSETS) as u32;
            let ranges = ranges.iter().filter(|range| range.partition == partition);
            ranges.map(|range| offsets.range_cardinality(bit(range.low)..bit(range.high)) as i64).sum::<i64>()
        };
        blocks.into_iter().map(within).sum()
    }

    pub fn add(&mut self, target: usize, places: &[Place]) {
        for run in places.chunk_by(|a, b| (a.0, a.1 + 1) == *b && b.1 % BLOCK_OFFSETS != 0) {
            let (block, first) = split(run[0]);
            self.targets[target]
                .by_this_run
                .entry(block)
                .or_default()
                .insert_range(first..first + run.len() as u32);
            self.unsaved.insert((target, block));
        }
    }

    /// The rows that have changed since the last call.
    pub fn take_unsaved(&mut self) -> Result<Vec<SentOffsetsRow>> {
        let rows = std::mem::take(&mut self.unsaved).into_iter().map(|(target, block)| {
            let SentTo { key, by_this_run, .. } = &mut self.targets[target];
            let bitmap = by_this_run.entry(block).or_default();
            bitmap.optimize();
            let mut offsets = Vec::new();
            bitmap.serialize_into(&mut offsets).map_err(Error::internal)?;
            let block = format!("{} {key} {} {} {}", self.origin, block.0, block.1, self.run);
            Ok(SentOffsetsRow {
                block,
                origin: self.origin.clone(),
                keep_until: ms_from_now(AUDIT_RETENTION),
                offsets,
            })
        });
        rows.collect()
    }
}
