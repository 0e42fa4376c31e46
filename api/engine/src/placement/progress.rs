//! Takes a reassignment forward, one round at a time. Each round starts from what Kafka says, so any instance
//! can take it up at any point.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use weir_protocol::ConfigOwner;
use weir_protocol::{Moving, TakeOutcome, TopicPartition};

use super::Steering;
use super::reassignment::{Move, Reassign};
use super::throttles::Written;
use crate::changes::{Context, Sent};
use crate::changes::{Kind, Observed};
use crate::topics;
use crate::wording::{counted, explained, size};

/// A broker that is down can't be told, and the next reassignment may be the one that replaces it.
const RESTORING_PATIENCE: Duration = Duration::from_secs(600);

pub(crate) struct Progress {
    written: Written,
    restoring_since: Option<Instant>,
    /// In words. Once it has ended, what it had to leave behind.
    pub status: Option<String>,
}

fn waiting() -> Sent {
    Sent::InDoubt("it has not been started".into())
}

fn is_ours(it: &Move, moving: &BTreeMap<TopicPartition, Moving>) -> bool {
    moving
        .get(&it.key())
        .is_some_and(|moving| BTreeSet::from_iter(&moving.target()) == BTreeSet::from_iter(&it.to))
}

impl Progress {
    pub fn new(work: &Reassign, is_resumed: bool) -> Self {
        Self {
            written: if is_resumed { Written::default() } else { Written::untouched(&work.earlier) },
            restoring_since: None,
            status: None,
        }
    }

    /// Whether it has ended. `sent` has an answer for each move, and is stored between rounds.
    pub async fn advance(
        &mut self,
        context: &Context,
        work: &Reassign,
        steering: &Steering,
        sent: &mut Vec<Sent>,
    ) -> bool {
        sent.resize(work.moves.len(), waiting());
        match self.round(context, work, steering, sent).await {
            Ok(true) => self.restore(context, work, steering).await,
            Ok(false) => false,
            Err(hindrance) => {
                self.status = Some(format!("Waiting: {hindrance}. What is on its way goes on."));
                false
            }
        }
    }

    /// Whether nothing is left to move.
    async fn round(
        &mut self,
        context: &Context,
        work: &Reassign,
        steering: &Steering,
        sent: &mut [Sent],
    ) -> Result<bool, String> {
        let answering = context
            .client()
            .metadata_of(&[], &context.budget)
            .await
            .map_err(|cause| cause.to_string())?
            .cluster_id;
        if context.cluster.impostor(answering.as_deref()).is_some() {
            return Err("another cluster answers at this address".into());
        }
        let moving =
            context.client().reassignments(&context.budget).await.map_err(|cause| cause.to_string())?;
        let mut under_way =
            Vec::from_iter((0..sent.len()).filter(|index| is_ours(&work.moves[*index], &moving)));
        under_way.iter().for_each(|index| sent[*index] = Sent::Accepted);
        if let Some(name) = &steering.cancelled_by {
            return cancel(context, work, &under_way, Sent::Refused(format!("cancelled by {name}")), sent)
                .await;
        }
        let next = (0..sent.len())
            .filter(|index| sent[*index] == waiting())
            .take(work.batch_size.saturating_sub(under_way.len()));
        let mut next = still_to_move(context, work, next.collect(), &moving, sent).await?;
        if !next.is_empty() && context.cluster.policy().read_only {
            return Err("the cluster has been made read-only in Weir".into());
        }
        let (rate, moves) = (
            steering.throttle.unwrap_or(work.throttle),
            Vec::from_iter(under_way.iter().chain(&next).map(|index| &work.moves[*index])),
        );
        if moves.is_empty() {
            return Ok(!sent.contains(&waiting()));
        }
        if !next.is_empty() {
            self.written.doubt_rates();
        }
        let failures = self.written.cover(context, &work.earlier, rate, &moves).await;
        // The receiver's throttle is enough, so a sender that is down holds nothing up.
        let needs = |it: &Move, owner: &ConfigOwner| {
            *owner == ConfigOwner::Topic(it.topic.clone())
                || it.adding().any(|id| *owner == ConfigOwner::Broker(id))
        };
        next.retain(|index| !failures.iter().any(|(owner, _)| needs(&work.moves[*index], owner)));
        for (index, answer) in send(context, work, &next, |it| Some(&it.to)).await? {
            match Sent::from(answer) {
                // Asking twice for the same replicas does no harm.
                Sent::InDoubt(_) => {}
                answer => {
                    under_way.extend((answer == Sent::Accepted).then_some(index));
                    sent[index] = answer;
                }
            }
        }
        let done = sent.iter().filter(|sent| **sent == Sent::Accepted).count() - under_way.len();
        self.status = Some(format!(
            "{done} of {} moved, and {} on the way at {} a second.",
            counted(sent.len(), "partition"),
            under_way.len(),
            size(rate)
        ));
        if let Some(status) = self.status.as_mut().filter(|_| !failures.is_empty()) {
            status.push_str(&format!(
                " The throttle can't be set everywhere ({}), and moves that need it wait.",
                explained(failures)
            ));
        }
        Ok(false)
    }

