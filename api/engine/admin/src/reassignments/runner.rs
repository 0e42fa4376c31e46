//! Runs a reassignment, one round at a time. Each round starts from the state that Kafka reports, so any
//! instance of Weir can resume it at any point.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use weir_base::wording::{counted, explained};
use weir_changes::{Context, Observed, Operation, Round, Runner, RunningChange, Sent, running_changes};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::look_up_topics;
use weir_model::sizes::size_text;
use weir_protocol::{ConfigOwner, Moving, TakeOutcome, TopicPartition};

use super::control::ReassignmentControl;
use super::reassignment::{Move, Reassign};
use super::throttles::AppliedThrottles;

/// How long Weir tries to restore the original throttles. It has to give up eventually: a broker that is down
/// can't be reconfigured, and the next reassignment may be the one that replaces it.
const RESTORE_TIMEOUT: Duration = Duration::from_mins(10);

pub(crate) struct ReassignmentRunner {
    throttles: AppliedThrottles,
    restoring_since: Option<Instant>,
    /// The progress, as text for the user. After the end, it describes anything that was left undone.
    pub status: Option<String>,
}

fn not_started() -> Sent {
    Sent::InDoubt("it has not been started".into())
}

fn is_ours(it: &Move, moving: &BTreeMap<TopicPartition, Moving>) -> bool {
    moving
        .get(&it.key())
        .is_some_and(|moving| BTreeSet::from_iter(&moving.target()) == BTreeSet::from_iter(&it.to))
}

impl ReassignmentRunner {
    pub fn new(reassignment: &Reassign, is_resumed: bool) -> Self {
        Self {
            throttles: if is_resumed {
                AppliedThrottles::default()
            } else {
                AppliedThrottles::from_original(&reassignment.original_throttles)
            },
            restoring_since: None,
            status: None,
        }
    }

    /// Runs one round, and returns true once the reassignment has ended. `sent` holds Kafka's answer for each
    /// move, and is stored between rounds.
    pub async fn advance(
        &mut self,
        context: &Context,
        reassignment: &Reassign,
        control: &ReassignmentControl,
        sent: &mut Vec<Sent>,
    ) -> bool {
        sent.resize(reassignment.moves.len(), not_started());
        match self.run_round(context, reassignment, control, sent).await {
            Ok(true) => self.restore(context, reassignment, control).await,
            Ok(false) => false,
            Err(cause) => {
                self.status = Some(format!("Waiting: {cause}. Moves that have already started continue."));
                false
            }
        }
    }

