//! Who is calling, and what they may do. The store holds only digests of tokens, so a copy of it signs nobody in.

mod attempts;
mod names;
mod passwords;
mod roles;
mod scope;
mod sessions;
mod setup;
mod sign_on;
mod teams;
mod tokens;
mod users;

pub(crate) use attempts::Attempts;
pub(crate) use names::{Names, checked_patterns, is_among};
pub(crate) use roles::StoredRole;
pub(crate) use scope::Reach;
pub use scope::Scope;
use serde::{Deserialize, Serialize};
pub use sessions::Opened;
use sessions::SESSION_LIFETIME;
pub use setup::recovery_token;
pub(crate) use sign_on::date_provider_groups;
pub use sign_on::{Provider, SignOn};
use subtle::ConstantTimeEq;
pub(crate) use teams::StoredTeam;
pub(crate) use tokens::Token;
pub(crate) use users::User;
use weir_model::access::{Permission, Session};
use weir_model::changes::ChangeRequest;

use crate::directory::Directory;
use crate::opaque::{digest, to_text};
use crate::{Engine, Error, ErrorKind, Precondition, Result, clusters, now_ms};

/// The name and the id of the first user. `WEIR_ADMIN_TOKEN` acts in their name, and counts as the same person.
const ADMINISTRATOR: &str = "admin";
const ADMIN_TOKEN: &str = "WEIR_ADMIN_TOKEN";

#[derive(Clone)]
pub enum Credential {
    Token(String),
    /// The value of a browser's cookie.
    Session(String),
}

/// Who did something. It is stored, so that their rights can be checked again later.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Actor {
    pub name: String,
    pub user_id: String,
    pub token: Option<UsedToken>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct UsedToken {
    pub id: String,
    pub name: String,
    /// The ids of the users who have had its secret in their hands.
    pub issued_by: Vec<String>,
}

#[derive(Clone)]
pub struct Caller {
    pub(crate) actor: Actor,
    pub scope: Scope,
    /// Only a browser has one: nothing sends a bearer token by itself.
    cookie: Option<String>,
    /// What a change that it previews is to remember.
    pub request: Option<ChangeRequest>,
    pub precondition: Option<Precondition>,
}

impl Actor {
    fn person(user: &User) -> Self {
        Self { name: user.name.clone(), user_id: user.id.clone(), token: None }
    }

    /// For what no user did.
    fn named(name: &str) -> Self {
        Self { name: name.to_owned(), user_id: String::new(), token: None }
    }

    /// A token that an administrator made for someone else may be in the hands of either.
    fn people(&self) -> impl Iterator<Item = &String> {
        [&self.user_id].into_iter().chain(self.token.iter().flat_map(|token| &token.issued_by))
    }

    pub fn could_be(&self, other: &Self) -> bool {
        self.people().any(|id| other.people().any(|other| id == other))
    }
}

impl Directory {
    /// What they may do now. None if their user or their token is gone, disabled or expired.
    pub(crate) fn scope_of(&self, actor: &Actor) -> Option<Scope> {
        let limit = match &actor.token {
            Some(token) if token.id == ADMIN_TOKEN => return Some(Scope::everything()),
            Some(used) => {
                Some(self.tokens.get(&used.id).filter(|token| token.expires_at > now_ms())?.scope())
            }
            None => None,
        };
        let user = self.users.get(&actor.user_id).filter(|user| !user.profile.is_disabled)?;
        Some(Scope::new(self.entitlements_of(user), limit).held_by(actor))
    }

    fn caller(&self, actor: Actor, cookie: Option<String>) -> Option<Caller> {
        Some(Caller { scope: self.scope_of(&actor)?, actor, cookie, request: None, precondition: None })
    }
}

impl Caller {
    /// For a request that holds a secret.
    pub(crate) fn without_request(&self) -> Self {
        Self { request: None, ..self.clone() }
    }

    /// Guards a request that changes something.
    pub fn check_csrf(&self, sent: Option<&str>) -> Result<()> {
        match self.csrf_token() {
            Some(expected) if !bool::from(expected.as_bytes().ct_eq(sent.unwrap_or_default().as_bytes())) => {
                let detail = "The X-CSRF-Token header is missing or wrong. Send the session's csrf_token, \
                              or reload the page.";
                Err(Error::new(ErrorKind::Forbidden, "csrf_token_invalid", detail))
            }
            _ => Ok(()),
        }
    }

