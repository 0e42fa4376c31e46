//! Checks the length of passwords, and hashes and verifies them with Argon2.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use weir_base::wording::grouped;
use weir_base::{Error, Result};
use weir_model::access::MIN_PASSWORD_LENGTH;

use crate::service::Accounts;

const MAX_PASSWORD_LENGTH: usize = 1024;

impl Accounts {
    pub(super) async fn hash_new_password(&self, password: String) -> Result<String> {
        if !(MIN_PASSWORD_LENGTH..=MAX_PASSWORD_LENGTH).contains(&password.chars().count()) {
            return Err(Error::invalid(format!(
                "password: it must have {MIN_PASSWORD_LENGTH} to {} characters.",
                grouped(MAX_PASSWORD_LENGTH as i64)
            )));
        }
        let hashed =
            self.run_password_work(move || Argon2::default().hash_password(password.as_bytes())).await?;
        hashed.map(|hash| hash.to_string()).map_err(Error::internal)
    }

    /// It takes just as long without a hash, so that the response time does not reveal which users exist.
    pub(super) async fn password_matches(&self, password: String, hash: Option<String>) -> Result<bool> {
        self.run_password_work(move || match hash.as_deref().map(PasswordHash::new) {
            Some(Ok(hash)) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
            _ => {
                let _ = std::hint::black_box(Argon2::default().hash_password(password.as_bytes()));
                false
            }
        })
        .await
    }

    async fn run_password_work<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let permit = self.password_checks.acquire().await?;
        self.instance
            .tasks
            .block(move || {
                let result = work();
                drop(permit);
                result
            })
            .await
    }
}
