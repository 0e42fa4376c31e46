//! Asks the coordinators about groups. Sampling passes and live pages both read through here.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures_util::future::join_all;
use weir_protocol::{
    BrokerId, Budget, Client, Error, ErrorCode, GroupDescription, GroupKind, GroupListing, GroupOffset,
    Metadata, Outcomes, Result,
};

use super::GroupSnapshot;
use crate::topics::{Topics, is_offline};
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

    /// Every topic that the group has, or had, to do with. Names repeat.
    pub fn topics<'a>(&'a self, earlier: Option<&'a GroupSnapshot>) -> impl Iterator<Item = &'a Arc<str>> {
        let committed = self.offsets.iter().flatten().map(|offset| &offset.key);
        let members = self.description.iter().flat_map(|description| &description.members);
        let assigned = members.flat_map(|member| member.assignment.iter().flatten());
        let earlier = earlier.into_iter().flat_map(|group| &group.topics).map(|lag| &lag.topic);
        committed.chain(assigned).map(|key| &key.topic).chain(earlier)
    }
}

/// Why a list of groups may lack some.
pub(crate) struct Incomplete {
    pub message: String,
    pub cause: Error,
    failed: BTreeMap<BrokerId, Error>,
    answered: BTreeSet<BrokerId>,
}

impl Incomplete {
    /// A group whose coordinator is silent has not ceased to exist, so it stays listed, unreadable.
    pub fn keep_unseen(
        &self,
        earlier: &BTreeMap<Arc<str>, Arc<GroupSnapshot>>,
        seen: &mut BTreeMap<Arc<str>, Arc<GroupSnapshot>>,
        topics: &Topics,
    ) {
        for (name, group) in earlier {
            let coordinator = group.listing.coordinator;
            let was_unreadable = group.offsets_failure.as_ref().is_some_and(|cause| !cause.is_denied());
            if was_unreadable || !self.answered.contains(&coordinator) {
                let cause = self.failed.get(&coordinator).unwrap_or(&self.cause);
                seen.entry(name.clone()).or_insert_with(|| Arc::new(group.unreadable(cause, topics)));
            }
        }
    }
}

/// Every group, once, in order of name.
pub(crate) async fn list(
    client: &Client,
    metadata: &Metadata,
    budget: &Budget,
) -> (Vec<GroupListing>, Option<Incomplete>) {
    let (mut groups, mut failed, mut answered) = (BTreeMap::new(), BTreeMap::new(), BTreeSet::new());
    for (broker, listings) in client.list_groups(budget).await {
        match listings {
            Ok(listings) => {
                answered.insert(broker);
                groups.extend(listings.into_iter().map(|listing| (listing.name.clone(), listing)));
            }
            Err(cause) => drop(failed.insert(broker, cause)),
        }
    }
    // Nobody coordinates the groups on an offline partition of the offsets topic, so nobody lists them.
    let offsets_topic = metadata.topics.get(OFFSETS_TOPIC).into_iter().flatten();
    let offline =
        offsets_topic.flat_map(|topic| &topic.partitions).filter(|partition| is_offline(partition)).count();
    let uncoordinated = (offline > 0)
        .then(|| format!("{OFFSETS_TOPIC} has {} without a leader", counted(offline, "partition")));
    let causes: Vec<_> = failed.values().map(Error::to_string).chain(uncoordinated).collect();
    let incomplete = (!causes.is_empty()).then(|| Incomplete {
        message: format!("Groups may be missing: {}.", listed(causes)),
        cause: failed.values().next().cloned().unwrap_or(ErrorCode::COORDINATOR_NOT_AVAILABLE.into()),
        failed,
        answered,
    });
    (groups.into_values().collect(), incomplete)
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
        description: descriptions.remove(&listing.name).unwrap_or(Err(Error::LeftOut)),
        offsets: offsets.remove(&listing.name).unwrap_or(Err(Error::LeftOut)),
        listing,
    });
    readings.collect()
}
