//! Finds the schemas that are new in a topic's records, by reading a few of its latest ones in turn.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::ControlFlow;
use std::sync::Arc;

use futures_util::future::join_all;
use weir_base::time::millis;
use weir_base::wording::shown;
use weir_cluster::reading::{PartitionReader, Range, VisitedRecord, read_all};
use weir_cluster::samples::TopicSnapshot;
use weir_formats::decoding::{schema_id_of, schema_registry};
use weir_formats::schemas::{Registry, SchemaError, SchemaId};
use weir_model::records::RecordPart;
use weir_model::timeline::EventKind;

use super::baseline::Part;
use super::pacing::{PAUSE_AFTER_REFUSAL, is_refusal};
use super::watcher::Look;
use crate::event::{Event, Subject};

const MIN_TOPICS_PER_ROUND: usize = 10;
const MAX_TOPICS_PER_ROUND: usize = 50;
const MAX_ROUNDS_PER_TURN: usize = 8;
const PARTITIONS_PER_TOPIC: usize = 3;
const OFFSETS_PER_PARTITION: i64 = 20;
const MAX_BYTES_PER_TOPIC: usize = 1 << 20;
/// Bytes that only look as if they had an id give a new one with each record.
const MAX_IDS_PER_TOPIC: usize = 200;
const MAX_NEW_IDS: usize = 5;

pub(super) struct SchemaWatch {
    /// The ids that have been seen in each topic.
    pub known: Part<BTreeMap<String, BTreeSet<SchemaId>>>,
    visits: HashMap<Arc<str>, Visit>,
}

#[derive(Default)]
struct Visit {
    at: i64,
    /// When it last had no records that had not been looked at.
    caught_up_at: Option<i64>,
    /// How far each partition has been looked at.
    ends: Vec<i64>,
}

impl Visit {
    /// The latest records of the partitions that have got most since they were last looked at.
    fn unread(&self, topic: &TopicSnapshot) -> Vec<Range> {
        let mut ranges =
            Vec::from_iter(topic.partitions().enumerate().filter_map(|(index, (partition, log))| {
                let (start, end) = (*log.start.as_ref().ok()?, *log.end.as_ref().ok()?);
                Range::new(
                    partition.partition,
                    self.ends.get(index).map_or(start, |seen| start.max(*seen)),
                    end,
                )
            }));
        ranges.sort_unstable_by_key(|range| range.low - range.high);
        ranges.truncate(PARTITIONS_PER_TOPIC);
        ranges.iter_mut().for_each(|range| range.low = range.low.max(range.high - OFFSETS_PER_PARTITION));
        ranges
    }
}

impl SchemaWatch {
    pub fn new() -> Self {
        Self { known: Part::empty("schemas"), visits: HashMap::new() }
    }

    pub async fn look(&mut self, look: &Look<'_>) -> Vec<Event> {
        let Some(registry) = schema_registry(look.cluster) else { return Vec::new() };
        let due = self.topics_due(look);
        let reads =
            due.iter().map(|topic| read_ids(look, topic, self.visits[&topic.metadata.name].unread(topic)));
        let mut events = Vec::new();
        for (topic, read) in due.iter().zip(join_all(Vec::from_iter(reads)).await) {
            let name = &topic.metadata.name;
            let visit = self.visits.entry(name.clone()).or_default();
            visit.at =
                look.now + if read.as_ref().is_err_and(is_refusal) { millis(PAUSE_AFTER_REFUSAL) } else { 0 };
            let Ok(found) = read else { continue };
            let Some(known) = self.known.get().and_then(|known| known.get(&**name)) else {
                self.known.edit().insert(name.to_string(), found.into_keys().collect());
                continue;
            };
            let room = MAX_IDS_PER_TOPIC.saturating_sub(known.len()).min(MAX_NEW_IDS);
            let new = Vec::from_iter(found.into_iter().filter(|(id, _)| !known.contains(id)).take(room));
            let lookups = join_all(Vec::from_iter(
                new.iter().map(|(id, part)| appearance(&registry, name, *id, *part)),
            ));
            let Ok(Ok(appearances)) = tokio::time::timeout(look.budget.remaining(), lookups)
                .await
                .map(|answers| answers.into_iter().collect::<Result<Vec<_>, _>>())
            else {
                continue;
            };
            let since = visit.caught_up_at.replace(look.sample.taken_at.timestamp_millis());
            events.extend(appearances.into_iter().flatten().map(|event| Event { since, ..event }));
            for (id, _) in new {
                self.known.edit().entry(name.to_string()).or_default().insert(id);
            }
            visit.ends = topic.logs.iter().map(|log| log.end.clone().unwrap_or(0)).collect();
        }
        events
    }

