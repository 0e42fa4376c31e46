//! Single sign-on as providers really do it, and the headers of the proxies in front of Weir.

use std::net::TcpListener;
use std::process::Command;

use serde_json::{Value, json};
use weir_tests::{Rig, TOKEN, Weir, eventually, output_of};

use super::{Folder, browser_after, sign_in, viewers};
use crate::{KAFKA, array, assert_mentions, text};

/// curl, with cookies of its own.
struct Browser(Folder);

impl Browser {
    /// Gives the body, and the address at which it ended or to which it was sent on.
    fn open(&self, url: &str, options: &[&str]) -> (String, String) {
        let jar = self.0.path("cookies");
        let mut curl = Command::new("curl");
        curl.args(["--silent", "--show-error", "--noproxy", "*", "-b", &jar, "-c", &jar]);
        let printed =
            output_of(curl.args(["-w", "\n%{url_effective}\n%{redirect_url}"]).args(options).arg(url));
        let [redirect, last, body] = Vec::from_iter(printed.rsplitn(3, '\n'))[..] else {
            panic!("{printed}")
        };
        (body.to_owned(), if redirect.is_empty() { last } else { redirect }.to_owned())
    }

    fn start(weir: &Weir) -> (Self, String) {
        let browser = Self(Folder::new());
        let (_, provider) = browser.open(&format!("{}/api/v1/auth/oidc/start", weir.anonymous.url), &[]);
        (browser, provider)
    }

    /// Follows the provider back to Weir. Gives the session with its cookie, or the cause of the failure.
    fn come_back(&self, weir: &Weir, mut url: String) -> Result<Value, String> {
        while !url.starts_with(&weir.anonymous.url) || url.contains("/api/") {
            url = self.open(&url, &[]).1;
        }
        match url.split_once("#sign_in_failed=") {
            Some((_, cause)) => Err(cause.replace('+', " ")),
            None => {
                let mut session: Value =
                    self.open(&format!("{}/api/v1/auth/session", weir.anonymous.url), &[]).0.parse().unwrap();
                let jar = std::fs::read_to_string(self.0.path("cookies")).unwrap();
                let cookie = jar.lines().find_map(|line| line.split_once("weir_session\t")).unwrap().1;
                session["cookie"] = format!("weir_session={cookie}").into();
                Ok(session)
            }
        }
    }
}

struct Provider {
    server: Rig,
    folder: Folder,
    listen: String,
}

impl Provider {
    fn start() -> Self {
        // The provider must know Weir's address before Weir can know the provider's.
        let listen =
            format!("127.0.0.2:{}", TcpListener::bind("127.0.0.2:0").unwrap().local_addr().unwrap().port());
        let server =
            Rig::start(&["oidc", "--redirect-uri", &format!("http://{listen}/api/v1/auth/oidc/callback")]);
        let folder = Folder::new();
        folder.put("secret", text(&server.ready["client_secret"]));
        Self { server, folder, listen }
    }

    fn weir(&self, scopes: Value) -> Weir {
        let ready = &self.server.ready;
        let oidc = json!({
            "issuer": ready["issuer"], "client_id": ready["client_id"], "client_secret": "${file:secret}", "scopes": scopes,
        });
        self.folder.start(
            json!({"oidc": oidc, "teams": [viewers("ops", &["ops"])]}),
            &[("WEIR_LISTEN", &self.listen)],
        )
    }

    fn set_ada(&self, mut account: Value) {
        account["username"] = "ada".into();
        account["password"] = "secret".into();
        self.server.ask("set_account", account);
    }

    fn sign_in(&self, weir: &Weir) -> Result<Value, String> {
        let (browser, mut url) = Browser::start(weir);
        while url.starts_with(text(&self.server.ready["issuer"])) && !url.contains("/login/") {
            url = browser.open(&url, &[]).1;
        }
        if url.contains("/login/") {
            url = browser.open(&url, &["-d", "username=ada&password=secret"]).1;
        }
        browser.come_back(weir, url)
    }

