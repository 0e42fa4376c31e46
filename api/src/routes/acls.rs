use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::acls::{AccessDecision, AccessQuestion, Acl, AclFilter, AclPage};
use weir_model::{ListQuery, Page};

use super::paths::ClusterPath;
use super::{Answer, Scoped};
use crate::http::extract::Query;

/// List ACL entries.
///
/// Read live. Searches principals and resource names. Sorts by `name` (the principal), `permission`,
/// `operation`, `resource_type`, `resource_name`, `pattern` or `host`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/acls",
    tag = "acls",
    security(("bearer" = ["access-rule:read"])),
    params(ClusterPath, AclFilter, ListQuery),
    responses(
        (status = 200, description = "A page of entries.", body = AclPage),
        (status = 422, description = "`no_authorizer`, with the broker's reason."),
    ),
)]
pub async fn list_acls(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    filter: Query<AclFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<Acl>> {
    Ok(Json(engine.acls.list_acls(&caller, &path.cluster, &filter, &query).await?))
}

/// Ask whether a principal may do something, and which entry decides.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/acl-decision",
    tag = "acls",
    security(("bearer" = ["access-rule:read"])),
    params(ClusterPath, AccessQuestion),
    responses(
        (status = 200, description = "What the entries say.", body = AccessDecision),
        (status = 422, description = "`no_authorizer`, with the broker's reason."),
    ),
)]
pub async fn check_access(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    question: Query<AccessQuestion>,
) -> Answer<AccessDecision> {
    Ok(Json(engine.acls.check_access(&caller, &path.cluster, question.0).await?))
}
