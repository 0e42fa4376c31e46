use diesel::backend::Backend;
use diesel::migration::MigrationSource;
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};

use crate::database::open_error;
use crate::{Error, Result};

const MIGRATIONS: EmbeddedMigrations = embed_migrations!();
/// The migrations that only add tables, with those tables. A database that lacks them can be copied as it is.
const ADDED_TABLES: [(&str, &[&str]); 2] = [
    ("00000000000005", &["checkpoints", "job_controls", "sent_offsets"]),
    ("00000000000006", &["baselines", "events"]),
];

/// Applies what is missing, unless a newer Weir has migrated the database.
pub(crate) fn run<B: Backend, C: MigrationHarness<B>>(connection: &mut C) -> Result<()> {
    refuse_newer(connection)?;
    connection.run_pending_migrations(MIGRATIONS).map(drop).map_err(open_error)
}

/// The tables that an older Weir's database does not have yet. It fails if the database differs in more than that.
pub(crate) fn absent_tables<B: Backend, C: MigrationHarness<B>>(
    connection: &mut C,
) -> Result<Vec<&'static str>> {
    refuse_newer(connection)?;
    let mut absent = Vec::new();
    for migration in connection.pending_migrations(MIGRATIONS).map_err(open_error)? {
        let version = migration.name().version().to_string();
        let (_, tables) = ADDED_TABLES.iter().find(|(known, _)| *known == version).ok_or_else(|| {
            open_error("it is empty, or was written by an older Weir; use the Weir that wrote it")
        })?;
        absent.extend(*tables);
    }
    Ok(absent)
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
