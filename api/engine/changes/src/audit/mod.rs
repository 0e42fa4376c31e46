//! Reading the audit. Changes write it, in the same transactions as their own states.

mod export;
mod present;

use std::sync::Arc;

use weir_base::audit::AuditedAction;
use weir_base::paging::{NewestFirst, Search};
use weir_base::wording::quoted;
use weir_base::{Error, Instance, Result, Scope};
use weir_cluster::clusters::Clusters;
use weir_model::audit::{AuditEntry, AuditFilter};
use weir_model::{ListQuery, Page};
use weir_store::{AuditRow, Position, Store};

pub use self::export::AuditExport;

const STEPS_IN_A_LIST: usize = 100;

/// Reads the audit.
pub struct AuditLog {
    instance: Arc<Instance>,
    clusters: Arc<Clusters>,
    actions: Vec<AuditedAction>,
}

impl AuditLog {
    pub fn new(clusters: &Arc<Clusters>, actions: Vec<AuditedAction>) -> Self {
        Self { instance: clusters.instance.clone(), clusters: clusters.clone(), actions }
    }

    /// Without a cluster, Weir's own entries and those of every cluster.
    pub async fn list_audit_entries(
        &self,
        scope: &Scope,
        cluster: Option<&str>,
        filter: &AuditFilter,
        query: &ListQuery,
    ) -> Result<Page<AuditEntry>> {
        self.audit_page(scope, cluster, filter, query, STEPS_IN_A_LIST).await
    }

    pub async fn find_audit_entry(
        &self,
        scope: &Scope,
        cluster: Option<&str>,
        id: &str,
    ) -> Result<AuditEntry> {
        let cluster_id = self.id_of(scope, cluster)?;
        let wanted = id.to_owned();
        let row = self
            .instance
            .database
            .run(move |store| store.find_audit_entry(&wanted))
            .await?
            .filter(|row| cluster_id.is_none() || row.cluster_id == cluster_id);
        let entry = row
            .map(|row| {
                present::present(
                    &row,
                    scope,
                    &self.instance.definition_cache.latest(),
                    &self.actions,
                    usize::MAX,
                )
            })
            .transpose()?;
        entry.flatten().ok_or_else(|| {
            Error::not_found("audit_entry_not_found", format!("There is no audit entry {}.", quoted(id)))
        })
    }

    fn id_of(&self, scope: &Scope, cluster: Option<&str>) -> Result<Option<String>> {
        cluster.map(|name| Ok(self.clusters.find(scope, name)?.id.clone())).transpose()
    }

    async fn audit_page(
        &self,
        scope: &Scope,
        cluster: Option<&str>,
        filter: &AuditFilter,
        query: &ListQuery,
        max_steps: usize,
    ) -> Result<Page<AuditEntry>> {
        let id = self.id_of(scope, cluster)?;
        let search = Search::of(query);
        let definitions = self.instance.definition_cache.latest();
        let in_store = weir_store::AuditFilter {
            since: filter.since.map(|since| since.timestamp_millis()),
            action: filter.action.clone(),
            outcome: filter.outcome.map(|outcome| outcome.as_str().to_owned()),
            change_id: filter.change_id.clone(),
        };
        let read = move |store: &Store, before: &Position, limit| {
            store.list_audit_entries(id.as_deref(), &in_store, before, limit)
        };
        let position = |row: &AuditRow| Position { at: row.at, id: row.id.clone() };
        let present = |row: &AuditRow| {
            let Some(entry) = present::present(row, scope, &definitions, &self.actions, max_steps)? else {
                return Ok(None);
            };
            let texts = [Some(&entry.summary), Some(&entry.actor), entry.reason.as_ref()];
            let is_wanted = filter.actor.as_ref().is_none_or(|actor| *actor == entry.actor)
                && (filter.group.is_none() || filter.group == entry.group)
                && filter.topic.as_ref().is_none_or(|topic| entry.topics.contains(topic))
                && texts.into_iter().flatten().any(|text| search.finds(text));
            Ok(is_wanted.then_some(entry))
        };
        NewestFirst::new(query, "-at", filter.until)?
            .page(&self.instance.database, read, position, present)
            .await
    }
}
