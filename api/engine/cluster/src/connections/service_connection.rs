//! The client of an HTTP service beside Kafka. It adds the login to each request.

use std::sync::Arc;

use reqwest::{Method, Request, RequestBuilder, StatusCode, Url};
use tokio::time::{Instant, timeout_at};
use weir_base::rotation::Rotating;
use weir_base::web::{HttpClient, HttpError, HttpResponse, MAX_RESPONSE_MIB, REQUEST_TIMEOUT};
use weir_protocol::{Identity, TokenSource};

use super::oauth::{ClientCredentials, OAuthClient};
use super::rotation::FromFiles;
use super::service_config::{EXTENSION_HEADERS, ServiceConfig, ServiceEndpoint};

const MAX_LARGE_RESPONSE_MIB: usize = 64;

/// Clones share their connections and their token.
#[derive(Clone)]
pub struct ServiceConnection {
    url: String,
    access: Rotating<ServiceAccess>,
}

/// What is made of a service's certificates and secrets.
pub(super) struct ServiceAccess {
    web: HttpClient,
    login: ServiceLogin,
    /// What is sent beside a bearer token.
    token_headers: Vec<(&'static str, String)>,
}

enum ServiceLogin {
    Anonymous,
    Basic { username: String, password: Option<String> },
    Bearer(String),
    OAuth(Arc<ClientCredentials>),
}

impl ServiceConfig {
    /// It sends nothing yet. The error is a sentence fragment.
    pub fn connection(&self) -> Result<ServiceConnection, String> {
        Ok(ServiceConnection::new(&self.endpoint.url, self.rotating(Self::access)?))
    }

    pub(super) fn access(&self) -> Result<ServiceAccess, String> {
        let ServiceEndpoint { url, username, trusted, token_url, scope, extensions, own_chain } =
            &self.endpoint;
        let client_of = |url: &str| {
            let own = self.secrets.key.clone().map(|key| Identity { chain: own_chain.clone(), key });
            HttpClient::for_url(url, trusted, own)
        };
        let login = match (token_url, username.clone(), self.secrets.password.clone()) {
            (Some(token_url), id, secret) => {
                let client = OAuthClient {
                    token_url: token_url.clone(),
                    id: id.unwrap_or_default(),
                    secret: secret.unwrap_or_default(),
                    scope: scope.clone(),
                    web: client_of(token_url)?,
                };
                ServiceLogin::OAuth(Arc::new(ClientCredentials::new(client)))
            }
            (None, Some(username), password) => ServiceLogin::Basic { username, password },
            (None, None, Some(token)) => ServiceLogin::Bearer(token),
            (None, None, None) => ServiceLogin::Anonymous,
        };
        let token_headers = EXTENSION_HEADERS
            .into_iter()
            .filter_map(|(name, header)| Some((header, extensions.get(name)?.clone())))
            .collect();
        Ok(ServiceAccess { web: client_of(url)?, login, token_headers })
    }
}

impl ServiceConnection {
    pub(super) fn new(url: &str, access: Rotating<ServiceAccess>) -> Self {
        Self { url: url.to_owned(), access }
    }

    /// The same login and certificates, for another server of the same scheme.
    pub fn for_server(&self, url: &str) -> Self {
        Self::new(url, self.access.clone())
    }

    /// It has no trailing slash.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// `url` is a whole URL on the service's server. A timeout that is set on the request replaces the default one,
    /// and includes the wait for a token.
    pub fn request(&self, method: Method, url: &str) -> RequestBuilder {
        self.access.current().web.0.request(method, url)
    }

    /// Any status is an answer. Its body may have 8 MiB.
    pub async fn send(&self, request: RequestBuilder) -> Result<HttpResponse, HttpError> {
        self.send_up_to(MAX_RESPONSE_MIB, request).await
    }

    /// Likewise, for a body of up to 64 MiB.
    pub async fn send_large(&self, request: RequestBuilder) -> Result<HttpResponse, HttpError> {
        self.send_up_to(MAX_LARGE_RESPONSE_MIB, request).await
    }

