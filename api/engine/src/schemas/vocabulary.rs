//! Which text a schema's records can show without having it in their bytes.

/// Where a search has to look for a text, besides a record's bytes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Whereabouts {
    Nowhere,
    /// In numbers, times and whatever else is worked out.
    InScalars,
    InAllOfIt,
}

pub(super) const NUMBERS: &str = "0123456789-+.e";
pub(super) const TIMES: &str = "0123456789-+.:TZs";
pub(super) const UUIDS: &str = "0123456789abcdef-";
pub(super) const BASE64: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
pub(super) const FIELD_PATHS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789.";

pub(super) struct Vocabulary {
    /// Names and symbols, a line for each.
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

    pub fn whereabouts(&self, text: &str) -> Whereabouts {
        // Without these, it lies within one name or one value, and reads the same there as in the bytes.
        let is_special = |letter: char| {
            letter < ' ' || "\"\\{}[],".contains(letter) || letter == char::REPLACEMENT_CHARACTER
        };
        if text.contains(is_special) || text.starts_with(':') || self.words.contains(text) {
            Whereabouts::InAllOfIt
        } else if self.alphabets.iter().any(|alphabet| text.chars().all(|letter| alphabet.contains(letter))) {
            Whereabouts::InScalars
        } else {
            Whereabouts::Nowhere
        }
    }
}
