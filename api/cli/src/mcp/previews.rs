//! The tools about changes. They make previews, and only a person applies those.

use serde_json::json;
use weir_client::{Call, changes, groups, topics};
use weir_model::ListQuery;
use weir_model::changes::groups::{OffsetReset, TopicOffset};
use weir_model::changes::topics::ConfigChange;
use weir_model::changes::{Change, ChangeFilter};

use super::answer::{Answer, fields, first, page};
use super::arguments::{ChangeListing, ResetOfGroup, SettingsOfTopic, SkipOfGroup};
use super::reader::Reader;
use crate::exit::{Exit, Result};
use crate::groups::parse_target;

const STEPS_SHOWN: usize = 10;

pub fn list_changes(
    weir: &Reader,
    ChangeListing { cluster, group, topic, cursor }: ChangeListing,
) -> Result<Answer> {
    let call =
        changes::list_changes(&weir.cluster(cluster)?, &ChangeFilter { group, topic, ..Default::default() });
    let changes = weir.page(call, ListQuery { cursor, ..ListQuery::default() })?;
    Ok(Answer::of(page(&changes, "changes", |change| {
        let mut facts =
            fields(change, "summary state status created_by created_at applied_by ended_at reason");
        facts["link"] = weir.link_to(change).into();
        facts
    })))
}

pub fn offset_reset(
    weir: &Reader,
    ResetOfGroup { cluster, group, to, topic }: ResetOfGroup,
) -> Result<Answer> {
    let to = parse_target(&to)
        .map_err(|cause| Exit::Invalid.because(format!("to: give earliest or latest, or {cause}")))?;
    let topics = topic.map(|topic| vec![topic]);
    let reset = OffsetReset { to, topics, partitions: None, host: None, member_id: None, create: None };
    preview(weir, groups::preview_offset_reset(&weir.cluster(cluster)?, &group, &reset))
}

pub fn record_skip(
    weir: &Reader,
    SkipOfGroup { cluster, group, topic, partition, offset }: SkipOfGroup,
) -> Result<Answer> {
    preview(
        weir,
        groups::preview_record_skip(
            &weir.cluster(cluster)?,
            &group,
            &TopicOffset { topic, partition, offset },
        ),
    )
}

pub fn topic_settings(
    weir: &Reader,
    SettingsOfTopic { cluster, topic, set, remove }: SettingsOfTopic,
) -> Result<Answer> {
    preview(
        weir,
        topics::preview_config_change(&weir.cluster(cluster)?, &topic, &ConfigChange { set, remove }),
    )
}

fn preview(weir: &Reader, call: Call<Change>) -> Result<Answer> {
    let change = weir.preview(call)?;
    let mut facts =
        fields(&change, "summary state blockers notices effects needs_approval confirmation expires_at");
    facts["steps"] = first(&change.steps, STEPS_SHOWN, |step| fields(step, "target before after"));
    if let Some(offsets) = change.preview.offset_reset.as_ref().or(change.preview.record_skip.as_ref()) {
        facts["offsets"] = fields(offsets, "skipped read_again");
    }
    facts["link"] = weir.link_to(&change).into();
    facts["next"] = json!("Nothing has been changed. Only a person can apply this, at the link.");
    Ok(Answer::of(facts))
}
