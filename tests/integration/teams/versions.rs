//! Every route that overwrites or deletes a definition, called from a reading that someone has outdated.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use super::{Caller, everywhere, start_weir, text};
use crate::reaching::closed_port;
use crate::{KAFKA, assert_mentions};

/// What these end has nothing in it to edit.
const UNVERSIONED: [&str; 3] = ["revoke_token", "end_silence", "delete_record"];

struct Definition {
    /// The one that saves it, and the one that deletes it if there is one.
    operations: &'static [&'static str],
    /// Where it is read, and a pointer to its version there. Without a pointer, that is the ETag.
    read_at: (&'static str, &'static str),
    /// What the first administrator's form holds, and what the second one saves meanwhile.
    saves: [Value; 2],
    /// What the conflict says of the second one's edit.
    shows: &'static str,
}

fn definitions() -> Vec<Definition> {
    let definition = |operations, read_at, saves, shows| Definition { operations, read_at, saves, shows };
    let team = |members: Value| json!({"members": members, "grants": [everywhere("viewer")]});
    let channel = |port: u16| json!({"type": "slack", "url": format!("http://127.0.0.1:{port}/hook")});
    let connect_url = format!("http://{}", closed_port());
    vec![
        definition(
            &["put_team", "delete_team"],
            ("/teams/versioned", "/version"),
            [team(json!(["versioned"])), team(json!([]))],
            "members (now none)",
        ),
        definition(
            &["update_user", "delete_user"],
            ("/users?search=versioned", "/items/0/version"),
            [json!({"disabled": false}), json!({"disabled": true})],
            "disabled (now true)",
        ),
        definition(
            &["put_role", "delete_role"],
            ("/roles?search=versioned", "/items/0/version"),
            [json!({"permissions": ["record:read"]}), json!({"permissions": ["cluster:read"]})],
            "permissions",
        ),
        definition(
            &["put_alert_rule", "delete_alert_rule"],
            ("/alert-rules?search=versioned", "/items/0/version"),
            [json!({"measure": "lag", "warning": 5}), json!({"measure": "lag", "warning": 77})],
            "77",
        ),
        definition(
            &["put_channel", "delete_channel"],
            ("/alert-channels?search=versioned", "/items/0/version"),
            [channel(1), channel(2)],
            "address",
        ),
        definition(
            &["update_source", "delete_source"],
            ("/clusters/versioned/sources/versioned", "/version"),
            [json!({"paused": false}), json!({"paused": true})],
            "paused (now true)",
        ),
        definition(
            &["put_replay_window"],
            ("/clusters/versioned/topics/versioned/retention", "/replay_window_version"),
            [json!({"replay_window_ms": 60_000}), json!({"replay_window_ms": 86_400_000})],
            "1 day",
        ),
        definition(
            &["put_record_settings"],
            ("/clusters/versioned/record-settings", ""),
            [json!({}), json!({"masks": [{"topics": "*", "fields": ["value.card"]}]})],
            "value.card",
        ),
        definition(
            &["update_policy"],
            ("/clusters/versioned", "/policy/version"),
            [json!({"read_only": false}), json!({"read_only": true})],
            "read-only (now on)",
        ),
        definition(
            &["put_connect_cluster", "remove_connect_cluster"],
            ("/clusters/versioned/connect/versioned", "/version"),
            [json!({"url": connect_url}), json!({"url": connect_url, "username": "ada"})],
            "user name (now ada)",
        ),
        definition(
            &["put_connection", "remove_cluster"],
            ("/clusters/versioned/connection", "/version"),
            [json!({"bootstrap": [KAFKA.bootstrap]}), json!({"bootstrap": [KAFKA.bootstrap, "127.0.0.1:1"]})],
            "127.0.0.1:1",
        ),
    ]
}

