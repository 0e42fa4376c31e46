//! TLS and SASL: what a connection needs before it carries a request.

mod encrypted_keys;
mod jks;
mod kerberos;
mod keystores;
pub(crate) mod sasl;
mod scram;
pub(crate) mod tls;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
pub use kerberos::Kerberos;
pub use keystores::{Der, KeyMaterial, subject_of};
pub use scram::{Scram, ScramHash};
pub use tls::{Identity, Tls, Verification};
pub use weir_kerberos::TicketSource;

/// Asked for each new connection, so that certificates and passwords can be replaced while a client runs.
pub type SecuritySource = Arc<dyn Fn() -> Arc<Security> + Send + Sync>;

#[derive(Default)]
pub struct Security {
    pub tls: Option<Tls>,
    pub login: Option<Login>,
    /// Why no connection can be made, as a phrase for a message. Set when the credentials are unavailable.
    pub unusable: Option<String>,
}

pub enum Login {
    Plain {
        username: String,
        password: String,
    },
    Scram(Scram),
    Bearer {
        tokens: Arc<dyn TokenSource>,
        extensions: BTreeMap<String, String>,
    },
    /// Its token is the signed request, in JSON.
    AwsMskIam(Arc<dyn TokenSource>),
    Kerberos(Kerberos),
}

/// Gives a login its tokens, and renews them in time.
pub trait TokenSource: Send + Sync {
    /// A token for the broker on that host. The error is a phrase to put inside a sentence.
    fn token(self: Arc<Self>, host: &str) -> BoxFuture<'static, Result<String, String>>;
    /// Reports that a broker has refused this token.
    fn forget(&self, token: &str);
    /// The principal that the tokens name.
    fn subject(&self) -> String;
}

impl Security {
    /// For settings that never change.
    pub fn fixed(self) -> SecuritySource {
        let security = Arc::new(self);
        Arc::new(move || security.clone())
    }

    /// This client's Kafka principal, unless the brokers have principal mapping rules.
    pub fn principal(&self) -> String {
        let name = match &self.login {
            Some(Login::Plain { username, .. }) => username.clone(),
            Some(Login::Scram(scram)) => scram.username.clone(),
            Some(Login::Bearer { tokens, .. } | Login::AwsMskIam(tokens)) => tokens.subject(),
            Some(Login::Kerberos(kerberos)) => kerberos.short_name(),
            None => self
                .tls
                .as_ref()
                .and_then(|tls| tls.own_subject.clone())
                .unwrap_or_else(|| "ANONYMOUS".into()),
        };
        format!("User:{name}")
    }
}
