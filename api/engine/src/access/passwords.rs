//! Password rules and argon2.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use weir_model::access::SHORTEST_PASSWORD;

use crate::{Engine, Error, Result};

const LONGEST_PASSWORD: usize = 1024;

impl Engine {
    pub(super) async fn hash_new_password(&self, password: String) -> Result<String> {
        if !(SHORTEST_PASSWORD..=LONGEST_PASSWORD).contains(&password.chars().count()) {
            return Err(Error::invalid(format!(
                "password: it must have {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters."
            )));
        }
        let hashed = self.in_turn(move || Argon2::default().hash_password(password.as_bytes())).await?;
        hashed.map(|hash| hash.to_string()).map_err(Error::internal)
    }

    /// With no hash to check against it takes as long, so the time does not tell which users exist.
    pub(super) async fn password_matches(&self, password: String, hash: Option<String>) -> Result<bool> {
        self.in_turn(move || match hash.as_deref().map(PasswordHash::new) {
            Some(Ok(hash)) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
            _ => {
                let _ = std::hint::black_box(Argon2::default().hash_password(password.as_bytes()));
                false
            }
        })
        .await
    }

    async fn in_turn<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let turn = self.turns.password_checks.turn().await?;
        self.tasks.block(move || (work(), drop(turn)).0).await
    }
}
