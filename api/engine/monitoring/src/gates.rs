//! Gates, which wait until a cluster or a group meets a condition. Only samples that began after the call
//! count, and the sampler is asked to take them at once.

use std::sync::Arc;
use std::time::{Duration, Instant};

use weir_base::limits::ConcurrencyLimit;
use weir_base::time::{duration_of_ms, millis};
use weir_base::wording::{counted, grouped, quoted, roughly};
use weir_base::{Error, ErrorKind, Result, Scope};
use weir_cluster::clusters::{Cluster, Clusters};
use weir_cluster::samples::{GroupSnapshot, Sample, group_not_sampled, sum_of_lag};
use weir_model::clusters::HealthStatus;
use weir_model::gates::{GatePassed, GroupGate, MAX_WAIT_SECONDS, WaitOptions};
use weir_model::groups::GroupState;
use weir_model::{Notice, Quality};

use crate::snapshots::{MonitoringSnapshot, MonitoringState};
use crate::status::Assessment;

/// These codes mean that something is not known, rather than that it is wrong.
pub const WAIVABLE_CODES: [&str; 6] = [
    "quorum_unknown",
    "groups_incomplete",
    "partitions_left_out",
    "time_lag_estimated",
    "time_lag_unknown",
    "settings_unread",
];
/// This is longer than any sampling pass takes.
const SAMPLE_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_COMMIT_PAUSE: Duration = Duration::from_secs(30);
const GROUP_ABSENT: &str = "group_absent";

/// The reasons why a gate has not passed. Those with a code in `WAIVABLE_CODES` can be waived.
pub(crate) type Obstacles = Vec<Notice>;

/// Lets pipelines wait until a condition holds.
pub struct GateService {
    clusters: Arc<Clusters>,
    gates: ConcurrencyLimit,
}

impl GateService {
    pub fn new(clusters: &Arc<Clusters>) -> Self {
        Self {
            clusters: clusters.clone(),
            gates: ConcurrencyLimit::new(200, "waiting requests", Duration::ZERO),
        }
    }

    pub async fn wait_for_health(
        &self,
        scope: &Scope,
        cluster: &str,
        options: WaitOptions,
    ) -> Result<GatePassed> {
        let check = |cluster: &Cluster, sample: &Sample, _: &MonitoringSnapshot| {
            let reasons = cluster
                .health(sample, scope)
                .reasons
                .into_iter()
                .filter(|reason| reason.status != HealthStatus::Healthy);
            Ok(reasons
                .map(|reason| Notice::new(&reason.code, reason.message))
                .chain(topics_left_out(sample, scope))
                .collect())
        };
        self.wait_at_gate(scope, cluster, options, check).await
    }

    pub async fn wait_for_group(
        &self,
        scope: &Scope,
        cluster: &str,
        name: &str,
        gate: GroupGate,
        options: WaitOptions,
    ) -> Result<GatePassed> {
        let limits = [gate.lag_under, gate.time_lag_under_ms, gate.min_members.map(i64::from)];
        if limits.iter().flatten().any(|limit| *limit < 1) {
            return Err(Error::invalid(
                "lag_under, time_lag_under_ms and min_members: each must be 1 or more.",
            ));
        } else if limits.iter().all(Option::is_none) && gate.empty != Some(true) {
            return Err(Error::invalid(
                "lag_under: give at least one of lag_under, time_lag_under_ms, empty and min_members.",
            ));
        } else if gate.empty == Some(true) && gate.min_members.is_some() {
            return Err(Error::invalid("empty: it can't be combined with min_members."));
        }
        let mut read_before = None;
        let mut committed_at = None;
        let check = |_: &Cluster, sample: &Sample, monitoring: &MonitoringSnapshot| {
            // A missing group is not an error yet, because a deployment may be about to create it.
            let Some(group) = sample.visible_group(scope, name) else {
                return Ok(vec![Notice::new(GROUP_ABSENT, group_not_sampled(name).detail)]);
            };
            let topics = monitoring
                .of_group(name, scope)
                .filter(|(topic, _)| gate.topic.as_deref().is_none_or(|only| only == *topic));
            let topics = Vec::from_iter(topics);
            let read: i64 = topics.iter().map(|(_, assessment)| assessment.consumed.total).sum();
            if read_before.replace(read).is_some_and(|before| read > before) {
                committed_at = Some(Instant::now());
            }
            let has_backlog = topics.iter().any(|(_, assessment)| assessment.has_backlog);
            let is_committing =
                committed_at.is_some_and(|at| !has_backlog || at.elapsed() < MAX_COMMIT_PAUSE);
            let hidden = Vec::from_iter(hidden_topics_obstacle(&gate, group, sample, scope));
            Ok([member_obstacles(&gate, group, is_committing), lag_obstacles(&gate, group, &topics), hidden]
                .concat())
        };
        self.wait_at_gate(scope, cluster, options, check).await
    }

