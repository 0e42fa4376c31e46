//! Carries a republication out, round by round. It saves its checkpoint before each round is sent.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::sleep;
use weir_base::Result;
use weir_base::time::millis;
use weir_base::wording::{grouped, sentence};
use weir_changes::{Context, FailedRecords, Findings, JobClaim, JobControl, JobEnd, Permit, SavedProgress};
use weir_cluster::reading::{Range, offsets_in};
use weir_cluster::record_audit::RecordAudit;
use weir_model::audit::AuditOutcome;
use weir_model::republishing::OnError;

use super::gathering::{Gathered, Gatherer, trouble_of};
use super::ledger::Ledger;
use super::{CopyRecords, ending};
use crate::writing::{Place, Trouble, WriteLog, Writer};

/// Each working job holds about 50 MiB of records.
static WORKING: Semaphore = Semaphore::const_new(4);
const OTHERS_AT_WORK: &str = "four other jobs are already running in this Weir instance";
const MAX_LISTED_FAILURES: usize = 1000;
/// How long a job waits for Kafka or a registry without getting any further.
const PATIENCE: Duration = Duration::from_hours(1);
/// How long a job that has to stop tries to learn what became of its last batches.
const SETTLING_TIME: Duration = Duration::from_secs(45);
const POLL_INTERVAL: Duration = Duration::from_millis(200);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);
const PAUSED_SAVE_INTERVAL: Duration = Duration::from_secs(15);
/// A throttled job sends this many rounds in a second, so that consumers see an even flow.
const THROTTLED_ROUNDS: i64 = 4;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Checkpoint {
    log: WriteLog,
    /// What is left to read after the round in the log.
    pub remaining: Vec<Range>,
    /// For each target.
    pub written: Vec<i64>,
    bytes: i64,
    pub failed: i64,
    pub failures: Vec<FailedRecords>,
    /// How many records other changes have published.
    pub left_out: i64,
    /// The records of which it was never learnt whether they arrived, each with its target.
    pub in_doubt: Vec<(usize, Place)>,
    /// The ids that the plan's schemas have in the target's registry, as far as they are there.
    pub schema_ids: Vec<i32>,
    is_prepared: bool,
    /// Why it ends once the round in the log is written, as a sentence.
    last_round: Option<String>,
    /// Why it sends no more, as a sentence.
    pub stop: Option<String>,
    pub is_cancelled: bool,
    has_ended: bool,
}

struct Job<'a> {
    plan: &'a CopyRecords,
    state: Checkpoint,
    ledger: Ledger,
    writer: Writer,
    /// Only a job that has one of the places to work in reads.
    work: Option<Work>,
    control: JobControl,
    /// Since when it has got no further, and why.
    waiting: Option<(Instant, String)>,
    /// When it last changed its pace, with the records and the offsets that were left then.
    pace: (Instant, i64, i64),
    next_round_at: Instant,
}

struct Work {
    gatherer: Gatherer,
    next: Option<Gathered>,
    _place: Option<SemaphorePermit<'static>>,
}

pub(super) async fn run(plan: &CopyRecords, claim: &mut JobClaim<'_>) -> Result<JobEnd> {
    let mut job = Job::resume(plan, claim).await?;
    let mut stopping_since = None;
    while !job.state.has_ended {
        let Permit { control, context, until } = job.save(claim).await?;
        if control != job.control {
            job.follow(control);
            continue;
        }
        match context.and_then(|context| job.check_guards(context)) {
            _ if job.state.stop.is_some() => {
                job.wind_down(&claim.own_context(), *stopping_since.get_or_insert_with(Instant::now)).await
            }
            Err(reason) => job.state.stop = Some(reason),
            Ok(_) if control.paused_by.is_some() => {
                let began = Instant::now();
                while began.elapsed() < PAUSED_SAVE_INTERVAL && claim.control().await? == control {
                    sleep(POLL_INTERVAL).await;
                }
            }
            Ok(context) => {
                let advanced = job.advance(&context, until).await;
                job.take_note_of(advanced).await;
            }
        }
    }
    job.save(claim).await?;
    Ok(ending::describe(plan, &job.state, &job.ledger))
}

