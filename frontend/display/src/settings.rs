//! Reads the settings that someone types for a new topic.

use std::collections::BTreeMap;

use weir_model::settings::exact_value;

/// Reads one `name=value` from each line. The error says what is wrong, without a full stop.
pub fn parse_settings(lines: &str) -> Result<BTreeMap<String, String>, String> {
    let mut pairs = BTreeMap::new();
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (name, value) = line.split_once('=').ok_or_else(|| format!("\"{line}\" is not name=value"))?;
        if pairs.insert(name.trim().to_owned(), exact_value(name.trim(), value.trim())).is_some() {
            return Err(format!("{} is given twice", name.trim()));
        }
    }
    Ok(pairs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_read_line_by_line() {
        let read = parse_settings(" cleanup.policy = compact,delete\r\n\nsegment.ms=1=2").unwrap();
        assert_eq!(
            Vec::from_iter(read),
            [("cleanup.policy".into(), "compact,delete".into()), ("segment.ms".into(), "1=2".into())]
        );
        assert_eq!(parse_settings("retention.ms").unwrap_err(), "\"retention.ms\" is not name=value");
        assert_eq!(parse_settings("a=1\na =2").unwrap_err(), "a is given twice");
    }
}
