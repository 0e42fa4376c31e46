//! What commands print. Results go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use indicatif::ProgressBar;
use serde::Serialize;
use serde::de::DeserializeOwned;
use weir_base::wording::counted;
use weir_client::Call;
use weir_model::search::ScanProgress;
use weir_model::usage::LastUse;
use weir_model::{Figure, Notice, Page, Time};

use crate::api::Api;
use crate::exit::{Exit, Result};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Markdown,
}

/// A heading, and how to fill its cells.
pub type Column<T> = (&'static str, fn(&T) -> String);

/// Escapes control characters, so that a name or a record can neither control the terminal nor break a line.
pub fn plain(text: &str) -> String {
    text.chars()
        .flat_map(|letter| if letter.is_control() { letter.escape_default().collect() } else { vec![letter] })
        .collect()
}

/// If the reader has closed the pipe, as `head` does, the command ends without a message.
pub fn print(text: &str) {
    if writeln!(std::io::stdout(), "{text}").is_err() {
        std::process::exit(Exit::Failed as i32);
    }
}

/// Prints a line to standard error.
pub fn remark(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", plain(text));
}

pub fn notices(notices: &[Notice]) {
    notices.iter().for_each(|notice| remark(&format!("note: {}", notice.message)));
}

/// It is drawn only on a terminal.
pub fn spinner(message: &str) -> ProgressBar {
    let spinner = ProgressBar::new_spinner()
        .with_message(plain(message))
        .with_finish(indicatif::ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(120));
    spinner
}

/// It counts records. It is drawn only on a terminal.
pub fn progress_bar(verb: &'static str, records: Option<i64>) -> ProgressBar {
    let template = match records {
        Some(_) => "{prefix} [{bar:30}] {human_pos} of {human_len} records, {eta} left {wide_msg}",
        None => "{prefix} {human_pos} records {wide_msg}",
    };
    let style =
        indicatif::ProgressStyle::with_template(template).unwrap_or(indicatif::ProgressStyle::default_bar());
    let bar = ProgressBar::new(records.unwrap_or(0) as u64).with_style(style.progress_chars("=> "));
    bar.with_prefix(verb).with_finish(indicatif::ProgressFinish::AndClear)
}

pub fn known(value: Option<impl Display>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

fn with_quality(figure: &Figure, write: impl Fn(i64) -> String) -> String {
    // A quality that this version does not know is not taken to be exact.
    let mark = if figure.reason.is_some() || figure.quality.known().is_none() { "~" } else { "" };
    figure.value.map_or("unavailable".into(), |value| format!("{mark}{}", write(value)))
}

pub fn count(figure: &Figure) -> String {
    with_quality(figure, |value| value.to_string())
}

pub fn size(figure: &Figure) -> String {
    with_quality(figure, bytes)
}

pub fn bytes(bytes: i64) -> String {
    bytesize::ByteSize(bytes.max(0) as u64).to_string()
}

pub fn time(figure: &Figure) -> String {
    with_quality(figure, duration)
}

/// Writes milliseconds from a response in their two largest units.
pub fn duration(ms: i64) -> String {
    let written = humantime::format_duration(Duration::from_secs(ms.max(0) as u64 / 1000)).to_string();
    Vec::from_iter(written.split(' ').take(2)).join(" ")
}

/// To the second, in UTC.
pub fn moment(time: Time) -> String {
    humantime::format_rfc3339_seconds(time.max(Time::UNIX_EPOCH).into()).to_string()
}

pub fn last_use(last: &LastUse) -> String {
    match (last.at, last.none_since) {
        (Some(at), _) => format!("{}{}", if last.reason.is_some() { "~" } else { "" }, moment(at)),
        (None, Some(since)) => format!("none since {}", moment(since)),
        (None, None) => "unavailable".into(),
    }
}

pub fn scan_progress(scan: &ScanProgress) -> String {
    let left = scan.remaining_ms.map(|ms| format!(", {} left", duration(ms))).unwrap_or_default();
    format!("{}, {}{left}", counted(scan.records, "record"), bytes(scan.bytes))
}

impl Format {
    /// Escapes the text, so that it is shown as it is in this format.
    pub fn text(self, text: &str) -> String {
        let escaped = |letter: char| match letter {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '#' | '$' => {
                format!("\\{letter}")
            }
            '@' => "@\u{200b}".into(),
            _ => letter.into(),
        };
        if self == Self::Markdown { plain(text).chars().map(escaped).collect() } else { plain(text) }
    }

    /// Like `text`, for a schema or a stack trace, whose line breaks and tabs are kept.
    pub fn block(self, text: &str) -> String {
        let lines = text.lines().map(|line| Vec::from_iter(line.split('\t').map(plain)).join("\t"));
        let lines = Vec::from_iter(lines).join("\n");
        if self != Self::Markdown {
            return lines;
        }
        let longest_run = lines.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
        let fence = "`".repeat(longest_run.max(2) + 1);
        format!("{fence}\n{lines}\n{fence}")
    }

    pub fn table<T>(self, rows: &[T], columns: &[Column<T>]) -> String {
        let title =
            |title: &str| if self == Self::Markdown { title.to_owned() } else { title.to_uppercase() };
        let head = columns.iter().map(|(name, _)| title(name)).collect();
        self.grid(head, rows.iter().map(|row| columns.iter().map(|(_, cell)| cell(row)).collect()))
    }

    /// A table whose columns are not known in advance.
    pub fn grid(self, head: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
        let escaped = |cells: Vec<String>| Vec::from_iter(cells.iter().map(|cell| self.text(cell)));
        let rule = (self == Self::Markdown).then(|| vec!["---".into(); head.len()]);
        let lines = [escaped(head)].into_iter().chain(rule).chain(rows.map(escaped));
        if self == Self::Markdown {
            return Vec::from_iter(lines.map(|cells| format!("| {} |", cells.join(" | ")))).join("\n");
        }
        let lines = lines.map(|cells| cells.join("\t"));
        let mut aligned = tabwriter::TabWriter::new(Vec::new());
        let _ = aligned.write_all(Vec::from_iter(lines).join("\n").as_bytes());
        String::from_utf8_lossy(&aligned.into_inner().unwrap_or_default()).into_owned()
    }

    /// Prints the value as JSON, or else what `for_people` makes.
    pub fn show(self, value: &impl Serialize, for_people: impl FnOnce() -> String) {
        print(&if self == Self::Json {
            serde_json::to_string_pretty(value).unwrap_or_default()
        } else {
            for_people()
        });
    }
}

impl Api {
    pub fn show_list<T: Serialize + DeserializeOwned>(
        &self,
        call: Call<Page<T>>,
        columns: &[Column<T>],
    ) -> Result {
        let page = self.list(call)?;
        self.format.show(&page, || self.format.table(&page.items, columns));
        notices(&page.notices);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_keeps_its_layout_and_can_control_neither_a_terminal_nor_markdown() {
        assert_eq!(Format::Table.block("a\r\n\tb\x1b[2J\n"), "a\n\tb\\u{1b}[2J");
        assert_eq!(Format::Markdown.block("a"), "```\na\n```");
        assert_eq!(Format::Markdown.block("```\n# a"), "````\n```\n# a\n````");
    }
}
