//! The way back from a change of offsets.

use crate::access::Reach;
use std::collections::BTreeMap;

use weir_protocol::TopicPartition;

use super::moving::{Intent, MoveOffsets, Offsets, Presence, Purpose};
use super::rules::{Move, Rule};
use super::selection::Selection;
use crate::Result;
use crate::changes::{Context, Findings, Plan};
use crate::topics::{self, TopicIdentity};
use crate::wording::explained;

/// Plans a reset to `earlier` commits. Those that no longer mean what they did are named and left out.
pub(super) async fn restore(
    context: &Context,
    group: &str,
    is_share: bool,
    identities: &[TopicIdentity],
    earlier: BTreeMap<TopicPartition, &Move>,
) -> Result<Plan> {
    let (client, budget) = (context.client(), &context.budget);
    let topics = topics::look_up(client, earlier.keys().map(|key| key.topic.clone()).collect(), budget).await;
    let is_replaced = |key: &TopicPartition| match topics.get(&key.topic) {
        Some(Ok(topic)) => {
            !identities.iter().any(|identity| identity.is(topic)) || topic.partition(key.partition).is_none()
        }
        Some(Err(cause)) => cause.is_unknown_topic(),
        None => false,
    };
    let standing: Vec<_> = earlier.keys().filter(|key| !is_replaced(key)).cloned().collect();
    let logs = topics::read_bounds(client, &standing, budget).await;

    let (mut offsets, mut lost) = (Offsets::new(), Vec::new());
    for (key, offset) in earlier.iter().map(|(key, step)| (key.clone(), step.now)) {
        match (offset, logs.get(&key)) {
            (_, None) => lost.push((key, "the topic has been deleted since")),
            (None, _) => lost.push((key, "there was no commit before, and a reset can't take one away")),
            (Some(offset), Some(Ok((start, _)))) if offset < *start => {
                lost.push((key, "the records from the earlier offset on have been deleted since"));
            }
            (Some(offset), Some(Ok((_, end)))) if offset > *end => {
                lost.push((key, "the earlier offset is beyond the end"))
            }
            (Some(offset), _) => drop(offsets.insert(key, offset)),
        }
    }
    let mut findings = Findings::default();
    if !lost.is_empty() {
        findings
            .mentions
            .absorb(Reach::of(None, &lost.iter().map(|(key, _)| key.topic.to_string()).collect::<Vec<_>>()));
        findings.note("not_restorable", format!("Can no longer be restored ({}).", explained(lost)));
    }
    let intent = Intent {
        purpose: Purpose::Undo,
        group: group.to_owned(),
        presence: Presence::Either,
        is_share,
        rule: Rule::Given,
    };
    if offsets.is_empty() {
        findings.block("nothing_to_do", "None of the earlier offsets can be restored.");
        return Ok(Plan::new(MoveOffsets::nothing(intent), findings));
    }
    let selection = Selection::of_partitions("partitions", offsets.keys().cloned());
    let (mut work, mut found) = intent.work_out(context, selection, offsets).await?;
    work.restore_attachments(|key| Some(earlier.get(key)?.attached.clone().unwrap_or_default()));
    found.absorb(findings);
    Ok(Plan::new(work, found))
}
