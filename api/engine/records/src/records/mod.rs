//! Reading and writing a topic's records. No read joins a group or commits anything.

mod batches;
mod counts;
mod cursor;
mod export;
mod exported_lines;
mod exported_rows;
mod guards;
mod mask_preview;
mod merge;
mod oddities;
mod produce;
mod profile;
mod request;
mod search;
mod single;
mod start;
mod suspects;
mod tail;
mod template;
mod timeline;
mod uploads;

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use weir_base::limits::ConcurrencyLimit;
use weir_base::opaque::CursorLayout;
use weir_base::paging::PageBuilder;
use weir_base::{Error, ErrorKind, Instance, Result, Scope, wording};
use weir_cluster::clusters::{Cluster, Clusters};
use weir_cluster::reading::{GapCause, ReadReport};
use weir_cluster::supervision::ClusterSubject;
use weir_model::Page;
use weir_model::capabilities::CapabilityName;
use weir_model::search::RecordPage;

pub use self::batches::ProduceSettings;
pub use self::cursor::Browse;
pub use self::guards::{admit_production, admit_tombstones};
pub use self::request::RecordRequest;
use self::request::ResolvedRequest;
pub use self::single::RecordAddress;
pub use self::suspects::suspects_at;
pub use self::timeline::{Timeline, TimelineRequest};
use crate::counting::CountLimits;
use crate::cursors::encode_cursor;
use crate::responses::out_of_memory;
use crate::scanning::Throttle;

/// Reads, searches and produces records.
pub struct RecordService {
    instance: Arc<Instance>,
    clusters: Arc<Clusters>,
    /// These bound the small things that each reader holds. The large ones are counted in `weir_protocol::memory`.
    pub record_reads: ConcurrencyLimit,
    scans: ConcurrencyLimit,
    pub counts: CountLimits,
    productions: ConcurrencyLimit,
    tails: ConcurrencyLimit,
    /// One for each core, shared by all scans.
    scan_threads: Arc<Semaphore>,
}

impl RecordService {
    pub fn new(clusters: &Arc<Clusters>) -> Self {
        Self {
            instance: clusters.instance.clone(),
            clusters: clusters.clone(),
            record_reads: ConcurrencyLimit::new(16, "reads of records", Duration::from_millis(400)),
            scans: ConcurrencyLimit::new(8, "searches and exports", Duration::from_secs(2)),
            counts: CountLimits::default(),
            productions: ConcurrencyLimit::new(16, "requests to produce", Duration::from_secs(2)),
            tails: ConcurrencyLimit::new(32, "live tails", Duration::ZERO),
            scan_threads: Arc::new(Semaphore::new(
                std::thread::available_parallelism().map_or(1, usize::from),
            )),
        }
    }

    fn find_cluster_for(&self, scope: &Scope, request: &RecordRequest) -> Result<Arc<Cluster>> {
        match request.browse.selector {
            Some(_) => Err(self.clusters.refusal(scope, &request.cluster, CapabilityName::BrokerSelector)),
            None => self.clusters.find(scope, &request.cluster),
        }
    }

    pub async fn browse(&self, scope: &Scope, request: RecordRequest) -> Result<RecordPage> {
        let cluster = self.find_cluster_for(scope, &request)?;
        if request.is_search() {
            return self.search_page(scope, request).await;
        }
        let mut page = PageBuilder::new(request.browse.limit)?;
        let permit = self.record_reads.acquire().await?;
        let scope = scope.clone();
        let read = async move {
            let _permit = permit;
            let budget = cluster.live_budget();
            let ResolvedRequest { topic, browse, matcher, notices } =
                request.resolve(&cluster, &scope, Duration::ZERO, &budget).await?;
            page.notices = notices;
            let cursor =
                match merge::fill(&cluster, &topic, &matcher.decoder, browse, &mut page, &budget).await? {
                    Some(rest) => {
                        Some(encode_cursor(&cluster.instance.database, CursorLayout::Browse, &rest).await?)
                    }
                    None => None,
                };
            let Page { items, next_cursor, total, sampled_at, notices } = page.finish(cursor);
            Ok(RecordPage { items, next_cursor, total, sampled_at, notices, scan: None, topics: None })
        };
        self.instance.tasks.read(read).await
    }
}

/// An ACL denies the whole topic, so a denial fails a read that other failures only leave incomplete.
fn refuse_if_denied(topic: &str, failures: &[(i32, weir_protocol::Error)]) -> Result<()> {
    match failures.iter().find(|(_, cause)| cause.is_denied()) {
        Some((_, denied)) => Err(unreadable(topic, denied)),
        None => Ok(()),
    }
}

/// A page that made no progress is an error, so that its cursor can be retried and never seems to have ended.
fn no_progress(noun: &str, failures: Vec<(impl Display, weir_protocol::Error)>) -> Error {
    if failures.iter().all(|(_, cause)| cause.is_for_lack_of_room()) {
        return out_of_memory();
    }
    let detail = format!(
        "The records could not be read ({noun} {}). Request the same page again.",
        wording::explained(failures)
    );
    Error::new(ErrorKind::Unavailable, "kafka_unavailable", detail)
}

/// Fails a read that is useless unless it is complete. Records that retention has removed are not a failure.
pub(crate) fn require_readable(topic: &str, report: &ReadReport) -> Result<()> {
    let broken = report
        .gaps
        .iter()
        .find_map(|gap| if let GapCause::Unreadable(cause) = &gap.cause { Some(cause) } else { None });
    match (report.failures.first(), broken) {
        (Some((_, cause)), _) => Err(unreadable(topic, cause)),
        (_, Some(cause)) => Err(Error::new(
            ErrorKind::Unsupported,
            "batch_unreadable",
            format!("The record can't be read: {cause}."),
        )),
        _ if report.hit_limit => {
            Err(Error::busy("Reading the records took too long. Try again in a moment."))
        }
        _ => Ok(()),
    }
}

pub(crate) fn unreadable(topic: &str, cause: &weir_protocol::Error) -> Error {
    if cause.is_for_lack_of_room() {
        return out_of_memory();
    }
    Error::from_kafka_needing("READ", &format!("The records of {topic}"), cause)
}

pub const PRODUCTION: &str = "record_production";

impl ClusterSubject for RecordService {
    fn add_state(&self, cluster: &mut Cluster) {
        cluster.add_state(Throttle::default());
    }
}
