//! `weir transactions`.

use clap::Subcommand;
use weir_client::transactions;
use weir_model::groups::OnTopic;
use weir_model::transactions::{
    HangingTransaction, HangingTransactionAbort, Transaction, TransactionAbort, TransactionFilter,
};

use crate::api::Api;
use crate::applying::ApplyFlags;
use crate::arguments::ListFlags;
use crate::exit::Result;
use crate::output::{duration, known};

#[derive(Subcommand)]
pub enum Command {
    /// List the transactional producers
    List(ListFlags),
    /// Find hanging transactions, which are open on a partition but unknown to any coordinator
    Hanging,
    /// Abort a producer's open transaction
    Abort {
        transactional_id: String,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Abort a hanging transaction
    AbortHanging {
        topic: String,
        partition: i32,
        producer_id: i64,
        #[command(flatten)]
        applying: ApplyFlags,
    },
}

pub fn run(command: Command, api: &Api) -> Result {
    let cluster = api.cluster()?;
    match command {
        Command::List(listing) => api.show_list::<Transaction>(
            transactions::list_transactions(cluster, &TransactionFilter::default()).page(&listing.query()),
            &[
                ("Transactional id", |it| it.transactional_id.clone()),
                ("State", |it| it.state.as_str().into()),
                ("Open for", |it| known(it.age_ms.map(duration))),
                ("Producer id", |it| it.producer_id.to_string()),
                ("Partitions", |it| it.partitions.len().to_string()),
            ],
        ),
        Command::Hanging => api.show_list::<HangingTransaction>(
            transactions::list_hanging_transactions(cluster, &OnTopic::default()),
            &[
                ("Topic", |it| it.topic.clone()),
                ("Partition", |it| it.partition.to_string()),
                ("Producer id", |it| it.producer_id.to_string()),
                ("From offset", |it| it.first_offset.to_string()),
                ("Evidence", |it| it.evidence.clone()),
            ],
        ),
        Command::Abort { transactional_id, applying } => {
            let abort = TransactionAbort { transactional_id };
            applying.submit(api, transactions::preview_transaction_abort(cluster, &abort))
        }
        Command::AbortHanging { topic, partition, producer_id, applying } => {
            let abort = HangingTransactionAbort { topic, partition, producer_id };
            applying.submit(api, transactions::preview_hanging_transaction_abort(cluster, &abort))
        }
    }
}
