//! Measures of consumer groups.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use weir_alerts::{
    AlertDescription, AlertSubject, GroupProblem, MeasuredLevel, Measurement, RuleSelection, topic_names,
};
use weir_base::access::ResourceNames;
use weir_base::time::{duration_of_seconds, millis, whole_seconds};
use weir_base::wording::{counted, grouped, listed, roughly, shown};
use weir_cluster::samples::Sample;
use weir_model::alerts::{AlertRuleDefinition, Measure};
use weir_model::status::GroupStatus;

use super::RuleInput;
use crate::status::{self, Assessment, Consumers, Finding};

impl<'a> RuleInput<'a> {
    /// The groups that the rule selects, each with its selected topics and whether its offsets could be read.
    pub(super) fn groups(
        self,
        sample: &'a Sample,
        selection: &RuleSelection,
    ) -> impl Iterator<Item = (&'a Arc<str>, Vec<(&'a str, &'a Assessment)>, bool)> {
        let groups = sample.groups.iter().filter(|(name, _)| selection.has_group(name));
        groups.filter_map(move |(name, group)| {
            let topics = self
                .monitoring
                .groups
                .get(name)?
                .topics
                .iter()
                .filter(|(topic, _)| selection.has_topic(topic));
            let topics = Vec::from_iter(topics.map(|(topic, assessment)| (&**topic, assessment)));
            let is_read = group.offsets_failure.is_none();
            (!topics.is_empty() || !is_read).then_some((name, topics, is_read))
        })
    }

