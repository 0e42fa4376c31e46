//! What a caller may do, and which names exist as far as they can tell.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_model::access::{EVERY_NAME, Entitlement, Permission, matches_any};

use super::Actor;
use super::names::Names;
use crate::wording::quoted;
use crate::{Error, ErrorKind, Result};

/// A caller's rights, as they are in one cluster or over all.
#[derive(Debug, Clone)]
pub struct Scope {
    rights: Arc<Rights>,
    cluster: Option<String>,
    /// None for Weir's own work.
    pub(crate) holder: Option<Arc<Actor>>,
    pub(crate) topics: Names,
    pub(crate) groups: Names,
}

#[derive(Debug)]
struct Rights {
    /// Any one of these is enough.
    entitlements: Vec<Entitlement>,
    /// A token's own scope, which must allow it as well.
    limit: Option<Entitlement>,
}

/// The names that a change acts on, or that its words give away. It is stored.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Reach {
    pub topics: Vec<String>,
    pub groups: Vec<String>,
    pub topic_prefixes: Vec<String>,
    pub group_prefixes: Vec<String>,
}

impl Reach {
    /// For what belongs to no topic or group, and so is only for those who have them all.
    pub fn everything() -> Self {
        Self { topic_prefixes: vec![String::new()], group_prefixes: vec![String::new()], ..Self::default() }
    }

    pub fn of(group: Option<&str>, topics: &[String]) -> Self {
        Self {
            topics: topics.to_vec(),
            groups: group.map(str::to_owned).into_iter().collect(),
            ..Self::default()
        }
    }

    pub fn absorb(&mut self, other: Self) {
        let Self { topics, groups, topic_prefixes, group_prefixes } = self;
        let pairs = [
            (topics, other.topics),
            (groups, other.groups),
            (topic_prefixes, other.topic_prefixes),
            (group_prefixes, other.group_prefixes),
        ];
        for (names, more) in pairs {
            names.extend(more);
            names.sort();
            names.dedup();
        }
    }

    /// The first part that lies outside, in words.
    fn beyond(&self, topics: &Names, groups: &Names) -> Option<String> {
        let kinds = [
            ("topic", topics, &self.topics, &self.topic_prefixes),
            ("group", groups, &self.groups, &self.group_prefixes),
        ];
        kinds.into_iter().find_map(|(noun, allowed, names, prefixes)| {
            let name = names
                .iter()
                .find(|name| !allowed.contains(name))
                .map(|name| format!("the {noun} {}", quoted(name)));
            name.or_else(|| match prefixes.iter().find(|prefix| !allowed.covers(prefix))?.as_str() {
                "" => Some(format!("every {noun}")),
                prefix => Some(format!("every {noun} that starts with {}", quoted(prefix))),
            })
        })
    }
}

impl Scope {
    pub(crate) fn new(entitlements: Vec<Entitlement>, limit: Option<Entitlement>) -> Self {
        Self::in_sight(Arc::new(Rights { entitlements, limit }), None)
    }

    pub(crate) fn everything() -> Self {
        Self::new(vec![unlimited(Permission::ALL.to_vec())], None)
    }

    /// A topic is in sight with `destination:read`, and a group with `subscription:read`.
    fn in_sight(rights: Arc<Rights>, cluster: Option<String>) -> Self {
        let topics = rights.names(Permission::DestinationRead, cluster.as_deref(), |given| &given.topics);
        let groups = rights.names(Permission::SubscriptionRead, cluster.as_deref(), |given| &given.groups);
        Self { rights, cluster, holder: None, topics, groups }
    }

    pub(crate) fn on(&self, cluster: &str) -> Self {
        Self { holder: self.holder.clone(), ..Self::in_sight(self.rights.clone(), Some(cluster.to_owned())) }
    }

    pub(crate) fn held_by(self, actor: &Actor) -> Self {
        Self { holder: Some(Arc::new(actor.clone())), ..self }
    }

    pub(crate) fn sees_every_name(&self) -> bool {
        self.topics.is_all() && self.groups.is_all()
    }

    /// For work under `permission`. Whatever is not about topics or groups themselves sees only its own names.
    pub(crate) fn working_under(&self, permission: Permission) -> Self {
        use Permission::*;
        match permission {
            RecordRead | RecordExport | SchemaRead | AccessRuleRead | AccessRuleWrite | TransactionRead
            | TransactionAbort | MetricsRead | PrincipalRead => {
                let (topics, groups) = self.names(permission);
                Self { topics, groups, ..self.clone() }
            }
            _ => Self {
                holder: self.holder.clone(),
                ..Self::in_sight(self.rights.clone(), self.cluster.clone())
            },
        }
    }

