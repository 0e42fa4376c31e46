//! Changes. Every step of one's life is the same conditional update, so two instances never both take it.

use std::ops::RangeInclusive;

use diesel::prelude::*;
use diesel::result::{DatabaseErrorKind, Error::DatabaseError};

use crate::schema::{audit, changes, clusters, deliveries};
use crate::{AuditRow, DeliveryRow, Error, Position, Result, Store};

/// A change without its plan, which can be large.
#[derive(Debug, Clone, PartialEq, Eq, Queryable, Selectable, Insertable, AsChangeset)]
#[diesel(table_name = changes, treat_none_as_null = true)]
pub struct ChangeRow {
    pub id: String,
    pub cluster_id: String,
    /// Counts updates. One that was made from an older reading is refused.
    pub version: i64,
    pub kind: String,
    /// Of the changes with this digest, one at most is `applying`.
    pub resource: Vec<u8>,
    pub state: String,
    pub created_at: i64,
    /// When the state runs out: a preview's life, a schedule's wait or a claim. Null once it has ended.
    pub deadline: Option<i64>,
    pub claim_owner: Option<String>,
    /// Set before Kafka is touched.
    pub sent_at: Option<i64>,
    pub keep_until: i64,
    pub head: Vec<u8>,
}

/// What is written together with a change's row, or not at all.
#[derive(Default)]
pub struct Alongside {
    pub plan: Option<Vec<u8>>,
    /// It replaces the entry with its id, if there is one.
    pub audit: Option<AuditRow>,
    /// Kafka may have changed, so every instance must read the change's names again.
    pub raises_revision: bool,
    /// Notifications about it.
    pub send: Vec<DeliveryRow>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Updated {
    Done,
    /// Someone else has updated the change since it was read.
    Overtaken,
    /// Another change to the same resource is being applied.
    ResourceBusy,
}

impl Store {
    pub fn add_change(&self, change: &ChangeRow, plan: &[u8]) -> Result<()> {
        let row = (change, changes::plan.eq(plan));
        transact!(self, |connection| diesel::insert_into(changes::table)
            .values(row)
            .execute(connection)
            .map(drop))
    }

    /// With its plan.
    pub fn find_change(&self, cluster_id: &str, id: &str) -> Result<Option<(ChangeRow, Vec<u8>)>> {
        if id.contains('\0') {
            return Ok(None);
        }
        let found = changes::table.find(id).filter(changes::cluster_id.eq(cluster_id));
        query!(self, |connection| found
            .select((ChangeRow::as_select(), changes::plan))
            .first(connection)
            .optional())
    }

    /// Writes `change` with its version raised by one, if the stored one still has its version.
    pub fn update_change(&self, change: &ChangeRow, alongside: &Alongside) -> Result<Updated> {
        let this = changes::table.find(&change.id);
        let next = ChangeRow { version: change.version + 1, ..change.clone() };
        let plan = alongside.plan.as_ref().map(|plan| changes::plan.eq(plan));
        let updated = transact!(self, |connection| {
            let unchanged = this.filter(changes::version.eq(change.version));
            if diesel::update(unchanged).set((&next, plan)).execute(connection)? == 0 {
                return Ok(Updated::Overtaken);
            }
            if let Some(entry) = &alongside.audit {
                let insert = diesel::insert_into(audit::table).values(entry);
                insert.on_conflict(audit::id).do_update().set(entry).execute(connection)?;
            }
            for row in &alongside.send {
                diesel::insert_into(deliveries::table).values(row).execute(connection)?;
            }
            if alongside.raises_revision {
                // The update locks the cluster's row, so revisions become visible in their order.
                let cluster = clusters::table.find(&change.cluster_id);
                diesel::update(cluster)
                    .set(clusters::revision.eq(clusters::revision + 1))
                    .execute(connection)?;
                let revision: i64 = cluster.select(clusters::revision).first(connection)?;
                diesel::update(this).set(changes::revision.eq(revision)).execute(connection)?;
            }
            Ok(Updated::Done)
        });
        match updated {
            Err(Error::Query(DatabaseError(DatabaseErrorKind::UniqueViolation, _))) => {
                Ok(Updated::ResourceBusy)
            }
            other => other,
        }
    }

