//! An audit entry, as one caller may see it.

use weir_base::audit::{AuditedAction, StoredAuditEntry};
use weir_base::database::from_stored;
use weir_base::definitions::Definitions;
use weir_base::{Result, Scope};
use weir_cluster::clusters::StoredClusters;
use weir_model::Time;
use weir_model::access::Permission;
use weir_model::audit::{Administration, AuditEntry, AuditOutcome};
use weir_model::changes::ChangeKind;
use weir_store::AuditRow;

/// Returns None if the entry is hidden from the caller.
pub(super) fn present(
    row: &AuditRow,
    scope: &Scope,
    definitions: &Definitions,
    actions: &[AuditedAction],
    max_steps: usize,
) -> Result<Option<AuditEntry>> {
    let StoredAuditEntry { actor, token, approved_by, names, summary, reason, detail, group, topics, steps } =
        from_stored(&row.entry)?;
    let needed = match row.action.as_str() {
        action if action == Administration::MonitoringChange.as_str() && row.cluster_id.is_some() => {
            Permission::AlertRead
        }
        action => match actions.iter().find(|known| known.name == action) {
            Some(known) => known.permission_to_see,
            None => ChangeKind::parse(action).map_or(Permission::Administer, ChangeKind::permission_to_see),
        },
    };
    if !(scope.has(Permission::Administer)
        || scope.has_on(Permission::AuditRead, &names) && scope.has_on(needed, &names))
    {
        return Ok(None);
    }
    Ok(Some(AuditEntry {
        token,
        approved_by,
        cluster: row
            .cluster_id
            .as_ref()
            .and_then(|id| Some(definitions.set::<StoredClusters>().get(id)?.last_name().to_owned())),
        id: row.id.clone(),
        at: Time::from_timestamp_millis(row.at).unwrap_or_default(),
        actor,
        action: row.action.clone(),
        summary,
        outcome: AuditOutcome::parse(&row.outcome).unwrap_or(AuditOutcome::Unknown),
        detail,
        reason,
        change_id: row.change_id.clone(),
        group,
        topics,
        step_count: steps.len() as i64,
        steps: steps.into_iter().take(max_steps).map(Into::into).collect(),
    }))
}
