//! How Weir reaches the HTTP services beside a Kafka cluster.

use std::collections::BTreeMap;

use crate::Secret;
use crate::connections::KeyFile;

/// The settings are the same for every service, but generated clients know each under a name of its own.
macro_rules! service_settings {
    ($(#[$doc:meta])* $name:ident, $example:tt) => {
        requests! {
            $(#[$doc])*
            #[derive(Default)]
            pub struct $name {
                #[cfg_attr(feature = "openapi", schema(examples($example)))]
                pub url: String,
                /// Without it, the password is sent as a bearer token. With `token_url`, it is the OAuth client's id.
                pub username: Option<String>,
                /// Left out, the stored one is kept, unless it would then go somewhere new. Empty, it is dropped.
                #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = Password))]
                pub password: Option<Secret>,
                /// Where the username and password are exchanged for a bearer token, as OAuth client credentials.
                pub token_url: Option<String>,
                /// The scope that is asked for at `token_url`.
                pub scope: Option<String>,
                /// Confluent Cloud's `logicalCluster` and `identityPoolId`, which are sent beside a token.
                pub extensions: Option<BTreeMap<String, String>>,
                /// Whom to trust, besides the system's authorities.
                pub truststore: Option<KeyFile>,
                /// For mutual TLS: Weir's own certificate, with its key unless `key` has that.
                pub keystore: Option<KeyFile>,
                /// A PEM key by itself.
                pub key: Option<KeyFile>,
                /// If it differs from the keystore's.
                #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = Password))]
                pub key_password: Option<Secret>,
            }
        }
    };
}

service_settings! {
    /// A Confluent-compatible schema registry.
    RegistrySettings, "https://registry.example.org"
}

service_settings! {
    /// The REST API of a Kafka Connect cluster.
    ConnectSettings, "https://connect.example.org:8083"
}

/// What the engine reads both as.
pub type ServiceSettings = RegistrySettings;

macro_rules! conversion {
    ($from:ident => $to:ident) => {
        impl From<$from> for $to {
            fn from(settings: $from) -> Self {
                Self {
                    url: settings.url,
                    username: settings.username,
                    password: settings.password,
                    token_url: settings.token_url,
                    scope: settings.scope,
                    extensions: settings.extensions,
                    truststore: settings.truststore,
                    keystore: settings.keystore,
                    key: settings.key,
                    key_password: settings.key_password,
                }
            }
        }
    };
}

conversion!(ConnectSettings => ServiceSettings);
conversion!(ServiceSettings => ConnectSettings);
