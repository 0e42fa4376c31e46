//! The audit entry for producing, exporting or unmasking records. It never holds a payload or search terms.

use weir_base::Result;
use weir_base::access::{Actor, ResourceNames};
use weir_base::audit::{AUDIT_RETENTION, AuditedStep, StoredAuditEntry};
use weir_base::database::{Database, to_stored};
use weir_base::time::{ms_from_now, now_ms};
use weir_model::audit::AuditOutcome;
use weir_store::{AuditRow, new_id};

use crate::clusters::Cluster;

pub struct RecordAudit {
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

impl RecordAudit {
    pub fn new(cluster: &Cluster, actor: &Actor, action: &'static str, summary: String, topic: &str) -> Self {
        let cluster_id = cluster.id.clone();
        let database = cluster.instance.database.clone();
        let topics = vec![topic.to_owned()];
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

    /// For an action on several topics.
    pub fn on_topics(self, topics: Vec<String>) -> Self {
        Self { topics, ..self }
    }

    /// The entry's id and time, by which a later request can complete it.
    pub fn identity(&self) -> (String, i64) {
        (self.id.clone(), self.at)
    }

    pub fn continuing(self, (id, at): (String, i64)) -> Self {
        Self { id, at, ..self }
    }

    /// Writing it again replaces the earlier entry.
    pub async fn write(
        &self,
        outcome: AuditOutcome,
        detail: Option<String>,
        steps: Vec<AuditedStep>,
    ) -> Result<()> {
        let bare =
            StoredAuditEntry::new(&self.actor, self.summary.clone(), ResourceNames::of(None, &self.topics));
        let row = AuditRow {
            id: self.id.clone(),
            cluster_id: Some(self.cluster_id.clone()),
            at: self.at,
            action: self.action.to_owned(),
            outcome: outcome.as_str().to_owned(),
            change_id: None,
            keep_until: ms_from_now(AUDIT_RETENTION),
            entry: to_stored(&StoredAuditEntry {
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
