//! What a message for people says, before it is put in one service's format. A few notifications are each given in full,
//! and many become a digest.

use std::collections::HashSet;

use weir_base::links::Links;
use weir_base::time::between;
use weir_base::wording::{by_cause, counted, roughly};
use weir_model::alerts::{Notification, NotificationType};
use weir_model::promises::Severity;

use super::{AlertNotification, ApprovalRequest, QueuedNotification};

const MAX_SHOWN_IN_FULL: usize = 3;
/// These are shared among the parts of a digest. Slack folds a message of more than 4,000 characters.
const MAX_DIGEST_TITLES: usize = 12;

/// The most urgent comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Heading {
    Critical,
    Warning,
    Approval,
    Recovered,
    Closed,
    Test,
}

/// One notification, or several that have their heading, cluster and rule in common. Its texts hold users' names.
pub(super) struct Part {
    pub heading: Heading,
    /// It goes on from the heading's word, as in " in production: billing is stalled".
    pub headline: String,
    pub lines: Vec<String>,
    pub facts: Vec<String>,
    /// Each is a label and a URL.
    pub links: Vec<(&'static str, String)>,
}

#[derive(PartialEq)]
enum Section<'a> {
    Alerts { heading: Heading, cluster: &'a str, rule: &'a str },
    Approvals,
}

impl Heading {
    fn of(notification: &AlertNotification) -> Self {
        match notification.kind {
            NotificationType::Resolved => Self::Recovered,
            NotificationType::Closed => Self::Closed,
            NotificationType::Test => Self::Test,
            _ if notification.alert.severity == Some(Severity::Critical) => Self::Critical,
            _ => Self::Warning,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Critical => "Critical",
            Self::Warning => "Warning",
            Self::Approval => "Approval needed",
            Self::Recovered => "Recovered",
            Self::Closed => "Closed",
            Self::Test => "Test",
        }
    }
}

pub(super) fn parts(notifications: &[QueuedNotification], public_url: &str, now: i64) -> Vec<Part> {
    if notifications.len() > MAX_SHOWN_IN_FULL {
        return digest(notifications, public_url);
    }
    let each = notifications.iter().map(|notification| match notification {
        QueuedNotification::Alert(notification) => of_alert(notification, public_url),
        QueuedNotification::Approval(request) => of_approval(request, public_url, now),
    });
    each.collect()
}

fn of_alert(notification: &AlertNotification, public_url: &str) -> Part {
    let Notification { kind, url, alert } = notification.payload(public_url);
    let place = if alert.cluster.is_empty() { String::new() } else { format!(" in {}", alert.cluster) };
    let facts = [
        (kind != NotificationType::Test).then(|| format!("Rule: {}", alert.rule)),
        alert.connect.map(|name| format!("Connect cluster: {name}")),
        alert.team.map(|team| format!("Team: {team}")),
    ];
    Part {
        heading: Heading::of(notification),
        headline: format!("{place}: {}", alert.title),
        lines: vec![alert.detail],
        facts: facts.into_iter().flatten().collect(),
        links: alert.runbook.map(|url| ("Runbook", url)).into_iter().chain([("Open in Weir", url)]).collect(),
    }
}

fn of_approval(request: &ApprovalRequest, public_url: &str, now: i64) -> Part {
    let reason =
        request.reason.as_deref().map(|reason| format!(" Their reason: {reason}")).unwrap_or_default();
    let time_left = roughly(between(now, request.expires_at));
    Part {
        heading: Heading::Approval,
        headline: format!(" in {}: {}", request.cluster, request.summary),
        lines: vec![format!(
            "{} asked for this change, and the request expires in {time_left}.{reason}",
            request.requested_by
        )],
        facts: Vec::new(),
        links: vec![("Review it in Weir", request.payload(public_url).url)],
    }
}

fn digest(notifications: &[QueuedNotification], public_url: &str) -> Vec<Part> {
    // Sections lose the order of the notifications, so only the latest one for each alert is given.
    let mut seen = HashSet::new();
    let mut latest = Vec::from_iter(notifications.iter().rev().filter(|notification| {
        notification.as_alert().is_none_or(|it| seen.insert((&it.cluster, &it.alert.rule, &it.alert.subject)))
    }));
    latest.reverse();
    let sections = by_cause(latest.into_iter().map(|notification| match notification {
        QueuedNotification::Alert(it) => {
            let section =
                Section::Alerts { heading: Heading::of(it), cluster: &it.cluster, rule: &it.alert.rule };
            (&it.alert.description.title, section)
        }
        QueuedNotification::Approval(request) => (&request.summary, Section::Approvals),
    }));
    let shown = (MAX_DIGEST_TITLES / sections.len().max(1)).max(1);
    let each = sections.iter().map(|(section, titles)| {
        let (heading, headline, page) = match section {
            Section::Alerts { heading, cluster, rule } => (
                *heading,
                format!(" in {cluster}: {} of the rule {rule}", counted(titles.len(), "alert")),
                Links(cluster).to("/alerts"),
            ),
            Section::Approvals => {
                (Heading::Approval, format!(" for {}", counted(titles.len(), "change")), "/approvals".into())
            }
        };
        let more = (titles.len() > shown).then(|| format!("• and {} more", titles.len() - shown));
        let lines = titles.iter().take(shown).map(|title| format!("• {title}")).chain(more).collect();
        let links = vec![("Open in Weir", format!("{public_url}{page}"))];
        Part { heading, headline, lines, facts: Vec::new(), links }
    });
    each.collect()
}

/// The text as one line of at most so many bytes.
pub(super) fn clipped(text: &str, bytes: usize) -> String {
    let line = text.replace(char::is_control, " ");
    if line.len() <= bytes {
        line
    } else {
        format!("{}…", weir_base::wording::prefix(&line, bytes - '…'.len_utf8()))
    }
}
