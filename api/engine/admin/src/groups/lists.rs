//! Lists of groups, subscriptions and partitions, from the sample.

use weir_base::paging::{self, Listed, SortValue};
use weir_base::wording::quoted;
use weir_base::{Error, Result, Scope};
use weir_cluster::samples::{self, Sample, TopicLag, parse_state, total_lag};
use weir_model::groups::{Group, GroupFilter, GroupState, OnTopic, PartitionLag, Subscription};
use weir_model::usage::UnusedFilter;
use weir_model::{ListQuery, Page};
use weir_monitoring::snapshots::{MonitoringSnapshot, current_monitoring};

use super::GroupService;
use super::live::read_one;
use super::present::GroupView;

impl GroupService {
    pub async fn list_groups(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &GroupFilter,
        unused: &UnusedFilter,
        query: &ListQuery,
    ) -> Result<Page<Group>> {
        let cluster = self.clusters.find(scope, cluster)?;
        let sample = cluster.sample().await?;
        let monitoring = current_monitoring(&cluster).await;
        let unused = monitoring.usage.unused(unused)?;
        let rows = filtered(&sample, &monitoring, scope, filter)?
            .filter(|view| filter.status.is_none() || filter.status == view.status(None))
            .filter(|view| unused.as_ref().is_none_or(|unused| unused.has_group(view.group)));
        let mut page = sample.stamp_groups(paging::page(rows, query, |view| view.summary())?);
        page.notices.extend(unused.and_then(|unused| unused.notice()));
        Ok(page)
    }

    pub async fn list_subscriptions(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &GroupFilter,
        only: &OnTopic,
        query: &ListQuery,
    ) -> Result<Page<Subscription>> {
        let cluster = self.clusters.find(scope, cluster)?;
        let sample = cluster.sample().await?;
        let monitoring = current_monitoring(&cluster).await;
        let rows = filtered(&sample, &monitoring, scope, filter)?
            .flat_map(|view| topics(view, only).map(move |topic| (view, topic)))
            .filter(|(view, topic)| filter.status.is_none() || filter.status == view.status(Some(topic)));
        Ok(sample.stamp_groups(paging::page(rows, query, |(view, topic)| view.subscription(topic))?))
    }

    /// Breaks down by partition the lag that the lists show. A group newer than the sample is read live.
    pub async fn list_group_lag(
        &self,
        scope: &Scope,
        cluster: &str,
        name: &str,
        only: &OnTopic,
        query: &ListQuery,
    ) -> Result<Page<PartitionLag>> {
        let cluster = self.clusters.find(scope, cluster)?;
        let sample = cluster.sample().await?;
        if let Some(group) = sample.visible_group(scope, name) {
            return Ok(sample.stamp(breakdown(
                GroupView { group, scope, monitoring: MonitoringSnapshot::empty() },
                only,
                query,
            )?));
        }
        let owned_scope = scope.clone();
        let name = name.to_owned();
        let (result, _) =
            self.instance.tasks.read(async move { read_one(&cluster, &owned_scope, &name).await }).await?;
        breakdown(
            GroupView { group: &result.group, scope, monitoring: MonitoringSnapshot::empty() },
            only,
            query,
        )
    }
}

fn breakdown(view: GroupView, only: &OnTopic, query: &ListQuery) -> Result<Page<PartitionLag>> {
    let rows = topics(view, only)
        .flat_map(|topic| topic.partitions.iter().map(move |partition_lag| (topic, partition_lag)));
    let mut page = paging::page(rows, query, |(topic, partition_lag)| view.partition(topic, partition_lag))?;
    page.notices.extend(view.notices());
    Ok(page)
}

fn topics<'a>(view: GroupView<'a>, only: &'a OnTopic) -> impl Iterator<Item = &'a TopicLag> {
    view.topics().filter(|lag| only.topic.as_deref().is_none_or(|topic| *lag.topic == *topic))
}

