//! Searches for text in a record's bytes, and in its decoded form, since schemas encode numbers and dates in
//! binary.

use std::sync::OnceLock;

use memchr::memmem::Finder;
use weir_model::records::RecordPart;
use weir_model::search::SearchIn;
use weir_protocol::RecordView;

use super::{MatchMode, MatchResult};
use crate::decoding::{Content, MAX_CACHED_CODECS, PartEncoding, RecordDecoder, bytes_of};
use crate::schemas::TextLocation;
use weir_json::StringMode;

pub(super) struct TextSearch {
    text: String,
    finder: Finder<'static>,
    parts: Vec<RecordPart>,
    looks_in_headers: bool,
    /// Where the text can appear, for each cached schema of the keys and then of the values.
    text_location: Box<[[OnceLock<TextLocation>; MAX_CACHED_CODECS]; 2]>,
}

/// The text itself, and then each other way in which JSON writers put it in a string. Python's escapes what is not
/// ASCII, .NET's does so in capitals, and PHP's also escapes slashes.
pub fn spellings_of(text: &str) -> Vec<String> {
    let quoted = serde_json::Value::from(text).to_string();
    let escaped = &quoted[1..quoted.len() - 1];
    let in_ascii = |write: fn(u16) -> String| {
        let unit = |unit: u16| if unit < 0x80 { char::from(unit as u8).into() } else { write(unit) };
        escaped.encode_utf16().map(unit).collect::<String>()
    };
    let lower = in_ascii(|unit| format!("\\u{unit:04x}"));
    let upper = in_ascii(|unit| format!("\\u{unit:04X}"));
    let mut spellings = vec![text.to_owned()];
    for spelling in [escaped.to_owned(), lower.replace('/', "\\/"), lower, upper] {
        if !spellings.contains(&spelling) {
            spellings.push(spelling);
        }
    }
    spellings
}

impl TextSearch {
    pub fn new(text: &str, within: Option<SearchIn>) -> Self {
        let looks_in = |part| within.is_none_or(|within| within == part);
        let parts = [(SearchIn::Value, RecordPart::Value), (SearchIn::Key, RecordPart::Key)];
        Self {
            text: text.to_owned(),
            finder: Finder::new(text).into_owned(),
            parts: parts.into_iter().filter(|(within, _)| looks_in(*within)).map(|(_, part)| part).collect(),
            looks_in_headers: looks_in(SearchIn::Headers),
            text_location: [const { [const { OnceLock::new() }; _] }; 2].into(),
        }
    }

    #[inline]
    pub fn is_in(&self, bytes: &[u8]) -> bool {
        self.finder.find(bytes).is_some()
    }

    /// Whether the decoded record can contain the text only if its raw bytes do.
    pub fn needs_only_raw_bytes(&self, decoder: &RecordDecoder, record: &RecordView) -> bool {
        self.parts.iter().all(|part| {
            self.text_location(*part, &decoder.encoding(*part, record)) == TextLocation::OnlyInRawBytes
        })
    }

    #[inline]
    fn text_location(&self, part: RecordPart, encoding: &PartEncoding) -> TextLocation {
        match encoding {
            PartEncoding::Literal | PartEncoding::Unregistered => TextLocation::OnlyInRawBytes,
            PartEncoding::Schema { index, codec, .. } => {
                *self.text_location[part as usize][*index].get_or_init(|| codec.text_location(&self.text))
            }
            PartEncoding::Other => TextLocation::Anywhere,
        }
    }

    pub fn evaluate(&self, decoder: &RecordDecoder, record: &RecordView, mode: MatchMode) -> MatchResult {
        let is_in_header = |(name, value)| {
            self.is_in(name) || decoder.header(name, value).is_some_and(|value| self.is_in(value))
        };
        let mut result = MatchResult::of(self.looks_in_headers && record.headers().any(is_in_header));
        for part in &self.parts {
            if result == MatchResult::Match {
                break;
            }
            match self.evaluate_part(decoder, *part, record, mode) {
                MatchResult::NoMatch => {}
                MatchResult::Unevaluable(_) if result != MatchResult::NoMatch => {}
                other => result = other,
            }
        }
        result
    }

    fn evaluate_part(
        &self,
        decoder: &RecordDecoder,
        part: RecordPart,
        record: &RecordView,
        mode: MatchMode,
    ) -> MatchResult {
        let Some(bytes) = bytes_of(part, record) else { return MatchResult::NoMatch };
        let is_masked = decoder.masks(part);
        let encoding = decoder.encoding(part, record);
        let is_absent = match (&encoding, self.text_location(part, &encoding)) {
            (PartEncoding::Literal, _) if is_masked => {
                mode == MatchMode::Quick && !decoder.may_show(part, bytes, &self.finder)
            }
            _ if is_masked => false,
            _ if self.is_in(bytes) => return MatchResult::Match,
            (PartEncoding::Literal | PartEncoding::Unregistered, _) => true,
            _ if mode == MatchMode::Full => false,
            (_, TextLocation::OnlyInRawBytes) => true,
            (PartEncoding::Schema { codec, datum, .. }, TextLocation::InScalars) => codec
                .decode_with(*datum, StringMode::Omitted)
                .is_ok_and(|scalars| !self.is_in(scalars.as_bytes())),
            _ => false,
        };
        let Some(decoded) = (!is_absent).then(|| decoder.read(part, record)).flatten() else {
            return MatchResult::NoMatch;
        };
        match (&decoded.content, MatchResult::if_schema_missing(part, &decoded)) {
            (Content::Json(json), _) if self.is_shown_in(json) => MatchResult::Match,
            (_, Some(unjudged)) => unjudged,
            (Content::Undecodable(cause), _) => {
                MatchResult::Unevaluable(format!("the {} can't be decoded: {cause}", part.as_str()))
            }
            _ => MatchResult::NoMatch,
        }
    }

    /// Ignores matches that start inside an escape sequence, such as the `n` of `\n`.
    fn is_shown_in(&self, json: &str) -> bool {
        let json = json.as_bytes();
        let mut from = 0;
        while let Some(at) = json.get(from..).and_then(|rest| self.finder.find(rest)).map(|at| from + at) {
            while let Some(escape) = json.get(from..at).and_then(|before| memchr::memchr(b'\\', before)) {
                from += escape + if json.get(from + escape + 1) == Some(&b'u') { 6 } else { 2 };
            }
            if from <= at {
                return true;
            }
        }
        false
    }
}
