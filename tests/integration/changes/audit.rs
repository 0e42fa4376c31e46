//! The audit and the list of changes: what they hold, their filters, and the exports.

use serde_json::{Value, json};
use weir_tests::Weir;

use super::{assert_stale, commit, earliest, preview_reset, reading_group, rows, start_weir, steps};
use crate::{KAFKA, array, assert_mentions, each};

/// A refusal as blocked, one as stale, a reset and a change of settings, in that order.
fn with_history(name: &str, reason: &str) -> Weir {
    reading_group(&KAFKA, name, &[4, 5]);
    let weir = start_weir(&KAFKA);
    let blocked = preview_reset(&weir, name, json!({"type": "offset", "offset": 99}));
    weir.act_on(&blocked, "apply", json!({"reason": "A try"})).problem(409, "blocked");
    let stale = preview_reset(&weir, name, earliest());
    commit(&KAFKA, name, &[6]);
    assert_stale(&weir, &stale, &[]);
    let reset = weir.preview_again(&stale);
    weir.act_on(&reset, "apply", json!({"reason": reason}));
    weir.ending_of(&reset);
    weir.apply(
        &weir.preview(&format!("/topics/{name}/config-changes"), json!({"set": {"retention.ms": "-1"}})),
    );
    weir
}

#[test]
fn attempts_are_audited_with_who_why_before_and_after() {
    let weir = with_history("audit-told", "Replay for INC-42");
    let entries = weir.items("/audit?limit=1");
    assert_eq!(
        rows(&json!(entries), &["action", "outcome", "reason", "group"]),
        json!([
            ["config_change", "applied", null, null],
            ["offset_reset", "applied", "Replay for INC-42", "audit-told"],
            ["offset_reset", "stale", null, "audit-told"],
            ["offset_reset", "blocked", "A try", "audit-told"],
        ])
    );
    let reset = &entries[1];
    assert_eq!(
        steps(reset),
        json!([["audit-told-0", "6", "0", "applied"], ["audit-told-1", "5", "0", "applied"]])
    );
    assert_eq!(reset["actor"], weir.admin.get("/api/v1/auth/session").json()["user"]);
    assert_eq!(weir.json(&format!("/audit/{}", reset["id"].as_str().unwrap())), *reset);
    assert_mentions(&entries[2]["detail"], &["audit-told-0 was 4 and is now 6"]);
    assert_mentions(&entries[3]["detail"], &["out of range"]);
    assert_eq!(each(array(&entries[3]["steps"]), "outcome"), json!([null, null]));

    let [at, change, actor] =
        ["at", "change_id", "actor"].map(|field| reset[field].as_str().unwrap().replace(' ', "+"));
    for (filter, kept) in [
        ("action=config_change", &[0][..]),
        ("outcome=stale", &[2]),
        ("group=audit-told&outcome=applied", &[1]),
        ("topic=audit-told", &[0, 1, 2, 3]),
        ("topic=audit", &[]),
        ("search=inc-42", &[1]),
        ("actor=nobody", &[]),
        (&format!("actor={actor}"), &[0, 1, 2, 3]),
        (&format!("change_id={change}"), &[1]),
        (&format!("since={at}"), &[0, 1]),
        (&format!("until={at}"), &[2, 3]),
    ] {
        let found = weir.items(&format!("/audit?limit=1&{filter}"));
        assert_eq!(each(&found, "id"), each(kept.iter().map(|index| &entries[*index]), "id"), "{filter}");
    }
    for (filter, states) in [
        ("limit=1", json!(["applied", "applied", "previewed", "previewed"])),
        ("state=pending", json!(["previewed", "previewed"])),
        ("confirmed=false", json!(["previewed", "previewed"])),
        ("confirmed=true&state=pending", json!([])),
        ("confirmed=true&kind=offset_reset", json!(["applied"])),
        ("state=past&kind=offset_reset", json!(["applied"])),
        ("group=audit-told&search=EARLIEST", json!(["applied", "previewed"])),
        ("topic=audit", json!([])),
    ] {
        assert_eq!(each(&weir.items(&format!("/changes?{filter}")), "state"), states, "{filter}");
    }
}

#[test]
fn the_audit_is_exported_exactly_as_json_lines_and_harmlessly_as_csv() {
    let weir = with_history("audit-export", "=SUM(1,2) \"quoted\"\nsecond line");
    let entries = weir.items("/audit");
    let lines = weir.get("/audit-export?format=jsonl");
    assert_mentions(lines.header("content-disposition"), &["attachment", "audit-default.jsonl"]);
    assert_eq!(Vec::from_iter(lines.text().lines().map(|line| line.parse::<Value>().unwrap())), entries);

    let csv = weir.get("/audit-export?outcome=applied");
    assert_eq!(csv.header("content-type"), "text/csv; charset=utf-8");
    let text = csv.text();
    let rows: Vec<_> = text.split_terminator("\r\n").collect();
    let [header, setting, first, second] = rows[..] else { panic!("{text}") };
    assert_mentions(header, &["id,at,actor,action,", ",target,before,after,", ",cluster,token,approved_by"]);
    assert!(setting.ends_with(",default,WEIR_ADMIN_TOKEN,"), "{setting}");
    assert!(setting.starts_with(entries[0]["id"].as_str().unwrap()));
    assert_mentions(setting, &[",retention.ms,,-1,applied,"]);
    let reason = ",\"'=SUM(1,2) \"\"quoted\"\"\nsecond line\",";
    assert_mentions(first, &[reason, ",audit-export-0,6,0,applied,"]);
    assert_mentions(second, &[reason, ",audit-export-1,5,0,applied,"]);

    assert_eq!(weir.get("/audit-export?search=nothing").text(), format!("{header}\r\n"));
    let empty = weir.get("/audit-export?search=nothing&format=jsonl");
    assert_eq!((empty.status, empty.text()), (200, String::new()));
}
