//! Decoding and encoding, checked by Confluent's own serializers.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;
use weir_tests::{Answer, Rig, Weir, eventually};

use crate::{KAFKA, array, assert_mentions, each};

pub(crate) const CUSTOMER_AVRO: &str = r#"{"type": "record", "name": "Customer", "namespace": "shop", "fields": [
    {"name": "name", "type": "string"}]}"#;
pub(crate) const ORDER_AVRO: &str = r#"{"type": "record", "name": "Order", "namespace": "shop", "fields": [
    {"name": "id", "type": "long"},
    {"name": "customer", "type": "shop.Customer"},
    {"name": "total", "type": {"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2}},
    {"name": "due", "type": {"type": "int", "logicalType": "date"}},
    {"name": "at", "type": ["null", {"type": "long", "logicalType": "timestamp-millis"}], "default": null},
    {"name": "tags", "type": {"type": "map", "values": "int"}, "default": {}}]}"#;
pub(crate) const CUSTOMER_PROTO: &str =
    r#"syntax = "proto3"; package shop; message Customer { string name = 1; }"#;
const ORDER_PROTO: &str = r#"syntax = "proto3"; package shop;
    import "shop/customer.proto"; import "google/protobuf/timestamp.proto";
    import "google/type/date.proto"; import "confluent/type/decimal.proto";
    message Ping { int32 count = 1; }
    message Events {
        map<string, int32> counts = 1;
        message Other { bool flag = 1; }
        message Order {
            enum State { NEW = 0; PAID = 1; }
            int64 order_id = 1; Customer customer = 2; State state = 3; google.protobuf.Timestamp at = 4;
            confluent.type.Decimal total = 5; google.type.Date due = 6;
        }
    }"#;

pub(crate) struct Registry(pub Rig);

impl Registry {
    pub(crate) fn start() -> Self {
        Self(Rig::start(&["registry"]))
    }

    pub(crate) fn url(&self) -> &str {
        self.0.ready["url"].as_str().unwrap()
    }

    /// Each name that it `uses` is the first version of a subject of that name.
    pub(crate) fn register(&self, subject: &str, kind: &str, schema: &str, uses: &[&str]) -> i64 {
        let references = uses.iter().map(|name| json!({"name": name, "subject": name, "version": 1}));
        let fields = json!({"subject": subject, "kind": kind, "schema": schema, "references": Value::from_iter(references)});
        self.0.ask("register", fields).as_i64().unwrap()
    }

    /// Creates the topic, and registers its values' schema.
    pub(crate) fn topic(&self, topic: &str, kind: &str, schema: &str, uses: &[&str]) -> i64 {
        KAFKA.create_topic(topic, 1, json!({}));
        self.register(&format!("{topic}-value"), kind, schema, uses)
    }

    pub(crate) fn avro_topic(&self, topic: &str) -> i64 {
        self.register("shop.Customer", "AVRO", CUSTOMER_AVRO, &[]);
        self.topic(topic, "AVRO", ORDER_AVRO, &["shop.Customer"])
    }

    pub(crate) fn produce(&self, topic: &str, message: Option<&str>, values: Value) {
        let fields = json!({"registry": self.url(), "topic": topic, "message": message, "values": values});
        KAFKA.witness.ask("produce_with_schema", fields);
    }

    pub(crate) fn consume(&self, topic: &str, message: Option<&str>) -> Value {
        KAFKA
            .witness
            .ask("consume_with_schema", json!({"registry": self.url(), "topic": topic, "message": message}))
    }

    /// What it was asked since the last call.
    pub(crate) fn requests(&self) -> Value {
        self.0.ask("requests", json!({}))
    }

    pub(crate) fn weir(&self) -> Weir {
        weir_with(json!({"schema_registry": {"url": self.url()}}))
    }
}

/// `cluster` has more keys for the cluster in its weir.yaml.
pub(crate) fn weir_with(cluster: Value) -> Weir {
    weir_sampling_every("1h", cluster)
}

pub(crate) fn weir_sampling_every(interval: &str, mut cluster: Value) -> Weir {
    cluster["name"] = "default".into();
    cluster["bootstrap"] = KAFKA.bootstrap.clone().into();
    let folder = TempDir::new().unwrap();
    let settings = json!({"clusters": [cluster], "sample_interval": interval, "live_deadline": "20s"});
    let file = folder.path().join("weir.yaml");
    std::fs::write(&file, settings.to_string()).unwrap();
    Weir::start(&["--config", file.to_str().unwrap()]).sampled()
}

