//! The one way to the API. Whatever fails comes back as a problem.

use gloo_net::http::{Method, Request, RequestBuilder, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;
use web_sys::{AbortSignal, File};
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
    let unexpected = |_| {
        let detail = format!(
            "Weir's answer (HTTP {}) could not be read. If Weir has been upgraded, reload the page.",
            response.status()
        );
        problem("unexpected_answer", detail)
    };
    if response.ok() {
        return serde_json::from_slice(if body.is_empty() { b"null" } else { &body }).map_err(unexpected);
    }
    let problem: Problem = serde_json::from_slice(&body).map_err(unexpected)?;
    if matches!(problem.code.as_str(), "unauthenticated" | "forbidden") {
        session::check();
    }
    Err(problem)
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
