//! The TLS client, and what its failures mean.

use std::io;
use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use super::{Der, subject_of};
use crate::Fault;

static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
static SYSTEM_AUTHORITIES: LazyLock<Vec<CertificateDer<'static>>> =
    LazyLock::new(|| rustls_native_certs::load_native_certs().certs);

/// What is checked of the other side's certificate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verification {
    IssuerAndName,
    Issuer,
    Nothing,
}

pub struct Identity {
    pub chain: Vec<Der>,
    pub key: Der,
}

pub struct Tls {
    config: Arc<ClientConfig>,
    pub(super) own_subject: Option<String>,
}

impl Tls {
    /// If `trusted` is empty, the system's CAs are trusted. The error is a phrase to put inside a sentence.
    pub fn new(verification: Verification, trusted: &[Der], own: Option<Identity>) -> Result<Self, String> {
        let own_subject = own.as_ref().and_then(|own| own.chain.first()).map(|leaf| subject_of(leaf));
        Ok(Self { config: Arc::new(configure(verification, trusted, trusted.is_empty(), own)?), own_subject })
    }

    /// For HTTPS to other services, which the system's authorities or these may have signed.
    pub fn for_https(also_trusted: &[Der], own: Option<Identity>) -> Result<ClientConfig, String> {
        configure(Verification::IssuerAndName, also_trusted, true, own)
    }

    /// What a failure means for Weir's settings, as a phrase to put inside a sentence.
    pub fn explain(failure: &rustls::Error) -> String {
        use CertificateError::*;
        match failure {
            rustls::Error::InvalidCertificate(UnknownIssuer | BadSignature) => {
                "its certificate is not signed by an authority that Weir trusts; add that authority's \
                 certificate to the truststore"
                    .into()
            }
            rustls::Error::InvalidCertificate(cause @ (NotValidForName | NotValidForNameContext { .. })) => {
                format!(
                    "its certificate is for another host ({cause}); the host must be among its subject \
                     alternative names"
                )
            }
            rustls::Error::InvalidCertificate(cause) => {
                format!("its certificate can't be accepted ({cause})")
            }
            rustls::Error::AlertReceived(alert) => format!(
                "it refused Weir ({alert:?}); it may need a client certificate, or not trust the one given"
            ),
            rustls::Error::InvalidMessage(_) => "it does not use TLS".into(),
            other => other.to_string(),
        }
    }

    pub(crate) async fn connect(&self, host: &str, stream: TcpStream) -> Result<TlsStream<TcpStream>, Fault> {
        let name = ServerName::try_from(host.to_owned())
            .map_err(|_| Fault::TlsFailed("its host name is not valid in a certificate".into()))?;
        TlsConnector::from(self.config.clone()).connect(name, stream).await.map_err(|error| {
            fault_in(&error).unwrap_or_else(|| {
                Fault::TlsFailed(
                    "it closed the connection; it may be a port without TLS, or need a client certificate"
                        .into(),
                )
            })
        })
    }
}

fn configure(
    verification: Verification,
    trusted: &[Der],
    trusts_system: bool,
    own: Option<Identity>,
) -> Result<ClientConfig, String> {
    let mut authorities = RootCertStore::empty();
    let (_, unreadable) =
        authorities.add_parsable_certificates(trusted.iter().map(|der| CertificateDer::from(&der[..])));
    if unreadable > 0 && authorities.is_empty() {
        return Err("no certificate in the truststore can be read".into());
    }
    if trusts_system {
        authorities.add_parsable_certificates(SYSTEM_AUTHORITIES.iter().cloned());
    }
    let verifier = Arc::new(Verifier { verification, authorities, pinned: trusted.to_vec() });
    let builder = ClientConfig::builder_with_provider(PROVIDER.clone()).with_safe_default_protocol_versions();
    let builder =
        builder.map_err(|error| error.to_string())?.dangerous().with_custom_certificate_verifier(verifier);
    let Some(Identity { chain, key }) = own else { return Ok(builder.with_no_client_auth()) };
    builder
        .with_client_auth_cert(chain.into_iter().map(Into::into).collect(), PrivateKeyDer::try_from(key)?)
        .map_err(|error| match error {
            rustls::Error::InconsistentKeys(_) => "the key does not belong to the certificate".into(),
            other => format!(
                "the key or its certificate can't be used ({other}); Weir needs X.509 version 3, and RSA \
                 of 2048 bits or more, ECDSA or Ed25519"
            ),
        })
}

/// Under TLS 1.3, a refusal of the client's certificate arrives only with the first read.
pub(crate) fn fault_in(error: &io::Error) -> Option<Fault> {
    Some(Fault::TlsFailed(Tls::explain(error.get_ref()?.downcast_ref::<rustls::Error>()?)))
}

#[derive(Debug)]
struct Verifier {
    verification: Verification,
    authorities: RootCertStore,
    /// As in Java, a truststore may hold the broker's own certificate.
    pinned: Vec<Der>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.verification != Verification::Nothing {
            let parsed = ParsedCertificate::try_from(leaf)?;
            if !self.pinned.iter().any(|pinned| **leaf == **pinned) {
                let algorithms = PROVIDER.signature_verification_algorithms.all;
                verify_server_cert_signed_by_trust_anchor(
                    &parsed,
                    &self.authorities,
                    intermediates,
                    now,
                    algorithms,
                )?;
            }
            if self.verification == Verification::IssuerAndName {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, leaf, signed, &PROVIDER.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, leaf, signed, &PROVIDER.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}
