//! Signing in through a real OpenLDAP, which lets an empty password bind as anonymous.

use serde_json::{Value, json};
use weir_tests::{Rig, Weir, eventually};

use super::{Folder, browser_after, sign_in, viewers};
use crate::{array, assert_mentions, each, text};

struct Directory {
    server: Rig,
    folder: Folder,
}

impl Directory {
    fn start() -> Self {
        let directory = Self { server: Rig::start(&["ldap"]), folder: Folder::new() };
        directory.folder.put("bind-password", text(&directory.server.ready["bind_password"]));
        directory
    }

    fn add_user(&self, uid: &str, password: &str) -> Value {
        self.server.ask("add_user", json!({"uid": uid, "password": password}))
    }

    fn set_group(&self, name: &str, members: &[&Value]) -> Value {
        self.server.ask("set_group", json!({"cn": name, "members": members}))
    }

    fn weir(&self, changed: Value, teams: Value) -> Weir {
        let ready = &self.server.ready;
        let mut ldap = json!({
            "url": ready["url"], "truststore": {"file": ready["ca"]}, "user_base": ready["user_base"],
            "bind_dn": ready["bind_dn"], "bind_password": "${file:bind-password}",
        });
        ldap.as_object_mut().unwrap().extend(changed.as_object().unwrap().clone());
        self.folder.start(json!({"ldap": ldap, "teams": teams}), &[])
    }
}

#[track_caller]
fn teams_after_sign_in(weir: &Weir, name: &str, password: &str) -> Value {
    let answer = sign_in(weir, name, password);
    assert_eq!((answer.status, &answer.json()["sign_in"]), (200, &json!("directory")), "{answer:?}");
    answer.json()["teams"].take()
}

#[track_caller]
fn assert_refused(weir: &Weir, name: &str, password: &str) {
    let detail = sign_in(weir, name, password).problem(401, "sign_in_failed");
    assert_eq!(detail, "The user name or the password is wrong.", "{name}");
}

#[test]
fn groups_become_teams_over_starttls_and_ldaps() {
    let directory = Directory::start();
    let [ada, bob] = ["ada", "bob"].map(|name| directory.add_user(name, "pässword"));
    let ops = directory.set_group("ops", &[&ada, &bob]);
    let teams = json!([
        viewers("by-dn", &[&text(&ops).to_uppercase().replace(',', ", ")]),
        viewers("by-name", &["ops"])
    ]);

    let weir = directory.weir(json!({}), teams.clone());
    assert_eq!(weir.anonymous.get("/api/v1/auth/session").json()["can_sign_in"], true);
    assert_eq!(teams_after_sign_in(&weir, "ada", "pässword"), json!(["by-dn"]));
    let ready = &directory.server.ready;
    let servers = format!("ldaps://localhost:1 {}", text(&ready["ldaps_url"]));
    let weir = directory.weir(json!({"url": servers, "group_base": ready["group_base"]}), teams);
    let browser = browser_after(&weir, &sign_in(&weir, " ADA", "pässword"));
    assert_eq!(browser.get("/api/v1/auth/session").json()["teams"], json!(["by-dn", "by-name"]));

    directory.set_group("ops", &[&bob]);
    assert_eq!(teams_after_sign_in(&weir, "ada", "pässword"), json!([]));
    assert_eq!(browser.get("/api/v1/auth/session").json()["teams"], json!([]));
    assert_eq!(each(array(&weir.admin.get("/api/v1/users").json()["items"]), "name"), json!(["ada"]));
    assert_mentions(weir.admin.get("/api/v1/audit").text(), &["Sign in through the directory"]);
}

