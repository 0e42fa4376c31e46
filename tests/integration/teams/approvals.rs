//! Changes that wait for a second person, and the read-only switch.

use serde_json::{Value, json};
use weir_tests::Weir;

use super::{
    Caller, PASSWORD, assert_forbidden, everywhere, gate_resets, give, grant, person, reading_group,
    set_policy, start_weir, text,
};
use crate::{KAFKA, assert_mentions, each, new_postgres_database, said};

/// Resets need approval. Ada and Bob are operators of a new group.
fn gated(name: &str, options: &[&str]) -> (Weir, Caller, Caller) {
    reading_group(&KAFKA, name);
    let weir = start_weir(options);
    gate_resets(&weir);
    let [ada, bob] = ["ada", "bob"].map(|who| person(&weir, who, &[grant("operator", name)]));
    (weir, ada, bob)
}

/// Who did what, oldest first.
fn story(weir: &Weir, change: &Value) -> Vec<String> {
    let line = |entry: &Value| format!("{} {}", text(&entry["actor"]), text(&entry["outcome"]));
    weir.audit_of(change).iter().rev().map(line).collect()
}

fn when_empty() -> Value {
    json!({"when": "empty"})
}

#[test]
fn a_held_change_is_approved_rejected_or_withdrawn() {
    let name = "gate-basic";
    let (weir, ada, bob) = gated(name, &[]);
    assert_eq!(ada.shift(name)["needs_approval"], true);
    bob.approve(&ada.shift(name)).problem(409, "wrong_state");
    let [approved, rejected, withdrawn] = [(); 3].map(|()| ada.ask(name, json!({"reason": "INC-42"})));
    assert_eq!(bob.list("/approvals", "id"), each([&withdrawn, &rejected, &approved], "id"));
    assert_eq!(
        bob.act_on(&approved, "apply", json!({})).json()["state"],
        "held",
        "applying is not approving"
    );
    let seen = bob.json(&format!("~/changes/{}", text(&approved["id"])));
    assert_eq!((&seen["preview"], &seen["approval_refusal"]), (&approved["preview"], &Value::Null));

    assert_mentions(bob.act_on(&rejected, "reject", json!({})).problem(400, "invalid_request"), &["reason"]);
    let ended = bob.act_on(&rejected, "reject", json!({"reason": "Not today"})).json();
    assert_eq!([&ended["state"], &ended["status"]], ["rejected", "Rejected by bob: Not today"]);
    assert_eq!(ada.act_on(&withdrawn, "cancel", json!({})).json()["state"], "cancelled");
    for ended in [&rejected, &withdrawn] {
        bob.approve(ended).problem(409, "wrong_state");
        ada.act_on(ended, "apply", json!({})).problem(409, "stale");
    }
    assert_eq!(KAFKA.committed(name), [2]);

    bob.approve(&approved);
    assert_eq!(weir.ending_of(&approved)["approved_by"], "bob");
    assert_eq!(story(&weir, &approved), ["ada held", "bob approved", "ada applied"]);
    let entry = &weir.audit_of(&approved)[0];
    assert_eq!([&entry["approved_by"], &entry["reason"]], ["bob", "INC-42"]);
    assert_eq!((KAFKA.committed(name), bob.list("/approvals", "id")), (vec![3], json!([])));

    let undo = ada.act_on(&approved, "undos", json!({})).json();
    assert_eq!(ada.act_on(&undo, "apply", json!({})).json()["state"], "held");
    let ungated =
        ada.ok("POST", "~/topics/gate-basic/config-changes", json!({"set": {"retention.ms": "-1"}}));
    weir.apply(&ungated);
}

#[test]
fn a_request_expires() {
    let name = "gate-expiry";
    let (weir, ada, bob) = gated(name, &["--approval-lifetime", "1s"]);
    let change = ada.ask(name, json!({}));
    assert_mentions(&weir.ending_of(&change)["status"], &["Nobody approved the change in time"]);
    assert_mentions(bob.approve(&change).problem(409, "stale"), &["expired"]);
    assert_eq!(story(&weir, &change), ["ada held", "ada expired", "bob stale"]);
    assert_eq!((KAFKA.committed(name), bob.list("/approvals", "id")), (vec![2], json!([])));
}

