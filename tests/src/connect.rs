//! A real Kafka Connect worker, and a witness that speaks to its REST API directly.

use std::io::Write;
use std::path::Path;
use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::http::path_segment;
use crate::{Answer, Http, Kafka, Rig, eventually};

pub struct Connect {
    /// Plain HTTP, whatever the options are.
    pub url: String,
    /// It signs in, if the worker asks for that.
    pub api: Http,
    /// What it said when it was ready has `tls_url`, `ca_pem`, `username` and so on, as the options add them.
    pub worker: Rig,
    pub(crate) bootstrap: String,
}

/// A further address of a worker, with a login, faults and counts of its own.
pub struct ConnectFront<'a> {
    pub url: String,
    worker: &'a Rig,
}

impl Connect {
    /// `options` are those of `scripts/rig connect`. A start is costly, so prefer `shared` and its `front`.
    pub fn start(kafka: &Kafka, options: &[&str]) -> Self {
        let worker = Rig::start(&[&["connect", "--bootstrap", &kafka.bootstrap], options].concat());
        let url = worker.ready["url"].as_str().unwrap().to_owned();
        let mut api = Http::new(&url).with("Content-Type", "application/json");
        if let Some(authorization) = worker.ready["authorization"].as_str() {
            api = api.with("Authorization", authorization);
        }
        Self { url, api, worker, bootstrap: kafka.bootstrap.clone() }
    }

