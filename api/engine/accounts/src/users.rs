//! Users: how they are stored, created, changed and deleted.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use weir_base::access::{Actor, Voucher};
use weir_base::audit::AuditEvent;
use weir_base::database::{from_stored, to_stored};
use weir_base::definitions::DefinitionUpdate;
use weir_base::opaque::digest;
use weir_base::time::{now_ms, time_at};
use weir_base::versions::VersionedContents;
use weir_base::wording::quoted;
use weir_base::{Caller, Error, ErrorKind, Result, listed_by_name, paging};
use weir_model::access::{PasswordChange, SignInMethod, UserInput, UserUpdate};
use weir_model::audit::Administration;
use weir_model::{ListQuery, Page, Secret, access as model};
use weir_store::{Edit, UserRow, new_id};

use crate::definitions::AccountDefinitions;
use crate::directory;
use crate::service::{ADMINISTRATOR, Accounts};

pub(crate) const MAX_USER_NAME_LENGTH: usize = 128;

#[derive(Clone)]
pub(crate) struct User {
    pub id: String,
    pub name: String,
    pub password_hash: Option<String>,
    pub profile: Profile,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Profile {
    pub created_at: i64,
    pub is_disabled: bool,
    /// The identity provider's issuer URL or the word for the directory, and its id for this user.
    pub subject: Option<(String, String)>,
    pub provider_groups: Vec<String>,
    /// When `provider_groups` expire.
    #[serde(default)]
    pub provider_groups_until: Option<i64>,
}

impl User {
    pub fn new(name: &str, password_hash: Option<String>) -> Self {
        Self {
            id: new_id(),
            name: name.to_owned(),
            password_hash,
            profile: Profile { created_at: now_ms(), ..Profile::default() },
        }
    }

    pub fn from_row(UserRow { id, name, password_hash, profile }: UserRow) -> Result<Self> {
        Ok(Self { id, name, password_hash, profile: from_stored(&profile)? })
    }

    pub fn put(&self) -> Result<Edit> {
        let Self { id, name, password_hash, profile } = self.clone();
        Ok(Edit::PutUser(UserRow { id, name, password_hash, profile: to_stored(&profile)? }))
    }

    pub fn present(&self, definitions: &AccountDefinitions) -> model::User {
        model::User {
            name: self.name.clone(),
            sign_in: match (&self.profile.subject, &self.password_hash) {
                _ if self.is_from_directory() => SignInMethod::Directory,
                (Some(_), _) => SignInMethod::SingleSignOn,
                (None, Some(_)) => SignInMethod::Password,
                (None, None) => SignInMethod::None,
            },
            disabled: self.profile.is_disabled,
            teams: definitions.teams_of(self).map(|(name, _)| name.clone()).collect(),
            provider_groups: self.profile.provider_groups.clone(),
            created_at: time_at(self.profile.created_at),
            provider_groups_until: self.profile.provider_groups_until.map(time_at),
            version: self.contents().version(),
        }
    }

    fn is_from_directory(&self) -> bool {
        self.profile.subject.as_ref().is_some_and(|(issuer, _)| issuer == directory::ISSUER)
    }

    /// A provider's names are compared exactly, and a directory's as it compares them itself.
    pub fn is_in_provider_group(&self, group: &str) -> bool {
        let groups = &self.profile.provider_groups;
        match self.is_from_directory() {
            true => groups.iter().any(|own| directory::is_same_name(own, group)),
            false => groups.iter().any(|own| own == group),
        }
    }

    fn contents(&self) -> VersionedContents {
        VersionedContents::of([("disabled", self.profile.is_disabled)])
            .with_hidden_part("password", &self.password_hash)
    }

    fn require_version(&self, caller: &Caller) -> Result<()> {
        caller.require_version(&format!("the user {}", self.name), Some(self.contents()))
    }
}

impl AccountDefinitions {
    /// Names that differ only in letter case are one name.
    pub(super) fn user_named(&self, name: &str) -> Option<&User> {
        let wanted = name.to_lowercase();
        self.users.values().find(|user| user.name.to_lowercase() == wanted)
    }

    /// The first administrator's name is reserved even before that user exists.
    pub(super) fn is_name_taken(&self, name: &str) -> bool {
        name.eq_ignore_ascii_case(ADMINISTRATOR) || self.user_named(name).is_some()
    }

    fn find_user(&self, name: &str) -> Result<&User> {
        self.user_named(name)
            .ok_or_else(|| Error::not_found("user_not_found", format!("There is no user {}.", quoted(name))))
    }
}

listed_by_name!(Accounts: model::User);

impl Accounts {
    pub async fn list_users(&self, query: &ListQuery) -> Result<Page<model::User>> {
        let definitions = self.definitions().await?;
        paging::page(definitions.users.values().map(|user| user.present(&definitions)), query, Clone::clone)
    }

