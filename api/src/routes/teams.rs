//! Permissions, the roles that are sets of them, and the teams that hold those.

use actix_web::HttpResponse;
use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::access::{
    PermissionInfo, PermissionInfoPage, Role, RoleDefinition, RolePage, Team, TeamDefinition, TeamPage,
};
use weir_model::{ListQuery, Page};

use super::paths::NamePath;
use super::{Actor, Answer};
use crate::http::extract::{Body, Query};
use crate::http::problem::Refusal;

/// List permissions, with what each means.
///
/// Sorts by `subject` (the default) or `name`.
#[utoipa::path(
    get,
    path = "/api/v1/permissions",
    tag = "access",
    security(("bearer" = ["account:manage"])),
    params(ListQuery),
    responses((status = 200, description = "A page of permissions.", body = PermissionInfoPage)),
)]
pub async fn list_permissions(engine: Data<Engine>, query: Query<ListQuery>) -> Answer<Page<PermissionInfo>> {
    Ok(Json(engine.accounts.list_permissions(&query)?))
}

/// List roles, the built-in ones too.
#[utoipa::path(
    get,
    path = "/api/v1/roles",
    tag = "access",
    security(("bearer" = ["account:manage"])),
    params(ListQuery),
    responses((status = 200, description = "A page of roles.", body = RolePage)),
)]
pub async fn list_roles(engine: Data<Engine>, query: Query<ListQuery>) -> Answer<Page<Role>> {
    Ok(Json(engine.accounts.list_roles(&query).await?))
}

/// Define a role, or replace it.
#[utoipa::path(
    put,
    path = "/api/v1/roles/{name}",
    tag = "access",
    security(("bearer" = ["weir:administer"])),
    params(NamePath),
    request_body = RoleDefinition,
    responses(
        (status = 200, description = "The role.", body = Role),
        (status = 409, description = "It is built in."),
    ),
)]
pub async fn put_role(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<NamePath>,
    Body(role): Body<RoleDefinition>,
) -> Answer<Role> {
    Ok(Json(engine.accounts.put_role(&caller, &path.name, role).await?))
}

/// Delete a role.
#[utoipa::path(
    delete,
    path = "/api/v1/roles/{name}",
    tag = "access",
    security(("bearer" = ["weir:administer"])),
    params(NamePath),
    responses(
        (status = 204, description = "It is gone."),
        (status = 409, description = "It is built in, or a team holds it."),
    ),
)]
pub async fn delete_role(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<NamePath>,
) -> Result<HttpResponse, Refusal> {
    engine.accounts.delete_role(&caller, &path.name).await?;
    Ok(HttpResponse::NoContent().finish())
}

/// List teams.
#[utoipa::path(
    get,
    path = "/api/v1/teams",
    tag = "access",
    security(("bearer" = ["weir:administer"])),
    params(ListQuery),
    responses((status = 200, description = "A page of teams.", body = TeamPage)),
)]
pub async fn list_teams(engine: Data<Engine>, query: Query<ListQuery>) -> Answer<Page<Team>> {
    Ok(Json(engine.accounts.list_teams(&query).await?))
}

/// Read one team.
#[utoipa::path(
    get,
    path = "/api/v1/teams/{name}",
    tag = "access",
    security(("bearer" = ["weir:administer"])),
    params(NamePath),
    responses((status = 200, description = "The team.", body = Team)),
)]
pub async fn find_team(engine: Data<Engine>, path: Path<NamePath>) -> Answer<Team> {
    Ok(Json(engine.accounts.find_team(&path.name).await?))
}

/// Define a team, or replace it.
///
/// It holds from the next request on, for sessions and tokens alike.
#[utoipa::path(
    put,
    path = "/api/v1/teams/{name}",
    tag = "access",
    security(("bearer" = ["weir:administer"])),
    params(NamePath),
    request_body = TeamDefinition,
    responses(
        (status = 200, description = "The team.", body = Team),
        (status = 409, description = "It would leave no administrator."),
    ),
)]
pub async fn put_team(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<NamePath>,
    Body(team): Body<TeamDefinition>,
) -> Answer<Team> {
    Ok(Json(engine.accounts.put_team(&caller, &path.name, team).await?))
}

/// Delete a team.
#[utoipa::path(
    delete,
    path = "/api/v1/teams/{name}",
    tag = "access",
    security(("bearer" = ["weir:administer"])),
    params(NamePath),
    responses(
        (status = 204, description = "It is gone."),
        (status = 409, description = "It would leave no administrator."),
    ),
)]
pub async fn delete_team(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<NamePath>,
) -> Result<HttpResponse, Refusal> {
    engine.accounts.delete_team(&caller, &path.name).await?;
    Ok(HttpResponse::NoContent().finish())
}
