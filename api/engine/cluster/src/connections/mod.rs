//! A cluster's connection settings: reading what users write, storing it, and building the client's TLS and
//! SASL setup from it.

mod aws;
mod connection_test;
mod features;
mod jaas;
mod kerberos;
mod key_files;
mod login;
mod oauth;
mod properties;
mod renewal;
mod resolve;
mod resolve_service;
mod rotation;
mod sealed;
mod service_config;
mod service_connection;

use serde::{Deserialize, Serialize};
use weir_model::connections::{Connection, TlsSettings, TlsVerification};
use weir_protocol::{Address, Der, Identity, Security, Tls, Verification};

pub(crate) use self::connection_test::run_connection_test;
pub(crate) use self::features::not_offered;
use self::key_files::present_certificates;
pub use self::key_files::read_trusted_certificates;
use self::login::SaslConfig;
pub use self::properties::read_properties;
pub use self::resolve::resolve;
pub(crate) use self::resolve::resolve_with_stored;
pub use self::resolve_service::{resolve_service, resolve_service_with_stored};
pub use self::rotation::FromFiles;
use self::rotation::Rereader;
pub use self::sealed::SealedConnection;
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
    #[serde(skip)]
    rereader: Rereader<Self>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct TlsConfig {
    verification: String,
    trusted: Vec<Der>,
    own_chain: Vec<Der>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Secrets {
    key: Option<Der>,
    password: Option<String>,
    registry_password: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    registry_key: Option<Der>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    keytab: Option<Vec<u8>>,
    /// The settings as they were saved through the API, if they name files that are to be read again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    written: Option<Connection>,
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
        let trusted = self.tls.as_ref().map(|tls| &tls.trusted[..]).unwrap_or_default();
        let login = self.login.as_ref().map(|login| login.login(&self.secrets, &self.addresses(), trusted));
        Ok(Security { tls: tls.transpose()?, login: login.transpose()?, unusable: None })
    }

    fn registry_config(&self) -> Option<ServiceConfig> {
        let secrets = ServiceSecrets {
            password: self.secrets.registry_password.clone(),
            key: self.secrets.registry_key.clone(),
            written: None,
        };
        Some(ServiceConfig::new(self.registry.clone()?, secrets))
    }

    /// The error is a sentence fragment.
    pub(crate) fn registry(&self) -> Result<Option<ServiceConnection>, String> {
        let Some(ServiceEndpoint { url, .. }) = &self.registry else { return Ok(None) };
        let access =
            self.rotating(|config| config.registry_config().ok_or("there is no registry")?.access())?;
        Ok(Some(ServiceConnection::new(url, access)))
    }

    /// The settings as the API shows them, without secrets.
    pub(crate) fn present(&self) -> Connection {
        let tls = self.tls.as_ref().map(|tls| TlsSettings {
            verification: TlsVerification::parse(&tls.verification),
            truststore: present_certificates(&tls.trusted),
            keystore: present_certificates(tls.own_chain.get(..1).unwrap_or_default()),
            ..TlsSettings::default()
        });
        Connection {
            bootstrap: Some(self.bootstrap.clone()),
            tls,
            sasl: self.login.as_ref().map(SaslConfig::present),
            schema_registry: self.registry.as_ref().map(ServiceEndpoint::present),
            ..Connection::default()
        }
    }

    /// Each setting as text for the audit log, without secrets.
    pub(crate) fn described(&self) -> [(&'static str, Option<String>); 6] {
        let TlsSettings { verification, truststore, keystore, .. } = self.present().tls.unwrap_or_default();
        [
            ("bootstrap", Some(self.bootstrap.join(", "))),
            ("TLS verification", verification.map(|verification| verification.as_str().to_owned())),
            ("trusted", truststore.and_then(|file| file.stored)),
            ("own certificate", keystore.and_then(|file| file.stored)),
            ("login", self.login.as_ref().map(SaslConfig::described)),
            ("schema registry", self.registry.as_ref().map(ServiceEndpoint::summary)),
        ]
    }

    pub(crate) fn has_same_secrets(&self, other: &Self) -> bool {
        Secrets { written: other.secrets.written.clone(), ..self.secrets.clone() } == other.secrets
    }
}
