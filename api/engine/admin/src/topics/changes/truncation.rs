//! The change that deletes records from the start of a topic's partitions.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use weir_base::audit::Step;
use weir_base::time::timestamp_at_or_after;
use weir_base::wording::{counted, listed, moment};
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent, TopicIdentity, block_if_internal, read_topic,
};
use weir_cluster::samples::{has_policy, read_bounds, require_partition};
use weir_model::changes::topics::{Cut, CutType, PartitionCut, Truncation, TruncationPreview};
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_protocol::{Isolation, OptionalApi, Position, TakeOutcome, TopicPartition};

use super::super::TopicService;
use super::super::flow::KnownFlow;
use super::counting::count_if_few;
use crate::groups::{self, ConsumingGroup};
use crate::settings;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Truncate {
    topic: TopicIdentity,
    /// This is `None` if the request gave offsets instead of a time.
    time_ms: Option<i64>,
    cuts: Vec<LogCut>,
    #[serde(rename = "losers")]
    affected_groups: Vec<ConsumingGroup>,
    #[serde(default)]
    is_compacted: bool,
    /// Records are counted only on a compacted topic, and only if there are few of them.
    #[serde(default)]
    records: Option<i64>,
    #[serde(default)]
    flow: Option<KnownFlow>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct LogCut {
    partition: i32,
    before: Option<i64>,
    /// The log's start and end offsets.
    log: Option<(i64, i64)>,
}

enum CutPoint {
    TimeMs(i64),
    Offsets(BTreeMap<i32, i64>),
}

impl TopicService {
    pub async fn preview_truncation(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: &str,
        request: Truncation,
    ) -> Result<Change> {
        let topic = topic.to_owned();
        let before = CutPoint::of(request.before)?;
        self.changes
            .preview(caller, cluster, |context| async move {
                let (operation, findings) = Truncate::plan(&context, &topic, before).await?;
                Ok(Plan::new(operation, findings))
            })
            .await
    }
}

impl CutPoint {
    fn of(cut: Cut) -> Result<Self> {
        let listed = match (cut.kind, cut.time, cut.offsets) {
            (CutType::Time, Some(time), None) => return Ok(Self::TimeMs(timestamp_at_or_after(time))),
            (CutType::Offsets, None, Some(listed)) if !listed.is_empty() => listed,
            (CutType::Time, ..) => {
                return Err(Error::invalid(
                    "before.time: it is required when the type is time, and offsets must be left out.",
                ));
            }
            _ => {
                return Err(Error::invalid(
                    "before.offsets: at least one is required when the type is offsets, and time must be \
                     left out.",
                ));
            }
        };
        let mut offsets = BTreeMap::new();
        for (index, given) in listed.iter().enumerate() {
            if given.offset < 0 {
                return Err(Error::invalid(format!("before.offsets[{index}].offset: it must be 0 or more.")));
            }
            if offsets.insert(given.partition, given.offset).is_some() {
                return Err(Error::invalid(format!(
                    "before.offsets[{index}]: partition {} is given twice.",
                    given.partition
                )));
            }
        }
        Ok(Self::Offsets(offsets))
    }
}

impl LogCut {
    /// The log start offset after truncation, or `None` if the cut can't be made.
    fn new_start(&self) -> Option<i64> {
        let ((start, end), before) = self.log.zip(self.before)?;
        (before <= end).then_some(before.max(start))
    }

    fn start(&self) -> Option<i64> {
        self.log.map(|(start, _)| start)
    }

    fn deleted(&self) -> Option<i64> {
        Some(self.new_start()? - self.start()?)
    }
}

impl Truncate {
    async fn plan(context: &Context, name: &str, before: CutPoint) -> Result<(Self, Findings)> {
        let client = context.client();
        let budget = &context.budget;
        let topic = read_topic(context, name).await?;
        let mut findings = Findings::default();
        block_if_internal(&topic, &mut findings);
        let keys: Vec<_> = match &before {
            CutPoint::TimeMs(_) => topic.keys().collect(),
            CutPoint::Offsets(offsets) => {
                offsets.keys().try_for_each(|number| require_partition(&topic, *number, "before.offsets"))?;
                offsets.keys().map(|number| topic.key(*number)).collect()
            }
        };
        let locating = async {
            let logs = read_bounds(client, &keys, budget).await;
            // The end offsets are read first. If no record is as new as the given time, the cut is at the
            // end, and it must not take in a record that arrived between the two requests.
            let found = match &before {
                CutPoint::TimeMs(time) => {
                    client.offsets_at_time(keys.clone(), *time, Isolation::Uncommitted, budget).await
                }
                CutPoint::Offsets(offsets) => {
                    offsets.iter().map(|(number, at)| (topic.key(*number), Ok(Some(*at)))).collect()
                }
            };
            (logs, found)
        };
        let ((mut logs, mut found), policy, readers, (flow, of_flow)) = tokio::join!(
            locating,
            settings::cleanup_policy(context, &topic),
            groups::consuming_groups_of(context, |other| other == name),
            KnownFlow::read_for_change(context, &topic),
        );
        let policy = policy?;
        let is_compacted = has_policy(&policy, "compact");
        if is_compacted && !has_policy(&policy, "delete") {
            let message = format!(
                "{name} is only compacted, and Kafka truncates a topic only if its cleanup.policy includes \
                 delete."
            );
            findings.block("compact_only", message);
        }

        let time_ms = if let CutPoint::TimeMs(time) = before { Some(time) } else { None };
        let mut cuts = Vec::new();
        let mut unread = Vec::new();
        let mut out_of_range = Vec::new();
        let mut emptied = Vec::new();
        for key in keys {
            let found = found.take_outcome(&key);
            let log = logs.take_outcome(&key);
            let mut cut =
                LogCut { partition: key.partition, before: found.clone().ok().flatten(), log: None };
            match (log, found) {
                (Err(cause), _) | (_, Err(cause)) => unread.push((key, cause)),
                (Ok((start, end)), Ok(found)) => {
                    let before = if time_ms.is_some() {
                        found.unwrap_or(end).min(end)
                    } else {
                        found.unwrap_or(start)
                    };
                    cut.before = Some(before);
                    cut.log = Some((start, end));
                    if before > end {
                        out_of_range.push(format!("offset {before} on {key}, whose log ends at {end}"));
                    } else if before == end && start < end {
                        emptied.push(key);
                    }
                }
            }
            cuts.push(cut);
        }
        findings.block_unread("The offsets of some partitions", unread);
        if !out_of_range.is_empty() {
            findings.block("out_of_range", format!("The offset is out of range: {}.", listed(out_of_range)));
        }
        if !emptied.is_empty() {
            findings
                .note("partitions_emptied", format!("Every record now on {} is deleted.", listed(emptied)));
        }
        if cuts.iter().all(|cut| cut.deleted() == Some(0)) {
            findings.note("nothing_to_do", "The log already starts there, so nothing is deleted.");
        }
        let to_delete = cuts
            .iter()
            .filter_map(|cut| Some((topic.key(cut.partition), cut.start()?..cut.new_start()?)))
            .collect();
        let mut affected_groups = readers.count_unread(&to_delete, &mut findings);
        affected_groups.retain(|reader| reader.unread > 0);
        ConsumingGroup::note_losses(&affected_groups, &mut findings);
        findings.absorb(of_flow);
        let records =
            if is_compacted { count_if_few(&context.renewed(), &topic, &to_delete).await } else { None };
        Ok((
            Self {
                topic: TopicIdentity::of(&topic),
                time_ms,
                cuts,
                affected_groups,
                is_compacted,
                records,
                flow: Some(flow),
            },
            findings,
        ))
    }

    fn key(&self, cut: &LogCut) -> TopicPartition {
        TopicPartition::new(&self.topic.name, cut.partition)
    }

    fn deleted(&self) -> i64 {
        self.cuts.iter().filter_map(LogCut::deleted).sum()
    }
}

impl Operation for Truncate {
    const TAG: &str = "truncate";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::Truncation
    }

    fn about(&self) -> ChangeDescription<'_> {
        let name = &self.topic.name;
        let records = counted(self.records.unwrap_or(self.deleted()), "record");
        let at_most = if self.is_compacted && self.records.is_none() { "up to " } else { "" };
        let cut = counted(self.cuts.iter().filter(|cut| cut.deleted() > Some(0)).count(), "partition");
        ChangeDescription {
            summary: format!(
                "Truncate {name} before {}",
                self.time_ms.map_or("given offsets".into(), moment)
            ),
            resource: Resource::Topic(name),
            topics: vec![name.clone()],
            confirmation: Some(format!("Delete {at_most}{records} from {cut}")),
        }
    }

    fn requests(&self) -> Vec<OptionalApi> {
        vec![OptionalApi::DeleteRecords]
    }

    fn destination(&self) -> Destination {
        Destination::Metadata
    }

    fn steps(&self) -> Vec<Step> {
        self.cuts
            .iter()
            .map(|cut| Step::new(format!("log start of {}", self.key(cut)), cut.start(), cut.new_start()))
            .collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        self.topic.facts().into()
    }

    fn preview(&self, scope: &Scope) -> Preview {
        let partitions = self.cuts.iter().map(|cut| PartitionCut {
            partition: cut.partition,
            start: cut.start(),
            then: cut.new_start().or(cut.before),
            end: cut.log.map(|(_, end)| end),
            deleted: cut.deleted(),
        });
        let groups = ConsumingGroup::present(&self.affected_groups, scope);
        let flow = self.flow.as_ref().map(|flow| flow.present(scope));
        let preview =
            TruncationPreview { partitions: partitions.collect(), deleted: self.deleted(), groups, flow };
        Preview { truncation: Some(preview), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
        let before = match self.time_ms {
            Some(time) if stage == Replan::Again => CutPoint::TimeMs(time),
            _ => CutPoint::Offsets(
                self.cuts.iter().filter_map(|cut| Some((cut.partition, cut.before?))).collect(),
            ),
        };
        let (fresh, mut findings) = Self::plan(context, &self.topic.name, before).await?;
        if stage != Replan::Again {
            let loses_more = |now: &ConsumingGroup| {
                !self
                    .affected_groups
                    .iter()
                    .any(|previewed| previewed.group == now.group && previewed.unread >= now.unread)
            };
            ConsumingGroup::block_if_any(
                fresh.affected_groups.iter().filter(|now| loses_more(now)),
                "would now lose more than was previewed",
                &mut findings,
            );
        }
        Ok(Plan::new(Self { time_ms: self.time_ms, ..fresh }, findings))
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let before: HashMap<_, _> =
            self.cuts.iter().filter_map(|cut| Some((self.key(cut), cut.new_start()?))).collect();
        Sent::each(
            self.cuts.iter().map(|cut| self.key(cut)),
            context.client().delete_records(&before, &context.budget).await,
        )
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let keys = self.cuts.iter().map(|cut| self.key(cut)).collect();
        let mut starts = context.client().offsets(keys, Position::Start, &context.budget).await;
        let observe = |cut: &LogCut| {
            let start = starts.take_outcome(&self.key(cut))?;
            Ok(Observed::made_if(Some(start) >= cut.new_start()))
        };
        self.cuts.iter().map(observe).collect()
    }
}
