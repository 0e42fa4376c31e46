//! The routes that preview a change. Each stores one and touches nothing.

use actix_web::HttpRequest;
use actix_web::HttpResponse;
use actix_web::web::{Data, Path};
use weir_engine::Engine;
use weir_model::acls::AclChange;
use weir_model::changes::ChangeRequest;
use weir_model::changes::groups::{ImportQuery, MemberRemoval, OfTopic, OffsetReset, TopicOffset};
use weir_model::changes::topics::{ConfigChange, PartitionAddition, TopicCreation, Truncation};
use weir_model::changes::{Change, NoFields};
use weir_model::connect::{
    ConnectorConfigChange, ConnectorCreation, ConnectorOffsetChange, ConnectorRestart, ConnectorStateChange,
};
use weir_model::placement::{LeaderElection, Reassignment, ReassignmentChange};
use weir_model::principals::{CredentialChange, QuotaChange};
use weir_model::republishing::{CopyingSkip, Republication};
use weir_model::sources::SourceLimits;
use weir_model::transactions::{HangingTransactionAbort, TransactionAbort};

use super::paths::BrokerPath;
use super::paths::{ClusterPath, ConnectPath, ConnectorPath, GroupPath, SourcePath, TopicPath};
use super::{Actor, created};
use crate::http::extract::{Body, Query, RawBytes, Upload};
use crate::http::problem::Refusal;

macro_rules! previews {
    ($(
        $(#[doc = $doc:tt])*
        $handler:ident($path_type:ident, $body_type:ident): $tag:tt, $permission:tt, $route:tt,
        $(conflict: $conflict:tt,)?
        |$engine:ident, $caller:ident, $path:ident, $body:tt| $preview:expr;
    )*) => {$(
        $(#[doc = $doc])*
        #[utoipa::path(
            post,
            path = $route,
            tag = $tag,
            security(("bearer" = [$permission])),
            params($path_type),
            request_body = $body_type,
            responses(
                (status = 201, description = "The change, previewed. It may have blockers.", body = Change),
                $((status = 409, description = $conflict),)?
                (status = 422, description = "This cluster can't do it at all."),
            ),
        )]
        pub async fn $handler(
            $engine: Data<Engine>,
            caller: Actor,
            $path: Path<$path_type>,
            request: HttpRequest,
            Body(body): Body<$body_type>,
        ) -> Result<HttpResponse, Refusal> {
            let $caller = asking(caller, &request, &body);
            let $body = body;
            Ok(created($preview.await?))
        }
    )*};
}

