//! Where a page can appear in the side bar and the palette.

use super::{ClusterPage, GlobalPage};
use crate::components::icon::Icon;
use crate::session;

/// How someone finds a page of a cluster.
pub enum Entry {
    /// It opens from the entry of the side bar that has this label. It is in the palette too.
    SideBar(&'static str, Icon),
    /// It is a tab beside this page of the side bar. It is in the palette too.
    Tab(ClusterPage),
    /// It is reached from this list, which leads its breadcrumbs.
    Under(ClusterPage),
}

/// An entry of the side bar, with the pages that are its tabs.
#[derive(Clone)]
pub struct Area {
    pub label: &'static str,
    pub icon: Icon,
    pub first_page: ClusterPage,
}

impl Area {
    /// From the top of the side bar down.
    pub fn all() -> impl Iterator<Item = Self> {
        ClusterPage::without_parameters()
            .filter(|page| matches!(page.navigation(), Entry::SideBar(..)))
            .map(|page| Self::of(&page))
    }

    pub fn of(page: &ClusterPage) -> Self {
        match page.navigation() {
            Entry::SideBar(label, icon) => Self { label, icon, first_page: page.clone() },
            Entry::Tab(above) | Entry::Under(above) => Self::of(&above),
        }
    }

    pub fn contains(&self, page: &ClusterPage) -> bool {
        Self::of(page).first_page == self.first_page
    }

    /// Its tabs that the user may open in this cluster, in the order of the table.
    pub fn permitted_pages(&self, cluster: &str) -> Vec<ClusterPage> {
        let is_tab = |page: &ClusterPage| self.contains(page) && page.listed_page() == *page;
        let is_permitted = |page: &ClusterPage| {
            session::permission_refusal_on(page.permission(), Some(cluster), None, None).is_none()
        };
        ClusterPage::without_parameters().filter(is_tab).filter(is_permitted).collect()
    }
}

/// How someone finds a page that belongs to no cluster.
#[derive(Clone, Copy, PartialEq)]
pub enum GlobalEntry {
    /// Only links on other pages lead to it.
    Unlisted,
    /// It is in the palette.
    Palette,
    /// It is a tab of this group, with this sentence under its heading. It is in the palette too.
    Tab(TabGroup, &'static str),
}

/// Pages that share one entry at the foot of the side bar.
#[derive(Clone, Copy, PartialEq)]
pub enum TabGroup {
    Account,
    Administration,
}

impl TabGroup {
    /// Its pages, in the order of the table.
    pub fn pages(self) -> Vec<GlobalPage> {
        let is_member =
            |page: &GlobalPage| matches!(page.navigation(), GlobalEntry::Tab(group, _) if group == self);
        GlobalPage::ALL.iter().copied().filter(is_member).collect()
    }
}
