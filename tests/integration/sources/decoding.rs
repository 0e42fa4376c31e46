//! What a row shows is what it is found and counted by.

use serde_json::{Value, json};
use weir_tests::{Weir, eventually};

use super::{Site, has, places};
use crate::records::filter;
use crate::records::schemas::{Registry, binary, escaped, framed, set};
use crate::{KAFKA, assert_mentions, exact, said};

super::on_both_stores!(rows_are_decoded_once_their_schema_can_be_had, rows_are_decoded_again_in_a_new_format);

const PAYMENT: &str =
    r#"{"type": "record", "name": "Payment", "fields": [{"name": "status", "type": "string"}]}"#;
const KEY: &str = r#"{"type": "record", "name": "Key", "fields": [{"name": "id", "type": "long"}]}"#;

fn facets(weir: &Weir, name: &str, query: &str) -> Value {
    weir.json(&format!("/sources/{name}/facets?{query}"))
}

fn rows_are_decoded_once_their_schema_can_be_had(site: &Site) {
    let registry = Registry::start();
    let name = &site.name("undecoded");
    let id = registry.topic(name, "AVRO", PAYMENT, &[]);
    let key = registry.register("key", "AVRO", KEY, &[]);
    let payment = |number: u8, id, status: &[u8]| json!({"key": framed(key, &[2 * number]), "value": framed(id, status)});
    KAFKA.produce(
        name,
        json!([payment(7, id, b"\x08paid"), payment(8, id, b"\x08open"), {"value": r#"{"status":"paid"}"#}]),
    );
    let weir = site.start();
    let paid = filter(r#"value.status == "paid""#);
    site.define(&weir, name, json!({}));
    has(&weir, name, "rows", 3);
    let counted = eventually(|| facets(&weir, name, &paid), |counted| counted["unjudged"] == 2);
    assert_eq!(
        (&counted["matches"]["value"], &counted["matches"]["quality"]),
        (&json!(1), &json!("estimate"))
    );
    assert_mentions(
        said(&weir.json(&format!("/sources/{name}/records?{paid}"))["notices"], "rows_unjudged"),
        &["2 rows"],
    );
    assert_eq!(places(&weir, name, &filter("!has(value.status)")), []);
    assert_eq!(facets(&weir, name, "")["matches"], exact(3));
    drop(weir);

    let cluster =
        json!({"name": "default", "bootstrap": KAFKA.bootstrap, "schema_registry": {"url": registry.url()}});
    let file = site.dir.path().join("weir.yaml");
    std::fs::write(&file, format!("{}\nclusters: [{cluster}]", std::fs::read_to_string(&file).unwrap()))
        .unwrap();
    let weir = Weir::start(&["--config", file.to_str().unwrap()]);
    let is_whole =
        |count: i64| eventually(|| facets(&weir, name, &paid), |counted| counted["matches"] == exact(count));
    is_whole(2);
    for (key, offsets) in [("7", vec![(0, 0)]), (r#"{"id": 8}"#, vec![(0, 1)]), ("9", vec![])] {
        assert_eq!(places(&weir, name, &format!("key={}", escaped(key))), offsets, "{key}");
    }
    let quoted = weir.json(&format!("/sources/{name}/records?max_offset=1&{}", filter(r#"key.id == "7""#)));
    assert_mentions(said(&quoted["notices"], "filter_unevaluable"), &["key.id is a number"]);

    registry.0.ask("fail", json!({"how": "error"}));
    let newer =
        registry.register(&format!("{name}-value"), "AVRO", &PAYMENT.replace("Payment", "Newer"), &[]);
    KAFKA.produce(name, json!([payment(9, newer, b"\x08paid")]));
    eventually(|| facets(&weir, name, &paid), |counted| counted["unjudged"] == 1);
    registry.0.ask("fail", json!({}));
    assert_eq!(is_whole(3)["unjudged"], 0);
    assert_eq!(places(&weir, name, &paid).len(), 3);
    assert_eq!(weir.json(&format!("/sources/{name}"))["rows"], 4);
}

fn rows_are_decoded_again_in_a_new_format(site: &Site) {
    let name = &site.name("reformatted");
    KAFKA.create_topic(name, 1, json!({}));
    let reading =
        |sensor: i64| json!([{"key": binary(sensor.to_be_bytes()), "value": binary(21.5f64.to_be_bytes())}]);
    KAFKA.produce(name, reading(20_000_000));
    let weir = site.start();
    site.define(&weir, name, json!({}));
    has(&weir, name, "rows", 1);
    KAFKA.produce(name, reading(7));
    let finds = |condition, count| {
        eventually(
            || facets(&weir, name, &filter(condition))["matches"].take(),
            |matches| *matches == exact(count),
        )
    };
    finds("key > 0", 2);
    finds("value == 21.5", 0);
    set(&weir, json!({"formats": [{"topics": name, "value_format": "double"}]}));
    finds("value == 21.5", 2);
    assert_eq!(places(&weir, name, &filter("value == 21.5")).len(), 2);

    // The first key looks as if it named a schema, and what it decoded to before no longer holds.
    set(&weir, json!({"formats": [{"topics": name, "key_format": "registry"}]}));
    eventually(
        || facets(&weir, name, &filter("key > 0")),
        |counted| counted["unjudged"] == 1 && counted["matches"]["value"] == 0,
    );
}
