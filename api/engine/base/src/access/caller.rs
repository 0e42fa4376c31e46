//! The person or token behind a request.

use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;
use weir_model::access::Permission;
use weir_model::changes::ChangeRequest;

use super::resources::ResourceNames;
use super::scope::Scope;
use crate::opaque::{digest, to_text};
use crate::wording::quoted;
use crate::{Error, ErrorKind, Result};

/// Who did something. It is stored, so that their rights can be checked again later.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Actor {
    pub name: String,
    pub user_id: String,
    pub token: Option<UsedToken>,
    /// None for a local user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vouched_by: Option<Voucher>,
}

/// Who says who a user is. A person may be known to both, and Weir then has two users for them.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Voucher {
    IdentityProvider,
    Directory,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UsedToken {
    pub id: String,
    pub name: String,
    /// The ids of the users who have had its secret in their hands.
    pub issued_by: Vec<String>,
}

#[derive(Clone)]
pub struct Caller {
    pub actor: Actor,
    pub scope: Scope,
    /// Only a browser has one. Bearer tokens are never sent automatically, so they need no CSRF check.
    cookie: Option<String>,
    /// The API request, which is stored with any change that it previews.
    pub request: Option<ChangeRequest>,
    pub precondition: Option<Precondition>,
}

impl Actor {
    /// An actor for actions that no user took.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), user_id: String::new(), token: None, vouched_by: None }
    }

    /// A token that an administrator made for someone else may be in the hands of either.
    pub fn people(&self) -> impl Iterator<Item = &String> {
        [&self.user_id].into_iter().chain(self.token.iter().flat_map(|token| &token.issued_by))
    }

    pub fn could_be(&self, other: &Self) -> bool {
        self.people().any(|id| other.people().any(|other| id == other))
    }

    /// Whether nothing shows that they are two people, since different systems vouch for them.
    pub fn is_vouched_for_apart_from(&self, other: &Self) -> bool {
        self.vouched_by.zip(other.vouched_by).is_some_and(|(own, other)| own != other)
    }
}

impl Caller {
    pub fn new(actor: Actor, scope: Scope, cookie: Option<String>) -> Self {
        Self { actor, scope, cookie, request: None, precondition: None }
    }

    /// For a request that holds a secret.
    pub fn without_request(&self) -> Self {
        Self { request: None, ..self.clone() }
    }

    pub fn cookie(&self) -> Option<&str> {
        self.cookie.as_deref()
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
            Some(name) if !self.scope.sees_cluster(name) => return Err(cluster_not_found(name)),
            Some(name) => self.scope.on(name),
            None => self.scope,
        };
        let topic = topic.filter(|name| scope.topics.contains(name)).map(str::to_owned);
        scope.require_on(permission, &ResourceNames::of(None, topic.as_slice()))?;
        Ok(Self { scope: scope.working_under(permission), ..self })
    }

    pub fn working_under(&self, permission: Permission) -> Self {
        Self { scope: self.scope.working_under(permission), ..self.clone() }
    }

    pub fn csrf_token(&self) -> Option<String> {
        self.cookie.as_ref().map(|cookie| to_text(digest(&format!("csrf {cookie}"))))
    }
}

/// What a request expects to be stored at present.
#[derive(Debug, Clone)]
pub enum Precondition {
    Version(String),
    Present,
    Absent,
}

pub fn cluster_not_found(name: &str) -> Error {
    let detail =
        format!("There is no cluster {}. Check the name against the list of clusters.", quoted(name));
    Error::not_found("cluster_not_found", detail)
}
