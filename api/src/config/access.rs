//! Who may sign in and what they may do, as weir.yaml says: single sign-on, a directory, teams and roles.

use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use weir_base::rotation::Rotating;
use weir_engine::{ConfiguredAccess, Directory, DirectorySettings, Provider};
use weir_model::access::{Grant, Permission, RoleDefinition, TeamDefinition};
use weir_model::connections::KeyFile;
use weir_yaml::Word;

use super::references::{LiveText, Text, read_if_given, read_truststore};
use super::values::Period;

/// It is long enough that someone who signs in each working day never notices it.
const GROUPS_VALID_FOR: Duration = Duration::from_hours(24);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Oidc {
    issuer: Text,
    client_id: Text,
    client_secret: Option<LiveText>,
    name: Option<Text>,
    scopes: Option<Vec<String>>,
    groups_claim: Option<String>,
    groups_valid_for: Option<Period>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ldap {
    url: Text,
    truststore: Option<KeyFile>,
    bind_dn: Option<LiveText>,
    bind_password: Option<LiveText>,
    user_base: Text,
    user_filter: Option<String>,
    group_base: Option<LiveText>,
    group_filter: Option<String>,
    groups_valid_for: Option<Period>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Role {
    name: String,
    description: Option<String>,
    permissions: Vec<Word<Permission>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Team {
    name: String,
    members: Option<Vec<String>>,
    provider_groups: Option<Vec<Text>>,
    grants: Vec<Grant>,
}

impl Oidc {
    pub fn resolve(self) -> Result<Provider, String> {
        Ok(Provider {
            name: self.name.map_or_else(|| "single sign-on".into(), |name| name.0),
            issuer: self.issuer.0,
            client_id: self.client_id.0,
            client_secret: self
                .client_secret
                .map(|secret| Rotating::new(move || secret.read()))
                .transpose()?,
            scopes: self.scopes,
            groups_claim: self.groups_claim.unwrap_or_else(|| "groups".into()),
            groups_valid_for: self.groups_valid_for.map_or(GROUPS_VALID_FOR, |period| period.0),
        })
    }
}

impl Ldap {
    /// Relative paths start from `folder`.
    pub fn resolve(self, folder: &Path) -> Result<Directory, String> {
        let folder = folder.to_owned();
        let directory = Directory::new(move || {
            Ok(DirectorySettings {
                url: self.url.0.clone(),
                trusted: read_truststore(self.truststore.clone(), &folder)?,
                bind_dn: read_if_given(&self.bind_dn)?,
                bind_password: read_if_given(&self.bind_password)?,
                user_base: self.user_base.0.clone(),
                user_filter: self.user_filter.clone(),
                group_base: read_if_given(&self.group_base)?,
                group_filter: self.group_filter.clone(),
                groups_valid_for: self.groups_valid_for.as_ref().map_or(GROUPS_VALID_FOR, |period| period.0),
            })
        });
        directory.map_err(|cause| format!("ldap.{cause}"))
    }
}

pub fn resolve(roles: Vec<Role>, teams: Vec<Team>) -> Result<ConfiguredAccess, String> {
    let mut access = ConfiguredAccess::default();
    for Role { name, description, permissions } in roles {
        let permissions = permissions.into_iter().map(|Word(permission)| permission).collect();
        let added = access.add_role(&name, RoleDefinition { description, permissions });
        added.map_err(|error| format!("the role {name}: {error}"))?;
    }
    for Team { name, members, provider_groups, grants } in teams {
        let provider_groups =
            provider_groups.map(|groups| Vec::from_iter(groups.into_iter().map(|group| group.0)));
        if let Some(part) = provider_groups.iter().flatten().find(|group| is_part_of_a_dn(group)) {
            return Err(format!(
                "the team {name}: provider_groups: \"{part}\" looks like a part of a DN. Between brackets a comma \
                 starts the next name, so put the whole DN in quotes"
            ));
        }
        let added = access.add_team(&name, TeamDefinition { members, provider_groups, grants });
        added.map_err(|error| format!("the team {name}: {error}"))?;
    }
    Ok(access)
}

fn is_part_of_a_dn(group: &str) -> bool {
    !group.contains(',') && ["dc=", "ou=", "o="].iter().any(|start| group.to_lowercase().starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(teams: &str) -> String {
        let role = weir_yaml::parse(b"[{name: reader, permissions: [record:read]}]").unwrap().unwrap();
        resolve(role, weir_yaml::parse(teams.as_bytes()).unwrap().unwrap()).err().unwrap_or_default()
    }

    #[test]
    fn a_mistake_in_a_team_is_named() {
        let team =
            "{name: ops, provider_groups: ['cn=ops,dc=org'], grants: [{role: reader, clusters: ['*']}]}";
        assert_eq!(refusal(&format!("[{team}]")), "");
        for (teams, cause) in [
            (format!("[{team}, {team}]"), "given twice"),
            (
                format!("[{}]", team.replace("reader", "raeder")),
                "the team ops: grants[0].role: there is no role",
            ),
            (format!("[{}]", team.replace("'cn=ops,dc=org'", "cn=ops,dc=org")), "put the whole DN in quotes"),
        ] {
            assert!(refusal(&teams).contains(cause), "{}", refusal(&teams));
        }
    }
}
