//! How Weir reaches an LDAP directory, and finds people and groups in it.

use std::sync::Arc;
use std::time::Duration;

use ldap3::ldap_escape;
use openidconnect::url::Url;
use weir_base::rotation::Rotating;
use weir_protocol::{Der, Tls};

const DEFAULT_USER_FILTER: &str =
    "(|(uid={username})(sAMAccountName={username})(userPrincipalName={username}))";
const DEFAULT_GROUP_FILTER: &str = "(|(member={dn})(uniqueMember={dn})(memberUid={username}))";
const MAX_SERVERS: usize = 5;

/// The settings as weir.yaml has them, with their files read.
pub struct DirectorySettings {
    /// Several are separated by spaces or commas.
    pub url: String,
    /// The authorities to trust besides the system's.
    pub trusted: Vec<Der>,
    pub bind_dn: Option<String>,
    pub bind_password: Option<String>,
    pub user_base: String,
    pub user_filter: Option<String>,
    pub group_base: Option<String>,
    pub group_filter: Option<String>,
    pub groups_valid_for: Duration,
}

pub struct Directory(pub(super) Rotating<DirectoryConfig>);

pub(super) struct DirectoryConfig {
    pub servers: Vec<Url>,
    pub tls: Arc<rustls::ClientConfig>,
    /// The name and password with which Weir searches. Without them it searches anonymously.
    pub account: Option<(String, String)>,
    pub user_base: String,
    pub user_filter: Filter,
    /// Without it, a person's groups are those in their own `memberOf`.
    pub group_search: Option<(String, Filter)>,
    pub groups_valid_for: Duration,
}

/// A search filter with `{username}` and `{dn}` in it.
pub(super) struct Filter(String);

impl Directory {
    /// `read` is called again whenever a file that it has read changes. The error starts with the field's name.
    pub fn new(
        read: impl Fn() -> Result<DirectorySettings, String> + Send + Sync + 'static,
    ) -> Result<Self, String> {
        Rotating::new(move || DirectoryConfig::checked(read()?)).map(Self)
    }
}

impl DirectoryConfig {
    fn checked(settings: DirectorySettings) -> Result<Self, String> {
        let servers = settings.url.split([' ', ',']).filter(|url| !url.is_empty()).map(server);
        let servers =
            servers.collect::<Option<Vec<_>>>().filter(|all| (1..=MAX_SERVERS).contains(&all.len()));
        let servers = servers.ok_or_else(|| {
            format!(
                "url: give up to {MAX_SERVERS} servers, each as ldaps://HOST or, for StartTLS, as ldap://HOST"
            )
        })?;
        let account = match (settings.bind_dn, settings.bind_password.filter(|password| !password.is_empty()))
        {
            (Some(name), Some(password)) => Some((name, password)),
            (None, None) => None,
            _ => return Err("bind_dn: give both bind_dn and bind_password, or neither".into()),
        };
        if settings.group_base.is_none() && settings.group_filter.is_some() {
            return Err("group_filter: it has no effect without group_base".into());
        }
        let user_filter = settings.user_filter.as_deref().unwrap_or(DEFAULT_USER_FILTER);
        let group_filter = settings.group_filter.as_deref().unwrap_or(DEFAULT_GROUP_FILTER);
        let group_filter = Filter::new(group_filter, &["{dn}", "{username}"])
            .map_err(|cause| format!("group_filter: {cause}"))?;
        Ok(Self {
            servers,
            tls: Tls::for_https(&settings.trusted, None)
                .map_err(|cause| format!("truststore: {cause}"))?
                .into(),
            account,
            user_base: settings.user_base,
            user_filter: Filter::new(user_filter, &["{username}"])
                .map_err(|cause| format!("user_filter: {cause}"))?,
            group_search: settings.group_base.map(|base| (base, group_filter)),
            groups_valid_for: settings.groups_valid_for,
        })
    }
}

fn server(url: &str) -> Option<Url> {
    Url::parse(url).ok().filter(|url| {
        ["ldap", "ldaps"].contains(&url.scheme())
            && url.host_str().is_some_and(|host| !host.is_empty())
            && url.username().is_empty()
            && ["", "/"].contains(&url.path())
    })
}

impl Filter {
    /// A filter without a placeholder would find the same entry for everyone.
    fn new(written: &str, placeholders: &[&str]) -> Result<Self, String> {
        let filter = Self(written.trim().to_owned());
        if !placeholders.iter().any(|placeholder| written.contains(placeholder)) {
            Err(format!("it needs {} as a placeholder for the user", placeholders.join(" or ")))
        } else if ldap3::parse_filter(filter.about("name", "name")).is_err() {
            Err(format!("it is not an LDAP filter, such as (uid={})", placeholders[0]))
        } else {
            Ok(filter)
        }
    }

    /// Both stay text, whatever they hold: even a placeholder in one is not filled in.
    pub fn about(&self, username: &str, dn: &str) -> String {
        let parts = self.0.split("{username}").map(|part| part.replace("{dn}", &ldap_escape(dn)));
        Vec::from_iter(parts).join(&ldap_escape(username))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_text_in_a_filter() {
        let filter = Filter::new("(|(uid={username})(member={dn}))", &["{dn}"]).unwrap();
        assert_eq!(
            filter.about("*)(uid={dn}\0", "cn=a\\,{username}"),
            r"(|(uid=\2a\29\28uid={dn}\00)(member=cn=a\5c,{username}))"
        );
    }

    #[test]
    fn a_filter_that_names_nobody_or_is_not_one_is_refused() {
        assert!(
            Filter::new("(uid=%s)", &["{username}"]).is_err_and(|cause| cause.contains("needs {username}"))
        );
        assert!(
            Filter::new("(uid={username}", &["{username}"]).is_err_and(|cause| cause.contains("not an LDAP"))
        );
    }
}
