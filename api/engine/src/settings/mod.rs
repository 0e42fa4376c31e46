//! The settings of a topic, a broker or a group, read live.

mod change;
mod consequences;
mod defaults;
mod edits;
mod inherited;
mod minimum;
mod reckoning;
mod run_time;

pub(crate) use change::Configure;
pub(crate) use consequences::note_unreachable_minimum;
pub(crate) use edits::checked_values;
pub(crate) use run_time::ConfigureAtRunTime;
use weir_model::settings::{Setting, SettingFilter, SettingSource};
use weir_model::{ListQuery, Page};
use weir_protocol::{BrokerId, Budget, Client, ConfigEntry, ConfigSource, TopicMetadata};

use crate::changes::Context;
use crate::paging::{self, Listed, SortValue};
use crate::{Engine, Error, Result, Scope, topics};

pub(crate) const TOPICS_A_REQUEST: usize = 500;

impl Engine {
    pub async fn list_topic_settings(
        &self,
        scope: &Scope,
        cluster: &str,
        topic: &str,
        filter: &SettingFilter,
        query: &ListQuery,
    ) -> Result<Page<Setting>> {
        let (cluster, scope, topic) = (self.cluster(scope, cluster)?, scope.clone(), topic.to_owned());
        let read = async move {
            let (client, budget) = (&cluster.client, cluster.live_budget());
            let topic = topics::read_metadata(client, &scope, &topic, &budget)
                .await?
                .map_err(|cause| unreadable(&topic, &cause))?;
            of_topic(client, &topic, &budget).await
        };
        page(
            self.tasks.read(read).await?.into_iter().map(|of_topic| of_topic.setting).collect(),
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
        let (cluster, name) = (self.cluster(scope, cluster)?, group.to_owned());
        if !scope.groups.contains(group) {
            return Err(crate::groups::not_sampled(group));
        }
        let read = async move {
            cluster
                .client
                .group_config(&name, &cluster.live_budget())
                .await
                .map_err(run_time::group_unreadable)
        };
        page(self.tasks.read(read).await?.into_iter().map(present).collect(), filter, query)
    }

    pub async fn list_broker_settings(
        &self,
        scope: &Scope,
        cluster: &str,
        id: BrokerId,
        filter: &SettingFilter,
        query: &ListQuery,
    ) -> Result<Page<Setting>> {
        let cluster = self.cluster(scope, cluster)?;
        let read = async move {
            let budget = cluster.live_budget();
            cluster.sample().await?.broker(id)?;
            let entries = cluster.client.broker_config(id, None, &budget).await;
            entries.map_err(|cause| {
                Error::from_kafka_needing("DESCRIBE_CONFIGS", &format!("The settings of broker {id}"), &cause)
            })
        };
        page(self.tasks.read(read).await?.into_iter().map(present).collect(), filter, query)
    }
}

pub(crate) struct TopicSetting {
    pub setting: Setting,
    /// The value, and its source, that would hold without the topic's override.
    fallback: Option<(Option<String>, SettingSource)>,
}

pub(crate) async fn of_topic(
    client: &Client,
    topic: &TopicMetadata,
    budget: &Budget,
) -> Result<Vec<TopicSetting>> {
    let entries = entries_of(client, topic, None, budget).await?;
    let of_broker = match client.responsive_broker() {
        Some(id) => client.broker_config(id, Some(&inherited::broker_keys()), budget).await.ok(),
        None => None,
    };
    let settings = entries.into_iter().map(|entry| TopicSetting {
        fallback: inherited::fallback(&entry, of_broker.as_deref()),
        setting: inherited::correct(present(entry), of_broker.as_deref()),
    });
    Ok(settings.collect())
}

pub(crate) async fn cleanup_policy(context: &Context, topic: &TopicMetadata) -> Result<String> {
    let entries = entries_of(context.client(), topic, Some(&["cleanup.policy"]), &context.budget).await?;
    Ok(entries.into_iter().find_map(|entry| entry.value).unwrap_or_default())
}

async fn entries_of(
    client: &Client,
    topic: &TopicMetadata,
    keys: Option<&[&str]>,
    budget: &Budget,
) -> Result<Vec<ConfigEntry>> {
    let mut configs = client.topic_configs(vec![topic.name.clone()], keys, budget).await;
    configs
        .remove(&topic.name)
        .ok_or_else(|| topics::not_found(&topic.name))?
        .map_err(|cause| unreadable(&topic.name, &cause))
}

pub(crate) fn unreadable(topic: &str, cause: &weir_protocol::Error) -> Error {
    Error::from_kafka_needing("DESCRIBE_CONFIGS", &format!("The settings of {topic}"), cause)
}

fn page(settings: Vec<Setting>, filter: &SettingFilter, query: &ListQuery) -> Result<Page<Setting>> {
    let wanted = |setting: &Setting| filter.changed != Some(true) || setting.source != SettingSource::Default;
    paging::page(settings.into_iter().filter(wanted), query, Clone::clone)
}

fn present(entry: ConfigEntry) -> Setting {
    let built_in = entry.synonyms.into_iter().find(|synonym| synonym.source == ConfigSource::BuiltIn);
    Setting {
        default: if entry.source == ConfigSource::BuiltIn {
            entry.value.clone()
        } else {
            built_in.and_then(|synonym| synonym.value)
        },
        name: entry.name,
        value: entry.value,
        source: source(entry.source),
        sensitive: entry.sensitive,
        read_only: entry.read_only,
        description: entry.documentation.as_deref().map(without_markup),
    }
}

fn source(source: ConfigSource) -> SettingSource {
    match source {
        ConfigSource::Topic => SettingSource::Topic,
        ConfigSource::Group => SettingSource::Group,
        ConfigSource::Broker => SettingSource::Broker,
        ConfigSource::ClusterDefault => SettingSource::ClusterDefault,
        ConfigSource::BrokerFile => SettingSource::BrokerFile,
        ConfigSource::BuiltIn => SettingSource::Default,
        ConfigSource::Unknown => SettingSource::Unknown,
    }
}

/// Brokers describe settings in HTML with bare `<` signs in it, so only the tags they use are removed.
pub(crate) fn without_markup(html: &str) -> String {
    let mut pieces = html.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (tag, after) = piece.split_once('>').unwrap_or_default();
        match tag.trim_matches('/').split(' ').next().unwrap_or_default() {
            "a" | "b" | "code" | "em" | "i" | "strong" => text.push_str(after),
            "br" | "li" | "ol" | "p" | "pre" | "ul" => text.extend([" ", after]),
            _ => text.extend(["<", piece]),
        }
    }
    text.replace("&lt;", "<").replace("&gt;", ">").split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Listed for Setting {
    const FIELDS: &[&str] = &["source"];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.name, "", 0)
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        SortValue::number(self.source as i64)
    }
}

/// Whether a `cleanup.policy` lists `delete`, or `compact`.
pub(crate) fn has_policy(policy: &str, wanted: &str) -> bool {
    policy.split(',').any(|part| part.trim() == wanted)
}

#[cfg(test)]
mod tests {
    #[test]
    fn descriptions_lose_their_tags_and_keep_their_comparisons() {
        let html = "Use <code>a</code> if n < 3.<p>See <a href=\"#x\">this</a>: <host>:<port>";
        assert_eq!(super::without_markup(html), "Use a if n < 3. See this: <host>:<port>");
    }
}
