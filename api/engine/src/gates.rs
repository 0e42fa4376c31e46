//! Waits until something holds. Only samples that began after the call count, and the sampler is asked for them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use weir_model::clusters::HealthStatus;
use weir_model::gates::{GatePassed, GroupGate, LONGEST_WAIT_SECONDS, Patience};
use weir_model::groups::GroupState;
use weir_model::{Notice, Quality};

use crate::clusters::Cluster;
use crate::groups::{self, GroupSnapshot};
use crate::monitoring::Outlook;
use crate::sampling::Sample;
use crate::status::Assessment;
use crate::wording::{counted, grouped, quoted, roughly};
use crate::{Engine, Error, ErrorKind, Result, Scope};

pub(crate) const UNKNOWNS: [&str; 6] = [
    "quorum_unknown",
    "groups_incomplete",
    "partitions_left_out",
    "time_lag_estimated",
    "time_lag_unknown",
    "settings_unread",
];
/// Longer than any pass takes.
const FIRST_READING: Duration = Duration::from_secs(60);
const LONGEST_STANDSTILL: Duration = Duration::from_secs(30);
const GROUP_ABSENT: &str = "group_absent";

/// What keeps a gate shut. One whose code is among the unknowns can be waived.
pub(crate) type Obstacles = Vec<Notice>;

