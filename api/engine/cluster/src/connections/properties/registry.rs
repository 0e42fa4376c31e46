//! Reads the schema registry's settings from a client.properties, as Confluent's serializers do.

use std::collections::BTreeMap;
use std::path::Path;

use weir_base::web::web_address;
use weir_base::wording::quoted;
use weir_model::connections::{KeyFile, RegistrySettings, SaslMechanism, SaslSettings};
use weir_model::{Notice, Secret};

use super::super::service_config::{IDENTITY_POOL, LOGICAL_CLUSTER};
use super::keys::{KeyClass, classify};
use super::lines::Line;
use super::{has_placeholder, resolve_path};

const PREFIX: &str = "schema.registry.";
const USED: [&str; 16] = [
    "url",
    "basic.auth.credentials.source",
    "basic.auth.user.info",
    "bearer.auth.credentials.source",
    "bearer.auth.token",
    "ssl.truststore.location",
    "ssl.truststore.certificates",
    "ssl.truststore.password",
    "ssl.truststore.type",
    "ssl.keystore.location",
    "ssl.keystore.certificate.chain",
    "ssl.keystore.password",
    "ssl.keystore.type",
    "ssl.keystore.key",
    "ssl.key.location",
    "ssl.key.password",
];
const USED_WITH_OAUTH: [&str; 4] = [
    "bearer.auth.issuer.endpoint.url",
    "bearer.auth.client.id",
    "bearer.auth.client.secret",
    "bearer.auth.scope",
];
/// Each key, with the extension that it sets.
const USED_WITH_A_TOKEN: [(&str, &str); 2] =
    [("bearer.auth.logical.cluster", LOGICAL_CLUSTER), ("bearer.auth.identity.pool.id", IDENTITY_POOL)];
const OAUTH: &str = "OAUTHBEARER";
const INHERITED_OAUTH: &str = "SASL_OAUTHBEARER_INHERIT";

pub(super) struct RegistryLines(pub Vec<Line>);

pub(super) fn is_about_registry(line: &Line) -> bool {
    [PREFIX, "basic.auth.", "bearer.auth."].iter().any(|start| line.key.starts_with(start))
}

/// The key without its prefix. librdkafka's names for TLS files are the same aliases as for the brokers.
fn name_of(line: &Line) -> &str {
    let name = line.key.strip_prefix(PREFIX).unwrap_or(&line.key);
    match name.starts_with("ssl.").then(|| classify(name)) {
        Some(KeyClass::Used(canonical)) => canonical,
        _ => name,
    }
}

/// The brokers can be used without the registry, so a problem with its settings is only a notice.
pub(crate) fn registry_not_used(cause: &str) -> Notice {
    Notice::new("registry_not_used", format!("The schema registry in the properties is not used: {cause}."))
}

impl RegistryLines {
    pub fn settings(
        &self,
        login: Option<&SaslSettings>,
        folder: &Path,
        notices: &mut Vec<Notice>,
    ) -> Option<RegistrySettings> {
        let has_oauth = self.has_oauth();
        let has_token = has_oauth || self.get("bearer.auth.token").is_some();
        let is_used = |name: &str| {
            USED.contains(&name)
                || (has_oauth && USED_WITH_OAUTH.contains(&name))
                || (has_token && USED_WITH_A_TOKEN.iter().any(|(key, _)| *key == name))
        };
        let unused =
            Vec::from_iter(self.0.iter().filter(|line| !is_used(name_of(line))).map(|line| &*line.key));
        if !unused.is_empty() {
            notices.push(Notice::new(
                "properties_unused",
                format!("These settings of the schema registry have no effect here: {}.", unused.join(", ")),
            ));
        }
        let read = (unused.len() < self.0.len()).then(|| self.read(login, folder, notices))?;
        read.map_err(|cause| notices.push(registry_not_used(&cause))).ok()
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .rfind(|line| name_of(line) == name)
            .map(|line| line.value.as_str())
            .filter(|value| !value.is_empty())
    }

