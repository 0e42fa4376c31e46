//! Tries a mask on the latest records of its topics, before it is stored.

use std::ops::ControlFlow;
use std::sync::Arc;

use tokio::task::block_in_place;
use weir_model::Notice;
use weir_model::access::matches;
use weir_model::decoding::{MaskRule, MaskTrial, Presentation};
use weir_protocol::TopicMetadata;

use super::latest::visit_latest;
use super::unreadable;
use crate::clusters::Cluster;
use crate::decoding::{Lens, PREVIEW, check_mask, paths_in};
use crate::reading::{Found, Kept};
use crate::wording::{counted, listed};
use crate::{Engine, Error, Result, Scope};

const MOST_TOPICS: usize = 5;
const BYTES_A_TOPIC: usize = 16 << 20;

impl Engine {
    pub async fn try_mask(&self, scope: &Scope, cluster: &str, rule: MaskRule) -> Result<MaskTrial> {
        check_mask(&rule).map_err(|cause| Error::invalid(format!("{cause}.")))?;
        let (cluster, turn) = (self.cluster(scope, cluster)?, self.turns.record_reads.turn().await?);
        self.tasks.read(async move { (try_out(&cluster, &rule).await, drop(turn)).0 }).await
    }
}

async fn try_out(cluster: &Arc<Cluster>, rule: &MaskRule) -> Result<MaskTrial> {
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
    for topic in &topics {
        let lens = |paths: &[String]| {
            block_in_place(|| Lens::with_masks(cluster, &topic.name, &Presentation::default(), paths))
        };
        let each = paths
            .iter()
            .map(|path| Ok((path, lens(std::slice::from_ref(path))?)))
            .collect::<Result<Vec<_>>>()?;
        let together = lens(&[cluster.masks_of(&topic.name), paths.clone()].concat())?;
        for kept in latest(cluster, topic).await? {
            count += 1;
            let trying = kept.open(|record| {
                let hiding = Vec::from_iter(
                    each.iter().filter(|(_, lens)| lens.hides_some_of(record)).map(|(path, _)| *path),
                );
                unmatched.retain(|path| !hiding.contains(&path));
                if trial.record.is_none() || hiding.len() > most_hidden {
                    most_hidden = hiding.len();
                    (trial.topic, trial.record) = (
                        Some(topic.name.to_string()),
                        Some(together.present(kept.partition, record, &PREVIEW)),
                    );
                }
            });
            trying.await?;
        }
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

/// Newest first.
async fn latest(cluster: &Cluster, topic: &TopicMetadata) -> Result<Vec<Kept>> {
    let mut records = Vec::new();
    let mut keep = |found: &Found| {
        records.push(found.keep());
        ControlFlow::Continue(())
    };
    let account = visit_latest(cluster, topic, BYTES_A_TOPIC, &mut keep, &cluster.live_budget()).await;
    records.sort_by_key(|record| std::cmp::Reverse(record.timestamp));
    account.failures.first().map_or(Ok(records), |(_, cause)| Err(unreadable(&topic.name, cause)))
}
