//! Roles, which are named sets of permissions: the built-in ones, and those that administrators define.

use serde::{Deserialize, Serialize};
use weir_base::audit::AuditEvent;
use weir_base::database::to_stored;
use weir_base::definitions::DefinitionUpdate;
use weir_base::paging::{self, Listed, SortValue};
use weir_base::versions::VersionedContents;
use weir_base::wording::{listed, quoted};
use weir_base::{Caller, Error, ErrorKind, Result, listed_by_name};
use weir_model::access::{Permission, PermissionInfo, Role, RoleDefinition};
use weir_model::audit::Administration;
use weir_model::{ListQuery, Page, names};
use weir_store::Edit;

use crate::configured::refuse_if_configured;
use crate::definitions::AccountDefinitions;
use crate::service::Accounts;

pub(crate) const ADMINISTRATOR_ROLE: &str = "administrator";
const BUILT_IN: [&str; 3] = ["viewer", "operator", ADMINISTRATOR_ROLE];
const MAX_DESCRIPTION_LENGTH: usize = 300;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredRole {
    pub description: Option<String>,
    pub permissions: Vec<String>,
    #[serde(skip)]
    pub is_configured: bool,
}

impl StoredRole {
    pub fn checked(name: &str, RoleDefinition { description, permissions }: RoleDefinition) -> Result<Self> {
        names::check_slug(name).map_err(|cause| Error::invalid(format!("name: {cause}.")))?;
        refuse_built_in(name)?;
        if let Some(reserved) = permissions.iter().find(|permission| permission.is_about_weir()) {
            return Err(Error::invalid(format!(
                "permissions: {} can't be put in a role. {}",
                reserved.as_str(),
                reserved.description()
            )));
        }
        if description.as_ref().is_some_and(|text| text.chars().count() > MAX_DESCRIPTION_LENGTH) {
            return Err(Error::invalid(format!(
                "description: it may have {MAX_DESCRIPTION_LENGTH} characters at most."
            )));
        }
        Ok(Self {
            description: description.filter(|text| !text.trim().is_empty()),
            permissions: permission_names(&Permission::closed(&permissions)),
            is_configured: false,
        })
    }

    fn contents(&self) -> VersionedContents {
        VersionedContents::of([
            ("description", self.description.clone().unwrap_or_default()),
            ("permissions", self.permissions.join(", ")),
        ])
    }
}

fn built_in(name: &str) -> Option<Role> {
    use Permission::*;
    let viewer = [
        SubscriptionRead,
        AccessRuleRead,
        TransactionRead,
        ChangeRead,
        MetricsRead,
        SchemaRead,
        SourceRead,
        AlertRead,
        PrincipalRead,
        ConnectorRead,
    ];
    let operator = [
        RecordRead,
        RecordProduce,
        RecordExport,
        AuditRead,
        ChangeApprove,
        DestinationCreate,
        DestinationUpdate,
        DestinationTruncate,
        SubscriptionSeek,
        SubscriptionPurge,
        SubscriptionRemoveMember,
        SubscriptionDelete,
        TransactionAbort,
        AlertSilence,
        SourceManage,
        SubscriptionConfigure,
        PartitionManage,
        QuotaWrite,
        ConnectorOperate,
        ConnectorSeek,
    ];
    let (description, permissions) = match name {
        "viewer" => (
            "Can see topics, groups, schemas, connectors and everything else except records and the audit \
             log. Can't change anything.",
            viewer.to_vec(),
        ),
        "operator" => (
            "Can do what a viewer can, and also read and write records, operate connectors, and make and \
             approve changes. Can't see masked data, delete topics, create, edit or delete connectors, or \
             change schemas, ACLs, passwords or brokers.",
            [&viewer[..], &operator].concat(),
        ),
        ADMINISTRATOR_ROLE => (
            "Can do everything. When granted on every cluster, topic and group, this role also covers every \
             connector and the administration of Weir itself.",
            Permission::ALL.to_vec(),
        ),
        _ => return None,
    };
    Some(Role {
        name: name.to_owned(),
        description: Some(description.to_owned()),
        permissions: Permission::closed(&permissions),
        built_in: true,
        from_configuration: false,
        version: String::new(),
    })
}

pub(crate) fn parse_permissions(names: &[String]) -> Vec<Permission> {
    Permission::closed(&names.iter().filter_map(|name| Permission::parse(name)).collect::<Vec<_>>())
}

pub(crate) fn permission_names(permissions: &[Permission]) -> Vec<String> {
    permissions.iter().map(|permission| permission.as_str().to_owned()).collect()
}

