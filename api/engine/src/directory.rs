//! This instance's copy of the users, teams, roles, tokens, clusters and other definitions.
//!
//! Each request first asks the store whether the copy is current. So a revocation holds at once, on every instance.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::RwLock;
use serde::Serialize;
use serde::de::DeserializeOwned;
use weir_model::audit::AuditOutcome;
use weir_store::{DirectoryRows, Edit, Edited, Store};

use crate::access::{Actor, StoredRole, StoredTeam, Token, User};
use crate::alerts::{StoredChannel, StoredRule, StoredSilence};
use crate::audit::Deed;
use crate::brokers::Forgotten;
use crate::clusters::Listing;
use crate::database::{Database, from_stored, to_stored};
use crate::placement::Steering;
use crate::retention::Window;
use crate::sources;
use crate::{Error, ErrorKind, Result};

pub(crate) struct Directory {
    pub generation: i64,
    /// By id.
    pub users: HashMap<String, User>,
    pub roles: BTreeMap<String, StoredRole>,
    pub teams: BTreeMap<String, StoredTeam>,
    /// By id.
    pub tokens: HashMap<String, Token>,
    /// By the digests of their secrets.
    pub token_ids: HashMap<Vec<u8>, String>,
    /// By id, the removed ones too.
    pub clusters: HashMap<String, Listing>,
    pub alert_rules: BTreeMap<String, StoredRule>,
    pub alert_channels: BTreeMap<String, StoredChannel>,
    /// By id.
    pub silences: BTreeMap<String, StoredSilence>,
    /// By the cluster's id and the topic's name.
    pub replay_windows: BTreeMap<String, Window>,
    /// By id.
    pub sources: BTreeMap<String, sources::Definition>,
    /// By the source's id.
    pub source_standings: BTreeMap<String, sources::Standing>,
    /// By the cluster's id.
    pub steerings: BTreeMap<String, Steering>,
    /// By the cluster's id and the broker's.
    pub forgotten_brokers: BTreeMap<String, Forgotten>,
}

/// What is kept in the table of definitions, under its kind and its name.
pub(crate) trait Defined: Serialize + DeserializeOwned {
    const KIND: &str;

    /// Without a definition, it deletes the one of that name.
    fn edit(name: &str, definition: Option<&Self>) -> Result<Edit> {
        let name = format!("{}/{name}", Self::KIND);
        Ok(match definition {
            Some(definition) => Edit::PutDefinition(name, to_stored(definition)?),
            None => Edit::DeleteDefinition(name),
        })
    }

    fn all_in(rows: &[(String, Vec<u8>)]) -> Result<BTreeMap<String, Self>> {
        let own = rows
            .iter()
            .filter_map(|(name, stored)| Some((name.strip_prefix(Self::KIND)?.strip_prefix('/')?, stored)));
        own.map(|(name, stored)| Ok((name.to_owned(), from_stored(stored)?))).collect()
    }
}

impl Directory {
    fn from_rows(rows: DirectoryRows) -> Result<Self> {
        fn decoded<T: DeserializeOwned>(rows: Vec<(String, Vec<u8>)>) -> Result<BTreeMap<String, T>> {
            rows.into_iter().map(|(name, definition)| Ok((name, from_stored(&definition)?))).collect()
        }
        let tokens = rows
            .tokens
            .into_iter()
            .map(|row| Ok((row.id.clone(), Token::from_row(row)?)))
            .collect::<Result<HashMap<_, _>>>()?;
        Ok(Self {
            generation: rows.generation,
            users: rows
                .users
                .into_iter()
                .map(|row| Ok((row.id.clone(), User::from_row(row)?)))
                .collect::<Result<_>>()?,
            roles: decoded(rows.roles)?,
            alert_rules: Defined::all_in(&rows.definitions)?,
            alert_channels: Defined::all_in(&rows.definitions)?,
            silences: Defined::all_in(&rows.definitions)?,
            replay_windows: Defined::all_in(&rows.definitions)?,
            sources: Defined::all_in(&rows.definitions)?,
            source_standings: Defined::all_in(&rows.definitions)?,
            steerings: Defined::all_in(&rows.definitions)?,
            forgotten_brokers: Defined::all_in(&rows.definitions)?,
            teams: decoded(rows.teams)?,
            token_ids: tokens.values().map(|token| (token.hash.clone(), token.id.clone())).collect(),
            tokens,
            clusters: rows
                .clusters
                .into_iter()
                .map(|row| Ok((row.id.clone(), Listing::from_row(row)?)))
                .collect::<Result<_>>()?,
        })
    }
}

/// Edits, with what the audit says of them.
pub(crate) struct Amendment {
    edits: Vec<Edit>,
    deed: Option<Deed>,
}

impl Amendment {
    pub fn new(edits: Vec<Edit>, deed: Deed) -> Self {
        Self { edits, deed: Some(deed) }
    }

    /// For what Weir notes by itself. With no edits, nothing is written.
    pub fn unaudited(edits: Vec<Edit>) -> Self {
        Self { edits, deed: None }
    }
}

pub(crate) struct Keeper {
    database: Database,
    copy: RwLock<Arc<Directory>>,
}

impl Keeper {
    pub fn load(database: Database) -> Result<Self> {
        Ok(Self { copy: RwLock::new(Arc::new(Directory::from_rows(database.store.directory()?)?)), database })
    }

    /// At most a second old, while the database answers.
    pub fn latest(&self) -> Arc<Directory> {
        self.copy.read().clone()
    }

    pub async fn current(&self) -> Result<Arc<Directory>> {
        let known = self.latest();
        let generation = known.generation;
        let read = move |store: &Store| {
            (store.directory_generation()? != generation).then(|| store.directory()).transpose()
        };
        let Some(rows) = self.database.run(read).await? else { return Ok(known) };
        let (fresh, mut copy) = (Arc::new(Directory::from_rows(rows)?), self.copy.write());
        // A slow reading must not replace a later one. A restored backup does replace what it was read after.
        if fresh.generation > copy.generation || Arc::ptr_eq(&copy, &known) {
            *copy = fresh.clone();
        }
        Ok(fresh)
    }

    /// Makes what `plan` works out, planning again if someone else's edit comes first.
    pub async fn amend(
        &self,
        actor: Option<&Actor>,
        plan: impl Fn(&Directory) -> Result<Amendment>,
    ) -> Result<()> {
        loop {
            let before = self.current().await?;
            let Amendment { edits, deed } = plan(&before)?;
            if edits.is_empty() {
                return Ok(());
            }
            let entry = deed
                .zip(actor)
                .map(|(deed, actor)| deed.into_row(actor, AuditOutcome::Applied))
                .transpose()?;
            let (generation, had_one) = (before.generation, before.has_administrator());
            let keeps_one = move |rows| {
                Directory::from_rows(rows).is_ok_and(|after| !had_one || after.has_administrator())
            };
            match self
                .database
                .run(move |store| store.edit_directory(generation, &edits, entry.as_ref(), keeps_one))
                .await?
            {
                Edited::Done => return Ok(()),
                Edited::Overtaken => {}
                Edited::Refused => {
                    let detail = "That would leave no administrator who can sign in. Make another first.";
                    return Err(Error::new(ErrorKind::Conflict, "last_administrator", detail));
                }
            }
        }
    }
}
