//! API tokens. Each can do what both its own scope and its owner allow at the moment of use.

use serde::{Deserialize, Serialize};
use weir_model::access::{self as model, EVERY_NAME, Entitlement, NewToken, Permission};
use weir_model::audit::Administration;
use weir_model::patterns::Named;
use weir_model::{ListQuery, Page, Secret};
use weir_store::{Edit, TokenRow, new_id};

use super::scope::is_unlimited;
use super::teams::in_words;
use super::{Actor, Caller, Scope, UsedToken, User, checked_patterns, roles};
use crate::audit::Deed;
use crate::database::{from_stored, to_stored};
use crate::directory::{Amendment, Directory};
use crate::opaque::{digest, new_secret};
use crate::paging::{self, Listed, SortValue};
use crate::wording::{moment, quoted};
use crate::{Engine, Error, ErrorKind, Result, now_ms, time_at};

/// Lets a secret scanner recognise one.
const PREFIX: &str = "weir_";
const DAY_MS: i64 = 86_400_000;
const DEFAULT_DAYS: i64 = 90;
const MOST_DAYS: i64 = 366;
const MOST_A_USER: usize = 100;
const LONGEST_NAME: usize = 100;

#[derive(Clone)]
pub(crate) struct Token {
    pub id: String,
    pub hash: Vec<u8>,
    user_id: String,
    pub expires_at: i64,
    definition: Definition,
}

#[derive(Clone, Serialize, Deserialize)]
struct Definition {
    name: String,
    created_at: i64,
    issued_by: Vec<String>,
    permissions: Vec<String>,
    clusters: Vec<String>,
    topics: Vec<String>,
    groups: Vec<String>,
}

impl Token {
    pub fn from_row(TokenRow { id, token_hash, user_id, expires_at, definition }: TokenRow) -> Result<Self> {
        Ok(Self { id, hash: token_hash, user_id, expires_at, definition: from_stored(&definition)? })
    }

    pub(super) fn scope(&self) -> Entitlement {
        let Definition { permissions, clusters, topics, groups, .. } = self.definition.clone();
        Entitlement { permissions: roles::parsed(&permissions), clusters, topics, groups }
    }

    fn present(&self, directory: &Directory) -> model::Token {
        model::Token {
            id: self.id.clone(),
            name: self.definition.name.clone(),
            owner: directory.users.get(&self.user_id).map(|user| user.name.clone()).unwrap_or_default(),
            scope: self.scope(),
            created_at: time_at(self.definition.created_at),
            expires_at: time_at(self.expires_at),
            secret: None,
        }
    }

    fn is_managed_by(&self, caller: &Caller) -> bool {
        self.user_id == caller.actor.user_id || caller.scope.has(Permission::Administer)
    }

    fn described(&self, directory: &Directory, is_created: bool) -> Deed {
        let (shown, given) = (self.present(directory), &self.definition);
        let summary = format!(
            "{} the token {} of {}",
            if is_created { "Create" } else { "Revoke" },
            shown.name,
            shown.owner
        );
        let parts = [
            ("permissions", given.permissions.join(", ")),
            ("names", in_words(&given.clusters, &given.topics, &given.groups)),
            ("expiry", moment(self.expires_at)),
        ];
        parts.into_iter().fold(Deed::new(Administration::TokenChange, summary), |deed, (part, value)| {
            match is_created {
                true => deed.step(part, None, Some(value)),
                false => deed.step(part, Some(value), None),
            }
        })
    }
}

impl Directory {
    pub(super) fn bearer_of(&self, secret: &str) -> Option<Actor> {
        let token = self.tokens.get(self.token_ids.get(&digest(secret)[..])?)?;
        let used = UsedToken {
            id: token.id.clone(),
            name: token.definition.name.clone(),
            issued_by: token.definition.issued_by.clone(),
        };
        Some(Actor { token: Some(used), ..Actor::person(self.users.get(&token.user_id)?) })
    }

    fn owner_for(&self, caller: &Caller, named: Option<&str>) -> Result<&User> {
        let name = named.unwrap_or(&caller.actor.name);
        if !name.eq_ignore_ascii_case(&caller.actor.name) {
            caller.scope.require(Permission::Administer)?;
        }
        self.user_named(name).ok_or_else(|| {
            Error::invalid(format!("owner: there is no user {}. Name one, or create it first.", quoted(name)))
        })
    }
}

impl Listed for model::Token {
    const FIELDS: &[&str] = &["owner", "expires_at"];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.name, &self.id, 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        if field == "owner" {
            SortValue::text(&self.owner)
        } else {
            SortValue::number(self.expires_at.timestamp_millis())
        }
    }

    fn matches(&self, search: &paging::Search) -> bool {
        search.finds(&self.name) || search.finds(&self.owner)
    }
}

