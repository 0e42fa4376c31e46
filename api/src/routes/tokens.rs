use actix_web::HttpResponse;
use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::access::{Token, TokenInput, TokenPage};
use weir_model::{ListQuery, Page};

use super::paths::IdPath;
use super::{Actor, Answer, created};
use crate::http::extract::{Body, Query};
use crate::http::problem::Refusal;

/// List the caller's API tokens, or for an administrator everyone's.
///
/// Sorts by `name`, `owner` or `expires_at`.
#[utoipa::path(
    get,
    path = "/api/v1/tokens",
    tag = "access",
    security(("bearer" = ["account:manage"])),
    params(ListQuery),
    responses((status = 200, description = "A page of tokens, without their secrets.", body = TokenPage)),
)]
pub async fn list_tokens(
    engine: Data<Engine>,
    caller: Actor,
    query: Query<ListQuery>,
) -> Answer<Page<Token>> {
    Ok(Json(engine.accounts.list_tokens(&caller, &query).await?))
}

/// Create an API token.
#[utoipa::path(
    post,
    path = "/api/v1/tokens",
    tag = "access",
    security(("bearer" = ["account:manage"])),
    request_body = TokenInput,
    responses(
        (status = 201, description = "The token. Its secret is never shown again.", body = Token),
        (status = 409, description = "The owner has too many."),
    ),
)]
pub async fn create_token(
    engine: Data<Engine>,
    caller: Actor,
    Body(new): Body<TokenInput>,
) -> Result<HttpResponse, Refusal> {
    Ok(created(engine.accounts.create_token(&caller, new).await?))
}

/// Revoke an API token.
///
/// It stops working at once, on every instance.
#[utoipa::path(
    delete,
    path = "/api/v1/tokens/{id}",
    tag = "access",
    security(("bearer" = ["account:manage"])),
    params(IdPath),
    responses((status = 204, description = "It is gone.")),
)]
pub async fn revoke_token(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<IdPath>,
) -> Result<HttpResponse, Refusal> {
    engine.accounts.revoke_token(&caller, &path.id).await?;
    Ok(HttpResponse::NoContent().finish())
}
