//! Signs webhook requests according to the Standard Webhooks specification.

use aws_lc_rs::hmac;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::{BASE64_STANDARD, Engine as _};

const PREFIX: &str = "whsec_";
/// A secret that is mostly punctuation decodes to a key shorter than this, which is not used.
const MIN_KEY_BYTES: usize = 8;

const LENIENT_BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub(super) fn headers(secret: &str, id: &str, seconds: i64, body: &str) -> Vec<(&'static str, String)> {
    let signed = format!("{id}.{seconds}.{body}");
    let signatures = signing_keys(secret).into_iter().map(|key| {
        let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), signed.as_bytes());
        format!("v1,{}", BASE64_STANDARD.encode(signature))
    });
    vec![
        ("webhook-id", id.to_owned()),
        ("webhook-timestamp", seconds.to_string()),
        ("webhook-signature", Vec::from_iter(signatures).join(" ")),
    ]
}

/// Without the prefix, a receiver may use a secret as raw bytes or decode it, so it gets a signature for
/// each.
pub(crate) fn signing_keys(secret: &str) -> Vec<Vec<u8>> {
    let raw = (!secret.starts_with(PREFIX)).then(|| secret.into());
    raw.into_iter().chain(decode_secret(secret)).collect()
}

/// The key that the specification's libraries derive from a secret. Python's drops whatever is not base64.
pub(crate) fn decode_secret(secret: &str) -> Option<Vec<u8>> {
    if let Some(encoded) = secret.strip_prefix(PREFIX) {
        return LENIENT_BASE64.decode(encoded).ok();
    }
    let encoded =
        secret.replace(|character: char| !character.is_ascii_alphanumeric() && !"+/".contains(character), "");
    LENIENT_BASE64.decode(encoded).ok().filter(|key| key.len() >= MIN_KEY_BYTES)
}
