//! A schema registry, the rig's own or Apicurio, and a witness that speaks to its REST API directly.

use serde_json::{Value, json};

use crate::{Answer, Http, Rig, path_segment};

pub struct SchemaRegistry {
    /// Plain HTTP, whatever the options are.
    pub url: String,
    /// With the rig's own registry it needs no login, meets no fault, and is not among the `requests`.
    pub api: Http,
    /// What it said when it was ready has `tls_url`, `ca_pem`, `token_url` and so on, as the options add them.
    pub rig: Rig,
}

impl SchemaRegistry {
    /// `options` are those of `scripts/rig registry`. Its level is BACKWARD.
    pub fn start(options: &[&str]) -> Self {
        Self::of(Rig::start(&[&["registry"], options].concat()))
    }

    /// It needs Java 21. Its level is BACKWARD too.
    pub fn apicurio() -> Self {
        let registry = Self::of(Rig::start(&["apicurio"]));
        registry.set_level(None, "BACKWARD");
        registry
    }

    fn of(rig: Rig) -> Self {
        let url = rig.ready["url"].as_str().unwrap().to_owned();
        let witness = Http::new(rig.ready["witness_url"].as_str().unwrap_or(&url));
        Self { url, api: witness.with("Content-Type", "application/json"), rig }
    }

    /// `kind` is `AVRO`, `PROTOBUF` or `JSON`, and `references` are name, subject and version. Gives the id.
    #[track_caller]
    pub fn register(&self, subject: &str, kind: &str, schema: &str, references: &[(&str, &str, i64)]) -> i64 {
        let references = references
            .iter()
            .map(|(name, subject, version)| json!({"name": name, "subject": subject, "version": version}));
        let body = json!({"schemaType": kind, "schema": schema, "references": Value::from_iter(references)});
        let answer = self.api.post(&format!("/subjects/{}/versions", path_segment(subject)), &body);
        accepted(&answer)["id"].as_i64().unwrap()
    }

    /// Those that are not deleted. None, if there is no such subject.
    #[track_caller]
    pub fn versions(&self, subject: &str) -> Vec<i64> {
        self.version_numbers(subject, false)
    }

    /// Also those that were deleted softly.
    #[track_caller]
    pub fn versions_with_deleted(&self, subject: &str) -> Vec<i64> {
        self.version_numbers(subject, true)
    }

    /// With its `id`, `schema` and `references`. The rig's registry gives JSON back without white space.
    #[track_caller]
    pub fn version(&self, subject: &str, version: i64) -> Value {
        accepted(&self.api.get(&format!("/subjects/{}/versions/{version}", path_segment(subject))))
    }

    /// The subject's own level, if it has one. With no subject, the registry's.
    #[track_caller]
    pub fn level(&self, subject: Option<&str>) -> Option<String> {
        let answer = self.api.get(&setting_path("config", subject));
        if answer.status == 404 {
            return None;
        }
        accepted(&answer)["compatibilityLevel"].as_str().map(str::to_owned)
    }

    #[track_caller]
    pub fn set_level(&self, subject: Option<&str>, level: &str) {
        let body = json!({"compatibility": level}).to_string();
        accepted(&self.api.send("PUT", &setting_path("config", subject), &body));
    }

    /// `mode` is `READONLY` or `READWRITE`.
    #[track_caller]
    pub fn set_mode(&self, subject: Option<&str>, mode: &str) {
        accepted(&self.api.send("PUT", &setting_path("mode", subject), &json!({"mode": mode}).to_string()));
    }

    /// One version, or the whole subject. A permanent deletion needs a soft one first.
    #[track_caller]
    pub fn delete(&self, subject: &str, version: Option<i64>, permanent: bool) {
        let version = version.map(|version| format!("/versions/{version}")).unwrap_or_default();
        let path = format!("/subjects/{}{version}?permanent={permanent}", path_segment(subject));
        accepted(&self.api.send("DELETE", &path, ""));
    }

    #[track_caller]
    fn version_numbers(&self, subject: &str, deleted: bool) -> Vec<i64> {
        let answer = self.api.get(&format!("/subjects/{}/versions?deleted={deleted}", path_segment(subject)));
        if answer.status == 404 { Vec::new() } else { serde_json::from_value(accepted(&answer)).unwrap() }
    }
}

/// Only the rig's own registry can be told these.
impl SchemaRegistry {
    /// Adds subjects from `topic-00000-value` on, each with this many versions in Avro.
    pub fn fill(&self, subjects: u32, versions: u32) {
        self.rig.ask("fill", json!({"count": subjects, "versions": versions}));
    }

    /// A password alone is a bearer token. With neither, anyone may ask.
    pub fn require(&self, username: Option<&str>, password: Option<&str>) {
        self.rig.ask("require", json!({"username": username, "password": password}));
    }

    /// `hang` holds each request, `error` answers 503, and `cut` carries out all but a GET and loses the answer.
    pub fn fail(&self, how: Option<&str>) {
        self.rig.ask("fail", json!({"how": how}));
    }

    /// Since the last call: the counts of `paths` and of `writes`, and the `credentials` that came.
    pub fn requests(&self) -> Value {
        self.rig.ask("requests", json!({}))
    }
}

fn setting_path(setting: &str, subject: Option<&str>) -> String {
    subject.map_or_else(|| format!("/{setting}"), |subject| format!("/{setting}/{}", path_segment(subject)))
}

#[track_caller]
fn accepted(answer: &Answer) -> Value {
    assert_eq!(answer.status, 200, "{answer:?}");
    answer.json()
}
