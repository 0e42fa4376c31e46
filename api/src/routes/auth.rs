use actix_web::cookie::{Cookie, SameSite};
use actix_web::web::{Data, Json};
use actix_web::{HttpRequest, HttpResponse};
use weir_engine::{Caller, Credential, Engine, ErrorKind, SESSION_LIFETIME};
use weir_model::access::{Session, Setup, SignIn};

use super::Answer;
use crate::http::extract::SmallBody;
use crate::http::problem::Refusal;
use crate::http::{SESSION_COOKIE, Site, credential, csrf_token};

/// Say who is calling.
#[utoipa::path(
    get,
    path = "/api/v1/auth/session",
    tag = "auth",
    security(()),
    responses(
        (status = 200, description = "The caller, who may be nobody.", body = Session),
        (status = 503, description = "The database does not answer."),
    ),
)]
pub async fn find_session(request: HttpRequest, engine: Data<Engine>) -> Answer<Session> {
    Ok(Json(engine.session(credential(&request).as_ref()).await?))
}

/// Set the administrator's first password.
///
/// Takes the token of the one-time link that Weir prints when it starts, and signs in as `admin`.
#[utoipa::path(
    post,
    path = "/api/v1/auth/setup",
    tag = "auth",
    security(()),
    request_body = Setup,
    responses(
        (status = 200, description = "Signed in. The session is in a cookie.", body = Session),
        (status = 401, description = "The link has been used or has expired."),
        (status = 429, description = "Too many sign-ins are under way."),
    ),
)]
pub async fn set_up(
    request: HttpRequest,
    engine: Data<Engine>,
    site: Data<Site>,
    body: SmallBody<Setup>,
) -> Result<HttpResponse, Refusal> {
    Ok(signed_in(engine.set_up(body.0).await?, &request, &site))
}

/// Sign in with a password.
#[utoipa::path(
    post,
    path = "/api/v1/auth/sign-in",
    tag = "auth",
    security(()),
    request_body = SignIn,
    responses(
        (status = 200, description = "Signed in. The session is in a cookie.", body = Session),
        (status = 401, description = "The name or the password is wrong."),
        (status = 429, description = "Too many sign-ins are under way."),
    ),
)]
pub async fn sign_in(
    request: HttpRequest,
    engine: Data<Engine>,
    site: Data<Site>,
    body: SmallBody<SignIn>,
) -> Result<HttpResponse, Refusal> {
    Ok(signed_in(engine.sign_in(body.0).await?, &request, &site))
}

/// End the browser's session.
#[utoipa::path(
    post,
    path = "/api/v1/auth/sign-out",
    tag = "auth",
    security(()),
    responses(
        (status = 204, description = "There is no session any more."),
        (status = 403, description = "The `X-CSRF-Token` header is missing or wrong."),
        (status = 503, description = "The database does not answer."),
    ),
)]
pub async fn sign_out(
    request: HttpRequest,
    engine: Data<Engine>,
    site: Data<Site>,
) -> Result<HttpResponse, Refusal> {
    if let Some(session @ Credential::Session(value)) = &credential(&request) {
        match engine.authenticate(Some(session)).await {
            Ok(caller) => caller.check_csrf(csrf_token(&request))?,
            Err(error) if error.kind == ErrorKind::Unauthenticated => {}
            Err(error) => return Err(error.into()),
        }
        engine.sign_out(value).await?;
    }
    let mut removal = cookie(String::new(), &request, &site);
    removal.make_removal();
    Ok(HttpResponse::NoContent().cookie(removal).finish())
}

fn signed_in((caller, value): (Caller, String), request: &HttpRequest, site: &Site) -> HttpResponse {
    tracing::info!(user = caller.name, "signed in");
    HttpResponse::Ok().cookie(cookie(value, request, site)).json(caller.session())
}

/// A link from another site still opens signed in: the page is public, and its own requests carry the cookie.
fn cookie(value: String, request: &HttpRequest, site: &Site) -> Cookie<'static> {
    Cookie::build(SESSION_COOKIE, value)
        .path(format!("{}/", site.base_path))
        .http_only(true)
        .same_site(SameSite::Strict)
        .secure(request.connection_info().scheme() == "https")
        .max_age(SESSION_LIFETIME.try_into().unwrap_or_default())
        .finish()
}
