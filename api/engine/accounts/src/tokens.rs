//! API tokens. A token can do only what both its own scope and its owner's current rights allow.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_base::access::{Actor, UsedToken, checked_patterns, is_unlimited};
use weir_base::audit::AuditEvent;
use weir_base::database::{from_stored, to_stored};
use weir_base::definitions::DefinitionUpdate;
use weir_base::opaque::{digest, new_secret};
use weir_base::paging::{self, Listed, Search, SortValue};
use weir_base::time::{millis, now_ms, time_at};
use weir_base::wording::{length_of_time, moment, quoted};
use weir_base::{Caller, Error, ErrorKind, Result, Scope};
use weir_model::access::{EVERY_NAME, Entitlement, Permission, TokenInput};
use weir_model::audit::Administration;
use weir_model::patterns::Named;
use weir_model::{ListQuery, Page, Secret, access as model};
use weir_store::{Edit, TokenRow, new_id};

use crate::definitions::AccountDefinitions;
use crate::grants::describe_patterns;
use crate::roles;
use crate::service::Accounts;
use crate::users::{User, actor_of};

/// The prefix lets secret scanners recognise a token.
pub(crate) const PREFIX: &str = "weir_";
const DEFAULT_LIFETIME: Duration = Duration::from_hours(90 * 24);
const MAX_LIFETIME: Duration = Duration::from_hours(366 * 24);
const MAX_TOKENS_PER_USER: usize = 100;
const MAX_TOKEN_NAME_LENGTH: usize = 100;

#[derive(Clone)]
pub(crate) struct Token {
    pub id: String,
    pub hash: Vec<u8>,
    user_id: String,
    pub expires_at: i64,
    definition: TokenDefinition,
}

#[derive(Clone, Serialize, Deserialize)]
struct TokenDefinition {
    name: String,
    created_at: i64,
    issued_by: Vec<String>,
    permissions: Vec<String>,
    clusters: Vec<String>,
    topics: Vec<String>,
    groups: Vec<String>,
    #[serde(default)]
    connectors: Vec<String>,
    #[serde(default)]
    last_use: LastUse,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum LastUse {
    #[default]
    Unrecorded,
    Never,
    At(i64),
}

impl Token {
    pub fn from_row(TokenRow { id, token_hash, user_id, expires_at, definition }: TokenRow) -> Result<Self> {
        Ok(Self { id, hash: token_hash, user_id, expires_at, definition: from_stored(&definition)? })
    }

    pub(super) fn scope(&self) -> Entitlement {
        let TokenDefinition { permissions, clusters, topics, groups, connectors, .. } =
            self.definition.clone();
        Entitlement {
            permissions: roles::parse_permissions(&permissions),
            clusters,
            topics,
            groups,
            connectors,
        }
    }

    fn present(&self, definitions: &AccountDefinitions) -> model::Token {
        let owner = definitions.users.get(&self.user_id);
        model::Token {
            id: self.id.clone(),
            name: self.definition.name.clone(),
            owner_disabled: owner.is_some_and(|user| user.profile.is_disabled),
            last_used_at: if let LastUse::At(at) = self.definition.last_use {
                Some(time_at(at))
            } else {
                None
            },
            last_use_known: self.definition.last_use != LastUse::Unrecorded,
            owner: owner.map(|user| user.name.clone()).unwrap_or_default(),
            scope: self.scope(),
            created_at: time_at(self.definition.created_at),
            expires_at: time_at(self.expires_at),
            secret: None,
        }
    }

    /// Its stored definition, with this as its last use.
    pub(super) fn used_at(&self, at: i64) -> Result<Vec<u8>> {
        to_stored(&TokenDefinition { last_use: LastUse::At(at), ..self.definition.clone() })
    }

    fn is_managed_by(&self, caller: &Caller) -> bool {
        self.user_id == caller.actor.user_id || caller.scope.has(Permission::Administer)
    }

    fn audit_event(&self, definitions: &AccountDefinitions, is_created: bool) -> AuditEvent {
        let shown = self.present(definitions);
        let definition = &self.definition;
        let summary = format!(
            "{} the token {} of {}",
            if is_created { "Create" } else { "Revoke" },
            shown.name,
            shown.owner
        );
        let parts = [
            ("permissions", definition.permissions.join(", ")),
            (
                "names",
                describe_patterns(
                    &definition.clusters,
                    &definition.topics,
                    &definition.groups,
                    &definition.connectors,
                ),
            ),
            ("expiry", moment(self.expires_at)),
        ];
        parts.into_iter().fold(
            AuditEvent::new(Administration::TokenChange, summary),
            |event, (part, value)| match is_created {
                true => event.step(part, None, Some(value)),
                false => event.step(part, Some(value), None),
            },
        )
    }
}

impl AccountDefinitions {
    pub(super) fn actor_for_token(&self, secret: &str) -> Option<Actor> {
        let token = self.tokens.get(self.token_ids.get(&digest(secret)[..])?)?;
        let used = UsedToken {
            id: token.id.clone(),
            name: token.definition.name.clone(),
            issued_by: token.definition.issued_by.clone(),
        };
        Some(Actor { token: Some(used), ..actor_of(self.users.get(&token.user_id)?) })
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

impl Listed<Accounts> for model::Token {
    const FIELDS: &[&str] = &["owner", "created_at", "last_used_at", "expires_at"];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.name, &self.id, 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        match field {
            "owner" => SortValue::text(&self.owner),
            "created_at" => SortValue::number(self.created_at.timestamp_millis()),
            "last_used_at" => SortValue::number(self.last_used_at?.timestamp_millis()),
            _ => SortValue::number(self.expires_at.timestamp_millis()),
        }
    }

    fn matches(&self, search: &Search) -> bool {
        search.finds(&self.name) || search.finds(&self.owner)
    }
}

impl Accounts {
    pub async fn list_tokens(&self, caller: &Caller, query: &ListQuery) -> Result<Page<model::Token>> {
        let definitions = self.definitions().await?;
        // A use does not count as an edit, so the cached definitions don't have the latest.
        let stored = self.instance.database.run(|store| store.tokens()).await?;
        let stored = stored.into_iter().map(Token::from_row).collect::<Result<Vec<_>>>()?;
        let tokens = stored.iter().filter(|token| token.is_managed_by(caller));
        paging::page(tokens.map(|token| token.present(&definitions)), query, Clone::clone)
    }

