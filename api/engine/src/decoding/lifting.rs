//! The audit entry for a read that lifts a mask. Without the entry there is no read.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::runtime::Handle;
use weir_model::audit::AuditOutcome;

use crate::clusters::Cluster;
use crate::records::Trail;
use crate::{Result, Scope};

pub(crate) const UNMASKING: &str = "record_unmasking";
/// The pages of one reading, and a page that refreshes itself, share an entry for this long.
const SAME_READ: Duration = Duration::from_secs(60);

/// What has lately been audited, and when.
#[derive(Default)]
pub(crate) struct Liftings(Mutex<HashMap<String, Instant>>);

/// It blocks.
pub(super) fn audit(
    cluster: &Cluster,
    scope: &Scope,
    topic: &str,
    what: &str,
    paths: &[String],
) -> Result<()> {
    let Some(actor) = &scope.holder else { return Ok(()) };
    let (summary, detail) =
        (format!("Read {what} without its masks"), format!("Not masked: {}.", paths.join(", ")));
    let read = format!("{actor:?} {summary} {detail}");
    {
        let mut audited = cluster.liftings.0.lock();
        audited.retain(|_, at| at.elapsed() < SAME_READ);
        if audited.contains_key(&read) {
            return Ok(());
        }
    }
    let trail = Trail::new(cluster, actor, UNMASKING, summary, topic);
    Handle::current().block_on(trail.write(AuditOutcome::Applied, Some(detail), Vec::new()))?;
    cluster.liftings.0.lock().insert(read, Instant::now());
    Ok(())
}
