//! A handler's input. Whatever is wrong with it is refused in a problem that names the field.

use std::future::{Ready, ready};
use std::ops::Deref;

use actix_web::dev::Payload;
use actix_web::error::{JsonPayloadError, PathError};
use actix_web::http::StatusCode;
use actix_web::web::{JsonConfig, PathConfig};
use actix_web::{FromRequest, HttpRequest};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use weir_engine::Error;
use weir_model::names;

use super::problem::Refusal;

const LARGEST_BODY: usize = 64 << 10;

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
            invalid(format!("{}: {:.300}.", error.path(), plainly(&error.inner().to_string())))
        }))
    }
}

fn plainly(cause: &str) -> &str {
    match cause {
        _ if cause.starts_with("invalid digit") => "it must be a whole number",
        _ if cause.starts_with("number too") => "the number is out of range",
        _ if cause.starts_with("unsupported") => "give it only once",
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

/// Requiring the JSON media type also keeps other sites' forms from posting here.
pub fn json_config() -> JsonConfig {
    JsonConfig::default().limit(LARGEST_BODY).error_handler(|error, _| {
        let refusal = match error {
            JsonPayloadError::ContentType => Refusal::new(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "unsupported_media_type",
                "Send the body as Content-Type: application/json.",
            ),
            JsonPayloadError::Overflow { .. } | JsonPayloadError::OverflowKnownLength { .. } => Refusal::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "body_too_large",
                format!("The body is above the limit of {LARGEST_BODY} bytes."),
            ),
            JsonPayloadError::Deserialize(cause) => {
                invalid(format!("The body can't be read: {:.300}.", cause.to_string()))
            }
            other => invalid(format!("The body can't be read: {other}.")),
        };
        refusal.into()
    })
}

fn invalid(detail: String) -> Refusal {
    Error::invalid(detail).into()
}
