//! Records as files.

use serde_json::{Value, json};
use weir_tests::{Weir, output_of};

use super::{CLUSTER, awkward_records, consumed, places, produce, topic_of};
use crate::{KAFKA, assert_mentions, each};

#[track_caller]
fn exported(weir: &Weir, topic: &str, query: &str) -> Vec<Value> {
    let file = weir.get(&format!("/topics/{topic}/record-export?{query}"));
    assert_eq!(file.status, 200, "{file:?}");
    assert_mentions(file.header("content-disposition"), &["attachment", topic]);
    file.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn json_lines_restore_exactly() {
    for topic in ["export-from", "export-restored"] {
        KAFKA.create_topic(topic, 2, json!({"retention.ms": "-1"}));
    }
    KAFKA.produce("export-from", awkward_records());
    KAFKA.fill("export-from", 300);
    let weir = Weir::watching(&KAFKA.bootstrap);
    produce(&weir, "export-restored", exported(&weir, "export-from", "").into());
    assert!(consumed("export-restored") == consumed("export-from"));
    assert_eq!(places(&exported(&weir, "export-from", "key=gone")), [(0, 0)]);
    assert_eq!(exported(&weir, "export-from", "limit=7").len(), 7);
    assert_eq!(exported(&weir, "export-from", "contains=absent").len(), 0);
}

#[test]
fn a_large_export_is_whole_audited_and_needs_its_own_permission() {
    let topic = "export-large";
    KAFKA.filled_topic(topic, 3, 4000);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let mut lines = places(&exported(&weir, topic, "contains=padding"));
    lines.sort_by_key(|(partition, _)| *partition);
    assert!(
        lines
            == Vec::from_iter((0..3).flat_map(|partition| (0..4000).map(move |offset| (partition, offset))))
    );
    let entries = weir.items("/audit");
    assert_eq!(each(&entries, "action"), json!(["record_export"]));
    assert!(!entries[0].to_string().contains("padding"));
    let refusal = weir
        .user_with("reader", &[("record:read", topic)])
        .get(&format!("{CLUSTER}/topics/{topic}/record-export"));
    assert_mentions(refusal.problem(403, "forbidden"), &["record:export"]);
}

#[test]
fn a_long_export_has_every_match_once_and_in_order_among_large_records_and_up_to_its_limit() {
    let topic = "export-runs";
    KAFKA.create_topic(topic, 2, json!({}));
    let value = |index: usize| {
        format!("{index} \"{}\"{}", index % 7, "x".repeat(if index % 9000 == 1 { 100_000 } else { 0 }))
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, String::from_iter((0..80_000).map(|index| format!("{index}:{}\n", value(index)))))
        .unwrap();
    output_of(
        KAFKA
            .kcat(&["-P", "-t", topic, "-K", ":", "-z", "lz4", "-X", "batch.num.messages=2000", "-l"])
            .arg(file.path()),
    );
    let by_kcat = output_of(&mut KAFKA.kcat(&["-C", "-e", "-t", topic, "-f", "%p %o %s\n"]));
    let by_partition = |mut lines: Vec<String>| {
        lines.sort_by_key(|line| line.starts_with('1'));
        lines
    };
    let weir = Weir::watching(&KAFKA.bootstrap);
    for (query, text) in [("", ""), ("contains=3&within=value", "3")] {
        let lines = exported(&weir, topic, query).into_iter().map(|line| {
            format!("{} {} {}", line["partition"], line["offset"], line["value"]["data"].as_str().unwrap())
        });
        let expected = by_kcat.lines().filter(|line| line.splitn(3, ' ').last().unwrap().contains(text));
        assert!(
            by_partition(lines.collect()) == by_partition(expected.map(String::from).collect()),
            "{query}"
        );
    }
    assert_eq!(exported(&weir, topic, "limit=30001").len(), 30_001);
}

#[test]
fn no_cell_of_a_csv_file_can_run_as_a_formula() {
    topic_of("export-csv", ["=1+1", " @SUM(A1)", "-2+3", "-5", "a\",=1;=2\nb", r#"{"note":"+1+1"}"#]);
    KAFKA.produce("export-csv", json!([{"key": "=key", "value": null, "headers": [["=name", "v"]]}]));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let file = weir.get("/topics/export-csv/record-export?format=csv&fields=value.note").text();
    let rows = Vec::from_iter(file.strip_prefix('\u{feff}').unwrap().split_terminator("\r\n"));
    assert_eq!(rows[0], r#""partition","offset","timestamp","key","value","headers","note","value.note""#);
    assert_eq!(
        Vec::from_iter(rows[1..].iter().map(|row| row.splitn(4, ',').last().unwrap())),
        [
            r#""","'=1+1","","key null","""#,
            r#""","' @SUM(A1)","","key null","""#,
            r#""","'-2+3","","key null","""#,
            r#""","-5","","key null","""#,
            "\"\",\"a\"\",=1;=2\nb\",\"\",\"key null\",\"\"",
            r#""","{""note"":""+1+1""}","","key null","'+1+1""#,
            r#""'=key","","'=name=v","value null","""#,
        ]
    );
}

#[test]
fn a_long_field_is_exported_whole() {
    let note = "n".repeat(2000);
    topic_of("export-long-field", [json!({"note": note}).to_string()]);
    let file = Weir::watching(&KAFKA.bootstrap)
        .get("/topics/export-long-field/record-export?format=csv&fields=value.note")
        .text();
    assert!(file.ends_with(&format!(",\"{note}\"\r\n")), "{file}");
}

#[test]
fn a_read_that_kafka_denies_names_the_topic_and_the_right() {
    let topic = "export-denied";
    KAFKA.filled_topic(topic, 1, 3);
    KAFKA.witness.ask("deny", json!({"resource_type": "topic", "name": topic, "operation": "read"}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    for path in ["records", "records?contains=a", "partitions/0/records/0", "record-export"] {
        let refusal = weir.get(&format!("/topics/{topic}/{path}")).problem(403, "kafka_denied");
        crate::assert_mentions(refusal, &[topic, "READ on the topic"]);
    }
}
