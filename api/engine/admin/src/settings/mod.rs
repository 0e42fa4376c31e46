//! Lists the settings of a topic, a broker or a group, read live.

mod broker_defaults;
mod change;
mod consequences;
mod edits;
mod loss_estimate;
mod min_in_sync;
mod run_time;

use std::sync::Arc;

use weir_base::paging::{self, Listed, SortValue};
use weir_base::{Error, Instance, Result, Scope};
use weir_changes::{Changes, Context};
use weir_cluster::clusters::Clusters;
use weir_cluster::samples::{group_not_sampled, read_topic_metadata};
use weir_cluster::topic_settings::{
    present_setting, read_config_entries, read_topic_settings, settings_unreadable,
};
use weir_model::settings::{Setting, SettingFilter, SettingSource};
use weir_model::{ListQuery, Page};
use weir_protocol::{BrokerId, TopicMetadata};

pub(crate) use self::change::ConfigureTopic;
pub(crate) use self::consequences::note_unreachable_minimum;
pub(crate) use self::edits::checked_values;
pub(crate) use self::run_time::ConfigureAtRunTime;

pub(crate) const TOPICS_PER_REQUEST: usize = 500;

/// Reads and changes the settings of topics, brokers and groups.
pub struct SettingService {
    instance: Arc<Instance>,
    clusters: Arc<Clusters>,
    changes: Arc<Changes>,
}

impl SettingService {
    pub fn new(clusters: &Arc<Clusters>, changes: &Arc<Changes>) -> Self {
        Self { instance: clusters.instance.clone(), clusters: clusters.clone(), changes: changes.clone() }
    }

    pub async fn list_topic_settings(
        &self,
        scope: &Scope,
        cluster: &str,
        topic: &str,
        filter: &SettingFilter,
        query: &ListQuery,
    ) -> Result<Page<Setting>> {
        let cluster = self.clusters.find(scope, cluster)?;
        let scope = scope.clone();
        let topic = topic.to_owned();
        let read = async move {
            let client = &cluster.client;
            let budget = cluster.live_budget();
            let topic = read_topic_metadata(client, &scope, &topic, &budget)
                .await?
                .map_err(|cause| settings_unreadable(&topic, &cause))?;
            read_topic_settings(client, &topic, &budget).await
        };
        page(
            self.instance.tasks.read(read).await?.into_iter().map(|of_topic| of_topic.setting).collect(),
            filter,
            query,
        )
    }

    pub async fn list_group_settings(
        &self,
        scope: &Scope,
        cluster: &str,
        group: &str,
        filter: &SettingFilter,
        query: &ListQuery,
    ) -> Result<Page<Setting>> {
        let cluster = self.clusters.find(scope, cluster)?;
        let name = group.to_owned();
        if !scope.groups.contains(group) {
            return Err(group_not_sampled(group));
        }
        let read = async move {
            cluster
                .client
                .group_config(&name, &cluster.live_budget())
                .await
                .map_err(run_time::group_unreadable)
        };
        page(self.instance.tasks.read(read).await?.into_iter().map(present_setting).collect(), filter, query)
    }

    pub async fn list_broker_settings(
        &self,
        scope: &Scope,
        cluster: &str,
        id: BrokerId,
        filter: &SettingFilter,
        query: &ListQuery,
    ) -> Result<Page<Setting>> {
        let cluster = self.clusters.find(scope, cluster)?;
        let read = async move {
            let budget = cluster.live_budget();
            cluster.sample().await?.broker(id)?;
            let entries = cluster.client.broker_config(id, None, &budget).await;
            entries.map_err(|cause| {
                Error::from_kafka_needing("DESCRIBE_CONFIGS", &format!("The settings of broker {id}"), &cause)
            })
        };
        page(self.instance.tasks.read(read).await?.into_iter().map(present_setting).collect(), filter, query)
    }
}

pub(crate) async fn cleanup_policy(context: &Context, topic: &TopicMetadata) -> Result<String> {
    let entries =
        read_config_entries(context.client(), topic, Some(&["cleanup.policy"]), &context.budget).await?;
    Ok(entries.into_iter().find_map(|entry| entry.value).unwrap_or_default())
}

fn page(settings: Vec<Setting>, filter: &SettingFilter, query: &ListQuery) -> Result<Page<Setting>> {
    let wanted = |setting: &Setting| filter.changed != Some(true) || setting.source != SettingSource::Default;
    paging::page(settings.into_iter().filter(wanted), query, Clone::clone)
}

impl Listed<SettingService> for Setting {
    const FIELDS: &[&str] = &["source"];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.name, "", 0)
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        SortValue::number(self.source.known()? as i64)
    }
}

#[cfg(test)]
mod tests {
    use weir_cluster::topic_settings::without_markup;

    #[test]
    fn descriptions_lose_their_tags_and_keep_their_comparisons() {
        let html = "Use <code>a</code> if n < 3.<p>See <a href=\"#x\">this</a>: <host>:<port>";
        assert_eq!(without_markup(html), "Use a if n < 3. See this: <host>:<port>");
    }
}
