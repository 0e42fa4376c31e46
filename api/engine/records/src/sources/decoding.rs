//! Keeps the stored decoded form of a source's rows, which filters and counts use, the same as what is shown.
//!
//! Rows are decoded again when their missing schema becomes available, and when the decoding settings change.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::block_in_place;
use weir_cluster::clusters::Cluster;
use weir_formats::decoding::{
    Conventions, RecordDecoder, SampledRecords, StoredDecoding, digest_of_decoding,
};
use weir_formats::schemas::SchemaId;
use weir_model::decoding::Presentation;
use weir_model::records::RecordPart;
use weir_protocol::RecordView;
use weir_protocol::memory::LANDING;
use weir_store::sources::{AWAITING, Fault, Key, PAGE_BYTES, Paging, Row, Selection, Table};

use super::SourceTable;
use super::checkpoint::Checkpoint;
use super::definitions::SourceDefinition;
use super::rows::record_of;
use super::state::{self, StoredSourceState, state_of};

const POLL_INTERVAL: Duration = Duration::from_secs(2);
const REGISTRY_TIMEOUT: Duration = Duration::from_secs(2);
const ROWS_PER_STEP: usize = 20_000;
const SAMPLE_ROWS: usize = 200;
const LEARN_INTERVAL: Duration = Duration::from_mins(1);
/// While some schema is missing, new rows are likely to await the same one.
const RETRY_NEW_INTERVAL: Duration = Duration::from_secs(20);
const MAX_WATCHED_SCHEMAS: usize = 16;
/// This applies when more schemas are missing than are watched.
const RETRY_ALL_INTERVAL: Duration = Duration::from_mins(10);

pub(super) struct SourceDecoder {
    pub decoder: RecordDecoder,
    pub digest: String,
}

impl SourceDecoder {
    /// Returns the cached one, unless it is outdated. The error is text to put into a sentence.
    pub fn current(
        cluster: &Arc<Cluster>,
        source: &SourceDefinition,
        cached: &mut Option<Arc<Self>>,
    ) -> Result<Arc<Self>, String> {
        let conventions =
            state_of(&cluster.instance.definition_cache.latest(), source).conventions.unwrap_or_default();
        let digest = digest_of_decoding(cluster, &source.topic, conventions);
        if let Some(cached) = cached.as_ref().filter(|cached| cached.digest == digest) {
            return Ok(cached.clone());
        }
        let decoder = block_in_place(|| {
            RecordDecoder::with_masks(cluster, &source.topic, &Presentation::default(), &[])
        });
        let mut decoder = decoder.map_err(|fault| fault.detail)?.with_conventions(conventions);
        decoder.registry_timeout = REGISTRY_TIMEOUT;
        Ok(cached.insert(Arc::new(Self { decoder, digest })).clone())
    }
}

/// Returns the JSON to store for the key and for the value. It may wait for the registry.
pub(super) fn decoded(
    decoder: &RecordDecoder,
    record: &RecordView,
    miss: &mut impl FnMut(RecordPart, SchemaId),
) -> [Option<String>; 2] {
    [RecordPart::Key, RecordPart::Value].map(|part| match decoder.for_storage(part, record) {
        StoredDecoding::Nothing => None,
        StoredDecoding::Json(json) => Some(json),
        StoredDecoding::Awaiting(id) => {
            miss(part, id);
            Some(AWAITING.to_owned())
        }
    })
}

/// It is kept across faults, so that a long pass resumes where it was.
#[derive(Default)]
pub(super) struct RedecodeProgress {
    /// The landing time up to which rows are being decoded again, and the last row that is done.
    redecoded: Option<(i64, Key)>,
    /// The rows that landed until this time have been tried. `missing` has the schemas that some still await.
    tried_until: i64,
    missing: HashSet<(RecordPart, SchemaId)>,
    all_tried_at: Option<Instant>,
    new_tried_at: Option<Instant>,
    /// When the conventions were last learnt, the newest row's landing time then, and how many rows were
    /// used.
    learnt: Option<(Instant, i64, usize)>,
    has_pending_rewrites: bool,
}

