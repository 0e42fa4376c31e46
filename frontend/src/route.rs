//! Every page's address.
//!
//! leptos_router decodes a path more than once, which confuses the groups `a/b` and `a%2Fb`.

use weir_model::access::Permission;
use weir_model::names::{from_segment, to_segment};

use crate::location::BASE;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Route {
    Estate,
    Setup,
    Recovery,
    Weir(Area),
    In(String, Place),
    Unknown,
}

/// A page that belongs to no cluster.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Area {
    Approvals,
    NewCluster,
    Sources,
    Account,
    Tokens,
    Permissions,
    Users,
    Teams,
    Roles,
    AlertRules,
    AlertChannels,
    Audit,
}

const AREAS: [(Area, &str, &str); 12] = [
    (Area::Approvals, "approvals", "Approvals"),
    (Area::NewCluster, "new-cluster", "Add a cluster"),
    (Area::Sources, "sources", "All sources"),
    (Area::Account, "account", "Account"),
    (Area::Tokens, "tokens", "API tokens"),
    (Area::Permissions, "permissions", "Permissions"),
    (Area::Users, "users", "Users"),
    (Area::Teams, "teams", "Teams"),
    (Area::Roles, "roles", "Roles"),
    (Area::AlertRules, "alert-rules", "Alert rules"),
    (Area::AlertChannels, "alert-channels", "Alert channels"),
    (Area::Audit, "audit", "Whole audit"),
];

impl Area {
    pub const OWN: [Self; 3] = [Self::Account, Self::Tokens, Self::Permissions];
    pub const ADMINISTRATION: [Self; 6] =
        [Self::Users, Self::Teams, Self::Roles, Self::AlertRules, Self::AlertChannels, Self::Audit];

    pub fn title(self) -> &'static str {
        AREAS[self as usize].2
    }
}

/// A page of one cluster.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Place {
    Overview,
    Alerts,
    Promises,
    Capacity,
    Groups,
    Group(String),
    Subscriptions,
    Topics,
    Topic(String, TopicTab),
    Schemas,
    Schema(String),
    Sources,
    Source(String),
    Brokers,
    Broker(i32),
    Reassignments,
    Principals,
    Principal(String),
    Quotas,
    Quorum,
    Capabilities,
    Sampling,
    Acls,
    Transactions,
    Changes,
    Change(String),
    Audit,
    Connection,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TopicTab {
    Partitions,
    Records,
    Consumers,
    History,
    Retention,
    Promises,
    Settings,
}

/// One of a cluster's routes that no page shows.
pub fn under(cluster: &str, route: &str) -> String {
    format!("{}/{route}", Place::Overview.path(cluster))
}

impl Route {
    /// `path` is still percent-encoded, and lacks the base path.
    pub fn parse(path: &str) -> Self {
        let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        match segments[..] {
            [] => Self::Estate,
            ["setup"] => Self::Setup,
            ["recover"] => Self::Recovery,
            [word] => {
                AREAS.iter().find(|area| area.1 == word).map_or(Self::Unknown, |area| Self::Weir(area.0))
            }
            ["clusters", cluster, ref rest @ ..] => {
                Place::parse(rest).map_or(Self::Unknown, |place| Self::In(from_segment(cluster), place))
            }
            _ => Self::Unknown,
        }
    }

    pub fn href(&self) -> String {
        match self {
            Self::In(cluster, place) => place.href(cluster),
            Self::Weir(area) => format!("{}/{}", *BASE, AREAS[*area as usize].1),
            _ => format!("{}/", *BASE),
        }
    }

    pub fn cluster(&self) -> Option<String> {
        if let Self::In(cluster, _) = self { Some(cluster.clone()) } else { None }
    }

    pub fn title(&self) -> String {
        match self {
            Self::Estate | Self::Setup | Self::Recovery => "Clusters".into(),
            Self::Weir(area) => area.title().into(),
            Self::In(cluster, place) => format!("{} · {cluster}", place.title()),
            Self::Unknown => "Page not found".into(),
        }
    }
}

impl Place {
    pub fn topic(name: &str) -> Self {
        Self::Topic(name.to_owned(), TopicTab::Partitions)
    }

    fn parse(segments: &[&str]) -> Option<Self> {
        let topic = |name, tab| Self::Topic(from_segment(name), tab);
        Some(match *segments {
            [] => Self::Overview,
            ["groups"] => Self::Groups,
            ["groups", name] => Self::Group(from_segment(name)),
            ["subscriptions"] => Self::Subscriptions,
            ["topics"] => Self::Topics,
            ["topics", name] => topic(name, TopicTab::Partitions),
            ["topics", name, "records"] => topic(name, TopicTab::Records),
            ["topics", name, "consumers"] => topic(name, TopicTab::Consumers),
            ["topics", name, "config"] => topic(name, TopicTab::Settings),
            ["topics", name, "history"] => topic(name, TopicTab::History),
            ["topics", name, "retention"] => topic(name, TopicTab::Retention),
            ["topics", name, "promises"] => topic(name, TopicTab::Promises),
            ["alerts"] => Self::Alerts,
            ["promises"] => Self::Promises,
            ["capacity"] => Self::Capacity,
            ["subjects"] => Self::Schemas,
            ["subjects", name] => Self::Schema(from_segment(name)),
            ["sources"] => Self::Sources,
            ["sources", name] => Self::Source(from_segment(name)),
            ["brokers"] => Self::Brokers,
            ["brokers", id] => Self::Broker(id.parse().ok()?),
            ["quorum"] => Self::Quorum,
            ["capabilities"] => Self::Capabilities,
            ["sampling-passes"] => Self::Sampling,
            ["acls"] => Self::Acls,
            ["reassignments"] => Self::Reassignments,
            ["principals"] => Self::Principals,
            ["principals", name] => Self::Principal(from_segment(name)),
            ["quotas"] => Self::Quotas,
            ["transactions"] => Self::Transactions,
            ["changes"] => Self::Changes,
            ["changes", id] => Self::Change(from_segment(id)),
            ["audit"] => Self::Audit,
            ["connection"] => Self::Connection,
            _ => return None,
        })
    }

