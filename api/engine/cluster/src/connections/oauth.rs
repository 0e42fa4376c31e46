//! Fetches tokens with OAuth's client credentials grant, for OAUTHBEARER and for HTTP services. Errors are sentence
//! fragments.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use weir_base::opaque::unverified_jwt_claims;
use weir_base::time::{between, now_ms};
use weir_base::web::{HttpClient, web_address};
use weir_protocol::TokenSource;

use super::renewal::{FAILURE_BACKOFF, Issuer, Renewing};

const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];
const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'*');

pub(super) struct OAuthClient {
    pub token_url: String,
    pub id: String,
    pub secret: String,
    pub scope: Option<String>,
    /// The client of the token endpoint.
    pub web: HttpClient,
}

pub(super) type ClientCredentials = Renewing<OAuthClient>;

pub(super) fn check_token_url(url: &str) -> Result<(), &'static str> {
    match web_address(url) {
        Some(url) if url.password().is_none() => Ok(()),
        _ => Err("it must be an http or https URL, without a password"),
    }
}

impl Issuer for OAuthClient {
    type Issued = String;

    async fn issue(&self) -> Result<(String, Option<Duration>), String> {
        let Self { id, secret, .. } = self;
        let encoded = [id, secret].map(|text| utf8_percent_encode(text, UNRESERVED).to_string());
        let mut response = self.request_with_retries(id, secret).await?;
        // Kafka's Java client sends credentials unencoded. The standard and some endpoints require encoding.
        if matches!(response.0, 400 | 401) && encoded != [id.as_str(), secret.as_str()] {
            response = self.request_with_retries(&encoded[0], &encoded[1]).await?;
        }
        let (status, body) = response;
        let Some(token) = body["access_token"]
            .as_str()
            .filter(|token| status == 200 && token.bytes().all(|byte| byte.is_ascii_graphic()))
        else {
            return Err(format!(
                "the token endpoint gave no token: it answered HTTP {status} {:.100}",
                body["error"].as_str().unwrap_or_default()
            )
            .trim()
            .to_owned());
        };
        let from_response = body["expires_in"]
            .as_u64()
            .or_else(|| body["expires_in"].as_str()?.parse().ok())
            .map(Duration::from_secs);
        let from_claims = unverified_jwt_claims(token).and_then(|claims| {
            // The claim is in seconds since the epoch.
            let expires_at = claims.get("exp")?.as_i64()?.saturating_mul(1000);
            let now = now_ms();
            (expires_at >= now).then(|| between(now, expires_at))
        });
        Ok((token.to_owned(), from_response.into_iter().chain(from_claims).min()))
    }
}

impl OAuthClient {
    /// A connection may be waiting for this token, and should not fail because of one transient error.
    async fn request_with_retries(&self, id: &str, secret: &str) -> Result<(u16, Value), String> {
        for delay in RETRY_DELAYS {
            let started = Instant::now();
            match self.request_once(id, secret).await {
                Ok((429 | 500.., _)) | Err(_) if started.elapsed() < FAILURE_BACKOFF => {
                    tokio::time::sleep(delay).await
                }
                result => return result,
            }
        }
        self.request_once(id, secret).await
    }

    async fn request_once(&self, id: &str, secret: &str) -> Result<(u16, Value), String> {
        let scope = self.scope.as_deref().map(|scope| ("scope", scope));
        let form: Vec<_> = [("grant_type", "client_credentials")].into_iter().chain(scope).collect();
        let request = self.web.0.post(&self.token_url).basic_auth(id, Some(secret));
        let response = self.web.send(request.header("Accept", "application/json").form(&form).build()).await;
        let response = response.map_err(|cause| format!("the token endpoint can't be reached ({cause})"))?;
        Ok((response.status().as_u16(), serde_json::from_slice(response.body()).unwrap_or_default()))
    }
}

impl TokenSource for ClientCredentials {
    fn token(self: Arc<Self>, _host: &str) -> BoxFuture<'static, Result<String, String>> {
        Box::pin(self.current())
    }

    fn forget(&self, token: &str) {
        self.forget_if(|cached, _| cached == token);
    }

    fn subject(&self) -> String {
        let named = self
            .latest()
            .and_then(|token| Some(unverified_jwt_claims(&token)?.get("sub")?.as_str()?.to_owned()));
        named.unwrap_or_else(|| self.issuer.id.clone())
    }
}
