//! Weir's own HTTPS.

use std::path::Path;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use weir_base::files::read_text;

pub fn configure(certificate: &Path, key: &Path) -> Result<ServerConfig, String> {
    let chain_text = read_text(certificate);
    let key_text = read_text(key);
    let chain = CertificateDer::pem_slice_iter(chain_text?.as_bytes())
        .collect::<Result<Vec<_>, _>>()
        .ok()
        .filter(|chain| !chain.is_empty());
    let chain = chain.ok_or_else(|| format!("{} holds no PEM certificate", certificate.display()))?;
    let secret = PrivateKeyDer::from_pem_slice(key_text?.as_bytes())
        .map_err(|_| format!("{} holds no unencrypted PEM key", key.display()))?;
    let builder =
        ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions();
    builder
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, secret))
        .map_err(|error| format!("{} can't be used with {}: {error}", key.display(), certificate.display()))
}
