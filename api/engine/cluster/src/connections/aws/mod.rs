//! Logging in to Amazon MSK with IAM. Errors are sentence fragments.

mod credentials;
mod signing;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use weir_model::connections::AwsSettings;
use weir_protocol::TokenSource;

use self::credentials::AwsAccount;
use super::login::given;
use super::renewal::Renewing;

/// MSK also refuses good credentials, for a policy or a rate, and each refusal must not be a call to STS.
const MIN_AGE_TO_REPLACE: Duration = Duration::from_secs(30);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct AwsConfig {
    region: Option<String>,
    profile: Option<String>,
    role_arn: Option<String>,
    role_session_name: Option<String>,
    external_id: Option<String>,
    sts_region: Option<String>,
}

/// The two forms in which MSK takes the same signature.
#[derive(Clone, Copy)]
pub(super) enum SignatureForm {
    Json,
    BearerToken,
}

pub(super) struct MskSigner {
    account: Arc<Renewing<AwsAccount>>,
    form: SignatureForm,
}

impl AwsConfig {
    /// The error starts with the field's name.
    pub fn resolve(written: AwsSettings, has_access_key: bool) -> Result<Self, String> {
        let config = Self {
            region: given(written.region),
            profile: given(written.profile),
            role_arn: given(written.role_arn),
            role_session_name: given(written.role_session_name),
            external_id: given(written.external_id),
            sts_region: given(written.sts_region),
        };
        for (field, region) in [("region", &config.region), ("sts_region", &config.sts_region)] {
            if region.as_deref().is_some_and(|region| !is_region(region)) {
                return Err(format!("{field}: it must be a region's code, such as eu-west-1"));
            }
        }
        if has_access_key && config.profile.is_some() {
            return Err(
                "profile: give either a profile or an access key (as username and password), not both".into(),
            );
        }
        let of_role =
            [("role_session_name", &config.role_session_name), ("external_id", &config.external_id)];
        match (&config.role_arn, of_role.iter().find(|(_, value)| value.is_some())) {
            (Some(arn), _) if !arn.starts_with("arn:") || !arn.contains(":role/") => {
                Err("role_arn: it must be a role's ARN, such as arn:aws:iam::123456789012:role/weir".into())
            }
            (None, Some((field, _))) => Err(format!("{field}: it has no effect without role_arn")),
            _ => Ok(config),
        }
    }

    pub fn present(&self) -> AwsSettings {
        let Self { region, profile, role_arn, role_session_name, external_id, sts_region } = self.clone();
        AwsSettings { region, profile, role_arn, role_session_name, external_id, sts_region }
    }

    /// The settings in words, for the audit.
    pub fn described(&self) -> String {
        let parts = [
            ("in", &self.region),
            ("from the profile", &self.profile),
            ("assuming", &self.role_arn),
            ("as", &self.role_session_name),
        ];
        let parts =
            parts.into_iter().filter_map(|(words, value)| Some(format!(" {words} {}", value.as_ref()?)));
        format!("by AWS IAM{}", String::from_iter(parts))
    }

    /// `access_key` is an id and its secret. `hosts` are the brokers', which on MSK name their region.
    pub fn signer<'a>(
        &self,
        access_key: Option<(String, String)>,
        mut hosts: impl Iterator<Item = &'a str>,
        form: SignatureForm,
    ) -> MskSigner {
        let region = self.region.clone().or_else(|| hosts.find_map(region_in_host));
        let account = AwsAccount { config: Self { region, ..self.clone() }, access_key };
        MskSigner { account: Arc::new(Renewing::new(account)), form }
    }
}

impl TokenSource for MskSigner {
    fn token(self: Arc<Self>, host: &str) -> BoxFuture<'static, Result<String, String>> {
        let host = host.to_owned();
        Box::pin(async move {
            let (credentials, region) = self.account.clone().current().await?;
            match self.form {
                SignatureForm::Json => signing::as_json(credentials, &region, &host, SystemTime::now()),
                SignatureForm::BearerToken => {
                    signing::as_bearer_token(credentials, &region, SystemTime::now())
                }
            }
        })
    }

    fn forget(&self, _token: &str) {
        self.account.forget_if(|_, age| age > MIN_AGE_TO_REPLACE);
    }

    fn subject(&self) -> String {
        let role = self.account.issuer.config.role_arn.clone();
        role.or_else(|| Some(self.account.latest()?.0.access_key_id().to_owned())).unwrap_or_default()
    }
}

fn is_region(text: &str) -> bool {
    let is_plain =
        text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    is_plain && text.matches('-').count() >= 2 && text.ends_with(|last: char| last.is_ascii_digit())
}

fn region_in_host(host: &str) -> Option<String> {
    let host = host.to_lowercase();
    let before = [".amazonaws.com", ".amazonaws.com.cn", ".api.aws", ".on.aws"]
        .into_iter()
        .find_map(|suffix| host.trim_end_matches('.').strip_suffix(suffix))?;
    before.rsplit('.').next().filter(|label| is_region(label)).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_region_is_read_from_each_kind_of_msk_host() {
        for (host, region) in [
            ("b-1.orders.v1ien5.c8.kafka.eu-west-1.amazonaws.com", Some("eu-west-1")),
            ("boot-abcd1234.c2.kafka-serverless.us-gov-west-1.amazonaws.com", Some("us-gov-west-1")),
            ("b-2.eu-west-1.abc.c3.kafka.cn-north-1.amazonaws.com.cn", Some("cn-north-1")),
            ("kafka.eu-west-1.example.org", None),
            ("ec2-1-2-3-4.compute-1.amazonaws.com", None),
        ] {
            assert_eq!(region_in_host(host).as_deref(), region, "{host}");
        }
    }
}
