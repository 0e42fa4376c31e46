//! Formats messages for Slack.

use super::summary::{Heading, Part};

pub(super) fn text(parts: &[Part]) -> String {
    let each = parts.iter().map(|Part { heading, headline, lines, facts, links }| {
        let lines = String::from_iter(lines.iter().map(|line| format!("\n{}", escape(line))));
        let footer =
            facts.iter().map(|fact| escape(fact)).chain(links.iter().map(|(label, url)| link(url, label)));
        let footer = Vec::from_iter(footer).join(" · ");
        format!("{} *{}*{}{lines}\n{footer}", emoji(*heading), heading.word(), escape(headline))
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

fn emoji(heading: Heading) -> &'static str {
    match heading {
        Heading::Critical => ":red_circle:",
        Heading::Warning => ":warning:",
        Heading::Approval => ":raised_hand:",
        Heading::Recovered => ":white_check_mark:",
        Heading::Closed => ":heavy_minus_sign:",
        Heading::Test => ":wave:",
    }
}
