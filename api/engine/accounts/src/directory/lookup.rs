//! Finds a person in the directory, and checks their password there. Errors are sentence fragments.

use std::collections::BTreeSet;
use std::time::Duration;

use ldap3::{Ldap, LdapConnAsync, LdapConnSettings, LdapError, Scope, SearchEntry, SearchOptions};
use weir_base::opaque::to_text;
use weir_base::tasks::AbortOnDrop;
use weir_base::web::tls_failure_in;
use weir_protocol::Tls;

use super::ISSUER;
use super::settings::DirectoryConfig;
use crate::outside_users::Vouched;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const SIZE_LIMIT_EXCEEDED: u32 = 4;
/// Invalid credentials, and what 389 and FreeIPA answer for an account that is locked, expired or disabled.
const REFUSALS_OF_PERSON: [u32; 4] = [49, 19, 50, 53];
/// In the order of preference. OpenLDAP, Active Directory, 389 and FreeIPA each have an id that outlasts a move.
const ID_ATTRIBUTES: [&str; 4] = ["entryUUID", "objectGUID", "nsUniqueId", "ipaUniqueID"];
const NAME_ATTRIBUTES: [&str; 2] = ["sAMAccountName", "uid"];

pub(super) enum Verdict {
    Unknown,
    /// Several entries have the name.
    Ambiguous,
    WrongPassword((String, String)),
    TooManyAttempts(weir_base::Error),
    Passed(Vouched),
}

/// The password must not be empty: a directory takes that as an anonymous bind, and answers that it has succeeded.
pub(super) async fn check(
    config: &DirectoryConfig,
    username: &str,
    password: &str,
    count_attempt: impl FnOnce(&str) -> weir_base::Result<()>,
) -> Result<Verdict, String> {
    let (mut ldap, _connection) = connect(config).await?;
    bind_as_weir(config, &mut ldap).await?;
    let attributes = [&ID_ATTRIBUTES[..], &NAME_ATTRIBUTES, &["memberOf"]].concat();
    let filter = config.user_filter.about(username, "");
    let searching = ldap.with_search_options(SearchOptions::new().sizelimit(2));
    let found = searching.search(&config.user_base, Scope::Subtree, &filter, attributes).await;
    let found = match found {
        Ok(found) if found.1.rc == SIZE_LIMIT_EXCEEDED => return Ok(Verdict::Ambiguous),
        found => found.and_then(|found| found.success()),
    };
    let (mut entries, _) =
        found.map_err(|error| format!("the search of user_base failed ({})", explain(&error)))?;
    let person = match entries.pop() {
        None => return Ok(Verdict::Unknown),
        Some(_) if !entries.is_empty() => return Ok(Verdict::Ambiguous),
        Some(entry) => SearchEntry::construct(entry),
    };
    let subject = (ISSUER.to_owned(), lasting_id(&person));
    if let Err(refusal) = count_attempt(&subject.1) {
        return Ok(Verdict::TooManyAttempts(refusal));
    }
    match ldap.simple_bind(&person.dn, password).await.and_then(|answer| answer.success()) {
        Err(LdapError::LdapResult { result }) if REFUSALS_OF_PERSON.contains(&result.rc) => {
            return Ok(Verdict::WrongPassword(subject));
        }
        bound => bound.map_err(|error| format!("it did not check the password ({})", explain(&error)))?,
    };
    let name = NAME_ATTRIBUTES.iter().find_map(|attribute| values(&person, attribute).first());
    let name = name.map_or(username, String::as_str).to_owned();
    let groups = groups_of(config, &mut ldap, &person, &name).await?;
    let _ = ldap.unbind().await;
    Ok(Verdict::Passed(Vouched { subject, name, groups, groups_valid_for: config.groups_valid_for }))
}

/// Takes the first server that answers. Nothing but the request for StartTLS is ever sent without TLS.
async fn connect(config: &DirectoryConfig) -> Result<(Ldap, AbortOnDrop), String> {
    let mut failures = Vec::new();
    for server in &config.servers {
        let settings = LdapConnSettings::new().set_config(config.tls.clone()).set_starttls(true);
        match LdapConnAsync::from_url_with_settings(settings.set_conn_timeout(CONNECT_TIMEOUT), server).await
        {
            Ok((connection, ldap)) => {
                return Ok((ldap, AbortOnDrop(tokio::spawn(connection.drive()).abort_handle())));
            }
            Err(error @ LdapError::LdapResult { .. }) => {
                failures.push(format!("{server} refused StartTLS ({})", explain(&error)));
            }
            Err(error) => failures.push(format!("{server} can't be reached ({})", explain(&error))),
        }
    }
    Err(failures.join("; "))
}

async fn bind_as_weir(config: &DirectoryConfig, ldap: &mut Ldap) -> Result<(), String> {
    let Some((name, password)) = &config.account else { return Ok(()) };
    let bound = ldap.simple_bind(name, password).await.and_then(|answer| answer.success());
    bound.map(drop).map_err(|error| format!("it refused Weir's own account, bind_dn ({})", explain(&error)))
}

/// A group's short name counts only inside `group_base`. Elsewhere, whoever may make a group could choose any.
async fn groups_of(
    config: &DirectoryConfig,
    ldap: &mut Ldap,
    person: &SearchEntry,
    name: &str,
) -> Result<BTreeSet<String>, String> {
    let Some((base, filter)) = &config.group_search else {
        if person.attrs.keys().any(|attribute| attribute.to_lowercase().starts_with("memberof;range=")) {
            return Err(
                "the user is in so many groups that the directory returned only some of them; set group_base"
                    .into(),
            );
        }
        return Ok(values(person, "memberOf").iter().cloned().collect());
    };
    bind_as_weir(config, ldap).await?;
    let found = ldap.search(base, Scope::Subtree, &filter.about(name, &person.dn), ["cn"]).await;
    let found = found.and_then(|found| found.success());
    let (entries, _) =
        found.map_err(|error| format!("the search of group_base failed ({})", explain(&error)))?;
    let groups = entries.into_iter().map(SearchEntry::construct);
    Ok(groups.flat_map(|group| [values(&group, "cn"), std::slice::from_ref(&group.dn)].concat()).collect())
}

/// Active Directory's id is bytes, which may happen to be text.
fn lasting_id(person: &SearchEntry) -> String {
    let id = ID_ATTRIBUTES.iter().find_map(|attribute| {
        let mut binary = person.bin_attrs.iter().filter(|(name, _)| name.eq_ignore_ascii_case(attribute));
        let binary = binary.next().and_then(|(_, values)| values.first()).map(to_text);
        binary.or_else(|| values(person, attribute).first().map(to_text))
    });
    id.unwrap_or_else(|| person.dn.to_lowercase())
}

fn values<'a>(entry: &'a SearchEntry, attribute: &str) -> &'a [String] {
    entry
        .attrs
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(attribute))
        .map_or(&[], |(_, values)| values)
}

fn explain(error: &LdapError) -> String {
    match (error, tls_failure_in(error)) {
        (_, Some(failure)) => format!("TLS failed: {}", Tls::explain(failure)),
        (LdapError::Io { source }, _) => source.kind().to_string(),
        (LdapError::Timeout { .. }, _) => "no answer in time".into(),
        (LdapError::LdapResult { result }, _) => format!("{:.300}", result.to_string().replace('\0', "")),
        _ => "it closed the connection".into(),
    }
}
