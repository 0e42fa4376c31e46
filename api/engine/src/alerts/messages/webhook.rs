//! Signatures, as the Standard Webhooks specification has them.

use aws_lc_rs::hmac;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::{BASE64_STANDARD, Engine as _};

const PREFIX: &str = "whsec_";
/// Less than this is left of a secret that is mostly punctuation.
const SHORTEST_KEY: usize = 8;

const BASE64_AS_VERIFIERS_READ_IT: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub(super) fn headers(secret: &str, id: &str, seconds: i64, body: &str) -> Vec<(&'static str, String)> {
    let signed = format!("{id}.{seconds}.{body}");
    let signatures = keys(secret).into_iter().map(|key| {
        let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), signed.as_bytes());
        format!("v1,{}", BASE64_STANDARD.encode(signature))
    });
    vec![
        ("webhook-id", id.to_owned()),
        ("webhook-timestamp", seconds.to_string()),
        ("webhook-signature", Vec::from_iter(signatures).join(" ")),
    ]
}

/// Without the prefix, a receiver may take a secret as it stands or decode it, so it gets a signature for each way.
pub(in crate::alerts) fn keys(secret: &str) -> Vec<Vec<u8>> {
    let as_it_stands = (!secret.starts_with(PREFIX)).then(|| secret.into());
    as_it_stands.into_iter().chain(decoded(secret)).collect()
}

/// The key that the specification's libraries make of a secret. Python's drops whatever is not base64.
pub(in crate::alerts) fn decoded(secret: &str) -> Option<Vec<u8>> {
    if let Some(encoded) = secret.strip_prefix(PREFIX) {
        return BASE64_AS_VERIFIERS_READ_IT.decode(encoded).ok();
    }
    let encoded =
        secret.replace(|letter: char| !letter.is_ascii_alphanumeric() && !"+/".contains(letter), "");
    BASE64_AS_VERIFIERS_READ_IT.decode(encoded).ok().filter(|key| key.len() >= SHORTEST_KEY)
}
