//! The browser app, from the files of weir-assets.

use actix_web::http::header::{self, AcceptEncoding, ContentType, Encoding};
use actix_web::web::{Data, Path};
use actix_web::{HttpMessage, HttpRequest, HttpResponse};
use weir_assets::Assets;
use weir_engine::Error;

use super::problem::Refusal;
use super::{Site, is_read, no_route};

/// Every path that is not the API's belongs to the app's own router.
pub async fn page(request: HttpRequest, site: Data<Site>) -> Result<HttpResponse, Refusal> {
    if !is_read(request.method()) {
        return Err(no_route(&request));
    }
    html(weir_assets::PAGE, &site)
}

/// Fills in where a page's links start from, and where the app's files are.
pub(super) fn html(template: &str, site: &Site) -> Result<HttpResponse, Refusal> {
    let folder = format!("assets/{}", Assets::current().map_err(Error::internal)?.hash());
    let page = template.replace("%BASE%", &site.base_path).replace("%ASSETS%", &folder);
    Ok(HttpResponse::Ok().content_type(ContentType::html()).body(page))
}

/// The path holds a hash of the content, so a browser may keep a file for good.
pub async fn file(request: HttpRequest, path: Path<(String, String)>) -> Result<HttpResponse, Refusal> {
    let (hash, name) = &*path;
    let assets = Assets::current().map_err(Error::internal)?;
    let is_current = *hash == assets.hash();
    let file = assets.take(name).filter(|_| is_current).ok_or_else(|| no_route(&request))?;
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
    Ok(match file.gzip.filter(|_| chosen == Some(Encoding::gzip())) {
        Some(packed) => response.insert_header((header::CONTENT_ENCODING, "gzip")).body(packed),
        None => response.body(file.plain),
    })
}
