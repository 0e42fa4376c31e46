//! Works out which partitions a reset covers.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use weir_base::wording::{listed, quoted};
use weir_base::{Error, Result};
use weir_changes::{Context, Findings};
use weir_cluster::samples::{could_be_topic_name, look_up_topics, require_partition};
use weir_protocol::{GroupMember, TopicMetadata, TopicPartition};

use super::super::present::host;
use super::live_group::LiveGroup;

#[derive(Debug, Clone, Default)]
pub(super) struct Selection {
    /// Selects every topic that the group consumes. Without this, empty lists select nothing.
    pub is_whole_group: bool,
    pub topics: BTreeSet<Arc<str>>,
    pub partitions: BTreeSet<TopicPartition>,
    /// The request fields that `topics` and `partitions` came from, for error messages.
    pub topics_field: &'static str,
    pub partitions_field: &'static str,
    /// The line number of each partition that comes from a file.
    pub lines: Lines,
    pub member_filter: Option<MemberFilter>,
}

pub(super) type Lines = HashMap<TopicPartition, u64>;

#[derive(Debug, Clone)]
pub(super) enum MemberFilter {
    Host(String),
    Member(String),
}

#[derive(Default)]
pub(super) struct Selected {
    pub topics: BTreeMap<Arc<str>, Arc<TopicMetadata>>,
    /// The topics that were selected with all of their partitions, however many there are.
    pub whole_topics: BTreeSet<Arc<str>>,
    /// The value says whether the request named the partition explicitly.
    pub partitions: BTreeMap<TopicPartition, bool>,
}

impl Selection {
    pub fn of_partitions(field: &'static str, partitions: impl IntoIterator<Item = TopicPartition>) -> Self {
        Self {
            partitions: partitions.into_iter().collect(),
            topics_field: field,
            partitions_field: field,
            ..Self::default()
        }
    }

    /// `default_topics` are the topics to use if the whole group is selected.
    pub async fn resolve(
        self,
        context: &Context,
        group: &LiveGroup,
        default_topics: BTreeSet<Arc<str>>,
        findings: &mut Findings,
    ) -> Result<Selected> {
        let is_default = self.is_whole_group;
        let source = |line: Option<&u64>| match line {
            Some(line) => format!("{}, line {line}", self.partitions_field),
            None => self.partitions_field.to_owned(),
        };
        let is_visible = |name: &Arc<str>| context.scope.topics.contains(name);
        let whole: BTreeSet<_> =
            if is_default { default_topics.into_iter().filter(is_visible).collect() } else { self.topics };
        let names = || whole.iter().chain(self.partitions.iter().map(|key| &key.topic));
        let asked = names().filter(|name| is_visible(name) && could_be_topic_name(name)).cloned().collect();
        let found = look_up_topics(context.client(), asked, &context.budget).await;

        let mut selected = Selected::default();
        let mut gone = Vec::new();
        for name in names() {
            match found.get(name) {
                Some(Ok(topic)) => drop(selected.topics.insert(name.clone(), topic.clone())),
                Some(Err(cause)) if !cause.is_unknown_topic() => {
                    return Err(Error::from_kafka(&format!("The topic {name}"), cause));
                }
                _ if is_default => gone.push(name),
                _ => {
                    let lines = self.lines.iter().filter(|(key, _)| key.topic == *name).map(|(_, line)| line);
                    let field =
                        if whole.contains(name) { self.topics_field.to_owned() } else { source(lines.min()) };
                    return Err(Error::invalid(format!("{field}: there is no topic {}.", quoted(name))));
                }
            }
        }
        if !gone.is_empty() {
            findings.mentions.topics.extend(gone.iter().map(ToString::to_string));
            findings.note("left_out", format!("Deleted topics are left out: {}.", listed(gone)));
        }
        for topic in whole.iter().filter_map(|name| selected.topics.get(name)) {
            selected.partitions.extend(topic.keys().map(|key| (key, false)));
            selected.whole_topics.insert(topic.name.clone());
        }
        for key in &self.partitions {
            if let Some(topic) = selected.topics.get(&key.topic) {
                require_partition(topic, key.partition, &source(self.lines.get(key)))?;
            }
            selected.partitions.insert(key.clone(), true);
        }
        if let Some(member_filter) = &self.member_filter {
            let held = member_filter.partitions(&group.members)?;
            selected.partitions.retain(|key, _| held.contains(key));
            selected.whole_topics.clear();
        }
        Ok(selected)
    }
}

impl MemberFilter {
    fn partitions<'a>(&self, members: &'a [GroupMember]) -> Result<BTreeSet<&'a TopicPartition>> {
        let is_match = |member: &&GroupMember| match self {
            Self::Host(wanted) => host(member) == wanted.trim().trim_start_matches('/'),
            Self::Member(id) => member.id == *id,
        };
        if !members.iter().any(|member| is_match(&member)) {
            return Err(Error::invalid(match self {
                Self::Host(host) => format!("host: the group has no member on {}.", quoted(host)),
                Self::Member(id) => format!("member_id: the group has no member {}.", quoted(id)),
            }));
        }
        Ok(members.iter().filter(is_match).flat_map(|member| member.assignment.iter().flatten()).collect())
    }
}
