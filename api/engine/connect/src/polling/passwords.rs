//! Asks a worker which settings its plugins declare as passwords, and remembers the answers.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::ConnectCluster;
use crate::configuration::{CLASS, Config, NAME, class_of};
use crate::secrets::PasswordSettings;
use crate::worker::{SettingDefinition, WorkerError, WorkerResult};

/// A plugin can be installed or upgraded without Weir noticing that its worker was restarted.
const CACHE_LIFETIME: Duration = Duration::from_mins(5);
const MAX_CACHED_CLASSES: usize = 500;
const CONVERTERS: [&str; 3] = ["key.converter", "value.converter", "header.converter"];

/// It is None if the worker does not know the class.
type PasswordNames = Option<Arc<[String]>>;

#[derive(Default)]
pub(super) struct PasswordCache(Mutex<HashMap<(String, PluginRole), (Instant, PasswordNames)>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum PluginRole {
    Connector,
    /// A converter, a transformation or a predicate.
    Component,
}

impl ConnectCluster {
    pub async fn password_settings(&self, config: &Config) -> WorkerResult<PasswordSettings> {
        let Some(own) = self.passwords_of(class_of(config), PluginRole::Connector).await? else {
            return Ok(PasswordSettings::Unknown);
        };
        let mut declared = BTreeSet::from_iter(own.iter().cloned());
        for (setting, class) in config {
            let has_alias = setting.starts_with("transforms.") || setting.starts_with("predicates.");
            let component = match setting.strip_suffix(".type") {
                Some(component) if has_alias && component.matches('.').count() == 1 => component,
                _ if CONVERTERS.contains(&setting.as_str()) => setting,
                _ => continue,
            };
            let names = self.passwords_of(class.trim(), PluginRole::Component).await?;
            declared.extend(
                names.iter().flat_map(|names| names.iter()).map(|name| format!("{component}.{name}")),
            );
        }
        Ok(PasswordSettings::Declared(declared))
    }

    async fn passwords_of(&self, class: &str, role: PluginRole) -> WorkerResult<PasswordNames> {
        let key = (class.to_owned(), role);
        if let Some((_, names)) =
            self.passwords.0.lock().get(&key).filter(|(at, _)| at.elapsed() < CACHE_LIFETIME)
        {
            return Ok(names.clone());
        }
        let definition = match role {
            PluginRole::Connector => self.connector_definition(class).await?,
            PluginRole::Component => known(self.worker.definition(class).await)?,
        };
        let names: PasswordNames = definition.map(|settings| {
            settings.into_iter().filter(SettingDefinition::is_password).map(|it| it.name).collect()
        });
        let mut cache = self.passwords.0.lock();
        if cache.len() >= MAX_CACHED_CLASSES {
            cache.clear();
        }
        cache.insert(key, (Instant::now(), names.clone()));
        Ok(names)
    }

    /// Before Connect 3.2, only a validation gives the definition.
    pub async fn connector_definition(&self, class: &str) -> WorkerResult<Option<Vec<SettingDefinition>>> {
        if let Some(definition) = known(self.worker.definition(class).await)? {
            return Ok(Some(definition));
        }
        let least = [(CLASS, class), (NAME, "definition"), ("topics", "definition")];
        let least = Config::from(least.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let validation = known(self.worker.validate(class, &least).await)?;
        Ok(validation
            .map(|found| found.configs.into_iter().filter_map(|setting| setting.definition).collect()))
    }
}

/// A login that may only read connectors is refused their plugins, and its lists should still work.
fn known<T>(answer: WorkerResult<T>) -> WorkerResult<Option<T>> {
    match answer {
        Err(error)
            if error.is_verdict() || matches!(error, WorkerError::Refused { status: 403 | 405, .. }) =>
        {
            Ok(None)
        }
        answer => answer.map(Some),
    }
}
