//! SCRAM credentials and client quotas.

use std::collections::BTreeMap;

use kafka_protocol::messages::alter_client_quotas_request::{EntityData, EntryData, OpData};
use kafka_protocol::messages::alter_user_scram_credentials_request::{
    ScramCredentialDeletion, ScramCredentialUpsertion,
};
use kafka_protocol::messages::{
    AlterClientQuotasRequest, AlterUserScramCredentialsRequest, DescribeClientQuotasRequest,
    DescribeUserScramCredentialsRequest,
};

use crate::wire::text;
use crate::{Budget, Client, Error, Mode, Result, ScramHash};

/// A password as a broker takes it.
pub struct SaltedPassword {
    pub iterations: i32,
    pub salt: Vec<u8>,
    pub salted: Vec<u8>,
}

/// Each of its kinds (`user`, `client-id`, `ip`), with its name or none for the default.
pub type QuotaEntity = BTreeMap<String, Option<String>>;

const MECHANISMS: [(i8, ScramHash); 2] = [(1, ScramHash::Sha256), (2, ScramHash::Sha512)];

impl Client {
    /// Each user's mechanisms, with their iterations.
    pub async fn scram_users(&self, budget: &Budget) -> Result<BTreeMap<String, Vec<(ScramHash, i32)>>> {
        let response =
            self.ask_any(budget, |_| DescribeUserScramCredentialsRequest::default().with_users(None)).await?;
        Error::check(response.error_code, response.error_message.as_deref())?;
        let users = response.results.iter().map(|user| {
            Error::check(user.error_code, user.error_message.as_deref())?;
            let known = MECHANISMS.iter().filter_map(|(code, hash)| {
                Some((*hash, user.credential_infos.iter().find(|info| info.mechanism == *code)?.iterations))
            });
            Ok((user.user.to_string(), known.collect()))
        });
        users.collect()
    }

    /// Without a password, it deletes the credential.
    pub async fn alter_scram_user(
        &self,
        user: &str,
        hash: ScramHash,
        password: Option<&SaltedPassword>,
        budget: &Budget,
    ) -> Result<()> {
        let mechanism = MECHANISMS[hash as usize].0;
        let request = |_| match password {
            None => AlterUserScramCredentialsRequest::default().with_deletions(vec![
                ScramCredentialDeletion::default().with_name(text(user)).with_mechanism(mechanism),
            ]),
            Some(SaltedPassword { iterations, salt, salted }) => {
                let credential = ScramCredentialUpsertion::default()
                    .with_name(text(user))
                    .with_mechanism(mechanism)
                    .with_iterations(*iterations);
                AlterUserScramCredentialsRequest::default().with_upsertions(vec![
                    credential.with_salt(salt.clone().into()).with_salted_password(salted.clone().into()),
                ])
            }
        };
        self.ask_controller(&budget.for_writes(), request, |response| {
            let result = response.results.first().ok_or(Error::LeftOut)?;
            Error::check(result.error_code, result.error_message.as_deref())
        })
        .await
    }

    pub async fn quotas(&self, budget: &Budget) -> Result<BTreeMap<QuotaEntity, BTreeMap<String, f64>>> {
        let response = self.ask_any(budget, |_| DescribeClientQuotasRequest::default()).await?;
        Error::check(response.error_code, response.error_message.as_deref())?;
        let entries = response.entries.iter().flatten().map(|entry| {
            let entity = entry
                .entity
                .iter()
                .map(|part| (part.entity_type.to_string(), part.entity_name.as_deref().map(str::to_owned)));
            (
                entity.collect(),
                entry.values.iter().map(|limit| (limit.key.to_string(), limit.value)).collect(),
            )
        });
        Ok(entries.collect())
    }

    /// Sets each limit, or without a value removes it.
    pub async fn alter_quota(
        &self,
        entity: &QuotaEntity,
        limits: &[(&str, Option<f64>)],
        mode: Mode,
        budget: &Budget,
    ) -> Result<()> {
        let request = |_| {
            let entity = entity.iter().map(|(kind, name)| {
                EntityData::default().with_entity_type(text(kind)).with_entity_name(name.as_deref().map(text))
            });
            let edits = limits.iter().map(|(key, value)| {
                OpData::default()
                    .with_key(text(key))
                    .with_value(value.unwrap_or_default())
                    .with_remove(value.is_none())
            });
            let entry = EntryData::default().with_entity(entity.collect()).with_ops(edits.collect());
            AlterClientQuotasRequest::default()
                .with_entries(vec![entry])
                .with_validate_only(mode == Mode::Validate)
        };
        self.ask_controller(&budget.for_writes(), request, |response| {
            let result = response.entries.first().ok_or(Error::LeftOut)?;
            Error::check(result.error_code, result.error_message.as_deref())
        })
        .await
    }
}
