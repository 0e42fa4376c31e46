//! A key's or value's bytes: previewed in a row, or whole in one of four views.

use leptos::prelude::*;
use weir_display::preview;
use weir_model::Open;
use weir_model::decoding::{Decoded, RecordFormat, SchemaType};
use weir_model::records::{Encoding, Payload};

use crate::components::{badge, icon, keyed, states, text};
use crate::format::json::{self, Token};
use crate::format::{self, bytes};

const PREVIEW_CHARS: usize = 320;
const PREVIEW_BYTES: usize = 48;
/// A browser lays out megabytes of text slowly, so more than this is drawn on request.
const FIRST_BYTES: usize = 192 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum View {
    Json,
    Text,
    Base64,
    Hex,
}

impl View {
    pub const ALL: [Self; 4] = [Self::Json, Self::Text, Self::Base64, Self::Hex];

    pub fn suited_to(bytes: &[u8]) -> Self {
        match std::str::from_utf8(bytes) {
            Ok(text) if text.trim_start().starts_with(['{', '[']) && json::is_json(text) => Self::Json,
            Ok(text) if !is_binary(text) => Self::Text,
            _ => Self::Hex,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Json => "JSON",
            Self::Text => "Text",
            Self::Base64 => "Base64",
            Self::Hex => "Hex",
        }
    }

    /// As the address holds it.
    pub fn word(self) -> String {
        self.label().to_lowercase()
    }

    pub fn write(self, bytes: &[u8]) -> String {
        match (self, as_json(bytes)) {
            (Self::Json, Some(text)) => json::indent(text).map(|(_, piece)| piece).collect(),
            (Self::Json | Self::Text, _) => String::from_utf8_lossy(bytes).into_owned(),
            (Self::Base64, _) => bytes::base64(bytes),
            (Self::Hex, _) => bytes::dump(bytes),
        }
    }
}

fn as_json(bytes: &[u8]) -> Option<&str> {
    std::str::from_utf8(bytes).ok().filter(|text| json::is_json(text))
}

/// Small integers are valid UTF-8 too, and would show as nothing.
fn is_binary(text: &str) -> bool {
    text.contains(|letter: char| letter.is_control() && !letter.is_whitespace())
}

/// `null` is the word for a payload that is null, which is not the same as empty.
pub fn preview(payload: Option<&Payload>, null: &'static str) -> AnyView {
    found(payload, null, "")
}

/// Like [`preview`], and marks the text that a search has looked for.
pub fn found(payload: Option<&Payload>, null: &'static str, needle: &str) -> AnyView {
    one_line(payload, null, PREVIEW_BYTES, |text, is_json| marked(text, is_json, needle))
}

pub fn marked(text: &str, is_json: bool, needle: &str) -> AnyView {
    let pieces = preview::one_line(text, is_json, needle, PREVIEW_CHARS).into_iter().map(|piece| {
        match (piece.is_match, piece.token) {
            (true, _) => view! { <mark>{piece.text}</mark> }.into_any(),
            (false, Some(Token::Key | Token::Layout)) => {
                view! { <span class="dim">{piece.text}</span> }.into_any()
            }
            (false, _) => piece.text.into_any(),
        }
    });
    view! { <code>{pieces.collect_view()}</code> }.into_any()
}

/// A field in a column of its own. A number is never shortened.
pub fn field_value(json: &str, is_marked: bool) -> AnyView {
    let text = format::json_value(json);
    let shown = if is_marked { view! { <mark>{text}</mark> }.into_any() } else { text.into_any() };
    match json.starts_with(['"', '{', '[']) {
        true => view! { <span class="preview"><code title=json.to_owned()>{shown}</code></span> }.into_any(),
        false => view! { <code>{shown}</code> }.into_any(),
    }
}

/// A counted value. Absent, null and the text "null" all look different.
pub fn json_value(json: Option<&str>) -> AnyView {
    match json {
        None => badge::tag("Absent"),
        Some("null") => badge::tag("Null"),
        Some(json) => view! { <code title=json.to_owned()>{format::json_value(json)}</code> }.into_any(),
    }
}

pub fn header_value(payload: Option<&Payload>) -> AnyView {
    one_line(payload, "Null", usize::MAX, |text, _| text::code(text))
}

/// What a decoded payload was read as.
pub fn origin(payload: &Payload) -> Option<&'static str> {
    let decoded = payload.decoded.as_ref()?;
    if payload.masked.is_some() { Some("Masked") } else { format_name(decoded.format, decoded.schema_type) }
}

