//! The one-time link that sets the administrator's password: at the first start, or to recover it.

use std::net::IpAddr;
use std::time::Duration;

use weir_model::access::Setup;
use weir_model::audit::{Administration, AuditOutcome};
use weir_store::{Edit, Location, Store};

use super::{ADMINISTRATOR, Actor, Opened, SESSION_LIFETIME, User};
use crate::audit::Deed;
use crate::directory::Amendment;
use crate::opaque::{digest, new_secret};
use crate::{Engine, Error, ErrorKind, Result, ms_from_now, now_ms};

const LINK_LIFETIME: Duration = Duration::from_secs(24 * 3600);

/// A link's token, for whoever can open the database. Weir may be running.
pub fn recovery_token(database: &Location) -> Result<String> {
    let (store, token) = (Store::open(database)?, new_secret()?);
    let deed = Deed::new(Administration::UserChange, format!("Make a link that recovers {ADMINISTRATOR}"));
    store.add_audit_entry(&deed.into_row(&Actor::named("(command line)"), AuditOutcome::Applied)?)?;
    store.add_setup_link(&digest(&token), ms_from_now(LINK_LIFETIME))?;
    Ok(token)
}

impl Engine {
    /// Until the administrator's password has been set.
    pub async fn needs_setup(&self) -> Result<bool> {
        Ok(!self.estate.directory().await?.users.contains_key(ADMINISTRATOR))
    }

    pub async fn new_setup_token(&self) -> Result<String> {
        let token = new_secret()?;
        let hash = digest(&token);
        self.database.run(move |store| store.add_setup_link(&hash, ms_from_now(LINK_LIFETIME))).await?;
        Ok(token)
    }

    /// Gives `admin` this password and every right, whatever had become of them, and signs them in.
    pub async fn set_up(&self, setup: Setup, from: IpAddr) -> Result<Opened> {
        self.attempts.count(from, None)?;
        let password_hash = self.hash_new_password(setup.password).await?;
        let user = User { id: ADMINISTRATOR.into(), ..User::new(ADMINISTRATOR, Some(password_hash)) };
        let actor = Actor::person(&user);
        let amending = self.estate.amend(Some(&actor), |directory| {
            let edits = vec![
                Edit::SpendSetupLink(digest(&setup.token).into(), now_ms()),
                user.put()?,
                Edit::EndSessions(user.id.clone(), Vec::new()),
                directory.make_administrator(&user.id)?,
            ];
            Ok(Amendment::new(
                edits,
                Deed::new(
                    Administration::UserChange,
                    format!("Set the password of {ADMINISTRATOR} by a one-time link"),
                ),
            ))
        });
        let detail = "This link has been used, has expired, or is incomplete. Sign in, or get a new link \
                      from `weir recover-admin`.";
        amending.await.map_err(|error| match error.kind {
            ErrorKind::Conflict => Error::new(ErrorKind::Unauthenticated, "setup_link_invalid", detail),
            _ => error,
        })?;
        self.open_session(&user, "by a one-time link", from, SESSION_LIFETIME).await
    }
}
