//! Tests of the alert lifecycle on scripted timelines, with a measurement every 15 seconds.

use std::time::Duration;

use weir_base::database::{from_stored, to_stored};
use weir_base::time::{millis, whole_seconds};
use weir_model::alerts::{Alert, AlertRuleDefinition, AlertState, ChannelType, Measure, NotificationType};
use weir_model::promises::Severity;
use weir_model::status::GroupStatus;

use crate::destination::ChannelDestination;
use crate::lifecycle::StoredAlert;
use crate::measurements::{AlertDescription, AlertSubject, GroupProblem, MeasuredLevel, Measurement};
use crate::messages::{QueuedNotification, compose};
use crate::rules;

const STEP: Duration = Duration::from_secs(15);

struct Timeline {
    rule: AlertRuleDefinition,
    alert: Option<StoredAlert>,
    at: i64,
    is_silenced: bool,
    /// A topic on which the group has another problem, and since when.
    problem: Option<(&'static str, i64)>,
    is_irreversible: bool,
    ended: Option<Alert>,
}

impl Timeline {
    fn new(measure: Measure, warning: i64, critical: i64, duration_seconds: i64) -> Self {
        let rule = AlertRuleDefinition {
            warning: Some(warning),
            critical: Some(critical),
            duration_seconds: Some(duration_seconds),
            ..AlertRuleDefinition::on(measure)
        };
        Self {
            rule,
            alert: None,
            at: 0,
            is_silenced: false,
            problem: None,
            is_irreversible: false,
            ended: None,
        }
    }

    /// Returns each notification with the step at which it is sent. The alert is serialised and read back at
    /// every step.
    fn run(
        &mut self,
        steps: usize,
        level: Option<MeasuredLevel>,
        is_complete: bool,
    ) -> Vec<(usize, NotificationType)> {
        let measurement = level.map(|level| Measurement {
            subject: AlertSubject::Group("billing".into()),
            level,
            is_complete,
            is_irreversible: self.is_irreversible,
            problems: Vec::from_iter(
                self.problem.map(|(topic, since)| GroupProblem { topic, since: Some(since) }),
            ),
            describe: Box::new(move |topic| AlertDescription {
                title: format!("{level:?}"),
                topic: Some(topic.unwrap_or("orders").into()),
                ..AlertDescription::default()
            }),
        });
        let mut sent = Vec::new();
        for step in 1..=steps {
            self.at += millis(STEP);
            let Some(mut alert) = self
                .alert
                .take()
                .or_else(|| StoredAlert::begin("rule", &self.rule, measurement.as_ref()?, self.at))
            else {
                continue;
            };
            alert.advance(&self.rule, measurement.as_ref(), self.at);
            sent.extend(
                alert
                    .take_notifications(["hook"].into_iter(), self.is_silenced, self.at)
                    .into_iter()
                    .map(|pending| (step, pending.kind)),
            );
            self.ended = alert.ended_at.map(|_| alert.present("shop", None));
            self.alert = alert.ended_at.is_none().then(|| from_stored(&to_stored(&alert).unwrap()).unwrap());
        }
        sent
    }

    fn at_value(&mut self, steps: usize, value: i64) -> Vec<(usize, NotificationType)> {
        self.run(steps, Some(MeasuredLevel::Value(value)), true)
    }

