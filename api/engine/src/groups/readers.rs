//! Every group that reads a topic, for changes that delete its records. Kafka has no index from a topic
//! to its groups, and the sample may lack a new one, so all groups are read.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use weir_model::changes::topics::GroupLoss;
use weir_protocol::{Error, TopicMetadata};

use super::reading::{GroupReading, list_now, read};
use crate::Scope;
use crate::changes::{Context, Findings, UNREADABLE};
use crate::wording::counted;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reader {
    pub group: String,
    /// How many of the offsets in question it has not read.
    pub unread: i64,
    member_count: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Readers {
    /// Each with its commits, by partition.
    groups: Vec<(Reader, BTreeMap<i32, i64>)>,
    denied: usize,
    failure: Option<Error>,
}

pub(crate) async fn readers_of(context: &Context, topic: &TopicMetadata) -> Readers {
    let (client, budget, mut readers) = (context.client(), &context.budget, Readers::default());
    let (listings, incomplete) = list_now(client, budget).await;
    readers.failure = incomplete;
    for reading in read(client, listings.into_values().collect(), budget).await {
        if reading.is_gone() {
            continue;
        }
        let GroupReading { listing, description, offsets } = &reading;
        match [offsets.as_ref().err(), description.as_ref().err().filter(|_| !reading.is_not_found())]
            .into_iter()
            .flatten()
            .next()
        {
            Some(cause) if cause.is_denied() => readers.denied += 1,
            Some(cause) => readers.failure = Some(cause.clone()),
            None => {}
        }
        let on_topic = offsets.iter().flatten().filter(|offset| offset.key.topic == topic.name);
        let commits: BTreeMap<_, _> = on_topic
            .filter_map(|offset| Some((offset.key.partition, offset.offset.clone().ok()??)))
            .collect();
        let members = description.as_ref().ok().map(|description| &description.members);
        let mut assigned =
            members.into_iter().flatten().flat_map(|member| member.assignment.iter().flatten());
        if !commits.is_empty() || assigned.any(|key| key.topic == topic.name) {
            let reader =
                Reader { group: listing.name.to_string(), unread: 0, member_count: members.map(Vec::len) };
            readers.groups.push((reader, commits));
        }
    }
    readers
}

impl Readers {
    /// Each reader, with how much of `doomed` it has not read. Those who lose most come first.
    pub fn losing(self, doomed: &BTreeMap<i32, Range<i64>>, findings: &mut Findings) -> Vec<Reader> {
        if let Some(cause) = self.failure {
            findings.block(
                UNREADABLE,
                format!("Not every group could be read, so Weir can't say who loses records: {cause}."),
            );
        }
        if self.denied > 0 {
            let message = format!(
                "Kafka's ACLs hide all or part of {} from Weir, so more may lose records.",
                counted(self.denied, "group")
            );
            findings.note("groups_incomplete", message);
        }
        let readers = self.groups.into_iter().map(|(reader, commits)| {
            let unread = doomed.iter().map(|(partition, offsets)| {
                (offsets.end
                    - commits.get(partition).map_or(offsets.start, |commit| offsets.start.max(*commit)))
                .max(0)
            });
            Reader { unread: unread.sum(), ..reader }
        });
        let mut readers = Vec::from_iter(readers);
        readers.sort_by_key(|reader| std::cmp::Reverse(reader.unread));
        readers
    }
}

impl Reader {
    pub fn present(readers: &[Self], scope: &Scope) -> Vec<GroupLoss> {
        let visible = readers.iter().filter(|reader| scope.groups.contains(&reader.group));
        let loss = |reader: &Self| GroupLoss {
            group: reader.group.clone(),
            unread: reader.unread,
            member_count: reader.member_count.map(|count| count as i32),
        };
        visible.map(loss).collect()
    }

    /// `what` fits "2 groups …". They go unnamed, since whoever reads this later may not see them.
    pub fn block_if_any<'a>(readers: impl Iterator<Item = &'a Self>, what: &str, findings: &mut Findings) {
        if let count @ 1.. = readers.count() {
            findings.block("readers_changed", format!("{} {what}.", counted(count, "group")));
        }
    }
}
