//! What all exported files share.

use std::borrow::Cow;
use std::io::Write;
use std::time::Duration;

use weir_base::wording::as_spreadsheet_text;
use weir_base::{Error, ErrorKind, Result};
use weir_model::Notice;

/// The audited action.
pub const EXPORT: &str = "record_export";
pub(crate) const PART_BYTES: usize = 256 << 10;
pub(crate) const FLUSH_INTERVAL: Duration = Duration::from_secs(1);
/// How long an export waits for transactions that are open when it begins.
pub(crate) const EXPORT_TRANSACTION_WAIT: Duration = Duration::from_secs(5);
/// It makes Excel read a file as UTF-8.
pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(crate) fn export_limit(limit: Option<i64>) -> Result<u64> {
    let limit = limit.map_or(Ok(u64::MAX), u64::try_from).ok().filter(|limit| *limit > 0);
    limit.ok_or_else(|| Error::invalid("limit: it must be 1 or more."))
}

pub(crate) fn write_row<'a>(
    file: &mut impl Write,
    cells: impl Iterator<Item = Cow<'a, str>>,
) -> std::io::Result<()> {
    // Quoting every cell keeps one whole where a spreadsheet splits at semicolons.
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .quote_style(csv::QuoteStyle::Always)
        .buffer_capacity(1024)
        .from_writer(file);
    writer.write_record(cells.map(|cell| as_spreadsheet_text(&cell).into_owned()))?;
    writer.flush()
}

pub(crate) fn incomplete<'a>(notices: impl IntoIterator<Item = &'a Notice>) -> Error {
    let why = messages_of(notices);
    Error::new(ErrorKind::Unavailable, "kafka_unavailable", format!("The export would be incomplete. {why}"))
}

pub(crate) fn messages_of<'a>(notices: impl IntoIterator<Item = &'a Notice>) -> String {
    Vec::from_iter(notices.into_iter().map(|notice| notice.message.as_str())).join(" ")
}
