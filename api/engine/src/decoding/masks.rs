//! Replaces the masked parts of a record. Whatever is in doubt is masked.

use weir_model::access::matches;
use weir_model::decoding::MASK;
use weir_model::records::RecordPart;

use super::json;

const DEEPEST: usize = 64;

/// Paths under the key, the value and the headers. An empty one is the whole.
#[derive(Default)]
pub(super) struct Masks {
    parts: [Vec<Vec<String>>; 2],
    headers: Vec<String>,
}

/// So that `cardNumber` and `Card-Number` do not slip past a rule for `card_number`.
fn folded(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], "")
}

fn starts_a_path(text: &str) -> bool {
    matches!(
        text.split(['.', ',', ';', '|', ' ', '\n', '\r', '\t']).next(),
        Some("key" | "value" | "headers")
    )
}

/// People write several paths in one text. A name may have a space in it, so only a space before a path separates.
pub(crate) fn paths_in<'a>(written: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut paths = Vec::new();
    for text in written {
        let is_separator = |letter: char| ",;|".contains(letter) || letter.is_whitespace();
        let (text, mut start) = (text.trim_matches(is_separator), 0);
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
    let steps = |path: &str| match path.split_once('.') {
        Some(("headers", name)) => vec!["headers".to_owned(), folded(name)],
        _ => path.split('.').map(folded).collect(),
    };
    let (wide, narrow) = (steps(wide), steps(narrow));
    wide.len() <= narrow.len() && wide.iter().zip(&narrow).all(|(pattern, step)| matches(pattern, step))
}

/// The error is a clause.
pub(super) fn check(path: &str) -> Result<(), &'static str> {
    if !matches!(path.split('.').next(), Some("key" | "value" | "headers")) {
        return Err("it must start with key, value or headers");
    }
    if path.len() > 200 {
        return Err("it may have 200 bytes at most");
    }
    if path.split('.').any(|name| name.is_empty() || name.trim() != name) || path.contains(['[', ']', '$']) {
        return Err("write it with dots alone, as in value.items.price; lists are looked into");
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
                    masks.parts[part as usize].push(rest.split_terminator('.').map(folded).collect())
                }
                None => masks.headers.push(if rest.is_empty() { "*".into() } else { folded(rest) }),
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

    pub fn cover_any_header(&self) -> bool {
        !self.headers.is_empty()
    }

    pub fn cover_header(&self, name: &[u8]) -> bool {
        self.headers.iter().any(|pattern| matches(pattern, &folded(&String::from_utf8_lossy(name))))
    }

    /// None if it is not JSON.
    pub fn apply(&self, part: RecordPart, json: &str) -> Option<String> {
        let (paths, mut masked): (Vec<_>, _) =
            (self.parts[part as usize].iter().map(Vec::as_slice).collect(), String::new());
        write(serde_json::from_str::<&serde_json::value::RawValue>(json).ok()?.get(), &paths, 0, &mut masked);
        Some(masked)
    }
}

fn write(json: &str, paths: &[&[String]], depth: usize, masked: &mut String) {
    let is_whole = depth > DEEPEST || paths.iter().any(|path| path.is_empty());
    if paths.is_empty() || (json == "null" && !is_whole) {
        masked.push_str(json);
    } else if let Some(fields) = (!is_whole).then(|| json::fields(json)).flatten() {
        masked.push('{');
        for (index, (name, value)) in fields.iter().enumerate() {
            masked.push_str(&format!(
                "{}{}:",
                if index > 0 { "," } else { "" },
                serde_json::Value::from(&**name)
            ));
            // A name with dots in it takes as many steps of a path.
            let steps: Vec<_> = name.split('.').map(folded).collect();
            let leading = paths
                .iter()
                .filter(|path| path.iter().zip(&steps).all(|(pattern, step)| matches(pattern, step)));
            let mut below: Vec<_> = leading.map(|path| path.get(steps.len()..).unwrap_or_default()).collect();
            below.extend(
                paths
                    .iter()
                    .filter(|path| steps.len() > 1 && matches(&path[0], &folded(name)))
                    .map(|path| &path[1..]),
            );
            write(value.get(), &below, depth + 1, masked);
        }
        masked.push('}');
    } else if let Some(items) = (!is_whole).then(|| json::items(json)).flatten() {
        // People also write `items.*.price` and `items.0.price`.
        let indexed = paths
            .iter()
            .filter(|path| path[0] == "*" || path[0].parse::<usize>().is_ok())
            .map(|path| &path[1..]);
        let mut paths: Vec<_> = paths.iter().copied().chain(indexed).collect();
        paths.sort_unstable();
        paths.dedup();
        masked.push('[');
        for (index, item) in items.iter().enumerate() {
            masked.extend((index > 0).then_some(','));
            write(item.get(), &paths, depth + 1, masked);
        }
        masked.push(']');
    } else {
        // Text where the path goes on may be more JSON, in quotes.
        masked.push_str(&format!("\"{MASK}\""));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(path: &str, json: &str) -> String {
        Masks::new(&[path.to_owned()]).apply(RecordPart::Value, json).unwrap().replace("\"•••\"", "X")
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
                r#"{"card":{"cardNumber":X,"Card-Number":X}}"#,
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
