//! Whether alerts are being evaluated and delivered. Without this, a failure of Weir itself would look as if
//! nothing were wrong.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;
use weir_base::metrics::seconds;

use weir_base::links::Links;
use weir_base::metrics::{GaugeTable, number};
use weir_base::time::{between, now_ms};
use weir_base::wording::{counted, roughly};
use weir_base::{Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::exporter::GaugeSource;
use weir_model::Notice;
use weir_model::access::Permission;
use weir_model::alerts::ChannelType;
use weir_model::promises::{Concern, Severity};

use crate::channels::ChannelRole;
use crate::service::Alerts;

/// How a cluster's rules were last evaluated, by whichever instance holds its lease.
#[derive(Clone, Copy)]
pub struct EvaluationStatus {
    /// The time of the sample that they were evaluated against.
    pub at: Option<i64>,
    /// This instance's last attempt failed with a database error.
    has_failed: bool,
    watched_since: i64,
}

pub(crate) struct ChannelState {
    pub(super) role: ChannelRole,
    pub waiting: i64,
    /// Why the last attempt failed, as a sentence.
    pub failure: Option<String>,
    pub attempted_at: Option<i64>,
}

pub(crate) type ChannelStates = Arc<BTreeMap<String, ChannelState>>;

impl EvaluationStatus {
    pub fn new() -> Self {
        Self { at: None, has_failed: false, watched_since: now_ms() }
    }

    /// `at` is None if the database failed, and 0 if the rules have never been evaluated.
    pub fn record(&mut self, at: Option<i64>) {
        self.has_failed = at.is_none();
        self.at = self.at.max(at.filter(|at| *at > 0));
    }
}

/// Why no alert can fire or recover at the moment. The text is written to follow "since" in a sentence.
pub(crate) fn evaluation_fault(cluster: &Cluster) -> Option<String> {
    let EvaluationStatus { at, has_failed, watched_since } = *evaluation_status(cluster);
    let age = between(at.unwrap_or(0).max(watched_since), now_ms());
    match has_failed {
        true => Some(
            "Weir's database does not answer or rejects writes, for example because its disk is full".into(),
        ),
        false => (age > max_evaluation_age(cluster))
            .then(|| format!("no instance of Weir has evaluated the rules for {}", roughly(age))),
    }
}

fn max_evaluation_age(cluster: &Cluster) -> Duration {
    cluster.sample_interval.saturating_mul(3).saturating_add(Duration::from_mins(1))
}

/// Just after Weir starts, this is false although `evaluation_fault` reports nothing.
fn is_evaluated(cluster: &Cluster) -> bool {
    let EvaluationStatus { at, has_failed, .. } = *evaluation_status(cluster);
    !has_failed && at.is_some_and(|at| between(at, now_ms()) <= max_evaluation_age(cluster))
}

impl Alerts {
    /// Reads the current state of every channel from the store.
    pub(super) async fn channel_states(&self) -> Result<BTreeMap<String, ChannelState>> {
        let roles = self.options.channel_roles(&self.instance.definition_cache.latest());
        if roles.is_empty() {
            return Ok(BTreeMap::new());
        }
        // These are read twice a second, which is too often to log a database that is down.
        let read = self
            .instance
            .database
            .run(|store| Ok(store.pending_delivery_counts().ok().zip(store.channel_attempts().ok())));
        let (queued, attempts) = read.await?.ok_or_else(Error::database_unavailable)?;
        let states = roles.into_iter().map(|(name, role)| {
            let attempt = attempts.iter().find(|attempt| attempt.channel == name);
            let state = ChannelState {
                role,
                waiting: queued.iter().find(|(channel, _)| *channel == name).map_or(0, |(_, count)| *count),
                failure: attempt.and_then(|attempt| attempt.failure.clone()),
                attempted_at: attempt.map(|attempt| attempt.at),
            };
            (name, state)
        });
        Ok(states.collect())
    }
}

/// Also caches the result, for pages and metrics that must not wait for the database.
pub(crate) async fn read_channels(service: &Alerts) -> Option<ChannelStates> {
    let states = Arc::new(service.channel_states().await.ok()?);
    *service.channel_cache.write() = states.clone();
    Some(states)
}

/// Whether an alert that began now would be noticed, and would reach every channel.
pub(crate) fn is_healthy(service: &Alerts) -> bool {
    service.clusters.all().iter().all(|cluster| is_evaluated(cluster))
        && service
            .channel_cache
            .read()
            .values()
            .all(|state| !state.role.takes_alerts || state.failure.is_none())
}

/// The failures that keep this cluster's alerts from being noticed or sent.
pub(crate) fn faults(service: &Alerts, cluster: &Cluster, scope: &Scope) -> Vec<Concern> {
    let alerts_page = Links(&cluster.name).to("/alerts");
    let is_administrator = scope.has(Permission::Administer);
    let unevaluated = evaluation_fault(cluster).map(|cause| Concern {
        code: "alerts_not_evaluated".into(),
        severity: Severity::Critical.into(),
        title: "Alerts are not being evaluated".into(),
        detail: format!("No alert can fire or resolve, because {cause}."),
        link: alerts_page.clone(),
    });
    let channels = service.channel_cache.read().clone();
    let failing = channels.iter().filter_map(|(name, state)| {
        // Only administrators see the cause, because it can name a host.
        let cause = state.failure.as_deref().map(|cause| {
            if is_administrator { cause } else { "The last attempt to send to this channel failed." }
        })?;
        let what = match state.role {
            ChannelRole { kind: ChannelType::Heartbeat, .. } => "Heartbeats",
            ChannelRole { takes_alerts: true, .. } => "Alerts",
            _ => "Requests for approval",
        };
        let next = match state.waiting {
            0 => "This warning stays until a notification or an administrator's test message is delivered."
                .into(),
            waiting => format!("Weir keeps trying, with {} waiting.", counted(waiting, "notification")),
        };
        Some(Concern {
            code: "channel_failing".into(),
            severity: Severity::Warning.into(),
            title: format!("{what} are not reaching the channel {name}"),
            detail: format!("{cause} {next}"),
            link: if is_administrator { "/alert-channels".into() } else { alerts_page.clone() },
        })
    });
    unevaluated.into_iter().chain(failing).collect()
}

pub(crate) fn as_notice(fault: &Concern) -> Notice {
    Notice::new(&fault.code, format!("{}. {}", fault.title, fault.detail))
}

pub fn evaluation_status(cluster: &Cluster) -> parking_lot::MutexGuard<'_, EvaluationStatus> {
    cluster.state::<parking_lot::Mutex<EvaluationStatus>>().lock()
}

impl GaugeSource for Alerts {
    fn write_gauges(&self, clusters: &[(Arc<Cluster>, Scope)], text: &mut String) -> std::fmt::Result {
        let mut evaluations = GaugeTable::new([
            (
                "weir_alert_evaluation_up",
                "1 unless something keeps the cluster's alert rules from being evaluated.",
            ),
            (
                "weir_alert_evaluation_age_seconds",
                "The age of the last sample that the alert rules were evaluated on.",
            ),
        ]);
        for (cluster, _) in clusters {
            let age = evaluation_status(cluster).at.map(|at| seconds(between(at, now_ms())));
            evaluations
                .add(&[("cluster", &cluster.name)], [number(evaluation_fault(cluster).is_none()), age]);
        }
        let mut channels = GaugeTable::new([
            ("weir_alert_channel_up", "0 if the last call to the channel failed."),
            (
                "weir_alert_notifications_waiting",
                "Notifications that have not been delivered to the channel yet.",
            ),
        ]);
        for (name, state) in self.channel_cache.read().iter() {
            channels.add(&[("channel", name)], [number(state.failure.is_none()), number(state.waiting)]);
        }
        evaluations.write(text)?;
        channels.write(text)
    }
}
