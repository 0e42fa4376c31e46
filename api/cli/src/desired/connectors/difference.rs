//! Works out the changes that lead from the real connectors to those of the file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use weir_client::connect::{
    preview_connector_config_change, preview_connector_creation, preview_connector_deletion,
    preview_connector_state_change,
};
use weir_model::access::matches_any;
use weir_model::changes::NoFields;
use weir_model::connect::{
    ConnectorConfigChange, ConnectorCreation, ConnectorSettings, ConnectorState, ConnectorStateChange,
    TargetState,
};
use weir_model::decoding::MASK;

use super::file::{DesiredConnector, Value};
use super::{Key, RealConnector, ReferencedSettings, connect_clusters_in, read_connectors};
use crate::api::Api;
use crate::desired::difference::{Difference, Request};
use crate::desired::scope::Scope;
use crate::exit::{Exit, Result};
use crate::files;

/// `folder` is that of the file, in which its paths start.
pub fn difference(
    api: &Api,
    desired: &[DesiredConnector],
    scope: &Scope,
    folder: &Path,
    prunes: bool,
) -> Result<Difference> {
    if desired.is_empty() && scope.connectors.is_empty() {
        return Ok(Difference::default());
    }
    let mut connect_clusters = match connect_clusters_in(api, scope) {
        Ok(names) => names,
        Err(failure) => return Difference::unreadable("connectors", failure, !desired.is_empty() || prunes),
    };
    let wanted = by_key(desired, &connect_clusters).map_err(|cause| Exit::Invalid.because(cause))?;
    if scope.connectors.is_empty() {
        connect_clusters.retain(|name| wanted.keys().any(|(connect, _)| connect == name));
    }
    let real = read_connectors(api, &connect_clusters, scope)?;
    let comparison =
        Comparison { cluster: api.cluster()?, scope, folder, prunes, read_variable: files::read_variable };
    comparison.of_all(&wanted, &real)
}

fn by_key<'a>(
    desired: &'a [DesiredConnector],
    connect_clusters: &[String],
) -> std::result::Result<BTreeMap<Key, &'a DesiredConnector>, String> {
    let mut wanted = BTreeMap::new();
    for connector in desired {
        let name = &connector.name;
        let connect = match (&connector.connect, connect_clusters) {
            (Some(connect), all) if all.contains(connect) => connect,
            (None, [only]) => only,
            (_, all) => {
                return Err(format!(
                    "the connector {name} needs connect set to one of these Connect clusters: {}",
                    all.join(", ")
                ));
            }
        };
        if wanted.insert((connect.clone(), name.clone()), connector).is_some() {
            return Err(format!("the connector {name} is given twice"));
        }
    }
    Ok(wanted)
}

struct Comparison<'a> {
    cluster: &'a str,
    scope: &'a Scope,
    folder: &'a Path,
    prunes: bool,
    read_variable: fn(&str) -> Result<Option<String>>,
}

/// A connector's settings, after their references have been read.
#[derive(Default)]
struct Resolved {
    values: BTreeMap<String, String>,
    /// For each setting whose variable is not set, the name of that variable.
    unset_variables: BTreeMap<String, String>,
}

