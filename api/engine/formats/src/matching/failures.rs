//! Says in the user's words why the CEL interpreter could not evaluate a filter on a record.

use cel::ExecutionError;
use weir_base::wording::quoted;

/// It is a lowercase phrase.
pub(super) fn explain(error: ExecutionError) -> String {
    use ExecutionError::*;
    match error {
        NoSuchKey(name) => format!("there is no field {}", quoted(&name)),
        NoSuchOverload(call) => {
            let types = Vec::from_iter(call.argument_types().iter().map(|name| type_in_words(name)));
            match (call.function().trim_matches(['_', '@']), types.first()) {
                ("." | "[_]", Some(of)) => {
                    format!("the filter asks for a field of {of}, which has no such part")
                }
                (function, _) => format!("{function} can't be used with {}", types.join(" and ")),
            }
        }
        ValuesNotComparable(left, right) => {
            format!("{} can't be compared with {}", kind_of(&left), kind_of(&right))
        }
        UnsupportedBinaryOperator(operator, left, right) => {
            format!("{operator} can't be used with {} and {}", kind_of(&left), kind_of(&right))
        }
        NotSupportedAsMethod { method, target } => {
            format!("{method} can't be used with {}", kind_of(&target))
        }
        UnsupportedTargetType { target } => {
            format!("a function of the filter can't be used with {}", kind_of(&target))
        }
        UnexpectedType { got, want } => {
            format!("the filter needs {} where the record has {}", type_in_words(&want), type_in_words(&got))
        }
        UnsupportedIndex(..) | UnsupportedKeyType(_) => "the filter has an index of the wrong type".into(),
        IndexOutOfBounds(_) => "the filter asks for an item past the end of a list".into(),
        DivisionByZero(_) | RemainderByZero(_) => "the filter divides by zero".into(),
        Overflow(..) => "a number in the filter's arithmetic is too large".into(),
        FunctionError { function, message } => format!("{function} failed: {message:.200}"),
        other => format!("{:.200}", other.to_string()),
    }
}

fn kind_of(value: &cel::Value) -> String {
    type_in_words(&value.type_of().to_string())
}

fn type_in_words(name: &str) -> String {
    let words = match name {
        "string" => "text",
        "int" | "uint" => "a whole number",
        "double" | "float" => "a decimal number",
        "bool" => "a boolean",
        "null" | "null_type" => "null",
        "list" => "a list",
        "map" => "an object",
        "timestamp" | "google.protobuf.Timestamp" => "a time",
        "duration" | "google.protobuf.Duration" => "a length of time",
        other => other,
    };
    words.to_owned()
}
