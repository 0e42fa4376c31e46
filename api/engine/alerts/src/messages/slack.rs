//! Formats messages for Slack. A few notifications are each given in full, and many become one digest.

use std::collections::HashSet;

use weir_base::links::Links;
use weir_base::time::between;
use weir_base::wording::{by_cause, counted, roughly};
use weir_model::alerts::{Notification, NotificationType};
use weir_model::promises::Severity;

use super::{AlertNotification, ApprovalRequest, QueuedNotification};

const MAX_SHOWN_IN_FULL: usize = 3;
/// These are shared among the sections of a digest. Slack folds a message of more than 4,000 characters.
const MAX_DIGEST_TITLES: usize = 12;

/// What the notifications in one section of a digest have in common.
#[derive(PartialEq)]
enum Section<'a> {
    Alerts { heading: &'static str, cluster: &'a str, rule: &'a str },
    Approvals,
}

pub(super) fn text(notifications: &[QueuedNotification], public_url: &str, now: i64) -> String {
    if notifications.len() > MAX_SHOWN_IN_FULL {
        return digest(notifications, public_url);
    }
    let each = notifications.iter().map(|notification| match notification {
        QueuedNotification::Alert(notification) => format_alert(notification, public_url),
        QueuedNotification::Approval(request) => format_approval(request, public_url, now),
    });
    Vec::from_iter(each).join("\n\n")
}

/// A name must not become a link or a mention. Mattermost treats even a bare @ as a mention.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('@', "@\u{200b}")
}

fn link(url: &str, label: &str) -> String {
    let url = url.replace('<', "%3C").replace('>', "%3E").replace('|', "%7C").replace('&', "&amp;");
    format!("<{url}|{label}>")
}

fn heading(notification: &AlertNotification) -> &'static str {
    match notification.kind {
        NotificationType::Resolved => ":white_check_mark: *Recovered*",
        NotificationType::Closed => ":heavy_minus_sign: *Closed*",
        NotificationType::Test => ":wave: *Test*",
        _ if notification.alert.severity == Some(Severity::Critical) => ":red_circle: *Critical*",
        _ => ":warning: *Warning*",
    }
}

fn format_alert(notification: &AlertNotification, public_url: &str) -> String {
    let Notification { kind, url, alert } = notification.payload(public_url);
    let place = if alert.cluster.is_empty() { String::new() } else { format!(" in {}", alert.cluster) };
    let footer = [
        (kind != NotificationType::Test).then(|| format!("Rule: {}", alert.rule)),
        alert.connect.as_deref().map(|name| format!("Connect cluster: {}", escape(name))),
        alert.team.as_deref().map(|team| format!("Team: {}", escape(team))),
        alert.runbook.as_deref().map(|url| link(url, "Runbook")),
        Some(link(&url, "Open in Weir")),
    ];
    let footer = Vec::from_iter(footer.into_iter().flatten()).join(" · ");
    format!("{}{place}: {}\n{}\n{footer}", heading(notification), escape(&alert.title), escape(&alert.detail))
}

fn format_approval(request: &ApprovalRequest, public_url: &str, now: i64) -> String {
    let reason = request.reason.as_deref().map(|reason| format!(" Their reason: {}", escape(reason)));
    format!(
        ":raised_hand: *Approval needed* in {}: {}\n{} asked for it, and it expires in {}.{}\n{}",
        request.cluster,
        escape(&request.summary),
        escape(&request.requested_by),
        roughly(between(now, request.expires_at)),
        reason.unwrap_or_default(),
        link(&request.payload(public_url).url, "Review it in Weir"),
    )
}

fn digest(notifications: &[QueuedNotification], public_url: &str) -> String {
    // Sections lose the order of the notifications, so only the latest one for each alert is given.
    let mut seen = HashSet::new();
    let mut latest = Vec::from_iter(notifications.iter().rev().filter(|notification| {
        notification.as_alert().is_none_or(|it| seen.insert((&it.cluster, &it.alert.rule, &it.alert.subject)))
    }));
    latest.reverse();
    let sections = by_cause(latest.into_iter().map(|notification| match notification {
        QueuedNotification::Alert(it) => {
            let section =
                Section::Alerts { heading: heading(it), cluster: &it.cluster, rule: &it.alert.rule };
            (&it.alert.description.title, section)
        }
        QueuedNotification::Approval(request) => (&request.summary, Section::Approvals),
    }));
    let shown = (MAX_DIGEST_TITLES / sections.len().max(1)).max(1);
    let each = sections.iter().map(|(section, titles)| {
        let (head, page) = match section {
            Section::Alerts { heading, cluster, rule } => (
                format!("{heading} in {cluster}: {} of the rule {rule}", counted(titles.len(), "alert")),
                Links(cluster).to("/alerts"),
            ),
            Section::Approvals => (
                format!(":raised_hand: *Approval needed* for {}", counted(titles.len(), "change")),
                "/approvals".into(),
            ),
        };
        let listed =
            String::from_iter(titles.iter().take(shown).map(|title| format!("\n• {}", escape(title))));
        let more = titles
            .len()
            .checked_sub(shown)
            .filter(|more| *more > 0)
            .map(|more| format!("\n• and {more} more"));
        format!(
            "{head}{listed}{}\n{}",
            more.unwrap_or_default(),
            link(&format!("{public_url}{page}"), "Open in Weir")
        )
    });
    Vec::from_iter(each).join("\n\n")
}
