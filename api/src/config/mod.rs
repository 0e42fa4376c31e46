//! What `weir serve` runs with. A flag wins over its variable, and that over weir.yaml.

mod access;
mod address;
mod alerts;
mod amounts;
mod broker_metrics;
mod clusters;
mod connect;
mod file;
mod references;
mod sources;
mod storage;
mod values;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ipnet::IpNet;
use weir_engine::{ClusterOptions, KeySource, Options};
use weir_model::Notice;

pub use self::address::AddressFlags;
use self::clusters::Cluster;
pub use self::storage::{Storage, StorageFlags, database};
use self::values::{BasePath, Bootstrap, ClusterName, Listen, Period, Proxies, PublicUrl};
use crate::http;
use crate::logging::LogFormat;

const DEFAULT_LISTEN: &str = "127.0.0.1:8080";
const DEFAULT_SAMPLE_INTERVAL: Duration = Duration::from_secs(15);
const DEFAULT_STATUS_WINDOW: Duration = Duration::from_mins(5);
const DEFAULT_LIVE_DEADLINE: Duration = Duration::from_millis(1500);
const DEFAULT_PREVIEW_LIFETIME: Duration = Duration::from_mins(15);
const DEFAULT_APPROVAL_LIFETIME: Duration = Duration::from_hours(4);
const MIN_SECRET_LENGTH: usize = 32;

#[derive(clap::Args)]
#[command(after_help = "WEIR_ADMIN_TOKEN sets an administrator's bearer token, of 32 characters or \
                        more.\nWEIR_SECRET_KEY sets the key that encrypts stored secrets, also of 32 \
                        characters or more.\nWEIR_LOG sets what is logged, as in WEIR_LOG=weir=debug.")]
pub struct Flags {
    /// The bootstrap brokers of a cluster, separated by commas
    #[arg(long, env = "WEIR_BOOTSTRAP", value_name = "HOST:PORT,…")]
    bootstrap: Option<Bootstrap>,
    /// The name of the --bootstrap cluster, as shown in the app and in URLs
    #[arg(long, env = "WEIR_CLUSTER_NAME", value_name = "NAME", default_value = "default")]
    cluster_name: ClusterName,
    /// A client.properties file for the --bootstrap cluster, in Java or librdkafka format
    #[arg(long, env = "WEIR_COMMAND_CONFIG", value_name = "FILE")]
    command_config: Option<PathBuf>,
    /// The address to serve on [default: 127.0.0.1:8080]
    #[arg(long, env = "WEIR_LISTEN", value_name = "HOST:PORT")]
    listen: Option<Listen>,
    #[command(flatten)]
    storage: StorageFlags,
    /// The file with the key that encrypts stored secrets [default: secret.key in the data directory]
    #[arg(long, env = "WEIR_SECRET_KEY_FILE", value_name = "FILE")]
    secret_key_file: Option<PathBuf>,
    /// Serve HTTPS, with this PEM certificate chain
    #[arg(long, env = "WEIR_TLS_CERTIFICATE", value_name = "FILE")]
    tls_certificate: Option<PathBuf>,
    /// The PEM private key for --tls-certificate
    #[arg(long, env = "WEIR_TLS_KEY", value_name = "FILE")]
    tls_key: Option<PathBuf>,
    /// The URL at which browsers reach Weir, including the base path [default: taken from each request]
    #[arg(long, env = "WEIR_PUBLIC_URL", value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// Proxies whose X-Forwarded-For header is trusted, in addition to loopback
    #[arg(long, env = "WEIR_TRUSTED_PROXIES", value_name = "RANGE,…")]
    trusted_proxies: Option<Proxies>,
    /// How long a change waits for approval before it expires [default: 4h]
    #[arg(long, env = "WEIR_APPROVAL_LIFETIME", value_name = "DURATION")]
    approval_lifetime: Option<Period>,
    /// How often each cluster is read [default: 15s]
    #[arg(long, env = "WEIR_SAMPLE_INTERVAL", value_name = "DURATION")]
    sample_interval: Option<Period>,
    /// The period over which a group's trend is judged. A group is stalled after half of it [default: 5m]
    #[arg(long, env = "WEIR_STATUS_WINDOW", value_name = "DURATION")]
    status_window: Option<Period>,
    /// How long a page waits for the brokers [default: 1500ms]
    #[arg(long, env = "WEIR_LIVE_DEADLINE", value_name = "DURATION")]
    live_deadline: Option<Period>,
    /// How long a preview stays valid for applying [default: 15m]
    #[arg(long, env = "WEIR_PREVIEW_LIFETIME", value_name = "DURATION")]
    preview_lifetime: Option<Period>,
    /// The path under which everything is served [default: /]
    #[arg(long, env = "WEIR_BASE_PATH", value_name = "PATH")]
    base_path: Option<BasePath>,
    /// The format of log lines [default: text on a terminal, otherwise json]
    #[arg(long, env = "WEIR_LOG_FORMAT", value_name = "FORMAT")]
    log_format: Option<LogFormat>,
    /// Print the link that sets the first administrator's password even if standard output is not a terminal,
    /// where it may end up in a log
    #[arg(long)]
    print_setup_link: bool,
}

