//! Sessions, and the links that set the administrator's password. Tokens arrive already hashed.

use diesel::prelude::*;

use crate::schema::{sessions, setup_links};
use crate::{Result, Store};

impl Store {
    pub fn add_setup_link(&self, token_hash: &[u8], expires_at: i64) -> Result<()> {
        let link = (setup_links::token_hash.eq(token_hash), setup_links::expires_at.eq(expires_at));
        transact!(self, |connection| diesel::insert_into(setup_links::table)
            .values(link)
            .execute(connection)
            .map(drop))
    }

    pub fn add_session(&self, token_hash: &[u8], user_id: &str, expires_at: i64) -> Result<()> {
        let session = (
            sessions::token_hash.eq(token_hash),
            sessions::user_id.eq(user_id),
            sessions::expires_at.eq(expires_at),
        );
        transact!(self, |connection| diesel::insert_into(sessions::table)
            .values(session)
            .execute(connection)
            .map(drop))
    }

    /// The id of the user whose session this is.
    pub fn find_session(&self, token_hash: &[u8], now: i64) -> Result<Option<String>> {
        let live = sessions::table.find(token_hash).filter(sessions::expires_at.gt(now));
        query!(self, |connection| live.select(sessions::user_id).first(connection).optional())
    }

    pub fn delete_session(&self, token_hash: &[u8]) -> Result<()> {
        transact!(self, |connection| diesel::delete(sessions::table.find(token_hash))
            .execute(connection)
            .map(drop))
    }
}
