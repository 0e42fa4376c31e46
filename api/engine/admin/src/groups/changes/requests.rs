//! Checks each request about a group, and turns it into a preview.

use std::fmt::Write;

use bytes::Bytes;
use weir_base::time::timestamp_at_or_after;
use weir_base::wording::quoted;
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{Context, Findings, MAX_STEPS, Plan};
use weir_model::changes::Change;
use weir_model::changes::groups::{
    ImportQuery, MemberRemoval, OfTopic, OffsetReset, Target, TargetType, TopicOffset,
};
use weir_model::groups::OnTopic;
use weir_protocol::TopicPartition;

use super::super::GroupService;
use super::csv_file;
use super::deletion::DeleteOffsets;
use super::live_group::LiveGroup;
use super::member::{MemberSelector, RemoveMember};
use super::moving::{Intent, MoveOffsets, Offsets, Presence, Purpose};
use super::rules::ResetRule;
use super::selection::{MemberFilter, Selection};

/// Kafka's own limit, in bytes.
const MAX_GROUP_NAME_BYTES: usize = 32_767;

impl GroupService {
    pub async fn preview_offset_reset(
        &self,
        caller: &Caller,
        cluster: &str,
        group: &str,
        reset: OffsetReset,
    ) -> Result<Change> {
        let (rule, given) = rule_of(&reset.to)?;
        let selection = selection_of(&reset, &rule, &given)?;
        if rule == ResetRule::Group(group.to_owned()) {
            return Err(Error::invalid("to.group: name a different group from the one being reset."));
        }
        if reset.create == Some(true) && selection.is_whole_group && !matches!(rule, ResetRule::Group(_)) {
            return Err(Error::invalid("topics: a new group reads nothing yet, so name its topics."));
        }
        let intent = intent(Purpose::Reset, group, rule, reset.create)?;
        self.changes
            .preview(caller, cluster, |context| async move { intent.plan(&context, selection, given).await })
            .await
    }

    /// `file` is in the CSV of kafka-consumer-groups, perhaps as a spreadsheet saved it.
    pub async fn preview_offset_import(
        &self,
        caller: &Caller,
        cluster: &str,
        group: &str,
        query: ImportQuery,
        file: Bytes,
    ) -> Result<Change> {
        let intent = intent(Purpose::Reset, group, ResetRule::Given, query.create)?;
        self.changes
            .preview(caller, cluster, |context| async move {
                let read = csv_file::read_offset_file(&file, &intent.group, query.topic.as_deref());
                let (offsets, lines, findings) =
                    read.map_err(|cause| Error::invalid(format!("file: {cause}.")))?;
                let selection =
                    Selection { lines, ..Selection::of_partitions("file", offsets.keys().cloned()) };
                let mut plan = intent.plan(&context, selection, offsets).await?;
                plan.findings.absorb(findings);
                Ok(plan)
            })
            .await
    }

    pub async fn preview_record_skip(
        &self,
        caller: &Caller,
        cluster: &str,
        group: &str,
        record: TopicOffset,
    ) -> Result<Change> {
        let group = group.to_owned();
        self.changes
            .preview(caller, cluster, |context| async move {
                let (operation, findings) = plan_record_skip(&context, &group, &record).await?;
                Ok(Plan::new(operation, findings))
            })
            .await
    }

    pub async fn preview_purge(
        &self,
        caller: &Caller,
        cluster: &str,
        group: &str,
        of: OfTopic,
    ) -> Result<Change> {
        let intent = intent(Purpose::Purge, group, ResetRule::Latest, None)?;
        let selection =
            Selection { topics: [of.topic.into()].into(), topics_field: "topic", ..Selection::default() };
        self.changes
            .preview(caller, cluster, |context| async move {
                intent.plan(&context, selection, Offsets::new()).await
            })
            .await
    }

    pub async fn preview_member_removal(
        &self,
        caller: &Caller,
        cluster: &str,
        group: &str,
        removal: MemberRemoval,
    ) -> Result<Change> {
        let group = group.to_owned();
        self.changes
            .preview(caller, cluster, |context| async move {
                let selector = match (&removal.member_id, &removal.instance_id) {
                    (Some(id), None) => MemberSelector::ById(id),
                    (None, Some(id)) => MemberSelector::ByInstance(id),
                    _ => {
                        return Err(Error::invalid(
                            "member_id: give either member_id or instance_id, but not both.",
                        ));
                    }
                };
                RemoveMember::plan(&context, &group, selector).await
            })
            .await
    }

    /// Without a topic, the whole group is deleted.
    pub async fn preview_group_deletion(
        &self,
        caller: &Caller,
        cluster: &str,
        group: &str,
        topic: Option<String>,
    ) -> Result<Change> {
        let group = group.to_owned();
        self.changes
            .preview(caller, cluster, |context| async move {
                DeleteOffsets::plan(&context, &group, topic.as_deref()).await
            })
            .await
    }

