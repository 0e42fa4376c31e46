//! Replaces the masked fields of a record. When in doubt, it masks.

use std::ops::Range;

use memchr::memmem::Finder;
use weir_model::access::matches;
use weir_model::decoding::MASK;
use weir_model::records::RecordPart;

use weir_json::{self as json, Skimmer, unescaped};

const MAX_DEPTH: usize = 64;

/// The masked paths of the key and of the value, and patterns of masked headers. An empty path masks the
/// whole key or value.
#[derive(Default)]
pub(super) struct Masks {
    parts: [Vec<Vec<String>>; 2],
    headers: Vec<String>,
}

/// Ignores case, `_` and `-`, so that a rule for `card_number` also masks `cardNumber` and `Card-Number`.
fn normalize_name(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], "")
}

fn starts_a_path(text: &str) -> bool {
    matches!(
        text.split(['.', ',', ';', '|', ' ', '\n', '\r', '\t']).next(),
        Some("key" | "value" | "headers")
    )
}

/// Splits entries in which a user has written several paths. A field's name may contain a space, so a space
/// separates only if another path follows it.
pub fn paths_in<'a>(written: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut paths = Vec::new();
    for text in written {
        let is_separator = |ch: char| ",;|".contains(ch) || ch.is_whitespace();
        let text = text.trim_matches(is_separator);
        let mut start = 0;
        for (at, separator) in text.match_indices(is_separator) {
            let rest = &text[at + separator.len()..];
            let is_listed = text[start..at + separator.len()].trim_end_matches(' ').ends_with(is_separator);
            if starts_a_path(rest)
                && (is_listed || rest.split(is_separator).next().is_some_and(|next| next.contains('.')))
            {
                paths.push(text[start..at].trim_matches(is_separator).to_owned());
                start = at + separator.len();
            }
        }
        paths.push(text[start..].to_owned());
    }
    paths
}

/// Whether the mask `wide` hides all that `narrow` does.
pub(super) fn includes(wide: &str, narrow: &str) -> bool {
    let segments = |path: &str| match path.split_once('.') {
        Some(("headers", name)) => vec!["headers".to_owned(), normalize_name(name)],
        _ => path.split('.').map(normalize_name).collect(),
    };
    let wide = segments(wide);
    let narrow = segments(narrow);
    wide.len() <= narrow.len() && wide.iter().zip(&narrow).all(|(pattern, segment)| matches(pattern, segment))
}

/// Validates a mask's path. The error is a lowercase phrase that says how to correct it.
pub(super) fn check(path: &str) -> Result<(), &'static str> {
    if !matches!(path.split('.').next(), Some("key" | "value" | "headers")) {
        return Err("it must start with key, value or headers");
    }
    if path.len() > 200 {
        return Err("it can be at most 200 bytes long");
    }
    if path.split('.').any(|name| name.is_empty() || name.trim() != name) || path.contains(['[', ']', '$']) {
        return Err(
            "separate the names with dots only, as in value.items.price; a path applies to every item of a \
             list",
        );
    }
    if path.contains([',', ';', '|', '\n', '\t', '"', '\'']) {
        return Err(
            "start each path with key, value or headers, and write * for a comma or a quote in a name",
        );
    }
    Ok(())
}

