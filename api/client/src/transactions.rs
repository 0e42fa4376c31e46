//! Transactions, hanging or not.

use weir_model::Page;
use weir_model::changes::Change;
use weir_model::groups::OnTopic;
use weir_model::transactions::{
    HangingTransaction, HangingTransactionAbort, Transaction, TransactionAbort, TransactionFilter,
};

endpoints! {
    Get "/clusters/{cluster}/transactions"
    list_transactions(cluster) query(filter: TransactionFilter) -> Page<Transaction>;

    Get "/clusters/{cluster}/hanging-transactions"
    list_hanging_transactions(cluster) query(on_topic: OnTopic) -> Page<HangingTransaction>;

    Post "/clusters/{cluster}/transaction-aborts"
    preview_transaction_abort(cluster) body(TransactionAbort) -> Change;

    Post "/clusters/{cluster}/hanging-transaction-aborts"
    preview_hanging_transaction_abort(cluster) body(HangingTransactionAbort) -> Change;
}
