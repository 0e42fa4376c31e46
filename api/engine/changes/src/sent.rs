//! The changes that Weir has sent, for timelines and charts.

use std::ops::RangeInclusive;

use weir_base::audit::Step;
use weir_base::database::from_stored;
use weir_base::{Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_model::changes::{ChangeKind, ChangeState};
use weir_store::ChangeRow;

use crate::operation::Resource;
use crate::stored::{ChangeBody, ChangeHeader, state_of};

const MAX_CHANGES: usize = 1000;

/// A change that has, or may have, taken effect.
pub struct SentChange {
    row: ChangeRow,
    header: ChangeHeader,
}

/// The last to be sent come first. The flag is false if older ones were left out.
pub async fn changes_sent_within(
    cluster: &Cluster,
    times: RangeInclusive<i64>,
) -> Result<(Vec<SentChange>, bool)> {
    let id = cluster.id.clone();
    // A job that was cancelled after it had begun has written records.
    let may_have_acted = |state: &&ChangeState| {
        state.has_acted() || matches!(state, ChangeState::Cancelled | ChangeState::Applying)
    };
    let states = Vec::from_iter(ChangeState::ALL.iter().filter(may_have_acted).map(|state| state.as_str()));
    let rows = cluster
        .instance
        .database
        .run(move |store| store.changes_sent_within(&id, &states, times, MAX_CHANGES as i64))
        .await?;
    let is_complete = rows.len() < MAX_CHANGES;
    let changes = rows.into_iter().map(|row| Ok(SentChange { header: from_stored(&row.head)?, row }));
    Ok((changes.collect::<Result<_>>()?, is_complete))
}

impl SentChange {
    pub fn id(&self) -> &str {
        &self.row.id
    }

    pub fn kind(&self) -> Option<ChangeKind> {
        ChangeKind::parse(&self.row.kind)
    }

    pub fn state(&self) -> ChangeState {
        state_of(&self.row)
    }

    pub fn summary(&self) -> &str {
        &self.header.summary
    }

    pub fn group(&self) -> Option<&str> {
        self.header.group.as_deref()
    }

    pub fn topics(&self) -> &[String] {
        &self.header.topics
    }

    pub fn is_to(&self, resource: &Resource) -> bool {
        self.row.resource == resource.digest()
    }

    /// A change to all brokers is one to each.
    pub fn is_to_broker(&self, id: i32) -> bool {
        self.is_to(&Resource::Broker(Some(id))) || self.is_to(&Resource::Broker(None))
    }

    pub fn sent_at(&self) -> i64 {
        self.row.sent_at.unwrap_or(self.row.created_at)
    }

    pub fn ended_at(&self) -> Option<i64> {
        self.header.ended_at
    }

    /// Who applied it, and the id of its entry in the audit.
    pub fn actor_and_audit_id(&self) -> Option<(&str, &str)> {
        self.header.attempt.as_ref().map(|attempt| (&*attempt.by.name, &*attempt.audit_id))
    }

    pub fn is_visible(&self, scope: &Scope) -> bool {
        self.header.is_visible(&self.row, scope)
    }

    pub async fn steps(&self, cluster: &Cluster) -> Result<Vec<Step>> {
        let (cluster_id, id) = (cluster.id.clone(), self.row.id.clone());
        let found = cluster.instance.database.run(move |store| store.find_change(&cluster_id, &id)).await?;
        found.map_or(Ok(Vec::new()), |(_, plan)| Ok(ChangeBody::decode(cluster, &plan)?.operation.steps()))
    }
}
