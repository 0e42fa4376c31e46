//! Paths to the fields of records, as people write them and as the API gives them.

use serde_json::Value;

const ROOTS: [&str; 3] = ["key", "value", "headers"];
const MAX_PATH_BYTES: usize = 400;
pub const MAX_PATH_STEPS: usize = 16;

shapes! {
    /// A path, with where it leads through lists. A filter needs that to select a value.
    #[derive(Default)]
    pub struct FieldPath {
        #[cfg_attr(feature = "openapi", schema(examples("value.items.sku")))]
        pub path: String,
        /// Its names, one by one.
        pub steps: Vec<String>,
        /// For each step, whether a list was found there.
        #[cfg_attr(feature = "openapi", schema(value_type = Vec<Listing>))]
        pub lists: Vec<crate::Open<Listing>>,
    }
}

words! {
    /// Whether the records that have a field have a list there. `nested` is a list of lists.
    Listing {
        Never = "never",
        Sometimes = "sometimes",
        Always = "always",
        Nested = "nested",
    }
}

/// Splits at the commas that are not inside a name in quotes.
pub fn split_list(written: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let mut is_escaped = false;
    let is_separator = |letter: char| {
        is_quoted ^= letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        letter == ',' && !is_quoted
    };
    written.split(is_separator).map(str::trim).filter(|entry| !entry.is_empty()).collect()
}

/// Reads `value.card.brand`, or `value["http.method"]` for a name with dots in it. A header's name is all that follows
/// `headers.`. The error is a lowercase phrase.
pub fn parse_path(written: &str) -> Result<Vec<String>, &'static str> {
    let (root, mut rest) = written.split_at(written.find(['.', '[']).unwrap_or(written.len()));
    if !ROOTS.contains(&root) {
        return Err("start it with key, value or headers, as in value.status");
    }
    let mut steps = vec![root.to_owned()];
    while !rest.is_empty() {
        let (step, after) = match rest.strip_prefix('.') {
            Some(name) if root == "headers" => Some((name.to_owned(), "")),
            Some(names) => {
                let (name, after) = names.split_at(names.find(['.', '[']).unwrap_or(names.len()));
                (!name.is_empty() && name != "*").then(|| (name.to_owned(), after))
            }
            None => quoted_step(rest),
        }
        .ok_or(
            "use only dots, as in value.items.price, because every item of a list is included \
             automatically",
        )?;
        steps.push(step);
        rest = after;
    }
    match steps.len() {
        count if root == "headers" && count != 2 => Err("name one header, as in headers.source"),
        count if count > MAX_PATH_STEPS || written.len() > MAX_PATH_BYTES => {
            Err("a path may have at most 16 names and 400 bytes")
        }
        _ => Ok(steps),
    }
}

fn quoted_step(text: &str) -> Option<(String, &str)> {
    let text = text.strip_prefix('[')?;
    let mut names = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let name = names.next()?.ok()?;
    Some((name, text[names.byte_offset()..].strip_prefix(']')?))
}

/// The text that [`parse_path`] reads as these steps.
pub fn write_path(steps: &[String]) -> String {
    let is_header = steps.first().is_some_and(|root| root == "headers");
    let written = steps.iter().skip(1).map(|name| {
        let is_special = |letter| matches!(letter, ',' | '"' | '[' | '\\') || (letter == '.' && !is_header);
        match name.is_empty() || name == "*" || name.trim() != name || name.contains(is_special) {
            true => format!("[{}]", Value::from(name.as_str())),
            false => format!(".{name}"),
        }
    });
    steps.iter().take(1).cloned().chain(written).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_survives_being_written_in_a_list_and_read() {
        for name in ["status", "http.method", "a,b", "say \"x\"", "back\\", "", " padded ", "*", "[0]", "é ü"]
        {
            for root in ROOTS {
                let steps = vec![root.to_owned(), name.to_owned()];
                let list = format!("{0}, {0},", write_path(&steps));
                let read = Vec::from_iter(split_list(&list).into_iter().map(parse_path));
                assert_eq!(read, [Ok(steps.clone()), Ok(steps)], "{list}");
            }
        }
    }

    #[test]
    fn a_path_that_could_find_nothing_is_refused() {
        for path in
            ["status", "value.", "value..a", "value.items[0]", "value.items[*].a", "value.*", "headers"]
        {
            assert!(parse_path(path).is_err(), "{path}");
        }
    }
}