    /// The one worker that a run's tests share, so each uses names of its own and none kills or freezes it.
    /// It has a port with TLS, and the file config provider.
    pub fn shared(kafka: &Kafka) -> &'static Self {
        static SHARED: OnceLock<Connect> = OnceLock::new();
        let shared = SHARED.get_or_init(|| Self::start(kafka, &["--tls", "--file-provider"]));
        assert_eq!(shared.bootstrap, kafka.bootstrap, "the shared worker runs on another Kafka");
        shared
    }

    pub fn front(&self) -> ConnectFront<'_> {
        let url = self.worker.ask("open_front", json!({})).as_str().unwrap().to_owned();
        ConnectFront { url, worker: &self.worker }
    }

    /// `fault` is `kill`, `freeze`, `thaw` or `start`.
    pub fn on_worker(&self, fault: &str) {
        self.worker.ask(fault, json!({}));
    }

    /// The path of a file in the worker's scratch folder.
    pub fn file(&self, name: &str) -> String {
        Path::new(self.worker.ready["files"].as_str().unwrap()).join(name).to_str().unwrap().to_owned()
    }

    /// Creates the file if it is not there.
    pub fn append(&self, file: &str, lines: &[&str]) {
        let mut file = std::fs::File::options().create(true).append(true).open(self.file(file)).unwrap();
        for line in lines {
            writeln!(file, "{line}").unwrap();
        }
    }

    /// None, until a sink has created the file.
    pub fn lines(&self, file: &str) -> Vec<String> {
        std::fs::read_to_string(self.file(file)).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// Sends a request about one connector. `rest` follows its name, such as `/pause`.
    /// It asks again while the worker rebalances, which any test's connector makes it do.
    #[track_caller]
    pub fn send(&self, method: &str, name: &str, rest: &str, body: Option<&Value>) -> Answer {
        let path = format!("/connectors/{}{rest}", path_segment(name));
        let body = body.map(Value::to_string).unwrap_or_default();
        eventually(|| self.api.send(method, &path, &body), |answer| !is_rebalancing(answer))
    }

    /// Creates the connector or replaces its configuration, and does not wait for its tasks.
    #[track_caller]
    pub fn put(&self, name: &str, config: &Value) {
        self.accepted("PUT", name, "/config", Some(config));
    }

    /// Creates the connector, and waits until it and its tasks run.
    #[track_caller]
    pub fn create(&self, name: &str, config: &Value) {
        self.put(name, config);
        self.wait_for(name, "RUNNING", "RUNNING");
    }

    /// A sink that is RUNNING with a FAILED task, on a new topic whose one record is not JSON. Gives its status.
    #[track_caller]
    pub fn create_failing_sink(&self, kafka: &Kafka, name: &str, topic: &str) -> Value {
        kafka.create_topic(topic, 1, json!({}));
        kafka.produce(topic, json!([{"value": "not json"}]));
        self.put(name, &self.json_sink(topic, &format!("{topic}.out")));
        self.wait_for(name, "RUNNING", "FAILED")
    }

    #[track_caller]
    pub fn pause(&self, name: &str) {
        self.accepted("PUT", name, "/pause", None);
        self.wait_for(name, "PAUSED", "PAUSED");
    }

    #[track_caller]
    pub fn resume(&self, name: &str) {
        self.accepted("PUT", name, "/resume", None);
        self.wait_for(name, "RUNNING", "RUNNING");
    }

    #[track_caller]
    pub fn stop(&self, name: &str) {
        self.accepted("PUT", name, "/stop", None);
        self.wait_until_stopped(name);
    }

    #[track_caller]
    pub fn delete(&self, name: &str) {
        self.accepted("DELETE", name, "", None);
        eventually(|| self.has(name), |is_there| !is_there);
    }

    #[track_caller]
    pub fn has(&self, name: &str) -> bool {
        self.api.get("/connectors").json().as_array().unwrap().contains(&name.into())
    }

    /// With its passwords in clear.
    #[track_caller]
    pub fn config(&self, name: &str) -> Value {
        self.accepted("GET", name, "/config", None).json()
    }

    /// Null while the worker has none for it.
    #[track_caller]
    pub fn status(&self, name: &str) -> Value {
        let answer = self.send("GET", name, "/status", None);
        if answer.status == 404 { Value::Null } else { answer.json() }
    }

    /// A list, in which each has a `partition` and an `offset`.
    #[track_caller]
    pub fn offsets(&self, name: &str) -> Value {
        self.accepted("GET", name, "/offsets", None).json()["offsets"].take()
    }

    /// Waits until the connector has one state and all its tasks have the other. Gives its status.
    #[track_caller]
    pub fn wait_for(&self, name: &str, connector: &str, tasks: &str) -> Value {
        let are_ready = |all: &Vec<Value>| !all.is_empty() && all.iter().all(|task| task["state"] == tasks);
        eventually(
            || self.status(name),
            |status| {
                status["connector"]["state"] == connector && status["tasks"].as_array().is_some_and(are_ready)
            },
        )
    }

    /// A stopped connector has no tasks.
    #[track_caller]
    pub fn wait_until_stopped(&self, name: &str) {
        eventually(
            || self.status(name),
            |status| status["connector"]["state"] == "STOPPED" && status["tasks"] == json!([]),
        );
    }

    #[track_caller]
    fn accepted(&self, method: &str, name: &str, rest: &str, body: Option<&Value>) -> Answer {
        let answer = self.send(method, name, rest, body);
        assert!(answer.status < 300, "{method} {name}{rest}: {answer:?}");
        answer
    }
}

fn is_rebalancing(answer: &Answer) -> bool {
    answer.status == 409 || (answer.status == 500 && answer.text().contains("rebalance"))
}

impl ConnectFront<'_> {
    /// A password alone is a bearer token. With neither, anyone may ask.
    pub fn require(&self, username: Option<&str>, password: Option<&str>) {
        self.worker.ask("require", json!({"front": self.url, "username": username, "password": password}));
    }

    /// `hang` holds each request, `error` answers 503, and `cut` passes a write on but loses its answer.
    pub fn fail(&self, how: Option<&str>) {
        self.worker.ask("fail", json!({"front": self.url, "how": how}));
    }

    /// Since the last call: the counts of `paths` and of `writes`, and the `credentials` that came.
    pub fn requests(&self) -> Value {
        self.worker.ask("requests", json!({"front": self.url}))
    }
}
