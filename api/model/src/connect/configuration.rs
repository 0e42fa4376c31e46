//! Connectors' configurations, and the plugins that define them.

use std::collections::BTreeMap;

use serde::de::{Deserialize, Deserializer, Error};
use serde_json::Value;

use super::{ConnectorState, ConnectorType};
use crate::{Notice, Open};

/// Settings by name, as someone has written them. They can hold passwords, so they print as dots.
#[derive(Clone, Default, PartialEq, serde::Serialize)]
#[serde(transparent)]
pub struct ConnectorSettings(pub BTreeMap<String, String>);

impl std::fmt::Debug for ConnectorSettings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("…")
    }
}

impl<'de> Deserialize<'de> for ConnectorSettings {
    /// Like Connect, it takes numbers and booleans without quotes. An error never repeats a value.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Value::Object(written) = Value::deserialize(deserializer)? else {
            return Err(Error::custom("expected an object of settings"));
        };
        let settings = written.into_iter().map(|(name, value)| match value {
            Value::String(text) => Ok((name, text)),
            Value::Bool(_) => Ok((name, value.to_string())),
            // A longer number may have been rounded.
            Value::Number(number) if !number.is_f64() || number.to_string().len() <= 15 => {
                Ok((name, number.to_string()))
            }
            _ => Err(Error::custom(format!("the value of {name} must be text in quotes"))),
        });
        settings.collect::<Result<_, _>>().map(Self)
    }
}

words! {
    /// How much a setting matters, according to its plugin.
    SettingImportance {
        High = "high",
        Medium = "medium",
        Low = "low",
    }
}

requests! {
    /// A configuration for the worker to check. A plugin may connect to the systems that it names.
    #[cfg_attr(feature = "openapi", schema(examples(json!({"name": "orders-to-file", "config": {"connector.class": "FileStreamSink"}}))))]
    pub struct ConnectorDraft {
        /// The connector's name, or empty if it has none yet. If it exists, values with `•••` stand for its present secrets.
        pub name: String,
        /// It needs at least `connector.class`.
        #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, String>))]
        pub config: ConnectorSettings,
    }
}

shapes! {
    /// A connector class that a Connect cluster has installed.
    pub struct ConnectorPlugin {
        #[cfg_attr(feature = "openapi", schema(examples("org.apache.kafka.connect.file.FileStreamSinkConnector")))]
        pub class: String,
        #[serde(rename = "type")]
        #[cfg_attr(feature = "openapi", schema(value_type = ConnectorType))]
        pub kind: Open<ConnectorType>,
        pub version: Option<String>,
    }

    /// The plugin's definition of its settings, with what is wrong with each in a draft.
    pub struct ConnectorValidation {
        /// How many settings have errors.
        pub error_count: i32,
        /// In the plugin's own order, group by group. The connector's name is not among them.
        pub settings: Vec<ConnectorSetting>,
        /// What is wrong with the draft as a whole.
        pub notices: Vec<Notice>,
    }

    /// One setting of a plugin.
    pub struct ConnectorSetting {
        #[cfg_attr(feature = "openapi", schema(examples("tasks.max")))]
        pub name: String,
        pub label: String,
        /// Connect's type in lower case: `string`, `int`, `short`, `long`, `double`, `boolean`, `list`, `class` or
        /// `password`.
        #[serde(rename = "type")]
        pub kind: String,
        pub group: Option<String>,
        #[cfg_attr(feature = "openapi", schema(value_type = SettingImportance))]
        pub importance: Open<SettingImportance>,
        pub required: bool,
        pub default: Option<String>,
        pub documentation: String,
        /// The values that the plugin suggests.
        pub recommended: Vec<String>,
        /// False if the plugin says that it does not apply with the other values.
        pub visible: bool,
        /// Its whole value is a secret.
        pub secret: bool,
        pub errors: Vec<String>,
    }

    /// A connector's configuration, for comparing it with a file.
    pub struct ConnectorConfiguration {
        pub name: String,
        /// Each secret is replaced by `•••`.
        pub config: BTreeMap<String, String>,
        #[cfg_attr(feature = "openapi", schema(value_type = ConnectorState))]
        pub state: Open<ConnectorState>,
    }
}

page_schema!(ConnectorPluginPage, ConnectorPlugin);
page_schema!(ConnectorConfigurationPage, ConnectorConfiguration);
