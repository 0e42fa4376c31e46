//! The life of one alert, as a pure function of its readings and the times given. It is stored.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use weir_model::alerts::{Alert, AlertRuleDefinition, AlertState, Measure, NotificationType};
use weir_model::promises::Severity;

use super::readings::{About, Level, Reading, Subject};
use super::rules::LONGEST_TIME;
use crate::history::MINUTE;
use crate::time_at;

/// A recovery must last this long, or the rule's duration if that is less, so that an alert does not flap.
const LONGEST_CALM: i64 = MINUTE;
/// How long a status that has not fired yet may be in doubt, or give way to other trouble, and keep its clock.
const LONGEST_DOUBT: i64 = 5 * MINUTE;
const SEVERITIES: [Severity; 2] = [Severity::Warning, Severity::Critical];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Episode {
    pub id: String,
    pub rule: String,
    pub measure: Measure,
    pub subject: Subject,
    pub about: About,
    pub value: i64,
    pub team: Option<String>,
    pub runbook: Option<String>,
    pub state: AlertState,
    pub severity: Option<Severity>,
    /// When the condition began. For a measure of how long something lasts, it outlives a restart here.
    started_at: i64,
    fired_at: Option<i64>,
    pub ended_at: Option<i64>,
    /// Since when it has been past each threshold.
    past_since: [Option<i64>; 2],
    calm_since: Option<i64>,
    /// The highest severity that each channel has been told of.
    pub told: BTreeMap<String, Severity>,
    #[serde(default)]
    pub ends_told: Vec<EndTold>,
    /// The topics that `about` has named before.
    #[serde(default)]
    earlier_topics: BTreeSet<String>,
    /// Its title before it recovered.
    #[serde(default)]
    fired_as: Option<String>,
}

/// A channel was told that the alert no longer has this severity.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct EndTold {
    pub channel: String,
    pub severity: Severity,
    pub at: i64,
}

/// What one channel is to be told.
#[derive(Debug, PartialEq)]
pub(super) struct Owed {
    pub channel: String,
    pub kind: NotificationType,
    /// The severity that it knows the alert by.
    pub known_as: Option<Severity>,
}

fn duration(rule: &AlertRuleDefinition) -> i64 {
    rule.duration_seconds.unwrap_or(0) * 1000
}

fn is_past(rule: &AlertRuleDefinition, value: i64) -> [bool; 2] {
    [rule.warning, rule.critical].map(|threshold| {
        threshold.is_some_and(|threshold| {
            if rule.measure.is_time_left() { value <= threshold } else { value >= threshold }
        })
    })
}

impl Episode {
    /// None if the reading gives no cause.
    pub fn begin(name: &str, rule: &AlertRuleDefinition, reading: &Reading, at: i64) -> Option<Self> {
        let started_at = match reading.level {
            Level::Value(value) if is_past(rule, value).contains(&true) => at,
            Level::Since(since) => since,
            _ => return None,
        };
        Some(Self::new(name, rule, reading.subject.clone(), started_at))
    }

    pub fn new(name: &str, rule: &AlertRuleDefinition, subject: Subject, started_at: i64) -> Self {
        Self {
            id: weir_store::new_id(),
            rule: name.to_owned(),
            measure: rule.measure,
            subject,
            about: About::default(),
            value: 0,
            team: None,
            runbook: None,
            state: AlertState::Pending,
            severity: None,
            started_at,
            fired_at: None,
            ended_at: None,
            past_since: [None; 2],
            calm_since: None,
            told: BTreeMap::new(),
            ends_told: Vec::new(),
            earlier_topics: BTreeSet::new(),
            fired_as: None,
        }
    }

    /// No reading is no data.
    pub fn advance(&mut self, rule: &AlertRuleDefinition, reading: Option<&Reading>, at: i64) {
        let (value, is_lasting) = match reading.map(|reading| reading.level) {
            Some(Level::Value(value)) => (Some(value), false),
            Some(Level::Since(since)) => (Some((at - since.min(self.started_at)).max(0) / 1000), true),
            _ => (None, false),
        };
        let past = value.map_or([false; 2], |value| is_past(rule, value));
        if let Some((reading, value)) =
            reading.zip(value).filter(|_| past.contains(&true) || is_lasting && self.fired_at.is_none())
        {
            self.value = value;
            return self.worsen(rule, reading, past, at);
        }
        self.past_since = [None; 2];
        let trouble = reading.and_then(|reading| self.other_trouble(reading));
        let clear = reading.filter(|reading| trouble.is_none() && (reading.is_whole || is_lasting));
        if self.fired_at.is_none() {
            let may_go_on = self.measure == Measure::Status && clear.is_none();
            if !may_go_on || at - *self.calm_since.get_or_insert(at) >= LONGEST_DOUBT {
                self.end(AlertState::Resolved, at);
            }
            return;
        }
        let Some(reading) = clear else {
            self.state = if trouble.is_some() { AlertState::Firing } else { AlertState::NoData };
            self.calm_since = None;
            return trouble.into_iter().for_each(|about| self.reword(about));
        };
        self.state = AlertState::Firing;
        if at - *self.calm_since.get_or_insert(at) >= duration(rule).min(LONGEST_CALM) {
            self.recover(reading, value, at);
        }
    }