    fn secret(&self, name: &str) -> Option<Secret> {
        self.get(name).map(|value| Secret(value.to_owned()))
    }

    /// `kind` is "basic" or "bearer".
    fn credentials_source(&self, kind: &str) -> Option<String> {
        self.get(&format!("{kind}.auth.credentials.source")).map(str::to_uppercase)
    }

    fn has_oauth(&self) -> bool {
        matches!(self.credentials_source("bearer").as_deref(), Some(OAUTH | INHERITED_OAUTH))
    }

    fn read(
        &self,
        login: Option<&SaslSettings>,
        folder: &Path,
        notices: &mut Vec<Notice>,
    ) -> Result<RegistrySettings, String> {
        if let Some(Line { number, key, .. }) = self.0.iter().find(|line| has_placeholder(&line.value)) {
            return Err(format!("line {number}, {key} has a ${{…}} placeholder; write the value itself"));
        }
        let mut urls = self.get("url").ok_or("schema.registry.url is missing")?.split(',').map(str::trim);
        let mut url = urls
            .next()
            .and_then(web_address)
            .ok_or("schema.registry.url must start with https:// or http://")?;
        let decoded =
            |part: &str| percent_encoding::percent_decode_str(part).decode_utf8_lossy().into_owned();
        let in_url = url.password().map(|password| (decoded(url.username()), decoded(password)));
        let _ = url.set_username("");
        let _ = url.set_password(None);
        if urls.any(|other| !other.is_empty()) {
            notices.push(Notice::new(
                "properties_unused",
                format!("Weir uses only one of the schema registry's addresses: {url}."),
            ));
        }
        let account = match self.credentials_source("bearer").as_deref() {
            None | Some("STATIC_TOKEN") => self.fixed_login(login, in_url)?,
            Some(OAUTH) => self.oauth_login(&SaslSettings::default())?,
            Some(INHERITED_OAUTH) => {
                let of_brokers = login.filter(|login| login.mechanism == Some(SaslMechanism::OAuthBearer));
                self.oauth_login(
                    of_brokers.ok_or_else(|| format!("{INHERITED_OAUTH} needs sasl.mechanism={OAUTH}"))?,
                )?
            }
            Some(other) => {
                return Err(format!(
                    "Weir can't get the registry's token by {}; it supports STATIC_TOKEN, {OAUTH} and \
                     {INHERITED_OAUTH}",
                    quoted(other)
                ));
            }
        };
        let key_file = |location: &str, inline: &str, password: Option<Secret>| {
            let file = self.get(location).and_then(|path| resolve_path(path, folder));
            let text = self.secret(inline);
            (file.is_some() || text.is_some()).then(|| KeyFile { file, text, password, ..KeyFile::default() })
        };
        let [of_truststore, of_keystore] =
            ["ssl.truststore.password", "ssl.keystore.password"].map(|name| self.secret(name));
        // As in Confluent's clients, a keystore has no effect on plain HTTP.
        let is_https = url.scheme() == "https";
        let keystore = key_file("ssl.keystore.location", "ssl.keystore.certificate.chain", of_keystore);
        Ok(RegistrySettings {
            url: url.into(),
            truststore: key_file("ssl.truststore.location", "ssl.truststore.certificates", of_truststore),
            keystore: keystore.filter(|_| is_https),
            key: key_file("ssl.key.location", "ssl.keystore.key", None).filter(|_| is_https),
            key_password: self.secret("ssl.key.password"),
            ..account
        })
    }

