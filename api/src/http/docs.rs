//! The API's reference page: Swagger UI, from files inside the binary.

use std::sync::Arc;

use actix_web::web::{Data, Path};
use actix_web::{HttpRequest, HttpResponse};
use utoipa_swagger_ui::Config;

use super::problem::Refusal;
use super::{Site, app_files, no_route};

pub async fn page(site: Data<Site>) -> Result<HttpResponse, Refusal> {
    app_files::html(include_str!("docs.html"), &site)
}

pub async fn file(
    request: HttpRequest,
    name: Path<String>,
    site: Data<Site>,
) -> Result<HttpResponse, Refusal> {
    // The base layout has no badge that sends the document to an outside validator.
    let config = Config::new([format!("{}/api/v1/openapi.json", site.base_path)])
        .use_base_layout()
        .validator_url("none");
    let is_needed = [
        "swagger-ui.css",
        "swagger-ui-bundle.js",
        "swagger-ui-standalone-preset.js",
        "swagger-initializer.js",
    ]
    .contains(&name.as_str());
    let file = is_needed.then(|| utoipa_swagger_ui::serve(&name, Arc::new(config)).ok()).flatten().flatten();
    let file = file.ok_or_else(|| no_route(&request))?;
    Ok(HttpResponse::Ok()
        .content_type(format!("{}; charset=utf-8", file.content_type))
        .body(file.bytes.into_owned()))
}
