//! Search, order and paging for every list but records.

mod filling;
mod newest_first;
mod order;

pub(crate) use filling::Filling;
pub(crate) use newest_first::NewestFirst;
use serde::Serialize;
use weir_model::{ListQuery, Notice, Page};

use self::order::Order;
use crate::Result;

/// A row of a list, cheap enough to make for every item before the page is chosen.
pub(crate) trait Listed {
    /// What `sort` may name, besides `name`.
    const FIELDS: &[&str];
    const DEFAULT_SORT: &str = "name";

    /// What sets the row apart, in the order of `sort=name`: up to two names and a number.
    fn identity(&self) -> (&str, &str, i32);

    /// The value of one of `FIELDS`, if it is known.
    fn field(&self, field: &str) -> Option<SortValue<'_>>;

    fn matches(&self, search: &Search) -> bool {
        let (first, second, _) = self.identity();
        search.finds(first) || search.finds(second)
    }
}

/// For a row whose `name` is all that it is searched and sorted by.
macro_rules! listed_by_name {
    ($row:ty) => {
        impl $crate::paging::Listed for $row {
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
pub(crate) use listed_by_name;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SortValue<'a> {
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

pub(crate) struct Search(String);

impl Search {
    pub fn of(query: &ListQuery) -> Self {
        Self(query.search.as_deref().unwrap_or_default().trim().to_lowercase())
    }

    pub fn finds(&self, name: &str) -> bool {
        let is_lowercase = || name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
        self.0.is_empty()
            || if is_lowercase() { name.contains(&self.0) } else { name.to_lowercase().contains(&self.0) }
    }

    /// 0 for the very name, 1 for its beginning, 2 otherwise.
    pub fn distance(&self, name: &str) -> i64 {
        name.to_lowercase().strip_prefix(&self.0).map_or(2, |rest| i64::from(!rest.is_empty()))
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
    let rows: Vec<R> = rows.into_iter().filter(|row| row.matches(&search)).collect();
    let mut sorted: Vec<_> = rows.iter().map(|row| (order.key(row), row)).collect();
    // Most requests are for a first page, which needs no order among the rows after it.
    if query.cursor.is_none() && filling.room() < sorted.len() {
        sorted.select_nth_unstable_by(filling.room(), |(a, _), (b, _)| order.compare(a, b));
        sorted.truncate(filling.room());
    }
    sorted.sort_unstable_by(|(a, _), (b, _)| order.compare(a, b));

    let (start, is_unmoved) =
        query.cursor.as_deref().map_or(Ok((0, true)), |cursor| order.resume(cursor, &sorted))?;
    if !is_unmoved {
        let message = "The order has changed since the page before, so some items may repeat or be missed. \
                       In name order none are.";
        filling.notices.push(Notice::new("order_changed", message));
    }
    let end = start
        + sorted[start..]
            .iter()
            .take_while(|(_, row)| filling.room() > 0 && filling.offer(present(row)))
            .count();
    let next_cursor = (end < rows.len()).then(|| order.cursor_after(&sorted[..end])).transpose()?;
    Ok(Page { total: Some(rows.len() as i64), ..filling.finish(next_cursor) })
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
            assert!(cursor.len() < crate::opaque::LONGEST_CURSOR);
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
    fn figures_that_move_lose_no_row_unannounced() {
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
