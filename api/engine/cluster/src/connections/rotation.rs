//! Reads a connection's settings again when the files that they name have changed. Errors are sentence fragments.

use std::path::Path;
use std::sync::Arc;

use weir_base::rotation::Rotating;
use weir_model::Notice;
use weir_model::connections::{Connection, KeyFile, ServiceSettings, TlsSettings};

use super::resolve::{only_keeps_stored, resolve_for, with_properties};
use super::resolve_service::resolve_service_for;
use super::{ConnectionConfig, ServiceConfig, ServiceEndpoint};

/// Why settings are being resolved.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    /// Someone has sent them, and must not get a stored secret sent to a server of their choice.
    Saving,
    /// They are those that were saved, and a file has changed. A new authority in it may have the stored secrets.
    Rotation,
}

/// How to read settings from weir.yaml again. It is no part of their value.
pub(super) struct Rereader<T>(Option<Arc<dyn Fn() -> Result<T, String> + Send + Sync>>);

impl<T> Default for Rereader<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Clone for Rereader<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Rereader<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Settings whose certificates and secrets may come from files.
pub trait FromFiles: Clone + Send + Sync + 'static {
    /// The settings with their files as they are now. Only what logs in and what is trusted may have changed.
    fn reread(&self) -> Result<Self, String>;

    /// If the files can't be used, it gives these settings, and adds a notice.
    fn with_current_files(self, mut notices: Vec<Notice>) -> (Self, Vec<Notice>) {
        let settings = self.reread().unwrap_or_else(|cause| {
            let message = format!(
                "The connection's files can't be used now: {cause}. Weir keeps using their previous \
                 contents."
            );
            notices.push(Notice::new("files_unusable", message));
            self
        });
        (settings, notices)
    }

    /// Builds something from the settings, and again whenever their files change. Another instance may lack the files,
    /// and then works with what was saved.
    fn rotating<T: 'static>(&self, build: fn(&Self) -> Result<T, String>) -> Result<Rotating<T>, String> {
        let settings = self.clone();
        Rotating::or_else(
            move || build(&settings.reread()?),
            |cause| {
                let built = build(self)?;
                tracing::warn!(
                    cause,
                    "a connection's files can't be used, so Weir uses what they held before"
                );
                Ok(built)
            },
        )
    }
}

impl ConnectionConfig {
    pub fn reread_by(self, read: impl Fn() -> Result<Self, String> + Send + Sync + 'static) -> Self {
        Self { rereader: Rereader(Some(Arc::new(read))), ..self }
    }

    /// What decides where its secrets go, apart from the brokers' addresses and authorities.
    fn destination(&self) -> impl PartialEq {
        (
            self.tls.as_ref().map(|tls| &tls.verification),
            self.login.as_ref().map(|login| (&login.mechanism, &login.token_url, &login.aws)),
            self.registry.as_ref().map(ServiceEndpoint::destination),
        )
    }
}

impl ServiceEndpoint {
    fn destination(&self) -> (&String, &Option<String>) {
        (&self.url, &self.token_url)
    }
}

impl FromFiles for ConnectionConfig {
    fn reread(&self) -> Result<Self, String> {
        let mut fresh = match (&self.rereader.0, &self.secrets.written) {
            (Some(read), _) => read()?,
            (None, Some(written)) => {
                resolve_for(Occasion::Rotation, written.clone(), Path::new(""), Some(self))?.0
            }
            (None, None) => return Ok(self.clone()),
        };
        if fresh.destination() != self.destination()
            || !fresh.bootstrap.iter().any(|address| self.bootstrap.contains(address))
        {
            return Err(ELSEWHERE.into());
        }
        fresh.bootstrap = self.bootstrap.clone();
        fresh.secrets.written = self.secrets.written.clone();
        Ok(Self { rereader: self.rereader.clone(), ..fresh })
    }
}

impl ServiceConfig {
    pub fn reread_by(self, read: impl Fn() -> Result<Self, String> + Send + Sync + 'static) -> Self {
        Self { rereader: Rereader(Some(Arc::new(read))), ..self }
    }
}

impl FromFiles for ServiceConfig {
    fn reread(&self) -> Result<Self, String> {
        let mut fresh = match (&self.rereader.0, &self.secrets.written) {
            (Some(read), _) => read()?,
            (None, Some(written)) => {
                resolve_service_for(Occasion::Rotation, written.clone(), Path::new(""), Some(self))?
            }
            (None, None) => return Ok(self.clone()),
        };
        if fresh.endpoint.destination() != self.endpoint.destination() {
            return Err(ELSEWHERE.into());
        }
        fresh.secrets.written = self.secrets.written.clone();
        Ok(Self { rereader: self.rereader.clone(), ..fresh })
    }
}

const ELSEWHERE: &str = "they now name another address, protocol or kind of login. To apply that, restart \
                         Weir or save the connection again";

