//! The clusters that weir.yaml and the flags name.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, de};
use weir_engine::{ClusterOptions, ConnectOptions, MetricEndpoints};
use weir_model::Notice;
use weir_model::changes::{ChangeKind, Effect};
use weir_model::connections::{
    Connection, Policy, RegistrySettings, SaslSettings, ServiceSettings, TlsSettings,
};
use weir_model::decoding::RecordSettings;

use super::broker_metrics;
use super::connect::{self, ConnectCluster};
use super::references::{self, Text};
use super::values::{Bootstrap, ClusterName};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cluster {
    pub name: ClusterName,
    pub bootstrap: Option<Bootstrap>,
    pub command_config: Option<Text>,
    #[serde(default, deserialize_with = "not_blank")]
    pub tls: Option<TlsSettings>,
    #[serde(default, deserialize_with = "not_blank")]
    pub sasl: Option<SaslSettings>,
    pub schema_registry: Option<RegistrySettings>,
    pub connect: Option<Vec<ConnectCluster>>,
    pub broker_metrics: Option<ServiceSettings>,
    #[serde(default)]
    pub records: RecordSettings,
    #[serde(default)]
    pub read_only: bool,
    #[serde(default)]
    pub approval_required_for: Vec<Effect>,
    #[serde(default)]
    pub approval_required: Vec<ChangeKind>,
}

pub struct ResolvedCluster {
    pub options: ClusterOptions,
    pub connect_clusters: Vec<ConnectOptions>,
    pub broker_metrics: Option<MetricEndpoints>,
    pub notices: Vec<Notice>,
}

/// YAML reads a bare `tls:` as null, which would mean the opposite of what its writer did.
fn not_blank<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    let blank = "tls or sasl has nothing under it; fill it in or remove it (tls: {} turns TLS on)";
    Option::deserialize(deserializer)?.map(Some).ok_or_else(|| de::Error::custom(blank))
}

impl Cluster {
    pub fn flagged(
        name: ClusterName,
        bootstrap: Option<Bootstrap>,
        command_config: Option<PathBuf>,
    ) -> Option<Self> {
        let command_config = command_config.map(|path| Text(path.display().to_string()));
        let cluster = Self {
            name,
            bootstrap,
            command_config,
            tls: None,
            sasl: None,
            schema_registry: None,
            connect: None,
            broker_metrics: None,
            records: RecordSettings::default(),
            read_only: false,
            approval_required_for: Vec::new(),
            approval_required: Vec::new(),
        };
        (cluster.bootstrap.is_some() || cluster.command_config.is_some()).then_some(cluster)
    }

    /// Relative paths start from `folder`.
    pub fn resolve(self, folder: &Path) -> Result<ResolvedCluster, String> {
        let Self {
            name: ClusterName(name),
            bootstrap,
            command_config,
            tls,
            sasl,
            schema_registry,
            connect: connect_clusters,
            broker_metrics,
            mut records,
            read_only,
            approval_required_for,
            approval_required,
        } = self;
        let written = Connection {
            bootstrap: bootstrap.map(|bootstrap| bootstrap.0.iter().map(ToString::to_string).collect()),
            properties: None,
            properties_file: command_config.map(|path| path.0),
            tls,
            sasl,
            schema_registry,
        };
        let own_folder = folder.to_owned();
        let read = move || {
            let mut connection = written.clone();
            let Connection { tls, sasl, schema_registry, .. } = &mut connection;
            references::start_from(&own_folder);
            references::expand_security(tls.as_mut(), sasl.as_mut(), schema_registry.as_mut())?;
            weir_engine::resolve_connection(connection, &own_folder)
        };
        let resolved = read().and_then(|(connection, notices)| {
            for schema in &mut records.schemas {
                schema.text = references::expand(&schema.text)?;
            }
            weir_engine::check_record_settings(&records).map_err(|cause| format!("records.{cause}"))?;
            Ok((connection.reread_by(move || Ok(read()?.0)), notices))
        });
        let (connection, notices) = resolved.map_err(|cause| {
            format!("the cluster {name}: {}", cause.trim_start_matches("properties_file: "))
        })?;
        let connect_clusters = connect::resolve(connect_clusters.unwrap_or_default(), &name, folder)?;
        let broker_metrics =
            (broker_metrics.map(|written| broker_metrics::resolve(written, folder)).transpose())
                .map_err(|cause| format!("the cluster {name}: broker_metrics.{cause}"))?;
        Ok(ResolvedCluster {
            options: ClusterOptions {
                name,
                connection,
                records,
                policy: Policy {
                    read_only,
                    approval_required_for: approval_required_for.into_iter().map(Into::into).collect(),
                    approval_required: approval_required.into_iter().map(Into::into).collect(),
                    ..Policy::default()
                },
            },
            connect_clusters,
            broker_metrics,
            notices,
        })
    }
}
