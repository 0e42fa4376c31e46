//! The `weir` binary, running.

use std::fmt::Debug;
use std::io::{BufRead, BufReader};
use std::iter::Sum;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::str::FromStr;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Answer, Http, eventually, output_of};

pub const TOKEN: &str = "a-token-for-tests-0123456789abcdef";

pub struct Weir {
    /// Sends the administrator's token.
    pub admin: Http,
    pub anonymous: Http,
    /// The token of the one-time link, if it printed one.
    pub setup_token: Option<String>,
    process: Child,
    dir: TempDir,
}

impl Weir {
    /// The binary of the profile that this test or benchmark was built with.
    pub fn binary() -> PathBuf {
        let binary =
            std::env::current_exe().unwrap().ancestors().nth(2).map(|profile| profile.join("weir")).unwrap();
        assert!(binary.exists(), "{} is missing: build it first, as scripts/test does", binary.display());
        binary
    }

    /// `weir serve` on a free port, in `dir`, with none of the caller's `WEIR_` variables.
    pub fn command(dir: &Path, arguments: &[&str]) -> Command {
        Self::command_under(&[], dir, arguments)
    }

    fn command_under(wrapper: &[&str], dir: &Path, arguments: &[&str]) -> Command {
        let binary = Self::binary();
        let words = [wrapper, &[binary.to_str().unwrap(), "serve"], arguments].concat();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(dir).env_clear();
        command.env("WEIR_LISTEN", "127.0.0.1:0").env("WEIR_ADMIN_TOKEN", TOKEN);
        command.env("AWS_EC2_METADATA_DISABLED", "true");
        command
    }

    /// The CLI, pointed at this Weir. The line is split at its spaces.
    pub fn cli(&self, line: &str) -> Command {
        let mut command = Command::new(Self::binary());
        command.args(line.split_whitespace()).env_clear().stdin(Stdio::null());
        command.env("WEIR_URL", &self.admin.url).env("WEIR_TOKEN", TOKEN);
        command
    }

    pub fn start(arguments: &[&str]) -> Self {
        Self::start_with(arguments, &[])
    }

    pub fn start_with(arguments: &[&str], variables: &[(&str, &str)]) -> Self {
        Self::start_under(&[], arguments, variables)
    }

    /// `wrapper` is a program that replaces itself with the command after it, as `env` does.
    pub fn start_under(wrapper: &[&str], arguments: &[&str], variables: &[(&str, &str)]) -> Self {
        let dir = TempDir::new().unwrap();
        let log = std::fs::File::create(dir.path().join("log")).unwrap();
        let mut command =
            Self::command_under(wrapper, dir.path(), &[arguments, &["--print-setup-link"]].concat());
        let mut process =
            command.envs(variables.iter().copied()).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let printed: Vec<_> =
            BufReader::new(process.stdout.take().unwrap()).lines().take(2).map(Result::unwrap).collect();
        let [listening, next_step] = &printed[..] else {
            panic!("Weir did not start: {}", std::fs::read_to_string(dir.path().join("log")).unwrap());
        };
        let anonymous = Http::new(listening.rsplit(' ').next().unwrap());
        let setup_token = next_step.split_once('#').map(|(_, token)| token.to_owned());
        Self {
            admin: anonymous.with("Authorization", &format!("Bearer {TOKEN}")),
            anonymous,
            setup_token,
            process,
            dir,
        }
    }

    /// Samples often, waits long for a busy machine's brokers, and has its first sample.
    pub fn watching(bootstrap: &str) -> Self {
        Self::start(&["--bootstrap", bootstrap, "--sample-interval", "300ms", "--live-deadline", "20s"])
            .sampled()
    }

    pub fn sampled(self) -> Self {
        eventually(|| self.get("/brokers"), |answer| answer.status == 200);
        self
    }

    /// `path` is under the cluster `default`.
    pub fn get(&self, path: &str) -> Answer {
        self.admin.get(&format!("/api/v1/clusters/default{path}"))
    }

