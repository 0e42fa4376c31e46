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
            let Some((partition, hold)) = lasting else { return About::default() };
            About {
                title: format!("A transaction holds back the readers of {name}"),
                detail: format!(
                    "It has been open on partition {partition} for {}, from offset {}.",
                    hold.age_in_words(at),
                    hold.offset
                ),
                topic: Some(name.to_owned()),
                reach: reach_of_topics(&[name]),
                link: self.links.topic(name, "/promises"),
            }
        };
        Reading {
            subject: Subject::Topic(name.to_owned()),
            level: lasting.map_or(Level::Clear, |(_, hold)| Level::Since(hold.since)),
            is_whole: is_checked && oldest.is_none_or(|(_, hold)| !hold.predates_watch),
            about: Box::new(about),
        }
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
            title: format!(
                "{} {} {condition}",
                counted(count, "partition"),
                if count == 1 { "is" } else { "are" }
            ),
            detail: format!("In {}.", listed(&names)),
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
                let Some((value, path)) = worst else { return About::default() };
                let about = About { link: self.links.to("/capacity"), ..About::default() };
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
            Reading {
                subject: Subject::Broker(broker),
                level,
                is_whole: each().count() == disks.len(),
                about: Box::new(about),
            }
        });
        readings.collect()
    }

    pub(super) fn brokers(self, sample: &'a Sample) -> Reading<'a> {
        let causes = Vec::from_iter(sample.brokers.iter().filter_map(|broker| broker.probe.as_ref().err()));
        self.of_cluster(causes.len(), move || About {
            title: format!(
                "{} {} not answer",
                counted(causes.len(), "broker"),
                if causes.len() == 1 { "does" } else { "do" }
            ),
            detail: sentence(listed(&causes)),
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
        self.of_cluster(usize::from(cause.is_some()), move || About {
            title: format!("The cluster {} does not answer", self.links.0),
            detail: format!(
                "{} No other alert can fire or recover until it does.",
                cause.as_deref().unwrap_or_default()
            ),
            link: self.links.to(""),
            ..About::default()
        })
    }
}
