//! Alerts, and their pending notifications.

use diesel::dsl::count_star;
use diesel::prelude::*;

use crate::schema::{alerts, channel_attempts, counters, deliveries};
use crate::{Result, Store};

#[derive(Debug, Clone, PartialEq, Eq, Queryable, Insertable, AsChangeset)]
#[diesel(table_name = alerts, treat_none_as_null = true)]
pub struct AlertRow {
    pub id: String,
    pub cluster_id: String,
    pub ended_at: Option<i64>,
    pub keep_until: i64,
    pub episode: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq, Queryable, Insertable)]
#[diesel(table_name = deliveries)]
pub struct DeliveryRow {
    pub id: String,
    pub channel: String,
    pub attempts: i64,
    pub due_at: i64,
    pub keep_until: i64,
    pub notification: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq, Queryable, Insertable, AsChangeset)]
#[diesel(table_name = channel_attempts, treat_none_as_null = true)]
pub struct AttemptRow {
    pub channel: String,
    pub at: i64,
    pub failure: Option<String>,
}

/// What one evaluation of a cluster's rules has changed.
#[derive(Debug, Clone, Default)]
pub struct AlertRound {
    pub put: Vec<AlertRow>,
    pub delete: Vec<String>,
    pub send: Vec<DeliveryRow>,
}

fn version_name(cluster_id: &str) -> String {
    format!("alerts of {cluster_id}")
}

fn evaluation_name(cluster_id: &str) -> String {
    format!("alerts evaluated in {cluster_id}")
}

impl Store {
    /// The time of the last sample that the cluster's rules were read against, by any instance.
    pub fn alerts_evaluated_at(&self, cluster_id: &str) -> Result<Option<i64>> {
        let at = counters::table.find(evaluation_name(cluster_id)).select(counters::value);
        query!(self, |connection| at.first(connection).optional())
    }

    pub fn set_alerts_evaluated_at(&self, cluster_id: &str, at: i64) -> Result<()> {
        let name = evaluation_name(cluster_id);
        transact!(self, |connection| {
            let insert = diesel::insert_into(counters::table)
                .values((counters::name.eq(&name), counters::value.eq(at)));
            insert
                .on_conflict(counters::name)
                .do_update()
                .set(counters::value.eq(at))
                .execute(connection)
                .map(drop)
        })
    }

    /// How many rounds have been written.
    pub fn alerts_version(&self, cluster_id: &str) -> Result<i64> {
        self.counter(&version_name(cluster_id))
    }

    /// Writes the round unless another has been written since `version`, so no notification is queued twice.
    pub fn write_alert_round(&self, cluster_id: &str, version: i64, round: &AlertRound) -> Result<bool> {
        let name = version_name(cluster_id);
        transact!(self, |connection| {
            if !raise_counter!(connection, &name, version) {
                return Ok(false);
            }
            for row in &round.put {
                diesel::insert_into(alerts::table)
                    .values(row)
                    .on_conflict(alerts::id)
                    .do_update()
                    .set(row)
                    .execute(connection)?;
            }
            for id in &round.delete {
                diesel::delete(alerts::table.find(id)).execute(connection)?;
            }
            for row in &round.send {
                diesel::insert_into(deliveries::table).values(row).execute(connection)?;
            }
            Ok(true)
        })
    }

    pub fn open_alerts(&self, cluster_id: &str) -> Result<Vec<AlertRow>> {
        let open = alerts::table.filter(alerts::cluster_id.eq(cluster_id).and(alerts::ended_at.is_null()));
        query!(self, |connection| open.load(connection))
    }

    /// Those that are open, or have ended since then.
    pub fn alerts_open_since(&self, cluster_id: &str, since: i64) -> Result<Vec<AlertRow>> {
        let recent = alerts::table
            .filter(alerts::cluster_id.eq(cluster_id))
            .filter(alerts::ended_at.is_null().or(alerts::ended_at.ge(since)));
        query!(self, |connection| recent.load(connection))
    }

    /// Those that have ended since then. The last to end come first.
    pub fn past_alerts(&self, cluster_id: &str, since: i64, limit: i64) -> Result<Vec<AlertRow>> {
        let past = alerts::table.filter(alerts::cluster_id.eq(cluster_id).and(alerts::ended_at.ge(since)));
        query!(self, |connection| past.order(alerts::ended_at.desc()).limit(limit).load(connection))
    }

    /// Each channel that has pending notifications, with their count.
    pub fn pending_delivery_counts(&self) -> Result<Vec<(String, i64)>> {
        let pending =
            deliveries::table.group_by(deliveries::channel).select((deliveries::channel, count_star()));
        query!(self, |connection| pending.load(connection))
    }

    /// Takes up to `limit` of the channel's oldest if the first is due, and defers the retry to `until`.
    /// The first holds back those behind it, so only it is marked.
    pub fn claim_deliveries(
        &self,
        channel: &str,
        limit: i64,
        now: i64,
        until: i64,
    ) -> Result<Vec<DeliveryRow>> {
        let in_order = deliveries::table.filter(deliveries::channel.eq(channel)).order(deliveries::id);
        let first = query!(self, |connection| in_order.first::<DeliveryRow>(connection).optional())?;
        let Some(first) = first.filter(|first| first.due_at <= now) else { return Ok(Vec::new()) };
        let claim = diesel::update(deliveries::table.find(&first.id).filter(deliveries::due_at.le(now)))
            .set((deliveries::due_at.eq(until), deliveries::attempts.eq(first.attempts + 1)));
        if transact!(self, |connection| claim.execute(connection))? == 0 {
            return Ok(Vec::new());
        }
        let behind = in_order.filter(deliveries::id.gt(&first.id)).limit(limit - 1);
        let behind = query!(self, |connection| behind.load::<DeliveryRow>(connection))?;
        Ok([first].into_iter().chain(behind).collect())
    }

    /// Schedules the deliveries for a retry at `again_at`, or deletes them if it is `None`.
    pub fn settle_deliveries(&self, ids: &[String], again_at: Option<i64>) -> Result<()> {
        let rows = deliveries::table.filter(deliveries::id.eq_any(ids));
        transact!(self, |connection| match again_at {
            Some(at) => diesel::update(rows).set(deliveries::due_at.eq(at)).execute(connection).map(drop),
            None => diesel::delete(rows).execute(connection).map(drop),
        })
    }

    /// Makes whatever waits for this channel due at once.
    pub fn make_deliveries_due(&self, channel: &str, now: i64) -> Result<()> {
        let waiting = deliveries::table.filter(deliveries::channel.eq(channel));
        transact!(self, |connection| diesel::update(waiting)
            .set(deliveries::due_at.eq(now))
            .execute(connection)
            .map(drop))
    }

    pub fn forget_channel(&self, channel: &str) -> Result<()> {
        transact!(self, |connection| {
            diesel::delete(deliveries::table.filter(deliveries::channel.eq(channel))).execute(connection)?;
            diesel::delete(channel_attempts::table.find(channel)).execute(connection).map(drop)
        })
    }

    pub fn save_channel_attempt(&self, attempt: &AttemptRow) -> Result<()> {
        transact!(self, |connection| {
            let insert = diesel::insert_into(channel_attempts::table).values(attempt);
            insert
                .on_conflict(channel_attempts::channel)
                .do_update()
                .set(attempt)
                .execute(connection)
                .map(drop)
        })
    }

    pub fn channel_attempts(&self) -> Result<Vec<AttemptRow>> {
        query!(self, |connection| channel_attempts::table.load(connection))
    }
}
