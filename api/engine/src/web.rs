//! Requests to services that an administrator has named: bounded in time and size, and never redirected.

use std::time::Duration;

use openidconnect::{HttpRequest, HttpResponse};
use weir_protocol::{Der, Tls};

const PATIENCE: Duration = Duration::from_secs(8);
const LARGEST_ANSWER: usize = 8 << 20;

#[derive(Clone)]
pub(crate) struct Web(pub reqwest::Client);

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Failure(String);

impl Web {
    pub fn new(also_trusted: &[Der]) -> Result<Self, String> {
        let builder = reqwest::Client::builder().tls_backend_preconfigured(Tls::for_https(also_trusted)?);
        let builder =
            builder.redirect(reqwest::redirect::Policy::none()).timeout(PATIENCE).user_agent("weir");
        builder.build().map(Self).map_err(|error| with_causes(&error))
    }

    pub async fn send(&self, request: reqwest::Result<reqwest::Request>) -> Result<HttpResponse, Failure> {
        let mut response = self.0.execute(request?).await?;
        let mut answer = HttpResponse::new(Vec::new());
        (*answer.status_mut(), *answer.headers_mut()) = (response.status(), response.headers().clone());
        while let Some(chunk) = response.chunk().await? {
            answer.body_mut().extend(chunk);
            if answer.body().len() > LARGEST_ANSWER {
                return Err(Failure("its answer is larger than 8 MiB".into()));
            }
        }
        Ok(answer)
    }

    pub async fn exchange(self, request: HttpRequest) -> Result<HttpResponse, Failure> {
        self.send(request.try_into()).await
    }
}

impl From<reqwest::Error> for Failure {
    /// A URL can hold a secret.
    fn from(error: reqwest::Error) -> Self {
        Self(with_causes(&error.without_url()))
    }
}

/// None unless it is an http or https URL as it stands. The parser alone would mend `https:host` and drop line breaks.
pub fn web_address(text: &str) -> Option<reqwest::Url> {
    let (scheme, rest) = text.split_once("://")?;
    let is_web = ["http", "https"].iter().any(|known| scheme.eq_ignore_ascii_case(known));
    let is_clean = !rest.starts_with('/') && !rest.contains(|it: char| it.is_whitespace() || it.is_control());
    reqwest::Url::parse(text).ok().filter(|_| is_web && is_clean)
}

pub fn is_https(url: &str) -> bool {
    url.to_lowercase().starts_with("https:")
}

/// Libraries put what went wrong in the causes of their errors.
pub(crate) fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string);
    format!("{:.400}", causes.collect::<Vec<_>>().join(": "))
}

/// What a client of one URL needs. Plain HTTP does without the time that loading the authorities takes.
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
    fn an_address_is_taken_only_as_it_stands() {
        for sound in ["http://wiki", "HTTPS://wiki.example:8443/a%20b?c=http://d"] {
            assert!(web_address(sound).is_some(), "{sound}");
        }
        for mendable in [
            "https:wiki",
            "https:///wiki",
            "https://wi\nki",
            "https://wiki/a b",
            " https://wiki",
            "ftp://wiki",
            "https://",
        ] {
            assert_eq!(web_address(mendable), None, "{mendable:?}");
        }
    }
}
