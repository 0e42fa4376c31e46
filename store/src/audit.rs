//! The audit log. An entry outlives the change that it records.

use diesel::prelude::*;

use crate::schema::audit;
use crate::{Result, Store};

#[derive(Debug, Clone, PartialEq, Eq, Queryable, Insertable, AsChangeset)]
#[diesel(table_name = audit)]
pub struct AuditRow {
    pub id: String,
    /// None for what concerns no cluster.
    pub cluster_id: Option<String>,
    pub at: i64,
    pub action: String,
    pub outcome: String,
    pub change_id: Option<String>,
    pub keep_until: i64,
    pub entry: Vec<u8>,
}

/// A place in a list that runs from the newest row to the oldest.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Position {
    pub at: i64,
    pub id: String,
}

impl Position {
    /// Ahead of every row from before `at`.
    pub fn before(at: i64) -> Self {
        Self { at, id: String::new() }
    }
}

#[derive(Debug, Clone, Default)]
pub struct AuditFilter {
    pub since: Option<i64>,
    pub action: Option<String>,
    pub outcome: Option<String>,
    pub change_id: Option<String>,
}

impl Store {
    /// An entry with the same id is replaced.
    pub fn add_audit_entry(&self, entry: &AuditRow) -> Result<()> {
        transact!(self, |connection| diesel::insert_into(audit::table)
            .values(entry)
            .on_conflict(audit::id)
            .do_update()
            .set(entry)
            .execute(connection)
            .map(drop))
    }

    pub fn find_audit_entry(&self, id: &str) -> Result<Option<AuditRow>> {
        if id.contains('\0') {
            return Ok(None);
        }
        let found = audit::table.find(id);
        query!(self, |connection| found.first(connection).optional())
    }

    /// Newest first, of one cluster or of everything.
    pub fn list_audit_entries(
        &self,
        cluster_id: Option<&str>,
        filter: &AuditFilter,
        before: &Position,
        limit: i64,
    ) -> Result<Vec<AuditRow>> {
        if [&filter.action, &filter.outcome, &filter.change_id]
            .into_iter()
            .flatten()
            .any(|text| text.contains('\0'))
        {
            return Ok(Vec::new());
        }
        query!(self, |connection| {
            let mut listed = audit::table
                .filter(audit::at.between(filter.since.unwrap_or(i64::MIN), before.at))
                .filter(audit::at.lt(before.at).or(audit::id.lt(&before.id)))
                .into_boxed();
            if let Some(cluster_id) = cluster_id {
                listed = listed.filter(audit::cluster_id.eq(cluster_id));
            }
            if let Some(action) = &filter.action {
                listed = listed.filter(audit::action.eq(action));
            }
            if let Some(outcome) = &filter.outcome {
                listed = listed.filter(audit::outcome.eq(outcome));
            }
            if let Some(change_id) = &filter.change_id {
                listed = listed.filter(audit::change_id.eq(change_id));
            }
            listed.order((audit::at.desc(), audit::id.desc())).limit(limit).load(connection)
        })
    }
}
