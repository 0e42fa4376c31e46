//! Registering, testing, editing and removing clusters. Only an administrator gets here.

mod policy;

use std::sync::Arc;

use weir_base::access::cluster_not_found;
use weir_base::audit::AuditEvent;
use weir_base::definitions::{DefinitionUpdate, Definitions};
use weir_base::wording::{quoted, sentence};
use weir_base::{Caller, Error, ErrorKind, Instance, Result};
use weir_model::audit::Administration;
use weir_model::connections::{ClusterRegistration, Connection, ConnectionTest, RegisteredConnection};
use weir_model::{Notice, names};

use crate::clusters::{Clusters, StoredCluster, StoredClusters};
use crate::connections::{self, ConnectionConfig, FromFiles, SealedConnection};
use crate::supervision::ClusterSupervisor;

const MAX_CLUSTERS: usize = 200;

pub struct ClusterRegistry {
    instance: Arc<Instance>,
    clusters: Arc<Clusters>,
    supervisor: Arc<ClusterSupervisor>,
}

impl ClusterRegistry {
    pub fn new(supervisor: &Arc<ClusterSupervisor>) -> Self {
        let clusters = supervisor.clusters.clone();
        Self { instance: clusters.instance.clone(), clusters, supervisor: supervisor.clone() }
    }

    /// When it returns, the cluster has been started, restarted or stopped.
    async fn update_and_reconcile(
        &self,
        caller: &Caller,
        plan: impl Fn(&Definitions) -> Result<DefinitionUpdate>,
    ) -> Result<Arc<Definitions>> {
        let definitions = self.instance.update_definitions(Some(&caller.actor), plan).await?;
        self.supervisor.reconcile();
        Ok(definitions)
    }

