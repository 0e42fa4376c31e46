//! The HTTP client for services that an administrator has configured. It limits the time and the size of a
//! response, and follows no redirects.

use std::error::Error;
use std::time::Duration;

use rustls::AlertDescription;
use weir_protocol::{Der, Identity, Tls};

pub type HttpRequest = http::Request<Vec<u8>>;
pub type HttpResponse = http::Response<Vec<u8>>;

pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(8);
pub const MAX_RESPONSE_MIB: usize = 8;
/// Under TLS 1.3, a server's refusal of the client's certificate arrives only after the request has been written.
const CERTIFICATE_REFUSALS: [AlertDescription; 7] = [
    AlertDescription::BadCertificate,
    AlertDescription::CertificateExpired,
    AlertDescription::CertificateRequired,
    AlertDescription::CertificateRevoked,
    AlertDescription::CertificateUnknown,
    AlertDescription::UnknownCA,
    AlertDescription::UnsupportedCertificate,
];

#[derive(Clone)]
pub struct HttpClient(pub reqwest::Client);

/// Why a request got no whole answer. It displays as a sentence fragment.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{cause}")]
pub struct HttpError {
    cause: String,
    may_have_arrived: bool,
    is_timeout: bool,
}

impl HttpClient {
    pub fn new(also_trusted: &[Der]) -> Result<Self, String> {
        Self::with_tls(Tls::for_https(also_trusted, None)?)
    }

    /// A client of the one server at `url`. With an identity of its own, it does mutual TLS.
    pub fn for_url(url: &str, also_trusted: &[Der], own: Option<Identity>) -> Result<Self, String> {
        Self::with_tls(if is_https(url) { Tls::for_https(also_trusted, own)? } else { web_tls(false)? })
    }

    fn with_tls(tls: rustls::ClientConfig) -> Result<Self, String> {
        let builder = reqwest::Client::builder().tls_backend_preconfigured(tls);
        let builder =
            builder.redirect(reqwest::redirect::Policy::none()).timeout(REQUEST_TIMEOUT).user_agent("weir");
        builder.build().map(Self).map_err(|error| with_causes(&error))
    }

    pub async fn send(&self, request: reqwest::Result<reqwest::Request>) -> Result<HttpResponse, HttpError> {
        self.send_up_to(MAX_RESPONSE_MIB, request).await
    }

    pub async fn send_up_to(
        &self,
        max_mib: usize,
        request: reqwest::Result<reqwest::Request>,
    ) -> Result<HttpResponse, HttpError> {
        let mut response = self.0.execute(request?).await?;
        let mut buffered = HttpResponse::new(Vec::new());
        *buffered.status_mut() = response.status();
        *buffered.headers_mut() = response.headers().clone();
        while let Some(chunk) = response.chunk().await? {
            buffered.body_mut().extend_from_slice(&chunk);
            if buffered.body().len() > max_mib << 20 {
                let cause = format!("its answer is larger than {max_mib} MiB");
                return Err(HttpError { cause, may_have_arrived: true, is_timeout: false });
            }
        }
        Ok(buffered)
    }

    pub async fn exchange(self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        self.send(request.try_into()).await
    }
}

impl HttpError {
    pub fn not_sent(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), may_have_arrived: false, is_timeout: false }
    }

    pub fn timed_out_before_sending(cause: impl Into<String>) -> Self {
        Self { is_timeout: true, ..Self::not_sent(cause) }
    }

    /// It is false only if the server certainly did not get the request, and so has changed nothing.
    pub fn may_have_arrived(&self) -> bool {
        self.may_have_arrived
    }

    pub fn is_timeout(&self) -> bool {
        self.is_timeout
    }
}

impl From<reqwest::Error> for HttpError {
    /// The URL is left out because it can contain a secret.
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let tls_failure = tls_failure_in(&error);
        let is_certificate_refused = matches!(
            tls_failure,
            Some(rustls::Error::AlertReceived(alert)) if CERTIFICATE_REFUSALS.contains(alert)
        );
        Self {
            cause: match tls_failure {
                Some(failure) => format!("TLS failed: {}", Tls::explain(failure)),
                // The two outer errors say only that a request could not be sent.
                None => with_causes(
                    error.source().and_then(Error::source).filter(|_| error.is_connect()).unwrap_or(&error),
                ),
            },
            may_have_arrived: !(error.is_builder() || error.is_connect() || is_certificate_refused),
            is_timeout: error.is_timeout(),
        }
    }
}

pub fn tls_failure_in<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a rustls::Error> {
    if let Some(failure) = error.downcast_ref::<rustls::Error>() {
        return Some(failure);
    }
    // The source of an I/O error skips the error that it wraps.
    match error.downcast_ref::<std::io::Error>() {
        Some(error) => tls_failure_in(error.get_ref()?),
        None => tls_failure_in(error.source()?),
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
pub fn with_causes(error: &dyn Error) -> String {
    let causes = std::iter::successors(Some(error), |error| (*error).source()).map(ToString::to_string);
    format!("{:.400}", causes.collect::<Vec<_>>().join(": "))
}

/// The TLS config for a client of one URL. For plain HTTP, it skips the slow loading of root certificates.
pub fn web_tls(is_https: bool) -> Result<rustls::ClientConfig, String> {
    if is_https {
        return Tls::for_https(&[], None);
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

    #[test]
    fn a_tls_failure_is_found_inside_io_errors() {
        let refusal = rustls::Error::AlertReceived(AlertDescription::CertificateRequired);
        let wrapped = std::io::Error::other(std::io::Error::other(refusal.clone()));
        assert_eq!(tls_failure_in(&wrapped), Some(&refusal));
        assert_eq!(tls_failure_in(&std::io::Error::other("connection reset")), None);
    }
}
