//! A handler's input. Whatever is wrong with it is refused in a problem that names the field.

use std::future::{Ready, ready};
use std::ops::Deref;

use actix_web::dev::Payload;
use actix_web::error::PathError;
use actix_web::http::StatusCode;
use actix_web::web::{self, Bytes, PathConfig};
use actix_web::{FromRequest, HttpMessage, HttpRequest};
use futures_util::future::LocalBoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use utoipa::ToSchema;
use weir_base::wording::grouped;
use weir_engine::Error;
use weir_model::names;

use super::problem::Refusal;

const MAX_BODY_BYTES: usize = 2 << 20;
const BODY_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(120);

/// Part of a query string. A handler may take several: the guard has refused names that none knows.
pub struct Query<T>(pub T);

impl<T> Deref for Query<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: DeserializeOwned> FromRequest for Query<T> {
    type Error = Refusal;
    type Future = Ready<Result<Self, Refusal>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        // Forms and templates send `partition=` for "not given".
        let given =
            form_urlencoded::parse(request.query_string().as_bytes()).filter(|(_, value)| !value.is_empty());
        let given = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
        let read =
            serde_path_to_error::deserialize(serde_html_form::Deserializer::from_bytes(given.as_bytes()));
        ready(read.map(Self).map_err(|error| {
            let cause = error.inner().to_string();
            match cause.strip_prefix("missing field `").and_then(|rest| rest.strip_suffix('`')) {
                Some(name) => invalid(format!("{name}: it is needed.")),
                None => invalid(format!("{}: {:.300}.", error.path(), in_plain_words(&cause))),
            }
        }))
    }
}

fn in_plain_words(cause: &str) -> &str {
    match cause {
        _ if cause.starts_with("invalid digit") => "it must be a whole number",
        _ if cause.starts_with("number too") => "the number is out of range",
        _ if cause.starts_with("unsupported") => "give it only once",
        _ if ["premature end of input", "input contains invalid", "input is out of range"]
            .iter()
            .any(|start| cause.starts_with(start)) =>
        {
            "expected a time with its zone, such as 2026-01-31T10:00:00Z"
        }
        _ => cause,
    }
}

/// For `deserialize_with`: a group's or topic's name, from its path segment.
pub fn name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    String::deserialize(deserializer).map(|segment| names::from_decoded_segment(&segment).to_owned())
}

pub fn path_config() -> PathConfig {
    PathConfig::default().error_handler(|error, _| {
        let cause =
            if let PathError::Deserialize(cause) = &error { cause.to_string() } else { error.to_string() };
        invalid(format!(
            "The path can't be read ({cause:.300}). Partitions, offsets and broker ids are whole numbers."
        ))
        .into()
    })
}

/// A JSON body. Requiring its media type also keeps other sites' forms from posting here.
pub struct Body<T, const LIMIT: usize = MAX_BODY_BYTES>(pub T);

/// For callers who have not signed in.
pub type SmallBody<T> = Body<T, { 64 << 10 }>;

impl<T: DeserializeOwned, const LIMIT: usize> FromRequest for Body<T, LIMIT> {
    type Error = Refusal;
    type Future = LocalBoxFuture<'static, Result<Self, Refusal>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let is_json = request.content_type().eq_ignore_ascii_case("application/json");
        let bytes = read_body(request, payload, LIMIT);
        Box::pin(async move {
            if !is_json {
                let detail = "Send the body as Content-Type: application/json.";
                return Err(Refusal::new(
                    StatusCode::UNSUPPORTED_MEDIA_TYPE,
                    "unsupported_media_type",
                    detail,
                ));
            }
            from_json(&bytes.await?).map(Self).map_err(invalid)
        })
    }
}

fn from_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let unreadable = |cause: &dyn ToString| format!("The body can't be read: {:.300}.", cause.to_string());
    let text = weir_model::text::of_file(bytes).map_err(|cause| unreadable(&cause))?;
    if !text.trim_ascii_start().starts_with('{') {
        return Err(unreadable(&"it must be a JSON object, even an empty one ({})"));
    }
    let mut json = serde_json::Deserializer::from_str(&text);
    let read =
        serde_path_to_error::deserialize(&mut json).map_err(|error| match error.path().iter().next() {
            Some(_) if error.inner().is_data() => {
                format!(
                    "{:.200}: {:.300}.",
                    error.path().to_string(),
                    in_plain_words(&error.inner().to_string())
                )
            }
            _ => unreadable(error.inner()),
        })?;
    json.end().map(|()| read).map_err(|cause| unreadable(&cause))
}

/// A file, sent as the whole body under any media type.
pub struct Upload<const LIMIT: usize = MAX_BODY_BYTES>(pub Bytes);

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct RawBytes(Vec<u8>);

impl<const LIMIT: usize> FromRequest for Upload<LIMIT> {
    type Error = Refusal;
    type Future = LocalBoxFuture<'static, Result<Self, Refusal>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let bytes = read_body(request, payload, LIMIT);
        Box::pin(async { bytes.await.map(Self) })
    }
}

fn read_body(
    request: &HttpRequest,
    payload: &mut Payload,
    limit: usize,
) -> impl Future<Output = Result<Bytes, Refusal>> + use<> {
    let payload = web::Payload::from_request(request, payload);
    async move {
        let cut_off = |cause: actix_web::Error| invalid(format!("The body can't be read: {cause}."));
        let reading = payload.await.map_err(cut_off)?.to_bytes_limited(limit);
        let read = tokio::time::timeout(BODY_TIMEOUT, reading).await.map_err(|_| {
            let detail = format!("The body did not arrive within {} s.", BODY_TIMEOUT.as_secs());
            Refusal::new(StatusCode::REQUEST_TIMEOUT, "body_too_slow", detail)
        })?;
        let read = read.map_err(|_| {
            Refusal::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "body_too_large",
                format!("The body is above the limit of {} bytes.", grouped(limit as i64)),
            )
        });
        read?.map_err(cut_off)
    }
}

fn invalid(detail: String) -> Refusal {
    Error::invalid(detail).into()
}
