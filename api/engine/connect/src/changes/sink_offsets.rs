//! A sink's offsets are those of a consumer group, so Weir can work out where they go and what that repeats or skips.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_base::audit::Step;
use weir_base::time::timestamp_at_or_after;
use weir_base::wording::{grouped, listed, moment};
use weir_base::{Error, Result};
use weir_changes::{Context, Findings};
use weir_cluster::samples::{look_up_topics, read_bounds};
use weir_model::Figure;
use weir_model::changes::groups::{Target, TargetType};
use weir_model::connect::{ConnectorPreview, SinkOffsetMove};
use weir_protocol::{Isolation, TakeOutcome, TopicPartition};

use super::consequences::{SinkStart, start_of_sink};
use crate::connectors::offsets::{sink_offset, sink_offset_text, sink_partition, sink_partition_text};
use crate::polling::LiveConnector;

/// One partition of any connector. The partition and its offsets are JSON, without secrets.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct OffsetMove {
    pub partition: String,
    pub before: Option<String>,
    pub after: Option<String>,
    /// For a sink, the start and the end of the log.
    pub log: Option<(i64, i64)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SinkRule {
    Earliest,
    Latest,
    TimeMs(i64),
    Offset(i64),
    Shift(i64),
}

impl OffsetMove {
    /// It is None unless it has the form of a sink's.
    fn of_sink(&self) -> Option<SinkOffsetMove> {
        let key = sink_partition(&self.partition)?;
        let offset =
            |text: &Option<String>| text.as_deref().map_or(Some(None), |text| sink_offset(text).map(Some));
        Some(SinkOffsetMove {
            topic: key.topic.to_string(),
            partition: key.partition,
            before: offset(&self.before)?,
            after: offset(&self.after)?,
            start: self.log.map(|(start, _)| start),
            end: self.log.map(|(_, end)| end),
        })
    }

    pub fn step(&self) -> Step {
        match self.of_sink() {
            Some(it) => Step::new(format!("{}-{}", it.topic, it.partition), it.before, it.after),
            None => Step::new(&self.partition, self.before.as_ref(), self.after.as_ref()),
        }
    }
}

impl SinkRule {
    pub fn of(to: &Target) -> Result<Self> {
        to.check_fields().map_err(Error::invalid)?;
        Ok(match to.kind {
            TargetType::Earliest => Self::Earliest,
            TargetType::Latest => Self::Latest,
            TargetType::Time => Self::TimeMs(timestamp_at_or_after(to.time.unwrap_or_default())),
            TargetType::Offset => Self::Offset(to.offset.unwrap_or_default()),
            TargetType::Shift => Self::Shift(to.by.unwrap_or_default()),
            TargetType::Group | TargetType::Offsets => {
                return Err(Error::invalid(
                    "to.type: for a connector it must be earliest, latest, time, offset or shift.",
                ));
            }
        })
    }

    /// The text completes "Move the connector …".
    pub fn describe(self) -> String {
        match self {
            Self::Earliest => "to the earliest offsets".into(),
            Self::Latest => "to the latest offsets".into(),
            Self::TimeMs(time) => format!("to {}", moment(time)),
            Self::Offset(offset) => format!("to offset {offset}"),
            Self::Shift(by @ ..0) => format!("back by {}", by.unsigned_abs()),
            Self::Shift(by) => format!("forward by {by}"),
        }
    }