#[test]
fn only_the_right_name_and_password_sign_in() {
    let directory = Directory::start();
    let awkward = r"o*(b)\,rien";
    directory.add_user("ada", "secret");
    let member = directory.add_user(awkward, "other");
    directory.set_group("ops", &[&member]);
    for unit in ["north", "south"] {
        directory.server.ask("add_user", json!({"uid": "twin", "password": "secret", "ou": unit}));
    }
    let group_base = &directory.server.ready["group_base"];
    let weir = directory.weir(json!({"group_base": group_base}), json!([viewers("ops", &["ops"])]));
    for (name, password) in [
        ("ada", ""),
        ("ada", "\0"),
        ("ada", "wrong"),
        ("", ""),
        ("nobody", "secret"),
        ("a*", "secret"),
        ("nobody)(uid=ada", "secret"),
        ("twin", "secret"),
    ] {
        assert_refused(&weir, name, password);
    }
    assert_eq!(weir.admin.get("/api/v1/users").json()["items"], json!([]));
    assert_eq!(teams_after_sign_in(&weir, awkward, "other"), json!(["ops"]));

    // The directory reads each of these as ada, and they share her limit.
    let guesses = ["ada", "ａda", "aｄa", "adａ"]
        .repeat(4)
        .into_iter()
        .map(|name| sign_in(&weir, name, "guess").status);
    assert!(guesses.filter(|status| *status == 429).count() > 0);
}

#[test]
fn a_name_in_the_directory_takes_over_nobody() {
    let directory = Directory::start();
    let [_, _, first] =
        ["admin", "local", "reused"].map(|name| directory.add_user(name, "from the directory"));
    let mut by_name = viewers("by-name", &[]);
    by_name["members"] = json!(["reused"]);
    let weir = directory.weir(json!({}), json!([by_name]));
    weir.administer("POST", "/api/v1/users", json!({"name": "local", "password": "correct horse battery"}));
    assert_refused(&weir, "local", "from the directory");
    assert_eq!(sign_in(&weir, "local", "correct horse battery").json()["sign_in"], "password");
    assert_eq!(sign_in(&weir, "admin", "from the directory").json()["user"], "admin-2");

    assert_eq!(teams_after_sign_in(&weir, "reused", "from the directory"), json!([]));
    assert_mentions(weir.log(), &["names only local users"]);
    weir.administer("PATCH", "/api/v1/users/reused", json!({"disabled": true}));
    assert_mentions(
        sign_in(&weir, "reused", "from the directory").problem(401, "sign_in_failed"),
        &["disabled"],
    );
    directory.server.ask("remove_user", json!({"dn": first}));
    directory.add_user("reused", "a newcomer's");
    assert_eq!(sign_in(&weir, "reused", "a newcomer's").json()["user"], "reused-2");
}

#[test]
fn a_directory_that_cannot_be_used_is_named_and_is_no_wrong_password() {
    let directory = Directory::start();
    directory.add_user("ada", "secret");
    let complaint = |weir: &Weir| {
        assert!(!sign_in(weir, "ada", "secret").problem(503, "directory_unavailable").contains("localhost"));
        weir.log()
    };
    for (changed, words) in [
        (json!({"truststore": null}), "not signed by an authority that Weir trusts"),
        (json!({"bind_password": "wrong"}), "refused Weir's own account"),
        (json!({"user_base": "ou=nobody,dc=example,dc=org"}), "the search of user_base failed"),
    ] {
        assert_mentions(complaint(&directory.weir(changed, json!([]))), &[words]);
    }

    let weir = directory.weir(json!({}), json!([]));
    directory.server.ask("stop", json!({}));
    assert_mentions(complaint(&weir), &["can't be reached"]);
    directory.server.ask("start", json!({}));
    directory
        .server
        .ask("set_password", json!({"dn": directory.server.ready["bind_dn"], "password": "rotated"}));
    directory.folder.put("bind-password", "rotated");
    // Each attempt comes from another address, since one may make only ten in a minute.
    let mut addresses = (1..).map(|number: u32| std::net::Ipv4Addr::from(number).to_string());
    let attempt = || {
        let client = weir.anonymous.with("X-Forwarded-For", &addresses.next().unwrap());
        client.post("/api/v1/auth/sign-in", &json!({"username": "ada", "password": "secret"})).status
    };
    eventually(attempt, |status| *status == 200);
}
