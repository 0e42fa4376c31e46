use actix_web::HttpResponse;
use actix_web::web::{Data, Json, Path};
use serde::Deserialize;
use utoipa::IntoParams;
use weir_engine::{Engine, RecordRequest};
use weir_model::decoding::Presentation;
use weir_model::producing::{MAX_PRODUCED_BYTES, Produced, Production, RecordTemplate, TemplateQuery};
use weir_model::records::{BrowseQuery, Record, RecordPart, Suspects};
use weir_model::republishing::{DeadLetterQuery, DeadLetters};
use weir_model::search::{Criteria, Extent, RecordPage};

use super::paths::{OffsetPath, TopicPath};
use super::{Actor, Answer, Scoped};
use crate::http::extract::{Body, Query, RawBytes};
use crate::http::held;
use crate::http::problem::Refusal;

/// Browse or search a topic's records.
///
/// In order within a partition, and by timestamp across partitions. The first page fixes the end offsets, so
/// paging gives every record once and ends. Keys and values are cut to 4 KiB, and marked when they are.
///
/// A search gives matches as they are found, in order only within a partition. At its limit of time it answers
/// with what it has, and a cursor.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/records",
    tag = "records",
    security(("bearer" = ["record:read"])),
    params(TopicPath, BrowseQuery, Criteria, Extent, Presentation),
    responses(
        (status = 200, description = "A page of records.", body = RecordPage),
        (status = 422, description = "A selector was given, and Kafka has none."),
        (status = 429, description = "Too many reads of records are under way."),
    ),
)]
pub async fn list_records(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<TopicPath>,
    queries: RecordQueries,
) -> Answer<RecordPage> {
    Ok(Json(engine.records.browse(&caller, record_request(path, queries)).await?))
}

pub(super) type RecordQueries = (Query<BrowseQuery>, Query<Criteria>, Query<Extent>, Query<Presentation>);

pub(super) fn record_request(path: Path<TopicPath>, queries: RecordQueries) -> RecordRequest {
    let TopicPath { cluster, topic } = path.into_inner();
    let (Query(browse), Query(criteria), Query(extent), Query(presentation)) = queries;
    RecordRequest { cluster, topic, browse, criteria, extent, presentation, is_whole: false }
}

/// Write records.
///
/// Those of one partition are written in order, in batches that the topic takes, and none after one that fails. The
/// audit has their count and offsets, and no payload. A line of an export can be sent as it is.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/records",
    tag = "records",
    security(("bearer" = ["record:produce"])),
    params(TopicPath),
    request_body = Production,
    responses(
        (status = 200, description = "What became of each. Some may have an error.", body = Produced),
        (status = 409, description = "The cluster is read-only, or the topic is Kafka's own."),
        (status = 422, description = "Kafka refused them all."),
        (status = 429, description = "Too many requests to produce are under way."),
    ),
)]
pub async fn produce_records(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<TopicPath>,
    body: Body<Production, MAX_PRODUCED_BYTES>,
) -> Answer<Produced> {
    Ok(Json(engine.records.produce(&caller, &path.cluster, &path.topic, body.0).await?))
}

/// Find the topic's schema, with JSON that fits it.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/record-template",
    tag = "records",
    security(("bearer" = ["record:produce"])),
    params(TopicPath, TemplateQuery),
    responses((status = 200, description = "The template. It is empty if the topic has no schema.", body = RecordTemplate)),
)]
pub async fn find_record_template(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<TopicPath>,
    query: Query<TemplateQuery>,
) -> Answer<RecordTemplate> {
    Ok(Json(engine.records.find_template(&caller, &path.cluster, path.topic.clone(), query.0).await?))
}

/// Count a topic's dead letters by origin and root cause.
///
/// It knows the headers of Kafka Connect, Spring Kafka and Kafka Streams. A group's `origin` and `cause` select its
/// records in a search or a republication.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/dead-letters",
    tag = "records",
    security(("bearer" = ["record:read"])),
    params(TopicPath, DeadLetterQuery),
    responses(
        (status = 200, description = "The counts.", body = DeadLetters),
        (status = 429, description = "Too many counts are under way."),
    ),
)]
pub async fn count_dead_letters(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<TopicPath>,
    query: Query<DeadLetterQuery>,
) -> Answer<DeadLetters> {
    Ok(Json(engine.moving.count_dead_letters(&caller, &path.cluster, path.topic.clone(), query.0).await?))
}

/// Read one record, with its key and value whole up to 16 MiB.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}",
    tag = "records",
    security(("bearer" = ["record:read"])),
    params(TopicPath, OffsetPath, Presentation),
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
    caller: Scoped,
    topic: Path<TopicPath>,
    at: Path<OffsetPath>,
    asked: Query<Presentation>,
) -> Result<HttpResponse, Refusal> {
    Ok(held::json(engine.records.find_record(&caller, at.on(topic.into_inner()), asked.0).await?))
}

/// Look for the record that a group is stalled on.
///
/// Give the group's commit as the offset. Up to 500 records from there on are compared with the 100 before it, as
/// the caller sees them.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/partitions/{partition}/suspects/{offset}",
    tag = "records",
    security(("bearer" = ["record:read"])),
    params(TopicPath, OffsetPath),
    responses(
        (status = 200, description = "The records that differ from their neighbours.", body = Suspects),
        (status = 429, description = "Too many reads of records are under way."),
    ),
)]
pub async fn find_suspects(
    engine: Data<Engine>,
    caller: Scoped,
    topic: Path<TopicPath>,
    at: Path<OffsetPath>,
) -> Answer<Suspects> {
    Ok(Json(engine.records.find_suspects(&caller, at.on(topic.into_inner())).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct PartPath {
    /// Which part of the record.
    #[param(inline)]
    pub part: RecordPart,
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
    caller: Scoped,
    topic: Path<TopicPath>,
    at: Path<OffsetPath>,
    path: Path<PartPath>,
) -> Result<HttpResponse, Refusal> {
    let address = at.on(topic.into_inner());
    let file_name =
        format!("{}-{}-{}-{}.bin", address.topic, address.partition, address.offset, path.part.as_str());
    Ok(held::download(engine.records.download_record(&caller, address, path.part).await?, file_name))
}
