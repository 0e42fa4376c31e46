//! Turns connection settings as a user wrote them into a `ConnectionConfig`. It reads files, so it blocks.

use std::path::Path;

use weir_base::files;
use weir_base::web::is_https;
use weir_model::connections::{
    AwsSettings, Connection, KerberosSettings, KeyFile, SaslSettings, TlsSettings, TlsVerification,
};
use weir_model::{Notice, Secret};
use weir_protocol::Address;

use super::key_files::{TlsMaterial, read_tls_files};
use super::resolve_service::{give_again, resolve_service_for};
use super::rotation::{Occasion, Rereader, connection_to_follow};
use super::{ConnectionConfig, SaslConfig, Secrets, ServiceKind, TlsConfig, properties};

const MAX_BOOTSTRAP_ADDRESSES: usize = 100;

/// Relative paths start from `folder`. The error is a sentence fragment that starts with the field's name.
pub fn resolve(written: Connection, folder: &Path) -> Result<(ConnectionConfig, Vec<Notice>), String> {
    resolve_for(Occasion::Saving, written, folder, None)
}

/// For settings that are to be stored. What `written` leaves out comes from the `stored` config, where that is safe.
pub(crate) fn resolve_with_stored(
    written: Connection,
    stored: Option<&ConnectionConfig>,
) -> Result<(ConnectionConfig, Vec<Notice>), String> {
    let (mut config, mut notices) = resolve_for(Occasion::Saving, written.clone(), Path::new(""), stored)?;
    let before = stored.and_then(|stored| stored.secrets.written.as_ref());
    if let (None, Some(file)) =
        (&written.properties_file, before.and_then(|before| before.properties_file.as_ref()))
    {
        let message =
            format!("These settings replace {file}, so a new password in that file will not be read.");
        notices.push(Notice::new("properties_file_dropped", message));
    }
    config.secrets.written = connection_to_follow(written, before);
    Ok((stored.filter(|stored| config.repeats(stored)).cloned().unwrap_or(config), notices))
}

pub(super) fn resolve_for(
    occasion: Occasion,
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
    let login = sasl.map(|sasl| SaslConfig::resolve(sasl, folder)).transpose();
    let (login, of_login) = login.map_err(|cause| format!("sasl.{cause}"))?.unzip();
    let stored_registry = stored.and_then(ConnectionConfig::registry_config);
    let resolved = match schema_registry {
        Some(written) => resolve_service_for(occasion, written, folder, stored_registry.as_ref()).map(Some),
        None => Ok(in_properties.and_then(|written| {
            resolve_service_for(occasion, written, folder, stored_registry.as_ref())
                .map_err(|cause| notices.push(properties::registry_not_used(&cause)))
                .ok()
        })),
    };
    let registry = resolved.map_err(|cause| format!("schema_registry.{cause}"))?;
    let (registry, of_registry) = registry.map(|registry| (registry.endpoint, registry.secrets)).unzip();
    let of_registry = of_registry.unwrap_or_default();
    let secrets = Secrets {
        key: key.flatten(),
        registry_password: of_registry.password,
        registry_key: of_registry.key,
        ..of_login.unwrap_or_default()
    };
    let mut config =
        ConnectionConfig { bootstrap, tls, login, registry, secrets, rereader: Rereader::default() };
    config.reuse_stored_secrets(occasion, stored)?;
    config.security().map_err(|cause| format!("tls: {cause}"))?;
    config.add_security_notices(&mut notices);
    Ok((config, notices))
}

pub(super) fn with_properties(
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
        (Some(_), Some(_)) => {
            return Err("properties: give either properties or properties_file, not both".into());
        }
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
        aws: merged(explicit.aws, base.aws, |explicit, base| AwsSettings {
            region: explicit.region.or(base.region),
            profile: explicit.profile.or(base.profile),
            role_arn: explicit.role_arn.or(base.role_arn),
            role_session_name: explicit.role_session_name.or(base.role_session_name),
            external_id: explicit.external_id.or(base.external_id),
            sts_region: explicit.sts_region.or(base.sts_region),
        }),
        kerberos: merged(explicit.kerberos, base.kerberos, |explicit, base| KerberosSettings {
            ticket_cache: explicit
                .ticket_cache
                .clone()
                .or(base.ticket_cache.filter(|_| explicit.keytab.is_none())),
            keytab: file(explicit.keytab, base.keytab.filter(|_| explicit.ticket_cache.is_none())),
            service_name: explicit.service_name.or(base.service_name),
        }),
    });
    Ok(Connection {
        bootstrap: written.bootstrap.or(base.bootstrap),
        tls,
        sasl,
        schema_registry: base.schema_registry,
        ..Connection::default()
    })
}

