//! Encrypts secrets for the store, with AES-256-GCM under a key that is kept outside it.

use std::io::Write;
use std::path::{Path, PathBuf};

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::hmac;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::opaque::{digest, new_secret, to_text};
use crate::{Error, ErrorKind, Result, wording};

pub enum KeySource {
    Given(String),
    /// The file is created when the first secret is stored.
    File(PathBuf),
}

pub struct Sealer(pub KeySource);

/// A nonce, and what was encrypted with it.
pub type Ciphertext = ([u8; NONCE_LEN], Vec<u8>);

impl Sealer {
    /// `purpose` is the associated data: the result can be decrypted only with the same bytes.
    pub fn encrypt(&self, purpose: &[u8], secrets: &impl Serialize) -> Result<Ciphertext> {
        let key = self.key(true).map_err(unusable)?;
        let mut nonce = [0; NONCE_LEN];
        getrandom::fill(&mut nonce).map_err(Error::internal)?;
        let mut bytes = serde_json::to_vec(secrets).map_err(Error::internal)?;
        key.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(purpose), &mut bytes)
            .map_err(Error::internal)?;
        Ok((nonce, bytes))
    }

    /// The error is a sentence fragment.
    pub fn decrypt<T: DeserializeOwned>(&self, purpose: &[u8], ciphertext: &Ciphertext) -> Result<T, String> {
        let (nonce, mut bytes) = ciphertext.clone();
        let decrypted = self.key(false).and_then(|key| {
            let plain =
                key.open_in_place(Nonce::assume_unique_for_key(nonce), Aad::from(purpose), &mut bytes);
            plain
                .ok()
                .and_then(|plain| serde_json::from_slice(plain).ok())
                .ok_or("they were stored under another key".into())
        });
        let remedy = "give this instance the WEIR_SECRET_KEY or secret.key of the one that stored them, or \
                    enter them again";
        decrypted.map_err(|cause| format!("its secrets can't be decrypted ({cause}); {remedy}"))
    }

    /// A short digest that shows whether secrets have changed. Without the key, they can't be guessed from it.
    pub fn fingerprint(&self, secrets: &impl Serialize) -> Result<String> {
        let key = digest(&format!("fingerprint {}", self.key_text(true).map_err(unusable)?.trim()));
        let bytes = serde_json::to_vec(secrets).map_err(Error::internal)?;
        Ok(to_text(&hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), &bytes).as_ref()[..9]))
    }

    fn key(&self, may_create: bool) -> Result<LessSafeKey, String> {
        UnboundKey::new(&AES_256_GCM, &digest(self.key_text(may_create)?.trim()))
            .map(LessSafeKey::new)
            .map_err(|error| error.to_string())
    }

    fn key_text(&self, may_create: bool) -> Result<String, String> {
        Ok(match &self.0 {
            KeySource::Given(text) => text.clone(),
            KeySource::File(path) => {
                if may_create && !path.exists() {
                    create_key_file(path).map_err(|error| {
                        format!(
                            "the secret key can't be written to {} ({error}); set WEIR_SECRET_KEY",
                            path.display()
                        )
                    })?;
                }
                // A byte order mark is part of the key. Removing it would make stored secrets unreadable.
                let text = std::fs::read_to_string(path).map_err(|error| {
                    format!("the secret key can't be read from {}: {}", path.display(), error.kind())
                })?;
                Some(text).filter(|text| text.trim().len() >= 32).ok_or_else(|| {
                    format!("the secret key in {} has fewer than 32 characters", path.display())
                })?
            }
        })
    }
}

fn unusable(cause: String) -> Error {
    Error::new(ErrorKind::Unavailable, "secret_key_unavailable", wording::sentence(cause))
}

/// Writes the file atomically, and never overwrites a key that another request has just created.
fn create_key_file(path: &Path) -> std::io::Result<()> {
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
