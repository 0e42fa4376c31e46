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
}
