//! Dumps, restores, and producing from standard input and from an uploaded file.

use serde_json::{Value, json};
use weir_tests::Weir;

use super::{by_key, contents, values, written_by_kcat};
use crate::pipelines::{Workspace, exits};
use crate::records::schemas::{CUSTOMER_AVRO, Registry};
use crate::records::{awkward_records, consumed, lasting_topic};
use crate::{KAFKA, assert_mentions, assert_omits, text};

#[test]
fn a_dump_is_restored_exactly_and_once_however_it_is_compressed_and_a_cut_one_is_refused() {
    let from = "dumped";
    lasting_topic(from, 3);
    KAFKA.produce(from, awkward_records());
    KAFKA.fill(from, 400);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let files = Workspace::new(&weir);
    for (index, name) in ["a.jsonl", "a.jsonl.gz", "a.jsonl.zst"].into_iter().enumerate() {
        let to = format!("dumped-{index}");
        lasting_topic(&to, 3);
        assert_mentions(files.run(0, &format!("records dump {from} {name}")).0, &["1,205 records"]);
        let whole = std::fs::read(files.path(name)).unwrap();
        let last_line = whole[..whole.len() - 1].iter().rposition(|byte| *byte == b'\n').unwrap();
        for length in [whole.len() / 2, last_line + 1, whole.len() - 3] {
            files.save(&format!("cut-{name}"), &whole[..length]);
            assert_mentions(
                files.run(2, &format!("records restore cut-{name} {to} --yes")).1,
                &["is incomplete"],
            );
        }
        files.run(5, &format!("records restore {name} {to}"));
        assert_eq!(KAFKA.watermarks(&to, "end"), [0; 3]);
        files.run(0, &format!("records restore {name} {to} --yes --reason drill"));
        assert_mentions(
            files.run(0, &format!("records restore {name} {to} --yes")).0,
            &["restored to", "before"],
        );
        assert!(consumed(&to) == consumed(from), "{name}");
    }
    assert_mentions(files.run(2, &format!("records dump {from} a.jsonl")).1, &["--overwrite"]);
    files.run(4, "records dump dumped-absent b.jsonl");
    assert!(!files.path("b.jsonl").exists() && !files.path("b.jsonl.partial").exists());
    let audit = weir.items("/audit?action=record_production");
    assert_eq!(
        Vec::from_iter(audit.iter().map(|entry| json!([entry["outcome"], entry["reason"]]))),
        vec![json!(["applied", "drill"]); 3]
    );

    let dump = std::fs::read_to_string(files.path("a.jsonl")).unwrap();
    let lines = Vec::from_iter(dump.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!(
        weir.post("/topics/dumped-0/records", json!({"records": [lines[0], lines[1204]]})).status,
        200
    );
    let by_windows = Vec::from_iter(
        format!("\u{feff}{}", dump.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes),
    );
    files.save("windows.jsonl", by_windows);
    files.run(0, "records restore windows.jsonl dumped-1 --yes");
    files.run(0, "records restore a.jsonl dumped-2 --yes --repeat");
    assert!(contents("dumped-1") == contents("dumped-2") && contents("dumped-1").len() == 2410);
    let holed = Vec::from_iter(dump.lines().filter(|line| !line.contains("key-200"))).join("\n");
    files.save("holed.jsonl", &holed);
    assert_mentions(files.run(2, "records restore holed.jsonl dumped-2 --yes").1, &["had 1,205 records"]);
    assert_mentions(weir.upload("/topics/dumped-2/record-files", &holed).text(), &["some are missing"]);
    lasting_topic("dumped-piped", 3);
    let mut piped = weir.cli("records produce dumped-piped --json");
    let first_lines = Vec::from_iter(dump.lines().take(10)).join("\n");
    piped.stdin(std::fs::File::open(files.save("head.jsonl", first_lines)).unwrap());
    assert_mentions(exits(2, piped).1, &["incomplete dump", "Kafka had confirmed 10 records"]);
    for (config, cause) in [
        (json!({"cleanup.policy": "compact"}), "without a key"),
        (json!({"max.message.bytes": "70"}), "too large"),
    ] {
        let to = format!("dumped-{}", cause.replace(' ', "-"));
        KAFKA.create_topic(&to, 3, config);
        assert_mentions(files.run(2, &format!("records restore a.jsonl {to} --yes")).1, &[cause]);
        assert_eq!(KAFKA.watermarks(&to, "end"), [0; 3]);
    }
    files.save("bad.jsonl", dump.replacen("key-399", "key\"399", 1));
    let line = dump.lines().position(|line| line.contains("key-399")).unwrap() + 1;
    assert_mentions(
        files.run(2, "records restore bad.jsonl dumped-2 --yes").1,
        &[&format!("line {line}:"), "Nothing was written"],
    );
}

#[test]
fn the_parts_of_a_large_file_arrive_in_order_and_one_that_comes_too_early_is_refused() {
    let (from, to) = ("dumped-large", "dumped-large-to");
    [from, to].iter().for_each(|topic| KAFKA.create_topic(topic, 1, json!({})));
    KAFKA.produce(
        from,
        (0..45).map(|index| json!({"value": format!("{index}{}", "x".repeat(600_000))})).collect(),
    );
    let weir = Weir::watching(&KAFKA.bootstrap);
    let files = Workspace::new(&weir);
    files.run(0, &format!("records dump {from} large.jsonl"));
    files.run(0, &format!("records restore large.jsonl {to} --yes"));
    let read = |topic| weir_tests::output_of(&mut KAFKA.kcat(&["-C", "-e", "-t", topic]));
    assert!(read(to) == read(from));

    let restore =
        weir.post(&format!("/topics/{to}/restorations"), json!({"digest": "by hand", "records": 2})).json();
    let send = |after: i64| {
        let path = format!("/topics/{to}/restorations/{}/parts?after={after}", text(&restore["id"]));
        weir.upload(&path, r#"{"value": {"data": "a"}}"#)
    };
    assert_mentions(send(1).problem(409, "wrong_part"), &["after the first 0 records"]);
    assert_eq!([0, 0, 1].map(|after| send(after).json()["restored"].take()), [1, 1, 2]);
    assert_eq!(KAFKA.watermarks(to, "end"), [47]);
}

#[test]
fn a_restore_into_a_wider_topic_puts_each_key_where_its_producers_would_and_says_so() {
    written_by_kcat("dumped-narrow", 3, "consistent_random");
    written_by_kcat("dumped-witness", 8, "consistent_random");
    let weir = Weir::watching(&KAFKA.bootstrap);
    let files = Workspace::new(&weir);
    files.run(0, "records dump dumped-narrow dump.jsonl");
    files.save("export.jsonl", weir.get("/topics/dumped-narrow/record-export").body);
    for name in ["dump", "export"] {
        let to = format!("dumped-wide-{name}");
        KAFKA.create_topic(&to, 8, json!({}));
        let file = std::fs::read_to_string(files.path(&format!("{name}.jsonl"))).unwrap();
        let refused = weir.upload(&format!("/topics/{to}/record-files"), &file);
        assert_mentions(refused.problem(400, "invalid_request"), &["3 partitions", "wrong partitions"]);
        assert_mentions(files.run(0, &format!("records restore {name}.jsonl {to} --yes")).0, &["librdkafka"]);
        assert_eq!(by_key(&to), by_key("dumped-witness"));
    }
    weir.administer(
        "PATCH",
        "/api/v1/clusters/default/policy",
        json!({"approval_required_for": ["writes_records"]}),
    );
    assert_mentions(
        files.run(5, "records restore dump.jsonl dumped-witness --yes").1,
        &["needs an approval"],
    );
}

#[test]
fn lines_are_produced_from_standard_input_and_from_a_file_whose_bad_line_is_named_first() {
    let registry = Registry::start();
    let (plain, avro) = ("lines-plain", "lines-avro");
    KAFKA.create_topic(plain, 1, json!({}));
    registry.topic(avro, "AVRO", CUSTOMER_AVRO, &[]);
    let weir = registry.weir();
    let files = Workspace::new(&weir);
    let piped = |code: i32, line: &str, input: &str| {
        let mut command = weir.cli(line);
        command.stdin(std::fs::File::open(files.save("input", input)).unwrap());
        exits(code, command)
    };
    let many = String::from_iter((0..2500).map(|index| format!("k{}:a:{index}\r\n", index % 7)));
    assert_mentions(
        piped(0, &format!("records produce {plain} -K : -H from=test"), &format!("\u{feff}{many}\n")).0,
        &["2,500 records"],
    );
    assert_eq!(values(plain), Vec::from_iter((0..2500).map(|index| format!("a:{index}"))));
    assert_eq!(contents(plain)[0], json!([0, "azA=", "YTow", [["from", "dGVzdA=="]]]));
    let encoded = format!("records produce {avro} --subject {avro}-value");
    assert_mentions(
        piped(2, &encoded, "\n{\"nam\": \"Ada\"}\n").1,
        &["line 2: value", "Kafka had confirmed 0 records"],
    );
    piped(0, &encoded, "{\"name\": \"Ada\"}");

    let upload = |query: &str, file: &str| {
        weir.upload(&format!("/topics/{avro}/record-files?subject={avro}-value&{query}"), file)
    };
    let csv = "key;value\r\n1;\"{\"\"name\"\": \"\"Grace\"\"}\"\r\n";
    assert_mentions(
        upload("format=csv", &format!("{csv}2;{{}}\r\n")).problem(400, "invalid_request"),
        &["line 3", "name"],
    );
    assert_eq!(
        [upload("format=csv", csv).status, upload("format=lines", "{\"name\": \"Edsger\"}\n").status],
        [200; 2]
    );
    assert_eq!(registry.consume(avro, None), json!([{"name": "Ada"}, {"name": "Grace"}, {"name": "Edsger"}]));
    assert_omits(Value::from(weir.items("/audit")), &["Grace"]);

    lasting_topic("lines-exported", 1);
    KAFKA.produce("lines-exported", json!([{"key": "=1+1", "value": "a,\"b\"\nc", "headers": [["h", "-x"]]}, {"key": "", "value": null}, {"value": {"base64": "/wA="}}]));
    for format in ["csv", "jsonl"] {
        let to = format!("lines-exported-{format}");
        lasting_topic(&to, 1);
        let file = weir.get(&format!("/topics/lines-exported/record-export?format={format}")).text();
        let answer = weir.upload(&format!("/topics/{to}/record-files?format={format}"), &file);
        assert_eq!((answer.status, consumed(&to)), (200, consumed("lines-exported")), "{answer:?}");
    }
}
