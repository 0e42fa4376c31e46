//! Estimates how many records new settings delete, and which groups have not read them yet.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use weir_base::Scope;
use weir_base::time::{millis, now_ms};
use weir_base::wording::explained;
use weir_changes::{Context, Findings};
use weir_cluster::samples::{largest_replicas, read_bounds};
use weir_model::changes::topics::ConfigPreview;
use weir_protocol::{Isolation, Position, TakeOutcome, TopicMetadata, TopicPartition};

use super::consequences::Losses;
use crate::groups::{self, ConsumingGroup, OffsetsToDelete};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct LossEstimate {
    /// The number of offsets beyond the new limits. It is `None` if some could not be read, or if no limit is
    /// lowered.
    deleted: Option<i64>,
    /// This includes the groups that lose nothing.
    readers: Vec<ConsumingGroup>,
}

impl LossEstimate {
    /// A failed read does not block the change, since shortening retention is how one frees a disk in an
    /// outage.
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
            losses.older_than.is_some() || losses.beyond_bytes.is_some() || losses.in_remote_storage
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
            groups::consuming_groups_of(context, |name| topics.contains_key(name))
        );
        let mut at_risk = OffsetsToDelete::new();
        let mut deleted = 0;
        let mut unread = Vec::new();
        for (key, cut) in cuts {
            match cut {
                Ok(RetentionCut { start, first_kept, end }) => {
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
        let mut group_findings = Findings::default();
        let readers = readers.count_unread(&at_risk, &mut group_findings);
        findings.notices.extend(group_findings.blockers.into_iter().chain(group_findings.notices));
        if partitions.values().all(|losses| !losses.by_compaction) || deleted > Some(0) {
            ConsumingGroup::note_losses(&readers, findings);
        } else if readers.iter().any(|reader| reader.unread > 0) {
            let message = "Some consumer groups have not read everything. They will lose each unread record \
                 that a later record with the same key replaces.";
            findings.note("unread_records_lost", message);
        }
        Self { deleted, readers }
    }

    /// The retention cutoff moves with time, so the groups in the preview may lose more than it showed. Any
    /// other group that would lose records blocks the change.
    pub fn block_newly_affected_groups(&self, previewed: &Self, findings: &mut Findings) {
        let is_new = |now: &&ConsumingGroup| {
            now.unread > 0 && previewed.readers.iter().all(|reader| reader.group != now.group)
        };
        let what = "began to read after the preview, and would lose records";
        ConsumingGroup::block_if_any(self.readers.iter().filter(is_new), what, findings);
    }

    pub fn add_to(&self, preview: ConfigPreview, scope: &Scope) -> ConfigPreview {
        let mut groups = ConsumingGroup::present(&self.readers, scope);
        groups.retain(|loss| loss.unread > 0);
        ConfigPreview { deleted: self.deleted, groups, ..preview }
    }
}

struct RetentionCut {
    start: i64,
    first_kept: i64,
    end: i64,
}

async fn cuts(
    context: &Context,
    partitions: &BTreeMap<TopicPartition, &Losses>,
) -> Vec<(TopicPartition, weir_protocol::Result<RetentionCut>)> {
    let client = context.client();
    let budget = &context.budget;
    let partitions_where = |is_wanted: &dyn Fn(&Losses) -> bool| {
        Vec::from_iter(partitions.iter().filter(|(_, losses)| is_wanted(losses)).map(|(key, _)| key.clone()))
    };
    let all = partitions_where(&|_| true);
    let sized = partitions_where(&|losses| losses.beyond_bytes.is_some());
    let tiered = partitions_where(&|losses| losses.in_remote_storage || losses.beyond_bytes.is_some());
    let now = now_ms();
    let mut by_age = BTreeMap::<i64, Vec<_>>::new();
    for (key, age) in partitions.iter().filter_map(|(key, losses)| Some((key, losses.older_than?))) {
        by_age.entry(now.saturating_sub(millis(age))).or_default().push(key.clone());
    }
    let mut logs = read_bounds(client, &all, budget).await;
    let (first_recent, mut local_starts, log_dirs) = tokio::join!(
        join_all(by_age.into_iter().map(|(time, keys)| client.offsets_at_time(
            keys,
            time,
            Isolation::Uncommitted,
            budget
        ))),
        client.offsets(tiered, Position::LocalStart, budget),
        async { if sized.is_empty() { Default::default() } else { client.log_dirs(budget).await } },
    );
    let sizes = largest_replicas(&log_dirs);
    let why_no_size = log_dirs.into_values().find_map(Result::err).unwrap_or(weir_protocol::Error::LeftOut);
    let mut first_recent = HashMap::from_iter(first_recent.into_iter().flatten());
    let mut cut = |key: &TopicPartition, losses: &Losses| {
        let (start, end) = logs.take_outcome(key)?;
        // A broker without tiered storage may not support this request.
        let local_start = local_starts.take_outcome(key);
        let mut first_kept = if losses.in_remote_storage { local_start.clone()? } else { start };
        if losses.older_than.is_some() {
            first_kept = first_kept.max(first_recent.take_outcome(key)?.unwrap_or(end));
        }
        if let Some(limit) = losses.beyond_bytes {
            let size = *sizes.get(key).ok_or_else(|| why_no_size.clone())?;
            let local_offsets = end - local_start.unwrap_or(start);
            if size > 0 {
                first_kept = first_kept
                    .max(end.saturating_sub((limit as f64 / size as f64 * local_offsets as f64) as i64));
            }
        }
        Ok(RetentionCut { start, first_kept: first_kept.clamp(start, end), end })
    };
    partitions.iter().map(|(key, losses)| (key.clone(), cut(key, losses))).collect()
}
