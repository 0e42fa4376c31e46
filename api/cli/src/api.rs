//! Sends the calls of weir-client, and turns whatever fails into an exit code.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::blocking::{Client, RequestBuilder, Response};
use serde::de::DeserializeOwned;
use weir_base::web::{web_address, web_tls};
use weir_client::{Call, Download, Lines, Method, Request, Upload, clusters};
use weir_model::names::to_segment;
use weir_model::{ListQuery, Page, Problem};

use crate::Connection;
use crate::exit::{Exit, Failure, Result};
use crate::output::Format;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than Weir keeps any caller waiting, except at a gate or on a stream.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_UPLOAD_MIB: u64 = 2;
pub const MAX_PAGE_SIZE: i64 = 500;

pub struct Api {
    client: Client,
    url: String,
    token: String,
    cluster: OnceLock<String>,
    pub format: Format,
}

impl Api {
    pub fn new(Connection { url, cluster, output }: Connection) -> Result<Self> {
        let url = url.trim().trim_end_matches('/').to_owned();
        if web_address(&url).is_none_or(|url| url.query().is_some()) {
            return Err(Exit::Invalid
                .because("WEIR_URL must be Weir's address, such as https://ops.example.org/weir"));
        }
        let token = std::env::var("WEIR_TOKEN").unwrap_or_default().trim().to_owned();
        if token.is_empty() {
            return Err(Exit::Denied.because(
                "set WEIR_TOKEN to an API token. To create one in the app, select your name and then \"API \
                 tokens\".",
            ));
        }
        let tls = web_tls(url.starts_with("https")).map_err(|cause| Exit::Failed.because(cause))?;
        let client = Client::builder()
            .tls_backend_preconfigured(tls)
            .redirect(reqwest::redirect::Policy::none())
            .timeout(None)
            .connect_timeout(CONNECT_TIMEOUT)
            .user_agent("weir")
            .build()
            .map_err(|cause| Exit::Failed.because(cause.to_string()))?;
        let cluster = cluster.filter(|name| !name.is_empty()).map_or_else(OnceLock::new, OnceLock::from);
        Ok(Self { client, url, token, cluster, format: output })
    }

    /// The cluster that was named, or else the only one that the token sees.
    pub fn cluster(&self) -> Result<&str> {
        if let Some(name) = self.cluster.get() {
            return Ok(name);
        }
        let visible = self.list(clusters::list_clusters())?.items;
        let names = Vec::from_iter(visible.into_iter().map(|cluster| cluster.name));
        match &names[..] {
            [only] => Ok(self.cluster.get_or_init(|| only.clone())),
            [] => Err(Exit::NotFound.because("this token has no access to any cluster")),
            several => Err(Exit::Invalid
                .because(format!("choose a cluster with --cluster or WEIR_CLUSTER: {}", several.join(", ")))),
        }
    }

    /// It has no slash at its end.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The address of a change's page in the app.
    pub fn change_page(&self, cluster: &str, id: &str) -> String {
        format!("{}/clusters/{}/changes/{}", self.url, to_segment(cluster), to_segment(id))
    }

    pub fn send<T: DeserializeOwned>(&self, call: Call<T>) -> Result<T> {
        self.send_with_extra_time(call, Duration::ZERO)
    }

    pub fn send_with_extra_time<T: DeserializeOwned>(&self, call: Call<T>, extra: Duration) -> Result<T> {
        self.read(self.build(call.request).timeout(REQUEST_TIMEOUT + extra))
    }

    pub fn upload<T: DeserializeOwned>(&self, call: Call<Upload<T>>, file: &Path) -> Result<T> {
        let bytes = weir_yaml::read_file(file, MAX_UPLOAD_MIB)
            .map_err(|cause| Exit::Invalid.because(format!("{}: {cause}", file.display())))?;
        self.upload_bytes(call, bytes.into())
    }

    pub fn upload_bytes<T: DeserializeOwned>(&self, call: Call<Upload<T>>, bytes: bytes::Bytes) -> Result<T> {
        let request = self.build(call.request).header("content-type", "application/octet-stream");
        self.read(request.body(bytes).timeout(REQUEST_TIMEOUT))
    }

    /// Reads every page, and returns them as one.
    pub fn list<T: DeserializeOwned>(&self, call: Call<Page<T>>) -> Result<Page<T>> {
        let page = |cursor: Option<String>| {
            let query = ListQuery { limit: Some(MAX_PAGE_SIZE), cursor, ..ListQuery::default() };
            self.send(call.clone().page(&query))
        };
        let mut all = page(None)?;
        while let Some(cursor) = all.next_cursor.take() {
            let mut next = page(Some(cursor))?;
            next.notices.retain(|notice| !all.notices.contains(notice));
            all.items.extend(next.items);
            all.notices.extend(next.notices);
            all.next_cursor = next.next_cursor;
        }
        Ok(all)
    }

    /// Reads a stream of JSON, a line at a time and with no timeout.
    pub fn lines<T: DeserializeOwned>(
        &self,
        call: Call<Lines<T>>,
    ) -> Result<impl Iterator<Item = Result<T>>> {
        let lines = BufReader::new(self.execute(self.build(call.request))?).lines();
        Ok(lines.map(move |line| parse::<T>(line.map_err(|error| self.no_answer(&error))?.as_bytes())))
    }

    /// Copies a file as it arrives. One that breaks off is an error.
    pub fn download(&self, call: Call<Download>, file: &mut impl std::io::Write) -> Result {
        let mut response = self.execute(self.build(call.request))?;
        response
            .copy_to(file)
            .map(drop)
            .map_err(|_| Exit::Failed.because("the download was interrupted, so the file is incomplete"))
    }

    /// Reading one that breaks off is an error.
    pub fn open_download(&self, call: Call<Download>) -> Result<Response> {
        self.execute(self.build(call.request))
    }

    fn build(&self, request: Request) -> RequestBuilder {
        let method = match request.method {
            Method::Get => reqwest::Method::GET,
            Method::Post => reqwest::Method::POST,
            Method::Put => reqwest::Method::PUT,
            Method::Patch => reqwest::Method::PATCH,
            Method::Delete => reqwest::Method::DELETE,
        };
        let mut builder = self.client.request(method, request.url(&self.url)).bearer_auth(&self.token);
        if let Some((name, value)) = request.precondition {
            builder = builder.header(name, value);
        }
        if let Some(json) = request.body {
            builder = builder.header("content-type", "application/json").body(json);
        }
        builder
    }

    fn execute(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().map_err(|error| self.no_answer(&error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        match response.bytes().ok().and_then(|body| serde_json::from_slice::<Problem>(&body).ok()) {
            Some(problem) => Err(problem.into()),
            None => Err(Exit::Failed.because(format!(
                "{} answered {status}, which is not a response from Weir. Check WEIR_URL.",
                self.url
            ))),
        }
    }

    fn read<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        parse(&self.execute(request)?.bytes().map_err(|error| self.no_answer(&error))?)
    }

    fn no_answer(&self, error: &dyn std::error::Error) -> Failure {
        let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        Exit::Failed.because(format!("Weir does not answer at {}: {cause}", self.url))
    }
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(|cause| {
        Exit::Failed.because(format!(
            "the server's response can't be read ({cause}). Check WEIR_URL, and that this CLI is not older \
             than the server."
        ))
    })
}
