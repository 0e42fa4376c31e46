use actix_web::HttpResponse;
use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::changes::{Apply, Change, ChangeFilter, ChangePage, NoFields, Review};
use weir_model::{ListQuery, Page};

use super::paths::{ChangePath, ClusterPath};
use super::{Actor, Answer, created};
use crate::http::extract::{Body, Query};
use crate::http::problem::Refusal;

/// List changes, newest first.
///
/// Searches their summaries. The items leave `preview` and `steps` empty.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/changes",
    tag = "changes",
    security(("bearer" = ["change:read"])),
    params(ClusterPath, ChangeFilter, ListQuery),
    responses((status = 200, description = "A page of changes.", body = ChangePage)),
)]
pub async fn list_changes(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ClusterPath>,
    filter: Query<ChangeFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<Change>> {
    Ok(Json(engine.changes.list_changes(&caller, &path.cluster, &filter, &query).await?))
}

/// Read one change, with its preview and steps.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/changes/{id}",
    tag = "changes",
    security(("bearer" = ["change:read"])),
    params(ChangePath),
    responses((status = 200, description = "The change.", body = Change)),
)]
pub async fn find_change(engine: Data<Engine>, caller: Actor, path: Path<ChangePath>) -> Answer<Change> {
    Ok(Json(engine.changes.find_change(&caller, &path.cluster, &path.id).await?))
}

/// Apply a change, or schedule it.
///
/// Checks Kafka again, acts, and reads the result back, waiting up to 10 s for that. A repeat acts no
/// second time, and gives the stored outcome. It also needs the permission that its preview needed.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/changes/{id}/apply",
    tag = "changes",
    security(("bearer" = ["change:read"])),
    params(ChangePath),
    request_body = Apply,
    responses(
        (status = 200, description = "It has ended. Its `state` says how.", body = Change),
        (status = 202, description = "It is held, scheduled, or still being applied.", body = Change),
        (status = 409, description = "`blocked` if it has blockers, else `stale`. Nothing was changed."),
        (status = 429, description = "Another change to the same resource is being applied."),
    ),
)]
pub async fn apply_change(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ChangePath>,
    Body(apply): Body<Apply>,
) -> Result<HttpResponse, Refusal> {
    Ok(progress(engine.changes.apply_change(&caller, &path.cluster, &path.id, apply).await?))
}

/// Cancel a change that is previewed, held, scheduled or copying records.
///
/// It also needs the permission that its preview needed. Records that have been copied stay. A job that can't stop
/// within 10 s is still `applying` in the answer.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/changes/{id}/cancel",
    tag = "changes",
    security(("bearer" = ["change:read"])),
    params(ChangePath),
    request_body = NoFields,
    responses(
        (status = 200, description = "The change, cancelled.", body = Change),
        (status = 409, description = "It is being applied, or has ended."),
    ),
)]
pub async fn cancel_change(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ChangePath>,
    _: Body<NoFields>,
) -> Answer<Change> {
    Ok(Json(engine.changes.cancel_change(&caller, &path.cluster, &path.id).await?))
}

/// Preview the same change again, as things stand now.
///
/// It also needs the permission that the first preview needed.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/changes/{id}/previews",
    tag = "changes",
    security(("bearer" = ["change:read"])),
    params(ChangePath),
    request_body = NoFields,
    responses((status = 201, description = "A new change, previewed.", body = Change)),
)]
pub async fn preview_again(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ChangePath>,
    _: Body<NoFields>,
) -> Result<HttpResponse, Refusal> {
    Ok(created(engine.changes.preview_again(&caller, &path.cluster, &path.id).await?))
}

/// Preview the way back from a change of offsets, settings or ACLs.
///
/// Its notices say what can no longer be restored. It also needs the permission of the new change's kind.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/changes/{id}/undos",
    tag = "changes",
    security(("bearer" = ["change:read"])),
    params(ChangePath),
    request_body = NoFields,
    responses(
        (status = 201, description = "A new change, previewed.", body = Change),
        (status = 409, description = "It has changed nothing."),
        (status = 422, description = "A change of this kind can't be undone."),
    ),
)]
pub async fn preview_undo(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ChangePath>,
    _: Body<NoFields>,
) -> Result<HttpResponse, Refusal> {
    Ok(created(engine.changes.preview_undo(&caller, &path.cluster, &path.id).await?))
}

/// List the changes that wait for an approval, in every cluster, newest first.
///
/// The caller can approve those whose `approval_refusal` is null.
#[utoipa::path(
    get,
    path = "/api/v1/approvals",
    tag = "changes",
    security(("bearer" = ["change:read"])),
    params(ListQuery),
    responses((status = 200, description = "A page of held changes.", body = ChangePage)),
)]
pub async fn list_approvals(
    engine: Data<Engine>,
    caller: Actor,
    query: Query<ListQuery>,
) -> Answer<Page<Change>> {
    Ok(Json(engine.changes.list_approvals(&caller, &query).await?))
}

/// Approve another person's held change.
///
/// It then runs as its apply asked, after its state and both people's permissions are checked again.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/changes/{id}/approve",
    tag = "changes",
    security(("bearer" = ["change:approve"])),
    params(ChangePath),
    request_body = Review,
    responses(
        (status = 200, description = "It has ended. Its `state` says how.", body = Change),
        (status = 202, description = "It is scheduled, or still being applied.", body = Change),
        (status = 409, description = "It is `blocked`, `stale`, or not held. Nothing was changed."),
        (status = 429, description = "Another change to the same resource is being applied."),
    ),
)]
pub async fn approve_change(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ChangePath>,
    Body(review): Body<Review>,
) -> Result<HttpResponse, Refusal> {
    Ok(progress(engine.changes.approve_change(&caller, &path.cluster, &path.id, review).await?))
}

/// Reject another person's held change.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/changes/{id}/reject",
    tag = "changes",
    security(("bearer" = ["change:approve"])),
    params(ChangePath),
    request_body = Review,
    responses(
        (status = 200, description = "The change, rejected.", body = Change),
        (status = 409, description = "It is not held."),
    ),
)]
pub async fn reject_change(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ChangePath>,
    Body(review): Body<Review>,
) -> Answer<Change> {
    Ok(Json(engine.changes.reject_change(&caller, &path.cluster, &path.id, review).await?))
}

fn progress(change: Change) -> HttpResponse {
    if change.state.is_known_and(weir_model::changes::ChangeState::has_ended) {
        HttpResponse::Ok()
    } else {
        HttpResponse::Accepted()
    }
    .json(change)
}