previews! {
    /// Preview a reset of a group's offsets.
    ///
    /// An offset outside its log is a blocker, and is never clamped.
    preview_offset_reset(GroupPath, OffsetReset):
    "groups", "subscription:seek", "/api/v1/clusters/{cluster}/groups/{group}/offset-resets",
    |engine, caller, path, body| engine.groups.preview_offset_reset(&caller, &path.cluster, &path.group, body);

    /// Preview skipping one record, and whatever lies between the commit and it.
    preview_record_skip(GroupPath, TopicOffset):
    "groups", "subscription:seek", "/api/v1/clusters/{cluster}/groups/{group}/record-skips",
    |engine, caller, path, body| engine.groups.preview_record_skip(&caller, &path.cluster, &path.group, body);

    /// Preview skipping a record, after copying all that is skipped to another topic.
    ///
    /// It also needs `record:read` on the topic, and `record:produce` on the other. The offset moves only once every
    /// copy is written.
    preview_copying_skip(GroupPath, CopyingSkip):
    "groups", "subscription:seek", "/api/v1/clusters/{cluster}/groups/{group}/copying-skips",
    |engine, caller, path, body| engine.moving.preview_copying_skip(&caller, &path.cluster, &path.group, body);

    /// Preview purging what a group has not read of a topic.
    ///
    /// The group goes to the end. The records stay, for other groups.
    preview_purge(GroupPath, OfTopic):
    "groups", "subscription:purge", "/api/v1/clusters/{cluster}/groups/{group}/purges",
    |engine, caller, path, body| engine.groups.preview_purge(&caller, &path.cluster, &path.group, body);

    /// Preview removing a member from a group.
    preview_member_removal(GroupPath, MemberRemoval):
    "groups", "subscription:remove-member", "/api/v1/clusters/{cluster}/groups/{group}/member-removals",
    |engine, caller, path, body| engine.groups.preview_member_removal(&caller, &path.cluster, &path.group, body);

    /// Preview deleting a group's offsets for a topic.
    preview_offset_deletion(GroupPath, OfTopic):
    "groups", "subscription:delete", "/api/v1/clusters/{cluster}/groups/{group}/offset-deletions",
    |engine, caller, path, body| engine.groups.preview_group_deletion(&caller, &path.cluster, &path.group, Some(body.topic));

    /// Preview deleting a group.
    preview_group_deletion(GroupPath, NoFields):
    "groups", "subscription:delete", "/api/v1/clusters/{cluster}/groups/{group}/deletions",
    |engine, caller, path, _| engine.groups.preview_group_deletion(&caller, &path.cluster, &path.group, None);

    /// Preview a change to a topic's settings.
    preview_config_change(TopicPath, ConfigChange):
    "topics", "destination:update", "/api/v1/clusters/{cluster}/topics/{topic}/config-changes",
    |engine, caller, path, body| engine.settings.preview_config_change(&caller, &path.cluster, &path.topic, body);

    /// Preview deleting the start of a topic's log.
    preview_truncation(TopicPath, Truncation):
    "topics", "destination:truncate", "/api/v1/clusters/{cluster}/topics/{topic}/truncations",
    |engine, caller, path, body| engine.topics.preview_truncation(&caller, &path.cluster, &path.topic, body);

    /// Preview publishing records of this topic again, to another.
    ///
    /// It needs `record:read` here and `record:produce` there. Those that an earlier change has published there
    /// are left out. With `to_cluster`, the change belongs to that cluster, and is applied there.
    preview_republication(TopicPath, Republication):
    "records", "record:read", "/api/v1/clusters/{cluster}/topics/{topic}/republications",
    |engine, caller, path, body| engine.moving.preview_republication(&caller, &path.cluster, &path.topic, body);

    /// Preview creating a topic.
    preview_topic_creation(ClusterPath, TopicCreation):
    "topics", "destination:create", "/api/v1/clusters/{cluster}/topic-creations",
    |engine, caller, path, body| engine.topics.preview_topic_creation(&caller, &path.cluster, body);

    /// Preview adding partitions to a topic.
    preview_partition_addition(TopicPath, PartitionAddition):
    "topics", "destination:update", "/api/v1/clusters/{cluster}/topics/{topic}/partition-additions",
    |engine, caller, path, body| engine.topics.preview_partition_addition(&caller, &path.cluster, &path.topic, body);

    /// Preview deleting a topic.
    preview_topic_deletion(TopicPath, NoFields):
    "topics", "destination:delete", "/api/v1/clusters/{cluster}/topics/{topic}/deletions",
    |engine, caller, path, _| engine.topics.preview_topic_deletion(&caller, &path.cluster, &path.topic);

    /// Preview adding and removing ACL entries.
    preview_acl_change(ClusterPath, AclChange):
    "acls", "access-rule:write", "/api/v1/clusters/{cluster}/acl-changes",
    |engine, caller, path, body| engine.acls.preview_acl_change(&caller, &path.cluster, body);

    /// Preview aborting a transaction that its coordinator knows.
    preview_transaction_abort(ClusterPath, TransactionAbort):
    "transactions", "transaction:abort", "/api/v1/clusters/{cluster}/transaction-aborts",
    |engine, caller, path, body| engine.transactions.preview_transaction_abort(&caller, &path.cluster, body);

    /// Preview aborting a hanging transaction.
    ///
    /// It is blocked unless Weir can prove that no coordinator has the transaction.
    preview_hanging_transaction_abort(ClusterPath, HangingTransactionAbort):
    "transactions", "transaction:abort", "/api/v1/clusters/{cluster}/hanging-transaction-aborts",
    |engine, caller, path, body| engine.transactions.preview_hanging_abort(&caller, &path.cluster, body);

    /// Preview moving partitions.
    ///
    /// Once applied, the change stays `applying` for as long as they move.
    preview_reassignment(ClusterPath, Reassignment):
        "brokers", "partition:manage", "/api/v1/clusters/{cluster}/reassignments",
        |engine, caller, path, body| engine.reassignments.preview_reassignment(&caller, &path.cluster, body);

    /// Preview another throttle for Weir's running reassignment, or cancelling it.
    preview_reassignment_change(ClusterPath, ReassignmentChange):
        "brokers", "partition:manage", "/api/v1/clusters/{cluster}/reassignment-changes",
        |engine, caller, path, body| engine.reassignments.preview_reassignment_change(&caller, &path.cluster, body);

    /// Preview electing preferred leaders.
    preview_leader_election(ClusterPath, LeaderElection):
        "brokers", "partition:manage", "/api/v1/clusters/{cluster}/leader-elections",
        |engine, caller, path, body| engine.reassignments.preview_leader_election(&caller, &path.cluster, body);

    /// Preview forgetting a broker that is down and holds nothing.
    preview_broker_removal(BrokerPath, NoFields):
        "brokers", "broker:manage", "/api/v1/clusters/{cluster}/brokers/{id}/removals",
        |engine, caller, path, _| engine.brokers.preview_broker_removal(&caller, &path.cluster, path.id);

    /// Preview a change to one broker's settings.
    preview_broker_config_change(BrokerPath, ConfigChange):
        "brokers", "broker:manage", "/api/v1/clusters/{cluster}/brokers/{id}/config-changes",
        |engine, caller, path, body| engine.settings.preview_broker_config_change(&caller, &path.cluster, Some(path.id), body);

    /// Preview a change to the settings of all brokers.
    preview_all_brokers_config_change(ClusterPath, ConfigChange):
        "brokers", "broker:manage", "/api/v1/clusters/{cluster}/broker-config-changes",
        |engine, caller, path, body| engine.settings.preview_broker_config_change(&caller, &path.cluster, None, body);

    /// Preview a change to a group's settings.
    preview_group_config_change(GroupPath, ConfigChange):
        "groups", "subscription:configure", "/api/v1/clusters/{cluster}/groups/{group}/config-changes",
        |engine, caller, path, body| engine.settings.preview_group_config_change(&caller, &path.cluster, &path.group, body);

    /// Preview creating or deleting a SCRAM user, or changing its password.
    preview_credential_change(ClusterPath, CredentialChange):
        "principals", "credential:write", "/api/v1/clusters/{cluster}/credential-changes",
        |engine, caller, path, body| engine.principals.preview_credential_change(&caller, &path.cluster, body);

    /// Preview a change to a quota.
    preview_quota_change(ClusterPath, QuotaChange):
        "principals", "quota:write", "/api/v1/clusters/{cluster}/quota-changes",
        |engine, caller, path, body| engine.principals.preview_quota_change(&caller, &path.cluster, body);

    /// Preview deleting a source, with its rows and its consumer group.
    preview_source_deletion(SourcePath, NoFields):
        "sources", "source:manage", "/api/v1/clusters/{cluster}/sources/{name}/deletions",
        |engine, caller, path, _| engine.sources.preview_source_change(&caller, &path.cluster, &path.name, None);

    /// Preview changing how much a source keeps.
    preview_source_limit_change(SourcePath, SourceLimits):
        "sources", "source:manage", "/api/v1/clusters/{cluster}/sources/{name}/limit-changes",
        |engine, caller, path, body| engine.sources.preview_source_change(&caller, &path.cluster, &path.name, Some(body));

    /// Preview creating a connector.
    ///
    /// The worker validates the configuration, for which a plugin may connect to the systems that it names.
    preview_connector_creation(ConnectPath, ConnectorCreation): "connect", "connector:write",
    "/api/v1/clusters/{cluster}/connect/{connect}/connector-creations",
    |engine, caller, path, body| engine.connectors.preview_connector_creation(&caller, &path.cluster, &path.connect, body);

    /// Preview a change to a connector's configuration.
    preview_connector_config_change(ConnectorPath, ConnectorConfigChange): "connect", "connector:write",
    "/api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}/config-changes",
    conflict: "`stale`: the configuration has changed since `version` was read.",
    |engine, caller, path, body| engine.connectors.preview_connector_config_change(&caller, path.address(), body);

    /// Preview pausing, resuming or stopping a connector.
    preview_connector_state_change(ConnectorPath, ConnectorStateChange): "connect", "connector:operate",
    "/api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}/state-changes",
    |engine, caller, path, body| engine.connectors.preview_connector_state_change(&caller, path.address(), body);

    /// Preview restarting a connector's failed tasks, or all of it.
    preview_connector_restart(ConnectorPath, ConnectorRestart): "connect", "connector:operate",
    "/api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}/restarts",
    |engine, caller, path, body| engine.connectors.preview_connector_restart(&caller, path.address(), body);

    /// Preview changing or resetting a connector's offsets.
    preview_connector_offset_change(ConnectorPath, ConnectorOffsetChange): "connect", "connector:seek",
    "/api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}/offset-changes",
    |engine, caller, path, body| engine.connectors.preview_connector_offset_change(&caller, path.address(), body);

    /// Preview deleting a connector.
    preview_connector_deletion(ConnectorPath, NoFields): "connect", "connector:delete",
    "/api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}/deletions",
    |engine, caller, path, _| engine.connectors.preview_connector_deletion(&caller, path.address());
}

