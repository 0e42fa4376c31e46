//! Which alerts a silence matches, and what it would match now.

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::wording::{listed, quoted};
use weir_base::{Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::could_be_topic_name;
use weir_model::Notice;
use weir_model::access::matches;
use weir_model::alerts::{Measure, MeasureTarget, SilenceMatches, SilenceQuery};

use crate::lifecycle::StoredAlert;
use crate::service::{self, Alerts};

const MAX_ALERTS_SHOWN: usize = 20;

/// The rule, the group and the topic are patterns.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct SilenceSelector {
    pub rule: Option<String>,
    pub group: Option<String>,
    pub topic: Option<String>,
    pub broker: Option<i32>,
}

impl SilenceSelector {
    pub fn checked(SilenceQuery { rule, group, topic, broker }: SilenceQuery) -> Result<Self> {
        if group.as_ref().is_some_and(|group| group.len() > i16::MAX as usize) {
            return Err(Error::invalid("group: it is longer than Kafka allows a group's name to be."));
        }
        if topic.as_ref().is_some_and(|topic| !could_be_topic_name(topic)) {
            return Err(Error::invalid("topic: give a name or a pattern of 1 to 249 bytes."));
        }
        Ok(Self { rule, group, topic, broker })
    }

    /// A group's alert names whichever topic is worst at the moment, so a silence of that group matches on
    /// any topic that the alert has named. A silence of a topic alone must not hold back an alert that has
    /// moved to another topic.
    pub fn matches(&self, alert: &StoredAlert) -> bool {
        let mut topics = alert.topics().take(if self.group.is_some() { usize::MAX } else { 1 });
        self.rule.as_ref().is_none_or(|rule| matches(rule, &alert.rule))
            && self.group.as_ref().is_none_or(|group| alert.group().is_some_and(|name| matches(group, name)))
            && self.topic.as_ref().is_none_or(|topic| topics.any(|name| matches(topic, name)))
            && self.broker.is_none_or(|broker| Some(broker) == alert.broker())
    }

    /// A pattern is checked as if it were a name: a grant that matches its text, stars included, matches
    /// every name that the pattern does. A topic's silence covers every group on it, which the topic's owner
    /// may not be able to see.
    pub fn affected_names(&self) -> ResourceNames {
        match (&self.group, &self.topic) {
            (None, None) => ResourceNames::everything(),
            (None, Some(topic)) => ResourceNames {
                topics: vec![topic.clone()],
                group_prefixes: vec![String::new()],
                ..ResourceNames::default()
            },
            (group, topic) => ResourceNames::of(group.as_deref(), topic.as_slice()),
        }
    }

    /// Returns text such as `every alert`, or `the alerts of the rule "a" and the group "b"`.
    pub fn in_words(&self) -> String {
        let names = [("rule", &self.rule), ("group", &self.group), ("topic", &self.topic)];
        let names = names
            .into_iter()
            .filter_map(|(noun, name)| Some(format!("the {noun} {}", quoted(name.as_ref()?))));
        match listed(names.chain(self.broker.map(|id| format!("broker {id}")))) {
            names if names.is_empty() => "every alert".into(),
            names => format!("the alerts of {names}"),
        }
    }

    /// Whether alerts on this measure have every kind of name that the selector gives.
    fn can_match(&self, measure: Measure) -> bool {
        let target = measure.target();
        (self.group.is_none() || target == MeasureTarget::EachGroup)
            && (self.topic.is_none() || matches!(target, MeasureTarget::EachGroup | MeasureTarget::EachTopic))
            && (self.broker.is_none() || target == MeasureTarget::EachBroker)
    }

    /// `open` are the alerts that the caller may see.
    pub fn matches_now(
        &self,
        open: &[StoredAlert],
        service: &Alerts,
        cluster: &Cluster,
        scope: &Scope,
    ) -> SilenceMatches {
        let sample = cluster.latest_sample();
        let definitions = service.instance.definition_cache.latest();
        let group_count = sample.as_ref().zip(self.group.as_ref()).map(|(sample, pattern)| {
            sample.visible_groups(scope).filter(|group| matches(pattern, &group.listing.name)).count() as i64
        });
        let topic_count = sample.as_ref().zip(self.topic.as_ref()).map(|(sample, pattern)| {
            sample.visible_topics(scope).filter(|topic| matches(pattern, &topic.metadata.name)).count() as i64
        });
        let none_named = |noun: &str, pattern: &Option<String>| {
            format!(
                "No {noun} matches {} now. Check its name.",
                quoted(pattern.as_deref().unwrap_or_default())
            )
        };
        let mut rules = service.rules(&definitions);
        rules.retain(|name, _| self.rule.as_ref().is_none_or(|pattern| matches(pattern, name)));
        let unmatchable = match () {
            _ if rules.is_empty() => Some(none_named("rule", &self.rule)),
            _ if group_count == Some(0) => Some(none_named("group", &self.group)),
            _ if topic_count == Some(0) => Some(none_named("topic", &self.topic)),
            _ if rules.values().all(|(_, rule)| !self.can_match(rule.measure)) => {
                Some("No alert has all of these names at once. Leave one out.".into())
            }
            _ => (sample.zip(self.broker))
                .filter(|(sample, id)| sample.broker(*id).is_err())
                .map(|(_, id)| format!("There is no broker {id}.")),
        };
        let matching = Vec::from_iter(open.iter().filter(|alert| self.matches(alert)));
        SilenceMatches {
            alert_count: matching.len() as i64,
            alerts: service::present(cluster, matching.into_iter().take(MAX_ALERTS_SHOWN)),
            group_count,
            topic_count,
            notices: Vec::from_iter(unmatchable.map(|message| Notice::new("matches_nothing", message))),
        }
    }
}
