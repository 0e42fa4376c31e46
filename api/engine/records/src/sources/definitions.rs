//! Creates, changes and deletes the definitions of sources.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::AuditEvent;
use weir_base::definitions::{DefinitionUpdate, Definitions, StoredDefinition};
use weir_base::time::{duration_of_ms, millis, now_ms};
use weir_base::versions::VersionedContents;
use weir_base::wording::{length_of_time, quoted};
use weir_base::{Caller, Error, ErrorKind, Result, Scope};
use weir_cluster::clusters::{Cluster, StoredClusters};
use weir_cluster::samples::{could_be_topic_name, read_topic_metadata};
use weir_formats::decoding::checked_fields;
use weir_model::access::Permission;
use weir_model::audit::Administration;
use weir_model::sizes::size_text;
use weir_model::sources::{Backend, Source, SourceInput, SourceStart, SourceUpdate};

use super::service::SourceService;
use super::{SourceTables, removal};

const MAX_SOURCES: usize = 100;
const MIN_RETENTION: Duration = Duration::from_secs(1);
const MIN_RETENTION_BYTES: i64 = 1024;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SourceDefinition {
    pub id: String,
    pub name: String,
    pub cluster_id: String,
    pub topic: String,
    /// The id of the instance that has its SQLite file. It is `None` for a source on ClickHouse.
    pub(super) host: Option<String>,
    /// ClickHouse's id for its table, once that has been created.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) table_uuid: Option<uuid::Uuid>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) taken_over_at: Option<i64>,
    pub(super) start: StartFrom,
    pub(super) keep_ms: Option<i64>,
    pub(super) keep_bytes: Option<i64>,
    pub(super) columns: Vec<String>,
    pub(super) is_paused: bool,
    /// A deleted source's definition stays until an instance that can reach its table has dropped the table.
    pub is_deleted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StartFrom {
    Earliest,
    Latest,
    Time(i64),
}

impl StoredDefinition for SourceDefinition {
    const KIND: &str = "source";
}

impl SourceDefinition {
    pub(super) fn backend(&self) -> Backend {
        if self.host.is_some() { Backend::Sqlite } else { Backend::ClickHouse }
    }

    pub(super) fn retention(&self) -> Option<Duration> {
        self.keep_ms.map(duration_of_ms)
    }

    /// Returns the landing time before which rows are deleted, in microseconds, and the bytes that may stay.
    pub(super) fn limits(&self) -> (i64, i64) {
        let landed_before = self.keep_ms.map_or(0, |ms| now_ms().saturating_sub(ms).saturating_mul(1000));
        (landed_before, self.keep_bytes.unwrap_or(i64::MAX))
    }

    pub(super) fn keeps_less_than(&self, other: &Self) -> bool {
        let is_lower =
            |own: Option<i64>, other: Option<i64>| own.unwrap_or(i64::MAX) < other.unwrap_or(i64::MAX);
        self.is_deleted
            || is_lower(self.keep_ms, other.keep_ms)
            || is_lower(self.keep_bytes, other.keep_bytes)
    }

    pub(crate) fn allows(&self, scope: &Scope, permission: Permission) -> Result<()> {
        scope.require_on(permission, &ResourceNames::of(None, std::slice::from_ref(&self.topic)))
    }

    pub(super) fn is_seen_by(&self, cluster: &Cluster, scope: &Scope) -> bool {
        !self.is_deleted
            && self.cluster_id == cluster.id
            && self.allows(scope, Permission::SourceRead).is_ok()
    }

    fn new(asked: &SourceInput, cluster_id: &str, service: &SourceService) -> Result<Self> {
        let is_plain = |letter: u8| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == b'_';
        if !(1..=48).contains(&asked.name.len()) || !asked.name.bytes().all(is_plain) {
            return Err(Error::invalid("name: use up to 48 lower-case letters, digits and underscores."));
        } else if !could_be_topic_name(&asked.topic) {
            return Err(Error::invalid(format!(
                "topic: {} is not a valid topic name.",
                quoted(&asked.topic)
            )));
        }
        let start = match (asked.start, asked.start_time) {
            (None | Some(SourceStart::Earliest), None) => StartFrom::Earliest,
            (Some(SourceStart::Latest), None) => StartFrom::Latest,
            (None | Some(SourceStart::Time), Some(time)) => StartFrom::Time(time.timestamp_millis().max(0)),
            _ => {
                return Err(Error::invalid(
                    "start_time: give it when start is time, and leave it out otherwise.",
                ));
            }
        };
        let host = match asked.backend.unwrap_or(Backend::Sqlite) {
            Backend::Sqlite => Some(service.source_tables.become_host()?),
            Backend::ClickHouse if service.source_tables.options.clickhouse.is_some() => None,
            Backend::ClickHouse => {
                return Err(Error::invalid("backend: no ClickHouse server is configured in weir.yaml."));
            }
        };
        let bare = Self {
            id: weir_store::new_id(),
            name: asked.name.clone(),
            cluster_id: cluster_id.to_owned(),
            topic: asked.topic.clone(),
            host,
            table_uuid: None,
            taken_over_at: None,
            start,
            keep_ms: None,
            keep_bytes: None,
            columns: Vec::new(),
            is_paused: false,
            is_deleted: false,
        };
        bare.updated(&SourceUpdate {
            paused: None,
            keep_ms: asked.keep_ms,
            keep_bytes: asked.keep_bytes,
            columns: asked.columns.clone(),
        })
    }

    pub(super) fn updated(self, update: &SourceUpdate) -> Result<Self> {
        let limit = |field: &str, asked: Option<i64>, now: Option<i64>, min: i64| match asked {
            None => Ok(now),
            Some(-1) => Ok(None),
            Some(limit) if limit >= min => Ok(Some(limit)),
            Some(_) => Err(Error::invalid(format!("{field}: it must be {min} or more, or -1 for no limit."))),
        };
        let columns =
            update.columns.as_ref().map(|paths| checked_fields("columns", &paths.join(","))).transpose()?;
        Ok(Self {
            keep_ms: limit("keep_ms", update.keep_ms, self.keep_ms, millis(MIN_RETENTION))?,
            keep_bytes: limit("keep_bytes", update.keep_bytes, self.keep_bytes, MIN_RETENTION_BYTES)?,
            columns: columns.unwrap_or(self.columns),
            is_paused: update.paused.unwrap_or(self.is_paused),
            ..self
        })
    }

    fn parts(&self) -> [(&'static str, String); 6] {
        [
            ("topic", self.topic.clone()),
            ("backend", self.backend().as_str().into()),
            ("paused", self.is_paused.to_string()),
            ("keeps for", self.retention().map(length_of_time).unwrap_or_default()),
            ("keeps up to", self.keep_bytes.map(size_text).unwrap_or_default()),
            ("columns", self.columns.join(", ")),
        ]
    }

    pub(super) fn contents(&self) -> VersionedContents {
        // The readable size in `parts` is rounded, and a version must change with every byte.
        let exactly = |bytes| format!("{bytes} bytes");
        VersionedContents::of(self.parts().map(|(name, value)| match name {
            "keeps up to" => (name, self.keep_bytes.map(exactly).unwrap_or_default()),
            _ => (name, value),
        }))
    }

    fn to_update(&self, before: Option<&Self>) -> Result<DefinitionUpdate> {
        let after = Some(self).filter(|after| !after.is_deleted);
        let subject = format!("the source {}", self.name);
        let event =
            AuditEvent::about(Administration::SourceChange, &subject, before.is_some(), after.is_some())
                .steps(before.map(Self::parts), after.map(Self::parts));
        Ok(DefinitionUpdate::new(
            Vec::from_iter((before != Some(self)).then_some(Self::edit(&self.id, Some(self))?)),
            event,
        ))
    }

    /// On ClickHouse, a deleted source's table has its name until it is dropped.
    fn holds_name(&self, name: &str) -> bool {
        self.name == name && (!self.is_deleted || self.host.is_none())
    }
}

pub(crate) fn visible_source<'a>(
    definitions: &'a Definitions,
    cluster: &Cluster,
    scope: &Scope,
    name: &str,
) -> Result<&'a SourceDefinition> {
    let found = definitions
        .all::<SourceDefinition>()
        .values()
        .find(|source| source.name == name && source.is_seen_by(cluster, scope));
    found.ok_or_else(|| Error::not_found("source_not_found", format!("There is no source {}.", quoted(name))))
}

