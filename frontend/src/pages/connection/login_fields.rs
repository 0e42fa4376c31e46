//! The fields of a cluster's SASL login.

use leptos::prelude::*;
use weir_model::connections::{AwsSettings, KerberosSettings, SaslMechanism, SaslSettings};

use super::upload::Upload;
use crate::components::form::{self, Field};
use crate::components::{keyed, when};

/// The choice that stands for OAUTHBEARER with AWS IAM.
const AWS_BEARER: &str = "OAUTHBEARER_AWS";
const KEEP_STORED: &str = "Leave it empty to keep the stored one.";

#[derive(Clone, Copy)]
pub struct LoginFields {
    mechanism: Field,
    username: Field,
    password: Field,
    token_url: Field,
    scope: Field,
    extensions: Field,
    has_stored_password: bool,
    aws: AwsFields,
    kerberos: KerberosFields,
}

#[derive(Clone, Copy)]
struct AwsFields {
    region: Field,
    profile: Field,
    role_arn: Field,
    role_session_name: Field,
    external_id: Field,
    sts_region: Field,
    access_key_id: Field,
    secret_access_key: Field,
}

#[derive(Clone, Copy)]
struct KerberosFields {
    principal: Field,
    service_name: Field,
    keytab: Upload,
    ticket_cache: Field,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Password,
    OAuth,
    Aws,
    Kerberos,
}

fn field(label: &'static str, value: Option<String>) -> Field {
    Field::new(label, value.unwrap_or_default())
}

impl LoginFields {
    pub fn new(sasl: SaslSettings) -> Self {
        let SaslSettings { mechanism, username, token_url, scope, extensions, aws, kerberos, .. } = sasl;
        let choice = match mechanism {
            Some(SaslMechanism::OAuthBearer) if aws.is_some() => AWS_BEARER,
            mechanism => mechanism.map_or("", SaslMechanism::as_str),
        };
        let extensions = extensions.into_iter().flatten().map(|(name, value)| format!("{name}={value}"));
        let name_if = |is_its_own: bool| username.clone().filter(|_| is_its_own);
        Self {
            mechanism: Field::new("SASL mechanism", choice),
            username: field("User name or client id", name_if(aws.is_none() && kerberos.is_none())),
            password: Field::new("Password or client secret", ""),
            token_url: field("Token endpoint", token_url),
            scope: field("Scope", scope),
            extensions: Field::new("Extensions", Vec::from_iter(extensions).join(", ")),
            has_stored_password: username.is_some() && kerberos.is_none(),
            aws: AwsFields::new(name_if(aws.is_some()), aws.unwrap_or_default()),
            kerberos: KerberosFields::new(name_if(kerberos.is_some()), kerberos.unwrap_or_default()),
        }
    }

    fn chosen(self) -> Option<(SaslMechanism, Kind)> {
        if self.mechanism.is(AWS_BEARER) {
            return Some((SaslMechanism::OAuthBearer, Kind::Aws));
        }
        let mechanism = SaslMechanism::parse(&self.mechanism.text())?;
        let kind = match mechanism {
            SaslMechanism::Plain | SaslMechanism::ScramSha256 | SaslMechanism::ScramSha512 => Kind::Password,
            SaslMechanism::OAuthBearer => Kind::OAuth,
            SaslMechanism::AwsMskIam => Kind::Aws,
            SaslMechanism::Gssapi => Kind::Kerberos,
        };
        Some((mechanism, kind))
    }

    pub fn view(self) -> AnyView {
        let choices = SaslMechanism::ALL.iter().flat_map(|mechanism| match mechanism {
            SaslMechanism::AwsMskIam => {
                vec![("AWS_MSK_IAM", "AWS_MSK_IAM"), (AWS_BEARER, "OAUTHBEARER with AWS IAM")]
            }
            SaslMechanism::Gssapi => vec![("GSSAPI", "GSSAPI (Kerberos)")],
            other => vec![(other.as_str(), other.as_str())],
        });
        let hint = if self.has_stored_password { KEEP_STORED } else { "" };
        let account =
            move || form::row([self.username.input(""), self.password.password("new-password", hint)]);
        let rest = keyed(
            move || self.chosen().map(|(_, kind)| kind),
            move |kind| match kind {
                Kind::Password => account(),
                Kind::OAuth => {
                    let extensions =
                        self.extensions.input("Optional: name=value pairs, separated by commas.");
                    (
                        account(),
                        self.token_url.input(""),
                        form::row([self.scope.input("Optional."), extensions]),
                    )
                        .into_any()
                }
                Kind::Aws => self.aws.view(hint),
                Kind::Kerberos => self.kerberos.view(),
            },
        );
        (self.mechanism.choice([("", "None")].into_iter().chain(choices)), rest).into_any()
    }

