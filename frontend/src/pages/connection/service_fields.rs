//! The login and the TLS files of an HTTP service beside Kafka: the schema registry, or a Connect cluster.

use std::collections::BTreeMap;

use leptos::prelude::*;
use weir_model::Secret;
use weir_model::connections::ServiceSettings;

use super::upload::Upload;
use crate::components::form::{self, Checked, Field};
use crate::components::{keyed, when};

const LOGICAL_CLUSTER: &str = "logicalCluster";
const IDENTITY_POOL: &str = "identityPoolId";
const LOGINS: [(&str, &str); 4] = [
    ("none", "None"),
    ("basic", "A user name and password"),
    ("token", "A bearer token"),
    ("oauth", "OAuth client credentials"),
];
/// An answer does not say whether a bearer token is stored.
const UNCHANGED_LOGIN: (&str, &str) = ("unchanged", "Unchanged (none, or a stored bearer token)");

/// Each label names its service, because the brokers' fields are on the same page.
macro_rules! service_fields {
    ($service:literal, $stored:expr) => {{
        let stored: ServiceSettings = $stored;
        let extension = |name: &str| {
            stored.extensions.as_ref().and_then(|all| all.get(name).cloned()).unwrap_or_default()
        };
        let login = login_of(&stored);
        ServiceFields {
            login: Field::new(concat!($service, " authentication"), login),
            may_stay_unchanged: login == UNCHANGED_LOGIN.0,
            is_stored: !stored.url.is_empty(),
            logical_cluster: Field::new(concat!($service, " logical cluster"), extension(LOGICAL_CLUSTER)),
            identity_pool: Field::new(concat!($service, " identity pool"), extension(IDENTITY_POOL)),
            username: Field::new(concat!($service, " user"), stored.username.unwrap_or_default()),
            secret: Field::new(concat!($service, " secret"), ""),
            token_url: Field::new(concat!($service, " token endpoint"), stored.token_url.unwrap_or_default()),
            scope: Field::new(concat!($service, " scope"), stored.scope.unwrap_or_default()),
            truststore: Upload::new(
                concat!($service, " certificate authority"),
                concat!($service, " truststore password"),
                stored.truststore,
            ),
            mutual_tls: Field::new(
                concat!($service, " mutual TLS"),
                if stored.keystore.is_some() { "on" } else { "" },
            ),
            keystore: Upload::new(
                concat!($service, " client certificate"),
                concat!($service, " keystore password"),
                stored.keystore,
            ),
            key: Upload::new(concat!($service, " client key"), concat!($service, " key password"), None),
        }
    }};
}

#[derive(Clone, Copy)]
pub struct ServiceFields {
    login: Field,
    may_stay_unchanged: bool,
    is_stored: bool,
    username: Field,
    secret: Field,
    token_url: Field,
    scope: Field,
    logical_cluster: Field,
    identity_pool: Field,
    truststore: Upload,
    mutual_tls: Field,
    keystore: Upload,
    key: Upload,
}

fn login_of(stored: &ServiceSettings) -> &'static str {
    if stored.token_url.is_some() {
        "oauth"
    } else if stored.username.is_some() {
        "basic"
    } else if stored.extensions.is_some() {
        "token"
    } else if stored.url.is_empty() {
        "none"
    } else {
        UNCHANGED_LOGIN.0
    }
}

impl ServiceFields {
    pub fn of_registry(settings: ServiceSettings) -> Self {
        service_fields!("Registry", settings)
    }

    pub fn of_connect(settings: ServiceSettings) -> Self {
        service_fields!("Connect", settings)
    }

    pub fn view(self) -> AnyView {
        let logins = self.may_stay_unchanged.then_some(UNCHANGED_LOGIN).into_iter().chain(LOGINS);
        let own_certificate = move || {
            (
                self.keystore.view("PEM, PKCS12 or JKS."),
                self.key.view("Needed only if the PEM certificate file does not contain the private key."),
            )
                .into_any()
        };
        (
            self.login.choice(logins),
            keyed(move || Some(self.login.text()), move |login: String| self.login_fields(&login)),
            self.truststore
                .view("Needed only for a private certificate authority. Use a PEM, PKCS12 or JKS file."),
            self.mutual_tls.choice([("", "Off"), ("on", "On")]),
            when(move || self.mutual_tls.is("on"), own_certificate),
        )
            .into_any()
    }

    fn login_fields(self, login: &str) -> AnyView {
        let secret = |meaning: &str| {
            let keeping = if self.is_stored { " Leave it empty to keep the stored one." } else { "" };
            self.secret.password("new-password", &format!("{meaning}{keeping}"))
        };
        let extensions = || {
            let hint = "Only for Confluent Cloud.";
            form::row([self.logical_cluster.input(hint), self.identity_pool.input(hint)])
        };
        match login {
            "basic" => form::row([self.username.input(""), secret("The password.")]),
            "token" => (secret("The bearer token."), extensions()).into_any(),
            "oauth" => (
                form::row([self.username.input("The client's id."), secret("The client's secret.")]),
                form::row([self.token_url.input(""), self.scope.input("Optional.")]),
                extensions(),
            )
                .into_any(),
            _ => ().into_any(),
        }
    }

    /// Fields that the chosen login does not have are left out.
    pub fn read(self, url: String) -> Checked<ServiceSettings> {
        self.check()?;
        let login = self.login.text();
        let given = |field: Field, logins: &[&str]| {
            Some(field.text()).filter(|text| !text.is_empty() && logins.contains(&login.as_str()))
        };
        let extensions: BTreeMap<_, _> =
            [(LOGICAL_CLUSTER, self.logical_cluster), (IDENTITY_POOL, self.identity_pool)]
                .into_iter()
                .filter_map(|(name, field)| Some((name.to_owned(), given(field, &["token", "oauth"])?)))
                .collect();
        let has_mutual_tls = self.mutual_tls.is("on");
        Ok(ServiceSettings {
            url,
            username: given(self.username, &["basic", "oauth"]),
            password: match login.as_str() {
                // An empty password drops the stored one.
                "none" => Some(Secret(String::new())),
                "unchanged" => None,
                _ => self.secret.secret(),
            },
            token_url: given(self.token_url, &["oauth"]),
            scope: given(self.scope, &["oauth"]),
            extensions: Some(extensions),
            truststore: self.truststore.read(),
            keystore: self.keystore.read().filter(|_| has_mutual_tls),
            key: self.key.read().filter(|_| has_mutual_tls),
            key_password: self.key.password.secret().filter(|_| has_mutual_tls),
        })
    }

    /// Without these, the server would take the secret for another kind of login than the chosen one.
    fn check(self) -> Checked<()> {
        if self.login.is("basic") || self.login.is("oauth") {
            self.username.filled()?;
        }
        if self.login.is("oauth") {
            self.token_url.filled()?;
        }
        if self.mutual_tls.is("on") && self.keystore.read().is_none() {
            return Err(self.mutual_tls.fault("choose a client certificate, or turn it off"));
        }
        Ok(())
    }
}
