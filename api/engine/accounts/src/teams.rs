//! Teams: their members, the roles granted to them, and the rights that a user gets from them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use weir_base::access::{Actor, NameKind, unlimited};
use weir_base::audit::AuditEvent;
use weir_base::database::to_stored;
use weir_base::definitions::DefinitionUpdate;
use weir_base::time::now_ms;
use weir_base::versions::VersionedContents;
use weir_base::wording::quoted;
use weir_base::{Caller, Error, Result, listed_by_name, paging};
use weir_model::access::{Entitlement, Grant, Permission, Team, TeamDefinition, matches, matches_any};
use weir_model::audit::Administration;
use weir_model::patterns::looks_like_a_list;
use weir_model::{ListQuery, Page, names};
use weir_store::Edit;

use crate::configured::refuse_if_configured;
use crate::definitions::AccountDefinitions;
use crate::grants::{StoredGrant, describe_patterns};
use crate::service::Accounts;
use crate::users::User;

const ADMINISTRATORS: &str = "administrators";
const MAX_GRANTS: usize = 50;
const MAX_PROVIDER_GROUPS: usize = 100;
const MAX_PROVIDER_GROUP_BYTES: usize = 255;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct StoredTeam {
    /// These are ids, so that a new user with a deleted user's name does not inherit the membership.
    pub members: BTreeSet<String>,
    pub provider_groups: Vec<String>,
    pub grants: Vec<StoredGrant>,
    #[serde(skip)]
    pub is_configured: bool,
}

impl StoredTeam {
    pub(super) fn has_role(&self, role: &str) -> bool {
        self.grants.iter().any(|grant| grant.role == role)
    }

    fn put(&self, name: &str) -> Result<Edit> {
        refuse_if_configured(self.is_configured, "team", name)?;
        Ok(Edit::PutTeam(name.to_owned(), to_stored(self)?))
    }

    fn present(&self, name: &str, definitions: &AccountDefinitions) -> Team {
        let members: BTreeSet<_> =
            self.members.iter().filter_map(|id| Some(definitions.users.get(id)?.name.clone())).collect();
        let team = Team {
            name: name.to_owned(),
            members: members.into_iter().collect(),
            provider_groups: self.provider_groups.clone(),
            grants: self.grants.iter().map(StoredGrant::present).collect(),
            from_configuration: self.is_configured,
            version: String::new(),
        };
        Team { version: VersionedContents::of(team_fields(&team)).version(), ..team }
    }
}

