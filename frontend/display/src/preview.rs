//! A key or a value on one line of a table, with what a search has found in it.

use std::ops::Range;

use crate::json::{Token, string_length};

/// A match that would begin later than this is brought forward, by leaving out what precedes it.
const MAX_CHARS_BEFORE_MATCH: usize = 90;
const CONTEXT_CHARS: usize = 60;

#[derive(Debug, PartialEq)]
pub struct Piece {
    /// None for text that is not JSON.
    pub token: Option<Token>,
    pub text: String,
    pub is_match: bool,
}

type Letter = (char, Option<Token>, bool);

/// A JSON object reads as `id: 7, name: "Ana"`. `needle` is looked for in `text` as it is, and may be empty.
pub fn one_line(text: &str, is_json: bool, needle: &str, max_chars: usize) -> Vec<Piece> {
    let found = text.match_indices(needle).take(if needle.is_empty() { 0 } else { max_chars });
    let matches = Vec::from_iter(found.map(|(at, _)| at..at + needle.len()));
    let parts = if is_json { json_parts(text) } else { vec![(0..text.len(), None)] };
    let is_match = |at| matches.iter().any(|range| range.contains(&at));
    let letters = parts.into_iter().flat_map(|(range, token)| {
        let part = &text[range.clone()];
        let space =
            (token == Some(Token::Layout) && matches!(part, ":" | ",")).then_some((' ', token, false));
        part.char_indices().map(move |(at, letter)| (letter, token, is_match(range.start + at))).chain(space)
    });
    let first_match =
        if matches.is_empty() { None } else { letters.clone().position(|(.., is_match)| is_match) };
    let skipped = first_match.filter(|at| *at > MAX_CHARS_BEFORE_MATCH).map_or(0, |at| at - CONTEXT_CHARS);
    let mut rest = letters.skip(skipped);
    let ellipsis = ('…', Some(Token::Layout), false);
    let mut shown = Vec::from_iter((skipped > 0).then_some(ellipsis));
    shown.extend(rest.by_ref().take(max_chars));
    shown.extend(rest.next().map(|_| ellipsis));
    shown.chunk_by(|a, b| (a.1, a.2) == (b.1, b.2)).map(piece).collect()
}

fn piece(letters: &[Letter]) -> Piece {
    Piece {
        token: letters[0].1,
        text: letters.iter().map(|(letter, ..)| letter).collect(),
        is_match: letters[0].2,
    }
}

/// What is shown of JSON that may be cut short: no white space, no outer braces, and no quotes round plain names.
fn json_parts(json: &str) -> Vec<(Range<usize>, Option<Token>)> {
    let mut parts = Vec::new();
    let mut at = 0;
    let mut depth = 0;
    while let Some(first) = json[at..].chars().next() {
        let rest = &json[at..];
        let (length, token) = match first {
            '"' if rest[string_length(rest)..].trim_start().starts_with(':') => {
                (string_length(rest), Token::Key)
            }
            '"' => (string_length(rest), Token::Text),
            '{' | '}' | '[' | ']' | ',' | ':' => (1, Token::Layout),
            _ if first.is_whitespace() => (first.len_utf8(), Token::Layout),
            _ => (rest.find([',', '}', ']', ' ', '\t', '\r', '\n']).unwrap_or(rest.len()), Token::Literal),
        };
        depth -= i32::from(matches!(first, '}' | ']'));
        let is_outer_brace = depth == 0 && matches!(first, '{' | '}') && json.contains(':');
        depth += i32::from(matches!(first, '{' | '['));
        let is_plain = |name: &str| {
            !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "_-.".contains(it))
        };
        let quotes = usize::from(token == Token::Key && is_plain(&rest[1..length - 1]));
        if !is_outer_brace && !first.is_whitespace() {
            parts.push((at + quotes..at + length - quotes, Some(token)));
        }
        at += length;
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, needle: &str, max_chars: usize) -> String {
        let pieces = one_line(text, text.starts_with(['{', '[']), needle, max_chars).into_iter();
        pieces.map(|piece| if piece.is_match { format!("«{}»", piece.text) } else { piece.text }).collect()
    }

    #[test]
    fn an_object_reads_as_names_and_values() {
        let json = r#"{"id": 7300000000000000001, "a b":"7","tags":[{"x":null}], "é":"a\"b"}"#;
        assert_eq!(
            shown(json, "", 200),
            r#"id: 7300000000000000001, "a b": "7", tags: [{x: null}], é: "a\"b""#
        );
        assert_eq!([shown("{}", "", 9), shown(r#"{"id":12,"na"#, "", 20)], ["{}", r#"id: 12, "na"#]);
        assert_eq!(shown("plain  words", "", 7), "plain  …");
    }

    #[test]
    fn a_match_is_marked_and_brought_into_sight() {
        assert_eq!(shown(r#"{"id":4711,"n":1}"#, r#""id":47"#, 99), "«id»«:» «47»11, n: 1");
        let far = format!("{}needle{}", "a".repeat(500), "b".repeat(500));
        assert_eq!(shown(&far, "needle", 70), format!("…{}«needle»bbbb…", "a".repeat(60)));
    }
}
