//! Compares declared endpoints with openapi.yaml. `endpoints!` makes a test of it for each subject.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde::de::{self, DeserializeOwned, Deserializer, Visitor};
use serde_json::Value;
use weir_model::ListQuery;

use crate::{API_ROOT, Method};

static DOCUMENT: LazyLock<Value> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("../../../openapi.yaml")).expect("it is YAML"));

/// An endpoint as it is declared, with its types as their source text.
pub struct Endpoint<'a> {
    pub id: &'a str,
    pub method: Method,
    pub path: &'a str,
    pub path_params: &'a [&'a str],
    /// The fields of each query struct.
    pub queries: &'a [&'static [&'static str]],
    /// Empty if it has no JSON body.
    pub body: &'a str,
    pub response: &'a str,
}

pub fn check(endpoints: &[Endpoint]) {
    for endpoint in endpoints {
        let id = endpoint.id;
        let path = format!("{API_ROOT}{}", endpoint.path);
        let operation = &DOCUMENT["paths"][path][endpoint.method.as_str().to_lowercase()];
        assert_eq!(operation["operationId"], id, "the method and path of {id}");

        let placeholders =
            endpoint.path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
        assert_eq!(Vec::from_iter(placeholders), endpoint.path_params, "the path parameters of {id}");

        let response = endpoint.response.replace(char::is_whitespace, "");
        let mut query = BTreeSet::from_iter(endpoint.queries.concat());
        if response.starts_with("Page<") {
            query.extend(field_names::<ListQuery>().iter().copied());
        }
        assert_eq!(query, query_params(operation), "the query of {id}");

        let body = &operation["requestBody"]["content"]["application/json"];
        assert_eq!(endpoint.body, schema_name(body).unwrap_or_default(), "the body of {id}");
        assert_eq!(with_schema_names(&response), response_type(operation), "the response of {id}");
    }
}

fn query_params(operation: &Value) -> BTreeSet<&str> {
    let params = operation["parameters"].as_array().into_iter().flatten();
    params.filter(|param| param["in"] == "query").filter_map(|param| param["name"].as_str()).collect()
}

fn schema_name(content: &Value) -> Option<&str> {
    content["schema"]["$ref"].as_str()?.rsplit('/').next()
}

/// The document has `GroupPage` for `Page<Group>`, and `Acl` for `OpenAcl`.
fn with_schema_names(response: &str) -> String {
    let response = response.replace("OpenAcl", "Acl");
    match response.strip_prefix("Page<").and_then(|rest| rest.strip_suffix('>')) {
        Some(item) => format!("{item}Page"),
        None => response,
    }
}

/// The type that the operation should be declared with.
fn response_type(operation: &Value) -> String {
    let responses = &operation["responses"];
    let success = ["200", "201"].into_iter().find_map(|status| responses.get(status));
    let Some(success) = success else {
        return if responses.get("303").is_some() { "Redirect" } else { "()" }.to_owned();
    };
    let content = &success["content"];
    // A stream is bytes to a generated client, so its description names what it carries.
    let carried = success["description"].as_str().and_then(|text| text.rsplit('`').nth(1));
    let stream_of = |media_type: &str| content.get(media_type).and(carried);
    let is_upload = operation["requestBody"]["content"].get("application/octet-stream").is_some();
    if let Some(name) = schema_name(&content["application/json"]) {
        if is_upload { format!("Upload<{name}>") } else { name.to_owned() }
    } else if let Some(name) = stream_of("application/x-ndjson") {
        format!("Lines<{name}>")
    } else if let Some(name) = stream_of("text/event-stream") {
        format!("Events<{name}>")
    } else {
        "Download".to_owned()
    }
}

/// The names of a struct's fields on the wire, which its derived `Deserialize` tells the deserializer.
pub fn field_names<T: DeserializeOwned>() -> &'static [&'static str] {
    let mut names: &'static [&'static str] = &[];
    let _ = T::deserialize(FieldNames(&mut names));
    names
}

struct FieldNames<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for FieldNames<'_> {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("only the names of fields are read"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = fields;
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
