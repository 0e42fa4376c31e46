//! The commands that work on Weir's database, whether or not Weir is running.

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};

use weir_engine::{Location, copy_database, recovery_token};

use crate::config::{self, Storage, StorageFlags};

#[derive(clap::Subcommand)]
pub enum DatabaseCommand {
    /// Write one moment of the database to a new SQLite file, while Weir runs
    Backup {
        file: PathBuf,
        #[command(flatten)]
        storage: StorageFlags,
    },
    /// Copy the database into an empty one: from SQLite to PostgreSQL, or out of a backup
    Copy {
        /// postgres://… or sqlite:FILE
        #[arg(long, env = "WEIR_COPY_TO", value_name = "URL", hide_env_values = true)]
        to: String,
        #[command(flatten)]
        storage: StorageFlags,
    },
}

type Outcome = Result<(), Box<dyn Error>>;

pub fn run(command: DatabaseCommand) -> Outcome {
    let (from, to) = match command {
        DatabaseCommand::Backup { file, storage } => (storage, Location::Sqlite(file)),
        DatabaseCommand::Copy { to, storage } => (storage, config::database(&to)?),
    };
    let from = Storage::resolve(from)?.database;
    let copied = match &to {
        Location::Sqlite(file) => into_new_file(&from, file)?,
        Location::Postgres(_) => copy_database(&from, &to)?,
    };
    let counts: Vec<_> = copied.iter().map(|(table, count)| format!("{table} {count}")).collect();
    let reminder = "Stored secrets stay encrypted. The copy needs the same WEIR_SECRET_KEY or secret.key, \
                    which it does not hold.";
    Ok(writeln!(std::io::stdout(), "Copied these rows: {}.\n{reminder}", counts.join(", "))?)
}

/// The file appears whole or not at all, only its owner can read it, and it replaces nothing.
fn into_new_file(from: &Location, file: &Path) -> Result<Vec<(&'static str, usize)>, Box<dyn Error>> {
    let unwritable = |error: std::io::Error| format!("can't write {}: {}", file.display(), error.kind());
    if file.exists() {
        return Err(format!("{} exists already; name a new file", file.display()).into());
    }
    let partial =
        tempfile::NamedTempFile::new_in(file.parent().unwrap_or(Path::new("."))).map_err(unwritable)?;
    let copied = copy_database(from, &Location::Sqlite(partial.path().to_owned()))?;
    partial.persist_noclobber(file).map_err(|failure| unwritable(failure.error))?;
    Ok(copied)
}

pub fn recover_admin(flags: StorageFlags) -> Outcome {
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
    let link = format!("{}/recover#{}", storage.address(), recovery_token(&storage.database)?);
    let meaning = "It sets the password of admin, and makes admin an administrator again. It works once, \
                   within 24 hours.";
    Ok(writeln!(std::io::stdout(), "Open this link, at the address where Weir runs: {link}\n{meaning}")?)
}
