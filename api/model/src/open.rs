//! Enumerations in responses, to which a newer Weir may add values.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An enumeration whose values travel as words. `words!` implements it.
pub trait Enumeration: Copy {
    fn to_word(self) -> &'static str;

    fn from_word(word: &str) -> Option<Self>;
}

/// A value of the enumeration `T`, or a word that this version does not know.
///
/// It is for the fields of responses that the CLI reads, since the CLI can be older than the server. Such
/// a field takes `schema(value_type = T)`. A request never has one: the server refuses unknown words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Open<T> {
    Known(T),
    Other(&'static str),
}

impl<T: Enumeration> Open<T> {
    pub fn known(self) -> Option<T> {
        match self {
            Self::Known(value) => Some(value),
            Self::Other(_) => None,
        }
    }

    /// Whether the value is known and passes the test.
    pub fn is_known_and(self, test: impl FnOnce(T) -> bool) -> bool {
        self.known().is_some_and(test)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Known(value) => value.to_word(),
            Self::Other(word) => word,
        }
    }
}

impl<T> From<T> for Open<T> {
    fn from(value: T) -> Self {
        Self::Known(value)
    }
}

impl<T: PartialEq> PartialEq<T> for Open<T> {
    fn eq(&self, other: &T) -> bool {
        matches!(self, Self::Known(value) if value == other)
    }
}

impl<T: Enumeration> Serialize for Open<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de, T: Enumeration> Deserialize<'de> for Open<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let word = String::deserialize(deserializer)?;
        Ok(T::from_word(&word).map_or_else(|| Self::Other(intern(word)), Self::Known))
    }
}

/// Keeps each unknown word once, until the process ends, so that `Open` is `Copy` as the enumerations are.
fn intern(word: String) -> &'static str {
    static WORDS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut words = WORDS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(kept) = words.get(word.as_str()).copied() {
        return kept;
    }
    let kept: &'static str = word.leak();
    words.insert(kept);
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::changes::ChangeKind;

    #[test]
    fn an_unknown_word_is_kept_as_it_came() {
        let json = r#"["purge","connector_pause"]"#;
        let kinds: Vec<Open<ChangeKind>> = serde_json::from_str(json).unwrap();
        assert_eq!(kinds[0].known(), Some(ChangeKind::Purge));
        assert_eq!(kinds[1].known(), None);
        assert_eq!(kinds[1].as_str(), "connector_pause");
        assert!(ChangeKind::ALL.iter().all(|kind| kinds[1] != *kind));
        assert_eq!(serde_json::to_string(&kinds).unwrap(), json);
        assert!(serde_json::from_str::<Vec<ChangeKind>>(json).is_err());
    }
}
