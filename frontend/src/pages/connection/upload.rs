//! A certificate or key file, with its password.

use base64::prelude::{BASE64_STANDARD, Engine};
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::HtmlInputElement;
use weir_model::Secret;
use weir_model::connections::KeyFile;

use crate::components::form::{self, Field};
use crate::components::{controls, toast};

const MAX_FILE_BYTES: f64 = 500_000.0;

#[derive(Clone, Copy)]
pub struct Upload {
    label: &'static str,
    stored: RwSignal<Option<String>>,
    chosen: RwSignal<Option<Secret>>,
    pub password: Field,
}

impl Upload {
    pub fn new(label: &'static str, password: &'static str, stored: Option<KeyFile>) -> Self {
        Self {
            label,
            stored: RwSignal::new(stored.and_then(|file| file.stored)),
            chosen: RwSignal::new(None),
            password: Field::new(password, ""),
        }
    }

    pub fn view(self, hint: &'static str) -> AnyView {
        form::row([self.file_input(hint), self.password.password("new-password", "")])
    }

    pub fn file_input(self, hint: &'static str) -> AnyView {
        // A file input that is drawn anew shows no file, so none must be sent.
        self.chosen.set(None);
        let choose = move |event| {
            let input = event_target::<HtmlInputElement>(&event);
            self.chosen.set(None);
            match input.files().and_then(|files| files.get(0)) {
                Some(file) if file.size() > MAX_FILE_BYTES => {
                    input.set_value("");
                    toast::show("That file is too large to be a certificate or a key.".into());
                }
                Some(file) => spawn_local(async move {
                    let bytes = wasm_bindgen_futures::JsFuture::from(file.array_buffer()).await.ok();
                    self.chosen.try_set(bytes.map(|bytes| {
                        Secret(BASE64_STANDARD.encode(js_sys::Uint8Array::new(&bytes).to_vec()))
                    }));
                }),
                None => {}
            }
        };
        let status = move || match self.stored.get().filter(|_| self.chosen.read().is_none()) {
            Some(stored) => view! {
                "Stored: "
                {stored}
                ". "
                <button
                    type="button"
                    class="link"
                    aria-label=format!("Remove the stored {}", self.label)
                    on:click=move |_| self.stored.set(None)
                >
                    "Remove"
                </button>
            }
            .into_any(),
            None => hint.into_any(),
        };
        let id = controls::new_id();
        view! {
            <div class="field">
                <label for=id.clone()>{self.label}</label>
                <input id=id type="file" class="slim" on:change=choose />
                <small>{status}</small>
            </div>
        }
        .into_any()
    }

    pub fn read(self) -> Option<KeyFile> {
        let chosen = self.chosen.get().map(|base64| KeyFile {
            base64: Some(base64),
            password: self.password.secret(),
            ..KeyFile::default()
        });
        chosen.or(self.stored.get().map(|stored| KeyFile { stored: Some(stored), ..KeyFile::default() }))
    }
}