    /// A user name and password, a bearer token, or no login.
    fn fixed_login(
        &self,
        login: Option<&SaslSettings>,
        in_url: Option<(String, String)>,
    ) -> Result<RegistrySettings, String> {
        let account = match (self.credentials_source("basic").as_deref(), self.get("basic.auth.user.info")) {
            (Some("SASL_INHERIT"), _) => {
                login.and_then(|login| Some((login.username.clone()?, login.password.clone()?.0)))
            }
            (None | Some("USER_INFO"), Some(info)) => {
                let (name, password) =
                    info.split_once(':').ok_or("basic.auth.user.info must be NAME:PASSWORD")?;
                Some((name.to_owned(), password.to_owned()))
            }
            (None | Some("USER_INFO" | "URL"), _) => in_url,
            (Some(other), _) => {
                return Err(format!(
                    "Weir can't get the registry's credentials by {}; set basic.auth.user.info",
                    quoted(other)
                ));
            }
        };
        let (username, password) = account.unzip();
        // An empty password prevents the stored one from being reused.
        let password =
            password.map(Secret).or(self.secret("bearer.auth.token")).unwrap_or(Secret(String::new()));
        let is_token = username.is_none() && !password.0.is_empty();
        Ok(RegistrySettings {
            username,
            password: Some(password),
            extensions: is_token.then(|| self.extensions()),
            ..RegistrySettings::default()
        })
    }

    /// What the registry's own lines leave out comes from `inherited`.
    fn oauth_login(&self, inherited: &SaslSettings) -> Result<RegistrySettings, String> {
        let needed = |name: &str, inherited: Option<&str>| {
            self.get(name).or(inherited).map(str::to_owned).ok_or_else(|| format!("{name} is missing"))
        };
        let mut extensions = self.extensions();
        // The brokers' logical cluster is never the registry's, so only the identity pool is inherited.
        if let Some(pool) = inherited.extensions.as_ref().and_then(|inherited| inherited.get(IDENTITY_POOL)) {
            extensions.entry(IDENTITY_POOL.to_owned()).or_insert_with(|| pool.clone());
        }
        let inherited_secret = inherited.password.as_ref().map(|secret| secret.0.as_str());
        Ok(RegistrySettings {
            token_url: Some(needed("bearer.auth.issuer.endpoint.url", inherited.token_url.as_deref())?),
            username: Some(needed("bearer.auth.client.id", inherited.username.as_deref())?),
            password: Some(Secret(needed("bearer.auth.client.secret", inherited_secret)?)),
            scope: self.get("bearer.auth.scope").or(inherited.scope.as_deref()).map(str::to_owned),
            extensions: Some(extensions),
            ..RegistrySettings::default()
        })
    }

