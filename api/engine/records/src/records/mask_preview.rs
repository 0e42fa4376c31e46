//! Tries a mask on the latest records of its topics, before it is stored.

use std::ops::ControlFlow;
use std::sync::Arc;

use tokio::task::block_in_place;
use weir_base::wording::{counted, listed};
use weir_base::{Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::{BufferedRecord, VisitedRecord, visit_latest};
use weir_formats::decoding::{PREVIEW, RecordDecoder, check_mask, masks_of, paths_in};
use weir_model::Notice;
use weir_model::access::matches;
use weir_model::decoding::{MaskRule, MaskTrial, Presentation};
use weir_protocol::TopicMetadata;

use super::{RecordService, unreadable};

const MAX_TOPICS: usize = 5;
const MAX_BYTES_PER_TOPIC: usize = 16 << 20;

impl RecordService {
    pub async fn try_mask(&self, scope: &Scope, cluster: &str, rule: MaskRule) -> Result<MaskTrial> {
        check_mask(&rule).map_err(|cause| Error::invalid(format!("{cause}.")))?;
        let cluster = self.clusters.find(scope, cluster)?;
        let permit = self.record_reads.acquire().await?;
        self.instance.tasks.read(async move { (preview_mask(&cluster, &rule).await, drop(permit)).0 }).await
    }
}

async fn preview_mask(cluster: &Arc<Cluster>, rule: &MaskRule) -> Result<MaskTrial> {
    let metadata = cluster
        .client
        .metadata(&cluster.live_budget())
        .await
        .map_err(|cause| unreadable(&rule.topics, &cause))?;
    let mut topics = Vec::from_iter(
        metadata.topics.into_values().flatten().filter(|it| !it.internal && matches(&rule.topics, &it.name)),
    );
    topics.sort_by(|a, b| a.name.cmp(&b.name));
    topics.truncate(MAX_TOPICS);
    let paths = paths_in(&rule.fields);
    let mut preview = MaskTrial { topic: None, record: None, notices: Vec::new() };
    let mut unmatched = paths.clone();
    let mut count = 0;
    let mut most_hidden = 0;
    for topic in &topics {
        let decoder = |paths: &[String]| {
            block_in_place(|| {
                RecordDecoder::with_masks(cluster, &topic.name, &Presentation::default(), paths)
            })
        };
        let each = paths
            .iter()
            .map(|path| Ok((path, decoder(std::slice::from_ref(path))?)))
            .collect::<Result<Vec<_>>>()?;
        let together = decoder(&[masks_of(cluster, &topic.name), paths.clone()].concat())?;
        for buffered in latest(cluster, topic).await? {
            count += 1;
            let trying = buffered.with_view(|record| {
                let hiding = Vec::from_iter(
                    each.iter().filter(|(_, decoder)| decoder.hides_some_of(record)).map(|(path, _)| *path),
                );
                unmatched.retain(|path| !hiding.contains(&path));
                if preview.record.is_none() || hiding.len() > most_hidden {
                    most_hidden = hiding.len();
                    preview.topic = Some(topic.name.to_string());
                    preview.record = Some(together.present(buffered.partition, record, &PREVIEW));
                }
            });
            trying.await?;
        }
    }
    let names = listed(topics.iter().map(|topic| &topic.name));
    let warning = match () {
        _ if topics.is_empty() => Some(format!("No topic currently matches {}.", rule.topics)),
        _ if count == 0 => Some(format!("There are no records in {names} to test the mask on.")),
        _ => (!unmatched.is_empty()).then(|| {
            format!(
                "No field matches {} in the latest {} of {names}.",
                listed(&unmatched),
                counted(count, "record")
            )
        }),
    };
    preview.notices.extend(warning.map(|message| Notice::new("matches_nothing", message)));
    Ok(preview)
}

/// Returns the latest records, newest first.
async fn latest(cluster: &Cluster, topic: &TopicMetadata) -> Result<Vec<BufferedRecord>> {
    let mut records = Vec::new();
    let mut keep = |found: &VisitedRecord| {
        records.push(found.to_buffered());
        ControlFlow::Continue(())
    };
    let report = visit_latest(cluster, topic, MAX_BYTES_PER_TOPIC, &mut keep, &cluster.live_budget()).await;
    records.sort_by_key(|record| std::cmp::Reverse(record.timestamp));
    report.failures.first().map_or(Ok(records), |(_, cause)| Err(unreadable(&topic.name, cause)))
}
