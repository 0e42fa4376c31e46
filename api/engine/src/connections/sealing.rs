//! Encrypts secrets for the store, with AES-256-GCM under a key that is kept outside it.

use std::io::Write;
use std::path::{Path, PathBuf};

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Route, Secrets};
use crate::opaque::{digest, new_secret};
use crate::versions::Contents;
use crate::{Error, ErrorKind, Result};

pub enum KeySource {
    Given(String),
    /// It is made when the first secret is stored.
    File(PathBuf),
}

pub(crate) struct Sealer(pub KeySource);

/// A route as the store holds it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sealed {
    /// Without its secrets.
    pub route: Route,
    secrets: Option<Cipher>,
}

/// A nonce, and what was encrypted with it.
pub(crate) type Cipher = ([u8; NONCE_LEN], Vec<u8>);

impl Sealed {
    pub fn contents(&self) -> Contents {
        Contents::of(self.route.described().map(|(name, value)| (name, value.unwrap_or_default())))
            .and_unshown("secrets or other details", self)
    }
}

impl Sealer {
    pub fn seal(&self, cluster_id: &str, route: &Route) -> Result<Sealed> {
        let bare = Route { secrets: Secrets::default(), ..route.clone() };
        if bare == *route {
            return Ok(Sealed { route: bare, secrets: None });
        }
        Ok(Sealed {
            route: bare,
            secrets: Some(self.encrypt(&destination(cluster_id, route), &route.secrets)?),
        })
    }

    /// The error is a clause.
    pub fn open(&self, cluster_id: &str, Sealed { route, secrets }: &Sealed) -> Result<Route, String> {
        let Some(cipher) = secrets else { return Ok(route.clone()) };
        Ok(Route { secrets: self.decrypt(&destination(cluster_id, route), cipher)?, ..route.clone() })
    }

    /// It can be decrypted only for the same `purpose`.
    pub fn encrypt(&self, purpose: &[u8], secrets: &impl Serialize) -> Result<Cipher> {
        let unusable = |cause| {
            Error::new(ErrorKind::Unavailable, "secret_key_unavailable", crate::wording::sentence(cause))
        };
        let (key, mut nonce) = (self.key(true).map_err(unusable)?, [0; NONCE_LEN]);
        getrandom::fill(&mut nonce).map_err(Error::internal)?;
        let mut bytes = serde_json::to_vec(secrets).map_err(Error::internal)?;
        key.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(purpose), &mut bytes)
            .map_err(Error::internal)?;
        Ok((nonce, bytes))
    }

    /// The error is a clause.
    pub fn decrypt<T: DeserializeOwned>(&self, purpose: &[u8], cipher: &Cipher) -> Result<T, String> {
        let (nonce, mut bytes) = cipher.clone();
        let opened = self.key(false).and_then(|key| {
            let plain =
                key.open_in_place(Nonce::assume_unique_for_key(nonce), Aad::from(purpose), &mut bytes);
            plain
                .ok()
                .and_then(|plain| serde_json::from_slice(plain).ok())
                .ok_or("they were stored under another key".into())
        });
        let mend = "give this instance the WEIR_SECRET_KEY or secret.key of the one that stored them, or \
                    enter them again";
        opened.map_err(|cause| format!("its secrets can't be decrypted ({cause}); {mend}"))
    }

    fn key(&self, may_create: bool) -> Result<LessSafeKey, String> {
        let text = match &self.0 {
            KeySource::Given(text) => text.clone(),
            KeySource::File(path) => {
                if may_create && !path.exists() {
                    create(path).map_err(|error| {
                        format!(
                            "the secret key can't be written to {} ({error}); set WEIR_SECRET_KEY",
                            path.display()
                        )
                    })?;
                }
                // Every character counts, a byte order mark too, or stored secrets would no longer open.
                let text = std::fs::read_to_string(path).map_err(|error| {
                    format!("the secret key can't be read from {}: {}", path.display(), error.kind())
                })?;
                Some(text).filter(|text| text.trim().len() >= 32).ok_or_else(|| {
                    format!("the secret key in {} has fewer than 32 characters", path.display())
                })?
            }
        };
        UnboundKey::new(&AES_256_GCM, &digest(text.trim()))
            .map(LessSafeKey::new)
            .map_err(|error| error.to_string())
    }
}

/// Whoever can write to the database still can't point a secret elsewhere: it would no longer decrypt.
fn destination(cluster_id: &str, Route { bootstrap, tls, login, registry, .. }: &Route) -> Vec<u8> {
    let trust = tls.as_ref().map(|tls| (&tls.verification, &tls.trusted));
    let account = login.as_ref().map(|login| (&login.mechanism, &login.token_url));
    let of_brokers = serde_json::to_vec(&(cluster_id, bootstrap, trust, account));
    of_brokers.into_iter().chain(registry.iter().flat_map(serde_json::to_vec)).flatten().collect()
}

/// Whole or not at all, and never over one that another request has just made.
fn create(path: &Path) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{}", new_secret().map_err(std::io::Error::other)?)?;
    file.as_file().sync_all()?;
    if file.persist_noclobber(path).is_ok() {
        tracing::warn!(path = %path.display(), "made the key that encrypts stored secrets: back it up, and give it to every instance");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_secret_is_bound_to_the_registry_too() {
        let [here, elsewhere] = ["http://registry.test", "http://elsewhere.test"].map(|url| {
            let written = json!({"bootstrap": ["kafka.test:9092"], "schema_registry": {"url": url}});
            let (route, _) =
                super::super::resolve(serde_json::from_value(written).unwrap(), Path::new("")).unwrap();
            destination("id", &route)
        });
        assert_ne!(here, elsewhere);
    }
}
