//! What must hold before new records are written, by whichever route. Each refusal is audited.

use std::sync::Arc;

use weir_base::{Error, ErrorKind, Result};
use weir_changes::{Context, Findings, block_if_internal, block_unless_allowed, read_topic};
use weir_cluster::record_audit::RecordAudit;
use weir_model::audit::AuditOutcome;
use weir_model::changes::Effect;
use weir_protocol::TopicMetadata;

use super::ProduceSettings;

pub async fn admit_production(
    context: &Context,
    name: &str,
    audit: &RecordAudit,
) -> Result<Arc<TopicMetadata>> {
    let (topic, identity) =
        tokio::join!(read_topic(context, name), context.client().metadata_of(&[], &context.budget));
    let topic = topic?;
    let identity = identity.map_err(|cause| Error::from_kafka("The cluster's id", &cause))?;
    let mut findings = Findings::default();
    block_unless_allowed(&context.cluster, identity.cluster_id.as_deref(), &mut findings);
    block_if_internal(&topic, &mut findings);
    if context.cluster.policy().holds_effect(Effect::WritesRecords) {
        let message = "Writing records to this cluster needs an approval. New records can't wait for \
                       approval, because Weir never stores their content.";
        findings.block("approval_required", message);
    }
    match findings.blockers.first() {
        Some(blocker) => refuse(&blocker.message, audit).await,
        None => Ok(topic),
    }
}

pub async fn admit_tombstones(
    context: &Context,
    settings: &ProduceSettings,
    audit: &RecordAudit,
) -> Result<()> {
    // If cleanup.policy can't be read, the topic may be compacted.
    if context.cluster.policy().holds_effect(Effect::DeletesRecords) && settings.is_compacted != Some(false) {
        let message = "A tombstone in a compacted topic deletes the records of its key, and that needs an \
                       approval on this cluster. Produce the tombstone to another topic, and then republish \
                       it from there.";
        return refuse(message, audit).await;
    }
    Ok(())
}

async fn refuse<T>(message: &str, audit: &RecordAudit) -> Result<T> {
    audit.write(AuditOutcome::Blocked, Some(message.to_owned()), Vec::new()).await?;
    Err(Error::new(ErrorKind::Conflict, "blocked", message))
}