struct RedecodePass<'a> {
    table: &'a Table,
    decoder: &'a RecordDecoder,
    checkpoint: &'a Checkpoint,
    progress: &'a mut RedecodeProgress,
}

/// It ends only if the table is gone, since another fault here must not stop the landing.
pub(super) async fn run_redecoding(
    cluster: &Arc<Cluster>,
    source: &SourceDefinition,
    source_table: &SourceTable,
) -> Result<(), Fault> {
    let mut progress = source_table.redecoding.lock().await;
    let mut cached = None;
    let mut last_fault = None;
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        let Ok(decoding) = SourceDecoder::current(cluster, source, &mut cached) else { continue };
        let attempt = async {
            let checkpoint = Checkpoint::of(&source_table.table).await?;
            let mut pass = RedecodePass {
                table: &source_table.table,
                decoder: &decoding.decoder,
                checkpoint: &checkpoint,
                progress: &mut progress,
            };
            if checkpoint.decoding == decoding.digest { pass.run(cluster, source).await } else { Ok(()) }
        };
        match attempt.await.err() {
            Some(fault @ (Fault::Absent | Fault::Gone)) => return Err(fault),
            Some(fault) if last_fault.as_ref() != Some(&fault) => {
                tracing::warn!(source = source.name, %fault, "a source's rows could not be decoded again");
                last_fault = Some(fault);
            }
            _ => {}
        }
    }
}