impl Engine {
    pub async fn list_tokens(&self, caller: &Caller, query: &ListQuery) -> Result<Page<model::Token>> {
        let directory = self.estate.directory().await?;
        let tokens = directory.tokens.values().filter(|token| token.is_managed_by(caller));
        paging::page(tokens.map(|token| token.present(&directory)), query, Clone::clone)
    }

    pub async fn create_token(&self, caller: &Caller, new: NewToken) -> Result<model::Token> {
        let (secret, expires_at) = (format!("{PREFIX}{}", new_secret()?), checked_expiry(&new)?);
        let (id, definition) = (new_id(), checked_definition(caller, &new)?);
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            let owner = directory.owner_for(caller, new.owner.as_deref())?;
            let token = Token {
                id: id.clone(),
                hash: digest(&secret).into(),
                user_id: owner.id.clone(),
                expires_at,
                definition: definition.clone(),
            };
            check_scope(&token.scope(), &Scope::new(directory.entitlements_of(owner), None), &owner.name)?;
            if directory.tokens.values().filter(|token| token.user_id == owner.id).count() >= MOST_A_USER {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "too_many_tokens",
                    format!("A user can have {MOST_A_USER} tokens. Revoke one first."),
                ));
            }
            let deed = token.described(directory, true);
            let row = TokenRow {
                id: token.id,
                token_hash: token.hash,
                user_id: token.user_id,
                expires_at,
                definition: to_stored(&definition)?,
            };
            Ok(Amendment::new(vec![Edit::AddToken(row)], deed))
        });
        let directory = amending.await?;
        let token = directory.tokens.get(&id).ok_or_else(|| not_found(&id))?;
        Ok(model::Token { secret: Some(Secret(secret)), ..token.present(&directory) })
    }

    pub async fn revoke_token(&self, caller: &Caller, id: &str) -> Result<()> {
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            let token = directory
                .tokens
                .get(id)
                .filter(|token| token.is_managed_by(caller))
                .ok_or_else(|| not_found(id))?;
            Ok(Amendment::new(vec![Edit::DeleteToken(token.id.clone())], token.described(directory, false)))
        });
        amending.await.map(drop)
    }
}

fn checked_expiry(new: &NewToken) -> Result<i64> {
    let now = now_ms();
    let expires_at = new.expires_at.map_or(now + DEFAULT_DAYS * DAY_MS, |time| time.timestamp_millis());
    let is_allowed = expires_at > now && expires_at <= now + MOST_DAYS * DAY_MS;
    is_allowed
        .then_some(expires_at)
        .ok_or_else(|| Error::invalid(format!("expires_at: it must be within the next {MOST_DAYS} days.")))
}

fn checked_definition(caller: &Caller, new: &NewToken) -> Result<Definition> {
    let name = new.name.trim();
    if name.is_empty() || name.chars().count() > LONGEST_NAME || name.contains(char::is_control) {
        return Err(Error::invalid(format!("name: it must have 1 to {LONGEST_NAME} printable characters.")));
    }
    let checked = |field, named, patterns: &Option<Vec<String>>| {
        checked_patterns(field, named, patterns.as_deref().unwrap_or(&[EVERY_NAME.to_owned()]))
    };
    Ok(Definition {
        name: name.to_owned(),
        created_at: now_ms(),
        issued_by: caller
            .actor
            .people()
            .cloned()
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect(),
        permissions: roles::words(&Permission::closed(&new.permissions)),
        clusters: checked("clusters", Named::Plainly, &new.clusters)?,
        topics: checked("topics", Named::Plainly, &new.topics)?,
        groups: checked("groups", Named::Freely, &new.groups)?,
    })
}

fn check_scope(wanted: &Entitlement, owners: &Scope, owner: &str) -> Result<()> {
    let administers = wanted.gives(Permission::Administer, None);
    let fault = match wanted.permissions.iter().rev().find(|permission| !owners.has(**permission)) {
        Some(lacking) => format!("{owner} does not have {}, so their token can't", lacking.as_str()),
        None if wanted.permissions.is_empty() => "give at least one".into(),
        None if administers && !is_unlimited(wanted) => {
            "weir:administer can't be limited to some names".into()
        }
        None if !administers && wanted.gives(Permission::AccountManage, None) => {
            "with account:manage, a token could make itself a wider one".into()
        }
        None => return Ok(()),
    };
    Err(Error::invalid(format!("permissions: {fault}.")))
}

fn not_found(id: &str) -> Error {
    Error::not_found("token_not_found", format!("There is no token {}.", quoted(id)))
}
