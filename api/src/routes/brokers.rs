use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::brokers::{Broker, BrokerDetail, BrokerPage, Quorum};
use weir_model::settings::{Setting, SettingFilter, SettingPage};
use weir_model::{ListQuery, Page};

use super::paths::{BrokerPath, ClusterPath};
use super::{Answer, Scoped};
use crate::http::extract::Query;

/// List brokers, including those that are down.
///
/// From the sample. Searches ids, hosts and racks. Sorts by `id` (the default), `host`, `rack`,
/// `partitions_led`, `replicas`, `under_replicated_partitions`, `offline_partitions` or `disk_used`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/brokers",
    tag = "brokers",
    security(("bearer" = ["cluster:read"])),
    params(ClusterPath, ListQuery),
    responses((status = 200, description = "A page of brokers.", body = BrokerPage)),
)]
pub async fn list_brokers(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    query: Query<ListQuery>,
) -> Answer<Page<Broker>> {
    Ok(Json(engine.brokers.list_brokers(&caller, &path.cluster, &query).await?))
}

/// Read one broker.
///
/// From the sample.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/brokers/{id}",
    tag = "brokers",
    security(("bearer" = ["cluster:read"])),
    params(BrokerPath),
    responses((status = 200, description = "The broker.", body = BrokerDetail)),
)]
pub async fn find_broker(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<BrokerPath>,
) -> Answer<BrokerDetail> {
    Ok(Json(engine.brokers.find_broker(&caller, &path.cluster, path.id).await?))
}

/// List a broker's settings.
///
/// Read live, from that broker. Sorts by `name` or `source`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/brokers/{id}/config",
    tag = "brokers",
    security(("bearer" = ["cluster:read"])),
    params(BrokerPath, SettingFilter, ListQuery),
    responses((status = 200, description = "A page of settings.", body = SettingPage)),
)]
pub async fn list_broker_settings(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<BrokerPath>,
    filter: Query<SettingFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<Setting>> {
    Ok(Json(engine.settings.list_broker_settings(&caller, &path.cluster, path.id, &filter, &query).await?))
}

/// Read the KRaft quorum.
///
/// From the sample. In ZooKeeper mode its status is `unknown`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/quorum",
    tag = "brokers",
    security(("bearer" = ["cluster:read"])),
    params(ClusterPath),
    responses((status = 200, description = "The quorum.", body = Quorum)),
)]
pub async fn find_quorum(engine: Data<Engine>, caller: Scoped, path: Path<ClusterPath>) -> Answer<Quorum> {
    Ok(Json(engine.brokers.find_quorum(&caller, &path.cluster).await?))
}
