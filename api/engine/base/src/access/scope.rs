//! What a caller may do, and which names exist as far as they can tell.

use std::sync::Arc;

use weir_model::access::{EVERY_NAME, Entitlement, Permission, matches_any};

use super::caller::Actor;
use super::names::NameSet;
use super::resources::{NameKind, ResourceNames};
use crate::wording::quoted;
use crate::{Error, ErrorKind, Result};

/// A caller's rights, as they are in one cluster or over all.
#[derive(Debug, Clone)]
pub struct Scope {
    rights: Arc<Rights>,
    cluster: Option<String>,
    /// None for Weir's own work.
    pub holder: Option<Arc<Actor>>,
    pub topics: NameSet,
    pub groups: NameSet,
    pub connectors: NameSet,
}

#[derive(Debug)]
struct Rights {
    /// Any one of these is enough.
    entitlements: Vec<Entitlement>,
    /// A token's own scope, which must allow it as well.
    limit: Option<Entitlement>,
}

impl Scope {
    pub fn new(entitlements: Vec<Entitlement>, limit: Option<Entitlement>) -> Self {
        Self::with_visible_names(Arc::new(Rights { entitlements, limit }), None)
    }

    pub fn everything() -> Self {
        Self::new(vec![unlimited(Permission::ALL.to_vec())], None)
    }

    fn with_visible_names(rights: Arc<Rights>, cluster: Option<String>) -> Self {
        let visible = |kind: NameKind| rights.names(kind.permission_to_see(), cluster.as_deref(), kind);
        let topics = visible(NameKind::Topic);
        let groups = visible(NameKind::Group);
        let connectors = visible(NameKind::Connector);
        Self { rights, cluster, holder: None, topics, groups, connectors }
    }

    pub fn on(&self, cluster: &str) -> Self {
        Self {
            holder: self.holder.clone(),
            ..Self::with_visible_names(self.rights.clone(), Some(cluster.to_owned()))
        }
    }

    pub fn held_by(self, actor: &Actor) -> Self {
        Self { holder: Some(Arc::new(actor.clone())), ..self }
    }

    /// Whether every topic and group shows. Connectors do not count.
    pub fn sees_every_name(&self) -> bool {
        self.topics.is_all() && self.groups.is_all()
    }

    /// Returns the scope for acting under `permission`. If that limits visible names, only its own names
    /// show.
    pub fn working_under(&self, permission: Permission) -> Self {
        if permission.limits_visible_names() {
            let topics = self.names_with(permission, NameKind::Topic);
            let groups = self.names_with(permission, NameKind::Group);
            // Of these permissions, only metrics:read is about connectors too.
            let shows_connectors = match permission {
                Permission::MetricsRead => permission,
                _ => Permission::ConnectorRead,
            };
            let connectors = self.names_with(shows_connectors, NameKind::Connector);
            Self { topics, groups, connectors, ..self.clone() }
        } else {
            Self {
                holder: self.holder.clone(),
                ..Self::with_visible_names(self.rights.clone(), self.cluster.clone())
            }
        }
    }

    fn names_with(&self, permission: Permission, kind: NameKind) -> NameSet {
        self.rights.names(permission, self.cluster.as_deref(), kind)
    }

    pub fn entitlements(&self) -> &[Entitlement] {
        &self.rights.entitlements
    }

    pub fn has(&self, permission: Permission) -> bool {
        self.rights.give(permission, self.cluster.as_deref())
    }

    pub fn has_in(&self, permission: Permission, cluster: &str) -> bool {
        self.rights.give(permission, Some(cluster))
    }

    pub fn sees_cluster(&self, name: &str) -> bool {
        self.has_in(Permission::ClusterRead, name)
    }

    /// Requires the permission on at least one name.
    pub fn require(&self, permission: Permission) -> Result<()> {
        if self.has(permission) { Ok(()) } else { Err(forbidden(permission, "")) }
    }

    pub fn require_on(&self, permission: Permission, names: &ResourceNames) -> Result<()> {
        self.require(permission)?;
        let outside = NameKind::ALL
            .into_iter()
            .find_map(|kind| names.first_outside(kind, &self.names_with(permission, kind)))
            .or_else(|| self.unpaired(permission, names));
        if let Some(outside) = outside {
            return Err(forbidden(permission, &format!(" on {outside}")));
        }
        match self.sees_other_clusters(names) {
            true => Ok(()),
            false => Err(forbidden(
                Permission::ClusterRead,
                " in the other cluster, including access to what is read there",
            )),
        }
    }

