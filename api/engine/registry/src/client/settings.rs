//! Reads and sets compatibility levels, and reads the mode of a registry or of a subject.

use reqwest::Method;
use serde::Deserialize;
use serde_json::json;
use weir_base::wording::quoted;
use weir_changes::Sent;
use weir_formats::schemas::{SchemaError, segment_of, split_context};
use weir_model::schemas::CompatibilityLevel;

use super::{RegistryClient, SubjectClient, if_found, lacking};
use crate::levels::Levels;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Config {
    /// A subject can have other settings without it.
    compatibility_level: Option<String>,
}

#[derive(Deserialize)]
struct Mode {
    mode: String,
}

impl RegistryClient {
    pub async fn global_level(&self) -> Result<CompatibilityLevel, SchemaError> {
        self.level_at("config").await?.ok_or_else(|| lacking("global compatibility level"))
    }

    pub async fn set_global_level(&self, level: CompatibilityLevel) -> Sent {
        self.set_level_at("config", level).await
    }

    /// Such as `READONLY`. None if the registry does not say.
    pub async fn mode(&self) -> Option<String> {
        self.mode_at("mode").await
    }

    async fn level_at(&self, path: &str) -> Result<Option<CompatibilityLevel>, SchemaError> {
        let config = if_found(self.registry.get::<Config>(path, || "compatibility level".to_owned()).await)?;
        let Some(word) = config.and_then(|config| config.compatibility_level) else { return Ok(None) };
        CompatibilityLevel::parse(&word.to_lowercase()).map(Some).ok_or_else(|| {
            SchemaError::Unusable(format!(
                "the schema registry has the level {}, which Weir does not know",
                quoted(&word)
            ))
        })
    }

    async fn set_level_at(&self, path: &str, level: CompatibilityLevel) -> Sent {
        self.write(Method::PUT, path, Some(json!({"compatibility": level.as_str().to_uppercase()}))).await
    }

    async fn mode_at(&self, path: &str) -> Option<String> {
        self.registry.get::<Mode>(path, || "mode".to_owned()).await.ok().map(|found| found.mode)
    }
}

impl SubjectClient {
    pub async fn levels(&self) -> Result<Levels, SchemaError> {
        let (own, inherited) = tokio::try_join!(self.own_level(), self.inherited_level())?;
        Ok(Levels { own, inherited })
    }

    /// Apicurio also answers NONE for a subject that has no level, and then enforces the global one. Only its own
    /// API tells the two apart.
    pub async fn own_level(&self) -> Result<Option<CompatibilityLevel>, SchemaError> {
        let level = self.client.level_at(&format!("config/{}", self.segment)).await?;
        let Some(artifact) = self.apicurio_artifact().filter(|_| level == Some(CompatibilityLevel::None))
        else {
            return Ok(level);
        };
        let what = || format!("rules of {}", quoted(&self.name));
        let rules = self.client.registry.get_url::<Vec<String>>(format!("{artifact}/rules"), what).await;
        let rules = if_found(rules)?.ok_or_else(|| {
            SchemaError::Unusable(
                "Apicurio's native API, which is the only way to tell whether a subject has its own \
                 compatibility level, does not have this subject"
                    .into(),
            )
        })?;
        Ok(level.filter(|_| rules.iter().any(|rule| rule == "COMPATIBILITY")))
    }

    pub async fn inherited_level(&self) -> Result<CompatibilityLevel, SchemaError> {
        match self.context_level().await? {
            Some(level) => Ok(level),
            None => self.client.global_level().await,
        }
    }

    /// In Confluent's registry, a context's level comes before the global one. None outside a context.
    pub async fn context_level(&self) -> Result<Option<CompatibilityLevel>, SchemaError> {
        let context = split_context(&self.name).map(|(context, _)| context).unwrap_or_default();
        if context.is_empty() || self.client.registry.is_apicurio() {
            return Ok(None);
        }
        let path = format!("config/{}?defaultToGlobal=true", segment_of(&format!(":.{context}:"))?);
        self.client.level_at(&path).await
    }

    /// None removes its own level.
    pub async fn set_level(&self, level: Option<CompatibilityLevel>) -> Sent {
        let path = format!("config/{}", self.segment);
        match (level, self.apicurio_artifact()) {
            (Some(level), _) => self.client.set_level_at(&path, level).await,
            // Its Confluent API reports success, and leaves a level of none in force.
            (None, Some(artifact)) => self.client.delete_at(&format!("{artifact}/rules/COMPATIBILITY")).await,
            (None, None) => self.client.write(Method::DELETE, &path, None).await,
        }
    }

    /// Its own mode, or else the registry's.
    pub async fn mode(&self) -> Option<String> {
        let path = format!("mode/{}?defaultToGlobal=true", self.segment);
        match self.client.mode_at(&path).await {
            Some(mode) => Some(mode),
            None => self.client.mode().await,
        }
    }
}
