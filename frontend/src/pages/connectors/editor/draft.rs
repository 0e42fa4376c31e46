//! The configuration that is being written, and the requests that are made from it.

use std::collections::BTreeMap;

use leptos::prelude::*;
use weir_client::Call;
use weir_client::connect::{preview_connector_config_change, preview_connector_creation, validate_connector};
use weir_display::connectors::{self, CLASS, NAME, Settings};
use weir_model::access::Permission;
use weir_model::changes::Change;
use weir_model::connect::{
    ConnectorConfigChange, ConnectorCreation, ConnectorDetail, ConnectorDraft, ConnectorSettings,
    ConnectorValidation,
};
use weir_model::decoding::MASK;

use crate::pages::ClusterName;
use crate::route::ClusterPage;
use crate::session;

/// What is wrong, by setting.
pub type Errors = BTreeMap<String, Vec<String>>;

#[derive(Clone, Copy)]
pub struct Draft {
    pub cluster: ClusterName,
    pub connect: RwSignal<String>,
    /// The name of the connector that is edited. None for a new one.
    existing: StoredValue<Option<String>>,
    /// The configuration as Weir showed it, with `•••` for each secret. It is empty for a new connector.
    pub original: RwSignal<Settings>,
    /// The version of `original`.
    pub version: RwSignal<Option<String>>,
    /// It includes the connector's name.
    pub config: RwSignal<Settings>,
}

impl Draft {
    pub fn of_new(cluster: ClusterName, connect: String) -> Self {
        Self {
            cluster,
            connect: RwSignal::new(connect),
            existing: StoredValue::new(None),
            original: RwSignal::new(Settings::new()),
            version: RwSignal::new(None),
            config: RwSignal::new(Settings::new()),
        }
    }

    pub fn of_existing(cluster: ClusterName, detail: &ConnectorDetail) -> Self {
        let draft = Self::of_new(cluster, detail.summary.connect.clone());
        draft.existing.set_value(Some(detail.summary.name.clone()));
        draft.catch_up(detail);
        draft
    }

    pub fn is_new(self) -> bool {
        self.existing.read_value().is_none()
    }

    pub fn name(self) -> String {
        self.existing.get_value().unwrap_or_else(|| self.value(NAME).unwrap_or_default().trim().to_owned())
    }

    /// The address of the page that leads to the form.
    pub fn origin(self) -> String {
        let existing = self.existing.get_value();
        let page = existing.map(|name| ClusterPage::Connector(self.connect.get_untracked(), name));
        page.unwrap_or(ClusterPage::Connectors).href(&self.cluster.read_value())
    }

    pub fn value(self, name: &str) -> Option<String> {
        self.config.read().get(name).cloned()
    }

    pub fn is_edited(self) -> bool {
        *self.config.read() != *self.original.read()
    }

    /// Whether the setting has a secret and is as it was shown, which keeps that secret.
    pub fn keeps_secret(self, name: &str) -> bool {
        self.value(name)
            .is_some_and(|value| value.contains(MASK) && self.original.read().get(name) == Some(&value))
    }

    /// An empty field removes its setting, unless the field was empty to begin with, as a kept secret's is.
    pub fn set(self, name: &str, typed: String) {
        let original = self.original.read_untracked().get(name).cloned();
        let untouched = original.filter(|value| value.is_empty() || value.as_str() == MASK);
        match Some(typed).filter(|typed| !typed.is_empty()).or(untouched) {
            Some(value) => self.config.update(|config| drop(config.insert(name.to_owned(), value))),
            None => self.remove(name),
        }
    }

    pub fn remove(self, name: &str) {
        self.config.update(|config| drop(config.remove(name)));
    }

    pub fn is_behind(self, now: &ConnectorDetail) -> bool {
        self.version.read().as_ref() != Some(&now.version)
    }

    /// Starts from the configuration as it is now, with the edits that have been made so far.
    pub fn catch_up(self, now: &ConnectorDetail) {
        let (original, edited) = (self.original.get_untracked(), self.config.get_untracked());
        self.config.set(connectors::with_edits(&original, &edited, &now.config));
        self.original.set(now.config.clone());
        self.version.set(Some(now.version.clone()));
    }

    /// What is wrong that needs no worker to tell. A form that has just been opened does not list what is missing.
    pub fn faults(self, with_missing: bool) -> Errors {
        let secret =
            format!("{MASK} is only a placeholder for a secret. Type the secret itself in its place.");
        let mut faults =
            Errors::from_iter(self.stray_masks().into_iter().map(|name| (name, vec![secret.clone()])));
        let name = self.name();
        let of_name = if name.is_empty() {
            with_missing.then(|| "Give the connector a name.".to_owned())
        } else if self.value(NAME).is_some_and(|written| written.trim() != name.trim()) {
            Some(format!("A connector can't be renamed. Its name is {name}."))
        } else {
            session::connector_permission_refusal(Permission::ConnectorWrite, &name)
        };
        faults.extend(of_name.map(|fault| (NAME.to_owned(), vec![fault])));
        if with_missing && self.value(CLASS).is_none() {
            faults.insert(CLASS.to_owned(), vec!["Choose a plugin.".to_owned()]);
        }
        faults
    }

    /// The settings that hold `•••` where it stands for no secret of theirs, as after pasting another's JSON.
    fn stray_masks(self) -> Vec<String> {
        let masked = self.config.get().into_iter().filter(|(_, value)| value.contains(MASK));
        masked.map(|(name, _)| name).filter(|name| !self.keeps_secret(name)).collect()
    }

    /// What is sent. A placeholder must never reach another system as if it were a password.
    fn settings(self) -> ConnectorSettings {
        let (mut config, stray) = (self.config.get(), self.stray_masks());
        config.retain(|name, _| !stray.contains(name) && name.as_str() != NAME);
        config.extend(Some((NAME.to_owned(), self.name())).filter(|(_, name)| !name.is_empty()));
        ConnectorSettings(config)
    }

    /// None until it has a plugin, and while it has a name that the user may not give it.
    pub fn validation(self) -> Option<Call<ConnectorValidation>> {
        let name = self.name();
        let can_ask = self.value(CLASS).is_some()
            && (name.is_empty() || session::may_on_connector(Permission::ConnectorWrite, &name));
        let draft = ConnectorDraft { name, config: self.settings() };
        can_ask.then(|| validate_connector(&self.cluster.get_value(), &self.connect.get(), &draft))
    }

    pub fn preview(self) -> Call<Change> {
        let (cluster, connect) = (self.cluster.get_value(), self.connect.get());
        let (name, config) = (self.name(), self.settings());
        if self.is_new() {
            return preview_connector_creation(
                &cluster,
                &connect,
                &ConnectorCreation { name, config, state: None },
            );
        }
        let change = ConnectorConfigChange {
            config: Some(config),
            version: self.version.get(),
            ..ConnectorConfigChange::default()
        };
        preview_connector_config_change(&cluster, &connect, &name, &change)
    }
}
