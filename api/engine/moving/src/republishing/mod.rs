//! Publishes records again, as a job.
//!
//! The plan holds which offsets are read and how records are chosen among them, and never a record's content.

mod copier;
mod edits;
mod ending;
mod gathering;
mod job;
mod ledger;
mod listed_copies;
mod planning;
mod requests;
mod rights;
mod samples;
mod survey;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::wording::{grouped, listed};
use weir_base::{Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, JobClaim, JobEnd, Operation, Plan, Replan, Resource,
    TopicIdentity,
};
use weir_cluster::reading::Range;
use weir_formats::schemas::SchemaId;
use weir_model::Figure;
use weir_model::changes::{ChangeKind, Effect, Preview};
use weir_model::counts::CoveredOffsets;
use weir_model::records::RecordPart;
use weir_model::republishing::{Republication, RepublicationPreview, RepublicationTarget, Timestamps};
use weir_protocol::OptionalApi;
use weir_records::originals::SourceGeneration;
use weir_registry::SchemaTransfer;

use self::edits::Edits;
pub(crate) use self::listed_copies::ListedCopies;
use self::listed_copies::RecordCopy;
pub(crate) use self::planning::{ALREADY_PUBLISHED, CHOOSE_TO_GO_ON, NOTHING_SELECTED};
use crate::target::Target;
use crate::writing::Place;

const BRIEF_RECORDS: i64 = 1000;

/// What was asked for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Order {
    pub topic: String,
    /// Set if the records are in another cluster than the change.
    pub cluster: Option<String>,
    pub retained: Option<SourceGeneration>,
    pub request: Republication,
    /// A retry keeps it, so that even a repeat does not send twice what it has sent itself.
    pub run: String,
    /// The records are about to be skipped, so one that is missing would be lost, and a duplicate is the lesser harm.
    #[serde(default)]
    pub is_for_skip: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct CopyRecords {
    order: Order,
    from: TopicIdentity,
    ranges: Vec<Range>,
    targets: Vec<Target>,
    /// One for each target.
    loads: Vec<Load>,
    /// Why the counts are estimates, if they are.
    doubt: Option<String>,
    /// The records that the request lists, without those that are left out.
    copies: Vec<RecordCopy>,
    samples: Vec<Place>,
    /// How many selected records an earlier change has published, and how many can't be written.
    left_out: i64,
    unwritable: i64,
    /// The masked fields that a target does not mask, as an administrator has accepted.
    exposed: Vec<String>,
    /// The schemas that were found to have no rule which an edit would get round.
    edited_schemas: BTreeSet<(RecordPart, SchemaId)>,
    schemas: SchemaTransfer,
    /// Each with its index in `schemas`. It is None if the records keep their schema ids.
    schema_uses: Option<Vec<(SchemaUse, usize)>>,
}

/// The index of a target, and a schema that keys or values for it have.
type SchemaUse = (usize, RecordPart, SchemaId);

/// What the preview has found for one target.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Load {
    count: i64,
    bytes: i64,
    may_have_tombstones: bool,
    groups: Vec<String>,
}

impl Order {
    fn keeps_timestamps(&self) -> bool {
        self.request.timestamps == Some(Timestamps::Keep)
    }

    fn repeats(&self) -> bool {
        self.request.repeat == Some(true) || self.is_for_skip
    }

    fn edits_in_words(&self) -> Vec<String> {
        Edits::of(&self.request).map(|edits| edits.in_words()).unwrap_or_default()
    }
}

impl CopyRecords {
    fn total(&self) -> i64 {
        self.loads.iter().map(|load| load.count).sum()
    }

    /// Such a job does not wait for its turn behind others, which may be throttled for days.
    fn is_brief(&self) -> bool {
        self.order.is_for_skip || (self.doubt.is_none() && self.total() <= BRIEF_RECORDS)
    }

    pub fn target_names(&self) -> Vec<String> {
        self.targets.iter().map(|target| target.topic.name.clone()).collect()
    }

    fn name(&self, (partition, offset): Place) -> String {
        format!("offset {offset} of {}-{partition}", self.from.name)
    }

    fn records_in_words(&self, count: i64) -> String {
        format!("{}{}", if self.doubt.is_some() { "about " } else { "" }, records(count))
    }

    pub fn exposing(&self) -> String {
        if self.exposed.is_empty() { String::new() } else { format!(", exposing {}", listed(&self.exposed)) }
    }

    pub fn order(&self) -> &Order {
        &self.order
    }
}

fn records(count: i64) -> String {
    format!("{} record{}", grouped(count), if count == 1 { "" } else { "s" })
}

