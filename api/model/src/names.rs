//! How a name, which in Kafka can be any text, travels as one segment of a path.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Clients and proxies drop or resolve the segments ``, `.` and `..`, so these gain a `~`, and so
/// do the names that would then look like them.
fn needs_tilde(name: &str) -> bool {
    matches!(name.trim_start_matches('~'), "" | "." | "..")
}

pub fn to_segment(name: &str) -> String {
    utf8_percent_encode(&to_decoded_segment(name), RESERVED).to_string()
}

/// For a place that does its own percent-encoding, such as a query string.
pub fn to_decoded_segment(name: &str) -> String {
    if needs_tilde(name) { format!("~{name}") } else { name.to_owned() }
}

pub fn from_segment(segment: &str) -> String {
    from_decoded_segment(&percent_decode_str(segment).decode_utf8_lossy()).to_owned()
}

/// For a segment that a router has already percent-decoded.
pub fn from_decoded_segment(segment: &str) -> &str {
    segment.strip_prefix('~').filter(|name| needs_tilde(name)).unwrap_or(segment)
}

/// Whether it can name a cluster, team or role. The error says what a name may contain.
pub fn check_slug(name: &str) -> Result<(), String> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    if name.len() <= 64 && name.starts_with(|first: char| first.is_ascii_alphanumeric()) && is_plain {
        return Ok(());
    }
    Err("use up to 64 letters, digits, dots, hyphens and underscores, starting with a letter or digit".into())
}

/// Brokers' ids, as in `1, 2, 3`.
pub fn broker_ids(ids: &[i32]) -> String {
    Vec::from_iter(ids.iter().map(i32::to_string)).join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_has_a_segment_of_its_own() {
        for (name, segment) in [
            ("orders.v2", "orders.v2"),
            ("a/b", "a%2Fb"),
            ("a%2Fb", "a%252Fb"),
            ("a+b c\0", "a%2Bb%20c%00"),
            ("", "~"),
            ("..", "~.."),
            ("~.", "~~."),
            ("...", "..."),
            ("~home", "~home"),
        ] {
            assert_eq!(to_segment(name), segment);
            assert_eq!(from_segment(segment), name);
        }
    }
}
