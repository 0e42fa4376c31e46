//! Evaluates a cluster's rules against what the subjects have measured. The alerts that have changed and their
//! notifications are written together.

use std::collections::HashMap;
use std::time::Duration;

use weir_base::Result;
use weir_base::database::{from_stored, to_stored};
use weir_base::definitions::Definitions;
use weir_base::time::{between, millis, now_ms};
use weir_cluster::clusters::Cluster;
use weir_model::access::matches_any;
use weir_model::alerts::AlertRuleDefinition;
use weir_store::{AlertRound, AlertRow};

use crate::lifecycle::{Circumstances, StoredAlert};
use crate::measurements::{AlertSubject, ClusterReadings, RuleSelection};
use crate::messages::QueuedNotification;
use crate::service::Alerts;
use crate::silences::silenced_until;

const ALERT_RETENTION: Duration = Duration::from_hours(30 * 24);
/// An alert that has changed only in its wording or its value is written at most this often.
const REFRESH_INTERVAL: Duration = Duration::from_mins(1);
/// Other instances learn from the store that the rules are being evaluated.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(10);
/// Notifications wait no longer than this for the circumstances of a round's new alerts.
const CIRCUMSTANCES_TIMEOUT: Duration = Duration::from_secs(1);
/// What happened before the trouble may be noticed only after its alert has fired.
const CIRCUMSTANCES_UPDATED_FOR: Duration = Duration::from_mins(5);

/// The open alerts by rule and subject, each as it is stored.
type OpenAlerts = HashMap<(String, AlertSubject), StoredAlert>;

#[derive(Default)]
pub struct Evaluator {
    /// A cached copy of the open alerts, with the version that they had in the store.
    open_alerts: Option<(i64, OpenAlerts)>,
    /// The readings' time and the definitions' generation at the last evaluation.
    evaluated: (i64, i64),
    refreshed_at: i64,
    heartbeat_at: i64,
}

impl Evaluator {
    /// Returns the time of the last readings that the rules have been evaluated against.
    pub async fn evaluate(
        &mut self,
        cluster: &Cluster,
        service: &Alerts,
        readings: &ClusterReadings,
    ) -> Result<i64> {
        self.write_round(cluster, service, readings).await?;
        let id = cluster.id.clone();
        let at = self.evaluated.0;
        if between(self.heartbeat_at, at) >= HEARTBEAT_INTERVAL {
            cluster.instance.database.run(move |store| store.set_alerts_evaluated_at(&id, at)).await?;
            self.heartbeat_at = at;
        }
        Ok(at)
    }

    async fn write_round(
        &mut self,
        cluster: &Cluster,
        service: &Alerts,
        readings: &ClusterReadings,
    ) -> Result<()> {
        let definitions = service.instance.definition_cache.latest();
        if self.evaluated == (readings.at, definitions.generation) {
            return Ok(());
        }
        let (version, mut open_alerts) = self.load_open_alerts(cluster).await?;
        let is_refresh_due = between(self.refreshed_at, readings.at) >= REFRESH_INTERVAL;
        let round =
            evaluate_rules(&mut open_alerts, cluster, service, &definitions, readings, is_refresh_due)
                .await?;
        let id = cluster.id.clone();
        let is_unchanged = round.put.is_empty() && round.delete.is_empty();
        if !is_unchanged
            && !cluster
                .instance
                .database
                .run(move |store| store.write_alert_round(&id, version, &round))
                .await?
        {
            return Ok(());
        }
        self.open_alerts = Some((version + i64::from(!is_unchanged), open_alerts));
        self.evaluated = (readings.at, definitions.generation);
        self.refreshed_at = if is_refresh_due { readings.at } else { self.refreshed_at };
        Ok(())
    }

    /// The version is read before the alerts. If they change in between, the next write fails its version
    /// check.
    async fn load_open_alerts(&mut self, cluster: &Cluster) -> Result<(i64, OpenAlerts)> {
        let id = cluster.id.clone();
        let cached = self.open_alerts.take();
        let known = cached.as_ref().map(|(version, _)| *version);
        let loading = cluster.instance.database.run(move |store| {
            let version = store.alerts_version(&id)?;
            Ok((version, (Some(version) != known).then(|| store.open_alerts(&id)).transpose()?))
        });
        let (version, Some(rows)) = loading.await? else { return Ok(cached.unwrap_or_default()) };
        let alerts = rows.iter().map(|row| {
            from_stored(&row.episode)
                .map(|alert: StoredAlert| ((alert.rule.clone(), alert.subject.clone()), alert))
        });
        Ok((version, alerts.collect::<Result<_>>()?))
    }
}