/// None for those that need no decoding.
pub fn format_name(
    format: Open<RecordFormat>,
    schema_type: Option<Open<SchemaType>>,
) -> Option<&'static str> {
    match (schema_type, format) {
        (Some(Open::Known(SchemaType::Avro)), _) => Some("Avro"),
        (Some(Open::Known(SchemaType::Protobuf)), _) => Some("Protobuf"),
        (Some(Open::Known(SchemaType::JsonSchema)), _) => Some("JSON Schema"),
        (Some(Open::Other(word)), _) => Some(word),
        (None, format) => name_of(format),
    }
}

/// None for those that need no decoding, or have a schema.
pub fn name_of(format: Open<RecordFormat>) -> Option<&'static str> {
    match format.known()? {
        RecordFormat::Integer => Some("Integer"),
        RecordFormat::Float => Some("Float"),
        RecordFormat::Double => Some("Double"),
        RecordFormat::Uuid => Some("UUID"),
        RecordFormat::MessagePack => Some("MessagePack"),
        RecordFormat::Windowed => Some("Window"),
        RecordFormat::SessionWindowed => Some("Session"),
        _ => None,
    }
}

/// `write` is given the text, and whether it is JSON.
fn one_line(
    payload: Option<&Payload>,
    null: &'static str,
    max_bytes: usize,
    write: impl Fn(&str, bool) -> AnyView,
) -> AnyView {
    let Some(payload) = payload else { return badge::tag(null) };
    if let Some(Decoded { json: Some(json), .. }) = &payload.decoded {
        return view! { <span class="preview">{origin(payload).map(badge::tag)}{write(json, true)}</span> }
            .into_any();
    } else if payload.masked.is_some() {
        return badge::tag("Masked");
    }
    let undecoded = payload.decoded.as_ref().map(|_| badge::badge(badge::Tone::Warning, "Not decoded"));
    let text = payload.data.as_deref().filter(|text| payload.encoding == Encoding::Utf8 && !is_binary(text));
    let content = match text {
        Some("") => return badge::tag("Empty"),
        // What is not valid JSON is shown exactly as it is, since that may be why someone looks at it.
        Some(text) => write(text, text.starts_with('{') && json::is_json(text)),
        None => {
            let all = bytes::of(payload);
            let hex = bytes::hex(&all[..all.len().min(max_bytes)]);
            (badge::tag("Binary"), text::code(hex + if all.len() > max_bytes { "…" } else { "" })).into_any()
        }
    };
    let partial = payload.truncated.then(|| badge::tag("Preview"));
    view! { <span class="preview">{undecoded}{partial}{content}</span> }.into_any()
}

pub fn whole(
    label: &'static str,
    bytes: impl Fn(View) -> StoredValue<Vec<u8>> + Clone + Send + 'static,
    chosen: Memo<View>,
) -> AnyView {
    let shows_all = RwSignal::new(false);
    keyed(
        move || Some((chosen.get(), shows_all.get())),
        move |(view, all)| {
            let bytes = bytes(view).read_value();
            if bytes.is_empty() {
                return badge::tag("Empty");
            }
            let json = as_json(&bytes).filter(|_| view == View::Json);
            let is_large = bytes.len() > FIRST_BYTES;
            let remark = match view {
                View::Json if json.is_none() => Some("This is not JSON, so it is shown as text."),
                View::Text if std::str::from_utf8(&bytes).is_err() => {
                    Some("This is not UTF-8. Bytes that are not text appear as �.")
                }
                _ => None,
            };
            let content = match json {
                Some(json) if !is_large => highlighted(json),
                _ if all => view.write(&bytes).into_any(),
                Some(json) => json::indent(&json[..json.floor_char_boundary(FIRST_BYTES)])
                    .map(|(_, piece)| piece)
                    .collect::<String>()
                    .into_any(),
                None => view.write(&bytes[..bytes.len().min(FIRST_BYTES)]).into_any(),
            };
            let more = (is_large && !all).then(|| {
                let label = format!(
                    "Show all {} (this is the first {})",
                    format::size_text(bytes.len() as i64),
                    format::size_text(FIRST_BYTES as i64)
                );
                view! { <button on:click=move |_| shows_all.set(true)>{label}</button> }
            });
            view! {
                {remark.map(|remark| states::banner("info", icon::INFO, remark.into()))}
                <pre class=format!("payload {}", view.word()) tabindex="0" role="group" aria-label=label>
                    {content}
                </pre>
                {more}
            }
            .into_any()
        },
    )
}

fn highlighted(text: &str) -> AnyView {
    let pieces = json::indent(text).map(|(token, piece)| {
        let class = match token {
            Token::Key => "json-key",
            Token::Text => "json-text",
            Token::Literal => "json-literal",
            Token::Layout => "dim",
        };
        view! { <span class=class>{piece}</span> }
    });
    pieces.collect_view().into_any()
}