pub(crate) fn put(weir: &Weir, path: &str, body: &Value) -> Answer {
    let client = weir.admin.with("Content-Type", "application/json");
    client.send("PUT", &format!("/api/v1/clusters/default{path}"), &body.to_string())
}

#[track_caller]
pub(crate) fn set(weir: &Weir, settings: Value) {
    let answer = put(weir, "/record-settings", &settings);
    assert_eq!(answer.status, 200, "{answer:?}");
}

pub(crate) fn escaped(text: &str) -> String {
    text.bytes().map(|byte| format!("%{byte:02X}")).collect()
}

pub(crate) fn binary(bytes: impl AsRef<[u8]>) -> Value {
    json!({"base64": BASE64_STANDARD.encode(bytes)})
}

pub(crate) fn framed(id: i64, datum: &[u8]) -> Value {
    binary([&id.to_be_bytes()[3..], datum].concat())
}

pub(crate) fn order(id: i64, name: &str, total: &str) -> Value {
    json!({
        "id": id, "customer": {"name": name}, "total": {"$decimal": total}, "due": {"$date": "2026-01-31"},
        "at": {"$timestamp": "2026-01-30T10:00:00.250+00:00"}, "tags": {"b": 2, "a": 1},
    })
}

/// The `decoded` of each record's key or value.
#[track_caller]
pub(crate) fn decoded(weir: &Weir, topic: &str, part: &str, query: &str) -> Vec<Value> {
    let records = weir.items(&format!("/topics/{topic}/records?{query}"));
    records.iter().map(|record| record[part]["decoded"].clone()).collect()
}

/// A page does not wait long for a schema, and on a busy machine the registry is slow.
#[track_caller]
pub(crate) fn values(weir: &Weir, topic: &str) -> Vec<Value> {
    eventually(
        || decoded(weir, topic, "value", ""),
        |values| !json!(values).to_string().contains("this schema yet"),
    )
}

#[track_caller]
pub(crate) fn found(weir: &Weir, topic: &str, criterion: &str, text: &str) -> Value {
    each(&weir.items(&format!("/topics/{topic}/records?{criterion}={}", escaped(text))), "offset")
}

pub(crate) fn write(weir: &Weir, topic: &str, value: Value) -> Answer {
    weir.post(&format!("/topics/{topic}/records"), json!({"records": [{"value": value}]}))
}

