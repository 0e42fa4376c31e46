//! Users, roles, teams, tokens, clusters and other definitions: small enough to be read whole, and edited as one.
//!
//! Every edit raises one generation. An instance keeps a copy, and knows from that number when it is out of date.

use diesel::prelude::*;
use diesel::result::Error::RollbackTransaction;

use crate::schema::{
    audit, clusters, counters, definitions, roles, sessions, setup_links, teams, tokens, users,
};
use crate::{AuditRow, Error, Result, Store};

const GENERATION: &str = "directory";

#[derive(Clone, PartialEq, Eq, Queryable, Insertable, AsChangeset)]
#[diesel(table_name = users, treat_none_as_null = true)]
pub struct UserRow {
    pub id: String,
    pub name: String,
    pub password_hash: Option<String>,
    pub profile: Vec<u8>,
}

#[derive(Clone, PartialEq, Eq, Queryable, Insertable)]
#[diesel(table_name = tokens)]
pub struct TokenRow {
    pub id: String,
    pub token_hash: Vec<u8>,
    pub user_id: String,
    pub expires_at: i64,
    pub definition: Vec<u8>,
}

#[derive(Clone, PartialEq, Eq, Queryable, Selectable, Insertable, AsChangeset)]
#[diesel(table_name = clusters, treat_none_as_null = true)]
pub struct ClusterRow {
    pub id: String,
    pub name: String,
    /// None for a cluster that only a configuration names, and for one that has been removed.
    pub connection: Option<Vec<u8>>,
    pub policy: Option<Vec<u8>>,
}

pub struct DefinitionRows {
    pub generation: i64,
    pub users: Vec<UserRow>,
    /// Names with their definitions.
    pub roles: Vec<(String, Vec<u8>)>,
    pub teams: Vec<(String, Vec<u8>)>,
    pub definitions: Vec<(String, Vec<u8>)>,
    pub tokens: Vec<TokenRow>,
    pub clusters: Vec<ClusterRow>,
}

pub enum Edit {
    PutUser(UserRow),
    /// With their sessions and tokens.
    DeleteUser(String),
    /// Applies to this user's sessions, except the one with this digest.
    EndSessions(String, Vec<u8>),
    /// The edit is refused unless the link with this digest is good at this time. It invalidates every link.
    SpendSetupLink(Vec<u8>, i64),
    PutRole(String, Vec<u8>),
    DeleteRole(String),
    PutTeam(String, Vec<u8>),
    DeleteTeam(String),
    AddToken(TokenRow),
    DeleteToken(String),
    PutCluster(ClusterRow),
    PutDefinition(String, Vec<u8>),
    DeleteDefinition(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edited {
    Done,
    /// The stored definitions are no longer at the expected generation.
    Overtaken,
    Refused,
}

/// The generation is read first. So a copy may be newer than it says, and is never older.
macro_rules! read_rows {
    ($connection:ident) => {
        DefinitionRows {
            generation: counters::table.find(GENERATION).select(counters::value).first($connection)?,
            users: users::table.load($connection)?,
            roles: roles::table.load($connection)?,
            teams: teams::table.load($connection)?,
            definitions: definitions::table.load($connection)?,
            tokens: tokens::table.load($connection)?,
            clusters: clusters::table.select(ClusterRow::as_select()).load($connection)?,
        }
    };
}

macro_rules! put_definition {
    ($table:ident, $name:ident, $definition:ident, $connection:ident) => {
        diesel::insert_into($table::table)
            .values(($table::name.eq($name), $table::definition.eq($definition)))
            .on_conflict($table::name)
            .do_update()
            .set($table::definition.eq($definition))
            .execute($connection)?
    };
}

impl Store {
    pub fn definitions_generation(&self) -> Result<i64> {
        query!(self, |connection| counters::table.find(GENERATION).select(counters::value).first(connection))
    }

    pub fn tokens(&self) -> Result<Vec<TokenRow>> {
        query!(self, |connection| tokens::table.load(connection))
    }

    /// It does not raise the generation, so it is only for what changes nobody's rights.
    pub fn replace_token_definition(&self, id: &str, definition: &[u8]) -> Result<()> {
        let update = diesel::update(tokens::table.find(id)).set(tokens::definition.eq(definition));
        transact!(self, |connection| update.execute(connection)).map(drop)
    }

    /// Reads again if an edit comes in between, since half of an edit could give access that nobody granted.
    pub fn definitions(&self) -> Result<DefinitionRows> {
        loop {
            let rows =
                query!(self, |connection| connection.transaction(|connection| Ok(read_rows!(connection))))?;
            if rows.generation == self.definitions_generation()? {
                return Ok(rows);
            }
        }
    }

    /// Makes the edits and writes the audit entry, all or none, if `accepts` what results.
    pub fn edit_definitions(
        &self,
        generation: i64,
        edits: &[Edit],
        entry: Option<&AuditRow>,
        accepts: impl Fn(DefinitionRows) -> bool,
    ) -> Result<Edited> {
        let current = counters::table.find(GENERATION).filter(counters::value.eq(generation));
        let edited = transact!(self, |connection| {
            if diesel::update(current).set(counters::value.eq(generation + 1)).execute(connection)? == 0 {
                return Ok(Edited::Overtaken);
            }
            for edit in edits {
                match edit {
                    Edit::PutUser(user) => diesel::insert_into(users::table)
                        .values(user)
                        .on_conflict(users::id)
                        .do_update()
                        .set(user)
                        .execute(connection)?,
                    Edit::DeleteUser(id) => diesel::delete(users::table.find(id)).execute(connection)?,
                    Edit::EndSessions(user, kept) => {
                        let others = sessions::user_id.eq(user).and(sessions::token_hash.ne(kept));
                        diesel::delete(sessions::table.filter(others)).execute(connection)?
                    }
                    Edit::SpendSetupLink(hash, now) => {
                        let link = setup_links::table.find(hash).filter(setup_links::expires_at.gt(now));
                        if diesel::delete(link).execute(connection)? == 0 {
                            return Err(RollbackTransaction);
                        }
                        diesel::delete(setup_links::table).execute(connection)?
                    }
                    Edit::PutRole(name, definition) => put_definition!(roles, name, definition, connection),
                    Edit::DeleteRole(name) => diesel::delete(roles::table.find(name)).execute(connection)?,
                    Edit::PutTeam(name, definition) => put_definition!(teams, name, definition, connection),
                    Edit::DeleteTeam(name) => diesel::delete(teams::table.find(name)).execute(connection)?,
                    Edit::PutDefinition(name, definition) => {
                        put_definition!(definitions, name, definition, connection)
                    }
                    Edit::DeleteDefinition(name) => {
                        diesel::delete(definitions::table.find(name)).execute(connection)?
                    }
                    Edit::AddToken(token) => {
                        diesel::insert_into(tokens::table).values(token).execute(connection)?
                    }
                    Edit::DeleteToken(id) => diesel::delete(tokens::table.find(id)).execute(connection)?,
                    Edit::PutCluster(cluster) => {
                        let insert = diesel::insert_into(clusters::table).values(cluster);
                        insert.on_conflict(clusters::id).do_update().set(cluster).execute(connection)?
                    }
                };
            }
            if let Some(entry) = entry {
                diesel::insert_into(audit::table).values(entry).execute(connection)?;
            }
            if accepts(read_rows!(connection)) { Ok(Edited::Done) } else { Err(RollbackTransaction) }
        });
        match edited {
            Err(Error::Query(RollbackTransaction)) => Ok(Edited::Refused),
            other => other,
        }
    }
}
