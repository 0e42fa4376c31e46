//! Cursors that may be too long for a URL. Such a one is kept in the store, and the client gets a handle.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use weir_base::Result;
use weir_base::database::Database;
use weir_base::opaque::{self, CursorLayout, MAX_CURSOR_LENGTH, invalid_cursor};
use weir_base::time::{ms_from_now, now_ms};

const STORED_LIFETIME: Duration = Duration::from_hours(1);

pub(crate) async fn encode_cursor(
    database: &Database,
    layout: CursorLayout,
    state: &impl Serialize,
) -> Result<String> {
    let cursor = opaque::encode(layout, state)?;
    if cursor.len() < MAX_CURSOR_LENGTH {
        return Ok(cursor);
    }
    let handle = opaque::digest(&cursor);
    database
        .run(move |store| store.save_cursor(&handle, cursor.as_bytes(), ms_from_now(STORED_LIFETIME)))
        .await?;
    opaque::encode(CursorLayout::Stored, &handle)
}

/// Gives `None` if there is no cursor.
pub(crate) async fn decode_cursor<T: DeserializeOwned>(
    database: &Database,
    layout: CursorLayout,
    cursor: Option<&str>,
) -> Result<Option<T>> {
    let Some(cursor) = cursor else { return Ok(None) };
    let Ok(handle) = opaque::decode::<[u8; 32]>(CursorLayout::Stored, cursor) else {
        return opaque::decode(layout, cursor).map(Some);
    };
    let stored = database.run(move |store| store.find_cursor(&handle, now_ms())).await?;
    let stored = stored.ok_or_else(|| invalid_cursor("it expired after an hour"))?;
    opaque::decode(layout, &String::from_utf8_lossy(&stored)).map(Some)
}
