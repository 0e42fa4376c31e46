//! Keeps what a reference gave out of a plan's output, also where Weir does not take it for a secret.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use weir_model::Notice;
use weir_model::changes::Change;
use weir_model::decoding::MASK;

/// The settings of one connector that the file gives as `env` or `file`.
#[derive(Serialize, Deserialize)]
pub struct ReferencedSettings {
    pub connect: String,
    pub connector: String,
    pub settings: BTreeSet<String>,
}

impl ReferencedSettings {
    /// It leaves a change to anything else as it is.
    pub fn conceal_in(&self, change: &mut Change) {
        let preview = change.preview.of_connector();
        if !preview.is_some_and(|it| it.connect == self.connect && it.connector == self.connector) {
            return;
        }
        change.request = None;
        for step in change.steps.iter_mut().filter(|step| self.settings.contains(&step.target)) {
            if step.after.as_ref().is_some_and(|value| !value.contains(MASK)) {
                let message = format!(
                    "{} comes from a variable or a file, so it is not printed here. Weir does not treat it \
                     as a secret, and shows it to anyone who may see the connector.",
                    step.target
                );
                change.notices.push(Notice::new("reference_not_secret", message));
            }
            step.before.iter_mut().chain(&mut step.after).for_each(conceal);
        }
        for preview in std::iter::once(&mut change.preview).chain(&mut change.as_applied) {
            let of_each_kind = [
                &mut preview.connector_creation,
                &mut preview.connector_config_change,
                &mut preview.connector_state_change,
            ];
            for (setting, value) in of_each_kind.into_iter().flatten().flat_map(|it| it.config.iter_mut()) {
                if self.settings.contains(setting) {
                    conceal(value);
                }
            }
        }
    }
}

fn conceal(value: &mut String) {
    if !value.contains(MASK) {
        *value = MASK.into();
    }
}
