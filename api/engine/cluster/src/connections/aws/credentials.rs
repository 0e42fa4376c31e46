//! Gets AWS credentials with AWS's own library.

use std::error::Error;
use std::time::{Duration, SystemTime};

use aws_config::profile::ProfileFileCredentialsProvider;
use aws_config::provider_config::ProviderConfig;
use aws_config::sts::AssumeRoleProvider;
use aws_config::{BehaviorVersion, Region};
use aws_credential_types::Credentials;
use aws_credential_types::provider::ProvideCredentials;
use aws_credential_types::provider::error::CredentialsError;
use weir_base::web::REQUEST_TIMEOUT;

use super::AwsConfig;
use crate::connections::renewal::Issuer;

const DEFAULT_SESSION_NAME: &str = "weir";
/// The chain may ask two servers, and then STS.
const TIMEOUT: Duration = REQUEST_TIMEOUT.saturating_mul(3);

pub(super) struct AwsAccount {
    pub config: AwsConfig,
    pub access_key: Option<(String, String)>,
}

impl Issuer for AwsAccount {
    /// The credentials, and the region to sign for.
    type Issued = (Credentials, String);

    async fn issue(&self) -> Result<(Self::Issued, Option<Duration>), String> {
        let loading = tokio::time::timeout(TIMEOUT, Box::pin(self.load()));
        let (credentials, region) = loading.await.map_err(|_| "AWS did not return credentials in time")??;
        let lifetime =
            credentials.expiry().map(|end| end.duration_since(SystemTime::now()).unwrap_or_default());
        Ok(((credentials, region), lifetime))
    }
}

impl AwsAccount {
    /// AWS's providers read their files only once, so each renewal has new ones.
    async fn load(&self) -> Result<(Credentials, String), String> {
        let AwsConfig { region, profile, role_arn, role_session_name, external_id, sts_region } =
            &self.config;
        let mut loader = aws_config::defaults(BehaviorVersion::latest());
        if let Some(region) = region {
            loader = loader.region(Region::new(region.clone()));
        }
        if let Some(profile) = profile {
            loader = loader.profile_name(profile);
        }
        let aws = loader.load().await;
        let region = aws.region().ok_or(
            "the AWS region is not known, because the broker's host name does not contain one; set \
             sasl.aws.region or AWS_REGION",
        )?;
        let own = match (&self.access_key, profile, aws.credentials_provider()) {
            (Some((id, secret)), ..) => Ok(Credentials::new(id, secret, None, None, "Weir's settings")),
            // In the chain, variables in the environment would win over the profile that was asked for.
            (None, Some(profile), _) => {
                let place = ProviderConfig::without_region().with_region(Some(region.clone()));
                let provider =
                    ProfileFileCredentialsProvider::builder().configure(&place).profile_name(profile);
                let loaded = provider.build().provide_credentials().await;
                loaded.map_err(|error| {
                    format!("the AWS profile {profile} gave no credentials ({})", cause_of(&error))
                })
            }
            (None, None, Some(chain)) => chain.provide_credentials().await.map_err(|error| match error {
                CredentialsError::CredentialsNotLoaded(_) => NONE_FOUND.to_owned(),
                error => format!("AWS's credential chain failed ({})", cause_of(&error)),
            }),
            (None, None, None) => Err(NONE_FOUND.to_owned()),
        }?;
        let Some(role_arn) = role_arn else { return Ok((own, region.to_string())) };
        let mut role = AssumeRoleProvider::builder(role_arn)
            .configure(&aws)
            .region(sts_region.clone().map_or_else(|| region.clone(), Region::new))
            .session_name(role_session_name.as_deref().unwrap_or(DEFAULT_SESSION_NAME));
        if let Some(external_id) = external_id {
            role = role.external_id(external_id);
        }
        match role.build_from_provider(own).await.provide_credentials().await {
            Ok(assumed) => Ok((assumed, region.to_string())),
            Err(error) => Err(format!("the role {role_arn} can't be assumed ({})", cause_of(&error))),
        }
    }
}

const NONE_FOUND: &str = "no AWS credentials were found in the environment, a profile, a web identity token, or \
                          a container's or instance's role";

/// The library's outer errors say only that loading failed.
fn cause_of(error: &CredentialsError) -> String {
    let innermost = std::iter::successors(Some(error as &dyn Error), |error| (*error).source()).last();
    format!("{:.400}", innermost.map(ToString::to_string).unwrap_or_default())
}
