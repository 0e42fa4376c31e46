//! The previews of aborting a transaction.

use leptos::prelude::*;
use weir_model::transactions::{HangingTransaction, Transaction};

use super::listing;
use crate::pages::{ClusterName, transactions};

pub fn open(cluster: ClusterName, transaction: Transaction) -> AnyView {
    listing("Open transaction", vec![transaction], |_| String::new(), transactions::open_columns(cluster))
}

pub fn hanging(cluster: ClusterName, transaction: HangingTransaction) -> AnyView {
    let columns = transactions::hanging_columns(cluster);
    listing("Hanging transaction", vec![transaction], |_| String::new(), columns)
}
