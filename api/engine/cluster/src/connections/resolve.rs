//! Turns connection settings as a user wrote them into a `ConnectionConfig`. It reads files, so it blocks.

use std::path::Path;

use weir_base::files;
use weir_base::web::is_https;
use weir_model::connections::{
    Connection, KeyFile, SaslMechanism, SaslSettings, TlsSettings, TlsVerification,
};
use weir_model::{Notice, Secret};
use weir_protocol::Address;

use super::key_files::{TlsMaterial, read_tls_files};
use super::oauth::check_token_url;
use super::resolve_service::resolve_service;
use super::{ConnectionConfig, SaslConfig, Secrets, ServiceKind, TlsConfig, properties};

const MAX_BOOTSTRAP_ADDRESSES: usize = 100;

/// Relative paths start from `folder`. The error is a sentence fragment that starts with the field's name.
pub fn resolve(written: Connection, folder: &Path) -> Result<(ConnectionConfig, Vec<Notice>), String> {
    resolve_with_stored(written, folder, None)
}

/// Fills in what `written` leaves out from the `stored` config, where that is safe.
pub(crate) fn resolve_with_stored(
    written: Connection,
    folder: &Path,
    stored: Option<&ConnectionConfig>,
) -> Result<(ConnectionConfig, Vec<Notice>), String> {
    let mut notices = Vec::new();
    let schema_registry = written.schema_registry.clone();
    let Connection { bootstrap, tls, sasl, schema_registry: in_properties, .. } =
        with_properties(written, folder, &mut notices)?;
    let addresses = bootstrap
        .iter()
        .flatten()
        .flat_map(|listed| listed.split(','))
        .filter(|address| !address.trim().is_empty());
    let addresses = addresses
        .map(|address| Ok(address.parse::<Address>()?.to_string()))
        .collect::<Result<Vec<_>, String>>();
    let bootstrap = addresses.map_err(|cause| format!("bootstrap: {cause}"))?;
    if !(1..=MAX_BOOTSTRAP_ADDRESSES).contains(&bootstrap.len()) {
        return Err(format!("bootstrap: give from 1 to {MAX_BOOTSTRAP_ADDRESSES} brokers, as HOST:PORT"));
    }
    let (tls, key) = tls.map(|tls| resolve_tls(tls, folder, stored)).transpose()?.unzip();
    let (login, password) = sasl.map(resolve_login).transpose()?.unzip();
    let stored_registry = stored.and_then(ConnectionConfig::registry_config);
    let resolved = match schema_registry {
        Some(written) => resolve_service(written, folder, stored_registry.as_ref()).map(Some),
        None => Ok(in_properties.and_then(|written| {
            resolve_service(written, folder, stored_registry.as_ref())
                .map_err(|cause| notices.push(properties::registry_not_used(&cause)))
                .ok()
        })),
    };
    let registry = resolved.map_err(|cause| format!("schema_registry.{cause}"))?;
    let (registry, of_registry) = registry.map(|registry| (registry.endpoint, registry.secrets)).unzip();
    let of_registry = of_registry.unwrap_or_default();
    let secrets = Secrets {
        key: key.flatten(),
        password: password.flatten(),
        registry_password: of_registry.password,
        registry_key: of_registry.key,
    };
    let mut config = ConnectionConfig { bootstrap, tls, login, registry, secrets };
    config.reuse_stored_secrets(stored)?;
    config.security().map_err(|cause| format!("tls: {cause}"))?;
    config.add_security_notices(&mut notices);
    Ok((config, notices))
}

