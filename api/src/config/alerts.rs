//! The alert rules and channels that weir.yaml names.

use serde::Deserialize;
use weir_engine::AlertOptions;
use weir_model::Secret;
use weir_model::alerts::{
    AlertRuleDefinition, ChannelContent, ChannelDefinition, ChannelType, EmailSettings, Measure,
};
use weir_model::amounts::whole_number;
use weir_model::status::GroupStatus;
use weir_yaml::Word;

use super::amounts::{Parser, amount, percent, seconds};
use super::references::{LiveText, Text, read_if_given};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alerts {
    channels: Option<Vec<Channel>>,
    rules: Option<Vec<Rule>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Channel {
    name: String,
    #[serde(rename = "type")]
    kind: Word<ChannelType>,
    url: Option<LiveText>,
    secret: Option<LiveText>,
    email: Option<Email>,
    carries: Option<Vec<Word<ChannelContent>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Email {
    from: Text,
    to: Vec<Text>,
    username: Option<LiveText>,
    unencrypted: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    name: String,
    measure: Word<Measure>,
    warning: Option<Text>,
    critical: Option<Text>,
    duration: Option<Text>,
    statuses: Option<Vec<Word<GroupStatus>>>,
    clusters: Option<Vec<String>>,
    groups: Option<Vec<String>>,
    topics: Option<Vec<String>>,
    connectors: Option<Vec<String>>,
    except: Option<Vec<String>>,
    team: Option<Text>,
    runbook: Option<Text>,
    channels: Option<Vec<String>>,
    enabled: Option<bool>,
}

impl Alerts {
    pub fn resolve(self) -> Result<AlertOptions, String> {
        let mut options = AlertOptions::default();
        for channel in self.channels.into_iter().flatten() {
            let name = channel.name.clone();
            let added = options.add_channel(&name, move || channel.definition());
            added.map_err(|error| format!("the alert channel {name}: {error}"))?;
        }
        for rule in self.rules.into_iter().flatten() {
            let name = rule.name.clone();
            let added = rule
                .definition()
                .and_then(|rule| options.add_rule(&name, rule).map_err(|error| error.detail));
            added.map_err(|error| {
                format!("the alert rule {name}: {}", error.replace("duration_seconds", "duration"))
            })?;
        }
        Ok(options)
    }
}

impl Channel {
    fn definition(&self) -> Result<ChannelDefinition, String> {
        let email = self.email.as_ref().map(|email| {
            Ok::<_, String>(EmailSettings {
                from: email.from.0.clone(),
                to: email.to.iter().map(|address| address.0.clone()).collect(),
                username: read_if_given(&email.username)?,
                unencrypted: email.unencrypted,
            })
        });
        Ok(ChannelDefinition {
            kind: self.kind.0,
            url: read_if_given(&self.url)?.map(Secret),
            secret: read_if_given(&self.secret)?.map(Secret),
            email: email.transpose()?,
            carries: self.carries.as_ref().map(|words| words.iter().map(|Word(content)| *content).collect()),
        })
    }
}

impl Rule {
    fn definition(self) -> Result<AlertRuleDefinition, String> {
        let Word(measure) = self.measure;
        let threshold: Parser = if measure.is_time() {
            seconds
        } else if measure.unit() == weir_model::alerts::MeasureUnit::Percent {
            percent
        } else {
            whole_number
        };
        Ok(AlertRuleDefinition {
            measure,
            warning: amount("warning", self.warning, threshold)?,
            critical: amount("critical", self.critical, threshold)?,
            duration_seconds: amount("duration", self.duration, seconds)?,
            statuses: self.statuses.map(|words| words.into_iter().map(|Word(status)| status).collect()),
            clusters: self.clusters,
            groups: self.groups,
            topics: self.topics,
            connectors: self.connectors,
            except: self.except,
            team: self.team.map(|team| team.0),
            runbook: self.runbook.map(|url| url.0),
            channels: self.channels,
            enabled: self.enabled,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(fields: &str) -> Result<AlertRuleDefinition, String> {
        weir_yaml::parse::<Rule>(format!("{{name: late, {fields}}}").as_bytes())?.unwrap().definition()
    }

    #[test]
    fn a_rule_can_name_connectors() {
        let failed = rule("measure: connector_failures, critical: 1, connectors: [pay-*]").unwrap();
        assert_eq!(failed.connectors, Some(vec!["pay-*".to_owned()]));
    }

    #[test]
    fn thresholds_are_read_as_people_write_them() {
        let late = rule("measure: Time-Lag, warning: 5m, critical: '1h 30m', duration: 0").unwrap();
        assert_eq!(
            (late.measure, late.warning, late.critical, late.duration_seconds),
            (Measure::TimeLag, Some(300), Some(5400), Some(0))
        );
        assert_eq!(rule("measure: disk_used, warning: 80%").unwrap().warning, Some(80));
        assert_eq!(rule("measure: lag, warning: 10_000, critical: '50000'").unwrap().critical, Some(50_000));
        assert_eq!(rule("measure: lag, warning: '10,000'").unwrap().warning, Some(10_000));
        for (fields, words) in [
            ("measure: time_lag, warning: 300", "with their unit"),
            ("measure: time_lag, warning: 5M", "with their unit"),
            ("measure: lag, warning: 5m", "whole number"),
            ("measure: lag, warning: '1,5'", "decimals or thousands"),
            ("measure: lagg", "time_lag"),
        ] {
            assert!(rule(fields).unwrap_err().contains(words), "{:?}", rule(fields));
        }
    }
}
