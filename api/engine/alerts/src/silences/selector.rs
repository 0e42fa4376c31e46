//! Which alerts a silence matches, and what it would match now.

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::wording::{grouped, listed, quoted};
use weir_base::{Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::could_be_topic_name;
use weir_model::Notice;
use weir_model::access::{Permission, matches};
use weir_model::alerts::{Measure, MeasureTarget, SilenceMatches, SilenceQuery};

use crate::lifecycle::StoredAlert;
use crate::service::{self, Alerts};

const MAX_ALERTS_SHOWN: usize = 20;
const MAX_CONNECTOR_BYTES: usize = 4096;

/// The rule, the group, the topic and the connector are patterns.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SilenceSelector {
    pub rule: Option<String>,
    pub group: Option<String>,
    pub topic: Option<String>,
    pub broker: Option<i32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub connector: Option<String>,
    /// Rights on every topic and group are enough to silence a whole rule or cluster, but they must not hold
    /// back the alerts of other teams' connectors.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub spares_connectors: bool,
}

impl SilenceSelector {
    /// `scope` is that of whoever makes the silence.
    pub fn checked(query: SilenceQuery, scope: &Scope) -> Result<Self> {
        let SilenceQuery { rule, group, topic, broker, connector } = query;
        if group.as_ref().is_some_and(|group| group.len() > i16::MAX as usize) {
            return Err(Error::invalid("group: the name is longer than Kafka allows for a group."));
        }
        if topic.as_ref().is_some_and(|topic| !could_be_topic_name(topic)) {
            return Err(Error::invalid("topic: give a name or a pattern of 1 to 249 bytes."));
        }
        if connector.as_ref().is_some_and(|name| !(1..=MAX_CONNECTOR_BYTES).contains(&name.len())) {
            return Err(Error::invalid(format!(
                "connector: give a name or a pattern of 1 to {} bytes.",
                grouped(MAX_CONNECTOR_BYTES as i64)
            )));
        }
        let selector = Self { rule, group, topic, broker, connector, spares_connectors: false };
        let spares_connectors = selector.names_no_subject()
            && !scope.has_on(Permission::AlertSilence, &ResourceNames::every_connector());
        Ok(Self { spares_connectors, ..selector })
    }

    fn names_no_subject(&self) -> bool {
        self.group.is_none() && self.topic.is_none() && self.broker.is_none() && self.connector.is_none()
    }

    pub fn is_of_the_whole_cluster(&self) -> bool {
        self.rule.is_none() && self.names_no_subject()
    }

    fn matches_connector(&self, name: Option<&str>) -> bool {
        match (&self.connector, name) {
            (Some(pattern), name) => name.is_some_and(|name| matches(pattern, name)),
            (None, Some(_)) => self.names_no_subject() && !self.spares_connectors,
            (None, None) => true,
        }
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
            && self.matches_connector(alert.subject.connector_name())
    }

    /// A pattern is checked as if it were a name: a grant that matches its text, stars included, matches
    /// every name that the pattern does. A topic's silence covers every group on it, which the topic's owner
    /// may not be able to see.
    pub fn affected_names(&self) -> ResourceNames {
        if let Some(connector) = &self.connector {
            let others = ResourceNames::of(self.group.as_deref(), self.topic.as_slice());
            return ResourceNames { connectors: vec![connector.clone()], ..others };
        }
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
        let names = [
            ("rule", &self.rule),
            ("group", &self.group),
            ("topic", &self.topic),
            ("connector", &self.connector),
        ];
        let names = names
            .into_iter()
            .filter_map(|(noun, name)| Some(format!("the {noun} {}", quoted(name.as_ref()?))));
        let exception = if self.spares_connectors { " (except those of connectors)" } else { "" };
        match listed(names.chain(self.broker.map(|id| format!("broker {id}")))) {
            names if names.is_empty() => format!("every alert{exception}"),
            names => format!("the alerts of {names}{exception}"),
        }
    }

    /// Whether alerts on this measure have every kind of name that the selector gives.
    fn can_match(&self, measure: Measure) -> bool {
        let target = measure.target();
        (self.group.is_none() || target == MeasureTarget::EachGroup)
            && (self.topic.is_none() || matches!(target, MeasureTarget::EachGroup | MeasureTarget::EachTopic))
            && (self.broker.is_none() || target == MeasureTarget::EachBroker)
            && (self.connector.is_none() || target == MeasureTarget::EachConnector)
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
            _ if self.spares_connectors
                && rules.values().all(|(_, rule)| rule.measure.is_of_connectors()) =>
            {
                Some(
                    "Silencing the whole rule needs the permission alert:silence on every connector. Name \
                     a connector."
                        .into(),
                )
            }
            _ if rules.values().all(|(_, rule)| !self.can_match(rule.measure)) => {
                Some("No alert can match all of these fields at once. Leave one out.".into())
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

#[cfg(test)]
mod tests {
    use weir_base::access::unlimited;
    use weir_model::access::Entitlement;
    use weir_model::alerts::AlertRuleDefinition;

    use super::*;
    use crate::measurements::AlertSubject;

    /// Whether it matches the alerts of the connectors pay-sink and search-sink, and that of their Connect
    /// cluster.
    fn matched(selector: &SilenceSelector) -> [bool; 3] {
        let rule = AlertRuleDefinition::on(Measure::ConnectorFailures);
        [
            AlertSubject::connector("main", "pay-sink"),
            AlertSubject::connector("main", "search-sink"),
            AlertSubject::connect_cluster("main"),
        ]
        .map(|subject| selector.matches(&StoredAlert::new("failed", &rule, subject, 0)))
    }

    fn with_connectors(pattern: &str) -> Scope {
        let given = Entitlement { connectors: vec![pattern.into()], ..unlimited(Permission::ALL.to_vec()) };
        Scope::new(vec![given], None)
    }

    #[test]
    fn a_connector_pattern_matches_only_such_connectors_and_needs_the_right_on_them() {
        let scope = with_connectors("pay-*");
        let checked = |pattern: &str| {
            let query = SilenceQuery { connector: Some(pattern.into()), ..SilenceQuery::default() };
            SilenceSelector::checked(query, &scope)
        };
        assert_eq!(matched(&checked("pay-*").unwrap()), [true, false, false]);
        let is_allowed = |pattern: &str| {
            scope.has_on(Permission::AlertSilence, &checked(pattern).unwrap().affected_names())
        };
        assert_eq!(["pay-*", "pay-sink", "*", "search-sink"].map(is_allowed), [true, true, false, false]);
        assert!(checked("").is_err());
    }

    #[test]
    fn a_silence_of_the_whole_cluster_covers_connectors_only_if_its_maker_has_them_all() {
        let made_with = |pattern: &str| {
            SilenceSelector::checked(SilenceQuery::default(), &with_connectors(pattern)).unwrap()
        };
        assert_eq!(matched(&made_with("*")), [true, true, true]);
        assert_eq!(matched(&made_with("pay-*")), [false, false, true]);
        assert_eq!(made_with("pay-*").in_words(), "every alert (except those of connectors)");
    }
}