    pub async fn create_token(&self, caller: &Caller, new: TokenInput) -> Result<model::Token> {
        let secret = format!("{PREFIX}{}", new_secret()?);
        let expires_at = checked_expiry(&new)?;
        let id = new_id();
        let definition = checked_definition(caller, &new)?;
        let updating = self.update_definitions(Some(&caller.actor), |definitions| {
            let owner = definitions.owner_for(caller, new.owner.as_deref())?;
            let token = Token {
                id: id.clone(),
                hash: digest(&secret).into(),
                user_id: owner.id.clone(),
                expires_at,
                definition: definition.clone(),
            };
            check_scope(&token.scope(), &Scope::new(definitions.entitlements_of(owner), None), &owner.name)?;
            if definitions.tokens.values().filter(|token| token.user_id == owner.id).count()
                >= MAX_TOKENS_PER_USER
            {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "too_many_tokens",
                    format!("A user can have at most {MAX_TOKENS_PER_USER} tokens. Revoke one first."),
                ));
            }
            let event = token.audit_event(definitions, true);
            let row = TokenRow {
                id: token.id,
                token_hash: token.hash,
                user_id: token.user_id,
                expires_at,
                definition: to_stored(&definition)?,
            };
            Ok(DefinitionUpdate::new(vec![Edit::AddToken(row)], event))
        });
        let definitions = updating.await?;
        let token = definitions.tokens.get(&id).ok_or_else(|| not_found(&id))?;
        Ok(model::Token { secret: Some(Secret(secret)), ..token.present(&definitions) })
    }

    pub async fn revoke_token(&self, caller: &Caller, id: &str) -> Result<()> {
        let updating = self.update_definitions(Some(&caller.actor), |definitions| {
            let token = definitions
                .tokens
                .get(id)
                .filter(|token| token.is_managed_by(caller))
                .ok_or_else(|| not_found(id))?;
            Ok(DefinitionUpdate::new(
                vec![Edit::DeleteToken(token.id.clone())],
                token.audit_event(definitions, false),
            ))
        });
        updating.await.map(drop)
    }
}

fn checked_expiry(new: &TokenInput) -> Result<i64> {
    let now = now_ms();
    let expires_at = new.expires_at.map_or(now + millis(DEFAULT_LIFETIME), |time| time.timestamp_millis());
    let is_allowed = expires_at > now && expires_at <= now + millis(MAX_LIFETIME);
    is_allowed.then_some(expires_at).ok_or_else(|| {
        Error::invalid(format!("expires_at: it must be within the next {}.", length_of_time(MAX_LIFETIME)))
    })
}

fn checked_definition(caller: &Caller, new: &TokenInput) -> Result<TokenDefinition> {
    let name = new.name.trim();
    if name.is_empty() || name.chars().count() > MAX_TOKEN_NAME_LENGTH || name.contains(char::is_control) {
        return Err(Error::invalid(format!(
            "name: it must have 1 to {MAX_TOKEN_NAME_LENGTH} printable characters."
        )));
    }
    let checked = |field, named, patterns: &Option<Vec<String>>| {
        checked_patterns(field, named, patterns.as_deref().unwrap_or(&[EVERY_NAME.to_owned()]))
    };
    Ok(TokenDefinition {
        name: name.to_owned(),
        created_at: now_ms(),
        last_use: LastUse::Never,
        issued_by: caller
            .actor
            .people()
            .cloned()
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect(),
        permissions: roles::permission_names(&Permission::closed(&new.permissions)),
        clusters: checked("clusters", Named::Plainly, &new.clusters)?,
        topics: checked("topics", Named::Plainly, &new.topics)?,
        groups: checked("groups", Named::Freely, &new.groups)?,
        connectors: checked("connectors", Named::Freely, &new.connectors)?,
    })
}

fn check_scope(wanted: &Entitlement, owner_scope: &Scope, owner: &str) -> Result<()> {
    let administers = wanted.gives(Permission::Administer, None);
    let has_every_connector = wanted.connectors.iter().any(|pattern| pattern == EVERY_NAME);
    let problem = match wanted.permissions.iter().rev().find(|permission| !owner_scope.has(**permission)) {
        Some(missing) => {
            format!("{owner} does not have {}, so their token can't have it either", missing.title_and_code())
        }
        None if wanted.permissions.is_empty() => "give at least one".into(),
        None if wanted.connectors.is_empty() && wanted.permissions.contains(&Permission::ConnectorRead) => {
            "connector:read needs at least one pattern in connectors".into()
        }
        None if administers && !(is_unlimited(wanted) && has_every_connector) => {
            "weir:administer can't be limited to some names".into()
        }
        None if !administers && wanted.gives(Permission::AccountManage, None) => {
            "with account:manage, a token could create another token with more permissions".into()
        }
        None => return Ok(()),
    };
    Err(Error::invalid(format!("permissions: {problem}.")))
}

fn not_found(id: &str) -> Error {
    Error::not_found("token_not_found", format!("There is no token {}.", quoted(id)))
}
