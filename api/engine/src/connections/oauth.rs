//! Tokens for OAUTHBEARER, by OAuth's client credentials grant. Errors are clauses.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use weir_protocol::{Der, TokenSource};

use super::RouteLogin;
use crate::now_ms;
use crate::opaque::claims_in;
use crate::web::Web;

const ASSUMED_LIFETIME: Duration = Duration::from_secs(300);
const LONGEST_LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// Every connection of a sampling pass would otherwise ask an endpoint that is down.
const REST_AFTER_FAILURE: Duration = Duration::from_secs(1);
const PAUSES_BEFORE_RETRIES: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];
const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'*');

pub(super) struct ClientCredentials {
    login: RouteLogin,
    secret: String,
    web: Web,
    held: Mutex<Option<Held>>,
    /// Locked while a token is fetched. It holds the last failure.
    fetching: tokio::sync::Mutex<Option<(Instant, String)>>,
}

#[derive(Clone)]
struct Held {
    token: String,
    renew_at: Instant,
    /// A little before it expires, so that a login with it still lasts for its request.
    good_until: Instant,
}

impl ClientCredentials {
    pub fn new(login: RouteLogin, secret: String, also_trusted: &[Der]) -> Result<Self, String> {
        Ok(Self {
            login,
            secret,
            web: Web::new(also_trusted)?,
            held: Mutex::default(),
            fetching: Default::default(),
        })
    }

    async fn renew(self: Arc<Self>) -> Result<String, String> {
        let mut failure = self.fetching.lock().await;
        if let Some(held) = self.held.lock().clone().filter(|held| Instant::now() < held.renew_at) {
            return Ok(held.token);
        }
        if let Some((_, cause)) = failure.as_ref().filter(|(at, _)| at.elapsed() < REST_AFTER_FAILURE) {
            return Err(cause.clone());
        }
        let held =
            self.fetch().await.inspect_err(|cause| *failure = Some((Instant::now(), cause.clone())))?;
        Ok(self.held.lock().insert(held).token.clone())
    }

    async fn fetch(&self) -> Result<Held, String> {
        let asked_at = Instant::now();
        let encoded = [&self.login.username, &self.secret]
            .map(|text| utf8_percent_encode(text, UNRESERVED).to_string());
        let mut answer = self.ask(&self.login.username, &self.secret).await?;
        // Java sends them as they are. The standard wants them encoded, and some endpoints insist.
        if matches!(answer.0, 400 | 401) && encoded != [self.login.username.as_str(), &self.secret] {
            answer = self.ask(&encoded[0], &encoded[1]).await?;
        }
        let (status, body) = answer;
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
        let stated = body["expires_in"]
            .as_u64()
            .or_else(|| body["expires_in"].as_str()?.parse().ok())
            .map(Duration::from_secs);
        let signed = claims_in(token).and_then(|claims| {
            u64::try_from(claims.get("exp")?.as_i64()?.saturating_mul(1000).saturating_sub(now_ms())).ok()
        });
        let lifetime = stated
            .into_iter()
            .chain(signed.map(Duration::from_millis))
            .min()
            .unwrap_or(ASSUMED_LIFETIME)
            .min(LONGEST_LIFETIME);
        Ok(Held {
            token: token.to_owned(),
            renew_at: asked_at + lifetime / 2,
            good_until: asked_at + lifetime / 5 * 4,
        })
    }

    /// A connection may be waiting for this token, and should not fail for one hiccup.
    async fn ask(&self, id: &str, secret: &str) -> Result<(u16, Value), String> {
        for pause in PAUSES_BEFORE_RETRIES {
            let began = Instant::now();
            match self.ask_once(id, secret).await {
                Ok((429 | 500.., _)) | Err(_) if began.elapsed() < REST_AFTER_FAILURE => {
                    tokio::time::sleep(pause).await
                }
                settled => return settled,
            }
        }
        self.ask_once(id, secret).await
    }

    async fn ask_once(&self, id: &str, secret: &str) -> Result<(u16, Value), String> {
        let scope = self.login.scope.as_deref().map(|scope| ("scope", scope));
        let form: Vec<_> = [("grant_type", "client_credentials")].into_iter().chain(scope).collect();
        let request =
            self.web.0.post(self.login.token_url.as_deref().unwrap_or_default()).basic_auth(id, Some(secret));
        let answer = self.web.send(request.header("Accept", "application/json").form(&form).build()).await;
        let answer = answer.map_err(|cause| format!("the token endpoint can't be reached ({cause})"))?;
        Ok((answer.status().as_u16(), serde_json::from_slice(answer.body()).unwrap_or_default()))
    }
}

impl TokenSource for ClientCredentials {
    /// Renewal is a task of its own, so it goes on past the deadline of the call that set it off.
    fn token(self: Arc<Self>) -> BoxFuture<'static, Result<String, String>> {
        let (held, now) = (self.held.lock().clone(), Instant::now());
        let renewal =
            held.as_ref().is_none_or(|held| now >= held.renew_at).then(|| tokio::spawn(self.renew()));
        Box::pin(async move {
            match (held.filter(|held| now < held.good_until), renewal) {
                (Some(held), _) => Ok(held.token),
                (None, Some(renewal)) => renewal.await.map_err(|error| error.to_string())?,
                (None, None) => Err("there is no token".into()),
            }
        })
    }

    fn forget(&self, token: &str) {
        self.held.lock().take_if(|held| held.token == token);
    }

    fn subject(&self) -> String {
        let named = self
            .held
            .lock()
            .as_ref()
            .and_then(|held| Some(claims_in(&held.token)?.get("sub")?.as_str()?.to_owned()));
        named.unwrap_or_else(|| self.login.username.clone())
    }
}
