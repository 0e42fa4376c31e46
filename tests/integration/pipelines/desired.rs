use serde_json::{Value, json};
use weir_tests::Weir;

use super::exits;
use crate::{KAFKA, array, assert_mentions, each};

#[test]
fn a_file_is_planned_applied_exported_and_pruned_within_its_scope() {
    KAFKA.create_topic("wanted-old", 1, json!({}));
    KAFKA.create_topic("wanted-a", 1, json!({"segment.ms": "900000"}));
    KAFKA.create_topic("unwanted", 1, json!({}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let dir = tempfile::tempdir().unwrap();
    let run = |code, line: &str| {
        let mut command = weir.cli(line);
        command.current_dir(dir.path());
        exits(code, command)
    };
    let save = |text: &str| std::fs::write(dir.path().join("kafka.yaml"), text).unwrap();
    let scope = "scope: {topics: [wanted-*], principals: ['User:wanted*']}\n";
    let topics = "topics:
      - {name: wanted-a, partitions: 2, settings: {retention.ms: 1h, min.cleanable.dirty.ratio: 0.50}}
      - {name: wanted-b, partitions: '1', settings: {cleanup.policy: Compact}}\n";
    let acls = "acls: [{principal: 'User:wanted <b>', operation: Read, resource_type: Group, resource_name: \
                'wanted: 007'}]";
    save(&[scope, topics, acls].concat());
    let (markdown, _) = run(8, "plan kafka.yaml --output markdown --out plan.json");
    assert_mentions(
        markdown,
        &[
            "### Create the topic wanted-b",
            "| retention.ms |",
            "\\<b\\>",
            "the topic wanted-old",
            "4 differences",
        ],
    );

    KAFKA.witness.ask("add_partitions", json!({"topic": "wanted-a", "count": 2}));
    assert_mentions(
        run(5, "apply --plan plan.json --yes").1,
        &["stale", "partition count", "again to finish"],
    );
    assert!(!KAFKA.has_topic("wanted-b"));
    run(8, "plan kafka.yaml --out plan.json");
    KAFKA.create_topic("wanted-b", 1, json!({}));
    let report: Value = run(5, "apply --plan plan.json --yes -o json").0.parse().unwrap();
    assert_eq!(each(array(&report["changes"]), "state"), json!(["applied", "previewed", "previewed"]));
    run(5, "apply kafka.yaml");
    run(0, "apply kafka.yaml --yes");
    let overrides =
        ["wanted-a", "wanted-b"].map(|topic| KAFKA.witness.ask("topic_overrides", json!({"topic": topic})));
    assert_eq!(
        overrides,
        [
            json!({"retention.ms": "3600000", "min.cleanable.dirty.ratio": "0.5", "segment.ms": "900000"}),
            json!({"cleanup.policy": "compact"})
        ]
    );
    assert_mentions(run(0, "plan kafka.yaml").0, &["No changes"]);

    save(&run(0, "export --topics wanted-* --principals User:wanted*").0);
    assert_eq!(run(0, "plan kafka.yaml --prune").0, "No changes: the cluster matches the file.\n");
    save(&[scope, &topics.replace("retention.ms", "retention.sm")].concat());
    assert_mentions(run(2, "plan kafka.yaml").1, &["line 3", "Did you mean `retention.ms`?"]);
    save(&[scope, &topics.replace("partitions: 2", "partitions: 1")].concat());
    assert_mentions(run(5, "apply kafka.yaml --prune --yes").0, &["can't reduce that"]);
    save(topics);
    assert_mentions(run(2, "apply kafka.yaml --prune --yes").1, &["scope"]);
    assert!(KAFKA.has_topic("wanted-old"));
    save(&[scope, topics].concat());
    run(0, "apply kafka.yaml --prune --yes");
    assert_eq!(
        ["wanted-old", "wanted-a", "unwanted"].map(|topic| KAFKA.has_topic(topic)),
        [false, true, true]
    );
    assert!(!KAFKA.witness.ask("acls", json!({})).to_string().contains("User:wanted"));
    assert_eq!(KAFKA.witness.ask("topic_overrides", json!({"topic": "wanted-a"}))["segment.ms"], Value::Null);
}

#[test]
fn what_is_left_out_is_left_alone_and_an_export_has_only_what_was_asked_for() {
    let forever = json!({"retention.ms": "-1"});
    KAFKA.create_topic("spared", 1, forever.clone());
    let weir = Weir::watching(&KAFKA.bootstrap);
    let file = tempfile::NamedTempFile::new().unwrap();
    let apply = |flags: &str, text: &str| {
        std::fs::write(&file, format!("scope: {{topics: [spared], principals: ['User:spared']}}\n{text}"))
            .unwrap();
        exits(0, weir.cli(&format!("apply {} --yes {flags}", file.path().display())));
    };
    let overrides = || KAFKA.witness.ask("topic_overrides", json!({"topic": "spared"}));
    let bare = "topics: [{name: spared, partitions: 1}]";
    let emptied = "topics: [{name: spared, partitions: 1, settings: {}}]";
    for (flags, text) in [("", bare), ("--prune", bare), ("", emptied)] {
        apply(flags, text);
        assert_eq!(overrides(), forever, "{flags} {text}");
    }
    apply(
        "",
        "acls: [{principal: 'User:spared', operation: read, resource_type: group, resource_name: spared}]",
    );
    apply("", "quotas: [{user: spared, limits: {producer_byte_rate: 1 MiB}}]");
    apply("", "quotas: [{user: spared, limits: {consumer_byte_rate: 1 MiB}}]");
    assert_eq!(array(&weir.json("/quota-check?user=User:spared")["limits"]).len(), 2);

    let keys = |flags: &str| {
        let (export, _) = exits(0, weir.cli(&format!("export {flags}")));
        ["topics:", "acls:", "quotas:"].map(|key| export.lines().any(|line| line.starts_with(key)))
    };
    assert_eq!(keys("--topics spared"), [true, false, false]);
    assert_eq!(keys("--principals User:spared"), [false, true, true]);
    assert_mentions(exits(2, weir.cli("export --principals spared")).1, &["Write User:spared"]);
    apply("--prune", emptied);
    assert_eq!(overrides(), json!({}));
}
