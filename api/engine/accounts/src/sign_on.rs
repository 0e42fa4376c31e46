//! Single sign-on: OpenID Connect's authorization code flow, with PKCE.
//!
//! The state, the nonce and the verifier all derive from one secret in the browser's cookie. So nothing is
//! stored for a flow, and any instance can finish one that another began.

use std::net::IpAddr;
use std::time::Duration;

use openidconnect::core::{CoreAuthenticationFlow, CoreClient, CoreGenderClaim, CoreProviderMetadata};
use openidconnect::{
    AdditionalClaims, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet,
    EndpointSet, IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl,
    Scope, TokenResponse, UserInfoClaims,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use weir_base::access::Actor;
use weir_base::audit::AuditEvent;
use weir_base::definitions::DefinitionUpdate;
use weir_base::opaque::{digest, new_secret, to_text, unverified_jwt_claims};
use weir_base::time::ms_from_now;
use weir_base::web::{HttpClient, with_causes};
use weir_base::wording::{prefix, quoted, sentence};
use weir_base::{Error, ErrorKind, Result};
use weir_model::access::SignOnReturn;
use weir_model::audit::Administration;

use crate::definitions::AccountDefinitions;
use crate::service::Accounts;
use crate::sessions::NewSession;
use crate::users::{MAX_USER_NAME_LENGTH, User};

/// It is short because the provider's groups are read only at sign-in.
const SESSION_LIFETIME: Duration = Duration::from_hours(12);
const MAX_GROUPS: usize = 1000;

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

pub struct Provider {
    /// The name on the sign-in button.
    pub name: String,
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<String>,
    pub scopes: Vec<String>,
    /// The claim that lists the user's groups: its name, or a dotted path to it.
    pub groups_claim: String,
    /// How long the groups read at a sign-in continue to give rights.
    pub groups_valid_for: Duration,
}

/// The URL to redirect the browser to, and the secret that it must send back in a cookie.
pub struct SignOn {
    pub url: String,
    pub secret: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Claims(Map<String, Value>);

impl AdditionalClaims for Claims {}

impl Accounts {
    /// Its future, like that of [`Self::finish_sign_on`], runs on the caller's runtime.
    pub async fn start_sign_on(&self, callback: &str, from: IpAddr) -> Result<SignOn> {
        self.attempts.record(from, None)?;
        let provider = self.require_provider()?;
        let secret = new_secret()?;
        let client = provider
            .discover(&HttpClient::new(&[]).map_err(Error::internal)?, callback)
            .await
            .map_err(unavailable)?;
        let state = CsrfToken::new(derive_from_secret("state", &secret));
        let nonce = Nonce::new(derive_from_secret("nonce", &secret));
        let challenge = PkceCodeChallenge::from_code_verifier_sha256(&PkceCodeVerifier::new(
            derive_from_secret("verifier", &secret),
        ));
        let scopes = provider.scopes.iter().filter(|scope| *scope != "openid").cloned().map(Scope::new);
        let request = client.authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce);
        Ok(SignOn { url: request.add_scopes(scopes).set_pkce_challenge(challenge).url().0.into(), secret })
    }

    pub async fn finish_sign_on(
        &self,
        callback: &str,
        secret: Option<&str>,
        response: SignOnReturn,
        from: IpAddr,
    ) -> Result<NewSession> {
        self.attempts.record(from, None)?;
        let provider = self.require_provider()?;
        let verified_claims = match (
            secret.filter(|secret| response.state == Some(derive_from_secret("state", secret))),
            response.code,
        ) {
            (None, _) => {
                Err("this browser did not start that sign-in, or took more than ten minutes".to_owned())
            }
            (Some(secret), Some(code)) => provider.claims_for_code(callback, secret, code).await,
            (Some(_), None) => {
                Err(format!("the identity provider answered {}", quoted(&response.error.unwrap_or_default())))
            }
        };
        let user = match verified_claims {
            Ok(claims) => Ok(self.upsert_provider_user(provider, &claims).await?),
            Err(cause) => Err(sentence(cause)),
        };
        let reason = match &user {
            Ok(user) if !user.profile.is_disabled => {
                return self
                    .open_session(
                        user,
                        "by single sign-on",
                        from,
                        SESSION_LIFETIME.min(provider.groups_valid_for),
                    )
                    .await;
            }
            Ok(_) => "The user is disabled.",
            Err(reason) => reason,
        };
        self.audit_failed_sign_in(user.as_ref().ok(), from, reason).await?;
        Err(Error::new(ErrorKind::Unauthenticated, "sign_in_failed", reason))
    }

    fn require_provider(&self) -> Result<&Provider> {
        self.provider.as_ref().ok_or_else(|| {
            Error::not_found("sign_on_not_configured", "Single sign-on is not set up. See oidc in weir.yaml.")
        })
    }

    /// Users are matched by the provider's id, never by name, so a sign-in can't take over an existing user.
    async fn upsert_provider_user(&self, provider: &Provider, claims: &Claims) -> Result<User> {
        let subject = Some((provider.issuer.clone(), claims.text("sub").unwrap_or_default().to_owned()));
        let groups = claims.groups(&provider.groups_claim).unwrap_or_default();
        let find_existing = |definitions: &AccountDefinitions| {
            definitions.users.values().find(|user| user.profile.subject == subject).cloned()
        };
        let actor = Actor::named("(identity provider)");
        let updating = self.update_definitions(Some(&actor), |definitions| {
            let before = find_existing(definitions);
            let mut user =
                before.clone().unwrap_or_else(|| User::new(&unused_user_name(definitions, claims), None));
            user.profile.subject = subject.clone();
            user.profile.provider_groups = groups.clone();
            user.profile.provider_groups_until = Some(ms_from_now(provider.groups_valid_for));
            if before.as_ref().is_some_and(|before| before.profile.provider_groups == groups) {
                return Ok(DefinitionUpdate::unaudited(vec![user.put()?]));
            }
            let event = AuditEvent::about(
                Administration::UserChange,
                &format!("the user {}", user.name),
                before.is_some(),
                true,
            );
            let groups_before = before.map(|before| before.profile.provider_groups.join(", "));
            Ok(DefinitionUpdate::new(
                vec![user.put()?],
                event.step("provider groups", groups_before, Some(groups.join(", "))),
            ))
        });
        find_existing(&*updating.await?).ok_or_else(|| Error::internal("a user was deleted while signing in"))
    }
}

/// Gives an expiry time, counted from now, to provider groups that were stored without one.
pub(crate) async fn backfill_provider_group_expiry(
    accounts: &Accounts,
    provider: Option<&Provider>,
) -> Result<()> {
    let until = ms_from_now(provider.map_or(Duration::ZERO, |provider| provider.groups_valid_for));
    let updating = accounts.update_definitions(None, |definitions| {
        let without_expiry = definitions
            .users
            .values()
            .filter(|user| user.profile.subject.is_some() && user.profile.provider_groups_until.is_none());
        let edits = without_expiry.cloned().map(|mut user| {
            user.profile.provider_groups_until = Some(until);
            user.put()
        });
        Ok(DefinitionUpdate::unaudited(edits.collect::<Result<_>>()?))
    });
    updating.await.map(drop)
}

impl Provider {
    /// Runs at every sign-in, so that rotated keys need no restart. The error is a sentence fragment.
    async fn discover(&self, web: &HttpClient, callback: &str) -> Result<Client, String> {
        let issuer = IssuerUrl::new(self.issuer.clone())
            .map_err(|error| format!("the issuer is not a URL ({error})"))?;
        let found =
            CoreProviderMetadata::discover_async(issuer, &|request| web.clone().exchange(request)).await;
        let found = found
            .map_err(|error| format!("the identity provider can't be used ({})", with_causes(&error)))?;
        let client = CoreClient::from_provider_metadata(
            found,
            ClientId::new(self.client_id.clone()),
            self.client_secret.clone().map(ClientSecret::new),
        );
        Ok(client.set_redirect_uri(
            RedirectUrl::new(callback.to_owned())
                .map_err(|error| format!("Weir's own address is not a URL ({error})"))?,
        ))
    }

    /// Returns the verified ID token's claims, completed from userinfo if the name or groups are missing.
    async fn claims_for_code(&self, callback: &str, secret: &str, code: String) -> Result<Claims, String> {
        let web = HttpClient::new(&[])?;
        let client = self.discover(&web, callback).await?;
        let send = |request| web.clone().exchange(request);
        let failed = |what: &str, error: &dyn std::error::Error| format!("{what} ({})", with_causes(error));
        let request = client
            .exchange_code(AuthorizationCode::new(code))
            .map_err(|error| failed("the identity provider has no token endpoint", &error))?;
        let tokens = request
            .set_pkce_verifier(PkceCodeVerifier::new(derive_from_secret("verifier", secret)))
            .request_async(&send)
            .await;
        let tokens =
            tokens.map_err(|error| failed("the identity provider did not accept the code", &error))?;
        let id_token = tokens.id_token().ok_or("the identity provider gave no ID token")?;
        let verified =
            id_token.claims(&client.id_token_verifier(), &Nonce::new(derive_from_secret("nonce", secret)));
        let subject =
            verified.map_err(|error| failed("the ID token is not valid", &error))?.subject().clone();

        let mut claims = Claims(unverified_jwt_claims(&id_token.to_string()).unwrap_or_default());
        let is_complete = claims.groups(&self.groups_claim).is_some() && claims.name().is_some();
        if !is_complete && let Ok(request) = client.user_info(tokens.access_token().clone(), Some(subject)) {
            let info: UserInfoClaims<Claims, CoreGenderClaim> = request
                .request_async(&send)
                .await
                .map_err(|error| failed("the user's groups can't be read", &error))?;
            let Ok(Value::Object(more)) = serde_json::to_value(info) else { return Ok(claims) };
            more.into_iter().for_each(|(name, value)| _ = claims.0.entry(name).or_insert(value));
        }
        Ok(claims)
    }
}

impl Claims {
    fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str().filter(|text| !text.trim().is_empty())
    }

    fn name(&self) -> Option<&str> {
        self.text("preferred_username").or(self.text("email"))
    }

    fn groups(&self, claim: &str) -> Option<Vec<String>> {
        let nested = || {
            claim.split_once('.').and_then(|(first, rest)| {
                rest.split('.').try_fold(self.0.get(first)?, |value, name| value.get(name))
            })
        };
        let value = self.0.get(claim).or_else(nested)?;
        let listed = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let names: std::collections::BTreeSet<_> =
            listed.iter().filter_map(Value::as_str).map(str::to_owned).collect();
        Some(names.into_iter().take(MAX_GROUPS).collect())
    }
}

fn unused_user_name(definitions: &AccountDefinitions, claims: &Claims) -> String {
    let wanted = claims.name().or(claims.text("sub")).unwrap_or("user").replace(char::is_control, "");
    let wanted = prefix(wanted.trim().trim_start_matches('('), MAX_USER_NAME_LENGTH - 8);
    let mut candidates =
        [wanted.to_owned()].into_iter().chain((2..).map(|number| format!("{wanted}-{number}")));
    candidates.find(|name| !name.is_empty() && !definitions.is_name_taken(name)).unwrap_or_default()
}

fn derive_from_secret(purpose: &str, secret: &str) -> String {
    to_text(digest(&format!("{purpose} {secret}")))
}

fn unavailable(cause: String) -> Error {
    Error::new(ErrorKind::Unavailable, "provider_unavailable", sentence(cause))
}