fn team_fields(team: &Team) -> [(&'static str, String); 3] {
    let grants = team.grants.iter().map(|Grant { role, clusters, topics, groups, connectors }| {
        format!("{role} on {}", describe_patterns(clusters, topics, groups, connectors))
    });
    [
        ("members", team.members.join(", ")),
        ("provider groups", team.provider_groups.join(", ")),
        ("grants", Vec::from_iter(grants).join("; ")),
    ]
}

impl AccountDefinitions {
    pub(super) fn teams_of(&self, user: &User) -> impl Iterator<Item = (&String, &StoredTeam)> {
        self.teams_at(user, now_ms())
    }

    /// Groups from the identity provider count only until they expire. Pass the time 0 to ignore expiry.
    fn teams_at(&self, user: &User, time: i64) -> impl Iterator<Item = (&String, &StoredTeam)> {
        let is_confirmed = user.profile.provider_groups_until.is_none_or(|until| time < until);
        let is_mapped = move |team: &StoredTeam| {
            is_confirmed && team.provider_groups.iter().any(|group| user.is_in_provider_group(group))
        };
        self.teams.iter().filter(move |(_, team)| team.members.contains(&user.id) || is_mapped(team))
    }

    pub(super) fn has_only_expired_teams(&self, actor: &Actor) -> bool {
        let has_expired =
            |user: &User| self.teams_of(user).next().is_none() && self.teams_at(user, 0).next().is_some();
        self.users.get(&actor.user_id).is_some_and(has_expired)
    }

    pub(super) fn entitlements_of(&self, user: &User) -> Vec<Entitlement> {
        self.entitlements_at(user, now_ms())
    }

    fn entitlements_at(&self, user: &User, time: i64) -> Vec<Entitlement> {
        let granted = self
            .teams_at(user, time)
            .flat_map(|(_, team)| &team.grants)
            .filter_map(|grant| Some(grant.entitlement(self.role(&grant.role)?.permissions)));
        // A user who is in no team sees an empty list of clusters rather than an error.
        let baseline = Entitlement {
            clusters: Vec::new(),
            ..unlimited(vec![Permission::ClusterRead, Permission::AccountManage])
        };
        granted.chain([baseline]).collect()
    }

    /// The team that may change what has this name. The most specific pattern wins.
    pub(crate) fn owner_of(&self, cluster: &str, kind: NameKind, name: &str) -> Option<String> {
        let permission = match kind {
            NameKind::Topic => Permission::DestinationUpdate,
            NameKind::Group => Permission::SubscriptionSeek,
            NameKind::Connector => Permission::ConnectorOperate,
        };
        let grants =
            self.teams.iter().flat_map(|(team, stored)| stored.grants.iter().map(move |grant| (team, grant)));
        let grants = grants.filter(|(_, grant)| {
            matches_any(&grant.clusters, cluster)
                && self.role(&grant.role).is_some_and(|role| role.permissions.contains(&permission))
        });
        let matching = grants.flat_map(|(team, grant)| {
            grant
                .patterns(kind)
                .iter()
                .filter(|pattern| matches(pattern, name))
                .map(move |pattern| (pattern.bytes().filter(|byte| *byte != b'*').count(), team))
        });
        matching
            .filter(|(literal_length, _)| *literal_length > 0)
            .min_by_key(|(literal_length, _)| std::cmp::Reverse(*literal_length))
            .map(|(_, team)| team.clone())
    }

    pub(crate) fn has_administrator(&self) -> bool {
        let can_sign_in = |user: &&User| {
            !user.profile.is_disabled && (user.password_hash.is_some() || user.profile.subject.is_some())
        };
        // Expired provider groups count here, because signing in renews them.
        let administers = |user: &User| {
            self.entitlements_at(user, 0)
                .iter()
                .any(|entitlement| entitlement.gives(Permission::Administer, None))
        };
        self.users.values().filter(can_sign_in).any(administers)
    }

    pub(super) fn with_member(&self, name: &str, user_id: &str) -> Result<Edit> {
        let mut team = self
            .teams
            .get(name)
            .cloned()
            .ok_or_else(|| Error::invalid(format!("teams: there is no team {}.", quoted(name))))?;
        team.members.insert(user_id.to_owned());
        team.put(name)
    }

    /// Adds the user to the administrators' team. If that team no longer has the full grant, or comes from
    /// weir.yaml, a numbered team is used instead, so that the existing members gain no rights.
    pub(super) fn make_administrator(&self, user_id: &str) -> Result<Edit> {
        let mut name = ADMINISTRATORS.to_owned();
        for attempt in 2.. {
            let fits =
                |team: &StoredTeam| !team.is_configured && team.grants.iter().any(StoredGrant::administers);
            if self.teams.get(&name).is_none_or(fits) {
                break;
            }
            name = format!("{ADMINISTRATORS}-{attempt}");
        }
        let mut team = self.teams.get(&name).cloned().unwrap_or(StoredTeam {
            grants: vec![StoredGrant::of_administrators()],
            ..StoredTeam::default()
        });
        team.members.insert(user_id.to_owned());
        team.put(&name)
    }

    pub(super) fn checked_team(&self, definition: &TeamDefinition) -> Result<StoredTeam> {
        if definition.grants.len() > MAX_GRANTS {
            return Err(Error::invalid(format!("grants: a team may have {MAX_GRANTS} at most.")));
        }
        let members = definition.members.iter().flatten().map(|name| {
            let user = self
                .user_named(name.trim())
                .ok_or_else(|| Error::invalid(format!("members: there is no user {}.", quoted(name))));
            Ok(user?.id.clone())
        });
        let grants = definition.grants.iter().enumerate().map(|(index, grant)| {
            self.role(&grant.role).ok_or_else(|| {
                Error::invalid(format!("grants[{index}].role: there is no role {}.", quoted(&grant.role)))
            })?;
            StoredGrant::checked(index, grant)
        });
        Ok(StoredTeam {
            members: members.collect::<Result<_>>()?,
            provider_groups: checked_provider_groups(
                definition.provider_groups.as_deref().unwrap_or_default(),
            )?,
            grants: grants.collect::<Result<_>>()?,
            is_configured: false,
        })
    }

    fn require_editable_team(&self, caller: &Caller, name: &str) -> Result<()> {
        refuse_if_configured(self.teams.get(name).is_some_and(|team| team.is_configured), "team", name)?;
        let current =
            self.teams.get(name).map(|team| VersionedContents::of(team_fields(&team.present(name, self))));
        caller.require_version(&format!("the team {name}"), current)
    }

    pub(super) fn team_audit_event(
        &self,
        name: &str,
        before: Option<&StoredTeam>,
        after: Option<&StoredTeam>,
    ) -> AuditEvent {
        let [before, after] = [before, after].map(|team| Some(team_fields(&team?.present(name, self))));
        let subject = format!("the team {name}");
        AuditEvent::about(Administration::TeamChange, &subject, before.is_some(), after.is_some())
            .steps(before, after)
    }
}

/// Group names are compared literally. Commas are allowed with `=`, since LDAP names contain both.
fn checked_provider_groups(names: &[String]) -> Result<Vec<String>> {
    let names = Vec::from_iter(names.iter().map(|name| name.trim().to_owned()));
    if names.len() > MAX_PROVIDER_GROUPS
        || names.iter().any(|name| !(1..=MAX_PROVIDER_GROUP_BYTES).contains(&name.len()))
    {
        return Err(Error::invalid(format!(
            "provider_groups: give up to {MAX_PROVIDER_GROUPS}, each of 1 to {MAX_PROVIDER_GROUP_BYTES} bytes."
        )));
    }
    match names.iter().find(|name| name.contains('*') || (looks_like_a_list(name) && !name.contains('='))) {
        Some(name) => Err(Error::invalid(format!(
            "provider_groups: {} would be compared as plain text. Give each group's full name separately.",
            quoted(name)
        ))),
        None => Ok(names),
    }
}

listed_by_name!(Accounts: Team);

impl Accounts {
    pub async fn list_teams(&self, query: &ListQuery) -> Result<Page<Team>> {
        let definitions = self.definitions().await?;
        paging::page(
            definitions.teams.iter().map(|(name, team)| team.present(name, &definitions)),
            query,
            Clone::clone,
        )
    }

    pub async fn find_team(&self, name: &str) -> Result<Team> {
        let definitions = self.definitions().await?;
        definitions
            .teams
            .get(name)
            .map(|team| team.present(name, &definitions))
            .ok_or_else(|| not_found(name))
    }

    pub async fn put_team(&self, caller: &Caller, name: &str, definition: TeamDefinition) -> Result<Team> {
        names::check_slug(name).map_err(|cause| Error::invalid(format!("name: {cause}.")))?;
        let updating = self.update_definitions(Some(&caller.actor), |definitions| {
            definitions.require_editable_team(caller, name)?;
            let team = definitions.checked_team(&definition)?;
            Ok(DefinitionUpdate::new(
                vec![team.put(name)?],
                definitions.team_audit_event(name, definitions.teams.get(name), Some(&team)),
            ))
        });
        updating.await?;
        self.find_team(name).await
    }

    pub async fn delete_team(&self, caller: &Caller, name: &str) -> Result<()> {
        let updating = self.update_definitions(Some(&caller.actor), |definitions| {
            definitions.teams.get(name).ok_or_else(|| not_found(name))?;
            definitions.require_editable_team(caller, name)?;
            Ok(DefinitionUpdate::new(
                vec![Edit::DeleteTeam(name.to_owned())],
                definitions.team_audit_event(name, definitions.teams.get(name), None),
            ))
        });
        updating.await.map(drop)
    }
}

fn not_found(name: &str) -> Error {
    Error::not_found("team_not_found", format!("There is no team {}.", quoted(name)))
}