    async fn send_up_to(&self, max_mib: usize, request: RequestBuilder) -> Result<HttpResponse, HttpError> {
        let request = request.build()?;
        if !Url::parse(&self.url).is_ok_and(|own| own.origin() == request.url().origin()) {
            return Err(HttpError::not_sent("the request is for a server other than the configured one"));
        }
        self.access.current().send(max_mib, request).await
    }
}

impl ServiceAccess {
    async fn send(&self, max_mib: usize, request: Request) -> Result<HttpResponse, HttpError> {
        let deadline = Instant::now() + request.timeout().copied().unwrap_or(REQUEST_TIMEOUT);
        let request = RequestBuilder::from_parts(self.web.0.clone(), request);
        let request = match &self.login {
            ServiceLogin::Anonymous => request,
            ServiceLogin::Basic { username, password } => request.basic_auth(username, password.as_ref()),
            ServiceLogin::Bearer(token) => self.with_token(request, token),
            ServiceLogin::OAuth(tokens) => {
                // A token can be revoked before it expires. A request that was refused with it has changed nothing.
                let second_attempt = request.try_clone();
                let answer = self.send_with_oauth(tokens, max_mib, request, deadline).await?;
                return match second_attempt.filter(|_| answer.status() == StatusCode::UNAUTHORIZED) {
                    Some(request) => self.send_with_oauth(tokens, max_mib, request, deadline).await,
                    None => Ok(answer),
                };
            }
        };
        self.web.send_up_to(max_mib, request.build()).await
    }

    /// A token that the service refuses is not used again.
    async fn send_with_oauth(
        &self,
        tokens: &Arc<ClientCredentials>,
        max_mib: usize,
        request: RequestBuilder,
        deadline: Instant,
    ) -> Result<HttpResponse, HttpError> {
        let token = match timeout_at(deadline, tokens.clone().current()).await {
            Ok(token) => token.map_err(HttpError::not_sent)?,
            Err(_) => {
                return Err(HttpError::timed_out_before_sending("the token endpoint did not answer in time"));
            }
        };
        let time_left = deadline.saturating_duration_since(Instant::now());
        let request = self.with_token(request, &token).timeout(time_left).build();
        let answer = self.web.send_up_to(max_mib, request).await?;
        if answer.status() == StatusCode::UNAUTHORIZED {
            tokens.forget(&token);
        }
        Ok(answer)
    }

