//! Reads a schema from a chosen file.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, HtmlInputElement};
use weir_model::decoding::SchemaType;

use super::fault::Fault;
use crate::components::controls;
use crate::components::form::Checked;
use crate::format;

const MAX_FILE_BYTES: i64 = 1 << 20;

/// `take` is given the file's text, and its type if the file's name tells it.
pub fn input(take: impl Fn(String, Option<SchemaType>) + Copy + 'static) -> AnyView {
    let fault = Fault::new();
    let loaded = RwSignal::new(None::<String>);
    let choose = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        spawn_local(async move {
            let text = read(&file).await;
            // Otherwise the browser would not report the same file when it is chosen again after an edit.
            input.set_value("");
            if !loaded.is_disposed()
                && let Some(text) = fault.note(text)
            {
                loaded.set(Some(file.name()));
                take(text, type_of(&file.name()));
            }
        });
    };
    let hint = move || match loaded.get() {
        Some(name) => format!("The text below was read from {name}."),
        None => "An .avsc, .proto or .json file. It replaces the text below.".to_owned(),
    };
    let (id, hint_id) = (controls::new_id(), controls::new_id());
    let (label_for, described_by) = (id.clone(), hint_id.clone());
    let field = view! {
        <div class="field">
            <label for=label_for>"Read from a file"</label>
            <input id=id type="file" class="slim" aria-describedby=described_by on:change=choose />
            <small id=hint_id>{hint}</small>
        </div>
    };
    fault.below(field.into_any())
}

async fn read(file: &File) -> Checked<String> {
    let name = file.name();
    if file.size() > MAX_FILE_BYTES as f64 {
        return Err(format!("{name} is larger than the limit of {}.", format::size_text(MAX_FILE_BYTES)));
    }
    let buffer = JsFuture::from(file.array_buffer())
        .await
        .map_err(|_| format!("The browser could not read {name}."))?;
    let text = String::from_utf8(js_sys::Uint8Array::new(&buffer).to_vec())
        .map_err(|_| format!("{name} is not UTF-8 text."))?;
    match text.trim_start_matches('\u{feff}') {
        text if text.trim().is_empty() => Err(format!("{name} is empty.")),
        text => Ok(text.to_owned()),
    }
}

fn type_of(file_name: &str) -> Option<SchemaType> {
    match file_name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "avsc" => Some(SchemaType::Avro),
        "proto" => Some(SchemaType::Protobuf),
        "json" => Some(SchemaType::JsonSchema),
        _ => None,
    }
}