    #[track_caller]
    fn assert_ada_is_in_ops(&self, weir: &Weir) {
        assert_eq!(self.sign_in(weir).map(|mut session| session["teams"].take()), Ok(json!(["ops"])));
    }
}

#[test]
fn the_groups_scope_is_asked_only_of_a_provider_that_has_it() {
    let provider = Provider::start();
    provider.set_ada(json!({"groups": ["ops"]}));
    let insisting = provider.weir(json!(["profile", "groups"]));
    assert_mentions(provider.sign_in(&insisting).unwrap_err(), &["invalid_scope", "Invalid scopes"]);
    drop(insisting);

    let weir = provider.weir(Value::Null);
    provider.assert_ada_is_in_ops(&weir);
    provider.server.ask("set_groups_scope", json!({"enabled": true}));
    provider.assert_ada_is_in_ops(&weir);

    provider.server.ask("set_client_secret", json!({"secret": "a-rotated-secret"}));
    assert_mentions(
        provider.sign_in(&weir).unwrap_err(),
        &["invalid_client", "client authentication failed"],
    );
    provider.folder.put("secret", "a-rotated-secret");
    eventually(|| provider.sign_in(&weir).err(), Option::is_none);
}

#[test]
fn many_groups_still_give_rights_or_a_reason() {
    let provider = Provider::start();
    let weir = provider.weir(Value::Null);
    let groups = Vec::from_iter((0..1500).map(|number| format!("group-{number}")).chain(["ops".into()]));
    provider.set_ada(json!({"groups": groups}));
    provider.assert_ada_is_in_ops(&weir);

    let pointer = json!({"_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": {"endpoint": "http://127.0.0.1:1"}}});
    provider.set_ada(json!({"groups": groups, "omit_groups": true, "claims": pointer}));
    provider.assert_ada_is_in_ops(&weir);

    provider.server.ask("set_graph_permission", json!({"granted": false}));
    assert_mentions(provider.sign_in(&weir).unwrap_err(), &["too many groups", "403", "User.Read"]);
    let ada = weir.admin.get("/api/v1/users").json()["items"][0].take();
    assert_eq!((&ada["teams"], array(&ada["provider_groups"]).len()), (&json!(["ops"]), 1000));
}

#[test]
fn a_second_audience_is_taken_and_a_token_for_another_client_is_not() {
    let provider = Provider::start();
    let weir = provider.weir(Value::Null);
    let own = &provider.server.ready["client_id"];
    for claims in [json!({"aud": [own, "project"]}), json!({"aud": [own, "project"], "azp": own})] {
        provider.set_ada(json!({"groups": ["ops"], "claims": claims}));
        provider.assert_ada_is_in_ops(&weir);
    }
    for (claims, words) in [
        (json!({"aud": [own, "other"], "azp": "other"}), "issued to another client"),
        (json!({"aud": ["project", "other"]}), "not valid"),
    ] {
        provider.set_ada(json!({"groups": ["ops"], "claims": claims}));
        assert_mentions(provider.sign_in(&weir).unwrap_err(), &[words]);
    }
}

