//! Validates JSON against a JSON Schema, and compares two of them.

mod chains;
mod constraints;
mod differences;
mod documents;
mod template;
#[cfg(test)]
mod tests;
mod trial;

use std::collections::HashMap;

use serde_json::Value;

pub(super) use self::differences::add_differences;
pub(super) use self::documents::Documents;
pub(super) use self::template::template;
pub(super) use self::trial::try_reading;
use super::References;
use weir_json::not_json;

/// Resolves `$ref` from the schema's references in the registry. It never fetches a URL.
struct Referenced(HashMap<String, Value>);

impl jsonschema::Retrieve for Referenced {
    fn retrieve(
        &self,
        uri: &jsonschema::Uri<String>,
    ) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        let found = self
            .0
            .iter()
            .filter(|(name, _)| uri.as_str().ends_with(name.as_str()))
            .max_by_key(|(name, _)| name.len());
        Ok(Value::clone(found.ok_or("it is not among the schema's references")?.1))
    }
}

pub(super) fn validator(text: &str, references: &References) -> Result<Box<jsonschema::Validator>, String> {
    let documents = Documents::parse(text, references)?;
    chains::check_chains(&documents).map_err(|cause| format!("the schema can't be used ({cause})"))?;
    let Documents { root: schema, referenced } = documents;
    let options = jsonschema::options().with_retriever(Referenced(HashMap::from_iter(referenced)));
    // Registries assume draft 7 if a schema names no draft.
    let options =
        if schema.get("$schema").is_none() { options.with_draft(jsonschema::Draft::Draft7) } else { options };
    let built = options.build(&schema);
    built.map(Box::new).map_err(|error| format!("the schema can't be used ({:.300})", error.to_string()))
}

/// A reference is resolved against the schema's base URI, so only what follows its `./` or `../` can be
/// compared.
fn without_dots(name: &str) -> &str {
    let name = name.split('#').next().unwrap_or(name);
    name.rsplit_once("./").map_or(name, |(_, rest)| rest)
}

pub(super) fn checked(validator: &jsonschema::Validator, json: &str) -> Result<Vec<u8>, String> {
    validator.validate(&serde_json::from_str(json).map_err(not_json)?).map_err(|error| {
        format!("it does not fit the schema at \"{}\": {:.300}", error.instance_path(), error.to_string())
    })?;
    Ok(json.into())
}
