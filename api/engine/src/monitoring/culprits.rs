//! A consumer that crashes on one record leaves the commits of all its partitions standing. Offsets can't say which
//! has the record, so Weir looks for one that differs from its neighbours.

use std::collections::HashMap;
use std::sync::Arc;

use weir_model::records::Oddity;
use weir_protocol::Budget;

use crate::clusters::Cluster;
use crate::groups::Standing;
use crate::sampling::Sample;
use crate::{Scope, records};

const PARTITIONS_A_ROUND: usize = 8;

/// A topic, a partition and a commit.
type Commit = (Arc<str>, i32, i64);

/// Each commit is looked at once, for as long as members crash on it.
#[derive(Default)]
pub(super) struct Culprits {
    wanted: Vec<Commit>,
    known: HashMap<Commit, Option<Oddity>>,
}

fn commit_of(topic: &Arc<str>, standing: &Standing) -> Option<Commit> {
    Some((topic.clone(), standing.partition, standing.committed?))
}

impl Culprits {
    /// For the next round: the partitions of one group whose commits have stood through its restarts.
    pub fn want(&mut self, crashed_on: &[(&Arc<str>, &Standing)]) {
        if crashed_on.len() > 1 {
            self.wanted.extend(crashed_on.iter().filter_map(|(topic, standing)| commit_of(topic, standing)));
        }
    }

    pub fn oddity_at(&self, topic: &Arc<str>, standing: &Standing) -> Option<Oddity> {
        if self.known.is_empty() { None } else { *self.known.get(&commit_of(topic, standing)?)? }
    }

    pub async fn read(&mut self, cluster: &Cluster, sample: &Sample, budget: &Budget) {
        let mut wanted = std::mem::take(&mut self.wanted);
        wanted.sort_unstable();
        wanted.dedup();
        self.known.retain(|commit, _| wanted.binary_search(commit).is_ok());
        wanted.retain(|commit| !self.known.contains_key(commit));
        for commit in
            wanted.into_iter().take(PARTITIONS_A_ROUND).take_while(|_| !budget.remaining().is_zero())
        {
            let oddity = likeliest(cluster, sample, &commit).await;
            self.known.insert(commit, oddity);
        }
    }
}

/// Everyone who sees the group learns which partition it is, so the records are read with every mask on.
async fn likeliest(cluster: &Cluster, sample: &Sample, (name, partition, offset): &Commit) -> Option<Oddity> {
    let topic = sample.topics.get(name)?;
    let log = topic.log(*partition)?;
    let readable = log.start.clone().ok()?..log.end.clone().ok()?;
    let without_rights = Scope::new(Vec::new(), None);
    let suspects =
        records::suspects_at(cluster, &without_rights, &topic.metadata, *partition, *offset, readable).await;
    Some(suspects.ok()?.items.first()?.oddity)
}