async fn evaluate_rules(
    open_alerts: &mut OpenAlerts,
    cluster: &Cluster,
    service: &Alerts,
    definitions: &Definitions,
    readings: &ClusterReadings,
    is_refresh_due: bool,
) -> Result<AlertRound> {
    let mut rules = service.rules(definitions);
    rules.retain(|_, (_, rule)| {
        rule.enabled != Some(false)
            && rule.clusters.as_ref().is_none_or(|patterns| matches_any(patterns, &cluster.name))
    });
    let mut alerts =
        advance(open_alerts, rules.iter().map(|(name, (_, rule))| (name.as_str(), rule)), readings);
    let _ =
        tokio::time::timeout(CIRCUMSTANCES_TIMEOUT, add_circumstances(&mut alerts, readings, is_refresh_due))
            .await;

    let channels = service.options.channel_roles(definitions);
    let now = now_ms();
    let mut round = AlertRound::default();
    for mut alert in alerts {
        let rule = rules.get(&alert.rule).map(|(_, rule)| rule);
        if let Some(rule) = rule.filter(|_| alert.ended_at.is_none()) {
            // The team is one of the labels that Alertmanager knows the alert by.
            if alert.notified.is_empty() {
                alert.team = rule.team.clone().or_else(|| {
                    let (kind, name) = alert.owned_name()?;
                    service.instance.authority.owner_of(definitions, &cluster.name, kind, name)
                });
            }
            alert.runbook = rule.runbook.clone();
        }
        let is_routed = |name: &str| {
            rule.and_then(|rule| rule.channels.as_ref())
                .is_none_or(|named| named.iter().any(|named| named == name))
        };
        let routed = channels
            .iter()
            .filter(|(name, role)| role.takes_alerts && is_routed(name))
            .map(|(name, _)| name.as_str());
        let is_silenced = silenced_until(definitions, &cluster.id, &alert, now).is_some();
        for pending in alert
            .take_notifications(routed, is_silenced, now)
            .into_iter()
            .filter(|pending| channels.contains_key(&pending.channel))
        {
            let notification = QueuedNotification::alert(
                pending.kind,
                pending.notified_severity,
                &cluster.name,
                alert.clone(),
            );
            round.send.push(notification.for_channel(pending.channel, now)?);
        }
        let key = (alert.rule.clone(), alert.subject.clone());
        let stored = open_alerts.get(&key).filter(|stored| stored.id == alert.id);
        if stored.is_some_and(|stored| {
            *stored == alert || !is_refresh_due && !alert.has_changed_materially(stored)
        }) {
            continue;
        }
        match alert.ended_at {
            Some(_) if !alert.has_fired() => round.delete.push(alert.id.clone()),
            ended_at => round.put.push(AlertRow {
                id: alert.id.clone(),
                cluster_id: cluster.id.clone(),
                ended_at,
                keep_until: now + millis(ALERT_RETENTION),
                episode: to_stored(&alert)?,
            }),
        }
        if alert.ended_at.is_some() {
            open_alerts.remove(&key)
        } else {
            open_alerts.insert(key, alert)
        };
    }
    Ok(round)
}

/// Those that do not get their turn in time are sent without, and get them in a later round.
async fn add_circumstances(alerts: &mut [StoredAlert], readings: &ClusterReadings, is_refresh_due: bool) {
    let is_due = |alert: &&mut StoredAlert| {
        let is_young =
            |fired_at| is_refresh_due && between(fired_at, readings.at) < CIRCUMSTANCES_UPDATED_FOR;
        alert.ended_at.is_none()
            && alert.fired_at.is_some_and(|at| alert.circumstances.is_none() || is_young(at))
    };
    let mut due = Vec::from_iter(alerts.iter_mut().filter(is_due));
    // Those that are about to be sent come first.
    due.sort_by_key(|alert| (!alert.notified.is_empty(), alert.circumstances.is_some()));
    for alert in due {
        let (AlertSubject::Group(group), Some(topic), Some(source)) =
            (&alert.subject, &alert.description.topic, readings.of(alert.measure))
        else {
            continue;
        };
        if let Some(sentences) = source.circumstances(group, topic, alert.started_at).await {
            alert.circumstances = Some(Circumstances { topic: topic.clone(), sentences });
        }
    }
}

/// Returns the new state of every alert that was open or has just begun.
pub(super) fn advance<'a>(
    open_alerts: &OpenAlerts,
    rules: impl Iterator<Item = (&'a str, &'a AlertRuleDefinition)>,
    readings: &'a ClusterReadings,
) -> Vec<StoredAlert> {
    let at = readings.at;
    let mut open = HashMap::<_, HashMap<_, _>>::new();
    let mut alerts = Vec::new();
    for ((rule, subject), alert) in open_alerts {
        open.entry((rule.as_str(), alert.measure)).or_default().insert(subject, alert.clone());
    }
    for (name, rule) in rules {
        let mut of_rule = open.remove(&(name, rule.measure)).unwrap_or_default();
        let source = readings.of(rule.measure);
        let measurements = source.and_then(|source| source.measure(rule, &RuleSelection::of(rule)));
        for measurement in measurements.iter().flatten() {
            if let Some(mut alert) = of_rule
                .remove(&measurement.subject)
                .or_else(|| StoredAlert::begin(name, rule, measurement, at))
            {
                alert.advance(rule, Some(measurement), at);
                alerts.push(alert);
            }
        }
        alerts.extend(of_rule.into_values().map(|mut alert| {
            match measurements.is_none()
                || source.is_some_and(|source| source.may_have_missed(&alert.subject))
            {
                true => alert.advance(rule, None, at),
                false => alert.close(
                    "Weir no longer sees what this alert was about, or the rule no longer matches it.",
                    at,
                ),
            }
            alert
        }));
    }
    let orphans = open.into_values().flat_map(HashMap::into_values).map(|mut alert| {
        alert.close("The alert's rule has been removed, switched off or changed.", at);
        alert
    });
    orphans.chain(alerts).collect()
}
