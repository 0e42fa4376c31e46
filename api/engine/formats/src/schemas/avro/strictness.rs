//! What Java's parser refuses in a schema that is being registered, though it reads records that have it.

use std::collections::HashSet;

use serde_json::Value;
use weir_base::wording::quoted;

use super::resolution::TypeRef;
use super::{Avro, AvroType};
use weir_json::MAX_DEPTH;

/// Unions of records can double the work at each level of a default.
const MAX_STEPS: usize = 1_000_000;

impl Avro {
    /// The error is a lowercase phrase.
    pub(in crate::schemas) fn check_as_new(&self) -> Result<(), String> {
        for index in 0..self.types.len() {
            let own = TypeRef { avro: self, index };
            match own.get() {
                AvroType::Record(fields) => {
                    check_names("field", fields.iter().map(|field| field.name.as_str()))?
                }
                AvroType::Enum(symbols) => {
                    check_names("symbol", symbols.iter().map(String::as_str))?;
                    if own.notes().default_symbol.as_ref().is_some_and(|default| !symbols.contains(default)) {
                        return Err(format!(
                            "the default of {} is not one of its symbols",
                            quoted(own.name())
                        ));
                    }
                }
                AvroType::Union(branches) => {
                    if let Some(name) = first_repeated(branches.iter().map(|branch| own.at(*branch).name())) {
                        return Err(format!("a union has {} twice", quoted(name)));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The first default that is not of its field's type, as a lowercase phrase.
    pub(in crate::schemas) fn unsound_default(&self) -> Option<String> {
        let mut steps_left = MAX_STEPS;
        let records = self
            .types
            .iter()
            .filter_map(|it| if let AvroType::Record(fields) = it { Some(fields) } else { None });
        records.flatten().find_map(|field| {
            let default = serde_json::from_str::<Value>(field.default.as_deref()?).ok()?;
            let wanted = TypeRef { avro: self, index: field.type_index };
            (!fits(&default, wanted, 0, &mut steps_left))
                .then(|| format!("the default of {} is not {}", quoted(&field.name), wanted.label()))
        })
    }
}

fn check_names<'a>(noun: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<(), String> {
    let is_valid = |name: &str| {
        name.starts_with(|letter: char| !letter.is_numeric())
            && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    if let Some(name) = names.clone().find(|name| !is_valid(name)) {
        return Err(format!(
            "the {noun} {} must have only letters, digits and _, and must not start with a digit",
            quoted(name)
        ));
    }
    first_repeated(names).map_or(Ok(()), |name| Err(format!("the {noun} {} appears twice", quoted(name))))
}

fn first_repeated<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = HashSet::new();
    names.find(|name| !seen.insert(*name))
}

/// What can't be settled within the limits is left to the registry.
fn fits(default: &Value, wanted: TypeRef, depth: usize, steps_left: &mut usize) -> bool {
    if *steps_left == 0 || depth > MAX_DEPTH {
        return true;
    }
    *steps_left -= 1;
    let mut inner = |value: &Value, index: usize| fits(value, wanted.at(index), depth + 1, steps_left);
    match (wanted.get(), default) {
        (AvroType::Null, Value::Null) | (AvroType::Boolean, Value::Bool(_)) => true,
        (AvroType::Integer { is_long, .. }, Value::Number(number)) => {
            number.as_i64().is_some_and(|number| *is_long || i32::try_from(number).is_ok())
        }
        (AvroType::Float | AvroType::Double, Value::Number(_)) => true,
        (AvroType::Float | AvroType::Double, Value::String(text)) => text.parse::<f64>().is_ok(),
        (AvroType::String | AvroType::Bytes { .. } | AvroType::Enum(_), Value::String(_)) => true,
        (AvroType::Array(items), Value::Array(values)) => values.iter().all(|value| inner(value, *items)),
        (AvroType::Map(items), Value::Object(values)) => values.values().all(|value| inner(value, *items)),
        (AvroType::Union(branches), _) => branches.iter().any(|branch| inner(default, *branch)),
        (AvroType::Record(fields), Value::Object(values)) => fields.iter().all(|field| {
            values.get(&field.name).map_or(field.default.is_some(), |value| inner(value, field.type_index))
        }),
        _ => false,
    }
}
