//! Signing in with a password, and out.

use std::net::IpAddr;
use std::time::Duration;

use weir_model::access::SignIn;
use weir_model::audit::{Administration, AuditOutcome};

use super::{Actor, User};
use crate::audit::Deed;
use crate::opaque::{digest, new_secret};
use crate::{Engine, Error, ErrorKind, Result, ms_from_now};

pub(super) const SESSION_LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);

/// A browser's new session.
pub struct Opened {
    pub cookie: String,
    pub lifetime: Duration,
}

impl Engine {
    pub async fn sign_in(&self, SignIn { username, password }: SignIn, from: IpAddr) -> Result<Opened> {
        self.attempts.count(from, Some(&username))?;
        let directory = self.estate.directory().await?;
        let user = directory.user_named(username.trim());
        let matches =
            self.password_matches(password, user.and_then(|user| user.password_hash.clone())).await?;
        if let Some(user) = user.filter(|user| matches && !user.profile.is_disabled) {
            return self.open_session(user, "with a password", from, SESSION_LIFETIME).await;
        }
        // A name that is nobody's may be a password typed in the wrong field.
        let why = if matches { "The user is disabled." } else { "The user name or the password is wrong." };
        self.audit_failed_sign_in(user, from, why).await?;
        Err(Error::new(ErrorKind::Unauthenticated, "sign_in_failed", why))
    }

    pub async fn sign_out(&self, cookie: &str) -> Result<()> {
        let hash = digest(cookie);
        self.database.run(move |store| store.delete_session(&hash)).await
    }

    pub(super) async fn open_session(
        &self,
        user: &User,
        how: &str,
        from: IpAddr,
        lifetime: Duration,
    ) -> Result<Opened> {
        let cookie = new_secret()?;
        let entry = Deed::new(Administration::SignIn, format!("Sign in {how} from {from}"))
            .into_row(&Actor::person(user), AuditOutcome::Applied)?;
        let (hash, user_id) = (digest(&cookie), user.id.clone());
        let add = move |store: &weir_store::Store| {
            store.add_audit_entry(&entry)?;
            store.add_session(&hash, &user_id, ms_from_now(lifetime))
        };
        self.database.run(add).await.map(|()| Opened { cookie, lifetime })
    }

    pub(super) async fn audit_failed_sign_in(
        &self,
        user: Option<&User>,
        from: IpAddr,
        why: &str,
    ) -> Result<()> {
        let deed = Deed {
            detail: Some(why.to_owned()),
            ..Deed::new(Administration::SignIn, format!("Sign in from {from}"))
        };
        let entry = deed
            .into_row(&user.map_or_else(|| Actor::named("(unknown)"), Actor::person), AuditOutcome::Failed)?;
        self.database.run(move |store| store.add_audit_entry(&entry)).await
    }
}
