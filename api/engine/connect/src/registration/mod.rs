//! Which Connect clusters a Kafka cluster has, and how administrators add, edit and remove them.

mod definition;
mod probe;

use std::sync::Arc;

use weir_base::access::cluster_not_found;
use weir_base::audit::AuditEvent;
use weir_base::definitions::{DefinitionUpdate, Definitions, StoredDefinition};
use weir_base::wording::{quoted, sentence};
use weir_base::{Caller, Error, ErrorKind, Result, Scope};
use weir_cluster::clusters::{Cluster, Clusters, StoredClusters};
use weir_cluster::connections::{
    FromFiles, SealedService, ServiceConfig, ServiceKind, resolve_service_with_stored,
};
use weir_cluster::supervision::ClusterSubject;
use weir_model::audit::Administration;
use weir_model::connect::RegisteredConnect;
use weir_model::connections::ConnectSettings;
use weir_model::{Notice, names};
use weir_store::{Edit, new_id};

pub(crate) use self::definition::ConnectTarget;
use self::definition::StoredConnect;
pub use self::definition::{ConnectOptions, add_definitions};
use self::probe::probe;

pub struct ConnectRegistry {
    clusters: Arc<Clusters>,
    /// A name here wins over a stored one.
    configured: Vec<ConnectOptions>,
}

impl ClusterSubject for ConnectRegistry {
    fn edits_on_removal(&self, definitions: &Definitions, cluster_id: &str) -> Result<Vec<Edit>> {
        let stored = StoredConnect::all_in(definitions, cluster_id).into_iter();
        stored.map(|(name, _)| StoredConnect::edit(&StoredConnect::key(cluster_id, name), None)).collect()
    }
}

impl ConnectRegistry {
    pub fn new(clusters: &Arc<Clusters>, configured: Vec<ConnectOptions>) -> Self {
        Self { clusters: clusters.clone(), configured }
    }

    /// The cluster's Connect clusters, in the order of their names.
    pub(crate) fn targets(&self, cluster: &Cluster, definitions: &Definitions) -> Vec<ConnectTarget> {
        let configured = self.configured.iter().filter(|options| options.cluster == cluster.name);
        let stored = StoredConnect::all_in(definitions, &cluster.id)
            .into_iter()
            .filter(|(name, _)| self.configured(cluster, name).is_none())
            .map(|(name, stored)| ConnectTarget::stored(name, stored));
        let mut targets = Vec::from_iter(configured.map(ConnectTarget::configured).chain(stored));
        targets.sort_by(|first, second| first.name.cmp(&second.name));
        targets
    }

    pub async fn find_connect_cluster(
        &self,
        scope: &Scope,
        cluster: &str,
        name: &str,
    ) -> Result<RegisteredConnect> {
        let cluster = self.clusters.find(scope, cluster)?;
        if let Some(configured) = self.configured(&cluster, name) {
            let (config, unusable) = with_current_files(&cluster, configured.connection.clone()).await?;
            return Ok(present(name, &config, None, unusable));
        }
        let definitions = cluster.instance.definitions().await?;
        let stored = StoredConnect::find(&definitions, &cluster.id, name).ok_or_else(|| not_found(name))?;
        let (config, unreadable) = open(&cluster, name, stored).await?;
        Ok(present(name, &config, Some(stored), unreadable))
    }

    /// It is saved even if it does not answer. A notice then says why.
    pub async fn put_connect_cluster(
        &self,
        caller: &Caller,
        cluster: &str,
        name: &str,
        settings: ConnectSettings,
    ) -> Result<RegisteredConnect> {
        let cluster = self.clusters.find(&caller.scope, cluster)?;
        let instance = &cluster.instance;
        names::check_slug(name).map_err(|advice| Error::invalid(format!("name: {advice}.")))?;
        self.refuse_configured(&cluster, name)?;
        let read = StoredConnect::find(&*instance.definitions().await?, &cluster.id, name).cloned();
        require_version(caller, name, read.as_ref())?;
        let (before, unreadable) = match &read {
            Some(stored) => Some(open(&cluster, name, stored).await?),
            None => None,
        }
        .unzip();
        let kept = before.clone();
        let resolving =
            instance.tasks.block(move || resolve_service_with_stored(settings.into(), kept.as_ref()));
        let config = resolving.await?.map_err(|cause| Error::invalid(format!("{cause}.")))?;

        let is_unchanged = before.as_ref() == Some(&config) && unreadable.flatten().is_none();
        let stored = match read.clone().filter(|_| is_unchanged) {
            Some(stored) => stored,
            None => {
                let connection = SealedService::seal(&instance.sealer, &cluster.id, name, &config)?;
                let stored = StoredConnect { revision: new_id(), connection };
                let saving = instance.update_definitions(Some(&caller.actor), |definitions| {
                    self.check_save(definitions, &cluster, name, read.as_ref())?;
                    let edit = StoredConnect::edit(&StoredConnect::key(&cluster.id, name), Some(&stored))?;
                    Ok(DefinitionUpdate::new(
                        vec![edit],
                        described(&cluster, name, before.as_ref(), Some(&config)),
                    ))
                });
                saving.await?;
                stored
            }
        };

        let (saved, kafka_id) = (config.clone(), cluster.policy().kafka_id);
        let problem =
            instance.tasks.read(async move { Ok(probe(&saved, kafka_id.as_deref()).await) }).await?;
        Ok(present(name, &config, Some(&stored), problem))
    }