impl RedecodePass<'_> {
    async fn run(&mut self, cluster: &Cluster, source: &SourceDefinition) -> Result<(), Fault> {
        let known = state_of(&cluster.instance.definition_cache.latest(), source);
        if let Some(conventions) =
            self.learn().await?.map(|learnt| learnt.or(known.conventions.unwrap_or_default()))
            && conventions != known.conventions.unwrap_or_default()
        {
            return state::update(cluster, source, |known| StoredSourceState {
                conventions: Some(conventions),
                ..known
            })
            .await;
        }
        let redecoded_until = self.checkpoint.decoded_otherwise_until;
        if redecoded_until > known.redecoded_until {
            self.redecode(redecoded_until).await?;
            return state::update(cluster, source, |known| StoredSourceState {
                redecoded_until,
                resolved_until: 0,
                ..known
            })
            .await;
        }
        let resolved_until = self.checkpoint.awaiting_until.max(redecoded_until);
        if resolved_until > known.resolved_until && self.retry(resolved_until).await? {
            state::update(cluster, source, |known| StoredSourceState { resolved_until, ..known }).await?;
        }
        Ok(())
    }

    /// Learns the producers' conventions from the newest rows, when that is due.
    async fn learn(&mut self) -> Result<Option<Conventions>, Fault> {
        let is_due = |(at, landed_at, rows): (Instant, i64, usize)| {
            landed_at != self.checkpoint.landed_at
                && (rows < SAMPLE_ROWS / 10 || at.elapsed() > LEARN_INTERVAL)
        };
        if !self.progress.learnt.is_none_or(is_due) {
            return Ok(None);
        }
        let _share = LANDING
            .take(
                self.checkpoint
                    .largest_row
                    .saturating_mul(SAMPLE_ROWS)
                    .min(PAGE_BYTES + self.checkpoint.largest_row),
            )
            .await;
        let paging = Paging { by_offset: false, descending: true, after: None, limit: SAMPLE_ROWS };
        let found = self.table.page(Selection::everything(), paging).await?;
        let mut examples = SampledRecords::default();
        found.rows.iter().for_each(|row| examples.add(&record_of(row).view()));
        let conventions = block_in_place(|| self.decoder.detect_conventions(&examples));
        let rows = if found.resume_after.is_some() { SAMPLE_ROWS } else { found.rows.len() };
        self.progress.learnt = conventions.map(|_| (Instant::now(), self.checkpoint.landed_at, rows));
        Ok(conventions)
    }

    async fn redecode(&mut self, until: i64) -> Result<(), Fault> {
        let selection = Selection { landed: i64::MIN..=until, ..Selection::everything() };
        let after = |progress: &RedecodeProgress| {
            progress.redecoded.filter(|(of, _)| *of == until).map(|(_, after)| after)
        };
        while let Some(after) = self.step(&selection, after(self.progress)).await? {
            self.progress.redecoded = Some((until, after));
        }
        self.finish_rewrites().await?;
        self.progress.all_tried_at = None;
        Ok(())
    }

    /// Returns true if no row that landed by `until` awaits its schema any more.
    async fn retry(&mut self, until: i64) -> Result<bool, Fault> {
        let RedecodeProgress { missing, all_tried_at, new_tried_at, tried_until, .. } = &mut *self.progress;
        let is_due = all_tried_at
            .is_none_or(|at| missing.len() >= MAX_WATCHED_SCHEMAS && at.elapsed() > RETRY_ALL_INTERVAL);
        if is_due
            || block_in_place(|| missing.iter().any(|(part, id)| self.decoder.codec(*part, *id).is_ok()))
        {
            *missing = HashSet::new();
            *all_tried_at = Some(Instant::now());
            *tried_until = 0;
        } else if !missing.is_empty() && new_tried_at.is_some_and(|at| at.elapsed() < RETRY_NEW_INTERVAL) {
            return Ok(false);
        }
        *new_tried_at = Some(Instant::now());
        let selection =
            Selection { landed: *tried_until + 1..=until, awaiting: [true; 2], ..Selection::everything() };
        let mut after = None;
        while !selection.landed.is_empty()
            && let Some(last) = self.step(&selection, after).await?
        {
            after = Some(last);
        }
        self.finish_rewrites().await?;
        self.progress.tried_until = until;
        Ok(self.progress.missing.is_empty())
    }

    /// Decodes one page of rows again. Returns where to resume, or `None` after the last page.
    async fn step(&mut self, selection: &Selection, after: Option<Key>) -> Result<Option<Key>, Fault> {
        let _share = LANDING.take(3 * (PAGE_BYTES + self.checkpoint.largest_row)).await;
        let paging = Paging { by_offset: false, descending: false, after, limit: ROWS_PER_STEP };
        let mut found = self.table.page(selection.clone(), paging).await?;
        block_in_place(|| found.rows.retain_mut(|row| self.redecode_row(row)));
        if !found.rows.is_empty() {
            self.progress.has_pending_rewrites = true;
            self.table.rewrite(found.rows).await?;
        }
        Ok(found.resume_after)
    }

    /// Returns whether the row has changed.
    fn redecode_row(&mut self, row: &mut Row) -> bool {
        let mut missed = Vec::new();
        let fresh = decoded(self.decoder, &record_of(row).view(), &mut |part, id| missed.push((part, id)));
        let mut has_changed = false;
        let mut parts = [&mut row.decoded_key, &mut row.decoded_value];
        for (stored, fresh) in parts.iter_mut().zip(fresh) {
            // An upgrade must not discard decoded JSON, since the registry may no longer have its schema.
            let stays = self.checkpoint.is_upgraded
                && fresh.as_deref() == Some(AWAITING)
                && stored.as_ref().is_some_and(|json| json.starts_with('{'));
            if **stored != fresh && !stays {
                **stored = fresh;
                has_changed = true;
            }
        }
        let awaited =
            missed.into_iter().filter(|(part, _)| parts[*part as usize].as_deref() == Some(AWAITING));
        let room = MAX_WATCHED_SCHEMAS.saturating_sub(self.progress.missing.len());
        self.progress.missing.extend(awaited.take(room));
        has_changed
    }

    async fn finish_rewrites(&mut self) -> Result<(), Fault> {
        if self.progress.has_pending_rewrites {
            self.table.settle().await?;
            self.progress.has_pending_rewrites = false;
        }
        Ok(())
    }
}
