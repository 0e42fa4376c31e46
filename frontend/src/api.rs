//! The one way to the API. Whatever fails comes back as a problem.

use gloo_net::http::{Method, Request, RequestBuilder, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, File, ReadableStreamDefaultReader, ReadableStreamReadResult};
use weir_model::Problem;
use weir_model::access::CSRF_HEADER;

use crate::location::BASE;
use crate::session;

pub fn url(path: &str) -> String {
    format!("{}/api/v1{path}", *BASE)
}

/// What an edit takes for granted. Weir refuses it if that no longer holds.
#[derive(Clone)]
pub enum Basis {
    Version(String),
    /// Nothing has its name yet.
    New,
    /// For what is never edited, such as a token.
    Unversioned,
}

pub async fn get<T: DeserializeOwned>(path: &str, abort: Option<&AbortSignal>) -> Result<T, Problem> {
    get_with_version(path, abort).await.map(|(answer, _)| answer)
}

/// The version is empty unless it travels beside the answer.
pub async fn get_with_version<T: DeserializeOwned>(
    path: &str,
    abort: Option<&AbortSignal>,
) -> Result<(T, String), Problem> {
    let sent = Request::get(&url(path)).abort_signal(abort).send().await;
    let version = sent.as_ref().ok().and_then(|response| response.headers().get("ETag"));
    Ok((read(sent).await?, version.unwrap_or_default()))
}

pub async fn post<T: DeserializeOwned>(path: &str, body: &impl Serialize) -> Result<T, Problem> {
    call(Method::POST, path, Basis::Unversioned, body).await
}

pub async fn call<T: DeserializeOwned>(
    method: Method,
    path: &str,
    basis: Basis,
    body: &impl Serialize,
) -> Result<T, Problem> {
    let body = if method == Method::DELETE {
        JsValue::NULL
    } else {
        serde_json::to_string(body).unwrap_or_default().into()
    };
    let request = RequestBuilder::new(&url(path)).method(method).header("Content-Type", "application/json");
    let request = match basis {
        Basis::Version(version) if version.ends_with('"') => request.header("If-Match", &version),
        Basis::Version(version) => request.header("If-Match", &format!("\"{version}\"")),
        Basis::New => request.header("If-None-Match", "*"),
        Basis::Unversioned => request,
    };
    send(request, body).await
}

pub async fn upload<T: DeserializeOwned>(path: &str, file: &File) -> Result<T, Problem> {
    send(Request::post(&url(path)).header("Content-Type", "application/octet-stream"), file.into()).await
}

/// Gives each line of a stream of JSON as it arrives.
pub async fn lines<T: DeserializeOwned>(
    path: &str,
    abort: &AbortSignal,
    mut take: impl FnMut(T),
) -> Result<(), Problem> {
    let sent = Request::get(&url(path)).abort_signal(Some(abort)).send().await;
    let Some(body) = sent.as_ref().ok().filter(|response| response.ok()).and_then(Response::body) else {
        return read(sent).await;
    };
    let (reader, mut unread) =
        (body.get_reader().unchecked_into::<ReadableStreamDefaultReader>(), Vec::new());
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

async fn send<T: DeserializeOwned>(request: RequestBuilder, body: JsValue) -> Result<T, Problem> {
    let request = request.header(CSRF_HEADER, &session::csrf_token()).body(body);
    read(request.map_err(|_| unreachable())?.send().await).await.map_err(|failure| match is_lost(&failure) {
        true => Problem {
            detail: format!(
                "{} The request may have been carried out all the same, so look before you repeat it.",
                failure.detail
            ),
            ..failure
        },
        false => failure,
    })
}

/// Whether no answer of Weir's came, so that nothing is known of the outcome.
pub fn is_lost(failure: &Problem) -> bool {
    matches!(failure.code.as_str(), "weir_unreachable" | "unexpected_answer")
}

async fn read<T: DeserializeOwned>(sent: Result<Response, gloo_net::Error>) -> Result<T, Problem> {
    let response = sent.map_err(|_| unreachable())?;
    let body = response.binary().await.map_err(|_| unreachable())?;
    let unexpected = |_| unexpected(response.status());
    if response.ok() {
        return serde_json::from_slice(if body.is_empty() { b"null" } else { &body }).map_err(unexpected);
    }
    let problem: Problem = serde_json::from_slice(&body).map_err(unexpected)?;
    if matches!(problem.code.as_str(), "unauthenticated" | "forbidden") {
        session::check();
    }
    Err(problem)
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
