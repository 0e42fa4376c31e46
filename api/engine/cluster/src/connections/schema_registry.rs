//! The connection settings of a cluster's schema registry.

use std::path::Path;

use serde::{Deserialize, Serialize};
use weir_base::web::{HttpClient, web_address};
use weir_model::connections::KeyFile;
use weir_model::decoding::RegistrySettings;
use weir_protocol::{Der, KeyMaterial};

use super::ConnectionConfig;
use super::resolve::bytes_of;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct RegistryConfig {
    pub url: String,
    pub username: Option<String>,
    pub trusted: Vec<Der>,
}

/// Returns the config and its password. The error is a sentence fragment that starts with the field's name.
pub(super) fn resolve(
    written: RegistrySettings,
    folder: &Path,
    stored: Option<&ConnectionConfig>,
) -> Result<(RegistryConfig, Option<String>), String> {
    let url = written.url.trim().trim_end_matches('/').to_owned();
    let is_valid =
        |url: reqwest::Url| url.authority().find('@').is_none() && url.query().or(url.fragment()).is_none();
    if !web_address(&url).is_some_and(is_valid) || url.contains(',') {
        return Err("url: it must be one http or https URL, without credentials or a query".into());
    }
    let before = stored.and_then(|stored| stored.registry.as_ref());
    let kept = before.map(|before| &before.trusted[..]);
    let trusted = written.truststore.map(|file| read_trusted_certificates(&file, folder, kept));
    let mut trusted =
        trusted.transpose().map_err(|cause| format!("truststore: {cause}"))?.unwrap_or_default();
    trusted.sort();
    let registry =
        RegistryConfig { url, username: written.username.filter(|name| !name.is_empty()), trusted };
    let password =
        match (written.password, stored.and_then(|stored| stored.secrets.registry_password.clone())) {
            (Some(given), _) => Some(given.0).filter(|password| !password.is_empty()),
            (None, Some(_)) if before != Some(&registry) => {
                return Err("password: give it again, since the registry's address, name or trust has \
                            changed. A stored secret is never sent anywhere new"
                    .into());
            }
            (None, kept) => kept,
        };
    Ok((registry, password))
}

/// Returns `kept` if `file` only asks to keep what is already stored. The error is a sentence fragment.
pub fn read_trusted_certificates(
    file: &KeyFile,
    folder: &Path,
    kept: Option<&[Der]>,
) -> Result<Vec<Der>, String> {
    match bytes_of(file, folder)? {
        Some(bytes) => {
            KeyMaterial::trusted(&bytes, file.password.as_ref().map(|password| password.0.as_str()))
        }
        None => kept.map(Vec::from).ok_or("none is stored".into()),
    }
}

/// What a client of the schema registry needs.
#[derive(Clone)]
pub struct RegistryConnection {
    pub url: String,
    pub username: Option<String>,
    pub password: Option<String>,
    pub http: HttpClient,
}

impl ConnectionConfig {
    /// The error is a sentence fragment.
    pub(crate) fn registry(&self) -> Result<Option<RegistryConnection>, String> {
        let Some(RegistryConfig { url, username, trusted }) = &self.registry else { return Ok(None) };
        Ok(Some(RegistryConnection {
            url: url.clone(),
            username: username.clone(),
            password: self.secrets.registry_password.clone(),
            http: HttpClient::new(trusted)?,
        }))
    }
}
