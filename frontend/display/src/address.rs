//! Matches an address against a page's pattern, such as `/groups/{name}`.

use weir_model::names::{from_segment, to_segment};

/// A value that is one segment of a page's address.
pub trait Segment: Sized {
    /// `segment` is percent-encoded. It is empty if the address ends before it.
    fn decode(segment: &str) -> Option<Self>;

    fn encode(&self) -> String;
}

impl Segment for String {
    fn decode(segment: &str) -> Option<Self> {
        (!segment.is_empty()).then(|| from_segment(segment))
    }

    fn encode(&self) -> String {
        to_segment(self)
    }
}

impl Segment for i32 {
    fn decode(segment: &str) -> Option<Self> {
        segment.parse().ok()
    }

    fn encode(&self) -> String {
        self.to_string()
    }
}

pub fn segments(path: &str) -> Vec<&str> {
    path.split('/').filter(|segment| !segment.is_empty()).collect()
}

/// Whether the address has the pattern's fixed segments, and is no longer than the pattern.
pub fn matches(pattern: &str, address: &[&str]) -> bool {
    let parts = segments(pattern);
    let fits = |index: usize| parts[index].starts_with('{') || address.get(index) == parts.get(index);
    address.len() <= parts.len() && (0..parts.len()).all(fits)
}

/// The value that the address has where the pattern has `{name}`.
pub fn parameter<T: Segment>(pattern: &str, name: &str, address: &[&str]) -> Option<T> {
    let placeholder = format!("{{{name}}}");
    let index = segments(pattern).into_iter().position(|part| part == placeholder)?;
    T::decode(address.get(index).copied().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_matches_only_its_own_pattern() {
        assert!(matches("", &[]));
        assert!(matches("/groups/{name}", &segments("/groups/billing/")));
        assert!(!matches("/groups", &["groups", "billing"]));
        assert!(!matches("/groups/{name}", &["topics", "orders"]));
    }

    #[test]
    fn a_parameter_is_decoded_once() {
        let name = |address: &[&str]| parameter::<String>("/groups/{name}", "name", address);
        assert_eq!(name(&["groups", "a%252Fb"]).as_deref(), Some("a%2Fb"));
        assert_eq!(name(&["groups", "~"]).as_deref(), Some(""));
        assert_eq!(name(&["groups"]), None);
        assert_eq!(parameter::<i32>("/brokers/{id}", "id", &["brokers", "one"]), None);
    }
}
