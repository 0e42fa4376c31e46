//! The client.properties keys that affect security, listed so that a misspelt one is never silently ignored.

use weir_base::wording;

/// The keys that Weir uses. An alias is paired with its canonical key.
const USED: [(&str, Option<&str>); 39] = [
    ("bootstrap.servers", None),
    ("metadata.broker.list", Some("bootstrap.servers")),
    ("security.protocol", None),
    ("sasl.mechanism", None),
    ("sasl.mechanisms", Some("sasl.mechanism")),
    ("sasl.jaas.config", None),
    ("sasl.username", None),
    ("sasl.password", None),
    ("sasl.login.callback.handler.class", None),
    ("sasl.client.callback.handler.class", None),
    ("sasl.kerberos.service.name", None),
    ("sasl.kerberos.principal", None),
    ("sasl.kerberos.keytab", None),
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

/// These tune things that Weir decides for itself. An entry that ends with a dot is a prefix.
const IGNORED: [&str; 21] = [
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

pub(super) enum KeyClass {
    /// Weir uses it. This is its canonical name.
    Used(&'static str),
    /// It is about security, and Weir has no use for it.
    Ignored,
    /// It is about something else, such as a consumer's tuning.
    Unrelated,
    /// Another program's `security.protocol`, as in `consumer.security.protocol`.
    PrefixedProtocol,
    /// It holds the most similar known key, if there is a close one.
    Unknown(Option<&'static str>),
}

pub(super) fn classify(key: &str) -> KeyClass {
    if let Some((name, canonical)) = USED.iter().find(|(name, _)| *name == key) {
        return KeyClass::Used(canonical.unwrap_or(name));
    }
    if IGNORED.iter().any(|known| *known == key || (known.ends_with('.') && key.starts_with(known))) {
        return KeyClass::Ignored;
    }
    let normalized = key.to_lowercase().replace(['_', '-'], ".");
    if normalized.ends_with(".security.protocol") {
        return KeyClass::PrefixedProtocol;
    }
    let distances = USED
        .iter()
        .map(|(name, _)| (strsim::damerau_levenshtein(wording::prefix(&normalized, 100), name), *name));
    let nearest = distances.min().filter(|(distance, _)| *distance <= 3).map(|(_, name)| name);
    let is_about_security =
        ["ssl.", "sasl.", "security.", "tls."].iter().any(|start| normalized.starts_with(start));
    if nearest.is_some() || is_about_security { KeyClass::Unknown(nearest) } else { KeyClass::Unrelated }
}
