//! Reading the audit. Changes write it, in the same transactions as their own states.

mod entry;
mod export;

pub(crate) use entry::{AuditedStep, Ending, Entry};
pub use export::AuditExport;
use weir_model::audit::{AuditEntry, AuditFilter};
use weir_model::{ListQuery, Page};
use weir_store::{AuditRow, Position, Store};

use crate::paging::{NewestFirst, Search};
use crate::wording::quoted;
use crate::{Engine, Error, Result, Scope};

const STEPS_IN_A_LIST: usize = 100;

impl Engine {
    pub async fn list_audit_entries(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &AuditFilter,
        query: &ListQuery,
    ) -> Result<Page<AuditEntry>> {
        self.audit_page(scope, cluster, filter, query, STEPS_IN_A_LIST).await
    }

    pub async fn find_audit_entry(&self, scope: &Scope, cluster: &str, id: &str) -> Result<AuditEntry> {
        let (cluster_id, wanted) = (self.cluster(scope, cluster)?.id.clone(), id.to_owned());
        let row = self.database.run(move |store| store.find_audit_entry(&cluster_id, &wanted)).await?;
        let entry = row.map(|row| entry::present(&row, usize::MAX)).transpose()?;
        entry.filter(|entry| scope.sees_all(entry.group.as_deref(), &entry.topics)).ok_or_else(|| {
            Error::not_found("audit_entry_not_found", format!("There is no audit entry {}.", quoted(id)))
        })
    }

    async fn audit_page(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &AuditFilter,
        query: &ListQuery,
        most_steps: usize,
    ) -> Result<Page<AuditEntry>> {
        let (id, search) = (self.cluster(scope, cluster)?.id.clone(), Search::of(query));
        let in_store = weir_store::AuditFilter {
            since: filter.since.map(|since| since.timestamp_millis()),
            action: filter.action.clone(),
            outcome: filter.outcome.map(|outcome| outcome.as_str().to_owned()),
            change_id: filter.change_id.clone(),
        };
        let read = move |store: &Store, before: &Position, limit| {
            store.list_audit_entries(&id, &in_store, before, limit)
        };
        let position = |row: &AuditRow| Position { at: row.at, id: row.id.clone() };
        let present = |row: &AuditRow| {
            let entry = entry::present(row, most_steps)?;
            let texts = [Some(&entry.summary), Some(&entry.actor), entry.reason.as_ref()];
            let is_wanted = scope.sees_all(entry.group.as_deref(), &entry.topics)
                && filter.actor.as_ref().is_none_or(|actor| *actor == entry.actor)
                && (filter.group.is_none() || filter.group == entry.group)
                && filter.topic.as_ref().is_none_or(|topic| entry.topics.contains(topic))
                && texts.into_iter().flatten().any(|text| search.finds(text));
            Ok(is_wanted.then_some(entry))
        };
        NewestFirst::new(query, "-at", filter.until)?.page(&self.database, read, position, present).await
    }
}
