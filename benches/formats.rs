//! The same million records as JSON, Avro and Protobuf, searched side by side.

use std::time::Instant;

use serde_json::{Value, json};
use weir_benches::orders::{NEEDLE, fill, varint};
use weir_benches::{Timings, outcome, table};
use weir_tests::{Http, Kafka, Rig, Weir};

const RECORDS: usize = 1_000_000;
const ROUNDS: usize = 7;
const STATUSES: [&str; 4] = ["paid", "open", "sent", "void"];
const AVRO: &str = r#"{"type": "record", "name": "Order", "fields": [
    {"name": "id", "type": "long"}, {"name": "email", "type": "string"},
    {"name": "status", "type": {"type": "enum", "name": "Status", "symbols": ["paid", "open", "sent", "void"]}},
    {"name": "items", "type": {"type": "array", "items": {"type": "record", "name": "Item", "fields": [
        {"name": "sku", "type": "string"}, {"name": "quantity", "type": "int"}, {"name": "price", "type": "long"}]}}},
    {"name": "note", "type": ["null", "string"]}, {"name": "reference", "type": "string"}, {"name": "total", "type": "double"}]}"#;
const PROTOBUF: &str = r#"syntax = "proto3";
    message Order {
        int64 id = 1; string email = 2; Status status = 3; repeated Item items = 4;
        string note = 5; string reference = 6; double total = 7;
    }
    message Item { string sku = 1; int32 quantity = 2; int64 price = 3; }
    enum Status { paid = 0; open = 1; sent = 2; void = 3; }"#;
/// The last has no target. A schema writes numbers in binary, so every record's numbers are worked out for it.
const SEARCHES: [(&str, &str); 4] = [
    ("Text", "contains=R-NEEDLE-4711"),
    ("A field equal to a string", "filter=value.reference==%22R-NEEDLE-4711%22"),
    ("A field above a number", "filter=value.total%3E1000000"),
    ("Text that could be a number", "contains=9999999.25"),
];

struct Order {
    id: u64,
    email: String,
    status: usize,
    items: [(String, u64, u64); 3],
    note: String,
    reference: String,
    total: f64,
}

fn orders() -> impl Iterator<Item = Order> {
    const WORDS: [&str; 8] = ["leave", "parcel", "at", "the", "door", "ring", "twice", "fragile"];
    let mut random = fastrand::Rng::with_seed(4711);
    (1..=RECORDS).map(move |id| Order {
        id: id as u64,
        email: format!("customer{}@example.org", random.u32(..500_000)),
        status: random.usize(..STATUSES.len()),
        items: [(); 3].map(|()| {
            (format!("SKU-{:05}", random.u32(..20_000)), random.u64(1..9), random.u64(100..30_000))
        }),
        note: [(); 31].map(|()| WORDS[random.usize(..WORDS.len())]).join(" "),
        reference: if id == RECORDS {
            NEEDLE.to_owned()
        } else {
            format!("R-{:011}", random.u64(..100_000_000_000))
        },
        total: if id == RECORDS { 9_999_999.25 } else { f64::from(random.u32(100..10_000_000)) / 100.0 },
    })
}

