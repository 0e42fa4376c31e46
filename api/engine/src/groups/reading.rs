//! Asks the coordinators about groups. Sampling passes and live pages both read through here.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::join_all;
use weir_protocol::{
    Budget, Client, Error, ErrorCode, GroupDescription, GroupKind, GroupListing, GroupOffset, Metadata,
    Outcomes, Result, TakeOutcome,
};

use super::GroupSnapshot;
use crate::topics::is_offline;
use crate::wording::{counted, listed};

const OFFSETS_TOPIC: &str = "__consumer_offsets";

pub(crate) struct GroupReading {
    pub listing: GroupListing,
    pub description: Result<GroupDescription>,
    pub offsets: Result<Vec<GroupOffset>>,
}

impl GroupReading {
    /// Deleted since it was listed.
    pub fn is_gone(&self) -> bool {
        self.is_not_found() && !self.offsets.as_ref().is_ok_and(|offsets| !offsets.is_empty())
    }

    /// Deleted, or of another type than it was listed with.
    pub fn is_not_found(&self) -> bool {
        self.description.as_ref().is_err_and(|cause| cause.is(ErrorCode::GROUP_NOT_FOUND))
    }

    /// In runs, none of them empty.
    pub fn offsets_by_topic(&self) -> impl Iterator<Item = &[GroupOffset]> {
        self.offsets.as_deref().unwrap_or_default().chunk_by(|a, b| Arc::ptr_eq(&a.key.topic, &b.key.topic))
    }

    /// Every topic that the group has, or had, to do with. Names repeat.
    pub fn topics<'a>(&'a self, earlier: Option<&'a GroupSnapshot>) -> impl Iterator<Item = &'a Arc<str>> {
        let committed = self.offsets_by_topic().map(|run| &run[0].key);
        let members = self.description.iter().flat_map(|description| &description.members);
        let assigned = members.flat_map(|member| member.assignment.iter().flatten());
        let earlier = earlier.into_iter().flat_map(GroupSnapshot::recent_topics).map(|lag| &lag.topic);
        committed.chain(assigned).map(|key| &key.topic).chain(earlier)
    }
}

/// Why a list of groups may lack some.
pub(crate) struct Incomplete {
    pub message: String,
    pub cause: Error,
}

/// Every group that a broker lists, once, and the failures of the brokers that did not answer.
pub(crate) async fn list(client: &Client, budget: &Budget) -> (BTreeMap<Arc<str>, GroupListing>, Vec<Error>) {
    let (mut groups, mut failures) = (BTreeMap::new(), Vec::new());
    for listings in BTreeMap::from_iter(client.list_groups(budget).await).into_values() {
        match listings {
            Ok(listings) => {
                groups.extend(listings.into_iter().map(|listing| (listing.name.clone(), listing)))
            }
            Err(cause) => failures.push(cause),
        }
    }
    (groups, failures)
}

pub(crate) fn incomplete(failures: Vec<Error>, metadata: &Metadata) -> Option<Incomplete> {
    // Nobody coordinates the groups on an offline partition of the offsets topic, so nobody lists them.
    let offsets_topic = metadata.topics.get(OFFSETS_TOPIC).into_iter().flatten();
    let offline =
        offsets_topic.flat_map(|topic| &topic.partitions).filter(|partition| is_offline(partition)).count();
    let uncoordinated = (offline > 0)
        .then(|| format!("{OFFSETS_TOPIC} has {} without a leader", counted(offline, "partition")));
    let causes: Vec<_> = failures.iter().map(Error::to_string).chain(uncoordinated).collect();
    (!causes.is_empty()).then(|| Incomplete {
        message: format!("Groups may be missing: {}.", listed(causes)),
        cause: failures.into_iter().next().unwrap_or(ErrorCode::COORDINATOR_NOT_AVAILABLE.into()),
    })
}

/// Likewise outside a pass, with the cause if some may be missing.
pub(super) async fn list_now(
    client: &Client,
    budget: &Budget,
) -> (BTreeMap<Arc<str>, GroupListing>, Option<Error>) {
    match client.metadata_of(&[OFFSETS_TOPIC.into()], budget).await {
        Ok(metadata) => {
            let (listings, failures) = list(client, budget).await;
            (listings, incomplete(failures, &metadata).map(|incomplete| incomplete.cause))
        }
        Err(cause) => (BTreeMap::new(), Some(cause)),
    }
}

/// Finds a group by listing, as FindCoordinator could create the offsets topic. None if there surely is none.
pub(crate) async fn listing_of(client: &Client, name: &str, budget: &Budget) -> Result<Option<GroupListing>> {
    let (mut listings, incomplete) = list_now(client, budget).await;
    listings.remove(name).map(Ok).or(incomplete.map(Err)).transpose()
}

/// Members and offsets, in one request a coordinator for each type of group and kind of offset.
pub(crate) async fn read(client: &Client, listings: Vec<GroupListing>, budget: &Budget) -> Vec<GroupReading> {
    use GroupKind::*;
    let names = |wanted: &dyn Fn(GroupKind) -> bool| -> Vec<_> {
        listings.iter().filter(|listing| wanted(listing.kind)).map(|listing| listing.name.clone()).collect()
    };
    let describing = [Classic, Consumer, Share, Streams, Unknown]
        .map(|kind| client.describe_groups(kind, names(&|of| of == kind), budget));
    let (committing, sharing) = (names(&|kind| kind != Share), names(&|kind| kind == Share));
    // A coordinator asks other brokers for share offsets, so a slow answer is not its own fault.
    let aside = budget.aside();
    let (descriptions, mut offsets, share_offsets) = tokio::join!(
        join_all(describing),
        client.committed_offsets(committing, budget),
        client.share_offsets(sharing, &aside)
    );
    let mut descriptions: Outcomes<_, _> = descriptions.into_iter().flatten().collect();
    offsets.extend(share_offsets);
    let readings = listings.into_iter().map(|listing| GroupReading {
        description: descriptions.take_outcome(&listing.name),
        offsets: offsets.take_outcome(&listing.name),
        listing,
    });
    readings.collect()
}
