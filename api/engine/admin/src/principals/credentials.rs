//! The change that creates or deletes a SCRAM user, or changes its password.
//!
//! A password is salted and hashed on arrival. Only the result is kept, encrypted, until the change ends.
//! Kafka reveals nothing of a credential but its iteration count, so each new password gets a different count
//! from the last, and Weir verifies the change by reading the count back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::sealing::Ciphertext;
use weir_base::wording::{counted, quoted, sentence};
use weir_base::{Caller, Error, ErrorKind, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent,
};
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::principals::{CredentialChange, ScramMechanism};
use weir_protocol::{OptionalApi, SaltedPassword, ScramHash};

use super::{PrincipalService, checked_name};

const MIN_ITERATIONS: i32 = 8192;
const HASHES: [(ScramMechanism, ScramHash); 2] =
    [(ScramMechanism::Sha256, ScramHash::Sha256), (ScramMechanism::Sha512, ScramHash::Sha512)];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChangeCredentials {
    user: String,
    edits: Vec<CredentialEdit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct CredentialEdit {
    is_sha512: bool,
    iterations_before: Option<i32>,
    /// The new iteration count, with the encrypted salt and salted password. `None` deletes the credential.
    after: Option<(i32, Ciphertext)>,
}

pub(super) async fn read(context: &Context) -> Result<BTreeMap<String, BTreeMap<ScramMechanism, i32>>> {
    let users = context
        .client()
        .scram_users(&context.budget)
        .await
        .map_err(|cause| Error::from_kafka("The SCRAM users", &cause))?;
    Ok(users
        .into_iter()
        .map(|(user, known)| {
            (
                user,
                known.into_iter().map(|(hash, iterations)| (HASHES[hash as usize].0, iterations)).collect(),
            )
        })
        .collect())
}

impl PrincipalService {
    pub async fn preview_credential_change(
        &self,
        caller: &Caller,
        cluster: &str,
        request: CredentialChange,
    ) -> Result<Change> {
        caller.scope.require_on(Permission::CredentialWrite, &ResourceNames::everything())?;
        checked_name("user", &request.user)?;
        if request.password.is_some() == (request.delete == Some(true)) {
            return Err(Error::invalid("password: give either a password or \"delete\": true."));
        } else if request
            .password
            .as_ref()
            .is_some_and(|password| !(12..=1024).contains(&password.0.chars().count()))
        {
            return Err(Error::invalid("password: it must have from 12 to 1,024 characters."));
        }
        let caller = &Caller::without_request(caller);
        self.changes
            .preview(caller, cluster, |context| async move {
                ChangeCredentials::from_request(&context, request)
                    .await?
                    .replan(&context, Replan::Again)
                    .await
            })
            .await
    }
}

impl ChangeCredentials {
    async fn from_request(
        context: &Context,
        CredentialChange { user, mechanism, password, .. }: CredentialChange,
    ) -> Result<Self> {
        let known = read(context).await?.remove(&user).unwrap_or_default();
        let mut mechanisms =
            mechanism.map_or_else(|| Vec::from_iter(known.keys().copied()), |only| vec![only]);
        if password.is_none() && !mechanisms.iter().any(|mechanism| known.contains_key(mechanism)) {
            return Err(Error::not_found(
                "credential_not_found",
                format!("{} has no such SCRAM credential.", quoted(&user)),
            ));
        }
        mechanisms.extend(mechanisms.is_empty().then_some(ScramMechanism::Sha512));
        let mut operation = Self { user, edits: Vec::new() };
        for mechanism in mechanisms {
            let mut edit = CredentialEdit {
                is_sha512: mechanism == ScramMechanism::Sha512,
                iterations_before: None,
                after: None,
            };
            if let Some(password) = &password {
                let iterations = known
                    .get(&mechanism)
                    .filter(|now| (MIN_ITERATIONS..16_384).contains(now))
                    .map_or(MIN_ITERATIONS, |now| now + 1);
                let mut salt = vec![0; 32];
                getrandom::fill(&mut salt).map_err(Error::internal)?;
                let salted = edit.hash().1.salted(&password.0, &salt, iterations as u32);
                edit.after = Some((
                    iterations,
                    context.cluster.instance.sealer.encrypt(&operation.purpose(context), &(salt, salted))?,
                ));
            }
            operation.edits.push(edit);
        }
        Ok(operation)
    }

    fn purpose(&self, context: &Context) -> Vec<u8> {
        format!("the credential of {} on {}", self.user, context.cluster.id).into_bytes()
    }

    fn password(&self, context: &Context, edit: &CredentialEdit) -> Result<Option<SaltedPassword>, String> {
        let Some((iterations, cipher)) = &edit.after else { return Ok(None) };
        if cipher.1.is_empty() {
            return Err("the password was erased when the change ended, so enter it again".into());
        }
        let (salt, salted) = context.cluster.instance.sealer.decrypt(&self.purpose(context), cipher)?;
        Ok(Some(SaltedPassword { iterations: *iterations, salt, salted }))
    }

    fn deletes(&self) -> bool {
        self.edits.iter().all(|edit| edit.after.is_none())
    }
}

impl CredentialEdit {
    fn hash(&self) -> (ScramMechanism, ScramHash) {
        HASHES[usize::from(self.is_sha512)]
    }
}

impl Operation for ChangeCredentials {
    const TAG: &str = "change_credentials";

    type ReadError = weir_protocol::Error;

    fn erase_secrets(&mut self) -> bool {
        for (_, cipher) in self.edits.iter_mut().flat_map(|edit| &mut edit.after) {
            *cipher = Ciphertext::default();
        }
        true
    }

    fn kind(&self) -> ChangeKind {
        ChangeKind::CredentialChange
    }

    fn about(&self) -> ChangeDescription<'_> {
        let (event, verb) = match self.edits.iter().any(|edit| edit.iterations_before.is_some()) {
            _ if self.deletes() => ("Delete the SCRAM credentials of", Some("Delete")),
            true => ("Change the password of", Some("Replace")),
            false => ("Create the SCRAM user", None),
        };
        let confirmation = verb.map(|verb| format!("{verb} {}", counted(self.edits.len(), "credential")));
        ChangeDescription {
            summary: format!("{event} {}", self.user),
            resource: Resource::Named(format!("credentials {}", self.user)),
            topics: Vec::new(),
            confirmation,
        }
    }

    fn affected_names(&self) -> ResourceNames {
        ResourceNames::everything()
    }

    fn requests(&self) -> Vec<OptionalApi> {
        vec![OptionalApi::AlterUserScramCredentials]
    }

    fn destination(&self) -> Destination {
        Destination::Metadata
    }

    fn steps(&self) -> Vec<Step> {
        self.edits
            .iter()
            .map(|edit| {
                Step::new(
                    edit.hash().0.as_str(),
                    edit.iterations_before.map(|_| "a password"),
                    edit.after.as_ref().map(|_| "a new password"),
                )
            })
            .collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        self.edits
            .iter()
            .filter_map(|edit| {
                Some((
                    format!("the iteration count of {}", edit.hash().0.as_str()),
                    edit.iterations_before?.to_string(),
                ))
            })
            .collect()
    }

    fn preview(&self, _: &Scope) -> Preview {
        Preview::default()
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        let known = read(context).await?.remove(&self.user).unwrap_or_default();
        let mut operation = self.clone();
        let mut findings = Findings::default();
        for edit in &mut operation.edits {
            edit.iterations_before = known.get(&edit.hash().0).copied();
            self.password(context, edit)
                .map_err(|cause| Error::new(ErrorKind::Conflict, "secrets_unreadable", sentence(cause)))?;
        }
        if operation
            .edits
            .iter()
            .any(|edit| edit.iterations_before == edit.after.as_ref().map(|(iterations, _)| *iterations))
        {
            findings.block(
                "changed_since",
                "The credential has changed since this change was previewed. Preview the change again.",
            );
        }
        if format!("User:{}", self.user) == context.client().principal() {
            findings.block(
                "own_account",
                "Weir itself authenticates as this user, and would lock itself out. Give Weir another \
                 account first.",
            );
        } else if !known.is_empty() {
            findings.note(
                "connections_stay",
                "Clients that are already authenticated keep their access until they reconnect or \
                 authenticate again. The user's ACLs and quotas do not change.",
            );
        }
        Ok(Plan::new(operation, findings))
    }

    /// Kafka accepts only one change to a user in each request.
    async fn send(&self, context: &Context) -> Vec<Sent> {
        let mut sent = Vec::new();
        for edit in &self.edits {
            sent.push(match self.password(context, edit) {
                Ok(password) => context
                    .client()
                    .alter_scram_user(&self.user, edit.hash().1, password.as_ref(), &context.budget)
                    .await
                    .into(),
                Err(cause) => Sent::Refused(cause),
            });
        }
        sent
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let known = context
            .client()
            .scram_users(&context.budget)
            .await
            .map(|mut users| users.remove(&self.user).unwrap_or_default());
        let observe = |edit: &CredentialEdit| {
            let found = known
                .clone()?
                .into_iter()
                .find(|(hash, _)| *hash == edit.hash().1)
                .map(|(_, iterations)| iterations);
            Ok(Observed::comparing(
                found,
                edit.iterations_before,
                edit.after.as_ref().map(|(iterations, _)| *iterations),
            ))
        };
        self.edits.iter().map(observe).collect()
    }
}