    pub async fn register_cluster(
        &self,
        caller: &Caller,
        ClusterRegistration { name, connection }: ClusterRegistration,
    ) -> Result<RegisteredConnection> {
        names::check_slug(&name).map_err(|advice| Error::invalid(format!("name: {advice}.")))?;
        let connection = connection.ok_or_else(|| Error::invalid("connection: it is needed."))?;
        let (config, notices) = self.resolve(connection, None, "connection.").await?;
        let updating = self.update_and_reconcile(caller, |definitions| {
            let mut stored_cluster = definitions
                .set::<StoredClusters>()
                .named(&name)
                .cloned()
                .unwrap_or_else(|| StoredCluster::new(&name));
            if stored_cluster.connection.is_some() || self.clusters.configured(&name).is_some() {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "name_taken",
                    format!("name: a cluster named {} already exists.", quoted(&name)),
                ));
            }
            if self.clusters.all().len() >= MAX_CLUSTERS {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "too_many_clusters",
                    format!("Weir can monitor at most {MAX_CLUSTERS} clusters."),
                ));
            }
            stored_cluster.connection =
                Some(SealedConnection::seal(&self.instance.sealer, &stored_cluster.id, &config)?);
            Ok(DefinitionUpdate::new(vec![stored_cluster.put()?], described(&name, None, Some(&config))))
        });
        let version = version_in(&*updating.await?, &name);
        Ok(RegisteredConnection { connection: config.present(), from_configuration: false, version, notices })
    }

    pub async fn find_connection(&self, name: &str) -> Result<RegisteredConnection> {
        // The version is read first, so that it is never newer than the connection that is returned.
        let version = version_in(&*self.instance.definitions().await?, name);
        let (config, mut notices) = self.config_in_use(name).await?.ok_or_else(|| cluster_not_found(name))?;
        config.add_security_notices(&mut notices);
        Ok(RegisteredConnection {
            connection: config.present(),
            from_configuration: self.clusters.configured(name).is_some(),
            version,
            notices,
        })
    }

    pub async fn put_connection(
        &self,
        caller: &Caller,
        name: &str,
        connection: Connection,
    ) -> Result<RegisteredConnection> {
        let read = self.registered(&*self.instance.definitions().await?, name)?.connection.clone();
        caller.require_version(
            &format!("the connection of {name}"),
            read.as_ref().map(SealedConnection::contents),
        )?;
        let (before, _) = self.config_in_use(name).await?.ok_or_else(|| cluster_not_found(name))?;
        let (config, notices) = self.resolve(connection, Some(before.clone()), "").await?;
        let updating = self.update_and_reconcile(caller, |definitions| {
            let mut stored_cluster = self.registered(definitions, name)?.clone();
            if stored_cluster.connection != read {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "stale",
                    "Someone else has just changed this connection. Review their change, then save again.",
                ));
            }
            if config == before {
                return Ok(DefinitionUpdate::unaudited(Vec::new()));
            }
            stored_cluster.connection =
                Some(SealedConnection::seal(&self.instance.sealer, &stored_cluster.id, &config)?);
            let event = described(name, Some(&before), Some(&config)).step(
                "secrets",
                None,
                (!config.has_same_secrets(&before)).then_some("(changed)"),
            );
            Ok(DefinitionUpdate::new(vec![stored_cluster.put()?], event))
        });
        let version = version_in(&*updating.await?, name);
        Ok(RegisteredConnection { connection: config.present(), from_configuration: false, version, notices })
    }

    /// Kafka is not touched. The cluster's scheduled and held changes never run, and its audit stays.
    pub async fn remove_cluster(&self, caller: &Caller, name: &str) -> Result<()> {
        let updating = self.update_and_reconcile(caller, |definitions| {
            let stored_cluster = self.registered(definitions, name)?;
            let now = stored_cluster.connection.as_ref().map(SealedConnection::contents);
            caller.require_version(&format!("the connection of {name}"), now)?;
            let mut edits = vec![stored_cluster.removed().put()?];
            for subject in self.supervisor.subjects.iter() {
                subject.check_removal(definitions, &stored_cluster.id)?;
                edits.extend(subject.edits_on_removal(definitions, &stored_cluster.id)?);
            }
            Ok(DefinitionUpdate::new(
                edits,
                described(name, stored_cluster.connection.as_ref().map(|sealed| &sealed.config), None),
            ))
        });
        updating.await.map(drop)
    }

    pub async fn test_connection(
        &self,
        ClusterRegistration { name, connection }: ClusterRegistration,
    ) -> Result<ConnectionTest> {
        let (config, notices) = match (connection, self.config_in_use(&name).await?) {
            (Some(connection), in_use) => {
                self.resolve(connection, in_use.map(|(config, _)| config), "connection.").await?
            }
            (None, Some((_, notices)))
                if notices.first().is_some_and(|it| it.code == "secrets_unreadable") =>
            {
                return Err(Error::new(ErrorKind::Conflict, "secrets_unreadable", &notices[0].message));
            }
            (None, in_use) => in_use.ok_or_else(|| cluster_not_found(&name))?,
        };
        let mut test = self
            .instance
            .tasks
            .read(async move {
                connections::run_connection_test(&config, notices)
                    .await
                    .map_err(|cause| Error::invalid(sentence(cause)))
            })
            .await?;
        let known = self
            .clusters
            .named(&name)
            .and_then(|cluster| cluster.policy().kafka_id)
            .zip(test.kafka_id.as_ref());
        if let Some((known, answering)) = known.filter(|(known, answering)| known != *answering) {
            test.notices.push(Notice::new(
                "cluster_id_changed",
                format!(
                    "This connection reaches a different cluster than {name} did before: its id is \
                     {answering}, and was {known}."
                ),
            ));
        }
        Ok(test)
    }

    /// Its files are as they are now.
    async fn config_in_use(&self, name: &str) -> Result<Option<(ConnectionConfig, Vec<Notice>)>> {
        let saved = self.saved_config(name).await?;
        self.instance
            .tasks
            .block(move || saved.map(|(config, notices)| config.with_current_files(notices)))
            .await
    }

    /// If the secrets can't be decrypted, the configuration comes without them and with a notice.
    async fn saved_config(&self, name: &str) -> Result<Option<(ConnectionConfig, Vec<Notice>)>> {
        if let Some(configured) = self.clusters.configured(name) {
            return Ok(Some((configured.connection.clone(), Vec::new())));
        }
        let definitions = self.instance.definitions().await?;
        let registered = definitions
            .set::<StoredClusters>()
            .named(name)
            .and_then(|stored_cluster| Some((&stored_cluster.id, stored_cluster.connection.as_ref()?)));
        Ok(registered.map(|(id, sealed)| match sealed.open(&self.instance.sealer, id) {
            Ok(config) => (config, Vec::new()),
            Err(cause) => (sealed.config.clone(), vec![Notice::new("secrets_unreadable", sentence(cause))]),
        }))
    }

    fn registered<'a>(&self, definitions: &'a Definitions, name: &str) -> Result<&'a StoredCluster> {
        if self.clusters.configured(name).is_some() {
            return Err(from_configuration("This cluster comes from weir.yaml or a flag. Change it there."));
        }
        definitions
            .set::<StoredClusters>()
            .named(name)
            .filter(|stored_cluster| stored_cluster.connection.is_some())
            .ok_or_else(|| cluster_not_found(name))
    }

    /// `within` is the path to the connection in the request.
    async fn resolve(
        &self,
        connection: Connection,
        stored: Option<ConnectionConfig>,
        within: &str,
    ) -> Result<(ConnectionConfig, Vec<Notice>)> {
        let resolved = self
            .instance
            .tasks
            .block(move || connections::resolve_with_stored(connection, stored.as_ref()))
            .await?;
        resolved.map_err(|cause| {
            Error::invalid(format!("{within}{cause}{}", if cause.ends_with('?') { "" } else { "." }))
        })
    }
}

/// Empty for a connection that is not stored.
fn version_in(definitions: &Definitions, name: &str) -> String {
    let stored = definitions
        .set::<StoredClusters>()
        .named(name)
        .and_then(|stored_cluster| stored_cluster.connection.as_ref());
    stored.map(|sealed| sealed.contents().version()).unwrap_or_default()
}

fn described(name: &str, before: Option<&ConnectionConfig>, after: Option<&ConnectionConfig>) -> AuditEvent {
    let verb = match (before, after) {
        (None, _) => "Register",
        (_, None) => "Remove",
        _ => "Change the connection of",
    };
    let mut event = AuditEvent::new(Administration::ClusterChange, format!("{verb} the cluster {name}"));
    let [before, after] = [before, after].map(|config| config.map(ConnectionConfig::described));
    for (index, (part, _)) in before.iter().chain(&after).take(1).flatten().enumerate() {
        let [had, has] =
            [&before, &after].map(|parts| parts.as_ref().and_then(|parts| parts[index].1.clone()));
        event = event.step(part, had, has);
    }
    event
}

pub(super) fn from_configuration(detail: &str) -> Error {
    Error::new(ErrorKind::Conflict, "from_configuration", detail)
}
