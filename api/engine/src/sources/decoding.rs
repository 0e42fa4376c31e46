//! Keeps what a source's rows decode to, by which they are filtered and counted, the same as what they show.
//!
//! Rows are decoded again when their schema can be had at last, and when the way of decoding them changes.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::block_in_place;
use weir_model::decoding::Presentation;
use weir_model::records::RecordPart;
use weir_protocol::RecordView;
use weir_protocol::memory::LANDING;
use weir_store::sources::{AWAITING, Fault, Key, PAGE_BYTES, Paging, Row, Selection, Table};

use super::ledger::Ledger;
use super::rows::record_of;
use super::{Definition, Shelf, Standing, standing};
use crate::clusters::Cluster;
use crate::decoding::{Examples, Lens, Retained};
use crate::schemas::SchemaId;

const LOOK_EVERY: Duration = Duration::from_secs(2);
const REGISTRY_PATIENCE: Duration = Duration::from_secs(2);
const ROWS_A_STEP: usize = 20_000;
const EXAMPLES: usize = 200;
const LEARN_EVERY: Duration = Duration::from_secs(60);
/// While some schema is missing, new rows are likely to await the same one.
const TRY_NEW_EVERY: Duration = Duration::from_secs(20);
const MOST_WATCHED_SCHEMAS: usize = 16;
/// Where more schemas are missing than are watched.
const TRY_ALL_EVERY: Duration = Duration::from_secs(600);

pub(super) struct Decoding {
    pub lens: Lens,
    pub digest: String,
}

impl Decoding {
    /// The one that is kept, unless that is outdated. The error is a clause.
    pub fn current(
        cluster: &Arc<Cluster>,
        source: &Definition,
        kept: &mut Option<Arc<Self>>,
    ) -> Result<Arc<Self>, String> {
        let conventions = cluster.keeper.latest().standing_of(source).conventions.unwrap_or_default();
        let digest = cluster.digest_of_decoding(&source.topic, conventions);
        if let Some(kept) = kept.as_ref().filter(|kept| kept.digest == digest) {
            return Ok(kept.clone());
        }
        let lens = block_in_place(|| Lens::with_masks(cluster, &source.topic, &Presentation::default(), &[]));
        let mut lens = lens.map_err(|fault| fault.detail)?.knowing(conventions);
        lens.patience = REGISTRY_PATIENCE;
        Ok(kept.insert(Arc::new(Self { lens, digest })).clone())
    }
}

/// For the key and the value. It may wait for the registry.
pub(super) fn decoded(
    lens: &Lens,
    record: &RecordView,
    miss: &mut impl FnMut(RecordPart, SchemaId),
) -> [Option<String>; 2] {
    [RecordPart::Key, RecordPart::Value].map(|part| match lens.retained(part, record) {
        Retained::Nothing => None,
        Retained::Json(json) => Some(json),
        Retained::Awaiting(id) => {
            miss(part, id);
            Some(AWAITING.to_owned())
        }
    })
}

/// It outlives a fault, so that a long pass goes on where it was.
#[derive(Default)]
pub(super) struct Progress {
    /// For the rows that landed until a time, the last that has been decoded again.
    redecoded: Option<(i64, Key)>,
    /// The rows that landed until then have been tried, and these are the schemas that some still await.
    tried_until: i64,
    missing: HashSet<(RecordPart, SchemaId)>,
    all_tried_at: Option<Instant>,
    new_tried_at: Option<Instant>,
    /// When the conventions were last learnt, and from which of how many rows.
    learnt: Option<(Instant, i64, usize)>,
    is_unsettled: bool,
}

struct Pass<'a> {
    table: &'a Table,
    lens: &'a Lens,
    ledger: &'a Ledger,
    progress: &'a mut Progress,
}

/// It ends only if the table is gone. Another fault must not stop the landing.
pub(super) async fn keep_decoded(
    cluster: &Arc<Cluster>,
    source: &Definition,
    shelf: &Shelf,
) -> Result<(), Fault> {
    let (mut progress, mut kept, mut last_fault) = (shelf.redecoding.lock().await, None, None);
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        let Ok(decoding) = Decoding::current(cluster, source, &mut kept) else { continue };
        let look = async {
            let ledger = Ledger::of(&shelf.table).await?;
            let mut pass =
                Pass { table: &shelf.table, lens: &decoding.lens, ledger: &ledger, progress: &mut progress };
            if ledger.decoding == decoding.digest { pass.run(cluster, source).await } else { Ok(()) }
        };
        match look.await.err() {
            Some(fault @ (Fault::Absent | Fault::Gone)) => return Err(fault),
            Some(fault) if last_fault.as_ref() != Some(&fault) => {
                tracing::warn!(source = source.name, %fault, "a source's rows could not be decoded again");
                last_fault = Some(fault);
            }
            _ => {}
        }
    }
}

