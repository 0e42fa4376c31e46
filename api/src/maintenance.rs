//! The commands that work on Weir's database, whether or not Weir is running.

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};

use weir_engine::{Location, copy_database, pack_sources, recovery_token, unpack_sources};

use crate::config::{self, AddressFlags, Storage, StorageFlags};

#[derive(clap::Subcommand)]
pub enum DatabaseCommand {
    /// Write the database and the rows of embedded sources to a new SQLite file, while Weir runs
    Backup {
        file: PathBuf,
        #[command(flatten)]
        storage: StorageFlags,
    },
    /// Copy the database into an empty one: from SQLite to PostgreSQL, or out of a backup
    Copy {
        /// The empty database to copy into, as postgres://… or sqlite:FILE
        #[arg(long, env = "WEIR_COPY_TO", value_name = "URL", hide_env_values = true)]
        to: String,
        #[command(flatten)]
        storage: StorageFlags,
    },
}

type Outcome = Result<(), Box<dyn Error>>;

pub fn run(command: DatabaseCommand) -> Outcome {
    let (storage, to, is_backup) = match command {
        DatabaseCommand::Backup { file, storage } => (storage, Location::Sqlite(file), true),
        DatabaseCommand::Copy { to, storage } => (storage, config::database(&to)?, false),
    };
    let Storage { database: from, data_dir, .. } = Storage::resolve(storage)?;
    let sources = Storage::folder_of_sources(&data_dir);
    let mut sources_note = String::new();
    let pack = |file: &Path| {
        if is_backup {
            let packed = pack_sources(&sources, file)
                .map_err(|error| format!("the sources can't be backed up: {error}"))?;
            sources_note = format!(
                "The backup has the rows of the embedded sources in {} ({}). It does not include sources \
                 in ClickHouse or on another instance.\n",
                sources.display(),
                packed.len()
            );
        }
        Ok(())
    };
    let copied = match &to {
        Location::Sqlite(file) => into_new_file(&from, file, pack)?,
        Location::Postgres(_) => copy_database(&from, &to)?,
    };
    if let (Location::Sqlite(backup), false) = (&from, is_backup)
        && let Some(files) = unpack_sources(backup, &sources)
            .map_err(|error| format!("the sources can't be restored: {error}"))?
    {
        sources_note = format!(
            "The rows of the backup's embedded sources are now in {} ({}).\n",
            sources.display(),
            files.len()
        );
    }
    let counts: Vec<_> = copied.iter().map(|(table, count)| format!("{table} {count}")).collect();
    let reminder = "Stored secrets stay encrypted. The copy needs the same WEIR_SECRET_KEY or secret.key, \
                    which is not included in it.";
    Ok(writeln!(std::io::stdout(), "Copied these rows: {}.\n{sources_note}{reminder}", counts.join(", "))?)
}

/// The file appears whole or not at all, only its owner can read it, and it replaces nothing.
fn into_new_file(
    from: &Location,
    file: &Path,
    complete: impl FnOnce(&Path) -> Outcome,
) -> Result<Vec<(&'static str, usize)>, Box<dyn Error>> {
    let unwritable = |error: std::io::Error| format!("can't write {}: {}", file.display(), error.kind());
    if file.exists() {
        return Err(format!("{} exists already; name a new file", file.display()).into());
    }
    let partial =
        tempfile::NamedTempFile::new_in(file.parent().unwrap_or(Path::new("."))).map_err(unwritable)?;
    let copied = copy_database(from, &Location::Sqlite(partial.path().to_owned()))?;
    complete(partial.path())?;
    partial.persist_noclobber(file).map_err(|failure| unwritable(failure.error))?;
    Ok(copied)
}

pub fn recover_admin(flags: StorageFlags, address: &AddressFlags) -> Outcome {
    let storage = Storage::resolve(flags)?;
    if let Location::Sqlite(file) = &storage.database
        && !file.exists()
    {
        return Err(format!(
            "there is no {}; give the --config, --data-dir or --database-url that Weir runs with",
            file.display()
        )
        .into());
    }
    let link = format!("{}/recover#{}", address.url(&storage), recovery_token(&storage.database)?);
    let meaning = "The link lets you set the password of the user admin, and makes admin an administrator \
                   again. It works once, within 24 hours.";
    Ok(writeln!(std::io::stdout(), "Open this link, at the address where Weir runs: {link}\n{meaning}")?)
}
