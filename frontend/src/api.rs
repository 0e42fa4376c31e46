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

pub async fn get<T: DeserializeOwned>(path: &str, abort: Option<&AbortSignal>) -> Result<T, Problem> {
    read(Request::get(&url(path)).abort_signal(abort).send().await).await
}

pub async fn post<T: DeserializeOwned>(path: &str, body: &impl Serialize) -> Result<T, Problem> {
    call(Method::POST, path, body).await
}

pub async fn call<T: DeserializeOwned>(
    method: Method,
    path: &str,
    body: &impl Serialize,
) -> Result<T, Problem> {
    let body = if method == Method::DELETE {
        JsValue::NULL
    } else {
        serde_json::to_string(body).unwrap_or_default().into()
    };
    send(method, path, "application/json", body).await
}

pub async fn upload<T: DeserializeOwned>(path: &str, file: &File) -> Result<T, Problem> {
    send(Method::POST, path, "application/octet-stream", file.into()).await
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

async fn send<T: DeserializeOwned>(
    method: Method,
    path: &str,
    media_type: &str,
    body: JsValue,
) -> Result<T, Problem> {
    let request = RequestBuilder::new(&url(path))
        .method(method)
        .header(CSRF_HEADER, &session::csrf_token())
        .header("Content-Type", media_type);
    read(request.body(body).map_err(|_| unreachable())?.send().await).await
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
