//! The change that reassigns partitions to other brokers.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::wording::{counted, grouped, listed, named, quoted};
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, MAX_STEPS, Observed, Operation, Plan, Replan,
    Resource, Runner, Sent, TopicIdentity,
};
use weir_cluster::samples::{look_up_topics, read_policies};
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::names::broker_ids;
use weir_model::placement::{DEFAULT_THROTTLE, Reassignment, ReassignmentPreview, ReplicaAssignment};
use weir_protocol::{BrokerId, OptionalApi, TopicPartition};

use super::ReassignmentService;
use super::layout::{ClusterLayout, StoredBrokerShare};
use super::planner::Goal;
use super::runner::{ReassignmentRunner, RunningReassignment, running_reassignment};
use super::throttles::OriginalThrottles;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reassign {
    /// This is `None` if the request listed each move.
    goal: Option<Goal>,
    #[serde(rename = "only")]
    topic_filter: Option<Vec<String>>,
    /// They are sorted by topic and partition.
    pub(super) moves: Vec<Move>,
    pub(super) topics: BTreeMap<String, TopicIdentity>,
    pub(super) throttle: i64,
    pub(super) batch_size: usize,
    #[serde(rename = "earlier")]
    pub(super) original_throttles: OriginalThrottles,
    shares: BTreeMap<BrokerId, StoredBrokerShare>,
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

impl ReassignmentService {
    pub async fn preview_reassignment(
        &self,
        caller: &Caller,
        cluster: &str,
        request: Reassignment,
    ) -> Result<Change> {
        caller.scope.require_on(Permission::PartitionManage, &ResourceNames::everything())?;
        let goals = [
            request.drain.map(Goal::Drain),
            request.spread_onto.map(Goal::SpreadOnto),
            request.replication_factor.map(|count| Goal::ReplicationFactor(count.max(0) as usize)),
        ];
        let mut goals = Vec::from_iter(goals.into_iter().flatten());
        let batch_size = request.batch_size.unwrap_or(10);
        let problem = match (&goals[..], &request.partitions, &request.topics) {
            ([], None, _) | ([_], Some(_), _) | ([_, _, ..], ..) => {
                Some("drain: give exactly one of drain, spread_onto, replication_factor and partitions.")
            }
            ([], _, Some(_)) => Some("topics: it can't be combined with partitions."),
            ([Goal::ReplicationFactor(0)], ..) => Some("replication_factor: it must be 1 or more."),
            ([Goal::ReplicationFactor(_)], _, None) => {
                Some("topics: name the topics whose replication factor should change.")
            }
            ([Goal::Drain(ids) | Goal::SpreadOnto(ids)], ..) if ids.is_empty() => {
                Some("drain and spread_onto: name at least one broker.")
            }
            _ if request.version.is_some_and(|version| version != 1) => Some("version: it must be 1."),
            _ => (!(1..=200).contains(&batch_size)).then_some("batch_size: it must be from 1 to 200."),
        };
        problem.map_or(Ok(()), |problem| Err(Error::invalid(problem)))?;
        let asked = Reassign {
            goal: goals.pop(),
            topic_filter: request.topics,
            throttle: checked_throttle(request.throttle_bytes_per_second.unwrap_or(DEFAULT_THROTTLE))?,
            batch_size: batch_size as usize,
            moves: Vec::new(),
            topics: BTreeMap::new(),
            original_throttles: OriginalThrottles::default(),
            shares: BTreeMap::new(),
        };
        self.changes
            .preview(caller, cluster, |context| async move {
                asked.plan(&context, request.partitions, Replan::Again).await
            })
            .await
    }
}

impl Reassign {
    /// If no assignments are `given`, the planner derives the moves from the goal.
    async fn plan(
        &self,
        context: &Context,
        given: Option<Vec<ReplicaAssignment>>,
        stage: Replan,
    ) -> Result<Plan> {
        let layout = ClusterLayout::read(context).await?;
        let mut findings = Findings::default();
        let mut moves = match (given, &self.goal) {
            (None, Some(goal)) => {
                self.check_names(goal, &layout)?;
                layout.moves_towards(goal, self.topic_filter.as_deref()).unwrap_or_else(|why| {
                    findings.block("too_few_brokers", why);
                    Vec::new()
                })
            }
            (given, _) => checked_moves(given.unwrap_or_default(), &layout, &mut findings)?,
        };
        if moves.len() > MAX_STEPS {
            findings.note(
                "left_out",
                format!(
                    "This moves the first {} of {} partitions. Start another reassignment \
                     afterwards for the rest.",
                    grouped(MAX_STEPS as i64),
                    grouped(moves.len() as i64)
                ),
            );
            moves.truncate(MAX_STEPS);
        } else if moves.is_empty() && findings.blockers.is_empty() {
            findings.block("nothing_to_do", "No partition needs to move.");
        }
        let shares = layout.shares(&moves);
        let names = BTreeSet::from_iter(moves.iter().map(|it| it.topic.as_str().into()));
        let policies = read_policies(context.client(), Vec::from_iter(names), &context.budget).await;
        layout.check_moves(&moves, &shares, &policies, &mut findings);
        if stage == Replan::Again
            && let Some(other) = running_reassignment(&context.cluster).await?
        {
            findings.block(
                "already_moving",
                format!(
                    "Weir runs one reassignment at a time, and another is still running: {}.",
                    other.summary
                ),
            );
        }
        let topics = BTreeMap::from_iter(
            moves.iter().map(|it| (it.topic.clone(), TopicIdentity::of(&layout.topics[&*it.topic]))),
        );
        let brokers = layout.brokers.iter().filter(|broker| {
            broker.is_up && moves.iter().any(|it| it.from.contains(&broker.id) || it.to.contains(&broker.id))
        });
        let original_throttles =
            OriginalThrottles::read(context, brokers.map(|broker| broker.id).collect(), topics.keys()).await;
        let original_throttles = original_throttles.map_err(|cause| {
            Error::from_kafka_needing("DESCRIBE_CONFIGS", "The throttles that are set now", &cause)
        })?;
        if !original_throttles.is_empty() {
            findings.note(
                "earlier_throttles",
                "Replication throttles are already set. Weir uses its own rate during the reassignment, and \
                 then restores the earlier throttles.",
            );
        }
        Ok(Plan::new(
            Self {
                goal: self.goal.clone(),
                topic_filter: self.topic_filter.clone(),
                moves,
                topics,
                original_throttles,
                shares,
                ..*self
            },
            findings,
        ))
    }

    fn check_names(&self, goal: &Goal, layout: &ClusterLayout) -> Result<()> {
        if let Some(name) =
            self.topic_filter.iter().flatten().find(|name| !layout.topics.contains_key(name.as_str()))
        {
            return Err(Error::invalid(format!("topics: there is no topic {}.", quoted(name))));
        }
        let (Goal::Drain(ids) | Goal::SpreadOnto(ids)) = goal else { return Ok(()) };
        let unknown = ids.iter().find(|id| layout.broker(**id).is_none());
        unknown.map_or(Ok(()), |id| {
            Err(Error::invalid(format!("drain and spread_onto: there is no broker {id}.")))
        })
    }

    pub fn includes(&self, key: &TopicPartition) -> bool {
        self.moves.binary_search_by(|it| (&*it.topic, it.partition).cmp(&(&key.topic, key.partition))).is_ok()
    }

    /// Describes the partitions that are still on drained brokers because the plan did not include them, such
    /// as those of topics created since.
    pub(super) async fn describe_undrained(&self, context: &Context) -> Option<String> {
        let (Some(Goal::Drain(drained)), None) = (&self.goal, &self.topic_filter) else { return None };
        let metadata = context.client().metadata(&context.budget).await.ok()?;
        let partitions =
            metadata.topics.values().flatten().flat_map(|topic| topic.keys().zip(&topic.partitions));
        let left = listed(
            partitions
                .filter(|(key, it)| it.replicas.iter().any(|id| drained.contains(id)) && !self.includes(key))
                .map(|(key, _)| key),
        );
        (!left.is_empty())
            .then(|| format!("The plan did not include {left}. Drain the broker again to move what is left."))
    }

    fn targets(&self) -> Vec<ReplicaAssignment> {
        self.moves.iter().map(|it| it.assignment(&it.to)).collect()
    }
}

fn checked_moves(
    given: Vec<ReplicaAssignment>,
    layout: &ClusterLayout,
    findings: &mut Findings,
) -> Result<Vec<Move>> {
    let mut moves = BTreeMap::new();
    let mut ignored_log_dirs = Vec::new();
    for (index, ReplicaAssignment { topic, partition, replicas, log_dirs }) in given.into_iter().enumerate() {
        let key = TopicPartition::new(&topic, partition);
        let unknown = replicas.iter().find(|id| layout.broker(**id).is_none());
        let dirs = replicas
            .iter()
            .zip(log_dirs.iter().flatten())
            .map(|(id, dir)| layout.check_log_dir(&key, *id, dir));
        let dirs = dirs.collect::<Result<Vec<_>, _>>();
        let problem = match (layout.move_of(&key, replicas.clone()), unknown) {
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
            (Some(valid), _) => {
                ignored_log_dirs
                    .extend(dirs.iter().flatten().any(|is_ignored| *is_ignored).then(|| key.clone()));
                moves.insert(key, valid);
                continue;
            }
        };
        return Err(Error::invalid(format!("partitions[{index}], {}: {problem}.", quoted(&key.to_string()))));
    }
    if !ignored_log_dirs.is_empty() {
        let message = format!(
            "The brokers choose the directories of the new replicas of {}, whatever log_dirs says.",
            listed(ignored_log_dirs)
        );
        findings.note("log_dirs_ignored", message);
    }
    Ok(moves.into_values().filter(|it| it.from != it.to).collect())
}

impl Operation for Reassign {
    const TAG: &str = "reassign";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::Reassignment
    }

    fn about(&self) -> ChangeDescription<'_> {
        let partitions = counted(self.moves.len(), "partition");
        let summary = match &self.goal {
            Some(Goal::Drain(ids)) => format!("Drain {}", named("broker", ids)),
            Some(Goal::SpreadOnto(ids)) => format!("Spread partitions onto {}", named("broker", ids)),
            Some(Goal::ReplicationFactor(count)) => {
                format!("Give {} {}", listed(self.topic_filter.iter().flatten()), counted(count, "replica"))
            }
            None => format!("Reassign {partitions}"),
        };
        ChangeDescription {
            summary,
            resource: Resource::Named("reassignment".into()),
            topics: self.topics.keys().cloned().collect(),
            confirmation: Some(format!("Move {partitions}")),
        }
    }

    fn affected_names(&self) -> ResourceNames {
        ResourceNames::everything()
    }

    fn requests(&self) -> Vec<OptionalApi> {
        // The second sets the throttle.
        vec![OptionalApi::AlterPartitionReassignments, OptionalApi::IncrementalAlterConfigs]
    }

    fn destination(&self) -> Destination {
        Destination::Metadata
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
            sizes_unknown: self.shares.values().any(|share| share.has_no_sizes),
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

    /// Sends nothing, because [`super::ReassignmentRunner`] sends the moves in batches.
    fn runner(&self, is_resumed: bool) -> Option<Box<dyn Runner + '_>> {
        Some(Box::new(RunningReassignment {
            reassignment: self,
            runner: ReassignmentRunner::new(self, is_resumed),
        }))
    }

    async fn send(&self, _: &Context) -> Vec<Sent> {
        Vec::new()
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let found = look_up_topics(
            context.client(),
            self.topics.keys().map(|name| name.as_str().into()).collect(),
            &context.budget,
        )
        .await;
        let observe = |it: &Move| {
            let topic = found.get(&*it.topic).cloned().unwrap_or(Err(weir_protocol::Error::LeftOut))?;
            let replicas = &topic.partition(it.partition).ok_or(weir_protocol::Error::LeftOut)?.replicas;
            // A broker's metadata may still list the old replicas.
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
        let reverse_moves =
            self.moves.iter().zip(made).filter(|(_, made)| **made).map(|(it, _)| it.assignment(&it.from));
        Self { goal: None, topic_filter: None, ..self.clone() }
            .plan(context, Some(reverse_moves.collect()), Replan::Again)
            .await
    }
}
