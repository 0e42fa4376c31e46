//! Decides which Kafka users a caller may see. Users belong to no topic or group, so a caller who is limited
//! to some topics and groups sees the users that the ACLs on those name.

use std::collections::BTreeSet;

use weir_base::Scope;
use weir_base::access::ResourceNames;
use weir_changes::Context;
use weir_model::Notice;
use weir_model::access::Permission;
use weir_model::acls::Acl;
use weir_model::principals::{DEFAULT_ENTITY, Quota};

use crate::acls;

/// The names without `User:`. `None` means that every user is visible.
pub(crate) struct VisibleUsers(Option<BTreeSet<String>>);

impl VisibleUsers {
    /// Reads the ACLs only if the caller can't see every user.
    pub async fn of(context: &Context) -> Self {
        if sees_everyone(&context.scope) {
            return Self(None);
        }
        Self::from_acls(
            &context.scope,
            &acls::read_all(context.client(), &context.budget).await.unwrap_or_default(),
        )
    }

    pub fn from_acls(scope: &Scope, entries: &[Acl]) -> Self {
        if sees_everyone(scope) {
            return Self(None);
        }
        let scope = scope.working_under(Permission::PrincipalRead);
        let own = entries.iter().filter(|entry| acls::is_visible(&scope, entry));
        Self(Some(own.filter_map(|entry| Some(entry.principal.strip_prefix("User:")?.to_owned())).collect()))
    }

    pub fn has_user(&self, user: &str) -> bool {
        self.0.as_ref().is_none_or(|users| users.contains(user))
    }

    /// A default quota applies to everyone and names nobody, so everyone may see it.
    pub fn has_quota(&self, Quota { entity, .. }: &Quota) -> bool {
        let is_default = [&entity.user, &entity.client_id, &entity.ip]
            .into_iter()
            .flatten()
            .all(|name| name == DEFAULT_ENTITY);
        self.0.is_none() || is_default || entity.user.as_ref().is_some_and(|user| self.has_user(user))
    }

    pub fn notice(&self) -> Option<Notice> {
        let message = "You see only the users that the ACLs of your topics and groups name, with their quotas and \
                       the defaults. There may be others.";
        self.0.as_ref().map(|_| Notice::new("principals_hidden", message))
    }
}

fn sees_everyone(scope: &Scope) -> bool {
    scope.has_on(Permission::PrincipalRead, &ResourceNames::everything())
}