    /// Returns the CSV that `kafka-consumer-groups --export` writes for one group, and `--from-file` reads.
    pub async fn export_offsets(
        &self,
        scope: &Scope,
        cluster: &str,
        group: &str,
        only: OnTopic,
    ) -> Result<String> {
        let context = Context::new(&self.clusters.find(scope, cluster)?, scope);
        let group = group.to_owned();
        let commits =
            self.instance.tasks.read(async move { LiveGroup::read(&context, &group).await }).await?.commits;
        let mut file = String::new();
        for (TopicPartition { topic, partition }, offset) in commits {
            if scope.topics.contains(&topic) && only.topic.as_deref().is_none_or(|only| *only == *topic) {
                writeln!(file, "{topic},{partition},{offset}").map_err(Error::internal)?;
            }
        }
        Ok(file)
    }
}

pub async fn plan_record_skip(
    context: &Context,
    group: &str,
    record: &TopicOffset,
) -> Result<(MoveOffsets, Findings)> {
    if record.offset < 0 {
        return Err(Error::invalid("offset: it must be 0 or more."));
    }
    let selection = Selection::of_partitions(
        "topic and partition",
        [TopicPartition::new(&record.topic, record.partition)],
    );
    intent(Purpose::Skip, group, ResetRule::Past(record.offset), None)?
        .build_operation(context, selection, Offsets::new())
        .await
}

fn intent(purpose: Purpose, group: &str, rule: ResetRule, create: Option<bool>) -> Result<Intent> {
    let presence = if create == Some(true) { Presence::New } else { Presence::Existing };
    if presence == Presence::New
        && (group.is_empty()
            || group.trim() != group
            || group.contains(char::is_control)
            || group.len() > MAX_GROUP_NAME_BYTES)
    {
        return Err(Error::invalid(format!(
            "group: {} is not a valid name for a new group. It is empty, too long, or has a control \
             character or a space at one end.",
            quoted(group)
        )));
    }
    Ok(Intent { purpose, group: group.to_owned(), presence, is_share: false, rule })
}

fn rule_of(to: &Target) -> Result<(ResetRule, Offsets)> {
    use TargetType::*;
    to.check_fields().map_err(Error::invalid)?;
    let rule = match to.kind {
        Earliest => ResetRule::Earliest,
        Latest => ResetRule::Latest,
        Time => ResetRule::TimeMs(timestamp_at_or_after(to.time.unwrap_or_default())),
        Offset => ResetRule::Offset(to.offset.unwrap_or_default()),
        Shift => ResetRule::Shift(to.by.unwrap_or_default()),
        Group => ResetRule::Group(to.group.clone().unwrap_or_default()),
        Offsets => ResetRule::Given,
    };
    Ok((rule, to.offsets.as_deref().map(given_offsets).transpose()?.unwrap_or_default()))
}

fn given_offsets(listed: &[TopicOffset]) -> Result<Offsets> {
    if !(1..=MAX_STEPS).contains(&listed.len()) {
        return Err(Error::invalid(format!("to.offsets: give from 1 to {MAX_STEPS} offsets.")));
    }
    let mut offsets = Offsets::new();
    for (index, TopicOffset { topic, partition, offset }) in listed.iter().enumerate() {
        if *offset < 0 {
            return Err(Error::invalid(format!("to.offsets[{index}].offset: it must be 0 or more.")));
        }
        if offsets.insert(TopicPartition::new(topic, *partition), *offset).is_some() {
            return Err(Error::invalid(format!(
                "to.offsets[{index}]: partition {partition} of {} is given twice.",
                quoted(topic)
            )));
        }
    }
    Ok(offsets)
}

fn selection_of(reset: &OffsetReset, rule: &ResetRule, given: &Offsets) -> Result<Selection> {
    // An empty list is far more often a script's mistake than a wish to reset everything.
    for (field, count) in [
        ("topics", reset.topics.as_ref().map(Vec::len)),
        ("partitions", reset.partitions.as_ref().map(Vec::len)),
    ] {
        match count {
            Some(_) if *rule == ResetRule::Given => {
                return Err(Error::invalid(format!("{field}: to.offsets already names the partitions.")));
            }
            Some(count) if !(1..=MAX_STEPS).contains(&count) => {
                return Err(Error::invalid(format!("{field}: name from 1 to {MAX_STEPS}, or leave it out.")));
            }
            _ => {}
        }
    }
    let member_filter = match (&reset.host, &reset.member_id) {
        (Some(_), Some(_)) => {
            return Err(Error::invalid("host: give either host or member_id, but not both."));
        }
        (host, member) => host.clone().map(MemberFilter::Host).or(member.clone().map(MemberFilter::Member)),
    };
    let named =
        reset.partitions.iter().flatten().map(|name| TopicPartition::new(&name.topic, name.partition));
    let field = if *rule == ResetRule::Given { "to.offsets" } else { "partitions" };
    Ok(Selection {
        is_whole_group: reset.topics.is_none() && reset.partitions.is_none() && *rule != ResetRule::Given,
        topics: reset.topics.iter().flatten().map(|topic| topic.as_str().into()).collect(),
        topics_field: "topics",
        member_filter,
        ..Selection::of_partitions(field, named.chain(given.keys().cloned()))
    })
}