/// The id, the method and the path of each operation that overwrites or deletes.
fn overwriting(document: &Value) -> Vec<[String; 3]> {
    let items = document["paths"].as_object().unwrap().iter();
    let operations = items.flat_map(|(path, item)| {
        let path = ["{cluster}", "{connect}", "{name}", "{topic}"]
            .iter()
            .fold(path.replace("/api/v1", ""), |path, blank| path.replace(blank, "versioned"));
        ["put", "patch", "delete"].into_iter().filter_map(move |method| {
            Some([text(&item.get(method)?["operationId"]).to_owned(), method.to_uppercase(), path.clone()])
        })
    });
    operations.collect()
}

#[test]
fn a_stale_save_or_deletion_is_a_conflict_that_says_what_changed() {
    KAFKA.create_topic("versioned", 1, json!({}));
    let weir = start_weir(&[]);
    let admin = Caller::admin(&weir);
    admin.ok("POST", "/users", json!({"name": "versioned"}));
    admin.ok(
        "POST",
        "/clusters",
        json!({"name": "versioned", "connection": {"bootstrap": [KAFKA.bootstrap]}}),
    );
    weir_tests::eventually(|| admin.get("/clusters/versioned/brokers"), |answer| answer.status == 200);
    admin.ok("POST", "/clusters/versioned/sources", json!({"name": "versioned", "topic": "versioned"}));

    let operations = overwriting(&admin.json("/openapi.json"));
    let definitions = definitions();
    assert_eq!(
        BTreeSet::from_iter(operations.iter().map(|[id, ..]| id.as_str())),
        definitions.iter().flat_map(|it| it.operations).chain(&UNVERSIONED).copied().collect(),
        "a new route needs a definition here"
    );
    let route = |wanted: &str| operations.iter().find(|[id, ..]| id == wanted).unwrap();
    for Definition { operations, read_at: (list, pointer), saves: [own, other], shows } in definitions {
        let version = || match (admin.get(list), pointer) {
            (answer, "") => answer.header("etag").to_owned(),
            (answer, _) => {
                text(answer.json().pointer(pointer).unwrap_or_else(|| panic!("{answer:?}"))).to_owned()
            }
        };
        let from = |version: &str| Caller(admin.0.with("If-Match", version));
        let [id, method, path] = route(operations[0]);
        admin.ok(method, path, own.clone());
        let read = version();
        from(&read).ok(method, path, other);
        let saved = version();
        assert_ne!(saved, read, "{id}");

        assert_mentions(from(&read).call(method, path, own.clone()).problem(409, "stale"), &[shows]);
        let deletion = operations.get(1).map(|id| route(id));
        if let Some([_, method, path]) = deletion {
            assert_mentions(from(&read).call(method, path, Value::Null).problem(409, "stale"), &[shows]);
        }
        assert_eq!(version(), saved, "{id}");
        from(&saved).ok(method, path, own.clone());
        if let Some([_, deleting, at]) = deletion {
            let last = version();
            from(&last).ok(deleting, at, Value::Null);
            assert!([404, 409].contains(&from(&last).call(method, path, own).status), "{id} brought it back");
        }
    }
}

#[test]
fn a_form_for_a_new_definition_replaces_none_and_open_pages_hear_of_an_edit() {
    let weir = start_weir(&[]);
    let mut lines = BufReader::new(weir.admin.stream("/api/v1/signals")).lines().map(Result::unwrap);
    let creator = Caller(weir.admin.with("If-None-Match", "*"));
    for (path, definition) in [
        ("/teams/new", json!({"grants": []})),
        ("/roles/new", json!({"permissions": ["cluster:read"]})),
        ("/alert-rules/new", json!({"measure": "lag", "warning": 1})),
        ("/alert-channels/new", json!({"type": "slack", "url": "http://127.0.0.1:1/hook"})),
    ] {
        creator.ok("PUT", path, definition.clone());
        creator.call("PUT", path, definition).problem(409, "name_taken");
    }
    assert!(lines.by_ref().take(30).any(|line| line == "event: definitions"));
}
