//! Teams and roles in weir.yaml.

use serde_json::{Value, json};

use super::{Folder, browser_after, sign_in, viewers};
use crate::{KAFKA, array, assert_mentions, each};

const PASSWORD: &str = "correct horse battery";

#[test]
fn they_give_rights_cannot_be_edited_and_go_when_the_file_drops_them() {
    KAFKA.filled_topic("declared", 1, 1);
    KAFKA.filled_topic("undeclared", 1, 1);
    let folder = Folder::new();
    let grants = json!([{"role": "reader", "clusters": ["default"], "topics": ["declared"]}]);
    let config = |teams: Value| {
        json!({
            "data_dir": "data", "clusters": [{"name": "default", "bootstrap": KAFKA.bootstrap}],
            "roles": [{"name": "reader", "permissions": ["record:read"]}], "teams": teams,
        })
    };
    let team = |name| json!({"name": name, "members": ["Ada"], "grants": grants});
    let mut weir = folder.start(config(json!([team("readers"), team("administrators")])), &[]).sampled();
    weir.administer("POST", "/api/v1/users", json!({"name": "ada", "password": PASSWORD}));
    let ada = browser_after(&weir, &sign_in(&weir, "ada", PASSWORD));
    let reading = |topic| ada.get(&format!("/api/v1/clusters/default/topics/{topic}/records")).status;
    assert_eq!(["declared", "undeclared"].map(reading), [200, 404]);
    assert_eq!(weir.admin.get("/api/v1/teams/readers").json()["from_configuration"], true);

    let admin = weir.admin.with("Content-Type", "application/json");
    for (method, path, body) in [
        ("PUT", "/teams/readers", json!({"grants": []})),
        ("DELETE", "/teams/readers", Value::Null),
        ("PUT", "/roles/reader", json!({"permissions": ["record:produce"]})),
        ("DELETE", "/roles/reader", Value::Null),
        ("POST", "/users", json!({"name": "eve", "teams": ["readers"]})),
    ] {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let refusal = admin.send(method, &format!("/api/v1{path}"), &body);
        assert_mentions(refusal.problem(409, "from_configuration"), &["weir.yaml"]);
    }
    // The file has taken the name of the first administrator's team.
    let first =
        weir.anonymous.post("/api/v1/auth/setup", &json!({"token": weir.setup_token, "password": PASSWORD}));
    assert!(array(&first.json()["permissions"]).contains(&json!("weir:administer")), "{first:?}");

    weir.terminate();
    let weir = folder.start(config(json!([])), &[]);
    assert_eq!(sign_in(&weir, "ada", PASSWORD).json()["teams"], json!([]));
    assert_eq!(
        each(array(&weir.admin.get("/api/v1/teams").json()["items"]), "name"),
        json!(["administrators-2"])
    );
}

#[test]
fn a_stored_team_that_the_file_has_replaced_does_not_come_back() {
    let folder = Folder::new();
    let start = |teams: Value| folder.start(json!({"data_dir": "data", "teams": teams}), &[]);
    let grants = json!([{"role": "administrator", "clusters": ["*"], "topics": ["*"], "groups": ["*"]}]);
    start(json!([])).administer(
        "PUT",
        "/api/v1/teams/ops",
        json!({"provider_groups": ["everyone"], "grants": grants}),
    );
    drop(start(json!([viewers("ops", &["on-call"])])));

    let weir = start(json!([]));
    assert_eq!(weir.admin.get("/api/v1/teams/ops").status, 404);
    let entry = weir.admin.get("/api/v1/audit").json()["items"][0].take();
    assert_mentions(entry, &["(weir.yaml)", "the team ops"]);
}
