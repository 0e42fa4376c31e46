//! The changes that remove a source's rows: deleting it, and changing its limits.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_base::audit::Step;
use weir_base::definitions::{DefinitionUpdate, Definitions, StoredDefinition};
use weir_base::wording::{counted, length_of_time};
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent, cannot_be_undone,
};
use weir_cluster::clusters::Cluster;
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind, Effect, Preview};
use weir_model::sizes::size_text;
use weir_model::sources::{SourceLimits, SourcePreview, SourceUpdate};

use super::definitions::{SourceDefinition, from_configuration, visible_source};
use super::service::SourceService;
use super::{SourceTables, or_empty};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RemoveRows {
    before: SourceDefinition,
    after: Box<SourceDefinition>,
    /// How many rows the source has, and how many will be deleted. It is `None` if its store could not be
    /// read.
    rows: Option<(i64, i64)>,
}

impl SourceService {
    /// If `limits` is `None`, the change deletes the source.
    pub async fn preview_source_change(
        &self,
        caller: &Caller,
        cluster: &str,
        name: &str,
        limits: Option<SourceLimits>,
    ) -> Result<Change> {
        if limits.as_ref().is_some_and(|limits| limits.keep_ms.or(limits.keep_bytes).is_none()) {
            return Err(Error::invalid("keep_ms: give keep_ms, keep_bytes or both."));
        }
        let name = name.to_owned();
        self.changes
            .preview(
                caller,
                cluster,
                |context| async move { RemoveRows::plan(&context, &name, limits).await },
            )
            .await
    }
}

impl RemoveRows {
    async fn plan(context: &Context, name: &str, limits: Option<SourceLimits>) -> Result<Plan> {
        let cluster = &context.cluster;
        let mut findings = Findings::default();
        let before = visible_source(
            &*cluster.instance.definition_cache.current().await?,
            cluster,
            &context.scope,
            name,
        )?
        .clone();
        before.allows(&context.scope, Permission::SourceManage)?;
        if SourceTables::of_cluster(cluster).configured(name).is_some() {
            return Err(from_configuration());
        }
        let after = match limits {
            Some(SourceLimits { keep_ms, keep_bytes }) => {
                before.clone().updated(&SourceUpdate { keep_ms, keep_bytes, ..SourceUpdate::default() })?
            }
            None => SourceDefinition { is_deleted: true, ..before.clone() },
        };
        if after == before {
            findings.block("nothing_to_do", "The source has these limits already.");
        } else if after.is_deleted {
            let message = "The source's rows are deleted permanently, including any that it stores before \
                           this change is applied. Kafka may no longer have those records.";
            findings.note("deletes_records", message);
        } else if after.keeps_less_than(&before) {
            let message = "Rows beyond the new limits are deleted permanently, both now and in future. \
                           Kafka may no longer have those records.";
            findings.note("deletes_records", message);
        }
        // A failed count does not block the change, which is also how to remove a source whose store is gone.
        let rows = count_removed(cluster, &after).await.inspect_err(|error| {
            findings
                .note("rows_uncounted", format!("The source's rows could not be counted. {}", error.detail))
        });
        Ok(Plan::new(Self { before, after: after.into(), rows: rows.ok() }, findings))
    }

    fn limits_of(source: &SourceDefinition) -> SourceLimits {
        SourceLimits { keep_ms: source.keep_ms.or(Some(-1)), keep_bytes: source.keep_bytes.or(Some(-1)) }
    }

    /// Applies this change to the current definition, whose pause or columns may have changed since the
    /// preview.
    fn applied_to(&self, now: &SourceDefinition) -> SourceDefinition {
        let SourceDefinition { keep_ms, keep_bytes, is_deleted, .. } = *self.after;
        SourceDefinition { keep_ms, keep_bytes, is_deleted: is_deleted || now.is_deleted, ..now.clone() }
    }
}

pub(super) async fn count_rows(cluster: Arc<Cluster>, source: SourceDefinition) -> Result<i64> {
    Ok(or_empty(SourceTables::of_cluster(&cluster).of(&source)?.table.totals().await)?.rows)
}

async fn count_removed(cluster: &Arc<Cluster>, after: &SourceDefinition) -> Result<(i64, i64)> {
    let rows = count_rows(cluster.clone(), after.clone()).await?;
    let (landed_before, max_bytes) = after.limits();
    if after.is_deleted {
        return Ok((rows, rows));
    }
    let beyond = or_empty(
        SourceTables::of_cluster(cluster).of(after)?.table.count_beyond(landed_before, max_bytes).await,
    )?;
    Ok((rows.max(beyond), beyond))
}

