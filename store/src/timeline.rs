//! The events of each cluster's timeline, and the baselines against which new ones are found.

use diesel::prelude::*;

use crate::schema::{baselines, counters, events};
use crate::{Position, Result, Store};

const ROWS_PER_INSERT: usize = 500;

#[derive(Debug, Clone, PartialEq, Eq, Queryable, Insertable)]
#[diesel(table_name = events)]
pub struct EventRow {
    pub id: String,
    pub cluster_id: String,
    pub at: i64,
    pub subject: String,
    pub kind: String,
    pub keep_until: i64,
    pub event: Vec<u8>,
}

/// Which events to list. A list that is None matches every event.
#[derive(Debug, Clone, Default)]
pub struct EventSelection {
    pub subjects: Option<Vec<String>>,
    pub kinds: Option<Vec<&'static str>>,
    pub since: i64,
}

/// What one look at a cluster has found.
#[derive(Debug, Clone, Default)]
pub struct TimelineRound {
    pub events: Vec<EventRow>,
    /// The parts of the baseline that have changed, by name.
    pub baselines: Vec<(&'static str, Vec<u8>)>,
    pub keep_baselines_until: i64,
    /// Whether that holds for the parts that have not changed too.
    pub renews_baselines: bool,
}

fn version_name(cluster_id: &str) -> String {
    format!("timeline of {cluster_id}")
}

fn baseline_name(cluster_id: &str, part: &str) -> String {
    format!("{cluster_id}/{part}")
}

macro_rules! upsert_baseline {
    ($cluster_id:expr, $part:expr, $facts:expr, $keep_until:expr) => {{
        let key =
            (baselines::name.eq(baseline_name($cluster_id, $part)), baselines::cluster_id.eq($cluster_id));
        let content = (baselines::keep_until.eq($keep_until), baselines::facts.eq($facts));
        diesel::insert_into(baselines::table)
            .values((key, content))
            .on_conflict(baselines::name)
            .do_update()
            .set(content)
    }};
}

impl Store {
    /// How many rounds have been written.
    pub fn timeline_version(&self, cluster_id: &str) -> Result<i64> {
        self.counter(&version_name(cluster_id))
    }

    pub fn find_baseline(&self, cluster_id: &str, part: &str) -> Result<Option<Vec<u8>>> {
        let facts = baselines::table.find(baseline_name(cluster_id, part)).select(baselines::facts);
        query!(self, |connection| facts.first(connection).optional())
    }

    /// For a part that belongs to no round.
    pub fn put_baseline(&self, cluster_id: &str, part: &str, facts: &[u8], keep_until: i64) -> Result<()> {
        transact!(self, |connection| upsert_baseline!(cluster_id, part, facts, keep_until)
            .execute(connection)
            .map(drop))
    }

    /// Writes the round unless another has been written since `version`, so no event is written twice.
    pub fn write_timeline_round(
        &self,
        cluster_id: &str,
        version: i64,
        round: &TimelineRound,
    ) -> Result<bool> {
        let name = version_name(cluster_id);
        let keep_until = round.keep_baselines_until;
        transact!(self, |connection| {
            if !raise_counter!(connection, &name, version) {
                return Ok(false);
            }
            for rows in round.events.chunks(ROWS_PER_INSERT) {
                diesel::insert_into(events::table).values(rows).execute(connection)?;
            }
            for (part, facts) in &round.baselines {
                upsert_baseline!(cluster_id, part, facts, keep_until).execute(connection)?;
            }
            if round.renews_baselines {
                let own = baselines::table.filter(baselines::cluster_id.eq(cluster_id));
                diesel::update(own).set(baselines::keep_until.eq(keep_until)).execute(connection)?;
            }
            Ok(true)
        })
    }

    /// Newest first.
    pub fn list_events(
        &self,
        cluster_id: &str,
        selection: &EventSelection,
        before: &Position,
        limit: i64,
    ) -> Result<Vec<EventRow>> {
        query!(self, |connection| {
            let mut listed = events::table
                .filter(events::cluster_id.eq(cluster_id))
                .filter(events::at.between(selection.since, before.at))
                .filter(events::at.lt(before.at).or(events::id.lt(&before.id)))
                .into_boxed();
            if let Some(subjects) = &selection.subjects {
                listed = listed.filter(events::subject.eq_any(subjects));
            }
            if let Some(kinds) = &selection.kinds {
                listed = listed.filter(events::kind.eq_any(kinds));
            }
            listed.order((events::at.desc(), events::id.desc())).limit(limit).load(connection)
        })
    }
}
