//! Kafka's own users: their SCRAM credentials and their quotas.

use std::collections::BTreeMap;

#[cfg(feature = "openapi")]
use crate::acls::Acl;
use crate::acls::OpenAcl;
use crate::amounts::{self, AmountError};
use crate::{Notice, Open, Secret};

/// In place of a name: everyone who has no quota of their own.
pub const DEFAULT_ENTITY: &str = "<default>";
pub const QUOTA_KEYS: [&str; 5] = [
    "producer_byte_rate",
    "consumer_byte_rate",
    "request_percentage",
    "controller_mutation_rate",
    "connection_creation_rate",
];

words! {
    /// How a password is kept and proved.
    ScramMechanism {
        Sha256 = "SCRAM-SHA-256",
        Sha512 = "SCRAM-SHA-512",
    }
}

shapes! {
    /// Someone whom a credential, a quota or an ACL names.
    pub struct Principal {
        #[cfg_attr(feature = "openapi", schema(examples("User:billing")))]
        pub name: String,
        /// Null when they can't be read, as for the next two.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<Vec<ScramMechanism>>))]
        pub credentials: Option<Vec<Open<ScramMechanism>>>,
        pub quota_count: Option<i64>,
        pub acl_count: Option<i64>,
    }

    /// All that a cluster has on one principal. What can't be read is null, with a notice.
    pub struct PrincipalDetail {
        pub name: String,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<Vec<ScramMechanism>>))]
        pub credentials: Option<Vec<Open<ScramMechanism>>>,
        /// Its own, and those of the default user.
        pub quotas: Option<Vec<Quota>>,
        /// The first 2,000 of its own and those for everyone.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<Vec<Acl>>))]
        pub acls: Option<Vec<OpenAcl>>,
        pub notices: Vec<Notice>,
    }

    /// Limits for a user, a client id, the two together, or an address. Each holds on each broker.
    pub struct Quota {
        pub entity: QuotaEntity,
        pub limits: BTreeMap<String, f64>,
    }

    /// The limit that holds for a client.
    pub struct AppliedLimit {
        #[cfg_attr(feature = "openapi", schema(examples("producer_byte_rate")))]
        pub key: String,
        pub value: f64,
        /// The quota that it comes from.
        pub entity: QuotaEntity,
    }

    /// What limits a client. A key that is not listed has no limit.
    pub struct QuotaCheck {
        pub limits: Vec<AppliedLimit>,
        /// With `principals_hidden`, a quota that the caller may not see could hold instead.
        pub notices: Vec<crate::Notice>,
    }
}

requests! {
    /// Whom a quota is for. A name may be `<default>`.
    #[derive(Default, Eq, PartialOrd, Ord)]
    pub struct QuotaEntity {
        /// Without `User:`.
        pub user: Option<String>,
        pub client_id: Option<String>,
        /// It goes with neither of the others.
        pub ip: Option<String>,
    }

    /// Limits to set and to remove.
    pub struct QuotaChange {
        pub entity: QuotaEntity,
        pub set: Option<BTreeMap<String, f64>>,
        pub remove: Option<Vec<String>>,
    }

    /// Creates a user, changes a password, or deletes a user.
    pub struct CredentialChange {
        /// Without `User:`.
        pub user: String,
        /// By default, those that the user has, and for a new user SCRAM-SHA-512.
        #[cfg_attr(feature = "openapi", schema(inline))]
        pub mechanism: Option<ScramMechanism>,
        /// Give this or `delete`.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = Password))]
        pub password: Option<Secret>,
        pub delete: Option<bool>,
    }
}

queries! {
    pub struct Client {
        /// With or without `User:`. A client that does not sign in is `ANONYMOUS`.
        pub user: Option<String>,
        /// What it calls itself.
        pub client_id: Option<String>,
        /// Where it connects from.
        pub ip: Option<String>,
    }
}

impl std::fmt::Display for QuotaEntity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts = [("user", &self.user), ("client", &self.client_id), ("address", &self.ip)];
        let parts = parts.iter().filter_map(|(kind, name)| Some(format!("{kind} {}", name.as_ref()?)));
        f.write_str(&Vec::from_iter(parts).join(" with "))
    }
}

/// A limit as people write it, such as `5 MiB` for a rate of bytes.
pub fn limit(key: &str, written: &str) -> Result<f64, String> {
    let amount = written.trim().trim_end_matches("/s");
    let value = match amounts::number(amount) {
        Err(_) if key.ends_with("byte_rate") => amounts::size(amount).map(|bytes| bytes as f64),
        value => value,
    };
    match value {
        Ok(value) if value > 0.0 => Ok(value),
        Err(error @ AmountError::AmbiguousComma) => Err(format!("{key}: \"{amount}\" is not {error}")),
        _ => Err(format!("{key} must be a number above 0, or for bytes a size such as 5 MiB")),
    }
}

page_schema!(PrincipalPage, Principal);
page_schema!(QuotaPage, Quota);
