//! Tells the type of a schema from its file.

use std::path::Path;

use serde_json::Value;

use crate::decoding::SchemaType;

impl SchemaType {
    /// None if the file does not show the type. Avro is often saved as .json too, and a registry may take it for a
    /// JSON Schema.
    pub fn of_file(file: &Path, text: &str) -> Option<Self> {
        let looks_like_avro = || {
            serde_json::from_str::<Value>(text).is_ok_and(|schema| {
                schema.is_string()
                    || schema.is_array()
                    || matches!(schema["type"].as_str(), Some("record" | "enum" | "fixed" | "map"))
            })
        };
        match file.extension()?.to_ascii_lowercase().to_str()? {
            "avsc" => Some(Self::Avro),
            "proto" => Some(Self::Protobuf),
            "json" if !looks_like_avro() => Some(Self::JsonSchema),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_type_comes_from_the_extension_and_is_not_guessed() {
        let type_of = |name: &str, text| SchemaType::of_file(Path::new(name), text);
        assert_eq!(type_of("order.avsc", "not even JSON"), Some(SchemaType::Avro));
        assert_eq!(type_of("ORDER.PROTO", ""), Some(SchemaType::Protobuf));
        assert_eq!(type_of("order.v1.json", r#"{"type": "object"}"#), Some(SchemaType::JsonSchema));
        assert_eq!(type_of("order.json", r#"{"type": "record"}"#), None);
        assert_eq!(type_of("order", r#"{"type": "object"}"#), None);
    }
}
