use actix_web::HttpResponse;
use actix_web::http::header::ContentDisposition;
use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::groups::{
    Group, GroupDetail, GroupFilter, GroupPage, OnTopic, PartitionLag, PartitionLagPage, Subscription,
    SubscriptionPage,
};
use weir_model::settings::{Setting, SettingFilter, SettingPage};
use weir_model::usage::UnusedFilter;
use weir_model::{ListQuery, Page};

use super::paths::{ClusterPath, GroupPath};
use super::{Answer, Scoped};
use crate::http::extract::Query;
use crate::http::problem::Refusal;

/// List groups of every type, with their lag.
///
/// From the sample. Sorts by `name`, `type`, `state`, `member_count`, `topic_count`, `lag`, `status`,
/// `time_lag_ms` or `last_commit`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/groups",
    tag = "groups",
    security(("bearer" = ["subscription:read"])),
    params(ClusterPath, GroupFilter, UnusedFilter, ListQuery),
    responses((status = 200, description = "A page of groups.", body = GroupPage)),
)]
pub async fn list_groups(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    filter: Query<GroupFilter>,
    unused: Query<UnusedFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<Group>> {
    Ok(Json(engine.groups.list_groups(&caller, &path.cluster, &filter, &unused, &query).await?))
}

/// Read one group's members, offsets and lag.
///
/// Read live. If its coordinator does not answer in time, it comes from the sample and a notice says so.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/groups/{group}",
    tag = "groups",
    security(("bearer" = ["subscription:read"])),
    params(GroupPath),
    responses((status = 200, description = "The group.", body = GroupDetail)),
)]
pub async fn find_group(engine: Data<Engine>, caller: Scoped, path: Path<GroupPath>) -> Answer<GroupDetail> {
    Ok(Json(engine.groups.find_group(&caller, &path.cluster, &path.group).await?))
}

/// Break a group's lag down by partition.
///
/// From the sample, so it adds up to what the lists show. Sorts by `lag` (slowest first by default) or
/// `name`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/groups/{group}/lag",
    tag = "groups",
    security(("bearer" = ["subscription:read"])),
    params(GroupPath, OnTopic, ListQuery),
    responses((status = 200, description = "A page of partitions.", body = PartitionLagPage)),
)]
pub async fn list_group_lag(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<GroupPath>,
    only: Query<OnTopic>,
    query: Query<ListQuery>,
) -> Answer<Page<PartitionLag>> {
    Ok(Json(engine.groups.list_group_lag(&caller, &path.cluster, &path.group, &only, &query).await?))
}

/// List each group on each of its topics.
///
/// From the sample. Searches both names. Sorts by `name` (group, then topic), `topic`, `type`, `state`,
/// `member_count`, `partition_count`, `lag`, `status` or `time_lag_ms`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/subscriptions",
    tag = "groups",
    security(("bearer" = ["subscription:read"])),
    params(ClusterPath, GroupFilter, OnTopic, ListQuery),
    responses((status = 200, description = "A page of subscriptions.", body = SubscriptionPage)),
)]
pub async fn list_subscriptions(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    filter: Query<GroupFilter>,
    only: Query<OnTopic>,
    query: Query<ListQuery>,
) -> Answer<Page<Subscription>> {
    Ok(Json(engine.groups.list_subscriptions(&caller, &path.cluster, &filter, &only, &query).await?))
}

/// Download a group's offsets, as `kafka-consumer-groups --export` writes them.
///
/// Read live. Each line is `topic,partition,offset`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/groups/{group}/offset-export",
    tag = "groups",
    security(("bearer" = ["subscription:read"])),
    params(GroupPath, OnTopic),
    responses((status = 200, description = "The file.", body = String, content_type = "text/csv")),
)]
pub async fn export_offsets(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<GroupPath>,
    only: Query<OnTopic>,
) -> Result<HttpResponse, Refusal> {
    let file = engine.groups.export_offsets(&caller, &path.cluster, &path.group, only.0).await?;
    let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '-' };
    let name: String = path.group.chars().take(100).map(plain).collect();
    Ok(HttpResponse::Ok()
        .content_type("text/csv; charset=utf-8")
        .insert_header(ContentDisposition::attachment(format!("offsets-{name}.csv")))
        .body(file))
}

/// List a group's settings.
///
/// Read live. It needs Kafka 4.0.
#[utoipa::path(
    get, path = "/api/v1/clusters/{cluster}/groups/{group}/config", tag = "groups",
    security(("bearer" = ["subscription:read"])), params(GroupPath, SettingFilter, ListQuery),
    responses(
        (status = 200, description = "A page of settings.", body = SettingPage),
        (status = 422, description = "This cluster's groups have none."),
    ),
)]
pub async fn list_group_settings(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<GroupPath>,
    filter: Query<SettingFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<Setting>> {
    Ok(Json(engine.settings.list_group_settings(&caller, &path.cluster, &path.group, &filter, &query).await?))
}