    /// Works out an offset for every partition of the sink's topics. A shift leaves out those that have none now.
    pub async fn offsets(
        self,
        context: &Context,
        connector: &LiveConnector,
        current: &BTreeMap<String, String>,
        findings: &mut Findings,
    ) -> BTreeMap<String, Option<String>> {
        let Context { cluster, budget, .. } = context.renewed();
        let endpoints = &connector.endpoints;
        let mut names = BTreeSet::from_iter(endpoints.topics.iter().map(|topic| Arc::from(topic.as_str())));
        names.extend(
            current
                .keys()
                .filter(|_| endpoints.has_unknown_topics)
                .filter_map(|it| Some(sink_partition(it)?.topic)),
        );
        let (mut keys, mut unread) = (Vec::new(), Vec::new());
        for (name, found) in look_up_topics(&cluster.client, names, &budget).await {
            match found {
                Ok(topic) => keys.extend(topic.keys()),
                Err(cause) if cause.is_unknown_topic() => {}
                Err(cause) => unread.push((name.to_string(), cause)),
            }
        }
        // Connect's consumers read uncommitted records by default.
        let mut at_time = match self {
            Self::TimeMs(time) => {
                cluster.client.offsets_at_time(keys.clone(), time, Isolation::Uncommitted, &budget).await
            }
            _ => Default::default(),
        };
        let mut bounds = read_bounds(&cluster.client, &keys, &budget).await;
        let mut wanted = BTreeMap::new();
        for key in keys {
            let partition = sink_partition_text(&key);
            let offset = bounds.take_outcome(&key).and_then(|(start, end)| {
                Ok(match self {
                    Self::Earliest => Some(start),
                    Self::Latest => Some(end),
                    Self::TimeMs(_) => Some(at_time.take_outcome(&key)?.unwrap_or(end).clamp(start, end)),
                    Self::Offset(offset) => Some(offset),
                    Self::Shift(by) => current
                        .get(&partition)
                        .and_then(|it| sink_offset(it))
                        .map(|now| now.saturating_add(by)),
                })
            });
            match offset {
                Ok(Some(offset @ ..0)) => {
                    findings.block("out_of_range", format!("Out of range: offset {offset} on {key}."))
                }
                Ok(offset) => wanted.extend(offset.map(|offset| (partition, Some(sink_offset_text(offset))))),
                Err(cause) => unread.push((key.to_string(), cause)),
            }
        }
        findings.blockers.truncate(5);
        findings.block_unread("The offsets of some partitions", unread);
        wanted
    }
}

