//! What another team has leaves no trace, even where it touches one's own topics and groups.

use std::io::{BufRead, BufReader};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use weir_tests::{Weir, eventually};

use super::{Caller, gate_resets, grant, person, reading_group, text};
use crate::{KAFKA, array, assert_mentions, assert_omits, each, exact};

/// Two teams, each with a topic and a group: `PREFIX-own` and `PREFIX-secret`. Each group reads both topics.
/// The secret one also has an ACL, an open transaction and changes, and there is a cluster `classified`.
pub struct Hidden {
    pub weir: Weir,
    /// Has every permission on the names that start with `PREFIX-own`.
    pub outsider: Caller,
    pub insider: Caller,
    pub applied: Value,
    held: Value,
    secret: String,
}

impl Hidden {
    pub fn new(prefix: &str) -> Self {
        let [own, secret] = ["own", "secret"].map(|end| format!("{prefix}-{end}"));
        [&own, &secret].into_iter().for_each(|name| reading_group(&KAFKA, name));
        KAFKA.commit(&own, &[(&secret, 0, 5)]);
        KAFKA.commit(&secret, &[(&own, 0, 0)]);
        KAFKA.witness.ask("create_acls", json!({"acls": [Self::acl(&secret)]}));
        let open = json!({"topic": secret, "records": [{}], "transactional_id": secret, "end": "open"});
        KAFKA.witness.ask("produce", open);

        let options = ["--bootstrap", &KAFKA.bootstrap, "--sample-interval", "1s", "--live-deadline", "20s"];
        let weir = Weir::start(&options).sampled();
        let admin = Caller::admin(&weir);
        let connection = json!({"bootstrap": [KAFKA.bootstrap]});
        admin.ok("POST", "/clusters", json!({"name": "classified", "connection": connection}));
        eventually(|| admin.get("/clusters/classified/brokers"), |answer| answer.status == 200);
        let outsider = person(&weir, "outsider", &[grant("administrator", &format!("{own}*"))]);
        let insider = person(&weir, "insider", &[grant("operator", &format!("{prefix}-*"))]);
        let applied = insider.shift(&secret);
        insider.act_on(&applied, "apply", json!({}));
        weir.ending_of(&applied);
        gate_resets(&weir);
        admin.ok("PATCH", "/clusters/classified/policy", json!({"approval_required": ["purge"]}));
        let purges = format!("/clusters/classified/groups/{own}/purges");
        let elsewhere = admin.ok("POST", &purges, json!({"topic": own}));
        admin.ok(
            "POST",
            &format!("/clusters/classified/changes/{}/apply", text(&elsewhere["id"])),
            json!({}),
        );
        let held = insider.ask(&secret, json!({}));
        Self { weir, outsider, insider, applied, held, secret }
    }

    /// It leaves Weir and the witness their access.
    pub fn acl(topic: &str) -> Value {
        json!({
            "permission": "allow", "principal": "User:ANONYMOUS", "host": "*", "operation": "all",
            "resource_type": "topic", "resource_name": topic, "pattern": "literal",
        })
    }

    pub fn traces(&self) -> [&str; 6] {
        let [applied, held] = [&self.applied, &self.held].map(|change| text(&change["id"]));
        [&self.secret, "classified", "insider", "__consumer_offsets", applied, held]
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        KAFKA.witness.ask("delete_acls", json!({"acls": [Self::acl(&self.secret)]}));
        KAFKA.witness.ask("end_transaction", json!({"transactional_id": self.secret, "end": "abort"}));
    }
}

