//! Formats messages for Microsoft Teams, as an Adaptive Card.

use serde_json::{Value, json};
use weir_base::wording::counted;

use super::summary::{Heading, Part, clipped};

/// Teams takes 28 KB, and may count two bytes for a character. The rest is room for the card around the parts.
const MAX_PARTS_BYTES: usize = 13_000;
const MAX_HEADLINE_BYTES: usize = 400;
/// It is shared among a part's lines.
const MAX_LINES_BYTES: usize = 2400;
const MAX_URL_BYTES: usize = 2000;

pub(super) fn message(mut parts: Vec<Part>, public_url: &str) -> Value {
    let mut body = Vec::from_iter(parts.iter().map(container));
    if size_of(&body) > MAX_PARTS_BYTES {
        parts.sort_by_key(|part| part.heading);
        body = parts.iter().map(container).collect();
        let fitting = (1..body.len()).take_while(|count| size_of(&body[..*count]) <= MAX_PARTS_BYTES).count();
        body.truncate(fitting);
        let rest = format!("{} did not fit in this message.", counted(parts.len() - fitting, "more part"));
        let links = buttons(&[("Open Weir", format!("{public_url}/"))]);
        body.push(json!({"type": "Container", "separator": true, "items": [block([plain(&rest)]), links]}));
    }
    let card = json!({
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.4",
        "msteams": {"width": "Full"},
        "body": body,
    });
    json!({
        "type": "message",
        "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": null, "content": card}],
    })
}

fn size_of(containers: &[Value]) -> usize {
    containers.iter().map(|container| container.to_string().len()).sum()
}

fn container(Part { heading, headline, lines, facts, links }: &Part) -> Value {
    let color = match heading {
        Heading::Critical => "Attention",
        Heading::Warning => "Warning",
        Heading::Recovered => "Good",
        Heading::Approval | Heading::Closed | Heading::Test => "Default",
    };
    let word = json!({"type": "TextRun", "text": heading.word(), "weight": "Bolder", "color": color});
    let mut items = vec![block([word, plain(&clipped(headline, MAX_HEADLINE_BYTES))])];
    items.extend(lines.iter().map(|line| block([plain(&clipped(line, MAX_LINES_BYTES / lines.len()))])));
    if !facts.is_empty() {
        let facts = clipped(&facts.join(" · "), MAX_HEADLINE_BYTES);
        items.push(block([json!({"type": "TextRun", "text": facts, "isSubtle": true})]));
    }
    items.push(buttons(links));
    json!({"type": "Container", "separator": true, "items": items})
}

/// Unlike a TextBlock, a TextRun reads no Markdown, so a name can't become a link.
fn plain(text: &str) -> Value {
    json!({"type": "TextRun", "text": text})
}

fn block<const N: usize>(runs: [Value; N]) -> Value {
    json!({"type": "RichTextBlock", "inlines": runs.to_vec()})
}

fn buttons(links: &[(&str, String)]) -> Value {
    let links = links.iter().filter(|(_, url)| url.len() <= MAX_URL_BYTES);
    let actions = links.map(|(label, url)| json!({"type": "Action.OpenUrl", "title": label, "url": url}));
    json!({"type": "ActionSet", "actions": Vec::from_iter(actions)})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_stays_under_the_limit_and_keeps_what_is_critical() {
        let huge = "\"é\u{1}".repeat(20_000);
        let part = |heading| Part {
            heading,
            headline: huge.clone(),
            lines: vec![huge.clone(); 13],
            facts: vec![huge.clone()],
            links: vec![("Runbook", "r".repeat(2000)), ("Open in Weir", "w".repeat(2000))],
        };
        let parts = [Heading::Recovered; 40].into_iter().chain([Heading::Critical]).map(part).collect();
        let sent = message(parts, "https://weir.example").to_string();
        assert!(sent.encode_utf16().count() * 2 < 28_000, "{}", sent.len());
        assert!(sent.contains("Critical") && sent.contains("40 more parts"), "{sent}");
    }
}
