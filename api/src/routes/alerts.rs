//! Alerts, silences, rules and channels.

use actix_web::HttpResponse;
use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::alerts::{
    Alert, AlertFilter, AlertPage, AlertRule, AlertRuleDefinition, AlertRulePage, Channel, ChannelDefinition,
    ChannelPage, ChannelTest, Silence, SilenceInput, SilenceMatches, SilencePage, SilenceQuery,
};
use weir_model::{ListQuery, Page};

use super::paths::{ClusterPath, NamePath, SilencePath};
use super::{Actor, Answer, Scoped, created};
use crate::http::extract::{Body, Query};
use crate::http::problem::Refusal;

/// List a cluster's alerts.
///
/// Sorts by `urgency` (the most urgent, or the last to end, first by default), `rule`, `started_at` or `name`.
/// Notices say when alerts are not being evaluated, or are not reaching a channel.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/alerts",
    tag = "alerts",
    security(("bearer" = ["alert:read"])),
    params(ClusterPath, AlertFilter, ListQuery),
    responses((status = 200, description = "A page of alerts.", body = AlertPage)),
)]
pub async fn list_alerts(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    filter: Query<AlertFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<Alert>> {
    Ok(Json(engine.alerts.list_alerts(&caller, &path.cluster, &filter, &query).await?))
}

/// List the silences that have not ended.
///
/// Sorts by `ends_at` (the default) or `name`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/silences",
    tag = "alerts",
    security(("bearer" = ["alert:read"])),
    params(ClusterPath, ListQuery),
    responses((status = 200, description = "A page of silences.", body = SilencePage)),
)]
pub async fn list_silences(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    query: Query<ListQuery>,
) -> Answer<Page<Silence>> {
    Ok(Json(engine.alerts.list_silences(&caller, &path.cluster, &query).await?))
}

/// See what a silence would match now.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/silence-matches",
    tag = "alerts",
    security(("bearer" = ["alert:read"])),
    params(ClusterPath, SilenceQuery),
    responses((status = 200, description = "The alerts and names that it matches.", body = SilenceMatches)),
)]
pub async fn find_silence_matches(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    query: Query<SilenceQuery>,
) -> Answer<SilenceMatches> {
    Ok(Json(engine.alerts.find_silence_matches(&caller, &path.cluster, query.0).await?))
}

/// Silence alerts for a while.
///
/// Without a group, it needs the permission on every group.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/silences",
    tag = "alerts",
    security(("bearer" = ["alert:silence"])),
    params(ClusterPath),
    request_body = SilenceInput,
    responses(
        (status = 201, description = "The silence.", body = Silence),
        (status = 409, description = "The cluster has too many."),
    ),
)]
pub async fn create_silence(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ClusterPath>,
    Body(silence): Body<SilenceInput>,
) -> Result<HttpResponse, Refusal> {
    Ok(created(engine.alerts.create_silence(&caller, &path.cluster, silence).await?))
}

/// End a silence now.
#[utoipa::path(
    delete,
    path = "/api/v1/clusters/{cluster}/silences/{id}",
    tag = "alerts",
    security(("bearer" = ["alert:silence"])),
    params(SilencePath),
    responses((status = 204, description = "It has ended.")),
)]
pub async fn end_silence(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<SilencePath>,
) -> Result<HttpResponse, Refusal> {
    engine.alerts.end_silence(&caller, &path.cluster, &path.id).await?;
    Ok(HttpResponse::NoContent().finish())
}

/// List alert rules, the built-in ones too.
#[utoipa::path(
    get,
    path = "/api/v1/alert-rules",
    tag = "alerts",
    security(("bearer" = ["weir:administer"])),
    params(ListQuery),
    responses((status = 200, description = "A page of rules.", body = AlertRulePage)),
)]
pub async fn list_alert_rules(engine: Data<Engine>, query: Query<ListQuery>) -> Answer<Page<AlertRule>> {
    Ok(Json(engine.alerts.list_alert_rules(&query).await?))
}

