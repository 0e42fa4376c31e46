//! What subjects measure for alert rules.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use weir_base::access::{NameSet, ResourceNames};
use weir_cluster::clusters::Cluster;
use weir_model::access::matches_any;
use weir_model::alerts::{AlertRuleDefinition, Measure};
use weir_protocol::BrokerId;

use crate::service::Alerts;

/// An alert about more topics than this is shown only to users who may see every topic.
const MAX_TOPIC_NAMES: usize = 200;
const CONNECT: &str = "connect";
const CONNECTOR: &str = "connector";

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AlertSubject {
    Cluster,
    Broker(BrokerId),
    Topic(String),
    Group(String),
    /// Anything else, as entries from a kind of name to the name.
    #[serde(untagged)]
    Named(std::collections::BTreeMap<String, String>),
}

impl AlertSubject {
    /// `kind` is stored with the alert, so it must never change.
    pub fn named(kind: &str, name: &str) -> Self {
        Self::Named([(kind.to_owned(), name.to_owned())].into())
    }

    pub fn connect_cluster(name: &str) -> Self {
        Self::named(CONNECT, name)
    }

    pub fn connector(connect: &str, name: &str) -> Self {
        Self::Named(
            [(CONNECT.to_owned(), connect.to_owned()), (CONNECTOR.to_owned(), name.to_owned())].into(),
        )
    }

    /// The Connect cluster itself, or the one that the connector runs in.
    pub fn connect_name(&self) -> Option<&str> {
        self.name_of(CONNECT)
    }

    pub fn connector_name(&self) -> Option<&str> {
        self.name_of(CONNECTOR)
    }

    pub(crate) fn name_of(&self, kind: &str) -> Option<&str> {
        if let Self::Named(names) = self { names.get(kind).map(String::as_str) } else { None }
    }
}

/// A subject's measures. Each source is read apart from the others, so one that is down does not stop the rest.
pub trait MeasureSource: Send + Sync {
    fn measures(&self) -> &'static [Measure];

    fn built_in_rules(&self) -> Vec<(&'static str, AlertRuleDefinition)>;

    /// Takes what is known of the cluster now, without waiting for anything. `at` is the time of the evaluation.
    fn read(&self, cluster: &Arc<Cluster>, at: i64) -> Box<dyn Readings>;
}

/// What one source knew of one cluster at one moment.
pub trait Readings: Send + Sync {
    /// Returns None if nothing can be measured at the moment. The rule's open alerts then stay open.
    fn measure<'a>(
        &'a self,
        rule: &'a AlertRuleDefinition,
        selection: &RuleSelection,
    ) -> Option<Vec<Measurement<'a>>>;

    /// Whether this subject may still exist although it was not measured.
    fn may_have_missed(&self, _subject: &AlertSubject) -> bool {
        false
    }

    /// Sentences on what surrounds the trouble of a group, which has lasted since `started_at`. They must reveal no
    /// other group or topic. None means that they can't be read now.
    fn circumstances<'a>(
        &'a self,
        _group: &'a str,
        _topic: &'a str,
        _started_at: i64,
    ) -> BoxFuture<'a, Option<Vec<String>>> {
        Box::pin(async { Some(Vec::new()) })
    }
}

/// The readings of every source, taken together.
pub struct ClusterReadings {
    pub(crate) at: i64,
    sources: Vec<(&'static [Measure], Box<dyn Readings>)>,
}

impl ClusterReadings {
    pub fn take(service: &Alerts, cluster: &Arc<Cluster>, at: i64) -> Self {
        let sources =
            service.measure_sources.iter().map(|source| (source.measures(), source.read(cluster, at)));
        Self { at, sources: sources.collect() }
    }

    pub(crate) fn of(&self, measure: Measure) -> Option<&dyn Readings> {
        self.sources.iter().find(|(measures, _)| measures.contains(&measure)).map(|(_, readings)| &**readings)
    }
}

/// The text and the link that users see for an alert.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AlertDescription {
    pub title: String,
    pub detail: String,
    pub topic: Option<String>,
    /// Every name that the description reveals, for access control.
    #[serde(rename = "reach")]
    pub affected_names: ResourceNames,
    pub link: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MeasuredLevel {
    /// There is nothing to measure, such as a risk where nothing is unread.
    Clear,
    /// A value in the measure's unit.
    Value(i64),
    /// The condition has held since this time, or longer.
    Since(i64),
}

pub struct Measurement<'a> {
    pub subject: AlertSubject,
    pub level: MeasuredLevel,
    /// False if the part that could not be read may be worse. An incomplete measurement can raise an alert,
    /// but can't end one.
    pub is_complete: bool,
    /// The harm is done, so the alert fires without waiting for the rule's duration.
    pub is_irreversible: bool,
    /// A group's problems, worst first, whether or not the measure counts them.
    pub problems: Vec<GroupProblem<'a>>,
    /// This is lazy, because most measurements are never described. For a group it describes the given topic,
    /// or else the worst one.
    pub describe: Describe<'a>,
}

type Describe<'a> = Box<dyn Fn(Option<&str>) -> AlertDescription + 'a>;

pub struct GroupProblem<'a> {
    pub topic: &'a str,
    /// None if the start is not known, or if the problem says nothing about the group's other topics.
    pub since: Option<i64>,
}

impl<'a> Measurement<'a> {
    pub fn new(
        subject: AlertSubject,
        level: MeasuredLevel,
        is_complete: bool,
        describe: impl Fn() -> AlertDescription + 'a,
    ) -> Self {
        Self {
            subject,
            level,
            is_complete,
            is_irreversible: false,
            problems: Vec::new(),
            describe: Box::new(move |_| describe()),
        }
    }
}

/// The names that a rule applies to.
pub struct RuleSelection {
    groups: NameSet,
    topics: NameSet,
    connectors: NameSet,
    except: Vec<String>,
}

impl RuleSelection {
    pub(crate) fn of(rule: &AlertRuleDefinition) -> Self {
        let names = |patterns: &Option<Vec<String>>| {
            NameSet::matching(patterns.as_ref().map(|patterns| patterns.iter().collect()))
        };
        Self {
            groups: names(&rule.groups),
            topics: names(&rule.topics),
            connectors: names(&rule.connectors),
            except: rule.except.clone().unwrap_or_default(),
        }
    }

    pub fn has_group(&self, name: &str) -> bool {
        self.groups.contains(name) && !matches_any(&self.except, name)
    }

    pub fn has_topic(&self, name: &str) -> bool {
        self.topics.contains(name) && !matches_any(&self.except, name)
    }

    pub fn has_connector(&self, name: &str) -> bool {
        self.connectors.contains(name) && !matches_any(&self.except, name)
    }
}

pub fn topic_names(names: &[&str]) -> ResourceNames {
    match names.len() > MAX_TOPIC_NAMES {
        true => ResourceNames { topic_prefixes: vec![String::new()], ..ResourceNames::default() },
        false => ResourceNames {
            topics: names.iter().map(|name| (*name).to_owned()).collect(),
            ..ResourceNames::default()
        },
    }
}
