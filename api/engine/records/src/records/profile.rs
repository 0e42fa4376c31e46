//! Samples the latest records of a topic's partitions, for its profile.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::block_in_place;
use tokio::time::{Instant, timeout_at};
use weir_base::wording::{counted, grouped, named};
use weir_base::{Error, Result, Scope};
use weir_cluster::reading::{Range, offsets_in};
use weir_model::Notice;
use weir_model::decoding::Presentation;
use weir_model::profile::RecordProfile;
use weir_questions::profiling::Sampler;

use super::request::{REGISTRY_TIMEOUT, RecordRequest, ResolvedRequest};
use super::{RecordService, no_progress, refuse_if_denied};
use crate::scanning::{SCAN_BYTES, Scan, ScanFilter};

const MAX_PARTITIONS: usize = 200;
const TIME_LIMIT: Duration = Duration::from_secs(8);

impl RecordService {
    pub async fn find_profile(
        &self,
        scope: &Scope,
        cluster: &str,
        topic: &str,
        presentation: Presentation,
    ) -> Result<RecordProfile> {
        let request = RecordRequest {
            cluster: cluster.to_owned(),
            topic: topic.to_owned(),
            presentation,
            ..RecordRequest::default()
        };
        if request.is_uncommitted() {
            return Err(Error::invalid("uncommitted: a profile covers only committed records."));
        }
        let cluster = self.clusters.find(scope, cluster)?;
        let scope = scope.clone();
        let threads = self.scan_threads.clone();
        let limits = self.counts.clone();
        let profiling = async move {
            let _permit = limits.profiles.acquire().await?;
            let ResolvedRequest { topic, browse, mut matcher, mut notices } =
                request.resolve(&cluster, &scope, Duration::ZERO, &cluster.live_budget()).await?;
            notices.retain(|notice| notice.code != "start_removed");
            matcher.decoder.registry_timeout = REGISTRY_TIMEOUT;
            let mut sampler = Sampler::default();
            // The fullest partitions are the ones that may be skewed.
            let mut logs = browse.ranges.clone();
            logs.sort_by_key(|log| log.low - log.high);
            logs.truncate(MAX_PARTITIONS);
            sampler.share_among(&logs);
            let latest = Vec::from_iter(logs.iter().map(|log| sampler.latest_of(log)));
            let filter = Arc::new(ScanFilter::new(matcher, true, None));
            let mut scan = Scan::new(
                cluster.clone(),
                topic.clone(),
                filter.clone(),
                [&latest, &[]],
                threads,
                SCAN_BYTES,
            );
            let deadline = Instant::now() + TIME_LIMIT;
            while Instant::now() < deadline {
                let Some(mut chunk) = timeout_at(deadline, scan.next()).await.unwrap_or(Ok(None))? else {
                    break;
                };
                let mut records = Vec::new();
                while let Some(hit) = scan.take(&mut chunk) {
                    records.push(hit.record.copied().await?);
                }
                block_in_place(|| {
                    for record in records {
                        if !sampler.has_enough_of(chunk.partition()) {
                            sampler.add(&filter.matcher.decoder, chunk.partition(), &record.view());
                        }
                    }
                });
                if sampler.has_enough_of(chunk.partition()) {
                    scan.finish(chunk.partition());
                }
            }
            let failures = scan.failures();
            refuse_if_denied(&topic.name, &failures)?;
            if sampler.records == 0 && !failures.is_empty() {
                return Err(no_progress("partition", failures));
            }
            notices.extend(scan.notices());
            let is_late = |range: &Range| failures.iter().all(|(failed, _)| *failed != range.partition);
            let late =
                Vec::from_iter(scan.remaining().into_iter().filter(is_late).map(|range| range.partition));
            notices.extend((!late.is_empty()).then(|| {
                let message = format!(
                    "Weir ran out of time, so the sample has few or no records from {}.",
                    named("partition", &late)
                );
                Notice::new("partly_read", message)
            }));
            let partitions = match logs.len() < browse.ranges.len() {
                true => format!("each of its {MAX_PARTITIONS} largest partitions"),
                false => "each partition".to_owned(),
            };
            let sample = format!(
                "This is a sample of {}, taken from the latest records of {partitions} in proportion to the \
                 partition's size. The topic has {} offsets.",
                counted(grouped(sampler.records as i64), "record"),
                grouped(offsets_in(&browse.ranges))
            );
            drop(scan);
            Ok(sampler.into_profile(&cluster, &scope, &topic.name, sample, notices).await)
        };
        self.instance.tasks.read(profiling).await
    }
}
