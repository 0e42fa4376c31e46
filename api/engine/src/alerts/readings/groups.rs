//! Measures of consumer groups.

use std::sync::Arc;

use weir_model::access::matches_any;
use weir_model::alerts::{AlertRuleDefinition, Measure};
use weir_model::status::GroupStatus;

use super::{About, Level, Reading, Scene, Selection, Subject, reach_of_topics};
use crate::access::Reach;
use crate::sampling::Sample;
use crate::status::{self, Assessment};
use crate::wording::{counted, grouped, listed, roughly, shown};

impl<'a> Scene<'a> {
    /// Each with the topics that the rule is about, and whether its offsets were read.
    pub(super) fn groups(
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

    pub(super) fn group(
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

    pub(super) fn unreadable(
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
}

/// On a topic with a short retention even a prompt group has little time, so one that keeps up is at risk only once
/// it has used half of it.
fn risk(assessment: &Assessment) -> Option<i64> {
    let left = assessment.time_to_loss.ok()??;
    (assessment.status() > GroupStatus::Unknown || assessment.time_lag.value > Some(left)).then_some(left)
}
