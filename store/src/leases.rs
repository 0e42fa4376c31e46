//! Work that only one instance does at a time.

use diesel::prelude::*;

use crate::schema::leases;
use crate::{Result, Store};

impl Store {
    /// Takes or extends the lease, unless another owner's has not yet run out. Says whether `owner` has it.
    pub fn hold_lease(&self, name: &str, owner: &str, now: i64, until: i64) -> Result<bool> {
        let terms = (leases::owner.eq(owner), leases::expires_at.eq(until));
        let available =
            leases::table.find(name).filter(leases::owner.eq(owner).or(leases::expires_at.le(now)));
        transact!(self, |connection| {
            let insert = diesel::insert_into(leases::table).values((leases::name.eq(name), terms));
            Ok(diesel::update(available).set(terms).execute(connection)? == 1
                || insert.on_conflict_do_nothing().execute(connection)? == 1)
        })
    }

    pub fn release_leases(&self, owner: &str) -> Result<()> {
        transact!(self, |connection| diesel::delete(leases::table.filter(leases::owner.eq(owner)))
            .execute(connection)
            .map(drop))
    }
}
