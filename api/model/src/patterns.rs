//! Patterns of names as people type them. One that could never match is refused, since it would look as if it did.

const MAX_PATTERNS: usize = 100;
const MAX_PATTERN_BYTES: usize = 255;

/// What a pattern is matched against.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Named {
    /// Topics, and the names of what Weir stores.
    Plainly,
    /// Groups, connectors and principals, whose names can be any text.
    Freely,
}

pub fn is_topic_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "._-".contains(letter)
}

/// Whether a name of any text is more likely several names in one. A certificate's name has commas of its own, as
/// in `CN=app,O=Acme\, Inc.`.
pub fn looks_like_a_list(name: &str) -> bool {
    let name = name.replace("\\,", "");
    name.contains(", ")
        || name.contains(['\n', '\t'])
        || name.contains(",User:")
        || (name.contains(',') && !name.contains('='))
}

/// Whether a principal's name has a `*`, other than that of a certificate for `*.example.org`.
pub fn looks_like_a_pattern(name: &str) -> bool {
    name.strip_prefix("*.").unwrap_or(name).replace("=*.", "").contains('*')
}

/// No plain name has a comma, so there a comma separates patterns.
pub fn read(named: Named, written: &[String]) -> Result<Vec<String>, String> {
    let pieces = written.iter().flat_map(|text| {
        let is_list = named == Named::Plainly && !text.trim_matches([',', ' ']).is_empty();
        text.split(move |letter| is_list && letter == ',')
            .map(str::trim)
            .filter(move |it| !(is_list && it.is_empty()))
    });
    let patterns = Vec::from_iter(pieces.map(str::to_owned));
    let has_valid_length = |pattern: &String| (1..=MAX_PATTERN_BYTES).contains(&pattern.len());
    if patterns.len() > MAX_PATTERNS || !patterns.iter().all(has_valid_length) {
        return Err(format!("give up to {MAX_PATTERNS} patterns, each of 1 to {MAX_PATTERN_BYTES} bytes"));
    }
    for pattern in &patterns {
        let foreign = pattern.chars().find(|letter| *letter != '*' && !is_topic_letter(*letter));
        match (named, foreign) {
            (Named::Plainly, Some(letter)) => {
                return Err(format!(
                    "{pattern:?} can never match, since no such name has {letter:?} in it. In a pattern, * stands \
                     for any text, and nothing else is special"
                ));
            }
            (Named::Freely, _) if looks_like_a_list(pattern) => {
                return Err(format!(
                    "{pattern:?} looks like several patterns. Give each one separately, or write * for a \
                     comma that is part of a name"
                ));
            }
            (Named::Freely, _)
                if pattern.starts_with('^') || pattern.ends_with('$') || pattern.contains(".+") =>
            {
                return Err(format!(
                    "{pattern:?} looks like a regular expression. In a pattern, * stands for any text, and nothing else is special"
                ));
            }
            _ => {}
        }
    }
    Ok(patterns)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_in_one_text_is_read_as_meant_or_refused() {
        let read = |named, text: &str| read(named, &[text.to_owned()]);
        assert_eq!(read(Named::Plainly, "pay*, orders.*,").unwrap(), ["pay*", "orders.*"]);
        assert_eq!(read(Named::Freely, " User:CN=a,OU=b ").unwrap(), ["User:CN=a,OU=b"]);
        assert!(
            read(Named::Freely, "User:CN=*,O=Acme\\, Inc.").is_ok()
                && read(Named::Freely, "^bill.+$").is_err()
        );
        for text in ["", ",", "pay orders", "^pay", "pay|orders", "pay-?", "[a-z]*"] {
            assert!(read(Named::Plainly, text).is_err(), "{text}");
        }
        for text in ["billing, search", "billing,search", "billing*,search*", "User:a,User:b"] {
            assert!(read(Named::Freely, text).unwrap_err().contains("several"), "{text}");
        }
    }
}
