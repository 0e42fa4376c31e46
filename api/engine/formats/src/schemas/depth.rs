//! Measures how deeply a schema is nested before it is parsed, because the parsers recurse for each bracket.

/// Works on JSON, and on .proto files with options in text format. Brackets in strings and comments are
/// ignored.
pub(super) fn depth_of(text: &str) -> usize {
    let mut rest = text.as_bytes();
    let mut depth = 0usize;
    let mut deepest = 0;
    let after =
        |rest: &'_ [u8], end: &[u8]| memchr::memmem::find(rest, end).map_or(rest.len(), |at| at + end.len());
    while let [first, tail @ ..] = rest {
        let skipped = match (first, tail) {
            (b'"' | b'\'', _) => string_length(*first, tail),
            (b'#', _) | (b'/', [b'/', ..]) => after(tail, b"\n"),
            (b'/', [b'*', comment @ ..]) => 1 + after(comment, b"*/"),
            _ => 0,
        };
        depth = depth
            .saturating_add_signed(isize::from(b"{[<".contains(first)) - isize::from(b"}]>".contains(first)));
        rest = &tail[skipped..];
        deepest = deepest.max(depth);
    }
    deepest
}

/// The length includes the closing quote. An unterminated string ends with its line.
fn string_length(quote: u8, rest: &[u8]) -> usize {
    let mut is_escaped = false;
    let end = rest.iter().position(|byte| {
        let is_end = *byte == b'\n' || (*byte == quote && !is_escaped);
        is_escaped = *byte == b'\\' && !is_escaped;
        is_end
    });
    end.map_or(rest.len(), |at| at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_brackets_that_a_parser_would_enter_count() {
        assert_eq!(depth_of("option (x) = {a<a<a<>>>};"), 4);
        assert_eq!(depth_of("{ // }\n{ /* } */ { '}' \"\\\"}\" # }\n{"), 4);
        assert_eq!(depth_of(r#"{"doc": "[[[ a < b", "fields": []}"#), 2);
    }
}