#[test]
fn lists_totals_and_signals_count_only_what_may_be_seen() {
    let hidden = Hidden::new("sums");
    let outsider = &hidden.outsider;
    let admin = Caller::admin(&hidden.weir);
    let clusters = outsider.json("/clusters");
    let cluster = &clusters["items"][0];
    assert_eq!(
        ["topic_count", "partition_count", "group_count"].map(|count| &cluster[count]),
        [&exact(1); 3]
    );
    let broker = outsider.json("~/brokers/1");
    assert_eq!([&broker["replicas"], &broker["disk_used"]], [&exact(1), &cluster["size"]]);
    assert_eq!(
        [&outsider.json("~/groups/sums-own")["lag"], &outsider.list("~/groups", "lag")[0]],
        [&exact(8); 2]
    );
    for (path, total) in [
        ("/clusters", 1),
        ("/search?search=sums", 2),
        ("~/topics", 1),
        ("~/groups", 1),
        ("~/groups/sums-own/lag", 1),
        ("~/subscriptions", 1),
        ("~/topics/sums-own/consumers", 1),
        ("~/acls", 0),
        ("~/transactions", 0),
    ] {
        let seen = outsider.json(path);
        let all = admin.json(path);
        assert_eq!((&seen["total"], array(&seen["items"]).len()), (&json!(total), total), "{path}: {seen}");
        assert!(array(&all["items"]).len() > total, "{path} has nothing to hide: {all}");
        assert_omits(seen, &hidden.traces());
    }
    for path in [
        "~/groups/sums-own",
        "~/groups/sums-own/status",
        "~/promises",
        "~/retentions",
        "~/groups/sums-own/offset-export",
        "~/topics/sums-own",
    ] {
        let seen = outsider.get(path).text();
        assert!(seen.contains("sums-own"), "{path}: {seen}");
        assert_omits(seen, &hidden.traces());
    }
    assert_omits(outsider.0.get("/metrics").text(), &hidden.traces());
    for path in ["/approvals", "~/changes", "~/audit"] {
        assert_eq!(outsider.list(path, "id"), json!([]), "{path}");
        assert_mentions(admin.json(path), &["sums-secret"]);
    }
    assert_mentions(outsider.0.get("/metrics").text(), &["cluster=\"default\""]);
    assert_mentions(admin.0.get("/metrics").text(), &["cluster=\"classified\""]);

    let lines = BufReader::new(outsider.0.stream("/api/v1/signals")).lines().map(Result::unwrap);
    KAFKA.create_topic("sums-secret-new", 1, json!({}));
    KAFKA.commit("sums-secret", &[("sums-secret", 0, 4)]);
    KAFKA.create_topic("sums-own-new", 1, json!({}));
    let mut checked = lines.inspect(|line| assert_omits(line, &hidden.traces())).take(300);
    assert!(checked.any(|line| line.contains("sums-own-new")));
}