pub struct Config {
    pub serving: Serving,
    pub log_format: Option<LogFormat>,
    /// To be logged, once logging has started.
    pub warnings: Vec<String>,
    pub engine: Options,
}

pub struct Serving {
    pub listen: String,
    /// Empty, or starting with a slash and not ending in one.
    pub base_path: String,
    pub public_url: Option<String>,
    pub trusted_proxies: Vec<IpNet>,
    pub tls: Option<rustls::ServerConfig>,
    pub prints_setup_link: bool,
}

impl Config {
    pub fn resolve(flags: Flags) -> Result<Self, String> {
        let Storage { data_dir, database, later_database_url, folder, file } =
            Storage::resolve(flags.storage)?;
        let in_file = file.clusters.into_iter().flatten().map(|cluster| (cluster, folder.as_path()));
        let flagged = Cluster::flagged(flags.cluster_name, flags.bootstrap, flags.command_config)
            .map(|cluster| (cluster, Path::new("")));
        let mut clusters = Vec::<ClusterOptions>::new();
        let mut connect = Vec::new();
        let mut broker_metrics = std::collections::HashMap::new();
        let mut warnings = Vec::new();
        for (cluster, folder) in in_file.chain(flagged) {
            let clusters::ResolvedCluster {
                options: cluster,
                connect_clusters,
                broker_metrics: endpoints,
                notices,
            } = cluster.resolve(folder)?;
            broker_metrics.extend(endpoints.map(|endpoints| (cluster.name.clone(), endpoints)));
            if clusters.iter().any(|known| known.name == cluster.name) {
                return Err(format!(
                    "two clusters are named \"{}\"; give each a name of its own",
                    cluster.name
                ));
            }
            warnings.extend(notices.iter().map(|notice| format!("{}: {}", cluster.name, notice.message)));
            for options in connect_clusters {
                let warning =
                    |notice: Notice| format!("{}/{}: {}", cluster.name, options.name, notice.message);
                warnings.extend(options.security_notices().into_iter().map(warning));
                connect.push(options);
            }
            clusters.push(cluster);
        }
        let path = |flag: Option<PathBuf>, in_file: Option<references::Text>| {
            flag.or(in_file.map(|path| folder.join(path.0)))
        };
        let period = |flag: Option<Period>, in_file, default: Duration| {
            flag.or(in_file).map_or(default, |period| period.0)
        };
        let serving = Serving {
            prints_setup_link: flags.print_setup_link || std::io::stdout().is_terminal(),
            listen: flags.listen.or(file.listen).map_or_else(|| DEFAULT_LISTEN.into(), |listen| listen.0),
            base_path: flags.base_path.or(file.base_path).map(|path| path.0).unwrap_or_default(),
            public_url: flags.public_url.or(file.public_url).map(|url| url.0),
            trusted_proxies: flags
                .trusted_proxies
                .or(file.trusted_proxies)
                .map(|proxies| proxies.0)
                .unwrap_or_default(),
            tls: match (path(flags.tls_certificate, file.tls_certificate), path(flags.tls_key, file.tls_key))
            {
                (Some(certificate), Some(key)) => Some(http::tls::configure(certificate, key)?),
                (None, None) => None,
                _ => return Err("HTTPS needs both --tls-certificate and --tls-key".into()),
            },
        };
        if let Some(url) = serving.public_url.as_ref().filter(|url| {
            url.splitn(4, '/').nth(3).unwrap_or_default() != serving.base_path.trim_start_matches('/')
        }) {
            return Err(format!(
                "the path of the public URL {url} must be the base path, {}/",
                serving.base_path
            ));
        }
        let key_file =
            path(flags.secret_key_file, file.secret_key_file).unwrap_or_else(|| data_dir.join("secret.key"));
        let sources = sources::resolve(
            file.sources.unwrap_or_default(),
            file.source_storage.unwrap_or_default(),
            Storage::folder_of_sources(&data_dir),
            &folder,
            &clusters,
        )?;
        warnings.extend(database.weakness().map(str::to_owned));
        if sources
            .clickhouse
            .as_ref()
            .is_some_and(|it| (it.access)().password.is_some() && !weir_base::web::is_https(&it.url))
        {
            warnings.push(
                "ClickHouse is not https, so anyone on the network path can read its password, and the \
                 sources' rows."
                    .into(),
            );
        }
        let engine = Options {
            database,
            later_database_url,
            sources,
            clusters,
            connect,
            broker_metrics,
            sample_interval: period(flags.sample_interval, file.sample_interval, DEFAULT_SAMPLE_INTERVAL),
            status_window: period(flags.status_window, file.status_window, DEFAULT_STATUS_WINDOW),
            alerts: file.alerts.unwrap_or_default().resolve()?,
            public_url: serving.public_url.clone().unwrap_or_default(),
            live_deadline: period(flags.live_deadline, file.live_deadline, DEFAULT_LIVE_DEADLINE),
            preview_lifetime: period(flags.preview_lifetime, file.preview_lifetime, DEFAULT_PREVIEW_LIFETIME),
            approval_lifetime: period(
                flags.approval_lifetime,
                file.approval_lifetime,
                DEFAULT_APPROVAL_LIFETIME,
            ),
            admin_token: secret_in("WEIR_ADMIN_TOKEN")?,
            secret_key: secret_in("WEIR_SECRET_KEY")?.map_or(KeySource::File(key_file), KeySource::Given),
            provider: file.oidc.map(access::Oidc::resolve).transpose()?,
            directory: file.ldap.map(|ldap| ldap.resolve(&folder)).transpose()?,
            access: access::resolve(file.roles.unwrap_or_default(), file.teams.unwrap_or_default())?,
        };
        Ok(Self { serving, log_format: flags.log_format.or(file.log_format), warnings, engine })
    }
}

/// A secret has no flag, because other users of the machine can read a command line.
fn secret_in(variable: &str) -> Result<Option<String>, String> {
    let Some(secret) = std::env::var_os(variable).filter(|secret| !secret.is_empty()) else {
        return Ok(None);
    };
    match secret.to_str().map(str::trim) {
        Some(secret)
            if secret.len() >= MIN_SECRET_LENGTH && secret.bytes().all(|byte| byte.is_ascii_graphic()) =>
        {
            Ok(Some(secret.to_owned()))
        }
        _ => Err(format!(
            "{variable} must be {MIN_SECRET_LENGTH} or more ASCII characters, without spaces; `openssl rand \
             -hex 24` makes one"
        )),
    }
}
