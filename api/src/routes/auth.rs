use std::time::Duration;

use actix_web::web::{Data, Json};
use actix_web::{HttpRequest, HttpResponse};
use weir_engine::{Credential, Engine, ErrorKind, NewSession};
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
    Ok(Json(engine.accounts.session(credential(&request).as_ref()).await?))
}

/// Set the administrator's password.
///
/// Takes the token of the one-time link from a first start or from `weir recover-admin`, and signs in as `admin`.
#[utoipa::path(
    post,
    path = "/api/v1/auth/setup",
    tag = "auth",
    security(()),
    request_body = Setup,
    responses(
        (status = 200, description = "Signed in. The session is in a cookie.", body = Session),
        (status = 401, description = "The link has been used or has expired."),
        (status = 429, description = "There have been too many attempts."),
    ),
)]
pub async fn set_up(
    request: HttpRequest,
    engine: Data<Engine>,
    site: Data<Site>,
    body: SmallBody<Setup>,
) -> Result<HttpResponse, Refusal> {
    signed_in(engine.accounts.set_up(body.0, site.sender(&request)).await?, &engine, &request, &site).await
}

/// Sign in with a password.
///
/// It is checked by the LDAP directory, if there is one, unless a local user with a password has the name.
#[utoipa::path(
    post,
    path = "/api/v1/auth/sign-in",
    tag = "auth",
    security(()),
    request_body = SignIn,
    responses(
        (status = 200, description = "Signed in. The session is in a cookie.", body = Session),
        (status = 401, description = "The name or the password is wrong."),
        (status = 429, description = "There have been too many attempts."),
        (status = 503, description = "The directory or the database can't be used."),
    ),
)]
pub async fn sign_in(
    request: HttpRequest,
    engine: Data<Engine>,
    site: Data<Site>,
    body: SmallBody<SignIn>,
) -> Result<HttpResponse, Refusal> {
    signed_in(engine.accounts.sign_in(body.0, site.sender(&request)).await?, &engine, &request, &site).await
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
        engine.accounts.sign_out(value).await?;
    }
    let mut removal = site.cookie(&request, SESSION_COOKIE, String::new(), Duration::ZERO);
    removal.make_removal();
    Ok(HttpResponse::NoContent().cookie(removal).finish())
}

async fn signed_in(
    opened: NewSession,
    engine: &Engine,
    request: &HttpRequest,
    site: &Site,
) -> Result<HttpResponse, Refusal> {
    let session = engine.accounts.session(Some(&Credential::Session(opened.cookie.clone()))).await?;
    Ok(HttpResponse::Ok()
        .cookie(site.cookie(request, SESSION_COOKIE, opened.cookie, opened.lifetime))
        .json(session))
}