    /// The same for the page and, under `/api/v1`, for the route that it shows.
    pub fn path(&self, cluster: &str) -> String {
        let rest = match self {
            Self::Overview => String::new(),
            Self::Alerts => "/alerts".into(),
            Self::Promises => "/promises".into(),
            Self::Capacity => "/capacity".into(),
            Self::Groups => "/groups".into(),
            Self::Group(name) => format!("/groups/{}", to_segment(name)),
            Self::Subscriptions => "/subscriptions".into(),
            Self::Topics => "/topics".into(),
            Self::Topic(name, tab) => {
                let tab = match tab {
                    TopicTab::Partitions => "",
                    TopicTab::Records => "/records",
                    TopicTab::Consumers => "/consumers",
                    TopicTab::History => "/history",
                    TopicTab::Retention => "/retention",
                    TopicTab::Promises => "/promises",
                    TopicTab::Settings => "/config",
                };
                format!("/topics/{}{tab}", to_segment(name))
            }
            Self::Schemas => "/subjects".into(),
            Self::Schema(name) => format!("/subjects/{}", to_segment(name)),
            Self::Sources => "/sources".into(),
            Self::Source(name) => format!("/sources/{}", to_segment(name)),
            Self::Brokers => "/brokers".into(),
            Self::Broker(id) => format!("/brokers/{id}"),
            Self::Quorum => "/quorum".into(),
            Self::Capabilities => "/capabilities".into(),
            Self::Sampling => "/sampling-passes".into(),
            Self::Acls => "/acls".into(),
            Self::Reassignments => "/reassignments".into(),
            Self::Principals => "/principals".into(),
            Self::Principal(name) => format!("/principals/{}", to_segment(name)),
            Self::Quotas => "/quotas".into(),
            Self::Transactions => "/transactions".into(),
            Self::Changes => "/changes".into(),
            Self::Change(id) => format!("/changes/{}", to_segment(id)),
            Self::Audit => "/audit".into(),
            Self::Connection => "/connection".into(),
        };
        format!("/clusters/{}{rest}", to_segment(cluster))
    }

    pub fn href(&self, cluster: &str) -> String {
        format!("{}{}", *BASE, self.path(cluster))
    }

    /// What opening it needs.
    pub fn permission(&self) -> Permission {
        match self.section() {
            Self::Groups | Self::Subscriptions => Permission::SubscriptionRead,
            Self::Principals | Self::Quotas => Permission::PrincipalRead,
            Self::Topics | Self::Promises | Self::Reassignments => Permission::DestinationRead,
            Self::Alerts => Permission::AlertRead,
            Self::Schemas => Permission::SchemaRead,
            Self::Sources => Permission::SourceRead,
            Self::Acls => Permission::AccessRuleRead,
            Self::Transactions => Permission::TransactionRead,
            Self::Changes => Permission::ChangeRead,
            Self::Audit => Permission::AuditRead,
            Self::Connection => Permission::Administer,
            _ => Permission::ClusterRead,
        }
    }

    /// The entry in the navigation under which this page lies.
    pub fn section(&self) -> Self {
        match self {
            Self::Group(_) => Self::Groups,
            Self::Topic(..) => Self::Topics,
            Self::Schema(_) => Self::Schemas,
            Self::Source(_) => Self::Sources,
            Self::Broker(_) => Self::Brokers,
            Self::Principal(_) => Self::Principals,
            Self::Change(_) => Self::Changes,
            other => other.clone(),
        }
    }

    pub fn title(&self) -> String {
        match self {
            Self::Overview => "Overview".into(),
            Self::Alerts => "Alerts".into(),
            Self::Promises => "Promises".into(),
            Self::Capacity => "Capacity".into(),
            Self::Groups => "Consumer groups".into(),
            Self::Subscriptions => "Subscriptions".into(),
            Self::Topics => "Topics".into(),
            Self::Schemas => "Schemas".into(),
            Self::Group(name) | Self::Topic(name, _) | Self::Schema(name) | Self::Source(name) => {
                crate::format::name(name)
            }
            Self::Sources => "Sources".into(),
            Self::Brokers => "Brokers".into(),
            Self::Broker(id) => format!("Broker {id}"),
            Self::Quorum => "Quorum".into(),
            Self::Capabilities => "Capabilities".into(),
            Self::Sampling => "Sampling".into(),
            Self::Acls => "ACLs".into(),
            Self::Reassignments => "Reassignments".into(),
            Self::Principals => "Principals".into(),
            Self::Principal(name) => crate::format::name(name),
            Self::Quotas => "Quotas".into(),
            Self::Transactions => "Transactions".into(),
            Self::Changes => "Changes".into(),
            Self::Change(id) => format!("Change {}", id.rsplit('-').next().unwrap_or(id)),
            Self::Audit => "Audit".into(),
            Self::Connection => "Cluster settings".into(),
        }
    }
}
