//! An HTTP client that sends paths exactly as written.

use std::io::Read;
use std::time::Duration;

use serde_json::Value;
use ureq::http::{HeaderMap, Request, Response};
use ureq::{Agent, Body};

use crate::PATIENCE;

#[derive(Clone)]
pub struct Http {
    agent: Agent,
    /// Without a slash at its end.
    pub url: String,
    headers: Vec<(&'static str, String)>,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Http {
    pub fn new(url: &str) -> Self {
        Self { agent: agent(Some(PATIENCE)), url: url.trim_end_matches('/').to_owned(), headers: Vec::new() }
    }

    /// A client that waits this long for a whole answer, or for good.
    pub fn with_patience(&self, patience: Option<Duration>) -> Self {
        Self { agent: agent(patience), ..self.clone() }
    }

    /// A client that also sends this header.
    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.retain(|(known, _)| *known != name);
        client.headers.push((name, value.to_owned()));
        client
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, "")
    }

    pub fn post(&self, path: &str, body: &Value) -> Answer {
        self.with("Content-Type", "application/json").send("POST", path, &body.to_string())
    }

    /// Posts to a server that is to die before it answers.
    pub fn post_unanswered(&self, path: &str, body: &Value) {
        let sent = self.with("Content-Type", "application/json").try_run("POST", path, &body.to_string());
        assert!(sent.is_err(), "{path} was answered: {sent:?}");
    }

    pub fn send(&self, method: &str, path: &str, body: &str) -> Answer {
        let (head, body) = self.run(method, path, body).into_parts();
        Answer {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.into_with_config().read_to_vec().unwrap(),
        }
    }

    /// The body of a GET, as it arrives.
    pub fn stream(&self, path: &str) -> impl Read + use<> {
        self.run("GET", path, "").into_body().into_reader()
    }

    fn run(&self, method: &str, path: &str, body: &str) -> Response<Body> {
        self.try_run(method, path, body).unwrap_or_else(|error| panic!("{method} {path}: {error}"))
    }

    fn try_run(&self, method: &str, path: &str, body: &str) -> Result<Response<Body>, ureq::Error> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        if body.is_empty() {
            self.agent.run(request.body(()).unwrap())
        } else {
            self.agent.run(request.body(body).unwrap())
        }
    }
}

/// A name as one step of a URL's path.
pub fn path_segment(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    name.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
}

fn agent(patience: Option<Duration>) -> Agent {
    Agent::config_builder().http_status_as_error(false).proxy(None).timeout_global(patience).build().into()
}

impl Answer {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// Checks that it is this problem, and gives its detail.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str) -> String {
        assert_eq!(
            (self.status, self.header("content-type")),
            (status, "application/problem+json"),
            "{self:?}"
        );
        let problem = self.json();
        assert_eq!(problem["code"], code, "{problem}");
        problem["detail"].as_str().unwrap().to_owned()
    }
}

impl std::fmt::Debug for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {:.2000}", self.status, self.text())
    }
}
