//! Plans the undo of a change to a group's offsets.

use std::collections::BTreeMap;

use weir_base::Result;
use weir_base::access::ResourceNames;
use weir_base::wording::explained;
use weir_changes::{Context, Findings, Plan, TopicIdentity};
use weir_cluster::samples::{look_up_topics, read_bounds};
use weir_protocol::TopicPartition;

use super::moving::{Intent, MoveOffsets, Offsets, Presence, Purpose};
use super::rules::{PartitionMove, ResetRule};
use super::selection::Selection;

/// Plans a reset to the `earlier` commits. Those that can no longer be restored are reported and left out.
pub(super) async fn restore(
    context: &Context,
    group: &str,
    is_share: bool,
    identities: &[TopicIdentity],
    earlier: BTreeMap<TopicPartition, &PartitionMove>,
) -> Result<Plan> {
    let client = context.client();
    let budget = &context.budget;
    let topics = look_up_topics(client, earlier.keys().map(|key| key.topic.clone()).collect(), budget).await;
    let is_replaced = |key: &TopicPartition| match topics.get(&key.topic) {
        Some(Ok(topic)) => {
            !identities.iter().any(|identity| identity.is(topic)) || topic.partition(key.partition).is_none()
        }
        Some(Err(cause)) => cause.is_unknown_topic(),
        None => false,
    };
    let remaining: Vec<_> = earlier.keys().filter(|key| !is_replaced(key)).cloned().collect();
    let logs = read_bounds(client, &remaining, budget).await;

    let mut offsets = Offsets::new();
    let mut lost = Vec::new();
    for (key, offset) in earlier.iter().map(|(key, step)| (key.clone(), step.now)) {
        match (offset, logs.get(&key)) {
            (_, None) => lost.push((key, "the topic has been deleted since")),
            (None, _) => lost.push((
                key,
                "there was no committed offset before, and a reset can't remove a committed offset",
            )),
            (Some(offset), Some(Ok((start, _)))) if offset < *start => {
                lost.push((key, "the record at the earlier offset has been deleted since"));
            }
            (Some(offset), Some(Ok((_, end)))) if offset > *end => {
                lost.push((key, "the earlier offset is beyond the end of the log"))
            }
            (Some(offset), _) => drop(offsets.insert(key, offset)),
        }
    }
    let mut findings = Findings::default();
    if !lost.is_empty() {
        findings.mentions.absorb(ResourceNames::of(
            None,
            &lost.iter().map(|(key, _)| key.topic.to_string()).collect::<Vec<_>>(),
        ));
        findings
            .note("not_restorable", format!("Some offsets can no longer be restored ({}).", explained(lost)));
    }
    let intent = Intent {
        purpose: Purpose::Undo,
        group: group.to_owned(),
        presence: Presence::Either,
        is_share,
        rule: ResetRule::Given,
    };
    if offsets.is_empty() {
        findings.block("nothing_to_do", "None of the earlier offsets can be restored.");
        return Ok(Plan::new(MoveOffsets::nothing(intent), findings));
    }
    let selection = Selection::of_partitions("partitions", offsets.keys().cloned());
    let (mut operation, mut found) = intent.build_operation(context, selection, offsets).await?;
    operation.restore_commit_metadata(|key| Some(earlier.get(key)?.attached.clone().unwrap_or_default()));
    found.absorb(findings);
    Ok(Plan::new(operation, found))
}
