//! Reads a job's next round of records.

use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use weir_base::time::now_ms;
use weir_base::{Error, ErrorKind, Result};
use weir_changes::{Context, FailedRecords};
use weir_cluster::reading::{OffsetGap, Range};
use weir_model::republishing::OnError;
use weir_protocol::{Compression, RecordView};
use weir_records::originals::{Originals, OriginalsReader, Taker, ranges_around};

use super::copier::{Copier, Obstacle, Verdict};
use super::ledger::Ledger;
use super::{CopyRecords, SchemaUse};
use crate::writing::{Place, Round, Trouble};

/// A job holds two rounds: the one that it writes, and the next.
const ROUND_BYTES: usize = 16 << 20;
/// The checkpoint says where each record of a round goes.
const ROUND_RECORDS: usize = 40_000;
const ROUND_FAILURES: usize = 1000;
/// A round ends after this even if it has found nothing, so that progress shows and a pause is heard.
const ROUND_TIME: Duration = Duration::from_millis(500);

pub(super) struct Gatherer {
    originals: Arc<Originals>,
    copier: Copier,
    reader: OriginalsReader,
    schema_ids: Option<HashMap<SchemaUse, i32>>,
    keeps_timestamps: bool,
    stops_at_failure: bool,
}

#[derive(Default)]
pub(super) struct Gathered {
    pub round: Round,
    /// What is left to read after it.
    pub remaining: Vec<Range>,
    pub failures: Vec<FailedRecords>,
    pub left_out: i64,
}

struct RoundTaker<'a> {
    copier: &'a Copier,
    schema_ids: Option<&'a HashMap<SchemaUse, i32>>,
    /// The timestamp of the copies, unless they keep their own.
    now: Option<i64>,
    wanted: Wanted<'a>,
    gathered: Gathered,
    outage: Option<String>,
}

enum Wanted<'a> {
    /// Up to so many records that have not been sent, and up to so many failures.
    Next {
        ledger: &'a Ledger,
        records: usize,
        failures: usize,
    },
    Again(&'a BTreeSet<Place>),
}

impl Gatherer {
    /// `registered` has the id of each of the plan's schemas in the target's registry.
    pub async fn open(
        plan: &CopyRecords,
        context: &Context,
        remaining: &[Range],
        registered: &[i32],
    ) -> Result<Self, Trouble> {
        let order = &plan.order;
        let origin = order.copying(context).map_err(trouble_of)?;
        let originals = Arc::new(
            Originals::open(&origin, &order.topic, order.retained.as_ref()).await.map_err(trouble_of)?,
        );
        if originals.identity.id != plan.from.id {
            return Err(Trouble::Lasting(format!("the topic {} has been deleted", order.topic)));
        }
        let with_id = |(used, index): &(SchemaUse, usize)| Some((*used, *registered.get(*index)?));
        let mut copier = Copier::new(order, &originals, plan.targets.clone()).map_err(trouble_of)?;
        copier.edited_schemas = Some(plan.edited_schemas.clone());
        Ok(Self {
            copier,
            reader: OriginalsReader::new(originals.clone(), remaining),
            originals,
            schema_ids: plan.schema_uses.as_ref().map(|uses| uses.iter().filter_map(with_id).collect()),
            keeps_timestamps: order.keeps_timestamps(),
            stops_at_failure: order.request.on_error != Some(OnError::Continue),
        })
    }

    /// After an error the gatherer is of no more use.
    pub async fn next_round(&mut self, ledger: &Ledger, max_records: usize) -> Result<Gathered, Trouble> {
        let failures = if self.stops_at_failure { 1 } else { ROUND_FAILURES };
        let wanted = Wanted::Next { ledger, records: max_records.min(ROUND_RECORDS), failures };
        let mut taker =
            RoundTaker::new(&self.copier, self.schema_ids.as_ref(), self.keeps_timestamps, wanted);
        let began = Instant::now();
        while !self.reader.is_done() && !taker.is_full() && began.elapsed() < ROUND_TIME {
            taker.read(&mut self.reader).await?;
        }
        Ok(Gathered { remaining: self.reader.remaining(), ..taker.gathered })
    }

