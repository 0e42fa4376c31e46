//! What a rule's measure says of each of its subjects, as a pure function of an outlook.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_model::access::matches_any;
use weir_model::alerts::{AlertRuleDefinition, Measure};
use weir_model::status::GroupStatus;
use weir_protocol::{BrokerId, PartitionMetadata};

use crate::access::{Names, Reach};
use crate::links::Links;
use crate::monitoring::Outlook;
use crate::promises::LEAST_MEASURED;
use crate::sampling::Sample;
use crate::status::{self, Assessment, Timing};
use crate::topics::{TopicSnapshot, is_offline, is_under_replicated};
use crate::wording::{counted, grouped, listed, moment, roughly, sentence, shown};
use crate::{Scope, retention};

/// Beyond this an alert is only for those who see every topic.
const MOST_NAMES: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Subject {
    Cluster,
    Broker(BrokerId),
    Topic(String),
    Group(String),
}

/// An alert in words.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct About {
    pub title: String,
    pub detail: String,
    pub topic: Option<String>,
    /// Every name that it gives away.
    pub reach: Reach,
    pub link: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Level {
    /// There is nothing to measure, such as a risk where nothing is unread.
    Clear,
    /// In the measure's unit.
    Value(i64),
    /// It has been so since this time, or longer.
    Since(i64),
}

pub(super) struct Reading<'a> {
    pub subject: Subject,
    pub level: Level,
    /// False if what could not be read may be worse. Such a reading can raise an alert, and can't end one.
    pub is_whole: bool,
    /// Most readings are never put in words.
    pub about: Box<dyn Fn() -> About + 'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub outlook: &'a Outlook,
    pub links: Links<'a>,
    pub timing: Timing,
    /// Why the cluster has never been read.
    pub unsampled: &'a str,
}

struct Selection {
    groups: Names,
    topics: Names,
    except: Vec<String>,
}

impl Selection {
    fn has_topic(&self, name: &str) -> bool {
        self.topics.contains(name) && !matches_any(&self.except, name)
    }
}

