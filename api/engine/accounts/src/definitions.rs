//! The stored users, roles, teams and tokens, and how the rest of the engine asks about them.

use std::collections::{BTreeMap, HashMap};
use std::mem::take;

use serde::de::DeserializeOwned;
use weir_base::access::{Actor, NameKind};
use weir_base::database::from_stored;
use weir_base::definitions::{DefinitionKinds, DefinitionSet, Definitions};
use weir_base::instance::Authority;
use weir_base::{Error, ErrorKind, Result, Scope};
use weir_store::DefinitionRows;

use crate::configured::{ConfiguredAccess, Overlay};
use crate::roles::StoredRole;
use crate::teams::StoredTeam;
use crate::tokens::Token;
use crate::users::User;

#[derive(Default)]
pub(crate) struct AccountDefinitions {
    /// By id.
    pub users: HashMap<String, User>,
    pub roles: BTreeMap<String, StoredRole>,
    pub teams: BTreeMap<String, StoredTeam>,
    /// By id.
    pub tokens: HashMap<String, Token>,
    /// By the digests of their secrets.
    pub token_ids: HashMap<Vec<u8>, String>,
    pub overlay: Overlay,
}

pub fn add_definitions(kinds: &mut DefinitionKinds, configured: ConfiguredAccess) {
    kinds.add_completed_set(move |stored| configured.laid_over(stored));
}

impl DefinitionSet for AccountDefinitions {
    fn decode(rows: &mut DefinitionRows) -> Result<Self> {
        fn by_name<T: DeserializeOwned>(rows: &[(String, Vec<u8>)]) -> Result<BTreeMap<String, T>> {
            rows.iter().map(|(name, definition)| Ok((name.clone(), from_stored(definition)?))).collect()
        }
        let users = take(&mut rows.users).into_iter().map(|row| Ok((row.id.clone(), User::from_row(row)?)));
        let tokens =
            take(&mut rows.tokens).into_iter().map(|row| Ok((row.id.clone(), Token::from_row(row)?)));
        let tokens = tokens.collect::<Result<HashMap<_, _>>>()?;
        Ok(Self {
            users: users.collect::<Result<_>>()?,
            roles: by_name(&rows.roles)?,
            teams: by_name(&rows.teams)?,
            token_ids: tokens.values().map(|token| (token.hash.clone(), token.id.clone())).collect(),
            tokens,
            overlay: Overlay::default(),
        })
    }

    fn check_edit(before: &Self, after: &Self) -> Result<()> {
        if before.has_administrator() && !after.has_administrator() {
            let detail =
                "That would leave no administrator who can sign in. Add another administrator first.";
            return Err(Error::new(ErrorKind::Conflict, "last_administrator", detail));
        }
        Ok(())
    }
}

/// Gives people the rights of their teams.
pub struct TeamAuthority;

impl Authority for TeamAuthority {
    fn scope_of(&self, definitions: &Definitions, actor: &Actor) -> Option<Scope> {
        definitions.set::<AccountDefinitions>().scope_of(actor)
    }

    fn owner_of(
        &self,
        definitions: &Definitions,
        cluster: &str,
        kind: NameKind,
        name: &str,
    ) -> Option<String> {
        definitions.set::<AccountDefinitions>().owner_of(cluster, kind, name)
    }
}
