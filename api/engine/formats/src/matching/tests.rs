//! Tests of matching, with properties that hold the fast paths to the results of the CEL interpreter.

use proptest::prelude::*;
use proptest::sample::select;
use weir_protocol::{Header, MAX_BATCH_BYTES, Outgoing, Unpacker, as_fetched};

use super::*;
use crate::decoding::WHOLE;
use crate::schemas::Codec;

fn record(key: &str, value: &str) -> Outgoing {
    let header = Header { key: "trace".into(), value: Some(key.to_owned().into()) };
    Outgoing {
        timestamp: 1_000,
        key: Some(key.to_owned().into()),
        value: Some(value.to_owned().into()),
        headers: vec![header],
    }
}

fn matcher(masks: &[&str], criteria: Criteria) -> Result<Matcher> {
    Matcher::new(RecordDecoder::standalone(masks, None), &criteria, None)
}

fn filtering(filter: &str) -> Criteria {
    Criteria { filter: Some(filter.into()), ..Criteria::default() }
}

/// `is_fast` turns all the fast paths on or off.
fn results(matcher: &Matcher, records: &[Outgoing], is_fast: bool) -> Vec<MatchResult> {
    let batch = as_fetched(records).spans().next().unwrap().batch.unwrap();
    let mut unpacker = Unpacker::default();
    let plain = unpacker.unpack(&batch, MAX_BATCH_BYTES).unwrap();
    let mode = if is_fast { MatchMode::Quick } else { MatchMode::Full };
    let is_ruled_out = is_fast && matcher.rules_out(&batch, plain, mode);
    batch
        .views(plain)
        .map(
            |record| {
                if is_ruled_out { MatchResult::NoMatch } else { matcher.evaluate(0, &record.unwrap(), mode) }
            },
        )
        .collect()
}

fn result(filter: &str, value: &str) -> MatchResult {
    results(&matcher(&[], filtering(filter)).unwrap(), &[record("k", value)], false).remove(0)
}

#[test]
fn filters_see_every_part_and_whole_integers() {
    let value = r#"{"id": 9007199254740993, "big": 18446744073709551615, "total": 10.5, "lines": [{"sku": "a-1"}], "a b": null}"#;
    let true_of_it = [
        "value.id == 9007199254740993 && value.id > 9007199254740992",
        "value.big == 18446744073709551615u && value.total > 10",
        "value.lines.exists(line, line.sku.matches('^a-[0-9]$')) && value.lines[0].sku in ['a-1'] && \
         size(value) == 5",
        "has(value.total) && !has(value.tax) && value['a b'] == null",
        "key == 'k' && headers.trace == 'k' && partition == 0 && offset == 0 && timestamp == \
         timestamp('1970-01-01T00:00:01Z')",
    ];
    for filter in true_of_it {
        assert_eq!(result(filter, value), MatchResult::Match, "{filter}");
    }
    assert_eq!(result("value.id == 9007199254740992", value), MatchResult::NoMatch);
    assert_eq!(result("value.tax > 1", value), MatchResult::Unevaluable("there is no field \"tax\"".into()));
    assert!(
        matches!(result("value.id > 1", "{broken"), MatchResult::Unevaluable(cause) if cause.contains("not JSON"))
    );
}

