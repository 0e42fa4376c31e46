//! The teams and roles of weir.yaml. They are laid over the stored ones and never stored themselves, so one that leaves
//! the file is gone with the next start.

use std::collections::BTreeMap;

use weir_base::wording::quoted;
use weir_base::{Error, ErrorKind, Result};
use weir_model::access::{RoleDefinition, TeamDefinition};
use weir_model::names;

use crate::definitions::AccountDefinitions;
use crate::roles::StoredRole;
use crate::teams::StoredTeam;

#[derive(Default)]
pub struct ConfiguredAccess {
    /// It has no users, so a team is checked against nothing that is stored.
    defined: AccountDefinitions,
    /// Each team's members, by name.
    members: BTreeMap<String, Vec<String>>,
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
            stored.roles.insert(name.clone(), StoredRole { is_configured: true, ..role.clone() });
        }
        for (name, team) in &self.defined.teams {
            // People choose their own names at many providers, so a name stands only for a local user.
            let named = self
                .members
                .get(name)
                .into_iter()
                .flatten()
                .filter_map(|name| stored.user_named(name.trim()));
            let members =
                named.filter(|user| user.profile.subject.is_none()).map(|user| user.id.clone()).collect();
            stored.teams.insert(name.clone(), StoredTeam { members, is_configured: true, ..team.clone() });
        }
        stored
    }
}

fn given_twice(name: &str) -> Error {
    Error::invalid(format!("name: {} is given twice.", quoted(name)))
}

pub(crate) fn refuse_if_configured(is_configured: bool, noun: &str, name: &str) -> Result<()> {
    let detail = || format!("The {noun} {name} comes from weir.yaml. Change it there.");
    if is_configured { Err(Error::new(ErrorKind::Conflict, "from_configuration", detail())) } else { Ok(()) }
}
