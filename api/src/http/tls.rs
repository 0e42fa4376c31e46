//! Weir's own HTTPS.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use weir_base::files::read_text;
use weir_base::rotation::Rotating;

struct OwnCertificate(Rotating<CertifiedKey>);

pub fn configure(certificate: PathBuf, key: PathBuf) -> Result<ServerConfig, String> {
    let own = OwnCertificate(Rotating::new(move || read(&certificate, &key))?);
    let builder =
        ServerConfig::builder_with_provider(default_provider().into()).with_safe_default_protocol_versions();
    Ok(builder.map_err(|error| error.to_string())?.with_no_client_auth().with_cert_resolver(Arc::new(own)))
}

fn read(certificate: &Path, key: &Path) -> Result<CertifiedKey, String> {
    let chain_text = read_text(certificate);
    let key_text = read_text(key);
    let chain = CertificateDer::pem_slice_iter(chain_text?.as_bytes())
        .collect::<Result<Vec<_>, _>>()
        .ok()
        .filter(|chain| !chain.is_empty());
    let chain = chain.ok_or_else(|| format!("{} holds no PEM certificate", certificate.display()))?;
    let secret = PrivateKeyDer::from_pem_slice(key_text?.as_bytes())
        .map_err(|_| format!("{} holds no unencrypted PEM key", key.display()))?;
    CertifiedKey::from_der(chain, secret, &default_provider())
        .map_err(|error| format!("{} can't be used with {}: {error}", key.display(), certificate.display()))
}

impl ResolvesServerCert for OwnCertificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.0.current())
    }
}

impl fmt::Debug for OwnCertificate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Weir's own certificate")
    }
}