    pub async fn wait_at_gate(
        &self,
        scope: &Scope,
        cluster: &str,
        options: WaitOptions,
        mut check: impl FnMut(&Cluster, &Sample, &MonitoringSnapshot) -> Result<Obstacles>,
    ) -> Result<GatePassed> {
        let cluster = self.clusters.find(scope, cluster)?;
        let called = Instant::now();
        let (timeout, hold_for, waived) = checked_wait(&options)?;
        let _permit = self.gates.acquire().await?;
        let mut snapshots = MonitoringState::of(&cluster).snapshots.subscribe();
        let mut holding_since = None;
        loop {
            cluster.sample_requested.notify_one();
            let monitoring = match tokio::time::timeout(SAMPLE_TIMEOUT, snapshots.changed()).await {
                Ok(Ok(())) => snapshots.borrow_and_update().clone(),
                _ => Arc::default(),
            };
            let sample = monitoring.sample.as_deref().filter(|sample| sample.outage.is_none());
            let found = match sample {
                Some(sample) if sample.began < called => continue,
                Some(sample) => match cluster.cluster_id_mismatch(sample.kafka_id.as_deref()) {
                    Some(message) => vec![Notice::new("cluster_id_changed", message)],
                    None => check(&cluster, sample, &monitoring)?,
                },
                None => vec![Notice::new("cluster_unreachable", "Weir can't read the cluster.")],
            };
            let (waived_obstacles, obstacles): (Vec<_>, Vec<_>) =
                found.into_iter().partition(|obstacle| waived.contains(&obstacle.code.as_str()));
            match sample.filter(|_| obstacles.is_empty()) {
                Some(sample) if sample.began - *holding_since.get_or_insert(sample.began) >= hold_for => {
                    return Ok(GatePassed {
                        waited_ms: millis(called.elapsed()),
                        waived: waived_obstacles,
                        sampled_at: sample.taken_at,
                    });
                }
                Some(_) => {}
                None if called.elapsed() >= timeout => return Err(not_passed(&obstacles)),
                None => holding_since = None,
            }
        }
    }
}

/// Returns the timeout, how long the condition must hold, and the codes that are waived.
pub fn checked_wait(options: &WaitOptions) -> Result<(Duration, Duration, Vec<&str>)> {
    let seconds = |field: &str, seconds: i64| match seconds {
        0..=MAX_WAIT_SECONDS => Ok(Duration::from_secs(seconds as u64)),
        _ => Err(Error::invalid(format!("{field}: it must be from 0 to {MAX_WAIT_SECONDS}."))),
    };
    let waived = Vec::from_iter(
        options
            .waive
            .iter()
            .flat_map(|codes| codes.split(','))
            .map(str::trim)
            .filter(|code| !code.is_empty()),
    );
    if let Some(code) = waived.iter().find(|code| !WAIVABLE_CODES.contains(code)) {
        return Err(Error::invalid(format!(
            "waive: {} is not one of {}.",
            quoted(code),
            WAIVABLE_CODES.join(", ")
        )));
    }
    Ok((
        seconds("timeout_seconds", options.timeout_seconds.unwrap_or(30))?,
        seconds("for_seconds", options.for_seconds.unwrap_or(0))?,
        waived,
    ))
}

fn not_passed(obstacles: &[Notice]) -> Error {
    let each = obstacles.iter().take(10).map(|Notice { code, message }| {
        match WAIVABLE_CODES.contains(&code.as_str()) {
            true => format!("{message} To continue without this check, waive {code}."),
            false => message.clone(),
        }
    });
    let detail = Vec::from_iter(each).join(" ");
    match obstacles {
        [only] if only.code == GROUP_ABSENT => Error::not_found("group_not_found", detail),
        _ => Error::new(ErrorKind::Conflict, "gate_not_passed", detail),
    }
}

