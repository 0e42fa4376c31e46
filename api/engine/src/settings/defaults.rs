//! What a change of brokers' settings does to the topics that take their values from them.

use std::sync::Arc;

use futures_util::future::join_all;
use weir_protocol::{BrokerId, ConfigEntry, ConfigSource, TopicMetadata};

use super::consequences::{self, DELETING, Losses};
use super::edits::Edit;
use super::minimum;
use super::reckoning::Reckoning;
use crate::changes::{Context, Findings};
use crate::topics::replication_factor;
use crate::wording::listed;
use crate::{Error, Result};

struct Topic {
    metadata: Arc<TopicMetadata>,
    settings: Vec<ConfigEntry>,
}

/// Whether it can delete records of a topic, be that one that is created later.
pub(super) fn may_delete_records(edit: &Edit) -> bool {
    let Some((name, _)) = DELETING.iter().find(|(_, for_broker)| *for_broker == edit.name) else {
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

/// `broker` is none for all of them.
pub(super) async fn judge(
    context: &Context,
    broker: Option<BrokerId>,
    edits: &[Edit],
    findings: &mut Findings,
) -> Result<Reckoning> {
    let new_minimum = edits.iter().find(|edit| edit.name == minimum::NAME);
    if new_minimum.is_none() && !edits.iter().any(may_delete_records) {
        return Ok(Reckoning::default());
    }
    let mut topics = read_topics(&context.renewed()).await?;
    topics.retain(|topic| {
        broker.is_none_or(|id| topic.metadata.partitions.iter().any(|it| it.replicas.contains(&id)))
    });
    if let Some(edit) = new_minimum {
        let least =
            |topic: &Topic| topic.value(minimum::NAME).and_then(|least| least.parse().ok()).unwrap_or(1);
        minimum::judge(&Vec::from_iter(topics.iter().map(|topic| (&topic.metadata, least(topic)))), findings);
        let least = edit.after.text.as_deref().and_then(|least| least.parse().ok()).unwrap_or(1);
        let short =
            topics.iter().filter(|it| it.inherits(minimum::NAME) && replication_factor(&it.metadata) < least);
        let short = listed(short.map(|topic| &topic.metadata.name));
        if !short.is_empty() {
            let message = format!(
                "{least} is above the replica count of {short}. That can stop their writes with acks=all."
            );
            findings.note("stops_writes", message);
        }
    }
    let losing = Vec::from_iter(topics.iter().map(|topic| (topic.metadata.clone(), topic.losses(edits))));
    Ok(Reckoning::of(context, &losing, findings).await)
}

impl Topic {
    fn value(&self, name: &str) -> Option<&str> {
        self.settings.iter().find(|entry| entry.name == name)?.value.as_deref()
    }

    fn inherits(&self, name: &str) -> bool {
        self.settings.iter().all(|entry| entry.name != name || entry.source != ConfigSource::Topic)
    }

    fn losses(&self, edits: &[Edit]) -> Losses {
        let edited = |name: &str| {
            let (_, for_broker) = DELETING.iter().find(|(known, _)| *known == name && self.inherits(name))?;
            edits.iter().find(|edit| edit.name == *for_broker)?.after.text.as_deref()
        };
        consequences::losses(|name| self.value(name), |name| edited(name).or(self.value(name)))
    }
}

async fn read_topics(context: &Context) -> Result<Vec<Topic>> {
    let (client, budget) = (context.client(), &context.budget);
    let metadata = client.metadata(budget).await.map_err(|cause| Error::from_kafka("The topics", &cause))?;
    let keys = Vec::from_iter(DELETING.iter().map(|(name, _)| *name).chain([minimum::NAME]));
    let names = Vec::from_iter(metadata.topics.keys().cloned());
    let reading = names
        .chunks(super::TOPICS_A_REQUEST)
        .map(|names| client.topic_configs(names.to_vec(), Some(&keys), budget));
    let topics = join_all(reading).await.into_iter().flatten().filter_map(|(name, settings)| {
        Some(Topic {
            metadata: metadata.topics.get(&name)?.clone().ok()?,
            settings: settings.unwrap_or_default(),
        })
    });
    let mut topics = Vec::from_iter(topics);
    topics.sort_by(|a, b| a.metadata.name.cmp(&b.metadata.name));
    Ok(topics)
}
