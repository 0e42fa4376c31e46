//! What load balancers, Prometheus and client generators ask for.

use actix_web::HttpResponse;
use actix_web::http::header::ContentType;
use actix_web::web::Data;
use weir_engine::Engine;

use super::Scoped;
use crate::http::Site;
use crate::http::problem::Refusal;

/// Check that Weir runs.
#[utoipa::path(
    get,
    path = "/healthz",
    tag = "operations",
    security(()),
    responses((status = 200, description = "It does.", body = String, example = "ok")),
)]
pub async fn check_health() -> &'static str {
    "ok\n"
}

/// Check that Weir can serve.
///
/// That depends on its database, and not on Kafka.
#[utoipa::path(
    get,
    path = "/readyz",
    tag = "operations",
    security(()),
    responses(
        (status = 200, description = "It can.", body = String, example = "ok"),
        (status = 503, description = "The database does not answer."),
    ),
)]
pub async fn check_ready(engine: Data<Engine>) -> Result<&'static str, Refusal> {
    engine.check_ready().await?;
    Ok("ok\n")
}

/// Read metrics: Kafka's under kafka_exporter's names, from the sample, and Weir's own.
#[utoipa::path(
    get,
    path = "/metrics",
    tag = "operations",
    security(("bearer" = ["metrics:read"])),
    responses(
        (
            status = 200,
            description = "Prometheus' text format.",
            body = String,
            example = "weir_sampling_passes_total{cluster=\"default\",outcome=\"completed\"} 42",
        ),
    ),
)]
pub async fn read_metrics(engine: Data<Engine>, caller: Scoped) -> Result<HttpResponse, Refusal> {
    Ok(HttpResponse::Ok()
        .content_type("text/plain; version=0.0.4; charset=utf-8")
        .body(engine.metrics.metrics_text(&caller).await?))
}

/// Read this document.
#[utoipa::path(
    get,
    path = "/api/v1/openapi.json",
    tag = "operations",
    security(()),
    responses((status = 200, description = "OpenAPI 3.1.", body = Object, content_type = "application/json")),
)]
pub async fn read_openapi(site: Data<Site>) -> HttpResponse {
    HttpResponse::Ok().content_type(ContentType::json()).body(site.openapi_json.clone())
}