    fn with_token(&self, request: RequestBuilder, token: &str) -> RequestBuilder {
        let headers = self.token_headers.iter();
        headers
            .fold(request.bearer_auth(token), |request, (name, value)| request.header(*name, value.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::time::Duration;

    use parking_lot::Mutex;
    use serde_json::{Value, json};
    use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
    use tokio::net::TcpListener;

    use super::super::resolve_service;
    use super::*;

    /// A server that gives its answers in order, and after the last one stays silent.
    struct ScriptedServer {
        url: String,
        /// The head of each request, in lower case.
        requests: Arc<Mutex<Vec<String>>>,
    }

    impl ScriptedServer {
        async fn start(answers: Vec<(u16, String)>) -> Self {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let url = format!("http://{}", listener.local_addr().unwrap());
            let requests = Arc::new(Mutex::new(Vec::new()));
            let received = requests.clone();
            tokio::spawn(async move {
                for (status, body) in answers {
                    let mut stream = BufReader::new(listener.accept().await.unwrap().0);
                    let mut head = String::new();
                    while stream.read_line(&mut head).await.unwrap() > "\r\n".len() {}
                    let head = head.to_lowercase();
                    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
                    let mut content = vec![0_u8; length.map_or(0, |length| length.parse().unwrap())];
                    stream.read_exact(&mut content).await.unwrap();
                    received.lock().push(head);
                    let length = body.len();
                    let answer = format!(
                        "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}"
                    );
                    // The client hangs up on an answer that is too large.
                    let _ = stream.write_all(answer.as_bytes()).await;
                }
                std::future::pending::<()>().await;
            });
            Self { url, requests }
        }

        async fn with_statuses(statuses: &[u16]) -> Self {
            Self::start(statuses.iter().map(|status| (*status, String::new())).collect()).await
        }

        fn headers(&self, name: &str) -> Vec<String> {
            let start = format!("{name}: ");
            let requests = self.requests.lock();
            let lines = requests.iter().flat_map(|head| head.lines());
            lines.filter_map(|line| line.strip_prefix(start.as_str())).map(str::to_owned).collect()
        }
    }

    fn connection(written: Value) -> ServiceConnection {
        let config = resolve_service(serde_json::from_value(written).unwrap(), Path::new(""));
        config.unwrap().connection().unwrap()
    }

    fn oauth_connection(service: &ScriptedServer, issuer: &ScriptedServer) -> ServiceConnection {
        connection(json!({
            "url": service.url, "token_url": issuer.url, "username": "weir", "password": "hunter2",
            "extensions": {"logicalCluster": "lsrc-1", "identityPoolId": "pool-1"},
        }))
    }

    fn root_of(connection: &ServiceConnection) -> RequestBuilder {
        connection.request(Method::GET, connection.url())
    }

    #[tokio::test]
    async fn a_token_is_reused_and_after_a_refusal_replaced_once() {
        let tokens = ["a", "b", "c"].map(|token| (200, json!({"access_token": token}).to_string()));
        let issuer = ScriptedServer::start(tokens.into()).await;
        let service = ScriptedServer::with_statuses(&[200, 200, 401, 200, 401, 401]).await;
        let connection = oauth_connection(&service, &issuer);
        for expected in [200, 200, 200, 401] {
            assert_eq!(connection.send(root_of(&connection)).await.unwrap().status().as_u16(), expected);
        }
        let sent = ["a", "a", "a", "b", "b", "c"].map(|token| format!("bearer {token}"));
        assert_eq!(service.headers("authorization"), sent);
        assert_eq!(service.headers("target-sr-cluster"), ["lsrc-1"; 6]);
        assert_eq!(service.headers("confluent-identity-pool-id"), ["pool-1"; 6]);
    }

    #[tokio::test]
    async fn without_a_token_nothing_is_sent() {
        let issuer = ScriptedServer::start(vec![(401, json!({"error": "invalid_client"}).to_string())]).await;
        let service = ScriptedServer::with_statuses(&[200]).await;
        let connection = oauth_connection(&service, &issuer);
        let refusal = connection.send(root_of(&connection)).await.unwrap_err();
        assert!(refusal.to_string().contains("invalid_client"), "{refusal}");
        assert!(!refusal.may_have_arrived() && !refusal.is_timeout());

        let connection = oauth_connection(&service, &issuer);
        let silence =
            connection.send(root_of(&connection).timeout(Duration::from_millis(50))).await.unwrap_err();
        assert!(!silence.may_have_arrived() && silence.is_timeout());
        assert!(service.requests.lock().is_empty());
    }

    #[tokio::test]
    async fn a_request_that_gets_no_answer_may_have_arrived() {
        let service = ScriptedServer::with_statuses(&[]).await;
        let connection = connection(json!({"url": service.url}));
        let error =
            connection.send(root_of(&connection).timeout(Duration::from_millis(50))).await.unwrap_err();
        assert!(error.may_have_arrived() && error.is_timeout());
    }

    #[tokio::test]
    async fn the_login_goes_to_no_other_server() {
        let service = ScriptedServer::with_statuses(&[200]).await;
        let other = ScriptedServer::with_statuses(&[200]).await;
        let connection = connection(json!({"url": service.url, "password": "hunter2"}));
        let error = connection.send(connection.request(Method::GET, &other.url)).await.unwrap_err();
        assert!(!error.may_have_arrived() && other.requests.lock().is_empty());
        connection.send(root_of(&connection)).await.unwrap();
        assert_eq!(service.headers("authorization"), ["bearer hunter2"]);
    }

    #[tokio::test]
    async fn only_a_large_send_takes_more_than_the_usual_limit() {
        let body = " ".repeat((MAX_RESPONSE_MIB << 20) + 1);
        let service = ScriptedServer::start(vec![(200, body.clone()); 2]).await;
        let connection = connection(json!({"url": service.url}));
        let error = connection.send(root_of(&connection)).await.unwrap_err();
        assert!(error.to_string().contains("larger than 8 MiB") && error.may_have_arrived(), "{error}");
        assert_eq!(connection.send_large(root_of(&connection)).await.unwrap().body().len(), body.len());
    }
}
