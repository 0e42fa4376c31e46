//! Fetches groups from their coordinators, both for sampling passes and for live pages.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::join_all;
use weir_base::wording::{counted, listed};
use weir_protocol::{
    Budget, Client, Error, ErrorCode, GroupDescription, GroupKind, GroupListing, GroupOffset, Metadata,
    Outcomes, Result, TakeOutcome,
};

use super::groups::GroupSnapshot;
use super::topics::is_offline;

const OFFSETS_TOPIC: &str = "__consumer_offsets";

pub struct FetchedGroup {
    pub listing: GroupListing,
    pub description: Result<GroupDescription>,
    pub offsets: Result<Vec<GroupOffset>>,
}

impl FetchedGroup {
    /// Whether the group has been deleted since it was listed.
    pub fn is_gone(&self) -> bool {
        self.is_not_found() && !self.offsets.as_ref().is_ok_and(|offsets| !offsets.is_empty())
    }

    /// Whether the group has been deleted, or now has another type than it was listed with.
    pub fn is_not_found(&self) -> bool {
        self.description.as_ref().is_err_and(|cause| cause.is(ErrorCode::GROUP_NOT_FOUND))
    }

    /// Yields the offsets in consecutive slices of one topic each. No slice is empty.
    pub fn offsets_by_topic(&self) -> impl Iterator<Item = &[GroupOffset]> {
        self.offsets.as_deref().unwrap_or_default().chunk_by(|a, b| Arc::ptr_eq(&a.key.topic, &b.key.topic))
    }

    /// Every topic that the group has, or recently had, offsets or assignments on. Names may repeat.
    pub fn topics<'a>(&'a self, earlier: Option<&'a GroupSnapshot>) -> impl Iterator<Item = &'a Arc<str>> {
        let committed = self.offsets_by_topic().map(|run| &run[0].key);
        let members = self.description.iter().flat_map(|description| &description.members);
        let assigned = members.flat_map(|member| member.assignment.iter().flatten());
        let earlier = earlier.into_iter().flat_map(GroupSnapshot::recent_topics).map(|lag| &lag.topic);
        committed.chain(assigned).map(|key| &key.topic).chain(earlier)
    }
}

/// Why a list of groups may be incomplete.
pub(crate) struct IncompleteListing {
    pub message: String,
    pub cause: Error,
}

/// Returns each group that any broker lists, and the errors of the brokers that did not answer.
pub(crate) async fn list_groups(
    client: &Client,
    budget: &Budget,
) -> (BTreeMap<Arc<str>, GroupListing>, Vec<Error>) {
    let mut groups = BTreeMap::new();
    let mut failures = Vec::new();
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

pub(crate) fn incomplete_listing(failures: Vec<Error>, metadata: &Metadata) -> Option<IncompleteListing> {
    // Nobody coordinates the groups on an offline partition of the offsets topic, so nobody lists them.
    let offsets_topic = metadata.topics.get(OFFSETS_TOPIC).into_iter().flatten();
    let offline =
        offsets_topic.flat_map(|topic| &topic.partitions).filter(|partition| is_offline(partition)).count();
    let uncoordinated = (offline > 0)
        .then(|| format!("{OFFSETS_TOPIC} has {} without a leader", counted(offline, "partition")));
    let causes: Vec<_> = failures.iter().map(Error::to_string).chain(uncoordinated).collect();
    (!causes.is_empty()).then(|| IncompleteListing {
        message: format!("Groups may be missing: {}.", listed(causes)),
        cause: failures.into_iter().next().unwrap_or(ErrorCode::COORDINATOR_NOT_AVAILABLE.into()),
    })
}

/// Lists the groups outside a sampling pass. It also returns the cause if some may be missing.
pub async fn list_groups_now(
    client: &Client,
    budget: &Budget,
) -> (BTreeMap<Arc<str>, GroupListing>, Option<Error>) {
    match client.metadata_of(&[OFFSETS_TOPIC.into()], budget).await {
        Ok(metadata) => {
            let (listings, failures) = list_groups(client, budget).await;
            (listings, incomplete_listing(failures, &metadata).map(|incomplete| incomplete.cause))
        }
        Err(cause) => (BTreeMap::new(), Some(cause)),
    }
}

/// Finds a group with ListGroups, because FindCoordinator could create the offsets topic. Returns `None` only
/// if the group certainly does not exist.
pub async fn listing_of(client: &Client, name: &str, budget: &Budget) -> Result<Option<GroupListing>> {
    let (mut listings, incomplete) = list_groups_now(client, budget).await;
    listings.remove(name).map(Ok).or(incomplete.map(Err)).transpose()
}

/// Fetches members and offsets, with one request per coordinator for each group type and kind of offset.
pub async fn read_groups(client: &Client, listings: Vec<GroupListing>, budget: &Budget) -> Vec<FetchedGroup> {
    use GroupKind::*;
    let names = |wanted: &dyn Fn(GroupKind) -> bool| -> Vec<_> {
        listings.iter().filter(|listing| wanted(listing.kind)).map(|listing| listing.name.clone()).collect()
    };
    let describing = [Classic, Consumer, Share, Streams, Unknown]
        .map(|kind| client.describe_groups(kind, names(&|of| of == kind), budget));
    let committing = names(&|kind| kind != Share);
    let sharing = names(&|kind| kind == Share);
    // A coordinator asks other brokers for share offsets, so a slow answer is not its own fault.
    let aside = budget.aside();
    let (descriptions, mut offsets, share_offsets) = tokio::join!(
        join_all(describing),
        client.committed_offsets(committing, budget),
        client.share_offsets(sharing, &aside)
    );
    let mut descriptions: Outcomes<_, _> = descriptions.into_iter().flatten().collect();
    offsets.extend(share_offsets);
    let fetched_groups = listings.into_iter().map(|listing| FetchedGroup {
        description: descriptions.take_outcome(&listing.name),
        offsets: offsets.take_outcome(&listing.name),
        listing,
    });
    fetched_groups.collect()
}
