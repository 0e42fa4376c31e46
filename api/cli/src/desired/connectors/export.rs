//! Connectors as an export writes them, with a reference in place of each secret.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use weir_model::connect::{ConnectorState, TargetState};
use weir_model::decoding::MASK;

use super::{Key, RealConnector, connect_clusters_in, read_connectors};
use crate::api::Api;
use crate::desired::scope::Scope;
use crate::desired::{export_failure, left_out};
use crate::exit::{Exit, Result};

#[derive(Serialize)]
pub struct ConnectorEntry {
    connect: String,
    name: String,
    /// Running is left out, so that applying the file does not resume what someone has paused since.
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<&'static str>,
    config: BTreeMap<String, EntryValue>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum EntryValue {
    Whole(i64),
    Text(String),
    Variable { env: String },
}

/// None if the section is left out.
pub fn export(api: &Api, scope: &Scope) -> Result<Option<Vec<ConnectorEntry>>> {
    let connect_clusters = match connect_clusters_in(api, scope) {
        Ok(names) => names,
        Err(failure) => return left_out("connectors", scope, failure),
    };
    let real = read_connectors(api, &connect_clusters, scope)
        .map_err(|failure| export_failure("connectors", failure))?;
    entries(real).map(Some)
}

fn entries(real: BTreeMap<Key, RealConnector>) -> Result<Vec<ConnectorEntry>> {
    let mut variables = VariableNames::among(&real);
    let mut entries = Vec::new();
    for ((connect, name), RealConnector { config: shown, state }) in real {
        let state = match state.known() {
            Some(ConnectorState::Paused) => Some(TargetState::Paused.as_str()),
            Some(ConnectorState::Stopped) => Some(TargetState::Stopped.as_str()),
            Some(ConnectorState::Unknown) | None => {
                return Err(Exit::Failed
                    .because(format!("the state of the connector {name} in {connect} is not known")));
            }
            Some(_) => None,
        };
        let mut config = BTreeMap::new();
        for (setting, text) in shown {
            let value = match text.parse::<i64>() {
                Ok(number) if number.to_string() == text => EntryValue::Whole(number),
                _ if text.contains(MASK) => {
                    EntryValue::Variable { env: variables.next(&connect, &name, &setting) }
                }
                _ => EntryValue::Text(text),
            };
            config.insert(setting, value);
        }
        entries.push(ConnectorEntry { connect, name, state, config });
    }
    Ok(entries)
}

/// Gives each secret a variable of its own, since a shared one would send it to another connector's host.
struct VariableNames {
    /// The names that several secrets would have.
    ambiguous: BTreeSet<String>,
    given: BTreeSet<String>,
}

impl VariableNames {
    fn among(real: &BTreeMap<Key, RealConnector>) -> Self {
        let mut seen = BTreeSet::new();
        let mut ambiguous = BTreeSet::new();
        for ((_, connector), RealConnector { config, .. }) in real {
            for (setting, _) in config.iter().filter(|(_, shown)| shown.contains(MASK)) {
                ambiguous.extend(seen.replace(variable_name(&format!("{connector} {setting}"))));
            }
        }
        Self { ambiguous, given: BTreeSet::new() }
    }

    fn next(&mut self, connect: &str, connector: &str, setting: &str) -> String {
        let mut stem = variable_name(&format!("{connector} {setting}"));
        if self.ambiguous.contains(&stem) {
            stem = variable_name(&format!("{connect} {connector} {setting}"));
        }
        let mut name = stem.clone();
        let mut number = 1;
        while !self.given.insert(name.clone()) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}

/// The prefix keeps it apart from the variables that a pipeline has anyway, such as WEIR_TOKEN.
fn variable_name(words: &str) -> String {
    let letters =
        words.chars().map(|it| if it.is_ascii_alphanumeric() { it.to_ascii_uppercase() } else { '_' });
    format!("CONNECTOR_{}", String::from_iter(letters))
}

#[cfg(test)]
mod tests {
    use super::super::file::Value;
    use super::*;
    use crate::desired::Desired;
    use crate::desired::export::{Exported, to_yaml};

    /// Exports paused connectors that each have one setting, and reads the values back.
    fn read_back(connectors: &[(&str, &str, &str)]) -> Vec<Value> {
        let real = connectors.iter().map(|&(connect, name, shown)| {
            let config = BTreeMap::from([("db.url".to_owned(), shown.to_owned())]);
            let state = ConnectorState::Paused.into();
            ((connect.to_owned(), name.to_owned()), RealConnector { config, state })
        });
        let exported = Exported { connectors: Some(entries(real.collect()).unwrap()), ..Exported::default() };
        let yaml = to_yaml(&Scope::default(), &exported).unwrap();
        let read = Desired::parse(yaml.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{yaml}"));
        let read = read.connectors.unwrap();
        assert!(read.iter().all(|connector| connector.state == Some(TargetState::Paused)), "{yaml}");
        read.into_iter().flat_map(|connector| connector.config.into_values()).collect()
    }

    #[test]
    fn text_that_yaml_could_mistake_reads_back_the_same() {
        for text in
            ["", " a ", "10", "010", "1.10", "no", "null", "{env: A}", "${file:/a:b}", "a\r\nb\n", "[a]"]
        {
            assert_eq!(read_back(&[("main", "sink", text)]), [Value::Text(text.into())]);
        }
    }

    #[test]
    fn each_secret_gets_a_variable_of_its_own() {
        let url = "jdbc:postgresql://db/shop?password=•••";
        let read =
            read_back(&[("eu", "a-b", url), ("eu", "a.b", MASK), ("eu", "c", url), ("us", "a-b", url)]);
        let expected = ["EU_A_B_DB_URL", "EU_A_B_DB_URL_2", "C_DB_URL", "US_A_B_DB_URL"];
        assert_eq!(read, expected.map(|name| Value::Variable(format!("CONNECTOR_{name}"))));
    }
}