fn with_properties(
    written: Connection,
    folder: &Path,
    notices: &mut Vec<Notice>,
) -> Result<Connection, String> {
    let base = match (&written.properties, &written.properties_file) {
        (None, None) => return Ok(written),
        (Some(Secret(text)), None) => properties::read_properties(text, folder, notices)
            .map_err(|cause| format!("properties: {cause}"))?,
        (None, Some(file)) => {
            let path = folder.join(file);
            let text = files::read_text(&path).map_err(|cause| format!("properties_file: {cause}"))?;
            properties::read_properties(&text, path.parent().unwrap_or(folder), notices)
                .map_err(|cause| format!("properties_file: {}: {cause}", path.display()))?
        }
        (Some(_), Some(_)) => return Err("properties: give it or properties_file, and not both".into()),
    };
    // An uploaded keystore or truststore replaces the path in the properties, but can use their password.
    let file = |explicit: Option<KeyFile>, base: Option<KeyFile>| {
        merged(explicit, base, |explicit, base| {
            match only_keeps_stored(&explicit) && is_available(&base, folder) {
                true => base,
                false => KeyFile { password: explicit.password.or(base.password), ..explicit },
            }
        })
    };
    // A request to keep the stored files does not turn TLS on if the properties do not use it.
    let keeps_stored_files = |tls: &TlsSettings| {
        let mut files = [&tls.truststore, &tls.keystore, &tls.key].into_iter().flatten().peekable();
        tls.verification.is_none() && files.peek().is_some() && files.all(only_keeps_stored)
    };
    let tls = merged(
        written.tls.filter(|tls| base.tls.is_some() || !keeps_stored_files(tls)),
        base.tls,
        |explicit, base| TlsSettings {
            verification: explicit.verification.or(base.verification),
            truststore: file(explicit.truststore, base.truststore),
            keystore: file(explicit.keystore, base.keystore),
            key: file(explicit.key, base.key),
            key_password: explicit.key_password.or(base.key_password),
        },
    );
    let sasl = merged(written.sasl, base.sasl, |explicit, base| SaslSettings {
        mechanism: explicit.mechanism.or(base.mechanism),
        username: explicit.username.or(base.username),
        password: explicit.password.or(base.password),
        token_url: explicit.token_url.or(base.token_url),
        scope: explicit.scope.or(base.scope),
        extensions: explicit.extensions.or(base.extensions),
    });
    Ok(Connection {
        bootstrap: written.bootstrap.or(base.bootstrap),
        tls,
        sasl,
        schema_registry: base.schema_registry,
        ..Connection::default()
    })
}

fn only_keeps_stored(file: &KeyFile) -> bool {
    file.stored.is_some() && file.text.is_none() && file.base64.is_none() && file.file.is_none()
}

fn is_available(file: &KeyFile, folder: &Path) -> bool {
    file.file.as_ref().is_none_or(|path| folder.join(path).exists())
}

fn merged<T>(explicit: Option<T>, base: Option<T>, merge: impl FnOnce(T, T) -> T) -> Option<T> {
    match (explicit, base) {
        (Some(explicit), Some(base)) => Some(merge(explicit, base)),
        (explicit, base) => explicit.or(base),
    }
}

fn resolve_tls(
    tls: TlsSettings,
    folder: &Path,
    stored: Option<&ConnectionConfig>,
) -> Result<(TlsConfig, Option<Vec<u8>>), String> {
    let stored = stored.and_then(|stored| stored.tls.as_ref());
    let (stored_trusted, stored_chain) =
        stored.map(|stored| (&stored.trusted[..], &stored.own_chain[..])).unwrap_or_default();
    let TlsMaterial { trusted, own_chain, key } =
        read_tls_files(&tls, folder, stored_trusted, stored_chain).map_err(|cause| format!("tls.{cause}"))?;
    let verification = tls.verification.unwrap_or(TlsVerification::Full).as_str().to_owned();
    Ok((TlsConfig { verification, trusted, own_chain }, key))
}

fn resolve_login(sasl: SaslSettings) -> Result<(SaslConfig, Option<String>), String> {
    let given =
        |text: Option<String>| text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    let mechanism = sasl.mechanism.ok_or("sasl.mechanism: it is needed")?;
    let token_url = given(sasl.token_url);
    let extensions = sasl.extensions.unwrap_or_default();
    match &token_url {
        None if mechanism == SaslMechanism::OAuthBearer => {
            return Err("sasl.token_url: OAUTHBEARER needs the token endpoint".into());
        }
        Some(_) if mechanism != SaslMechanism::OAuthBearer => {
            return Err("sasl.token_url: only OAUTHBEARER takes one".into());
        }
        Some(url) => check_token_url(url).map_err(|cause| format!("sasl.token_url: {cause}"))?,
        None => {}
    }
    let is_valid = |(name, value): (&String, &String)| {
        name != "auth"
            && !name.is_empty()
            && name.bytes().all(|byte| byte.is_ascii_alphabetic())
            && !value.contains(char::is_control)
    };
    if !extensions.iter().all(is_valid) {
        return Err("sasl.extensions: a name must be letters, and a value printable".into());
    }
    let username = given(sasl.username)
        .filter(|name| !name.contains('\0'))
        .ok_or("sasl.username: it is needed (for OAUTHBEARER, the client's id)")?;
    let login = SaslConfig {
        mechanism: mechanism.as_str().to_owned(),
        username,
        token_url,
        scope: given(sasl.scope),
        extensions,
    };
    Ok((login, sasl.password.map(|password| password.0).filter(|password| !password.is_empty())))
}

