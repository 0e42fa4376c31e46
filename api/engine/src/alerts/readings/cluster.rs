//! Measures of partitions, disks and brokers.

use weir_model::alerts::Measure;
use weir_protocol::PartitionMetadata;

use super::{About, Level, Reading, Scene, Subject, reach_of_topics};
use crate::access::Reach;
use crate::promises::LEAST_MEASURED;
use crate::sampling::Sample;
use crate::topics::TopicSnapshot;
use crate::wording::{counted, listed, moment, roughly, sentence};
use crate::{Scope, retention};

impl<'a> Scene<'a> {
    pub(super) fn open_transaction(self, topic: &'a TopicSnapshot) -> Reading<'a> {
        let (name, at, flow) = (&*topic.metadata.name, self.outlook.at, self.outlook.flow_of(topic));
        let oldest = flow.and_then(|flow| flow.oldest_hold());
        let lasting = oldest.filter(|(_, hold)| hold.has_lasted(at, self.timing));
        let is_checked = flow.is_some_and(|flow| {
            topic
                .logs
                .iter()
                .zip(&flow.parts)
                .all(|(log, part)| log.end.is_ok() && part.checked_at_end == log.end.clone().ok())
        });
        let about = move || {
            let (title, detail) = match lasting {
                Some((partition, hold)) => (
                    format!("A transaction holds back the readers of {name}"),
                    format!(
                        "It has been open on partition {partition} for {}, from offset {}.",
                        hold.age_in_words(at),
                        hold.offset
                    ),
                ),
                None => (
                    format!("No transaction holds back the readers of {name}"),
                    "The one that did has ended.".into(),
                ),
            };
            About {
                title,
                detail,
                topic: Some(name.to_owned()),
                reach: reach_of_topics(&[name]),
                link: self.links.topic(name, "/promises"),
            }
        };
        let level = lasting.map_or(Level::Clear, |(_, hold)| Level::Since(hold.since));
        let is_whole = is_checked && oldest.is_none_or(|(_, hold)| !hold.predates_watch);
        Reading::new(Subject::Topic(name.to_owned()), level, is_whole, about)
    }

    /// One alert for all topics, since one broker's failure touches them all.
    pub(super) fn partitions(
        self,
        topics: impl Iterator<Item = &'a TopicSnapshot>,
        condition: &'a str,
        test: fn(&TopicSnapshot, &PartitionMetadata) -> bool,
    ) -> Reading<'a> {
        let counts =
            topics.map(|topic| (&*topic.metadata.name, topic.count(|partition| test(topic, partition))));
        let (names, counts): (Vec<_>, Vec<_>) = counts.filter(|(_, count)| *count > 0).unzip();
        let count = counts.into_iter().sum();
        self.of_cluster(count, move || About {
            title: match count {
                0 => format!("No partition is {condition}"),
                1 => format!("1 partition is {condition}"),
                _ => format!("{count} partitions are {condition}"),
            },
            detail: if count == 0 {
                "That holds for every topic of the rule.".into()
            } else {
                format!("In {}.", listed(&names))
            },
            reach: reach_of_topics(&names),
            link: self.links.to("/promises"),
            topic: None,
        })
    }

    pub(super) fn disks(self, sample: &'a Sample, measure: Measure) -> Vec<Reading<'a>> {
        let (at, disks) =
            (self.outlook.at, retention::disks(sample, self.outlook, &Scope::everything(), None));
        let readings = disks.chunk_by(|a, b| a.broker == b.broker).map(|disks| {
            let is_measured =
                |disk: &&retention::Disk| measure == Measure::DiskUsed || disk.measured_ms >= LEAST_MEASURED;
            let each = || {
                disks
                    .iter()
                    .filter(is_measured)
                    .filter_map(|disk| Some((disk.fullness()?, disk.full_in, &disk.dir.ok()?.path)))
            };
            let worst = match measure {
                Measure::DiskUsed => each().map(|(percent, _, path)| (percent, path)).max(),
                _ => each().filter_map(|(_, full_in, path)| Some((full_in? / 1000, path))).min(),
            };
            let broker = disks[0].broker;
            let about = move || {
                let about = About { link: self.links.to("/capacity"), ..About::default() };
                let Some((value, path)) = worst else {
                    let title = format!("No disk of broker {broker} is filling");
                    return About {
                        title,
                        detail: "At the measured throughput, none is full within a year.".into(),
                        ..about
                    };
                };
                if measure == Measure::DiskUsed {
                    let title = format!("A disk of broker {broker} is {value}% full");
                    return About { title, detail: format!("It is the volume of {path}."), ..about };
                }
                let (left, day) = (roughly(value * 1000), moment(at + value * 1000));
                About {
                    title: format!("A disk of broker {broker} is full in about {left}"),
                    detail: format!(
                        "At the measured throughput, {path} is full on {day:.10}, before retention stops \
                         its logs."
                    ),
                    reach: Reach::everything(),
                    ..about
                }
            };
            let level = worst.map_or(Level::Clear, |(value, _)| Level::Value(value));
            Reading::new(Subject::Broker(broker), level, each().count() == disks.len(), about)
        });
        readings.collect()
    }

    pub(super) fn brokers(self, sample: &'a Sample) -> Reading<'a> {
        let causes = Vec::from_iter(sample.brokers.iter().filter_map(|broker| broker.probe.as_ref().err()));
        self.of_cluster(causes.len(), move || About {
            title: match causes.len() {
                0 => "Every broker answers".into(),
                1 => "1 broker does not answer".into(),
                count => format!("{count} brokers do not answer"),
            },
            detail: match causes.len() {
                0 => format!("Weir reaches {}.", counted(sample.brokers.len(), "broker")),
                _ => sentence(listed(&causes)),
            },
            link: self.links.to("/brokers"),
            ..About::default()
        })
    }

    pub(super) fn reachability(self) -> Reading<'a> {
        let cause = self
            .outlook
            .sample
            .as_ref()
            .map_or(Some(self.unsampled.to_owned()), |sample| sample.outage.as_ref().map(sentence));
        self.of_cluster(usize::from(cause.is_some()), move || {
            let (state, detail) = match &cause {
                Some(cause) => {
                    ("does not answer", format!("{cause} No other alert can fire or recover until it does."))
                }
                None => ("answers", "Its other alerts can fire and recover again.".into()),
            };
            About {
                title: format!("The cluster {} {state}", self.links.0),
                detail,
                link: self.links.to(""),
                ..About::default()
            }
        })
    }
}
