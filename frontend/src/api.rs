//! Sends weir-client's calls from the browser. Whatever fails comes back as a problem.
//!
//! Only the decoding of an answer is generic, so that each type of answer adds little to the app's size.

use gloo_net::http::{RequestBuilder, Response};
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, File, ReadableStreamDefaultReader, ReadableStreamReadResult};
use weir_client::{Call, Lines, Method, Request, Upload};
use weir_model::access::CSRF_HEADER;
use weir_model::{ListQuery, Page, Problem};

use crate::location::BASE;
use crate::session;

/// The most items that the API puts on one page.
pub const MAX_LIMIT: i64 = 500;

/// For a link, a download or an event source.
pub fn url<R>(call: &Call<R>) -> String {
    call.url(&BASE)
}

pub fn with_limit<T>(call: Call<Page<T>>, limit: i64) -> Call<Page<T>> {
    call.page(&ListQuery { limit: Some(limit), ..ListQuery::default() })
}

pub fn with_max_limit<T>(call: Call<Page<T>>) -> Call<Page<T>> {
    with_limit(call, MAX_LIMIT)
}

pub async fn send<T: DeserializeOwned>(call: Call<T>) -> Result<T, Problem> {
    exchange(&call.request, None, None).await?.decode()
}

pub async fn upload<T: DeserializeOwned>(call: Call<Upload<T>>, file: File) -> Result<T, Problem> {
    exchange(&call.request, Some(&file), None).await?.decode()
}

/// Gives each line of a stream of JSON as it arrives.
pub async fn lines<T: DeserializeOwned>(
    call: Call<Lines<T>>,
    abort: &AbortSignal,
    mut take: impl FnMut(T),
) -> Result<(), Problem> {
    let response = fetch(&call.request, None, Some(abort)).await?;
    let Some(body) = response.body() else { return Ok(()) };
    let reader = body.get_reader().unchecked_into::<ReadableStreamDefaultReader>();
    let mut unread = Vec::new();
    loop {
        let part: ReadableStreamReadResult =
            JsFuture::from(reader.read()).await.map_err(|_| unreachable())?.unchecked_into();
        if part.get_done() == Some(true) {
            return Ok(());
        }
        unread.extend(js_sys::Uint8Array::new(&part.get_value()).to_vec());
        while let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
            take(serde_json::from_slice(&unread[..end]).map_err(|_| unexpected(200))?);
            unread.drain(..=end);
        }
    }
}

/// A successful response, not yet decoded.
pub struct Answer {
    /// Its `ETag`. It is empty if there is none.
    pub version: String,
    method: Method,
    status: u16,
    body: Vec<u8>,
}

impl Answer {
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        let json: &[u8] = if self.body.is_empty() { b"null" } else { &self.body };
        serde_json::from_slice(json).map_err(|_| warn_of_repeating(self.method, unexpected(self.status)))
    }
}

/// Sends the request, with the file as its body if there is one, and reads the whole response.
pub async fn exchange(
    request: &Request,
    file: Option<&File>,
    abort: Option<&AbortSignal>,
) -> Result<Answer, Problem> {
    let method = request.method;
    let response = fetch(request, file, abort).await.map_err(|failure| warn_of_repeating(method, failure))?;
    let body = response.binary().await.map_err(|_| warn_of_repeating(method, unreachable()))?;
    let version = response.headers().get("ETag").unwrap_or_default();
    Ok(Answer { version, method, status: response.status(), body })
}

/// Gives a successful response, whose body is still unread.
async fn fetch(
    request: &Request,
    file: Option<&File>,
    abort: Option<&AbortSignal>,
) -> Result<Response, Problem> {
    let method = match request.method {
        Method::Get => gloo_net::http::Method::GET,
        Method::Post => gloo_net::http::Method::POST,
        Method::Put => gloo_net::http::Method::PUT,
        Method::Patch => gloo_net::http::Method::PATCH,
        Method::Delete => gloo_net::http::Method::DELETE,
    };
    let mut builder = RequestBuilder::new(&request.url(&BASE)).method(method).abort_signal(abort);
    if let Some((name, value)) = &request.precondition {
        builder = builder.header(name, value);
    }
    let built = if request.method == Method::Get {
        builder.build()
    } else {
        let (content_type, body) = match file {
            Some(file) => ("application/octet-stream", JsValue::from(file)),
            None => ("application/json", request.body.as_deref().map_or(JsValue::NULL, JsValue::from_str)),
        };
        builder.header("Content-Type", content_type).header(CSRF_HEADER, &session::csrf_token()).body(body)
    };
    let response = built.map_err(|_| unreachable())?.send().await.map_err(|_| unreachable())?;
    if response.ok() {
        return Ok(response);
    }
    let body = response.binary().await.map_err(|_| unreachable())?;
    let problem: Problem = serde_json::from_slice(&body).map_err(|_| unexpected(response.status()))?;
    if matches!(problem.code.as_str(), "unauthenticated" | "forbidden") {
        session::check();
    }
    Err(problem)
}

/// Whether no answer of Weir's came, so that nothing is known of the outcome.
pub fn is_lost(failure: &Problem) -> bool {
    matches!(failure.code.as_str(), "weir_unreachable" | "unexpected_answer")
}

/// Adds a warning if the request changes something, and its answer was lost.
fn warn_of_repeating(method: Method, mut failure: Problem) -> Problem {
    if method != Method::Get && is_lost(&failure) {
        failure
            .detail
            .push_str(" The request may still have been carried out, so check before you repeat it.");
    }
    failure
}

fn unexpected(status: u16) -> Problem {
    problem(
        "unexpected_answer",
        format!(
            "Weir's answer (HTTP {status}) could not be read. If Weir has been upgraded, reload the page."
        ),
    )
}

fn unreachable() -> Problem {
    problem(
        "weir_unreachable",
        "Weir does not answer. Check that it is running, and your connection to it.".into(),
    )
}

pub fn problem(code: &str, detail: String) -> Problem {
    Problem { kind: String::new(), title: String::new(), status: 0, code: code.into(), detail }
}
