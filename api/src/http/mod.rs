//! What every route shares: how it is mounted, guarded, given its input and documented.

mod app_files;
mod docs;
pub mod extract;
mod guard;
pub mod held;
pub mod openapi;
mod origin;
pub mod problem;
pub mod tls;

use crate::config::Serving;
use ipnet::IpNet;
use std::error::Error;

use actix_web::guard::fn_guard;
use actix_web::http::{Method, StatusCode, header};
use actix_web::middleware::{DefaultHeaders, from_fn};
use actix_web::web::{self, Bytes, Data, ServiceConfig};
use actix_web::{HttpRequest, HttpResponse, Resource, Route};
pub use guard::{SESSION_COOKIE, credential, csrf_token};
use tokio::sync::watch;
use utoipa::openapi::Server;
use weir_engine::Engine;

use self::guard::Declared;
use self::problem::Refusal;
use crate::routes;

const CLUSTER_PATH: &str = "/api/v1/clusters/{cluster}";
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src \
                                       'self'; img-src 'self' data:; connect-src 'self'; base-uri 'self'; \
                                       form-action 'self'; frame-ancestors 'none'";

/// What is fixed once the server has started.
pub struct Site {
    /// Empty, or starting with a slash and not ending in one.
    pub base_path: String,
    pub openapi_json: Bytes,
    /// Turns true at shutdown, which ends the streams that would otherwise hold it up.
    pub stopping: watch::Receiver<bool>,
    public_url: Option<String>,
    trusted_proxies: Vec<IpNet>,
    operations: Vec<Declared>,
}

impl Site {
    pub fn new(serving: &Serving, stopping: watch::Receiver<bool>) -> Result<Self, Box<dyn Error>> {
        let base_path = serving.base_path.clone();
        let mut document = openapi::document();
        document.servers = Some(vec![Server::new(if base_path.is_empty() { "/" } else { &base_path })]);
        Ok(Self {
            operations: Declared::all_in(&document)?,
            openapi_json: document.to_json()?.into(),
            base_path,
            stopping,
            public_url: serving.public_url.clone(),
            trusted_proxies: serving.trusted_proxies.clone(),
        })
    }
}

pub fn default_headers() -> DefaultHeaders {
    DefaultHeaders::new()
        .add((header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY))
        .add((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .add((header::REFERRER_POLICY, "no-referrer"))
        .add((header::CACHE_CONTROL, "no-store"))
}

/// Routes are mounted from the OpenAPI document, so a path, its parameters and its permission are
/// each written once, and what is documented is what is enforced.
pub fn mount(app: &mut ServiceConfig, site: &Site) {
    // The router tries patterns one by one, so most routes share one for their common beginning.
    let mut in_cluster = web::scope(CLUSTER_PATH).default_service(web::to(refuse_path));
    let mut scope = web::scope(&site.base_path).app_data(extract::path_config());
    for on_path in site.operations.chunk_by(|a, b| a.path == b.path) {
        match on_path[0].path.strip_prefix(CLUSTER_PATH) {
            Some(rest) => in_cluster = in_cluster.service(resource(rest, on_path)),
            None => scope = scope.service(resource(&on_path[0].path, on_path)),
        }
    }
    let scope = scope
        .service(in_cluster)
        .route("/api/docs", accepting(&Method::GET).to(docs::page))
        .route("/api/docs/", accepting(&Method::GET).to(docs::page))
        .route("/api/docs/{file}", accepting(&Method::GET).to(docs::file))
        .route("/api/{rest:.*}", web::to(refuse_path))
        .route("/assets/{hash}/{file}", accepting(&Method::GET).to(app_files::file))
        .default_service(web::to(app_files::page));
    app.service(scope)
        .default_service(web::to(async |request: HttpRequest| Err::<HttpResponse, _>(no_route(&request))));
}

fn resource(path: &str, operations: &[Declared]) -> Resource {
    let allowed = Vec::from_iter(operations.iter().map(|operation| operation.method.as_str())).join(", ");
    let wrong_method = move |request, engine| refuse_method(request, engine, allowed.clone());
    let bare = web::resource(path).default_service(web::to(wrong_method));
    operations.iter().fold(bare, |resource, operation| {
        let declared = std::rc::Rc::new(operation.clone());
        let route = routes::handled(&operation.id, accepting(&operation.method));
        resource
            .route(route.wrap(from_fn(move |request, next| guard::check(declared.clone(), request, next))))
    })
}

/// Monitors often ask with HEAD.
fn accepting(method: &Method) -> Route {
    let wanted = method.clone();
    web::route().guard(fn_guard(move |request| {
        request.head().method == wanted || (is_read(&wanted) && is_read(&request.head().method))
    }))
}

async fn refuse_method(
    request: HttpRequest,
    engine: Data<Engine>,
    allowed: String,
) -> Result<HttpResponse, Refusal> {
    engine.authenticate(credential(&request).as_ref()).await?;
    let detail = format!("This path does not take {}. Use {allowed}.", request.method());
    let mut response =
        HttpResponse::from_error(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", detail));
    if let Ok(allowed) = header::HeaderValue::try_from(allowed) {
        response.headers_mut().insert(header::ALLOW, allowed);
    }
    Ok(response)
}

async fn refuse_path(request: HttpRequest, engine: Data<Engine>) -> Result<HttpResponse, Refusal> {
    engine.authenticate(credential(&request).as_ref()).await?;
    Err(no_route(&request))
}

fn no_route(request: &HttpRequest) -> Refusal {
    let base_path = request.app_data::<Data<Site>>().map_or("", |site| &site.base_path);
    let detail = format!("Weir has nothing at this path. Its routes are listed at {base_path}/api/docs.");
    Refusal::new(StatusCode::NOT_FOUND, "route_not_found", detail)
}

fn is_read(method: &Method) -> bool {
    matches!(*method, Method::GET | Method::HEAD)
}
