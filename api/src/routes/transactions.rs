use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::groups::OnTopic;
use weir_model::transactions::{
    HangingTransaction, HangingTransactionPage, Transaction, TransactionFilter, TransactionPage,
};
use weir_model::{ListQuery, Page};

use super::paths::ClusterPath;
use super::{Answer, Scoped};
use crate::http::extract::Query;

/// List the transactional producers that the coordinators know.
///
/// Read live. Sorts by `urgency` (by default: overdue ones, then other open ones), `name`, `state`, `age`,
/// `timeout` or `producer_id`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/transactions",
    tag = "transactions",
    security(("bearer" = ["transaction:read"])),
    params(ClusterPath, TransactionFilter, ListQuery),
    responses(
        (status = 200, description = "A page of transactions.", body = TransactionPage),
        (status = 422, description = "The brokers are older than Kafka 3.0."),
    ),
)]
pub async fn list_transactions(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    filter: Query<TransactionFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<Transaction>> {
    Ok(Json(engine.transactions.list_transactions(&caller, &path.cluster, &filter, &query).await?))
}

/// Search for hanging transactions.
///
/// Asks the leader of every partition, so it is for use on request and not for polling. It lists only what it
/// can prove. If anything is in doubt, `total` is null and the notice `search_incomplete` says why. Sorts by
/// `name`, `first_offset` or `producer_id`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/hanging-transactions",
    tag = "transactions",
    security(("bearer" = ["transaction:read"])),
    params(ClusterPath, OnTopic, ListQuery),
    responses(
        (status = 200, description = "A page of hanging transactions.", body = HangingTransactionPage),
        (status = 422, description = "The brokers are older than Kafka 3.0."),
    ),
)]
pub async fn list_hanging_transactions(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    only: Query<OnTopic>,
    query: Query<ListQuery>,
) -> Answer<Page<HangingTransaction>> {
    Ok(Json(engine.transactions.list_hanging_transactions(&caller, &path.cluster, only.0, &query).await?))
}
