//! Updates the sample after a change, whichever instance made it.
//!
//! A change increments the cluster's revision in the store. Before anything is served from an older sample,
//! the groups and topics that the change affected are read again.

use std::collections::BTreeSet;
use std::sync::Arc;

use weir_base::Result;
use weir_base::database::{LIST_QUERY_TIMEOUT, from_stored};

use super::Cluster;
use crate::samples::{
    GroupSnapshot, Sample, differences_between, listing_of, look_up_topics, read_groups, read_logs,
    read_policies, read_reassignments,
};

impl Cluster {
    pub async fn stored_revision(&self) -> Option<i64> {
        let id = self.id.clone();
        let revision = self.instance.database.run(move |store| Ok(store.revision(&id).ok()));
        tokio::time::timeout(LIST_QUERY_TIMEOUT, revision).await.ok()?.ok()?
    }

    /// Returns once the published sample shows every change that has finished.
    pub async fn catch_up(self: &Arc<Self>) {
        let Some(revision) = self.stored_revision().await else { return };
        let stale_sample =
            move |cluster: &Self| cluster.latest_sample().filter(|sample| sample.revision < revision);
        if stale_sample(self).is_none() {
            return;
        }
        let cluster = self.clone();
        // Broker connections belong to the engine's runtime, and the caller may not be on it.
        let task = self.instance.tasks.0.spawn(async move {
            let _publishing = cluster.publishing.lock().await;
            let Some(before) = stale_sample(&cluster) else { return };
            let after = Arc::new(cluster.updated_to_revision(revision, Sample::clone(&before)).await);
            cluster.sampled.send_replace(Some(Ok(after.clone())));
            cluster.instance.signals.send(differences_between(&cluster.name, Some(&before), Some(&after)));
        });
        let _ = task.await;
    }

    /// Publishes a pass's sample, without undoing what changes have done since the pass began.
    pub(crate) async fn publish(&self, mut sample: Sample) {
        let _publishing = self.publishing.lock().await;
        if let Some(newer) = self.latest_sample().filter(|published| published.revision > sample.revision) {
            sample = self.updated_to_revision(newer.revision, sample).await;
        }
        self.sampled.send_replace(Some(Ok(Arc::new(sample))));
    }

    async fn updated_to_revision(&self, revision: i64, mut sample: Sample) -> Sample {
        // Nothing can be read during an outage, and the first pass after it reads everything anyway.
        if sample.outage.is_none() {
            let Ok(changed_names) = changed_since(self, sample.revision).await else { return sample };
            self.refresh_affected(changed_names, &mut sample).await;
        }
        Sample { revision, ..sample }
    }

    async fn refresh_affected(&self, changed_names: ChangedNames, sample: &mut Sample) {
        let client = &self.client;
        let budget = self.live_budget();
        let is_changed = |group: &GroupSnapshot| {
            changed_names.groups.contains(&group.listing.name)
                || changed_names.topics.iter().any(|topic| group.on(topic).is_some())
        };
        let mut listings: Vec<_> = sample
            .groups
            .values()
            .filter(|group| is_changed(group))
            .map(|group| group.remembered_listing())
            .collect();
        for name in changed_names.groups.iter().filter(|name| !sample.groups.contains_key(*name)) {
            listings.extend(listing_of(client, name, &budget.half()).await.ok().flatten());
        }
        let readings = read_groups(client, listings, &budget.half()).await;

        let earlier = |name: &str| sample.groups.get(name).map(Arc::as_ref);
        let group_topics = readings.iter().flat_map(|reading| reading.topics(earlier(&reading.listing.name)));
        let names: BTreeSet<_> = group_topics.chain(&changed_names.topics).cloned().collect();
        let reading_topics = async {
            let found = look_up_topics(client, names, &budget).await;
            let changed =
                Vec::from_iter(changed_names.topics.iter().filter_map(|name| found.get(name)?.clone().ok()));
            let short_budget = budget.half();
            tokio::join!(
                read_logs(client, found, &budget),
                read_reassignments(client, &changed, &short_budget)
            )
        };
        let ((mut topics, moving), mut policies) = tokio::join!(
            reading_topics,
            read_policies(client, changed_names.topics.iter().cloned().collect(), &budget),
        );

        for reading in readings {
            let name = reading.listing.name.clone();
            let earlier = sample.groups.remove(&reading.listing.name);
            if !reading.is_gone() {
                sample
                    .groups
                    .insert(name, Arc::new(GroupSnapshot::assemble(reading, earlier.as_deref(), &topics)));
            }
        }
        for name in changed_names.topics {
            match topics.remove(&name) {
                Some(Ok(mut topic)) => {
                    topic.policy = policies.remove(&name).unwrap_or_default();
                    topic.fill_from_sample(sample);
                    topic.mark_adding_replicas(&moving, Some(sample));
                    sample.topics.insert(name, topic);
                }
                Some(Err(cause)) if cause.is_unknown_topic() => drop(sample.topics.remove(&name)),
                Some(Err(cause)) => {
                    drop(sample.topics.entry(name).and_modify(|topic| *topic = topic.unreadable(&cause)))
                }
                None => {}
            }
        }
    }
}

/// The part of a stored change's header that says what it acts on.
#[derive(serde::Deserialize)]
struct ChangeTargets {
    group: Option<String>,
    topics: Vec<String>,
}

/// The names whose figures changes may have moved.
#[derive(Default)]
pub(crate) struct ChangedNames {
    pub groups: BTreeSet<Arc<str>>,
    pub topics: BTreeSet<Arc<str>>,
}

pub(crate) async fn changed_since(cluster: &Cluster, revision: i64) -> Result<ChangedNames> {
    let id = cluster.id.clone();
    let mut changed_names = ChangedNames::default();
    for header in cluster.instance.database.run(move |store| store.heads_since(&id, revision)).await? {
        let ChangeTargets { group, topics } = from_stored(&header)?;
        match group {
            Some(group) => _ = changed_names.groups.insert(group.into()),
            None => changed_names.topics.extend(topics.into_iter().map(Arc::from)),
        }
    }
    Ok(changed_names)
}
