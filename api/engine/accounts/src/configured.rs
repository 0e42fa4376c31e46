//! The teams and roles of weir.yaml. They replace stored ones of their names and are never stored themselves, so one
//! that leaves the file is gone with the next start.

use std::collections::BTreeMap;

use weir_base::access::Actor;
use weir_base::definitions::DefinitionUpdate;
use weir_base::wording::quoted;
use weir_base::{Error, ErrorKind, Result};
use weir_model::access::{RoleDefinition, TeamDefinition};
use weir_model::names;
use weir_store::Edit;

use crate::definitions::AccountDefinitions;
use crate::roles::{self, StoredRole};
use crate::service::Accounts;
use crate::teams::StoredTeam;
use crate::users::User;

#[derive(Default)]
pub struct ConfiguredAccess {
    /// It has no users, so a team is checked against nothing that is stored.
    defined: AccountDefinitions,
    /// Each team's members, by name.
    members: BTreeMap<String, Vec<String>>,
}

/// What came of laying weir.yaml over the store.
#[derive(Default)]
pub(crate) struct Overlay {
    replaced_roles: BTreeMap<String, StoredRole>,
    replaced_teams: BTreeMap<String, StoredTeam>,
    /// Each is a user's id, and a team that names them to no effect.
    ignored_members: Vec<(String, String)>,
}

impl ConfiguredAccess {
    /// The error's message starts with the name of the invalid field.
    pub fn add_role(&mut self, name: &str, definition: RoleDefinition) -> Result<()> {
        let role = StoredRole::checked(name, definition)?;
        match self.defined.roles.insert(name.to_owned(), role) {
            Some(_) => Err(given_twice(name)),
            None => Ok(()),
        }
    }

    /// Its roles must be added first.
    pub fn add_team(&mut self, name: &str, mut definition: TeamDefinition) -> Result<()> {
        names::check_slug(name).map_err(|cause| Error::invalid(format!("name: {cause}.")))?;
        self.members.insert(name.to_owned(), definition.members.take().unwrap_or_default());
        let team = self.defined.checked_team(&definition)?;
        match self.defined.teams.insert(name.to_owned(), team) {
            Some(_) => Err(given_twice(name)),
            None => Ok(()),
        }
    }

    pub(crate) fn laid_over(&self, mut stored: AccountDefinitions) -> AccountDefinitions {
        for (name, role) in &self.defined.roles {
            let replaced =
                stored.roles.insert(name.clone(), StoredRole { is_configured: true, ..role.clone() });
            stored.overlay.replaced_roles.extend(replaced.map(|role| (name.clone(), role)));
        }
        for (name, team) in &self.defined.teams {
            // People choose their own names at many providers, so a name stands only for a local user.
            let named = self
                .members
                .get(name)
                .into_iter()
                .flatten()
                .filter_map(|name| stored.user_named(name.trim()));
            let (local, outside): (Vec<_>, Vec<_>) = named.partition(|user| user.profile.subject.is_none());
            let members = local.iter().map(|user| user.id.clone()).collect();
            let ignored = Vec::from_iter(outside.iter().map(|user| (user.id.clone(), name.clone())));
            stored.overlay.ignored_members.extend(ignored);
            let replaced = stored
                .teams
                .insert(name.clone(), StoredTeam { members, is_configured: true, ..team.clone() });
            stored.overlay.replaced_teams.extend(replaced.map(|team| (name.clone(), team)));
        }
        stored
    }
}

impl Overlay {
    pub fn warn_if_ignored(&self, user: &User) {
        for (_, team) in self.ignored_members.iter().filter(|(id, _)| *id == user.id) {
            tracing::warn!(
                user = user.name,
                team,
                "members in weir.yaml names only local users; use provider_groups"
            );
        }
    }
}

impl Accounts {
    /// Otherwise its old rights would come back unseen when its name leaves the file. The audit keeps what it was.
    pub(crate) async fn delete_what_is_replaced(&self) -> Result<()> {
        let actor = Actor::named("(weir.yaml)");
        let next_deletion = |definitions: &AccountDefinitions| {
            let Overlay { replaced_roles, replaced_teams, .. } = &definitions.overlay;
            let of_role = replaced_roles.iter().next().map(|(name, role)| {
                (
                    Edit::DeleteRole(name.clone()),
                    roles::audit_event(name, Some(role), definitions.roles.get(name)),
                )
            });
            let of_team = replaced_teams.iter().next().map(|(name, team)| {
                (
                    Edit::DeleteTeam(name.clone()),
                    definitions.team_audit_event(name, Some(team), definitions.teams.get(name)),
                )
            });
            of_role.or(of_team)
        };
        while next_deletion(&*self.definitions().await?).is_some() {
            let deleting = self.update_definitions(Some(&actor), |definitions| {
                Ok(next_deletion(definitions).map_or_else(
                    || DefinitionUpdate::unaudited(Vec::new()),
                    |(edit, event)| DefinitionUpdate::new(vec![edit], event),
                ))
            });
            deleting.await?;
        }
        Ok(())
    }
}

fn given_twice(name: &str) -> Error {
    Error::invalid(format!("name: {} is given twice.", quoted(name)))
}

pub(crate) fn refuse_if_configured(is_configured: bool, noun: &str, name: &str) -> Result<()> {
    let detail = || format!("The {noun} {name} comes from weir.yaml. Change it there.");
    if is_configured { Err(Error::new(ErrorKind::Conflict, "from_configuration", detail())) } else { Ok(()) }
}
