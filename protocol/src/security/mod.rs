//! TLS and SASL: what a connection needs before it carries a request.

mod encrypted_keys;
mod jks;
mod keystores;
pub(crate) mod sasl;
mod scram;
pub(crate) mod tls;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
pub use keystores::{Der, KeyMaterial, subject_of};
pub use scram::{Scram, ScramHash};
pub use tls::{Identity, Tls, Verification};

#[derive(Default)]
pub struct Security {
    pub tls: Option<Tls>,
    pub login: Option<Login>,
    /// Why no connection can be made, as a clause. It is set when the credentials are beyond reach.
    pub unusable: Option<String>,
}

pub enum Login {
    Plain { username: String, password: String },
    Scram(Scram),
    Bearer { tokens: Arc<dyn TokenSource>, extensions: BTreeMap<String, String> },
}

/// Gives OAUTHBEARER its tokens, and renews them in time.
pub trait TokenSource: Send + Sync {
    /// The error is a clause.
    fn token(self: Arc<Self>) -> BoxFuture<'static, Result<String, String>>;
    /// A broker has refused this one.
    fn forget(&self, token: &str);
    /// Whom the tokens name.
    fn subject(&self) -> String;
}

impl Security {
    /// Who Kafka takes this client for, unless its brokers map names.
    pub fn principal(&self) -> String {
        let name = match &self.login {
            Some(Login::Plain { username, .. }) => username.clone(),
            Some(Login::Scram(scram)) => scram.username.clone(),
            Some(Login::Bearer { tokens, .. }) => tokens.subject(),
            None => self
                .tls
                .as_ref()
                .and_then(|tls| tls.own_subject.clone())
                .unwrap_or_else(|| "ANONYMOUS".into()),
        };
        format!("User:{name}")
    }
}