    /// Its workers and its connectors are not touched.
    pub async fn remove_connect_cluster(&self, caller: &Caller, cluster: &str, name: &str) -> Result<()> {
        let cluster = self.clusters.find(&caller.scope, cluster)?;
        self.refuse_configured(&cluster, name)?;
        let removing = cluster.instance.update_definitions(Some(&caller.actor), |definitions| {
            let stored =
                StoredConnect::find(definitions, &cluster.id, name).ok_or_else(|| not_found(name))?;
            require_version(caller, name, Some(stored))?;
            Ok(DefinitionUpdate::new(
                vec![StoredConnect::edit(&StoredConnect::key(&cluster.id, name), None)?],
                described(&cluster, name, Some(&stored.connection.without_secrets()), None),
            ))
        });
        removing.await.map(drop)
    }

    /// `read` is the definition from which secrets were kept.
    fn check_save(
        &self,
        definitions: &Definitions,
        cluster: &Cluster,
        name: &str,
        read: Option<&StoredConnect>,
    ) -> Result<()> {
        // Nothing would ever delete the secrets of a Kafka cluster that has been removed meanwhile.
        if !definitions.set::<StoredClusters>().is_present(&cluster.id) {
            return Err(cluster_not_found(&cluster.name));
        }
        if StoredConnect::find(definitions, &cluster.id, name) != read {
            let detail =
                "Someone else has just changed this Connect cluster. Reload it, and then save again.";
            return Err(Error::new(ErrorKind::Conflict, "stale", detail));
        }
        let limit = ConnectOptions::MAX_PER_CLUSTER;
        if read.is_none() && self.targets(cluster, definitions).len() >= limit {
            let detail = format!("A Kafka cluster can have at most {limit} Connect clusters.");
            return Err(Error::new(ErrorKind::Conflict, "too_many_connect_clusters", detail));
        }
        Ok(())
    }

    fn configured(&self, cluster: &Cluster, name: &str) -> Option<&ConnectOptions> {
        self.configured.iter().find(|options| options.cluster == cluster.name && options.name == name)
    }

    fn refuse_configured(&self, cluster: &Cluster, name: &str) -> Result<()> {
        if self.configured(cluster, name).is_some() {
            let detail = "This Connect cluster is defined in weir.yaml. Change it there.";
            return Err(Error::new(ErrorKind::Conflict, "from_configuration", detail));
        }
        Ok(())
    }
}

/// If the secrets can't be decrypted, the settings come without them and with a notice.
async fn open(
    cluster: &Cluster,
    name: &str,
    stored: &StoredConnect,
) -> Result<(ServiceConfig, Option<Notice>)> {
    match stored.connection.open(&cluster.instance.sealer, &cluster.id, name) {
        Ok(config) => with_current_files(cluster, config).await,
        Err(cause) => Ok((
            stored.connection.without_secrets(),
            Some(Notice::new("secrets_unreadable", sentence(cause))),
        )),
    }
}

async fn with_current_files(
    cluster: &Cluster,
    config: ServiceConfig,
) -> Result<(ServiceConfig, Option<Notice>)> {
    let (config, mut notices) =
        cluster.instance.tasks.block(move || config.with_current_files(Vec::new())).await?;
    Ok((config, notices.pop()))
}

/// Without a stored definition, it comes from weir.yaml.
fn present(
    name: &str,
    config: &ServiceConfig,
    stored: Option<&StoredConnect>,
    problem: Option<Notice>,
) -> RegisteredConnect {
    RegisteredConnect {
        name: name.to_owned(),
        connection: config.present().into(),
        from_configuration: stored.is_none(),
        version: stored.map(|stored| stored.connection.contents().version()).unwrap_or_default(),
        notices: problem.into_iter().chain(config.security_notices(ServiceKind::Connect)).collect(),
    }
}

fn require_version(caller: &Caller, name: &str, stored: Option<&StoredConnect>) -> Result<()> {
    caller.require_version(
        &format!("the Connect cluster {name}"),
        stored.map(|stored| stored.connection.contents()),
    )
}

fn described(
    cluster: &Cluster,
    name: &str,
    before: Option<&ServiceConfig>,
    after: Option<&ServiceConfig>,
) -> AuditEvent {
    let verb = match (before, after) {
        (None, _) => "Add",
        (_, None) => "Remove",
        _ => "Change",
    };
    let has_new_secrets = before.zip(after).is_some_and(|(before, after)| !before.has_same_secrets(after));
    AuditEvent::new(
        Administration::ClusterChange,
        format!("{verb} the Connect cluster {name} of {}", cluster.name),
    )
    .steps(before.map(ServiceConfig::described), after.map(ServiceConfig::described))
    .step("secrets", None, has_new_secrets.then_some("(changed)"))
}

fn not_found(name: &str) -> Error {
    Error::not_found("connect_not_found", format!("There is no Connect cluster {}.", quoted(name)))
}
