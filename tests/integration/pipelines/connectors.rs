//! `weir connectors`, and connectors in a desired state, against a real worker.

use std::fs::File;

use serde_json::{Value, json};
use weir_tests::{Connect, eventually};

use super::{Workspace, exits};
use crate::records::schemas::weir_sampling_every;
use crate::{KAFKA, assert_mentions};

#[test]
fn a_sink_is_created_rewound_broken_mended_and_deleted() {
    let connect = Connect::shared(&KAFKA);
    let name = "cli-sink";
    KAFKA.create_topic(name, 1, json!({}));
    KAFKA.produce(name, json!([{"value": "one"}, {"value": "two"}]));
    let weir = weir_sampling_every("1s", json!({"connect": [{"name": "main", "url": connect.url}]}));
    let workspace = Workspace::new(&weir);
    let run = |code, line: &str| workspace.run(code, &format!("connectors {line}"));
    assert_mentions(run(0, "clusters").0, &["main"]);
    assert_mentions(run(0, "plugins").0, &["FileStreamSinkConnector"]);

    let properties = format!(
        "\u{feff}name={name}\r\nconnector.class=FileStreamSink\r\ntopics={name}\r\nfile={}\r\n",
        connect.file("cli-sink.out")
    );
    workspace.save("sink.properties", Vec::from_iter(properties.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_mentions(run(5, "create sink.properties --set tasks.max=many --yes").0, &["tasks.max", "Blocked"]);
    let mut create = workspace.command("connectors create sink.properties --set-env db.password=DB --yes");
    create.env("DB", "hunter2");
    let printed = [exits(0, create), run(0, "wait cli-sink --min-tasks 1"), run(0, "show cli-sink")];
    assert_mentions(&printed[2].0, &["Status: running", "db.password", "•••"]);
    assert!(!format!("{printed:?}").contains("hunter2"), "{printed:?}");
    eventually(|| connect.offsets(name), |offsets| offsets[0]["offset"]["kafka_offset"] == 2);
    assert_mentions(run(0, "offsets cli-sink").0, &["kafka_offset"]);

    assert_mentions(run(5, "change-offsets cli-sink --shift -1 --yes").0, &["Blocked"]);
    run(0, "stop cli-sink --yes");
    run(0, "wait cli-sink --state stopped");
    assert_mentions(
        run(0, "change-offsets cli-sink --shift -1 --yes").0,
        &["cli-sink-0", "written again: 1"],
    );
    run(0, "resume cli-sink --yes");
    eventually(|| connect.lines("cli-sink.out"), |lines| *lines == ["one", "two", "two"]);

    run(0, "stop cli-sink --yes");
    let partition = json!({"kafka_topic": name, "kafka_partition": 0});
    run(
        0,
        &format!(r#"change-offsets cli-sink --partition {partition} --offset {{"kafka_offset":0}} --yes"#),
    );
    assert_eq!(connect.offsets(name)[0]["offset"]["kafka_offset"], 0);
    run(0, "reset-offsets cli-sink --yes");
    assert_eq!(connect.offsets(name), json!([]));

    run(0, "configure cli-sink --set value.converter=org.apache.kafka.connect.json.JsonConverter --yes");
    assert_eq!(connect.config(name)["db.password"], "hunter2");
    connect.send("PUT", name, "/resume", None);
    connect.wait_for(name, "RUNNING", "FAILED");
    assert_mentions(run(6, "wait cli-sink --timeout 0").1, &["failed"]);
    let (shown, _) = run(0, "show cli-sink");
    assert_mentions(&shown, &["Status: tasks_failed", "JsonParseException"]);
    assert!(!shown.contains("Caused by"), "{shown}");
    assert_mentions(run(0, "show cli-sink --trace").0, &["Caused by"]);
    assert_mentions(run(0, "restart cli-sink --dry-run").0, &["cli-sink"]);
    eventually(|| run(0, "list --status failed --topic cli-sink").0, |list| list.contains("tasks_failed"));

    let mut edited: Value = run(0, "show cli-sink --output json").0.parse().unwrap();
    edited["config"].as_object_mut().unwrap().remove("value.converter");
    let mut configure = workspace.command("connectors configure cli-sink --file - --yes");
    configure.stdin(File::open(workspace.save("edited", edited.to_string())).unwrap());
    exits(0, configure);
    run(0, "wait cli-sink");
    assert_eq!(connect.config(name)["db.password"], "hunter2");

    run(5, "delete cli-sink");
    run(0, "delete cli-sink --yes");
    assert!(!connect.has(name));
    run(4, "show cli-sink");
}

#[test]
fn connectors_are_exported_planned_and_applied_with_their_secrets_as_references() {
    let connect = Connect::shared(&KAFKA);
    let (name, variable) = ("filed-sink", "CONNECTOR_FILED_SINK_DB_PASSWORD");
    let other = connect.front();
    let connects = json!([{"name": "main", "url": connect.url}, {"name": "other", "url": other.url}]);
    let weir = weir_sampling_every("1s", json!({"connect": connects}));
    let workspace = Workspace::new(&weir);
    let run_with = |code, line: &str, password: &str| {
        let mut command = workspace.command(line);
        command.env(variable, password);
        let (printed, remarked) = exits(code, command);
        let all = printed + &remarked;
        assert!(!all.contains("hunter"), "{all}");
        all
    };
    workspace.save("pin", "hunter-pin\r\n");
    let file = format!(
        "topics: [{{name: {name}, partitions: 1}}]
connectors:
  - connect: main
    name: {name}
    config:
      connector.class: FileStreamSink
      topics: [{name}]
      file: {}
      db.host: one.example.org
      db.password: {{env: {variable}}}
      db.pin: {{file: pin}}
      db.release: 1.10
",
        connect.file("filed-sink.out")
    );
    workspace.save("kafka.yaml", file);
    assert_mentions(run_with(5, "apply kafka.yaml --yes", ""), &[variable, "is not set"]);
    assert!(!KAFKA.has_topic(name));
    run_with(8, "plan kafka.yaml --output json --out plan.json", "hunter2");
    run_with(0, "apply --plan plan.json --yes --output json", "");
    let config = connect.config(name);
    assert_eq!(
        json!([config["db.password"], config["db.pin"], config["db.release"]]),
        json!(["hunter2", "hunter-pin", "1.10"])
    );
    connect.wait_for(name, "RUNNING", "RUNNING");

    // Both names lead to the same worker, so both Connect clusters have the connector.
    eventually(|| weir.items("/connectors?search=filed-sink").len(), |count| *count == 2);
    assert_mentions(workspace.run(2, "connectors pause filed-sink --yes").1, &["--connect: main, other"]);
    workspace.run(0, "connectors configure filed-sink --connect main --remove db.pin --yes");
    other.fail(Some("error"));
    assert_eq!(workspace.run(1, "export --connectors filed-*").0, "");
    let (exported, _) = workspace.run(0, "export --connectors filed-* --connect main");
    assert!(exported.contains(variable) && !exported.contains("hunter") && !exported.contains("partitions"));
    workspace.save("kafka.yaml", &exported);
    assert_mentions(
        run_with(0, "plan kafka.yaml --prune", ""),
        &["No changes", "keeps its current db.password"],
    );
    assert_mentions(run_with(0, "plan kafka.yaml --prune", "hunter2"), &["No changes"]);
    assert_mentions(run_with(8, "plan kafka.yaml", "hunter3"), &["db.password", "1 difference"]);

    let moved = exported.replace("one.example.org", "two.example.org");
    workspace.save("kafka.yaml", moved.replacen("    config:", "    state: paused\n    config:", 1));
    assert_mentions(run_with(5, "apply kafka.yaml --yes", ""), &[&format!("Set the variable {variable}")]);
    run_with(0, "apply kafka.yaml --yes", "hunter3");
    assert_eq!(connect.config(name)["db.password"], "hunter3");
    connect.wait_for(name, "PAUSED", "PAUSED");

    let scope = "scope: {connectors: [filed-*], connect: [main]}\n";
    workspace.save("kafka.yaml", scope);
    workspace.run(0, "apply kafka.yaml --prune --yes");
    workspace.save("kafka.yaml", format!("{scope}connectors: []"));
    workspace.run(0, "apply kafka.yaml --prune --without connectors --yes");
    assert_mentions(workspace.run(0, "apply kafka.yaml --yes").0, &["the connector filed-sink of main"]);
    assert!(connect.has(name));
    workspace.run(0, "apply kafka.yaml --prune --yes");
    assert!(!connect.has(name));
}
