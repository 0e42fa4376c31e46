//! JSON orders of about 500 bytes.

use std::io::{BufWriter, Write};
use std::process::Stdio;

use serde_json::json;
use weir_tests::Kafka;

pub const PARTITIONS: u32 = 12;
pub const NEEDLE: &str = "R-NEEDLE-4711";
const LARGEST_TOTAL: u32 = 9_999_999;

/// Fills a topic that is named after its codec, with the one match last. Gives the bytes of its values.
pub fn seed(kafka: &Kafka, codec: &str, count: usize) -> usize {
    const WORDS: [&str; 8] = ["leave", "parcel", "at", "the", "door", "ring", "twice", "fragile"];
    const CITIES: [&str; 5] = ["Lisbon", "Leeds", "Lyon", "Leipzig", "Lund"];
    kafka.create_topic(codec, PARTITIONS, json!({}));
    let mut kcat = kafka.kcat(&["-P", "-t", codec, "-z", codec, "-K", "\t", "-X", "linger.ms=100"]);
    let mut kcat = kcat.stdin(Stdio::piped()).spawn().unwrap();
    let mut input = BufWriter::with_capacity(1 << 20, kcat.stdin.take().unwrap());
    let mut random = fastrand::Rng::with_seed(4711);
    let mut bytes = 0;
    for order in 1..=count {
        let (reference, total) = match order == count {
            true => (NEEDLE.to_owned(), LARGEST_TOTAL),
            false => (format!("R-{:011}", random.u64(..100_000_000_000)), random.u32(100..100_000)),
        };
        let items = [(); 3].map(|()| {
            format!(
                r#"{{"sku":"SKU-{:05}","quantity":{},"price":{}}}"#,
                random.u32(..20_000),
                random.u8(1..9),
                random.u32(100..30_000)
            )
        });
        let items = items.join(",");
        let note = [(); 18].map(|()| WORDS[random.usize(..WORDS.len())]).join(" ");
        let customer = random.u32(..500_000);
        let city = CITIES[random.usize(..CITIES.len())];
        let trace = random.u128(..);
        let status = ["paid", "open", "sent", "void"][random.usize(..4)];
        let value = format!(
            r#"{{"order_id":{order},"trace":"{trace:032x}","status":"{status}","customer":{{"id":{customer},"email":"customer{customer}@example.org","city":"{city}"}},"items":[{items}],"note":"{note}","payment":{{"method":"card","reference":"{reference}","currency":"EUR"}},"total":{total}}}"#
        );
        bytes += value.len();
        writeln!(input, "order-{order}\t{value}").unwrap();
    }
    drop(input.into_inner().unwrap());
    assert!(kcat.wait().unwrap().success());
    assert_eq!(kafka.watermarks(codec, "end").iter().sum::<i64>(), count as i64);
    bytes
}
