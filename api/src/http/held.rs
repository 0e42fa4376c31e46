//! Sends a large answer in pieces, and gives its memory back only when the last has been taken.

use std::convert::Infallible;

use actix_web::HttpResponse;
use actix_web::body::SizedStream;
use actix_web::http::header::{ContentDisposition, ContentType};
use actix_web::web::Bytes;
use futures_util::{Stream, stream};
use serde::Serialize;
use weir_engine::WithMemory;

/// The server copies whatever it is given into a buffer of its own, which nothing counts.
const PIECE_BYTES: usize = 64 << 10;

pub fn pieces(
    WithMemory { answer, share }: WithMemory<Bytes>,
) -> impl Stream<Item = Result<Bytes, Infallible>> {
    let mut rest = share.attached_to(answer);
    stream::iter(std::iter::from_fn(move || {
        (!rest.is_empty()).then(|| Ok(rest.split_to(rest.len().min(PIECE_BYTES))))
    }))
}

pub fn as_json(WithMemory { answer, share }: WithMemory<impl Serialize>, ending: &str) -> WithMemory<Bytes> {
    let mut json = serde_json::to_vec(&answer).unwrap_or_default();
    json.extend(ending.bytes());
    WithMemory { answer: json.into_boxed_slice().into(), share }
}

fn body(held: WithMemory<Bytes>) -> SizedStream<impl Stream<Item = Result<Bytes, Infallible>>> {
    SizedStream::new(held.answer.len() as u64, pieces(held))
}

pub fn json(held: WithMemory<impl Serialize>) -> HttpResponse {
    HttpResponse::Ok().content_type(ContentType::json()).body(body(as_json(held, "")))
}

pub fn download(held: WithMemory<Bytes>, file_name: String) -> HttpResponse {
    HttpResponse::Ok()
        .content_type(ContentType::octet_stream())
        .insert_header(ContentDisposition::attachment(file_name))
        .body(body(held))
}