    /// Extends the claim on a change that `owner` is applying, and says whether it still had it.
    pub fn renew_claim(&self, id: &str, owner: &str, deadline: i64) -> Result<bool> {
        let claimed = changes::table.find(id).filter(changes::claim_owner.eq(owner));
        transact!(self, |connection| diesel::update(claimed)
            .set(changes::deadline.eq(deadline))
            .execute(connection)
            .map(|count| count > 0))
    }

    /// The ids of the changes in `waiting`, and of those whose deadline has passed.
    pub fn due_changes(&self, cluster_id: &str, waiting: &str, now: i64) -> Result<Vec<String>> {
        let open =
            changes::table.filter(changes::cluster_id.eq(cluster_id)).filter(changes::deadline.is_not_null());
        let due = open.filter(changes::deadline.le(now).or(changes::state.eq(waiting)));
        query!(self, |connection| due.select(changes::id).order(changes::created_at).load(connection))
    }

    /// Newest first.
    pub fn list_changes(
        &self,
        cluster_id: &str,
        states: &[&str],
        before: &Position,
        limit: i64,
    ) -> Result<Vec<ChangeRow>> {
        let earlier = changes::created_at.lt(before.at).or(changes::id.lt(&before.id));
        let listed = changes::table
            .filter(changes::cluster_id.eq(cluster_id).and(changes::state.eq_any(states)))
            .filter(changes::created_at.le(before.at).and(earlier))
            .order((changes::created_at.desc(), changes::id.desc()));
        query!(self, |connection| listed.clone().limit(limit).select(ChangeRow::as_select()).load(connection))
    }

    /// The last to be sent come first.
    pub fn changes_sent_within(
        &self,
        cluster_id: &str,
        states: &[&str],
        times: RangeInclusive<i64>,
        limit: i64,
    ) -> Result<Vec<ChangeRow>> {
        let sent = changes::table
            .filter(changes::cluster_id.eq(cluster_id).and(changes::state.eq_any(states)))
            .filter(changes::sent_at.between(*times.start(), *times.end()));
        query!(self, |connection| sent
            .clone()
            .order(changes::sent_at.desc())
            .limit(limit)
            .select(ChangeRow::as_select())
            .load(connection))
    }

    /// Those that wait for an approval, in any cluster, newest first.
    pub fn held_changes(&self, before: &Position, limit: i64) -> Result<Vec<ChangeRow>> {
        let earlier = changes::created_at.lt(before.at).or(changes::id.lt(&before.id));
        let held = changes::table
            .filter(changes::state.eq("held"))
            .filter(changes::created_at.le(before.at).and(earlier));
        let newest_first = held.order((changes::created_at.desc(), changes::id.desc()));
        query!(self, |connection| newest_first.limit(limit).select(ChangeRow::as_select()).load(connection))
    }

    /// The plans of the last changes to this resource that reached Kafka.
    pub fn sent_plans(&self, cluster_id: &str, resource: &[u8], limit: i64) -> Result<Vec<Vec<u8>>> {
        let sent = changes::table
            .filter(changes::cluster_id.eq(cluster_id).and(changes::resource.eq(resource)))
            .filter(changes::sent_at.is_not_null())
            .order(changes::sent_at.desc());
        query!(self, |connection| sent.limit(limit).select(changes::plan).load(connection))
    }

    /// How many times a change has touched this cluster.
    pub fn revision(&self, cluster_id: &str) -> Result<i64> {
        query!(self, |connection| clusters::table
            .find(cluster_id)
            .select(clusters::revision)
            .first(connection))
    }

    /// The heads of the changes that have touched this cluster since `revision`.
    pub fn heads_since(&self, cluster_id: &str, revision: i64) -> Result<Vec<Vec<u8>>> {
        let since =
            changes::table.filter(changes::cluster_id.eq(cluster_id).and(changes::revision.gt(revision)));
        query!(self, |connection| since.select(changes::head).load(connection))
    }
}
