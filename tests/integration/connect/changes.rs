//! Creating, editing and deleting connectors, and moving their offsets.

use serde_json::{Value, json};
use weir_tests::eventually;

use super::{blockers, path_of, produce_lines, set_state, start_weir, with_settings, worker};
use crate::{KAFKA, array, assert_mentions, each, said};

const CREATIONS: &str = "/connect/main/connector-creations";

fn differences(change: &Value) -> Value {
    array(&change["steps"])
        .iter()
        .map(|step| json!([step["target"], step["before"], step["after"]]))
        .collect()
}

#[test]
fn a_connector_is_validated_created_edited_and_deleted() {
    let name = "life";
    KAFKA.filled_topic("connect-life", 1, 4);
    let weir = start_weir();
    let config = with_settings(worker().file_sink("connect-life", "life.out"), json!({"tasks.max": 1}));
    assert!(
        each(&weir.items("/connect/main/plugins"), "class").to_string().contains("FileStreamSinkConnector")
    );

    let blank = json!({"name": "", "config": {"connector.class": "FileStreamSink"}});
    let form = weir.post("/connect/main/validations", blank).json();
    let setting = |name: &str| array(&form["settings"]).iter().find(|it| it["name"] == name).unwrap().clone();
    assert_eq!([&setting("file")["type"], &setting("tasks.max")["default"]], ["string", "1"]);
    assert_mentions(&setting("topics")["errors"], &["Must configure one of topics or topics.regex"]);

    let create = |config: Value| weir.preview(CREATIONS, json!({"name": name, "config": config}));
    let wrong = create(with_settings(config.clone(), json!({"tasks.max": "many"})));
    assert_eq!(blockers(&wrong), json!(["rejected"]));
    assert_mentions(&wrong["preview"]["connector_creation"]["errors"]["tasks.max"], &["Not a number"]);
    weir.try_to_apply(&wrong).problem(409, "blocked");
    let unknown = create(with_settings(config.clone(), json!({"connector.class": "NoSuch"})));
    assert_mentions(said(&unknown["blockers"], "rejected"), &["has no plugin \"NoSuch\""]);
    for (body, words) in [
        (json!({"name": "a/b", "config": config}), "without /"),
        (json!({"name": "..", "config": config}), "name:"),
        (json!({"name": name, "config": {"topics": "a"}}), "connector.class"),
        (json!({"name": name, "config": {"connector.class": "a", "name": "other"}}), "can't be renamed"),
        (json!({"name": name, "config": {"topics": ["a"]}}), "topics must be text"),
    ] {
        assert_mentions(weir.post(CREATIONS, body).problem(400, "invalid_request"), &[words]);
    }

    let creation =
        eventually(|| create(config.clone()), |change| !said(&change["notices"], "reads_from").is_empty());
    assert_mentions(said(&creation["notices"], "reads_from"), &["connect-life from the start", "(up to 4)"]);
    assert!(!worker().has(name));
    weir.apply(&creation);
    assert_eq!(each(&weir.items("/connectors?search=life"), "name"), json!([name]));
    eventually(|| worker().lines("life.out"), |lines| lines.len() == 4);
    assert_eq!(blockers(&create(config))[0], "connector_exists");

    let edits = path_of(name, "/config-changes");
    let page = weir.json(&path_of(name, ""));
    let original = worker().config(name);
    assert_eq!(page["config"], original);
    assert_eq!(blockers(&weir.preview(&edits, json!({"config": page["config"]}))), json!(["nothing_to_do"]));
    let edit = weir.preview(&edits, json!({"set": {"errors.tolerance": "all"}, "remove": ["tasks.max"]}));
    assert_eq!(differences(&edit), json!([["errors.tolerance", null, "all"], ["tasks.max", "1", null]]));

    let moved = with_settings(original, json!({"errors.log.enable": "true"}));
    worker().put(name, &moved);
    assert_mentions(weir.try_to_apply(&edit).problem(409, "stale"), &["errors.log.enable was absent"]);
    weir.post(&edits, json!({"config": page["config"], "version": page["version"]})).problem(409, "stale");
    let applied = weir.apply(&weir.preview_again(&edit));
    let now = worker().config(name);
    assert_eq!(
        json!([now["errors.tolerance"], now["errors.log.enable"], now["tasks.max"]]),
        json!(["all", "true", null])
    );
    assert_eq!(each(&weir.audit_of(&applied), "outcome"), json!(["applied"]));
    weir.apply(&weir.preview_undo(&applied));
    assert_eq!(worker().config(name), moved);

    let deletion = weir.preview(&path_of(name, "/deletions"), json!({}));
    assert_mentions(said(&deletion["notices"], "offsets_stay"), &["consumer group connect-life is kept"]);
    assert_eq!(deletion["preview"]["connector_deletion"]["config"], moved);
    weir.apply(&deletion);
    assert!(!worker().has(name) && weir.items("/connectors?search=life").is_empty());
    weir.get(&path_of(name, "")).problem(404, "connector_not_found");
    assert_mentions(weir.get(&path_of("a%1F", "")).problem(400, "invalid_request"), &["refuses every URL"]);
}

