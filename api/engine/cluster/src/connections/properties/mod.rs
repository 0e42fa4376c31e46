//! Reads connection settings from a client.properties. Errors are sentence fragments, and contain no secret.

mod keys;
mod lines;
mod login;
mod registry;

use std::collections::HashMap;
use std::path::Path;

use weir_base::wording::{listed, quoted};
use weir_model::connections::{Connection, KeyFile, SaslMechanism, TlsSettings, TlsVerification};
use weir_model::{Notice, Secret};

use self::keys::KeyClass;
use self::lines::Line;
use self::login::is_jaas_option;
pub(crate) use self::registry::registry_not_used;
use self::registry::{RegistryLines, is_about_registry};

struct Properties(HashMap<&'static str, Line>);

/// Relative paths are looked for in `folder` first.
pub fn read_properties(text: &str, folder: &Path, notices: &mut Vec<Notice>) -> Result<Connection, String> {
    let (registry_lines, broker_lines) = lines::read(text)?.into_iter().partition(is_about_registry);
    let (properties, mut unused) = Properties::from_lines(broker_lines)?;
    let protocol = properties.get("security.protocol").map(str::to_uppercase);
    let (has_tls, has_login) = match protocol.as_deref() {
        None | Some("PLAINTEXT") => (false, false),
        Some("SSL") => (true, false),
        Some("SASL_PLAINTEXT") => (false, true),
        Some("SASL_SSL") => (true, true),
        Some(other) => {
            return Err(properties.error_at(
                "security.protocol",
                &format!("{} is not PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL", quoted(other)),
            ));
        }
    };
    let has_kerberos = has_login && properties.mechanism() == Ok(SaslMechanism::Gssapi);
    let has_no_effect = |key: &str| {
        (key.contains("ssl.") && !has_tls)
            || (key.starts_with("sasl.") && !has_login)
            || (key.starts_with("sasl.kerberos.") && !has_kerberos)
    };
    let ineffective: std::collections::BTreeSet<_> =
        properties.0.values().filter(|line| has_no_effect(&line.key)).map(|line| line.key.clone()).collect();
    if protocol.is_none() && ineffective.iter().any(|key| !key.starts_with("sasl.kerberos.")) {
        return Err(format!(
            "the properties have {} but no security.protocol, so those settings would have no effect",
            listed(ineffective)
        ));
    }
    unused.extend(ineffective);
    if !unused.is_empty() {
        notices.push(Notice::new(
            "properties_unused",
            format!("These security settings have no effect here: {}.", unused.join(", ")),
        ));
    }
    // Java allows the listener's name before an address.
    let without_listener = |address: &str| address.rsplit("://").next().unwrap_or(address).trim().to_owned();
    let sasl = has_login.then(|| properties.login(folder)).transpose()?;
    // The registry can inherit a password or OAuth client credentials, and never an AWS key.
    let inheritable = sasl.as_ref().filter(|sasl| sasl.aws.is_none() && sasl.kerberos.is_none());
    Ok(Connection {
        bootstrap: properties
            .get("bootstrap.servers")
            .map(|addresses| addresses.split(',').map(without_listener).collect()),
        tls: has_tls.then(|| properties.tls(folder)).transpose()?,
        schema_registry: RegistryLines(registry_lines).settings(inheritable, folder, notices),
        sasl,
        ..Connection::default()
    })
}

impl Properties {
    /// Also returns the security keys that Weir ignores.
    fn from_lines(lines: Vec<Line>) -> Result<(Self, Vec<String>), String> {
        let mut used = HashMap::new();
        let mut ignored = Vec::new();
        let mut unsupported = None;
        let mut prefixed = None;
        for line in lines {
            let number = line.number;
            let key = line.key.as_str();
            match keys::classify(key) {
                KeyClass::Used(_) if has_placeholder(&line.value) => {
                    return Err(format!(
                        "line {number}, {key}: it has a ${{…}} placeholder, which Weir fills in only in \
                         weir.yaml; write the value itself"
                    ));
                }
                KeyClass::Used(name) => {
                    let value = line.value.clone();
                    if let Some(earlier) =
                        used.insert(name, line).filter(|earlier: &Line| earlier.value != value)
                    {
                        return Err(format!(
                            "lines {} and {number} give different values for {name}",
                            earlier.number
                        ));
                    }
                }
                KeyClass::Ignored => ignored.push(line.key),
                KeyClass::Unknown(Some(nearest)) => {
                    return Err(format!(
                        "line {number}: {} is not a setting; did you mean {nearest}?",
                        quoted(key)
                    ));
                }
                KeyClass::Unknown(None) => unsupported = unsupported.or(Some(line)),
                KeyClass::PrefixedProtocol => prefixed = prefixed.or(Some(line)),
                KeyClass::Unrelated if is_jaas_option(key) => {
                    return Err(format!(
                        "line {number} looks like the rest of sasl.jaas.config; end the line before it with a backslash"
                    ));
                }
                KeyClass::Unrelated => {}
            }
        }
        let properties = Self(used);
        if let Some(Line { number, key, .. }) = unsupported {
            // Such a key often comes with an unsupported mechanism, which makes a more useful error.
            if properties.get("sasl.mechanism").is_some() {
                properties.mechanism()?;
            }
            return Err(format!(
                "line {number}: {} is not a security setting that Weir supports",
                quoted(&key)
            ));
        }
        if let (Some(Line { number, key, .. }), None) = (prefixed, properties.get("security.protocol")) {
            return Err(format!(
                "line {number}: {} would have no effect; write the security settings without a prefix",
                quoted(&key)
            ));
        }
        if properties.0.is_empty() {
            return Err("the properties have neither bootstrap.servers nor a security setting".into());
        }
        Ok((properties, ignored))
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|line| line.value.as_str()).filter(|value| !value.is_empty())
    }

    fn secret(&self, key: &str) -> Option<Secret> {
        self.get(key).map(|value| Secret(value.to_owned()))
    }

    fn error_at(&self, key: &str, cause: &str) -> String {
        self.0.get(key).map_or_else(
            || format!("{key}: {cause}"),
            |line| format!("line {}, {}: {cause}", line.number, line.key),
        )
    }

    fn tls(&self, folder: &Path) -> Result<TlsSettings, String> {
        let file = |location: &str, inline: &str, password: &str| {
            let file = self.get(location).and_then(|path| resolve_path(path, folder));
            let text = self.secret(inline);
            let password = self.secret(password);
            (file.is_some() || text.is_some() || password.is_some()).then_some(KeyFile {
                file,
                text,
                password,
                ..KeyFile::default()
            })
        };
        let lowercase_value = |key| self.0.get(key).map(|line| line.value.to_lowercase());
        let verification = match (
            lowercase_value("enable.ssl.certificate.verification").as_deref(),
            lowercase_value("ssl.endpoint.identification.algorithm").as_deref(),
        ) {
            (Some("false"), _) => TlsVerification::None,
            (None | Some("true"), Some("" | "none")) => TlsVerification::Issuer,
            (None | Some("true"), None | Some("https")) => TlsVerification::Full,
            (None | Some("true"), _) => {
                return Err(
                    self.error_at("ssl.endpoint.identification.algorithm", "it must be https, none or empty")
                );
            }
            _ => return Err(self.error_at("enable.ssl.certificate.verification", "it must be true or false")),
        };
        Ok(TlsSettings {
            verification: Some(verification),
            truststore: file(
                "ssl.truststore.location",
                "ssl.truststore.certificates",
                "ssl.truststore.password",
            ),
            keystore: file(
                "ssl.keystore.location",
                "ssl.keystore.certificate.chain",
                "ssl.keystore.password",
            ),
            key: file("ssl.key.location", "ssl.keystore.key", ""),
            key_password: self.secret("ssl.key.password"),
        })
    }
}

