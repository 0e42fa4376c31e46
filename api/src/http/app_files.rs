//! The browser app, which build.rs embeds.

use actix_web::http::header::{self, AcceptEncoding, ContentType, Encoding};
use actix_web::web::{Data, Path};
use actix_web::{HttpMessage, HttpRequest, HttpResponse};

use super::problem::Refusal;
use super::{Site, is_read, no_route};

struct File {
    name: &'static str,
    plain: &'static [u8],
    gzip: &'static [u8],
}

include!(concat!(env!("OUT_DIR"), "/app_files.rs"));

/// Every path that is not the API's belongs to the app's own router.
pub async fn page(request: HttpRequest, site: Data<Site>) -> Result<HttpResponse, Refusal> {
    if !is_read(request.method()) {
        return Err(no_route(&request));
    }
    Ok(html(include_str!("../../../frontend/index.html"), &site))
}

/// Fills in where a page's links start from, and where the app's files are.
pub(super) fn html(template: &str, site: &Site) -> HttpResponse {
    let page = template.replace("%BASE%", &site.base_path).replace("%ASSETS%", &format!("assets/{HASH}"));
    HttpResponse::Ok().content_type(ContentType::html()).body(page)
}

/// The path holds a hash of the content, so a browser may keep a file for good.
pub async fn file(request: HttpRequest, path: Path<(String, String)>) -> Result<HttpResponse, Refusal> {
    let (hash, name) = &*path;
    let file =
        FILES.iter().find(|file| file.name == name && hash == HASH).ok_or_else(|| no_route(&request))?;
    let mut response = HttpResponse::Ok();
    response
        .content_type(match name.rsplit('.').next() {
            Some("wasm") => "application/wasm",
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "application/octet-stream",
        })
        .insert_header((header::CACHE_CONTROL, "public, max-age=31536000, immutable"))
        .insert_header((header::VARY, "Accept-Encoding"));
    let offered = [Encoding::gzip(), Encoding::identity()];
    let chosen =
        request.get_header::<AcceptEncoding>().and_then(|accepted| accepted.negotiate(offered.iter()));
    Ok(if chosen == Some(Encoding::gzip()) {
        response.insert_header((header::CONTENT_ENCODING, "gzip")).body(file.gzip)
    } else {
        response.body(file.plain)
    })
}
