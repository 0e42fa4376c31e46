//! The change that moves partitions.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::names::broker_ids;
use weir_model::placement::{DEFAULT_THROTTLE, Reassignment, ReassignmentPreview, ReplicaAssignment};
use weir_protocol::{BrokerId, TopicPartition};

use super::layout::{Layout, Share};
use super::planner::Goal;
use super::throttles::Earlier;
use crate::access::Reach;
use crate::changes::{
    self, About, Context, Facts, Findings, Kind, MOST_STEPS, Observed, Plan, Replan, Resource, Sent, Step,
};
use crate::topics::{self, TopicIdentity};
use crate::wording::{counted, listed, named, quoted};
use crate::{Caller, Engine, Error, Result, Scope};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reassign {
    /// None when each move was given.
    goal: Option<Goal>,
    only: Option<Vec<String>>,
    /// In order of topic and partition.
    pub(super) moves: Vec<Move>,
    pub(super) topics: BTreeMap<String, TopicIdentity>,
    pub(super) throttle: i64,
    pub(super) batch_size: usize,
    pub(super) earlier: Earlier,
    shares: BTreeMap<BrokerId, Share>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Move {
    pub topic: String,
    pub partition: i32,
    pub from: Vec<BrokerId>,
    pub to: Vec<BrokerId>,
    pub bytes: i64,
}

impl Move {
    pub fn key(&self) -> TopicPartition {
        TopicPartition::new(&self.topic, self.partition)
    }

    pub fn adding(&self) -> impl Iterator<Item = BrokerId> {
        self.to.iter().copied().filter(|id| !self.from.contains(id))
    }

    fn assignment(&self, replicas: &[BrokerId]) -> ReplicaAssignment {
        ReplicaAssignment {
            topic: self.topic.clone(),
            partition: self.partition,
            replicas: replicas.to_vec(),
            log_dirs: None,
        }
    }
}

pub(super) fn checked_throttle(bytes: i64) -> Result<i64> {
    if bytes >= 1024 {
        Ok(bytes)
    } else {
        Err(Error::invalid("throttle_bytes_per_second: it must be 1024 or more."))
    }
}

impl Engine {
    pub async fn preview_reassignment(
        &self,
        caller: &Caller,
        cluster: &str,
        request: Reassignment,
    ) -> Result<Change> {
        caller.scope.require_on(Permission::PartitionManage, &Reach::everything())?;
        let goals = [
            request.drain.map(Goal::Drain),
            request.spread_onto.map(Goal::SpreadOnto),
            request.replication_factor.map(|count| Goal::ReplicationFactor(count.max(0) as usize)),
        ];
        let mut goals = Vec::from_iter(goals.into_iter().flatten());
        let batch_size = request.batch_size.unwrap_or(10);
        let fault = match (&goals[..], &request.partitions, &request.topics) {
            ([], None, _) | ([_], Some(_), _) | ([_, _, ..], ..) => {
                Some("drain: give one of it, spread_onto, replication_factor and partitions.")
            }
            ([], _, Some(_)) => Some("topics: it does not go with partitions."),
            ([Goal::ReplicationFactor(0)], ..) => Some("replication_factor: it must be 1 or more."),
            ([Goal::ReplicationFactor(_)], _, None) => {
                Some("topics: name those whose replication factor is to change.")
            }
            ([Goal::Drain(ids) | Goal::SpreadOnto(ids)], ..) if ids.is_empty() => {
                Some("drain and spread_onto: name at least one broker.")
            }
            _ if request.version.is_some_and(|version| version != 1) => Some("version: it must be 1."),
            _ => (!(1..=200).contains(&batch_size)).then_some("batch_size: it must be from 1 to 200."),
        };
        fault.map_or(Ok(()), |fault| Err(Error::invalid(fault)))?;
        let asked = Reassign {
            goal: goals.pop(),
            only: request.topics,
            throttle: checked_throttle(request.throttle_bytes_per_second.unwrap_or(DEFAULT_THROTTLE))?,
            batch_size: batch_size as usize,
            moves: Vec::new(),
            topics: BTreeMap::new(),
            earlier: Earlier::default(),
            shares: BTreeMap::new(),
        };
        self.preview(caller, cluster, |context| async move {
            asked.plan(&context, request.partitions, Replan::Again).await
        })
        .await
    }
}

impl Reassign {
    /// Without `given`, the goal decides the moves.
    async fn plan(
        &self,
        context: &Context,
        given: Option<Vec<ReplicaAssignment>>,
        stage: Replan,
    ) -> Result<Plan> {
        let (layout, mut findings) = (Layout::read(context).await?, Findings::default());
        let mut moves = match (given, &self.goal) {
            (None, Some(goal)) => {
                self.check_names(goal, &layout)?;
                layout.moves_towards(goal, self.only.as_deref()).unwrap_or_else(|why| {
                    findings.block("too_few_brokers", why);
                    Vec::new()
                })
            }
            (given, _) => checked_moves(given.unwrap_or_default(), &layout, &mut findings)?,
        };
        if moves.len() > MOST_STEPS {
            findings.note(
                "left_out",
                format!(
                    "This moves the first {MOST_STEPS} of {} partitions. Ask again for the rest.",
                    moves.len()
                ),
            );
            moves.truncate(MOST_STEPS);
        } else if moves.is_empty() && findings.blockers.is_empty() {
            findings.block("nothing_to_do", "No partition needs to move.");
        }
        let shares = layout.shares(&moves);
        let names = BTreeSet::from_iter(moves.iter().map(|it| it.topic.as_str().into()));
        let policies = topics::read_policies(context.client(), Vec::from_iter(names), &context.budget).await;
        layout.judge(&moves, &shares, &policies, &mut findings);
        if stage == Replan::Again
            && let Some(other) = changes::running_reassignment(&context.cluster).await?
        {
            findings.block(
                "already_moving",
                format!("Weir runs one reassignment at a time, and is busy with this: {}.", other.summary),
            );
        }
        let topics = BTreeMap::from_iter(
            moves.iter().map(|it| (it.topic.clone(), TopicIdentity::of(&layout.topics[&*it.topic]))),
        );
        let brokers = layout.hosts.iter().filter(|host| {
            host.is_up && moves.iter().any(|it| it.from.contains(&host.id) || it.to.contains(&host.id))
        });
        let earlier = Earlier::read(context, brokers.map(|host| host.id).collect(), topics.keys()).await;
        let earlier = earlier.map_err(|cause| {
            Error::from_kafka_needing("DESCRIBE_CONFIGS", "The throttles that are set now", &cause)
        })?;
        if !earlier.is_blank() {
            findings.note(
                "earlier_throttles",
                "Throttles are set already. Weir's rate holds while it moves, and then they are put back.",
            );
        }
        Ok(Plan::new(
            Self {
                goal: self.goal.clone(),
                only: self.only.clone(),
                moves,
                topics,
                earlier,
                shares,
                ..*self
            },
            findings,
        ))
    }

    fn check_names(&self, goal: &Goal, layout: &Layout) -> Result<()> {
        if let Some(name) = self.only.iter().flatten().find(|name| !layout.topics.contains_key(name.as_str()))
        {
            return Err(Error::invalid(format!("topics: there is no topic {}.", quoted(name))));
        }
        let (Goal::Drain(ids) | Goal::SpreadOnto(ids)) = goal else { return Ok(()) };
        let unknown = ids.iter().find(|id| layout.host(**id).is_none());
        unknown.map_or(Ok(()), |id| {
            Err(Error::invalid(format!("drain and spread_onto: there is no broker {id}.")))
        })
    }

    pub fn moves(&self, key: &TopicPartition) -> bool {
        self.moves.binary_search_by(|it| (&*it.topic, it.partition).cmp(&(&key.topic, key.partition))).is_ok()
    }

    /// What a drain did not know of, such as topics that were created meanwhile.
    pub(super) async fn left_on_drained(&self, context: &Context) -> Option<String> {
        let (Some(Goal::Drain(drained)), None) = (&self.goal, &self.only) else { return None };
        let metadata = context.client().metadata(&context.budget).await.ok()?;
        let partitions =
            metadata.topics.values().flatten().flat_map(|topic| topic.keys().zip(&topic.partitions));
        let left = listed(
            partitions
                .filter(|(key, it)| it.replicas.iter().any(|id| drained.contains(id)) && !self.moves(key))
                .map(|(key, _)| key),
        );
        (!left.is_empty()).then(|| format!("The plan did not include {left}. Drain again for those."))
    }

    fn targets(&self) -> Vec<ReplicaAssignment> {
        self.moves.iter().map(|it| it.assignment(&it.to)).collect()
    }
}

fn checked_moves(
    given: Vec<ReplicaAssignment>,
    layout: &Layout,
    findings: &mut Findings,
) -> Result<Vec<Move>> {
    let (mut moves, mut undirected) = (BTreeMap::new(), Vec::new());
    for (index, ReplicaAssignment { topic, partition, replicas, log_dirs }) in given.into_iter().enumerate() {
        let key = TopicPartition::new(&topic, partition);
        let unknown = replicas.iter().find(|id| layout.host(**id).is_none());
        let dirs = replicas
            .iter()
            .zip(log_dirs.iter().flatten())
            .map(|(id, dir)| layout.check_log_dir(&key, *id, dir));
        let dirs = dirs.collect::<Result<Vec<_>, _>>();
        let fault = match (layout.move_of(&key, replicas.clone()), unknown) {
            (None, _) => "there is no such partition".into(),
            (_, Some(id)) => format!("there is no broker {id}"),
            _ if replicas.is_empty() => "it has no replicas".into(),
            _ if BTreeSet::from_iter(&replicas).len() < replicas.len() => {
                "a broker is in its replicas twice".into()
            }
            _ if log_dirs.as_ref().is_some_and(|dirs| dirs.len() != replicas.len()) => {
                "log_dirs must have one entry for each replica".into()
            }
            _ if let Err(cause) = &dirs => cause.clone(),
            _ if moves.contains_key(&key) => "it is given twice".into(),
            (Some(sound), _) => {
                undirected.extend(dirs.iter().flatten().any(|is_open| *is_open).then(|| key.clone()));
                moves.insert(key, sound);
                continue;
            }
        };
        return Err(Error::invalid(format!("partitions[{index}], {}: {fault}.", quoted(&key.to_string()))));
    }
    if !undirected.is_empty() {
        let message = format!(
            "The brokers choose the directories of the new replicas of {}, whatever log_dirs says.",
            listed(undirected)
        );
        findings.note("log_dirs_ignored", message);
    }
    Ok(moves.into_values().filter(|it| it.from != it.to).collect())
}

impl Kind for Reassign {
    fn kind(&self) -> ChangeKind {
        ChangeKind::Reassignment
    }

    fn about(&self) -> About<'_> {
        let partitions = counted(self.moves.len(), "partition");
        let summary = match &self.goal {
            Some(Goal::Drain(ids)) => format!("Drain {}", named("broker", ids)),
            Some(Goal::SpreadOnto(ids)) => format!("Spread partitions onto {}", named("broker", ids)),
            Some(Goal::ReplicationFactor(count)) => {
                format!("Give {} {}", listed(self.only.iter().flatten()), counted(count, "replica"))
            }
            None => format!("Reassign {partitions}"),
        };
        About {
            summary,
            resource: Resource::Reassignment,
            topics: self.topics.keys().cloned().collect(),
            confirmation: Some(format!("Move {partitions}")),
        }
    }

    fn reach(&self) -> Reach {
        Reach::everything()
    }

    fn steps(&self) -> Vec<Step> {
        self.moves
            .iter()
            .map(|it| Step::new(it.key(), Some(broker_ids(&it.from)), Some(broker_ids(&it.to))))
            .collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        let placed =
            self.moves.iter().map(|it| (format!("the placement of {}", it.key()), broker_ids(&it.from)));
        placed.chain(self.topics.values().map(TopicIdentity::id_fact)).collect()
    }

    fn preview(&self, _: &Scope) -> Preview {
        let busiest =
            self.shares.values().map(|share| share.incoming.max(share.outgoing)).max().unwrap_or_default();
        let reassignment = ReassignmentPreview {
            brokers: self.shares.iter().map(|(id, share)| share.present(*id)).collect(),
            bytes_to_move: self.shares.values().map(|share| share.incoming).fold(0, i64::saturating_add),
            throttle_bytes_per_second: self.throttle,
            duration_ms: busiest.saturating_mul(1000) / self.throttle,
            batch_size: self.batch_size as i32,
        };
        Preview { reassignment: Some(reassignment), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
        self.plan(context, (stage != Replan::Again || self.goal.is_none()).then(|| self.targets()), stage)
            .await
    }

    /// [`super::Progress`] sends the moves, batch by batch.
    async fn send(&self, _: &Context) -> Vec<Sent> {
        Vec::new()
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let found = topics::look_up(
            context.client(),
            self.topics.keys().map(|name| name.as_str().into()).collect(),
            &context.budget,
        )
        .await;
        let observe = |it: &Move| {
            let topic = found.get(&*it.topic).cloned().unwrap_or(Err(weir_protocol::Error::LeftOut))?;
            let replicas = &topic.partition(it.partition).ok_or(weir_protocol::Error::LeftOut)?.replicas;
            // A broker may not have heard yet that the old replicas are gone.
            let is_under_way =
                *replicas != it.to && it.from.iter().chain(&it.to).all(|id| replicas.contains(id));
            Ok(if is_under_way {
                Observed::NotMade
            } else {
                Observed::comparing(
                    Some(broker_ids(replicas)),
                    Some(broker_ids(&it.from)),
                    Some(broker_ids(&it.to)),
                )
            })
        };
        self.moves.iter().map(observe).collect()
    }

    async fn undo(&self, context: &Context, made: &[bool]) -> Result<Plan> {
        let back =
            self.moves.iter().zip(made).filter(|(_, made)| **made).map(|(it, _)| it.assignment(&it.from));
        Self { goal: None, only: None, ..self.clone() }
            .plan(context, Some(back.collect()), Replan::Again)
            .await
    }
}
