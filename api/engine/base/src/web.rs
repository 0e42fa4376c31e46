//! The HTTP client for services that an administrator has configured. It limits the time and the size of a
//! response, and follows no redirects.

use std::time::Duration;

use weir_protocol::{Der, Tls};

pub type HttpRequest = http::Request<Vec<u8>>;
pub type HttpResponse = http::Response<Vec<u8>>;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(8);
const MAX_RESPONSE_BYTES: usize = 8 << 20;

#[derive(Clone)]
pub struct HttpClient(pub reqwest::Client);

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct HttpError(String);

impl HttpClient {
    pub fn new(also_trusted: &[Der]) -> Result<Self, String> {
        let builder = reqwest::Client::builder().tls_backend_preconfigured(Tls::for_https(also_trusted)?);
        let builder =
            builder.redirect(reqwest::redirect::Policy::none()).timeout(REQUEST_TIMEOUT).user_agent("weir");
        builder.build().map(Self).map_err(|error| with_causes(&error))
    }

    pub async fn send(&self, request: reqwest::Result<reqwest::Request>) -> Result<HttpResponse, HttpError> {
        let mut response = self.0.execute(request?).await?;
        let mut buffered = HttpResponse::new(Vec::new());
        *buffered.status_mut() = response.status();
        *buffered.headers_mut() = response.headers().clone();
        while let Some(chunk) = response.chunk().await? {
            buffered.body_mut().extend(chunk);
            if buffered.body().len() > MAX_RESPONSE_BYTES {
                return Err(HttpError("its answer is larger than 8 MiB".into()));
            }
        }
        Ok(buffered)
    }

    pub async fn exchange(self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        self.send(request.try_into()).await
    }
}

impl From<reqwest::Error> for HttpError {
    /// The URL is left out because it can contain a secret.
    fn from(error: reqwest::Error) -> Self {
        Self(with_causes(&error.without_url()))
    }
}

/// Accepts only a well-formed http or https URL. The parser alone would repair `https:host`, and drop line
/// breaks.
pub fn web_address(text: &str) -> Option<reqwest::Url> {
    let (scheme, rest) = text.split_once("://")?;
    let is_web = ["http", "https"].iter().any(|known| scheme.eq_ignore_ascii_case(known));
    let is_clean = !rest.starts_with('/') && !rest.contains(|it: char| it.is_whitespace() || it.is_control());
    reqwest::Url::parse(text).ok().filter(|_| is_web && is_clean)
}

pub fn is_https(url: &str) -> bool {
    url.to_lowercase().starts_with("https:")
}

/// Formats the whole chain of errors, since libraries often put the real problem in a source error.
pub fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string);
    format!("{:.400}", causes.collect::<Vec<_>>().join(": "))
}

/// The TLS config for a client of one URL. For plain HTTP, it skips the slow loading of root certificates.
pub fn web_tls(is_https: bool) -> Result<rustls::ClientConfig, String> {
    if is_https {
        return Tls::for_https(&[]);
    }
    let builder =
        rustls::ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().map_err(|error| error.to_string())?;
    Ok(builder.with_root_certificates(rustls::RootCertStore::empty()).with_no_client_auth())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_well_formed_address_is_accepted() {
        for valid in ["http://wiki", "HTTPS://wiki.example:8443/a%20b?c=http://d"] {
            assert!(web_address(valid).is_some(), "{valid}");
        }
        for invalid in [
            "https:wiki",
            "https:///wiki",
            "https://wi\nki",
            "https://wiki/a b",
            " https://wiki",
            "ftp://wiki",
            "https://",
        ] {
            assert_eq!(web_address(invalid), None, "{invalid:?}");
        }
    }
}
