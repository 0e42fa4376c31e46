use actix_web::web::{Data, Json, Path};
use actix_web::{HttpRequest, HttpResponse};
use weir_engine::Engine;
use weir_model::access::{PasswordChange, User, UserInput, UserPage, UserUpdate};
use weir_model::{ListQuery, Page};

use super::paths::NamePath;
use super::{Actor, Answer, created};
use crate::http::Site;
use crate::http::extract::{Body, Query};
use crate::http::problem::Refusal;

/// List users.
#[utoipa::path(
    get,
    path = "/api/v1/users",
    tag = "access",
    security(("bearer" = ["weir:administer"])),
    params(ListQuery),
    responses((status = 200, description = "A page of users.", body = UserPage)),
)]
pub async fn list_users(engine: Data<Engine>, query: Query<ListQuery>) -> Answer<Page<User>> {
    Ok(Json(engine.accounts.list_users(&query).await?))
}

/// Create a local user.
#[utoipa::path(
    post,
    path = "/api/v1/users",
    tag = "access",
    security(("bearer" = ["weir:administer"])),
    request_body = UserInput,
    responses(
        (status = 201, description = "The user.", body = User),
        (status = 409, description = "The name is taken."),
        (status = 429, description = "Too many passwords are being hashed."),
    ),
)]
pub async fn create_user(
    engine: Data<Engine>,
    caller: Actor,
    Body(new): Body<UserInput>,
) -> Result<HttpResponse, Refusal> {
    Ok(created(engine.accounts.create_user(&caller, new).await?))
}

/// Set a user's password, or disable or enable them.
#[utoipa::path(
    patch,
    path = "/api/v1/users/{name}",
    tag = "access",
    security(("bearer" = ["weir:administer"])),
    params(NamePath),
    request_body = UserUpdate,
    responses(
        (status = 200, description = "The user.", body = User),
        (status = 409, description = "It would leave no administrator."),
        (status = 429, description = "Too many passwords are being hashed."),
    ),
)]
pub async fn update_user(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<NamePath>,
    Body(update): Body<UserUpdate>,
) -> Answer<User> {
    Ok(Json(engine.accounts.update_user(&caller, &path.name, update).await?))
}

/// Delete a user, with their sessions and tokens.
///
/// One who signs in through the identity provider comes back at their next sign-in. Disable them instead.
#[utoipa::path(
    delete,
    path = "/api/v1/users/{name}",
    tag = "access",
    security(("bearer" = ["weir:administer"])),
    params(NamePath),
    responses(
        (status = 204, description = "They are gone."),
        (status = 409, description = "They are the first or the last administrator."),
    ),
)]
pub async fn delete_user(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<NamePath>,
) -> Result<HttpResponse, Refusal> {
    engine.accounts.delete_user(&caller, &path.name).await?;
    Ok(HttpResponse::NoContent().finish())
}

/// Change the caller's own password.
///
/// Their other sessions end.
#[utoipa::path(
    post,
    path = "/api/v1/account/password",
    tag = "access",
    security(("bearer" = ["account:manage"])),
    request_body = PasswordChange,
    responses(
        (status = 204, description = "It has changed."),
        (status = 429, description = "There have been too many attempts."),
    ),
)]
pub async fn change_password(
    engine: Data<Engine>,
    caller: Actor,
    request: HttpRequest,
    site: Data<Site>,
    Body(change): Body<PasswordChange>,
) -> Result<HttpResponse, Refusal> {
    engine.accounts.change_password(&caller, change, site.sender(&request)).await?;
    Ok(HttpResponse::NoContent().finish())
}
