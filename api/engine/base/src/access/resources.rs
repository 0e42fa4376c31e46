//! The kinds of name on which rights are held, and the names that a change, an alert or an audit entry is
//! about.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_model::access::{Entitlement, Permission};

use super::names::NameSet;
use crate::wording::quoted;

/// A kind of name that grants have patterns for. Rights are checked by going through `ALL`, so a further kind
/// needs only its arms in this file, and its patterns in a grant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    Topic,
    Group,
    Connector,
}

impl NameKind {
    pub const ALL: [Self; 3] = [Self::Topic, Self::Group, Self::Connector];

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Topic => "topic",
            Self::Group => "group",
            Self::Connector => "connector",
        }
    }

    /// A name is hidden from whoever lacks this on it.
    pub(super) fn permission_to_see(self) -> Permission {
        match self {
            Self::Topic => Permission::DestinationRead,
            Self::Group => Permission::SubscriptionRead,
            Self::Connector => Permission::ConnectorRead,
        }
    }

    pub(super) fn patterns_in(self, entitlement: &Entitlement) -> &[String] {
        match self {
            Self::Topic => &entitlement.topics,
            Self::Group => &entitlement.groups,
            Self::Connector => &entitlement.connectors,
        }
    }
}

/// The names that a change acts on, or that its text reveals. It is stored.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ResourceNames {
    pub topics: Vec<String>,
    pub groups: Vec<String>,
    pub topic_prefixes: Vec<String>,
    pub group_prefixes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub connectors: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub connector_prefixes: Vec<String>,
    /// Names in other clusters, by the cluster's name, as when a change reads one cluster and writes another.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub other_clusters: BTreeMap<String, Self>,
}

impl ResourceNames {
    /// For what belongs to no topic or group, and so is only for those who have them all. It asks
    /// for no right on connectors.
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

    pub fn of_connector(name: &str) -> Self {
        Self { connectors: vec![name.to_owned()], ..Self::default() }
    }

    pub fn every_connector() -> Self {
        Self { connector_prefixes: vec![String::new()], ..Self::default() }
    }

    /// The whole names of one kind, and the prefixes that stand for every name that starts with them.
    fn of_kind(&self, kind: NameKind) -> (&[String], &[String]) {
        match kind {
            NameKind::Topic => (&self.topics, &self.topic_prefixes),
            NameKind::Group => (&self.groups, &self.group_prefixes),
            NameKind::Connector => (&self.connectors, &self.connector_prefixes),
        }
    }

    /// Describes the first name of this kind that is not allowed.
    pub(super) fn first_outside(&self, kind: NameKind, allowed: &NameSet) -> Option<String> {
        let noun = kind.noun();
        let (names, prefixes) = self.of_kind(kind);
        let name = names
            .iter()
            .find(|name| !allowed.contains(name))
            .map(|name| format!("the {noun} {}", quoted(name)));
        name.or_else(|| match prefixes.iter().find(|prefix| !allowed.covers(prefix))?.as_str() {
            "" => Some(format!("every {noun}")),
            prefix => Some(format!("every {noun} that starts with {}", quoted(prefix))),
        })
    }

    pub fn absorb(&mut self, other: Self) {
        let Self {
            topics,
            groups,
            topic_prefixes,
            group_prefixes,
            connectors,
            connector_prefixes,
            other_clusters,
        } = self;
        for (cluster, names) in other.other_clusters {
            other_clusters.entry(cluster).or_default().absorb(names);
        }
        let pairs = [
            (topics, other.topics),
            (groups, other.groups),
            (topic_prefixes, other.topic_prefixes),
            (group_prefixes, other.group_prefixes),
            (connectors, other.connectors),
            (connector_prefixes, other.connector_prefixes),
        ];
        for (names, more) in pairs {
            names.extend(more);
            names.sort();
            names.dedup();
        }
    }
}
