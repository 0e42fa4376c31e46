//! Validates a record against a new JSON Schema.

use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

use super::super::misfit::Misfit;

/// The validator's own messages quote the record, and its path into the record can hold a map's keys. So the
/// reason is made from the schema alone.
pub(in crate::schemas) fn try_reading(
    validator: &jsonschema::Validator,
    record: &Value,
) -> Result<(), Misfit> {
    let Err(error) = validator.validate(record) else { return Ok(()) };
    let misfit = match error.kind() {
        ValidationErrorKind::Required { property } => {
            Misfit::new("is required, and is not in the record").within(property.as_str().unwrap_or_default())
        }
        ValidationErrorKind::Type { .. } => Misfit::new("has a type that the new schema does not allow"),
        ValidationErrorKind::Enum { .. } | ValidationErrorKind::Constant { .. } => {
            Misfit::new("has a value that the new schema does not list")
        }
        ValidationErrorKind::AdditionalProperties { .. } => {
            Misfit::new("has a property that the new schema does not allow")
        }
        ValidationErrorKind::FalseSchema => Misfit::new("has something that the new schema does not allow"),
        other => Misfit::new(format!("does not meet the new schema's `{}`", other.keyword())),
    };
    Err(fields_on(error.evaluation_path().as_str())
        .iter()
        .rev()
        .fold(misfit, |misfit, name| misfit.within(name)))
}

/// The fields that a pointer into a schema leads through. Its last step is the keyword that failed.
fn fields_on(pointer: &str) -> Vec<String> {
    let mut fields = Vec::new();
    let mut steps = pointer.split('/').peekable();
    while let Some(step) = steps.next() {
        match step {
            "properties" => {
                fields.extend(steps.next().map(|name| name.replace("~1", "/").replace("~0", "~")))
            }
            "patternProperties" => fields.extend(steps.next().map(|_| "*".to_owned())),
            "dependencies" | "dependentSchemas" => _ = steps.next(),
            "additionalProperties" if steps.peek().is_some() => fields.push("*".to_owned()),
            "items" | "prefixItems" => fields.push("[]".to_owned()),
            _ => {}
        }
    }
    fields
}
