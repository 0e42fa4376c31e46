//! Lists of groups, subscriptions and partitions, from the sample.

use weir_model::groups::{Group, GroupFilter, GroupState, OnTopic, PartitionLag, Subscription};
use weir_model::{ListQuery, Page};

use super::lag::{self, Standing, TopicLag};
use super::live::read_one;
use super::present::Seen;
use super::snapshot::parse_state;
use crate::monitoring::Outlook;
use crate::paging::{self, Listed, SortValue};
use crate::sampling::Sample;
use crate::wording::quoted;
use crate::{Engine, Error, Result, Scope};

impl Engine {
    pub async fn list_groups(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &GroupFilter,
        query: &ListQuery,
    ) -> Result<Page<Group>> {
        let cluster = self.cluster(scope, cluster)?;
        let (sample, outlook) = (cluster.sample().await?, cluster.outlook().await);
        let rows = filtered(&sample, &outlook, scope, filter)?
            .filter(|seen| filter.status.is_none() || filter.status == seen.status(None));
        Ok(sample.stamp_groups(paging::page(rows, query, |seen| seen.summary())?))
    }

    pub async fn list_subscriptions(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &GroupFilter,
        only: &OnTopic,
        query: &ListQuery,
    ) -> Result<Page<Subscription>> {
        let cluster = self.cluster(scope, cluster)?;
        let (sample, outlook) = (cluster.sample().await?, cluster.outlook().await);
        let rows = filtered(&sample, &outlook, scope, filter)?
            .flat_map(|seen| topics(seen, only).map(move |topic| (seen, topic)))
            .filter(|(seen, topic)| filter.status.is_none() || filter.status == seen.status(Some(topic)));
        Ok(sample.stamp_groups(paging::page(rows, query, |(seen, topic)| seen.subscription(topic))?))
    }

    /// The partitions behind the lag that the lists show. A group newer than the sample is read live.
    pub async fn list_group_lag(
        &self,
        scope: &Scope,
        cluster: &str,
        name: &str,
        only: &OnTopic,
        query: &ListQuery,
    ) -> Result<Page<PartitionLag>> {
        let cluster = self.cluster(scope, cluster)?;
        let sample = cluster.sample().await?;
        if let Some(group) = sample.visible_group(scope, name) {
            return Ok(sample.stamp(breakdown(
                Seen { group, scope, outlook: Outlook::empty() },
                only,
                query,
            )?));
        }
        let (owned_scope, name) = (scope.clone(), name.to_owned());
        let (answer, _) =
            self.tasks.read(async move { read_one(&cluster, &owned_scope, &name).await }).await?;
        breakdown(Seen { group: &answer.group, scope, outlook: Outlook::empty() }, only, query)
    }
}

fn breakdown(seen: Seen, only: &OnTopic, query: &ListQuery) -> Result<Page<PartitionLag>> {
    let rows =
        topics(seen, only).flat_map(|topic| topic.partitions.iter().map(move |standing| (topic, standing)));
    let mut page = paging::page(rows, query, |(topic, standing)| seen.partition(topic, standing))?;
    page.notices.extend(seen.notices());
    Ok(page)
}

fn topics<'a>(seen: Seen<'a>, only: &'a OnTopic) -> impl Iterator<Item = &'a TopicLag> {
    seen.topics().filter(|lag| only.topic.as_deref().is_none_or(|topic| *lag.topic == *topic))
}

fn filtered<'a>(
    sample: &'a Sample,
    outlook: &'a Outlook,
    scope: &'a Scope,
    filter: &'a GroupFilter,
) -> Result<impl Iterator<Item = Seen<'a>>> {
    let states = filter.state.as_deref().map_or(Ok(GroupState::ALL.to_vec()), states_named)?;
    let groups = sample.visible_groups(scope).map(move |group| Seen { group, scope, outlook });
    Ok(groups.filter(move |seen| {
        states.contains(&seen.group.state) && filter.kind.is_none_or(|kind| kind == seen.kind())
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

impl Listed for Seen<'_> {
    const FIELDS: &'static [&'static str] =
        &["type", "state", "member_count", "topic_count", "lag", "status", "time_lag_ms"];

    fn identity(&self) -> (&str, &str, i32) {
        (self.name(), "", 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        match field {
            "type" => SortValue::text(self.kind().as_str()),
            "state" => SortValue::text(self.group.state.as_str()),
            "member_count" => SortValue::number(self.member_count()?),
            "topic_count" => SortValue::number(self.topic_count()?),
            "status" => SortValue::number(self.status(None)? as i64),
            "time_lag_ms" => SortValue::number(
                self.assessments(None).filter_map(|(_, assessment)| assessment.time_lag.value).max()?,
            ),
            _ => SortValue::number(lag::total(self.topics())?),
        }
    }
}

impl Listed for (Seen<'_>, &TopicLag) {
    const FIELDS: &'static [&'static str] =
        &["topic", "type", "state", "member_count", "partition_count", "lag", "status", "time_lag_ms"];

    fn identity(&self) -> (&str, &str, i32) {
        (self.0.name(), &self.1.topic, 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        let (seen, topic) = self;
        match field {
            "topic" => SortValue::text(&topic.topic),
            "member_count" => SortValue::number(seen.members_on(topic)?),
            "partition_count" => SortValue::number(topic.partitions.len()),
            "status" => SortValue::number(seen.status(Some(topic))? as i64),
            "time_lag_ms" => SortValue::number(
                seen.assessments(Some(topic))
                    .filter_map(|(_, assessment)| assessment.time_lag.value)
                    .max()?,
            ),
            "lag" => SortValue::number(lag::total([*topic].into_iter())?),
            _ => seen.field(field),
        }
    }
}

impl Listed for (&TopicLag, &Standing) {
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