    fn extensions(&self) -> BTreeMap<String, String> {
        let keys = USED_WITH_A_TOKEN.into_iter();
        keys.filter_map(|(key, extension)| Some((extension.to_owned(), self.get(key)?.to_owned()))).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const OAUTH_BROKERS: &str = "security.protocol=SASL_SSL\nsasl.mechanism=OAUTHBEARER\n\
        sasl.oauthbearer.token.endpoint.url=https://login/kafka\nsasl.oauthbearer.client.id=ada\n\
        sasl.oauthbearer.client.secret=kafka\nsasl.oauthbearer.scope=all\n\
        sasl.oauthbearer.extensions=logicalCluster=lkc-1,identityPoolId=pool-1\nschema.registry.url=https://sr\n";

    /// Checks that `lines`, after those of brokers with OAUTHBEARER, give these settings and no notice.
    fn assert_settings(lines: &str, mut expected: Value) {
        let mut notices = Vec::new();
        let text = format!("{OAUTH_BROKERS}{lines}");
        let connection = super::super::read_properties(&text, Path::new(""), &mut notices).unwrap();
        expected["url"] = json!("https://sr/");
        let expected: RegistrySettings = serde_json::from_value(expected).unwrap();
        assert_eq!((connection.schema_registry, notices), (Some(expected), Vec::new()), "{lines}");
    }

    fn read(lines: &str) -> (Option<(String, Option<String>, String)>, String) {
        let brokers = "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.username=ada\nsasl.password=kafka\n";
        let mut notices = Vec::new();
        let connection =
            super::super::read_properties(&format!("{brokers}{lines}"), Path::new(""), &mut notices).unwrap();
        let registry = connection.schema_registry.map(|it| (it.url, it.username, it.password.unwrap().0));
        (registry, notices.into_iter().map(|notice| notice.message).collect())
    }

    #[test]
    fn each_way_to_log_in_is_taken() {
        let url = "schema.registry.url=https://sr";
        for (lines, username, password) in [
            (
                format!("{url}\nbasic.auth.credentials.source=USER_INFO\nbasic.auth.user.info=key:a:b"),
                Some("key"),
                "a:b",
            ),
            (format!("{url}\nschema.registry.basic.auth.user.info=key:c"), Some("key"), "c"),
            ("schema.registry.url=https://key:a%2Fb@sr".to_owned(), Some("key"), "a/b"),
            (format!("{url}\nbasic.auth.credentials.source=SASL_INHERIT"), Some("ada"), "kafka"),
            (format!("{url}\nbearer.auth.token=t"), None, "t"),
        ] {
            let expected = ("https://sr/".to_owned(), username.map(str::to_owned), password.to_owned());
            assert_eq!(read(&lines), (Some(expected), String::new()), "{lines}");
        }
    }

    #[test]
    fn oauth_has_its_own_client_or_inherits_that_of_the_brokers() {
        assert_settings(
            "bearer.auth.credentials.source=OAUTHBEARER\nbearer.auth.issuer.endpoint.url=https://login/sr\n\
             bearer.auth.client.id=weir\nbearer.auth.client.secret=s\nbearer.auth.identity.pool.id=pool-2",
            json!({
                "token_url": "https://login/sr", "username": "weir", "password": "s",
                "extensions": {"identityPoolId": "pool-2"},
            }),
        );
        assert_settings(
            "bearer.auth.credentials.source=SASL_OAUTHBEARER_INHERIT\nbearer.auth.scope=schemas\n\
             bearer.auth.logical.cluster=lsrc-1",
            json!({
                "token_url": "https://login/kafka", "username": "ada", "password": "kafka", "scope": "schemas",
                "extensions": {"logicalCluster": "lsrc-1", "identityPoolId": "pool-1"},
            }),
        );
    }

    #[test]
    fn mutual_tls_is_taken_in_both_styles() {
        assert_settings(
            "schema.registry.ssl.keystore.location=/none/weir.jks\nschema.registry.ssl.keystore.password=a\n\
             schema.registry.ssl.keystore.type=JKS\nschema.registry.ssl.key.password=b",
            json!({"password": "", "keystore": {"file": "/none/weir.jks", "password": "a"}, "key_password": "b"}),
        );
        assert_settings(
            "schema.registry.ssl.certificate.location=/none/weir.pem\nschema.registry.ssl.key.location=/none/weir.key\n\
             schema.registry.ssl.ca.pem=authority",
            json!({
                "password": "", "keystore": {"file": "/none/weir.pem"}, "key": {"file": "/none/weir.key"},
                "truststore": {"text": "authority"},
            }),
        );
    }

    #[test]
    fn what_is_not_used_is_named() {
        for (lines, is_used, words) in [
            ("schema.registry.url=https://a,https://b", true, "addresses: https://a/."),
            (
                "schema.registry.url=https://a\nschema.registry.ssl.protocol=TLS",
                true,
                "schema.registry.ssl.protocol",
            ),
            ("schema.registry.url=https://a\nbearer.auth.client.id=weir", true, "bearer.auth.client.id"),
            ("schema.registry.url=https://a\nbearer.auth.credentials.source=CUSTOM", false, "CUSTOM"),
            (
                "schema.registry.url=https://a\nbearer.auth.credentials.source=OAUTHBEARER",
                false,
                "bearer.auth.issuer.endpoint.url is missing",
            ),
            (
                "schema.registry.url=https://a\nbearer.auth.credentials.source=SASL_OAUTHBEARER_INHERIT",
                false,
                "needs sasl.mechanism=OAUTHBEARER",
            ),
            ("basic.auth.user.info=a:b", false, "schema.registry.url is missing"),
        ] {
            let (registry, messages) = read(lines);
            assert!(registry.is_some() == is_used && messages.contains(words), "{lines}: {messages}");
        }
    }
}