/// Preview a reset to the offsets in a file.
///
/// The body is the file, in the CSV of kafka-consumer-groups or as a spreadsheet saved that.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/groups/{group}/offset-imports",
    tag = "groups",
    security(("bearer" = ["subscription:seek"])),
    params(GroupPath, ImportQuery),
    request_body(content = inline(RawBytes), content_type = "application/octet-stream"),
    responses((status = 201, description = "The change, previewed. It may have blockers.", body = Change)),
)]
pub async fn preview_offset_import(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<GroupPath>,
    query: Query<ImportQuery>,
    file: Upload,
) -> Result<HttpResponse, Refusal> {
    Ok(created(
        engine.groups.preview_offset_import(&caller, &path.cluster, &path.group, query.0, file.0).await?,
    ))
}

/// The caller, with their request as the change is to remember it.
pub(super) fn asking(
    caller: Actor,
    request: &HttpRequest,
    body: &impl serde::Serialize,
) -> weir_engine::Caller {
    let mut caller = caller.into_inner();
    let under_cluster =
        request.uri().path().split_once("/api/v1/clusters/").and_then(|(_, rest)| rest.split_once('/'));
    if let (Some((_, path)), Ok(serde_json::Value::Object(mut fields))) =
        (under_cluster, serde_json::to_value(body))
    {
        fields.retain(|_, value| !value.is_null());
        let body = serde_json::Value::Object(fields).to_string();
        caller.request = Some(ChangeRequest { path: format!("/{path}"), body });
    }
    caller
}
