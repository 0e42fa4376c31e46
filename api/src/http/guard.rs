//! Runs before every operation: it authenticates the caller, checks their permission, and logs the request.

use std::rc::Rc;
use std::time::Instant;

use actix_web::body::BoxBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::{Method, header};
use actix_web::middleware::Next;
use actix_web::web::Data;
use actix_web::{HttpMessage, HttpRequest};
use utoipa::openapi::OpenApi;
use utoipa::openapi::path::{Operation, ParameterIn};
use weir_engine::{Credential, Engine, Error, Precondition};
use weir_model::access::{CSRF_HEADER, Permission};

use super::problem::Refusal;
use super::{is_read, openapi};

pub const SESSION_COOKIE: &str = "weir_session";

/// What an operation's annotation says about it.
#[derive(Clone)]
pub struct Declared {
    pub id: String,
    pub path: String,
    pub method: Method,
    /// None only for an operation that declares itself public.
    permission: Option<Permission>,
    query_names: Vec<String>,
}

impl Declared {
    /// Fails if an operation does not say who may call it, so Weir can't start with one.
    pub fn all_in(document: &OpenApi) -> Result<Vec<Self>, String> {
        let mut declared = Vec::new();
        for (path, mut item) in document.paths.paths.clone() {
            for (method, operation) in openapi::operations(&mut item) {
                let in_query = openapi::parameters(operation)
                    .filter(|parameter| parameter.parameter_in == ParameterIn::Query);
                declared.push(Self {
                    query_names: in_query.map(|parameter| parameter.name.clone()).collect(),
                    id: operation.operation_id.clone().unwrap_or_default(),
                    permission: permission(operation).map_err(|cause| format!("{method} {path} {cause}"))?,
                    path: path.clone(),
                    method,
                });
            }
        }
        Ok(declared)
    }
}

/// Reads `security(("bearer" = ["record:read"]))`, or `security(())` for a public operation.
pub(super) fn permission(operation: &Operation) -> Result<Option<Permission>, &'static str> {
    let requirement = operation.security.iter().flatten().next().ok_or("declares no permission")?;
    let requirement = serde_json::to_value(requirement).unwrap_or_default();
    if requirement.as_object().is_some_and(serde_json::Map::is_empty) {
        return Ok(None);
    }
    let named = requirement[openapi::BEARER][0].as_str();
    named.and_then(Permission::parse).map(Some).ok_or("declares a permission that does not exist")
}

/// An `Authorization` header of any other form than a bearer token's counts as an empty token.
pub fn credential(request: &HttpRequest) -> Option<Credential> {
    let token = request.headers().get(header::AUTHORIZATION).map(|authorization| {
        let scheme_and_token = authorization.to_str().unwrap_or_default().split_once(' ');
        let token = scheme_and_token.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        token.map(|(_, token)| token.trim().to_owned()).unwrap_or_default()
    });
    let cookie = request.cookie(SESSION_COOKIE).map(|cookie| cookie.value().to_owned());
    request.app_data::<Data<Engine>>()?.accounts.credential_among(token, cookie)
}

pub async fn check(
    declared: Rc<Declared>,
    mut request: ServiceRequest,
    next: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    let started = Instant::now();
    let engine = request.extract::<Data<Engine>>().await?;
    let response = match admit(&declared, request.request(), &engine).await {
        Ok(()) => next.call(request).await?,
        Err(error) => request.error_response(Refusal::from(error)),
    };
    let operation = &declared.id;
    let status = response.status();
    let took = started.elapsed();
    engine.metrics.observe_request(operation, status.as_str(), took);
    tracing::debug!(operation, status = status.as_u16(), duration_ms = took.as_millis() as u64, "request");
    Ok(response)
}

async fn admit(declared: &Declared, request: &HttpRequest, engine: &Engine) -> Result<(), Error> {
    if let Some(permission) = declared.permission {
        let caller = engine.authenticate(credential(request).as_ref()).await?;
        if !is_read(request.method()) {
            caller.check_csrf(csrf_token(request))?;
        }
        let path = request.match_info();
        let mut caller = caller.admitted(permission, path.get("cluster"), path.get("topic"))?;
        caller.precondition =
            precondition(request).filter(|_| openapi::is_versioned(&declared.method, &declared.id));
        request.extensions_mut().insert(caller.scope.clone());
        request.extensions_mut().insert(caller);
    }
    // Monitors add parameters of their own to a health check, and identity providers to their answer.
    if !declared.path.starts_with("/api/") || declared.path.ends_with("/oidc/callback") {
        return Ok(());
    }
    let mut names = form_urlencoded::parse(request.query_string().as_bytes()).map(|(name, _)| name);
    match names.find(|name| !declared.query_names.iter().any(|known| known == name)) {
        None => Ok(()),
        Some(name) if declared.query_names.is_empty() => {
            Err(Error::invalid(format!("{name:.60}: this operation takes no parameters.")))
        }
        Some(name) => Err(Error::invalid(format!(
            "{name:.60}: no such parameter. This operation takes {}.",
            declared.query_names.join(", ")
        ))),
    }
}

/// A version counts with or without its quotes, and after a proxy has marked it as weak.
fn precondition(request: &HttpRequest) -> Option<Precondition> {
    let value = |name| Some(request.headers().get(name)?.to_str().unwrap_or_default().trim());
    match (value(header::IF_MATCH), value(header::IF_NONE_MATCH)) {
        (Some("*"), _) => Some(Precondition::Present),
        (Some(version), _) => {
            Some(Precondition::Version(version.trim_start_matches("W/").trim_matches('"').to_owned()))
        }
        (None, absent) => (absent == Some("*")).then_some(Precondition::Absent),
    }
}

pub fn csrf_token(request: &HttpRequest) -> Option<&str> {
    request.headers().get(CSRF_HEADER)?.to_str().ok()
}

#[cfg(test)]
mod tests {
    use utoipa::openapi::path::{HttpMethod, PathItem};
    use utoipa::openapi::security::SecurityRequirement;

    use super::*;

    #[test]
    fn only_these_operations_are_public() {
        let declared = Declared::all_in(&openapi::document()).unwrap();
        let public: Vec<_> = declared
            .iter()
            .filter(|operation| operation.permission.is_none())
            .map(|operation| &operation.path)
            .collect();
        let auth = ["oidc/callback", "oidc/start", "session", "setup", "sign-in", "sign-out"]
            .map(|name| format!("/api/v1/auth/{name}"));
        let others = ["/api/v1/openapi.json", "/healthz", "/readyz"].map(String::from);
        assert_eq!(public, auth.iter().chain(&others).collect::<Vec<_>>());
    }

    #[test]
    fn an_operation_without_a_real_permission_is_refused() {
        for security in
            [None, Some(vec![]), Some(vec![SecurityRequirement::new(openapi::BEARER, ["record:raed"])])]
        {
            let mut document = OpenApi::default();
            let mut operation = Operation::new();
            operation.security = security;
            document.paths.paths.insert("/new".into(), PathItem::new(HttpMethod::Get, operation));
            assert!(Declared::all_in(&document).err().unwrap().starts_with("GET /new declares"));
        }
    }
}
