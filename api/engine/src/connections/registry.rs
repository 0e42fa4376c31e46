//! How a cluster's schema registry is reached.

use std::path::Path;

use serde::{Deserialize, Serialize};
use weir_model::connections::KeyFile;
use weir_model::decoding::RegistrySettings;
use weir_protocol::{Der, KeyMaterial};

use super::Route;
use super::resolve::bytes_of;
use crate::schemas::Registry;
use crate::web::Web;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct RouteRegistry {
    pub url: String,
    pub username: Option<String>,
    pub trusted: Vec<Der>,
}

/// Gives its password too. The error is a clause that starts with its field.
pub(super) fn resolve(
    written: RegistrySettings,
    folder: &Path,
    stored: Option<&Route>,
) -> Result<(RouteRegistry, Option<String>), String> {
    let url = written.url.trim().trim_end_matches('/').to_owned();
    let is_sound =
        |url: reqwest::Url| url.authority().find('@').is_none() && url.query().or(url.fragment()).is_none();
    if !crate::web_address(&url).is_some_and(is_sound) || url.contains(',') {
        return Err("url: it must be one http or https URL, without credentials or a query".into());
    }
    let before = stored.and_then(|stored| stored.registry.as_ref());
    let kept = before.map(|before| &before.trusted[..]);
    let trusted = written.truststore.map(|file| authorities_in(&file, folder, kept));
    let mut trusted =
        trusted.transpose().map_err(|cause| format!("truststore: {cause}"))?.unwrap_or_default();
    trusted.sort();
    let registry = RouteRegistry { url, username: written.username.filter(|name| !name.is_empty()), trusted };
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

/// `kept` is what a file that only says "stored" stands for. The error is a clause.
pub fn authorities_in(file: &KeyFile, folder: &Path, kept: Option<&[Der]>) -> Result<Vec<Der>, String> {
    match bytes_of(file, folder)? {
        Some(bytes) => {
            KeyMaterial::trusted(&bytes, file.password.as_ref().map(|password| password.0.as_str()))
        }
        None => kept.map(Vec::from).ok_or("none is stored".into()),
    }
}

impl Route {
    /// The error is a clause.
    pub(crate) fn registry(&self) -> Result<Option<Registry>, String> {
        let Some(RouteRegistry { url, username, trusted }) = &self.registry else { return Ok(None) };
        Ok(Some(Registry::new(
            url,
            username.clone(),
            self.secrets.registry_password.clone(),
            Web::new(trusted)?,
        )))
    }
}