impl Engine {
    pub async fn wait_for_health(
        &self,
        scope: &Scope,
        cluster: &str,
        patience: Patience,
    ) -> Result<GatePassed> {
        let judge = |cluster: &Cluster, sample: &Sample, _: &Outlook| {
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
        self.wait_at_gate(scope, cluster, patience, judge).await
    }

    pub async fn wait_for_group(
        &self,
        scope: &Scope,
        cluster: &str,
        name: &str,
        gate: GroupGate,
        patience: Patience,
    ) -> Result<GatePassed> {
        let limits = [gate.lag_under, gate.time_lag_under_ms, gate.min_members.map(i64::from)];
        if limits.iter().flatten().any(|limit| *limit < 1) {
            return Err(Error::invalid(
                "lag_under, time_lag_under_ms and min_members: each must be 1 or more.",
            ));
        } else if limits.iter().all(Option::is_none) && gate.empty != Some(true) {
            return Err(Error::invalid("lag_under: give it, time_lag_under_ms, empty or min_members."));
        } else if gate.empty == Some(true) && gate.min_members.is_some() {
            return Err(Error::invalid("empty: it can't hold together with min_members."));
        }
        let (mut read_before, mut committed_at) = (None, None);
        let judge = |_: &Cluster, sample: &Sample, outlook: &Outlook| {
            // A deployment may be about to create it.
            let Some(group) = sample.visible_group(scope, name) else {
                return Ok(vec![Notice::new(GROUP_ABSENT, groups::not_sampled(name).detail)]);
            };
            let topics = outlook
                .of_group(name, scope)
                .filter(|(topic, _)| gate.topic.as_deref().is_none_or(|only| only == *topic));
            let topics = Vec::from_iter(topics);
            let read: i64 = topics.iter().map(|(_, assessment)| assessment.consumed.total).sum();
            if read_before.replace(read).is_some_and(|before| read > before) {
                committed_at = Some(Instant::now());
            }
            let has_backlog = topics.iter().any(|(_, assessment)| assessment.has_backlog);
            let is_committing =
                committed_at.is_some_and(|at| !has_backlog || at.elapsed() < LONGEST_STANDSTILL);
            let hidden = Vec::from_iter(of_hidden_topics(&gate, group, sample, scope));
            Ok([of_members(&gate, group, is_committing), of_lag(&gate, group, &topics), hidden].concat())
        };
        self.wait_at_gate(scope, cluster, patience, judge).await
    }

    pub(crate) async fn wait_at_gate(
        &self,
        scope: &Scope,
        cluster: &str,
        patience: Patience,
        mut judge: impl FnMut(&Cluster, &Sample, &Outlook) -> Result<Obstacles>,
    ) -> Result<GatePassed> {
        let (cluster, called) = (self.cluster(scope, cluster)?, Instant::now());
        let (timeout, hold, waived) = checked(&patience)?;
        let _turn = self.turns.gates.turn().await?;
        let (mut outlooks, mut holding_since) = (cluster.outlook.subscribe(), None);
        loop {
            cluster.hurry.notify_one();
            let outlook = match tokio::time::timeout(FIRST_READING, outlooks.changed()).await {
                Ok(Ok(())) => outlooks.borrow_and_update().clone(),
                _ => Arc::default(),
            };
            let sample = outlook.sample.as_deref().filter(|sample| sample.outage.is_none());
            let found = match sample {
                Some(sample) if sample.began < called => continue,
                Some(sample) => match cluster.impostor(sample.kafka_id.as_deref()) {
                    Some(message) => vec![Notice::new("cluster_id_changed", message)],
                    None => judge(&cluster, sample, &outlook)?,
                },
                None => vec![Notice::new("cluster_unreachable", "Weir can't read the cluster.")],
            };
            let (let_through, obstacles): (Vec<_>, Vec<_>) =
                found.into_iter().partition(|obstacle| waived.contains(&obstacle.code.as_str()));
            match sample.filter(|_| obstacles.is_empty()) {
                Some(sample) if sample.began - *holding_since.get_or_insert(sample.began) >= hold => {
                    return Ok(GatePassed {
                        waited_ms: called.elapsed().as_millis() as i64,
                        waived: let_through,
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

fn checked(patience: &Patience) -> Result<(Duration, Duration, Vec<&str>)> {
    let seconds = |field: &str, seconds: i64| match seconds {
        0..=LONGEST_WAIT_SECONDS => Ok(Duration::from_secs(seconds as u64)),
        _ => Err(Error::invalid(format!("{field}: it must be from 0 to {LONGEST_WAIT_SECONDS}."))),
    };
    let waived = Vec::from_iter(
        patience
            .waive
            .iter()
            .flat_map(|codes| codes.split(','))
            .map(str::trim)
            .filter(|code| !code.is_empty()),
    );
    if let Some(code) = waived.iter().find(|code| !UNKNOWNS.contains(code)) {
        return Err(Error::invalid(format!(
            "waive: {} is not one of {}.",
            quoted(code),
            UNKNOWNS.join(", ")
        )));
    }
    Ok((
        seconds("timeout_seconds", patience.timeout_seconds.unwrap_or(30))?,
        seconds("for_seconds", patience.for_seconds.unwrap_or(0))?,
        waived,
    ))
}

fn not_passed(obstacles: &[Notice]) -> Error {
    let each =
        obstacles.iter().take(10).map(|Notice { code, message }| match UNKNOWNS.contains(&code.as_str()) {
            true => format!("{message} To go on without knowing, waive {code}."),
            false => message.clone(),
        });
    let detail = Vec::from_iter(each).join(" ");
    match obstacles {
        [only] if only.code == GROUP_ABSENT => Error::not_found("group_not_found", detail),
        _ => Error::new(ErrorKind::Conflict, "gate_not_passed", detail),
    }
}

fn of_members(gate: &GroupGate, group: &GroupSnapshot, has_committed: bool) -> Obstacles {
    let (count, wanted) = (group.members().len(), gate.min_members.map(|least| least as usize));
    let fault = match (&group.description, wanted) {
        _ if gate.empty != Some(true) && wanted.is_none() => return Vec::new(),
        (Err(cause), _) => format!("Its members can't be read: {cause}."),
        (_, None) if count > 0 => format!("It has {}.", counted(count, "member")),
        (_, Some(least)) if count < least => {
            format!("It has {} of the {least} needed.", counted(count, "member"))
        }
        _ if group.state != if wanted.is_some() { GroupState::Stable } else { GroupState::Empty } => {
            format!("Its state is {}.", group.state.as_str())
        }
        (_, Some(_)) if !has_committed => {
            "Its commits have not moved since the call, or have stopped again.".into()
        }
        _ => return Vec::new(),
    };
    vec![Notice::new("members", fault)]
}

/// For a verdict on a whole cluster, if it can't be on the whole.
pub(crate) fn topics_left_out(sample: &Sample, scope: &Scope) -> Option<Notice> {
    let why = (!scope.topics.is_all()).then_some("Only the topics that you may see are counted.");
    why.or(sample.topics_hidden).map(|why| Notice::new("partitions_left_out", why))
}

/// A lag that lacks a topic would pass for a small one.
fn of_hidden_topics(
    gate: &GroupGate,
    group: &GroupSnapshot,
    sample: &Sample,
    scope: &Scope,
) -> Option<Notice> {
    gate.lag_under.or(gate.time_lag_under_ms).filter(|_| gate.topic.is_none())?;
    let why = match (&group.description, sample.topics_hidden) {
        _ if group.topics.iter().any(|lag| !scope.topics.contains(&lag.topic)) => {
            "It also reads a topic that you may not see.".to_owned()
        }
        (Err(cause), _) if cause.is(weir_protocol::ErrorCode::TOPIC_DENIED) => {
            "Its members hold a topic that Kafka's ACLs hide from Weir.".to_owned()
        }
        // Members' assignments name even hidden topics, but commits do not.
        (_, Some(why)) if group.members().is_empty() => format!("{why} The group may have offsets on those."),
        _ => return None,
    };
    Some(Notice::new("partitions_left_out", format!("{why} To judge one topic alone, name it.")))
}

fn of_lag(gate: &GroupGate, group: &GroupSnapshot, topics: &[(&str, &Assessment)]) -> Obstacles {
    let mut obstacles = Obstacles::new();
    if gate.lag_under.or(gate.time_lag_under_ms).is_none() {
        return obstacles;
    } else if topics.iter().all(|(_, assessment)| assessment.lag.is_none()) {
        return vec![Notice::new(
            "lag",
            "It has no lag that can be read: no offset is committed there, or none can be fetched.",
        )];
    }
    for (topic, assessment) in topics {
        let lag = group.on(topic).map(|lag| groups::sum([lag].into_iter()));
        let doubt = lag.filter(|lag| lag.quality != Quality::Exact).and_then(|lag| lag.reason);
        obstacles.extend(doubt.map(|why| Notice::new("partitions_left_out", format!("On {topic}: {why}"))));
        let (figure, Some(limit)) = (&assessment.time_lag, gate.time_lag_under_ms) else { continue };
        match (figure.value, &figure.reason) {
            (Some(age), _) if age >= limit => obstacles.push(Notice::new(
                "time_lag",
                format!("Its oldest unread record on {topic} is {} old.", roughly(age)),
            )),
            (age, why) if age.is_none() || assessment.is_time_lag_a_floor => obstacles.push(Notice::new(
                "time_lag_unknown",
                format!("Its time lag on {topic} is not known. {}", why.as_deref().unwrap_or_default()),
            )),
            (_, Some(why)) => obstacles.push(Notice::new(
                "time_lag_estimated",
                format!("Its time lag on {topic} is not exact. {why}"),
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
            Notice::new("lag", format!("Its lag is {}, and must be under {}.", grouped(lag), grouped(limit))),
        );
    }
    obstacles
}
