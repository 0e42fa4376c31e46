//! Random schemas and values, on which Weir must agree with Java's Avro and with Google's Protobuf in both directions.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use weir_tests::Rig;

use super::schemas::{Registry, framed};
use super::{consumed, events, produce};
use crate::{KAFKA, array, text};

const SEED: u64 = 18;

fn agree(kind: &str, schemas: usize, values: usize) {
    let registry = Registry::start();
    let judge = Rig::start(&["codecs", kind]);
    let topic = &format!("witness-{kind}");
    let seed = std::env::var("WEIR_TEST_SEED").map_or(SEED, |seed| seed.parse().unwrap());
    let cases = judge.ask("cases", json!({"seed": seed, "schemas": schemas, "values": values}));
    let subject = |index: usize| format!("random-{}", index / values);
    let records = array(&cases).iter().enumerate().map(|(index, case)| {
        let id = registry.register(&subject(index), kind, text(&case["schema"]), &[]);
        json!({"value": framed(id, &BASE64_STANDARD.decode(text(&case["datum"])).unwrap())})
    });
    KAFKA.create_topic(topic, 1, json!({}));
    KAFKA.produce(topic, records.collect());
    let weir = registry.weir();
    let require = |question: &str, field: &str, given: &[Value]| {
        let verdicts = judge.ask(question, json!({field: given}));
        assert_eq!(array(&verdicts).len(), schemas * values);
        let wrong = array(&verdicts).iter().position(|verdict| verdict != true);
        assert!(wrong.is_none(), "{question}: {:#?}", wrong.map(|index| (&given[index], &cases[index])));
    };

    let lines = events(&weir, &format!("/topics/{topic}/record-stream?whole=true&limit=500"));
    let shown = Vec::from_iter(lines.flat_map(|line| array(&line["records"]).to_vec()).map(|record| {
        assert!(record["value"]["decoded"]["json"].is_string(), "{record}");
        record["value"]["decoded"]["json"].clone()
    }));
    require("are_shown_rightly", "shown", &shown);

    for written in [shown, Vec::from_iter(array(&cases).iter().map(|case| case["json"].clone()))] {
        let records = written.iter().zip(array(&cases)).enumerate().map(|(index, (data, case))| {
            json!({"value": {"subject": subject(index), "message": case["message"], "data": data}})
        });
        records.collect::<Vec<_>>().chunks(values).for_each(|some| drop(produce(&weir, topic, some.into())));
        let all = consumed(topic);
        let datums = all[all.len() - written.len()..].iter().map(|record| {
            BASE64_STANDARD.encode(&BASE64_STANDARD.decode(text(&record["value"])).unwrap()[5..]).into()
        });
        require("are_written_rightly", "datums", &Vec::from_iter(datums));
    }
}

#[test]
fn java_agrees_on_random_avro() {
    agree("AVRO", 80, 6);
}

#[test]
fn protoc_agrees_on_random_protobuf() {
    agree("PROTOBUF", 20, 18);
}
