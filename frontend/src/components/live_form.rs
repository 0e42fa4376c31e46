//! A form that stays on its page, and is updated with what others save until someone types in it.

use leptos::prelude::*;

use super::{icon, keyed};

#[derive(Clone, Copy)]
pub struct LiveForm {
    is_edited: RwSignal<bool>,
    /// The version that the form was filled from, and how many times it has been filled.
    shown: RwSignal<(String, u32)>,
    stored: Memo<String>,
}

impl LiveForm {
    pub fn new(stored: Memo<String>) -> Self {
        let live_form = Self {
            is_edited: RwSignal::new(false),
            shown: RwSignal::new((stored.get_untracked(), 0)),
            stored,
        };
        Effect::new(move || {
            if live_form.is_behind() && !live_form.is_edited.get() {
                live_form.refill();
            }
        });
        live_form
    }

    fn is_behind(self) -> bool {
        self.shown.read().0 != *self.stored.read()
    }

    /// Drops what was typed, as after a save.
    pub fn refill(self) {
        self.is_edited.set(false);
        self.shown.update(|shown| *shown = (self.stored.get_untracked(), shown.1 + 1));
    }

    /// `form` fills itself from what is stored now.
    pub fn view(self, form: impl Fn() -> AnyView + Clone + Send + 'static) -> AnyView {
        let warning = move || {
            (self.is_behind() && self.is_edited.get()).then(|| {
                view! {
                    <p class="banner warning" role="status">
                        {icon::ALERT.view()}
                        <span>
                            "Someone has changed this since you began to edit it. "
                            <button type="button" class="link" on:click=move |_| self.refill()>
                                "Discard my edits and show it as it is now"
                            </button>
                        </span>
                    </p>
                }
            })
        };
        view! {
            <div class="stack" on:input=move |_| self.is_edited.set(true)>
                {warning}
                {keyed(move || Some(self.shown.get()), move |_| form())}
            </div>
        }
        .into_any()
    }
}
