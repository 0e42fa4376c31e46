//! Users whom an identity provider or a directory vouches for, and their groups there.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::time::Duration;

use weir_base::access::Actor;
use weir_base::audit::AuditEvent;
use weir_base::definitions::DefinitionUpdate;
use weir_base::time::ms_from_now;
use weir_base::wording::prefix;
use weir_base::{Error, Result};
use weir_model::audit::Administration;

use crate::definitions::AccountDefinitions;
use crate::service::Accounts;
use crate::sessions::NewSession;
use crate::users::{MAX_USER_NAME_LENGTH, User};

/// It is short because the groups are read only at sign-in.
const SESSION_LIFETIME: Duration = Duration::from_hours(12);
const MAX_STORED_GROUPS: usize = 1000;

/// Someone who has just proved who they are.
pub(crate) struct Vouched {
    /// Who vouches for them, and its lasting id for them.
    pub subject: (String, String),
    pub name: String,
    pub groups: BTreeSet<String>,
    pub groups_valid_for: Duration,
}

impl AccountDefinitions {
    pub(crate) fn user_known_as(&self, subject: &(String, String)) -> Option<&User> {
        self.users.values().find(|user| user.profile.subject.as_ref() == Some(subject))
    }

    /// Of very many groups, those that a team names come first, so that no right is lost.
    fn keep_groups_that_count(&self, user: &mut User) {
        if user.profile.provider_groups.len() <= MAX_STORED_GROUPS {
            return;
        }
        let named = self.teams.values().flat_map(|team| &team.provider_groups);
        let counting = BTreeSet::from_iter(named.filter(|group| user.is_in_provider_group(group)).cloned());
        let others = user.profile.provider_groups.iter().filter(|group| !counting.contains(*group)).cloned();
        let others = Vec::from_iter(others.take(MAX_STORED_GROUPS.saturating_sub(counting.len())));
        user.profile.provider_groups = counting.into_iter().chain(others).collect();
    }

    fn unused_user_name(&self, wanted: &str) -> String {
        let wanted = wanted.replace(char::is_control, "");
        let wanted = prefix(wanted.trim().trim_start_matches('('), MAX_USER_NAME_LENGTH - 8);
        let mut candidates =
            [wanted.to_owned()].into_iter().chain((2..).map(|number| format!("{wanted}-{number}")));
        candidates.find(|name| !name.is_empty() && !self.is_name_taken(name)).unwrap_or_default()
    }
}

impl Accounts {
    /// `by` is the audit's name for whoever vouches, and `how` its words for this way of signing in.
    pub(crate) async fn admit(
        &self,
        vouched: &Vouched,
        by: &str,
        how: &str,
        from: IpAddr,
    ) -> Result<NewSession> {
        let user = self.store_vouched(vouched, by).await?;
        if user.profile.is_disabled {
            return Err(self.refuse_sign_in(Some(&user), from, "The user is disabled.").await);
        }
        self.open_session(&user, how, from, SESSION_LIFETIME.min(vouched.groups_valid_for)).await
    }

    /// Users are matched by the id, never by name, so a sign-in can't take over an existing user.
    async fn store_vouched(&self, vouched: &Vouched, by: &str) -> Result<User> {
        let actor = Actor::named(by);
        let updating = self.update_definitions(Some(&actor), |definitions| {
            let before = definitions.user_known_as(&vouched.subject);
            let mut user = before
                .cloned()
                .unwrap_or_else(|| User::new(&definitions.unused_user_name(&vouched.name), None));
            user.profile.subject = Some(vouched.subject.clone());
            user.profile.provider_groups = vouched.groups.iter().cloned().collect();
            user.profile.provider_groups_until = Some(ms_from_now(vouched.groups_valid_for));
            definitions.keep_groups_that_count(&mut user);
            let [had, has] = [before, Some(&user)].map(|user| Some(user?.profile.provider_groups.join(", ")));
            if had == has {
                return Ok(DefinitionUpdate::unaudited(vec![user.put()?]));
            }
            let subject = format!("the user {}", user.name);
            let event = AuditEvent::about(Administration::UserChange, &subject, before.is_some(), true);
            Ok(DefinitionUpdate::new(vec![user.put()?], event.step("provider groups", had, has)))
        });
        let definitions = updating.await?;
        let user = definitions
            .user_known_as(&vouched.subject)
            .inspect(|user| definitions.overlay.warn_if_ignored(user));
        user.cloned().ok_or_else(|| Error::internal("a user was deleted while signing in"))
    }

    /// Gives an expiry time, counted from now, to provider groups that were stored without one.
    pub(crate) async fn backfill_provider_group_expiry(&self) -> Result<()> {
        let until =
            ms_from_now(self.provider.as_ref().map_or(Duration::ZERO, |provider| provider.groups_valid_for));
        let updating = self.update_definitions(None, |definitions| {
            let without_expiry = definitions.users.values().filter(|user| {
                user.profile.subject.is_some() && user.profile.provider_groups_until.is_none()
            });
            let edits = without_expiry.cloned().map(|mut user| {
                user.profile.provider_groups_until = Some(until);
                user.put()
            });
            Ok(DefinitionUpdate::unaudited(edits.collect::<Result<_>>()?))
        });
        updating.await.map(drop)
    }
}