#[test]
fn nobody_approves_their_own() {
    let name = "gate-own";
    let (weir, ada, bob) = gated(name, &[]);
    let setup = json!({"token": weir.setup_token, "password": PASSWORD});
    let admin = Caller::signed_in(&weir, &weir.anonymous.post("/api/v1/auth/setup", &setup));
    let root = person(&weir, "root", &[everywhere("administrator")]);
    let token = |issuer: &Caller, owner: &str, permissions: &[&str]| {
        Caller::bearing(&weir, &issuer.new_token(json!({"owner": owner, "permissions": permissions})))
    };
    let both = ["subscription:seek", "change:approve"];
    let adas = token(&ada, "ada", &both);
    let bobs_from_root = token(&root, "bob", &both);
    let by_way_of_a_token = token(&token(&root, "admin", &["weir:administer"]), "bob", &both);
    for (one, same) in [
        (&ada, &ada),
        (&ada, &adas),
        (&admin, &Caller::admin(&weir)),
        (&root, &bobs_from_root),
        (&root, &by_way_of_a_token),
    ] {
        for (asker, approver) in [(one, same), (same, one)] {
            approver.approve(&asker.ask(name, json!({}))).problem(403, "own_change");
        }
    }
    let previewed_by_ada = ada.shift(name);
    bob.act_on(&previewed_by_ada, "apply", json!({}));
    for party in [&ada, &bob] {
        party.approve(&previewed_by_ada).problem(403, "own_change");
    }
    assert_eq!(story(&weir, &previewed_by_ada), ["bob held", "ada forbidden", "bob forbidden"]);
    assert_eq!(KAFKA.committed(name), [2]);
}

#[test]
fn state_and_permission_are_checked_again_at_the_approval() {
    let name = "gate-again";
    let (weir, ada, bob) = gated(name, &[]);
    let stale = ada.ask(name, json!({}));
    KAFKA.commit(name, &[(name, 0, 5)]);
    assert_mentions(bob.approve(&stale).problem(409, "stale"), &["was 2 and is now 5"]);

    let token = ada.new_token(json!({"permissions": ["subscription:seek"]}));
    let by_token = Caller::bearing(&weir, &token).ask(name, json!({}));
    let in_person = ada.ask(name, json!({}));
    ada.ok("DELETE", &format!("/tokens/{}", text(&token["id"])), Value::Null);
    assert_forbidden(
        bob.approve(&by_token),
        &[
            "ada, who requested this change, no longer has the permission \"Reset group offsets\" (subscription:seek)",
        ],
    );
    give(&weir, "ada", &[grant("viewer", name)]);
    assert_forbidden(bob.approve(&in_person), &["ada, who requested this change"]);
    assert_eq!(
        [&stale, &by_token, &in_person].map(|change| weir.reread(change)["state"].take()),
        ["failed"; 3]
    );
    assert_eq!(KAFKA.committed(name), [5]);
}