    fn names(&self, permission: Permission) -> (Names, Names) {
        let cluster = self.cluster.as_deref();
        (
            self.rights.names(permission, cluster, |given| &given.topics),
            self.rights.names(permission, cluster, |given| &given.groups),
        )
    }

    pub(crate) fn entitlements(&self) -> &[Entitlement] {
        &self.rights.entitlements
    }

    pub(crate) fn has(&self, permission: Permission) -> bool {
        self.rights.give(permission, self.cluster.as_deref())
    }

    pub(crate) fn has_in(&self, permission: Permission, cluster: &str) -> bool {
        self.rights.give(permission, Some(cluster))
    }

    pub(crate) fn sees_cluster(&self, name: &str) -> bool {
        self.has_in(Permission::ClusterRead, name)
    }

    /// On anything at all.
    pub fn require(&self, permission: Permission) -> Result<()> {
        if self.has(permission) { Ok(()) } else { Err(forbidden(permission, "")) }
    }

    pub(crate) fn require_on(&self, permission: Permission, reach: &Reach) -> Result<()> {
        self.require(permission)?;
        let (topics, groups) = self.names(permission);
        let beyond = reach.beyond(&topics, &groups).or_else(|| self.unpaired(permission, reach));
        beyond.map_or(Ok(()), |beyond| Err(forbidden(permission, &format!(" on {beyond}"))))
    }

    pub(crate) fn has_on(&self, permission: Permission, reach: &Reach) -> bool {
        self.require_on(permission, reach).is_ok()
    }

    /// To act on a group's reading of a topic, one grant must have both. Otherwise "my groups on any topic"
    /// and "any group on my topics" would add up to everything.
    fn unpaired(&self, permission: Permission, reach: &Reach) -> Option<String> {
        use Permission::*;
        let acts = [SubscriptionSeek, SubscriptionPurge, SubscriptionDelete, ChangeApprove];
        let is_given = |group: &str, topic: &str| {
            self.rights.entitlements.iter().any(|given| {
                given.gives(permission, self.cluster.as_deref())
                    && matches_any(&given.groups, group)
                    && matches_any(&given.topics, topic)
            })
        };
        reach.groups.iter().filter(|_| acts.contains(&permission)).find_map(|group| {
            let topic = reach.topics.iter().find(|topic| !is_given(group, topic))?;
            Some(format!("the group {} and the topic {} in one grant", quoted(group), quoted(topic)))
        })
    }

    pub(crate) fn sees(&self, reach: &Reach) -> bool {
        reach.beyond(&self.topics, &self.groups).is_none()
    }

    /// Everything, but for the topics and groups that do not match.
    #[cfg(test)]
    pub(crate) fn seeing(topics: &str, groups: &str) -> Self {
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

    fn names(
        &self,
        permission: Permission,
        cluster: Option<&str>,
        of: fn(&Entitlement) -> &Vec<String>,
    ) -> Names {
        let lists =
            [&self.entitlements[..]].into_iter().chain(self.limit.is_some().then_some(self.limit.as_slice()));
        Names::matching(lists.map(|given| {
            given.iter().filter(|given| given.gives(permission, cluster)).flat_map(of).collect()
        }))
    }
}

pub(super) fn unlimited(permissions: Vec<Permission>) -> Entitlement {
    let every = vec![EVERY_NAME.to_owned()];
    Entitlement { permissions, clusters: every.clone(), topics: every.clone(), groups: every }
}

pub(super) fn is_unlimited(given: &Entitlement) -> bool {
    [&given.clusters, &given.topics, &given.groups].into_iter().all(|patterns| has_every_name(patterns))
}

fn has_every_name(patterns: &[String]) -> bool {
    patterns.iter().any(|pattern| pattern == EVERY_NAME)
}

fn forbidden(permission: Permission, place: &str) -> Error {
    let detail =
        format!("This needs the permission {}{place}. Ask an administrator for it.", permission.as_str());
    Error::new(ErrorKind::Forbidden, "forbidden", detail)
}

#[cfg(test)]
mod tests {
    use Permission::*;

    use super::*;

    fn given(permission: Permission, cluster: &str, names: &str) -> Entitlement {
        let [clusters, topics, groups] = [cluster, names, names].map(|pattern| vec![pattern.to_owned()]);
        Entitlement { permissions: Permission::closed(&[permission]), clusters, topics, groups }
    }

    fn may_seek(scope: &Scope, cluster: &str, group: &str, topic: &str) -> bool {
        scope.on(cluster).has_on(SubscriptionSeek, &Reach::of(Some(group), &[topic.into()]))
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
