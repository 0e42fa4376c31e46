//! Indents JSON by moving white space only, so every digit, escape and repeated key stays as written.

use serde::de::IgnoredAny;

/// Indenting multiplies size by depth, so deeper levels keep this indent.
const MAX_INDENT: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Token {
    Key,
    Text,
    Literal,
    Layout,
}

pub fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// The pieces of valid JSON, indented, each with what it is.
pub fn indent(json: &str) -> impl Iterator<Item = (Token, String)> {
    let mut rest = json;
    let mut depth = 0usize;
    let line = |depth: usize| format!("\n{}", "  ".repeat(depth.min(MAX_INDENT)));
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let length = match first {
            '"' => string_length(rest),
            '{' | '}' | '[' | ']' | ',' | ':' => 1,
            _ => rest.find([',', '}', ']', ' ', '\t', '\r', '\n']).unwrap_or(rest.len()),
        };
        let (token, after) = rest.split_at(length);
        rest = after.trim_start();
        Some(match first {
            '{' | '[' if rest.starts_with(['}', ']']) => {
                let (closing, after) = rest.split_at(1);
                rest = after;
                (Token::Layout, format!("{token}{closing}"))
            }
            '{' | '[' => {
                depth += 1;
                (Token::Layout, format!("{token}{}", line(depth)))
            }
            '}' | ']' => {
                depth = depth.saturating_sub(1);
                (Token::Layout, format!("{}{token}", line(depth)))
            }
            ',' => (Token::Layout, format!(",{}", line(depth))),
            ':' => (Token::Layout, ": ".to_owned()),
            '"' => (if rest.starts_with(':') { Token::Key } else { Token::Text }, token.to_owned()),
            _ => (Token::Literal, token.to_owned()),
        })
    })
}

/// The texts and numbers of valid JSON, each with the names that lead to it. Numbers keep every digit.
pub fn leaves(json: &str) -> impl Iterator<Item = (Vec<String>, String)> {
    // A list is a level without a name.
    let mut levels = Vec::<Option<String>>::new();
    let unquoted = |piece: &str| serde_json::from_str::<String>(piece).ok();
    indent(json).filter_map(move |(token, piece)| {
        let text = match (token, piece.as_str()) {
            (Token::Layout, "{}" | "[]") | (Token::Literal, "true" | "false" | "null") => None,
            (Token::Layout, piece) => {
                levels.extend(piece.starts_with(['{', '[']).then_some(None));
                levels.pop_if(|_| piece.ends_with(['}', ']']));
                None
            }
            (Token::Key, piece) => {
                *levels.last_mut()? = unquoted(piece);
                None
            }
            (Token::Text, piece) => unquoted(piece),
            (Token::Literal, piece) => Some(piece.to_owned()),
        }?;
        Some((levels.iter().flatten().cloned().collect(), text))
    })
}

pub(crate) fn string_length(quoted: &str) -> usize {
    let mut is_escaped = false;
    let closes = |byte: u8| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    };
    quoted.bytes().skip(1).position(closes).map_or(quoted.len(), |at| at + 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_have_their_paths_and_every_digit() {
        let json =
            r#"{"id": 7300000000000000001, "none": {}, "items": [{"sku": "a\"b"}, null], "last": 1.10}"#;
        let found = Vec::from_iter(leaves(json).map(|(path, text)| format!("{} {text}", path.join("."))));
        assert_eq!(found, ["id 7300000000000000001", "items.sku a\"b", "last 1.10"]);
    }

    #[test]
    fn keeps_every_digit_escape_and_repeated_key() {
        let json =
            r#" {"id":12345678901234567890123,"id":1.10,"s":"a\\\",{é\\","none":[ ],"list":[1e999,null]}"#;
        let expected = r#"{
  "id": 12345678901234567890123,
  "id": 1.10,
  "s": "a\\\",{é\\",
  "none": [],
  "list": [
    1e999,
    null
  ]
}"#;
        assert!(is_json(json) && !is_json("{\"cut\":"));
        assert_eq!(indent(json).map(|(_, piece)| piece).collect::<String>(), expected);
    }
}
