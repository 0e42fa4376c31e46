//! Connections as they are stored, with their secrets encrypted.

use serde::{Deserialize, Serialize};
use weir_base::Result;
use weir_base::sealing::{Ciphertext, Sealer};
use weir_base::versions::VersionedContents;

use super::{ConnectionConfig, Secrets, ServiceConfig, ServiceEndpoint, ServiceSecrets};

/// A connection config as it is stored, with its secrets encrypted.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SealedConnection {
    /// Its own secrets are empty.
    #[serde(rename = "route")]
    pub config: ConnectionConfig,
    secrets: Option<Ciphertext>,
}

impl SealedConnection {
    pub fn seal(sealer: &Sealer, cluster_id: &str, config: &ConnectionConfig) -> Result<SealedConnection> {
        let without_secrets = ConnectionConfig { secrets: Secrets::default(), ..config.clone() };
        if without_secrets == *config {
            return Ok(SealedConnection { config: without_secrets, secrets: None });
        }
        Ok(SealedConnection {
            config: without_secrets,
            secrets: Some(sealer.encrypt(&associated_data(cluster_id, config), &config.secrets)?),
        })
    }

    /// The error is a sentence fragment.
    pub fn open(&self, sealer: &Sealer, cluster_id: &str) -> Result<ConnectionConfig, String> {
        let Self { config, secrets } = self;
        let Some(ciphertext) = secrets else { return Ok(config.clone()) };
        Ok(ConnectionConfig {
            secrets: sealer.decrypt(&associated_data(cluster_id, config), ciphertext)?,
            ..config.clone()
        })
    }

    pub fn contents(&self) -> VersionedContents {
        VersionedContents::of(self.config.described().map(|(name, value)| (name, value.unwrap_or_default())))
            .with_hidden_part("secrets or other details", self)
    }
}

/// Binds secrets to their destination. If someone changes that in the database, they no longer decrypt.
fn associated_data(
    cluster_id: &str,
    ConnectionConfig { bootstrap, tls, login, registry, .. }: &ConnectionConfig,
) -> Vec<u8> {
    let trust = tls.as_ref().map(|tls| (&tls.verification, &tls.trusted));
    let account = login.as_ref().map(|login| (&login.mechanism, &login.token_url));
    let of_brokers = serde_json::to_vec(&(cluster_id, bootstrap, trust, account));
    of_brokers.into_iter().chain(registry.iter().flat_map(serde_json::to_vec)).flatten().collect()
}

/// A service that is stored by itself, under a name in a cluster, with its secrets encrypted.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SealedService {
    endpoint: ServiceEndpoint,
    secrets: Option<Ciphertext>,
}

impl SealedService {
    pub fn seal(sealer: &Sealer, cluster_id: &str, name: &str, config: &ServiceConfig) -> Result<Self> {
        let mut sealed = Self { endpoint: config.endpoint.clone(), secrets: None };
        if config.secrets != ServiceSecrets::default() {
            sealed.secrets =
                Some(sealer.encrypt(&sealed.associated_data(cluster_id, name), &config.secrets)?);
        }
        Ok(sealed)
    }

    /// The error is a sentence fragment.
    pub fn open(&self, sealer: &Sealer, cluster_id: &str, name: &str) -> Result<ServiceConfig, String> {
        let Some(ciphertext) = &self.secrets else { return Ok(self.without_secrets()) };
        let secrets = sealer.decrypt(&self.associated_data(cluster_id, name), ciphertext)?;
        Ok(ServiceConfig::new(self.endpoint.clone(), secrets))
    }

    pub fn without_secrets(&self) -> ServiceConfig {
        ServiceConfig::new(self.endpoint.clone(), ServiceSecrets::default())
    }

    pub fn contents(&self) -> VersionedContents {
        VersionedContents::of(self.endpoint.described()).with_hidden_part("secrets or other details", self)
    }

    fn associated_data(&self, cluster_id: &str, name: &str) -> Vec<u8> {
        serde_json::to_vec(&(cluster_id, name, &self.endpoint)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use serde_json::{Value, json};
    use weir_base::sealing::KeySource;

    use super::super::resolve::resolve;
    use super::super::resolve_service::resolve_service;
    use super::*;

    fn with_registry(registry: Value) -> ConnectionConfig {
        let written = json!({"bootstrap": ["kafka.test:9092"], "schema_registry": registry});
        resolve(serde_json::from_value(written).unwrap(), Path::new("")).unwrap().0
    }

    #[test]
    fn a_registry_with_a_password_is_stored_as_the_first_release_stored_it() {
        let config =
            with_registry(json!({"url": "http://registry.test", "username": "weir", "password": "a"}));
        let registry = r#"{"url":"http://registry.test","username":"weir","trusted":[]}"#;
        assert_eq!(
            serde_json::to_string(&config).unwrap(),
            format!(r#"{{"bootstrap":["kafka.test:9092"],"tls":null,"login":null,"registry":{registry}}}"#)
        );
        assert_eq!(
            String::from_utf8(associated_data("id", &config)).unwrap(),
            format!(r#"["id",["kafka.test:9092"],null,null]{registry}"#)
        );
        assert_eq!(
            serde_json::to_string(&config.secrets).unwrap(),
            r#"{"key":null,"password":null,"registry_password":"a"}"#
        );
    }

    #[test]
    fn a_secret_is_bound_to_the_registry_and_its_token_endpoint() {
        let bound_to = |url: &str, token_url: Option<&str>| {
            let registry = json!({"url": url, "token_url": token_url, "username": "weir", "password": "a"});
            associated_data("id", &with_registry(registry))
        };
        let here = bound_to("http://registry.test", Some("http://login.test"));
        assert_ne!(here, bound_to("http://elsewhere.test", Some("http://login.test")));
        assert_ne!(here, bound_to("http://registry.test", Some("http://elsewhere.test")));
        assert_ne!(here, bound_to("http://registry.test", None));
    }

    #[test]
    fn a_service_opens_only_in_its_cluster_under_its_name_and_at_its_url() {
        let sealer = Sealer(KeySource::Given("k".repeat(32)));
        let written = serde_json::from_value(json!({"url": "http://connect.test", "password": "hunter2"}));
        let config = resolve_service(written.unwrap(), Path::new("")).unwrap();
        let mut sealed = SealedService::seal(&sealer, "id", "pipelines", &config).unwrap();
        assert!(!serde_json::to_string(&sealed).unwrap().contains("hunter2"));
        assert!(sealed.open(&sealer, "id", "pipelines").unwrap() == config);

        assert!(sealed.open(&sealer, "other", "pipelines").is_err());
        assert!(sealed.open(&sealer, "id", "other").is_err());
        sealed.endpoint.url = "http://elsewhere.test".into();
        assert!(sealed.open(&sealer, "id", "pipelines").is_err());
    }
}
