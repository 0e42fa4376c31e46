//! Browser sessions: signing in with a password, and signing out.

use std::net::IpAddr;
use std::time::Duration;

use weir_base::access::Actor;
use weir_base::audit::AuditEvent;
use weir_base::opaque::{digest, new_secret};
use weir_base::time::ms_from_now;
use weir_base::{Error, ErrorKind, Result};
use weir_model::access::SignIn;
use weir_model::audit::{Administration, AuditOutcome};

use crate::service::Accounts;
use crate::users::{User, actor_of};

pub(crate) const SESSION_LIFETIME: Duration = Duration::from_hours(7 * 24);
pub(crate) const WRONG_NAME_OR_PASSWORD: &str = "The user name or the password is wrong.";

/// A browser's new session.
pub struct NewSession {
    pub cookie: String,
    pub lifetime: Duration,
}

impl Accounts {
    pub async fn sign_in(&self, SignIn { username, password }: SignIn, from: IpAddr) -> Result<NewSession> {
        self.attempts.record(from, Some(&username))?;
        let definitions = self.definitions().await?;
        let user = definitions.user_named(username.trim());
        let password_hash = user.and_then(|user| user.password_hash.clone());
        // The password of a local user never goes to the directory, even when it is mistyped.
        if let Some(directory) = self.directory.as_ref().filter(|_| password_hash.is_none()) {
            return self.sign_in_at_directory(directory, username.trim().to_owned(), password, from).await;
        }
        let matches = self.password_matches(password, password_hash).await?;
        if let Some(user) = user.filter(|user| matches && !user.profile.is_disabled) {
            return self.open_session(user, "with a password", from, SESSION_LIFETIME).await;
        }
        let reason = if matches { "The user is disabled." } else { WRONG_NAME_OR_PASSWORD };
        Err(self.refuse_sign_in(user, from, reason).await)
    }

    pub async fn sign_out(&self, cookie: &str) -> Result<()> {
        let hash = digest(cookie);
        self.instance.database.run(move |store| store.delete_session(&hash)).await
    }

    pub(super) async fn open_session(
        &self,
        user: &User,
        how: &str,
        from: IpAddr,
        lifetime: Duration,
    ) -> Result<NewSession> {
        let cookie = new_secret()?;
        let entry = AuditEvent::new(Administration::SignIn, format!("Sign in {how} from {from}"))
            .into_row(&actor_of(user), AuditOutcome::Applied)?;
        let hash = digest(&cookie);
        let user_id = user.id.clone();
        let add = move |store: &weir_store::Store| {
            store.add_audit_entry(&entry)?;
            store.add_session(&hash, &user_id, ms_from_now(lifetime))
        };
        self.instance.database.run(add).await.map(|()| NewSession { cookie, lifetime })
    }

    /// Audits the failure, and gives the error to answer with. An unknown user name is not audited, since it may be a
    /// password typed in the wrong field.
    pub(super) async fn refuse_sign_in(&self, user: Option<&User>, from: IpAddr, reason: &str) -> Error {
        let event = AuditEvent {
            detail: Some(reason.to_owned()),
            ..AuditEvent::new(Administration::SignIn, format!("Sign in from {from}"))
        };
        let auditing = async {
            let actor = user.map_or_else(|| Actor::named("(unknown)"), actor_of);
            let entry = event.into_row(&actor, AuditOutcome::Failed)?;
            self.instance.database.run(move |store| store.add_audit_entry(&entry)).await
        };
        auditing
            .await
            .err()
            .unwrap_or_else(|| Error::new(ErrorKind::Unauthenticated, "sign_in_failed", reason))
    }
}
