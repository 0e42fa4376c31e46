//! A cluster's connection settings: reading what users write, storing it, and building the client's TLS and
//! SASL setup from it.

mod connection_test;
mod features;
mod jaas;
mod key_files;
mod oauth;
mod properties;
mod resolve;
mod resolve_service;
mod sealed;
mod service_config;
mod service_connection;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_base::web::HttpClient;
use weir_model::connections::{Connection, SaslMechanism, SaslSettings, TlsSettings, TlsVerification};
use weir_protocol::{Address, Der, Identity, Login, Scram, ScramHash, Security, Tls, Verification};

pub(crate) use self::connection_test::run_connection_test;
use self::key_files::present_certificates;
pub use self::key_files::read_trusted_certificates;
use self::oauth::{ClientCredentials, OAuthClient};
pub use self::properties::read_properties;
pub use self::resolve::resolve;
pub(crate) use self::resolve::resolve_with_stored;
pub use self::resolve_service::resolve_service;
pub(crate) use self::sealed::SealedConnection;
pub use self::sealed::SealedService;
pub use self::service_config::{ServiceConfig, ServiceKind};
use self::service_config::{ServiceEndpoint, ServiceSecrets};
pub use self::service_connection::ServiceConnection;

/// Connection settings with their files read and defaults applied. The secrets are stored separately.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ConnectionConfig {
    bootstrap: Vec<String>,
    tls: Option<TlsConfig>,
    login: Option<SaslConfig>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    registry: Option<ServiceEndpoint>,
    #[serde(skip)]
    secrets: Secrets,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct TlsConfig {
    verification: String,
    trusted: Vec<Der>,
    own_chain: Vec<Der>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct SaslConfig {
    mechanism: String,
    username: String,
    token_url: Option<String>,
    scope: Option<String>,
    extensions: BTreeMap<String, String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Secrets {
    key: Option<Der>,
    password: Option<String>,
    registry_password: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    registry_key: Option<Der>,
}

impl ConnectionConfig {
    pub(crate) fn addresses(&self) -> Vec<Address> {
        self.bootstrap.iter().filter_map(|address| address.parse().ok()).collect()
    }

    /// The error is a sentence fragment.
    pub(crate) fn security(&self) -> Result<Security, String> {
        let tls = self.tls.as_ref().map(|tls| {
            let verification = match TlsVerification::parse(&tls.verification) {
                Some(TlsVerification::Issuer) => Verification::Issuer,
                Some(TlsVerification::None) => Verification::Nothing,
                _ => Verification::IssuerAndName,
            };
            Tls::new(
                verification,
                &tls.trusted,
                self.secrets.key.clone().map(|key| Identity { chain: tls.own_chain.clone(), key }),
            )
        });
        let login = self.login.as_ref().map(|login| {
            let username = login.username.clone();
            let password = self.secrets.password.clone().unwrap_or_default();
            Ok::<_, String>(
                match SaslMechanism::parse(&login.mechanism).ok_or("the stored mechanism is not known")? {
                    SaslMechanism::Plain => Login::Plain { username, password },
                    SaslMechanism::ScramSha256 => {
                        Login::Scram(Scram::new(ScramHash::Sha256, username, password))
                    }
                    SaslMechanism::ScramSha512 => {
                        Login::Scram(Scram::new(ScramHash::Sha512, username, password))
                    }
                    SaslMechanism::OAuthBearer => {
                        let token_url = login.token_url.clone().unwrap_or_default();
                        let trusted = self.tls.as_ref().map(|tls| &tls.trusted[..]).unwrap_or_default();
                        let web = HttpClient::for_url(&token_url, trusted, None)?;
                        let scope = login.scope.clone();
                        let client = OAuthClient { token_url, id: username, secret: password, scope };
                        let tokens = ClientCredentials::new(client, web);
                        Login::Bearer { tokens: Arc::new(tokens), extensions: login.extensions.clone() }
                    }
                },
            )
        });
        Ok(Security { tls: tls.transpose()?, login: login.transpose()?, unusable: None })
    }

    fn registry_config(&self) -> Option<ServiceConfig> {
        let secrets = ServiceSecrets {
            password: self.secrets.registry_password.clone(),
            key: self.secrets.registry_key.clone(),
        };
        Some(ServiceConfig { endpoint: self.registry.clone()?, secrets })
    }

    /// The error is a sentence fragment.
    pub(crate) fn registry(&self) -> Result<Option<ServiceConnection>, String> {
        self.registry_config().as_ref().map(ServiceConfig::connection).transpose()
    }

    /// The settings as the API shows them, without secrets.
    pub(crate) fn present(&self) -> Connection {
        let tls = self.tls.as_ref().map(|tls| TlsSettings {
            verification: TlsVerification::parse(&tls.verification),
            truststore: present_certificates(&tls.trusted),
            keystore: present_certificates(tls.own_chain.get(..1).unwrap_or_default()),
            ..TlsSettings::default()
        });
        let sasl =
            self.login.clone().map(|SaslConfig { mechanism, username, token_url, scope, extensions }| {
                SaslSettings {
                    mechanism: SaslMechanism::parse(&mechanism),
                    username: Some(username),
                    password: None,
                    token_url,
                    scope,
                    extensions: Some(extensions).filter(|extensions| !extensions.is_empty()),
                }
            });
        Connection {
            bootstrap: Some(self.bootstrap.clone()),
            tls,
            sasl,
            schema_registry: self.registry.as_ref().map(ServiceEndpoint::present),
            ..Connection::default()
        }
    }

    /// Each setting as text for the audit log, without secrets.
    pub(crate) fn described(&self) -> [(&'static str, Option<String>); 6] {
        let Connection { tls, sasl, .. } = self.present();
        let TlsSettings { verification, truststore, keystore, .. } = tls.unwrap_or_default();
        let login = sasl.map(|sasl| {
            let words = [
                sasl.mechanism.map(|mechanism| mechanism.as_str().to_owned()),
                sasl.username,
                sasl.token_url,
            ];
            words.into_iter().flatten().collect::<Vec<_>>().join(" ")
        });
        [
            ("bootstrap", Some(self.bootstrap.join(", "))),
            ("TLS verification", verification.map(|verification| verification.as_str().to_owned())),
            ("trusted", truststore.and_then(|file| file.stored)),
            ("own certificate", keystore.and_then(|file| file.stored)),
            ("login", login),
            ("schema registry", self.registry.as_ref().map(ServiceEndpoint::summary)),
        ]
    }

    pub(crate) fn has_same_secrets(&self, other: &Self) -> bool {
        self.secrets == other.secrets
    }
}
