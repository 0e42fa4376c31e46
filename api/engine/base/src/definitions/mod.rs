//! What people define in Weir, such as users, teams, clusters and alert rules. Each subject registers its own
//! kinds, and reads them back by their type.

mod cache;

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use weir_store::{DefinitionRows, Edit};

pub(crate) use self::cache::DefinitionCache;
pub use self::cache::DefinitionUpdate;
use crate::Result;
use crate::database::{from_stored, to_stored};

/// A type that is kept in the table of definitions, under its kind and its name.
pub trait StoredDefinition: Serialize + DeserializeOwned + Send + Sync + 'static {
    const KIND: &str;

    /// Without a definition, it deletes the one of that name.
    fn edit(name: &str, definition: Option<&Self>) -> Result<Edit> {
        let name = format!("{}/{name}", Self::KIND);
        Ok(match definition {
            Some(definition) => Edit::PutDefinition(name, to_stored(definition)?),
            None => Edit::DeleteDefinition(name),
        })
    }
}

/// Definitions that are decoded together. Only those with tables of their own need to implement this by hand.
pub trait DefinitionSet: Any + Send + Sync + Sized {
    /// It may take its own rows out of `rows`.
    fn decode(rows: &mut DefinitionRows) -> Result<Self>;

    /// Refuses an edit that would break a rule of the whole set. It runs inside the edit's transaction.
    fn check_edit(_before: &Self, _after: &Self) -> Result<()> {
        Ok(())
    }
}

impl<T: StoredDefinition> DefinitionSet for BTreeMap<String, T> {
    fn decode(rows: &mut DefinitionRows) -> Result<Self> {
        let own = rows
            .definitions
            .iter()
            .filter_map(|(name, stored)| Some((name.strip_prefix(T::KIND)?.strip_prefix('/')?, stored)));
        own.map(|(name, stored)| Ok((name.to_owned(), from_stored(stored)?))).collect()
    }
}

type Decoder = Box<dyn Fn(&mut DefinitionRows) -> Result<Arc<dyn Any + Send + Sync>> + Send + Sync>;

struct RegisteredSet {
    id: TypeId,
    decode: Decoder,
    check_edit: fn(&Definitions, &Definitions) -> Result<()>,
}

#[derive(Default)]
pub struct DefinitionKinds(Vec<RegisteredSet>);

impl DefinitionKinds {
    pub fn add<T: StoredDefinition>(&mut self) {
        self.add_set::<BTreeMap<String, T>>();
    }

    pub fn add_set<S: DefinitionSet>(&mut self) {
        self.add_completed_set::<S>(|stored| stored);
    }

    /// `complete` adds to what is stored, such as what weir.yaml defines.
    pub fn add_completed_set<S: DefinitionSet>(&mut self, complete: impl Fn(S) -> S + Send + Sync + 'static) {
        self.0.push(RegisteredSet {
            id: TypeId::of::<S>(),
            decode: Box::new(move |rows| Ok(Arc::new(complete(S::decode(rows)?)))),
            check_edit: |before, after| S::check_edit(before.set(), after.set()),
        });
    }

    fn decode(&self, mut rows: DefinitionRows) -> Result<Definitions> {
        let sets = self.0.iter().map(|set| Ok((set.id, (set.decode)(&mut rows)?))).collect::<Result<_>>()?;
        Ok(Definitions { generation: rows.generation, sets })
    }

    fn check_edit(&self, before: &Definitions, after: DefinitionRows) -> Result<()> {
        let after = self.decode(after)?;
        self.0.iter().try_for_each(|set| (set.check_edit)(before, &after))
    }
}

/// All definitions at one moment. Asking for a kind that was not registered is a bug, and panics.
pub struct Definitions {
    /// Every edit raises it.
    pub generation: i64,
    sets: HashMap<TypeId, Arc<dyn Any + Send + Sync>>,
}

impl Definitions {
    /// The definitions of one kind, by name.
    pub fn all<T: StoredDefinition>(&self) -> &BTreeMap<String, T> {
        self.set()
    }

    pub fn set<S: DefinitionSet>(&self) -> &S {
        self.sets.get(&TypeId::of::<S>()).and_then(|set| set.downcast_ref()).expect(UNREGISTERED)
    }

    pub fn shared_set<S: DefinitionSet>(&self) -> Arc<S> {
        self.sets.get(&TypeId::of::<S>()).and_then(|set| set.clone().downcast().ok()).expect(UNREGISTERED)
    }
}

const UNREGISTERED: &str = "a subject registers its kinds of definition before it reads them";
