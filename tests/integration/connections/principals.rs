//! SCRAM users and quotas, witnessed by librdkafka.

use serde_json::{Value, json};
use weir_tests::{Weir, eventually, output_of};

use super::{allow, listener};
use crate::{SECURED, assert_mentions, each};

const PASSWORDS: [&str; 2] = ["a first pässword", "a second password"];

/// For how many seconds the broker throttles a record of this size. Null if it is not delivered.
fn produce_as(user: &str, password: &str, size: usize) -> Value {
    let login = json!({
                "bootstrap.servers": listener("sasl_plaintext"),
                "security.protocol": "sasl_plaintext",
                "sasl.mechanism": "SCRAM-SHA-512",
                "sasl.username": user,
                "sasl.password": password,
    });
    SECURED.witness.ask("seconds_throttled", json!({"topic": user, "size": size, "settings": login}))
}

#[test]
fn a_user_made_in_weir_signs_in_and_is_held_to_its_quota() {
    let user = "made-in-weir";
    let dir = tempfile::tempdir().unwrap();
    SECURED.create_topic(user, 1, json!({}));
    let weir = Weir::start(&[
        "--bootstrap",
        &SECURED.bootstrap,
        "--live-deadline",
        "20s",
        "--data-dir",
        dir.path().to_str().unwrap(),
    ])
    .sampled();
    let signs_in = |password| produce_as(user, password, 1).is_number();
    let change = |request| weir.apply(&weir.preview("/credential-changes", request));
    let created = change(json!({"user": user, "password": PASSWORDS[0]}));
    allow(user, &[format!("write topic {user}")]);
    eventually(|| signs_in(PASSWORDS[0]), |signed_in| *signed_in);
    let overtaken = weir.preview("/credential-changes", json!({"user": user, "delete": true}));
    change(json!({"user": user, "password": PASSWORDS[1]}));
    weir.try_to_apply(&overtaken).problem(409, "stale");
    assert_mentions(
        weir.act_on(&created, "previews", json!({})).problem(409, "secrets_unreadable"),
        &["erased"],
    );
    eventually(|| PASSWORDS.map(signs_in), |signed_in| *signed_in == [false, true]);
    let files =
        std::fs::read_dir(dir.path()).unwrap().filter_map(|file| std::fs::read(file.unwrap().path()).ok());
    for kept in files
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        .chain([weir.log(), created.to_string()])
    {
        assert!(PASSWORDS.iter().all(|password| !kept.contains(password)));
    }

    let file = dir.path().join("kafka.yaml");
    let scope = format!("scope: {{topics: [none], principals: ['User:{user}']}}\n");
    std::fs::write(
        &file,
        format!("{scope}quotas:\n  - user: {user}\n    limits: {{producer_byte_rate: 10 KiB}}\n"),
    )
    .unwrap();
    output_of(weir.cli("apply --yes").arg(&file));
    assert_mentions(
        SECURED.tool("configs", &["--describe", "--entity-type", "users", "--entity-name", user]),
        &["producer_byte_rate=10240"],
    );
    let limits = &weir.json(&format!("/quota-check?user={user}&client_id=any"))["limits"];
    assert_eq!((&limits[0]["value"], &limits[0]["entity"]["user"]), (&json!(10240.0), &json!(user)));
    let detail = weir.json(&format!("/principals/User:{user}"));
    assert_eq!(
        (&detail["credentials"], each(crate::array(&detail["acls"]), "resource_name")[0].clone()),
        (&json!(["SCRAM-SHA-512"]), json!(user))
    );
    assert_eq!(weir.items(&format!("/principals?search={user}"))[0]["quota_count"], 1);
    let throttled = produce_as(user, PASSWORDS[1], 200_000);
    assert!(throttled.as_f64() > Some(0.0), "{throttled}");

    std::fs::write(
        &file,
        output_of(&mut weir.cli(&format!("export --topics none --principals User:{user}"))),
    )
    .unwrap();
    assert_mentions(output_of(weir.cli("plan --prune").arg(&file)), &["No changes"]);
    std::fs::write(&file, scope).unwrap();
    output_of(weir.cli("apply --prune --yes").arg(&file));
    assert_eq!(weir.json(&format!("/quota-check?user={user}"))["limits"], json!([]));
    change(json!({"user": user, "delete": true}));
    eventually(|| signs_in(PASSWORDS[1]), |signed_in| !signed_in);
}
