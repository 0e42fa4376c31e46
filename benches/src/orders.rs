//! Orders of about 500 bytes as JSON, and the same in Avro.

use std::io::{BufWriter, Write};
use std::process::Stdio;

use serde_json::json;
use weir_tests::Kafka;

pub const PARTITIONS: u32 = 12;
pub const NEEDLE: &str = "R-NEEDLE-4711";
/// Settings under which kcat reads as fast as it can.
pub const LARGE_QUEUES: &str =
    "-X queued.min.messages=1000000 -X queued.max.messages.kbytes=1000000 -X fetch.wait.max.ms=10";
/// [`Order::as_avro`] takes it to have the id 1.
pub const AVRO_SCHEMA: &str = r#"{"type": "record", "name": "Order", "fields": [
    {"name": "order_id", "type": "long"}, {"name": "trace", "type": "string"}, {"name": "status", "type": "string"},
    {"name": "customer", "type": {"type": "record", "name": "Customer", "fields": [
        {"name": "id", "type": "long"}, {"name": "email", "type": "string"}, {"name": "city", "type": "string"}]}},
    {"name": "items", "type": {"type": "array", "items": {"type": "record", "name": "Item", "fields": [
        {"name": "sku", "type": "string"}, {"name": "quantity", "type": "int"}, {"name": "price", "type": "long"}]}}},
    {"name": "note", "type": "string"},
    {"name": "payment", "type": {"type": "record", "name": "Payment", "fields": [
        {"name": "method", "type": "string"}, {"name": "reference", "type": "string"}, {"name": "currency", "type": "string"}]}},
    {"name": "total", "type": "long"}]}"#;
const LARGEST_TOTAL: u32 = 9_999_999;

pub struct Order {
    id: usize,
    reference: String,
    pub total: u32,
    /// Each is a SKU's number, a quantity and a price.
    items: [(u32, u8, u32); 3],
    note: String,
    customer: u32,
    city: &'static str,
    trace: u128,
    pub status: &'static str,
}

/// They are the same each time, and only the last has the needle.
pub fn orders(count: usize) -> impl Iterator<Item = Order> {
    const WORDS: [&str; 8] = ["leave", "parcel", "at", "the", "door", "ring", "twice", "fragile"];
    const CITIES: [&str; 5] = ["Lisbon", "Leeds", "Lyon", "Leipzig", "Lund"];
    let mut random = fastrand::Rng::with_seed(4711);
    (1..=count).map(move |id| {
        let (reference, total) = match id == count {
            true => (NEEDLE.to_owned(), LARGEST_TOTAL),
            false => (format!("R-{:011}", random.u64(..100_000_000_000)), random.u32(100..100_000)),
        };
        Order {
            id,
            reference,
            total,
            items: [(); 3].map(|()| (random.u32(..20_000), random.u8(1..9), random.u32(100..30_000))),
            note: [(); 18].map(|()| WORDS[random.usize(..WORDS.len())]).join(" "),
            customer: random.u32(..500_000),
            city: CITIES[random.usize(..CITIES.len())],
            trace: random.u128(..),
            status: ["paid", "open", "sent", "void"][random.usize(..4)],
        }
    })
}

pub fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

impl Order {
    pub fn as_json(&self) -> Vec<u8> {
        let Self { id, reference, total, items, note, customer, city, trace, status } = self;
        let items = items
            .map(|(sku, quantity, price)| {
                format!(r#"{{"sku":"SKU-{sku:05}","quantity":{quantity},"price":{price}}}"#)
            })
            .join(",");
        format!(
            r#"{{"order_id":{id},"trace":"{trace:032x}","status":"{status}","customer":{{"id":{customer},"email":"customer{customer}@example.org","city":"{city}"}},"items":[{items}],"note":"{note}","payment":{{"method":"card","reference":"{reference}","currency":"EUR"}},"total":{total}}}"#
        )
        .into()
    }

    pub fn as_avro(&self) -> Vec<u8> {
        let Self { id, reference, total, items, note, customer, city, trace, status } = self;
        let long = |number: u32| varint(2 * u64::from(number));
        let text = |text: &str| [long(text.len() as u32), text.into()].concat();
        let items = items.map(|(sku, quantity, price)| {
            [text(&format!("SKU-{sku:05}")), long(quantity.into()), long(price)].concat()
        });
        [
            [vec![0, 0, 0, 0, 1], long(*id as u32), text(&format!("{trace:032x}")), text(status)].concat(),
            [long(*customer), text(&format!("customer{customer}@example.org")), text(city)].concat(),
            [long(3), items.concat(), long(0), text(note)].concat(),
            [text("card"), text(reference), text("EUR"), long(*total)].concat(),
        ]
        .concat()
    }
}

/// Fills a new topic with these values, each under the key of its order's id. Gives the bytes of the values.
pub fn fill(
    kafka: &Kafka,
    topic: &str,
    codec: &str,
    values: impl Iterator<Item = (usize, Vec<u8>)>,
) -> usize {
    kafka.create_topic(topic, PARTITIONS, json!({}));
    let mut kcat = kafka.kcat(&[
        "-P",
        "-t",
        topic,
        "-z",
        codec,
        "-K",
        "<the-value>",
        "-D",
        "<the-end>",
        "-X",
        "linger.ms=100",
    ]);
    let mut kcat = kcat.stdin(Stdio::piped()).spawn().unwrap();
    let mut input = BufWriter::with_capacity(1 << 20, kcat.stdin.take().unwrap());
    let (mut count, mut bytes) = (0, 0);
    for (id, value) in values {
        write!(input, "order-{id}<the-value>").unwrap();
        input.write_all(&[&value[..], b"<the-end>"].concat()).unwrap();
        count += 1;
        bytes += value.len();
    }
    drop(input.into_inner().unwrap());
    assert!(kcat.wait().unwrap().success());
    assert_eq!(kafka.watermarks(topic, "end").iter().sum::<i64>(), count);
    bytes
}

pub fn encoded(count: usize, encode: fn(&Order) -> Vec<u8>) -> impl Iterator<Item = (usize, Vec<u8>)> {
    orders(count).map(move |order| (order.id, encode(&order)))
}

/// Fills a topic that is named after its codec with JSON. Gives the bytes of its values.
pub fn seed(kafka: &Kafka, codec: &str, count: usize) -> usize {
    fill(kafka, codec, codec, encoded(count, Order::as_json))
}
