use actix_web::HttpResponse;
use actix_web::http::header::{ContentDisposition, ContentType};
use actix_web::web::{Data, Json, Path};
use serde::Deserialize;
use utoipa::IntoParams;
use weir_engine::Engine;
use weir_model::Page;
use weir_model::records::{BrowseQuery, Record, RecordPage, RecordPart};

use super::paths::{OffsetPath, TopicPath};
use super::{Answer, Caller};
use crate::http::extract::{Query, RawBytes};
use crate::http::problem::Refusal;

/// Browse a topic's committed records.
///
/// In order within a partition, and by timestamp across partitions. The first page fixes the end offsets, so
/// paging gives every record once and ends. Keys and values are cut to 4 KiB, and marked when they are.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/records",
    tag = "records",
    security(("bearer" = ["record:read"])),
    params(TopicPath, BrowseQuery),
    responses(
        (status = 200, description = "A page of records.", body = RecordPage),
        (status = 422, description = "A selector was given, and Kafka has none."),
        (status = 429, description = "Too many reads of records are under way."),
    ),
)]
pub async fn list_records(
    engine: Data<Engine>,
    caller: Caller,
    path: Path<TopicPath>,
    query: Query<BrowseQuery>,
) -> Answer<Page<Record>> {
    Ok(Json(engine.browse(&caller, &path.cluster, &path.topic, query.0).await?))
}

/// Read one record, with its key and value whole up to 16 MiB.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}",
    tag = "records",
    security(("bearer" = ["record:read"])),
    params(TopicPath, OffsetPath),
    responses(
        (status = 200, description = "The record.", body = Record),
        (
            status = 422,
            description = "Its batch is corrupt, too large, or in a format from before Kafka 0.11.",
        ),
        (status = 429, description = "Too many reads of records are under way."),
    ),
)]
pub async fn find_record(
    engine: Data<Engine>,
    caller: Caller,
    topic: Path<TopicPath>,
    at: Path<OffsetPath>,
) -> Answer<Record> {
    Ok(Json(engine.find_record(&caller, at.on(topic.into_inner())).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct PartPath {
    /// Which part of the record.
    #[param(inline)]
    part: RecordPart,
}

/// Download a record's key or value, byte for byte.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}/{part}",
    tag = "records",
    security(("bearer" = ["record:read"])),
    params(TopicPath, OffsetPath, PartPath),
    responses(
        (
            status = 200,
            description = "The bytes.",
            body = inline(RawBytes),
            content_type = "application/octet-stream",
        ),
        (
            status = 422,
            description = "Its batch is corrupt, too large, or in a format from before Kafka 0.11.",
        ),
        (status = 429, description = "Too many reads of records are under way."),
    ),
)]
pub async fn download_record(
    engine: Data<Engine>,
    caller: Caller,
    topic: Path<TopicPath>,
    at: Path<OffsetPath>,
    path: Path<PartPath>,
) -> Result<HttpResponse, Refusal> {
    let address = at.on(topic.into_inner());
    let file_name =
        format!("{}-{}-{}-{}.bin", address.topic, address.partition, address.offset, path.part.as_str());
    let bytes = engine.download_record(&caller, address, path.part).await?;
    Ok(HttpResponse::Ok()
        .content_type(ContentType::octet_stream())
        .insert_header(ContentDisposition::attachment(file_name))
        .body(bytes))
}
