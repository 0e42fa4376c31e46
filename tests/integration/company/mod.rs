//! Weir in a company: its logins, its directory, its pagers, its poolers and its assistants.

mod aws;
mod channels;
mod configured_teams;
mod directory;
mod kerberos;
mod managed;
mod mcp;
mod pooler;
mod rotation;
mod sign_on;

use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};
use tempfile::TempDir;
use weir_tests::{Answer, Http, Kafka, Weir, eventually};

use crate::{array, text};

/// Its sessions last three seconds, so a Weir that watches it logs in again and again.
static GUARDED: LazyLock<Kafka> = LazyLock::new(|| Kafka::start(Kafka::NEWEST, &["--kerberos", "--msk"]));

/// A folder with weir.yaml, and the files that it names.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    /// Replaces the file as Kubernetes does, by swapping a link.
    fn put(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let (_, target) = tempfile::NamedTempFile::new_in(self.0.path()).unwrap().keep().unwrap();
        std::fs::write(&target, content).unwrap();
        let link = PathBuf::from(format!("{}.link", target.display()));
        std::os::unix::fs::symlink(&target, &link).unwrap();
        std::fs::rename(link, self.path(name)).unwrap();
        self.path(name)
    }

    fn copy(&self, name: &str, from: &str) -> String {
        self.put(name, std::fs::read(from).unwrap())
    }

    /// JSON is YAML too.
    fn start(&self, config: Value, variables: &[(&str, &str)]) -> Weir {
        let file = self.put("weir.yaml", serde_json::to_string_pretty(&config).unwrap());
        Weir::start_with(
            &["--config", &file, "--sample-interval", "300ms", "--live-deadline", "20s"],
            variables,
        )
    }
}

#[track_caller]
fn tested(weir: &Weir, connection: Value) -> Value {
    let answer =
        weir.admin.post("/api/v1/connection-tests", &json!({"name": "default", "connection": connection}));
    assert_eq!(answer.status, 200, "{answer:?}");
    answer.json()
}

#[track_caller]
fn assert_passes(test: &Value) {
    assert_eq!(test["passed"], true, "{}", test["steps"]);
}

#[track_caller]
fn assert_fails_at(test: &Value, step: &str, words: &[&str]) {
    let failed = array(&test["steps"]).iter().find(|step| step["outcome"] == "failed");
    let failed = failed.unwrap_or_else(|| panic!("no step failed: {test}"));
    assert_eq!(failed["name"], step, "{}", test["steps"]);
    crate::assert_mentions(text(&failed["detail"]), words);
}

#[track_caller]
fn register(weir: &Weir, name: &str, connection: Value) {
    weir.administer("POST", "/api/v1/clusters", json!({"name": name, "connection": connection}));
}

fn health_of(weir: &Weir, cluster: &str) -> String {
    weir.admin.get(&format!("/api/v1/clusters/{cluster}")).json()["health"].to_string()
}

#[track_caller]
fn wait_until_reached(weir: &Weir, cluster: &str) {
    eventually(
        || weir.admin.get(&format!("/api/v1/clusters/{cluster}")).json(),
        |it| {
            it["reachable_broker_count"]["value"] == 1
                && !it["health"].to_string().contains("cluster_unreachable")
        },
    );
}

/// The lines of /metrics that count requests to Kafka which got no answer.
fn failed_requests(weir: &Weir) -> Vec<String> {
    let metrics = weir.admin.get("/metrics").text();
    let lines = metrics.lines().filter(|line| line.starts_with("weir_broker_requests_total"));
    lines.filter(|line| !line.contains("\"answered\"")).map(String::from).collect()
}

fn sign_in(weir: &Weir, name: &str, password: &str) -> Answer {
    weir.anonymous.post("/api/v1/auth/sign-in", &json!({"username": name, "password": password}))
}

#[track_caller]
fn browser_after(weir: &Weir, signing_in: &Answer) -> Http {
    assert_eq!(signing_in.status, 200, "{signing_in:?}");
    let browser = weir.anonymous.with("Cookie", signing_in.header("set-cookie").split(';').next().unwrap());
    browser.with("X-CSRF-Token", text(&signing_in.json()["csrf_token"]))
}

/// A team of weir.yaml that sees everything.
fn viewers(name: &str, provider_groups: &[&str]) -> Value {
    let grant = json!({"role": "viewer", "clusters": ["*"], "topics": ["*"], "groups": ["*"]});
    json!({"name": name, "provider_groups": provider_groups, "grants": [grant]})
}
