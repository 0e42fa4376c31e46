//! Whether alerts are being evaluated and delivered. Without this, Weir's own failure would look like peace.

use std::collections::BTreeMap;
use std::sync::Arc;

use weir_model::Notice;
use weir_model::access::Permission;
use weir_model::alerts::ChannelType;
use weir_model::promises::{Concern, Severity};

use super::channels::Role;
use crate::clusters::{Cluster, Estate};
use crate::history::MINUTE;
use crate::links::Links;
use crate::wording::{counted, roughly};
use crate::{Result, Scope, now_ms};

/// How a cluster's rules were last evaluated, by whichever instance holds its lease.
#[derive(Clone, Copy)]
pub(crate) struct Evaluation {
    /// The time of the sample that they were read against.
    pub at: Option<i64>,
    /// This instance's last try failed in the database.
    has_failed: bool,
    watched_since: i64,
}

pub(crate) struct ChannelState {
    pub(super) role: Role,
    pub waiting: i64,
    /// Why the last attempt failed, as a sentence.
    pub failure: Option<String>,
    pub attempted_at: Option<i64>,
}

pub(crate) type ChannelStates = Arc<BTreeMap<String, ChannelState>>;

impl Evaluation {
    pub fn new() -> Self {
        Self { at: None, has_failed: false, watched_since: now_ms() }
    }

    /// `at` is None if the database failed, and 0 if they have never been evaluated.
    pub fn note(&mut self, at: Option<i64>) {
        self.has_failed = at.is_none();
        self.at = self.at.max(at.filter(|at| *at > 0));
    }
}

impl Cluster {
    /// Why no alert can fire or recover just now, as a clause.
    pub fn evaluation_fault(&self) -> Option<String> {
        let Evaluation { at, has_failed, watched_since } = *self.evaluation.lock();
        let age = now_ms() - at.unwrap_or(0).max(watched_since);
        match has_failed {
            true => {
                Some("Weir's database does not answer or takes no writes, as when its disk is full".into())
            }
            false => (age > self.evaluation_patience())
                .then(|| format!("no instance of Weir has done so for {}", roughly(age))),
        }
    }

    fn evaluation_patience(&self) -> i64 {
        3 * self.sample_interval.as_millis() as i64 + MINUTE
    }

    /// Just after a start it has no fault, and is not known to be evaluated either.
    fn is_evaluated(&self) -> bool {
        let Evaluation { at, has_failed, .. } = *self.evaluation.lock();
        !has_failed && at.is_some_and(|at| now_ms() - at <= self.evaluation_patience())
    }
}

impl Estate {
    /// As the store has them now.
    pub(super) async fn channel_states(&self) -> Result<BTreeMap<String, ChannelState>> {
        let roles = self.alerts.channel_roles(&self.keeper.latest());
        if roles.is_empty() {
            return Ok(BTreeMap::new());
        }
        // These are read twice a second, which is too often to log a database that is down.
        let read =
            self.database.run(|store| Ok(store.owed_deliveries().ok().zip(store.channel_attempts().ok())));
        let (owed, attempts) = read.await?.ok_or_else(crate::Error::database_unavailable)?;
        let states = roles.into_iter().map(|(name, role)| {
            let attempt = attempts.iter().find(|attempt| attempt.channel == name);
            let state = ChannelState {
                role,
                waiting: owed.iter().find(|(channel, _)| *channel == name).map_or(0, |(_, count)| *count),
                failure: attempt.and_then(|attempt| attempt.failure.clone()),
                attempted_at: attempt.map(|attempt| attempt.at),
            };
            (name, state)
        });
        Ok(states.collect())
    }
}

/// Keeps a copy, for pages and metrics that must not wait for the database.
pub(super) async fn read_channels(estate: &Estate) -> Option<ChannelStates> {
    let states = Arc::new(estate.channel_states().await.ok()?);
    *estate.channels.write() = states.clone();
    Some(states)
}

/// Whether an alert that began now would be noticed, and would reach every channel.
pub(super) fn is_sound(estate: &Estate) -> bool {
    estate.clusters().iter().all(|cluster| cluster.is_evaluated())
        && estate.channels.read().values().all(|state| !state.role.takes_alerts || state.failure.is_none())
}

/// What keeps this cluster's alerts from being noticed or sent.
pub(crate) fn faults(estate: &Estate, cluster: &Cluster, scope: &Scope) -> Vec<Concern> {
    let (alerts_page, is_administrator) =
        (Links(&cluster.name).to("/alerts"), scope.has(Permission::Administer));
    let unevaluated = cluster.evaluation_fault().map(|cause| Concern {
        code: "alerts_not_evaluated".into(),
        severity: Severity::Critical,
        title: "Alerts are not being evaluated".into(),
        detail: format!("None can fire or recover, since {cause}."),
        link: alerts_page.clone(),
    });
    let channels = estate.channels.read().clone();
    let failing = channels.iter().filter_map(|(name, state)| {
        // The cause can name a host.
        let cause = state
            .failure
            .as_deref()
            .map(|cause| if is_administrator { cause } else { "Its last call failed." })?;
        let what = match state.role {
            Role { kind: ChannelType::Heartbeat, .. } => "Heartbeats",
            Role { takes_alerts: true, .. } => "Alerts",
            _ => "Requests for approval",
        };
        let next = match state.waiting {
            0 => "This stays until a message or an administrator's test gets through.".into(),
            waiting => format!("Weir keeps trying, with {} waiting.", counted(waiting, "notification")),
        };
        Some(Concern {
            code: "channel_failing".into(),
            severity: Severity::Warning,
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