#[test]
fn a_sink_writes_again_what_its_preview_said() {
    let name = "rewound";
    KAFKA.create_topic("connect-rewound", 1, json!({}));
    produce_lines("connect-rewound", &["a", "b", "c", "d", "e"]);
    worker().create(name, &worker().file_sink("connect-rewound", "rewound.out"));
    eventually(|| KAFKA.committed("connect-rewound"), |offsets| *offsets == [5]);
    let weir = start_weir();
    let offsets = path_of(name, "/offset-changes");
    let back = json!({"to": {"type": "shift", "by": -2}});
    assert_eq!(blockers(&weir.preview(&offsets, back.clone())), json!(["not_stopped"]));

    set_state(&weir, name, "stopped");
    assert_eq!(worker().status(name)["connector"]["state"], "STOPPED");
    assert_eq!(
        blockers(&weir.preview(&offsets, json!({"to": {"type": "offset", "offset": 6}}))),
        json!(["out_of_range"])
    );
    let other = json!({"partition": r#"{"kafka_topic":"other","kafka_partition":0}"#, "offset": r#"{"kafka_offset":0}"#});
    assert_eq!(blockers(&weir.preview(&offsets, json!({"offsets": [other]}))), json!(["not_its_topic"]));
    let reset = weir.preview(&offsets, json!({"reset": true}));
    assert_eq!(reset["preview"]["connector_offset_change"]["repeated"]["value"], 5);
    let reset = weir.apply(&reset);
    assert_eq!(worker().offsets(name), json!([]));
    weir.apply(&weir.preview_undo(&reset));
    assert_eq!(KAFKA.committed("connect-rewound"), [5]);

    let shift = weir.preview(&offsets, back);
    let late = weir.preview(&offsets, json!({"to": {"type": "earliest"}}));
    assert_eq!(differences(&shift), json!([["connect-rewound-0", "5", "3"]]));
    assert_mentions(said(&shift["notices"], "writes_again"), &["up to 2 records"]);
    weir.apply(&shift);
    assert_mentions(
        weir.try_to_apply(&late).problem(409, "stale"),
        &["connect-rewound-0 was 5 and is now 3"],
    );
    set_state(&weir, name, "running");
    eventually(|| worker().lines("rewound.out"), |lines| *lines == ["a", "b", "c", "d", "e", "d", "e"]);
    worker().delete(name);
}

#[test]
fn a_sources_offsets_are_changed_and_reset_and_a_refusal_is_its_plugins() {
    let name = "reread";
    KAFKA.create_topic("connect-reread", 1, json!({}));
    worker().append("reread.in", &["one", "two"]);
    worker().create(name, &worker().file_source("reread.in", "connect-reread"));
    eventually(|| worker().offsets(name), |offsets| offsets[0]["offset"]["position"] == 8);
    worker().stop(name);
    let weir = start_weir();
    let offsets = path_of(name, "/offset-changes");
    let partition = weir.items(&path_of(name, "/offsets"))[0]["partition"].take();
    let to = |offset: &str| json!({"offsets": [{"partition": partition, "offset": offset}]});

    assert_mentions(weir.post(&offsets, to("4")).problem(400, "invalid_request"), &["offsets[0].offset"]);
    weir.post(&offsets, json!({"to": {"type": "earliest"}})).problem(400, "invalid_request");
    let refused = weir.preview(&offsets, to(r#"{"position": -1}"#));
    weir.try_to_apply(&refused);
    let refused = weir.ending_of(&refused);
    assert_eq!(refused["state"], "failed");
    assert_mentions(&refused["status"], &["Nothing was changed", "non-negative"]);

    weir.apply(&weir.preview(&offsets, to(r#"{"position": 4}"#)));
    assert_eq!(worker().offsets(name)[0]["offset"], json!({"position": 4}));
    let reset = weir.preview(&offsets, json!({"reset": true}));
    assert_eq!(reset["effects"], json!(["moves_offsets", "writes_records", "changes_anything"]));
    assert_mentions(said(&reset["notices"], "starts_afresh"), &["snapshot again"]);
    weir.apply(&reset);
    assert_mentions(
        said(&set_state(&weir, name, "running")["notices"], "starts_afresh"),
        &["has no stored offsets"],
    );
    eventually(|| KAFKA.watermarks("connect-reread", "end"), |ends| *ends == [4]);
    worker().delete(name);
}