/// Define an alert rule, or replace it.
#[utoipa::path(
    put,
    path = "/api/v1/alert-rules/{name}",
    tag = "alerts",
    security(("bearer" = ["weir:administer"])),
    params(NamePath),
    request_body = AlertRuleDefinition,
    responses(
        (status = 200, description = "The rule.", body = AlertRule),
        (status = 409, description = "It comes from weir.yaml, or there are too many."),
    ),
)]
pub async fn put_alert_rule(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<NamePath>,
    Body(rule): Body<AlertRuleDefinition>,
) -> Answer<AlertRule> {
    Ok(Json(engine.alerts.put_alert_rule(&caller, &path.name, rule).await?))
}

/// Delete an alert rule.
///
/// A built-in rule that it replaced comes back.
#[utoipa::path(
    delete,
    path = "/api/v1/alert-rules/{name}",
    tag = "alerts",
    security(("bearer" = ["weir:administer"])),
    params(NamePath),
    responses(
        (status = 204, description = "It is gone."),
        (status = 409, description = "It is built in, or comes from weir.yaml."),
    ),
)]
pub async fn delete_alert_rule(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<NamePath>,
) -> Result<HttpResponse, Refusal> {
    engine.alerts.delete_alert_rule(&caller, &path.name).await?;
    Ok(HttpResponse::NoContent().finish())
}

/// List the channels that alerts are sent to, with how each last answered.
#[utoipa::path(
    get,
    path = "/api/v1/alert-channels",
    tag = "alerts",
    security(("bearer" = ["weir:administer"])),
    params(ListQuery),
    responses((status = 200, description = "A page of channels.", body = ChannelPage)),
)]
pub async fn list_channels(engine: Data<Engine>, query: Query<ListQuery>) -> Answer<Page<Channel>> {
    Ok(Json(engine.alerts.list_channels(&query).await?))
}

/// Define a channel, or replace it.
///
/// Whatever is waiting for it is tried again at once. A webhook's body is a `Notification`, or an
/// `ApprovalNotification` if it carries approvals.
#[utoipa::path(
    put,
    path = "/api/v1/alert-channels/{name}",
    tag = "alerts",
    security(("bearer" = ["weir:administer"])),
    params(NamePath),
    request_body = ChannelDefinition,
    responses(
        (status = 200, description = "The channel.", body = Channel),
        (status = 409, description = "It comes from weir.yaml, or there are too many."),
    ),
)]
pub async fn put_channel(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<NamePath>,
    Body(channel): Body<ChannelDefinition>,
) -> Answer<Channel> {
    Ok(Json(engine.alerts.put_channel(&caller, &path.name, channel).await?))
}

/// Delete a channel, with whatever is waiting for it.
#[utoipa::path(
    delete,
    path = "/api/v1/alert-channels/{name}",
    tag = "alerts",
    security(("bearer" = ["weir:administer"])),
    params(NamePath),
    responses(
        (status = 204, description = "It is gone."),
        (status = 409, description = "It comes from weir.yaml, or a rule names it."),
    ),
)]
pub async fn delete_channel(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<NamePath>,
) -> Result<HttpResponse, Refusal> {
    engine.alerts.delete_channel(&caller, &path.name).await?;
    Ok(HttpResponse::NoContent().finish())
}

/// Send a test message to a channel.
#[utoipa::path(
    post,
    path = "/api/v1/alert-channels/{name}/tests",
    tag = "alerts",
    security(("bearer" = ["weir:administer"])),
    params(NamePath),
    responses((status = 200, description = "Whether it was delivered.", body = ChannelTest)),
)]
pub async fn test_channel(engine: Data<Engine>, path: Path<NamePath>) -> Answer<ChannelTest> {
    Ok(Json(engine.alerts.test_channel(&path.name).await?))
}
