//! Writing the records of a file.

use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::producing::{
    MAX_PRODUCED_BYTES, PartQuery, Produced, RecordFileQuery, Restoration, RestorationRequest,
};

use super::paths::{RestorationPath, TopicPath};
use super::{Actor, Answer};
use crate::http::extract::{Body, Query, RawBytes, Upload};

/// Write the records of a JSON Lines or CSV file.
///
/// It takes up to 50,000 records and 24 MiB. If a line is bad, the problem names it, and nothing is written.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/record-files",
    tag = "records",
    security(("bearer" = ["record:produce"])),
    params(TopicPath, RecordFileQuery),
    request_body(content = inline(RawBytes), content_type = "application/octet-stream"),
    responses(
        (status = 200, description = "What became of each record. Some may have an error.", body = Produced),
        (status = 409, description = "The cluster is read-only, or the topic is Kafka's own."),
        (status = 422, description = "Kafka refused them all."),
        (status = 429, description = "Too many requests to produce are under way."),
    ),
)]
pub async fn produce_file(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<TopicPath>,
    Query(query): Query<RecordFileQuery>,
    Upload(file): Upload<MAX_PRODUCED_BYTES>,
) -> Answer<Produced> {
    Ok(Json(engine.records.produce_file(&caller, &path.cluster, &path.topic, query, file).await?))
}

/// Start to restore a file, or go on with it.
///
/// It writes nothing. The answer says after how many records the next part starts.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/restorations",
    tag = "records",
    security(("bearer" = ["record:produce"])),
    params(TopicPath),
    request_body = RestorationRequest,
    responses(
        (status = 200, description = "How far it has come, and how records are placed.", body = Restoration),
        (status = 409, description = "The cluster is read-only, or the topic is Kafka's own."),
    ),
)]
pub async fn start_restoration(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<TopicPath>,
    body: Body<RestorationRequest>,
) -> Answer<Restoration> {
    Ok(Json(engine.moving.start_restoration(&caller, &path.cluster, path.topic.clone(), body.0).await?))
}

/// Write the next part of a file that is being restored.
///
/// It takes up to 24 MiB of whole lines. After any failure, send the same part again: no record is written twice.
/// A part may be sent while the one before it is being written, and then waits for that.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/restorations/{id}/parts",
    tag = "records",
    security(("bearer" = ["record:produce"])),
    params(TopicPath, RestorationPath, PartQuery),
    request_body(content = inline(RawBytes), content_type = "application/octet-stream"),
    responses(
        (status = 200, description = "The whole part is written.", body = Restoration),
        (status = 409, description = "It is not the next part, or the cluster is read-only."),
        (status = 422, description = "Kafka refused a record."),
        (status = 429, description = "Too many restores are under way."),
    ),
)]
pub async fn restore_part(
    engine: Data<Engine>,
    caller: Actor,
    (path, restoration): (Path<TopicPath>, Path<RestorationPath>),
    query: Query<PartQuery>,
    Upload(lines): Upload<MAX_PRODUCED_BYTES>,
) -> Answer<Restoration> {
    let address = (path.cluster.as_str(), path.topic.as_str(), restoration.id.as_str());
    Ok(Json(engine.moving.restore_part(&caller, address, query.after.unwrap_or(0).max(0), lines).await?))
}
