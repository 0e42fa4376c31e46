//! The sources that weir.yaml names, and where sources keep their rows.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use weir_base::rotation::Rotating;
use weir_base::web::HttpClient;
use weir_engine::{ClickHouseAccess, ClusterOptions, SourceOptions};
use weir_model::amounts::size;
use weir_model::connections::KeyFile;
use weir_model::sources::{Backend, SourceInput, SourceStart};
use weir_yaml::Word;

use super::amounts::{amount, milliseconds};
use super::references::{LiveText, Text, read_if_given, read_truststore};

const DEFAULT_MIN_FREE_DISK_BYTES: i64 = 512 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    name: Text,
    cluster: Option<Text>,
    topic: Text,
    backend: Option<Word<Backend>>,
    start: Option<Text>,
    keep_for: Option<Text>,
    keep_up_to: Option<Text>,
    columns: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Storage {
    min_free_disk: Option<Text>,
    group_prefix: Option<Text>,
    clickhouse: Option<ClickHouse>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ClickHouse {
    url: Text,
    database: Option<Text>,
    username: Option<LiveText>,
    password: Option<LiveText>,
    truststore: Option<KeyFile>,
}

pub fn resolve(
    sources: Vec<Source>,
    storage: Storage,
    folder: PathBuf,
    paths_from: &Path,
    clusters: &[ClusterOptions],
) -> Result<SourceOptions, String> {
    let mut configured = Vec::<(String, SourceInput)>::new();
    for source in sources {
        let name = source.name.0.clone();
        let is_repeated = configured.iter().any(|(_, known)| known.name == name);
        let resolved =
            if is_repeated { Err("name: it is given twice".into()) } else { source.resolve(clusters) };
        configured.push(resolved.map_err(|error| format!("the source {name}: {error}"))?);
    }
    let in_storage = |error| format!("source_storage: {error}");
    Ok(SourceOptions {
        folder,
        spare_bytes: amount("min_free_disk", storage.min_free_disk, size)
            .map_err(in_storage)?
            .unwrap_or(DEFAULT_MIN_FREE_DISK_BYTES)
            .unsigned_abs(),
        group_prefix: storage.group_prefix.map_or("weir-source-".into(), |prefix| prefix.0),
        clickhouse: storage
            .clickhouse
            .map(|server| server.resolve(paths_from))
            .transpose()
            .map_err(in_storage)?,
        configured,
    })
}

impl Source {
    fn resolve(self, clusters: &[ClusterOptions]) -> Result<(String, SourceInput), String> {
        let cluster = match (self.cluster, clusters) {
            (Some(Text(name)), _) => name,
            (None, [only]) => only.name.clone(),
            (None, _) => return Err("cluster: name the cluster that this source belongs to".into()),
        };
        let written = self.start.map_or("earliest".into(), |start| start.0.trim().to_owned());
        let (start, start_time) =
            match SourceStart::parse(&written.to_lowercase()).filter(|start| *start != SourceStart::Time) {
                Some(start) => (start, None),
                None => {
                    let time = written.parse().map_err(|_| {
                        format!(
                            "start: \"{written}\" is not earliest, latest, or a time such as \
                             2026-01-31T10:00:00Z"
                        )
                    })?;
                    (SourceStart::Time, Some(time))
                }
            };
        let source = SourceInput {
            name: self.name.0,
            topic: self.topic.0,
            backend: self.backend.map(|Word(backend)| backend),
            start: Some(start),
            start_time,
            keep_ms: amount("keep_for", self.keep_for, milliseconds)?,
            keep_bytes: amount("keep_up_to", self.keep_up_to, size)?,
            columns: self.columns,
        };
        Ok((cluster, source))
    }
}

impl ClickHouse {
    fn resolve(self, paths_from: &Path) -> Result<weir_engine::ClickHouse, String> {
        let url = self.url.0.trim().to_owned();
        let database = self.database.map_or("default".into(), |name| name.0);
        if url.contains('@') || weir_base::web::web_address(&url).is_none() {
            return Err("clickhouse.url: give ClickHouse's HTTP interface, such as http://clickhouse:8123. \
                        Put the username and password in their own fields"
                .into());
        } else if database.is_empty()
            || !database.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            return Err("clickhouse.database: use letters, digits and underscores".into());
        }
        let (address, folder) = (url.clone(), paths_from.to_owned());
        let access = Rotating::new(move || {
            let trusted = read_truststore(self.truststore.clone(), &folder)?;
            Ok(ClickHouseAccess {
                client: HttpClient::for_url(&address, &trusted, None)?.0,
                username: read_if_given(&self.username)?,
                password: read_if_given(&self.password)?,
            })
        });
        let access = access.map_err(|cause| format!("clickhouse.{cause}"))?;
        Ok(weir_engine::ClickHouse { url, database, access: Arc::new(move || access.current()) })
    }
}
