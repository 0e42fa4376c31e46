//! The settings of a Kerberos login. Errors are sentence fragments that start with the field's name.

use std::path::Path;

use serde::{Deserialize, Serialize};
use weir_model::connections::{KerberosSettings, KeyFile};
use weir_protocol::{Kerberos, TicketSource};

use super::key_files::bytes_of;
use super::login::given;

const DEFAULT_SERVICE_NAME: &str = "kafka";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct KerberosConfig {
    service_name: String,
    pub has_keytab: bool,
    ticket_cache: Option<String>,
}

impl KerberosConfig {
    /// Also gives the keytab, unless there is none or the stored one is to be kept.
    pub fn resolve(written: KerberosSettings, folder: &Path) -> Result<(Self, Option<Vec<u8>>), String> {
        let KerberosSettings { keytab, ticket_cache, service_name } = written;
        let service_name = given(service_name).unwrap_or_else(|| DEFAULT_SERVICE_NAME.into());
        if service_name.contains(['/', '@']) {
            return Err(
                "service_name: give only the first part of the brokers' principals, such as kafka".into()
            );
        }
        // A name with a colon has its kind of cache before that.
        let ticket_cache = given(ticket_cache)
            .map(|name| if name.contains(':') { name } else { folder.join(name).display().to_string() });
        if keytab.is_some() && ticket_cache.is_some() {
            return Err("keytab: give either keytab or ticket_cache, not both".into());
        }
        let content = keytab.as_ref().map(|file| bytes_of(file, folder)).transpose();
        let content = content.map_err(|cause| format!("keytab: {cause}"))?.flatten();
        if content.as_deref().is_some_and(|bytes| !matches!(bytes, [5, 1 | 2, _, ..])) {
            return Err(
                "keytab: the file is not a keytab with a key in it, such as ktutil, kadmin and ktpass write"
                    .into(),
            );
        }
        Ok((Self { service_name, has_keytab: keytab.is_some(), ticket_cache }, content))
    }

    pub fn present(&self) -> KerberosSettings {
        KerberosSettings {
            keytab: self
                .has_keytab
                .then(|| KeyFile { stored: Some("a keytab".into()), ..KeyFile::default() }),
            ticket_cache: self.ticket_cache.clone(),
            service_name: Some(self.service_name.clone()),
        }
    }

    /// The settings in words, for the audit.
    pub fn described(&self) -> String {
        let source = match &self.ticket_cache {
            _ if self.has_keytab => "a keytab".to_owned(),
            Some(name) => format!("the ticket cache {name}"),
            None => "the default ticket cache".to_owned(),
        };
        format!("to the service {} with {source}", self.service_name)
    }

    pub fn login(&self, principal: Option<String>, keytab: Option<Vec<u8>>) -> Kerberos {
        let source = match self.has_keytab {
            true => TicketSource::Keytab {
                principal: principal.unwrap_or_default(),
                keytab: keytab.unwrap_or_default(),
            },
            false => TicketSource::Cache { principal, name: self.ticket_cache.clone() },
        };
        Kerberos::new(source, self.service_name.clone())
    }
}
