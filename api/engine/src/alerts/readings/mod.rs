//! What a rule's measure says of each of its subjects, as a pure function of an outlook.

mod cluster;
mod groups;
mod sources;

use serde::{Deserialize, Serialize};
use weir_model::access::matches_any;
use weir_model::alerts::{AlertRuleDefinition, Measure};
use weir_protocol::BrokerId;

use crate::access::{Names, Reach};
use crate::links::Links;
use crate::monitoring::Outlook;
use crate::sources::{Definition, Standing};
use crate::status::Timing;
use crate::topics::{TopicSnapshot, is_offline, is_under_replicated};

/// Beyond this an alert is only for those who see every topic.
const MOST_NAMES: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Subject {
    Cluster,
    Broker(BrokerId),
    Topic(String),
    Group(String),
    Source(String),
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
    /// The harm is done, so there is no use in waiting to see whether it lasts.
    pub is_final: bool,
    /// What is wrong with a group, whether or not the measure counts it, worst first.
    pub troubles: Vec<Trouble<'a>>,
    /// Most readings are never put in words. A group's are about the given topic, or else about its worst.
    pub about: Wording<'a>,
}

type Wording<'a> = Box<dyn Fn(Option<&str>) -> About + 'a>;

pub(super) struct Trouble<'a> {
    pub topic: &'a str,
    /// None if it is not known, or says nothing of the group's other topics.
    pub since: Option<i64>,
}

impl<'a> Reading<'a> {
    pub fn new(subject: Subject, level: Level, is_whole: bool, about: impl Fn() -> About + 'a) -> Self {
        Self {
            subject,
            level,
            is_whole,
            is_final: false,
            troubles: Vec::new(),
            about: Box::new(move |_| about()),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub outlook: &'a Outlook,
    pub links: Links<'a>,
    pub timing: Timing,
    /// Why the cluster has never been read.
    pub unsampled: &'a str,
    pub sources: &'a [(&'a Definition, Standing)],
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
        let names = |patterns: &Option<Vec<String>>| {
            Names::matching(patterns.as_ref().map(|patterns| patterns.iter().collect()))
        };
        let selection = Selection {
            groups: names(&rule.groups),
            topics: names(&rule.topics),
            except: rule.except.clone().unwrap_or_default(),
        };
        if rule.measure == Measure::SourceLosses {
            let selected = self.sources.iter().filter(|(source, _)| selection.has_topic(&source.topic));
            return Some(selected.map(|(source, standing)| self.losses(source, standing)).collect());
        }
        let sample = self.outlook.sample.as_deref().filter(|sample| sample.outage.is_none())?;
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

    fn of_cluster(self, count: usize, about: impl Fn() -> About + 'a) -> Reading<'a> {
        Reading::new(Subject::Cluster, Level::Value(count as i64), true, about)
    }
}

fn reach_of_topics(names: &[&str]) -> Reach {
    match names.len() > MOST_NAMES {
        true => Reach { topic_prefixes: vec![String::new()], ..Reach::default() },
        false => Reach { topics: names.iter().map(|name| (*name).to_owned()).collect(), ..Reach::default() },
    }
}
