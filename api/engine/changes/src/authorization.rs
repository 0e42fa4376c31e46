//! Checks that rights and the cluster's policy allow a change to run.

use weir_base::access::Actor;
use weir_base::{Error, ErrorKind, Result, Scope};
use weir_cluster::clusters::{Cluster, StoredClusters};
use weir_model::access::Permission;

use crate::any_operation::AnyOperation;
use crate::approval;
use crate::findings::Findings;
use crate::stored::StoredChange;

pub(crate) const NOTHING_CHANGED: &str = "Nothing was changed. ";
const READ_ONLY: &str = "This cluster is read-only in Weir. An administrator can switch that off.";

pub(crate) fn require_writable(cluster: &Cluster) -> Result<()> {
    if cluster.policy().read_only {
        Err(Error::new(ErrorKind::Conflict, "blocked", READ_ONLY))
    } else {
        Ok(())
    }
}

/// Blocks a change if the cluster is read-only, or if its Kafka cluster id has changed.
pub fn block_unless_allowed(cluster: &Cluster, answering: Option<&str>, findings: &mut Findings) {
    if cluster.policy().read_only {
        findings.block("read_only", READ_ONLY);
    }
    if let Some(message) = cluster.cluster_id_mismatch(answering) {
        findings.block("cluster_id_changed", message);
    }
}

/// Checks the current rights of the requester and the approver, and returns the requester's scope.
pub(crate) async fn authorize(change: &StoredChange) -> Result<Scope> {
    let definitions = change.cluster.instance.definition_cache.current().await?;
    let attempt = change.attempt()?;
    let kind = change.body.operation.kind();
    let entitled = |actor: &Actor, permission: Permission, role: &str| {
        let scope = change
            .cluster
            .instance
            .authority
            .scope_of(&definitions, actor)
            .map(|scope| scope.on(&change.cluster.name));
        let scope = scope.filter(|scope| {
            scope.has_on(permission, &change.header.affected_names)
                && (permission != Permission::ChangeApprove
                    || scope.has_on(permission, &change.header.further_names))
        });
        scope.ok_or_else(|| {
            no_longer_allowed(format!(
                "{}, who {role} this change, no longer has the permission {} for it.",
                actor.name,
                permission.title_and_code()
            ))
        })
    };
    if definitions
        .set::<StoredClusters>()
        .get(&change.cluster.id)
        .is_none_or(|stored_cluster| stored_cluster.name != change.cluster.name)
    {
        return Err(no_longer_allowed("The cluster has been removed from Weir.".into()));
    }
    match &attempt.approved_by {
        Some(approver) => drop(entitled(approver, Permission::ChangeApprove, "approved")?),
        None => require_approval_if_needed(change, &change.body.operation)?,
    }
    Ok(entitled(&attempt.by, kind.permission(), "requested")?.working_under(kind.permission()))
}

/// After replanning, `operation` can have an effect that needs approval and that the preview did not have.
pub(crate) fn require_approval_if_needed(change: &StoredChange, operation: &AnyOperation) -> Result<()> {
    if change.attempt()?.approved_by.is_none() && approval::is_needed(&change.cluster, operation) {
        return Err(no_longer_allowed(
            "This change now needs an approval. Preview it again, and then request approval.".into(),
        ));
    }
    Ok(())
}

fn no_longer_allowed(detail: String) -> Error {
    Error::new(ErrorKind::Forbidden, "forbidden", format!("{NOTHING_CHANGED}{detail}"))
}
