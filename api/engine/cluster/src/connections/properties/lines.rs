//! Splits a client.properties into keys and values, by Java's rules or by librdkafka's.

use java_properties::{LineContent, PropertiesIter};

use super::keys::{KeyClass, classify};

/// Java has none of these keys, so they identify a librdkafka file, in which a backslash is not an escape.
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

/// The error is a sentence fragment.
pub(super) fn read(text: &str) -> Result<Vec<Line>, String> {
    let text = weir_model::text::of_file(text.as_bytes())?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{200b}', '\u{1a}'], "");
    let has_key = |key: &str| text.lines().any(|line| split(line).0 == key);
    if LIBRDKAFKA_KEYS.into_iter().any(has_key) && !has_key("sasl.jaas.config") {
        Ok(parse_librdkafka(&text))
    } else {
        parse_java(&text)
    }
}

/// The key ends where Java would end it, so that a key quoted in an error never includes its value.
fn split(line: &str) -> (&str, &str) {
    let line = line.trim();
    let end = line.find(|character: char| character.is_whitespace() || "=:".contains(character));
    let (key, rest) = line.split_at(end.unwrap_or(line.len()));
    let rest = rest.trim_start();
    (key, rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start())
}

fn parse_librdkafka(text: &str) -> Vec<Line> {
    let lines = (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '!']));
    let lines = lines.map(|(number, line)| {
        let (key, value) = split(line);
        Line { number, key: key.to_owned(), value: value.to_owned() }
    });
    lines.collect()
}

fn parse_java(text: &str) -> Result<Vec<Line>, String> {
    // A space after a line-continuation backslash is invisible, and never intended.
    let trimmed: String = text.lines().flat_map(|line| [line.trim(), "\n"]).collect();
    for (number, (line, next)) in (1..).zip(trimmed.lines().zip(trimmed.lines().skip(1))) {
        let is_continued = (line.len() - line.trim_end_matches('\\').len()) % 2 == 1;
        // If the value is quoted, the line is an option of sasl.jaas.config.
        let (key, value) = split(next);
        let is_setting = matches!(classify(key), KeyClass::Used(_)) && !value.starts_with(['"', '\'']);
        if is_continued && is_setting && !line.starts_with(['#', '!']) {
            return Err(format!(
                "line {number} ends with a backslash, which makes {key} part of that line's value"
            ));
        }
    }
    let mut lines = Vec::new();
    for line in PropertiesIter::new_with_encoding(trimmed.as_bytes(), encoding_rs::UTF_8) {
        let line = line.map_err(|error| {
            format!(
                "line {} has a \\u that is not followed by four hexadecimal digits; double each backslash",
                error.line_number().unwrap_or(0)
            )
        })?;
        let number = line.line_number();
        if let LineContent::KVPair(key, value) = line.consume_content() {
            // Java does not count a no-break space as a space.
            let key = key.trim().to_owned();
            let value = value.trim().to_owned();
            lines.push(Line { number, key, value });
        }
    }
    Ok(lines)
}
