//! The ACLs and quotas as the timeline last read them, and which quotas reach a group's clients.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use weir_base::database::from_stored;
use weir_base::wording::{counted, listed, shown};
use weir_base::{Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::GroupSnapshot;
use weir_cluster::visibility::VisibleUsers;
use weir_model::Notice;
use weir_model::access::Permission;
use weir_model::acls::{Acl, AclOperation, AclPermission, AclResourceType, WILDCARD};
use weir_model::principals::{DEFAULT_ENTITY, Quota, QuotaEntity};

/// The names of two parts of the baseline.
pub(crate) const ACLS: &str = "acls";
pub(crate) const QUOTAS: &str = "quotas";
/// The limits that slow a consumer.
const CONSUMER_LIMITS: [&str; 2] = ["consumer_byte_rate", "request_percentage"];
const QUOTAS_NAMED: usize = 3;

/// Each is None if Weir has not been able to read it.
#[derive(Clone, Default)]
pub(crate) struct KnownAccess {
    pub acls: Option<Arc<Vec<Acl>>>,
    pub quotas: Option<Arc<Vec<Quota>>>,
}

/// The instance that watches keeps this fresh. The others load it from the store.
#[derive(Default)]
pub(crate) struct AccessCache(parking_lot::Mutex<Option<(Instant, KnownAccess)>>);

impl KnownAccess {
    pub async fn of(cluster: &Cluster) -> Result<Self> {
        let max_age = cluster.sample_interval * 2 + Duration::from_secs(1);
        let cached = cluster.state::<AccessCache>().0.lock().clone();
        if let Some((_, known)) = cached.filter(|(at, _)| at.elapsed() < max_age) {
            return Ok(known);
        }
        let id = cluster.id.clone();
        let read = move |store: &weir_store::Store| {
            Ok((store.find_baseline(&id, ACLS)?, store.find_baseline(&id, QUOTAS)?))
        };
        let (acls, quotas) = cluster.instance.database.run(read).await?;
        let known = Self {
            acls: acls.map(|stored| from_stored(&stored).map(Arc::new)).transpose()?,
            quotas: quotas.map(|stored| from_stored(&stored).map(Arc::new)).transpose()?,
        };
        known.clone().publish(cluster);
        Ok(known)
    }

    pub fn publish(self, cluster: &Cluster) {
        *cluster.state::<AccessCache>().0.lock() = Some((Instant::now(), self));
    }

    /// None if the caller may see no quota at all.
    pub fn visible_users(&self, scope: &Scope) -> Option<VisibleUsers> {
        let acls = self.acls.as_deref().map_or(&[][..], Vec::as_slice);
        scope.has(Permission::PrincipalRead).then(|| VisibleUsers::from_acls(scope, acls))
    }
}

/// What is known of a group's clients. Kafka does not say as whom they have logged in.
pub(crate) struct Clients {
    ids: BTreeSet<String>,
    /// The users that ACLs allow to read the group. It is None if they could be anyone.
    users: Option<BTreeSet<String>>,
}

impl Clients {
    pub fn of(group: &GroupSnapshot, access: &KnownAccess) -> Self {
        let readers = access.acls.iter().flat_map(|acls| acls.iter()).filter(|acl| {
            acl.permission == AclPermission::Allow
                && matches!(acl.operation, AclOperation::Read | AclOperation::All)
                && acl.covers(AclResourceType::Group, &group.listing.name)
        });
        let users = BTreeSet::from_iter(
            readers.filter_map(|acl| Some(acl.principal.strip_prefix("User:")?.to_owned())),
        );
        Self {
            ids: group.members().iter().map(|member| member.client_id.clone()).collect(),
            users: Some(users).filter(|users| !users.is_empty() && !users.contains(WILDCARD)),
        }
    }

    pub fn may_match(&self, QuotaEntity { user, client_id, ip }: &QuotaEntity) -> bool {
        ip.is_none()
            && named(client_id).is_none_or(|id| self.ids.contains(id))
            && named(user).zip(self.users.as_ref()).is_none_or(|(user, users)| users.contains(user))
    }

    /// The quotas that set this limit for some client: first those that hold for any user that has none of its own, and
    /// then those of the users that the clients may be.
    fn quotas_for<'a>(&self, key: &str, quotas: &'a [Quota]) -> Vec<&'a Quota> {
        let candidates =
            quotas.iter().filter(|quota| quota.limits.contains_key(key) && self.may_match(&quota.entity));
        let (of_users, of_anyone): (Vec<_>, Vec<_>) =
            candidates.partition(|quota| named(&quota.entity.user).is_some());
        let mut found = Vec::<&Quota>::new();
        for id in &self.ids {
            let matching =
                of_anyone.iter().filter(|quota| named(&quota.entity.client_id).is_none_or(|own| own == id));
            // This is Kafka's order of precedence.
            let first = matching.min_by_key(|Quota { entity, .. }| {
                (entity.user.is_none(), named(&entity.client_id).is_none(), entity.client_id.is_none())
            });
            found.extend(first.filter(|first| !found.contains(first)));
        }
        found.into_iter().chain(of_users).collect()
    }
}