    async fn restore(&mut self, context: &Context, work: &Reassign, steering: &Steering) -> bool {
        self.written
            .spare_others_rates(
                context,
                &work.earlier,
                [work.throttle, steering.throttle.unwrap_or(work.throttle)],
            )
            .await;
        let failures = self.written.cover(context, &work.earlier, 0, &[]).await;
        let has_ended = failures.is_empty()
            || self.restoring_since.get_or_insert_with(Instant::now).elapsed() > RESTORING_PATIENCE;
        let ending = if has_ended { "Put it back by hand." } else { "Weir keeps trying for 10 minutes." };
        self.status = (!failures.is_empty())
            .then(|| format!("Weir's throttle is still set ({}). {ending}", explained(failures)));
        if has_ended && let Some(rest) = work.left_on_drained(&context.renewed()).await {
            self.status =
                Some(format!("{rest} {}", self.status.take().unwrap_or_default()).trim().to_owned());
        }
        has_ended
    }
}

/// Whether nothing is on its way any more.
async fn cancel(
    context: &Context,
    work: &Reassign,
    under_way: &[usize],
    cancelled: Sent,
    sent: &mut [Sent],
) -> Result<bool, String> {
    let (undone, refused): (Vec<_>, Vec<_>) =
        send(context, work, under_way, |_| None).await?.into_iter().partition(|(_, answer)| answer.is_ok());
    let undone = Vec::from_iter(undone.into_iter().map(|(index, _)| index));
    undone.iter().for_each(|index| sent[*index] = cancelled.clone());
    // Kafka keeps the target's order, which would be another preferred leader.
    send(context, work, &undone, |it| Some(&it.from)).await?;
    if !refused.is_empty() {
        let refusals =
            refused.into_iter().filter_map(|(index, answer)| Some((work.moves[index].key(), answer.err()?)));
        return Err(format!("Kafka has not cancelled every move ({})", explained(refusals)));
    }
    // An answer may have been lost, to a start or to a cancellation, so Kafka has the last word.
    let observed = work.observe(context).await;
    for ((sent, observed), it) in sent.iter_mut().zip(observed).zip(&work.moves) {
        match observed {
            Ok(Observed::Made) if *sent == waiting() => *sent = Sent::Accepted,
            Ok(Observed::Made) => {}
            _ if *sent == waiting() => *sent = cancelled.clone(),
            Ok(Observed::NotMade)
                if *sent == Sent::Accepted && under_way.is_empty() && it.adding().next().is_some() =>
            {
                *sent = cancelled.clone()
            }
            _ => {}
        }
    }
    Ok(under_way.is_empty())
}

/// Leaves out, with its answer, whatever is no longer where the plan found it.
async fn still_to_move(
    context: &Context,
    work: &Reassign,
    mut indexes: Vec<usize>,
    moving: &BTreeMap<TopicPartition, Moving>,
    sent: &mut [Sent],
) -> Result<Vec<usize>, String> {
    let names = indexes.iter().map(|index| work.moves[*index].topic.as_str().into()).collect();
    let found = topics::look_up(context.client(), names, &context.budget).await;
    if let Some(cause) =
        found.values().filter_map(|topic| topic.as_ref().err()).find(|cause| !cause.is_unknown_topic())
    {
        return Err(cause.to_string());
    }
    indexes.retain(|index| {
        let it = &work.moves[*index];
        let topic = found
            .get(&*it.topic)
            .and_then(|topic| topic.as_ref().ok())
            .filter(|topic| work.topics.get(&it.topic).is_some_and(|known| known.is(topic)));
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
    work: &Reassign,
    indexes: &[usize],
    target: fn(&Move) -> Option<&[i32]>,
) -> Result<Vec<(usize, weir_protocol::Result<()>)>, String> {
    if indexes.is_empty() {
        return Ok(Vec::new());
    }
    let targets =
        Vec::from_iter(indexes.iter().map(|index| (work.moves[*index].key(), target(&work.moves[*index]))));
    let mut answers = context
        .client()
        .reassign(&targets, &context.renewed().budget)
        .await
        .map_err(|cause| cause.to_string())?;
    Ok(indexes.iter().zip(targets).map(|(index, (key, _))| (*index, answers.take_outcome(&key))).collect())
}
