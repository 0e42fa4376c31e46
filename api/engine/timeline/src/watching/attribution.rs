//! Works out which events Weir has caused itself.

use std::time::Duration;

use weir_base::Result;
use weir_base::audit::Step;
use weir_base::time::millis;
use weir_changes::{Resource, SentChange, changes_sent_within};
use weir_cluster::clusters::Cluster;
use weir_model::changes::{ChangeKind, Effect};
use weir_model::timeline::EventKind;

use super::connectors::EXISTENCE;
use super::offsets::is_advance;
use crate::event::{Event, Subject};

/// A reassignment that was started this long ago may still be running.
const LONGEST_CHANGE: Duration = Duration::from_hours(7 * 24);
/// Brokers and workers learn of a change a moment after it has ended.
const PROPAGATION_TIME: Duration = Duration::from_secs(3);

/// Links events to the changes that caused them, and then joins those that differ only in their detail.
pub(super) async fn attribute(cluster: &Cluster, mut events: Vec<Event>) -> Result<Vec<Event>> {
    let may_be_weirs = |event: &Event| event.is_deliberate || event.kind == EventKind::LeadersChanged;
    let Some(since) = events.iter().filter(|event| may_be_weirs(event)).filter_map(|event| event.since).min()
    else {
        return Ok(events);
    };
    let (changes, _) = changes_sent_within(cluster, since - millis(LONGEST_CHANGE)..=i64::MAX).await?;
    for change in changes.iter().filter(|change| is_within_reach(change, since, PROPAGATION_TIME)) {
        let steps = change.steps(cluster).await?;
        for event in events.iter_mut().filter(|event| may_be_weirs(event) && event.change_id.is_none()) {
            if explains(change, &steps, event) {
                event.change_id = Some(change.id().to_owned());
                if !moves_partitions(change) {
                    (event.at, event.since) = (change.sent_at(), None);
                }
            }
        }
    }
    Ok(joined(events))
}

fn is_within_reach(change: &SentChange, since: i64, slack: Duration) -> bool {
    change.ended_at().is_none_or(|ended| ended + millis(slack) >= since)
}

/// The effects of such a change come one by one, long after it is sent.
fn moves_partitions(change: &SentChange) -> bool {
    use ChangeKind::*;
    matches!(change.kind(), Some(Reassignment | ReassignmentChange | LeaderElection))
}

fn explains(change: &SentChange, steps: &[Step], event: &Event) -> bool {
    use ChangeKind::*;
    let Some(kind) = change.kind() else { return false };
    // A coordinator knows of a commit at once.
    let slack = if event.kind == EventKind::OffsetsMoved { Duration::ZERO } else { PROPAGATION_TIME };
    if change.sent_at() > event.at || !event.since.is_some_and(|since| is_within_reach(change, since, slack))
    {
        return false;
    }
    let step = event.step.as_ref().and_then(|(target, after)| {
        Some((steps.iter().find(|step| step.target == *target)?.after.as_deref(), after.as_deref()))
    });
    let has_step = step.is_some_and(|(sent, seen)| sent.map(normalized) == seen.map(normalized));
    let is_throttle = matches!(kind, Reassignment | ReassignmentChange)
        && event.step.as_ref().is_some_and(|(setting, _)| setting.contains(".replication.throttled."));
    match (&event.subject, event.kind) {
        (Subject::Topic { name, .. }, event_kind) => {
            let is_of_topic = change.topics().contains(name) || steps_on(name, steps).next().is_some();
            is_of_topic
                && match event_kind {
                    EventKind::TopicCreated => kind == TopicCreation,
                    EventKind::TopicDeleted => kind == TopicDeletion,
                    EventKind::PartitionsAdded => kind == PartitionAddition && has_step,
                    EventKind::SettingsChanged => kind == ConfigChange && has_step || is_throttle,
                    _ => {
                        moves_partitions(change)
                            && (kind != LeaderElection || event_kind == EventKind::LeadersChanged)
                    }
                }
        }
        (Subject::Brokers(ids), _) => {
            // A setting that is removed at one level falls back to that of the next.
            let is_as_sent = has_step || step.is_some_and(|(sent, _)| sent.is_none());
            let is_of_broker = ids.iter().any(|id| change.is_to_broker(*id));
            kind == BrokerConfigChange && is_of_broker && is_as_sent || is_throttle
        }
        (Subject::Acl(_), _) => kind == AclChange && has_step,
        (Subject::Quota { entity, .. }, _) => {
            kind == QuotaChange && has_step && change.summary().ends_with(&format!(" of {entity}"))
        }
        (Subject::Group { name, topic: Some(topic) }, _) => {
            let goes_the_same_way = |step: &Step| {
                let [before, after] =
                    [&step.before, &step.after].map(|offset| offset.as_ref()?.parse::<i64>().ok());
                before
                    .zip(after)
                    .is_some_and(|(before, after)| before != after && (after > before) == is_advance(event))
            };
            kind.effect() == Some(Effect::MovesOffsets)
                && change.group() == Some(name)
                && steps_on(topic, steps).any(goes_the_same_way)
                || kind == ConnectorOffsetChange && change.topics().contains(topic)
        }
        (Subject::Connector { connect, name, .. }, _) => {
            let is_of_its_kind =
                match event.step.as_ref().map(|(target, after)| (target.as_str(), after.is_some())) {
                    Some((EXISTENCE, true)) => kind == ConnectorCreation,
                    Some((EXISTENCE, false)) => kind == ConnectorDeletion,
                    _ => kind == ConnectorStateChange && has_step,
                };
            is_of_its_kind && change.is_to(&Resource::Connector(connect, name))
        }
        (Subject::Cluster | Subject::Schema { .. } | Subject::Group { .. }, _) => false,
    }
}

/// The steps on the partitions of one topic.
fn steps_on<'a>(topic: &'a str, steps: &'a [Step]) -> impl Iterator<Item = &'a Step> {
    steps.iter().filter(move |step| step.target.rsplit_once('-').is_some_and(|(own, _)| own == topic))
}

/// Kafka gives a value back in its own spelling.
fn normalized(value: &str) -> String {
    let value = value.to_ascii_lowercase().replace(' ', "");
    match value.parse::<f64>() {
        Ok(number) if value.parse::<i64>().is_err() => number.to_string(),
        _ => value.parse::<i64>().map_or(value, |number| number.to_string()),
    }
}

fn joined(events: Vec<Event>) -> Vec<Event> {
    let mut joined = Vec::<Event>::new();
    for event in events {
        let is_like = |last: &&mut Event| {
            (last.kind, &last.subject, &last.what, &last.change_id)
                == (event.kind, &event.subject, &event.what, &event.change_id)
        };
        match (joined.last_mut().filter(is_like).and_then(|last| last.detail.as_mut()), &event.detail) {
            (Some(detail), Some(more)) => *detail = format!("{detail}; {more}"),
            _ => joined.push(event),
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_recognised_in_kafkas_spelling() {
        for (sent, seen) in
            [("0.50", "0.5"), ("compact, delete", "compact,delete"), ("TRUE", "true"), ("1024.0", "1024")]
        {
            assert_eq!(normalized(sent), normalized(seen));
        }
        assert_ne!(normalized("9223372036854775807"), normalized("9223372036854775806"));
    }
}