fn member_obstacles(gate: &GroupGate, group: &GroupSnapshot, has_committed: bool) -> Obstacles {
    let count = group.members().len();
    let wanted = gate.min_members.map(|min| min as usize);
    let fault = match (&group.description, wanted) {
        _ if gate.empty != Some(true) && wanted.is_none() => return Vec::new(),
        (Err(cause), _) => format!("The group's members can't be read: {cause}."),
        (_, None) if count > 0 => format!("The group has {}.", counted(count, "member")),
        (_, Some(min)) if count < min => {
            format!("The group has {} of the {min} needed.", counted(count, "member"))
        }
        _ if group.state != if wanted.is_some() { GroupState::Stable } else { GroupState::Empty } => {
            format!("The group's state is {}.", group.state.as_str())
        }
        (_, Some(_)) if !has_committed => {
            "The group's committed offsets have not moved since the wait began, or have stopped moving \
             again."
                .into()
        }
        _ => return Vec::new(),
    };
    vec![Notice::new("members", fault)]
}

/// Returns a notice if a check of the whole cluster can't cover every topic.
pub fn topics_left_out(sample: &Sample, scope: &Scope) -> Option<Notice> {
    let why = (!scope.topics.is_all()).then_some("Only the topics that you may see are counted.");
    why.or(sample.topics_hidden).map(|why| Notice::new("partitions_left_out", why))
}

/// A lag that leaves out a hidden topic would look smaller than it is.
fn hidden_topics_obstacle(
    gate: &GroupGate,
    group: &GroupSnapshot,
    sample: &Sample,
    scope: &Scope,
) -> Option<Notice> {
    gate.lag_under.or(gate.time_lag_under_ms).filter(|_| gate.topic.is_none())?;
    let why = match (&group.description, sample.topics_hidden) {
        _ if group.topics.iter().any(|lag| !scope.topics.contains(&lag.topic)) => {
            "The group also reads a topic that you may not see.".to_owned()
        }
        (Err(cause), _) if cause.is(weir_protocol::ErrorCode::TOPIC_DENIED) => {
            "The group's members are assigned a topic that Kafka's ACLs hide from Weir.".to_owned()
        }
        // Members' assignments name even hidden topics, but commits do not.
        (_, Some(why)) if group.members().is_empty() => {
            format!("{why} The group may have offsets on those topics.")
        }
        _ => return None,
    };
    Some(Notice::new("partitions_left_out", format!("{why} To check a single topic, name that topic.")))
}

fn lag_obstacles(gate: &GroupGate, group: &GroupSnapshot, topics: &[(&str, &Assessment)]) -> Obstacles {
    let mut obstacles = Obstacles::new();
    if gate.lag_under.or(gate.time_lag_under_ms).is_none() {
        return obstacles;
    } else if topics.iter().all(|(_, assessment)| assessment.lag.is_none()) {
        return vec![Notice::new(
            "lag",
            "The group's lag can't be read: it has no committed offset there, or its offsets can't be \
             fetched.",
        )];
    }
    for (topic, assessment) in topics {
        let lag = group.on(topic).map(|lag| sum_of_lag([lag].into_iter()));
        let inexact_reason = lag.filter(|lag| lag.quality != Quality::Exact).and_then(|lag| lag.reason);
        obstacles.extend(
            inexact_reason.map(|why| Notice::new("partitions_left_out", format!("On {topic}: {why}"))),
        );
        let (figure, Some(limit)) = (&assessment.time_lag, gate.time_lag_under_ms) else { continue };
        match (figure.value, &figure.reason) {
            (Some(age), _) if age >= limit => obstacles.push(Notice::new(
                "time_lag",
                format!(
                    "The group's oldest unread record on {topic} is {} old.",
                    roughly(duration_of_ms(age))
                ),
            )),
            (age, why) if age.is_none() || assessment.is_time_lag_lower_bound => obstacles.push(Notice::new(
                "time_lag_unknown",
                format!(
                    "The group's time lag on {topic} is not known. {}",
                    why.as_deref().unwrap_or_default()
                ),
            )),
            (_, Some(why)) => obstacles.push(Notice::new(
                "time_lag_estimated",
                format!("The group's time lag on {topic} is not exact. {why}"),
            )),
            _ => {}
        }
    }
    let waiting = topics
        .iter()
        .filter(|(_, assessment)| assessment.has_backlog)
        .filter_map(|(_, assessment)| assessment.lag);
    let lag = waiting.fold(0, i64::saturating_add);
    if let Some(limit) = gate.lag_under.filter(|limit| lag >= *limit) {
        obstacles.insert(
            0,
            Notice::new(
                "lag",
                format!("The group's lag is {}, and must be under {}.", grouped(lag), grouped(limit)),
            ),
        );
    }
    obstacles
}
