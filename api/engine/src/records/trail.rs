//! The audit entry for writing, exporting or unmasking records. It never holds a payload, nor what was searched for.

use weir_model::audit::AuditOutcome;
use weir_store::{AuditRow, new_id};

use crate::access::{Actor, Reach};
use crate::audit::{AuditedStep, Entry};
use crate::changes::RETENTION;
use crate::clusters::Cluster;
use crate::database::{Database, to_stored};
use crate::{Result, ms_from_now, now_ms};

pub(crate) const PRODUCTION: &str = "record_production";
pub(crate) const EXPORT: &str = "record_export";

pub(crate) struct Trail {
    id: String,
    at: i64,
    cluster_id: String,
    database: Database,
    actor: Actor,
    action: &'static str,
    summary: String,
    topics: Vec<String>,
    pub reason: Option<String>,
}

impl Trail {
    pub fn new(cluster: &Cluster, actor: &Actor, action: &'static str, summary: String, topic: &str) -> Self {
        let (cluster_id, database, topics) =
            (cluster.id.clone(), cluster.database.clone(), vec![topic.to_owned()]);
        Self {
            id: new_id(),
            at: now_ms(),
            cluster_id,
            database,
            actor: actor.clone(),
            action,
            summary,
            topics,
            reason: None,
        }
    }

    /// Written again, it replaces itself.
    pub async fn write(
        &self,
        outcome: AuditOutcome,
        detail: Option<String>,
        steps: Vec<AuditedStep>,
    ) -> Result<()> {
        let bare = Entry::new(&self.actor, self.summary.clone(), Reach::of(None, &self.topics));
        let row = AuditRow {
            id: self.id.clone(),
            cluster_id: Some(self.cluster_id.clone()),
            at: self.at,
            action: self.action.to_owned(),
            outcome: outcome.as_str().to_owned(),
            change_id: None,
            keep_until: ms_from_now(RETENTION),
            entry: to_stored(&Entry {
                detail,
                steps,
                topics: self.topics.clone(),
                reason: self.reason.clone(),
                ..bare
            })?,
        };
        self.database.run(move |store| store.add_audit_entry(&row)).await
    }
}
