//! Every group that reads some topics, for changes that delete its records. Kafka has no index from a topic
//! to its groups, and the sample may lack a new one, so all groups are read.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_model::acls::AclOperation;
use weir_model::changes::topics::GroupLoss;
use weir_protocol::{Error, TopicPartition};

use super::reading::{GroupReading, list_now, read};
use crate::Scope;
use crate::acls::operation_code;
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
    groups: Vec<(Reader, Positions)>,
    denied: usize,
    /// Kafka then lists only the groups that Weir may describe.
    is_cluster_denied: bool,
    failure: Option<Error>,
}

struct Positions {
    /// Those on which it has a commit or an assignment.
    topics: BTreeSet<Arc<str>>,
    commits: BTreeMap<TopicPartition, i64>,
}

/// The offsets that a change deletes.
pub(crate) type Doomed = BTreeMap<TopicPartition, Range<i64>>;

pub(crate) async fn readers_of(context: &Context, is_wanted: impl Fn(&str) -> bool) -> Readers {
    let (client, budget, mut readers) = (context.client(), &context.budget, Readers::default());
    let ((listings, incomplete), rights) =
        tokio::join!(list_now(client, budget), client.rights_on_cluster(budget));
    readers.is_cluster_denied =
        rights.is_ok_and(|rights| !rights.allows(operation_code(AclOperation::Describe)));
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
        let on_topic = offsets.iter().flatten().filter(|offset| is_wanted(&offset.key.topic));
        let commits: BTreeMap<_, _> =
            on_topic.filter_map(|offset| Some((offset.key.clone(), offset.offset.clone().ok()??))).collect();
        let members = description.as_ref().ok().map(|description| &description.members);
        let assigned = members.into_iter().flatten().flat_map(|member| member.assignment.iter().flatten());
        let keys = commits.keys().chain(assigned.filter(|key| is_wanted(&key.topic)));
        let topics = BTreeSet::from_iter(keys.map(|key| key.topic.clone()));
        if !topics.is_empty() {
            let reader =
                Reader { group: listing.name.to_string(), unread: 0, member_count: members.map(Vec::len) };
            readers.groups.push((reader, Positions { topics, commits }));
        }
    }
    readers
}

impl Readers {
    /// Each reader, with how much of `doomed` it has not read. Those who lose most come first.
    pub fn losing(self, doomed: &Doomed, findings: &mut Findings) -> Vec<Reader> {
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
        } else if self.is_cluster_denied {
            let message = "Without DESCRIBE on the cluster, Weir can't tell whether Kafka's ACLs hide groups from \
                           it. More may lose records.";
            findings.note("groups_incomplete", message);
        }
        let readers = self.groups.into_iter().map(|(reader, Positions { topics, commits })| {
            let partitions = topics.into_iter().flat_map(|topic| {
                let key = |partition| TopicPartition { topic: topic.clone(), partition };
                doomed.range(key(0)..=key(i32::MAX))
            });
            let unread = partitions.map(|(key, offsets)| {
                (offsets.end - commits.get(key).map_or(offsets.start, |commit| offsets.start.max(*commit)))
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
    /// Warns if any of them loses records.
    pub fn note_losses(readers: &[Self], findings: &mut Findings) {
        if readers.iter().any(|reader| reader.unread > 0) {
            let message = "Some groups lose records that they have not read. Their auto.offset.reset then \
                           decides where they go on, and by default skips to the end.";
            findings.note("unread_records_lost", message);
        }
    }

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
