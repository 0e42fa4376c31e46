//! Keeps connectors' secrets out of whatever Weir shows or stores. Connect itself returns them in clear.

mod embedded;
mod keeping;
mod names;
mod traces;

use std::collections::BTreeSet;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use weir_model::decoding::MASK;

pub use self::embedded::has_reference;
pub use self::keeping::{FilledConfig, fill_in_kept_secrets};
pub use self::names::names_a_secret;
pub use self::traces::{Cause, Trace};
use crate::configuration::{CLASS, Config, NAME};

/// Settings that Connect itself defines, and that are never secrets.
const PUBLIC_SETTINGS: [&str; 11] = [
    NAME,
    CLASS,
    "tasks.max",
    "topics",
    "topics.regex",
    "key.converter",
    "value.converter",
    "header.converter",
    "transforms",
    "predicates",
    "errors.tolerance",
];
/// A shorter secret, or one of letters alone, is also part of ordinary words.
const MIN_DISTINCTIVE_BYTES: usize = 8;

/// Which settings a configuration's plugins have declared as passwords.
#[derive(Clone)]
pub enum PasswordSettings {
    Declared(BTreeSet<String>),
    /// The worker can't say, so any setting of the plugin may be one.
    Unknown,
}

impl PasswordSettings {
    fn hides_whole(&self, name: &str, value: &str) -> bool {
        if value.trim().is_empty() || embedded::is_reference(value) {
            return false;
        }
        match self {
            Self::Declared(names) => {
                names.contains(name) || (names_a_secret(name) && !matches!(value, "true" | "false"))
            }
            Self::Unknown => !PUBLIC_SETTINGS.contains(&name),
        }
    }

    pub fn shown_value(&self, name: &str, value: &str) -> String {
        match self.hides_whole(name, value) {
            true => MASK.to_owned(),
            false if name == NAME => value.to_owned(),
            false => embedded::hide(value),
        }
    }

    /// The configuration as Weir shows and stores it.
    pub fn shown(&self, config: &Config) -> Config {
        config.iter().map(|(name, value)| (name.clone(), self.shown_value(name, value))).collect()
    }

    pub fn secrets_in(&self, config: &Config) -> Secrets {
        let mut values = Vec::new();
        for (name, value) in config {
            values.extend(embedded::find(value).into_iter().map(|place| &value[place]));
            if self.hides_whole(name, value) {
                // A message may repeat only the password of `user:password`, or one line of a key.
                values.push(value);
                values.extend(value.split_once(':').map(|(_, password)| password));
                values.extend(value.lines().filter(|line| line.len() >= MIN_DISTINCTIVE_BYTES));
            }
        }
        let spellings = values.into_iter().map(str::trim).flat_map(|value| {
            let in_json = serde_json::Value::from(value).to_string();
            [
                value.to_owned(),
                percent_decode_str(value).decode_utf8_lossy().into_owned(),
                utf8_percent_encode(value, NON_ALPHANUMERIC).to_string(),
                in_json[1..in_json.len() - 1].to_owned(),
            ]
        });
        let mut spellings =
            Vec::from_iter(BTreeSet::from_iter(spellings.filter(|text| !text.is_empty() && text != MASK)));
        spellings.sort_by_key(|text| std::cmp::Reverse(text.len()));
        Secrets(spellings)
    }
}

/// The secrets of one configuration, as a worker's messages might spell them. The longest come first.
#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Hides these secrets in a text, and whatever else is written like one.
    pub fn scrub(&self, text: &str) -> String {
        embedded::hide(&self.0.iter().fold(text.to_owned(), |text, secret| without(&text, secret)))
    }
}

/// Hiding the password `postgres` inside the word `postgresql` would give it away.
fn without(text: &str, secret: &str) -> String {
    let is_distinctive = secret.len() >= 2 * MIN_DISTINCTIVE_BYTES
        || (secret.len() >= MIN_DISTINCTIVE_BYTES && !secret.chars().all(char::is_alphabetic));
    let mut hidden = text.to_owned();
    for (start, _) in text.rmatch_indices(secret) {
        let end = start + secret.len();
        let is_in_word =
            text[..start].ends_with(char::is_alphanumeric) || text[end..].starts_with(char::is_alphanumeric);
        if is_distinctive || !is_in_word {
            hidden.replace_range(start..end, MASK);
        }
    }
    hidden
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::configuration::config_of;

    fn declared() -> PasswordSettings {
        PasswordSettings::Declared(["login.phrase".to_owned()].into())
    }

    #[test]
    fn a_value_is_hidden_for_its_type_its_name_or_its_form() {
        let config = config_of(&[
            ("login.phrase", "one"),
            ("api.token", "two"),
            ("connection.url", "amqp://app:three@queue"),
            ("database.password", "${file:/etc/db:password}"),
            ("proxy.password", ""),
            ("topics", "orders"),
        ]);
        let shown = declared().shown(&config);
        let values = Vec::from_iter(shown.values().map(String::as_str));
        assert_eq!(values, ["•••", "amqp://app:•••@queue", "${file:/etc/db:password}", "•••", "", "orders"]);
    }

    #[test]
    fn without_the_plugins_definition_all_of_its_settings_are_hidden() {
        let shown =
            PasswordSettings::Unknown.shown(&config_of(&[("login.phrase", "one"), ("topics", "orders")]));
        assert_eq!(shown, config_of(&[("login.phrase", MASK), ("topics", "orders")]));
    }

    #[test]
    fn a_message_loses_the_secrets_of_its_configuration_in_any_spelling() {
        let config = config_of(&[("login.phrase", "a b/c-1234"), ("basic.auth.user.info", "app:postgres")]);
        let message = "xa b/c-1234x, a%20b%2Fc%2D1234, 'postgres' at postgresql";
        assert_eq!(declared().secrets_in(&config).scrub(message), "x•••x, •••, '•••' at postgresql");
    }
}