    fn state(&self) -> Option<(AlertState, Option<Severity>)> {
        self.alert.as_ref().map(|alert| (alert.state, alert.severity))
    }
}

#[test]
fn it_fires_once_after_its_duration_escalates_once_and_recovers_once() {
    let mut timeline = Timeline::new(Measure::Lag, 100, 1000, 120);
    assert_eq!([timeline.at_value(8, 5000), timeline.at_value(1, 99)].concat(), []);
    assert_eq!(timeline.state(), None);
    assert_eq!(timeline.at_value(50, 100), [(9, NotificationType::Firing)]);
    assert_eq!(timeline.at_value(50, 1000), [(9, NotificationType::Escalated)]);
    assert_eq!(
        (timeline.at_value(5, 500), timeline.state()),
        (vec![], Some((AlertState::Firing, Some(Severity::Warning))))
    );
    assert_eq!(timeline.at_value(50, 2000), []);
    assert_eq!([timeline.at_value(3, 0), timeline.at_value(1, 100)].concat(), []);
    assert_eq!(timeline.at_value(50, 0), [(5, NotificationType::Resolved)]);
}

#[test]
fn missing_or_partial_data_is_never_a_recovery() {
    let mut timeline = Timeline::new(Measure::Lag, 100, 1000, 60);
    assert_eq!(timeline.run(9, Some(MeasuredLevel::Value(1500)), false), [(5, NotificationType::Firing)]);
    for level in [None, Some(MeasuredLevel::Value(0)), Some(MeasuredLevel::Clear)] {
        assert_eq!(
            (timeline.run(500, level, false), timeline.state()),
            (vec![], Some((AlertState::NoData, Some(Severity::Critical))))
        );
    }
    assert_eq!(
        (timeline.at_value(1, 1500), timeline.state()),
        (vec![], Some((AlertState::Firing, Some(Severity::Critical))))
    );
    assert_eq!(timeline.at_value(9, 0), [(5, NotificationType::Resolved)]);
}

#[test]
fn for_time_left_less_is_worse() {
    let mut timeline = Timeline::new(Measure::RetentionRisk, 3600, 600, 0);
    assert_eq!([timeline.at_value(3, 3601), timeline.run(3, Some(MeasuredLevel::Clear), true)].concat(), []);
    assert_eq!(
        [timeline.at_value(3, 3600), timeline.at_value(3, 0)].concat(),
        [(1, NotificationType::Firing), (1, NotificationType::Escalated)]
    );
    assert_eq!(timeline.run(1, Some(MeasuredLevel::Clear), true), [(1, NotificationType::Resolved)]);
}

#[test]
fn how_long_a_status_has_lasted_outlives_a_restart() {
    let mut timeline = Timeline::new(Measure::Status, 300, 900, 0);
    assert_eq!(timeline.run(30, Some(MeasuredLevel::Since(0)), true), [(20, NotificationType::Firing)]);
    assert_eq!(timeline.run(10, Some(MeasuredLevel::Clear), false), []);
    let seen_again = Some(MeasuredLevel::Since(timeline.at));
    assert_eq!(timeline.run(30, seen_again, true), [(20, NotificationType::Escalated)]);
}

#[test]
fn a_silence_holds_back_a_firing_and_not_the_recovery_of_one_that_was_sent() {
    let mut timeline = Timeline { is_silenced: true, ..Timeline::new(Measure::Lag, 100, 1000, 0) };
    assert_eq!([timeline.at_value(5, 100), timeline.at_value(5, 0), timeline.at_value(5, 100)].concat(), []);
    timeline.is_silenced = false;
    assert_eq!(timeline.at_value(5, 100), [(1, NotificationType::Firing)]);
    timeline.is_silenced = true;
    assert_eq!(
        [timeline.at_value(5, 5000), timeline.at_value(5, 0)].concat(),
        [(1, NotificationType::Resolved)]
    );
}

#[test]
fn an_invalid_rule_is_explained() {
    let rule = |measure| AlertRuleDefinition { warning: Some(10), ..AlertRuleDefinition::on(measure) };
    let faults = [
        (AlertRuleDefinition::on(Measure::Lag), "warning: give a warning threshold"),
        (AlertRuleDefinition { critical: Some(5), ..rule(Measure::Lag) }, "more than warning"),
        (AlertRuleDefinition { critical: Some(50), ..rule(Measure::RetentionRisk) }, "less than warning"),
        (AlertRuleDefinition { critical: Some(101), ..rule(Measure::DiskUsed) }, "from 1 to 100"),
        (AlertRuleDefinition { duration_seconds: Some(i64::MAX), ..rule(Measure::Lag) }, "duration_seconds"),
        (rule(Measure::Status), "statuses: give"),
        (
            AlertRuleDefinition { statuses: Some(vec![GroupStatus::CaughtUp]), ..rule(Measure::Status) },
            "are healthy",
        ),
        (
            AlertRuleDefinition { groups: Some(vec!["a".into()]), ..rule(Measure::DiskUsed) },
            "does not apply to groups",
        ),
        (AlertRuleDefinition { groups: Some(vec![]), ..rule(Measure::Lag) }, "matches nothing"),
        (
            AlertRuleDefinition { runbook: Some("javascript:alert(1)".into()), ..rule(Measure::Lag) },
            "runbook",
        ),
        (
            AlertRuleDefinition { channels: Some(vec!["typo".into()]), ..rule(Measure::Lag) },
            "no channel \"typo\"",
        ),
    ];
    for (rule, words) in faults {
        let fault = rules::checked_rule(rule, |_| false).unwrap_err().detail;
        assert!(fault.contains(words), "{fault}");
    }
}

#[test]
fn another_problem_prevents_recovery_unless_it_is_older_and_on_another_topic() {
    for (problem, is_recovery) in [(("orders", -1), false), (("refunds", 1), false), (("refunds", -1), true)]
    {
        let mut timeline = Timeline::new(Measure::Status, 300, 900, 0);
        assert_eq!(timeline.run(20, Some(MeasuredLevel::Since(0)), true), [(20, NotificationType::Firing)]);
        timeline.problem = Some(problem);
        let sent = timeline.run(500, Some(MeasuredLevel::Clear), true);
        assert_eq!(
            (sent.len(), timeline.state().is_none()),
            (usize::from(is_recovery), is_recovery),
            "{problem:?}"
        );
        timeline.problem = None;
        assert_eq!(timeline.run(1, Some(MeasuredLevel::Clear), true).len(), usize::from(!is_recovery));
    }
}

#[test]
fn a_status_that_is_briefly_in_doubt_still_fires_on_time() {
    let mut timeline = Timeline::new(Measure::Status, 300, 900, 0);
    assert_eq!(
        [
            timeline.run(10, Some(MeasuredLevel::Since(0)), true),
            timeline.run(4, Some(MeasuredLevel::Clear), false)
        ]
        .concat(),
        []
    );
    assert_eq!(
        timeline.run(10, Some(MeasuredLevel::Since(timeline.at)), true),
        [(6, NotificationType::Firing)]
    );

    let mut fine_again = Timeline::new(Measure::Status, 300, 900, 0);
    fine_again.run(10, Some(MeasuredLevel::Since(0)), true);
    assert_eq!((fine_again.run(1, Some(MeasuredLevel::Clear), true), fine_again.state()), (vec![], None));
}

#[test]
fn a_recovery_has_the_current_value_and_title() {
    for (measure, firing, now, value) in [
        (Measure::Lag, MeasuredLevel::Value(20_000), MeasuredLevel::Value(3), 3),
        (Measure::Status, MeasuredLevel::Since(-1_000_000), MeasuredLevel::Clear, 0),
        (
            Measure::RetentionRisk,
            MeasuredLevel::Value(0),
            MeasuredLevel::Clear,
            whole_seconds(rules::MAX_TIME_THRESHOLD),
        ),
    ] {
        let mut timeline = Timeline::new(measure, 100, 100, 0);
        timeline.run(1, Some(firing), true);
        assert_eq!(timeline.run(1, Some(now), true), [(1, NotificationType::Resolved)]);
        let alert = timeline.ended.unwrap();
        assert_eq!(
            (alert.value, alert.title, alert.fired_as),
            (value, format!("{now:?}"), Some(format!("{firing:?}")))
        );
    }
}

#[test]
fn a_loss_does_not_wait_for_the_rules_duration() {
    let mut timeline =
        Timeline { is_irreversible: true, ..Timeline::new(Measure::RetentionRisk, 3600, 600, 300) };
    assert_eq!(timeline.at_value(1, 0), [(1, NotificationType::Firing)]);
    assert_eq!(timeline.state(), Some((AlertState::Firing, Some(Severity::Critical))));
}

fn notification(kind: NotificationType, group: &str) -> QueuedNotification {
    let mut alert = StoredAlert::new(
        "stuck",
        &AlertRuleDefinition::on(Measure::Lag),
        AlertSubject::Group(group.into()),
        0,
    );
    alert.description.title = format!("{group} is {}", kind.as_str());
    QueuedNotification::alert(kind, None, "shop", alert)
}

fn in_slack(notifications: &[QueuedNotification]) -> String {
    let slack = ChannelDestination {
        kind: ChannelType::Slack,
        url: "https://slack.example".into(),
        secret: None,
        carries: vec![],
        email: None,
    };
    let body: serde_json::Value =
        serde_json::from_str(&compose(&slack, "id", notifications, "https://weir.example", 0).body).unwrap();
    body["text"].as_str().unwrap().to_owned()
}

#[test]
fn a_name_is_only_text_in_slack() {
    let name = |number| format!("<!channel> & <https://evil.example|@here> {number}");
    for count in [1, 5] {
        let text = in_slack(&Vec::from_iter(
            (0..count).map(|number| notification(NotificationType::Firing, &name(number))),
        ));
        assert_eq!((text.matches('<').count(), text.contains("@here")), (1, false), "{text}");
        assert!(text.contains("&lt;!channel&gt; &amp; ") && text.ends_with("|Open in Weir>"), "{text}");
    }
}

#[test]
fn a_digest_counts_every_alert_by_its_latest_notification() {
    let firing = (0..300).map(|number| notification(NotificationType::Firing, &format!("group-{number}")));
    let text = in_slack(&Vec::from_iter(firing.chain([notification(NotificationType::Resolved, "group-0")])));
    let words =
        ["*Warning* in shop: 299 alerts of the rule stuck", "and 293 more", "*Recovered* in shop: 1 alert"];
    assert!(words.iter().all(|word| text.contains(word)) && !text.contains("group-0 is firing"), "{text}");
}