    /// Returns true if nothing is left to move.
    async fn run_round(
        &mut self,
        context: &Context,
        reassignment: &Reassign,
        control: &ReassignmentControl,
        sent: &mut [Sent],
    ) -> Result<bool, String> {
        let cluster_id = context
            .client()
            .metadata_of(&[], &context.budget)
            .await
            .map_err(|cause| cause.to_string())?
            .cluster_id;
        if context.cluster.cluster_id_mismatch(cluster_id.as_deref()).is_some() {
            return Err("a different cluster answers at this address".into());
        }
        let moving =
            context.client().reassignments(&context.budget).await.map_err(|cause| cause.to_string())?;
        let mut in_progress =
            Vec::from_iter((0..sent.len()).filter(|index| is_ours(&reassignment.moves[*index], &moving)));
        in_progress.iter().for_each(|index| sent[*index] = Sent::Accepted);
        if let Some(name) = &control.cancelled_by {
            return cancel(
                context,
                reassignment,
                &in_progress,
                Sent::Cancelled(format!("cancelled by {name}")),
                sent,
            )
            .await;
        }
        let next = (0..sent.len())
            .filter(|index| sent[*index] == not_started())
            .take(reassignment.batch_size.saturating_sub(in_progress.len()));
        let mut next = still_to_move(context, reassignment, next.collect(), &moving, sent).await?;
        if !next.is_empty() && context.cluster.policy().read_only {
            return Err("the cluster has been made read-only in Weir".into());
        }
        let rate = control.throttle.unwrap_or(reassignment.throttle);
        let moves = Vec::from_iter(in_progress.iter().chain(&next).map(|index| &reassignment.moves[*index]));
        if moves.is_empty() {
            return Ok(!sent.contains(&not_started()));
        }
        if !next.is_empty() {
            self.throttles.invalidate_rates();
        }
        let failures = self.throttles.apply(context, &reassignment.original_throttles, rate, &moves).await;
        // The receiving broker's throttle is enough, so a sending broker that is down does not delay a move.
        let needs = |it: &Move, owner: &ConfigOwner| {
            *owner == ConfigOwner::Topic(it.topic.clone())
                || it.adding().any(|id| *owner == ConfigOwner::Broker(id))
        };
        next.retain(|index| !failures.iter().any(|(owner, _)| needs(&reassignment.moves[*index], owner)));
        for (index, answer) in send(context, reassignment, &next, |it| Some(&it.to)).await? {
            match Sent::from(answer) {
                // The next round sends it again, since requesting the same replicas twice is harmless.
                Sent::InDoubt(_) => {}
                answer => {
                    in_progress.extend((answer == Sent::Accepted).then_some(index));
                    sent[index] = answer;
                }
            }
        }
        let done = sent.iter().filter(|sent| **sent == Sent::Accepted).count() - in_progress.len();
        self.status = Some(format!(
            "{done} of {} moved, and {} in progress at {} per second.",
            counted(sent.len(), "partition"),
            in_progress.len(),
            size_text(rate)
        ));
        if let Some(status) = self.status.as_mut().filter(|_| !failures.is_empty()) {
            status.push_str(&format!(
                " The throttle can't be set everywhere ({}), and moves that need it wait.",
                explained(failures)
            ));
        }
        Ok(false)
    }

    async fn restore(
        &mut self,
        context: &Context,
        reassignment: &Reassign,
        control: &ReassignmentControl,
    ) -> bool {
        self.throttles
            .preserve_external_rates(
                context,
                &reassignment.original_throttles,
                [reassignment.throttle, control.throttle.unwrap_or(reassignment.throttle)],
            )
            .await;
        let failures = self.throttles.apply(context, &reassignment.original_throttles, 0, &[]).await;
        let has_ended = failures.is_empty()
            || self.restoring_since.get_or_insert_with(Instant::now).elapsed() > RESTORE_TIMEOUT;
        let ending = if has_ended {
            "Restore the earlier throttle settings manually."
        } else {
            "Weir keeps trying for 10 minutes."
        };
        self.status = (!failures.is_empty())
            .then(|| format!("Weir's throttle is still set ({}). {ending}", explained(failures)));
        if has_ended && let Some(rest) = reassignment.describe_undrained(&context.renewed()).await {
            self.status =
                Some(format!("{rest} {}", self.status.take().unwrap_or_default()).trim().to_owned());
        }
        has_ended
    }
}

/// Cancels the moves in progress, and returns true once there are none.
async fn cancel(
    context: &Context,
    reassignment: &Reassign,
    in_progress: &[usize],
    cancelled: Sent,
    sent: &mut [Sent],
) -> Result<bool, String> {
    let (undone, refused): (Vec<_>, Vec<_>) = send(context, reassignment, in_progress, |_| None)
        .await?
        .into_iter()
        .partition(|(_, answer)| answer.is_ok());
    let undone = Vec::from_iter(undone.into_iter().map(|(index, _)| index));
    undone.iter().for_each(|index| sent[*index] = cancelled.clone());
    // After a cancellation Kafka keeps the target's replica order, which could change the preferred leader.
    send(context, reassignment, &undone, |it| Some(&it.from)).await?;
    if !refused.is_empty() {
        let refusals = refused
            .into_iter()
            .filter_map(|(index, answer)| Some((reassignment.moves[index].key(), answer.err()?)));
        return Err(format!("Kafka has not cancelled every move ({})", explained(refusals)));
    }
    // The response to a start or a cancellation may have been lost, so the outcome is read from Kafka.
    let observed = reassignment.observe(context).await;
    for ((sent, observed), it) in sent.iter_mut().zip(observed).zip(&reassignment.moves) {
        match observed {
            Ok(Observed::Made) if *sent == not_started() => *sent = Sent::Accepted,
            Ok(Observed::Made) => {}
            _ if *sent == not_started() => *sent = cancelled.clone(),
            Ok(Observed::NotMade)
                if *sent == Sent::Accepted && in_progress.is_empty() && it.adding().next().is_some() =>
            {
                *sent = cancelled.clone()
            }
            _ => {}
        }
    }
    Ok(in_progress.is_empty())
}

