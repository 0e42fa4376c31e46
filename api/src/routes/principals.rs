use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::principals::{
    Client, Principal, PrincipalDetail, PrincipalPage, Quota, QuotaCheck, QuotaPage,
};
use weir_model::{ListQuery, Page};

use super::paths::{ClusterPath, PrincipalPath};
use super::{Answer, Scoped};
use crate::http::extract::Query;

/// List everyone whom a SCRAM credential, a quota or an ACL names.
///
/// Read live. Sorts by `name` (the default), `acl_count` or `quota_count`.
#[utoipa::path(
    get, path = "/api/v1/clusters/{cluster}/principals", tag = "principals",
    security(("bearer" = ["principal:read"])), params(ClusterPath, ListQuery),
    responses((status = 200, description = "A page of principals.", body = PrincipalPage)),
)]
pub async fn list_principals(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    query: Query<ListQuery>,
) -> Answer<Page<Principal>> {
    Ok(Json(engine.principals.list_principals(&caller, &path.cluster, &query).await?))
}

/// Read a principal's credentials, quotas and ACLs.
#[utoipa::path(
    get, path = "/api/v1/clusters/{cluster}/principals/{principal}", tag = "principals",
    security(("bearer" = ["principal:read"])), params(PrincipalPath),
    responses((status = 200, description = "What the cluster has on it, which may be nothing.", body = PrincipalDetail)),
)]
pub async fn find_principal(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<PrincipalPath>,
) -> Answer<PrincipalDetail> {
    Ok(Json(engine.principals.find_principal(&caller, &path.cluster, &path.principal).await?))
}

/// List quotas.
#[utoipa::path(
    get, path = "/api/v1/clusters/{cluster}/quotas", tag = "principals",
    security(("bearer" = ["principal:read"])), params(ClusterPath, ListQuery),
    responses((status = 200, description = "A page of quotas.", body = QuotaPage)),
)]
pub async fn list_quotas(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    query: Query<ListQuery>,
) -> Answer<Page<Quota>> {
    Ok(Json(engine.principals.list_quotas(&caller, &path.cluster, &query).await?))
}

/// Say which quotas hold for a client.
#[utoipa::path(
    get, path = "/api/v1/clusters/{cluster}/quota-check", tag = "principals",
    security(("bearer" = ["principal:read"])), params(ClusterPath, Client),
    responses((status = 200, description = "Each limit, and where it comes from.", body = QuotaCheck)),
)]
pub async fn check_quota(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    client: Query<Client>,
) -> Answer<QuotaCheck> {
    Ok(Json(engine.principals.check_quota(&caller, &path.cluster, &client).await?))
}