    fn worsen(&mut self, rule: &AlertRuleDefinition, reading: &Reading, past: [bool; 2], at: i64) {
        self.reword((reading.about)(None));
        self.calm_since = None;
        self.past_since = [0, 1].map(|level| past[level].then(|| self.past_since[level].unwrap_or(at)));
        let duration = if reading.is_final { 0 } else { duration(rule) };
        let reached = [1, 0]
            .into_iter()
            .find(|level| self.past_since[*level].is_some_and(|since| at - since >= duration));
        // What has fired goes on firing, though a gap has restarted its clocks. Only a whole reading lowers it.
        let kept = self
            .severity
            .map(|severity| if past[1] || !reading.is_whole { severity } else { Severity::Warning });
        self.severity = reached.map(|level| SEVERITIES[level]).max(kept);
        if self.severity.is_some() {
            (self.state, self.fired_at) = (AlertState::Firing, self.fired_at.or(Some(at)));
        }
    }

    /// A group that has gone from one bad state to another has not recovered. Trouble that it already had on
    /// another topic is another matter.
    fn other_trouble(&self, reading: &Reading) -> Option<About> {
        let trouble = reading.troubles.iter().find(|trouble| {
            self.topics().any(|topic| topic == trouble.topic) || trouble.since >= Some(self.started_at)
        })?;
        Some((reading.about)(Some(trouble.topic)))
    }

    fn recover(&mut self, reading: &Reading, value: Option<i64>, at: i64) {
        let mut present = (reading.about)(self.about.topic.as_deref());
        // `fired_as` gives away what the old words did.
        present.reach.absorb(self.about.reach.clone());
        self.fired_as = Some(std::mem::replace(&mut self.about, present).title);
        self.value = value.unwrap_or(if self.measure.is_time_left() { LONGEST_TIME } else { 0 });
        self.end(AlertState::Resolved, at);
    }

    fn reword(&mut self, about: About) {
        let before = std::mem::replace(&mut self.about, about);
        self.earlier_topics.extend(before.topic.filter(|topic| self.about.topic.as_ref() != Some(topic)));
    }

    /// Every topic that it has named, the present one first.
    pub fn topics(&self) -> impl Iterator<Item = &str> {
        self.about.topic.iter().chain(&self.earlier_topics).map(String::as_str)
    }

    /// It ends without having recovered. `why` is a sentence.
    pub fn close(&mut self, why: &str, at: i64) {
        self.about.detail = format!("{why} {}", self.about.detail);
        self.end(AlertState::Closed, at);
    }

    fn end(&mut self, state: AlertState, at: i64) {
        (self.state, self.ended_at) = (state, Some(at));
    }

    pub fn has_fired(&self) -> bool {
        self.fired_at.is_some()
    }

    /// Notes what it gives as told. An end is told to whoever was told of the beginning, silence or not.
    pub fn owed<'a>(
        &mut self,
        channels: impl Iterator<Item = &'a str>,
        is_silenced: bool,
        at: i64,
    ) -> Vec<Owed> {
        let owed = self.news(channels, is_silenced);
        let ends = owed
            .iter()
            .filter_map(|owed| Some(EndTold { channel: owed.channel.clone(), severity: owed.known_as?, at }));
        self.ends_told.extend(ends);
        owed
    }

    fn news<'a>(&mut self, channels: impl Iterator<Item = &'a str>, is_silenced: bool) -> Vec<Owed> {
        if self.ended_at.is_some() {
            let kind = if self.state == AlertState::Closed {
                NotificationType::Closed
            } else {
                NotificationType::Resolved
            };
            return std::mem::take(&mut self.told)
                .into_iter()
                .map(|(channel, severity)| Owed { channel, kind, known_as: Some(severity) })
                .collect();
        }
        let Some(severity) = self
            .severity
            .filter(|_| self.state == AlertState::Firing && self.calm_since.is_none() && !is_silenced)
        else {
            return Vec::new();
        };
        let owed = channels.filter_map(|channel| {
            let known_as = self.told.get(channel).copied();
            (known_as < Some(severity)).then(|| {
                self.told.insert(channel.to_owned(), severity);
                Owed {
                    channel: channel.to_owned(),
                    kind: known_as.map_or(NotificationType::Firing, |_| NotificationType::Escalated),
                    known_as,
                }
            })
        });
        owed.collect()
    }

    /// Whether it differs in more than its words and its value, which change all the time.
    pub fn has_turned_from(&self, earlier: &Self) -> bool {
        let turning = |episode: &Self| {
            (episode.state, episode.severity, episode.past_since, episode.calm_since, episode.told.clone())
        };
        turning(self) != turning(earlier)
            || (&self.about.reach, &self.about.topic) != (&earlier.about.reach, &earlier.about.topic)
            || self.measure == Measure::Status && self.about.title != earlier.about.title
    }

    pub fn group(&self) -> Option<&str> {
        if let Subject::Group(name) = &self.subject { Some(name) } else { None }
    }

    pub fn broker(&self) -> Option<i32> {
        if let Subject::Broker(id) = self.subject { Some(id) } else { None }
    }

    pub fn present(&self, cluster: &str, silenced_until: Option<i64>) -> Alert {
        let About { title, detail, topic, link, .. } = self.about.clone();
        Alert {
            id: self.id.clone(),
            cluster: cluster.to_owned(),
            rule: self.rule.clone(),
            measure: self.measure,
            state: self.state,
            severity: self.severity,
            group: self.group().map(str::to_owned),
            broker: self.broker(),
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
