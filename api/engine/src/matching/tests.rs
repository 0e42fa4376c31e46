use proptest::prelude::*;
use proptest::sample::select;
use weir_protocol::{Header, Outgoing, Unpacker, as_fetched};

use super::*;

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
    Matcher::new(Lens::masking(masks), &criteria, None)
}

fn filtering(filter: &str) -> Criteria {
    Criteria { filter: Some(filter.into()), ..Criteria::default() }
}

/// With every shortcut, or with none.
fn verdicts(matcher: &Matcher, records: &[Outgoing], is_fast: bool) -> Vec<Verdict> {
    let (batch, mut unpacker) =
        (as_fetched(records).spans().next().unwrap().batch.unwrap().unwrap(), Unpacker::default());
    let plain = unpacker.unpack(&batch).unwrap();
    let is_ruled_out = is_fast && !matcher.may_be_in(plain, true);
    batch
        .views(plain)
        .map(
            |record| {
                if is_ruled_out { Verdict::NoMatch } else { matcher.judge(0, &record.unwrap(), is_fast) }
            },
        )
        .collect()
}

fn verdict(filter: &str, value: &str) -> Verdict {
    verdicts(&matcher(&[], filtering(filter)).unwrap(), &[record("k", value)], false).remove(0)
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
        assert_eq!(verdict(filter, value), Verdict::Match, "{filter}");
    }
    assert_eq!(verdict("value.id == 9007199254740992", value), Verdict::NoMatch);
    assert_eq!(verdict("value.tax > 1", value), Verdict::Unevaluable("there is no field \"tax\"".into()));
    assert!(
        matches!(verdict("value.id > 1", "{broken"), Verdict::Unevaluable(cause) if cause.contains("not JSON"))
    );
}

#[test]
fn a_mistake_gets_its_place_and_costly_filters_are_refused() {
    let fault = |filter: &str| matcher(&[], filtering(filter)).err().unwrap().detail;
    let expected = [
        ("value.a = 1", "column 9"),
        ("value.a == 1 && status == 2", "column 17: \"status\" is not one of"),
        ("value.a.has('x')", "there is no function \"has\""),
        ("value.a.matches('(')", "the pattern can't be used"),
        ("value.map(x, [x, x]) == []", "not map or filter"),
        ("value.all(a, value.all(b, value.all(c, true)))", "two deep"),
        (&format!("{}1{}", "(".repeat(900), ")".repeat(900)), "filter: "),
        (&format!("1{} > 0", "+1".repeat(900)), "filter: "),
    ];
    for (filter, words) in expected {
        assert!(fault(filter).contains(words), "{}", fault(filter));
    }
    let long = format!("[{}0]", "0,".repeat(5000));
    assert_eq!(
        verdict("value.all(a, value.all(b, a == b))", &long),
        Verdict::Unevaluable("the record is too large for this filter".into())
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
        assert_eq!(verdicts(&matcher, &records("4111"), true), verdicts(&matcher, &records("39"), true));
    }
    assert_eq!(
        matcher(&["key"], Criteria { key: Some("4111".into()), ..Criteria::default() }).err().unwrap().code,
        "masked"
    );
}

#[test]
fn compiled_comparisons_rule_out_only_what_is_surely_false() {
    let rules_out = |filter: &str, json: &str| {
        Compiled::of(Filter::compile(filter).unwrap().expression()).unwrap().rules_out(json, 3, 40)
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

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, ..crate::seeded() })]

    #[test]
    fn the_fast_path_finds_exactly_what_the_plain_one_does(filter in filter(), parts in prop::collection::vec((json(), json()), 1..40)) {
        let records: Vec<_> = parts.iter().map(|(key, value)| record(key, value)).collect();
        let found = |filter: &str, records: &[Outgoing], is_fast| {
            let matcher = matcher(&[], filtering(filter)).unwrap();
            let each = records.chunks(1).flat_map(|alone| verdicts(&matcher, alone, is_fast));
            each.chain(verdicts(&matcher, records, is_fast)).map(|verdict| verdict == Verdict::Match).collect::<Vec<_>>()
        };
        // Naming the whole of both parts makes the plain path parse all of them.
        let plain = found(&format!("({filter}) && [key, value] != []"), &records, false);
        prop_assert_eq!(found(&filter, &records, true), plain);
    }
}
