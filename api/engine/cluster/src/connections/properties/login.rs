//! The SASL login in a client.properties, as Java's clients, librdkafka and AWS's IAM module have it.

use std::collections::BTreeMap;
use std::path::Path;

use weir_base::wording::{listed, quoted};
use weir_model::Secret;
use weir_model::connections::{KerberosSettings, KeyFile, SaslMechanism, SaslSettings};

use super::{Properties, resolve_path};
use crate::connections::jaas::{self, Jaas};

const MODULES: [&str; 5] =
    ["PlainLoginModule", "ScramLoginModule", "OAuthBearerLoginModule", AWS_MODULE, KERBEROS_MODULE];
const AWS_MODULE: &str = "IAMLoginModule";
const KERBEROS_MODULE: &str = "Krb5LoginModule";
const AWS_HANDLERS: [&str; 2] = ["IAMClientCallbackHandler", "IAMOAuthBearerLoginCallbackHandler"];
const KAFKA_HANDLERS: [&str; 4] = [
    "OAuthBearerLoginCallbackHandler",
    "OAuthBearerSaslClientCallbackHandler",
    "SaslClientCallbackHandler",
    "KerberosClientCallbackHandler",
];
/// These tune what Weir decides for itself.
const IGNORED_AWS_OPTIONS: [&str; 4] =
    ["awsDebugCreds", "awsMaxRetries", "awsMaxBackOffTimeMs", "awsAddDefaultProviders"];
const IGNORED_KERBEROS_OPTIONS: [&str; 12] = [
    "useTicketCache",
    "storeKey",
    "renewTGT",
    "renewTicket",
    "doNotPrompt",
    "refreshKrb5Config",
    "debug",
    "client",
    "isInitiator",
    "useFirstPass",
    "tryFirstPass",
    "storePass",
];

/// Whether a key looks like the rest of a JAAS line that lacks its backslash.
pub(super) fn is_jaas_option(key: &str) -> bool {
    let of_kerberos =
        ["useKeyTab", "keyTab", "principal", "useTicketCache", "ticketCache", "storeKey", "serviceName"];
    ["username", "password", "clientId", "clientSecret", "scope"].contains(&key)
        || of_kerberos.contains(&key)
        || ["extension_", "awsRole", "awsProfileName", "awsStsRegion"]
            .iter()
            .any(|start| key.starts_with(start))
}

impl Properties {
    pub(super) fn mechanism(&self) -> Result<SaslMechanism, String> {
        let supported = || listed(SaslMechanism::ALL.iter().map(|mechanism| mechanism.as_str()));
        let Some(named) = self.get("sasl.mechanism") else {
            let is_of_another = self.get("sasl.username").is_some()
                || self.get("sasl.jaas.config").is_some_and(|line| !line.contains(KERBEROS_MODULE));
            return match is_of_another {
                false => Ok(SaslMechanism::Gssapi),
                true => Err(format!(
                    "sasl.mechanism is missing, and its default, GSSAPI, does not fit this login; Weir \
                     supports {}",
                    supported()
                )),
            };
        };
        SaslMechanism::parse(&named.to_uppercase()).ok_or_else(|| {
            self.error_at(
                "sasl.mechanism",
                &format!("{} is not supported; Weir supports {}", quoted(named), supported()),
            )
        })
    }

