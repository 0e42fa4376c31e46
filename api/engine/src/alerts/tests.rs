//! Scripted timelines, a reading every 15 s.

use weir_model::alerts::{ChannelType, Measure, NotificationType};
use weir_model::promises::Severity;
use weir_model::status::GroupStatus;

use super::messages::{Letter, compose};
use super::readings::{About, Level, Reading, Subject, Trouble};
use super::*;
use crate::database::to_stored;

const STEP: i64 = 15_000;

struct Timeline {
    rule: AlertRuleDefinition,
    episode: Option<Episode>,
    at: i64,
    is_silenced: bool,
    /// A topic on which the group is in other trouble, and since when.
    trouble: Option<(&'static str, i64)>,
    is_final: bool,
    ended: Option<Alert>,
}

impl Timeline {
    fn new(measure: Measure, warning: i64, critical: i64, duration: i64) -> Self {
        let rule = AlertRuleDefinition {
            warning: Some(warning),
            critical: Some(critical),
            duration_seconds: Some(duration),
            ..AlertRuleDefinition::on(measure)
        };
        Self { rule, episode: None, at: 0, is_silenced: false, trouble: None, is_final: false, ended: None }
    }

    /// Gives what is sent, each with the step at which. The episode goes through the store's form each time.
    fn run(&mut self, steps: usize, level: Option<Level>, is_whole: bool) -> Vec<(usize, NotificationType)> {
        let reading = level.map(|level| Reading {
            subject: Subject::Group("billing".into()),
            level,
            is_whole,
            is_final: self.is_final,
            troubles: Vec::from_iter(
                self.trouble.map(|(topic, since)| Trouble { topic, since: Some(since) }),
            ),
            about: Box::new(move |topic| About {
                title: format!("{level:?}"),
                topic: Some(topic.unwrap_or("orders").into()),
                ..About::default()
            }),
        });
        let mut sent = Vec::new();
        for step in 1..=steps {
            self.at += STEP;
            let Some(mut episode) = self
                .episode
                .take()
                .or_else(|| Episode::begin("rule", &self.rule, reading.as_ref()?, self.at))
            else {
                continue;
            };
            episode.advance(&self.rule, reading.as_ref(), self.at);
            sent.extend(
                episode
                    .owed(["hook"].into_iter(), self.is_silenced, self.at)
                    .into_iter()
                    .map(|owed| (step, owed.kind)),
            );
            self.ended = episode.ended_at.map(|_| episode.present("shop", None));
            self.episode =
                episode.ended_at.is_none().then(|| from_stored(&to_stored(&episode).unwrap()).unwrap());
        }
        sent
    }

    fn at_value(&mut self, steps: usize, value: i64) -> Vec<(usize, NotificationType)> {
        self.run(steps, Some(Level::Value(value)), true)
    }

