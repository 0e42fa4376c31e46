//! `${VAR}` and `${file:PATH}` in weir.yaml, so that the file itself holds no secret. `$${` stands for `${`.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use serde::de::{self, Deserialize, Deserializer};
use weir_model::Secret;
use weir_model::connections::{
    AwsSettings, KerberosSettings, KeyFile, SaslSettings, ServiceSettings, TlsSettings,
};

thread_local! {
    /// serde has no way to pass the file's folder down to its values.
    static FOLDER: RefCell<PathBuf> = RefCell::default();
}

/// Text with its references replaced.
pub struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        expand(&String::deserialize(deserializer)?).map(Self).map_err(de::Error::custom)
    }
}

/// Text whose references are replaced anew at each reading, since a file may have changed.
#[derive(Clone)]
pub struct LiveText {
    written: String,
    folder: PathBuf,
}

impl<'de> Deserialize<'de> for LiveText {
    /// A bad reference is found here, where the error gets its line.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = String::deserialize(deserializer)?;
        expand(&written).map_err(de::Error::custom)?;
        Ok(Self { written, folder: FOLDER.with_borrow(Clone::clone) })
    }
}

impl LiveText {
    pub fn read(&self) -> Result<String, String> {
        start_from(&self.folder);
        expand(&self.written)
    }
}

pub fn read_if_given(text: &Option<LiveText>) -> Result<Option<String>, String> {
    text.as_ref().map(LiveText::read).transpose()
}

/// Relative paths in references start from `folder` from now on.
pub fn start_from(folder: &Path) {
    FOLDER.set(folder.to_owned());
}

/// The text that replaces a reference is not searched for further references.
pub fn expand(written: &str) -> Result<String, String> {
    let mut expanded = String::new();
    let mut rest = written;
    while let Some((before, after)) = rest.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            expanded = format!("{expanded}{before}${{");
            rest = after;
            continue;
        }
        let (reference, after) =
            after.split_once('}').ok_or("a ${ is never closed; write $${ for those two characters")?;
        expanded = format!("{expanded}{before}{}", look_up(reference)?);
        rest = after;
    }
    Ok(expanded + rest)
}

fn look_up(reference: &str) -> Result<String, String> {
    if let Some(path) = reference.strip_prefix("file:") {
        let path = FOLDER.with_borrow(|folder| folder.join(path.trim()));
        let text = weir_base::files::read_text(&path)?;
        // Editors end a file with a line break, which is no part of a password.
        return Ok(text.trim_end_matches(['\r', '\n']).to_owned());
    }
    if reference.is_empty() || !reference.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return Err("write ${VARIABLE} or ${file:PATH}, or $${ for those two characters".into());
    }
    std::env::var(reference).map_err(|_| format!("the variable {reference} is not set"))
}

/// These are the API's own types, so their references are replaced after they are read.
pub fn expand_security(
    tls: Option<&mut TlsSettings>,
    sasl: Option<&mut SaslSettings>,
    registry: Option<&mut ServiceSettings>,
) -> Result<(), String> {
    let mut texts = Vec::new();
    let mut files = Vec::new();
    if let Some(TlsSettings { truststore, keystore, key, key_password, .. }) = tls {
        files.extend([truststore, keystore, key]);
        texts.push(secret(key_password));
    }
    files.into_iter().flatten().try_for_each(expand_key_file)?;
    if let Some(SaslSettings { username, password, token_url, scope, extensions, aws, kerberos, .. }) = sasl {
        if let Some(AwsSettings { region, profile, role_arn, role_session_name, external_id, sts_region }) =
            aws
        {
            texts.extend(
                [region, profile, role_arn, role_session_name, external_id, sts_region].map(Option::as_mut),
            );
        }
        if let Some(KerberosSettings { keytab, ticket_cache, service_name }) = kerberos {
            keytab.iter_mut().try_for_each(expand_key_file)?;
            texts.extend([ticket_cache.as_mut(), service_name.as_mut()]);
        }
        texts.extend([username.as_mut(), secret(password), token_url.as_mut(), scope.as_mut()]);
        texts.extend(extensions.iter_mut().flat_map(|extensions| extensions.values_mut()).map(Some));
    }
    expand_each(texts)?;
    registry.map_or(Ok(()), expand_service)
}

pub fn expand_service(settings: &mut ServiceSettings) -> Result<(), String> {
    let ServiceSettings {
        url,
        username,
        password,
        token_url,
        scope,
        extensions,
        truststore,
        keystore,
        key,
        key_password,
    } = settings;
    [truststore, keystore, key].into_iter().flatten().try_for_each(expand_key_file)?;
    let mut texts = vec![
        Some(url),
        username.as_mut(),
        secret(password),
        token_url.as_mut(),
        scope.as_mut(),
        secret(key_password),
    ];
    texts.extend(extensions.iter_mut().flat_map(|extensions| extensions.values_mut()).map(Some));
    expand_each(texts)
}

/// Relative paths start from `folder`.
pub fn read_truststore(file: Option<KeyFile>, folder: &Path) -> Result<Vec<Vec<u8>>, String> {
    let Some(mut file) = file else { return Ok(Vec::new()) };
    start_from(folder);
    let trusted =
        expand_key_file(&mut file).and_then(|()| weir_engine::read_trusted_certificates(&file, folder));
    trusted.map_err(|cause| format!("truststore: {cause}"))
}

fn expand_key_file(KeyFile { text, base64, file, password, .. }: &mut KeyFile) -> Result<(), String> {
    expand_each(vec![secret(text), secret(base64), file.as_mut(), secret(password)])
}

fn secret(secret: &mut Option<Secret>) -> Option<&mut String> {
    secret.as_mut().map(|secret| &mut secret.0)
}

fn expand_each(texts: Vec<Option<&mut String>>) -> Result<(), String> {
    texts.into_iter().flatten().try_for_each(|text| expand(text).map(|expanded| *text = expanded))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_are_replaced_once_and_mistakes_are_named() {
        let name = env!("CARGO_PKG_NAME");
        assert_eq!(
            expand("a${CARGO_PKG_NAME}$b$${CARGO_PKG_NAME}"),
            Ok(format!("a{name}$b${{CARGO_PKG_NAME}}"))
        );
        assert_eq!(expand("${WEIR_NOT_SET}"), Err("the variable WEIR_NOT_SET is not set".into()));
        assert!(expand("${file:/nowhere/secret}").unwrap_err().contains("/nowhere/secret can't be read"));
        for mistake in ["hunter${2", "${hunter 2}"] {
            assert!(expand(mistake).is_err_and(|cause| !cause.contains("hunter")));
        }
    }
}