impl<'a> Job<'a> {
    async fn resume(plan: &'a CopyRecords, claim: &mut JobClaim<'_>) -> Result<Self> {
        let mut state = claim.checkpoint().await?.unwrap_or_else(|| Checkpoint {
            remaining: plan.ranges.clone(),
            written: vec![0; plan.targets.len()],
            ..Checkpoint::default()
        });
        let context = claim.own_context();
        // If the other cluster has been removed, the job stops at its first check, and has no use for the ledger.
        let origin = plan.order.reading(&context).map_or(context.cluster.clone(), |origin| origin.cluster);
        let mut ledger = Ledger::load(&plan.order, &origin, &plan.from).await?;
        for target in &plan.targets {
            ledger.add_target(&context, &target.topic).await?;
        }
        let writer = Writer::resume(std::mem::take(&mut state.log));
        let now = Instant::now();
        let mut job = Self {
            plan,
            state,
            ledger,
            writer,
            work: None,
            control: JobControl::default(),
            waiting: None,
            pace: (now, 0, 0),
            next_round_at: now,
        };
        job.follow(claim.control().await?);
        Ok(job)
    }

    fn rate(&self) -> Option<i64> {
        self.control
            .records_per_second
            .or(self.plan.order.request.records_per_second)
            .filter(|rate| *rate > 0)
    }

    fn written(&self) -> i64 {
        self.state.written.iter().sum()
    }

    /// The round that has been read ahead is dropped, since it was sized for the old pace.
    fn follow(&mut self, control: JobControl) {
        if let Some(name) = control.cancelled_by.as_ref().filter(|_| self.state.stop.is_none()) {
            self.state.stop = Some(format!("The job was cancelled by {name}."));
            self.state.is_cancelled = true;
        }
        (self.control, self.work, self.waiting) = (control, None, None);
        self.next_round_at = Instant::now();
        self.restart_pace();
    }

    fn restart_pace(&mut self) {
        self.pace = (Instant::now(), self.plan.total() - self.written(), offsets_in(&self.state.remaining));
    }

    /// Reading and writing may each be what takes the time, so the later of the two ends counts.
    fn remaining_ms(&self) -> Option<i64> {
        let (since, records, offsets) = self.pace;
        let at_pace = |before: i64, left: i64| {
            (before > left)
                .then(|| millis(since.elapsed()) as f64 * left.max(0) as f64 / (before - left) as f64)
        };
        let records_left = self.plan.total() - self.written();
        let by_throttle = self.rate().map(|rate| records_left as f64 * 1000.0 / rate as f64);
        let by_offsets = || at_pace(offsets, offsets_in(&self.state.remaining));
        let by_pace = at_pace(records, records_left).filter(|_| records_left > 0).or_else(by_offsets);
        by_pace.into_iter().chain(by_throttle).map(|ms| ms as i64).max()
    }

    async fn save(&mut self, claim: &mut JobClaim<'_>) -> Result<Permit> {
        let is_paused = self.control.paused_by.is_some();
        let is_stopping = self.state.stop.is_some();
        self.state.log = self.writer.log(!is_paused && !is_stopping);
        let so_far = format!(
            "{} of {} have been written.",
            grouped(self.written()),
            self.plan.records_in_words(self.plan.total())
        );
        let status = match (&self.control.paused_by, &self.waiting) {
            _ if is_stopping => format!(
                "The job will stop once Weir knows whether the last records that it sent were written. \
                 {so_far}"
            ),
            (Some(name), _) => format!("Paused by {name}. {so_far}"),
            (_, Some((_, cause))) => {
                format!("{so_far} The job is waiting, and will continue automatically: {cause}.")
            }
            _ => so_far,
        };
        let progress = SavedProgress {
            written: self.written(),
            total: self.plan.total(),
            total_doubt: self.plan.doubt.clone(),
            bytes: self.state.bytes,
            failed: self.state.failed,
            failures: self.state.failures.clone(),
            is_paused,
            records_per_second: self.rate(),
            remaining_ms: self
                .remaining_ms()
                .filter(|_| !is_paused && !is_stopping && self.waiting.is_none()),
        };
        claim.save(&self.state, self.ledger.take_unsaved()?, progress, status).await
    }