#[test]
fn a_number_compared_with_text_is_said_to_be_that() {
    let why = |filter| {
        if let MatchResult::Unevaluable(cause) = result(filter, r#"{"id":7,"sku":"7"}"#) {
            cause
        } else {
            String::new()
        }
    };
    assert!(why("value.id == '7'").contains("value.id is a number"));
    assert!(why("value.sku in [7, 8]").contains("value.sku is text"));
    assert_eq!(result("value.id == '8' || value.id == 8", r#"{"id":7}"#), MatchResult::NoMatch);
}

#[test]
fn a_mistake_gets_its_place_and_costly_filters_are_refused() {
    let error = |filter: &str| matcher(&[], filtering(filter)).err().unwrap().detail;
    let expected = [
        ("value.a = 1", "column 9"),
        ("value.a == 1 && status == 2", "column 17: \"status\" is not one of"),
        ("value.a.has('x')", "there is no function \"has\""),
        ("value.a.matches('(')", "the pattern can't be used"),
        ("value.map(x, [x, x]) == []", "not map or filter"),
        ("value.all(a, value.all(b, value.all(c, true)))", "two levels deep"),
        (&format!("{}1{}", "(".repeat(900), ")".repeat(900)), "filter: "),
        (&format!("1{} > 0", "+1".repeat(900)), "filter: "),
    ];
    for (filter, words) in expected {
        assert!(error(filter).contains(words), "{}", error(filter));
    }
    let long = format!("[{}0]", "0,".repeat(5000));
    assert_eq!(
        result("value.all(a, value.all(b, a == b))", &long),
        MatchResult::Unjudged("the record is too large for this filter".into())
    );
}

#[test]
fn a_right_guess_at_a_masked_value_looks_like_a_wrong_one() {
    let records = |secret: &str| {
        [
            record(secret, &format!(r#"{{"card":"{secret}","id":1}}"#)),
            record(secret, &format!("{{broken {secret}")),
            record(secret, secret),
        ]
    };
    let filters = [
        "value.card == '4111'",
        "value.card > '4'",
        "size(value.card) == 4",
        "int(value.card) > 0",
        "value.contains('4111')",
        "key == '4111'",
        "headers.trace == '4111'",
    ];
    for criteria in filters
        .map(filtering)
        .into_iter()
        .chain([Criteria { contains: Some("4111".into()), ..Criteria::default() }])
    {
        let matcher = matcher(&["value.card", "key", "headers.trace"], criteria).unwrap();
        assert_eq!(results(&matcher, &records("4111"), true), results(&matcher, &records("39"), true));
    }
    let by_key =
        matcher(&["value.card"], Criteria { key: Some("4111".into()), ..Criteria::default() }).unwrap();
    results(&by_key, &[record("k", r#"{"card":"39"}"#)], true);
    assert!(!by_key.is_unevaluable_so_far(), "its batch was ruled out by what is masked");
    assert_eq!(
        matcher(&["key"], Criteria { key: Some("4111".into()), ..Criteria::default() }).err().unwrap().code,
        "masked"
    );
}

#[test]
fn compiled_comparisons_rule_out_only_what_is_surely_false() {
    let rules_out = |filter: &str, json: &str| {
        let compiled = CompiledFilter::of(Filter::compile(filter).unwrap().expression()).unwrap();
        let mut extraction = compiled.extraction();
        let is_extracted = extraction.extract_json(0, &mut Skimmer::new(json.as_bytes())).is_some();
        is_extracted
            && compiled.rejection(&extraction.found, 3, 40, MatchMode::Full) == Some(Rejection::False)
    };
    let json = r#"{"a": {"b": 7, "c": "x\u0079"}, "list": [1, 2], "f": 1.5}"#;
    for filter in [
        "value.a.b * 2 > offset",
        "size(value.list) > 2 || value.f >= 2",
        "value.a.c != 'xy'",
        "has(value.a.d)",
        "partition in [1, 2] && value.absent",
    ] {
        assert!(rules_out(filter, json), "{filter}");
    }
    for filter in
        ["value.a.b == 7", "value.absent > 1", "value.a.b / 0 == 1", "value.a.c > 1", "has(value.f.g)"]
    {
        assert!(!rules_out(filter, json), "{filter}");
    }
    assert!(!rules_out("value.a == 2", r#"{"a": 1, "a": 2}"#) && !rules_out("value.a == 2", r#"{"a": 1"#));
}

fn json() -> impl Strategy<Value = String> {
    let scalars = [
        "1",
        "2",
        "-0",
        "1.0",
        "1e0",
        "20E-1",
        "1.5",
        "9007199254740993",
        "9007199254740993.0",
        "18446744073709551615",
        "true",
        "false",
        "null",
        r#""x""#,
        r#""\u0078""#,
        r#""x/y""#,
        r#""x\/y""#,
        r#""é😀""#,
        r#""\u00E9\ud83d\ude00""#,
        r#""\"a\":1""#,
        r#""a""#,
        r#""""#,
        "oops",
    ];
    let name = select(vec![r#""a""#, r#""b""#, r#""\u0061""#, r#""a" "#]);
    select(scalars.to_vec()).prop_map(str::to_owned).prop_recursive(3, 12, 3, move |inner| {
        let fields = prop::collection::vec((name.clone(), inner.clone()).prop_map(|(name, value)| format!("{name}:\n{value}")), 0..4);
        prop_oneof![6 => fields.prop_map(|fields| format!("{{{}}}", fields.join(","))), 1 => inner.prop_map(|item| format!("[{item}]"))]
    })
}

fn filter() -> impl Strategy<Value = String> {
    let path = || {
        select(vec![
            "value.a",
            "value.b",
            "value.a.b",
            "value['a']",
            "value",
            "key",
            "key.a",
            "headers.trace",
        ])
    };
    let literal = || {
        select(vec![
            "1",
            "2",
            "0",
            "1.0",
            "1.5",
            "9007199254740993",
            "18446744073709551615u",
            "true",
            "false",
            "null",
            "'x'",
            "'x/y'",
            "'é😀'",
            "''",
        ])
    };
    let operator = || select(vec!["==", "!=", "<", "<=", ">", ">="]);
    let simple = prop_oneof![
        4 => (path(), operator(), literal()).prop_map(|(path, operator, literal)| format!("{path} {operator} {literal}")),
        1 => (literal(), operator(), path()).prop_map(|(literal, operator, path)| format!("{literal} {operator} {path}")),
        1 => (path(), literal(), literal()).prop_map(|(path, a, b)| format!("{path} in [{a}, {b}]")),
        1 => (path(), literal()).prop_map(|(path, literal)| format!("{path}.contains({literal})")),
        1 => path().prop_map(|path| format!("has({path}.b)")),
        1 => path().prop_map(str::to_owned),
        2 => (path(), operator(), path()).prop_map(|(a, operator, b)| format!("{a} {operator} {b}")),
        1 => (path(), operator(), literal()).prop_map(|(path, operator, literal)| format!("size({path}) {operator} {literal}")),
        2 => (path(), select(vec!["+", "-", "*", "/", "%"]), literal(), operator(), literal())
            .prop_map(|(path, sum, term, operator, literal)| format!("{path} {sum} {term} {operator} {literal}")),
    ];
    simple.prop_recursive(2, 4, 2, |inner| {
        prop_oneof![
            (inner.clone(), select(vec!["&&", "||"]), inner.clone())
                .prop_map(|(a, join, b)| format!("({a} {join} {b})")),
            inner.prop_map(|a| format!("!({a})"))
        ]
    })
}

const AVRO: &str = r#"{"type": "record", "name": "R", "fields": [
    {"name": "skipped", "type": {"type": "array", "items": {"type": "map", "values": ["null", "double"]}}},
    {"name": "a", "type": ["null", "long", "string", "boolean", "double", "R", {"type": "array", "items": "string"}]},
    {"name": "size", "type": {"type": "enum", "name": "Size", "symbols": ["x", "large"]}},
    {"name": "day", "type": {"type": "int", "logicalType": "date"}},
    {"name": "b", "type": ["float", {"type": "bytes", "logicalType": "decimal", "precision": 4, "scale": 1},
        {"type": "map", "values": "int"}]}]}"#;
const PROTOBUF: &str = r#"syntax = "proto3";
    import "google/protobuf/timestamp.proto";
    import "google/protobuf/wrappers.proto";
    message R {
        oneof choice { R a = 1; string text = 2; }
        sint64 b = 3;
        repeated int32 list = 4;
        map<string, string> map = 5;
        Size size = 6;
        google.protobuf.Timestamp day = 7;
        google.protobuf.StringValue note = 8;
        bytes raw = 9;
        enum Size { x = 0; large = 1; }
    }"#;

fn avro() -> impl Strategy<Value = Vec<u8>> {
    let pieces = |pieces: &[&[u8]]| select(Vec::from_iter(pieces.iter().map(|piece| piece.to_vec())));
    let record = move |a: BoxedStrategy<Vec<u8>>| {
        let skipped = pieces(&[b"\0", b"\x02\x02\x02x\0\0\0", b"\x01\x02\0\0"]);
        let b = pieces(&[
            b"\0\0\0\xc0\x3f",
            b"\0\xcd\xcc\xcc\x3d",
            b"\x02\x02\x0f",
            b"\x02\x02\x0a",
            b"\x04\x02\x02b\x04\0",
            b"\x04\0",
            b"\x06",
        ]);
        (skipped, a, pieces(&[b"\0\x02", b"\x02\xfe\x7f"]), b)
            .prop_map(|(skipped, a, middle, b)| [skipped, a, middle, b].concat())
    };
    let scalars = pieces(&[
        b"\0",
        b"\x02\x02",
        b"\x02\x04",
        b"\x04\x02x",
        b"\x04\x06x/y",
        b"\x04\0",
        b"\x04\x02\xff",
        b"\x04\x04\"\n",
        b"\x06\x01",
        b"\x08\0\0\0\0\0\0\xf8\x3f",
        b"\x08\0\0\0\0\0\0\xf8\x7f",
        b"\x0c\x02\x02x\0",
    ]);
    let nested = record(scalars.clone().boxed()).prop_map(|inner| [vec![0x0a], inner].concat());
    record(prop_oneof![2 => scalars, 1 => nested].boxed())
}

/// Fields come in any order, and any number of times.
fn protobuf() -> impl Strategy<Value = Vec<u8>> {
    let fields: [&[u8]; 14] = [
        b"\x12\x01x",
        b"\x12\x03x/y",
        b"\x18\x02",
        b"\x18\x04",
        b"\x18\0",
        b"\x20\x01",
        b"\x22\x02\x01\x02",
        b"\x2a\x06\x0a\x01b\x12\x01x",
        b"\x30\x01",
        b"\x30\x07",
        b"\x3a\x02\x08\x01",
        b"\x42\x03\x0a\x01x",
        b"\x4a\x01\xff",
        b"\x78\x01",
    ];
    let field = select(fields.map(Vec::from).to_vec()).prop_recursive(2, 6, 3, |inner| {
        prop::collection::vec(inner, 0..3)
            .prop_map(|fields| [vec![0x0a, fields.concat().len() as u8], fields.concat()].concat())
    });
    prop::collection::vec(field, 0..5).prop_map(|fields| fields.concat())
}

/// Some values, with their schema if they have one.
fn values() -> impl Strategy<Value = (Option<&'static str>, Vec<Vec<u8>>)> {
    let some = |schema, value: BoxedStrategy<Vec<u8>>| {
        prop::collection::vec(value, 1..20).prop_map(move |values| (schema, values))
    };
    prop_oneof![
        some(Some(AVRO), avro().boxed()),
        some(Some(PROTOBUF), protobuf().boxed()),
        some(None, json().prop_map(Vec::from).boxed())
    ]
}

fn decoder_for(schema: Option<&'static str>, masks: &[&str]) -> RecordDecoder {
    static CODECS: std::sync::LazyLock<[std::sync::Arc<Codec>; 2]> = std::sync::LazyLock::new(|| {
        [(SchemaType::Avro, AVRO), (SchemaType::Protobuf, PROTOBUF)]
            .map(|(kind, text)| Codec::compile(kind, text, &Vec::new()).unwrap().into())
    });
    RecordDecoder::standalone(masks, schema.map(|text| CODECS[usize::from(text == PROTOBUF)].clone()))
}

fn masks() -> impl Strategy<Value = Vec<&'static str>> {
    select(vec![vec![], vec![], vec!["value.b"], vec!["value.a.b"], vec!["value.*.a"]])
}

fn with_values(values: &[Vec<u8>]) -> Vec<Outgoing> {
    values.iter().map(|value| Outgoing { value: Some(value.clone().into()), ..record("k", "") }).collect()
}

/// Puts each record in its own batch, since a batch is ruled out as a whole.
fn matches(matcher: &Matcher, records: &[Outgoing], is_fast: bool) -> Vec<bool> {
    records
        .chunks(1)
        .flat_map(|alone| results(matcher, alone, is_fast))
        .map(|result| result == MatchResult::Match)
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, ..weir_base::seeded!() })]

    #[test]
    fn skipping_to_fields_finds_what_decoding_does(
        filter in filter(), field in select(vec!["b", "b", "size", "day", "list", "map", "note", "text"]), (schema, values) in values(), masks in masks()
    ) {
        let filter = filter.replace(".b", &format!(".{field}"));
let records = with_values(&values);
        let found = |filter: &str, is_fast| matches(&Matcher::new(decoder_for(schema, &masks), &filtering(filter), None).unwrap(), &records, is_fast);
        prop_assert_eq!(found(&filter, true), found(&format!("({filter}) && [key, value] != []"), false));
    }

    #[test]
    fn text_is_found_wherever_it_is_shown(
        (schema, values) in values(), masks in masks(), (which, from, length) in (any::<prop::sample::Index>(), 0..120usize, 1..9usize)
    ) {
        let decoder = decoder_for(schema, &masks);
let records = with_values(&values);
        let shown = Vec::from_iter(records.iter().map(|record| {
            let record = weir_protocol::Record::at(0, record.clone());
            decoder.present(0, &record.view(), &WHOLE).value.and_then(|value| value.decoded?.json).unwrap_or_default()
        }));
        let source = which.get(&shown);
        let text = String::from_iter(source.chars().skip(from % source.len().max(1)).take(length));
        prop_assume!(!text.is_empty());
        let criteria = Criteria { contains: Some(text.clone()), within: Some(weir_model::search::SearchIn::Value), ..Criteria::default() };
        let matcher = Matcher::new(decoder, &criteria, None).unwrap();
        let found = matches(&matcher, &records, true);
        prop_assert_eq!(&found, &matches(&matcher, &records, false));
        // A match inside an escape sequence does not count, so values with escapes are left out.
        for (shown, is_found) in shown.iter().zip(found).filter(|(shown, _)| schema.is_some() && !shown.contains('\\')) {
            prop_assert!(is_found || !shown.contains(&text), "{text} in {shown}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, ..weir_base::seeded!() })]

    #[test]
    fn the_fast_path_finds_exactly_what_the_plain_one_does(filter in filter(), parts in prop::collection::vec((json(), json()), 1..40)) {
        let records: Vec<_> = parts.iter().map(|(key, value)| record(key, value)).collect();
        let found = |filter: &str, records: &[Outgoing], is_fast| {
            let matcher = matcher(&[], filtering(filter)).unwrap();
            let each = records.chunks(1).flat_map(|alone| results(&matcher, alone, is_fast));
            each.chain(results(&matcher, records, is_fast)).map(|result| result == MatchResult::Match).collect::<Vec<_>>()
        };
        // A filter that uses the whole key and value makes the interpreter parse all of both.
        let plain = found(&format!("({filter}) && [key, value] != []"), &records, false);
        prop_assert_eq!(found(&filter, &records, true), plain);
    }
}
