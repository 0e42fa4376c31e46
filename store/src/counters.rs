//! Version numbers, by which only one of several instances writes a round of its work.

use diesel::prelude::*;

use crate::schema::counters;
use crate::{Result, Store};

/// Inside a transaction, raises the counter if it is still at `$version`, and says whether it was.
macro_rules! raise_counter {
    ($connection:ident, $name:expr, $version:expr) => {{
        let first = (counters::name.eq($name), counters::value.eq(0));
        diesel::insert_into(counters::table).values(first).on_conflict_do_nothing().execute($connection)?;
        let current = counters::table.find($name).filter(counters::value.eq($version));
        diesel::update(current).set(counters::value.eq($version + 1)).execute($connection)? == 1
    }};
}

impl Store {
    pub(crate) fn counter(&self, name: &str) -> Result<i64> {
        let value = counters::table.find(name).select(counters::value);
        Ok(query!(self, |connection| value.first(connection).optional())?.unwrap_or(0))
    }
}
