//! Measures of consumer groups.

use std::cmp::Reverse;
use std::sync::Arc;

use weir_model::access::matches_any;
use weir_model::alerts::{AlertRuleDefinition, Measure};
use weir_model::status::GroupStatus;

use super::{About, Level, Reading, Scene, Selection, Subject, Trouble, reach_of_topics};
use crate::access::Reach;
use crate::sampling::Sample;
use crate::status::{self, Assessment, Finding, Readers};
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
            is_read
                && each().all(|(_, assessment)| {
                    assessment.is_whole && !assessment.may_have_lost && test(assessment)
                })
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
                let found = || each().filter_map(|topic| Some((wanted(topic.1)?, topic)));
                let worst = found().min_by_key(|((finding, since), (_, assessment))| {
                    (Reverse((finding.status(), assessment.gravity())), *since)
                });
                (
                    found().map(|((_, since), _)| *since).min().map(Level::Since),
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
        let is_final =
            rule.measure == Measure::RetentionRisk && each().any(|(_, assessment)| assessment.lost.is_some());
        let troubles = troubles(rule.measure, &topics);
        let about = move |asked: Option<&str>| {
            let asked = topics.iter().copied().find(|(topic, _)| Some(*topic) == asked);
            let Some((topic, assessment)) = asked.or(worst).or(topics.first().copied()) else {
                return About::default();
            };
            let finding = wanted(assessment).unwrap_or(&assessment.findings[0]);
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
                (Measure::Lag, Some(Level::Value(lag @ 1..))) => {
                    format!("{} is {} behind", shown(name), grouped(lag))
                }
                (Measure::TimeLag, Some(Level::Value(seconds @ 1..))) => {
                    format!("{} is {} late", shown(name), roughly(seconds * 1000))
                }
                (Measure::RetentionRisk, Some(Level::Value(0))) => {
                    format!("{} may lose unread records at any moment", shown(name))
                }
                (Measure::RetentionRisk, Some(Level::Value(seconds))) => {
                    format!("{} may lose unread records in {}", shown(name), roughly(seconds * 1000))
                }
                (Measure::RetentionRisk, _) => format!("{} is not at risk of losing records", shown(name)),
                _ => status::title(name, finding.0.status()),
            };
            let loss = assessment.lost.map(|lost| format!("{} ", status::loss(lost, topic)));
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
                detail: loss.unwrap_or_default() + &assessment.evidence(finding, topic, at),
                topic: Some(topic.to_owned()),
                reach,
                link: self.links.group(name),
            }
        };
        Reading {
            subject: Subject::Group(name.to_owned()),
            level: level.unwrap_or(Level::Clear),
            is_whole,
            is_final,
            troubles,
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
            title: match names.len() {
                0 => "The lag of every group can be read".into(),
                count => format!("The lag of {} can't be read", counted(count, "group")),
            },
            detail: match names.len() {
                0 => "Their alerts can fire again.".into(),
                _ => format!("No other alert can fire for {}.", listed(names.iter().map(|name| shown(name)))),
            },
            reach: Reach::everything(),
            link: self.links.to("/groups?status=unknown"),
            topic: None,
        })
    }
}

/// Lag and time lag also fall when retention deletes the backlog, which is no recovery.
fn troubles<'a>(measure: Measure, topics: &[(&'a str, &'a Assessment)]) -> Vec<Trouble<'a>> {
    let counts = |assessment: &Assessment| {
        if measure == Measure::Status { assessment.is_troubled() } else { assessment.lost.is_some() }
    };
    let mut troubled = Vec::from_iter(topics.iter().filter(|(_, assessment)| counts(assessment)));
    troubled.sort_by_key(|(_, assessment)| Reverse(assessment.status()));
    let trouble = |(topic, assessment): &(&'a str, &'a Assessment)| {
        let (finding, since) = &assessment.findings[0];
        let is_of_the_group =
            finding.status().severity().is_some() && *finding != Finding::Stopped(Readers::Elsewhere);
        Trouble { topic, since: is_of_the_group.then_some(*since) }
    };
    troubled.into_iter().map(trouble).collect()
}

/// On a topic with a short retention even a prompt group has little time, so one that keeps up is at risk only once
/// it has used half of it.
fn risk(assessment: &Assessment) -> Option<i64> {
    let left = assessment.time_to_loss.ok()??;
    (assessment.is_troubled() || assessment.time_lag.value > Some(left)).then_some(left)
}