    /// Rights and masks may have changed since it began. The error is a sentence.
    fn check_guards(&self, context: Context) -> Result<Context, String> {
        let order = &self.plan.order;
        let mut findings = Findings::default();
        let origin = order.copying(&context).map_err(|error| error.detail)?;
        let exposed = order
            .check_targets(&context, &origin, &self.plan.target_names(), &mut findings)
            .map_err(|error| error.detail)?;
        match findings.blockers.into_iter().next() {
            Some(blocker) => Err(blocker.message),
            None if exposed.iter().any(|path| !self.plan.exposed.contains(path)) => {
                Err("A mask has been removed from a target topic since the preview.".into())
            }
            None => Ok(context),
        }
    }

    /// Does the next thing that can be done before the checkpoint must be saved again.
    async fn advance(&mut self, context: &Context, until: Instant) -> Result<(), Trouble> {
        if !self.state.is_prepared {
            self.prepare(context).await?;
            if self.state.stop.is_some() {
                return Ok(());
            }
        }
        let mut work = match self.work.take() {
            Some(work) => work,
            None => Work {
                _place: (!self.plan.is_brief())
                    .then(|| WORKING.try_acquire())
                    .transpose()
                    .map_err(|_| Trouble::Passing(OTHERS_AT_WORK.into()))?,
                gatherer: Gatherer::open(self.plan, context, &self.state.remaining, &self.state.schema_ids)
                    .await?,
                next: None,
            },
        };
        if self.writer.lacks_records() {
            let settled = self.writer.settle(context, &self.plan.targets).await;
            self.count_arrivals();
            settled?;
            let read_again = work.gatherer.read_again(self.writer.unsent().collect()).await?;
            self.writer.refill(read_again.round);
            self.list_failures(read_again.failures);
            self.work = Some(work);
            return Ok(());
        }
        let max_records = self.rate().map_or(usize::MAX, |rate| (rate / THROTTLED_ROUNDS).max(1) as usize);
        let wants_more =
            work.next.is_none() && self.state.last_round.is_none() && !self.state.remaining.is_empty();
        let gathering = async {
            match wants_more {
                true => work.gatherer.next_round(&self.ledger, max_records).await.map(Some),
                false => Ok(work.next.take()),
            }
        };
        let (troubles, gathered) =
            tokio::join!(self.writer.send(context, &self.plan.targets, until), gathering);
        self.count_arrivals();
        let sent = self.deal_with(troubles);
        match gathered {
            Ok(next) => self.work = Some(Work { next, ..work }),
            Err(trouble) => return sent.and(Err(trouble)),
        }
        sent?;
        if self.writer.is_idle() && self.state.stop.is_none() {
            self.begin_next_round(context).await?;
        }
        Ok(())
    }

    async fn prepare(&mut self, context: &Context) -> Result<(), Trouble> {
        let order = &self.plan.order;
        if let Err(refusal) =
            self.plan.schemas.carry_out(context, &mut self.state.schema_ids).await.map_err(trouble_of)?
        {
            self.state.stop = Some(refusal);
            return Ok(());
        }
        // The change is in the audit of the cluster that it writes to, so this tells the other that records have left it.
        if let Some(actor) = context.scope.holder.as_ref().filter(|_| order.cluster.is_some()) {
            let origin = order.copying(context).map_err(trouble_of)?;
            let summary = format!("Copy records of {} to another cluster", order.topic);
            let audit = RecordAudit::new(&origin.cluster, actor, weir_records::EXPORT, summary, &order.topic);
            let detail = format!(
                "The job was started, to copy {} to {}.",
                self.plan.records_in_words(self.plan.total()),
                context.cluster.name
            );
            audit.write(AuditOutcome::Applied, Some(detail), Vec::new()).await.map_err(trouble_of)?;
        }
        self.state.is_prepared = true;
        Ok(())
    }

    async fn begin_next_round(&mut self, context: &Context) -> Result<(), Trouble> {
        let next = self
            .work
            .as_mut()
            .and_then(|work| work.next.as_mut())
            .filter(|_| self.state.last_round.is_none());
        let Some(next) = next else {
            self.state.stop = self.state.last_round.clone();
            self.state.has_ended = true;
            return Ok(());
        };
        // A round takes at most a second of the throttle, so this wait is short.
        tokio::time::sleep_until(self.next_round_at.into()).await;
        self.writer.begin(context, &self.plan.targets, &mut next.round).await?;
        let Gathered { round, remaining, failures, left_out } = std::mem::take(next);
        self.work.iter_mut().for_each(|work| work.next = None);
        if let Some(rate) = self.rate() {
            self.next_round_at = Instant::now() + Duration::from_secs_f64(round.records as f64 / rate as f64);
        }
        self.state.remaining = remaining;
        self.state.left_out += left_out;
        self.list_failures(failures);
        Ok(())
    }