#[test]
fn avro_is_shown_searched_and_written_with_its_references_and_logical_types() {
    let registry = Registry::start();
    let topic = "schemas-avro";
    let id = registry.avro_topic(topic);
    let orders = [
        order(9_007_199_254_740_993, "Zoë", "-12345678901234567890.10"),
        order(9_007_199_254_740_992, "Ada", "7.50"),
    ];
    registry.produce(topic, None, json!(orders));
    let weir = registry.weir();

    let shown = r#"{"id":9007199254740993,"customer":{"name":"Zoë"},"total":-12345678901234567890.10,"due":"2026-01-31","at":"2026-01-30T10:00:00.250Z","tags":{"a":1,"b":2}}"#;
    assert_eq!(
        values(&weir, topic)[0],
        json!({"format": "registry", "json": shown, "truncated": false, "schema_id": id, "schema_type": "avro", "error": null})
    );
    for (criterion, text, offsets) in [
        ("filter", "value.id == 9007199254740993", json!([0])),
        ("filter", r#"value.customer.name == "Ada""#, json!([1])),
        ("filter", r#"value.due == "2026-01-31""#, json!([0, 1])),
        ("filter", "value.total > 7", json!([1])),
        ("contains", "Zoë", json!([0])),
        ("contains", "9007199254740993", json!([0])),
        ("contains", "7.50", json!([1])),
    ] {
        assert_eq!(found(&weir, topic, criterion, text), offsets, "{text}");
    }
    let record =
        weir.json(&format!("/topics/{topic}/partitions/0/records/1?fields=value.total,value.customer.name"));
    assert_eq!(record["fields"], json!({"value.total": "7.50", "value.customer.name": "\"Ada\""}));

    let subject = format!("{topic}-value");
    let misfit = write(&weir, topic, json!({"subject": subject, "data": shown.replace("90.10", "90.105")}));
    assert_mentions(misfit.problem(400, "invalid_request"), &["records[0].value", "total"]);
    assert_mentions(
        write(&weir, topic, json!({"subject": "nobody", "data": "1"})).problem(400, "invalid_request"),
        &["nobody"],
    );
    assert_eq!(write(&weir, topic, json!({"subject": subject, "data": shown})).status, 200);
    let read = registry.consume(topic, None);
    assert_eq!((array(&read).len(), &read[2]), (3, &read[0]));
    assert_eq!(read[2]["total"], "-12345678901234567890.10");
}

#[test]
fn protobuf_is_shown_searched_and_written_as_the_message_that_its_indexes_name() {
    let registry = Registry::start();
    let topic = "schemas-protobuf";
    let nested = "shop.Events.Order";
    registry.register("shop/customer.proto", "PROTOBUF", CUSTOMER_PROTO, &[]);
    registry.topic(topic, "PROTOBUF", ORDER_PROTO, &["shop/customer.proto"]);
    let order = json!({
        "order_id": "9007199254740993", "customer": {"name": "Zoë"}, "state": "PAID", "at": "2026-01-30T10:00:00.250Z",
        "total": {"value": BASE64_STANDARD.encode((-1250i16).to_be_bytes()), "scale": 2},
        "due": {"year": 2026, "month": 1, "day": 31},
    });
    registry.produce(topic, Some(nested), json!([order]));
    let weir = registry.weir();
    let shown = r#"{"order_id":9007199254740993,"customer":{"name":"Zoë"},"state":"PAID","at":"2026-01-30T10:00:00.250Z","total":-12.50,"due":"2026-01-31"}"#;
    assert_eq!(each(&values(&weir, topic), "json"), json!([shown]));

    let subject = format!("{topic}-value");
    let misfit = write(&weir, topic, json!({"subject": subject, "data": shown}));
    assert_mentions(misfit.problem(400, "invalid_request"), &["order_id"]);
    for data in [shown, &order.to_string()] {
        let answer = write(&weir, topic, json!({"subject": subject, "message": nested, "data": data}));
        assert_eq!(answer.status, 200, "{answer:?}");
    }
    assert_eq!(registry.consume(topic, Some(nested)), json!([order, order, order]));
    let written = KAFKA.witness.ask("consume", json!({"topic": topic}));
    let [by_python, by_weir] =
        [0, 1].map(|index| BASE64_STANDARD.decode(crate::text(&written[index]["value"])).unwrap());
    // Python's serializer counts a map among the nested messages, and Java's does not.
    assert_eq!(
        (&by_python[5..8], &by_weir[5..8], &by_weir[8..]),
        (&[4, 2, 4][..], &[4, 2, 2][..], &by_python[8..])
    );

    registry.produce(topic, Some("shop.Ping"), json!([{"count": 3}, {}]));
    registry.produce(topic, Some("shop.Events"), json!([{"counts": {"a": 1}}]));
    assert_eq!(
        each(&values(&weir, topic)[3..], "json"),
        json!([r#"{"count":3}"#, r#"{"count":0}"#, r#"{"counts":{"a":1}}"#])
    );
    assert_eq!(
        found(&weir, topic, "filter", r#"value.state == "PAID" && value.total < 0"#),
        json!([0, 1, 2])
    );
}

#[test]
fn protobuf_that_its_serializer_registered_in_compiled_form_is_read() {
    let registry = Registry::start();
    let topic = "schemas-compiled";
    KAFKA.create_topic(topic, 1, json!({}));
    let proto = r#"syntax = "proto3"; import "google/protobuf/timestamp.proto"; import "google/type/money.proto";
        message Sale { google.protobuf.Timestamp at = 1; google.type.Money price = 2; optional string note = 3; }"#;
    let sales = json!([{"at": "2026-01-30T10:00:00Z", "price": {"currency_code": "EUR", "units": 3}}]);
    KAFKA.witness.ask("produce_with_schema", json!({"registry": registry.url(), "topic": topic, "message": "Sale", "proto": proto, "values": sales}));
    let value = values(&registry.weir(), topic).remove(0);
    assert_eq!(
        value["json"], r#"{"at":"2026-01-30T10:00:00Z","price":{"currency_code":"EUR","units":3,"nanos":0}}"#,
        "{value}"
    );
}

#[test]
fn json_is_read_and_is_checked_against_its_schema_before_it_is_written() {
    let registry = Registry::start();
    let topic = "schemas-json";
    let customer =
        json!({"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}});
    let schema =
        json!({"title": "Order", "type": "object", "properties": {"customer": {"$ref": "customer.json"}}});
    registry.register("customer.json", "JSON", &customer.to_string(), &[]);
    registry.topic(topic, "JSON", &schema.to_string(), &["customer.json"]);
    let [first, second] = ["Zoë", "Ada"].map(|name| json!({"customer": {"name": name}}));
    registry.produce(topic, None, json!([first]));
    let weir = registry.weir();
    let subject = format!("{topic}-value");

    let misfit = write(&weir, topic, json!({"subject": subject, "data": r#"{"customer":{"name":7}}"#}));
    assert_mentions(misfit.problem(400, "invalid_request"), &["/customer/name"]);
    assert_eq!(write(&weir, topic, json!({"subject": subject, "data": second.to_string()})).status, 200);
    assert_eq!(registry.consume(topic, None), json!([first, second]));
    assert_eq!(each(&values(&weir, topic), "schema_type"), json!(["json_schema", "json_schema"]));
    assert_eq!(found(&weir, topic, "filter", r#"value.customer.name == "Zoë""#), json!([0]));
}

#[test]
fn an_administrator_or_the_reader_chooses_a_format() {
    let topic = "schemas-formats";
    let id = "f81d4fae-7dec-11d0-a765-00a0c91e6bf6";
    KAFKA.create_topic(topic, 1, json!({}));
    let uuid = u128::from_str_radix(&id.replace('-', ""), 16).unwrap().to_be_bytes();
    let keys = [
        binary((-7i32).to_be_bytes()),
        binary(1_767_225_600_000i64.to_be_bytes()),
        binary(uuid),
        json!("abcd"),
    ];
    KAFKA.produce(topic, keys.iter().map(|key| json!({"key": key, "value": "{broken"})).collect());
    let weir = weir_with(json!({}));
    let keys = |query| each(&decoded(&weir, topic, "key", query), "json");
    assert_eq!(keys(""), json!([null, null, null, null]));
    assert_eq!([found(&weir, topic, "key", "-7"), found(&weir, topic, "key", id)], [json!([0]), json!([2])]);
    assert_mentions(&decoded(&weir, topic, "value", "")[0]["error"], &["not JSON"]);
    assert_eq!(decoded(&weir, topic, "value", "value_format=text")[0], Value::Null);
    let value =
        weir.json(&format!("/topics/{topic}/partitions/0/records/0?value_format=base64"))["value"].take();
    assert_eq!([&value["encoding"], &value["data"]], ["base64", "e2Jyb2tlbg=="]);

    set(
        &weir,
        json!({"formats": [{"topics": "other", "key_format": "uuid"}, {"topics": "schemas-f*", "key_format": "integer"}]}),
    );
    assert_eq!(keys(""), json!(["-7", "1767225600000", null, "1633837924"]));
    assert_eq!(found(&weir, topic, "filter", "key == 1767225600000"), json!([1]));
    assert_mentions(&decoded(&weir, topic, "key", "")[2]["error"], &["2, 4 or 8 bytes"]);
    assert_eq!(keys("key_format=uuid"), json!([null, null, format!("\"{id}\""), null]));
}

#[test]
fn keys_that_only_look_framed_stay_integers_and_do_not_flood_the_registry() {
    let registry = Registry::start();
    let topic = "schemas-long-keys";
    let id = registry.topic(topic, "AVRO", r#""string""#, &[]);
    let keys: Vec<i64> = (0..45).map(|day| 1_767_225_600_000 + day * 86_400_000).collect();
    KAFKA.produce(topic, keys.iter().map(|key| json!({"key": binary(key.to_be_bytes())})).collect());
    KAFKA.produce(topic, json!([{"value": framed(id, b"\x0ahello")}]));
    let weir = registry.weir();
    let page = weir.json(&format!("/topics/{topic}/records?filter=true"));
    let shown = array(&page["items"]).iter().filter_map(|record| record["key"]["decoded"]["json"].as_str());
    assert_eq!(shown.map(|key| key.parse::<i64>().unwrap()).collect::<Vec<_>>(), keys);
    assert_eq!(page["items"][45]["value"]["decoded"]["json"], "\"hello\"");
    assert!(registry.requests()["paths"].as_object().unwrap().len() < keys.len());
}

#[test]
fn uploaded_schemas_read_and_write_bare_records() {
    let topic = "schemas-uploaded";
    KAFKA.create_topic(topic, 1, json!({}));
    KAFKA.produce(
        topic,
        json!([{"key": binary(b"\x06Ada"), "value": binary(b"\x08\xe7\x24\x12\x05\x0a\x03Ada")}]),
    );
    let weir = weir_with(json!({"records": {"schemas": [{"name": "customer.avsc", "text": CUSTOMER_AVRO}]}}));
    let order = json!({"name": "order.proto", "text": ORDER_PROTO, "message": "shop.Events.Order"});
    let lacking = put(&weir, "/record-settings", &json!({"schemas": [order]}));
    assert_mentions(lacking.problem(400, "invalid_request"), &["schemas[0].text", "shop/customer.proto"]);
    let schemas = json!([order, {"name": "shop/customer.proto", "text": CUSTOMER_PROTO}]);
    set(&weir, json!({"schemas": schemas, "formats": [{"topics": topic, "value_schema": "order.proto"}]}));

    let key = r#"{"name":"Ada"}"#;
    let value = r#"{"order_id":4711,"customer":{"name":"Ada"},"state":"NEW"}"#;
    assert_eq!(decoded(&weir, topic, "key", "key_schema=customer.avsc")[0]["json"], key);
    assert_eq!(values(&weir, topic)[0]["json"], value);
    assert_eq!(found(&weir, topic, "filter", r#"value.state == "NEW""#), json!([0]));
    assert_mentions(
        &decoded(&weir, topic, "value", "value_schema=customer.avsc")[0]["error"],
        &["does not fit"],
    );
    assert_mentions(
        weir.get(&format!("/topics/{topic}/records?key_schema=none")).problem(400, "invalid_request"),
        &["key_schema"],
    );

    let record = json!({"key": {"schema": "customer.avsc", "data": key}, "value": {"schema": "order.proto", "data": value}});
    assert_eq!(weir.post(&format!("/topics/{topic}/records"), json!({"records": [record]})).status, 200);
    let written = KAFKA.witness.ask("consume", json!({"topic": topic}));
    assert_eq!([&written[1]["key"], &written[1]["value"]], [&written[0]["key"], &written[0]["value"]]);
    assert_eq!(
        each(&weir.items("/subjects"), "name"),
        json!(["customer.avsc", "order.proto", "shop/customer.proto"])
    );
    assert_eq!(weir.json("/subjects/order.proto?uploaded=true")["text"], ORDER_PROTO);
}

#[test]
fn a_record_that_does_not_decode_shows_its_bytes_and_why() {
    let registry = Registry::start();
    let topic = "schemas-undecodable";
    let name = registry.topic(topic, "AVRO", CUSTOMER_AVRO, &[]);
    let chain =
        r#"{"type": "record", "name": "Link", "fields": [{"name": "next", "type": ["null", "Link"]}]}"#;
    let chain = registry.register("chain", "AVRO", chain, &[]);
    let nulls = registry.register("nulls", "AVRO", r#"{"type": "array", "items": "null"}"#, &[]);
    let proto = registry.register("proto", "PROTOBUF", CUSTOMER_PROTO, &[]);
    let unsound = registry.register("unsound", "PROTOBUF", "message {", &[]);
    let cases = [
        (framed(name, b"\x06\xff"), "does not fit"),
        (framed(name, b"\x02a\xff\xff"), "left over"),
        (framed(chain, &[[2; 3000].as_slice(), b"\xff"].concat()), "nested more than"),
        (framed(nulls, b"\xfe\xff\xff\xff\x0f\x00"), "more than 1 MiB"),
        (framed(proto, b"\x02\x08\xff\xff"), "names a message"),
        (framed(unsound, b"\x00\xff"), "not valid Protobuf"),
        (framed(999, b"\xff"), "has no schema 999"),
    ];
    KAFKA.produce(topic, cases.iter().map(|(value, _)| json!({"value": value})).collect());
    let weir = registry.weir();
    values(&weir, topic);
    let records = weir.items(&format!("/topics/{topic}/records"));
    assert_eq!(records.len(), cases.len());
    for (record, (bytes, reason)) in records.iter().zip(&cases) {
        assert_eq!(record["value"]["data"], bytes["base64"]);
        assert_mentions(&record["value"]["decoded"]["error"], &[reason]);
    }
    let page = weir.json(&format!("/topics/{topic}/records?filter=value.name%3E%22%22"));
    assert_eq!((&page["items"], &page["scan"]["unevaluable"]["value"]), (&json!([]), &json!(cases.len())));
    let asked = registry.requests()["paths"].take();
    assert_eq!([&asked[format!("/schemas/ids/{name}")], &asked["/schemas/ids/999"]], [1, 1], "{asked}");
}