    pub fn read(self) -> Option<SaslSettings> {
        let (mechanism, kind) = self.chosen()?;
        let account = SaslSettings {
            username: self.username.given(),
            password: self.password.secret(),
            ..Default::default()
        };
        let pair = |pair: &str| {
            pair.split_once('=').map_or((pair.trim().to_owned() + "=", String::new()), |(name, value)| {
                (name.trim().to_owned(), value.trim().to_owned())
            })
        };
        let login = match kind {
            Kind::Password => account,
            Kind::OAuth => SaslSettings {
                token_url: self.token_url.given(),
                scope: self.scope.given(),
                extensions: self
                    .extensions
                    .given()
                    .map(|typed| typed.split(',').filter(|pair| !pair.trim().is_empty()).map(pair).collect()),
                ..account
            },
            Kind::Aws => self.aws.read(),
            Kind::Kerberos => self.kerberos.read(),
        };
        Some(SaslSettings { mechanism: Some(mechanism), ..login })
    }

    /// What pasted properties may name and Weir's server may lack.
    pub fn keytab(self) -> Upload {
        self.kerberos.keytab
    }
}

impl AwsFields {
    fn new(access_key_id: Option<String>, aws: AwsSettings) -> Self {
        Self {
            region: field("AWS region", aws.region),
            profile: field("AWS profile", aws.profile),
            role_arn: field("Role to assume", aws.role_arn),
            role_session_name: field("Session name", aws.role_session_name),
            external_id: field("External id", aws.external_id),
            sts_region: field("STS region", aws.sts_region),
            access_key_id: field("Access key id", access_key_id),
            secret_access_key: Field::new("Secret access key", ""),
        }
    }

    fn view(self, secret_hint: &str) -> AnyView {
        let of_role = move || {
            form::row(
                [self.role_session_name, self.external_id, self.sts_region].map(|it| it.input("Optional.")),
            )
        };
        view! {
            <p class="dim">
                "With every field empty, Weir uses the AWS credentials of its own server, such as its pod's or instance's role."
            </p>
            {form::row([self.region.input("By default, the region in the brokers' host \
                names."), self.profile.input("Optional.")])}
            {self.role_arn.input("Optional: the role's ARN.")}
            {when(move || !self.role_arn.is(""), of_role)}
            {form::row([
                self.access_key_id.input("Optional."),
                self.secret_access_key.password("new-password", secret_hint),
            ])}
        }
        .into_any()
    }

    fn read(self) -> SaslSettings {
        let role_arn = self.role_arn.given();
        let of_role = |field: Field| field.given().filter(|_| role_arn.is_some());
        let aws = AwsSettings {
            region: self.region.given(),
            profile: self.profile.given(),
            role_session_name: of_role(self.role_session_name),
            external_id: of_role(self.external_id),
            sts_region: of_role(self.sts_region),
            role_arn,
        };
        let (username, password) = (self.access_key_id.given(), self.secret_access_key.secret());
        SaslSettings { username, password, aws: Some(aws), ..Default::default() }
    }
}

impl KerberosFields {
    fn new(principal: Option<String>, kerberos: KerberosSettings) -> Self {
        Self {
            principal: field("Principal", principal),
            service_name: field("Service name", kerberos.service_name),
            keytab: Upload::new("Keytab", "", kerberos.keytab),
            ticket_cache: field("Ticket cache", kerberos.ticket_cache),
        }
    }

    fn view(self) -> AnyView {
        let names = [
            self.principal.input("Such as weir@EXAMPLE.ORG."),
            self.service_name.input("By default, kafka."),
        ];
        (
            form::row(names),
            self.keytab.file_input("Without a keytab, Weir uses a ticket cache on its server."),
            self.ticket_cache.input("Optional, in place of a keytab: a path on Weir's server."),
        )
            .into_any()
    }

    fn read(self) -> SaslSettings {
        let kerberos = KerberosSettings {
            keytab: self.keytab.read(),
            ticket_cache: self.ticket_cache.given(),
            service_name: self.service_name.given(),
        };
        SaslSettings { username: self.principal.given(), kerberos: Some(kerberos), ..Default::default() }
    }
}