    /// The caller as a route under `permission` sees them. A cluster or topic that is hidden from them is
    /// not found, and only one that they can see is forbidden.
    pub fn admitted(
        self,
        permission: Permission,
        cluster: Option<&str>,
        topic: Option<&str>,
    ) -> Result<Self> {
        let scope = match cluster {
            Some(name) if !self.scope.sees_cluster(name) => return Err(clusters::not_found(name)),
            Some(name) => self.scope.on(name),
            None => self.scope,
        };
        let topic = topic.filter(|name| scope.topics.contains(name)).map(str::to_owned);
        scope.require_on(permission, &Reach::of(None, topic.as_slice()))?;
        Ok(Self { scope: scope.working_under(permission), ..self })
    }

    pub(crate) fn working_under(&self, permission: Permission) -> Self {
        Self { scope: self.scope.working_under(permission), ..self.clone() }
    }

    fn csrf_token(&self) -> Option<String> {
        self.cookie.as_ref().map(|cookie| to_text(digest(&format!("csrf {cookie}"))))
    }
}

impl Engine {
    pub async fn authenticate(&self, credential: Option<&Credential>) -> Result<Caller> {
        let refuse = |detail| Error::new(ErrorKind::Unauthenticated, "unauthenticated", detail);
        match credential
            .ok_or_else(|| refuse("Sign in, or send a token as \"Authorization: Bearer TOKEN\"."))?
        {
            Credential::Token(token)
                if self.admin_token_hash.is_some_and(|known| known.ct_eq(&digest(token)).into()) =>
            {
                // This token needs no database, so it still shows Kafka while that is down.
                let _ = tokio::time::timeout(crate::database::PATIENCE, self.estate.directory()).await;
                let token =
                    UsedToken { id: ADMIN_TOKEN.into(), name: ADMIN_TOKEN.into(), issued_by: Vec::new() };
                let actor =
                    Actor { name: ADMINISTRATOR.into(), user_id: ADMINISTRATOR.into(), token: Some(token) };
                let scope = Scope::everything().held_by(&actor);
                Ok(Caller { actor, scope, cookie: None, request: None, precondition: None })
            }
            Credential::Token(token) => {
                let directory = self.estate.directory().await?;
                let caller = directory.bearer_of(token).and_then(|actor| directory.caller(actor, None));
                if caller.as_ref().is_some_and(|caller| directory.has_only_lapsed_teams(&caller.actor)) {
                    return Err(refuse(
                        "The token's owner has their rights from the identity provider, which has not \
                         confirmed them lately. It works again once they have signed in to Weir.",
                    ));
                }
                caller.ok_or_else(|| {
                    refuse(
                        "The token is not valid: it is mistyped, has expired or has been revoked. Send it \
                         as \"Authorization: Bearer TOKEN\".",
                    )
                })
            }
            Credential::Session(cookie) => {
                let hash = digest(cookie);
                let user = self.database.run(move |store| store.find_session(&hash, now_ms())).await?;
                let directory = self.estate.directory().await?;
                let caller = user.and_then(|id| {
                    directory.caller(Actor::person(directory.users.get(&id)?), Some(cookie.clone()))
                });
                caller.ok_or_else(|| refuse("The session has ended. Sign in again."))
            }
        }
    }

    /// Describes the caller, who may be nobody.
    pub async fn session(&self, credential: Option<&Credential>) -> Result<Session> {
        let caller = match self.authenticate(credential).await {
            Err(error) if error.kind == ErrorKind::Unauthenticated => None,
            caller => Some(caller?),
        };
        let directory = self.estate.directory().await?;
        let anyone = Session {
            setup_required: !directory.users.contains_key(ADMINISTRATOR),
            single_sign_on: self.provider.as_ref().map(|provider| provider.name.clone()),
            can_sign_in: self.provider.is_some() || !directory.users.is_empty(),
            ..Session::default()
        };
        let Some(caller) = caller else { return Ok(anyone) };
        let user = directory.users.get(&caller.actor.user_id).map(|user| user.present(&directory));
        Ok(Session {
            user: Some(caller.actor.name.clone()),
            permissions: Permission::ALL
                .iter()
                .copied()
                .filter(|permission| caller.scope.has(*permission))
                .collect(),
            entitlements: caller.scope.entitlements().to_vec(),
            sign_in: user.as_ref().map(|user| user.sign_in),
            teams: user.map(|user| user.teams).unwrap_or_default(),
            csrf_token: caller.csrf_token(),
            ..anyone
        })
    }
}