    /// Reads the records of a round that an earlier owner of the job has begun.
    pub async fn read_again(&mut self, places: BTreeSet<Place>) -> Result<Gathered, Trouble> {
        let mut reader = OriginalsReader::new(
            self.originals.clone(),
            &ranges_around(&Vec::from_iter(places.iter().copied())),
        );
        let mut taker = RoundTaker::new(
            &self.copier,
            self.schema_ids.as_ref(),
            self.keeps_timestamps,
            Wanted::Again(&places),
        );
        while !reader.is_done() {
            taker.read(&mut reader).await?;
        }
        Ok(taker.gathered)
    }
}

impl<'a> RoundTaker<'a> {
    fn new(
        copier: &'a Copier,
        schema_ids: Option<&'a HashMap<SchemaUse, i32>>,
        keeps_timestamps: bool,
        wanted: Wanted<'a>,
    ) -> Self {
        Self {
            copier,
            schema_ids,
            now: (!keeps_timestamps).then(now_ms),
            wanted,
            gathered: Gathered::default(),
            outage: None,
        }
    }

    async fn read(&mut self, reader: &mut OriginalsReader) -> Result<(), Trouble> {
        reader.read(Some(&self.copier.matcher), self).await.map_err(trouble_of)?;
        self.outage.take().map_or(Ok(()), |cause| Err(Trouble::Passing(cause)))
    }

    fn is_full(&self) -> bool {
        let Wanted::Next { records, failures, .. } = self.wanted else { return false };
        let Gathered { round, failures: failed, .. } = &self.gathered;
        round.records >= records || round.bytes >= ROUND_BYTES || failed.len() >= failures
    }

    fn add(&mut self, partition: i32, record: &RecordView, compression: Compression) -> Result<(), Obstacle> {
        let place = (partition, record.offset);
        if matches!(self.wanted, Wanted::Again(places) if !places.contains(&place)) {
            return Ok(());
        }
        let target = match self.copier.judge(partition, record)? {
            Verdict::NotSelected | Verdict::Unevaluable(_) => return Ok(()),
            Verdict::ToOther(_) => {
                return Err(Obstacle::Unwritable(
                    "its header names a topic that was not in the preview".into(),
                ));
            }
            Verdict::To(target) => target,
        };
        if matches!(self.wanted, Wanted::Next { ledger, .. } if ledger.has(target, place)) {
            self.gathered.left_out += 1;
            return Ok(());
        }
        let mut copy = self.copier.copy(target, partition, record, compression)?;
        if let Some(ids) = self.schema_ids {
            self.copier.map_schemas(target, &mut copy, ids)?;
        }
        let timestamp = self.now.or(record.timestamp).unwrap_or(-1);
        self.gathered
            .round
            .add((target, copy.partition), place, compression, |packed| copy.push_to(packed, timestamp));
        Ok(())
    }
}

impl Taker for RoundTaker<'_> {
    fn take(&mut self, partition: i32, record: &RecordView, compression: Compression) -> ControlFlow<()> {
        if self.is_full() {
            return ControlFlow::Break(());
        }
        match self.add(partition, record, compression) {
            Ok(()) => {}
            Err(Obstacle::Unwritable(cause)) => self.gathered.failures.push(FailedRecords {
                partition,
                first: record.offset,
                last: record.offset,
                cause,
            }),
            Err(Obstacle::Unavailable(cause)) => {
                self.outage = Some(cause);
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    }

    fn miss(&mut self, OffsetGap { partition, offsets, cause }: OffsetGap) {
        let failed = |first, last| FailedRecords { partition, first, last, cause: cause.to_string() };
        let only =
            if let Wanted::Again(places) = self.wanted { Some(places) } else { self.copier.listed.as_ref() };
        match only {
            Some(places) => {
                let missed = places.range((partition, offsets.start)..(partition, offsets.end));
                self.gathered.failures.extend(missed.map(|(_, offset)| failed(*offset, *offset)))
            }
            None => self.gathered.failures.push(failed(offsets.start, offsets.end - 1)),
        }
    }
}

pub(super) fn trouble_of(error: Error) -> Trouble {
    let mut letters = error.detail.trim_end_matches('.').chars();
    let cause = String::from_iter(letters.next().into_iter().flat_map(char::to_lowercase).chain(letters));
    match error.kind {
        ErrorKind::Unavailable | ErrorKind::Busy | ErrorKind::Conflict => Trouble::Passing(cause),
        _ => Trouble::Lasting(cause),
    }
}
