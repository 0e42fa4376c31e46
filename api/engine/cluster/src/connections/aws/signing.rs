//! The presigned request to connect, which MSK takes in place of a password.

use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{SignableBody, SignableRequest, SignatureLocation, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};
use weir_base::opaque::to_text;

const SERVICE: &str = "kafka-cluster";
const ACTION: &str = "kafka-cluster:Connect";
const LIFETIME: Duration = Duration::from_mins(15);
const USER_AGENT: &str = concat!("weir/", env!("CARGO_PKG_VERSION"));
const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// For the mechanism AWS_MSK_IAM, which signs for the broker's own name.
pub(super) fn as_json(
    credentials: Credentials,
    region: &str,
    host: &str,
    now: SystemTime,
) -> Result<String, String> {
    let unsigned = [("version", "2020_10_22"), ("host", host), ("user-agent", USER_AGENT)];
    let fields = signed_query(credentials, region, host, now)?.into_iter();
    let fields = fields.chain(unsigned.map(|(name, value)| (name, value.to_owned())));
    Ok(Value::from(Map::from_iter(fields.map(|(name, value)| (name.to_lowercase(), value.into()))))
        .to_string())
}

/// For OAUTHBEARER, which signs for the region's endpoint.
pub(super) fn as_bearer_token(
    credentials: Credentials,
    region: &str,
    now: SystemTime,
) -> Result<String, String> {
    let host = format!("kafka.{region}.amazonaws.com");
    let query =
        signed_query(credentials, region, &host, now)?.into_iter().chain([("User-Agent", USER_AGENT.into())]);
    let query = query.map(|(name, value)| format!("{name}={}", utf8_percent_encode(&value, UNRESERVED)));
    Ok(to_text(format!("https://{host}/?{}", Vec::from_iter(query).join("&"))))
}

fn signed_query(
    credentials: Credentials,
    region: &str,
    host: &str,
    now: SystemTime,
) -> Result<Vec<(&'static str, String)>, String> {
    let failed = |error: &dyn std::fmt::Display| format!("the request to connect can't be signed ({error})");
    let mut settings = SigningSettings::default();
    settings.signature_location = SignatureLocation::QueryParams;
    settings.expires_in = Some(LIFETIME);
    let identity = credentials.into();
    let parameters = SigningParams::builder().identity(&identity).region(region).name(SERVICE).time(now);
    let parameters = parameters.settings(settings).build().map_err(|error| failed(&error))?;
    let url = format!("https://{host}/?Action={}", utf8_percent_encode(ACTION, UNRESERVED));
    let request = SignableRequest::new("GET", url, std::iter::empty(), SignableBody::Bytes(&[]));
    let signed =
        request.and_then(|request| sign(request, &parameters.into())).map_err(|error| failed(&error))?;
    let added =
        signed.into_parts().0.into_parts().1.into_iter().map(|(name, value)| (name, value.into_owned()));
    Ok([("Action", ACTION.to_owned())].into_iter().chain(added).collect())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

    use super::*;

    /// What aws-msk-iam-sasl-signer-python 1.0.2 made of the same made-up credentials, at the same moment.
    const FROM_AWS: &str = "https://kafka.eu-west-1.amazonaws.com/?Action=kafka-cluster%3AConnect\
        &X-Amz-Algorithm=AWS4-HMAC-SHA256\
        &X-Amz-Credential=AKIDMADEUP%2F20261229%2Feu-west-1%2Fkafka-cluster%2Faws4_request\
        &X-Amz-Date=20261229T215024Z&X-Amz-Expires=900&X-Amz-SignedHeaders=host\
        &X-Amz-Security-Token=made%2Fup%2Btoken\
        &X-Amz-Signature=9cc14271bc410d1db58eeeb156f06724dcd549d0bccec95e53ce8048843e8564";

    #[test]
    fn the_token_is_the_one_that_aws_makes() {
        let credentials =
            Credentials::new("AKIDMADEUP", "made-up-secret", Some("made/up+token".into()), None, "test");
        let now = humantime::parse_rfc3339("2026-12-29T21:50:24Z").unwrap();
        let token = as_bearer_token(credentials, "eu-west-1", now).unwrap();
        let url = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(token).unwrap()).unwrap();
        let ours = BTreeSet::from_iter(url.split('&').filter(|part| !part.starts_with("User-Agent=weir")));
        assert_eq!(ours, BTreeSet::from_iter(FROM_AWS.split('&')));
    }
}
