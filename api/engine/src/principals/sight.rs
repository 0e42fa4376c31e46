//! Which of Kafka's users someone may see. They belong to no topic or group, so a caller with only some names sees
//! those that their own ACL entries name.

use std::collections::BTreeSet;

use weir_model::Notice;
use weir_model::access::Permission;
use weir_model::acls::Acl;
use weir_model::principals::{DEFAULT_ENTITY, Quota};

use crate::access::Reach;
use crate::changes::Context;
use crate::{Scope, acls};

/// Without `User:`. None stands for everyone.
pub(crate) struct Sight(Option<BTreeSet<String>>);

impl Sight {
    /// Reads the ACLs only if it needs them.
    pub async fn of(context: &Context) -> Self {
        if sees_everyone(&context.scope) {
            return Self(None);
        }
        Self::given(
            &context.scope,
            &acls::read_all(context.client(), &context.budget).await.unwrap_or_default(),
        )
    }

    pub fn given(scope: &Scope, entries: &[Acl]) -> Self {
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

    /// A default holds for everyone, and names nobody.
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
    scope.has_on(Permission::PrincipalRead, &Reach::everything())
}
