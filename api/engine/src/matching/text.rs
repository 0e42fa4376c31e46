//! Looks for text in a record's bytes, and in what they decode to, since a schema writes numbers and dates in binary.

use std::sync::OnceLock;

use memchr::memmem::Finder;
use weir_model::records::RecordPart;
use weir_model::search::SearchIn;
use weir_protocol::RecordView;

use super::{Care, Verdict};
use crate::decoding::{CODECS_AT_HAND, Content, Form, Lens, bytes_of};
use crate::json::Strings;
use crate::schemas::Whereabouts;

pub(super) struct Text {
    text: String,
    finder: Finder<'static>,
    parts: Vec<RecordPart>,
    looks_in_headers: bool,
    /// For each schema of the keys, and of the values.
    whereabouts: Box<[[OnceLock<Whereabouts>; CODECS_AT_HAND]; 2]>,
}

impl Text {
    pub fn new(text: &str, within: Option<SearchIn>) -> Self {
        let looks_in = |part| within.is_none_or(|within| within == part);
        let parts = [(SearchIn::Value, RecordPart::Value), (SearchIn::Key, RecordPart::Key)];
        Self {
            text: text.to_owned(),
            finder: Finder::new(text).into_owned(),
            parts: parts.into_iter().filter(|(within, _)| looks_in(*within)).map(|(_, part)| part).collect(),
            looks_in_headers: looks_in(SearchIn::Headers),
            whereabouts: [const { [const { OnceLock::new() }; _] }; 2].into(),
        }
    }

    #[inline]
    pub fn is_in(&self, bytes: &[u8]) -> bool {
        self.finder.find(bytes).is_some()
    }

    /// Whether the record shows it only if its bytes have it.
    pub fn is_settled_by_bytes(&self, lens: &Lens, record: &RecordView) -> bool {
        self.parts
            .iter()
            .all(|part| self.whereabouts(*part, &lens.form(*part, record)) == Whereabouts::Nowhere)
    }

    #[inline]
    fn whereabouts(&self, part: RecordPart, form: &Form) -> Whereabouts {
        match form {
            Form::Literal | Form::Unregistered => Whereabouts::Nowhere,
            Form::Schema { place, codec, .. } => {
                *self.whereabouts[part as usize][*place].get_or_init(|| codec.whereabouts(&self.text))
            }
            Form::Other => Whereabouts::InAllOfIt,
        }
    }

    pub fn judge(&self, lens: &Lens, record: &RecordView, care: Care) -> Verdict {
        let is_in_header = |(name, value)| {
            self.is_in(name) || lens.header(name, value).is_some_and(|value| self.is_in(value))
        };
        let mut verdict = Verdict::of(self.looks_in_headers && record.headers().any(is_in_header));
        for part in &self.parts {
            if verdict == Verdict::Match {
                break;
            }
            match self.judge_part(lens, *part, record, care) {
                Verdict::NoMatch => {}
                Verdict::Unevaluable(_) if verdict != Verdict::NoMatch => {}
                other => verdict = other,
            }
        }
        verdict
    }

    fn judge_part(&self, lens: &Lens, part: RecordPart, record: &RecordView, care: Care) -> Verdict {
        let Some(bytes) = bytes_of(part, record) else { return Verdict::NoMatch };
        let (is_masked, form) = (lens.masks(part), lens.form(part, record));
        let is_absent = match (&form, self.whereabouts(part, &form)) {
            (Form::Literal, _) if is_masked => {
                care == Care::Quick && !lens.may_show(part, bytes, &self.finder)
            }
            _ if is_masked => false,
            _ if self.is_in(bytes) => return Verdict::Match,
            (Form::Literal | Form::Unregistered, _) => true,
            _ if care == Care::Full => false,
            (_, Whereabouts::Nowhere) => true,
            (Form::Schema { codec, datum, .. }, Whereabouts::InScalars) => codec
                .decode_with(*datum, Strings::Omitted)
                .is_ok_and(|scalars| !self.is_in(scalars.as_bytes())),
            _ => false,
        };
        let Some(reading) = (!is_absent).then(|| lens.read(part, record)).flatten() else {
            return Verdict::NoMatch;
        };
        match (&reading.content, Verdict::if_awaited(part, &reading)) {
            (Content::Json(json), _) if self.is_shown_in(json) => Verdict::Match,
            (_, Some(unjudged)) => unjudged,
            (Content::Undecodable(cause), _) => {
                Verdict::Unevaluable(format!("the {} can't be decoded: {cause}", part.as_str()))
            }
            _ => Verdict::NoMatch,
        }
    }

    /// The `n` of a line break's `\n` is no letter of the text.
    fn is_shown_in(&self, json: &str) -> bool {
        let (json, mut from) = (json.as_bytes(), 0);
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
