//! The stored form of a republication that was sent in one go, as releases before jobs planned it. It is shown and read
//! back as it was stored, and one that is still open is applied as a job.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::time::writable_time;
use weir_base::wording::counted;
use weir_base::{Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Observed, Operation, Plan, Replan, Resource,
    TopicIdentity, read_topic,
};
use weir_model::changes::topics::PartitionOffset;
use weir_model::changes::{ChangeKind, Effect, Preview};
use weir_model::republishing::{Republication, RepublicationPreview, RepublishedRecord};
use weir_protocol::TopicPartition;
use weir_records::originals::SourceGeneration;

use super::{CopyRecords, Order};
use crate::writing::{Place, Trouble, count_arrivals};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ListedCopies {
    from: TopicIdentity,
    to: TopicIdentity,
    #[serde(default)]
    retained: Option<SourceGeneration>,
    repeats: bool,
    #[serde(default)]
    exposed: Vec<String>,
    #[serde(default)]
    deletes_records: bool,
    copies: Vec<RecordCopy>,
    left_out: Vec<Place>,
    /// Once it was sent: the producer's id and epoch, and each partition's end offset until then.
    writer: Option<(i64, i16, BTreeMap<i32, i64>)>,
}

/// A record that a request lists.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct RecordCopy {
    pub place: Place,
    pub timestamp: Option<i64>,
    pub bytes: usize,
    #[serde(default)]
    pub target: usize,
    pub to_partition: i32,
}

impl RecordCopy {
    pub fn present(&self) -> RepublishedRecord {
        let Self { place: (partition, offset), timestamp, bytes, to_partition, .. } = *self;
        RepublishedRecord {
            partition,
            offset,
            timestamp: timestamp.and_then(writable_time),
            bytes: bytes as i64,
            to_partition,
        }
    }
}

impl ListedCopies {
    /// The records that such changes have published from one topic to the other, or may have.
    pub(super) async fn published(
        context: &Context,
        from: &TopicIdentity,
        to: &TopicIdentity,
    ) -> Result<Vec<Place>> {
        let mut published = Vec::new();
        for (operation, made) in context.recently_made(Resource::Topic(&to.name)).await? {
            if let Some(earlier) = operation.downcast::<Self>()
                && (earlier.from.id_fact(), earlier.to.id_fact()) == (from.id_fact(), to.id_fact())
            {
                let sent =
                    earlier.copies.iter().enumerate().filter(|(index, _)| made.get(*index) != Some(&false));
                published.extend(sent.map(|(_, copy)| copy.place).chain(earlier.left_out.iter().copied()));
            }
        }
        Ok(published)
    }

    pub(super) fn order(&self) -> Order {
        let places = self.copies.iter().map(|copy| &copy.place).chain(&self.left_out);
        let request = Republication {
            to: Some(self.to.name.clone()),
            records: Some(places.map(|&(partition, offset)| PartitionOffset { partition, offset }).collect()),
            // Once it has been sent, a new preview is a retry, which must not repeat the records that arrived.
            repeat: Some(self.repeats && self.writer.is_none()),
            expose: Some(self.exposed.clone()),
            ..Republication::default()
        };
        Order {
            is_for_skip: false,
            topic: self.from.name.clone(),
            cluster: None,
            retained: self.retained.clone(),
            request,
            run: weir_store::new_id(),
        }
    }

    async fn arrivals(&self, context: &Context) -> Result<BTreeMap<i32, usize>> {
        let Some((producer_id, _, ends)) = &self.writer else { return Ok(BTreeMap::new()) };
        let topic = read_topic(context, &self.to.name).await?;
        let mut arrivals = BTreeMap::new();
        for (partition, end) in ends {
            let counted = count_arrivals(context, &topic, *partition, *end, *producer_id, 0).await;
            let (Trouble::Passing(cause) | Trouble::Lasting(cause) | Trouble::Record(.., cause)) =
                match counted {
                    Ok(count) => {
                        arrivals.insert(*partition, count);
                        continue;
                    }
                    Err(trouble) => trouble,
                };
            return Err(Error::busy(cause));
        }
        Ok(arrivals)
    }
}

impl Operation for ListedCopies {
    const TAG: &str = "republish";

    type ReadError = Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::Republication
    }

    fn about(&self) -> ChangeDescription<'_> {
        let records = counted(self.copies.len(), "record");
        ChangeDescription {
            summary: format!("Publish {records} of {} again, to {}", self.from.name, self.to.name),
            resource: Resource::Topic(&self.to.name),
            topics: vec![self.from.name.clone(), self.to.name.clone()],
            confirmation: Some(format!("Publish {records}")),
        }
    }

    fn further_effects(&self) -> Vec<Effect> {
        let effects = [
            (!self.exposed.is_empty()).then_some(Effect::ChangesAccess),
            self.deletes_records.then_some(Effect::DeletesRecords),
        ];
        effects.into_iter().flatten().collect()
    }

    fn destination(&self) -> Destination {
        let partitions = self.writer.iter().flat_map(|(.., ends)| ends.keys());
        Destination::Partitions(
            partitions.map(|partition| TopicPartition::new(&self.to.name, *partition)).collect(),
        )
    }

    fn affected_names(&self) -> ResourceNames {
        ResourceNames::of(None, std::slice::from_ref(&self.to.name))
    }

    fn steps(&self) -> Vec<Step> {
        let step = |&RecordCopy { place: (partition, offset), to_partition, .. }| {
            let original = format!("offset {offset} of {}-{partition}", self.from.name);
            Step::new(original, None, Some(format!("on {}-{to_partition}", self.to.name)))
        };
        self.copies.iter().map(step).collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        let count = ("the count of records to publish".to_owned(), self.copies.len().to_string());
        self.to.facts().into_iter().chain([self.from.id_fact(), count]).collect()
    }

    fn preview(&self, _: &Scope) -> Preview {
        let preview = RepublicationPreview {
            from: self.from.name.clone(),
            source: self.retained.as_ref().map(|retained| retained.source.clone()),
            to: self.to.name.clone(),
            bytes: self.copies.iter().map(|copy| copy.bytes as i64).sum(),
            records: self.copies.iter().map(RecordCopy::present).collect(),
            left_out: self.left_out.len() as i64,
            ..RepublicationPreview::default()
        };
        Preview { republication: Some(preview), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        let (operation, findings) = CopyRecords::plan(context, self.order()).await?;
        Ok(Plan::new(operation, findings))
    }

    async fn observe(&self, context: &Context) -> Vec<Result<Observed>> {
        let mut arrivals = self.arrivals(context).await;
        let observed = self.copies.iter().map(|copy| {
            let left =
                arrivals.as_mut().map_err(|error| error.clone())?.entry(copy.to_partition).or_default();
            Ok(Observed::made_if(std::mem::replace(left, left.saturating_sub(1)) > 0))
        });
        observed.collect()
    }
}
