//! Sets or removes one field in JSON text, and leaves every other byte as it is.

use crate::parts::{fields, items};

/// The JSON must be valid. Without `new` the field is removed. In a list, a number is an index, and a name is looked
/// for in each of its objects. The error is a lowercase phrase, and repeats nothing of `json`.
pub fn edited(json: &str, path: &[String], new: Option<&str>) -> Result<String, String> {
    let Some((name, rest)) = path.split_first() else { return Ok(new.unwrap_or("null").to_owned()) };
    let change = |value: &str| match (rest, new) {
        ([], None) => Ok(None),
        _ => edited(value, rest, new).map(Some),
    };
    if let Some(fields) = fields(json) {
        let values = Vec::from_iter(fields.iter().map(|(_, value)| value.get()));
        let is_new = new.is_some() && fields.iter().all(|(known, _)| known != name);
        let added = is_new.then(|| edited("{}", rest, new)).transpose()?;
        let added = added.map(|value| format!("{}:{value}", serde_json::Value::from(name.as_str())));
        let each = |index: usize, value: &str| {
            if fields[index].0 == *name { change(value) } else { Ok(Some(value.to_owned())) }
        };
        return rebuilt(json, &values, each, added);
    }
    let Some(items) = items(json) else {
        return match (json.trim(), new) {
            (_, None) => Ok(json.to_owned()),
            ("null", _) => edited("{}", path, new),
            _ => Err(format!("the parent of {name} is not an object")),
        };
    };
    let values = Vec::from_iter(items.iter().map(|item| item.get()));
    let wanted = name.parse::<usize>().ok();
    if new.is_some() && wanted.is_some_and(|index| index >= values.len()) {
        return Err(format!("the list has no item {name}"));
    }
    let each = |index: usize, value: &str| match wanted {
        Some(wanted) if wanted == index => change(value),
        None if value.starts_with('{') => edited(value, path, new).map(Some),
        _ => Ok(Some(value.to_owned())),
    };
    rebuilt(json, &values, each, None)
}

/// Puts an object or a list together again. `values` are slices of `json`, and each is replaced or dropped.
fn rebuilt(
    json: &str,
    values: &[&str],
    each: impl Fn(usize, &str) -> Result<Option<String>, String>,
    added: Option<String>,
) -> Result<String, String> {
    let opening = json.len() - json.trim_start().len() + 1;
    let mut out = json[..opening].to_owned();
    let mut copied = opening;
    for (index, value) in values.iter().enumerate() {
        let start = value.as_ptr().addr() - json.as_ptr().addr();
        // The comma, the name and the colon before the value.
        let lead = &json[copied..start];
        copied = start + value.len();
        if let Some(value) = each(index, value)? {
            let is_first_left = index > 0 && out.len() == opening;
            out.push_str(if is_first_left { &lead.trim_start()[1..] } else { lead });
            out.push_str(&value);
        }
    }
    if let Some(added) = added {
        out.push_str(if out.len() > opening { "," } else { "" });
        out.push_str(&added);
    }
    Ok(out + &json[copied..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_field_changes() {
        let json =
            "{ \"id\": 9007199254740993, \"a\" : 1.50,\n \"l\": [{\"x\":1}, 2, {\"x\":3}], \"n\": null }\n";
        for (path, new, before, after) in [
            ("a", Some("\"é\""), "1.50", "\"é\""),
            ("id", None, " \"id\": 9007199254740993,", ""),
            ("a", None, ", \"a\" : 1.50", ""),
            ("l.x", Some("0"), "{\"x\":1}, 2, {\"x\":3}", "{\"x\":0}, 2, {\"x\":0}"),
            ("l.0", None, "{\"x\":1},", ""),
            ("n.b", Some("true"), "null", "{\"b\":true}"),
            ("b.c", Some("[]"), "null", "null,\"b\":{\"c\":[]}"),
            ("absent.b", None, "null", "null"),
        ] {
            let steps = Vec::from_iter(path.split('.').map(String::from));
            assert_eq!(edited(json, &steps, new), Ok(json.replace(before, after)), "{path}");
        }
        assert_eq!(edited(r#"{"a":1,"a":2}"#, &["a".into()], None).as_deref(), Ok("{}"));
        assert!(edited(json, &["a".into(), "b".into()], Some("1")).is_err());
        assert!(edited(json, &["l".into(), "3".into()], Some("1")).is_err());
    }
}
