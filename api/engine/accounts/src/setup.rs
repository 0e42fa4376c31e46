//! The one-time link that sets the administrator's password: at the first start, or to recover it.

use std::net::IpAddr;
use std::time::Duration;

use weir_base::access::Actor;
use weir_base::audit::AuditEvent;
use weir_base::definitions::DefinitionUpdate;
use weir_base::opaque::{digest, new_secret};
use weir_base::time::{ms_from_now, now_ms};
use weir_base::{Error, ErrorKind, Result};
use weir_model::access::Setup;
use weir_model::audit::{Administration, AuditOutcome};
use weir_store::{Edit, Location, Store};

use crate::service::{ADMINISTRATOR, Accounts};
use crate::sessions::{NewSession, SESSION_LIFETIME};
use crate::users::{User, actor_of};

const LINK_LIFETIME: Duration = Duration::from_hours(24);

/// Creates a setup link's token. It needs only access to the database, and works while Weir is running.
pub fn recovery_token(database: &Location) -> Result<String> {
    let store = Store::open(database)?;
    let token = new_secret()?;
    let event =
        AuditEvent::new(Administration::UserChange, format!("Make a link that recovers {ADMINISTRATOR}"));
    store.add_audit_entry(&event.into_row(&Actor::named("(command line)"), AuditOutcome::Applied)?)?;
    store.add_setup_link(&digest(&token), ms_from_now(LINK_LIFETIME))?;
    Ok(token)
}

impl Accounts {
    /// This is true until the administrator's password has been set.
    pub async fn needs_setup(&self) -> Result<bool> {
        Ok(!self.definitions().await?.users.contains_key(ADMINISTRATOR))
    }

    pub async fn new_setup_token(&self) -> Result<String> {
        let token = new_secret()?;
        let hash = digest(&token);
        self.instance
            .database
            .run(move |store| store.add_setup_link(&hash, ms_from_now(LINK_LIFETIME)))
            .await?;
        Ok(token)
    }

    /// Gives `admin` this password and every right, even if they were disabled or demoted, and signs them in.
    pub async fn set_up(&self, setup: Setup, from: IpAddr) -> Result<NewSession> {
        self.attempts.record(from, None)?;
        let password_hash = self.hash_new_password(setup.password).await?;
        let user = User { id: ADMINISTRATOR.into(), ..User::new(ADMINISTRATOR, Some(password_hash)) };
        let actor = actor_of(&user);
        let updating = self.update_definitions(Some(&actor), |definitions| {
            let edits = vec![
                Edit::SpendSetupLink(digest(&setup.token).into(), now_ms()),
                user.put()?,
                Edit::EndSessions(user.id.clone(), Vec::new()),
                definitions.make_administrator(&user.id)?,
            ];
            Ok(DefinitionUpdate::new(
                edits,
                AuditEvent::new(
                    Administration::UserChange,
                    format!("Set the password of {ADMINISTRATOR} by a one-time link"),
                ),
            ))
        });
        let detail = "This link has been used, has expired, or is incomplete. Sign in, or get a new link \
                      from `weir recover-admin`.";
        updating.await.map_err(|error| match error.kind {
            ErrorKind::Conflict => Error::new(ErrorKind::Unauthenticated, "setup_link_invalid", detail),
            _ => error,
        })?;
        self.open_session(&user, "by a one-time link", from, SESSION_LIFETIME).await
    }
}
