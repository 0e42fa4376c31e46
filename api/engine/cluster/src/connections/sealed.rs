//! A connection as it is stored, with its secrets encrypted.

use serde::{Deserialize, Serialize};
use weir_base::Result;
use weir_base::sealing::{Ciphertext, Sealer};
use weir_base::versions::VersionedContents;

use super::{ConnectionConfig, Secrets};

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

#[cfg(test)]
mod tests {
    use std::path::Path;

    use serde_json::json;

    use super::super::resolve::resolve;
    use super::*;

    #[test]
    fn a_secret_is_bound_to_the_registry_too() {
        let [here, elsewhere] = ["http://registry.test", "http://elsewhere.test"].map(|url| {
            let written = json!({"bootstrap": ["kafka.test:9092"], "schema_registry": {"url": url}});
            let (config, _) = resolve(serde_json::from_value(written).unwrap(), Path::new("")).unwrap();
            associated_data("id", &config)
        });
        assert_ne!(here, elsewhere);
    }
}
