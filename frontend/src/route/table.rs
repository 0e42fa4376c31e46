//! Every page of the app, declared once.
//!
//! Addresses, titles, breadcrumbs, the side bar and the palette all come from here, in this order.

use leptos::prelude::*;
use weir_display::address;
use weir_model::access::Permission;

use super::TopicTab;
use super::declare::{cluster_pages, global_pages};
use super::navigation::{Entry, GlobalEntry, TabGroup};
use crate::components::icon;
use crate::format;
use crate::pages::{self, ClusterName};

// Each path follows `/clusters/{cluster}`.
cluster_pages! {
    Overview {
        path: "",
        title: "Overview",
        permission: Permission::ClusterRead,
        navigation: Entry::SideBar("Overview", icon::PULSE),
        view: pages::clusters::overview::view,
    }
    Promises {
        path: "/promises",
        title: "Risks",
        permission: Permission::DestinationRead,
        navigation: Entry::Tab(ClusterPage::Overview),
        view: pages::promises::view,
    }
    Capabilities {
        path: "/capabilities",
        title: "Capabilities",
        permission: Permission::ClusterRead,
        navigation: Entry::Tab(ClusterPage::Overview),
        view: pages::clusters::capabilities::view,
    }
    Sampling {
        path: "/sampling-passes",
        title: "Sampling",
        permission: Permission::ClusterRead,
        navigation: Entry::Tab(ClusterPage::Overview),
        view: pages::clusters::sampling::view,
    }
    Connection {
        path: "/connection",
        title: "Cluster settings",
        permission: Permission::Administer,
        navigation: Entry::Tab(ClusterPage::Overview),
        view: pages::connection::view,
    }
    Alerts {
        path: "/alerts",
        title: "Alerts",
        permission: Permission::AlertRead,
        navigation: Entry::SideBar("Alerts", icon::BELL),
        view: pages::alerts::view,
    }
    Groups {
        path: "/groups",
        title: "Consumer groups",
        permission: Permission::SubscriptionRead,
        navigation: Entry::SideBar("Consumer groups", icon::GROUPS),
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
        title: "Lag by topic",
        permission: Permission::SubscriptionRead,
        navigation: Entry::Tab(ClusterPage::Groups),
        view: pages::groups::subscriptions::view,
    }
    Topics {
        path: "/topics",
        title: "Topics",
        permission: Permission::DestinationRead,
        navigation: Entry::SideBar("Topics", icon::TOPICS),
        view: pages::topics::view,
    }
    Topic(name: String, tab: TopicTab) {
        path: "/topics/{name}/{tab}",
        title: format::name(name),
        permission: Permission::DestinationRead,
        navigation: Entry::Under(ClusterPage::Topics),
        view: |cluster, name, _| pages::topics::detail::view(cluster, name),
    }
    Sources {
        path: "/sources",
        title: "Sources",
        permission: Permission::SourceRead,
        navigation: Entry::Tab(ClusterPage::Topics),
        view: |cluster| pages::sources::view(Some(cluster.get_value())),
    }
    Source(name: String) {
        path: "/sources/{name}",
        title: format::name(name),
        permission: Permission::SourceRead,
        navigation: Entry::Under(ClusterPage::Sources),
        view: pages::sources::detail::view,
    }
    Transactions {
        path: "/transactions",
        title: "Transactions",
        permission: Permission::TransactionRead,
        navigation: Entry::Tab(ClusterPage::Topics),
        view: pages::transactions::view,
    }
    RecordSearch {
        path: "/record-search",
        title: "Search records",
        permission: Permission::RecordRead,
        navigation: Entry::SideBar("Search records", icon::SEARCH),
        view: pages::records::timeline::view,
    }
    Schemas {
        path: "/subjects",
        title: "Schemas",
        permission: Permission::SchemaRead,
        navigation: Entry::SideBar("Schemas", icon::CODE),
        view: pages::schemas::view,
    }
    Schema(name: String) {
        path: "/subjects/{name}",
        title: format::name(name),
        permission: Permission::SchemaRead,
        navigation: Entry::Under(ClusterPage::Schemas),
        view: pages::schemas::detail::view,
    }
    Connectors {
        path: "/connectors",
        title: "Connectors",
        permission: Permission::ConnectorRead,
        navigation: Entry::SideBar("Connectors", icon::PLUG),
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
    Brokers {
        path: "/brokers",
        title: "Brokers",
        permission: Permission::ClusterRead,
        navigation: Entry::SideBar("Brokers", icon::BROKERS),
        view: pages::brokers::view,
    }
    Broker(id: i32) {
        path: "/brokers/{id}",
        title: format!("Broker {id}"),
        permission: Permission::ClusterRead,
        navigation: Entry::Under(ClusterPage::Brokers),
        view: pages::brokers::detail::view,
    }
    Capacity {
        path: "/capacity",
        title: "Capacity",
        permission: Permission::ClusterRead,
        navigation: Entry::Tab(ClusterPage::Brokers),
        view: pages::capacity::view,
    }
    Reassignments {
        path: "/reassignments",
        title: "Reassignments",
        permission: Permission::DestinationRead,
        navigation: Entry::Tab(ClusterPage::Brokers),
        view: pages::reassignments::view,
    }
    Quorum {
        path: "/quorum",
        title: "Quorum",
        permission: Permission::ClusterRead,
        navigation: Entry::Tab(ClusterPage::Brokers),
        view: pages::brokers::quorum::view,
    }
    Acls {
        path: "/acls",
        title: "ACLs",
        permission: Permission::AccessRuleRead,
        navigation: Entry::SideBar("Security", icon::LOCK),
        view: pages::acls::view,
    }
    Principals {
        path: "/principals",
        title: "Principals",
        permission: Permission::PrincipalRead,
        navigation: Entry::Tab(ClusterPage::Acls),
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
        navigation: Entry::Tab(ClusterPage::Acls),
        view: pages::principals::quotas::view,
    }
    Changes {
        path: "/changes",
        title: "Changes",
        permission: Permission::ChangeRead,
        navigation: Entry::SideBar("Changes", icon::EDIT),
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
        title: "Audit log",
        permission: Permission::AuditRead,
        navigation: Entry::Tab(ClusterPage::Changes),
        view: pages::audit::view,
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
            "Your account, and what your teams allow you to do.",
        ),
        view: pages::access::account::view,
    }
    Tokens {
        path: "/tokens",
        title: "API tokens",
        permission: None,
        navigation: GlobalEntry::Tab(
            TabGroup::Account,
            "Scripts and pipelines sign in with a token. A token can never do more than its owner can.",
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
            "A team gives its members roles on the clusters, topics and groups that match its patterns.",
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
            "A rule fires an alert when its measure has stayed at or past a threshold for the time that it sets.",
        ),
        view: pages::alerts::rules::view,
    }
    AlertChannels {
        path: "/alert-channels",
        title: "Alert channels",
        permission: Some(Permission::Administer),
        navigation: GlobalEntry::Tab(
            TabGroup::Administration,
            "Alerts are sent to these channels. If sending fails, Weir keeps trying for a day.",
        ),
        view: pages::alerts::channels::view,
    }
    Audit {
        path: "/audit",
        title: "Audit log",
        permission: Some(Permission::Administer),
        navigation: GlobalEntry::Tab(
            TabGroup::Administration,
            "Every sign-in, every change to Weir itself, and the changes to all clusters.",
        ),
        view: pages::audit::of_all_clusters,
    }
}
