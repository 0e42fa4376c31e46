//! The lifecycle of one alert, as a pure function of its measurements and the times given.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_base::access::NameKind;
use weir_base::time::{between, duration_of_seconds, millis, time_at, whole_seconds};
use weir_model::alerts::{Alert, AlertRuleDefinition, AlertState, Measure, NotificationType};
use weir_model::promises::Severity;

use crate::measurements::{AlertDescription, AlertSubject, MeasuredLevel, Measurement};
use crate::rules::MAX_TIME_THRESHOLD;

/// A recovery must last this long, or the rule's duration if that is less, so that an alert does not flap.
const MAX_RECOVERY_DELAY: Duration = Duration::from_mins(1);
/// How long a status alert that has not fired yet keeps its start time while the status is uncertain, or
/// while the group has a different problem.
const MAX_UNCERTAIN_TIME: Duration = Duration::from_mins(5);
const SEVERITIES: [Severity; 2] = [Severity::Warning, Severity::Critical];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredAlert {
    pub id: String,
    pub rule: String,
    pub measure: Measure,
    pub subject: AlertSubject,
    #[serde(rename = "about")]
    pub description: AlertDescription,
    pub value: i64,
    pub team: Option<String>,
    pub runbook: Option<String>,
    pub state: AlertState,
    pub severity: Option<Severity>,
    /// When the condition began. It is stored, so a measure of how long something lasts survives a restart.
    pub started_at: i64,
    pub fired_at: Option<i64>,
    pub ended_at: Option<i64>,
    /// Since when the value has breached the warning threshold, and the critical one.
    #[serde(rename = "past_since")]
    breached_since: [Option<i64>; 2],
    /// Since when it has breached neither.
    #[serde(rename = "calm_since")]
    clear_since: Option<i64>,
    /// The highest severity that each channel has been notified of.
    #[serde(rename = "told")]
    pub notified: BTreeMap<String, Severity>,
    #[serde(default, rename = "ends_told")]
    pub notified_ends: Vec<NotifiedEnd>,
    /// The topics that the description has named before.
    #[serde(default)]
    earlier_topics: BTreeSet<String>,
    /// Its title before it recovered.
    #[serde(default)]
    fired_as: Option<String>,
    /// What surrounded a group's trouble when the alert fired. It is None until that has been asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub circumstances: Option<Circumstances>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Circumstances {
    /// They are shown only while the alert is about this topic, since its readers may not see another.
    pub topic: String,
    pub sentences: Vec<String>,
}

/// Records that a channel was notified that the alert no longer has this severity.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct NotifiedEnd {
    pub channel: String,
    pub severity: Severity,
    pub at: i64,
}

/// A notification that is due to one channel.
#[derive(Debug, PartialEq)]
pub(super) struct PendingNotification {
    pub channel: String,
    pub kind: NotificationType,
    /// The severity that the channel was last notified of.
    pub notified_severity: Option<Severity>,
}

fn duration(rule: &AlertRuleDefinition) -> Duration {
    duration_of_seconds(rule.duration_seconds.unwrap_or(0))
}

fn breaches(rule: &AlertRuleDefinition, value: i64) -> [bool; 2] {
    [rule.warning, rule.critical].map(|threshold| {
        threshold.is_some_and(|threshold| {
            if rule.measure.is_time_left() { value <= threshold } else { value >= threshold }
        })
    })
}

impl StoredAlert {
    /// Returns None if the measurement gives no reason for an alert.
    pub fn begin(name: &str, rule: &AlertRuleDefinition, measurement: &Measurement, at: i64) -> Option<Self> {
        let started_at = match measurement.level {
            MeasuredLevel::Value(value) if breaches(rule, value).contains(&true) => at,
            MeasuredLevel::Since(since) => since,
            _ => return None,
        };
        Some(Self::new(name, rule, measurement.subject.clone(), started_at))
    }

    pub fn new(name: &str, rule: &AlertRuleDefinition, subject: AlertSubject, started_at: i64) -> Self {
        Self {
            id: weir_store::new_id(),
            rule: name.to_owned(),
            measure: rule.measure,
            subject,
            description: AlertDescription::default(),
            value: 0,
            team: None,
            runbook: None,
            state: AlertState::Pending,
            severity: None,
            started_at,
            fired_at: None,
            ended_at: None,
            breached_since: [None; 2],
            clear_since: None,
            notified: BTreeMap::new(),
            notified_ends: Vec::new(),
            earlier_topics: BTreeSet::new(),
            fired_as: None,
            circumstances: None,
        }
    }