/// Returns `None` for "probe", which in librdkafka means the system's certificate authorities.
fn resolve_path(path: &str, folder: &Path) -> Option<String> {
    let in_folder = Some(folder.join(path)).filter(|in_folder| in_folder.exists());
    (path != "probe").then(|| in_folder.map_or(path.to_owned(), |in_folder| in_folder.display().to_string()))
}

/// Finds `${NAME}` or a config provider's `${file:…}`, which as a password would just make the login fail.
fn has_placeholder(value: &str) -> bool {
    let mut inner = value.split("${").skip(1).filter_map(|rest| rest.split_once('}')?.0.split(':').next());
    inner.any(|name| name.len() > 2 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const JAVA: &str = "security.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-512\n\
        sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\\n  username=\"ada\" \\\n  password=\"a\\\\\\\\b\\\\\"c=; \\u00e9\";\n";

    fn connection(text: &str) -> Result<Connection, String> {
        read_properties(text, Path::new(""), &mut Vec::new())
    }

    #[test]
    fn both_styles_give_the_same_login_however_they_are_saved() {
        let librdkafka = "# kcat\nsecurity.protocol = sasl_ssl\nsasl.mechanisms=SCRAM-SHA-512\nsasl.username=ada\nsasl.password=a\\b\"c=; é\nacks=all";
        let expected = connection(JAVA).unwrap();
        assert_eq!(expected.sasl.as_ref().unwrap().password, Some(Secret("a\\b\"c=; é".into())));
        let saved = [
            librdkafka.to_owned(),
            format!("\u{feff}{}", JAVA.replace('\n', "\r\n")),
            JAVA.replace("\\\n", "\\ \n"),
            JAVA.replace("mechanism=", "mechanism : "),
        ];
        for text in saved {
            assert_eq!(connection(&text).as_ref(), Ok(&expected), "{text}");
        }
    }

    #[test]
    fn what_would_be_ignored_is_named_and_no_secret_is() {
        let cases = [
            (
                JAVA.replace("security.protocol", "secuirty.protocol"),
                "line 1: \"secuirty.protocol\" is not a setting; did you mean security.protocol?",
            ),
            (JAVA.replace("sasl.mechanism", "SASL_MECHANISM"), "did you mean sasl.mechanism?"),
            (JAVA.replace("SCRAM-SHA-512", "NTLM"), "line 2, sasl.mechanism: \"NTLM\" is not supported"),
            (JAVA.replace("sasl.mechanism=SCRAM-SHA-512", ""), "sasl.mechanism is missing"),
            (JAVA.replace("security.protocol=SASL_SSL", ""), "no security.protocol"),
            (JAVA.replace(" \\\n", "\n"), "line 4 looks like the rest of sasl.jaas.config"),
            (JAVA.replace("\";", ";"), "a quote in it is never closed"),
            (JAVA.replace("\"ada\"", "“ada”"), "curly quotes"),
            (format!("{JAVA}ssl.engine.factory.class=x"), "not a security setting that Weir supports"),
            (format!("{JAVA}security.protocol=SSL"), "lines 1 and 6 give different values"),
        ];
        for (text, expected) in cases {
            let error = connection(&text).unwrap_err();
            assert!(error.contains(expected) && !error.contains("c=;"), "{error}");
        }
    }

    proptest! {
        #![proptest_config(weir_base::seeded!())]

        #[test]
        fn no_text_causes_a_panic(at in 0..JAVA.len(), damage in "[\\\\\"'=;u \n\u{e9}0-9a-f]{0,6}") {
            let _ = connection(&format!("{}{damage}{}", &JAVA[..at], &JAVA[at..]));
        }
    }
}