fn as_json(Order { id, email, status, items, note, reference, total }: Order) -> Vec<u8> {
    let items = items
        .map(|(sku, quantity, price)| format!(r#"{{"sku":"{sku}","quantity":{quantity},"price":{price}}}"#))
        .join(",");
    let status = STATUSES[status];
    format!(r#"{{"id":{id},"email":"{email}","status":"{status}","items":[{items}],"note":"{note}","reference":"{reference}","total":{total}}}"#).into()
}

fn as_avro(Order { id, email, status, items, note, reference, total }: Order) -> Vec<u8> {
    let long = |number: u64| varint(2 * number);
    let text = |text: String| [long(text.len() as u64), text.into()].concat();
    let items =
        items.map(|(sku, quantity, price)| [text(sku), long(quantity), long(price)].concat()).concat();
    let fields = [
        long(id),
        text(email),
        long(status as u64),
        long(3),
        items,
        long(0),
        long(1),
        text(note),
        text(reference),
    ];
    [vec![0, 0, 0, 0, 1], fields.concat(), total.to_le_bytes().into()].concat()
}

fn as_protobuf(Order { id, email, status, items, note, reference, total }: Order) -> Vec<u8> {
    let number = |field: u8, number| {
        if number == 0 { Vec::new() } else { [vec![field << 3], varint(number)].concat() }
    };
    let bytes =
        |field: u8, bytes: Vec<u8>| [vec![field << 3 | 2], varint(bytes.len() as u64), bytes].concat();
    let item = |(sku, quantity, price): (String, _, _)| {
        bytes(4, [bytes(1, sku.into()), number(2, quantity), number(3, price)].concat())
    };
    let fields = [
        number(1, id),
        bytes(2, email.into()),
        number(3, status as u64),
        items.map(item).concat(),
        bytes(5, note.into()),
        bytes(6, reference.into()),
    ];
    [vec![0, 0, 0, 0, 2, 0], fields.concat(), vec![7 << 3 | 1], total.to_le_bytes().into()].concat()
}

/// Gives the bytes of a value.
fn seed(kafka: &Kafka, topic: &str, encode: fn(Order) -> Vec<u8>) -> usize {
    fill(kafka, topic, "lz4", orders().map(|order| (order.id as usize, encode(order)))) / RECORDS
}

fn search(caller: &Http, topic: &str, query: &str) {
    let stream = caller.get(&format!("/api/v1/clusters/default/topics/{topic}/record-stream?{query}")).text();
    let end: Value = serde_json::from_str(stream.lines().last().unwrap()).unwrap();
    assert!(end["type"] == "end" && end["next_cursor"].is_null() && stream.contains(NEEDLE), "{end}");
    assert_eq!([&end["scan"]["records"], &end["scan"]["matches"]], [RECORDS, 1]);
}

fn main() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--optimised"]);
    let registry = Rig::start(&["registry"]);
    let folder = tempfile::tempdir().unwrap();
    for (id, kind, schema) in [(1, "AVRO", AVRO), (2, "PROTOBUF", PROTOBUF)] {
        assert_eq!(registry.ask("register", json!({"subject": kind, "kind": kind, "schema": schema})), id);
    }
    let bytes = seed(&kafka, "json", as_json);
    seed(&kafka, "avro", as_avro);
    seed(&kafka, "protobuf", as_protobuf);
    let cluster = json!({
        "name": "default", "bootstrap": kafka.bootstrap, "schema_registry": {"url": registry.ready["url"]},
        "records": {"masks": [{"topics": "json", "fields": ["value.email"]}]},
    });
    let config = folder.path().join("weir.yaml");
    std::fs::write(&config, json!({"clusters": [cluster]}).to_string()).unwrap();
    let weir = Weir::start(&["--config", config.to_str().unwrap()]).sampled();
    let masked = weir.user_with("reader", &[("record:read", "json")]);
    assert!(!masked.get("/api/v1/clusters/default/topics/json/records").text().contains("@example.org"));

    let contenders = [
        ("JSON", &weir.admin, "json"),
        ("Masked JSON", &masked, "json"),
        ("Avro", &weir.admin, "avro"),
        ("Protobuf", &weir.admin, "protobuf"),
    ];
    // They take turns, so that a slow spell of the machine falls on them all. The first round warms up.
    let rounds = Vec::from_iter((0..=ROUNDS).map(|_| {
        contenders.map(|(_, caller, topic)| {
            SEARCHES.map(|(_, query)| {
                let began = Instant::now();
                search(caller, topic, query);
                began.elapsed()
            })
        })
    }));
    let median = |who: usize, what: usize| {
        Timings::from_iter(rounds[1..].iter().map(|round| round[who][what])).percentile(50)
    };
    let title =
        format!("{RECORDS} lz4 records, of {bytes} bytes as JSON: ms, and times a text search of the JSON");
    table(&title, &[&["Format"][..], &SEARCHES.map(|(name, _)| name), &["Within 2 times"]].concat());
    for (who, (name, ..)) in contenders.iter().enumerate() {
        let ratios = [0, 1, 2, 3].map(|what| (median(who, what), median(who, what) / median(0, 0)));
        let cells = ratios.map(|(ms, ratio)| format!("{ms:.0}, {ratio:.2}")).join(" | ");
        println!("| {name} | {cells} | {} |", outcome(ratios[..3].iter().all(|(_, ratio)| *ratio <= 2.0)));
    }
}
