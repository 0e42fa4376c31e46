//! Search, order and paging for every list but records.
//!
//! A cursor holds the sort key of the last item given, not a position. So it works on any instance,
//! and items that come or go between two pages shift nothing.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::io;

use serde::{Deserialize, Serialize};
use weir_model::{ListQuery, Notice, Page};

use crate::opaque::{self, Layout};
use crate::wording::{prefix, quoted};
use crate::{Error, Result};

const DEFAULT_LIMIT: usize = 50;
const LARGEST_LIMIT: usize = 500;
/// Leaves room under 1 MiB for the notices and the cursor.
const PAGE_BYTES: usize = 960 << 10;
/// A group's name can be 32 KiB. Keys hold this much of it, and a digest, so that cursors stay small.
const KEY_BYTES: usize = 300;

/// A row of a list, cheap enough to make for every item before the page is chosen.
pub(crate) trait Listed {
    /// What `sort` may name, besides `name`.
    const FIELDS: &[&str];
    const DEFAULT_SORT: &str = "name";

    /// What sets the row apart, in the order of `sort=name`: up to two names and a number.
    fn identity(&self) -> (&str, &str, i32);

    /// The value of one of `FIELDS`, if it is known.
    fn field(&self, _field: &str) -> Option<SortValue<'_>> {
        None
    }

    fn matches(&self, search: &Search) -> bool {
        let (first, second, _) = self.identity();
        search.finds(first) || search.finds(second)
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum SortValue<'a> {
    Number(i64),
    Text(Cow<'a, str>),
}

impl<'a> SortValue<'a> {
    pub fn number(value: impl TryInto<i64>) -> Option<Self> {
        value.try_into().ok().map(Self::Number)
    }

    pub fn text(value: &'a str) -> Option<Self> {
        Some(Self::Text(prefix(value, KEY_BYTES).into()))
    }
}

pub(crate) struct Search(String);

impl Search {
    pub fn of(query: &ListQuery) -> Self {
        Self(query.search.as_deref().unwrap_or_default().trim().to_lowercase())
    }

    pub fn finds(&self, name: &str) -> bool {
        self.0.is_empty() || name.to_lowercase().contains(&self.0)
    }

    /// 0 for the very name, 1 for its beginning, 2 otherwise.
    pub fn distance(&self, name: &str) -> i64 {
        name.to_lowercase().strip_prefix(&self.0).map_or(2, |rest| i64::from(!rest.is_empty()))
    }
}

#[derive(Serialize, Deserialize)]
struct Key<'a> {
    value: Option<SortValue<'a>>,
    identity: (Cow<'a, str>, Option<[u8; 32]>, Cow<'a, str>, i32),
}

struct Order<'a> {
    written: &'a str,
    field: Option<&'a str>,
    descending: bool,
}

impl<'a> Order<'a> {
    fn parse<R: Listed>(query: &'a ListQuery) -> Result<Self> {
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

    fn key<'r>(&self, row: &'r impl Listed) -> Key<'r> {
        let (first, second, number) = row.identity();
        let is_cut = first.len().max(second.len()) > KEY_BYTES;
        let digest = is_cut.then(|| opaque::digest(&format!("{first}\0{second}")));
        Key {
            value: self.field.and_then(|field| row.field(field)),
            identity: (prefix(first, KEY_BYTES).into(), digest, prefix(second, KEY_BYTES).into(), number),
        }
    }

    fn compare(&self, a: &Key, b: &Key) -> Ordering {
        let directed = |order: Ordering| if self.descending { order.reverse() } else { order };
        if self.field.is_none() {
            return directed(a.identity.cmp(&b.identity));
        }
        let unknown_last = a.value.is_none().cmp(&b.value.is_none());
        unknown_last.then_with(|| directed(a.value.cmp(&b.value))).then_with(|| a.identity.cmp(&b.identity))
    }

    fn resume_after(&self, cursor: &str) -> Result<Key<'static>> {
        let (sort, key): (String, Key) = opaque::decode(Layout::List, cursor)?;
        if sort == self.written {
            Ok(key)
        } else {
            Err(opaque::invalid_cursor("it was made for another sort"))
        }
    }
}

/// Chooses one page of `rows`, and calls `present` only for those on it.
pub(crate) fn page<R: Listed, T: Serialize>(
    rows: impl IntoIterator<Item = R>,
    query: &ListQuery,
    present: impl Fn(&R) -> T,
) -> Result<Page<T>> {
    let (order, search, mut filling) =
        (Order::parse::<R>(query)?, Search::of(query), Filling::new(query.limit)?);
    let after = query.cursor.as_deref().map(|cursor| order.resume_after(cursor)).transpose()?;
    let rows: Vec<R> = rows.into_iter().filter(|row| row.matches(&search)).collect();
    let mut ahead: Vec<_> = rows.iter().map(|row| (order.key(row), row)).collect();
    ahead.retain(|(key, _)| after.as_ref().is_none_or(|after| order.compare(key, after).is_gt()));
    ahead.sort_unstable_by(|(a, _), (b, _)| order.compare(a, b));

    let given = ahead.iter().take_while(|(_, row)| filling.room() > 0 && filling.offer(present(row))).count();
    let last_key = ahead[..given].last().filter(|_| given < ahead.len()).map(|(key, _)| key);
    let next_cursor = last_key.map(|key| opaque::encode(Layout::List, &(order.written, key))).transpose()?;
    Ok(Page { total: Some(rows.len() as i64), ..filling.finish(next_cursor) })
}

