//! Formats an email, as plain text.

use super::summary::{Part, clipped};

/// Exchange cuts a subject at 255 characters.
const MAX_SUBJECT_BYTES: usize = 200;

pub(crate) struct Letter {
    pub subject: String,
    pub text: String,
}

pub(super) fn letter(parts: &[Part]) -> Letter {
    let title = |part: &Part| format!("{}{}", part.heading.word(), part.headline);
    let most_urgent = parts.iter().min_by_key(|part| part.heading).map(title).unwrap_or_default();
    let more = if parts.len() > 1 { format!(" (and {} more)", parts.len() - 1) } else { String::new() };
    let each = parts.iter().map(|part| {
        let links = part.links.iter().map(|(label, url)| format!("{label}: {url}"));
        let lines =
            [title(part)].into_iter().chain(part.lines.clone()).chain(part.facts.clone()).chain(links);
        // A name with a line break in it must not look like a line of Weir's own.
        String::from_iter(lines.map(|line| line.replace(char::is_control, " ") + "\n"))
    });
    Letter {
        subject: format!("[Weir] {}{more}", clipped(&most_urgent, MAX_SUBJECT_BYTES)),
        text: Vec::from_iter(each).join("\n"),
    }
}
