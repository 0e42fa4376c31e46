//! A SASL login: checking its settings, showing them, and building the client's login from them. Errors are sentence
//! fragments.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_base::web::HttpClient;
use weir_model::connections::{SaslMechanism, SaslSettings};
use weir_protocol::{Address, Der, Login, Scram, ScramHash};

use super::Secrets;
use super::aws::{AwsConfig, SignatureForm};
use super::kerberos::KerberosConfig;
use super::oauth::{ClientCredentials, OAuthClient, check_token_url};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct SaslConfig {
    pub mechanism: String,
    /// It is empty where AWS's chain or a ticket cache says who Weir is.
    pub username: String,
    pub token_url: Option<String>,
    scope: Option<String>,
    extensions: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aws: Option<AwsConfig>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kerberos: Option<KerberosConfig>,
}

pub(super) fn given(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

impl SaslConfig {
    /// Also gives the password and the keytab, if they were given. The error starts with the field's name.
    pub fn resolve(sasl: SaslSettings, folder: &Path) -> Result<(Self, Secrets), String> {
        use SaslMechanism::*;
        let mechanism = sasl.mechanism.ok_or("mechanism: it is needed")?;
        let username = given(sasl.username).filter(|name| !name.contains('\0'));
        let password = sasl.password.map(|password| password.0).filter(|password| !password.is_empty());
        let token_url = given(sasl.token_url);
        let extensions = sasl.extensions.unwrap_or_default();
        check_extensions(&extensions)?;
        let aws = match (mechanism, sasl.aws) {
            (AwsMskIam, aws) => Some(aws.unwrap_or_default()),
            (OAuthBearer, aws) | (_, aws @ None) => aws,
            _ => return Err("aws: this applies only to AWS_MSK_IAM and OAUTHBEARER".into()),
        };
        let aws = aws.map(|aws| AwsConfig::resolve(aws, username.is_some())).transpose();
        let aws = aws.map_err(|cause| format!("aws.{cause}"))?;
        let kerberos = match (mechanism, sasl.kerberos) {
            (Gssapi, kerberos) => Some(KerberosConfig::resolve(kerberos.unwrap_or_default(), folder)),
            (_, None) => None,
            _ => return Err("kerberos: this applies only to GSSAPI".into()),
        };
        let (kerberos, keytab) = kerberos.transpose().map_err(|cause| format!("kerberos.{cause}"))?.unzip();
        match &token_url {
            Some(_) if aws.is_some() => return Err("token_url: AWS IAM does not use a token endpoint".into()),
            None if mechanism == OAuthBearer && aws.is_none() => {
                return Err("token_url: OAUTHBEARER needs the token endpoint, or aws for Amazon MSK".into());
            }
            Some(_) if mechanism != OAuthBearer => {
                return Err("token_url: only OAUTHBEARER uses a token endpoint".into());
            }
            Some(url) => check_token_url(url).map_err(|cause| format!("token_url: {cause}"))?,
            None => {}
        }
        match (&username, &kerberos) {
            (_, Some(_)) if password.is_some() => {
                return Err("password: GSSAPI uses a keytab or a ticket cache, not a password".into());
            }
            (None, Some(kerberos)) if kerberos.has_keytab => {
                return Err("username: it is needed, and must be the keytab's principal".into());
            }
            (None, None) if aws.is_none() || password.is_some() => {
                return Err(
                    "username: it is needed (the client id for OAUTHBEARER, or the access key id for AWS)"
                        .into(),
                );
            }
            _ => {}
        }
        let login = Self {
            mechanism: mechanism.as_str().to_owned(),
            username: username.unwrap_or_default(),
            token_url,
            scope: given(sasl.scope),
            extensions,
            aws,
            kerberos,
        };
        Ok((login, Secrets { password, keytab: keytab.flatten(), ..Secrets::default() }))
    }

    pub fn needs_password(&self) -> bool {
        self.kerberos.is_none() && !self.username.is_empty()
    }

    pub fn needs_keytab(&self) -> bool {
        self.kerberos.as_ref().is_some_and(|kerberos| kerberos.has_keytab)
    }

    /// Whether someone who reads it on the way could log in with it.
    pub fn is_readable_without_tls(&self) -> bool {
        !self.mechanism.starts_with("SCRAM") && self.kerberos.is_none()
    }

    fn name(&self) -> Option<String> {
        Some(self.username.clone()).filter(|name| !name.is_empty())
    }

    /// `trusted` are the authorities for the token endpoint, besides the system's.
    pub fn login(&self, secrets: &Secrets, brokers: &[Address], trusted: &[Der]) -> Result<Login, String> {
        let username = self.username.clone();
        let password = secrets.password.clone().unwrap_or_default();
        let signer = |form| {
            let hosts = brokers.iter().map(|broker| broker.host.as_str());
            Arc::new(self.aws.clone().unwrap_or_default().signer(
                self.name().zip(secrets.password.clone()),
                hosts,
                form,
            ))
        };
        let extensions = self.extensions.clone();
        Ok(match (SaslMechanism::parse(&self.mechanism), &self.token_url, &self.kerberos) {
            (Some(SaslMechanism::Plain), ..) => Login::Plain { username, password },
            (Some(SaslMechanism::ScramSha256), ..) => {
                Login::Scram(Scram::new(ScramHash::Sha256, username, password))
            }
            (Some(SaslMechanism::ScramSha512), ..) => {
                Login::Scram(Scram::new(ScramHash::Sha512, username, password))
            }
            (Some(SaslMechanism::OAuthBearer), Some(token_url), _) => {
                let client = OAuthClient {
                    web: HttpClient::for_url(token_url, trusted, None)?,
                    token_url: token_url.clone(),
                    id: username,
                    secret: password,
                    scope: self.scope.clone(),
                };
                Login::Bearer { tokens: Arc::new(ClientCredentials::new(client)), extensions }
            }
            (Some(SaslMechanism::OAuthBearer), None, _) => {
                Login::Bearer { tokens: signer(SignatureForm::BearerToken), extensions }
            }
            (Some(SaslMechanism::AwsMskIam), ..) => Login::AwsMskIam(signer(SignatureForm::Json)),
            (Some(SaslMechanism::Gssapi), _, Some(kerberos)) => {
                Login::Kerberos(kerberos.login(self.name(), secrets.keytab.clone()))
            }
            (None | Some(SaslMechanism::Gssapi), ..) => {
                return Err("the stored mechanism is not known".into());
            }
        })
    }

    /// The settings as the API shows them, without secrets.
    pub fn present(&self) -> SaslSettings {
        SaslSettings {
            mechanism: SaslMechanism::parse(&self.mechanism),
            username: self.name(),
            password: None,
            token_url: self.token_url.clone(),
            scope: self.scope.clone(),
            extensions: Some(self.extensions.clone()).filter(|extensions| !extensions.is_empty()),
            aws: self.aws.as_ref().map(AwsConfig::present),
            kerberos: self.kerberos.as_ref().map(KerberosConfig::present),
        }
    }

    /// The settings in one line, for the audit.
    pub fn described(&self) -> String {
        let words = [
            Some(self.mechanism.clone()),
            self.name(),
            self.token_url.clone(),
            self.aws.as_ref().map(AwsConfig::described),
            self.kerberos.as_ref().map(KerberosConfig::described),
        ];
        Vec::from_iter(words.into_iter().flatten()).join(" ")
    }
}

fn check_extensions(extensions: &BTreeMap<String, String>) -> Result<(), String> {
    let is_valid = |(name, value): (&String, &String)| {
        name != "auth"
            && !name.is_empty()
            && name.bytes().all(|byte| byte.is_ascii_alphabetic())
            && !value.contains(char::is_control)
    };
    match extensions.iter().all(is_valid) {
        true => Ok(()),
        false => {
            Err("extensions: a name may contain only letters, and a value only printable characters".into())
        }
    }
}