/// What to store of settings that were saved through the API: all of them if they name a file, and otherwise nothing.
/// A file that they only ask to keep is still followed.
pub(super) fn connection_to_follow(
    mut written: Connection,
    before: Option<&Connection>,
) -> Option<Connection> {
    let registry_before = before.and_then(|before| before.schema_registry.clone());
    let mut before = before.and_then(flattened).unwrap_or_default();
    let registry_before = registry_before.or(before.schema_registry.take());
    written.schema_registry = written.schema_registry.map(|registry| keep_service(registry, registry_before));
    if written.properties.is_some() || written.properties_file.is_some() {
        // Properties name their own files. One that is there now is followed, and a stored copy never stands in for it.
        before = flattened(&written)?;
        let named = before.tls.iter().flat_map(|tls| [&tls.truststore, &tls.keystore, &tls.key]);
        let own =
            written.tls.iter_mut().flat_map(|tls| [&mut tls.truststore, &mut tls.keystore, &mut tls.key]);
        own.zip(named).for_each(|(own, named)| give_way(own, named));
        keytab_of(&mut written)
            .zip(keytab_of(&mut before))
            .into_iter()
            .for_each(|(own, named)| give_way(own, named));
    } else {
        if let (Some(tls), Some(before)) = (&mut written.tls, before.tls.take()) {
            keep_following(tls, before);
        }
        if let (Some(keytab), Some(before)) = (keytab_of(&mut written), keytab_of(&mut before)) {
            keep_file(keytab, before.take());
        }
    }
    let mut whole = flattened(&written)?;
    let registry = written.schema_registry.as_ref().or(whole.schema_registry.as_ref());
    let names_file = written.properties_file.is_some()
        || registry.is_some_and(|registry| has_file(&files_of(registry)))
        || whole.tls.as_ref().is_some_and(has_file)
        || keytab_of(&mut whole).is_some_and(|keytab| is_file(keytab));
    names_file.then_some(written)
}

/// Likewise for a service.
pub(super) fn service_to_follow(
    written: ServiceSettings,
    before: Option<&ServiceSettings>,
) -> Option<ServiceSettings> {
    Some(keep_service(written, before.cloned())).filter(|written| has_file(&files_of(written)))
}

impl ConnectionConfig {
    /// Whether saving these settings over `stored` changes nothing, although they were written in another way.
    pub(super) fn repeats(&self, stored: &Self) -> bool {
        let followed = |config: &Self| {
            let written = config.secrets.written.as_ref()?;
            let mut whole = flattened(written)?;
            let keytab = keytab_of(&mut whole).and_then(Option::take).and_then(|keytab| keytab.file);
            let registry = written.schema_registry.as_ref().or(whole.schema_registry.as_ref());
            let registry = followed_files(registry.map(files_of).unwrap_or_default());
            Some((
                written.properties_file.clone(),
                keytab,
                registry,
                followed_files(whole.tls.unwrap_or_default()),
            ))
        };
        let mut as_before = self.clone();
        as_before.secrets.written = stored.secrets.written.clone();
        as_before == *stored && followed(self) == followed(stored)
    }
}

impl ServiceConfig {
    /// As [`ConnectionConfig::repeats`].
    pub(super) fn repeats(&self, stored: &Self) -> bool {
        let followed = |config: &Self| config.secrets.written.as_ref().map(files_of).map(followed_files);
        self.endpoint == stored.endpoint
            && self.has_same_secrets(stored)
            && followed(self) == followed(stored)
    }
}

/// The settings with their properties read into their fields.
fn flattened(connection: &Connection) -> Option<Connection> {
    with_properties(connection.clone(), Path::new(""), &mut Vec::new()).ok()
}

fn followed_files(tls: TlsSettings) -> impl PartialEq {
    (
        [tls.truststore, tls.keystore, tls.key].map(|file| file.filter(|it| it.file.is_some())),
        tls.key_password,
    )
}

fn keep_service(written: ServiceSettings, before: Option<ServiceSettings>) -> ServiceSettings {
    let mut files = files_of(&written);
    keep_following(&mut files, before.as_ref().map(files_of).unwrap_or_default());
    let TlsSettings { truststore, keystore, key, key_password, .. } = files;
    ServiceSettings { truststore, keystore, key, key_password, ..written }
}

fn keep_following(tls: &mut TlsSettings, before: TlsSettings) {
    keep_file(&mut tls.truststore, before.truststore);
    // A certificate and its key change together.
    if tls.key.is_none() && keep_file(&mut tls.keystore, before.keystore) {
        (tls.key, tls.key_password) = (before.key, before.key_password);
    }
}

fn keep_file(file: &mut Option<KeyFile>, before: Option<KeyFile>) -> bool {
    let is_kept = file.as_ref().is_some_and(only_keeps_stored) && is_file(&before);
    if is_kept {
        *file = before;
    }
    is_kept
}

fn give_way(file: &mut Option<KeyFile>, named: &Option<KeyFile>) {
    file.take_if(|file| only_keeps_stored(file) && is_file(named));
}

fn keytab_of(connection: &mut Connection) -> Option<&mut Option<KeyFile>> {
    Some(&mut connection.sasl.as_mut()?.kerberos.as_mut()?.keytab)
}

fn files_of(service: &ServiceSettings) -> TlsSettings {
    let ServiceSettings { truststore, keystore, key, key_password, .. } = service.clone();
    TlsSettings { verification: None, truststore, keystore, key, key_password }
}

fn has_file(tls: &TlsSettings) -> bool {
    [&tls.truststore, &tls.keystore, &tls.key].into_iter().any(is_file)
}

fn is_file(file: &Option<KeyFile>) -> bool {
    file.as_ref().is_some_and(|file| file.file.is_some())
}
