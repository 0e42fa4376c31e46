//! How Weir reaches an HTTP service beside Kafka: a schema registry, or a Connect cluster.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_base::web::is_https;
use weir_model::Notice;
use weir_model::connections::ServiceSettings;
use weir_protocol::Der;

use super::key_files::present_certificates;
use super::rotation::Rereader;

/// Confluent Cloud's extensions, each with the header in which its clients send it.
pub(super) const EXTENSION_HEADERS: [(&str, &str); 2] =
    [(LOGICAL_CLUSTER, "target-sr-cluster"), (IDENTITY_POOL, "Confluent-Identity-Pool-Id")];
pub(super) const LOGICAL_CLUSTER: &str = "logicalCluster";
pub(super) const IDENTITY_POOL: &str = "identityPoolId";

/// A service's settings, with their files read.
#[derive(Clone, PartialEq)]
pub struct ServiceConfig {
    pub(super) endpoint: ServiceEndpoint,
    pub(super) secrets: ServiceSecrets,
    pub(super) rereader: Rereader<Self>,
}

/// Everything but the secrets. Its JSON is part of their associated data, so a field that was added later must be
/// left out while it is unused, or secrets that were stored before it would no longer decrypt.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ServiceEndpoint {
    /// It has no trailing slash.
    pub url: String,
    pub username: Option<String>,
    pub trusted: Vec<Der>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token_url: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub extensions: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub own_chain: Vec<Der>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ServiceSecrets {
    /// A password, a bearer token or an OAuth client's secret.
    pub password: Option<String>,
    pub key: Option<Der>,
    /// The settings as they were saved through the API, if they name files that are to be read again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub written: Option<ServiceSettings>,
}

#[derive(Clone, Copy)]
pub enum ServiceKind {
    SchemaRegistry,
    Connect,
}

impl ServiceEndpoint {
    pub fn present(&self) -> ServiceSettings {
        ServiceSettings {
            url: self.url.clone(),
            username: self.username.clone(),
            token_url: self.token_url.clone(),
            scope: self.scope.clone(),
            extensions: Some(self.extensions.clone()).filter(|extensions| !extensions.is_empty()),
            truststore: present_certificates(&self.trusted),
            keystore: present_certificates(self.own_chain.get(..1).unwrap_or_default()),
            ..ServiceSettings::default()
        }
    }

    /// Each setting as text. One that is not used is empty.
    pub fn described(&self) -> [(&'static str, String); 7] {
        let ServiceSettings { url, username, token_url, scope, truststore, keystore, .. } = self.present();
        let extensions = self.extensions.iter().map(|(name, value)| format!("{name}={value}"));
        [
            ("URL", url),
            ("user name", username.unwrap_or_default()),
            ("trusted", truststore.and_then(|file| file.stored).unwrap_or_default()),
            ("token endpoint", token_url.unwrap_or_default()),
            ("scope", scope.unwrap_or_default()),
            ("extensions", Vec::from_iter(extensions).join(", ")),
            ("own certificate", keystore.and_then(|file| file.stored).unwrap_or_default()),
        ]
    }

    /// The URL in one line with the settings of OAuth and of mutual TLS.
    pub fn summary(&self) -> String {
        let [(_, url), (_, username), _, rest @ ..] = self.described();
        let client = self.token_url.as_ref().map(|_| format!("OAuth client {username}"));
        let used = rest.into_iter().filter(|(_, value)| !value.is_empty());
        let used = used.map(|(name, value)| format!("{name} {value}"));
        Vec::from_iter([url].into_iter().chain(client).chain(used)).join("; ")
    }
}

impl ServiceConfig {
    pub(super) fn new(endpoint: ServiceEndpoint, secrets: ServiceSecrets) -> Self {
        Self { endpoint, secrets, rereader: Rereader::default() }
    }

    /// The settings as the API shows them, without secrets.
    pub fn present(&self) -> ServiceSettings {
        self.endpoint.present()
    }

    /// Each setting as text for the audit log, without secrets.
    pub fn described(&self) -> [(&'static str, String); 7] {
        self.endpoint.described()
    }

    pub fn has_same_secrets(&self, other: &Self) -> bool {
        (&self.secrets.password, &self.secrets.key) == (&other.secrets.password, &other.secrets.key)
    }

    pub fn security_notices(&self, kind: ServiceKind) -> Vec<Notice> {
        let (service, [url_code, token_url_code]) = match kind {
            ServiceKind::SchemaRegistry => {
                ("The schema registry", ["registry_unencrypted", "registry_token_url_unencrypted"])
            }
            ServiceKind::Connect => {
                ("The Connect cluster", ["connect_unencrypted", "connect_token_url_unencrypted"])
            }
        };
        let ServiceEndpoint { url, username, token_url, .. } = &self.endpoint;
        let mut notices = Vec::new();
        if !is_https(url) && self.secrets.password.is_some() {
            let secret = if username.is_some() && token_url.is_none() { "password" } else { "token" };
            notices.push(Notice::new(
                url_code,
                format!("{service} is not https, so anyone on the network path can read its {secret}."),
            ));
        }
        if token_url.as_ref().is_some_and(|url| !is_https(url)) {
            notices.push(Notice::new(
                token_url_code,
                format!(
                    "{service}'s token endpoint is not https, so anyone on the network path can read the \
                     client's secret."
                ),
            ));
        }
        notices
    }
}
