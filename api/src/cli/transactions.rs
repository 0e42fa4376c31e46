use clap::Subcommand;
use weir_model::transactions::{HangingTransaction, HangingTransactionAbort, Transaction, TransactionAbort};

use super::api::Api;
use super::changes::Consent;
use super::output::{duration, known};
use super::{Listing, Result};

#[derive(Subcommand)]
pub enum Command {
    /// List the transactional producers
    List(Listing),
    /// Search for transactions that no coordinator knows
    Hanging,
    /// Abort a producer's open transaction
    Abort {
        transactional_id: String,
        #[command(flatten)]
        consent: Consent,
    },
    /// Abort a hanging transaction
    AbortHanging {
        topic: String,
        partition: i32,
        producer_id: i64,
        #[command(flatten)]
        consent: Consent,
    },
}

pub fn run(command: Command, api: &Api) -> Result {
    match command {
        Command::List(listing) => api.show_list::<Transaction>(
            "~/transactions",
            &listing.query(),
            &[
                ("Transactional id", |it| it.transactional_id.clone()),
                ("State", |it| it.state.as_str().into()),
                ("Open for", |it| known(it.age_ms.map(duration))),
                ("Producer id", |it| it.producer_id.to_string()),
                ("Partitions", |it| it.partitions.len().to_string()),
            ],
        ),
        Command::Hanging => api.show_list::<HangingTransaction>(
            "~/hanging-transactions",
            &[],
            &[
                ("Topic", |it| it.topic.clone()),
                ("Partition", |it| it.partition.to_string()),
                ("Producer id", |it| it.producer_id.to_string()),
                ("From offset", |it| it.first_offset.to_string()),
                ("Evidence", |it| it.evidence.clone()),
            ],
        ),
        Command::Abort { transactional_id, consent } => {
            consent.submit(api, "~/transaction-aborts", &TransactionAbort { transactional_id })
        }
        Command::AbortHanging { topic, partition, producer_id, consent } => consent.submit(
            api,
            "~/hanging-transaction-aborts",
            &HangingTransactionAbort { topic, partition, producer_id },
        ),
    }
}
