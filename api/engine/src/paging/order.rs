//! The order of a list, and the cursors that mark a place in it.
//!
//! In name order a cursor holds the last name given, so items that come or go shift nothing. Figures
//! all move between samples, so in any other order it holds a position, and a digest of the items
//! before it that tells when some have crossed it. Either works on any instance.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};
use weir_model::ListQuery;

use super::{Listed, SortValue};
use crate::opaque::{self, Layout};
use crate::wording::{prefix, quoted};
use crate::{Error, Result};

/// A group's name can be 32 KiB. Keys hold this much of it, and a digest, so that cursors stay small.
const KEY_BYTES: usize = 300;

type Identity<'a> = (Cow<'a, str>, Option<[u8; 32]>, Cow<'a, str>, i32);

pub(super) struct Key<'a> {
    value: Option<SortValue<'a>>,
    identity: Identity<'a>,
}

/// Where a page ended.
#[derive(Serialize, Deserialize)]
enum Mark<'a> {
    After(Identity<'a>),
    Position { given: usize, digest: u64 },
}

pub(super) struct Order<'a> {
    written: &'a str,
    field: Option<&'a str>,
    descending: bool,
}

impl<'a> Order<'a> {
    pub fn parse<R: Listed>(query: &'a ListQuery) -> Result<Self> {
        let written = query.sort.as_deref().unwrap_or(R::DEFAULT_SORT);
        let name = written.strip_prefix('-').unwrap_or(written);
        if name != "name" && !R::FIELDS.contains(&name) {
            let known = ["name"].iter().chain(R::FIELDS).copied().collect::<Vec<_>>().join(", ");
            let given = quoted(written);
            return Err(Error::invalid(format!(
                "sort: {given} is not one of {known}. Put - before one for descending order."
            )));
        }
        Ok(Self { written, field: Some(name).filter(|name| *name != "name"), descending: name != written })
    }

    pub fn key<'r>(&self, row: &'r impl Listed) -> Key<'r> {
        let (first, second, number) = row.identity();
        let is_cut = first.len().max(second.len()) > KEY_BYTES;
        let digest = is_cut.then(|| opaque::digest(&format!("{first}\0{second}")));
        Key {
            value: self.field.and_then(|field| row.field(field)),
            identity: (prefix(first, KEY_BYTES).into(), digest, prefix(second, KEY_BYTES).into(), number),
        }
    }

    pub fn compare(&self, a: &Key, b: &Key) -> Ordering {
        let directed = |order: Ordering| if self.descending { order.reverse() } else { order };
        if self.field.is_none() {
            return directed(a.identity.cmp(&b.identity));
        }
        let unknown_last = a.value.is_none().cmp(&b.value.is_none());
        unknown_last.then_with(|| directed(a.value.cmp(&b.value))).then_with(|| a.identity.cmp(&b.identity))
    }

    pub fn cursor_after<R>(&self, given: &[(Key, R)]) -> Result<String> {
        let mark = match (self.field, given.last()) {
            (None, Some((last, _))) => Mark::After(last.identity.clone()),
            _ => Mark::Position { given: given.len(), digest: digest_of(given) },
        };
        opaque::encode(Layout::List, &(self.written, mark))
    }

    /// How many of the sorted rows earlier pages have covered, and whether those are still the same rows.
    pub fn resume<R>(&self, cursor: &str, sorted: &[(Key, R)]) -> Result<(usize, bool)> {
        match opaque::decode::<(String, Mark)>(Layout::List, cursor)? {
            (sort, _) if sort != self.written => Err(opaque::invalid_cursor("it was made for another sort")),
            (_, Mark::After(identity)) => {
                let last = Key { value: None, identity };
                Ok((sorted.partition_point(|(key, _)| self.compare(key, &last).is_le()), true))
            }
            (_, Mark::Position { given, digest }) => {
                let given = given.min(sorted.len());
                Ok((given, digest_of(&sorted[..given]) == digest))
            }
        }
    }
}

/// Of the set of rows, whatever their order.
fn digest_of<R>(rows: &[(Key, R)]) -> u64 {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    rows.iter().map(|(key, _)| hasher.hash_one(&key.identity)).fold(0, u64::wrapping_add)
}
