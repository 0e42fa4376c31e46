//! Puts back the secrets that an edit left as they were shown, unless they would then be sent somewhere new.

use std::collections::{BTreeMap, BTreeSet};

use weir_base::wording::listed;
use weir_model::decoding::MASK;

use super::names::names_a_destination;
use crate::configuration::{CLASS, Config};

/// Connect passes the settings under these to a converter or a client of their own, and to nothing else.
const COMPONENTS: [&str; 6] = [
    "key.converter",
    "value.converter",
    "header.converter",
    "consumer.override",
    "producer.override",
    "admin.override",
];

pub struct FilledConfig {
    /// In clear, without the settings in `missing`.
    pub config: Config,
    /// The settings whose secrets must be given again, each with a sentence on why.
    pub missing: BTreeMap<String, String>,
}

/// `current` is the connector's configuration in clear, and `shown` is the same as Weir shows it.
pub fn fill_in_kept_secrets(requested: &Config, current: &Config, shown: &Config) -> FilledConfig {
    let mut config = requested.clone();
    let mut missing = BTreeMap::new();
    let mut kept = Vec::new();
    for (name, value) in requested.iter().filter(|(_, value)| value.contains(MASK)) {
        match current.get(name).filter(|_| shown.get(name) == Some(value)) {
            Some(secret) => {
                config.insert(name.clone(), secret.clone());
                kept.push(name);
            }
            None => {
                let why = format!(
                    "Enter the secret in place of {MASK}. Weir keeps an existing secret only if its setting \
                     is unchanged."
                );
                missing.insert(name.clone(), why);
            }
        }
    }
    let names = BTreeSet::from_iter(current.keys().chain(config.keys()));
    let redirecting = Vec::from_iter(names.into_iter().filter(|name| {
        let values = [current.get(*name), config.get(*name)];
        values[0] != values[1] && redirects(name, values.into_iter().flatten())
    }));
    for name in kept {
        let causes = redirecting
            .iter()
            .filter(|changed| **changed == CLASS || component_of(changed) == component_of(name));
        let causes = listed(causes);
        if !causes.is_empty() {
            let why =
                format!("Enter this secret again, since the change to {causes} could send it somewhere new.");
            missing.insert(name.clone(), why);
        }
    }
    config.retain(|name, _| !missing.contains_key(name));
    FilledConfig { config, missing }
}

/// The converter, client or transformation that a setting belongs to. It is empty for the connector's own.
fn component_of(name: &str) -> &str {
    if let Some(component) = COMPONENTS.iter().find(|component| name.starts_with(**component)) {
        return component;
    }
    let alias_end = name.match_indices('.').nth(1).map(|(index, _)| index);
    alias_end
        .filter(|_| name.starts_with("transforms.") || name.starts_with("predicates."))
        .map_or("", |end| &name[..end])
}

fn redirects<'a>(name: &str, mut values: impl Iterator<Item = &'a String>) -> bool {
    let component = component_of(name);
    let chooses_class = !component.is_empty() && matches!(&name[component.len()..], "" | ".type");
    chooses_class || names_a_destination(name) || values.any(|value| looks_like_an_address(value))
}

fn looks_like_an_address(value: &str) -> bool {
    let is_address = |word: &str| {
        let has_port = word
            .rsplit_once(':')
            .is_some_and(|(host, port)| host.contains(char::is_alphabetic) && port.parse::<u16>().is_ok());
        has_port || word.parse::<std::net::IpAddr>().is_ok() || word.parse::<std::net::SocketAddr>().is_ok()
    };
    value.contains("://") || value.split([',', ';', ' ']).any(is_address)
}

#[cfg(test)]
mod tests {
    use super::super::PasswordSettings;
    use super::*;
    use crate::configuration::config_of;

    const REGISTRY_LOGIN: &str = "value.converter.basic.auth.user.info";

    fn current() -> Config {
        config_of(&[
            (CLASS, "JdbcSink"),
            ("connection.url", "jdbc:postgresql://db/shop?sslpassword=one"),
            ("connection.password", "two"),
            (REGISTRY_LOGIN, "app:three"),
        ])
    }

    fn edited(edits: &[(&str, &str)]) -> FilledConfig {
        let shown = PasswordSettings::Declared(BTreeSet::new()).shown(&current());
        let mut requested = shown.clone();
        requested.extend(config_of(edits));
        fill_in_kept_secrets(&requested, &current(), &shown)
    }

    fn missing(edits: &[(&str, &str)]) -> Vec<String> {
        let filled = edited(edits);
        assert!(filled.missing.keys().all(|name| !filled.config.contains_key(name)));
        filled.missing.into_keys().collect()
    }

    #[test]
    fn an_unchanged_form_keeps_every_secret() {
        assert_eq!(edited(&[]).config, current());
        assert!(
            missing(&[("tasks.max", "4"), ("topics", "shop.orders"), ("connection.password", "new")])
                .is_empty()
        );
    }

    #[test]
    fn a_new_destination_needs_the_secrets_that_would_go_there() {
        let of_database = ["connection.password", "connection.url"];
        assert_eq!(
            missing(&[("connection.url", "jdbc:postgresql://other/shop?sslpassword=•••")]),
            of_database
        );
        assert_eq!(missing(&[("connection.url", "jdbc:postgresql://other/shop")]), ["connection.password"]);
        assert_eq!(missing(&[("standby", "other:5432")]), of_database);
        assert_eq!(missing(&[("value.converter.schema.registry.url", "http://other")]), [REGISTRY_LOGIN]);
        assert_eq!(missing(&[("value.converter", "org.example.Other")]), [REGISTRY_LOGIN]);
        assert_eq!(missing(&[(CLASS, "HttpSink")]).len(), 3);
    }

    #[test]
    fn a_secret_can_not_be_copied_to_another_setting() {
        assert_eq!(missing(&[("comment", MASK)]), ["comment"]);
    }
}
