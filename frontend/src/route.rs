//! Every page's address.
//!
//! leptos_router decodes a path more than once, which confuses the groups `a/b` and `a%2Fb`.

use weir_model::names::{from_segment, to_segment};

use crate::location::BASE;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Route {
    Estate,
    Setup,
    In(String, Place),
    Unknown,
}

/// A page of one cluster.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Place {
    Overview,
    Groups,
    Group(String),
    Subscriptions,
    Topics,
    Topic(String, TopicTab),
    Brokers,
    Broker(i32),
    Quorum,
    Capabilities,
    Sampling,
    Acls,
    Transactions,
    Changes,
    Change(String),
    Audit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TopicTab {
    Partitions,
    Records,
    Consumers,
    Settings,
}

impl Route {
    /// `path` is still percent-encoded, and lacks the base path.
    pub fn parse(path: &str) -> Self {
        let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        match segments[..] {
            [] => Self::Estate,
            ["setup"] => Self::Setup,
            ["clusters", cluster, ref rest @ ..] => {
                Place::parse(rest).map_or(Self::Unknown, |place| Self::In(from_segment(cluster), place))
            }
            _ => Self::Unknown,
        }
    }

    pub fn href(&self) -> String {
        match self {
            Self::In(cluster, place) => place.href(cluster),
            _ => format!("{}/", *BASE),
        }
    }

    pub fn cluster(&self) -> Option<String> {
        if let Self::In(cluster, _) = self { Some(cluster.clone()) } else { None }
    }

    pub fn title(&self) -> String {
        match self {
            Self::Estate | Self::Setup => "Clusters".into(),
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
            ["brokers"] => Self::Brokers,
            ["brokers", id] => Self::Broker(id.parse().ok()?),
            ["quorum"] => Self::Quorum,
            ["capabilities"] => Self::Capabilities,
            ["sampling-passes"] => Self::Sampling,
            ["acls"] => Self::Acls,
            ["transactions"] => Self::Transactions,
            ["changes"] => Self::Changes,
            ["changes", id] => Self::Change(from_segment(id)),
            ["audit"] => Self::Audit,
            _ => return None,
        })
    }

    /// The same for the page and, under `/api/v1`, for the route that it shows.
    pub fn path(&self, cluster: &str) -> String {
        let rest = match self {
            Self::Overview => String::new(),
            Self::Groups => "/groups".into(),
            Self::Group(name) => format!("/groups/{}", to_segment(name)),
            Self::Subscriptions => "/subscriptions".into(),
            Self::Topics => "/topics".into(),
            Self::Topic(name, tab) => {
                let tab = match tab {
                    TopicTab::Partitions => "",
                    TopicTab::Records => "/records",
                    TopicTab::Consumers => "/consumers",
                    TopicTab::Settings => "/config",
                };
                format!("/topics/{}{tab}", to_segment(name))
            }
            Self::Brokers => "/brokers".into(),
            Self::Broker(id) => format!("/brokers/{id}"),
            Self::Quorum => "/quorum".into(),
            Self::Capabilities => "/capabilities".into(),
            Self::Sampling => "/sampling-passes".into(),
            Self::Acls => "/acls".into(),
            Self::Transactions => "/transactions".into(),
            Self::Changes => "/changes".into(),
            Self::Change(id) => format!("/changes/{}", to_segment(id)),
            Self::Audit => "/audit".into(),
        };
        format!("/clusters/{}{rest}", to_segment(cluster))
    }

    pub fn href(&self, cluster: &str) -> String {
        format!("{}{}", *BASE, self.path(cluster))
    }

    /// The entry in the navigation under which this page lies.
    pub fn section(&self) -> Self {
        match self {
            Self::Group(_) => Self::Groups,
            Self::Topic(..) => Self::Topics,
            Self::Broker(_) => Self::Brokers,
            Self::Change(_) => Self::Changes,
            other => other.clone(),
        }
    }

    pub fn title(&self) -> String {
        match self {
            Self::Overview => "Overview".into(),
            Self::Groups => "Consumer groups".into(),
            Self::Subscriptions => "Subscriptions".into(),
            Self::Topics => "Topics".into(),
            Self::Group(name) | Self::Topic(name, _) => crate::format::name(name),
            Self::Brokers => "Brokers".into(),
            Self::Broker(id) => format!("Broker {id}"),
            Self::Quorum => "Quorum".into(),
            Self::Capabilities => "Capabilities".into(),
            Self::Sampling => "Sampling".into(),
            Self::Acls => "ACLs".into(),
            Self::Transactions => "Transactions".into(),
            Self::Changes => "Changes".into(),
            Self::Change(id) => format!("Change {}", id.rsplit('-').next().unwrap_or(id)),
            Self::Audit => "Audit".into(),
        }
    }
}
