//! Fetches tokens with OAuth's client credentials grant, for OAUTHBEARER and for HTTP services. Errors are sentence
//! fragments.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use weir_base::opaque::unverified_jwt_claims;
use weir_base::time::{between, now_ms};
use weir_base::web::{HttpClient, web_address};
use weir_protocol::TokenSource;

const DEFAULT_LIFETIME: Duration = Duration::from_mins(5);
const MAX_LIFETIME: Duration = Duration::from_hours(24);
/// Without this, every connection in a sampling pass would call a token endpoint that is down.
const FAILURE_BACKOFF: Duration = Duration::from_secs(1);
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];
const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'*');

pub(super) struct OAuthClient {
    pub token_url: String,
    pub id: String,
    pub secret: String,
    pub scope: Option<String>,
}

pub(super) struct ClientCredentials {
    client: OAuthClient,
    web: HttpClient,
    cached: Mutex<Option<CachedToken>>,
    /// It is locked while a token is being fetched, and holds the last failure.
    fetching: tokio::sync::Mutex<Option<(Instant, String)>>,
}

#[derive(Clone)]
struct CachedToken {
    token: String,
    renew_at: Instant,
    /// This is a little before the token expires, so that a login with it outlasts the request that follows.
    usable_until: Instant,
}

pub(super) fn check_token_url(url: &str) -> Result<(), &'static str> {
    match web_address(url) {
        Some(url) if url.password().is_none() => Ok(()),
        _ => Err("it must be an http or https URL, without a password"),
    }
}

impl ClientCredentials {
    /// `web` is the client of the token endpoint.
    pub fn new(client: OAuthClient, web: HttpClient) -> Self {
        Self { client, web, cached: Mutex::default(), fetching: Default::default() }
    }

    async fn renew(self: Arc<Self>) -> Result<String, String> {
        let mut failure = self.fetching.lock().await;
        if let Some(cached) = self.cached.lock().clone().filter(|cached| Instant::now() < cached.renew_at) {
            return Ok(cached.token);
        }
        if let Some((_, cause)) = failure.as_ref().filter(|(at, _)| at.elapsed() < FAILURE_BACKOFF) {
            return Err(cause.clone());
        }
        let cached =
            self.fetch().await.inspect_err(|cause| *failure = Some((Instant::now(), cause.clone())))?;
        Ok(self.cached.lock().insert(cached).token.clone())
    }

    async fn fetch(&self) -> Result<CachedToken, String> {
        let requested_at = Instant::now();
        let OAuthClient { id, secret, .. } = &self.client;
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
        let lifetime =
            from_response.into_iter().chain(from_claims).min().unwrap_or(DEFAULT_LIFETIME).min(MAX_LIFETIME);
        Ok(CachedToken {
            token: token.to_owned(),
            renew_at: requested_at + lifetime / 2,
            usable_until: requested_at + lifetime / 5 * 4,
        })
    }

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
        let scope = self.client.scope.as_deref().map(|scope| ("scope", scope));
        let form: Vec<_> = [("grant_type", "client_credentials")].into_iter().chain(scope).collect();
        let request = self.web.0.post(&self.client.token_url).basic_auth(id, Some(secret));
        let response = self.web.send(request.header("Accept", "application/json").form(&form).build()).await;
        let response = response.map_err(|cause| format!("the token endpoint can't be reached ({cause})"))?;
        Ok((response.status().as_u16(), serde_json::from_slice(response.body()).unwrap_or_default()))
    }
}

impl TokenSource for ClientCredentials {
    /// Renewal runs in its own task, so it continues past the deadline of the call that started it.
    fn token(self: Arc<Self>) -> BoxFuture<'static, Result<String, String>> {
        let cached = self.cached.lock().clone();
        let now = Instant::now();
        let renewal =
            cached.as_ref().is_none_or(|cached| now >= cached.renew_at).then(|| tokio::spawn(self.renew()));
        Box::pin(async move {
            match (cached.filter(|cached| now < cached.usable_until), renewal) {
                (Some(cached), _) => Ok(cached.token),
                (None, Some(renewal)) => renewal.await.map_err(|error| error.to_string())?,
                (None, None) => Err("there is no token".into()),
            }
        })
    }

    fn forget(&self, token: &str) {
        self.cached.lock().take_if(|cached| cached.token == token);
    }

    fn subject(&self) -> String {
        let named =
            self.cached.lock().as_ref().and_then(|cached| {
                Some(unverified_jwt_claims(&cached.token)?.get("sub")?.as_str()?.to_owned())
            });
        named.unwrap_or_else(|| self.client.id.clone())
    }
}