    pub(super) fn login(&self, folder: &Path) -> Result<SaslSettings, String> {
        let mechanism = self.mechanism()?;
        let is_aws = self.has_aws_handler()? || mechanism == SaslMechanism::AwsMskIam;
        let text = |key| self.get(key).map(str::to_owned);
        let pairs = self.get("sasl.oauthbearer.extensions").into_iter().flat_map(|pairs| pairs.split(','));
        let pairs = pairs.map(|pair| {
            pair.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
        });
        let mut login = SaslSettings {
            mechanism: Some(mechanism),
            username: text("sasl.username"),
            password: self.secret("sasl.password"),
            token_url: text("sasl.oauthbearer.token.endpoint.url"),
            scope: text("sasl.oauthbearer.scope"),
            extensions: Some(pairs.collect::<Option<BTreeMap<_, _>>>().ok_or_else(|| {
                self.error_at("sasl.oauthbearer.extensions", "write name=value pairs, separated by commas")
            })?),
            aws: is_aws.then(Default::default),
            kerberos: None,
        };
        if mechanism == SaslMechanism::Gssapi {
            login.username = text("sasl.kerberos.principal");
            login.kerberos = Some(KerberosSettings {
                keytab: self.get("sasl.kerberos.keytab").map(|path| keytab_at(path, folder)),
                ticket_cache: None,
                service_name: text("sasl.kerberos.service.name"),
            });
        }
        if let Some(line) = self.get("sasl.jaas.config") {
            apply_jaas(line, &mut login, folder)
                .map_err(|cause| self.error_at("sasl.jaas.config", &cause))?;
        }
        Ok(login)
    }

    /// A class of anyone else's is refused, since Weir can't know what it would do.
    fn has_aws_handler(&self) -> Result<bool, String> {
        let mut has_aws_handler = false;
        for key in ["sasl.login.callback.handler.class", "sasl.client.callback.handler.class"] {
            match self.get(key).and_then(|class| class.trim().rsplit('.').next()) {
                Some(class) if AWS_HANDLERS.contains(&class) => has_aws_handler = true,
                Some(class) if !KAFKA_HANDLERS.contains(&class) => {
                    let cause = "Weir can't run a Java class; it has built-in support for OAuth client \
                                 credentials and AWS IAM";
                    return Err(self.error_at(key, cause));
                }
                _ => {}
            }
        }
        Ok(has_aws_handler)
    }
}

fn apply_jaas(line: &str, login: &mut SaslSettings, folder: &Path) -> Result<(), String> {
    let Jaas { module, options } = jaas::parse(line)?;
    if !MODULES.contains(&module.as_str()) {
        return Err(format!(
            "the module {} is not supported; Weir supports {}",
            quoted(&module),
            MODULES.join(", ")
        ));
    }
    if (module == KERBEROS_MODULE) != login.kerberos.is_some()
        || (module == AWS_MODULE && login.aws.is_none())
    {
        return Err(format!("the module {module} does not fit sasl.mechanism"));
    }
    let mut uses_keytab = None;
    for (name, value) in options {
        match (name.as_str(), &mut login.aws, &mut login.kerberos) {
            ("awsProfileName", Some(aws), _) => aws.profile = Some(value),
            ("awsRoleArn", Some(aws), _) => aws.role_arn = Some(value),
            ("awsRoleSessionName", Some(aws), _) => aws.role_session_name = Some(value),
            ("awsRoleExternalId", Some(aws), _) => aws.external_id = Some(value),
            ("awsStsRegion", Some(aws), _) => aws.sts_region = Some(value),
            ("awsRoleSessionToken", Some(_), _) => {
                return Err(
                    "a session token expires, so put it in an AWS profile, which Weir re-reads".into()
                );
            }
            (name, Some(_), _) if IGNORED_AWS_OPTIONS.contains(&name) => {}
            ("keyTab", _, Some(kerberos)) => kerberos.keytab = Some(keytab_at(&value, folder)),
            ("useKeyTab", _, Some(_)) => uses_keytab = Some(value.eq_ignore_ascii_case("true")),
            ("ticketCache", _, Some(kerberos)) => kerberos.ticket_cache = resolve_path(&value, folder),
            ("serviceName", _, Some(kerberos)) => kerberos.service_name = Some(value),
            ("serviceName", ..) => {}
            (name, _, Some(_)) if IGNORED_KERBEROS_OPTIONS.contains(&name) => {}
            ("principal", _, Some(_))
            | ("awsRoleAccessKeyId", Some(_), _)
            | ("username" | "clientId", None, None) => login.username = Some(value),
            ("awsRoleSecretAccessKey", Some(_), _) | ("password" | "clientSecret", None, None) => {
                login.password = Some(Secret(value))
            }
            ("scope", ..) => login.scope = Some(value),
            (name, ..) => match name.strip_prefix("extension_") {
                Some(extension) => {
                    drop(login.extensions.get_or_insert_default().insert(extension.to_owned(), value))
                }
                // After a stray quote, what looks like a name is part of the password.
                None if login.password.is_some() => return Err(AFTER_PASSWORD.into()),
                None => return Err(format!("the option {} is not one that Weir supports", quoted(name))),
            },
        }
    }
    match (&mut login.kerberos, uses_keytab) {
        (Some(KerberosSettings { keytab: None, .. }), Some(true)) => {
            return Err("useKeyTab needs keyTab".into());
        }
        (Some(kerberos), Some(false)) => kerberos.keytab = None,
        // Java would try the cache first, and a keytab never runs out.
        (Some(kerberos), _) if kerberos.keytab.is_some() => kerberos.ticket_cache = None,
        _ => {}
    }
    Ok(())
}

