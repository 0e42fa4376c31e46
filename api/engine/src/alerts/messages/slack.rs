//! Messages for people. A few alerts are each given in full, and many become one digest.

use std::collections::HashSet;

use weir_model::alerts::{Notification, NotificationType};
use weir_model::promises::Severity;

use super::{AlertLetter, ApprovalRequest, Letter};
use crate::links::Links;
use crate::wording::{by_cause, counted, roughly};

const MOST_IN_FULL: usize = 3;
/// Shared among the sections of a digest. Slack folds a message of more than 4,000 characters.
const TITLES_IN_A_DIGEST: usize = 12;

/// What the letters of one section of a digest have in common.
#[derive(PartialEq)]
enum Section<'a> {
    Alerts { heading: &'static str, cluster: &'a str, rule: &'a str },
    Approvals,
}

pub(super) fn text(letters: &[Letter], public_url: &str, now: i64) -> String {
    if letters.len() > MOST_IN_FULL {
        return digest(letters, public_url);
    }
    let each = letters.iter().map(|letter| match letter {
        Letter::Alert(letter) => of_alert(letter, public_url),
        Letter::Approval(request) => of_approval(request, public_url, now),
    });
    Vec::from_iter(each).join("\n\n")
}

/// A name must neither make a link nor call a channel. Mattermost does that for a bare @.
fn plain(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('@', "@\u{200b}")
}

fn link(url: &str, label: &str) -> String {
    let url = url.replace('<', "%3C").replace('>', "%3E").replace('|', "%7C").replace('&', "&amp;");
    format!("<{url}|{label}>")
}

fn heading(letter: &AlertLetter) -> &'static str {
    match letter.kind {
        NotificationType::Resolved => ":white_check_mark: *Recovered*",
        NotificationType::Closed => ":heavy_minus_sign: *Closed*",
        NotificationType::Test => ":wave: *Test*",
        _ if letter.episode.severity == Some(Severity::Critical) => ":red_circle: *Critical*",
        _ => ":warning: *Warning*",
    }
}

fn of_alert(letter: &AlertLetter, public_url: &str) -> String {
    let Notification { kind, url, alert } = letter.notification(public_url);
    let place = if alert.cluster.is_empty() { String::new() } else { format!(" in {}", alert.cluster) };
    let foot = [
        (kind != NotificationType::Test).then(|| format!("Rule: {}", alert.rule)),
        alert.team.as_deref().map(|team| format!("Team: {}", plain(team))),
        alert.runbook.as_deref().map(|url| link(url, "Runbook")),
        Some(link(&url, "Open in Weir")),
    ];
    let foot = Vec::from_iter(foot.into_iter().flatten()).join(" · ");
    format!("{}{place}: {}\n{}\n{foot}", heading(letter), plain(&alert.title), plain(&alert.detail))
}

fn of_approval(request: &ApprovalRequest, public_url: &str, now: i64) -> String {
    let reason = request.reason.as_deref().map(|reason| format!(" Their reason: {}", plain(reason)));
    format!(
        ":raised_hand: *Approval needed* in {}: {}\n{} asked for it, and it expires in {}.{}\n{}",
        request.cluster,
        plain(&request.summary),
        plain(&request.requested_by),
        roughly(request.expires_at - now),
        reason.unwrap_or_default(),
        link(&request.notification(public_url).url, "Review it in Weir"),
    )
}

fn digest(letters: &[Letter], public_url: &str) -> String {
    // Sections lose the order of the letters, so only the last word on each alert is given.
    let mut said = HashSet::new();
    let mut latest = Vec::from_iter(letters.iter().rev().filter(|letter| {
        letter.of_alert().is_none_or(|it| said.insert((&it.cluster, &it.episode.rule, &it.episode.subject)))
    }));
    latest.reverse();
    let sections = by_cause(latest.into_iter().map(|letter| match letter {
        Letter::Alert(it) => {
            let section =
                Section::Alerts { heading: heading(it), cluster: &it.cluster, rule: &it.episode.rule };
            (&it.episode.about.title, section)
        }
        Letter::Approval(request) => (&request.summary, Section::Approvals),
    }));
    let shown = (TITLES_IN_A_DIGEST / sections.len().max(1)).max(1);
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
            String::from_iter(titles.iter().take(shown).map(|title| format!("\n• {}", plain(title))));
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
