//! A consumer that crashes on one record leaves the commits of all its partitions standing. Offsets can't say which
//! has the record, so Weir looks for one that differs from its neighbours.

use std::collections::HashMap;
use std::sync::Arc;

use weir_model::records::{Oddity, Suspects};
use weir_protocol::Budget;

use crate::clusters::Cluster;
use crate::groups::Standing;
use crate::history::MINUTE;
use crate::sampling::Sample;
use crate::{ErrorKind, Result, Scope, records};

const PARTITIONS_A_ROUND: usize = 8;
const LONGEST_PAUSE: i64 = 10 * MINUTE;

/// A topic, a partition and a commit.
type Commit = (Arc<str>, i32, i64);

/// What is known of each commit, for as long as members crash on it.
#[derive(Default)]
pub(super) struct Culprits {
    wanted: Vec<Commit>,
    known: HashMap<Commit, Inspection>,
}

struct Inspection {
    oddity: Option<Oddity>,
    first_at: i64,
    /// None once all of its records have been compared.
    again_at: Option<i64>,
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
        if self.known.is_empty() { None } else { self.known.get(&commit_of(topic, standing)?)?.oddity }
    }

    pub async fn read(&mut self, cluster: &Arc<Cluster>, sample: &Sample, at: i64, budget: &Budget) {
        let mut wanted = std::mem::take(&mut self.wanted);
        wanted.sort_unstable();
        wanted.dedup();
        self.known.retain(|commit, _| wanted.binary_search(commit).is_ok());
        wanted.retain(|commit| self.known.get(commit).is_none_or(|known| known.is_due(at)));
        // Commits that fail again and again must not keep the others waiting.
        wanted.sort_by_key(|commit| self.known.get(commit).map(|known| known.again_at));
        for commit in
            wanted.into_iter().take(PARTITIONS_A_ROUND).take_while(|_| !budget.remaining().is_zero())
        {
            let found = suspects_of(cluster, sample, &commit, budget).await;
            self.known.entry(commit).or_insert_with(|| Inspection::begun(at)).record(found, at);
        }
    }
}

impl Inspection {
    fn begun(at: i64) -> Self {
        Self { oddity: None, first_at: at, again_at: None }
    }

    fn is_due(&self, at: i64) -> bool {
        self.again_at.is_some_and(|again_at| again_at <= at)
    }

    /// A look that failed or saw only a part is repeated, after a pause that doubles.
    fn record(&mut self, found: Option<Result<Suspects>>, at: i64) {
        self.again_at = Some(at + (at - self.first_at).min(LONGEST_PAUSE));
        match found {
            Some(Ok(suspects)) => {
                let likeliest = suspects.items.first().map(|suspect| suspect.oddity);
                if suspects.notices.is_empty() {
                    (self.oddity, self.again_at) = (likeliest, None);
                } else {
                    self.oddity = likeliest.or(self.oddity);
                }
            }
            // Each refusal is a line in the broker's log.
            Some(Err(refusal)) if refusal.kind == ErrorKind::Forbidden => {
                self.again_at = Some(at + LONGEST_PAUSE);
            }
            Some(Err(_)) | None => {}
        }
    }
}

/// Everyone who sees the group learns which partition it is, so the records are read with every mask on.
/// None while the sample lacks the partition's offsets.
async fn suspects_of(
    cluster: &Arc<Cluster>,
    sample: &Sample,
    (name, partition, offset): &Commit,
    budget: &Budget,
) -> Option<Result<Suspects>> {
    let topic = sample.topics.get(name)?;
    let log = topic.log(*partition)?;
    let readable = log.start.clone().ok()?..log.end.clone().ok()?;
    let no_rights = Scope::new(Vec::new(), None);
    Some(
        records::suspects_at(cluster, &no_rights, &topic.metadata, *partition, *offset, readable, budget)
            .await,
    )
}
