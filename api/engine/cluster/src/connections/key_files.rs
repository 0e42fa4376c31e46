//! Reads the truststores, keystores and keys that settings name. Errors are sentence fragments.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use weir_base::files;
use weir_base::wording::listed;
use weir_model::Secret;
use weir_model::connections::{KeyFile, TlsSettings};
use weir_protocol::{Der, KeyMaterial, subject_of};

/// What the files of one TLS client hold.
pub(super) struct TlsMaterial {
    pub trusted: Vec<Der>,
    pub own_chain: Vec<Der>,
    /// It is None if the stored certificate is kept.
    pub key: Option<Der>,
}

/// A file can ask to keep the stored certificates. The error starts with the field's name.
pub(super) fn read_tls_files(
    tls: &TlsSettings,
    folder: &Path,
    stored_trusted: &[Der],
    stored_chain: &[Der],
) -> Result<TlsMaterial, String> {
    let read = |field: &str, file: &Option<KeyFile>, stored: &[Der], is_keystore: bool| {
        let Some(file) = file else { return Ok(KeyMaterial::default()) };
        let password = text_of(&file.password);
        let material = bytes_of(file, folder).and_then(|bytes| match bytes {
            Some(bytes) if is_keystore => KeyMaterial::own(&bytes, password, text_of(&tls.key_password)),
            Some(bytes) => KeyMaterial::trusted(&bytes, password)
                .map(|certificates| KeyMaterial { certificates, key: None }),
            None if stored.is_empty() => Err("no file was given, and none is stored".to_owned()),
            None => Ok(KeyMaterial { certificates: stored.to_vec(), key: None }),
        });
        material.map_err(|cause| format!("{field}: {cause}"))
    };
    let mut trusted = read("truststore", &tls.truststore, stored_trusted, false)?.certificates;
    // A truststore's entries come in no fixed order, and uploading it again must not count as a change.
    trusted.sort();
    let own = read("keystore", &tls.keystore, stored_chain, true)?;
    let key = read("key", &tls.key, &[], true)?.key.or(own.key);
    if own.certificates.is_empty() && (tls.keystore.is_some() || tls.key.is_some()) {
        return Err("keystore: mutual TLS needs a certificate in the keystore".into());
    }
    Ok(TlsMaterial { trusted, own_chain: own.certificates, key })
}

pub fn read_trusted_certificates(file: &KeyFile, folder: &Path) -> Result<Vec<Der>, String> {
    KeyMaterial::trusted(
        &bytes_of(file, folder)?.ok_or("no file was given, and none is stored")?,
        text_of(&file.password),
    )
}

/// Stored certificates as an answer shows them.
pub(super) fn present_certificates(certificates: &[Der]) -> Option<KeyFile> {
    (!certificates.is_empty()).then(|| KeyFile {
        stored: Some(listed(certificates.iter().map(|der| subject_of(der)))),
        ..KeyFile::default()
    })
}

/// Returns `None` if `file` only asks to keep what is already stored.
pub(super) fn bytes_of(file: &KeyFile, folder: &Path) -> Result<Option<Vec<u8>>, String> {
    match (&file.text, &file.base64, &file.file) {
        (Some(Secret(text)), None, None) => Ok(Some(text.clone().into_bytes())),
        (None, Some(Secret(encoded)), None) => BASE64_STANDARD
            .decode(encoded.replace(char::is_whitespace, ""))
            .map(Some)
            .map_err(|_| "the base64 content is invalid".into()),
        (None, None, Some(path)) => files::read_file(&folder.join(path)).map(Some),
        (None, None, None) if file.stored.is_some() => Ok(None),
        _ => Err("give the content in only one way: as text, as base64 or as a file".into()),
    }
}

fn text_of(secret: &Option<Secret>) -> Option<&str> {
    secret.as_ref().map(|secret| secret.0.as_str())
}
