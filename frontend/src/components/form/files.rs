//! Fills a field from a text file that the user chooses.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, HtmlInputElement};

use super::{Checked, placement};
use crate::format;

const MAX_FILE_BYTES: i64 = 1 << 20;

/// `take` is given the file's name and its text.
pub fn text_file_input(hint: &'static str, take: impl Fn(&str, String) + Copy + 'static) -> AnyView {
    let shown_hint = RwSignal::new(hint.to_owned());
    placement::labelled("Read from a file", "", shown_hint.into(), move |control| {
        let choose = move |event| {
            let input = event_target::<HtmlInputElement>(&event);
            let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
            spawn_local(async move {
                let text = read(&file).await;
                // Otherwise the browser would not report the same file when it is chosen again after an edit.
                input.set_value("");
                match text {
                    _ if shown_hint.is_disposed() => {}
                    Ok(text) => {
                        placement::clear();
                        shown_hint.set(format!("The text below was read from {}.", file.name()));
                        take(&file.name(), text);
                    }
                    Err(error) => control.fail(error),
                }
            });
        };
        view! {
            <input id=control.id() type="file" class="slim" aria-describedby=move || control.described_by() on:change=choose />
        }
        .into_any()
    })
}

async fn read(file: &File) -> Checked<String> {
    let name = file.name();
    if file.size() > MAX_FILE_BYTES as f64 {
        return Err(format!("{name} is larger than the limit of {}.", format::size_text(MAX_FILE_BYTES)));
    }
    let buffer = JsFuture::from(file.array_buffer())
        .await
        .map_err(|_| format!("The browser could not read {name}."))?;
    match weir_model::text::of_file(&js_sys::Uint8Array::new(&buffer).to_vec()) {
        Ok(text) if text.trim().is_empty() => Err(format!("{name} is empty.")),
        Ok(text) => Ok(text.into_owned()),
        Err(cause) => Err(format!("In {name}, {cause}.")),
    }
}