pub fn names_by_topic(cluster: &Cluster, scope: &Scope) -> HashMap<String, Vec<String>> {
    let mut names = HashMap::<_, Vec<_>>::new();
    for source in cluster
        .instance
        .definition_cache
        .latest()
        .all::<SourceDefinition>()
        .values()
        .filter(|source| source.is_seen_by(cluster, scope))
    {
        names.entry(source.topic.clone()).or_default().push(source.name.clone());
    }
    names
}

/// A source that leaves weir.yaml stays, with its rows, until someone deletes it.
pub async fn register_configured(service: &Arc<SourceService>) -> Result<()> {
    for (cluster, asked) in &service.source_tables.options.configured {
        let registering = service.instance.update_definitions(None, |definitions| {
            let stored_cluster = definitions.set::<StoredClusters>().named(cluster).ok_or_else(|| {
                Error::invalid(format!("cluster: there is no cluster {}.", quoted(cluster)))
            })?;
            let fresh = SourceDefinition::new(asked, &stored_cluster.id, service)?;
            let known =
                definitions.all::<SourceDefinition>().values().find(|known| known.holds_name(&asked.name));
            let wanted = match known {
                None => fresh,
                Some(known)
                    if !known.is_deleted
                        && (&known.cluster_id, &known.topic, known.backend())
                            == (&fresh.cluster_id, &fresh.topic, fresh.backend()) =>
                {
                    let columns = if asked.columns.is_some() { fresh.columns } else { known.columns.clone() };
                    SourceDefinition {
                        keep_ms: fresh.keep_ms,
                        keep_bytes: fresh.keep_bytes,
                        columns,
                        ..known.clone()
                    }
                }
                Some(_) => {
                    return Err(Error::invalid(
                        "name: a source with this name already has rows from another cluster, topic or \
                         backend. Choose a new name.",
                    ));
                }
            };
            Ok(DefinitionUpdate::unaudited(Vec::from_iter(
                (known != Some(&wanted)).then_some(SourceDefinition::edit(&wanted.id, Some(&wanted))?),
            )))
        });
        registering.await.map_err(|fault| Error {
            detail: format!("the source {}: {}", asked.name, fault.detail),
            ..fault
        })?;
    }
    Ok(())
}