    pub async fn create_user(&self, caller: &Caller, new: UserInput) -> Result<model::User> {
        let name = new.name.trim();
        let teams = new.teams.unwrap_or_default();
        if name.is_empty()
            || name.chars().count() > MAX_USER_NAME_LENGTH
            || name.starts_with('(')
            || name.contains(char::is_control)
        {
            return Err(Error::invalid(format!(
                "name: it must have 1 to {MAX_USER_NAME_LENGTH} printable characters, and not start with a bracket."
            )));
        }
        let user = User::new(name, self.hash_if_given(new.password).await?);
        let updating = self.update_definitions(Some(&caller.actor), |definitions| {
            if definitions.is_name_taken(name) {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "name_taken",
                    format!("name: {} is taken.", quoted(name)),
                ));
            }
            let joining = teams.iter().map(|team| definitions.with_member(team, &user.id));
            let event = AuditEvent::new(Administration::UserChange, format!("Create the user {name}")).step(
                "teams",
                None,
                Some(teams.join(", ")),
            );
            Ok(DefinitionUpdate::new([user.put()].into_iter().chain(joining).collect::<Result<_>>()?, event))
        });
        Ok(user.present(&*updating.await?))
    }

    pub async fn update_user(&self, caller: &Caller, name: &str, update: UserUpdate) -> Result<model::User> {
        let password_hash = self.hash_if_given(update.password).await?;
        let updating = self.update_definitions(Some(&caller.actor), |definitions| {
            let before = definitions.find_user(name)?;
            before.require_version(caller)?;
            if password_hash.is_some() && before.profile.subject.is_some() {
                return Err(Error::invalid(
                    "password: this user signs in through the identity provider or the directory, and has \
                     no password in Weir.",
                ));
            }
            let mut user = before.clone();
            user.password_hash = password_hash.clone().or(user.password_hash);
            user.profile.is_disabled = update.disabled.unwrap_or(user.profile.is_disabled);
            let event = AuditEvent::new(Administration::UserChange, format!("Change the user {}", user.name))
                .step("password", None, password_hash.as_ref().map(|_| "(new)"))
                .step("disabled", Some(before.profile.is_disabled), Some(user.profile.is_disabled));
            let signing_out = (password_hash.is_some() || user.profile.is_disabled)
                .then(|| end_other_sessions(&user, caller));
            Ok(DefinitionUpdate::new([user.put()?].into_iter().chain(signing_out).collect(), event))
        });
        let definitions = updating.await?;
        Ok(definitions.find_user(name)?.present(&definitions))
    }

    pub async fn delete_user(&self, caller: &Caller, name: &str) -> Result<()> {
        let updating = self.update_definitions(Some(&caller.actor), |definitions| {
            let user = definitions.find_user(name)?;
            user.require_version(caller)?;
            if user.id == ADMINISTRATOR {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "in_use",
                    "The first administrator can be disabled, but not deleted.",
                ));
            }
            let teams = Vec::from_iter(definitions.teams_of(user).map(|(name, _)| name.as_str())).join(", ");
            let event = AuditEvent::new(
                Administration::UserChange,
                format!("Delete the user {}, with their tokens", user.name),
            );
            Ok(DefinitionUpdate::new(
                vec![Edit::DeleteUser(user.id.clone())],
                event.step("teams", Some(teams), None),
            ))
        });
        updating.await.map(drop)
    }

    pub async fn change_password(&self, caller: &Caller, change: PasswordChange, from: IpAddr) -> Result<()> {
        self.attempts.record(from, Some(&caller.actor.name))?;
        let stored_hash = self
            .definitions()
            .await?
            .users
            .get(&caller.actor.user_id)
            .and_then(|user| user.password_hash.clone());
        if !self.password_matches(change.current_password.0, stored_hash).await? {
            return Err(Error::invalid("current_password: it is wrong."));
        }
        self.update_user(
            caller,
            &caller.actor.name,
            UserUpdate { password: Some(change.password), disabled: None },
        )
        .await
        .map(drop)
    }

    async fn hash_if_given(&self, password: Option<Secret>) -> Result<Option<String>> {
        let Some(Secret(password)) = password else { return Ok(None) };
        self.hash_new_password(password).await.map(Some)
    }
}

fn end_other_sessions(user: &User, caller: &Caller) -> Edit {
    Edit::EndSessions(user.id.clone(), caller.cookie().map(digest).map(Vec::from).unwrap_or_default())
}

pub(crate) fn actor_of(user: &User) -> Actor {
    let voucher = if user.is_from_directory() { Voucher::Directory } else { Voucher::IdentityProvider };
    let vouched_by = user.profile.subject.as_ref().map(|_| voucher);
    Actor { name: user.name.clone(), user_id: user.id.clone(), token: None, vouched_by }
}