    /// A measurement of None means that there is no data.
    pub fn advance(&mut self, rule: &AlertRuleDefinition, measurement: Option<&Measurement>, at: i64) {
        let (value, is_elapsed_time) = match measurement.map(|measurement| measurement.level) {
            Some(MeasuredLevel::Value(value)) => (Some(value), false),
            Some(MeasuredLevel::Since(since)) => {
                (Some(whole_seconds(between(since.min(self.started_at), at))), true)
            }
            _ => (None, false),
        };
        let breached = value.map_or([false; 2], |value| breaches(rule, value));
        if let Some((measurement, value)) = measurement
            .zip(value)
            .filter(|_| breached.contains(&true) || is_elapsed_time && self.fired_at.is_none())
        {
            self.value = value;
            return self.apply_breach(rule, measurement, breached, at);
        }
        self.breached_since = [None; 2];
        let problem = measurement.and_then(|measurement| self.other_problem(measurement));
        let clear = measurement
            .filter(|measurement| problem.is_none() && (measurement.is_complete || is_elapsed_time));
        if self.fired_at.is_none() {
            let may_continue = self.measure == Measure::Status && clear.is_none();
            if !may_continue || between(*self.clear_since.get_or_insert(at), at) >= MAX_UNCERTAIN_TIME {
                self.end(AlertState::Resolved, at);
            }
            return;
        }
        let Some(measurement) = clear else {
            self.state = if problem.is_some() { AlertState::Firing } else { AlertState::NoData };
            self.clear_since = None;
            return problem.into_iter().for_each(|description| self.set_description(description));
        };
        self.state = AlertState::Firing;
        if at - *self.clear_since.get_or_insert(at) >= millis(duration(rule).min(MAX_RECOVERY_DELAY)) {
            self.recover(measurement, value, at);
        }
    }

    fn apply_breach(
        &mut self,
        rule: &AlertRuleDefinition,
        measurement: &Measurement,
        breached: [bool; 2],
        at: i64,
    ) {
        self.set_description((measurement.describe)(None));
        self.clear_since = None;
        self.breached_since =
            [0, 1].map(|level| breached[level].then(|| self.breached_since[level].unwrap_or(at)));
        let duration = if measurement.is_irreversible { Duration::ZERO } else { duration(rule) };
        let reached = [1, 0]
            .into_iter()
            .find(|level| self.breached_since[*level].is_some_and(|since| at - since >= millis(duration)));
        // An alert that has fired keeps firing, even if a gap in the data has restarted its timers. Only a
        // complete measurement can lower its severity.
        let kept = self.severity.map(|severity| {
            if breached[1] || !measurement.is_complete { severity } else { Severity::Warning }
        });
        self.severity = reached.map(|level| SEVERITIES[level]).max(kept);
        if self.severity.is_some() {
            self.state = AlertState::Firing;
            self.fired_at = self.fired_at.or(Some(at));
        }
    }

    /// A group that has gone from one bad state to another has not recovered. A problem that it already had
    /// on another topic before the alert began does not count.
    fn other_problem(&self, measurement: &Measurement) -> Option<AlertDescription> {
        let problem = measurement.problems.iter().find(|problem| {
            self.topics().any(|topic| topic == problem.topic) || problem.since >= Some(self.started_at)
        })?;
        Some((measurement.describe)(Some(problem.topic)))
    }

    fn recover(&mut self, measurement: &Measurement, value: Option<i64>, at: i64) {
        let mut current = (measurement.describe)(self.description.topic.as_deref());
        // `fired_as` keeps the old title, so access control must still cover the names in it.
        current.affected_names.absorb(self.description.affected_names.clone());
        self.fired_as = Some(std::mem::replace(&mut self.description, current).title);
        self.value =
            value.unwrap_or(if self.measure.is_time_left() { whole_seconds(MAX_TIME_THRESHOLD) } else { 0 });
        self.end(AlertState::Resolved, at);
    }

    fn set_description(&mut self, description: AlertDescription) {
        let before = std::mem::replace(&mut self.description, description);
        self.earlier_topics
            .extend(before.topic.filter(|topic| self.description.topic.as_ref() != Some(topic)));
    }

    /// Every topic that the alert has named, the current one first.
    pub fn topics(&self) -> impl Iterator<Item = &str> {
        self.description.topic.iter().chain(&self.earlier_topics).map(String::as_str)
    }

    /// Ends the alert without a recovery. `why` must be a full sentence.
    pub fn close(&mut self, why: &str, at: i64) {
        self.description.detail = format!("{why} {}", self.description.detail);
        self.end(AlertState::Closed, at);
    }

