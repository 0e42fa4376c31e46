//! A change as commands for a POSIX shell.

use serde_json::Value;

use super::{Change, ChangeRequest};
use crate::names::{from_segment, to_segment};

fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty()
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./:=@,".contains(&byte));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// It previews the same request again, or if that is not kept applies this very change. `url` is Weir's own.
pub fn as_curl(change: &Change, url: &str) -> String {
    let (path, body) = match &change.request {
        Some(ChangeRequest { path, body }) => (path.clone(), body.as_str()),
        None => (format!("/changes/{}/apply", change.id), "{}"),
    };
    let address = format!("{url}/api/v1/clusters/{}{path}", to_segment(&change.cluster));
    let headers = r#"-H "Authorization: Bearer $WEIR_TOKEN" -H 'Content-Type: application/json'"#;
    format!("curl --fail-with-body {headers} --data-raw {} {}", quoted(body), quoted(&address))
}

pub fn as_cli(change: &Change) -> String {
    let words = match &change.request {
        Some(request) => dedicated_command(request)
            .unwrap_or_else(|| ["changes", "submit", &request.path, &request.body].map(String::from).into()),
        None => ["changes", "apply", &change.id].map(String::from).into(),
    };
    let words = words.iter().map(String::as_str).chain(["--cluster", &change.cluster]);
    format!("weir {}", Vec::from_iter(words.map(quoted)).join(" "))
}

/// The CLI's own command for the request, if every field of the request has a flag.
fn dedicated_command(request: &ChangeRequest) -> Option<Vec<String>> {
    let segments = Vec::from_iter(request.path.split('/').skip(1));
    let Ok(Value::Object(body)) = serde_json::from_str::<Value>(&request.body) else { return None };
    let (list, name, route, connect) = match segments[..] {
        ["connect", connect, "connectors", name, route] => ("connectors", name, route, Some(connect)),
        ["subjects", name, route] => ("schemas", name, route, None),
        [list @ ("groups" | "topics"), name, route] => (list, name, route, None),
        _ => return None,
    };
    let verb = match route {
        "offset-resets" => "reset",
        "record-skips" => "skip",
        "config-changes" => "configure",
        "partition-additions" => "add-partitions",
        "deletions" => "delete",
        "compatibility-changes" => "compatibility",
        "restarts" => "restart",
        "offset-changes" if body.get("reset") == Some(&Value::Bool(true)) => "reset-offsets",
        "offset-changes" => "change-offsets",
        "state-changes" => match body.get("to")?.as_str()? {
            "running" => "resume",
            "paused" => "pause",
            "stopped" => "stop",
            _ => return None,
        },
        _ => return None,
    };
    let bare = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut words =
        vec![list.to_owned(), verb.into(), Some(from_segment(name)).filter(|name| !name.starts_with('-'))?];
    words.extend(connect.map(|connect| format!("--connect={}", from_segment(connect))));
    for (field, value) in &body {
        match (field.as_str(), value) {
            (_, Value::Null) | ("to", Value::String(_)) | ("reset", Value::Bool(_)) => {}
            ("to", Value::Object(target)) => words.push(match target.get("type")?.as_str()? {
                word @ ("earliest" | "latest") => format!("--to={word}"),
                "time" => format!("--to={}", bare(target.get("time")?)),
                "offset" => format!("--to-offset={}", target.get("offset")?),
                "shift" => format!("--shift={}", target.get("by")?),
                _ => return None,
            }),
            ("topics", Value::Array(topics)) => {
                words.extend(topics.iter().map(|topic| format!("--topic={}", bare(topic))))
            }
            ("set", Value::Object(values)) => {
                words.extend(values.iter().map(|(name, value)| format!("--set={name}={}", bare(value))))
            }
            ("remove", Value::Array(names)) => {
                words.extend(names.iter().map(|name| format!("--remove={}", bare(name))))
            }
            ("topic" | "partition" | "offset", value) => words.push(format!("--{field}={}", bare(value))),
            ("partition_count", count) => words.push(format!("--total={count}")),
            ("level", Value::String(level)) => words.push(format!("--level={level}")),
            ("version", Value::Number(version)) => words.push(format!("--version={version}")),
            ("all" | "inherit" | "permanent", Value::Bool(true)) => words.push(format!("--{field}")),
            ("all" | "inherit" | "permanent" | "create", Value::Bool(false)) => {}
            _ => return None,
        }
    }
    Some(words).filter(|words| !words.iter().any(|word| word.contains(char::is_control)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_to_a_connector_or_a_subject_has_its_own_command_if_flags_can_say_it() {
        let command = |path: &str, body: &str| {
            let path = path.replace("SINK", "/connect/main/connectors/a%20b");
            dedicated_command(&ChangeRequest { path, body: body.into() }).map(|words| words.join("|"))
        };
        for (path, body, expected) in [
            ("SINK/state-changes", r#"{"to":"running"}"#, "connectors|resume|a b|--connect=main"),
            ("SINK/restarts", r#"{"all":true}"#, "connectors|restart|a b|--connect=main|--all"),
            ("SINK/offset-changes", r#"{"reset":true}"#, "connectors|reset-offsets|a b|--connect=main"),
            ("/subjects/a/compatibility-changes", r#"{"inherit":true}"#, "schemas|compatibility|a|--inherit"),
            ("/subjects/a/deletions", r#"{"version":2,"permanent":null}"#, "schemas|delete|a|--version=2"),
        ] {
            assert_eq!(command(path, body).as_deref(), Some(expected));
        }
        assert_eq!(command("SINK/config-changes", r#"{"config":{"topics":"a"}}"#), None);
        assert_eq!(command("/subjects/a/registrations", r#"{"type":"avro","schema":"x"}"#), None);
    }
}
