use diesel::backend::Backend;
use diesel::migration::MigrationSource;
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};

use crate::database::open_error;
use crate::{Error, Result};

const MIGRATIONS: EmbeddedMigrations = embed_migrations!();

/// Applies what is missing, unless a newer Weir has migrated the database.
pub(crate) fn run<B: Backend, C: MigrationHarness<B>>(connection: &mut C) -> Result<()> {
    refuse_newer(connection)?;
    connection.run_pending_migrations(MIGRATIONS).map(drop).map_err(open_error)
}

pub(crate) fn require_current<B: Backend, C: MigrationHarness<B>>(connection: &mut C) -> Result<()> {
    refuse_newer(connection)?;
    match connection.has_pending_migration(MIGRATIONS).map_err(open_error)? {
        true => Err(open_error("it is empty, or was written by an older Weir; use the Weir that wrote it")),
        false => Ok(()),
    }
}

fn refuse_newer<B: Backend, C: MigrationHarness<B>>(connection: &mut C) -> Result<()> {
    let known = MigrationSource::<B>::migrations(&MIGRATIONS).map_err(open_error)?;
    let applied = connection.applied_migrations().map_err(open_error)?;
    let is_known = |version| known.iter().any(|migration| migration.name().version() == version);
    if let Some(newer) = applied.iter().find(|version| !is_known(version.as_owned())) {
        return Err(Error::Newer(newer.to_string()));
    }
    Ok(())
}
