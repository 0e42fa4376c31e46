//! Keeps the sample abreast of changes, whichever instance made them.
//!
//! A change raises the cluster's revision in the store. A sample from before that has the change's
//! groups and topics read again before anything is served from it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Sample;
use crate::changes::{Touched, touched_since};
use crate::clusters::Cluster;
use crate::groups::{self, GroupSnapshot};
use crate::signals::Difference;
use crate::topics;

impl Cluster {
    pub async fn stored_revision(&self) -> Option<i64> {
        let id = self.id.clone();
        let revision = self.database.run(move |store| Ok(store.revision(&id).ok()));
        tokio::time::timeout(crate::database::PATIENCE, revision).await.ok()?.ok()?
    }

    /// Returns once the published sample shows every change that has ended.
    pub async fn catch_up(self: &Arc<Self>) {
        let Some(revision) = self.stored_revision().await else { return };
        let behind =
            move |cluster: &Self| cluster.latest_sample().filter(|sample| sample.revision < revision);
        if behind(self).is_none() {
            return;
        }
        let cluster = self.clone();
        // Broker connections belong to the engine's runtime, and the caller may not be on it.
        let task = self.database.tasks.0.spawn(async move {
            let _publishing = cluster.publishing.lock().await;
            let Some(before) = behind(&cluster) else { return };
            let after = Arc::new(cluster.brought_up_to(revision, Sample::clone(&before)).await);
            cluster.sampled.send_replace(Some(Ok(after.clone())));
            let _ = cluster.signals.send(Arc::new(Difference::between(
                &cluster.name,
                Some(&before),
                Some(&after),
            )));
        });
        let _ = task.await;
    }

    /// Publishes a pass's sample, without undoing what changes have done since the pass began.
    pub(super) async fn publish(&self, mut sample: Sample) {
        let _publishing = self.publishing.lock().await;
        if let Some(newer) = self.latest_sample().filter(|published| published.revision > sample.revision) {
            sample = self.brought_up_to(newer.revision, sample).await;
        }
        self.sampled.send_replace(Some(Ok(Arc::new(sample))));
    }

    async fn brought_up_to(&self, revision: i64, mut sample: Sample) -> Sample {
        // In an outage there is nothing to read, and the pass that ends it reads everything.
        if sample.outage.is_none() {
            let Ok(touched) = touched_since(self, sample.revision).await else { return sample };
            self.read_again(touched, &mut sample).await;
        }
        Sample { revision, ..sample }
    }

    async fn read_again(&self, touched: Touched, sample: &mut Sample) {
        let (client, budget) = (&self.client, self.live_budget());
        let is_touched = |group: &GroupSnapshot| {
            touched.groups.contains(&group.listing.name)
                || touched.topics.iter().any(|topic| group.on(topic).is_some())
        };
        let mut listings: Vec<_> = sample
            .groups
            .values()
            .filter(|group| is_touched(group))
            .map(|group| group.remembered_listing())
            .collect();
        for name in touched.groups.iter().filter(|name| !sample.groups.contains_key(*name)) {
            listings.extend(groups::listing_of(client, name, &budget.half()).await.ok().flatten());
        }
        let readings = groups::read(client, listings, &budget.half()).await;

        let earlier = |name: &str| sample.groups.get(name).map(Arc::as_ref);
        let of_groups = readings.iter().flat_map(|reading| reading.topics(earlier(&reading.listing.name)));
        let names: BTreeSet<_> = of_groups.chain(&touched.topics).cloned().collect();
        let reading_topics = async {
            let found = topics::look_up(client, names, &budget).await;
            let changed =
                Vec::from_iter(touched.topics.iter().filter_map(|name| found.get(name)?.clone().ok()));
            let brief = budget.half();
            tokio::join!(
                topics::read_logs(client, found, &budget),
                topics::read_moves(client, &changed, &brief)
            )
        };
        let ((mut topics, moving), mut policies) = tokio::join!(
            reading_topics,
            topics::read_policies(client, touched.topics.iter().cloned().collect(), &budget),
        );

        for reading in readings {
            let (name, earlier) = (reading.listing.name.clone(), sample.groups.remove(&reading.listing.name));
            if !reading.is_gone() {
                sample
                    .groups
                    .insert(name, Arc::new(GroupSnapshot::assemble(reading, earlier.as_deref(), &topics)));
            }
        }
        for name in touched.topics {
            match topics.remove(&name) {
                Some(Ok(mut topic)) => {
                    topic.policy = policies.remove(&name).unwrap_or_default();
                    topic.take_sizes_from(sample);
                    topic.mark_additions(&moving, Some(sample));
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