impl Masks {
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a String>) -> Self {
        let mut masks = Self::default();
        for path in paths {
            let (root, rest) = path.split_once('.').unwrap_or((path, ""));
            match RecordPart::parse(root) {
                Some(part) => {
                    masks.parts[part as usize].push(rest.split_terminator('.').map(normalize_name).collect())
                }
                None => masks.headers.push(if rest.is_empty() { "*".into() } else { normalize_name(rest) }),
            }
        }
        masks
    }

    pub fn is_empty(&self) -> bool {
        self.headers.is_empty() && self.parts.iter().all(Vec::is_empty)
    }

    pub fn cover(&self, part: RecordPart) -> bool {
        !self.parts[part as usize].is_empty()
    }

    pub fn cover_whole(&self, part: RecordPart) -> bool {
        self.parts[part as usize].iter().any(Vec::is_empty)
    }

    pub fn cover_any_header(&self) -> bool {
        !self.headers.is_empty()
    }

    pub fn cover_header(&self, name: &[u8]) -> bool {
        self.headers.iter().any(|pattern| matches(pattern, &normalize_name(&String::from_utf8_lossy(name))))
    }

    /// Returns the masked JSON, or None if `json` is invalid. `has_wrappers` means that it comes from a
    /// decoder that wraps some values in a `value` field: Protobuf's Any, an Avro union's branch, or a
    /// MessagePack extension.
    pub fn apply(&self, part: RecordPart, json: &str, has_wrappers: bool) -> Option<String> {
        json::check(json).ok()?;
        let mut masked = String::with_capacity(json.len());
        let mut shown_from = 0;
        self.find_hidden(part, json.as_bytes(), has_wrappers, |hidden| {
            masked.extend([&json[shown_from..hidden.start], "\"", MASK, "\""]);
            shown_from = hidden.end;
        })?;
        Some(masked + &json[shown_from..])
    }

    pub fn may_show(&self, part: RecordPart, bytes: &[u8], text: &Finder) -> bool {
        let mut is_found = false;
        let mut shown_from = 0;
        let skimmed = self.find_hidden(part, bytes, false, |hidden| {
            is_found |= text.find(&bytes[shown_from..hidden.start]).is_some();
            shown_from = hidden.end;
        });
        // The placeholder is in quotes, so a search text that contains a quote can overlap it.
        let may_be_in_mask = || text.needle().contains(&b'"') || text.find(MASK.as_bytes()).is_some();
        let is_json = skimmed.is_some() && bytes.trim_ascii_start().starts_with(b"{");
        !is_json || is_found || text.find(&bytes[shown_from..]).is_some() || may_be_in_mask()
    }

    fn find_hidden(
        &self,
        part: RecordPart,
        json: &[u8],
        has_wrappers: bool,
        hide: impl FnMut(Range<usize>),
    ) -> Option<()> {
        let paths = Vec::from_iter(self.parts[part as usize].iter().map(Vec::as_slice));
        MaskWalker { has_wrappers, hide }.value(&mut Skimmer::new(json), &paths, 0)
    }
}

struct MaskWalker<F> {
    has_wrappers: bool,
    hide: F,
}

type Path<'a> = &'a [String];

impl<F: FnMut(Range<usize>)> MaskWalker<F> {
    fn value(&mut self, skimmer: &mut Skimmer, paths: &[Path], depth: usize) -> Option<()> {
        let is_whole = depth > MAX_DEPTH || paths.iter().any(|path| path.is_empty());
        match (skimmer.peek()?, is_whole) {
            _ if paths.is_empty() => skimmer.value().map(drop),
            (b'n', false) => skimmer.value().map(drop),
            (b'{', false) => self.object(skimmer, paths, depth),
            (b'[', false) => {
                // People also write `items.*.price` and `items.0.price`.
                let indexed = paths.iter().filter(|path| path[0] == "*" || path[0].parse::<usize>().is_ok());
                let mut paths = Vec::from_iter(paths.iter().copied().chain(indexed.map(|path| &path[1..])));
                paths.sort_unstable();
                paths.dedup();
                skimmer.list(|skimmer| self.value(skimmer, &paths, depth + 1))
            }
            // The path ends here, or continues into a scalar. A string may hold embedded JSON, so it is
            // masked whole.
            _ => {
                let start = skimmer.at;
                skimmer.value().map(|_| (self.hide)(start..skimmer.at))
            }
        }
    }

    fn object<'p>(&mut self, skimmer: &mut Skimmer, paths: &[Path<'p>], depth: usize) -> Option<()> {
        // The extra paths that apply to every field, and those that apply to the field named `value`.
        let mut in_all = Vec::<Path>::new();
        let mut in_value = &[][..];
        skimmer.object(|skimmer, name| {
            if self.has_wrappers && matches!(name, b"\"@type\"" | b"\"type_url\"" | b"\"extension\"") {
                // An Any's `value` is the message inside it. That is shown as bytes if its type is unknown,
                // and otherwise its fields are inlined in this object.
                let held = paths.iter().filter(|path| name == b"\"@type\"" && path[0] == "value");
                in_all = held.map(|path| &path[1..]).collect();
                in_value = paths;
            }
            if in_all.is_empty()
                && in_value.is_empty()
                && paths.iter().all(|path| cannot_match(&path[0], name))
            {
                return skimmer.value().map(drop);
            }
            let name = unescaped(name)?;
            let mut below = paths_below(&name, paths);
            below.extend(
                in_all.iter().filter(|_| name != "@type").chain(in_value.iter().filter(|_| name == "value")),
            );
            self.value(skimmer, &below, depth + 1)
        })
    }
}

/// A fast check that settles most names, since they differ from the path's segment in their first character.
/// `name` includes its quotes.
#[inline]
fn cannot_match(segment: &str, name: &[u8]) -> bool {
    matches!((segment.as_bytes(), name), ([first, ..], [_, own, ..]) if own.is_ascii_alphanumeric() && *first != b'*' && own.to_ascii_lowercase() != *first)
}