    pub fn has_on(&self, permission: Permission, names: &ResourceNames) -> bool {
        self.require_on(permission, names).is_ok()
    }

    /// To act on a group's reading of a topic, one grant must have both. Otherwise "my groups on any topic"
    /// and "any group on my topics" would add up to everything.
    fn unpaired(&self, permission: Permission, names: &ResourceNames) -> Option<String> {
        use Permission::*;
        let acts = [SubscriptionSeek, SubscriptionPurge, SubscriptionDelete, ChangeApprove];
        let is_given = |group: &str, topic: &str| {
            self.rights.entitlements.iter().any(|given| {
                given.gives(permission, self.cluster.as_deref())
                    && matches_any(&given.groups, group)
                    && matches_any(&given.topics, topic)
            })
        };
        names.groups.iter().filter(|_| acts.contains(&permission)).find_map(|group| {
            let topic = names.topics.iter().find(|topic| !is_given(group, topic))?;
            Some(format!("the group {} and the topic {} in one grant", quoted(group), quoted(topic)))
        })
    }

    pub fn sees(&self, names: &ResourceNames) -> bool {
        NameKind::ALL.into_iter().all(|kind| names.first_outside(kind, self.visible(kind)).is_none())
            && self.sees_other_clusters(names)
    }

    fn sees_other_clusters(&self, names: &ResourceNames) -> bool {
        names
            .other_clusters
            .iter()
            .all(|(cluster, there)| self.sees_cluster(cluster) && self.on(cluster).sees(there))
    }

    pub fn visible(&self, kind: NameKind) -> &NameSet {
        match kind {
            NameKind::Topic => &self.topics,
            NameKind::Group => &self.groups,
            NameKind::Connector => &self.connectors,
        }
    }

    /// For tests: every permission, on the topics and groups that match.
    pub fn seeing(topics: &str, groups: &str) -> Self {
        Self::new(
            vec![Entitlement {
                topics: vec![topics.into()],
                groups: vec![groups.into()],
                ..unlimited(Permission::ALL.to_vec())
            }],
            None,
        )
    }
}

impl Rights {
    fn give(&self, permission: Permission, cluster: Option<&str>) -> bool {
        let gives = |given: &Entitlement| given.gives(permission, cluster);
        self.entitlements.iter().any(gives) && self.limit.iter().all(gives)
    }

    fn names(&self, permission: Permission, cluster: Option<&str>, kind: NameKind) -> NameSet {
        let lists =
            [&self.entitlements[..]].into_iter().chain(self.limit.is_some().then_some(self.limit.as_slice()));
        NameSet::matching(lists.map(|given| {
            given
                .iter()
                .filter(|given| given.gives(permission, cluster))
                .flat_map(|given| kind.patterns_in(given))
                .collect()
        }))
    }
}

pub fn unlimited(permissions: Vec<Permission>) -> Entitlement {
    let every = vec![EVERY_NAME.to_owned()];
    Entitlement {
        permissions,
        clusters: every.clone(),
        topics: every.clone(),
        groups: every.clone(),
        connectors: every,
    }
}

/// Whether it is on every cluster, topic and group, which is what weir:administer needs.
pub fn is_unlimited(given: &Entitlement) -> bool {
    [&given.clusters, &given.topics, &given.groups].into_iter().all(|patterns| has_every_name(patterns))
}

fn has_every_name(patterns: &[String]) -> bool {
    patterns.iter().any(|pattern| pattern == EVERY_NAME)
}

fn forbidden(permission: Permission, place: &str) -> Error {
    let detail = format!(
        "This needs the permission {}{place}. Ask an administrator for it.",
        permission.title_and_code()
    );
    Error::new(ErrorKind::Forbidden, "forbidden", detail)
}

#[cfg(test)]
mod tests {
    use Permission::*;

    use super::*;

    fn given(permission: Permission, cluster: &str, names: &str) -> Entitlement {
        let [clusters, topics, groups] = [cluster, names, names].map(|pattern| vec![pattern.to_owned()]);
        Entitlement {
            permissions: Permission::closed(&[permission]),
            clusters,
            topics,
            groups,
            connectors: Vec::new(),
        }
    }

    fn on_connectors(permission: Permission, pattern: &str) -> Entitlement {
        Entitlement {
            topics: Vec::new(),
            groups: Vec::new(),
            connectors: vec![pattern.to_owned()],
            ..unlimited(Permission::closed(&[permission]))
        }
    }

