use std::collections::HashMap;
use std::sync::Arc;

use weir_formats::decoding::RecordDecoder;
use weir_formats::schemas::Codec;
use weir_model::Quality;
use weir_model::counts::{CountQuery, CountedGroup};
use weir_model::decoding::SchemaType;
use weir_protocol::{Outgoing, Record};

use super::ranking::Ranking;
use super::tally::{LIMITS, Tally, TallyLimits};
use super::{Picker, Picks, Question};

fn picker(by: &str, measures: &str) -> Arc<Picker> {
    let query = CountQuery { by: Some(by.into()), measures: Some(measures.into()), ..CountQuery::default() };
    Arc::new(Picker::new(Question::parse(&query).unwrap()))
}

fn pick(picker: &Picker, decoder: &RecordDecoder, value: &[u8]) -> Result<Picks, String> {
    let record = Record::at(
        0,
        Outgoing { timestamp: 0, key: None, value: Some(value.to_vec().into()), headers: Vec::new() },
    );
    let mut picks = Picks::default();
    picker.pick(decoder, 0, &record.view(), &mut picks).map(|()| picks)
}

fn ranked(
    picker: Arc<Picker>,
    limits: TallyLimits,
    decoder: &RecordDecoder,
    values: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> (Ranking, Vec<CountedGroup>) {
    let mut tally = Tally::within(picker.clone(), limits);
    for value in values {
        tally.add(pick(&picker, decoder, value.as_ref()).unwrap());
        assert!(tally.groups.len() <= limits.groups);
    }
    let ranking = Ranking::of(&mut tally, usize::MAX);
    let groups = ranking.groups.iter().map(|group| ranking.present(group)).collect();
    (ranking, groups)
}

fn line(group: &CountedGroup) -> String {
    let values = group.values.iter().map(|json| json.clone().unwrap_or("absent".into()));
    let measures = group.measures.iter().map(|it| it.value.clone().unwrap_or("none".into()));
    Vec::from_iter(values.chain([format!("x{}", group.count)]).chain(measures)).join(" ")
}

fn plain() -> RecordDecoder {
    RecordDecoder::standalone(&[], None)
}

fn counted(by: &str, measures: &str, values: &[&str]) -> Vec<String> {
    ranked(picker(by, measures), LIMITS, &plain(), values).1.iter().map(line).collect()
}

#[test]
fn equal_values_are_one_group_and_unlike_ones_never_are() {
    let values = [
        "1.50",
        "15e-1",
        "\"1.5\"",
        "\"\\u0061\"",
        "\"a\"",
        "null",
        "\"null\"",
        "9007199254740993",
        "9007199254740992",
        "-0.0",
        "0",
    ];
    let records = Vec::from_iter(values.map(|value| format!(r#"{{"a": {value}}}"#)));
    let records =
        Vec::from_iter(records.iter().map(String::as_str).chain(["{}", "text", r#"{"a": 0, broken}"#]));
    assert_eq!(
        counted("value.a", "", &records),
        [
            "absent x3",
            "\"a\" x2",
            "0 x2",
            "1.5 x2",
            "\"1.5\" x1",
            "\"null\" x1",
            "9007199254740992 x1",
            "9007199254740993 x1",
            "null x1"
        ]
    );
    let objects = [r#"{"a": {"x": 1.0, "y": [2]}}"#, "{\"a\": {\"y\": [\n2], \"x\": 1}}"];
    assert_eq!(counted("value.a", "", &objects), [r#"{"x":1,"y":[2]} x2"#]);
    let long = ["a", "b"].map(|end| format!(r#"{{"a": "{}{end}"}}"#, "x".repeat(2000)));
    let groups = counted("value.a", "", &[&long[0], &long[1]]);
    assert!(groups.len() == 2 && groups[0] == groups[1] && groups[0].ends_with("x… x1"), "{groups:?}");
}

#[test]
fn sums_lose_no_digit() {
    let of = |numbers: &[&str]| {
        let records = Vec::from_iter(numbers.iter().map(|number| format!(r#"{{"n": {number}}}"#)));
        let measures = "sum(value.n),min(value.n),max(value.n),mean(value.n),p50(value.n),distinct(value.n)";
        counted("", measures, &Vec::from_iter(records.iter().map(String::as_str))).remove(0)
    };
    assert_eq!(of(&["0.1", "0.20", "\"-0.05\"", "null"]), "x4 0.25 -0.05 0.20 0.083333 0.1 3");
    assert_eq!(
        of(&["9223372036854775807", "18446744073709551615", "1"]),
        "x3 27670116110564327423 1 18446744073709551615 9223372036854775807.6667 9223372036854775807 3"
    );
    assert_eq!(
        of(&["1e3", "1000", "true", "1e999999", "\".-5\"", "\"inf\""]),
        "x6 2000 1000 1000 1000 1000 5"
    );
    assert_eq!(of(&["null"]), "x1 none none none none none 0");
}

#[test]
fn paths_through_one_list_stay_together_and_a_record_counts_once() {
    let order = r#"{"total": 100, "tags": ["x", "y"], "items": [
        {"sku": "A", "size": "S", "price": 1}, {"sku": "A", "size": "L", "price": 2}, {"sku": "B", "size": "S", "price": 4}]}"#;
    let measures = "sum(value.items.price),sum(value.total)";
    assert_eq!(counted("value.items.sku", measures, &[order]), ["\"A\" x1 3 100", "\"B\" x1 4 100"]);
    assert_eq!(counted("value.total", measures, &[order]), ["100 x1 7 100"]);
    assert_eq!(counted("value.items.sku,value.items.size", "", &[order]).len(), 3);
    assert_eq!(counted("value.items.sku,value.tags", "", &[order]).len(), 4);
    assert_eq!(
        counted("value.tags", "", &[r#"{"tags": []}"#, r#"{"tags": [[1], 1]}"#]),
        ["absent x1", "1 x1"]
    );
}

#[test]
fn a_record_whose_lists_multiply_or_nest_too_far_is_left_unjudged() {
    let list = format!("{:?}", Vec::from_iter(0..1000));
    let wide = format!(r#"{{"a": {list}, "b": {list}, "c": {list}}}"#);
    let deep = format!(r#"{{"a": {}{}}}"#, "[".repeat(50), "]".repeat(50));
    for record in [wide, deep] {
        let refusal =
            pick(&picker("value.a,value.b,value.c", ""), &plain(), record.as_bytes()).err().unwrap();
        assert!(refusal.contains("too many combinations"), "{refusal}");
    }
}

#[test]
fn avro_gives_what_its_json_gives() {
    let schema = r#"{"type": "record", "name": "R", "fields": [
        {"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2}},
        {"name": "weight", "type": ["null", "double"]}, {"name": "id", "type": "long"},
        {"name": "tags", "type": {"type": "array", "items": "string"}}, {"name": "note", "type": "string"}]}"#;
    let codec = Arc::new(Codec::compile(SchemaType::Avro, schema, &Vec::new()).unwrap());
    let records = [
        r#"{"price": 1234567890123456789012.34, "weight": 0.1, "id": 9007199254740993, "tags": ["a", "b"], "note": "\"é"}"#,
        r#"{"price": 0.10, "weight": null, "id": -1, "tags": [], "note": ""}"#,
    ];
    let encoded = records.map(|json| codec.encode(json, None, None).unwrap());
    let decoder = RecordDecoder::standalone(&[], Some(codec));
    let measures = "sum(value.price),sum(value.id),max(value.weight)";
    let in_avro = |by, values: &[Vec<u8>]| {
        Vec::from_iter(ranked(picker(by, measures), LIMITS, &decoder, values).1.iter().map(line))
    };
    for by in ["value.price", "value.weight,value.note", "value.tags", "value.missing", "value.id.deeper"] {
        assert_eq!(in_avro(by, &encoded), counted(by, measures, &records), "{by}");
    }
    let cut = encoded[0][..encoded[0].len() - 1].to_vec();
    assert_eq!(in_avro("value.id", &[cut]), ["absent x1 none none none"]);
}

#[test]
fn past_its_limit_a_tally_bounds_every_count_and_keeps_the_heavy_ones() {
    for seed in 0..5 {
        let mut random = fastrand::Rng::with_seed(seed);
        // The heavy value begins late, when the tally is already a sketch.
        let values = Vec::from_iter(
            (0..8000).map(|index| if index > 3000 && random.bool() { 0 } else { random.u32(1..2000) }),
        );
        let mut truth = HashMap::<String, i64>::new();
        values.iter().for_each(|value| *truth.entry(value.to_string()).or_default() += 1);
        let records = values.iter().map(|value| format!(r#"{{"a": {value}}}"#));
        let (ranking, groups) = ranked(
            picker("value.a", "sum(value.a)"),
            TallyLimits { groups: 64, ..LIMITS },
            &plain(),
            records,
        );
        let other = ranking.other.unwrap();
        assert_eq!(other.count + groups.iter().map(|group| group.count).sum::<i64>(), 8000);
        assert_eq!(groups[0].values, [Some("0".into())]);
        assert_eq!(groups[0].measures[0].quality, Quality::Estimate);
        for group in &groups {
            let count = truth.remove(group.values[0].as_ref().unwrap()).unwrap();
            assert!((group.count..=group.count + group.error).contains(&count), "{group:?} {count}");
        }
        assert!(
            truth.values().all(|count| *count <= other.largest) && other.largest <= 8000 / 32,
            "{other:?}"
        );
    }
}

#[test]
fn too_many_values_make_only_the_large_groups_measures_estimates() {
    let records = (0..40_000).map(|n| format!(r#"{{"rare": {}, "n": {n}}}"#, n < 10));
    let limits = TallyLimits { collected: 8000, ..LIMITS };
    let (_, groups) = ranked(
        picker("value.rare", "p50(value.n),distinct(value.n),sum(value.n)"),
        limits,
        &plain(),
        records,
    );
    assert_eq!(line(&groups[1]), "true x10 4 10 45");
    assert!(groups[1].measures.iter().all(|it| it.quality == Quality::Exact));
    for (measurement, truth) in groups[0].measures.iter().zip([20_004.0, 39_990.0]) {
        let value: f64 = measurement.value.as_ref().unwrap().parse().unwrap();
        assert!(
            measurement.quality == Quality::Estimate && (value / truth - 1.0).abs() < 0.2,
            "{measurement:?}"
        );
    }
    assert_eq!(groups[0].measures[2].quality, Quality::Exact);
}

#[test]
fn sums_of_many_digits_count_towards_the_limit_of_memory() {
    let limits = TallyLimits { group_bytes: 40_000, ..LIMITS };
    let is_exact = |numbers: &str| {
        let records = (0..100).map(|group| format!(r#"{{"a": {group}, "n": {numbers}}}"#));
        ranked(picker("value.a", "sum(value.n)"), limits, &plain(), records).0.other.is_none()
    };
    assert_eq!([is_exact("[1, 2]"), is_exact("[1e400, 1e-400]")], [true, false]);
}
