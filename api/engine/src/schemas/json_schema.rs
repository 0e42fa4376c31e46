//! Checks JSON against a JSON Schema before it is written.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::{References, not_json};

/// Gives the registry's references, and never fetches anything.
struct Referenced(HashMap<String, Arc<Value>>);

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
    let parsed = references.iter().map(|(name, text)| {
        Ok((name.trim_start_matches("./").to_owned(), Arc::new(serde_json::from_str(text)?)))
    });
    let referenced = Referenced(parsed.collect::<serde_json::Result<_>>().map_err(not_json)?);
    let built = jsonschema::options()
        .with_retriever(referenced)
        .build(&serde_json::from_str(text).map_err(not_json)?);
    built.map(Box::new).map_err(|fault| format!("the schema can't be used ({:.300})", fault.to_string()))
}
