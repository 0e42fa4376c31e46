//! The keys that bear on security, so that a misspelt one is never passed over.

/// Each with the one that it is another name for, if it is.
const USED: [(&str, Option<&str>); 35] = [
    ("bootstrap.servers", None),
    ("metadata.broker.list", Some("bootstrap.servers")),
    ("security.protocol", None),
    ("sasl.mechanism", None),
    ("sasl.mechanisms", Some("sasl.mechanism")),
    ("sasl.jaas.config", None),
    ("sasl.username", None),
    ("sasl.password", None),
    ("sasl.login.callback.handler.class", None),
    ("sasl.oauthbearer.method", None),
    ("sasl.oauthbearer.token.endpoint.url", None),
    ("sasl.oauthbearer.client.id", Some("sasl.username")),
    ("sasl.oauthbearer.client.secret", Some("sasl.password")),
    ("sasl.oauthbearer.client.credentials.client.id", Some("sasl.username")),
    ("sasl.oauthbearer.client.credentials.client.secret", Some("sasl.password")),
    ("sasl.oauthbearer.scope", None),
    ("sasl.oauthbearer.extensions", None),
    ("ssl.endpoint.identification.algorithm", None),
    ("enable.ssl.certificate.verification", None),
    ("ssl.truststore.location", None),
    ("ssl.ca.location", Some("ssl.truststore.location")),
    ("ssl.truststore.certificates", None),
    ("ssl.ca.pem", Some("ssl.truststore.certificates")),
    ("ssl.truststore.password", None),
    ("ssl.keystore.location", None),
    ("ssl.certificate.location", Some("ssl.keystore.location")),
    ("ssl.keystore.certificate.chain", None),
    ("ssl.certificate.pem", Some("ssl.keystore.certificate.chain")),
    ("ssl.keystore.password", None),
    ("ssl.key.location", None),
    ("ssl.keystore.key", None),
    ("ssl.key.pem", Some("ssl.keystore.key")),
    ("ssl.key.password", None),
    ("ssl.truststore.type", None),
    ("ssl.keystore.type", None),
];

/// They tune what Weir decides for itself. A dot at the end stands for every key that goes on from there.
const PASSED_OVER: [&str; 21] = [
    "ssl.protocol",
    "ssl.enabled.protocols",
    "ssl.cipher.suites",
    "ssl.provider",
    "ssl.keymanager.algorithm",
    "ssl.trustmanager.algorithm",
    "ssl.secure.random.implementation",
    "ssl.curves.list",
    "ssl.sigalgs.list",
    "ssl.providers",
    "ssl.ca.certificate.stores",
    "ssl.client.auth",
    "security.providers",
    "sasl.kerberos.",
    "sasl.login.refresh.",
    "sasl.login.retry.",
    "sasl.login.connect.timeout.ms",
    "sasl.login.read.timeout.ms",
    "sasl.oauthbearer.header.urlencode",
    "sasl.oauthbearer.scope.claim.name",
    "sasl.oauthbearer.sub.claim.name",
];

pub(super) enum Key {
    /// Under the first of its names.
    Used(&'static str),
    /// It is about security, and Weir has no use for it.
    PassedOver,
    /// It is about something else, such as a consumer's tuning.
    Unrelated,
    /// Another program's `security.protocol`, as in `consumer.security.protocol`.
    PrefixedProtocol,
    /// With the known key that is nearest, if one is near.
    Unknown(Option<&'static str>),
}

pub(super) fn classify(key: &str) -> Key {
    if let Some((name, meant)) = USED.iter().find(|(name, _)| *name == key) {
        return Key::Used(meant.unwrap_or(name));
    }
    if PASSED_OVER.iter().any(|known| *known == key || (known.ends_with('.') && key.starts_with(known))) {
        return Key::PassedOver;
    }
    let plain = key.to_lowercase().replace(['_', '-'], ".");
    if plain.ends_with(".security.protocol") {
        return Key::PrefixedProtocol;
    }
    let distances = USED
        .iter()
        .map(|(name, _)| (strsim::damerau_levenshtein(crate::wording::prefix(&plain, 100), name), *name));
    let nearest = distances.min().filter(|(distance, _)| *distance <= 3).map(|(_, name)| name);
    let is_about_security =
        ["ssl.", "sasl.", "security.", "tls."].iter().any(|start| plain.starts_with(start));
    if nearest.is_some() || is_about_security { Key::Unknown(nearest) } else { Key::Unrelated }
}
