//! Tries a mask on the latest records of its topics, before it is stored.

use futures_util::future::join_all;
use tokio::task::block_in_place;
use weir_model::Notice;
use weir_model::access::matches;
use weir_model::decoding::{MaskRule, MaskTrial, Presentation};
use weir_protocol::{FetchFrom, Record, TopicMetadata};

use super::bounds;
use super::unreadable;
use crate::clusters::Cluster;
use crate::decoding::{Lens, check_mask, paths_in};
use crate::wording::{counted, listed};
use crate::{Engine, Error, Result, Scope};

const MOST_TOPICS: usize = 5;
const MOST_PARTITIONS: usize = 10;
const OFFSETS_A_PARTITION: i64 = 20;
const BYTES_A_PARTITION: i32 = 256 << 10;

impl Engine {
    pub async fn try_mask(&self, scope: &Scope, cluster: &str, rule: MaskRule) -> Result<MaskTrial> {
        check_mask(&rule).map_err(|cause| Error::invalid(format!("{cause}.")))?;
        let (cluster, turn) = (self.cluster(scope, cluster)?, self.turns.record_reads.turn().await?);
        self.tasks.read(async move { (try_out(&cluster, &rule).await, drop(turn)).0 }).await
    }
}

async fn try_out(cluster: &Cluster, rule: &MaskRule) -> Result<MaskTrial> {
    let metadata = cluster
        .client
        .metadata(&cluster.live_budget())
        .await
        .map_err(|cause| unreadable(&rule.topics, &cause))?;
    let mut topics = Vec::from_iter(
        metadata.topics.into_values().flatten().filter(|it| !it.internal && matches(&rule.topics, &it.name)),
    );
    topics.sort_by(|a, b| a.name.cmp(&b.name));
    topics.truncate(MOST_TOPICS);
    let paths = paths_in(&rule.fields);
    let (mut trial, mut unmatched, mut count, mut most_hidden) =
        (MaskTrial { topic: None, record: None, notices: Vec::new() }, paths.clone(), 0, 0);
    for (topic, records) in
        topics.iter().zip(join_all(topics.iter().map(|topic| latest(cluster, topic))).await)
    {
        let records = records?;
        count += records.len();
        block_in_place(|| {
            let lens =
                |paths: &[String]| Lens::with_masks(cluster, &topic.name, &Presentation::default(), paths);
            let each = paths
                .iter()
                .map(|path| Ok((path, lens(std::slice::from_ref(path))?)))
                .collect::<Result<Vec<_>>>()?;
            let together = lens(&[cluster.masks_of(&topic.name), paths.clone()].concat())?;
            for (partition, record) in &records {
                let hiding = each.iter().filter(|(_, lens)| lens.hides_some_of(&record.view()));
                let hiding = Vec::from_iter(hiding.map(|(path, _)| *path));
                unmatched.retain(|path| !hiding.contains(&path));
                if trial.record.is_none() || hiding.len() > most_hidden {
                    most_hidden = hiding.len();
                    (trial.topic, trial.record) =
                        (Some(topic.name.to_string()), Some(together.preview(*partition, record)));
                }
            }
            Ok::<_, Error>(())
        })?;
    }
    let names = listed(topics.iter().map(|topic| &topic.name));
    let doubt = match () {
        _ if topics.is_empty() => Some(format!("No topic matches {} now.", rule.topics)),
        _ if count == 0 => Some(format!("There is no record in {names} to try it on.")),
        _ => (!unmatched.is_empty()).then(|| {
            format!(
                "Nothing matches {} in the latest {} of {names}.",
                listed(&unmatched),
                counted(count, "record")
            )
        }),
    };
    trial.notices.extend(doubt.map(|message| Notice::new("matches_nothing", message)));
    Ok(trial)
}

/// Each with its partition.
async fn latest(cluster: &Cluster, topic: &TopicMetadata) -> Result<Vec<(i32, Record)>> {
    let logs = bounds::read(&cluster.client, topic.keys().collect(), &cluster.live_budget()).await;
    let filled = logs.into_iter().filter_map(|(partition, log)| {
        let log = log.ok().filter(|log| log.start < log.stable)?;
        let offset = log.start.max(log.stable - OFFSETS_A_PARTITION);
        Some((partition, FetchFrom { offset, max_bytes: BYTES_A_PARTITION, uncommitted: false }))
    });
    let (wanted, mut records) = (filled.take(MOST_PARTITIONS).collect(), Vec::new());
    for (partition, fetched) in cluster.client.fetch(topic, &wanted, &cluster.live_budget()).await {
        let fetched = fetched.map_err(|cause| unreadable(&topic.name, &cause))?;
        block_in_place(|| {
            let batches = fetched.spans().filter_map(|span| span.batch.ok()??.records().ok());
            let recent =
                batches.flatten().flatten().filter(|record| record.offset >= wanted[&partition].offset);
            records.extend(recent.take(OFFSETS_A_PARTITION as usize).map(|record| (partition, record)));
        });
    }
    records.sort_by_key(|(_, record)| std::cmp::Reverse(record.timestamp));
    Ok(records)
}
