//! Reads the schema registry's settings from a client.properties, as Confluent's serializers do.

use std::path::Path;

use weir_base::web::web_address;
use weir_base::wording::quoted;
use weir_model::connections::{KeyFile, SaslSettings};
use weir_model::decoding::RegistrySettings;
use weir_model::{Notice, Secret};

use super::lines::Line;
use super::{has_placeholder, resolve_path};

const PREFIX: &str = "schema.registry.";
const USED: [&str; 9] = [
    "url",
    "basic.auth.credentials.source",
    "basic.auth.user.info",
    "bearer.auth.credentials.source",
    "bearer.auth.token",
    "ssl.truststore.location",
    "ssl.truststore.certificates",
    "ssl.truststore.password",
    "ssl.truststore.type",
];

pub(super) struct RegistryLines(pub Vec<Line>);

pub(super) fn is_about_registry(line: &Line) -> bool {
    [PREFIX, "basic.auth.", "bearer.auth."].iter().any(|start| line.key.starts_with(start))
}

fn name_of(line: &Line) -> &str {
    let name = line.key.strip_prefix(PREFIX).unwrap_or(&line.key);
    if name == "ssl.ca.location" { "ssl.truststore.location" } else { name }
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
        let unused = Vec::from_iter(
            self.0.iter().filter(|line| !USED.contains(&name_of(line))).map(|line| &*line.key),
        );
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
                format!("Of the schema registry's addresses, only {url} is used."),
            ));
        }
        let source = |kind: &str| self.get(&format!("{kind}.auth.credentials.source")).map(str::to_uppercase);
        if let Some(other) = source("bearer").filter(|source| source != "STATIC_TOKEN") {
            return Err(format!("Weir can't get its token by {}; give bearer.auth.token", quoted(&other)));
        }
        let account = match (source("basic").as_deref(), self.get("basic.auth.user.info")) {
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
                    "Weir can't get its login by {}; give basic.auth.user.info",
                    quoted(other)
                ));
            }
        };
        let (username, password) = account.unzip();
        let secret = |name| self.get(name).map(|value| Secret(value.to_owned()));
        let file = self.get("ssl.truststore.location").and_then(|path| resolve_path(path, folder));
        let text = secret("ssl.truststore.certificates");
        let truststore = (file.is_some() || text.is_some()).then(|| KeyFile {
            file,
            text,
            password: secret("ssl.truststore.password"),
            ..KeyFile::default()
        });
        // An empty password prevents the stored one from being reused.
        let password = password.map(Secret).or(secret("bearer.auth.token")).unwrap_or(Secret(String::new()));
        Ok(RegistrySettings { url: url.into(), username, password: Some(password), truststore })
    }
}

#[cfg(test)]
mod tests {

    use super::*;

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
    fn what_is_not_used_is_named() {
        for (lines, is_used, words) in [
            ("schema.registry.url=https://a,https://b", true, "only https://a/ is used"),
            (
                "schema.registry.url=https://a\nschema.registry.ssl.keystore.location=k",
                true,
                "schema.registry.ssl.keystore.location",
            ),
            (
                "schema.registry.url=https://a\nbearer.auth.credentials.source=OAUTHBEARER",
                false,
                "OAUTHBEARER",
            ),
            ("basic.auth.user.info=a:b", false, "schema.registry.url is missing"),
        ] {
            let (registry, messages) = read(lines);
            assert!(registry.is_some() == is_used && messages.contains(words), "{lines}: {messages}");
        }
    }
}
