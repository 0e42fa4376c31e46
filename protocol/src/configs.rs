//! The settings of topics and brokers.

use std::sync::Arc;

use kafka_protocol::messages::describe_configs_request::DescribeConfigsResource;
use kafka_protocol::messages::describe_configs_response::DescribeConfigsResourceResult;
use kafka_protocol::messages::incremental_alter_configs_request::{AlterConfigsResource, AlterableConfig};
use kafka_protocol::messages::{
    DescribeConfigsRequest, DescribeConfigsResponse, IncrementalAlterConfigsRequest,
};

use crate::client::retrying;
use crate::routing::match_up;
use crate::wire::text;
use crate::{BrokerId, Budget, Client, Error, Mode, Outcomes, Result, TakeOutcome};

const TOPIC: i8 = 2;
const BROKER: i8 = 4;
const GROUP: i8 = 32;
const SET: i8 = 0;
const DELETE: i8 = 1;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ConfigEntry {
    pub name: String,
    /// None when unset or sensitive.
    pub value: Option<String>,
    pub source: ConfigSource,
    pub sensitive: bool,
    pub read_only: bool,
    /// Every level that sets it, the one in force first.
    pub synonyms: Vec<ConfigSynonym>,
    pub documentation: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ConfigSynonym {
    /// It can have another unit than the setting, as `log.retention.hours` has.
    pub name: String,
    pub value: Option<String>,
    pub source: ConfigSource,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ConfigSource {
    Topic,
    Group,
    Broker,
    ClusterDefault,
    BrokerFile,
    BuiltIn,
    Unknown,
}

/// What has settings of its own.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum ConfigOwner {
    Topic(String),
    Broker(BrokerId),
    AllBrokers,
    Group(String),
}

impl std::fmt::Display for ConfigOwner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Topic(name) | Self::Group(name) => f.write_str(name),
            Self::Broker(id) => write!(f, "broker {id}"),
            Self::AllBrokers => f.write_str("all brokers"),
        }
    }
}

impl Client {
    /// With `keys`, only those settings' values; without, all of them with synonyms and documentation.
    pub async fn topic_configs(
        &self,
        topics: Vec<Arc<str>>,
        keys: Option<&[&str]>,
        budget: &Budget,
    ) -> Outcomes<Arc<str>, Vec<ConfigEntry>> {
        if topics.is_empty() {
            return Outcomes::new();
        }
        let answer = self.ask_any(budget, |version| request(TOPIC, &topics, keys, version)).await;
        match_up(topics, answer.map(read)).into_iter().collect()
    }

    /// What each topic sets for itself.
    pub async fn topic_overrides(
        &self,
        topics: Vec<Arc<str>>,
        budget: &Budget,
    ) -> Outcomes<Arc<str>, Vec<ConfigEntry>> {
        self.topic_values(topics, |source| source == ConfigSource::Topic, budget).await
    }

    /// The settings that come from a wanted source, without synonyms and documentation.
    pub async fn topic_values(
        &self,
        topics: Vec<Arc<str>>,
        is_wanted: fn(ConfigSource) -> bool,
        budget: &Budget,
    ) -> Outcomes<Arc<str>, Vec<ConfigEntry>> {
        let answer = self.ask_any(budget, |version| values_request(TOPIC, &topics, version)).await;
        let answer = answer.map(|mut response| {
            for resource in &mut response.results {
                resource.configs.retain(|entry| is_wanted(source(entry.config_source)));
            }
            read(response)
        });
        match_up(topics, answer).into_iter().collect()
    }

    /// All of a broker's settings, without synonyms and documentation. It is asked only once.
    pub async fn broker_values(&self, id: BrokerId, budget: &Budget) -> Result<Vec<ConfigEntry>> {
        let name = [Arc::from(id.to_string())];
        let answer = self.node(id)?.call(budget, |version| values_request(BROKER, &name, version)).await;
        read(answer?).take_outcome(&name[0])
    }

    /// Only that broker knows its own settings.
    pub async fn broker_config(
        &self,
        id: BrokerId,
        keys: Option<&[&str]>,
        budget: &Budget,
    ) -> Result<Vec<ConfigEntry>> {
        let name = [Arc::from(id.to_string())];
        let ask =
            || async { self.node(id)?.call(budget, |version| request(BROKER, &name, keys, version)).await };
        read(retrying(budget, ask).await?).take_outcome(&name[0])
    }

