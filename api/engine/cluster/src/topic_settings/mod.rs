//! Reads a topic's settings from the brokers, with the values that they would fall back to.

mod inherited;

use weir_base::{Error, Result};
use weir_model::settings::{Setting, SettingSource};
use weir_protocol::{Budget, Client, ConfigEntry, ConfigSource, TopicMetadata};

pub use self::inherited::{alternative_names, in_ms};
use crate::samples::topic_not_found;

pub struct TopicSetting {
    pub setting: Setting,
    /// The value and source that would apply without the topic's override.
    pub fallback: Option<(Option<String>, SettingSource)>,
}

pub async fn read_topic_settings(
    client: &Client,
    topic: &TopicMetadata,
    budget: &Budget,
) -> Result<Vec<TopicSetting>> {
    let entries = read_config_entries(client, topic, None, budget).await?;
    let broker_entries = match client.responsive_broker() {
        Some(id) => client.broker_config(id, Some(&inherited::broker_keys()), budget).await.ok(),
        None => None,
    };
    let settings = entries.into_iter().map(|entry| TopicSetting {
        fallback: inherited::fallback(&entry, broker_entries.as_deref()),
        setting: inherited::correct(present_setting(entry), broker_entries.as_deref()),
    });
    Ok(settings.collect())
}

pub async fn read_config_entries(
    client: &Client,
    topic: &TopicMetadata,
    keys: Option<&[&str]>,
    budget: &Budget,
) -> Result<Vec<ConfigEntry>> {
    let mut configs = client.topic_configs(vec![topic.name.clone()], keys, budget).await;
    configs
        .remove(&topic.name)
        .ok_or_else(|| topic_not_found(&topic.name))?
        .map_err(|cause| settings_unreadable(&topic.name, &cause))
}

pub fn settings_unreadable(topic: &str, cause: &weir_protocol::Error) -> Error {
    Error::from_kafka_needing("DESCRIBE_CONFIGS", &format!("The settings of {topic}"), cause)
}

pub fn present_setting(entry: ConfigEntry) -> Setting {
    let built_in = entry.synonyms.into_iter().find(|synonym| synonym.source == ConfigSource::BuiltIn);
    Setting {
        default: if entry.source == ConfigSource::BuiltIn {
            entry.value.clone()
        } else {
            built_in.and_then(|synonym| synonym.value)
        },
        name: entry.name,
        value: entry.value,
        source: setting_source(entry.source).into(),
        sensitive: entry.sensitive,
        read_only: entry.read_only,
        description: entry.documentation.as_deref().map(without_markup),
    }
}

/// Brokers describe settings in HTML with bare `<` signs in it, so only the tags they use are removed.
pub fn without_markup(html: &str) -> String {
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

pub fn setting_source(source: ConfigSource) -> SettingSource {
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
