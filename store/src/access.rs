//! Users, their sessions, and the links that create the first user. Tokens arrive already hashed.

use diesel::prelude::*;

use crate::database::new_id;
use crate::schema::{sessions, setup_links, users};
use crate::{Result, Store};

#[derive(Clone, PartialEq, Eq, Queryable, Insertable)]
#[diesel(table_name = users)]
pub struct User {
    pub id: String,
    pub name: String,
    pub password_hash: String,
}

impl Store {
    pub fn has_users(&self) -> Result<bool> {
        query!(self, |connection| diesel::select(diesel::dsl::exists(users::table.select(users::id)))
            .get_result(connection))
    }

    pub fn find_user(&self, name: &str) -> Result<Option<User>> {
        // PostgreSQL refuses text with a NUL, and no user has one.
        if name.contains('\0') {
            return Ok(None);
        }
        query!(self, |connection| users::table.filter(users::name.eq(name)).first(connection).optional())
    }

    pub fn add_setup_link(&self, token_hash: &[u8], expires_at: i64) -> Result<()> {
        let link = (setup_links::token_hash.eq(token_hash), setup_links::expires_at.eq(expires_at));
        transact!(self, |connection| diesel::insert_into(setup_links::table)
            .values(link)
            .execute(connection)
            .map(drop))
    }

    /// Creates the user and spends every link. None if this link is unknown, spent or expired.
    pub fn redeem_setup_link(
        &self,
        token_hash: &[u8],
        name: &str,
        password_hash: &str,
        now: i64,
    ) -> Result<Option<User>> {
        let user = User { id: new_id(), name: name.to_owned(), password_hash: password_hash.to_owned() };
        let link = setup_links::table.find(token_hash).filter(setup_links::expires_at.gt(now));
        let created = transact!(self, |connection| {
            if !diesel::select(diesel::dsl::exists(link)).get_result(connection)? {
                return Ok(0);
            }
            // The unique name decides between two links used at once.
            let created = diesel::insert_into(users::table)
                .values(&user)
                .on_conflict_do_nothing()
                .execute(connection)?;
            diesel::delete(setup_links::table).execute(connection)?;
            Ok(created)
        })?;
        Ok((created == 1).then_some(user))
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

    pub fn find_session_user(&self, token_hash: &[u8], now: i64) -> Result<Option<User>> {
        let live = sessions::table.find(token_hash).filter(sessions::expires_at.gt(now));
        query!(self, |connection| live
            .inner_join(users::table)
            .select(users::all_columns)
            .first(connection)
            .optional())
    }

    pub fn delete_session(&self, token_hash: &[u8]) -> Result<()> {
        transact!(self, |connection| diesel::delete(sessions::table.find(token_hash))
            .execute(connection)
            .map(drop))
    }
}