#[test]
fn changes_name_only_what_may_be_seen() {
    let hidden = Hidden::new("plans");
    let weir = &hidden.weir;
    let outsider = &hidden.outsider;
    let topics = ["plans-own", "plans-secret"];
    let member = json!({"name": "plans", "group": "plans-own", "topics": topics, "instance_id": "pod-0"});
    KAFKA.witness.ask("join", member);
    let cut = json!({"before": {"type": "offsets", "offsets": [{"partition": 0, "offset": 6}]}});
    let mut wider = Hidden::acl("plans-own");
    wider["pattern"] = "prefixed".into();
    // The administrator's own preview names what is hidden, and is then either cut down or hidden whole.
    for (path, body, admins_is_seen) in [
        ("/groups/plans-own/offset-resets", json!({"to": {"type": "earliest"}}), false),
        ("/groups/plans-own/member-removals", json!({"instance_id": "pod-0"}), false),
        ("/groups/plans-own/deletions", json!({}), false),
        ("/groups/plans-own/purges", json!({"topic": "plans-own"}), true),
        ("/topics/plans-own/truncations", cut.clone(), true),
        ("/topics/plans-own/deletions", json!({}), true),
        ("/topics/plans-own/partition-additions", json!({"partition_count": 2}), true),
        ("/topics/plans-own/config-changes", json!({"set": {"retention.ms": "1"}}), true),
        ("/acl-changes", json!({"add": [wider]}), true),
    ] {
        assert_omits(outsider.ok("POST", &format!("~{path}"), body.clone()), &hidden.traces());
        let answer = outsider.get(&format!("~/changes/{}", text(&weir.preview(path, body)["id"])));
        assert_eq!(answer.status, if admins_is_seen { 200 } else { 404 }, "{path}: {answer:?}");
        assert_omits(answer.text(), &hidden.traces());
    }
    let copy = json!({"to": {"type": "group", "group": "plans-secret"}, "topics": ["plans-own"]});
    let copy = weir.preview("/groups/plans-own/offset-resets", copy);
    outsider.act_on(&copy, "previews", json!({})).problem(404, "change_not_found");
    weir.try_to_apply(&copy).problem(409, "blocked");

    for (path, body) in [
        ("offset-resets", r#"{"to": {"type": "group", "group": "NAME"}}"#),
        ("offset-resets", r#"{"to": {"type": "earliest"}, "topics": ["NAME"]}"#),
        ("record-skips", r#"{"topic": "NAME", "partition": 7, "offset": 5}"#),
        ("purges", r#"{"topic": "NAME"}"#),
        ("offset-deletions", r#"{"topic": "NAME"}"#),
    ] {
        let [for_hidden, for_absent] = ["plans-secret", "plans-absent"].map(|name| {
            let body = body.replace("NAME", name).parse().unwrap();
            let answer = outsider.call("POST", &format!("~/groups/plans-own/{path}"), body);
            (answer.status, answer.text().replace(name, "NAME"))
        });
        assert!(for_hidden.0 >= 400 && for_hidden == for_absent, "{for_hidden:?} {for_absent:?}");
    }
    KAFKA.leave("plans");

    let truncation = outsider.ok("POST", "~/topics/plans-own/truncations", cut);
    assert_eq!(each(array(&truncation["preview"]["truncation"]["groups"]), "group"), json!(["plans-own"]));
    KAFKA.commit("plans-secret-late", &[("plans-own", 0, 0)]);
    assert_omits(outsider.act_on(&truncation, "apply", json!({})).problem(409, "stale"), &hidden.traces());
    weir.apply(&weir.preview_again(&truncation));
    assert_eq!(outsider.list("~/audit", "outcome"), json!(["applied", "stale"]));
    for path in ["~/changes", "~/audit", "~/audit-export", "~/audit-export?format=jsonl"] {
        assert_omits(outsider.get(path).text(), &hidden.traces());
    }

    let between = weir.preview("/groups/plans-secret/deletions", json!({}));
    let last = outsider.ok("POST", "~/topics/plans-own/deletions", json!({}));
    let cursor = outsider.json("~/changes?limit=1")["next_cursor"].take();
    let decoded = BASE64_URL_SAFE_NO_PAD.decode(text(&cursor)).unwrap();
    let names = |change: &Value| String::from_utf8_lossy(&decoded).contains(text(&change["id"]));
    assert_eq!([&last, &between].map(names), [true, false]);
}

#[test]
fn other_teams_users_and_quotas_are_hidden_and_each_list_says_that_it_hides() {
    let hidden = Hidden::new("folk");
    let weir = &hidden.weir;
    let outsider = &hidden.outsider;
    let own = json!({
        "permission": "allow", "principal": "User:folk-own", "host": "*", "operation": "read",
        "resource_type": "group", "resource_name": "folk-own-app", "pattern": "literal",
    });
    KAFKA.witness.ask("create_acls", json!({"acls": [own]}));
    for user in ["folk-own", "folk-secret"] {
        weir.apply(&weir.preview("/credential-changes", json!({"user": user, "password": super::PASSWORD})));
        weir.apply(&weir.preview(
            "/quota-changes",
            json!({"entity": {"user": user}, "set": {"producer_byte_rate": 424_242_424}}),
        ));
    }
    assert_eq!(outsider.list("~/principals", "name"), json!(["User:folk-own"]));
    assert_eq!(outsider.json("~/quota-check?user=folk-own")["limits"][0]["value"], 424_242_424.0);
    for (path, code) in [
        ("~/principals", "principals_hidden"),
        ("~/quotas", "principals_hidden"),
        ("~/state", "principals_hidden"),
        ("~/acls", "acls_hidden"),
        ("~/transactions", "transactions_hidden"),
        ("~/hanging-transactions", "transactions_hidden"),
    ] {
        let seen = outsider.json(path);
        assert_ne!(crate::said(&seen["notices"], code), "", "{path}");
        assert_omits(seen, &hidden.traces());
        assert_eq!(crate::said(&Caller::admin(weir).json(path)["notices"], code), "", "{path}");
    }
    for path in ["~/principals/User:folk-secret", "~/quota-check?user=folk-secret"] {
        assert_omits(outsider.json(path), &["424242424", "SCRAM"]);
    }
}

#[test]
fn a_gate_does_not_pass_on_the_part_that_a_token_sees() {
    let hidden = Hidden::new("part");
    KAFKA.commit("part-own", &[("part-own", 0, 10)]);
    let gate =
        |query: &str| hidden.outsider.get(&format!("~/groups/part-own/gate?timeout_seconds=0&{query}"));
    for query in ["lag_under=1", "time_lag_under_ms=1"] {
        let refusal = gate(query).problem(409, "gate_not_passed");
        assert_mentions(&refusal, &["a topic that you may not see", "partitions_left_out"]);
        assert_omits(refusal, &hidden.traces());
    }
    for query in ["lag_under=1&topic=part-own", "lag_under=1&waive=partitions_left_out", "empty=true"] {
        assert_eq!(gate(query).status, 200, "{query}");
    }
    let health = hidden.outsider.get("~/gate?timeout_seconds=0").problem(409, "gate_not_passed");
    assert_mentions(health, &["Only the topics that you may see"]);
}
