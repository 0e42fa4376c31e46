//! Which alerts a silence matches, and what it would match now.

use serde::{Deserialize, Serialize};
use weir_model::Notice;
use weir_model::access::matches;
use weir_model::alerts::{Measure, SilenceMatches, SilenceQuery};

use crate::access::Reach;
use crate::alerts::episode::Episode;
use crate::clusters::{Cluster, Estate};
use crate::wording::{listed, quoted};
use crate::{Error, Result, Scope};

const ALERTS_SHOWN: usize = 20;

/// The rule, the group and the topic are patterns.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Selector {
    pub rule: Option<String>,
    pub group: Option<String>,
    pub topic: Option<String>,
    pub broker: Option<i32>,
}

impl Selector {
    pub fn checked(SilenceQuery { rule, group, topic, broker }: SilenceQuery) -> Result<Self> {
        if group.as_ref().is_some_and(|group| group.len() > i16::MAX as usize) {
            return Err(Error::invalid("group: it is longer than Kafka allows a group's name to be."));
        }
        if topic.as_ref().is_some_and(|topic| !crate::topics::could_exist(topic)) {
            return Err(Error::invalid("topic: give a name or a pattern of 1 to 249 bytes."));
        }
        Ok(Self { rule, group, topic, broker })
    }

    /// A group's alert names the topic that is worst at the moment, so for a silence of that group, any that it has
    /// named counts. A silence of a topic alone must not hold back news of another.
    pub fn matches(&self, episode: &Episode) -> bool {
        let mut topics = episode.topics().take(if self.group.is_some() { usize::MAX } else { 1 });
        self.rule.as_ref().is_none_or(|rule| matches(rule, &episode.rule))
            && self
                .group
                .as_ref()
                .is_none_or(|group| episode.group().is_some_and(|name| matches(group, name)))
            && self.topic.as_ref().is_none_or(|topic| topics.any(|name| matches(topic, name)))
            && self.broker.is_none_or(|broker| Some(broker) == episode.broker())
    }

    /// A pattern stands here as a name: a grant that matches it, stars and all, matches whatever it does. A topic's
    /// silence covers every group on it, which its owner may not be able to see.
    pub fn reach(&self) -> Reach {
        match (&self.group, &self.topic) {
            (None, None) => Reach::everything(),
            (None, Some(topic)) => {
                Reach { topics: vec![topic.clone()], group_prefixes: vec![String::new()], ..Reach::default() }
            }
            (group, topic) => Reach::of(group.as_deref(), topic.as_slice()),
        }
    }

    /// "every alert", or "the alerts of the rule "a" and the group "b"".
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

    /// Whether an alert on this measure has every kind of name that is given.
    fn fits(&self, measure: Measure) -> bool {
        let has_group = measure.is_of_groups() && measure != Measure::UnreadableGroups;
        (self.group.is_none() || has_group)
            && (self.topic.is_none()
                || has_group
                || matches!(measure, Measure::OpenTransaction | Measure::SourceLosses))
            && (self.broker.is_none() || matches!(measure, Measure::DiskUsed | Measure::DiskTimeLeft))
    }

    /// `open` are the alerts that the caller may see.
    pub fn matches_now(
        &self,
        open: &[Episode],
        estate: &Estate,
        cluster: &Cluster,
        scope: &Scope,
    ) -> SilenceMatches {
        let (sample, directory) = (cluster.latest_sample(), estate.keeper.latest());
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
        let mut rules = estate.alerts.rules(&directory);
        rules.retain(|name, _| self.rule.as_ref().is_none_or(|pattern| matches(pattern, name)));
        let unmatchable = match () {
            _ if rules.is_empty() => Some(none_named("rule", &self.rule)),
            _ if group_count == Some(0) => Some(none_named("group", &self.group)),
            _ if topic_count == Some(0) => Some(none_named("topic", &self.topic)),
            _ if rules.values().all(|(_, rule)| !self.fits(rule.measure)) => {
                Some("No alert has all of these names at once. Leave one out.".into())
            }
            _ => (sample.zip(self.broker))
                .filter(|(sample, id)| sample.broker(*id).is_err())
                .map(|(_, id)| format!("There is no broker {id}.")),
        };
        let matching = Vec::from_iter(open.iter().filter(|episode| self.matches(episode)));
        SilenceMatches {
            alert_count: matching.len() as i64,
            alerts: crate::alerts::present(cluster, matching.into_iter().take(ALERTS_SHOWN)),
            group_count,
            topic_count,
            notices: Vec::from_iter(unmatchable.map(|message| Notice::new("matches_nothing", message))),
        }
    }
}