    pub(super) fn group(
        self,
        rule: &'a AlertRuleDefinition,
        name: &'a str,
        topics: Vec<(&'a str, &'a Assessment)>,
        is_read: bool,
    ) -> Measurement<'a> {
        let at = self.monitoring.at;
        let each = || topics.iter().copied();
        let all = |test: fn(&Assessment) -> bool| {
            is_read
                && each().all(|(_, assessment)| {
                    assessment.is_complete && !assessment.may_have_lost && test(assessment)
                })
        };
        let matching_finding = move |assessment: &'a Assessment| {
            assessment
                .findings
                .iter()
                .find(|(finding, _)| rule.statuses.iter().flatten().any(|status| *status == finding.status()))
        };
        let (level, worst, is_complete) = match rule.measure {
            Measure::Lag => {
                let sum = each().filter_map(|(_, assessment)| assessment.lag).reduce(i64::saturating_add);
                (
                    sum.map(MeasuredLevel::Value),
                    each().max_by_key(|(_, assessment)| assessment.lag),
                    all(|assessment| assessment.lag.is_some()),
                )
            }
            Measure::TimeLag => {
                let worst = each().max_by_key(|(_, assessment)| assessment.time_lag.value);
                (
                    worst
                        .and_then(|(_, worst)| worst.time_lag.value)
                        .map(|ms| MeasuredLevel::Value(ms / 1000)),
                    worst,
                    all(|assessment| !assessment.is_time_lag_lower_bound),
                )
            }
            Measure::Status => {
                let found = || each().filter_map(|topic| Some((matching_finding(topic.1)?, topic)));
                let worst = found().min_by_key(|((finding, since), (_, assessment))| {
                    (Reverse((finding.status(), assessment.severity_rank())), *since)
                });
                (
                    found().map(|((_, since), _)| *since).min().map(MeasuredLevel::Since),
                    worst.map(|(_, topic)| topic),
                    all(|assessment| assessment.is_conclusive),
                )
            }
            _ => {
                let worst = each()
                    .filter_map(|topic| Some((time_left_if_at_risk(topic.1)?, topic)))
                    .min_by_key(|(left, _)| *left);
                let is_complete = all(|assessment| {
                    assessment.time_to_loss.is_ok() && assessment.status() != GroupStatus::Unknown
                });
                (
                    worst.map(|(left, _)| MeasuredLevel::Value(whole_seconds(left))),
                    worst.map(|(_, topic)| topic),
                    is_complete,
                )
            }
        };
        let is_irreversible =
            rule.measure == Measure::RetentionRisk && each().any(|(_, assessment)| assessment.lost.is_some());
        let problems = problems(rule.measure, &topics);
        let describe = move |asked: Option<&str>| {
            let asked = topics.iter().copied().find(|(topic, _)| Some(*topic) == asked);
            let Some((topic, assessment)) = asked.or(worst).or(topics.first().copied()) else {
                return AlertDescription::default();
            };
            let finding = matching_finding(assessment).unwrap_or(&assessment.findings[0]);
            let title = match (rule.measure, level) {
                (Measure::Status, _) if finding.0.status().severity().is_some() => {
                    status::title(name, finding.0.status())
                }
                (measure, _)
                    if assessment.lost.is_some()
                        && (asked.is_some() || measure == Measure::RetentionRisk) =>
                {
                    status::loss_title(name)
                }
                (Measure::Lag, Some(MeasuredLevel::Value(lag @ 1..))) => {
                    format!("{} has a lag of {}", shown(name), grouped(lag))
                }
                (Measure::TimeLag, Some(MeasuredLevel::Value(seconds @ 1..))) => {
                    format!("{} has a time lag of {}", shown(name), roughly(duration_of_seconds(seconds)))
                }
                (Measure::RetentionRisk, Some(MeasuredLevel::Value(0))) => {
                    format!("{} may lose unread records at any moment", shown(name))
                }
                (Measure::RetentionRisk, Some(MeasuredLevel::Value(seconds))) => {
                    format!(
                        "{} may lose unread records in {}",
                        shown(name),
                        roughly(duration_of_seconds(seconds))
                    )
                }
                (Measure::RetentionRisk, _) => format!("{} is not at risk of losing records", shown(name)),
                _ => status::title(name, finding.0.status()),
            };
            let loss = assessment.lost.map(|lost| format!("{} ", status::loss(lost, topic)));
            // A lag is summed over the topics, so it reveals something about each of them.
            let named = Vec::from_iter(
                topics
                    .iter()
                    .map(|(name, _)| *name)
                    .filter(|other| rule.measure == Measure::Lag || *other == topic),
            );
            let affected_names = ResourceNames { groups: vec![name.to_owned()], ..topic_names(&named) };
            AlertDescription {
                title,
                detail: loss.unwrap_or_default() + &assessment.evidence(finding, topic, at),
                topic: Some(topic.to_owned()),
                affected_names,
                link: self.links.group(name),
            }
        };
        Measurement {
            subject: AlertSubject::Group(name.to_owned()),
            level: level.unwrap_or(MeasuredLevel::Clear),
            is_complete,
            is_irreversible,
            problems,
            describe: Box::new(describe),
        }
    }

    pub(super) fn unreadable(
        self,
        groups: impl Iterator<Item = (&'a Arc<str>, Vec<(&'a str, &'a Assessment)>, bool)>,
    ) -> Measurement<'a> {
        let names = groups
            .filter(|(_, topics, is_read)| {
                !is_read || topics.iter().any(|(_, assessment)| !assessment.is_complete)
            })
            .map(|(name, ..)| name);
        let names = Vec::from_iter(names);
        self.of_cluster(names.len(), move || AlertDescription {
            title: match names.len() {
                0 => "The lag of every group can be read".into(),
                count => format!("The lag of {} can't be read", counted(count, "group")),
            },
            detail: match names.len() {
                0 => "Alerts for these groups can fire again.".into(),
                _ => format!("No other alert can fire for {}.", listed(names.iter().map(|name| shown(name)))),
            },
            affected_names: ResourceNames::everything(),
            link: self.links.to("/groups?status=unknown"),
            topic: None,
        })
    }
}

/// Lag and time lag also fall when retention deletes the backlog, which is no recovery.
fn problems<'a>(measure: Measure, topics: &[(&'a str, &'a Assessment)]) -> Vec<GroupProblem<'a>> {
    let counts = |assessment: &Assessment| {
        if measure == Measure::Status { assessment.has_problem() } else { assessment.lost.is_some() }
    };
    let mut affected = Vec::from_iter(topics.iter().filter(|(_, assessment)| counts(assessment)));
    affected.sort_by_key(|(_, assessment)| Reverse(assessment.status()));
    let problem = |(topic, assessment): &(&'a str, &'a Assessment)| {
        let (finding, since) = &assessment.findings[0];
        let is_of_the_group =
            finding.status().severity().is_some() && *finding != Finding::Stopped(Consumers::OnOtherTopics);
        GroupProblem { topic, since: is_of_the_group.then_some(*since) }
    };
    affected.into_iter().map(problem).collect()
}

/// Returns the time until the group loses unread records, if it is at risk. On a topic with a short retention
/// even a healthy group has little time, so one that keeps up is at risk only once its time lag exceeds the
/// time left.
fn time_left_if_at_risk(assessment: &Assessment) -> Option<Duration> {
    let left = assessment.time_to_loss.ok()??;
    (assessment.has_problem() || assessment.time_lag.value > Some(millis(left))).then_some(left)
}
