//! Decides which ACLs and Kafka users a caller may see. Users belong to no topic or group, so a caller who is limited
//! to some topics and groups sees the users that the ACLs on those name.

use std::collections::BTreeSet;

use weir_base::Scope;
use weir_base::access::ResourceNames;
use weir_model::Notice;
use weir_model::access::Permission;
use weir_model::acls::{Acl, AclPattern, AclResourceType, WILDCARD};
use weir_model::principals::{DEFAULT_ENTITY, QuotaEntity};
use weir_protocol::{Budget, Client};

use crate::acl_codes::acl_from_kafka;

pub fn names_covered_by(kind: AclResourceType, name: &str, pattern: AclPattern) -> ResourceNames {
    let (names, prefixes) = match pattern {
        AclPattern::Prefixed => (Vec::new(), vec![name.to_owned()]),
        AclPattern::Literal if name == WILDCARD => (Vec::new(), vec![String::new()]),
        AclPattern::Literal => (vec![name.to_owned()], Vec::new()),
    };
    match kind {
        AclResourceType::Topic => {
            ResourceNames { topics: names, topic_prefixes: prefixes, ..ResourceNames::default() }
        }
        AclResourceType::Group => {
            ResourceNames { groups: names, group_prefixes: prefixes, ..ResourceNames::default() }
        }
        _ => ResourceNames::everything(),
    }
}

/// An entry is shown only to someone who can see every name that it covers.
pub fn is_visible(scope: &Scope, entry: &Acl) -> bool {
    scope.sees_every_name()
        || scope.sees(&names_covered_by(entry.resource_type, &entry.resource_name, entry.pattern))
}

/// The names without `User:`. `None` means that every user is visible.
pub struct VisibleUsers(Option<BTreeSet<String>>);

impl VisibleUsers {
    /// Reads the ACLs only if the caller can't see every user.
    pub async fn read(client: &Client, scope: &Scope, budget: &Budget) -> Self {
        if sees_everyone(scope) {
            return Self(None);
        }
        let entries = client.acls(budget).await.unwrap_or_default();
        Self::from_acls(scope, &Vec::from_iter(entries.into_iter().map(acl_from_kafka)))
    }

    pub fn from_acls(scope: &Scope, entries: &[Acl]) -> Self {
        if sees_everyone(scope) {
            return Self(None);
        }
        let scope = scope.working_under(Permission::PrincipalRead);
        let own = entries.iter().filter(|entry| is_visible(&scope, entry));
        Self(Some(own.filter_map(|entry| Some(entry.principal.strip_prefix("User:")?.to_owned())).collect()))
    }

    pub fn has_user(&self, user: &str) -> bool {
        self.0.as_ref().is_none_or(|users| users.contains(user))
    }

    /// A default quota applies to everyone and names nobody, so everyone may see it.
    pub fn has_quota(&self, entity: &QuotaEntity) -> bool {
        let is_default = [&entity.user, &entity.client_id, &entity.ip]
            .into_iter()
            .flatten()
            .all(|name| name == DEFAULT_ENTITY);
        self.0.is_none() || is_default || entity.user.as_ref().is_some_and(|user| self.has_user(user))
    }

    pub fn notice(&self) -> Option<Notice> {
        let message = "You see only the users that are named in the ACLs of your topics and groups, with \
                       their quotas and the default quotas. There may be others.";
        self.0.as_ref().map(|_| Notice::new("principals_hidden", message))
    }
}

fn sees_everyone(scope: &Scope) -> bool {
    scope.has_on(Permission::PrincipalRead, &ResourceNames::everything())
}
