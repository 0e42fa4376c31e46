//! Registering, testing, editing and removing clusters. Only an administrator gets here.

use std::path::Path;

use weir_model::audit::Administration;
use weir_model::connections::{ClusterRegistration, Connection, ConnectionTest, RegisteredConnection};
use weir_model::{Notice, names};

use super::{Listing, not_found};
use crate::audit::Deed;
use crate::connections::{self, Route, Sealed};
use crate::directory::{Amendment, Directory};
use crate::wording::{quoted, sentence};
use crate::{Caller, Engine, Error, ErrorKind, Result};

const MOST_CLUSTERS: usize = 200;

impl Engine {
    pub async fn register_cluster(
        &self,
        caller: &Caller,
        ClusterRegistration { name, connection }: ClusterRegistration,
    ) -> Result<RegisteredConnection> {
        names::check_slug(&name).map_err(|mend| Error::invalid(format!("name: {mend}.")))?;
        let connection = connection.ok_or_else(|| Error::invalid("connection: it is needed."))?;
        let (route, notices) = self.resolve(connection, None, "connection.").await?;
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            let mut listing = directory.listing_named(&name).cloned().unwrap_or_else(|| Listing::new(&name));
            if listing.connection.is_some() || self.estate.configured(&name).is_some() {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "name_taken",
                    format!("name: there already is a cluster {}.", quoted(&name)),
                ));
            }
            if self.estate.clusters().len() >= MOST_CLUSTERS {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "too_many_clusters",
                    format!("Weir watches {MOST_CLUSTERS} clusters at most."),
                ));
            }
            listing.connection = Some(self.estate.sealer.seal(&listing.id, &route)?);
            Ok(Amendment::new(vec![listing.put()?], described(&name, None, Some(&route))))
        });
        let version = version_in(&*amending.await?, &name);
        Ok(RegisteredConnection { connection: route.present(), from_configuration: false, version, notices })
    }

    pub async fn find_connection(&self, name: &str) -> Result<RegisteredConnection> {
        // First, so that it is never newer than what it stands for.
        let version = version_in(&*self.estate.directory().await?, name);
        let (route, mut notices) = self.route_in_use(name).await?.ok_or_else(|| not_found(name))?;
        route.note_weaknesses(&mut notices);
        Ok(RegisteredConnection {
            connection: route.present(),
            from_configuration: self.estate.configured(name).is_some(),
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
        let read = self.registered(&*self.estate.directory().await?, name)?.connection.clone();
        caller.require_version(&format!("the connection of {name}"), read.as_ref().map(Sealed::contents))?;
        let (before, _) = self.route_in_use(name).await?.ok_or_else(|| not_found(name))?;
        let (route, notices) = self.resolve(connection, Some(before.clone()), "").await?;
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            let mut listing = self.registered(directory, name)?.clone();
            if listing.connection != read {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "stale",
                    "Someone else has just changed this connection. Look at it, and save again.",
                ));
            }
            if route == before {
                return Ok(Amendment::unaudited(Vec::new()));
            }
            listing.connection = Some(self.estate.sealer.seal(&listing.id, &route)?);
            let deed = described(name, Some(&before), Some(&route)).step(
                "secrets",
                None,
                (!route.has_secrets_of(&before)).then_some("(changed)"),
            );
            Ok(Amendment::new(vec![listing.put()?], deed))
        });
        let version = version_in(&*amending.await?, name);
        Ok(RegisteredConnection { connection: route.present(), from_configuration: false, version, notices })
    }

    /// Kafka is not touched. The cluster's scheduled and held changes never run, and its audit stays.
    pub async fn remove_cluster(&self, caller: &Caller, name: &str) -> Result<()> {
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            let listing = self.registered(directory, name)?;
            let now = listing.connection.as_ref().map(Sealed::contents);
            caller.require_version(&format!("the connection of {name}"), now)?;
            if directory.sources.values().any(|source| source.cluster_id == listing.id && !source.is_deleted)
            {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "has_sources",
                    "Its sources' rows could not be reached any more. Delete those first.",
                ));
            }
            Ok(Amendment::new(
                vec![listing.removed().put()?],
                described(name, listing.connection.as_ref().map(|sealed| &sealed.route), None),
            ))
        });
        amending.await.map(drop)
    }

    pub async fn test_connection(
        &self,
        ClusterRegistration { name, connection }: ClusterRegistration,
    ) -> Result<ConnectionTest> {
        let (route, notices) = match (connection, self.route_in_use(&name).await?) {
            (Some(connection), in_use) => {
                self.resolve(connection, in_use.map(|(route, _)| route), "connection.").await?
            }
            (None, Some((_, notices))) if !notices.is_empty() => {
                return Err(Error::new(ErrorKind::Conflict, "secrets_unreadable", &notices[0].message));
            }
            (None, in_use) => in_use.ok_or_else(|| not_found(&name))?,
        };
        let mut test = self
            .tasks
            .read(async move {
                connections::try_out(&route, notices).await.map_err(|cause| Error::invalid(sentence(cause)))
            })
            .await?;
        let known = self
            .estate
            .cluster(&name)
            .and_then(|cluster| cluster.policy().kafka_id)
            .zip(test.kafka_id.as_ref());
        if let Some((known, answering)) = known.filter(|(known, answering)| known != *answering) {
            test.notices.push(Notice::new(
                "cluster_id_changed",
                format!(
                    "This is another cluster than {name} has been: its id is {answering}, and was {known}."
                ),
            ));
        }
        Ok(test)
    }

    /// With a notice, and without its secrets, if those can't be decrypted.
    async fn route_in_use(&self, name: &str) -> Result<Option<(Route, Vec<Notice>)>> {
        if let Some(configured) = self.estate.configured(name) {
            return Ok(Some((configured.route.clone(), Vec::new())));
        }
        let directory = self.estate.directory().await?;
        let registered = directory
            .listing_named(name)
            .and_then(|listing| Some((&listing.id, listing.connection.as_ref()?)));
        Ok(registered.map(|(id, sealed)| match self.estate.sealer.open(id, sealed) {
            Ok(route) => (route, Vec::new()),
            Err(cause) => (sealed.route.clone(), vec![Notice::new("secrets_unreadable", sentence(cause))]),
        }))
    }

    fn registered<'a>(&self, directory: &'a Directory, name: &str) -> Result<&'a Listing> {
        if self.estate.configured(name).is_some() {
            return Err(from_configuration("This cluster comes from weir.yaml or a flag. Change it there."));
        }
        directory
            .listing_named(name)
            .filter(|listing| listing.connection.is_some())
            .ok_or_else(|| not_found(name))
    }

    /// `within` is the path to the connection in the request.
    async fn resolve(
        &self,
        connection: Connection,
        stored: Option<Route>,
        within: &str,
    ) -> Result<(Route, Vec<Notice>)> {
        let resolved = self
            .tasks
            .block(move || connections::resolve_over(connection, Path::new(""), stored.as_ref()))
            .await?;
        resolved.map_err(|cause| {
            Error::invalid(format!("{within}{cause}{}", if cause.ends_with('?') { "" } else { "." }))
        })
    }
}

/// Empty for a connection that is not stored.
fn version_in(directory: &Directory, name: &str) -> String {
    let stored = directory.listing_named(name).and_then(|listing| listing.connection.as_ref());
    stored.map(|sealed| sealed.contents().version()).unwrap_or_default()
}

fn described(name: &str, before: Option<&Route>, after: Option<&Route>) -> Deed {
    let verb = match (before, after) {
        (None, _) => "Register",
        (_, None) => "Remove",
        _ => "Change the connection of",
    };
    let mut deed = Deed::new(Administration::ClusterChange, format!("{verb} the cluster {name}"));
    let [before, after] = [before, after].map(|route| route.map(Route::described));
    for (index, (part, _)) in before.iter().chain(&after).take(1).flatten().enumerate() {
        let [had, has] =
            [&before, &after].map(|parts| parts.as_ref().and_then(|parts| parts[index].1.clone()));
        deed = deed.step(part, had, has);
    }
    deed
}

pub(super) fn from_configuration(detail: &str) -> Error {
    Error::new(ErrorKind::Conflict, "from_configuration", detail)
}
