//! The settings of a topic or a broker, read live.

mod inherited;

use weir_model::settings::{Setting, SettingFilter, SettingSource};
use weir_model::{ListQuery, Page};
use weir_protocol::{BrokerId, ConfigEntry, ConfigSource};

use crate::clusters::Cluster;
use crate::paging::{self, Listed, SortValue};
use crate::{Engine, Error, Result, Scope, topics};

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
        page(self.tasks.read(async move { of_topic(&cluster, &scope, &topic).await }).await?, filter, query)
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
            entries.map_err(|cause| Error::from_kafka("The broker's settings", &cause))
        };
        page(self.tasks.read(read).await?.into_iter().map(present).collect(), filter, query)
    }
}

async fn of_topic(cluster: &Cluster, scope: &Scope, topic: &str) -> Result<Vec<Setting>> {
    let (client, budget) = (&cluster.client, cluster.live_budget());
    let unreadable = |cause| Error::from_kafka("The topic's settings", &cause);
    let metadata = topics::read_metadata(client, scope, topic, &budget).await?.map_err(unreadable)?;
    let mut configs = client.topic_configs(vec![metadata.name.clone()], None, &budget).await;
    let entries = configs.remove(topic).ok_or_else(|| topics::not_found(topic))?.map_err(unreadable)?;
    let of_broker = match client.responsive_broker() {
        Some(id) => client.broker_config(id, Some(&inherited::broker_keys()), &budget).await.ok(),
        None => None,
    };
    Ok(entries.into_iter().map(|entry| inherited::correct(present(entry), of_broker.as_deref())).collect())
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
        ConfigSource::Broker => SettingSource::Broker,
        ConfigSource::ClusterDefault => SettingSource::ClusterDefault,
        ConfigSource::BrokerFile => SettingSource::BrokerFile,
        ConfigSource::BuiltIn => SettingSource::Default,
        ConfigSource::Unknown => SettingSource::Unknown,
    }
}

/// Brokers describe settings in HTML with bare `<` signs in it, so only the tags they use are removed.
fn without_markup(html: &str) -> String {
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

#[cfg(test)]
mod tests {
    #[test]
    fn descriptions_lose_their_tags_and_keep_their_comparisons() {
        let html = "Use <code>a</code> if n < 3.<p>See <a href=\"#x\">this</a>: <host>:<port>";
        assert_eq!(super::without_markup(html), "Use a if n < 3. See this: <host>:<port>");
    }
}
