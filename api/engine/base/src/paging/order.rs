//! The order of a list, and the cursors that mark a place in it.
//!
//! In name order, a cursor holds the last name returned, so added or removed items do not shift the pages.
//! Other values change between samples, so in any other order it holds a position, and a digest of the items
//! before it, which shows whether any have moved across that position. Both kinds work on any instance.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};
use weir_model::ListQuery;

use super::{Listed, SortValue};
use crate::opaque::{self, CursorLayout};
use crate::wording::{prefix, quoted};
use crate::{Error, Result};

/// A group's name can be 32 KiB. Keys hold this much of it, and a digest, so that cursors stay small.
const MAX_KEY_BYTES: usize = 300;

type RowIdentity<'a> = (Cow<'a, str>, Option<[u8; 32]>, Cow<'a, str>, i32);

pub(super) struct SortKey<'a> {
    value: Option<SortValue<'a>>,
    identity: RowIdentity<'a>,
}

/// Where a page ended.
#[derive(Serialize, Deserialize)]
enum PageEnd<'a> {
    After(RowIdentity<'a>),
    Position { given: usize, digest: u64 },
}

pub(super) struct Order<'a> {
    sort_text: &'a str,
    field: Option<&'a str>,
    descending: bool,
}

impl<'a> Order<'a> {
    pub fn parse<Owner, R: Listed<Owner>>(query: &'a ListQuery) -> Result<Self> {
        let sort_text = query.sort.as_deref().unwrap_or(R::DEFAULT_SORT);
        let name = sort_text.strip_prefix('-').unwrap_or(sort_text);
        if name != "name" && !R::FIELDS.contains(&name) {
            let known = ["name"].iter().chain(R::FIELDS).copied().collect::<Vec<_>>().join(", ");
            let given = quoted(sort_text);
            return Err(Error::invalid(format!(
                "sort: {given} is not one of {known}. Put - before a field for descending order."
            )));
        }
        Ok(Self {
            sort_text,
            field: Some(name).filter(|name| *name != "name"),
            descending: name != sort_text,
        })
    }

    pub fn key<'r, Owner>(&self, row: &'r impl Listed<Owner>) -> SortKey<'r> {
        let (first, second, number) = row.identity();
        let is_truncated = first.len().max(second.len()) > MAX_KEY_BYTES;
        let digest = is_truncated.then(|| opaque::digest(&format!("{first}\0{second}")));
        SortKey {
            value: self.field.and_then(|field| row.field(field)),
            identity: (
                prefix(first, MAX_KEY_BYTES).into(),
                digest,
                prefix(second, MAX_KEY_BYTES).into(),
                number,
            ),
        }
    }

    pub fn compare(&self, a: &SortKey, b: &SortKey) -> Ordering {
        let directed = |order: Ordering| if self.descending { order.reverse() } else { order };
        if self.field.is_none() {
            return directed(a.identity.cmp(&b.identity));
        }
        let unknown_last = a.value.is_none().cmp(&b.value.is_none());
        unknown_last.then_with(|| directed(a.value.cmp(&b.value))).then_with(|| a.identity.cmp(&b.identity))
    }

    pub fn cursor_after<R>(&self, given: &[(SortKey, R)]) -> Result<String> {
        let end = match (self.field, given.last()) {
            (None, Some((last, _))) => PageEnd::After(last.identity.clone()),
            _ => PageEnd::Position { given: given.len(), digest: digest_of(given) },
        };
        opaque::encode(CursorLayout::List, &(self.sort_text, end))
    }

    /// Returns how many of the sorted rows earlier pages have covered, and whether they are the same rows.
    pub fn resume<R>(&self, cursor: &str, sorted: &[(SortKey, R)]) -> Result<(usize, bool)> {
        match opaque::decode::<(String, PageEnd)>(CursorLayout::List, cursor)? {
            (sort, _) if sort != self.sort_text => {
                Err(opaque::invalid_cursor("it was made for another sort"))
            }
            (_, PageEnd::After(identity)) => {
                let last = SortKey { value: None, identity };
                Ok((sorted.partition_point(|(key, _)| self.compare(key, &last).is_le()), true))
            }
            (_, PageEnd::Position { given, digest }) => {
                let given = given.min(sorted.len());
                Ok((given, digest_of(&sorted[..given]) == digest))
            }
        }
    }
}

/// The digest depends on which rows there are, and not on their order.
fn digest_of<R>(rows: &[(SortKey, R)]) -> u64 {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    rows.iter().map(|(key, _)| hasher.hash_one(&key.identity)).fold(0, u64::wrapping_add)
}