const AFTER_PASSWORD: &str =
    "an option after the password is not one that Weir supports; put a backslash before a quote in a value";

fn keytab_at(path: &str, folder: &Path) -> KeyFile {
    let bare = ["file://", "file:", "FILE:"].into_iter().find_map(|prefix| path.strip_prefix(prefix));
    KeyFile { file: resolve_path(bare.unwrap_or(path), folder), ..KeyFile::default() }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::super::read_properties;
    use super::*;

    fn login(lines: &str) -> Result<SaslSettings, String> {
        let text = format!("security.protocol=SASL_SSL\n{lines}");
        Ok(read_properties(&text, Path::new(""), &mut Vec::new())?.sasl.unwrap())
    }

    fn expect(lines: &str, mut expected: Value) {
        expected["extensions"] = json!({});
        assert_eq!(login(lines), Ok(serde_json::from_value(expected).unwrap()), "{lines}");
    }

    #[test]
    fn both_of_amazons_files_give_an_iam_login() {
        expect(
            "sasl.mechanism = AWS_MSK_IAM\n\
             sasl.jaas.config = software.amazon.msk.auth.iam.IAMLoginModule required awsRoleArn=\"arn:r\" \\\n \
             awsRoleSessionName=\"s\" awsStsRegion=\"us-west-2\" awsDebugCreds=true;\n\
             sasl.client.callback.handler.class = software.amazon.msk.auth.iam.IAMClientCallbackHandler",
            json!({"mechanism": "AWS_MSK_IAM",
                "aws": {"role_arn": "arn:r", "role_session_name": "s", "sts_region": "us-west-2"}}),
        );
        expect(
            "sasl.mechanism=OAUTHBEARER\n\
             sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required \
             awsProfileName=\"ops\";\n\
             sasl.login.callback.handler.class=software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler",
            json!({"mechanism": "OAUTHBEARER", "aws": {"profile": "ops"}}),
        );
    }

    #[test]
    fn java_and_librdkafka_give_the_same_kerberos_login() {
        let expected = json!({"mechanism": "GSSAPI", "username": "weir@EXAMPLE.ORG",
            "kerberos": {"keytab": {"file": "/etc/weir.keytab"}, "service_name": "kafka"}});
        let module = "sasl.kerberos.service.name=kafka\n\
            sasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required";
        let options =
            "useKeyTab=true storeKey=true keyTab=\"/etc/weir.keytab\" principal=\"weir@EXAMPLE.ORG\";";
        expect(&format!("{module} {options}"), expected.clone());
        expect(
            "sasl.mechanisms=GSSAPI\nsasl.kerberos.service.name=kafka\nsasl.kerberos.keytab=/etc/weir.keytab\n\
             sasl.kerberos.principal=weir@EXAMPLE.ORG\nsasl.kerberos.min.time.before.relogin=60000",
            expected,
        );
        expect(
            &format!("{module} useTicketCache=true renewTGT=true;"),
            json!({"mechanism": "GSSAPI", "kerberos": {"service_name": "kafka"}}),
        );
        assert!(login(&format!("{module}\n{options}")).unwrap_err().contains("end the line before it"));
        assert!(
            login(&format!("sasl.mechanism=PLAIN\n{module} {options}")).unwrap_err().contains("does not fit")
        );
    }
}
