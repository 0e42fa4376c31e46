//! A text for people that is made of a title, sentences and tables.

use crate::output::{Column, Format};

pub const MAX_ROWS: usize = 40;

pub struct Parts {
    format: Format,
    max_rows: usize,
    parts: Vec<String>,
}

impl Parts {
    /// Long tables are cut, and say so.
    pub fn new(format: Format) -> Self {
        Self { format, max_rows: MAX_ROWS, parts: Vec::new() }
    }

    /// No table is cut.
    pub fn whole(format: Format) -> Self {
        Self { max_rows: usize::MAX, ..Self::new(format) }
    }

    pub fn title(&mut self, title: &str) {
        let title = self.format.text(title);
        self.parts.push(if self.format == Format::Markdown { format!("### {title}") } else { title });
    }

    /// A table without rows is left out.
    pub fn table<T>(&mut self, rows: &[T], columns: &[Column<T>]) {
        let (shown, rest) = rows.split_at(rows.len().min(self.max_rows));
        self.parts.extend((!rows.is_empty()).then(|| self.format.table(shown, columns)));
        self.lines(
            (!rest.is_empty())
                .then(|| format!("There are {} more. Pass --output json to list them all.", rest.len())),
        );
    }

    pub fn lines(&mut self, lines: impl IntoIterator<Item = String>) {
        let bullet = if self.format == Format::Markdown { "- " } else { "" };
        let lines =
            Vec::from_iter(lines.into_iter().map(|line| format!("{bullet}{}", self.format.text(&line))));
        self.parts.extend((!lines.is_empty()).then(|| lines.join("\n")));
    }

    pub fn block(&mut self, text: &str) {
        self.parts.push(self.format.block(text));
    }

    pub fn into_text(self) -> String {
        self.parts.join("\n\n")
    }
}
