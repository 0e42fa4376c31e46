//! People and pipelines: what each may see and do, approvals, and Weir as a team deploys it.

mod approvals;
mod connector_grants;
mod deployment;
mod effects;
mod grants;
mod leaks;
mod people;
mod stored;
mod tokens;
mod unmatched;
mod versions;
mod walk;

use serde_json::{Value, json};
use weir_tests::{Answer, Http, Kafka, Weir};

use crate::KAFKA;
use crate::text;

const PASSWORD: &str = "correct horse battery";

/// Someone's browser, or a token. Paths are under `/api/v1`, and `~` stands for the cluster `default`.
#[derive(Clone)]
pub struct Caller(pub Http);

impl Caller {
    fn admin(weir: &Weir) -> Self {
        Self(weir.admin.clone())
    }

    fn bearing(weir: &Weir, token: &Value) -> Self {
        Self(weir.anonymous.with("Authorization", &format!("Bearer {}", text(&token["secret"]))))
    }

    #[track_caller]
    fn signed_in(weir: &Weir, answer: &Answer) -> Self {
        assert_eq!(answer.status, 200, "{answer:?}");
        let browser = weir.anonymous.with("Cookie", answer.header("set-cookie").split(';').next().unwrap());
        Self(browser.with("X-CSRF-Token", text(&answer.json()["csrf_token"])))
    }

    /// The same credentials, sent to another instance.
    fn at(&self, weir: &Weir) -> Self {
        let mut moved = self.clone();
        moved.0.url.clone_from(&weir.anonymous.url);
        moved
    }

    fn call(&self, method: &str, path: &str, body: Value) -> Answer {
        let path = format!("/api/v1{}", path.replacen('~', "/clusters/default", 1));
        let body = if body.is_null() { String::new() } else { body.to_string() };
        self.0.with("Content-Type", "application/json").send(method, &path, &body)
    }

    /// A call that must succeed.
    #[track_caller]
    fn ok(&self, method: &str, path: &str, body: Value) -> Value {
        let answer = self.call(method, path, body);
        assert!((200..300).contains(&answer.status), "{method} {path}: {answer:?}");
        if answer.body.is_empty() { Value::Null } else { answer.json() }
    }

    fn get(&self, path: &str) -> Answer {
        self.call("GET", path, Value::Null)
    }

    #[track_caller]
    pub fn json(&self, path: &str) -> Value {
        self.ok("GET", path, Value::Null)
    }

    /// One field of each item of a list's first page.
    #[track_caller]
    fn list(&self, path: &str, field: &str) -> Value {
        crate::each(crate::array(&self.json(path)["items"]), field)
    }

    fn act_on(&self, change: &Value, action: &str, body: Value) -> Answer {
        self.call("POST", &format!("~/changes/{}/{action}", text(&change["id"])), body)
    }

    fn approve(&self, change: &Value) -> Answer {
        self.act_on(change, "approve", json!({}))
    }

    /// Previews moving the group on by one, which shows how often it was done.
    fn try_shift(&self, group: &str) -> Answer {
        self.call(
            "POST",
            &format!("~/groups/{group}/offset-resets"),
            json!({"to": {"type": "shift", "by": 1}}),
        )
    }

    #[track_caller]
    fn shift(&self, group: &str) -> Value {
        let answer = self.try_shift(group);
        assert_eq!(answer.status, 201, "{answer:?}");
        answer.json()
    }

    /// Applies a shift, which must then be held.
    #[track_caller]
    fn ask(&self, group: &str, apply: Value) -> Value {
        let answer = self.act_on(&self.shift(group), "apply", apply);
        assert_eq!((answer.status, &answer.json()["state"]), (202, &json!("held")), "{answer:?}");
        answer.json()
    }

    #[track_caller]
    fn new_token(&self, mut fields: Value) -> Value {
        fields["name"] = "pipeline".into();
        self.ok("POST", "/tokens", fields)
    }
}

fn sign_in(from: &Http, name: &str, password: &str) -> Answer {
    from.post("/api/v1/auth/sign-in", &json!({"username": name, "password": password}))
}

/// The role in the cluster `default`, on the topics and groups that match.
fn grant(role: &str, names: &str) -> Value {
    json!({"role": role, "clusters": ["default"], "topics": [names], "groups": [names]})
}

fn everywhere(role: &str) -> Value {
    json!({"role": role, "clusters": ["*"], "topics": ["*"], "groups": ["*"]})
}

/// Replaces the grants of the team that is named after its one member.
#[track_caller]
fn give(weir: &Weir, name: &str, grants: &[Value]) {
    Caller::admin(weir).ok("PUT", &format!("/teams/{name}"), json!({"members": [name], "grants": grants}));
}

/// A new user in a team of their own, signed in.
#[track_caller]
pub fn person(weir: &Weir, name: &str, grants: &[Value]) -> Caller {
    Caller::admin(weir).ok("POST", "/users", json!({"name": name, "password": PASSWORD}));
    give(weir, name, grants);
    Caller::signed_in(weir, &sign_in(&weir.anonymous, name, PASSWORD))
}

#[track_caller]
fn set_policy(weir: &Weir, policy: Value) {
    Caller::admin(weir).ok("PATCH", "~/policy", policy);
}

fn gate_resets(weir: &Weir) {
    set_policy(weir, json!({"approval_required": ["offset_reset"]}));
}

/// A topic with ten records, and a group of the same name that has read two.
fn reading_group(kafka: &Kafka, name: &str) {
    kafka.filled_topic(name, 1, 10);
    kafka.commit(name, &[(name, 0, 2)]);
}

/// Samples only once.
fn start_weir(options: &[&str]) -> Weir {
    let always = ["--bootstrap", &KAFKA.bootstrap, "--sample-interval", "1h", "--live-deadline", "20s"];
    Weir::start(&[&always, options].concat()).sampled()
}

/// Runs one of Weir's other commands in `dir`, and gives whether it succeeded and all that it printed.
fn command(dir: &std::path::Path, arguments: &[&str]) -> (bool, String) {
    let mut command = std::process::Command::new(Weir::binary());
    let output = command.args(arguments).current_dir(dir).env_clear().output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn assert_forbidden(answer: Answer, words: &[&str]) {
    crate::assert_mentions(answer.problem(403, "forbidden"), words);
}

/// Made by that person, so that nobody else has had a hand in it.
pub fn token_of_an_operator(weir: &Weir, permissions: &[&str]) -> Value {
    person(weir, "operator", &[everywhere("operator")]).new_token(json!({"permissions": permissions}))
}
