//! Who is calling. The store holds only digests of tokens, so a copy of it signs nobody in.

mod passwords;
mod scope;

use std::time::Duration;

pub use scope::{Names, Scope};
use subtle::ConstantTimeEq;
use weir_model::access::{Session, Setup, SignIn};
use weir_store::{Store, User};

use crate::opaque::{digest, new_secret, to_text};
use crate::{Engine, Error, ErrorKind, Result, ms_from_now};

pub const SESSION_LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
const SETUP_LINK_LIFETIME: Duration = Duration::from_secs(24 * 3600);
const ADMINISTRATOR: &str = "admin";

#[derive(Clone)]
pub enum Credential {
    Token(String),
    /// The value of a browser's cookie.
    Session(String),
}

#[derive(Clone)]
pub struct Caller {
    pub name: String,
    pub scope: Scope,
    /// Only a browser has one: nothing sends a bearer token by itself.
    csrf_token: Option<String>,
}

impl Caller {
    /// Guards a request that changes something.
    pub fn check_csrf(&self, sent: Option<&str>) -> Result<()> {
        match &self.csrf_token {
            Some(expected) if !bool::from(expected.as_bytes().ct_eq(sent.unwrap_or_default().as_bytes())) => {
                let detail = "The X-CSRF-Token header is missing or wrong. Send the session's csrf_token, \
                              or reload the page.";
                Err(Error::new(ErrorKind::Forbidden, "csrf_token_invalid", detail))
            }
            _ => Ok(()),
        }
    }

    pub fn session(&self) -> Session {
        Session {
            user: Some(self.name.clone()),
            permissions: self.scope.permissions.clone(),
            csrf_token: self.csrf_token.clone(),
            setup_required: false,
        }
    }

    fn in_browser(user: User, cookie: &str) -> Self {
        Self {
            name: user.name,
            scope: Scope::everything(),
            csrf_token: Some(to_text(digest(&format!("csrf {cookie}")))),
        }
    }
}

impl Engine {
    pub async fn authenticate(&self, credential: Option<&Credential>) -> Result<Caller> {
        let refuse = |detail| Error::new(ErrorKind::Unauthenticated, "unauthenticated", detail);
        match credential {
            None => Err(refuse("Sign in, or send a token as \"Authorization: Bearer TOKEN\".")),
            Some(Credential::Token(token)) => match self.admin_token_hash {
                Some(known) if known.ct_eq(&digest(token)).into() => Ok(Caller {
                    name: ADMINISTRATOR.to_owned(),
                    scope: Scope::everything(),
                    csrf_token: None,
                }),
                _ => Err(refuse(
                    "The token is not valid. Send the one in WEIR_ADMIN_TOKEN as \"Authorization: Bearer \
                     TOKEN\".",
                )),
            },
            Some(Credential::Session(cookie)) => {
                let hash = digest(cookie);
                let user =
                    self.database.run(move |store| store.find_session_user(&hash, crate::now_ms())).await?;
                user.map(|user| Caller::in_browser(user, cookie))
                    .ok_or_else(|| refuse("The session has ended. Sign in again."))
            }
        }
    }

    /// Describes the caller, who may be nobody.
    pub async fn session(&self, credential: Option<&Credential>) -> Result<Session> {
        match self.authenticate(credential).await {
            Ok(caller) => Ok(caller.session()),
            Err(error) if error.kind == ErrorKind::Unauthenticated => {
                let setup_required = !self.database.run(Store::has_users).await?;
                Ok(Session { user: None, permissions: Vec::new(), csrf_token: None, setup_required })
            }
            Err(error) => Err(error),
        }
    }

    /// A token for a link that sets the administrator's password, unless that has been done.
    pub async fn new_setup_token(&self) -> Result<Option<String>> {
        if self.database.run(Store::has_users).await? {
            return Ok(None);
        }
        let token = new_secret()?;
        let hash = digest(&token);
        self.database.run(move |store| store.add_setup_link(&hash, ms_from_now(SETUP_LINK_LIFETIME))).await?;
        Ok(Some(token))
    }

    /// Creates the administrator and signs them in. Gives the cookie's value too.
    pub async fn set_up(&self, setup: Setup) -> Result<(Caller, String)> {
        let (link, password_hash) = (digest(&setup.token), self.hash_new_password(setup.password).await?);
        let now = crate::now_ms();
        let user = self
            .database
            .run(move |store| store.redeem_setup_link(&link, ADMINISTRATOR, &password_hash, now))
            .await?;
        let detail = "This link has been used, has expired, or is incomplete. Sign in, or if no password \
                      has been set, restart Weir for a new link.";
        self.open_session(
            user.ok_or_else(|| Error::new(ErrorKind::Unauthenticated, "setup_link_invalid", detail))?,
        )
        .await
    }

    /// Gives the cookie's value too.
    pub async fn sign_in(&self, sign_in: SignIn) -> Result<(Caller, String)> {
        let SignIn { username, password } = sign_in;
        let user = self.database.run(move |store| store.find_user(username.trim())).await?;
        let matches =
            self.password_matches(password, user.as_ref().map(|user| user.password_hash.clone())).await?;
        let refused = || {
            Error::new(
                ErrorKind::Unauthenticated,
                "sign_in_failed",
                "The user name or the password is wrong.",
            )
        };
        self.open_session(user.filter(|_| matches).ok_or_else(refused)?).await
    }

    pub async fn sign_out(&self, cookie: &str) -> Result<()> {
        let hash = digest(cookie);
        self.database.run(move |store| store.delete_session(&hash)).await
    }

    async fn open_session(&self, user: User) -> Result<(Caller, String)> {
        let cookie = new_secret()?;
        let (hash, user_id) = (digest(&cookie), user.id.clone());
        self.database
            .run(move |store| store.add_session(&hash, &user_id, ms_from_now(SESSION_LIFETIME)))
            .await?;
        Ok((Caller::in_browser(user, &cookie), cookie))
    }
}
