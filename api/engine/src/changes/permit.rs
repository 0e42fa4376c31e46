//! Whether a change may run, apart from whether its preview still holds.

use weir_model::access::Permission;

use super::stored::StoredChange;
use super::{Findings, Kind, Work, approval};
use crate::access::Actor;
use crate::clusters::Cluster;
use crate::{Error, ErrorKind, Result, Scope};

const READ_ONLY: &str = "This cluster is read-only in Weir. An administrator can switch that off.";

pub(super) fn require_writable(cluster: &Cluster) -> Result<()> {
    if cluster.policy().read_only {
        Err(Error::new(ErrorKind::Conflict, "blocked", READ_ONLY))
    } else {
        Ok(())
    }
}

/// Blocks a change to a cluster that is read-only, or is not the one that it was.
pub(crate) fn block_unless_allowed(cluster: &Cluster, answering: Option<&str>, findings: &mut Findings) {
    if cluster.policy().read_only {
        findings.block("read_only", READ_ONLY);
    }
    if let Some(message) = cluster.impostor(answering) {
        findings.block("cluster_id_changed", message);
    }
}

/// Checks everyone's rights as they are now, and gives the scope of whoever asked.
pub(super) async fn authorise(change: &StoredChange) -> Result<Scope> {
    let (directory, attempt, kind) =
        (change.cluster.keeper.current().await?, change.attempt()?, change.body.work.kind());
    let entitled = |actor: &Actor, permission: Permission, role: &str| {
        let scope = directory.scope_of(actor).map(|scope| scope.on(&change.cluster.name));
        let scope = scope.filter(|scope| scope.has_on(permission, &change.head.reach));
        scope.ok_or_else(|| {
            lapsed(format!("{}, who {role} it, no longer has {} for it.", actor.name, permission.as_str()))
        })
    };
    if directory.clusters.get(&change.cluster.id).is_none_or(|listing| listing.name != change.cluster.name) {
        return Err(lapsed("The cluster has been removed from Weir.".into()));
    }
    match &attempt.approved_by {
        Some(approver) => drop(entitled(approver, Permission::ChangeApprove, "approved")?),
        None => require_approval_if_needed(change, &change.body.work)?,
    }
    Ok(entitled(&attempt.by, kind.permission(), "asked for")?.working_under(kind.permission()))
}

/// Worked out afresh, `work` can have an effect that the preview did not.
pub(super) fn require_approval_if_needed(change: &StoredChange, work: &Work) -> Result<()> {
    if change.attempt()?.approved_by.is_none() && approval::is_needed(&change.cluster, work) {
        return Err(lapsed("This change now needs an approval. Preview it, and ask for it again.".into()));
    }
    Ok(())
}

fn lapsed(detail: String) -> Error {
    Error::new(ErrorKind::Forbidden, "forbidden", format!("Nothing was changed. {detail}"))
}