/// A page being filled, up to its limits of items and of bytes.
pub(crate) struct Filling<T> {
    items: Vec<T>,
    limit: usize,
    bytes: ByteCount,
    pub notices: Vec<Notice>,
}

impl<T: Serialize> Filling<T> {
    pub fn new(asked: Option<i64>) -> Result<Self> {
        let asked = asked.map_or(Ok(DEFAULT_LIMIT), usize::try_from).ok().filter(|limit| *limit > 0);
        let asked = asked.ok_or_else(|| Error::invalid("limit: it must be 1 or more."))?;
        let cut = (asked > LARGEST_LIMIT).then(|| {
            Notice::new(
                "limit_cut",
                format!("A page holds at most {LARGEST_LIMIT} items, so the limit was cut."),
            )
        });
        Ok(Self {
            items: Vec::new(),
            limit: asked.min(LARGEST_LIMIT),
            bytes: ByteCount(0),
            notices: Vec::from_iter(cut),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn room(&self) -> usize {
        self.limit - self.items.len()
    }

    /// Adds the item unless it would make the page too large. The first always goes in, so paging advances.
    pub fn offer(&mut self, item: T) -> bool {
        let fits = serde_json::to_writer(&mut self.bytes, &item).is_ok()
            && self.bytes.0 + self.items.len() < PAGE_BYTES;
        let taken = fits || self.items.is_empty();
        if taken {
            self.items.push(item);
        }
        taken
    }

    pub fn finish(self, next_cursor: Option<String>) -> Page<T> {
        Page { items: self.items, next_cursor, total: None, sampled_at: None, notices: self.notices }
    }
}

struct ByteCount(usize);

impl io::Write for ByteCount {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    impl Listed for (&String, &Option<i64>) {
        const FIELDS: &'static [&'static str] = &["lag"];

        fn identity(&self) -> (&str, &str, i32) {
            (self.0, "", 0)
        }

        fn field(&self, _: &str) -> Option<SortValue<'_>> {
            self.1.map(SortValue::Number)
        }
    }

    fn walk(rows: &BTreeMap<String, Option<i64>>, sort: &str, limit: i64) -> Vec<String> {
        let mut query = ListQuery { sort: Some(sort.into()), limit: Some(limit), ..ListQuery::default() };
        let mut names = Vec::new();
        loop {
            let page = page(rows, &query, |row| row.0.clone()).unwrap();
            assert!(serde_json::to_vec(&page).unwrap().len() < 1 << 20);
            names.extend(page.items);
            let Some(cursor) = page.next_cursor else { return names };
            assert!(cursor.len() < opaque::LONGEST_CURSOR);
            query.cursor = Some(cursor);
        }
    }

    #[test]
    fn unknown_values_come_last_in_both_directions() {
        let rows = BTreeMap::from([("a".into(), None), ("b".into(), Some(1)), ("c".into(), Some(2))]);
        assert_eq!(walk(&rows, "lag", 1), ["b", "c", "a"]);
        assert_eq!(walk(&rows, "-lag", 1), ["c", "b", "a"]);
        assert_eq!(walk(&rows, "-name", 2), ["c", "b", "a"]);
    }

    #[test]
    fn the_longest_names_fit_in_pages_and_cursors() {
        let rows = (0..70).map(|number| (format!("{}{number}", "é".repeat(16_000)), None)).collect();
        let mut names = walk(&rows, "name", 500);
        names.sort();
        assert!(names.iter().eq(rows.keys()));
    }

    #[test]
    fn refuses_a_cursor_of_another_sort() {
        let rows = BTreeMap::from([("a".to_owned(), None), ("b".to_owned(), Some(1))]);
        let cursor =
            page(&rows, &ListQuery { limit: Some(1), ..ListQuery::default() }, |_| ()).unwrap().next_cursor;
        let query = ListQuery { cursor, sort: Some("lag".into()), ..ListQuery::default() };
        assert_eq!(page(&rows, &query, |_| ()).unwrap_err().code, "invalid_cursor");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn paging_gives_each_row_once(
            rows in prop::collection::btree_map(any::<u16>().prop_map(|name| name.to_string()), prop::option::of(0..4i64), 0..30),
            sort in prop::sample::select(&["name", "-name", "lag", "-lag"][..]),
            limit in 1..8i64,
        ) {
            prop_assert_eq!(walk(&rows, sort, limit), walk(&rows, sort, 500));
            prop_assert_eq!(walk(&rows, sort, limit).len(), rows.len());
        }
    }
}