fn filtered<'a>(
    sample: &'a Sample,
    monitoring: &'a MonitoringSnapshot,
    scope: &'a Scope,
    filter: &'a GroupFilter,
) -> Result<impl Iterator<Item = GroupView<'a>>> {
    let states = filter.state.as_deref().map_or(Ok(GroupState::ALL.to_vec()), states_named)?;
    let groups = sample.visible_groups(scope).map(move |group| GroupView { group, scope, monitoring });
    Ok(groups.filter(move |view| {
        states.contains(&view.group.state) && filter.kind.is_none_or(|kind| kind == view.kind())
    }))
}

fn states_named(word: &str) -> Result<Vec<GroupState>> {
    if word.eq_ignore_ascii_case(GroupState::REBALANCING) {
        return Ok(GroupState::ALL.iter().copied().filter(|state| state.is_rebalancing()).collect());
    }
    match parse_state(word) {
        GroupState::Unknown if !word.eq_ignore_ascii_case(GroupState::Unknown.as_str()) => {
            let known: Vec<_> = GroupState::ALL.iter().map(|state| state.as_str()).collect();
            Err(Error::invalid(format!(
                "state: {} is not one of rebalancing, {}.",
                quoted(word),
                known.join(", ")
            )))
        }
        state => Ok(vec![state]),
    }
}

impl Listed for GroupView<'_> {
    const FIELDS: &'static [&'static str] =
        &["type", "state", "member_count", "topic_count", "lag", "status", "time_lag_ms", "last_commit"];

    fn identity(&self) -> (&str, &str, i32) {
        (self.name(), "", 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        match field {
            "type" => SortValue::text(self.kind().as_str()),
            "state" => SortValue::text(self.group.state.as_str()),
            "member_count" => SortValue::number(self.member_count()?),
            "last_commit" => SortValue::number(self.last_commit().at?.timestamp_millis()),
            "topic_count" => SortValue::number(self.topic_count()?),
            "status" => SortValue::number(self.status(None)? as i64),
            "time_lag_ms" => SortValue::number(
                self.assessments(None).filter_map(|(_, assessment)| assessment.time_lag.value).max()?,
            ),
            _ => SortValue::number(total_lag(self.topics())?),
        }
    }
}

impl Listed<GroupService> for (GroupView<'_>, &TopicLag) {
    const FIELDS: &'static [&'static str] =
        &["topic", "type", "state", "member_count", "partition_count", "lag", "status", "time_lag_ms"];

    fn identity(&self) -> (&str, &str, i32) {
        (self.0.name(), &self.1.topic, 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        let (view, topic) = self;
        match field {
            "topic" => SortValue::text(&topic.topic),
            "member_count" => SortValue::number(view.members_on(topic)?),
            "partition_count" => SortValue::number(topic.partitions.len()),
            "status" => SortValue::number(view.status(Some(topic))? as i64),
            "time_lag_ms" => SortValue::number(
                view.assessments(Some(topic))
                    .filter_map(|(_, assessment)| assessment.time_lag.value)
                    .max()?,
            ),
            "lag" => SortValue::number(total_lag([*topic].into_iter())?),
            _ => view.field(field),
        }
    }
}

impl Listed<GroupService> for (&TopicLag, &samples::PartitionLag) {
    const FIELDS: &'static [&'static str] = &["lag"];
    const DEFAULT_SORT: &'static str = "-lag";

    fn identity(&self) -> (&str, &str, i32) {
        (&self.0.topic, "", self.1.partition)
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        SortValue::number(self.1.value()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rebalancing_covers_the_passing_states_of_every_protocol() {
        let kafkas = ["PreparingRebalance", "CompletingRebalance", "Assigning", "Reconciling", "NotReady"];
        assert_eq!(states_named("rebalancing").unwrap(), kafkas.map(parse_state));
        assert!(states_named("stabel").unwrap_err().detail.contains("stable"));
    }
}