impl Operation for CopyRecords {
    const TAG: &str = "copy_records";
    const IS_JOB: bool = true;

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::Republication
    }

    fn about(&self) -> ChangeDescription<'_> {
        let Order { topic, cluster, retained, request, .. } = &self.order;
        let records = self.records_in_words(self.total());
        let of_cluster = cluster.as_ref().map(|name| format!(" in the cluster {name}")).unwrap_or_default();
        let kept = retained.as_ref().map(|it| format!(" from the source {}", it.source)).unwrap_or_default();
        let to = Some(listed(self.target_names())).filter(|names| !names.is_empty());
        let to = to.unwrap_or("the topics that their headers name".into());
        let edited = if request.set.is_some() || request.remove.is_some() { ", with edits" } else { "" };
        let exposing = self.exposing();
        ChangeDescription {
            summary: format!(
                "Publish {records} of {topic}{of_cluster} again{kept}, to {to}{edited}{exposing}"
            ),
            // Two jobs on the same way could each find that a record has not been sent yet.
            resource: Resource::Named(format!(
                "records of {topic}{of_cluster} for {}",
                request.to.as_deref().unwrap_or("the topics of a header")
            )),
            topics: Some(topic.clone())
                .filter(|_| cluster.is_none())
                .into_iter()
                .chain(self.target_names())
                .collect(),
            confirmation: Some(format!("Publish {records}{exposing}")),
        }
    }

    fn further_effects(&self) -> Vec<Effect> {
        let deletes = |(target, load): (&Target, &Load)| {
            load.may_have_tombstones && target.settings.is_compacted != Some(false)
        };
        let effects = [
            (!self.exposed.is_empty()).then_some(Effect::ChangesAccess),
            self.targets.iter().zip(&self.loads).any(deletes).then_some(Effect::DeletesRecords),
            self.schemas.missing().next().map(|_| Effect::ChangesSchemas),
        ];
        effects.into_iter().flatten().collect()
    }

    fn requests(&self) -> Vec<OptionalApi> {
        vec![OptionalApi::Produce, OptionalApi::InitProducerId]
    }

    fn destination(&self) -> Destination {
        Destination::Partitions(Vec::new())
    }

    fn affected_names(&self) -> ResourceNames {
        let mut names = ResourceNames::of(None, &self.target_names());
        let origin = ResourceNames::of(None, std::slice::from_ref(&self.order.topic));
        names.other_clusters.extend(self.order.cluster.clone().map(|cluster| (cluster, origin)));
        names
    }

    fn further_names(&self) -> ResourceNames {
        self.schemas.names()
    }

    fn steps(&self) -> Vec<Step> {
        let edits = self.order.edits_in_words();
        let edited = if edits.is_empty() { String::new() } else { format!(" ({})", edits.join(", ")) };
        let mut steps = Vec::from_iter(self.schemas.steps());
        if self.order.request.records.is_some() {
            steps.extend(self.copies.iter().map(|copy| {
                let after =
                    format!("on {}-{}{edited}", self.targets[copy.target].topic.name, copy.to_partition);
                Step::new(self.name(copy.place), None, Some(after))
            }));
        } else {
            steps.extend(self.targets.iter().zip(&self.loads).map(|(target, load)| {
                let after = format!("{} of {}{edited}", self.records_in_words(load.count), self.from.name);
                Step::new(format!("topic {}", target.topic.name), None, Some(after))
            }));
        }
        steps
    }

    fn facts(&self, _: Replan) -> Facts {
        let mut facts = Facts::from_iter(self.targets.iter().flat_map(|target| target.topic.facts()));
        let (name, id) = self.from.id_fact();
        facts.insert(
            format!("{name}{}", if self.order.cluster.is_some() { " in its own cluster" } else { "" }),
            id,
        );
        if self.order.request.records.is_some() {
            facts.insert("the count of records to publish".into(), self.copies.len().to_string());
        }
        let missing = self.schemas.missing().count();
        facts.extend((missing > 0).then(|| ("the count of schemas to register".into(), missing.to_string())));
        facts
    }

    fn preview(&self, scope: &Scope) -> Preview {
        let figure = |value| Figure::exact(value).doubted(self.doubt.as_deref());
        let targets = self.targets.iter().zip(&self.loads).map(|(target, load)| RepublicationTarget {
            topic: target.topic.name.clone(),
            count: figure(load.count),
            bytes: figure(load.bytes),
            partitioning: target.partitioning.into(),
            groups: load.groups.iter().filter(|group| scope.groups.contains(group)).cloned().collect(),
        });
        let covered = |range: &Range| CoveredOffsets {
            partition: range.partition,
            first: range.low,
            last: range.high - 1,
        };
        let preview = RepublicationPreview {
            from: self.from.name.clone(),
            from_cluster: self.order.cluster.clone(),
            source: self.order.retained.as_ref().map(|retained| retained.source.clone()),
            to: self.target_names().into_iter().next().unwrap_or_default(),
            to_header: self.order.request.to_header.clone(),
            bytes: self.loads.iter().map(|load| load.bytes).sum(),
            records: self.copies.iter().map(RecordCopy::present).collect(),
            targets: targets.collect(),
            offsets: self.ranges.iter().map(covered).collect(),
            left_out: self.left_out,
            edits: self.order.edits_in_words(),
            keeps_timestamps: self.order.keeps_timestamps(),
        };
        Preview { republication: Some(preview), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
        let (operation, findings) = match stage {
            Replan::Again => Self::plan(context, self.order.clone()).await?,
            Replan::Now | Replan::Scheduled => self.checked_again(context).await?,
        };
        Ok(Plan::new(operation, findings))
    }

    async fn run_job(&self, claim: &mut JobClaim<'_>) -> Result<JobEnd> {
        job::run(self, claim).await
    }
}
