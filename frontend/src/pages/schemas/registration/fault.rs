//! What is wrong with one field. It stands below the field until someone types there.

use leptos::prelude::*;

use crate::components::form::Checked;

#[derive(Clone, Copy)]
pub struct Fault(RwSignal<Option<String>>);

impl Fault {
    pub fn new() -> Self {
        Self(RwSignal::new(None))
    }

    /// Gives the value, or shows why there is none.
    pub fn note<T>(self, checked: Checked<T>) -> Option<T> {
        self.0.try_set(checked.as_ref().err().cloned());
        checked.ok()
    }

    pub fn clear(self) {
        self.0.set(None);
    }

    pub fn below(self, field: AnyView) -> AnyView {
        let fault = move || {
            self.0.get().map(|fault| {
                view! {
                    <p class="schema-fault" role="alert">
                        {fault}
                    </p>
                }
            })
        };
        view! { <div on:input=move |_| self.clear()>{field}{fault}</div> }.into_any()
    }
}
