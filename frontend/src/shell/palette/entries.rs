//! What the palette offers, and what choosing each does.

use weir_model::access::Permission;
use weir_model::changes::ChangeKind;
use weir_model::clusters::{Cluster, SearchHit};

use crate::components::icon::{self, Icon};
use crate::components::names::{NameKind, Named};
use crate::components::{actions, dialog, text};
use crate::pages::clusters::page_of_hit;
use crate::pages::forms::FormKind;
use crate::route::navigation::{Area, GlobalEntry};
use crate::route::{ClusterPage, GlobalPage, Route, TopicTab};
use crate::shell::top_bar::{THEMES, ZONES};
use crate::{format, location, preferences, session};

/// The forms that need nothing chosen first, each with the page that it opens over.
const FORMS: [(&str, ChangeKind, ClusterPage, FormKind); 7] = [
    ("Create a topic", ChangeKind::TopicCreation, ClusterPage::Topics, FormKind::CreateTopic),
    ("Create a group", ChangeKind::OffsetReset, ClusterPage::Groups, FormKind::CreateGroup),
    ("Register a schema", ChangeKind::SchemaRegistration, ClusterPage::Schemas, FormKind::RegisterSchema),
    ("Move partitions", ChangeKind::Reassignment, ClusterPage::Reassignments, FormKind::Reassign),
    ("Add ACLs", ChangeKind::AclChange, ClusterPage::Acls, FormKind::AddAcls),
    (
        "Create a service account",
        ChangeKind::CredentialChange,
        ClusterPage::Principals,
        FormKind::ServiceAccount,
    ),
    ("Change a quota", ChangeKind::QuotaChange, ClusterPage::Quotas, FormKind::Quota),
];

#[derive(Clone, PartialEq)]
pub struct Entry {
    pub icon: Icon,
    pub title: String,
    pub detail: String,
    pub action: Action,
}

#[derive(Clone, PartialEq)]
pub enum Action {
    Go(String),
    Take(actions::Action),
    Theme(&'static str),
    Utc(bool),
    CopyLink,
    SignOut,
}

fn entry(icon: Icon, title: &str, detail: &str, action: Action) -> Entry {
    Entry { icon, title: title.to_owned(), detail: detail.to_owned(), action }
}

pub fn of_hit(hit: &SearchHit) -> Entry {
    let (page, icon) = page_of_hit(hit);
    let detail = format!("{} in {}", format::word(hit.kind.as_str()), hit.cluster);
    entry(icon, &page.title(), &detail, Action::Go(page.href(&hit.cluster)))
}

pub fn of_name(cluster: &str, kind: NameKind, named: &Named) -> Option<Entry> {
    let name = named.name.clone();
    let (page, noun) = match kind {
        NameKind::Broker => {
            (ClusterPage::Broker(named.broker_id()?), named.host.as_deref().unwrap_or("Broker"))
        }
        NameKind::Connector => (ClusterPage::Connector(named.connect.clone()?, name), "Connector"),
        NameKind::Subject => (ClusterPage::Schema(name), "Subject"),
        NameKind::Principal => (ClusterPage::Principal(name), "Principal"),
        NameKind::Topic => (ClusterPage::topic(&name), "Topic"),
        NameKind::Group => (ClusterPage::Group(name), "Group"),
    };
    let go = Action::Go(page.href(cluster));
    Some(match kind {
        NameKind::Broker => {
            entry(icon::BROKERS, &format!("{} ({noun})", page.title()), &format!("Broker in {cluster}"), go)
        }
        _ => entry(Area::of(&page).icon, &page.title(), &format!("{noun} in {cluster}"), go),
    })
}

/// The entries that need no search. `cluster` is the one whose pages and forms are offered.
pub fn fixed(clusters: &[Cluster], cluster: Option<&str>) -> Vec<Entry> {
    let mut entries = of_this_page();
    for offered in cluster.map(of_cluster).unwrap_or_default() {
        if entries.iter().all(|earlier| earlier.title != offered.title) {
            entries.push(offered);
        }
    }
    let is_offered = |page: &&GlobalPage| {
        page.navigation() != GlobalEntry::Unlisted
            && page.permission().and_then(session::permission_refusal).is_none()
    };
    entries.extend(GlobalPage::ALL.iter().filter(is_offered).map(|page| {
        entry(icon::SHIELD, page.title(), "All clusters", Action::Go(Route::Global(*page).href()))
    }));
    entries.push(entry(icon::CLUSTERS, "All clusters", "", Action::Go(Route::AllClusters.href())));
    entries.extend(clusters.iter().map(|cluster| {
        entry(icon::CLUSTERS, &cluster.name, "Cluster", Action::Go(ClusterPage::Overview.href(&cluster.name)))
    }));
    entries.push(entry(icon::COPY, "Copy a link to this page", "", Action::CopyLink));
    entries.extend(THEMES.map(|(theme, title, icon)| entry(icon, title, "", Action::Theme(theme))));
    entries.extend(ZONES.map(|(utc, title, _)| entry(icon::CLOCK, title, "", Action::Utc(utc))));
    entries.push(entry(icon::LEAVE, "Sign out", "", Action::SignOut));
    entries
}

fn of_this_page() -> Vec<Entry> {
    let mut entries = Vec::new();
    if let Route::Cluster(cluster, ClusterPage::Topic(topic, _)) = location::route() {
        let records = ClusterPage::Topic(topic.clone(), TopicTab::Records).href(&cluster);
        entries.push(entry(icon::TOPICS, "Browse records", &topic, Action::Go(records)));
    }
    let possible = actions::page_actions().into_iter().filter(|action| action.refusal.is_none());
    entries.extend(
        possible.map(|action| entry(action.icon, &action.label, "This page", Action::Take(action.clone()))),
    );
    entries
}

fn of_cluster(cluster: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    for area in Area::all() {
        let pages = area.permitted_pages(cluster).into_iter();
        entries.extend(
            pages.map(|page| entry(area.icon, &page.title(), cluster, Action::Go(page.href(cluster)))),
        );
    }
    let detail = format!("Action in {cluster}");
    for (title, kind, page, form) in FORMS {
        if session::change_refusal_in(cluster, kind, None, None).is_none() {
            entries.push(entry(icon::PLUS, title, &detail, Action::Go(form.over(&page.href(cluster)))));
        }
    }
    if session::permission_refusal_on(Permission::ConnectorWrite, Some(cluster), None, None).is_none() {
        let page = ClusterPage::NewConnector;
        entries.push(entry(icon::PLUS, &page.title(), &detail, Action::Go(page.href(cluster))));
    }
    entries
}

impl Action {
    pub fn run(&self) {
        dialog::close();
        match self {
            Self::Go(href) => location::go(href),
            Self::Take(action) => action.take(),
            Self::Theme(theme) => preferences::set_theme(theme),
            Self::Utc(utc) => preferences::set_utc(*utc),
            Self::CopyLink => text::copy("link", leptos::prelude::location().href().unwrap_or_default()),
            Self::SignOut => session::sign_out(),
        }
    }
}
