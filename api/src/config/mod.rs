//! What `weir serve` runs with. A flag wins over its variable, and that over weir.yaml.

mod file;
mod values;

use std::path::PathBuf;
use std::time::Duration;

use weir_engine::{ClusterOptions, Location, Options};

use self::values::{BasePath, Bootstrap, ClusterName, Listen, Period};
use crate::logging::LogFormat;

const SHORTEST_TOKEN: usize = 32;

#[derive(clap::Args)]
#[command(after_help = "WEIR_ADMIN_TOKEN sets an administrator's bearer token, of 32 characters or \
                        more.\nWEIR_LOG sets what is logged, as in WEIR_LOG=weir=debug.")]
pub struct Flags {
    /// A cluster's brokers, separated by commas
    #[arg(long, env = "WEIR_BOOTSTRAP", value_name = "HOST:PORT,…")]
    bootstrap: Option<Bootstrap>,
    /// That cluster's name in the app and in paths
    #[arg(long, env = "WEIR_CLUSTER_NAME", value_name = "NAME", default_value = "default")]
    cluster_name: ClusterName,
    /// The address to serve on [default: 127.0.0.1:8080]
    #[arg(long, env = "WEIR_LISTEN", value_name = "HOST:PORT")]
    listen: Option<Listen>,
    /// Where Weir keeps its files [default: weir-data]
    #[arg(long, env = "WEIR_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// postgres://… or sqlite:FILE [default: weir.db in the data directory]
    #[arg(long, env = "WEIR_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
    /// How often each cluster is read [default: 15s]
    #[arg(long, env = "WEIR_SAMPLE_INTERVAL", value_name = "DURATION")]
    sample_interval: Option<Period>,
    /// How long a page waits for the brokers [default: 1500ms]
    #[arg(long, env = "WEIR_LIVE_DEADLINE", value_name = "DURATION")]
    live_deadline: Option<Period>,
    /// How long a previewed change can be applied [default: 15m]
    #[arg(long, env = "WEIR_PREVIEW_LIFETIME", value_name = "DURATION")]
    preview_lifetime: Option<Period>,
    /// The path under which everything is served [default: /]
    #[arg(long, env = "WEIR_BASE_PATH", value_name = "PATH")]
    base_path: Option<BasePath>,
    /// The form of log lines [default: text on a terminal, else json]
    #[arg(long, env = "WEIR_LOG_FORMAT", value_name = "FORMAT")]
    log_format: Option<LogFormat>,
    /// A YAML file with these settings, and any number of clusters
    #[arg(long, env = "WEIR_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

pub struct Config {
    pub listen: String,
    /// Empty, or starting with a slash and not ending in one.
    pub base_path: String,
    pub log_format: Option<LogFormat>,
    pub engine: Options,
}

impl Config {
    pub fn resolve(flags: Flags) -> Result<Self, String> {
        let file = flags.config.as_deref().map(file::read).transpose()?.unwrap_or_default();
        let flagged = flags.bootstrap.map(|bootstrap| file::Cluster { name: flags.cluster_name, bootstrap });
        let mut clusters: Vec<ClusterOptions> = Vec::new();
        for file::Cluster { name, bootstrap } in file.clusters.into_iter().flatten().chain(flagged) {
            if clusters.iter().any(|known| known.name == name.0) {
                return Err(format!("two clusters are named \"{}\"; give each a name of its own", name.0));
            }
            clusters.push(ClusterOptions { name: name.0, bootstrap: bootstrap.0 });
        }
        let data_dir = flags.data_dir.or(file.data_dir).unwrap_or_else(|| "weir-data".into());
        let period = |flag: Option<Period>, in_file, default_ms| {
            flag.or(in_file).map_or(Duration::from_millis(default_ms), |period| period.0)
        };
        Ok(Self {
            listen: flags.listen.or(file.listen).map_or_else(|| "127.0.0.1:8080".into(), |listen| listen.0),
            base_path: flags.base_path.or(file.base_path).map(|path| path.0).unwrap_or_default(),
            log_format: flags.log_format.or(file.log_format),
            engine: Options {
                database: match flags.database_url.or(file.database_url) {
                    Some(url) => database(url.trim())?,
                    None => Location::Sqlite(data_dir.join("weir.db")),
                },
                clusters,
                sample_interval: period(flags.sample_interval, file.sample_interval, 15_000),
                live_deadline: period(flags.live_deadline, file.live_deadline, 1500),
                preview_lifetime: period(flags.preview_lifetime, file.preview_lifetime, 900_000),
                admin_token: admin_token()?,
            },
        })
    }
}

/// The URL may hold a password, so no message repeats it.
fn database(url: &str) -> Result<Location, String> {
    match url.split_once(':') {
        Some(("postgres" | "postgresql", rest)) if rest.starts_with("//") => {
            Ok(Location::Postgres(url.to_owned()))
        }
        Some(("sqlite", path)) if !path.trim_matches('/').is_empty() => {
            Ok(Location::Sqlite(path.strip_prefix("//").unwrap_or(path).into()))
        }
        _ => Err("the database URL must be postgres://… or sqlite:FILE".into()),
    }
}

/// It has no flag, because other users of the machine can read a command line.
fn admin_token() -> Result<Option<String>, String> {
    let Some(token) = std::env::var_os("WEIR_ADMIN_TOKEN").filter(|token| !token.is_empty()) else {
        return Ok(None);
    };
    match token.to_str().map(str::trim) {
        Some(token) if token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Ok(Some(token.to_owned()))
        }
        _ => Err(format!(
            "WEIR_ADMIN_TOKEN must be {SHORTEST_TOKEN} or more ASCII characters, without spaces; `openssl \
             rand -hex 24` makes one"
        )),
    }
}