    fn topics_due<'a>(&mut self, look: &Look<'a>) -> Vec<&'a TopicSnapshot> {
        let topics = &look.sample.topics;
        let is_kept = |name: &str| {
            let topic = topics.get(name);
            let before = look.earlier.and_then(|sample| sample.topics.get(name));
            topic.is_some_and(|topic| before.is_none_or(|before| before.metadata.id == topic.metadata.id))
        };
        self.visits.retain(|name, _| is_kept(name));
        if self.known.get().is_some_and(|known| !known.keys().all(|name| is_kept(name))) {
            self.known.edit().retain(|name, _| is_kept(name));
        }
        let mut due = Vec::new();
        for (name, topic) in topics.iter().filter(|(_, topic)| !topic.metadata.internal) {
            let is_empty = topic.logs.iter().all(|log| log.end.is_ok() && log.start == log.end);
            if is_empty && !self.known.get().is_some_and(|known| known.contains_key(&**name)) {
                self.known.edit().insert(name.to_string(), BTreeSet::new());
            }
            let visit = self.visits.entry(name.clone()).or_default();
            if visit.unread(topic).is_empty() {
                visit.caught_up_at = Some(look.sample.taken_at.timestamp_millis());
            } else if visit.at <= look.now {
                due.push((visit.at, topic));
            }
        }
        due.sort_by_key(|(at, _)| *at);
        let count = (due.len() / MAX_ROUNDS_PER_TURN).clamp(MIN_TOPICS_PER_ROUND, MAX_TOPICS_PER_ROUND);
        due.into_iter().take(count).map(|(_, topic)| topic).collect()
    }
}

async fn read_ids(
    look: &Look<'_>,
    topic: &TopicSnapshot,
    ranges: Vec<Range>,
) -> weir_protocol::Result<BTreeMap<SchemaId, RecordPart>> {
    let mut found = BTreeMap::new();
    let mut take = |visited: &VisitedRecord| {
        for part in [RecordPart::Key, RecordPart::Value] {
            found.extend(schema_id_of(part, visited.record, false).map(|id| (id, part)));
        }
        ControlFlow::Continue(())
    };
    let readers = ranges.into_iter().map(PartitionReader::of).collect();
    let report =
        read_all(look.cluster, &topic.metadata, readers, MAX_BYTES_PER_TOPIC, &mut take, &look.budget).await;
    report.failures.into_iter().next().filter(|_| found.is_empty()).map_or(Ok(found), |(_, cause)| Err(cause))
}

/// There is no event for an id that the registry does not know, since the record may only look as if it had one.
async fn appearance(
    registry: &Registry,
    topic: &str,
    id: SchemaId,
    part: RecordPart,
) -> Result<Option<Event>, SchemaError> {
    let own_subject = format!("{topic}-{}", part.as_str());
    let versions = registry.versions_with(id, &own_subject).await?;
    let usage = versions.iter().find(|usage| usage.subject == own_subject).or(versions.first());
    let (subject, schema) = match usage.and_then(|usage| Some((&usage.subject, usage.version?))) {
        Some((subject, version)) => {
            (subject.clone(), format!("version {version} of {} ({id})", shown(subject)))
        }
        None => match registry.schema(id, &own_subject).await {
            Ok(_) => (own_subject, id.to_string()),
            Err(outage @ SchemaError::Unavailable(_)) => return Err(outage),
            Err(_) => return Ok(None),
        },
    };
    let what = format!("A new schema appeared in the records of {topic}");
    Ok(Some(
        Event::new(EventKind::SchemaAppeared, Subject::Schema { topic: topic.into(), subject }, None, what)
            .with_detail(schema),
    ))
}
