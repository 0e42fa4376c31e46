//! "Can this principal do this?", against what a broker really decides.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{ANONYMOUS, PassingAcls, acl, private_kafka, start_weir};
use crate::{KAFKA, assert_mentions, said};

const NAMES: [&str; 3] = ["may", "may-orders", "other"];

fn random_entry(rng: &mut Rng) -> Value {
    let mut one_of = |words: &[&'static str]| words[rng.usize(..words.len())];
    let words = [
        one_of(&["allow", "allow", "deny"]),
        one_of(&[ANONYMOUS, ANONYMOUS, "User:*", "User:someone"]),
        one_of(&[
            "all",
            "read",
            "write",
            "create",
            "delete",
            "alter",
            "describe",
            "describe_configs",
            "alter_configs",
        ]),
        one_of(&["topic", "topic", "group"]),
        one_of(&["may", "may-orders", "may*", "may-*", "may-orders*", "ma", "oth*", "*"]),
        one_of(&["*", "*", "127.0.0.1", "10.0.0.7", "127.0.0.0/24", "10.0.0.0/8"]),
    ];
    acl(&words.join(" "))
}

#[test]
fn the_answers_are_the_brokers_over_random_sets_of_entries() {
    let kafka = private_kafka();
    for name in NAMES {
        kafka.create_topic(name, 1, json!({}));
        kafka.commit(name, &[(name, 0, 0)]);
    }
    let weir = start_weir(&kafka);
    let mut verdicts = BTreeMap::<String, usize>::new();
    for seed in 0..25 {
        let mut rng = Rng::with_seed(seed);
        let entries = Vec::from_iter((0..rng.usize(2..20)).map(|_| random_entry(&mut rng)));
        let _passing = PassingAcls::create(&kafka, &entries);
        for (kind, name) in ["topic", "group"].into_iter().flat_map(|kind| NAMES.map(|name| (kind, name))) {
            let decided = kafka.witness.ask("decisions", json!({"resource_type": kind, "name": name}));
            for (operation, is_permitted) in decided.as_object().unwrap() {
                let question = format!("operation={operation}&resource_type={kind}&resource_name={name}");
                let answer =
                    weir.json(&format!("/acl-decision?principal={ANONYMOUS}&host=127.0.0.1&{question}"));
                let verdict = answer["verdict"].as_str().unwrap();
                // This broker lets everyone in where there are no entries.
                assert_eq!(
                    *is_permitted,
                    matches!(verdict, "allowed" | "no_acls"),
                    "seed {seed}, {question}: {answer}"
                );
                assert_eq!(
                    entries.contains(&answer["entry"]),
                    matches!(verdict, "allowed" | "denied"),
                    "{answer}"
                );
                *verdicts.entry(verdict.to_owned()).or_default() += 1;
            }
        }
    }
    assert!(
        verdicts.len() == 4 && verdicts.values().all(|count| *count >= 20),
        "too few of a kind: {verdicts:?}"
    );
}

#[test]
fn the_answer_names_the_entry_that_decides() {
    let [allow, deny] =
        ["allow User:app read topic acl-ask*", "deny User:app read topic acl-asked 10.0.0.7"].map(acl);
    KAFKA.witness.ask("create_acls", json!({"acls": [allow, deny]}));
    let weir = start_weir(&KAFKA);
    let ask = |rest| {
        weir.json(&format!(
            "/acl-decision?principal=User:app&resource_type=topic&resource_name=acl-asked&{rest}"
        ))
    };
    for (question, verdict, entry) in [
        ("operation=read&host=10.0.0.8", "allowed", &allow),
        ("operation=read&host=10.0.0.7", "denied", &deny),
        ("operation=describe&host=10.0.0.7", "allowed", &allow),
        ("operation=write", "not_allowed", &Value::Null),
    ] {
        let answer = ask(question);
        assert_eq!((&answer["verdict"], &answer["entry"]), (&json!(verdict), entry), "{question}");
    }
    assert_mentions(said(&ask("operation=read")["notices"], "host_matters"), &["10.0.0.7"]);
}

#[test]
fn an_address_range_counts_only_on_a_kafka_that_matches_it() {
    let old = weir_tests::Kafka::start("3.9.1", &["--authorizer"]);
    for (kafka, has_ranges) in [(&old, false), (&*crate::KAFKA, true)] {
        kafka.filled_topic("ranged", 1, 1);
        let denial = acl("deny User:ANONYMOUS read topic ranged 127.0.0.0/8");
        let weir = start_weir(kafka);
        let blockers = weir.preview("/acl-changes", json!({"add": [denial]}))["blockers"].take();
        assert_eq!(crate::said(&blockers, "not_supported").is_empty(), has_ranges, "{blockers}");

        let _entries = PassingAcls::create(kafka, &[acl("allow User:ANONYMOUS all topic ranged"), denial]);
        let reads = kafka.kcat(&["-C", "-e", "-t", "ranged"]).output().unwrap().status.success();
        let question =
            "principal=User:ANONYMOUS&host=127.0.0.1&operation=read&resource_type=topic&resource_name=ranged";
        let decision = weir.json(&format!("/acl-decision?{question}"));
        assert_eq!((reads, decision["verdict"] == "allowed"), (!has_ranges, !has_ranges), "{decision}");
        assert_eq!(crate::said(&decision["notices"], "never_matches").is_empty(), has_ranges);
    }
}
