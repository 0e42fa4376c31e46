//! Rights on connectors, as far as they show without a Connect cluster.

use serde_json::{Value, json};

use super::{Caller, assert_forbidden, everywhere, give, grant, person, start_weir, text};
use crate::{array, assert_mentions};

fn on_connectors(role: &str, pattern: &str) -> Value {
    json!({"role": role, "clusters": ["default"], "topics": [], "groups": [], "connectors": [pattern]})
}

/// What follows `connector:` in each such permission of the caller.
fn connector_permissions(caller: &Caller) -> Vec<String> {
    let session = caller.json("/auth/session");
    let names = array(&session["permissions"]).iter().map(text);
    names.filter_map(|name| name.strip_prefix("connector:")).map(str::to_owned).collect()
}

#[test]
fn only_a_grant_with_connector_patterns_or_an_administrators_gives_rights_on_connectors() {
    let weir = start_weir(&[]);
    let ada = person(&weir, "ada", &[everywhere("operator"), grant("administrator", "*")]);
    assert_eq!(connector_permissions(&ada), [""; 0]);
    assert_forbidden(ada.get("~/connectors"), &["connector:read"]);
    let token = ada.call("POST", "/tokens", json!({"name": "refused", "permissions": ["connector:read"]}));
    assert_mentions(
        token.problem(400, "invalid_request"),
        &["ada does not have \"View connectors\" (connector:read)"],
    );

    give(&weir, "ada", &[json!({"role": "operator", "clusters": ["default"], "connectors": ["pay-*"]})]);
    assert_eq!(connector_permissions(&ada), ["read", "operate", "seek"]);
    assert_eq!([ada.list("~/connectors", "name"), ada.list("~/topics", "name")], [json!([]), json!([])]);

    give(&weir, "ada", &[everywhere("administrator")]);
    for administrator in [ada, Caller::admin(&weir)] {
        assert_eq!(connector_permissions(&administrator), ["read", "operate", "seek", "write", "delete"]);
        assert_eq!(administrator.json("/auth/session")["entitlements"][0]["connectors"], json!(["*"]));
    }
}

#[test]
fn connector_patterns_are_checked_and_kept_in_teams_tokens_and_the_session() {
    let weir = start_weir(&[]);
    let admin = Caller::admin(&weir);
    let grants = [on_connectors("viewer", "Pay sink (*)"), grant("viewer", "pay-*")];
    let ada = person(&weir, "ada", &grants);
    assert_eq!(admin.json("/teams/ada")["grants"], json!(grants));
    assert_eq!(ada.json("/auth/session")["entitlements"][0]["connectors"], json!(["Pay sink (*)"]));
    assert_mentions(admin.json("/audit?action=team_change").to_string(), &["connectors [Pay sink (*)]"]);
    let team = admin.call("PUT", "/teams/other", json!({"grants": [on_connectors("viewer", "^pay.+")]}));
    assert_mentions(team.problem(400, "invalid_request"), &["grants[0].connectors", "regular expression"]);

    let reading = json!(["connector:read"]);
    let narrow = ada.new_token(json!({"permissions": reading, "connectors": ["*eu*"]}));
    let wide = ada.new_token(json!({"permissions": reading}));
    assert_eq!(
        [&narrow["scope"]["connectors"], &wide["scope"]["connectors"]],
        [&json!(["*eu*"]), &json!(["*"])]
    );
    assert_eq!(connector_permissions(&Caller::bearing(&weir, &narrow)), ["read"]);
    let useless =
        ada.call("POST", "/tokens", json!({"name": "none", "permissions": reading, "connectors": []}));
    assert_mentions(useless.problem(400, "invalid_request"), &["at least one pattern in connectors"]);
}

#[test]
fn silencing_a_connector_needs_the_right_on_it() {
    let weir = start_weir(&[]);
    let ada = person(&weir, "ada", &[on_connectors("operator", "pay-*")]);
    let bob = person(&weir, "bob", &[everywhere("operator")]);
    let silence = |caller: &Caller, connector: Option<&str>| {
        caller.call("POST", "~/silences", json!({"connector": connector, "duration_seconds": 600}))
    };
    assert_eq!(silence(&ada, Some("pay-*")).json()["connector"], "pay-*");
    assert_forbidden(silence(&ada, Some("*")), &["alert:silence", "the connector"]);
    assert_forbidden(silence(&bob, Some("pay-sink")), &["alert:silence", "pay-sink"]);
    assert_eq!(
        [ada.list("~/silences", "connector"), bob.list("~/silences", "id")],
        [json!(["pay-*"]), json!([])]
    );

    assert_eq!(silence(&bob, None).json()["spares_connectors"], true);
    assert_eq!(silence(&Caller::admin(&weir), None).json()["spares_connectors"], false);
}