pub(super) fn only_keeps_stored(file: &KeyFile) -> bool {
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

impl ConnectionConfig {
    fn reuse_stored_secrets(
        &mut self,
        occasion: Occasion,
        stored: Option<&ConnectionConfig>,
    ) -> Result<(), String> {
        let change = stored.and_then(|stored| self.destination_change(occasion, stored));
        let kept = stored.map(|stored| stored.secrets.clone()).unwrap_or_default();
        if self.login.as_ref().is_some_and(SaslConfig::needs_password) && self.secrets.password.is_none() {
            self.secrets.password = Some(reused("sasl.password", kept.password, change)?);
        }
        if self.login.as_ref().is_some_and(SaslConfig::needs_keytab) && self.secrets.keytab.is_none() {
            self.secrets.keytab = Some(reused("sasl.kerberos.keytab", kept.keytab, change)?);
        }
        let chain_of = |config: &ConnectionConfig| config.tls.as_ref().map(|tls| tls.own_chain.clone());
        if chain_of(self).is_some_and(|chain| !chain.is_empty()) && self.secrets.key.is_none() {
            let key = kept.key.filter(|_| stored.and_then(chain_of) == chain_of(self));
            self.secrets.key =
                Some(reused(if key.is_some() { "tls.keystore" } else { "tls.key" }, key, change)?);
        }
        Ok(())
    }

    /// Describes the change, if there is one, that could send a stored secret to a different recipient.
    fn destination_change(&self, occasion: Occasion, stored: &ConnectionConfig) -> Option<&'static str> {
        let trust = |config: &ConnectionConfig| {
            config.tls.as_ref().map(|tls| {
                (tls.verification.clone(), (occasion == Occasion::Saving).then(|| tls.trusted.clone()))
            })
        };
        let account = |config: &ConnectionConfig| {
            config.login.clone().map(|login| (login.mechanism, login.username, login.token_url, login.aws))
        };
        if self.bootstrap.iter().any(|address| !stored.bootstrap.contains(address)) {
            Some("the address has changed")
        } else if trust(self) != trust(stored) {
            Some("the TLS trust settings have changed")
        } else if self.login.is_some() && stored.login.is_some() && account(self) != account(stored) {
            Some("the SASL mechanism, user name or token endpoint has changed")
        } else {
            None
        }
    }

    pub(crate) fn add_security_notices(&self, notices: &mut Vec<Notice>) {
        if self.tls.as_ref().is_some_and(|tls| tls.verification == TlsVerification::None.as_str()) {
            notices.push(Notice::new(
                "tls_unverified",
                "The brokers' certificates are not checked, so anyone on the network path could \
                 impersonate the brokers.",
            ));
        }
        if self.tls.is_none() && self.login.as_ref().is_some_and(SaslConfig::is_readable_without_tls) {
            notices.push(Notice::new(
                "login_unencrypted",
                "Without TLS, anyone on the network path can read these credentials.",
            ));
        }
        if let Some(registry) = self.registry_config() {
            notices.extend(registry.security_notices(ServiceKind::SchemaRegistry));
        }
        let token_url = self.login.as_ref().and_then(|login| login.token_url.as_ref());
        if token_url.is_some_and(|url| !is_https(url)) {
            notices.push(Notice::new(
                "token_url_unencrypted",
                "The token endpoint is not https, so anyone on the network path can read the client's \
                 secret.",
            ));
        }
    }
}

fn reused<T>(field: &str, stored: Option<T>, change: Option<&str>) -> Result<T, String> {
    match (stored, change) {
        (None, _) => Err(format!("{field}: it is needed")),
        (Some(_), Some(change)) => Err(give_again(field, change)),
        (Some(secret), None) => Ok(secret),
    }
}