impl Comparison<'_> {
    fn of_all(
        &self,
        wanted: &BTreeMap<Key, &DesiredConnector>,
        real: &BTreeMap<Key, RealConnector>,
    ) -> Result<Difference> {
        let mut difference = Difference::default();
        for (key, connector) in wanted {
            self.of_connector(&mut difference, key, connector, real.get(key))?;
        }
        for key @ (connect, name) in real.keys() {
            if wanted.contains_key(key) || !matches_any(&self.scope.connectors, name) {
                continue;
            }
            if self.prunes {
                let preview = preview_connector_deletion(self.cluster, connect, name, &NoFields {});
                difference.delete(format!("Delete the connector {name} of {connect}"), preview);
            } else {
                difference.not_pruned.push(format!("the connector {name} of {connect}"));
            }
        }
        Ok(difference)
    }

    fn of_connector(
        &self,
        difference: &mut Difference,
        key: &Key,
        wanted: &DesiredConnector,
        real: Option<&RealConnector>,
    ) -> Result {
        let (connect, name) = key;
        let resolved = self.resolve(wanted)?;
        let mut is_complete = true;
        for (setting, variable) in &resolved.unset_variables {
            if real.and_then(|real| real.config.get(setting)).is_some_and(|shown| shown.contains(MASK)) {
                difference
                    .notes
                    .push(format!("{variable} is not set, so {name} keeps its current {setting}."));
            } else {
                is_complete = false;
                difference.impossible.push(format!(
                    "{name} needs a value for {setting}, and the variable {variable} is not set."
                ));
            }
        }
        let references = wanted.config.iter().filter(|(_, value)| !matches!(value, Value::Text(_)));
        let settings = BTreeSet::from_iter(references.map(|(setting, _)| setting.clone()));
        if !settings.is_empty() {
            let referenced =
                ReferencedSettings { connect: connect.clone(), connector: name.clone(), settings };
            difference.referenced_settings.push(referenced);
        }
        match (real, wanted.state) {
            _ if !is_complete => {}
            (None, state) => {
                let creation = ConnectorCreation {
                    name: name.clone(),
                    config: ConnectorSettings(resolved.values),
                    state,
                };
                let preview = preview_connector_creation(self.cluster, connect, &creation);
                let as_state = state.map(|state| format!(", {}", state.as_str())).unwrap_or_default();
                difference.add(format!("Create the connector {name} in {connect}{as_state}"), preview);
            }
            (Some(real), state) => {
                let edit = self.edit(difference, key, wanted, resolved, real);
                let state_change = state.and_then(|to| self.state_change(key, to, real));
                // A connector is resumed with its new settings, and does not run with them before a pause.
                let resumes = state == Some(TargetState::Running);
                let in_order = if resumes { [edit, state_change] } else { [state_change, edit] };
                difference.requests.extend(in_order.into_iter().flatten());
            }
        }
        Ok(())
    }

    fn resolve(&self, connector: &DesiredConnector) -> Result<Resolved> {
        let mut resolved = Resolved::default();
        for (setting, value) in &connector.config {
            let text = match value {
                Value::Text(text) => text.clone(),
                Value::File(path) => files::read_value(&self.folder.join(path))?,
                Value::Variable(variable) => match (self.read_variable)(variable)? {
                    Some(text) => text,
                    None => {
                        resolved.unset_variables.insert(setting.clone(), variable.clone());
                        continue;
                    }
                },
            };
            resolved.values.insert(setting.clone(), text);
        }
        Ok(resolved)
    }

    /// A setting whose variable is not set is not sent, and so keeps its secret.
    fn edit(
        &self,
        difference: &mut Difference,
        (connect, name): &Key,
        wanted: &DesiredConnector,
        Resolved { values: mut set, unset_variables }: Resolved,
        real: &RealConnector,
    ) -> Option<Request> {
        set.retain(|setting, value| real.config.get(setting) != Some(&*value));
        let mut remove =
            Vec::from_iter(real.config.keys().filter(|it| !wanted.config.contains_key(*it)).cloned());
        if !(self.prunes && matches_any(&self.scope.connectors, name)) {
            let kept = remove.drain(..).map(|setting| format!("{setting} of the connector {name}"));
            difference.not_pruned.extend(kept);
        }
        if set.is_empty() && remove.is_empty() {
            return None;
        }
        let is_secret = |setting: &String| real.config.get(setting).is_some_and(|it| it.contains(MASK));
        let sets = set.keys().map(|setting| {
            format!("set {setting}{}", if is_secret(setting) { " if the secret has changed" } else { "" })
        });
        let edits = Vec::from_iter(sets.chain(remove.iter().map(|setting| format!("remove {setting}"))));
        let summary = format!("On the connector {name} of {connect}, {}", edits.join(", "));
        let change = ConnectorConfigChange {
            set: Some(ConnectorSettings(set)),
            remove: Some(remove),
            ..ConnectorConfigChange::default()
        };
        let preview = preview_connector_config_change(self.cluster, connect, name, &change);
        Some(Request { may_change_nothing: true, unset_variables, ..Request::new(summary, preview) })
    }

    /// A connector that has failed or is starting has been asked to run, so a resume would not help it.
    fn state_change(&self, (connect, name): &Key, to: TargetState, real: &RealConnector) -> Option<Request> {
        let present = match real.state.known() {
            Some(ConnectorState::Paused) => Some(TargetState::Paused),
            Some(ConnectorState::Stopped) => Some(TargetState::Stopped),
            Some(ConnectorState::Unknown) | None => None,
            Some(_) => Some(TargetState::Running),
        };
        (present != Some(to)).then(|| {
            let summary = format!("Set the connector {name} of {connect} to {}", to.as_str());
            let preview =
                preview_connector_state_change(self.cluster, connect, name, &ConnectorStateChange { to });
            Request { may_change_nothing: true, ..Request::new(summary, preview) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::desired::Desired;

    /// Compares a file with `sink` and `old`, which run and have a password. Only `SET` is set.
    fn compare(file: &str, prunes: bool) -> Difference {
        let desired = Desired::parse(file.as_bytes()).unwrap();
        let real = BTreeMap::from(["sink", "old"].map(|name| {
            let config =
                [("topics", "a"), ("password", MASK)].map(|(key, it)| (key.to_owned(), it.to_owned()));
            let connector = RealConnector { config: config.into(), state: ConnectorState::Running.into() };
            (("main".to_owned(), name.to_owned()), connector)
        }));
        let comparison = Comparison {
            cluster: "eu",
            scope: &desired.scope,
            folder: Path::new("."),
            prunes,
            read_variable: |name| Ok((name == "SET").then(|| "hunter2".to_owned())),
        };
        let wanted = by_key(desired.connectors.as_deref().unwrap(), &["main".to_owned()]).unwrap();
        comparison.of_all(&wanted, &real).unwrap()
    }

    fn summaries(requests: &[Request]) -> Vec<&str> {
        requests.iter().map(|request| request.summary.as_str()).collect()
    }

    #[test]
    fn a_secret_is_kept_without_its_variable_and_left_to_the_server_with_it() {
        let kept = compare("connectors: [{name: sink, config: {topics: a, password: {env: UNSET}}}]", false);
        assert!(kept.requests.is_empty() && kept.impossible.is_empty());
        assert_eq!(kept.notes, ["UNSET is not set, so sink keeps its current password."]);

        let given = compare("connectors: [{name: sink, config: {topics: a, password: {env: SET}}}]", false);
        assert_eq!(
            summaries(&given.requests),
            ["On the connector sink of main, set password if the secret has changed"]
        );
        assert!(
            given.requests[0].preview.request.body.as_ref().unwrap().contains(r#"{"password":"hunter2"}"#)
        );

        let needed = compare("connectors: [{name: new, config: {password: {env: UNSET}}}]", false);
        assert!(needed.requests.is_empty() && needed.impossible[0].contains("variable UNSET is not set"));
    }

    #[test]
    fn only_pruning_removes_and_only_within_the_scope() {
        let file = "connectors: [{name: sink, config: {topics: a}}]";
        let scoped = format!("scope: {{connectors: ['*']}}\n{file}");
        let kept = compare(&scoped, false);
        assert!(kept.requests.is_empty() && kept.deletions.is_empty());
        assert_eq!(kept.not_pruned, ["password of the connector sink", "the connector old of main"]);

        let pruned = compare(&scoped, true);
        assert_eq!(summaries(&pruned.requests), ["On the connector sink of main, remove password"]);
        assert_eq!(summaries(&pruned.deletions), ["Delete the connector old of main"]);

        let unscoped = compare(file, true);
        assert!(unscoped.requests.is_empty() && unscoped.deletions.is_empty());
    }

    #[test]
    fn a_connector_never_runs_where_the_file_says_that_it_does_not() {
        let paused = compare("connectors: [{name: sink, state: Paused, config: {topics: b}}]", false);
        assert_eq!(
            summaries(&paused.requests),
            ["Set the connector sink of main to paused", "On the connector sink of main, set topics"]
        );
        let new = compare("connectors: [{name: new, state: stopped, config: {}}]", false);
        assert_eq!(summaries(&new.requests), ["Create the connector new in main, stopped"]);
    }
}
