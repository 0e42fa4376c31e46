//! How many records new settings delete, and which groups have not read them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use weir_model::changes::topics::ConfigPreview;
use weir_protocol::{Isolation, Position, TakeOutcome, TopicMetadata, TopicPartition};

use super::consequences::Losses;
use crate::changes::{Context, Findings};
use crate::groups::{self, Doomed, Reader};
use crate::topics::{largest_replicas, read_bounds};
use crate::wording::explained;
use crate::{Scope, now_ms};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Reckoning {
    /// The offsets that are past the new limits. None if some could not be read, or no limit is lowered.
    deleted: Option<i64>,
    /// Also those that lose nothing.
    readers: Vec<Reader>,
}

impl Reckoning {
    /// What can't be read does not block: a shorter retention is how one frees a disk in an outage.
    pub async fn of(
        context: &Context,
        topics: &[(Arc<TopicMetadata>, Losses)],
        findings: &mut Findings,
    ) -> Self {
        let mut warned = Vec::new();
        for warning in topics.iter().flat_map(|(_, losses)| &losses.warnings) {
            if !warned.contains(&warning) {
                findings.note("deletes_records", warning);
                warned.push(warning);
            }
        }
        let is_cut = |losses: &Losses| {
            losses.older_than_ms.or(losses.beyond_bytes).is_some() || losses.in_remote_storage
        };
        let topics = topics.iter().filter(|(_, losses)| is_cut(losses) || losses.by_compaction);
        let topics = BTreeMap::from_iter(topics.map(|(topic, losses)| (&*topic.name, (topic, losses))));
        if topics.is_empty() {
            return Self::default();
        }
        let context = &context.renewed();
        let partitions =
            topics.values().flat_map(|(topic, losses)| topic.keys().map(|key| (key, *losses))).collect();
        let (cuts, readers) = tokio::join!(
            cuts(context, &partitions),
            groups::readers_of(context, |name| topics.contains_key(name))
        );
        let (mut at_risk, mut deleted, mut unread) = (Doomed::new(), 0, Vec::new());
        for (key, cut) in cuts {
            match cut {
                Ok(Cut { start, first_kept, end }) => {
                    deleted += first_kept - start;
                    let is_compacted = partitions[&key].by_compaction;
                    at_risk.insert(key, start..if is_compacted { end } else { first_kept });
                }
                Err(cause) => unread.push((key, cause)),
            }
        }
        let deleted =
            (unread.is_empty() && partitions.values().any(|losses| is_cut(losses))).then_some(deleted);
        if !unread.is_empty() {
            findings.note(
                "partitions_unread",
                format!("The counts leave out some partitions ({}).", explained(unread)),
            );
        }
        let mut about_groups = Findings::default();
        let readers = readers.losing(&at_risk, &mut about_groups);
        findings.notices.extend(about_groups.blockers.into_iter().chain(about_groups.notices));
        if partitions.values().all(|losses| !losses.by_compaction) || deleted > Some(0) {
            Reader::note_losses(&readers, findings);
        } else if readers.iter().any(|reader| reader.unread > 0) {
            let message = "Some groups have not read everything. Of their unread records, they lose those that \
                           a later one with the same key replaces.";
            findings.note("unread_records_lost", message);
        }
        Self { deleted, readers }
    }

    /// Time moves the cut, so known groups may lose more than was shown. No other group may.
    pub fn block_new_losers(&self, previewed: &Self, findings: &mut Findings) {
        let is_new =
            |now: &&Reader| now.unread > 0 && previewed.readers.iter().all(|then| then.group != now.group);
        let what = "began to read after the preview, and would lose records";
        Reader::block_if_any(self.readers.iter().filter(is_new), what, findings);
    }

    pub fn add_to(&self, preview: ConfigPreview, scope: &Scope) -> ConfigPreview {
        let mut groups = Reader::present(&self.readers, scope);
        groups.retain(|loss| loss.unread > 0);
        ConfigPreview { deleted: self.deleted, groups, ..preview }
    }
}

struct Cut {
    start: i64,
    first_kept: i64,
    end: i64,
}

async fn cuts(
    context: &Context,
    partitions: &BTreeMap<TopicPartition, &Losses>,
) -> Vec<(TopicPartition, weir_protocol::Result<Cut>)> {
    let (client, budget) = (context.client(), &context.budget);
    let those = |is_wanted: &dyn Fn(&Losses) -> bool| {
        Vec::from_iter(partitions.iter().filter(|(_, losses)| is_wanted(losses)).map(|(key, _)| key.clone()))
    };
    let (all, sized, tiered) = (
        those(&|_| true),
        those(&|losses| losses.beyond_bytes.is_some()),
        those(&|losses| losses.in_remote_storage || losses.beyond_bytes.is_some()),
    );
    let (now, mut by_age) = (now_ms(), BTreeMap::<i64, Vec<_>>::new());
    for (key, ms) in partitions.iter().filter_map(|(key, losses)| Some((key, losses.older_than_ms?))) {
        by_age.entry(now.saturating_sub(ms)).or_default().push(key.clone());
    }
    let mut logs = read_bounds(client, &all, budget).await;
    let (young, mut local_starts, sizes) = tokio::join!(
        join_all(by_age.into_iter().map(|(time, keys)| client.offsets_at_time(
            keys,
            time,
            Isolation::Uncommitted,
            budget
        ))),
        client.offsets(tiered, Position::LocalStart, budget),
        async {
            if sized.is_empty() { BTreeMap::new() } else { largest_replicas(&client.log_dirs(budget).await) }
        },
    );
    let mut young = HashMap::from_iter(young.into_iter().flatten());
    let mut cut = |key: &TopicPartition, losses: &Losses| {
        let (start, end) = logs.take_outcome(key)?;
        // A broker without tiered storage may not know the question.
        let local_start = local_starts.take_outcome(key);
        let mut first_kept = if losses.in_remote_storage { local_start.clone()? } else { start };
        if losses.older_than_ms.is_some() {
            first_kept = first_kept.max(young.take_outcome(key)?.unwrap_or(end));
        }
        if let Some(limit) = losses.beyond_bytes {
            let size = *sizes.get(key).ok_or(weir_protocol::Error::LeftOut)?;
            let local_offsets = end - local_start.unwrap_or(start);
            if size > 0 {
                first_kept = first_kept
                    .max(end.saturating_sub((limit as f64 / size as f64 * local_offsets as f64) as i64));
            }
        }
        Ok(Cut { start, first_kept: first_kept.clamp(start, end), end })
    };
    partitions.iter().map(|(key, losses)| (key.clone(), cut(key, losses))).collect()
}
