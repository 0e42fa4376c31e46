use diesel::prelude::*;

use crate::database::new_id;
use crate::schema::clusters;
use crate::{Result, Store};

impl Store {
    /// The id that rows use for the cluster of this name, made on first sight and never changed.
    pub fn cluster_id(&self, name: &str) -> Result<String> {
        transact!(self, |connection| {
            diesel::insert_into(clusters::table)
                .values((clusters::id.eq(new_id()), clusters::name.eq(name)))
                .on_conflict_do_nothing()
                .execute(connection)?;
            clusters::table.filter(clusters::name.eq(name)).select(clusters::id).first(connection)
        })
    }
}
