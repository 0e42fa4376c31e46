//! Single sign-on. A browser is sent through these two, so they answer with redirects.

use std::time::Duration;

use actix_web::cookie::SameSite;
use actix_web::http::header::LOCATION;
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse, HttpResponseBuilder};
use weir_engine::{Engine, Error};
use weir_model::access::{SignOnReturn, SignOnStart};

use crate::http::extract::Query;
use crate::http::{SESSION_COOKIE, Site};

const FLOW_COOKIE: &str = "weir_sign_on";
const FLOW_LIFETIME: Duration = Duration::from_secs(600);
const MAX_NEXT_LENGTH: usize = 2000;

/// Go to the identity provider.
#[utoipa::path(
    get,
    path = "/api/v1/auth/oidc/start",
    tag = "auth",
    security(()),
    params(SignOnStart),
    responses((status = 303, description = "To the provider, or back to the app with the cause in `#sign_in_failed=`.")),
)]
pub async fn start_sign_on(
    request: HttpRequest,
    engine: Data<Engine>,
    site: Data<Site>,
    query: Query<SignOnStart>,
) -> HttpResponse {
    let next = own_page(query.next.as_deref());
    match engine.accounts.start_sign_on(&callback(&site, &request), site.sender(&request)).await {
        Ok(sign_on) => {
            let value =
                form_urlencoded::Serializer::new(String::new()).append_pair(&sign_on.secret, next).finish();
            let mut cookie = site.cookie(&request, FLOW_COOKIE, value, FLOW_LIFETIME);
            // The way back starts on the provider's site.
            cookie.set_same_site(SameSite::Lax);
            redirect(&sign_on.url).cookie(cookie).finish()
        }
        Err(error) => failure(&site, next, &error).finish(),
    }
}

/// Come back from the identity provider.
///
/// This is the redirect URI to register there. It ignores parameters that it does not know.
#[utoipa::path(
    get,
    path = "/api/v1/auth/oidc/callback",
    tag = "auth",
    security(()),
    params(SignOnReturn),
    responses((status = 303, description = "To the app: signed in, or with the cause in `#sign_in_failed=`.")),
)]
pub async fn finish_sign_on(
    request: HttpRequest,
    engine: Data<Engine>,
    site: Data<Site>,
    answer: Query<SignOnReturn>,
) -> HttpResponse {
    // The cookie's value arrives percent-decoded.
    let flow = request.cookie(FLOW_COOKIE);
    let (secret, next) = flow.as_ref().and_then(|flow| flow.value().split_once('=')).unzip();
    let next = own_page(next);
    let mut response = match engine
        .accounts
        .finish_sign_on(&callback(&site, &request), secret, answer.0, site.sender(&request))
        .await
    {
        Ok(opened) => {
            let mut response = redirect(&format!("{}{next}", site.base_path));
            response.cookie(site.cookie(&request, SESSION_COOKIE, opened.cookie, opened.lifetime));
            response
        }
        Err(error) => failure(&site, next, &error),
    };
    response.cookie(site.cookie(&request, FLOW_COOKIE, String::new(), Duration::ZERO)).finish()
}

fn callback(site: &Site, request: &HttpRequest) -> String {
    format!("{}/api/v1/auth/oidc/callback", site.url(request))
}

/// Anything that could lead to another site, or out of the base path, becomes the front page.
fn own_page(next: Option<&str>) -> &str {
    let is_plain = |next: &str| {
        next.len() <= MAX_NEXT_LENGTH
            && next.bytes().all(|byte| byte.is_ascii_graphic() && !b"\\#".contains(&byte))
    };
    let climbs = |next: &str| {
        next.split(['/', '?']).any(|segment| segment.to_ascii_lowercase().replace("%2e", ".") == "..")
    };
    next.filter(|next| next.starts_with('/') && !next.starts_with("//") && is_plain(next) && !climbs(next))
        .unwrap_or("/")
}

fn failure(site: &Site, next: &str, error: &Error) -> HttpResponseBuilder {
    let cause =
        form_urlencoded::Serializer::new(String::new()).append_pair("sign_in_failed", &error.detail).finish();
    redirect(&format!("{}{next}#{cause}", site.base_path))
}

fn redirect(to: &str) -> HttpResponseBuilder {
    let mut response = HttpResponse::SeeOther();
    response.insert_header((LOCATION, to));
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_way_back_never_leaves_the_app() {
        for page in ["/clusters/a/groups/~..?tab=members", "/clusters/a/groups/a%252Fb"] {
            assert_eq!(own_page(Some(page)), page);
        }
        for elsewhere in [
            "https://example.org",
            "//example.org",
            "/\\example.org",
            "/\t/example.org",
            "/../other",
            "/%2E./other",
            "",
        ] {
            assert_eq!(own_page(Some(elsewhere)), "/", "{elsewhere}");
        }
    }
}