#[test]
fn one_person_cannot_ask_by_single_sign_on_and_approve_through_the_directory() {
    KAFKA.filled_topic("twice", 1, 10);
    KAFKA.commit("twice", &[("twice", 0, 2)]);
    let (provider, directory) = (Provider::start(), Rig::start(&["ldap"]));
    provider.set_ada(json!({"groups": ["ops"]}));
    let members =
        ["ada", "bob"].map(|name| directory.ask("add_user", json!({"uid": name, "password": "secret"})));
    let group = directory.ask("set_group", json!({"cn": "ops", "members": members}));
    let mut team = viewers("ops", &["ops", text(&group)]);
    team["grants"][0]["role"] = "operator".into();
    let (oidc, ldap) = (&provider.server.ready, &directory.ready);
    let config = json!({
        "clusters": [{"name": "default", "bootstrap": KAFKA.bootstrap, "approval_required_for": ["moves_offsets"]}],
        "oidc": {"issuer": oidc["issuer"], "client_id": oidc["client_id"], "client_secret": oidc["client_secret"]},
        "ldap": {
            "url": ldap["url"], "truststore": {"file": ldap["ca"]}, "user_base": ldap["user_base"],
            "bind_dn": ldap["bind_dn"], "bind_password": ldap["bind_password"],
        },
        "teams": [team],
    });
    let weir = provider.folder.start(config, &[("WEIR_LISTEN", &provider.listen)]).sampled();
    let [ada, bob] = ["ada", "bob"].map(|name| browser_after(&weir, &sign_in(&weir, name, "secret")));
    let reset = json!({"to": {"type": "latest"}});
    let change = ada.post("/api/v1/clusters/default/groups/twice/offset-resets", &reset).json();
    let path = format!("/api/v1/clusters/default/changes/{}", text(&change["id"]));
    assert_eq!(ada.post(&format!("{path}/apply"), &json!({})).json()["state"], "held");

    let session = provider.sign_in(&weir).unwrap();
    let twin = weir
        .anonymous
        .with("Cookie", text(&session["cookie"]))
        .with("X-CSRF-Token", text(&session["csrf_token"]));
    assert_mentions(
        twin.post(&format!("{path}/approve"), &json!({})).problem(403, "own_change"),
        &["two different people"],
    );
    assert!(bob.post(&format!("{path}/approve"), &json!({})).status < 300);
}

#[test]
fn a_proxys_headers_hide_neither_the_session_nor_the_address() {
    let weir = Weir::start(&[]);
    let password = "correct horse battery";
    weir.administer("POST", "/api/v1/users", json!({"name": "ada", "password": password}));
    let browser = browser_after(&weir, &sign_in(&weir, "ada", password));
    let user_with = |header: &str| {
        browser.with("Authorization", header).get("/api/v1/auth/session").json()["user"].take()
    };
    assert_eq!(["Basic YTpi", "Bearer eyJhbGciOiJSUzI1NiJ9.e30.c2ln"].map(user_with), ["ada"; 2]);
    assert_eq!(user_with(&format!("Bearer {TOKEN}")), "admin");
    assert_eq!(user_with("Bearer weir_revoked"), Value::Null);
    // It is still a browser's request, which another site could have made.
    let forged = browser.with("Authorization", "Basic YTpi").with("X-CSRF-Token", "");
    assert_eq!(forged.post("/api/v1/tokens", &json!({"name": "a", "permissions": []})).status, 403);

    let behind_gateway = weir.anonymous.with("X-Forwarded-For", "203.0.113.7:51234");
    behind_gateway.post("/api/v1/auth/sign-in", &json!({"username": "ada", "password": password}));
    assert_mentions(weir.admin.get("/api/v1/audit").text(), &["with a password from 203.0.113.7\""]);
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn a_real_keycloak_signs_people_in_under_the_default_settings() {
    let keycloak = Rig::start(&["keycloak"]);
    let sign_in = |client: &str, scopes: Value| {
        let ready = &keycloak.ready;
        let oidc = json!({"issuer": ready["issuer"], "client_id": client, "client_secret": ready["client_secret"], "scopes": scopes});
        let weir = Folder::new().start(json!({"oidc": oidc, "teams": [viewers("ops", &["ops"])]}), &[]);
        let (browser, url) = Browser::start(&weir);
        let callback = keycloak.ask("sign_in", json!({"url": url}));
        browser
            .come_back(&weir, text(&callback).to_owned())
            .map(|session| json!([session["user"], session["teams"]]))
    };
    assert_eq!(sign_in("weir", Value::Null), Ok(json!(["alice", ["ops"]])));
    assert_eq!(sign_in("weir-two-audiences", Value::Null), Ok(json!(["alice", ["ops"]])));
    assert_eq!(sign_in("weir-stock", Value::Null), Ok(json!(["alice", []])));
    assert_mentions(sign_in("weir", json!(["groups"])).unwrap_err(), &["invalid_scope", "Invalid scopes"]);
}
