//! The way to the API. Whatever fails comes back with its exit code.

use std::io::{BufRead, BufReader};
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::blocking::{Client, RequestBuilder, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use weir_model::clusters::Cluster;
use weir_model::names::to_segment;
use weir_model::{Page, Problem};

use super::output::Format;
use super::{Connection, Exit, Failure, Result};
use crate::yaml;

/// Longer than Weir keeps any caller waiting, but for a gate or a stream.
const PATIENCE: Duration = Duration::from_secs(120);

/// Parameters without a value are left out.
pub type Query<'a> = &'a [(&'static str, Option<String>)];

pub struct Api {
    client: Client,
    url: String,
    token: String,
    cluster: OnceLock<String>,
    pub format: Format,
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        let exit = match problem.status {
            _ if problem.code == "gate_not_passed" => Exit::GateShut,
            400 | 413 | 422 => Exit::Invalid,
            401 | 403 => Exit::Denied,
            404 => Exit::NotFound,
            409 => Exit::Refused,
            _ => Exit::Failed,
        };
        exit.because(format!("{} ({})", problem.detail, problem.code))
    }
}

impl Api {
    pub fn new(Connection { url, cluster, output }: Connection) -> Result<Self> {
        let url = url.trim().trim_end_matches('/').to_owned();
        if weir_engine::web_address(&url).is_none_or(|url| url.query().is_some()) {
            return Err(Exit::Invalid
                .because("WEIR_URL must be where Weir is served, as in https://ops.example.org/weir"));
        }
        let token = std::env::var("WEIR_TOKEN")
            .ok()
            .map(|token| token.trim().to_owned())
            .filter(|token| !token.is_empty());
        let token = token.ok_or_else(|| {
            Exit::Denied
                .because("set WEIR_TOKEN to an API token. The app makes one under \"Account and tokens\".")
        })?;
        let tls =
            weir_engine::web_tls(url.starts_with("https")).map_err(|cause| Exit::Failed.because(cause))?;
        let builder =
            Client::builder().tls_backend_preconfigured(tls).redirect(reqwest::redirect::Policy::none());
        let client =
            builder.timeout(None).connect_timeout(Duration::from_secs(10)).user_agent("weir").build();
        let cluster = cluster.filter(|name| !name.is_empty()).map_or_else(OnceLock::new, OnceLock::from);
        Ok(Self {
            client: client.map_err(|cause| Exit::Failed.because(cause.to_string()))?,
            url,
            token,
            cluster,
            format: output,
        })
    }

    pub fn cluster(&self) -> Result<&str> {
        if let Some(name) = self.cluster.get() {
            return Ok(name);
        }
        let names = Vec::from_iter(
            self.list::<Cluster>("/clusters", &[])?.items.into_iter().map(|cluster| cluster.name),
        );
        match &names[..] {
            [only] => Ok(self.cluster.get_or_init(|| only.clone())),
            [] => Err(Exit::NotFound.because("this token sees no cluster")),
            several => Err(Exit::Invalid.because(format!(
                "say which cluster, with --cluster or WEIR_CLUSTER: {}",
                several.join(", ")
            ))),
        }
    }

    /// A path is under `/api/v1`, and a `~` at its start stands for the cluster.
    fn address(&self, path: &str, query: Query) -> Result<String> {
        let path = match path.strip_prefix('~') {
            Some(rest) => format!("/clusters/{}{rest}", to_segment(self.cluster()?)),
            None => path.to_owned(),
        };
        let given = query.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
        Ok(format!("{}/api/v1{path}{}{query}", self.url, if query.is_empty() { "" } else { "?" }))
    }

    /// The app's address for a page of the cluster.
    pub fn page(&self, path: &str) -> String {
        format!("{}/clusters/{}{path}", self.url, to_segment(self.cluster().unwrap_or_default()))
    }

    fn cut_off(&self, error: &dyn std::error::Error) -> Failure {
        let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        Exit::Failed.because(format!("Weir does not answer at {}: {cause}", self.url))
    }

    fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.bearer_auth(&self.token).send().map_err(|error| self.cut_off(&error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let problem = response.bytes().ok().and_then(|body| serde_json::from_slice::<Problem>(&body).ok());
        Err(problem.map_or_else(
            || {
                Exit::Failed
                    .because(format!("{} answered {status}, and not as Weir does. Check WEIR_URL.", self.url))
            },
            Into::into,
        ))
    }

    fn read<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        parsed(&self.send(request)?.bytes().map_err(|error| self.cut_off(&error))?)
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str, query: Query) -> Result<T> {
        self.wait(path, query, Duration::ZERO)
    }

    /// For an answer that may take this much longer.
    pub fn wait<T: DeserializeOwned>(&self, path: &str, query: Query, longer: Duration) -> Result<T> {
        self.read(self.client.get(self.address(path, query)?).timeout(PATIENCE + longer))
    }

    pub fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        let body = serde_json::to_vec(body).map_err(|cause| Exit::Failed.because(cause.to_string()))?;
        self.read(
            self.client
                .post(self.address(path, &[])?)
                .timeout(PATIENCE)
                .header("content-type", "application/json")
                .body(body),
        )
    }

    pub fn upload<T: DeserializeOwned>(&self, path: &str, query: Query, file: &std::path::Path) -> Result<T> {
        let bytes = yaml::read_file(file, 2)
            .map_err(|cause| Exit::Invalid.because(format!("{}: {cause}", file.display())))?;
        self.read(
            self.client
                .post(self.address(path, query)?)
                .timeout(PATIENCE)
                .header("content-type", "application/octet-stream")
                .body(bytes),
        )
    }

    /// Every page, as one.
    pub fn list<T: DeserializeOwned>(&self, path: &str, query: Query) -> Result<Page<T>> {
        let page = |cursor| {
            self.get::<Page<T>>(path, &[query, &[("limit", Some("500".into())), ("cursor", cursor)]].concat())
        };
        let mut all = page(None)?;
        while let Some(cursor) = all.next_cursor.take() {
            let next = page(Some(cursor))?;
            all.items.extend(next.items);
            all.notices.extend(Vec::from_iter(
                next.notices.into_iter().filter(|notice| !all.notices.contains(notice)),
            ));
            all.next_cursor = next.next_cursor;
        }
        Ok(all)
    }

    /// A stream of JSON, a line at a time.
    pub fn lines<T: DeserializeOwned>(
        &self,
        path: &str,
        query: Query,
    ) -> Result<impl Iterator<Item = Result<T>>> {
        let lines = BufReader::new(self.send(self.client.get(self.address(path, query)?))?).lines();
        Ok(lines.map(|line| parsed(line.map_err(|error| self.cut_off(&error))?.as_bytes())))
    }
}

fn parsed<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let unreadable = |cause| {
        Exit::Failed.because(format!(
            "the answer can't be read ({cause}). Check WEIR_URL, and that this weir is as new as the server."
        ))
    };
    serde_json::from_slice(bytes).map_err(unreadable)
}