/// Drops the moves whose partitions are no longer where the plan found them, and records why in `sent`.
async fn still_to_move(
    context: &Context,
    reassignment: &Reassign,
    mut indexes: Vec<usize>,
    moving: &BTreeMap<TopicPartition, Moving>,
    sent: &mut [Sent],
) -> Result<Vec<usize>, String> {
    let names = indexes.iter().map(|index| reassignment.moves[*index].topic.as_str().into()).collect();
    let found = look_up_topics(context.client(), names, &context.budget).await;
    if let Some(cause) =
        found.values().filter_map(|topic| topic.as_ref().err()).find(|cause| !cause.is_unknown_topic())
    {
        return Err(cause.to_string());
    }
    indexes.retain(|index| {
        let it = &reassignment.moves[*index];
        let topic = found
            .get(&*it.topic)
            .and_then(|topic| topic.as_ref().ok())
            .filter(|topic| reassignment.topics.get(&it.topic).is_some_and(|known| known.is(topic)));
        sent[*index] = match topic.and_then(|topic| topic.partition(it.partition)) {
            None => Sent::Refused("its topic has been deleted".into()),
            Some(_) if moving.contains_key(&it.key()) => Sent::Refused("someone else is moving it".into()),
            Some(partition) if partition.replicas == it.from => return true,
            Some(partition) if partition.replicas == it.to => Sent::Accepted,
            Some(_) => Sent::Refused("someone else has moved it".into()),
        };
        false
    });
    Ok(indexes)
}

async fn send(
    context: &Context,
    reassignment: &Reassign,
    indexes: &[usize],
    target: fn(&Move) -> Option<&[i32]>,
) -> Result<Vec<(usize, weir_protocol::Result<()>)>, String> {
    if indexes.is_empty() {
        return Ok(Vec::new());
    }
    let targets = Vec::from_iter(
        indexes.iter().map(|index| (reassignment.moves[*index].key(), target(&reassignment.moves[*index]))),
    );
    let mut answers = context
        .client()
        .reassign(&targets, &context.renewed().budget)
        .await
        .map_err(|cause| cause.to_string())?;
    Ok(indexes.iter().zip(targets).map(|(index, (key, _))| (*index, answers.take_outcome(&key))).collect())
}

pub(super) async fn running_reassignment(
    cluster: &Arc<Cluster>,
) -> weir_base::Result<Option<RunningChange<Reassign>>> {
    Ok(running_changes(cluster, &[weir_model::changes::ChangeKind::Reassignment]).await?.into_iter().next())
}

pub(super) struct RunningReassignment<'a> {
    pub reassignment: &'a Reassign,
    pub runner: ReassignmentRunner,
}

impl Runner for RunningReassignment<'_> {
    fn advance<'a>(&'a mut self, round: Round<'a>) -> futures_util::future::BoxFuture<'a, bool> {
        let mut control =
            ReassignmentControl::of(round.definitions, &round.context.cluster.id, round.change_id);
        if round.is_cluster_removed {
            control.cancelled_by = Some("the removal of the cluster from Weir".into());
        }
        Box::pin(
            async move { self.runner.advance(round.context, self.reassignment, &control, round.sent).await },
        )
    }

    fn status(&self) -> Option<String> {
        self.runner.status.clone()
    }
}
