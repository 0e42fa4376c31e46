//! Where a page can appear in the side bar and the palette.

use super::{ClusterPage, GlobalPage};
use crate::components::icon::Icon;

/// How someone finds a page of a cluster.
pub enum Entry {
    /// It is in this section of the side bar, and in the palette.
    SideBar(Section, Icon),
    /// It is reached from this list, which stays marked in the side bar and leads its breadcrumbs.
    Under(ClusterPage),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Observe,
    Messaging,
    Configuration,
    Activity,
}

impl Section {
    /// Each section with its title, from the top down.
    pub const ALL: [(Self, &'static str); 4] = [
        (Self::Observe, "Observe"),
        (Self::Messaging, "Messaging"),
        (Self::Configuration, "Configuration"),
        (Self::Activity, "Activity"),
    ];

    /// Its pages with their icons, in the order of the table.
    pub fn pages(self) -> Vec<(ClusterPage, Icon)> {
        let listed = ClusterPage::without_parameters().filter_map(|page| match page.navigation() {
            Entry::SideBar(section, icon) => (section == self).then_some((page, icon)),
            Entry::Under(_) => None,
        });
        listed.collect()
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