impl ConnectionConfig {
    fn reuse_stored_secrets(&mut self, stored: Option<&ConnectionConfig>) -> Result<(), String> {
        let change = stored.and_then(|stored| self.destination_change(stored));
        let missing_secret = |field: &str, is_stored: bool| match change.filter(|_| is_stored) {
            Some(change) => {
                format!("{field}: give it again, since {change}. A stored secret is never sent anywhere new")
            }
            None => format!("{field}: it is needed"),
        };
        if self.login.is_some() && self.secrets.password.is_none() {
            let kept = stored.and_then(|stored| stored.secrets.password.clone());
            self.secrets.password = Some(
                kept.clone()
                    .filter(|_| change.is_none())
                    .ok_or_else(|| missing_secret("sasl.password", kept.is_some()))?,
            );
        }
        if let Some(chain) = self
            .tls
            .as_ref()
            .map(|tls| &tls.own_chain)
            .filter(|chain| !chain.is_empty() && self.secrets.key.is_none())
        {
            let is_same =
                |stored: &&ConnectionConfig| stored.tls.as_ref().is_some_and(|tls| tls.own_chain == *chain);
            let kept = stored.filter(is_same).and_then(|stored| stored.secrets.key.clone());
            let field = if kept.is_some() { "tls.keystore" } else { "tls.key" };
            self.secrets.key = Some(
                kept.clone()
                    .filter(|_| change.is_none())
                    .ok_or_else(|| missing_secret(field, kept.is_some()))?,
            );
        }
        Ok(())
    }

    /// Describes the change, if there is one, that could send a stored secret to a different recipient.
    fn destination_change(&self, stored: &ConnectionConfig) -> Option<&'static str> {
        let trust = |config: &ConnectionConfig| {
            config.tls.as_ref().map(|tls| (tls.verification.clone(), tls.trusted.clone()))
        };
        let account = |config: &ConnectionConfig| {
            config.login.clone().map(|login| (login.mechanism, login.username, login.token_url))
        };
        if self.bootstrap.iter().any(|address| !stored.bootstrap.contains(address)) {
            Some("the address has changed")
        } else if trust(self) != trust(stored) {
            Some("whom Weir trusts at that address has changed")
        } else if self.login.is_some() && stored.login.is_some() && account(self) != account(stored) {
            Some("the login's mechanism, name or token endpoint has changed")
        } else {
            None
        }
    }

    pub(crate) fn add_security_notices(&self, notices: &mut Vec<Notice>) {
        if self.tls.as_ref().is_some_and(|tls| tls.verification == TlsVerification::None.as_str()) {
            notices.push(Notice::new(
                "tls_unverified",
                "The brokers' certificates are not checked, so anyone on the way could pose as them.",
            ));
        }
        let is_cleartext = |login: &SaslConfig| !login.mechanism.starts_with("SCRAM");
        if self.tls.is_none() && self.login.as_ref().is_some_and(is_cleartext) {
            notices.push(Notice::new(
                "login_unencrypted",
                "Without TLS, anyone on the way can read this login.",
            ));
        }
        if let Some(registry) = self.registry_config() {
            notices.extend(registry.security_notices(ServiceKind::SchemaRegistry));
        }
        let token_url = self.login.as_ref().and_then(|login| login.token_url.as_ref());
        if token_url.is_some_and(|url| !is_https(url)) {
            notices.push(Notice::new(
                "token_url_unencrypted",
                "The token endpoint is not https, so anyone on the way can read the client's secret.",
            ));
        }
    }
}