impl<'a> Scene<'a> {
    /// None if the cluster does not answer, so that nothing can be said of any subject.
    pub fn read(self, rule: &'a AlertRuleDefinition) -> Option<Vec<Reading<'a>>> {
        if rule.measure == Measure::ClusterUnreachable {
            return Some(vec![self.reachability()]);
        }
        let sample = self.outlook.sample.as_deref().filter(|sample| sample.outage.is_none())?;
        let names = |patterns: &Option<Vec<String>>| {
            Names::matching(patterns.as_ref().map(|patterns| patterns.iter().collect()))
        };
        let selection = Selection {
            groups: names(&rule.groups),
            topics: names(&rule.topics),
            except: rule.except.clone().unwrap_or_default(),
        };
        let topics = || sample.topics.values().filter(|topic| selection.has_topic(&topic.metadata.name));
        let groups = || self.groups(sample, &selection);
        Some(match rule.measure {
            Measure::OpenTransaction => topics().map(|topic| self.open_transaction(topic)).collect(),
            Measure::UnderReplicated => {
                vec![self.partitions(topics(), "under-replicated", |_, partition| {
                    is_under_replicated(partition) || is_offline(partition)
                })]
            }
            Measure::Unwritable => {
                let reading =
                    self.partitions(topics(), "offline or below min.insync.replicas", |topic, partition| {
                        is_offline(partition) || topic.is_below_min_in_sync(partition)
                    });
                let is_unsure = |topic: &TopicSnapshot| {
                    topic.policy.min_in_sync.is_none() && topic.count(is_under_replicated) > 0
                };
                vec![Reading { is_whole: !topics().any(is_unsure), ..reading }]
            }
            Measure::DiskUsed | Measure::DiskTimeLeft => self.disks(sample, rule.measure),
            Measure::UnreachableBrokers => vec![self.brokers(sample)],
            Measure::UnreadableGroups => vec![self.unreadable(groups())],
            _ => groups().map(|(name, topics, is_read)| self.group(rule, name, topics, is_read)).collect(),
        })
    }

    /// Each with the topics that the rule is about, and whether its offsets were read.
    fn groups(
        self,
        sample: &'a Sample,
        selection: &Selection,
    ) -> impl Iterator<Item = (&'a Arc<str>, Vec<(&'a str, &'a Assessment)>, bool)> {
        let groups = sample
            .groups
            .iter()
            .filter(|(name, _)| selection.groups.contains(name) && !matches_any(&selection.except, name));
        groups.filter_map(move |(name, group)| {
            let topics =
                self.outlook.groups.get(name)?.topics.iter().filter(|(topic, _)| selection.has_topic(topic));
            let (topics, is_read) = (
                Vec::from_iter(topics.map(|(topic, assessment)| (&**topic, assessment))),
                group.offsets_failure.is_none(),
            );
            (!topics.is_empty() || !is_read).then_some((name, topics, is_read))
        })
    }

    fn group(
        self,
        rule: &'a AlertRuleDefinition,
        name: &'a str,
        topics: Vec<(&'a str, &'a Assessment)>,
        is_read: bool,
    ) -> Reading<'a> {
        let (at, each) = (self.outlook.at, || topics.iter().copied());
        let all = |test: fn(&Assessment) -> bool| {
            is_read && each().all(|(_, assessment)| assessment.is_whole && test(assessment))
        };
        let wanted = move |assessment: &'a Assessment| {
            assessment
                .findings
                .iter()
                .find(|(finding, _)| rule.statuses.iter().flatten().any(|status| *status == finding.status()))
        };
        let (level, worst, is_whole) = match rule.measure {
            Measure::Lag => {
                let sum = each().filter_map(|(_, assessment)| assessment.lag).reduce(i64::saturating_add);
                (
                    sum.map(Level::Value),
                    each().max_by_key(|(_, assessment)| assessment.lag),
                    all(|assessment| assessment.lag.is_some()),
                )
            }
            Measure::TimeLag => {
                let worst = each().max_by_key(|(_, assessment)| assessment.time_lag.value);
                (
                    worst.and_then(|(_, worst)| worst.time_lag.value).map(|ms| Level::Value(ms / 1000)),
                    worst,
                    all(|assessment| !assessment.is_time_lag_a_floor),
                )
            }
            Measure::Status => {
                let worst = each()
                    .filter_map(|topic| Some((wanted(topic.1)?.1, topic)))
                    .min_by_key(|(since, _)| *since);
                (
                    worst.map(|(since, _)| Level::Since(since)),
                    worst.map(|(_, topic)| topic),
                    all(|assessment| assessment.is_settled),
                )
            }
            _ => {
                let worst =
                    each().filter_map(|topic| Some((risk(topic.1)?, topic))).min_by_key(|(left, _)| *left);
                let is_whole = all(|assessment| {
                    assessment.time_to_loss.is_ok() && assessment.status() != GroupStatus::Unknown
                });
                (worst.map(|(left, _)| Level::Value(left / 1000)), worst.map(|(_, topic)| topic), is_whole)
            }
        };
        let about = move || {
            let Some((topic, assessment)) = worst else { return About::default() };
            let finding = wanted(assessment).unwrap_or(&assessment.findings[0]);
            let title = match (rule.measure, level) {
                (Measure::Lag, Some(Level::Value(lag))) => {
                    format!("{} is {} behind", shown(name), grouped(lag))
                }
                (Measure::TimeLag, Some(Level::Value(seconds))) => {
                    format!("{} is {} late", shown(name), roughly(seconds * 1000))
                }
                (Measure::RetentionRisk, Some(Level::Value(0))) => {
                    format!("{} is losing unread records", shown(name))
                }
                (Measure::RetentionRisk, Some(Level::Value(seconds))) => {
                    format!("{} may lose unread records in {}", shown(name), roughly(seconds * 1000))
                }
                _ => status::title(name, finding.0.status()),
            };
            // A sum gives away something of each of its parts.
            let named = Vec::from_iter(
                topics
                    .iter()
                    .map(|(name, _)| *name)
                    .filter(|other| rule.measure == Measure::Lag || *other == topic),
            );
            let reach = Reach { groups: vec![name.to_owned()], ..reach_of_topics(&named) };
            About {
                title,
                detail: assessment.evidence(finding, topic, at),
                topic: Some(topic.to_owned()),
                reach,
                link: self.links.group(name),
            }
        };
        Reading {
            subject: Subject::Group(name.to_owned()),
            level: level.unwrap_or(Level::Clear),
            is_whole,
            about: Box::new(about),
        }
    }

    fn unreadable(
        self,
        groups: impl Iterator<Item = (&'a Arc<str>, Vec<(&'a str, &'a Assessment)>, bool)>,
    ) -> Reading<'a> {
        let names = groups
            .filter(|(_, topics, is_read)| {
                !is_read || topics.iter().any(|(_, assessment)| !assessment.is_whole)
            })
            .map(|(name, ..)| name);
        let names = Vec::from_iter(names);
        self.of_cluster(names.len(), move || About {
            title: format!("The lag of {} can't be read", counted(names.len(), "group")),
            detail: format!("No other alert can fire for {}.", listed(names.iter().map(|name| shown(name)))),
            reach: Reach::everything(),
            link: self.links.to("/groups?status=unknown"),
            topic: None,
        })
    }

    fn open_transaction(self, topic: &'a TopicSnapshot) -> Reading<'a> {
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
    fn partitions(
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

    fn disks(self, sample: &'a Sample, measure: Measure) -> Vec<Reading<'a>> {
        let (at, disks) =
            (self.outlook.at, retention::disks(sample, self.outlook, &Scope::everything(), None));
        let readings = disks.chunk_by(|a, b| a.broker == b.broker).map(|disks| {
            let is_measured = |disk: &&retention::Disk| measure == Measure::DiskUsed || disk.measured_ms >= LEAST_MEASURED;
            let each = || disks.iter().filter(is_measured).filter_map(|disk| Some((disk.fullness()?, disk.full_in, &disk.dir.ok()?.path)));
            let worst = match measure {
                Measure::DiskUsed => each().map(|(percent, _, path)| (percent, path)).max(),
                _ => each().filter_map(|(_, full_in, path)| Some((full_in? / 1000, path))).min(),
            };
            let broker = disks[0].broker;
            let about = move || {
                let Some((value, path)) = worst else { return About::default() };
                let (title, detail, reach) = match measure {
                    Measure::DiskUsed => (format!("A disk of broker {broker} is {value}% full"), format!("It is the volume of {path}."), Reach::default()),
                    _ => (
                        format!("A disk of broker {broker} is full in about {}", roughly(value * 1000)),
                        format!("At the measured throughput, {path} is full on {:.10}, before retention stops its logs.", moment(at + value * 1000)),
                        Reach::everything(),
                    ),
                };
                About { title, detail, reach, link: self.links.to("/capacity"), topic: None }
            };
            let level = worst.map_or(Level::Clear, |(value, _)| Level::Value(value));
            Reading { subject: Subject::Broker(broker), level, is_whole: each().count() == disks.len(), about: Box::new(about) }
        });
        readings.collect()
    }

    fn brokers(self, sample: &'a Sample) -> Reading<'a> {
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

    fn reachability(self) -> Reading<'a> {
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

    fn of_cluster(self, count: usize, about: impl Fn() -> About + 'a) -> Reading<'a> {
        Reading {
            subject: Subject::Cluster,
            level: Level::Value(count as i64),
            is_whole: true,
            about: Box::new(about),
        }
    }
}

/// On a topic with a short retention even a prompt group has little time, so one that keeps up is at risk only once
/// it has used half of it.
fn risk(assessment: &Assessment) -> Option<i64> {
    let left = assessment.time_to_loss.ok()??;
    (assessment.status() > GroupStatus::Unknown || assessment.time_lag.value > Some(left)).then_some(left)
}

fn reach_of_topics(names: &[&str]) -> Reach {
    match names.len() > MOST_NAMES {
        true => Reach { topic_prefixes: vec![String::new()], ..Reach::default() },
        false => Reach { topics: names.iter().map(|name| (*name).to_owned()).collect(), ..Reach::default() },
    }
}
