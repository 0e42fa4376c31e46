//! What teams see of connectors and may do to them, and what policies and masks hold back.

use serde_json::{Value, json};
use weir_tests::Http;

use super::{blockers, listed, path_of, start_weir, with_settings, worker};
use crate::teams::person;
use crate::{KAFKA, array, assert_mentions, each, said};

fn grant(role: &str, topics: &[&str]) -> Value {
    json!({"role": role, "clusters": ["default"], "topics": topics, "groups": [], "connectors": ["team-*"]})
}

fn get(caller: &Http, path: &str) -> weir_tests::Answer {
    caller.get(&format!("/api/v1/clusters/default{path}"))
}

fn post(caller: &Http, path: &str, body: Value) -> weir_tests::Answer {
    caller.post(&format!("/api/v1/clusters/default{path}"), &body)
}

#[test]
fn a_team_has_its_own_connectors_and_no_way_round_masks_or_approvals() {
    let name = "team-sink";
    worker().create_failing_sink(&KAFKA, name, "connect-team");
    worker().create_failing_sink(&KAFKA, "rival-sink", "connect-rival");
    let weir = start_weir();
    listed(&weir, "rival-sink", |row| row["failed_tasks"] == 1);
    weir.administer(
        "PUT",
        "/api/v1/roles/builder",
        json!({"permissions": ["connector:write", "record:read"]}),
    );
    let operator = person(&weir, "operator", &[grant("operator", &[])]).0;
    let builder = person(&weir, "builder", &[grant("builder", &["connect-team"])]).0;

    let rows = get(&operator, "/connectors").json();
    assert_eq!([&each(array(&rows["items"]), "name"), &rows["total"]], [&json!([name]), &json!(1)]);
    let row = &rows["items"][0];
    assert_eq!(
        json!([row["topics"], row["group"], row["lag"]["value"], row["cause"]]),
        json!([[], null, null, "JsonParseException"])
    );
    let rivals = weir.preview(&path_of("rival-sink", "/state-changes"), json!({"to": "paused"}));
    weir.apply(&rivals);
    for path in [
        "/connect",
        "/connect/main/configurations",
        "/attention",
        "/changes",
        "/audit",
        "/alerts",
        &path_of(name, ""),
    ] {
        let answer = get(&operator, path);
        assert_eq!(answer.status, 200, "{path}: {answer:?}");
        assert!(
            !answer.text().contains("rival") && !answer.text().contains("Unrecognized"),
            "{path}: {answer:?}"
        );
    }
    assert!(!operator.get("/metrics").text().contains("rival"));
    assert_mentions(operator.get("/metrics").text(), &[name]);

    let set = json!({"set": {"tasks.max": "2"}});
    assert_mentions(
        post(&operator, &path_of(name, "/config-changes"), set.clone()).problem(403, "forbidden"),
        &["connector:write"],
    );
    let pause = post(&operator, &path_of(name, "/state-changes"), json!({"to": "paused"})).json();
    post(&operator, &format!("/changes/{}/apply", crate::text(&pause["id"])), json!({}));
    assert_eq!(weir.ending_of(&pause)["state"], "applied");
    let changes_to = |connector: &str| each(&weir.items(&format!("/changes?connector={connector}")), "id");
    assert_eq!(changes_to("main/team-sink"), json!([pause["id"]]));
    assert_eq!(changes_to("other/team-sink"), json!([]));
    assert_mentions(
        get(&operator, "/changes?connector=team-sink").problem(400, "invalid_request"),
        &["a slash"],
    );
    let elsewhere = json!({"name": "other", "config": worker().file_sink("connect-team", "other.out")});
    for route in ["connector-creations", "validations"] {
        post(&builder, &format!("/connect/main/{route}"), elsewhere.clone()).problem(403, "forbidden");
    }

    assert_mentions(
        &get(&builder, &path_of(name, "")).json()["tasks"][0]["cause"],
        &["Unrecognized token 'not'"],
    );
    let masks = json!({"masks": [{"topics": "connect-team", "fields": ["value.card"]}]});
    weir.administer("PUT", "/api/v1/clusters/default/record-settings", masks);
    let masked = get(&builder, &path_of(name, ""));
    assert!(!masked.text().contains("Unrecognized"), "{masked:?}");
    assert_mentions(said(&masked.json()["notices"], "messages_hidden"), &["record:unmask"]);
    assert_eq!(
        blockers(&post(&builder, &path_of(name, "/config-changes"), set.clone()).json()),
        json!(["masks_lost"])
    );

    let mirror_of = |topics: &str, servers: &str| {
        let config = worker().mirror_source(&KAFKA, "west", topics);
        let config = with_settings(config, json!({"source.cluster.bootstrap.servers": servers}));
        let creation = json!({"name": "team-mirror", "config": config});
        blockers(&post(&builder, "/connect/main/connector-creations", creation).json())
    };
    let by_another_name = KAFKA.bootstrap.replace("127.0.0.1", "localhost");
    assert_eq!(
        [
            mirror_of("connect-te.*", &KAFKA.bootstrap),
            mirror_of("connect-team", &by_another_name),
            mirror_of("connect-rival", &KAFKA.bootstrap)
        ],
        [json!(["masks_lost"]), json!(["masks_lost"]), json!([])]
    );

    let policy = json!({"approval_required_for": ["moves_offsets", "writes_records"]});
    weir.administer("PATCH", "/api/v1/clusters/default/policy", policy);
    let needs_approval = |path: &str, body| weir.preview(path, body)["needs_approval"].take();
    let source = json!({"name": "team-source", "config": worker().file_source("team.in", "connect-team")});
    let regrouped = json!({"set": {"consumer.override.group.id": "billing"}});
    let held = [
        needs_approval(&path_of(name, "/offset-changes"), json!({"reset": true})),
        needs_approval("/connect/main/connector-creations", source),
        needs_approval(&path_of(name, "/config-changes"), regrouped),
        needs_approval(&path_of(name, "/config-changes"), set),
    ];
    assert_eq!(held, [true, true, true, false]);
    [name, "rival-sink"].into_iter().for_each(|name| worker().delete(name));
}
