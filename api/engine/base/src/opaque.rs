//! Encodes the values that clients see only as opaque text: cursors and secrets.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::{Error, ErrorKind, Result};

pub const MAX_CURSOR_LENGTH: usize = 2000;

/// A cursor's first byte. A changed layout takes a new number, so old cursors are refused and not misread.
#[derive(Clone, Copy)]
pub enum CursorLayout {
    List = 1,
    Browse = 2,
    /// A handle to a longer cursor, which is in the store.
    Stored = 3,
    NewestFirst = 4,
    Rows = 5,
    Counts = 6,
    Timeline = 7,
}

pub fn encode(layout: CursorLayout, state: &impl Serialize) -> Result<String> {
    postcard::to_stdvec(&(layout as u8, state)).map(to_text).map_err(Error::internal)
}

pub fn decode<T: DeserializeOwned>(layout: CursorLayout, cursor: &str) -> Result<T> {
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(cursor).unwrap_or_default();
    match bytes.split_first().map(|(first, state)| (*first == layout as u8, postcard::take_from_bytes(state)))
    {
        Some((true, Ok((state, [])))) => Ok(state),
        _ => Err(invalid_cursor("it did not come from this list")),
    }
}

pub fn invalid_cursor(cause: &str) -> Error {
    let detail = format!("The cursor can't be used: {cause}. Start again without it.");
    Error::new(ErrorKind::Invalid, "invalid_cursor", detail)
}

pub fn new_secret() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(to_text(bytes))
}

pub fn digest(text: &str) -> [u8; 32] {
    Sha256::digest(text).into()
}

/// It is long enough to tell that a text has changed. Plans store it, so it must stay as it is.
pub fn short_digest(text: &str) -> String {
    to_text(&digest(text)[..6])
}

pub fn to_text(bytes: impl AsRef<[u8]>) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

/// A JWT's claims, without any check of its signature.
pub fn unverified_jwt_claims(token: &str) -> Option<serde_json::Map<String, serde_json::Value>> {
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok()
}
