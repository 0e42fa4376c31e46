//! Single sign-on: OpenID Connect's authorization code flow, with PKCE.
//!
//! The state, the nonce and the verifier all derive from one secret in the browser's cookie. So nothing is
//! stored for a flow, and any instance can finish one that another began.

use std::net::IpAddr;
use std::time::Duration;

use openidconnect::core::{CoreAuthenticationFlow, CoreClient, CoreGenderClaim, CoreProviderMetadata};
use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet,
    IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope,
    TokenResponse, UserInfoClaims,
};
use serde_json::Value;
use weir_base::opaque::{digest, new_secret, to_text, unverified_jwt_claims};
use weir_base::rotation::Rotating;
use weir_base::web::{HttpClient, with_causes};
use weir_base::wording::{prefix, quoted, sentence};
use weir_base::{Error, ErrorKind, Result};
use weir_model::access::SignOnReturn;

use crate::claims::{Claims, groups_from_graph};
use crate::outside_users::Vouched;
use crate::service::Accounts;
use crate::sessions::NewSession;

const USUAL_SCOPES: [&str; 2] = ["profile", "email"];
/// Okta and Dex give groups only for this scope. Entra, Google and Keycloak refuse a request that has it.
const GROUPS_SCOPE: &str = "groups";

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
    pub client_secret: Option<Rotating<String>>,
    /// Without them, Weir asks for the usual ones, and for groups if the provider has that scope.
    pub scopes: Option<Vec<String>>,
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

impl Accounts {
    /// Its future, like that of [`Self::finish_sign_on`], runs on the caller's runtime.
    pub async fn start_sign_on(&self, callback: &str, from: IpAddr) -> Result<SignOn> {
        self.attempts.record(from, None)?;
        let provider = self.require_provider()?;
        let secret = new_secret()?;
        let (client, scopes) = provider
            .discover(&HttpClient::new(&[]).map_err(Error::internal)?, callback)
            .await
            .map_err(unavailable)?;
        let state = CsrfToken::new(derive_from_secret("state", &secret));
        let nonce = Nonce::new(derive_from_secret("nonce", &secret));
        let challenge = PkceCodeChallenge::from_code_verifier_sha256(&PkceCodeVerifier::new(
            derive_from_secret("verifier", &secret),
        ));
        let scopes = scopes.into_iter().filter(|scope| scope != "openid").map(Scope::new);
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
        let vouched = match (
            secret.filter(|secret| response.state == Some(derive_from_secret("state", secret))),
            response.code,
        ) {
            (None, _) => {
                Err("this browser did not start that sign-in, or took more than ten minutes".to_owned())
            }
            (Some(secret), Some(code)) => provider.vouch_for_code(callback, secret, code).await,
            (Some(_), None) => {
                let error = quoted(&response.error.unwrap_or_default());
                let description =
                    response.error_description.unwrap_or_default().replace(char::is_control, " ");
                Err(format!("the identity provider answered {error}: {}", prefix(&description, 400))
                    .trim_end_matches([':', ' '])
                    .to_owned())
            }
        };
        match vouched {
            Ok(vouched) => self.admit(&vouched, "(identity provider)", "by single sign-on", from).await,
            Err(cause) => Err(self.refuse_sign_in(None, from, &sentence(cause)).await),
        }
    }

    fn require_provider(&self) -> Result<&Provider> {
        self.provider.as_ref().ok_or_else(|| {
            Error::not_found("sign_on_not_configured", "Single sign-on is not set up. See oidc in weir.yaml.")
        })
    }
}

impl Provider {
    /// Runs at every sign-in, so that rotated keys need no restart. Also gives the scopes to ask for. The error is a
    /// sentence fragment.
    async fn discover(&self, web: &HttpClient, callback: &str) -> Result<(Client, Vec<String>), String> {
        let issuer = IssuerUrl::new(self.issuer.clone())
            .map_err(|error| format!("the issuer is not a URL ({error})"))?;
        let found =
            CoreProviderMetadata::discover_async(issuer, &|request| web.clone().exchange(request)).await;
        let found = found
            .map_err(|error| format!("the identity provider can't be used ({})", with_causes(&error)))?;
        let scopes = self.scopes.clone().unwrap_or_else(|| {
            let has_groups = found
                .scopes_supported()
                .is_none_or(|known| known.iter().any(|scope| **scope == GROUPS_SCOPE));
            USUAL_SCOPES.into_iter().chain(has_groups.then_some(GROUPS_SCOPE)).map(String::from).collect()
        });
        let client = CoreClient::from_provider_metadata(
            found,
            ClientId::new(self.client_id.clone()),
            self.client_secret.as_ref().map(|secret| ClientSecret::new(secret.current().to_string())),
        );
        let callback = RedirectUrl::new(callback.to_owned())
            .map_err(|error| format!("Weir's own address is not a URL ({error})"))?;
        Ok((client.set_redirect_uri(callback), scopes))
    }

    /// Goes by the verified ID token's claims, completed from userinfo if the name or groups are missing.
    async fn vouch_for_code(&self, callback: &str, secret: &str, code: String) -> Result<Vouched, String> {
        let web = HttpClient::new(&[])?;
        let (client, scopes) = self.discover(&web, callback).await?;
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
        // Zitadel always names a second audience, and Keycloak often does.
        let verifier = client.id_token_verifier().set_other_audience_verifier_fn(|_| true);
        let verified = id_token.claims(&verifier, &Nonce::new(derive_from_secret("nonce", secret)));
        let verified = verified.map_err(|error| failed("the ID token is not valid", &error))?;
        let other_party = verified.authorized_party().filter(|party| ***party != self.client_id);
        if let Some(party) = other_party.filter(|_| verified.audiences().len() > 1) {
            return Err(format!("the ID token was issued to another client, {}", quoted(party)));
        }
        let subject = verified.subject().clone();

        let mut claims = Claims(unverified_jwt_claims(&id_token.to_string()).unwrap_or_default());
        let mut groups = claims.groups(&self.groups_claim);
        if groups.is_none() && claims.has_groups_elsewhere(&self.groups_claim) {
            let user_info = client.user_info_url().map(|url| url.url());
            groups = Some(groups_from_graph(&web, user_info, tokens.access_token().secret()).await?);
        }
        if (groups.is_none() || claims.name().is_none())
            && let Ok(request) = client.user_info(tokens.access_token().clone(), Some(subject.clone()))
        {
            let info: UserInfoClaims<Claims, CoreGenderClaim> = request
                .request_async(&send)
                .await
                .map_err(|error| failed("the user's groups can't be read", &error))?;
            if let Ok(Value::Object(more)) = serde_json::to_value(info) {
                more.into_iter().for_each(|(name, value)| _ = claims.0.entry(name).or_insert(value));
            }
        }
        let name = claims.name().unwrap_or(&subject).to_owned();
        let groups = groups.or_else(|| claims.groups(&self.groups_claim)).unwrap_or_else(|| {
            tracing::warn!(
                user = name,
                claim = self.groups_claim,
                scopes = scopes.join(" "),
"the identity provider gave no groups; if the user has some, check oidc.groups_claim and oidc.scopes"
            );
            Default::default()
        });
        let subject = (self.issuer.clone(), subject.into());
        Ok(Vouched { subject, name, groups, groups_valid_for: self.groups_valid_for })
    }
}

fn derive_from_secret(purpose: &str, secret: &str) -> String {
    to_text(digest(&format!("{purpose} {secret}")))
}

fn unavailable(cause: String) -> Error {
    Error::new(ErrorKind::Unavailable, "provider_unavailable", sentence(cause))
}
