//! The keys and values of a client.properties, by Java's rules or by librdkafka's.

use java_properties::{LineContent, PropertiesIter};

use super::keys::{Key, classify};

/// Java has none of these. In librdkafka's files, a backslash is just a backslash.
const LIBRDKAFKA_KEYS: [&str; 7] = [
    "sasl.username",
    "sasl.password",
    "sasl.mechanisms",
    "ssl.ca.location",
    "ssl.key.location",
    "sasl.oauthbearer.method",
    "metadata.broker.list",
];

pub(super) struct Line {
    pub number: usize,
    pub key: String,
    pub value: String,
}

/// The error is a clause.
pub(super) fn read(text: &str) -> Result<Vec<Line>, String> {
    let text = weir_model::text::of_file(text.as_bytes())?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{200b}', '\u{1a}'], "");
    let has_key = |key: &str| text.lines().any(|line| split(line).0 == key);
    if LIBRDKAFKA_KEYS.into_iter().any(has_key) && !has_key("sasl.jaas.config") {
        Ok(as_librdkafka(&text))
    } else {
        as_java(&text)
    }
}

/// A key ends where Java ends it, so that one named in an error never has its value in it.
fn split(line: &str) -> (&str, &str) {
    let line = line.trim();
    let end = line.find(|letter: char| letter.is_whitespace() || "=:".contains(letter));
    let (key, rest) = line.split_at(end.unwrap_or(line.len()));
    let rest = rest.trim_start();
    (key, rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start())
}

fn as_librdkafka(text: &str) -> Vec<Line> {
    let lines = (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '!']));
    let lines = lines.map(|(number, line)| {
        let (key, value) = split(line);
        Line { number, key: key.to_owned(), value: value.to_owned() }
    });
    lines.collect()
}

fn as_java(text: &str) -> Result<Vec<Line>, String> {
    // A space after the backslash that continues a line can't be seen, and is never meant.
    let tidy: String = text.lines().flat_map(|line| [line.trim(), "\n"]).collect();
    for (number, (line, next)) in (1..).zip(tidy.lines().zip(tidy.lines().skip(1))) {
        let goes_on = (line.len() - line.trim_end_matches('\\').len()) % 2 == 1;
        // With quotes, it is an option in sasl.jaas.config.
        let (key, value) = split(next);
        let is_setting = matches!(classify(key), Key::Used(_)) && !value.starts_with(['"', '\'']);
        if goes_on && is_setting && !line.starts_with(['#', '!']) {
            return Err(format!(
                "line {number} ends with a backslash, which makes {key} a part of its value"
            ));
        }
    }
    let mut lines = Vec::new();
    for line in PropertiesIter::new_with_encoding(tidy.as_bytes(), encoding_rs::UTF_8) {
        let line = line.map_err(|error| {
            format!(
                "line {} has a \\u that four hexadecimal digits do not follow; double each backslash",
                error.line_number().unwrap_or(0)
            )
        })?;
        let number = line.line_number();
        if let LineContent::KVPair(key, value) = line.consume_content() {
            // Java does not count a no-break space as a space.
            let (key, value) = (key.trim().to_owned(), value.trim().to_owned());
            lines.push(Line { number, key, value });
        }
    }
    Ok(lines)
}