impl SourceTables {
    pub(super) fn configured(&self, name: &str) -> Option<&SourceInput> {
        self.options.configured.iter().map(|(_, asked)| asked).find(|asked| asked.name == name)
    }
}

pub(super) fn from_configuration() -> Error {
    Error::new(
        ErrorKind::Conflict,
        "from_configuration",
        "This source is defined in weir.yaml. Change it there. To delete it, remove it from weir.yaml \
         first.",
    )
}

impl SourceService {
    pub async fn create_source(&self, caller: &Caller, cluster: &str, asked: SourceInput) -> Result<Source> {
        let cluster = self.clusters.find(&caller.scope, cluster)?;
        let scope = &caller.scope;
        let source = SourceDefinition::new(&asked, &cluster.id, self)?;
        let read_cluster = cluster.clone();
        let read_scope = scope.clone();
        let topic = source.topic.clone();
        let reading = async move {
            read_topic_metadata(&read_cluster.client, &read_scope, &topic, &read_cluster.live_budget()).await
        };
        // With Kafka down it can still be defined, and lands once Kafka is back.
        drop(self.instance.tasks.read(reading).await?);
        source.allows(scope, Permission::SourceManage)?;
        let creating = self.instance.update_definitions(Some(&caller.actor), |definitions| {
            let conflict = |code, detail: String| Err(Error::new(ErrorKind::Conflict, code, detail));
            match definitions.all::<SourceDefinition>().values().find(|known| known.holds_name(&source.name))
            {
                Some(known) if known.is_deleted => {
                    conflict("name_taken", "A source with this name is still being deleted.".into())
                }
                Some(_) => conflict("name_taken", "A source with this name already exists.".into()),
                None if definitions
                    .all::<SourceDefinition>()
                    .values()
                    .filter(|known| !known.is_deleted)
                    .count()
                    >= MAX_SOURCES =>
                {
                    conflict("too_many_sources", format!("Weir supports at most {MAX_SOURCES} sources."))
                }
                None => source.to_update(None),
            }
        });
        creating.await?;
        self.find_source(scope, &cluster.name, &source.name).await
    }

    pub async fn update_source(
        &self,
        caller: &Caller,
        cluster: &str,
        name: &str,
        update: SourceUpdate,
    ) -> Result<Source> {
        let configured = self.source_tables.configured(name);
        self.change_source(caller, cluster, name, |source| match configured {
            Some(asked)
                if update.keep_ms.or(update.keep_bytes).is_some()
                    || update.columns.is_some() && asked.columns.is_some() =>
            {
                Err(from_configuration())
            }
            _ => source.updated(&update),
        })
        .await?;
        self.find_source(&caller.scope, cluster, name).await
    }

    pub async fn delete_source(&self, caller: &Caller, cluster: &str, name: &str) -> Result<()> {
        let is_configured = self.source_tables.configured(name).is_some();
        self.change_source(caller, cluster, name, |source| {
            if is_configured {
                Err(from_configuration())
            } else {
                Ok(SourceDefinition { is_deleted: true, ..source })
            }
        })
        .await?;
        removal::await_table_drop(&*self.clusters.find(&caller.scope, cluster)?, name).await;
        Ok(())
    }

    /// A change that could remove rows is refused unless the source has none.
    async fn change_source(
        &self,
        caller: &Caller,
        cluster: &str,
        name: &str,
        change: impl Fn(SourceDefinition) -> Result<SourceDefinition>,
    ) -> Result<()> {
        let cluster = self.clusters.find(&caller.scope, cluster)?;
        let known =
            visible_source(&*self.instance.definitions().await?, &cluster, &caller.scope, name)?.clone();
        known.allows(&caller.scope, Permission::SourceManage)?;
        let is_empty = change(known.clone())?.keeps_less_than(&known)
            && self.instance.tasks.read(removal::count_rows(cluster.clone(), known)).await == Ok(0);
        let updating = self.instance.update_definitions(Some(&caller.actor), |definitions| {
            let before = visible_source(definitions, &cluster, &caller.scope, name)?;
            before.allows(&caller.scope, Permission::SourceManage)?;
            caller.require_version(&format!("the source {name}"), Some(before.contents()))?;
            let after = change(before.clone())?;
            if after.keeps_less_than(before) && !is_empty {
                let route = if after.is_deleted { "deletions" } else { "limit-changes" };
                let detail = format!(
                    "This would delete rows, which may be the only copy of their records. Preview it with \
                     POST /sources/{name}/{route}, and apply that change."
                );
                return Err(Error::new(ErrorKind::Conflict, "preview_needed", detail));
            }
            after.to_update(Some(before))
        });
        updating.await.map(drop)
    }
}
