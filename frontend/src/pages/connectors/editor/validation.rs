//! What the worker says of a draft: which settings its plugin has, and what is wrong with them.
//!
//! A plugin may connect to the hosts that a draft names, so nothing here is called for a keystroke.

use leptos::prelude::*;
use leptos::task::spawn_local;
use weir_client::Call;
use weir_display::connectors::Settings;
use weir_model::Notice;
use weir_model::connect::{ConnectorSetting, ConnectorValidation};

use super::draft::{Draft, Errors};
use crate::components::{icon, states};
use crate::{api, dom, format};

#[derive(Clone, Copy)]
pub struct Validation {
    draft: Draft,
    /// The plugin's settings. None until the worker has answered.
    pub definition: RwSignal<Option<Vec<ConnectorSetting>>>,
    /// What to show beside each field.
    pub errors: Memo<Errors>,
    /// Settings that are still empty show their errors only once the user has asked for a check or a preview.
    pub shows_missing: RwSignal<bool>,
    /// Why the last check got no answer.
    pub failure: RwSignal<Option<String>>,
    /// The configuration that was last checked, with its errors.
    found: RwSignal<(Settings, Errors)>,
    notices: RwSignal<Vec<Notice>>,
    /// The last request. An answer to an earlier one is dropped.
    asked: StoredValue<Option<Call<ConnectorValidation>>>,
    is_checking: RwSignal<bool>,
}

impl Validation {
    pub fn new(draft: Draft) -> Self {
        let found = RwSignal::new((Settings::new(), Errors::new()));
        let shows_missing = RwSignal::new(false);
        let errors = Memo::new(move |_| {
            let (checked, mut errors) = found.get();
            // An error is about the value that was checked, and goes once that is edited.
            errors.retain(|name, _| {
                let value = draft.value(name);
                value.as_ref() == checked.get(name) && (value.is_some() || shows_missing.get())
            });
            errors.extend(draft.faults(shows_missing.get()));
            errors
        });
        Self {
            draft,
            definition: RwSignal::new(None),
            errors,
            shows_missing,
            failure: RwSignal::new(None),
            found,
            notices: RwSignal::new(Vec::new()),
            asked: StoredValue::new(None),
            is_checking: RwSignal::new(false),
        }
    }

    /// Asks the worker, unless it has been asked about this very draft.
    pub fn check(self) {
        let Some(call) = untrack(|| self.draft.validation()) else { return };
        if self.asked.read_value().as_ref() == Some(&call) {
            return;
        }
        let config = self.draft.config.get_untracked();
        self.asked.set_value(Some(call.clone()));
        self.is_checking.set(true);
        spawn_local(async move {
            let answer = api::send(call.clone()).await;
            if self.asked.try_get_value().flatten() != Some(call) {
                return;
            }
            self.is_checking.set(false);
            match answer {
                Ok(answer) => self.take(config, answer),
                Err(problem) => self.failure.set(Some(problem.detail)),
            }
        });
    }

    /// What a plugin connects to may have changed, even if the draft has not.
    pub fn check_again(self) {
        self.asked.set_value(None);
        self.is_checking.set(false);
        self.check();
    }

    /// For another plugin or Connect cluster, of which nothing is known yet.
    pub fn start_again(self) {
        self.definition.set(None);
        self.failure.set(None);
        self.found.set((Settings::new(), Errors::new()));
        self.notices.set(Vec::new());
        self.check_again();
    }

    pub fn take(self, checked: Settings, answer: ConnectorValidation) {
        let faulty = answer.settings.iter().filter(|setting| !setting.errors.is_empty());
        let errors = faulty.map(|setting| (setting.name.clone(), setting.errors.clone())).collect();
        // The fields may change their order.
        dom::restore_focus_to(dom::focused());
        self.failure.set(None);
        self.found.set((checked, errors));
        self.notices.set(answer.notices);
        self.definition.set(Some(answer.settings));
    }

    /// A preview can find what the worker does not.
    pub fn replace_errors(self, errors: Errors) {
        self.found.update(|found| found.1 = errors);
    }

    /// One sentence on where the checking stands.
    pub fn progress(self) -> String {
        let (checked, found) = self.found.get();
        let shown = self.errors.read().len() as i64;
        if self.is_checking.get() {
            "The worker is checking the settings…".into()
        } else if shown > 0 {
            format!("{} to correct.", format::counted(shown, "setting"))
        } else if self.failure.read().is_some()
            || self.definition.read().is_none()
            || checked != self.draft.config.get()
        {
            "The worker has not checked these settings yet.".into()
        } else if !found.is_empty() || !self.draft.faults(true).is_empty() {
            "Some settings still need a value.".into()
        } else if !self.notices.read().is_empty() {
            "The worker has checked these settings. See the notice above the form.".into()
        } else {
            "The worker finds no errors.".into()
        }
    }

    pub fn banners(self) -> AnyView {
        let failure = move || {
            let message = format!("The settings could not be checked. {}", self.failure.get()?);
            Some(states::banner("warning", icon::ALERT, message))
        };
        (failure, states::notices(Memo::new(move |_| self.notices.get()))).into_any()
    }
}