impl AccountDefinitions {
    pub(super) fn role(&self, name: &str) -> Option<Role> {
        built_in(name).or_else(|| {
            let stored @ StoredRole { description, permissions, is_configured } = self.roles.get(name)?;
            Some(Role {
                name: name.to_owned(),
                description: description.clone(),
                permissions: parse_permissions(permissions),
                built_in: false,
                from_configuration: *is_configured,
                version: stored.contents().version(),
            })
        })
    }
}

listed_by_name!(Accounts: Role);

impl Listed<Accounts> for PermissionInfo {
    const FIELDS: &[&str] = &["subject"];
    const DEFAULT_SORT: &str = "subject";

    fn identity(&self) -> (&str, &str, i32) {
        (self.name.as_str(), &self.description, 0)
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        SortValue::number(self.name as i64)
    }
}

impl Accounts {
    pub fn list_permissions(&self, query: &ListQuery) -> Result<Page<PermissionInfo>> {
        let info = |&name: &Permission| PermissionInfo {
            name,
            description: name.description().to_owned(),
            includes: name.includes().to_vec(),
        };
        paging::page(Permission::ALL.iter().map(info), query, Clone::clone)
    }

    pub async fn list_roles(&self, query: &ListQuery) -> Result<Page<Role>> {
        let definitions = self.definitions().await?;
        let names = BUILT_IN.into_iter().chain(definitions.roles.keys().map(String::as_str));
        paging::page(names.filter_map(|name| definitions.role(name)), query, Clone::clone)
    }

    pub async fn put_role(&self, caller: &Caller, name: &str, definition: RoleDefinition) -> Result<Role> {
        let role = StoredRole::checked(name, definition)?;
        let updating = self.update_definitions(Some(&caller.actor), |definitions| {
            refuse_if_configured(
                definitions.roles.get(name).is_some_and(|role| role.is_configured),
                "role",
                name,
            )?;
            caller.require_version(
                &format!("the role {name}"),
                definitions.roles.get(name).map(StoredRole::contents),
            )?;
            let event = audit_event(name, definitions.roles.get(name), Some(&role));
            Ok(DefinitionUpdate::new(vec![Edit::PutRole(name.to_owned(), to_stored(&role)?)], event))
        });
        updating.await?.role(name).ok_or_else(|| not_found(name))
    }

    pub async fn delete_role(&self, caller: &Caller, name: &str) -> Result<()> {
        refuse_built_in(name)?;
        let updating = self.update_definitions(Some(&caller.actor), |definitions| {
            let role = definitions.roles.get(name).ok_or_else(|| not_found(name))?;
            refuse_if_configured(role.is_configured, "role", name)?;
            caller.require_version(&format!("the role {name}"), Some(role.contents()))?;
            let holders = listed(
                definitions.teams.iter().filter(|(_, team)| team.has_role(name)).map(|(name, _)| name),
            );
            if !holders.is_empty() {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "in_use",
                    format!("The role is held by {holders}. Remove it from them first."),
                ));
            }
            Ok(DefinitionUpdate::new(
                vec![Edit::DeleteRole(name.to_owned())],
                audit_event(name, Some(role), None),
            ))
        });
        updating.await.map(drop)
    }
}

pub(crate) fn audit_event(name: &str, before: Option<&StoredRole>, after: Option<&StoredRole>) -> AuditEvent {
    let [old_permissions, new_permissions] =
        [before, after].map(|role| role.map(|role| role.permissions.join(", ")));
    AuditEvent::about(
        Administration::RoleChange,
        &format!("the role {name}"),
        before.is_some(),
        after.is_some(),
    )
    .step("permissions", old_permissions, new_permissions)
}

fn refuse_built_in(name: &str) -> Result<()> {
    let refusal = || {
        Error::new(
            ErrorKind::Conflict,
            "built_in",
            format!("{name} is built in. Define a role under another name."),
        )
    };
    if BUILT_IN.contains(&name) { Err(refusal()) } else { Ok(()) }
}

fn not_found(name: &str) -> Error {
    Error::not_found("role_not_found", format!("There is no role {}.", quoted(name)))
}

#[cfg(test)]
mod tests {
    use Permission::*;

    use super::*;

    #[test]
    fn only_the_administrator_writes_or_deletes_connectors_and_schemas() {
        let holders =
            |permission| BUILT_IN.map(|name| built_in(name).unwrap().permissions.contains(&permission));
        assert_eq!(holders(ConnectorRead), [true, true, true]);
        assert_eq!([ConnectorOperate, ConnectorSeek].map(holders), [[false, true, true]; 2]);
        assert_eq!(
            [ConnectorWrite, ConnectorDelete, SchemaWrite, SchemaDelete].map(holders),
            [[false, false, true]; 4]
        );
    }
}
