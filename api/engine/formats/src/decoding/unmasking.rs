//! Audits reads that bypass a topic's masks. If the audit entry cannot be written, the read fails.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::runtime::Handle;
use weir_base::{Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::record_audit::RecordAudit;
use weir_model::audit::AuditOutcome;

use super::service::FormatState;

pub const UNMASKING: &str = "record_unmasking";
/// Identical reads share one audit entry for this long, so that paging and auto-refresh do not flood the log.
const AUDIT_WINDOW: Duration = Duration::from_mins(1);

/// The unmasked reads that were audited recently, each with the time of its entry.
#[derive(Default)]
pub(crate) struct RecentUnmaskings(Mutex<HashMap<String, Instant>>);

/// Blocks until the audit entry is written.
pub(super) fn audit(
    cluster: &Cluster,
    scope: &Scope,
    topic: &str,
    what: &str,
    paths: &[String],
) -> Result<()> {
    let Some(actor) = &scope.holder else { return Ok(()) };
    let summary = format!("Read {what} without its masks");
    let detail = format!("Not masked: {}.", paths.join(", "));
    let read = format!("{actor:?} {summary} {detail}");
    {
        let mut audited = FormatState::of(cluster).unmaskings.0.lock();
        audited.retain(|_, at| at.elapsed() < AUDIT_WINDOW);
        if audited.contains_key(&read) {
            return Ok(());
        }
    }
    let trail = RecordAudit::new(cluster, actor, UNMASKING, summary, topic);
    Handle::current().block_on(trail.write(AuditOutcome::Applied, Some(detail), Vec::new()))?;
    FormatState::of(cluster).unmaskings.0.lock().insert(read, Instant::now());
    Ok(())
}