#[test]
fn a_schedule_starts_at_its_approval_and_is_checked_again_when_it_runs() {
    let name = "gate-waiting";
    let (weir, ada, bob) = gated(name, &[]);
    // Each group is the only one that its member keeps busy.
    let groups = ["sound", "asker", "approver", "ungated"].map(|end| format!("{name}-{end}"));
    let on = |groups: &[&String]| {
        [json!({"role": "operator", "clusters": ["*"], "topics": [name], "groups": groups})]
    };
    let [sound, asker, approver, ungated] = &groups;
    for who in ["ada", "bob"] {
        give(&weir, who, &on(&[sound, asker, approver, ungated]));
    }
    for group in &groups {
        KAFKA.commit(group, &[(name, 0, 2)]);
        KAFKA.join(group, group, name);
    }
    set_policy(&weir, json!({"approval_required": []}));
    let before_the_gate = weir.schedule(&ada.shift(ungated));
    gate_resets(&weir);
    let [ran, lost_by_asker, lost_by_approver] = [sound, asker, approver].map(|group| {
        let change = ada.ask(group, when_empty());
        let answer = bob.approve(&change);
        assert_eq!((&change["waits"], answer.status), (&json!(true), 202));
        assert_eq!(answer.json()["state"], "scheduled");
        change
    });
    give(&weir, "ada", &on(&[sound, approver]));
    give(&weir, "bob", &on(&[sound, asker]));
    groups.iter().for_each(|group| KAFKA.leave(group));
    for (change, why) in [
        (lost_by_asker, "ada, who requested this change"),
        (lost_by_approver, "bob, who approved this change"),
        (before_the_gate, "now needs an approval"),
    ] {
        assert_mentions(&weir.ending_of(&change)["status"], &[why]);
    }
    weir.ending_of(&ran);
    assert_eq!(story(&weir, &ran), ["ada held", "bob approved", "ada applied"]);
    assert_eq!(groups.map(|group| KAFKA.committed(&group)), [[3], [2], [2], [2]]);
}

#[test]
fn approvals_that_meet_act_once() {
    let name = "gate-race";
    let database = new_postgres_database();
    let (first, ada, bob) = gated(name, &["--database-url", &database]);
    let second = start_weir(&["--database-url", &database]);
    let cy = person(&first, "cy", &[grant("operator", name)]);
    let change = &ada.ask(name, json!({}));
    std::thread::scope(|scope| {
        for approver in [bob.at(&second), cy.at(&second), bob, cy] {
            scope.spawn(move || assert!([200, 202].contains(&approver.approve(change).status)));
        }
    });
    first.ending_of(change);
    assert_eq!(each(&first.audit_of(change), "outcome"), json!(["applied", "approved", "held"]));
    assert_eq!(KAFKA.committed(name), [3]);
}

#[test]
fn read_only_also_stops_what_is_already_waiting() {
    let name = "gate-frozen";
    let (weir, ada, bob) = gated(name, &[]);
    let previewed = ada.shift(name);
    let held = ada.ask(name, json!({}));
    KAFKA.join(name, name, name);
    let scheduled = bob.approve(&ada.ask(name, when_empty())).json();
    set_policy(&weir, json!({"read_only": true}));
    assert_mentions(said(&ada.shift(name)["blockers"], "read_only"), &["read-only"]);
    for refused in [ada.act_on(&previewed, "apply", json!({})), bob.approve(&held)] {
        assert_mentions(refused.problem(409, "blocked"), &["read-only"]);
    }
    KAFKA.leave(name);
    assert_mentions(&weir.ending_of(&scheduled)["status"], &["read-only"]);
    assert_eq!(KAFKA.committed(name), [2]);

    set_policy(&weir, json!({"read_only": false}));
    bob.approve(&held);
    assert_eq!((weir.ending_of(&held)["state"].take(), KAFKA.committed(name)), (json!("applied"), vec![3]));
}

#[test]
fn what_weir_yaml_sets_cannot_be_loosened() {
    let name = "gate-file";
    let dir = tempfile::tempdir().unwrap();
    reading_group(&KAFKA, name);
    let file = dir.path().join("weir.yaml");
    let cluster = format!("name: default, bootstrap: '{}'", KAFKA.bootstrap);
    let yaml =
        format!("live_deadline: 20s\nclusters: [{{{cluster}, read_only: true, approval_required: [purge]}}]");
    std::fs::write(&file, yaml).unwrap();
    let weir = Weir::start(&["--config", file.to_str().unwrap()]).sampled();
    let admin = Caller::admin(&weir);
    for looser in [json!({"read_only": false}), json!({"approval_required": []})] {
        admin.call("PATCH", "~/policy", looser).problem(409, "from_configuration");
    }
    assert_eq!(admin.json("~")["policy"]["approval_required"], json!(["purge"]));
    assert_mentions(weir.try_to_apply(&admin.shift(name)).problem(409, "blocked"), &["read-only"]);
    assert_eq!(KAFKA.committed(name), [2]);
}