fn named(name: &Option<String>) -> Option<&str> {
    name.as_deref().filter(|name| *name != DEFAULT_ENTITY)
}

/// Says which quotas limit a group's members. A quota that the caller may not see is mentioned without its owner and
/// its value.
pub async fn quota_notices(cluster: &Cluster, scope: &Scope, group: &GroupSnapshot) -> Vec<Notice> {
    if group.members().is_empty() {
        return Vec::new();
    }
    let access = KnownAccess::of(cluster).await.unwrap_or_default();
    let Some(quotas) = &access.quotas else {
        let message = "Weir has not been able to read the quotas, so it can't say whether one applies to \
                       this group's clients.";
        return vec![Notice::new("quotas_unread", message)];
    };
    describe_quotas(&Clients::of(group, &access), quotas, access.visible_users(scope).as_ref())
}

/// A quota's limit, such as "1,024 bytes per second".
pub(crate) fn with_unit(key: &str, limit: f64) -> String {
    match key {
        "request_percentage" => format!("{limit}%"),
        _ if key.ends_with("byte_rate") => format!("{} per second", counted(limit, "byte")),
        _ => format!("{limit} per second"),
    }
}

fn describe_quotas(clients: &Clients, quotas: &[Quota], visible: Option<&VisibleUsers>) -> Vec<Notice> {
    let mut notices = Vec::new();
    for key in CONSUMER_LIMITS {
        let found = clients.quotas_for(key, quotas);
        let (seen, hidden): (Vec<&Quota>, Vec<_>) =
            found.into_iter().partition(|quota| visible.is_some_and(|users| users.has_quota(&quota.entity)));
        for Quota { entity, limits } in seen.iter().take(QUOTAS_NAMED) {
            let limit = format!("{key} is {} on each broker for {entity}", with_unit(key, limits[key]));
            notices.push(match named(&entity.user) {
                None => {
                    Notice::new("quota_applies", format!("A quota applies to this group's clients: {limit}."))
                }
                Some(user) => Notice::new(
                    "quota_may_apply",
                    format!(
                        "A quota applies to this group's clients if they log in as {}: {limit}.",
                        shown(user)
                    ),
                ),
            });
        }
        if seen.len() > QUOTAS_NAMED {
            let others = listed(seen[QUOTAS_NAMED..].iter().map(|quota| &quota.entity));
            notices.push(Notice::new(
                "quota_may_apply",
                format!("The quotas on {key} for {others} may also apply."),
            ));
        }
        if let Some(first) = hidden.first() {
            let (code, verb) = if named(&first.entity.user).is_none() {
                ("quota_applies", "applies")
            } else {
                ("quota_may_apply", "may apply")
            };
            notices.push(Notice::new(code, format!("A quota on {key} {verb} to this group's clients.")));
        }
    }
    notices
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quota(user: Option<&str>, client_id: Option<&str>, rate: f64) -> Quota {
        Quota {
            entity: QuotaEntity {
                user: user.map(Into::into),
                client_id: client_id.map(Into::into),
                ip: None,
            },
            limits: [("consumer_byte_rate".into(), rate)].into(),
        }
    }

    fn said(users: Option<&str>, quotas: &[Quota], scope: &Scope) -> Vec<String> {
        let clients = Clients { ids: ["app".into()].into(), users: users.map(|user| [user.into()].into()) };
        let visible = KnownAccess::default().visible_users(scope);
        describe_quotas(&clients, quotas, visible.as_ref()).into_iter().map(|notice| notice.message).collect()
    }

    #[test]
    fn only_the_quota_that_kafka_would_choose_is_said_to_apply() {
        let quotas = [
            quota(None, Some(DEFAULT_ENTITY), 1.0),
            quota(None, Some("app"), 2.0),
            quota(None, Some("other"), 3.0),
        ];
        assert_eq!(
            said(None, &quotas, &Scope::everything()),
            ["A quota applies to this group's clients: consumer_byte_rate is 2 bytes per second on each \
                 broker for client app."]
        );
        let with_default_user = [&quotas[..], &[quota(Some(DEFAULT_ENTITY), None, 4.0)]].concat();
        assert!(said(None, &with_default_user, &Scope::everything())[0].contains("is 4 bytes per second on"));
    }

    #[test]
    fn a_users_quota_is_a_possibility_unless_the_acls_rule_that_user_out() {
        let quotas = [quota(Some("ada"), None, 5.0)];
        assert!(said(None, &quotas, &Scope::everything())[0].contains("if they log in as ada"));
        assert_eq!(said(Some("bob"), &quotas, &Scope::everything()), [""; 0]);
        assert_eq!(
            said(Some("ada"), &quotas, &Scope::seeing("a", "a")),
            ["A quota on consumer_byte_rate may apply to this group's clients."]
        );
    }
}
