//! Searching, sorting and paging for every list except records.

mod builder;
mod newest_first;
mod order;

use serde::Serialize;
use weir_model::{ListQuery, Notice, Page};

pub use self::builder::PageBuilder;
pub use self::newest_first::NewestFirst;
use self::order::Order;
use crate::Result;

/// A row of a list, cheap enough to make for every item before the page is chosen.
///
/// A crate may implement this for a type of weir-model only by naming a type of its own as `Owner`.
pub trait Listed<Owner = ()> {
    /// The fields that the list can be sorted by, besides `name`.
    const FIELDS: &[&str];
    const DEFAULT_SORT: &str = "name";

    /// The row's unique key, which is also its order for `sort=name`: up to two names and a number.
    fn identity(&self) -> (&str, &str, i32);

    /// The value of one of `FIELDS`, if it is known.
    fn field(&self, field: &str) -> Option<SortValue<'_>>;

    fn matches(&self, search: &Search) -> bool {
        let (first, second, _) = self.identity();
        search.finds(first) || search.finds(second)
    }
}

/// Implements `Listed` for a row that is searched and sorted only by its `name`.
#[macro_export]
macro_rules! listed_by_name {
    ($owner:ty: $row:ty) => {
        impl $crate::paging::Listed<$owner> for $row {
            const FIELDS: &[&str] = &[];

            fn identity(&self) -> (&str, &str, i32) {
                (&self.name, "", 0)
            }

            fn field(&self, _: &str) -> Option<$crate::paging::SortValue<'_>> {
                None
            }
        }
    };
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SortValue<'a> {
    Number(i64),
    Text(&'a str),
}

impl<'a> SortValue<'a> {
    pub fn number(value: impl TryInto<i64>) -> Option<Self> {
        value.try_into().ok().map(Self::Number)
    }

    pub fn text(value: &'a str) -> Option<Self> {
        Some(Self::Text(value))
    }
}

pub struct Search(String);

impl Search {
    pub fn of(query: &ListQuery) -> Self {
        Self(query.search.as_deref().unwrap_or_default().trim().to_lowercase())
    }

    pub fn finds(&self, name: &str) -> bool {
        let is_lowercase = || name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
        self.0.is_empty()
            || if is_lowercase() { name.contains(&self.0) } else { name.to_lowercase().contains(&self.0) }
    }

    /// Ranks a match: 0 if it is exact, 1 if the name starts with the search text, and 2 otherwise.
    pub fn distance(&self, name: &str) -> i64 {
        name.to_lowercase().strip_prefix(&self.0).map_or(2, |rest| i64::from(!rest.is_empty()))
    }
}

/// Chooses one page of `rows`, and calls `present` only for those on it.
pub fn page<Owner, R: Listed<Owner>, T: Serialize>(
    rows: impl IntoIterator<Item = R>,
    query: &ListQuery,
    present: impl Fn(&R) -> T,
) -> Result<Page<T>> {
    let order = Order::parse::<Owner, R>(query)?;
    let search = Search::of(query);
    let mut builder = PageBuilder::new(query.limit)?;
    let rows: Vec<R> = rows.into_iter().filter(|row| row.matches(&search)).collect();
    let mut sorted: Vec<_> = rows.iter().map(|row| (order.key(row), row)).collect();
    // Most requests are for a first page, for which the later rows need not be sorted.
    if query.cursor.is_none() && builder.room() < sorted.len() {
        sorted.select_nth_unstable_by(builder.room(), |(a, _), (b, _)| order.compare(a, b));
        sorted.truncate(builder.room());
    }
    sorted.sort_unstable_by(|(a, _), (b, _)| order.compare(a, b));

    let (start, is_same_order) =
        query.cursor.as_deref().map_or(Ok((0, true)), |cursor| order.resume(cursor, &sorted))?;
    if !is_same_order {
        let message = "The order has changed since the previous page, so some items may be repeated or \
             missed. Sort by name to avoid this.";
        builder.notices.push(Notice::new("order_changed", message));
    }
    let end = start
        + sorted[start..]
            .iter()
            .take_while(|(_, row)| builder.room() > 0 && builder.offer(present(row)))
            .count();
    let next_cursor = (end < rows.len()).then(|| order.cursor_after(&sorted[..end])).transpose()?;
    Ok(Page { total: Some(rows.len() as i64), ..builder.finish(next_cursor) })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::opaque::MAX_CURSOR_LENGTH;

    impl Listed for (&String, &Option<i64>) {
        const FIELDS: &'static [&'static str] = &["lag"];

        fn identity(&self) -> (&str, &str, i32) {
            (self.0, "", 0)
        }

        fn field(&self, _: &str) -> Option<SortValue<'_>> {
            self.1.map(SortValue::Number)
        }
    }

    fn read_all_pages(rows: &BTreeMap<String, Option<i64>>, sort: &str, limit: i64) -> Vec<String> {
        let mut query = ListQuery { sort: Some(sort.into()), limit: Some(limit), ..ListQuery::default() };
        let mut names = Vec::new();
        loop {
            let page = page(rows, &query, |row| row.0.clone()).unwrap();
            assert!(serde_json::to_vec(&page).unwrap().len() < 1 << 20);
            names.extend(page.items);
            let Some(cursor) = page.next_cursor else { return names };
            assert!(cursor.len() < MAX_CURSOR_LENGTH);
            query.cursor = Some(cursor);
        }
    }

    #[test]
    fn unknown_values_come_last_in_both_directions() {
        let rows = BTreeMap::from([("a".into(), None), ("b".into(), Some(1)), ("c".into(), Some(2))]);
        assert_eq!(read_all_pages(&rows, "lag", 1), ["b", "c", "a"]);
        assert_eq!(read_all_pages(&rows, "-lag", 1), ["c", "b", "a"]);
        assert_eq!(read_all_pages(&rows, "-name", 2), ["c", "b", "a"]);
    }

    #[test]
    fn the_longest_names_fit_in_pages_and_cursors() {
        let rows = (0..70).map(|number| (format!("{}{number}", "é".repeat(16_000)), None)).collect();
        let mut names = read_all_pages(&rows, "name", 500);
        names.sort();
        assert!(names.iter().eq(rows.keys()));
    }

    #[test]
    fn changing_values_lose_no_row_without_a_notice() {
        let with_lags = |lags: [i64; 4]| {
            BTreeMap::from_iter(["a", "b", "c", "d"].map(String::from).into_iter().zip(lags.map(Some)))
        };
        let mut query = ListQuery { sort: Some("-lag".into()), limit: Some(2), ..ListQuery::default() };
        query.cursor = page(&with_lags([500, 400, 300, 200]), &query, |_| ()).unwrap().next_cursor;
        let second = |lags| page(&with_lags(lags), &query, |row| row.0.clone()).unwrap();
        let all_grew = second([700, 800, 600, 500]);
        assert_eq!((all_grew.items, all_grew.notices), (vec!["c".into(), "d".into()], vec![]));
        assert_eq!(second([500, 400, 300, 900]).notices[0].code, "order_changed");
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
        #![proptest_config(crate::seeded!())]

        #[test]
        fn paging_gives_each_row_once(
            rows in prop::collection::btree_map(any::<u16>().prop_map(|name| name.to_string()), prop::option::of(0..4i64), 0..30),
            sort in prop::sample::select(&["name", "-name", "lag", "-lag"][..]),
            limit in 1..8i64,
        ) {
            prop_assert_eq!(read_all_pages(&rows, sort, limit), read_all_pages(&rows, sort, 500));
            prop_assert_eq!(read_all_pages(&rows, sort, limit).len(), rows.len());
        }
    }
}
