//! Where Weir's state is, for every command that opens it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use weir_base::rotation::Rotating;
use weir_engine::{Location, UrlSource};

use super::file::{self, Settings};
use super::references::LiveText;

#[derive(clap::Args)]
pub struct StorageFlags {
    /// Where Weir keeps its files [default: weir-data]
    #[arg(long, env = "WEIR_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// The database, as postgres://… or sqlite:FILE [default: weir.db in the data directory]
    #[arg(long, env = "WEIR_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
    /// A YAML file with these settings, any number of clusters, and single sign-on
    #[arg(long, env = "WEIR_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

pub struct Storage {
    pub data_dir: PathBuf,
    pub database: Location,
    pub later_database_url: Option<UrlSource>,
    /// That of weir.yaml, from which its paths start.
    pub folder: PathBuf,
    pub file: Settings,
}

impl Storage {
    pub fn resolve(flags: StorageFlags) -> Result<Self, String> {
        // Paths are joined to it more than once, which changes nothing only if it is absolute.
        let config = flags.config.as_deref().map(std::path::absolute).transpose();
        let config = config.map_err(|error| format!("--config: {error}"))?;
        let folder = config.as_deref().and_then(Path::parent).map(Path::to_owned).unwrap_or_default();
        let mut file =
            flags.config.as_deref().map(|path| file::read(path, &folder)).transpose()?.unwrap_or_default();
        let data_dir = flags
            .data_dir
            .or(file.data_dir.take().map(|dir| folder.join(dir.0)))
            .unwrap_or_else(|| "weir-data".into());
        let mut later_database_url = None;
        let database = match (flags.database_url, file.database_url.take()) {
            (Some(url), _) => database(&url)?,
            (None, Some(url)) => match database(&url.read()?)? {
                Location::Sqlite(path) => Location::Sqlite(folder.join(path)),
                remote => {
                    later_database_url = Some(followed(url, remote.clone())?);
                    remote
                }
            },
            (None, None) => Location::Sqlite(data_dir.join("weir.db")),
        };
        Ok(Self { data_dir, database, later_database_url, folder, file })
    }

    pub fn folder_of_sources(data_dir: &Path) -> PathBuf {
        data_dir.join("sources")
    }
}

/// A file may bring a new login, and never another database.
fn followed(url: LiveText, first: Location) -> Result<UrlSource, String> {
    let url = Rotating::new(move || match database(&url.read()?)? {
        location @ Location::Postgres(_) if !location.is_same_place(&first) => Err(ANOTHER_DATABASE.into()),
        Location::Postgres(url) => Ok(url),
        Location::Sqlite(_) => Err(ANOTHER_DATABASE.into()),
    })?;
    Ok(Arc::new(move || url.current()))
}

const ANOTHER_DATABASE: &str =
    "the database URL now names another database, and switching to it needs a restart";

/// The URL may hold a password, so no message repeats it.
pub fn database(url: &str) -> Result<Location, String> {
    match url.trim().split_once(':') {
        Some(("postgres" | "postgresql", rest)) if rest.starts_with("//") => {
            Ok(Location::Postgres(url.trim().to_owned()))
        }
        Some(("sqlite", path)) if !path.trim_matches('/').is_empty() => {
            Ok(Location::Sqlite(path.strip_prefix("//").unwrap_or(path).into()))
        }
        _ => Err("the database URL must be postgres://… or sqlite:FILE".into()),
    }
}