fn paths_below<'p>(name: &str, paths: &[Path<'p>]) -> Vec<Path<'p>> {
    let is_normalized = name.bytes().all(|ch| ch.is_ascii_lowercase() || ch.is_ascii_digit());
    let whole = if is_normalized { name.into() } else { std::borrow::Cow::from(normalize_name(name)) };
    let mut below =
        Vec::from_iter(paths.iter().filter(|path| matches(&path[0], &whole)).map(|path| &path[1..]));
    // A name that contains dots consumes that many segments of a path.
    if whole.contains('.') {
        let leading = paths.iter().filter(|path| {
            path.iter().zip(whole.split('.')).all(|(pattern, segment)| matches(pattern, segment))
        });
        below.extend(leading.map(|path| path.get(whole.split('.').count()..).unwrap_or_default()));
    }
    below
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(path: &str, json: &str) -> String {
        Masks::new(&[path.to_owned()]).apply(RecordPart::Value, json, false).unwrap().replace("\"•••\"", "X")
    }

    #[test]
    fn a_field_is_masked_however_it_is_written_and_the_rest_keeps_its_digits() {
        let cases = [
            (
                r#"{"card":{"card_number":"4111","cvc":1.10},"id":12345678901234567890123}"#,
                r#"{"card":{"card_number":X,"cvc":1.10},"id":12345678901234567890123}"#,
            ),
            (
                r#"{"c\u0061rd":{"cardNumber":4111,"Card-Number":null}}"#,
                r#"{"c\u0061rd":{"cardNumber":X,"Card-Number":X}}"#,
            ),
            (
                r#"{"card":{"card_number":1},"card":[[{"card_number":2}],null]}"#,
                r#"{"card":{"card_number":X},"card":[[{"card_number":X}],null]}"#,
            ),
            (
                r#"[{"card":"{\"card_number\":1}"},{"card.card_number":1}]"#,
                r#"[{"card":X},{"card.card_number":X}]"#,
            ),
            (r#""4111""#, "X"),
        ];
        for (json, expected) in cases {
            assert_eq!(masked("value.card.card_number", json), expected);
        }
        assert_eq!(masked("value.lines.*.sku", r#"{"lines":[{"sku":1}]}"#), r#"{"lines":[{"sku":X}]}"#);
        assert_eq!(masked("value", "{}"), "X");
    }

    #[test]
    fn a_mask_holds_in_an_any_whether_or_not_its_type_is_known() {
        let masked = |path: &str, json: &str| {
            Masks::new(&[path.to_owned()])
                .apply(RecordPart::Value, json, true)
                .unwrap()
                .replace("\"•••\"", "X")
        };
        let open = r#"{"@type":"a/Paid","card":1,"id":2}"#;
        let closed = r#"{"type_url":"a/Paid","value":"CAE="}"#;
        assert_eq!(masked("value.card", open), r#"{"@type":"a/Paid","card":X,"id":2}"#);
        assert_eq!(masked("value.card", closed), r#"{"type_url":"a/Paid","value":X}"#);
        assert_eq!(
            masked("value.card", r#"{"extension":5,"value":"NDExMQ=="}"#),
            r#"{"extension":5,"value":X}"#
        );
        assert_eq!(masked("value.value", open), r#"{"@type":"a/Paid","card":X,"id":X}"#);
        assert_eq!(
            masked("value.card", r#"{"@type":"a/Struct","value":{"card":1}}"#),
            r#"{"@type":"a/Struct","value":{"card":X}}"#
        );
    }

    #[test]
    fn several_paths_in_one_text_are_read_as_meant_or_refused() {
        let read = |text: &str| paths_in(&[text.to_owned()]);
        for text in [
            "value.card, value.cvv",
            "value.card,value.cvv,",
            "value.card value.cvv",
            "value.card|value.cvv",
            "value.card;\r\n value.cvv",
        ] {
            assert_eq!(read(text), ["value.card", "value.cvv"], "{text}");
        }
        assert_eq!(read("value.card, key"), ["value.card", "key"]);
        assert_eq!(read("value.api key"), ["value.api key"]);
        assert!(check(&read("value.card, cvv")[0]).is_err());
    }

    #[test]
    fn a_mask_includes_what_lies_under_it() {
        for (wide, narrow, expected) in [
            ("value.card", "value.Card.number", true),
            ("value.*.number", "value.card.number", true),
            ("value", "value.card", true),
            ("value.card.number", "value.card", false),
            ("value.card", "value.*", false),
            ("headers.auth", "headers.auth.token", false),
            ("key", "value.card", false),
        ] {
            assert_eq!(includes(wide, narrow), expected, "{wide}, {narrow}");
        }
    }
}
