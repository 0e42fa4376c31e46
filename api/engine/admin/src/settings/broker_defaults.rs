//! Checks what a change of broker settings does to the topics that inherit them.

use std::sync::Arc;

use futures_util::future::join_all;
use weir_base::wording::listed;
use weir_base::{Error, Result};
use weir_changes::{Context, Findings};
use weir_cluster::samples::replication_factor;
use weir_protocol::{BrokerId, ConfigEntry, ConfigSource, TopicMetadata};

use super::TOPICS_PER_REQUEST;
use super::consequences::{self, DELETION_SETTINGS, Losses};
use super::edits::SettingEdit;
use super::loss_estimate::LossEstimate;
use super::min_in_sync::{self, MIN_IN_SYNC_REPLICAS};

struct TopicWithSettings {
    metadata: Arc<TopicMetadata>,
    settings: Vec<ConfigEntry>,
}

/// Whether the edit can delete records of any topic, including one that is created later.
pub(super) fn may_delete_records(edit: &SettingEdit) -> bool {
    let Some((name, _)) = DELETION_SETTINGS.iter().find(|(_, for_broker)| *for_broker == edit.name) else {
        return false;
    };
    let (Some(before), Some(after)) = (edit.before.text.as_deref(), edit.after.text.as_deref()) else {
        return edit.after.text.as_deref() != Some("-1");
    };
    let with = |value| {
        move |asked: &str| {
            if asked == *name { Some(value) } else { (asked == "cleanup.policy").then_some("compact,delete") }
        }
    };
    !consequences::losses(with(before), with(after)).warnings.is_empty()
}

/// Adds findings about the affected topics, and estimates their losses. If `broker` is `None`, the edits
/// apply to all brokers.
pub(super) async fn check_topics(
    context: &Context,
    broker: Option<BrokerId>,
    edits: &[SettingEdit],
    findings: &mut Findings,
) -> Result<LossEstimate> {
    let new_minimum = edits.iter().find(|edit| edit.name == MIN_IN_SYNC_REPLICAS);
    if new_minimum.is_none() && !edits.iter().any(may_delete_records) {
        return Ok(LossEstimate::default());
    }
    let mut topics = read_topics(&context.renewed()).await?;
    topics.retain(|topic| {
        broker.is_none_or(|id| topic.metadata.partitions.iter().any(|it| it.replicas.contains(&id)))
    });
    if let Some(edit) = new_minimum {
        let min_isr = |topic: &TopicWithSettings| {
            topic.value(MIN_IN_SYNC_REPLICAS).and_then(|min_isr| min_isr.parse().ok()).unwrap_or(1)
        };
        min_in_sync::check(
            &Vec::from_iter(topics.iter().map(|topic| (&topic.metadata, min_isr(topic)))),
            findings,
        );
        let min_isr = edit.after.text.as_deref().and_then(|min_isr| min_isr.parse().ok()).unwrap_or(1);
        let short = topics
            .iter()
            .filter(|it| it.inherits(MIN_IN_SYNC_REPLICAS) && replication_factor(&it.metadata) < min_isr);
        let short = listed(short.map(|topic| &topic.metadata.name));
        if !short.is_empty() {
            let message = format!(
                "{min_isr} is above the replica count of {short}. That can stop their writes with acks=all."
            );
            findings.note("stops_writes", message);
        }
    }
    let topic_losses =
        Vec::from_iter(topics.iter().map(|topic| (topic.metadata.clone(), topic.losses(edits))));
    Ok(LossEstimate::of(context, &topic_losses, findings).await)
}

impl TopicWithSettings {
    fn value(&self, name: &str) -> Option<&str> {
        self.settings.iter().find(|entry| entry.name == name)?.value.as_deref()
    }

    fn inherits(&self, name: &str) -> bool {
        self.settings.iter().all(|entry| entry.name != name || entry.source != ConfigSource::Topic)
    }

    fn losses(&self, edits: &[SettingEdit]) -> Losses {
        let edited = |name: &str| {
            let (_, for_broker) =
                DELETION_SETTINGS.iter().find(|(known, _)| *known == name && self.inherits(name))?;
            edits.iter().find(|edit| edit.name == *for_broker)?.after.text.as_deref()
        };
        consequences::losses(|name| self.value(name), |name| edited(name).or(self.value(name)))
    }
}

async fn read_topics(context: &Context) -> Result<Vec<TopicWithSettings>> {
    let client = context.client();
    let budget = &context.budget;
    let metadata = client.metadata(budget).await.map_err(|cause| Error::from_kafka("The topics", &cause))?;
    let keys = Vec::from_iter(DELETION_SETTINGS.iter().map(|(name, _)| *name).chain([MIN_IN_SYNC_REPLICAS]));
    let names = Vec::from_iter(metadata.topics.keys().cloned());
    let reading = names
        .chunks(TOPICS_PER_REQUEST)
        .map(|names| client.topic_configs(names.to_vec(), Some(&keys), budget));
    let topics = join_all(reading).await.into_iter().flatten().filter_map(|(name, settings)| {
        Some(TopicWithSettings {
            metadata: metadata.topics.get(&name)?.clone().ok()?,
            settings: settings.unwrap_or_default(),
        })
    });
    let mut topics = Vec::from_iter(topics);
    topics.sort_by(|a, b| a.metadata.name.cmp(&b.metadata.name));
    Ok(topics)
}
