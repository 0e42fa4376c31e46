//! Every page of the app, declared once.
//!
//! Addresses, titles, breadcrumbs, the side bar and the palette all come from here, in this order.

use leptos::prelude::*;
use weir_display::address;
use weir_model::access::Permission;

use super::TopicTab;
use super::declare::{cluster_pages, global_pages};
use super::navigation::{Entry, GlobalEntry, Section, TabGroup};
use crate::components::icon;
use crate::format;
use crate::pages::{self, ClusterName};

// Each path follows `/clusters/{cluster}`.
cluster_pages! {
    Overview {
        path: "",
        title: "Overview",
        permission: Permission::ClusterRead,
        navigation: Entry::SideBar(Section::Observe, icon::PULSE),
        view: pages::clusters::overview::view,
    }
    Alerts {
        path: "/alerts",
        title: "Alerts",
        permission: Permission::AlertRead,
        navigation: Entry::SideBar(Section::Observe, icon::BELL),
        view: pages::alerts::view,
    }
    Promises {
        path: "/promises",
        title: "Promises",
        permission: Permission::DestinationRead,
        navigation: Entry::SideBar(Section::Observe, icon::SHIELD),
        view: pages::promises::view,
    }
    Capacity {
        path: "/capacity",
        title: "Capacity",
        permission: Permission::ClusterRead,
        navigation: Entry::SideBar(Section::Observe, icon::DISK),
        view: pages::capacity::view,
    }
    Quorum {
        path: "/quorum",
        title: "Quorum",
        permission: Permission::ClusterRead,
        navigation: Entry::SideBar(Section::Observe, icon::QUORUM),
        view: pages::brokers::quorum::view,
    }
    Groups {
        path: "/groups",
        title: "Consumer groups",
        permission: Permission::SubscriptionRead,
        navigation: Entry::SideBar(Section::Messaging, icon::GROUPS),
        view: pages::groups::view,
    }
    Group(name: String) {
        path: "/groups/{name}",
        title: format::name(name),
        permission: Permission::SubscriptionRead,
        navigation: Entry::Under(ClusterPage::Groups),
        view: pages::groups::detail::view,
    }
    Subscriptions {
        path: "/subscriptions",
        title: "Subscriptions",
        permission: Permission::SubscriptionRead,
        navigation: Entry::SideBar(Section::Messaging, icon::SUBSCRIPTIONS),
        view: pages::groups::subscriptions::view,
    }
    Topics {
        path: "/topics",
        title: "Topics",
        permission: Permission::DestinationRead,
        navigation: Entry::SideBar(Section::Messaging, icon::TOPICS),
        view: pages::topics::view,
    }
    Topic(name: String, tab: TopicTab) {
        path: "/topics/{name}/{tab}",
        title: format::name(name),
        permission: Permission::DestinationRead,
        navigation: Entry::Under(ClusterPage::Topics),
        view: |cluster, name, _| pages::topics::detail::view(cluster, name),
    }
    RecordSearch {
        path: "/record-search",
        title: "Search records",
        permission: Permission::RecordRead,
        navigation: Entry::SideBar(Section::Messaging, icon::SEARCH),
        view: pages::records::timeline::view,
    }
    Connectors {
        path: "/connectors",
        title: "Connectors",
        permission: Permission::ConnectorRead,
        navigation: Entry::SideBar(Section::Messaging, icon::PLUG),
        view: pages::connectors::view,
    }
    NewConnector {
        path: "/new-connector",
        title: "Create a connector",
        permission: Permission::ConnectorWrite,
        navigation: Entry::Under(ClusterPage::Connectors),
        view: pages::connectors::editor::creation,
    }
    Connector(connect: String, name: String) {
        path: "/connectors/{connect}/{name}",
        title: format::name(name),
        permission: Permission::ConnectorRead,
        navigation: Entry::Under(ClusterPage::Connectors),
        view: pages::connectors::detail::view,
    }
    ConnectorEditor(connect: String, name: String) {
        path: "/connectors/{connect}/{name}/edit",
        title: format!("Edit {}", format::name(name)),
        permission: Permission::ConnectorWrite,
        navigation: Entry::Under(ClusterPage::Connectors),
        view: pages::connectors::editor::edit,
    }
    ConnectorOffsets(connect: String, name: String) {
        path: "/connectors/{connect}/{name}/change-offsets",
        title: format!("Change the offsets of {}", format::name(name)),
        permission: Permission::ConnectorSeek,
        navigation: Entry::Under(ClusterPage::Connectors),
        view: pages::connectors::offset_form::view,
    }
    Sources {
        path: "/sources",
        title: "Sources",
        permission: Permission::SourceRead,
        navigation: Entry::SideBar(Section::Messaging, icon::ARCHIVE),
        view: |cluster| pages::sources::view(Some(cluster.get_value())),
    }
    Source(name: String) {
        path: "/sources/{name}",
        title: format::name(name),
        permission: Permission::SourceRead,
        navigation: Entry::Under(ClusterPage::Sources),
        view: pages::sources::detail::view,
    }
    Schemas {
        path: "/subjects",
        title: "Schemas",
        permission: Permission::SchemaRead,
        navigation: Entry::SideBar(Section::Messaging, icon::CODE),
        view: pages::schemas::view,
    }
    Schema(name: String) {
        path: "/subjects/{name}",
        title: format::name(name),
        permission: Permission::SchemaRead,
        navigation: Entry::Under(ClusterPage::Schemas),
        view: pages::schemas::detail::view,
    }
    Transactions {
        path: "/transactions",
        title: "Transactions",
        permission: Permission::TransactionRead,
        navigation: Entry::SideBar(Section::Messaging, icon::TRANSACTIONS),
        view: pages::transactions::view,
    }
    Brokers {
        path: "/brokers",
        title: "Brokers",
        permission: Permission::ClusterRead,
        navigation: Entry::SideBar(Section::Configuration, icon::BROKERS),
        view: pages::brokers::view,
    }
    Broker(id: i32) {
        path: "/brokers/{id}",
        title: format!("Broker {id}"),
        permission: Permission::ClusterRead,
        navigation: Entry::Under(ClusterPage::Brokers),
        view: pages::brokers::detail::view,
    }
    Reassignments {
        path: "/reassignments",
        title: "Reassignments",
        permission: Permission::DestinationRead,
        navigation: Entry::SideBar(Section::Configuration, icon::REFRESH),
        view: pages::reassignments::view,
    }
    Acls {
        path: "/acls",
        title: "ACLs",
        permission: Permission::AccessRuleRead,
        navigation: Entry::SideBar(Section::Configuration, icon::LOCK),
        view: pages::acls::view,
    }
    Principals {
        path: "/principals",
        title: "Principals",
        permission: Permission::PrincipalRead,
        navigation: Entry::SideBar(Section::Configuration, icon::PERSON),
        view: pages::principals::view,
    }
    Principal(name: String) {
        path: "/principals/{name}",
        title: format::name(name),
        permission: Permission::PrincipalRead,
        navigation: Entry::Under(ClusterPage::Principals),
        view: pages::principals::detail::view,
    }
    Quotas {
        path: "/quotas",
        title: "Quotas",
        permission: Permission::PrincipalRead,
        navigation: Entry::SideBar(Section::Configuration, icon::SLIDERS),
        view: pages::principals::quotas::view,
    }
    Capabilities {
        path: "/capabilities",
        title: "Capabilities",
        permission: Permission::ClusterRead,
        navigation: Entry::SideBar(Section::Configuration, icon::CHECKLIST),
        view: pages::clusters::capabilities::view,
    }
    Connection {
        path: "/connection",
        title: "Cluster settings",
        permission: Permission::Administer,
        navigation: Entry::SideBar(Section::Configuration, icon::SLIDERS),
        view: pages::connection::view,
    }
    Changes {
        path: "/changes",
        title: "Changes",
        permission: Permission::ChangeRead,
        navigation: Entry::SideBar(Section::Activity, icon::EDIT),
        view: pages::changes::view,
    }
    Change(id: String) {
        path: "/changes/{id}",
        title: format!("Change {}", id.rsplit('-').next().unwrap_or(id)),
        permission: Permission::ChangeRead,
        navigation: Entry::Under(ClusterPage::Changes),
        view: pages::changes::detail::view,
    }
    Audit {
        path: "/audit",
        title: "Audit",
        permission: Permission::AuditRead,
        navigation: Entry::SideBar(Section::Activity, icon::SCROLL),
        view: pages::audit::view,
    }
    Sampling {
        path: "/sampling-passes",
        title: "Sampling",
        permission: Permission::ClusterRead,
        navigation: Entry::SideBar(Section::Activity, icon::CLOCK),
        view: pages::clusters::sampling::view,
    }
}