    fn count_arrivals(&mut self) {
        let mut places = vec![Vec::new(); self.plan.targets.len()];
        self.writer.take_arrivals(|target, place, bytes| {
            places[target].push(place);
            self.state.bytes += bytes as i64;
        });
        for (target, places) in places.iter().enumerate().filter(|(_, places)| !places.is_empty()) {
            self.ledger.add(target, places);
            self.state.written[target] += places.len() as i64;
            self.waiting.iter_mut().for_each(|(since, _)| *since = Instant::now());
        }
    }

    /// Returns the worst of the troubles that are not one record's.
    fn deal_with(&mut self, troubles: Vec<Trouble>) -> Result<(), Trouble> {
        let mut worst = Ok(());
        for trouble in troubles {
            match trouble {
                Trouble::Record(lane, (partition, offset), cause) => {
                    self.writer.pass_over(lane);
                    self.list_failures(vec![FailedRecords { partition, first: offset, last: offset, cause }]);
                    // Later records of its key must not overtake it.
                    self.state.stop = self.state.stop.take().or(self.state.last_round.clone());
                }
                Trouble::Passing(_) if worst.is_err() => {}
                other => worst = Err(other),
            }
        }
        worst
    }

    fn list_failures(&mut self, failures: Vec<FailedRecords>) {
        for failed in failures {
            if self.plan.order.request.on_error != Some(OnError::Continue) {
                let place = self.plan.name((failed.partition, failed.first));
                self.state.last_round.get_or_insert(format!("The job stopped at {place}: {}.", failed.cause));
            }
            self.state.failed += failed.last - failed.first + 1;
            let has_room = self.state.failures.len() < MAX_LISTED_FAILURES;
            match self.state.failures.last_mut() {
                Some(last)
                    if (last.partition, last.last + 1, &last.cause)
                        == (failed.partition, failed.first, &failed.cause) =>
                {
                    last.last = failed.last
                }
                _ if has_room => self.state.failures.push(failed),
                _ => {}
            }
        }
    }

    async fn take_note_of(&mut self, advanced: Result<(), Trouble>) {
        match advanced {
            Ok(()) if self.waiting.take().is_some() => self.restart_pace(),
            Ok(()) => {}
            Err(Trouble::Passing(cause)) => {
                let since = self
                    .waiting
                    .take()
                    .filter(|_| cause != OTHERS_AT_WORK)
                    .map_or(Instant::now(), |(since, _)| since);
                if since.elapsed() > PATIENCE {
                    self.state.stop = Some(format!("The job gave up after waiting for an hour: {cause}."));
                }
                self.waiting = Some((since, cause));
                sleep(RETRY_INTERVAL).await;
            }
            Err(Trouble::Lasting(cause) | Trouble::Record(.., cause)) => {
                self.state.stop = Some(sentence(format!("the job stopped because {cause}")))
            }
        }
    }

    /// Sends nothing more, and ends once it is known what has arrived, or that this can't be learnt.
    async fn wind_down(&mut self, context: &Context, since: Instant) {
        self.work = None;
        let settled = self.writer.settle(context, &self.plan.targets).await;
        self.count_arrivals();
        let in_doubt = Vec::from_iter(self.writer.in_doubt());
        if !in_doubt.is_empty()
            && since.elapsed() < SETTLING_TIME
            && !matches!(settled, Err(Trouble::Lasting(_)))
        {
            return sleep(RETRY_INTERVAL).await;
        }
        // A retry leaves them out, since a record that is missing can be sent later, and a duplicate can't be taken back.
        if !self.plan.order.is_for_skip {
            in_doubt.iter().for_each(|(target, place)| self.ledger.add(*target, &[*place]));
        }
        self.state.in_doubt = in_doubt;
        self.writer.give_up();
        self.state.has_ended = true;
    }
}
