//! openapi.yaml still gives everything that a client of a released one relies on.
//!
//! `tests/clients/contract.txt` lists that, a fact to a line. For a release, the ignored test writes it afresh.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};
use weir_tests::Weir;

const NEEDS: &str = " needs ";

fn released() -> PathBuf {
    PathBuf::from(format!("{}/tests/clients/contract.txt", super::CHECKOUT))
}

fn current() -> Value {
    Weir::start(&[]).anonymous.get("/api/v1/openapi.json").json()
}

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Such as `list of Group` or `integer/int64 or null`.
fn kind(schema: &Value) -> String {
    let word = |name: &Value| match (name.as_str().unwrap_or("anything"), schema["format"].as_str()) {
        ("array", _) => format!("list of {}", kind(&schema["items"])),
        ("object", _) if schema["additionalProperties"].is_object() => {
            format!("map of {}", kind(&schema["additionalProperties"]))
        }
        (name, format) => {
            format.filter(|_| name != "null").map_or(name.into(), |format| format!("{name}/{format}"))
        }
    };
    match (schema["$ref"].as_str(), &schema["type"]) {
        (Some(path), _) => path.rsplit('/').next().unwrap().into(),
        _ if schema["oneOf"].is_array() => Vec::from_iter(items(&schema["oneOf"]).map(kind)).join(" or "),
        (_, Value::Array(names)) => Vec::from_iter(names.iter().map(word)).join(" or "),
        (_, name) => word(name),
    }
}

fn facts_of_schema(name: &str, schema: &Value, facts: &mut BTreeSet<String>) {
    for part in items(&schema["allOf"]) {
        facts.extend(part["$ref"].is_string().then(|| format!("{name} has all of {}", kind(part))));
        facts_of_schema(name, part, facts);
    }
    facts.extend(
        items(&schema["x-extensible-enum"])
            .chain(items(&schema["enum"]))
            .map(|value| format!("{name} can be {value}")),
    );
    let required = Vec::from_iter(items(&schema["required"]).filter_map(Value::as_str));
    let is_request = schema["additionalProperties"] == false;
    for (field, property) in fields(&schema["properties"]) {
        let always = if required.contains(&field.as_str()) && !is_request { ", always" } else { "" };
        facts.insert(format!("{name}.{field} is {}{always}", kind(property)));
    }
    facts.extend(is_request.then(|| format!("{name}{NEEDS}[{}]", required.join(" "))));
}

fn facts(document: &Value) -> BTreeSet<String> {
    let mut facts = BTreeSet::new();
    fields(&document["components"]["schemas"])
        .for_each(|(name, schema)| facts_of_schema(name, schema, &mut facts));
    for (path, (method, operation)) in fields(&document["paths"])
        .flat_map(|(path, item)| fields(item).map(move |operation| (path, operation)))
    {
        let id = operation["operationId"].as_str().unwrap();
        let parameters = || items(&operation["parameters"]);
        facts.insert(format!("{id} is {method} {path}, for {}", operation["security"][0]["bearer"][0]));
        for parameter in parameters().filter(|parameter| parameter["in"] == "query") {
            facts.insert(format!(
                "{id} takes {} as {}",
                parameter["name"].as_str().unwrap(),
                kind(&parameter["schema"])
            ));
        }
        let required = parameters()
            .filter(|parameter| parameter["required"] == true)
            .filter_map(|parameter| parameter["name"].as_str());
        facts.insert(format!(
            "{id}{NEEDS}[{}]",
            Vec::from_iter(required.chain(operation["requestBody"].is_object().then_some("body"))).join(" ")
        ));
        facts.extend(
            fields(&operation["requestBody"]["content"])
                .map(|(media, body)| format!("{id} reads {media} {}", kind(&body["schema"]))),
        );
        for (status, response) in
            fields(&operation["responses"]).filter(|(status, _)| status.as_str() < "400")
        {
            let bodies = fields(&response["content"])
                .map(|(media, body)| format!(" {media} {}", kind(&body["schema"])));
            facts.insert(format!("{id} answers {status}{}", String::from_iter(bodies)));
        }
    }
    facts
}

/// Needing less than before breaks nobody.
fn broken<'a>(released: impl Iterator<Item = &'a str>, now: &BTreeSet<String>) -> Vec<&'a str> {
    let needs_no_more = |fact: &str| {
        let (subject, before) = fact.split_once(NEEDS)?;
        let needed = now.iter().find_map(|fact| fact.strip_prefix(subject)?.strip_prefix(NEEDS))?;
        Some(
            needed
                .split(['[', ' ', ']'])
                .all(|name| before.split(['[', ' ', ']']).any(|known| known == name)),
        )
    };
    released.filter(|fact| !now.contains(*fact) && needs_no_more(fact) != Some(true)).collect()
}

#[test]
fn no_released_client_is_broken() {
    let released = std::fs::read_to_string(released()).unwrap();
    let document = current();
    assert_eq!(broken(released.lines(), &facts(&document)), [""; 0]);

    for (pointer, value, fact) in [
        (
            "/components/schemas/Group/properties/name/type",
            json!(["string", "null"]),
            "Group.name is string, always",
        ),
        ("/components/schemas/OffsetReset/required", json!(["to", "topics"]), "OffsetReset needs [to]"),
        (
            "/paths/~1api~1v1~1clusters/get/parameters/0/name",
            json!("size"),
            "list_clusters takes limit as integer/int64",
        ),
    ] {
        let mut changed = document.clone();
        *changed.pointer_mut(pointer).unwrap() = value;
        assert_eq!(broken(released.lines(), &facts(&changed)), [fact]);
    }
}

#[test]
#[ignore = "it writes the contract"]
fn write_the_contract() {
    std::fs::write(released(), String::from_iter(facts(&current()).into_iter().map(|fact| fact + "\n")))
        .unwrap();
}

#[test]
fn an_enumeration_lists_the_words_that_travel_and_not_rusts_names() {
    let schemas = &current()["components"]["schemas"];
    assert_eq!(schemas["Target"]["properties"]["type"]["enum"][0], "earliest");
    assert!(!schemas.to_string().contains("OffsetReset\",\"RecordSkip"));
}

/// The document names a schema after its type alone, so one would stand for both.
#[test]
fn no_two_types_of_the_model_share_a_name() {
    let mut grep = std::process::Command::new("grep");
    let found = weir_tests::output_of(grep.args([
        "-rhoE",
        "pub struct [A-Za-z]+",
        &format!("{}/api/model/src", super::CHECKOUT),
    ]));
    let mut seen = BTreeSet::new();
    assert_eq!(Vec::from_iter(found.lines().filter(|name| !seen.insert(*name))), [""; 0]);
    assert!(seen.contains("pub struct Change"));
}
