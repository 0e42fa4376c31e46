//! A cluster's connection settings: reading what users write, storing it, and building the client's TLS and
//! SASL setup from it.

mod connection_test;
mod features;
mod jaas;
mod oauth;
mod properties;
mod resolve;
mod schema_registry;
mod sealed;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_base::wording::listed;
use weir_model::connections::{
    Connection, KeyFile, SaslMechanism, SaslSettings, TlsSettings, TlsVerification,
};
use weir_model::decoding::RegistrySettings;
use weir_protocol::{
    Address, Der, Identity, Login, Scram, ScramHash, Security, Tls, Verification, subject_of,
};

pub(crate) use self::connection_test::run_connection_test;
use self::oauth::ClientCredentials;
pub use self::properties::read_properties;
pub use self::resolve::resolve;
pub(crate) use self::resolve::resolve_with_stored;
use self::schema_registry::RegistryConfig;
pub use self::schema_registry::{RegistryConnection, read_trusted_certificates};
pub(crate) use self::sealed::SealedConnection;

/// Connection settings with their files read and defaults applied. The secrets are stored separately.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ConnectionConfig {
    bootstrap: Vec<String>,
    tls: Option<TlsConfig>,
    login: Option<SaslConfig>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    registry: Option<RegistryConfig>,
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
                        let tokens = ClientCredentials::new(
                            login.clone(),
                            password,
                            self.tls.as_ref().map_or(&[], |tls| &tls.trusted),
                        )?;
                        Login::Bearer { tokens: Arc::new(tokens), extensions: login.extensions.clone() }
                    }
                },
            )
        });
        Ok(Security { tls: tls.transpose()?, login: login.transpose()?, unusable: None })
    }

    /// The settings as the API shows them, without secrets.
    pub(crate) fn present(&self) -> Connection {
        let stored = |certificates: &[Der]| {
            (!certificates.is_empty()).then(|| KeyFile {
                stored: Some(listed(certificates.iter().map(|der| subject_of(der)))),
                ..KeyFile::default()
            })
        };
        let tls = self.tls.as_ref().map(|tls| TlsSettings {
            verification: TlsVerification::parse(&tls.verification),
            truststore: stored(&tls.trusted),
            keystore: stored(tls.own_chain.get(..1).unwrap_or_default()),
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
        let schema_registry = self.registry.as_ref().map(|registry| RegistrySettings {
            url: registry.url.clone(),
            username: registry.username.clone(),
            password: None,
            truststore: stored(&registry.trusted),
        });
        Connection {
            bootstrap: Some(self.bootstrap.clone()),
            tls,
            sasl,
            schema_registry,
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
            ("schema registry", self.registry.as_ref().map(|registry| registry.url.clone())),
        ]
    }

    pub(crate) fn has_same_secrets(&self, other: &Self) -> bool {
        self.secrets == other.secrets
    }
}