    /// Needs Kafka 4.0.
    pub async fn group_config(&self, group: &str, budget: &Budget) -> Result<Vec<ConfigEntry>> {
        let name = [Arc::from(group)];
        read(self.ask_any(budget, |version| request(GROUP, &name, None, version)).await?).take_outcome(group)
    }

    /// Sets each value, or without one removes the override. It is all or nothing, and leaves
    /// other overrides alone.
    pub async fn alter_config(
        &self,
        owner: &ConfigOwner,
        values: &[(&str, Option<&str>)],
        mode: Mode,
        budget: &Budget,
    ) -> Result<()> {
        let (kind, name) = match owner {
            ConfigOwner::Topic(name) => (TOPIC, name.clone()),
            ConfigOwner::Broker(id) => (BROKER, id.to_string()),
            ConfigOwner::AllBrokers => (BROKER, String::new()),
            ConfigOwner::Group(name) => (GROUP, name.clone()),
        };
        let alteration = |(name, value): &(&str, Option<&str>)| {
            AlterableConfig::default()
                .with_name(text(name))
                .with_config_operation(if value.is_some() { SET } else { DELETE })
                .with_value(value.map(text))
        };
        let request = |_| {
            let resource = AlterConfigsResource::default()
                .with_resource_type(kind)
                .with_resource_name(text(&name))
                .with_configs(values.iter().map(alteration).collect());
            IncrementalAlterConfigsRequest::default()
                .with_resources(vec![resource])
                .with_validate_only(mode == Mode::Validate)
        };
        let read = |response: kafka_protocol::messages::IncrementalAlterConfigsResponse| {
            let result = response.responses.first().ok_or(Error::LeftOut)?;
            Error::check(result.error_code, result.error_message.as_deref())
        };
        match owner {
            // A broker checks its own settings, and takes no other's.
            ConfigOwner::Broker(id) => read(self.node(*id)?.call(&budget.for_writes(), request).await?),
            _ => self.ask_controller(&budget.for_writes(), request, read).await,
        }
    }
}

fn values_request(kind: i8, names: &[Arc<str>], version: i16) -> DescribeConfigsRequest {
    request(kind, names, None, version).with_include_synonyms(false).with_include_documentation(false)
}

fn request(kind: i8, names: &[Arc<str>], keys: Option<&[&str]>, version: i16) -> DescribeConfigsRequest {
    let resource = |name: &Arc<str>| {
        DescribeConfigsResource::default()
            .with_resource_type(kind)
            .with_resource_name(text(name))
            .with_configuration_keys(keys.map(|keys| keys.iter().map(|key| text(key)).collect()))
    };
    DescribeConfigsRequest::default()
        .with_resources(names.iter().map(resource).collect())
        .with_include_synonyms(keys.is_none())
        .with_include_documentation(keys.is_none() && version >= 3)
}

fn read(response: DescribeConfigsResponse) -> Outcomes<Arc<str>, Vec<ConfigEntry>> {
    let resources = response.results.iter().map(|resource| {
        let entries = Error::check(resource.error_code, resource.error_message.as_deref())
            .map(|()| resource.configs.iter().map(read_entry).collect());
        (resource.resource_name.as_str().into(), entries)
    });
    resources.collect()
}

fn read_entry(entry: &DescribeConfigsResourceResult) -> ConfigEntry {
    // Brokers blank sensitive values; this holds even if one does not.
    let shown = |value: Option<&str>| value.filter(|_| !entry.is_sensitive).map(str::to_owned);
    ConfigEntry {
        name: entry.name.to_string(),
        value: shown(entry.value.as_deref()),
        source: source(entry.config_source),
        sensitive: entry.is_sensitive,
        read_only: entry.read_only,
        synonyms: (entry.synonyms.iter())
            .map(|synonym| ConfigSynonym {
                name: synonym.name.to_string(),
                value: shown(synonym.value.as_deref()),
                source: source(synonym.source),
            })
            .collect(),
        documentation: entry.documentation.as_deref().filter(|text| !text.is_empty()).map(str::to_owned),
    }
}

fn source(code: i8) -> ConfigSource {
    match code {
        1 => ConfigSource::Topic,
        2 => ConfigSource::Broker,
        3 => ConfigSource::ClusterDefault,
        4 => ConfigSource::BrokerFile,
        5 => ConfigSource::BuiltIn,
        8 => ConfigSource::Group,
        _ => ConfigSource::Unknown,
    }
}
