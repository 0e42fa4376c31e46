//! Tracks the text that decoding adds to a record, such as field names and digits, so that a text search
//! knows when the raw bytes are enough.

/// Where a text can appear in a decoded record, which decides how much of it a search must decode.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TextLocation {
    OnlyInRawBytes,
    /// Also in numbers, times and other values that decoding computes.
    InScalars,
    Anywhere,
}

pub(super) const NUMBERS: &str = "0123456789-+.e";
pub(super) const TIMES: &str = "0123456789-+.:TZs";
pub(super) const UUIDS: &str = "0123456789abcdef-";
pub(super) const BASE64: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
pub(super) const FIELD_PATHS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789.";

pub(super) struct Vocabulary {
    /// Field names and enum symbols, one on each line.
    words: String,
    alphabets: Vec<&'static str>,
}

impl Vocabulary {
    pub fn new() -> Self {
        Self { words: "null\ntrue\nfalse\nNaN\n-Infinity\n@type\nvalue\n".into(), alphabets: vec![NUMBERS] }
    }

    pub fn add_word(&mut self, word: &str) {
        self.words.extend([word, "\n"]);
    }

    pub fn add_alphabet(&mut self, alphabet: &'static str) {
        if !self.alphabets.contains(&alphabet) {
            self.alphabets.push(alphabet);
        }
    }

    pub fn text_location(&self, text: &str) -> TextLocation {
        // Text without these characters lies within one name or value, and JSON does not escape it.
        let is_special = |ch: char| ch < ' ' || "\"\\{}[],".contains(ch) || ch == char::REPLACEMENT_CHARACTER;
        if text.contains(is_special) || text.starts_with(':') || self.words.contains(text) {
            TextLocation::Anywhere
        } else if self.alphabets.iter().any(|alphabet| text.chars().all(|ch| alphabet.contains(ch))) {
            TextLocation::InScalars
        } else {
            TextLocation::OnlyInRawBytes
        }
    }
}