impl Pass<'_> {
    async fn run(&mut self, cluster: &Cluster, source: &Definition) -> Result<(), Fault> {
        let known = cluster.keeper.latest().standing_of(source);
        if let Some(conventions) =
            self.learn().await?.map(|learnt| learnt.or(known.conventions.unwrap_or_default()))
            && conventions != known.conventions.unwrap_or_default()
        {
            return standing::update(cluster, source, |known| Standing {
                conventions: Some(conventions),
                ..known
            })
            .await;
        }
        let redecoded_until = self.ledger.decoded_otherwise_until;
        if redecoded_until > known.redecoded_until {
            self.redecode(redecoded_until).await?;
            return standing::update(cluster, source, |known| Standing {
                redecoded_until,
                resolved_until: 0,
                ..known
            })
            .await;
        }
        let resolved_until = self.ledger.awaiting_until.max(redecoded_until);
        if resolved_until > known.resolved_until && self.retry(resolved_until).await? {
            standing::update(cluster, source, |known| Standing { resolved_until, ..known }).await?;
        }
        Ok(())
    }

    /// From the newest rows, when that is due.
    async fn learn(&mut self) -> Result<Option<crate::decoding::Conventions>, Fault> {
        let is_due = |(at, landed_at, rows): (Instant, i64, usize)| {
            landed_at != self.ledger.landed_at && (rows < EXAMPLES / 10 || at.elapsed() > LEARN_EVERY)
        };
        if !self.progress.learnt.is_none_or(is_due) {
            return Ok(None);
        }
        let _share = LANDING
            .take(self.ledger.largest_row.saturating_mul(EXAMPLES).min(PAGE_BYTES + self.ledger.largest_row))
            .await;
        let paging = Paging { by_offset: false, descending: true, after: None, limit: EXAMPLES };
        let (found, mut examples) =
            (self.table.page(Selection::everything(), paging).await?, Examples::default());
        found.rows.iter().for_each(|row| examples.add(&record_of(row).view()));
        let conventions = block_in_place(|| self.lens.conventions_in(&examples));
        let rows = if found.resume_after.is_some() { EXAMPLES } else { found.rows.len() };
        self.progress.learnt = conventions.map(|_| (Instant::now(), self.ledger.landed_at, rows));
        Ok(conventions)
    }

    async fn redecode(&mut self, until: i64) -> Result<(), Fault> {
        let selection = Selection { landed: i64::MIN..=until, ..Selection::everything() };
        let after =
            |progress: &Progress| progress.redecoded.filter(|(of, _)| *of == until).map(|(_, after)| after);
        while let Some(after) = self.step(&selection, after(self.progress)).await? {
            self.progress.redecoded = Some((until, after));
        }
        self.settle().await?;
        self.progress.all_tried_at = None;
        Ok(())
    }

    /// Gives whether no row that landed until then awaits its schema any more.
    async fn retry(&mut self, until: i64) -> Result<bool, Fault> {
        let Progress { missing, all_tried_at, new_tried_at, tried_until, .. } = &mut *self.progress;
        let is_due = all_tried_at
            .is_none_or(|at| missing.len() >= MOST_WATCHED_SCHEMAS && at.elapsed() > TRY_ALL_EVERY);
        if is_due || block_in_place(|| missing.iter().any(|(part, id)| self.lens.codec(*part, *id).is_ok())) {
            (*missing, *all_tried_at, *tried_until) = (HashSet::new(), Some(Instant::now()), 0);
        } else if !missing.is_empty() && new_tried_at.is_some_and(|at| at.elapsed() < TRY_NEW_EVERY) {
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
        self.settle().await?;
        self.progress.tried_until = until;
        Ok(self.progress.missing.is_empty())
    }

    /// Gives where to go on, unless that was all.
    async fn step(&mut self, selection: &Selection, after: Option<Key>) -> Result<Option<Key>, Fault> {
        let _share = LANDING.take(3 * (PAGE_BYTES + self.ledger.largest_row)).await;
        let paging = Paging { by_offset: false, descending: false, after, limit: ROWS_A_STEP };
        let mut found = self.table.page(selection.clone(), paging).await?;
        block_in_place(|| found.rows.retain_mut(|row| self.decode_anew(row)));
        if !found.rows.is_empty() {
            self.progress.is_unsettled = true;
            self.table.rewrite(found.rows).await?;
        }
        Ok(found.resume_after)
    }

    /// Gives whether it has changed.
    fn decode_anew(&mut self, row: &mut Row) -> bool {
        let mut missed = Vec::new();
        let fresh = decoded(self.lens, &record_of(row).view(), &mut |part, id| missed.push((part, id)));
        let (mut has_changed, mut parts) = (false, [&mut row.decoded_key, &mut row.decoded_value]);
        for (stored, fresh) in parts.iter_mut().zip(fresh) {
            // An upgrade must not lose what a schema gave, which the registry may no longer have.
            let stays = self.ledger.is_upgraded
                && fresh.as_deref() == Some(AWAITING)
                && stored.as_ref().is_some_and(|json| json.starts_with('{'));
            if **stored != fresh && !stays {
                (**stored, has_changed) = (fresh, true);
            }
        }
        let awaited =
            missed.into_iter().filter(|(part, _)| parts[*part as usize].as_deref() == Some(AWAITING));
        let room = MOST_WATCHED_SCHEMAS.saturating_sub(self.progress.missing.len());
        self.progress.missing.extend(awaited.take(room));
        has_changed
    }

    async fn settle(&mut self) -> Result<(), Fault> {
        if self.progress.is_unsettled {
            self.table.settle().await?;
            self.progress.is_unsettled = false;
        }
        Ok(())
    }
}