    fn may_seek(scope: &Scope, cluster: &str, group: &str, topic: &str) -> bool {
        scope.on(cluster).has_on(SubscriptionSeek, &ResourceNames::of(Some(group), &[topic.into()]))
    }

    #[test]
    fn one_grant_does_not_lend_its_names_to_the_permissions_of_another() {
        let scope = Scope::new(
            vec![given(SubscriptionRead, "*", "*"), given(SubscriptionSeek, "prod", "pay-*")],
            None,
        );
        assert!(scope.on("test").groups.contains("search") && may_seek(&scope, "prod", "pay-1", "pay-2"));
        assert!(!may_seek(&scope, "test", "pay-1", "pay-2"));
        assert!(!may_seek(&scope, "prod", "search", "pay-2") && !may_seek(&scope, "prod", "pay-1", "clicks"));
        assert!(!scope.on("prod").working_under(RecordRead).topics.contains("pay-2"));
    }

    #[test]
    fn a_token_has_only_what_both_it_and_its_owner_have() {
        let scope = Scope::new(
            vec![given(SubscriptionSeek, "prod", "pay-*")],
            Some(given(SubscriptionSeek, "*", "*-eu")),
        );
        assert!(may_seek(&scope, "prod", "pay-eu", "pay-eu"));
        assert!(
            !may_seek(&scope, "prod", "pay-us", "pay-eu") && !may_seek(&scope, "prod", "search-eu", "pay-eu")
        );
        assert!(!scope.sees_cluster("test"));
        assert!(
            !Scope::new(vec![unlimited(Permission::ALL.to_vec())], Some(given(SubscriptionRead, "*", "*")))
                .has(SubscriptionSeek)
        );
    }

    #[test]
    fn a_grant_without_connector_patterns_gives_nothing_on_connectors_and_loses_nothing_else() {
        let without = Entitlement { connectors: Vec::new(), ..unlimited(Permission::ALL.to_vec()) };
        let scope = Scope::new(vec![without], None).on("prod");
        assert!(Permission::ALL.iter().all(|it| scope.has(*it) != it.is_about_connectors()));
        assert!(scope.sees_every_name() && scope.has_on(BrokerManage, &ResourceNames::everything()));
        let sink = ResourceNames::of_connector("sink");
        assert!(!scope.sees(&sink) && !scope.working_under(MetricsRead).sees(&sink));
        assert!([ChangeRead, ChangeApprove, AuditRead, AlertRead].iter().all(|it| !scope.has_on(*it, &sink)));
    }

    #[test]
    fn rights_on_connectors_need_no_topic_or_group() {
        let grants = vec![on_connectors(ConnectorRead, "*"), on_connectors(ConnectorOperate, "pay *")];
        let scope = Scope::new(grants.clone(), None).on("prod");
        assert!(scope.connectors.is_all() && !scope.topics.contains("pay"));
        assert!(scope.has_on(ConnectorOperate, &ResourceNames::of_connector("pay sink/é")));
        let refusal = scope.require_on(ConnectorOperate, &ResourceNames::of_connector("search")).unwrap_err();
        assert!(refusal.detail.contains("(connector:operate) on the connector \"search\""));
        assert!(!scope.has_on(ConnectorOperate, &ResourceNames::every_connector()));

        let token = Scope::new(grants, Some(on_connectors(ConnectorRead, "*-eu")));
        assert!(token.connectors.contains("pay-eu") && !token.connectors.contains("pay-us"));
    }

    #[test]
    fn only_metrics_show_connectors_without_the_right_to_read_them() {
        let grants = vec![on_connectors(MetricsRead, "pay-*"), on_connectors(SchemaRead, "*")];
        let scope = Scope::new(grants, None);
        let in_metrics = scope.working_under(MetricsRead).connectors;
        assert!(in_metrics.contains("pay-sink") && !in_metrics.contains("search-sink"));
        assert!(!scope.working_under(SchemaRead).connectors.contains("pay-sink"));
    }

    #[test]
    fn a_prefix_is_covered_only_if_every_name_under_it_is() {
        let covers = |pattern: &str, prefix: &str| Scope::seeing(pattern, "*").topics.covers(prefix);
        assert!(covers("pay-*", "pay-") && covers("pay-*", "pay-eu") && covers("*", ""));
        assert!(
            !covers("pay-*", "pay")
                && !covers("pay", "pay")
                && !covers("*-eu", "pay-eu")
                && !covers("pay-*", "")
        );
    }
}