    fn state(&self) -> Option<(AlertState, Option<Severity>)> {
        self.episode.as_ref().map(|episode| (episode.state, episode.severity))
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
    assert_eq!(timeline.run(9, Some(Level::Value(1500)), false), [(5, NotificationType::Firing)]);
    for level in [None, Some(Level::Value(0)), Some(Level::Clear)] {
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
    assert_eq!([timeline.at_value(3, 3601), timeline.run(3, Some(Level::Clear), true)].concat(), []);
    assert_eq!(
        [timeline.at_value(3, 3600), timeline.at_value(3, 0)].concat(),
        [(1, NotificationType::Firing), (1, NotificationType::Escalated)]
    );
    assert_eq!(timeline.run(1, Some(Level::Clear), true), [(1, NotificationType::Resolved)]);
}

#[test]
fn how_long_a_status_has_lasted_outlives_a_restart() {
    let mut timeline = Timeline::new(Measure::Status, 300, 900, 0);
    assert_eq!(timeline.run(30, Some(Level::Since(0)), true), [(20, NotificationType::Firing)]);
    assert_eq!(timeline.run(10, Some(Level::Clear), false), []);
    let seen_again = Some(Level::Since(timeline.at));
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
fn the_built_in_rules_are_sound_and_a_faulty_one_is_named() {
    assert!(rules::built_in().all(|(_, rule)| rules::checked(rule.clone(), |_| false) == Ok(rule)));
    let rule = |measure| AlertRuleDefinition { warning: Some(10), ..AlertRuleDefinition::on(measure) };
    let faults = [
        (AlertRuleDefinition::on(Measure::Lag), "warning: give it"),
        (AlertRuleDefinition { critical: Some(5), ..rule(Measure::Lag) }, "more than warning"),
        (AlertRuleDefinition { critical: Some(50), ..rule(Measure::RetentionRisk) }, "less than warning"),
        (AlertRuleDefinition { critical: Some(101), ..rule(Measure::DiskUsed) }, "from 1 to 100"),
        (AlertRuleDefinition { duration_seconds: Some(i64::MAX), ..rule(Measure::Lag) }, "duration_seconds"),
        (rule(Measure::Status), "statuses: give"),
        (
            AlertRuleDefinition { statuses: Some(vec![GroupStatus::CaughtUp]), ..rule(Measure::Status) },
            "no trouble",
        ),
        (
            AlertRuleDefinition { groups: Some(vec!["a".into()]), ..rule(Measure::DiskUsed) },
            "not about groups",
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
        let fault = rules::checked(rule, |_| false).unwrap_err().detail;
        assert!(fault.contains(words), "{fault}");
    }
}

#[test]
fn other_trouble_is_no_recovery_unless_it_is_an_older_matter() {
    for (trouble, is_recovery) in [(("orders", -1), false), (("refunds", 1), false), (("refunds", -1), true)]
    {
        let mut timeline = Timeline::new(Measure::Status, 300, 900, 0);
        assert_eq!(timeline.run(20, Some(Level::Since(0)), true), [(20, NotificationType::Firing)]);
        timeline.trouble = Some(trouble);
        let sent = timeline.run(500, Some(Level::Clear), true);
        assert_eq!(
            (sent.len(), timeline.state().is_none()),
            (usize::from(is_recovery), is_recovery),
            "{trouble:?}"
        );
        timeline.trouble = None;
        assert_eq!(timeline.run(1, Some(Level::Clear), true).len(), usize::from(!is_recovery));
    }
}

#[test]
fn a_status_that_is_briefly_in_doubt_still_fires_on_time() {
    let mut timeline = Timeline::new(Measure::Status, 300, 900, 0);
    assert_eq!(
        [timeline.run(10, Some(Level::Since(0)), true), timeline.run(4, Some(Level::Clear), false)].concat(),
        []
    );
    assert_eq!(timeline.run(10, Some(Level::Since(timeline.at)), true), [(6, NotificationType::Firing)]);

    let mut fine_again = Timeline::new(Measure::Status, 300, 900, 0);
    fine_again.run(10, Some(Level::Since(0)), true);
    assert_eq!((fine_again.run(1, Some(Level::Clear), true), fine_again.state()), (vec![], None));
}

#[test]
fn a_recovery_has_the_present_value_and_words() {
    for (measure, firing, now, value) in [
        (Measure::Lag, Level::Value(20_000), Level::Value(3), 3),
        (Measure::Status, Level::Since(-1_000_000), Level::Clear, 0),
        (Measure::RetentionRisk, Level::Value(0), Level::Clear, rules::LONGEST_TIME),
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
    let mut timeline = Timeline { is_final: true, ..Timeline::new(Measure::RetentionRisk, 3600, 600, 300) };
    assert_eq!(timeline.at_value(1, 0), [(1, NotificationType::Firing)]);
    assert_eq!(timeline.state(), Some((AlertState::Firing, Some(Severity::Critical))));
}

fn letter(kind: NotificationType, group: &str) -> Letter {
    let mut episode =
        Episode::new("stuck", &AlertRuleDefinition::on(Measure::Lag), Subject::Group(group.into()), 0);
    episode.about.title = format!("{group} is {}", kind.as_str());
    Letter::alert(kind, None, "shop", episode)
}

fn in_slack(letters: &[Letter]) -> String {
    let slack = Destination {
        kind: ChannelType::Slack,
        url: "https://slack.example".into(),
        secret: None,
        carries: vec![],
    };
    let body: serde_json::Value =
        serde_json::from_str(&compose(&slack, "id", letters, "https://weir.example", 0).body).unwrap();
    body["text"].as_str().unwrap().to_owned()
}

#[test]
fn a_name_is_only_text_in_slack() {
    let name = |number| format!("<!channel> & <https://evil.example|@here> {number}");
    for count in [1, 5] {
        let text = in_slack(&Vec::from_iter(
            (0..count).map(|number| letter(NotificationType::Firing, &name(number))),
        ));
        assert_eq!((text.matches('<').count(), text.contains("@here")), (1, false), "{text}");
        assert!(text.contains("&lt;!channel&gt; &amp; ") && text.ends_with("|Open in Weir>"), "{text}");
    }
}

#[test]
fn a_digest_counts_every_alert_by_its_last_word() {
    let firing = (0..300).map(|number| letter(NotificationType::Firing, &format!("group-{number}")));
    let text = in_slack(&Vec::from_iter(firing.chain([letter(NotificationType::Resolved, "group-0")])));
    let words =
        ["*Warning* in shop: 299 alerts of the rule stuck", "and 293 more", "*Recovered* in shop: 1 alert"];
    assert!(words.iter().all(|word| text.contains(word)) && !text.contains("group-0 is firing"), "{text}");
}