global_pages! {
    // The side bar has an entry of its own for this page, which counts the changes that wait.
    Approvals {
        path: "/approvals",
        title: "Approvals",
        permission: None,
        navigation: GlobalEntry::Palette,
        view: pages::changes::approvals::view,
    }
    NewCluster {
        path: "/new-cluster",
        title: "Add a cluster",
        permission: Some(Permission::Administer),
        navigation: GlobalEntry::Unlisted,
        view: pages::connection::registration,
    }
    Sources {
        path: "/sources",
        title: "All sources",
        permission: Some(Permission::SourceRead),
        navigation: GlobalEntry::Unlisted,
        view: || pages::sources::view(None),
    }
    Account {
        path: "/account",
        title: "Account",
        permission: None,
        navigation: GlobalEntry::Tab(
            TabGroup::Account,
            "Who you are to Weir, and what your teams let you do.",
        ),
        view: pages::access::account::view,
    }
    Tokens {
        path: "/tokens",
        title: "API tokens",
        permission: None,
        navigation: GlobalEntry::Tab(
            TabGroup::Account,
            "For scripts and pipelines. A token can never do more than its owner can at that moment.",
        ),
        view: pages::access::tokens::view,
    }
    Permissions {
        path: "/permissions",
        title: "Permissions",
        permission: None,
        navigation: GlobalEntry::Tab(
            TabGroup::Account,
            "What each permission allows, and where you have it.",
        ),
        view: pages::access::permissions::view,
    }
    Users {
        path: "/users",
        title: "Users",
        permission: Some(Permission::Administer),
        navigation: GlobalEntry::Tab(
            TabGroup::Administration,
            "Everyone who can sign in or own a token. What they may do comes from their teams.",
        ),
        view: pages::access::users::view,
    }
    Teams {
        path: "/teams",
        title: "Teams",
        permission: Some(Permission::Administer),
        navigation: GlobalEntry::Tab(
            TabGroup::Administration,
            "A team holds roles, each on the clusters, topics and groups that its patterns match.",
        ),
        view: pages::access::teams::view,
    }
    Roles {
        path: "/roles",
        title: "Roles",
        permission: Some(Permission::Administer),
        navigation: GlobalEntry::Tab(TabGroup::Administration, "A role is a set of permissions."),
        view: pages::access::roles::view,
    }
    AlertRules {
        path: "/alert-rules",
        title: "Alert rules",
        permission: Some(Permission::Administer),
        navigation: GlobalEntry::Tab(
            TabGroup::Administration,
            "A rule fires once its measure has been at or past a threshold for its duration.",
        ),
        view: pages::alerts::rules::view,
    }
    AlertChannels {
        path: "/alert-channels",
        title: "Alert channels",
        permission: Some(Permission::Administer),
        navigation: GlobalEntry::Tab(
            TabGroup::Administration,
            "Where alerts are sent. A message that fails is tried again for a day.",
        ),
        view: pages::alerts::channels::view,
    }
    Audit {
        path: "/audit",
        title: "Whole audit",
        permission: Some(Permission::Administer),
        navigation: GlobalEntry::Tab(
            TabGroup::Administration,
            "Sign-ins, changes to Weir itself, and the changes to every cluster.",
        ),
        view: pages::audit::of_all_clusters,
    }
}
