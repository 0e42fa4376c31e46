//! Signing in with a name and password that an LDAP directory, such as Active Directory, checks.

mod lookup;
mod settings;

use std::net::IpAddr;
use std::time::Duration;

use weir_base::{Error, ErrorKind, Result};

use self::lookup::Verdict;
pub use self::settings::{Directory, DirectorySettings};
use crate::service::Accounts;
use crate::sessions::{NewSession, WRONG_NAME_OR_PASSWORD};

/// It stands where an identity provider's URL does. Servers come and go, and the people stay the same.
pub(crate) const ISSUER: &str = "ldap";
const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_INPUT_BYTES: usize = 1024;

impl Accounts {
    pub(crate) async fn sign_in_at_directory(
        &self,
        Directory(config): &Directory,
        username: String,
        password: String,
        from: IpAddr,
    ) -> Result<NewSession> {
        // Some servers end a password at a null character, which would make it empty.
        let is_usable = |text: &str| (1..=MAX_INPUT_BYTES).contains(&text.len()) && !text.contains('\0');
        if !is_usable(&username) || !is_usable(&password) {
            return Err(self.refuse_sign_in(None, from, WRONG_NAME_OR_PASSWORD).await);
        }
        let (config, attempts) = (config.current(), self.attempts.clone());
        let checking = self.instance.tasks.read(async move {
            let verdict = tokio::time::timeout(
                TIMEOUT,
                lookup::check(&config, &username, &password, |id| attempts.record_for_entry(from, id)),
            )
            .await;
            verdict.unwrap_or_else(|_| Err("it did not answer in time".into())).map_err(|cause| {
                tracing::warn!(cause, "the directory can't be used");
                // The cause names servers and accounts, and the caller has not signed in.
                let detail = "The directory can't be used just now. Weir's log says why.";
                Error::new(ErrorKind::Unavailable, "directory_unavailable", detail)
            })
        });
        let known = match checking.await? {
            Verdict::Passed(vouched) => {
                return self.admit(&vouched, "(directory)", "through the directory", from).await;
            }
            Verdict::WrongPassword(subject) => self.definitions().await?.user_known_as(&subject).cloned(),
            Verdict::Ambiguous => {
                tracing::warn!("a sign-in was refused, since user_filter finds several entries for its name");
                None
            }
            Verdict::TooManyAttempts(refusal) => return Err(refusal),
            Verdict::Unknown => None,
        };
        Err(self.refuse_sign_in(known.as_ref(), from, WRONG_NAME_OR_PASSWORD).await)
    }
}

/// In a directory, neither letter case nor a space after a comma tells two names apart.
pub(crate) fn is_same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        let parts = name.split_inclusive(',').flat_map(|part| part.trim_start().chars());
        parts.flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}
