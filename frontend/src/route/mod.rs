//! Every page's address. The pages themselves are declared in `table`.
//!
//! leptos_router decodes a path more than once, which confuses the groups `a/b` and `a%2Fb`.

mod declare;
pub mod navigation;
mod table;
mod topic_tab;

use weir_display::address;
use weir_model::names::{from_segment, to_segment};

use self::navigation::Entry;
pub use self::table::{ClusterPage, GlobalPage};
pub use self::topic_tab::TopicTab;
use crate::location::BASE;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Route {
    AllClusters,
    Setup,
    Recovery,
    Global(GlobalPage),
    Cluster(String, ClusterPage),
    Unknown,
}

impl Route {
    /// `path` is still percent-encoded, and lacks the base path.
    pub fn parse(path: &str) -> Self {
        let segments = address::segments(path);
        match segments[..] {
            [] => Self::AllClusters,
            ["setup"] => Self::Setup,
            ["recover"] => Self::Recovery,
            ["clusters", cluster, ref rest @ ..] => ClusterPage::parse(rest)
                .map_or(Self::Unknown, |page| Self::Cluster(from_segment(cluster), page)),
            _ => {
                let found = GlobalPage::ALL.iter().find(|page| address::matches(page.path(), &segments));
                found.copied().map_or(Self::Unknown, Self::Global)
            }
        }
    }

    pub fn href(&self) -> String {
        match self {
            Self::Cluster(cluster, page) => page.href(cluster),
            Self::Global(page) => format!("{}{}", *BASE, page.path()),
            Self::AllClusters | Self::Setup | Self::Recovery | Self::Unknown => format!("{}/", *BASE),
        }
    }

    pub fn cluster(&self) -> Option<String> {
        if let Self::Cluster(cluster, _) = self { Some(cluster.clone()) } else { None }
    }

    pub fn title(&self) -> String {
        match self {
            Self::AllClusters | Self::Setup | Self::Recovery => "Clusters".into(),
            Self::Global(page) => page.title().into(),
            Self::Cluster(cluster, page) => format!("{} · {cluster}", page.title()),
            Self::Unknown => "Page not found".into(),
        }
    }
}

impl ClusterPage {
    pub fn topic(name: &str) -> Self {
        Self::Topic(name.to_owned(), TopicTab::Partitions)
    }

    pub fn href(&self, cluster: &str) -> String {
        // A topic's first tab has no segment of its own, which leaves a slash at the end.
        format!("{}/clusters/{}{}", *BASE, to_segment(cluster), self.fill_pattern().trim_end_matches('/'))
    }

    /// The page in the navigation under which this page lies. It may be the page itself.
    pub fn listed_page(&self) -> Self {
        match self.navigation() {
            Entry::SideBar(..) | Entry::Tab(_) => self.clone(),
            Entry::Under(list) => list,
        }
    }
}