/// Waits a moment for a deleted source's table to be dropped, so that its name is free.
pub(super) async fn await_table_drop(cluster: &Cluster, name: &str) {
    let is_due = |source: &SourceDefinition| {
        source.name == name && source.is_deleted && !SourceTables::of_cluster(cluster).is_elsewhere(source)
    };
    for _ in 0..60 {
        if !cluster
            .instance
            .definition_cache
            .current()
            .await
            .is_ok_and(|definitions| definitions.all::<SourceDefinition>().values().any(is_due))
        {
            break;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

impl Operation for RemoveRows {
    const TAG: &str = "remove_rows";

    type ReadError = weir_base::Error;

    fn kind(&self) -> ChangeKind {
        if self.after.is_deleted { ChangeKind::SourceDeletion } else { ChangeKind::SourceLimitChange }
    }

    fn about(&self) -> ChangeDescription<'_> {
        let name = &self.before.name;
        let rows = self.rows.map(|(_, deleted)| counted(deleted, "row"));
        let (summary, confirmation) = match self.after.is_deleted {
            true => (
                format!("Delete the source {name}"),
                format!("Delete the source and {}", rows.as_deref().unwrap_or("all its rows")),
            ),
            false => (
                format!("Change the retention limits of the source {name}"),
                format!("Lower the limits and delete {}", rows.as_deref().unwrap_or("the rows beyond them")),
            ),
        };
        ChangeDescription {
            summary,
            resource: Resource::Named(format!("source {}", self.before.id)),
            topics: vec![self.before.topic.clone()],
            confirmation: self.after.keeps_less_than(&self.before).then_some(confirmation),
        }
    }

    fn further_effects(&self) -> Vec<Effect> {
        Vec::from_iter(self.after.keeps_less_than(&self.before).then_some(Effect::DeletesRecords))
    }

    fn destination(&self) -> Destination {
        Destination::Weir
    }

    fn steps(&self) -> Vec<Step> {
        let Self { before, after, rows } = self;
        if after.is_deleted {
            let held = rows.map_or("present".into(), |(rows, _)| counted(rows, "row"));
            return vec![Step::new(format!("source {}", before.name), Some(held), None)];
        }
        let steps = [
            Step::new(
                "keeps for",
                before.retention().map(length_of_time),
                after.retention().map(length_of_time),
            ),
            Step::new("keeps up to", before.keep_bytes.map(size_text), after.keep_bytes.map(size_text)),
        ];
        let is_changed = [before.keep_ms != after.keep_ms, before.keep_bytes != after.keep_bytes];
        steps
            .into_iter()
            .zip(is_changed)
            .filter_map(|(step, is_changed)| is_changed.then_some(step))
            .collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        let SourceDefinition { id, keep_ms, keep_bytes, .. } = &self.before;
        let limits = [("its keep_ms", keep_ms), ("its keep_bytes", keep_bytes)];
        let limits =
            limits.into_iter().filter_map(|(name, limit)| Some((name.to_owned(), (*limit)?.to_string())));
        limits.chain([("the source's id".to_owned(), id.clone())]).collect()
    }

    fn preview(&self, _: &Scope) -> Preview {
        let (rows, rows_deleted) = self.rows.unzip();
        let preview = Some(SourcePreview { source: self.before.name.clone(), rows, rows_deleted });
        match self.after.is_deleted {
            true => Preview { source_deletion: preview, ..Preview::default() },
            false => Preview { source_limit_change: preview, ..Preview::default() },
        }
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        Self::plan(context, &self.before.name, (!self.after.is_deleted).then(|| Self::limits_of(&self.after)))
            .await
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let edit = |definitions: &Definitions| {
            let edit = definitions
                .all::<SourceDefinition>()
                .get(&self.before.id)
                .map(|now| SourceDefinition::edit(&now.id, Some(&self.applied_to(now))));
            Ok(DefinitionUpdate::unaudited(Vec::from_iter(edit.transpose()?)))
        };
        let sent = context.send_to_definitions(edit).await;
        await_table_drop(&context.cluster, &self.before.name).await;
        vec![sent; self.steps().len()]
    }

    async fn observe(&self, context: &Context) -> Vec<Result<Observed>> {
        let definitions = context.cluster.instance.definition_cache.current().await;
        let observed = definitions.map(|definitions| {
            let now = definitions.all::<SourceDefinition>().get(&self.before.id);
            Observed::made_if(now.map_or(self.after.is_deleted, |now| self.applied_to(now) == *now))
        });
        vec![observed; self.steps().len()]
    }

    async fn undo(&self, context: &Context, _: &[bool]) -> Result<Plan> {
        if self.after.is_deleted {
            return Err(cannot_be_undone(self.kind()));
        }
        let was = Self::limits_of(&self.before);
        let before = &self.before;
        let after = &self.after;
        let limits = SourceLimits {
            keep_ms: was.keep_ms.filter(|_| before.keep_ms != after.keep_ms),
            keep_bytes: was.keep_bytes.filter(|_| before.keep_bytes != after.keep_bytes),
        };
        let mut plan = Self::plan(context, &before.name, Some(limits)).await?;
        if !context
            .cluster
            .instance
            .definition_cache
            .latest()
            .all::<SourceDefinition>()
            .contains_key(&before.id)
        {
            plan.findings
                .block("not_restorable", "The source has been deleted and created again since that change.");
        } else if after.keeps_less_than(before) {
            plan.findings
                .note("not_restorable", "Rows that have been deleted in the meantime are not restored.");
        }
        Ok(plan)
    }
}
