//! A file's bytes as text.

use std::borrow::Cow;

/// It is UTF-8, unless a byte order mark says UTF-16. The error names the line.
pub fn of_file(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.find(|letter| letter == '\0' || (is_malformed && letter == char::REPLACEMENT_CHARACTER)) {
        Some(at) => {
            Err(format!("line {} is not UTF-8 text; save the file as UTF-8", text[..at].split('\n').count()))
        }
        None => Ok(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_chooses_the_encoding_and_nothing_is_guessed() {
        let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        for bytes in ["Köln\n".into(), "\u{feff}Köln\n".into(), utf16("\u{feff}Köln\n")] {
            assert_eq!(of_file(&bytes).unwrap(), "Köln\n");
        }
        assert!(of_file(b"a\r\n# K\xf6ln\r\n").unwrap_err().starts_with("line 2 is not UTF-8"));
        assert!(of_file(&utf16("a: 1")).unwrap_err().starts_with("line 1 is not UTF-8"));
    }
}