    fn end(&mut self, state: AlertState, at: i64) {
        self.state = state;
        self.ended_at = Some(at);
    }

    pub fn has_fired(&self) -> bool {
        self.fired_at.is_some()
    }

    /// Returns the notifications that are due, and records them as sent. Every channel that was notified of
    /// the firing is notified of the end, even during a silence.
    pub fn take_notifications<'a>(
        &mut self,
        channels: impl Iterator<Item = &'a str>,
        is_silenced: bool,
        at: i64,
    ) -> Vec<PendingNotification> {
        let pending = self.due_notifications(channels, is_silenced);
        let ends = pending.iter().filter_map(|pending| {
            Some(NotifiedEnd { channel: pending.channel.clone(), severity: pending.notified_severity?, at })
        });
        self.notified_ends.extend(ends);
        pending
    }

    fn due_notifications<'a>(
        &mut self,
        channels: impl Iterator<Item = &'a str>,
        is_silenced: bool,
    ) -> Vec<PendingNotification> {
        if self.ended_at.is_some() {
            let kind = if self.state == AlertState::Closed {
                NotificationType::Closed
            } else {
                NotificationType::Resolved
            };
            return std::mem::take(&mut self.notified)
                .into_iter()
                .map(|(channel, severity)| PendingNotification {
                    channel,
                    kind,
                    notified_severity: Some(severity),
                })
                .collect();
        }
        let Some(severity) = self
            .severity
            .filter(|_| self.state == AlertState::Firing && self.clear_since.is_none() && !is_silenced)
        else {
            return Vec::new();
        };
        let pending = channels.filter_map(|channel| {
            let notified_severity = self.notified.get(channel).copied();
            (notified_severity < Some(severity)).then(|| {
                self.notified.insert(channel.to_owned(), severity);
                PendingNotification {
                    channel: channel.to_owned(),
                    kind: notified_severity.map_or(NotificationType::Firing, |_| NotificationType::Escalated),
                    notified_severity,
                }
            })
        });
        pending.collect()
    }

    /// Whether the alert has changed in more than its wording and its value, which change all the time.
    pub fn has_changed_materially(&self, earlier: &Self) -> bool {
        let significant = |alert: &Self| {
            (alert.state, alert.severity, alert.breached_since, alert.clear_since, alert.notified.clone())
        };
        significant(self) != significant(earlier)
            || (&self.description.affected_names, &self.description.topic)
                != (&earlier.description.affected_names, &earlier.description.topic)
            || self.measure == Measure::Status && self.description.title != earlier.description.title
    }

    pub fn group(&self) -> Option<&str> {
        if let AlertSubject::Group(name) = &self.subject { Some(name) } else { None }
    }

    pub fn broker(&self) -> Option<i32> {
        if let AlertSubject::Broker(id) = self.subject { Some(id) } else { None }
    }

    /// The name whose team the alert belongs to, unless its rule gives a team.
    pub fn owned_name(&self) -> Option<(NameKind, &str)> {
        let connector = self.subject.connector_name().map(|name| (NameKind::Connector, name));
        let group = self.group().map(|name| (NameKind::Group, name));
        connector.or(group).or(self.description.topic.as_deref().map(|name| (NameKind::Topic, name)))
    }

    pub fn present(&self, cluster: &str, silenced_until: Option<i64>) -> Alert {
        let AlertDescription { title, detail, topic, link, .. } = self.description.clone();
        let circumstances = self
            .circumstances
            .iter()
            .filter(|it| self.ended_at.is_none() && topic.as_ref() == Some(&it.topic));
        let detail =
            circumstances.flat_map(|it| &it.sentences).fold(detail, |text, next| format!("{text} {next}"));
        Alert {
            id: self.id.clone(),
            cluster: cluster.to_owned(),
            rule: self.rule.clone(),
            measure: self.measure,
            state: self.state,
            severity: self.severity,
            group: self.group().map(str::to_owned),
            broker: self.broker(),
            connect: self.subject.connect_name().map(str::to_owned),
            connector: self.subject.connector_name().map(str::to_owned),
            topic,
            title,
            detail,
            fired_as: self.fired_as.clone(),
            link,
            value: self.value,
            team: self.team.clone(),
            runbook: self.runbook.clone(),
            started_at: time_at(self.started_at),
            fired_at: self.fired_at.map(time_at),
            ended_at: self.ended_at.map(time_at),
            silenced_until: silenced_until.filter(|_| self.ended_at.is_none()).map(time_at),
        }
    }
}
