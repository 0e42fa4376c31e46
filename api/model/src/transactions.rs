//! Transactions: those that a coordinator knows, and hanging ones, which it does not.

use crate::{Open, Time};

words! {
    /// The coordinator's state of a transactional id.
    TransactionState {
        Ongoing = "ongoing",
        PrepareCommit = "prepare_commit",
        PrepareAbort = "prepare_abort",
        PrepareEpochFence = "prepare_epoch_fence",
        CompleteCommit = "complete_commit",
        CompleteAbort = "complete_abort",
        Empty = "empty",
        Unknown = "unknown",
    }
}

shapes! {
    /// A transactional producer, as its coordinator knows it.
    pub struct Transaction {
        #[cfg_attr(feature = "openapi", schema(examples("ledger-writer-1")))]
        pub transactional_id: String,
        #[cfg_attr(feature = "openapi", schema(value_type = TransactionState))]
        pub state: Open<TransactionState>,
        pub producer_id: i64,
        pub producer_epoch: i32,
        pub coordinator: i32,
        /// Of the open transaction. Null when none is open.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub started_at: Option<Time>,
        pub age_ms: Option<i64>,
        pub timeout_ms: i64,
        /// It is open past its timeout, so its coordinator will abort it.
        pub overdue: bool,
        /// Where it holds back `read_committed` consumers.
        pub partitions: Vec<HeldPartition>,
    }

    /// A partition that an open transaction includes.
    pub struct HeldPartition {
        #[cfg_attr(feature = "openapi", schema(examples("ledger")))]
        pub topic: String,
        pub partition: i32,
    }

    /// A transaction that is open on a partition and unknown to its coordinator, so no timeout ends it.
    pub struct HangingTransaction {
        #[cfg_attr(feature = "openapi", schema(examples("ledger")))]
        pub topic: String,
        pub partition: i32,
        pub producer_id: i64,
        pub producer_epoch: i32,
        /// `read_committed` consumers see nothing from here on.
        pub first_offset: i64,
        /// The producer's own stamp on its last record.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub last_written_at: Option<Time>,
        /// Null if no coordinator knows the producer.
        pub transactional_id: Option<String>,
        /// Why it counts as hanging.
        pub evidence: String,
    }
}

requests! {
    /// Aborts the open transaction of a producer that its coordinator knows.
    pub struct TransactionAbort {
        #[cfg_attr(feature = "openapi", schema(examples("ledger-writer-1")))]
        pub transactional_id: String,
    }

    /// Aborts a hanging transaction on one partition.
    pub struct HangingTransactionAbort {
        #[cfg_attr(feature = "openapi", schema(examples("ledger")))]
        pub topic: String,
        #[cfg_attr(feature = "openapi", schema(minimum = 0))]
        pub partition: i32,
        #[cfg_attr(feature = "openapi", schema(minimum = 0))]
        pub producer_id: i64,
    }
}

queries! {
    pub struct TransactionFilter {
        /// Keeps those in this state.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub state: Option<TransactionState>,
    }
}

page_schema!(TransactionPage, Transaction);
page_schema!(HangingTransactionPage, HangingTransaction);