/// Reads the logs' bounds if Kafka answers, blocks offsets outside them, and says what is repeated and skipped.
pub(super) async fn judge(
    context: &Context,
    connector: &LiveConnector,
    is_local: bool,
    moves: &mut [OffsetMove],
    findings: &mut Findings,
) -> Result<()> {
    let keys = moves
        .iter()
        .map(|it| it.of_sink().map(|it| TopicPartition { topic: it.topic.into(), partition: it.partition }));
    let keys: Vec<_> = keys.collect::<Option<_>>().ok_or_else(|| {
        Error::invalid(r#"offsets: a sink's partition is like {"kafka_topic":"orders","kafka_partition":0}, and its offset like {"kafka_offset":4711}."#)
    })?;
    // Rights on a connector must not reveal the offsets of a topic that it has nothing to do with.
    let endpoints = &connector.endpoints;
    let is_own = |(key, planned): &(&TopicPartition, &OffsetMove)| {
        planned.before.is_some() || endpoints.topics.iter().any(|topic| **topic == *key.topic)
    };
    let (own, foreign): (Vec<_>, Vec<_>) = keys.iter().zip(&*moves).partition(is_own);
    if !foreign.is_empty() && !endpoints.has_unknown_topics {
        let topics = BTreeSet::from_iter(foreign.iter().map(|(key, _)| &key.topic));
        findings.block("not_its_topic", format!("The connector does not read {}.", listed(topics)));
    }
    let own = Vec::from_iter(own.into_iter().filter(|_| is_local).map(|(key, _)| key.clone()));
    let mut bounds = read_bounds(context.client(), &own, &context.renewed().budget).await;
    let mut outside = Vec::new();
    for (key, planned) in keys.iter().zip(&mut *moves) {
        let log = bounds.take_outcome(key);
        match (planned.after.as_deref().and_then(sink_offset), &log) {
            (Some(offset), Ok((start, end))) if !(*start..=*end).contains(&offset) => {
                outside.push(format!("offset {offset} on {key}, whose log runs from {start} to {end}"))
            }
            (Some(_), Err(cause)) if cause.is_unknown_topic() => {
                outside.push(format!("{key}, which does not exist"))
            }
            _ => {}
        }
        planned.log = log.ok();
    }
    if !outside.is_empty() {
        findings.block("out_of_range", format!("Out of range: {}.", listed(outside)));
    }
    note_figures(moves, start_of_sink(&connector.config), findings);
    Ok(())
}

fn note_figures(moves: &[OffsetMove], start: SinkStart, findings: &mut Findings) {
    let [repeated, skipped] = distances(moves, start);
    if moves.iter().any(|it| it.after.is_none()) {
        findings.note("starts_afresh", start.in_words());
    }
    if let Some(count) = repeated.value.filter(|count| *count > 0) {
        let message = format!(
            "When the connector is resumed, it writes up to {} records to its target again. The target gets \
             duplicates unless it overwrites by key.",
            grouped(count)
        );
        findings.note("writes_again", message);
    }
    if let Some(count) = skipped.value.filter(|count| *count > 0) {
        findings.note(
            "skips_records",
            format!(
                "Up to {} records are skipped, and never written to the connector's target.",
                grouped(count)
            ),
        );
    }
    if moves.iter().any(|it| it.log.is_none()) {
        let message = "The logs of some partitions could not be read, so their offsets are not checked, and \
                       more records may be written again or skipped.";
        findings.note("logs_unread", message);
    }
}

pub(super) fn add_figures(moves: &[OffsetMove], start: SinkStart, preview: &mut ConnectorPreview) {
    [preview.repeated, preview.skipped] = distances(moves, start).map(Some);
    preview.partitions = moves.iter().filter_map(OffsetMove::of_sink).collect();
    preview.partitions.sort_by(|a, b| (&a.topic, a.partition).cmp(&(&b.topic, b.partition)));
}

/// How many offsets it goes back over, and forward over.
fn distances(moves: &[OffsetMove], start: SinkStart) -> [Figure; 2] {
    let each = Vec::from_iter(moves.iter().filter_map(OffsetMove::of_sink).map(|it| {
        let position = |offset: Option<i64>| {
            let offset = offset.or(if start == SinkStart::End { it.end } else { it.start })?;
            Some(offset.max(it.start.unwrap_or(0)))
        };
        position(it.after)?.checked_sub(position(it.before)?)
    }));
    let unread = "The logs of some partitions could not be read.";
    let is_assumed =
        start == SinkStart::AsItsWorker && moves.iter().any(|it| it.before.is_none() || it.after.is_none());
    let assumption = is_assumed.then_some(start.in_words());
    [-1, 1].map(|direction: i64| {
        match each.iter().flatten().map(|by| (by * direction).max(0)).reduce(i64::saturating_add) {
            None if !each.is_empty() => Figure::unavailable(unread),
            total => Figure::exact(total.unwrap_or(0))
                .doubted(each.contains(&None).then_some(unread))
                .doubted(assumption),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn planned(before: Option<i64>, after: Option<i64>, log: Option<(i64, i64)>) -> OffsetMove {
        let partition = sink_partition_text(&TopicPartition { topic: "orders".into(), partition: 0 });
        OffsetMove {
            partition,
            before: before.map(sink_offset_text),
            after: after.map(sink_offset_text),
            log,
        }
    }

    #[test]
    fn only_retained_records_are_counted_as_repeated_or_skipped() {
        let log = Some((10, 100));
        let moves =
            [planned(Some(50), None, log), planned(Some(5), Some(30), log), planned(None, Some(100), log)];
        assert_eq!(distances(&moves, SinkStart::Start), [Figure::exact(40), Figure::exact(110)]);
        assert_eq!(distances(&moves, SinkStart::End), [Figure::exact(0), Figure::exact(70)]);
        let [repeated, _] = distances(&moves, SinkStart::AsItsWorker);
        assert_eq!((repeated.value, repeated.reason.is_some()), (Some(40), true));
    }

    #[test]
    fn a_reset_without_the_logs_bounds_has_no_figure() {
        assert_eq!(
            distances(&[planned(Some(50), None, None)], SinkStart::Start).map(|figure| figure.value),
            [None, None]
        );
    }
}
