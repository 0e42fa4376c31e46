//! Finds out who is calling.

use std::sync::Arc;
use std::time::Duration;

use subtle::ConstantTimeEq;
use weir_base::access::{Actor, UsedToken};
use weir_base::database::LIST_QUERY_TIMEOUT;
use weir_base::definitions::DefinitionUpdate;
use weir_base::limits::ConcurrencyLimit;
use weir_base::opaque::digest;
use weir_base::time::now_ms;
use weir_base::{Caller, Error, ErrorKind, Instance, Result, Scope};
use weir_model::access::{Permission, Session};

use crate::attempts::SignInAttempts;
use crate::definitions::AccountDefinitions;
use crate::directory::Directory;
use crate::sign_on::Provider;
use crate::token_uses::TokenUses;
use crate::tokens;
use crate::users::actor_of;

/// The name and the id of the first user. `WEIR_ADMIN_TOKEN` acts in their name, and counts as the same person.
pub(crate) const ADMINISTRATOR: &str = "admin";
const ADMIN_TOKEN: &str = "WEIR_ADMIN_TOKEN";

#[derive(Clone)]
pub enum Credential {
    Token(String),
    /// The value of a browser's cookie.
    Session(String),
}

impl AccountDefinitions {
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
        let scope = self.scope_of(&actor)?;
        Some(Caller::new(actor, scope, cookie))
    }
}

pub struct Accounts {
    pub(crate) instance: Arc<Instance>,
    pub(crate) provider: Option<Provider>,
    pub(crate) directory: Option<Directory>,
    pub(crate) attempts: Arc<SignInAttempts>,
    /// Each hash takes 19 MiB.
    pub(crate) password_checks: ConcurrencyLimit,
    admin_token_hash: Option<[u8; 32]>,
    token_uses: TokenUses,
}

impl Accounts {
    pub async fn start(
        instance: &Arc<Instance>,
        admin_token: Option<&str>,
        provider: Option<Provider>,
        directory: Option<Directory>,
    ) -> Result<Self> {
        let accounts = Self {
            instance: instance.clone(),
            provider,
            directory,
            attempts: Arc::new(SignInAttempts::new()),
            password_checks: ConcurrencyLimit::new(2, "password checks", Duration::from_secs(3)),
            admin_token_hash: admin_token.map(digest),
            token_uses: TokenUses::default(),
        };
        accounts.backfill_provider_group_expiry().await?;
        accounts.delete_what_is_replaced().await?;
        Ok(accounts)
    }

    pub(crate) async fn definitions(&self) -> Result<Arc<AccountDefinitions>> {
        Ok(self.instance.definitions().await?.shared_set())
    }

    /// Returns the definitions as they are afterwards.
    pub(crate) async fn update_definitions(
        &self,
        actor: Option<&Actor>,
        plan: impl Fn(&AccountDefinitions) -> Result<DefinitionUpdate>,
    ) -> Result<Arc<AccountDefinitions>> {
        Ok(self.instance.update_definitions(actor, |definitions| plan(definitions.set())).await?.shared_set())
    }

    /// A token of Weir's wins over a cookie, even if it is no longer valid. Any other `Authorization` header may be a
    /// proxy's own, and counts as a wrong token only where there is no cookie.
    pub fn credential_among(&self, token: Option<String>, cookie: Option<String>) -> Option<Credential> {
        match (token, cookie) {
            (Some(token), None) => Some(Credential::Token(token)),
            (Some(token), _) if token.starts_with(tokens::PREFIX) || self.is_admin_token(&token) => {
                Some(Credential::Token(token))
            }
            (_, cookie) => cookie.map(Credential::Session),
        }
    }

    fn is_admin_token(&self, token: &str) -> bool {
        self.admin_token_hash.is_some_and(|known| known.ct_eq(&digest(token)).into())
    }

    pub async fn authenticate(&self, credential: Option<&Credential>) -> Result<Caller> {
        let refuse = |detail| Error::new(ErrorKind::Unauthenticated, "unauthenticated", detail);
        match credential
            .ok_or_else(|| refuse("Sign in, or send a token as \"Authorization: Bearer TOKEN\"."))?
        {
            Credential::Token(token) if self.is_admin_token(token) => {
                // This token needs no database, so it still shows Kafka while that is down.
                let _ = tokio::time::timeout(LIST_QUERY_TIMEOUT, self.definitions()).await;
                let token =
                    UsedToken { id: ADMIN_TOKEN.into(), name: ADMIN_TOKEN.into(), issued_by: Vec::new() };
                let actor = Actor {
                    name: ADMINISTRATOR.into(),
                    user_id: ADMINISTRATOR.into(),
                    token: Some(token),
                    vouched_by: None,
                };
                let scope = Scope::everything().held_by(&actor);
                Ok(Caller::new(actor, scope, None))
            }
            Credential::Token(token) => {
                let definitions = self.definitions().await?;
                let caller =
                    definitions.actor_for_token(token).and_then(|actor| definitions.caller(actor, None));
                if caller.as_ref().is_some_and(|caller| definitions.has_only_expired_teams(&caller.actor)) {
                    return Err(refuse(
                        "The token's owner gets their permissions from the identity provider or the \
                         directory, which has not confirmed them recently. The token will work again once \
                         its owner signs in to Weir.",
                    ));
                }
                let used = caller
                    .as_ref()
                    .and_then(|caller| definitions.tokens.get(&caller.actor.token.as_ref()?.id));
                used.inspect(|token| self.token_uses.record(&self.instance, token));
                caller.ok_or_else(|| {
                    refuse(
                        "The token is not valid: it is mistyped, has expired or has been revoked. Send it \
                         as \"Authorization: Bearer TOKEN\".",
                    )
                })
            }
            Credential::Session(cookie) => {
                let hash = digest(cookie);
                let user =
                    self.instance.database.run(move |store| store.find_session(&hash, now_ms())).await?;
                let definitions = self.definitions().await?;
                let caller = user.and_then(|id| {
                    definitions.caller(actor_of(definitions.users.get(&id)?), Some(cookie.clone()))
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
        let definitions = self.definitions().await?;
        let anyone = Session {
            setup_required: !definitions.users.contains_key(ADMINISTRATOR),
            single_sign_on: self.provider.as_ref().map(|provider| provider.name.clone()),
            has_directory: self.directory.is_some(),
            can_sign_in: self.provider.is_some() || self.directory.is_some() || !definitions.users.is_empty(),
            ..Session::default()
        };
        let Some(caller) = caller else { return Ok(anyone) };
        let user = definitions.users.get(&caller.actor.user_id).map(|user| user.present(&definitions));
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