    /// `path` is under the cluster `default`.
    pub fn post(&self, path: &str, body: Value) -> Answer {
        self.admin.post(&format!("/api/v1/clusters/default{path}"), &body)
    }

    /// `path` is under the cluster `default`.
    pub fn put(&self, path: &str, body: Value) -> Answer {
        let admin = self.admin.with("Content-Type", "application/json");
        admin.send("PUT", &format!("/api/v1/clusters/default{path}"), &body.to_string())
    }

    #[track_caller]
    pub fn json(&self, path: &str) -> Value {
        let answer = self.get(path);
        assert_eq!(answer.status, 200, "{path}: {answer:?}");
        answer.json()
    }

    /// Every page of a list, checked against the limits on pages and cursors.
    #[track_caller]
    pub fn pages(&self, path: &str) -> Vec<Value> {
        let mut pages = vec![self.json(path)];
        let path = path.split_once("?cursor=").map_or(path, |(list, _)| list);
        while let Some(cursor) = pages.last().and_then(|page| page["next_cursor"].as_str()) {
            assert!(
                cursor.len() < 2048 && pages.len() < 5000,
                "{path} does not end, or its cursor is too long"
            );
            pages.push(
                self.json(&format!("{path}{}cursor={cursor}", if path.contains('?') { '&' } else { '?' })),
            );
        }
        assert!(pages.iter().all(|page| page.to_string().len() < 1 << 20), "{path} has a page above 1 MiB");
        pages
    }

    #[track_caller]
    pub fn items(&self, path: &str) -> Vec<Value> {
        self.pages(path).iter().flat_map(|page| page["items"].as_array().unwrap()).cloned().collect()
    }

    /// The sum of a metric's series whose lines contain `label`.
    pub fn metric<T: FromStr<Err: Debug> + Sum>(&self, name: &str, label: &str) -> T {
        let metrics = self.admin.get("/metrics").text();
        let lines = metrics.lines().filter(|line| line.starts_with(name) && line.contains(label));
        lines.map(|line| line.rsplit(' ').next().unwrap().parse::<T>().unwrap()).sum()
    }

    /// A new user, signed in, who has on each topic only the permission beside it.
    #[track_caller]
    pub fn user_with(&self, name: &str, rights: &[(&str, &str)]) -> Http {
        let grants = rights.iter().map(|(permission, topic)| {
            let role = permission.replace(':', "-");
            self.administer("PUT", &format!("/api/v1/roles/{role}"), json!({"permissions": [permission]}));
            json!({"role": role, "clusters": ["default"], "topics": [topic], "groups": []})
        });
        let grants = Value::from_iter(grants);
        let password = "correct horse battery";
        self.administer("POST", "/api/v1/users", json!({"name": name, "password": password}));
        self.administer(
            "PUT",
            &format!("/api/v1/teams/{name}"),
            json!({"members": [name], "grants": grants}),
        );
        let session =
            self.anonymous.post("/api/v1/auth/sign-in", &json!({"username": name, "password": password}));
        let browser = self.anonymous.with("Cookie", session.header("set-cookie").split(';').next().unwrap());
        browser.with("X-CSRF-Token", session.json()["csrf_token"].as_str().unwrap())
    }

    #[track_caller]
    pub fn administer(&self, method: &str, path: &str, body: Value) {
        let answer =
            self.admin.with("Content-Type", "application/json").send(method, path, &body.to_string());
        assert!((200..300).contains(&answer.status), "{path}: {answer:?}");
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.dir.path().join("log")).unwrap()
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// Asks it to stop, as a service manager does.
    pub fn terminate(&mut self) -> ExitStatus {
        output_of(Command::new("sh").args(["-c", &format!("kill -TERM {}", self.pid())]));
        self.process.wait().unwrap()
    }
}

impl Drop for Weir {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
        if std::thread::panicking() {
            eprintln!("Weir's log:\n{}", self.log());
        }
    }
}
