//! `weir records dump`. The file is an export, with a mark on its first and on its last line.

use std::fs::{File, OpenOptions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use clap::Args;
use indicatif::ProgressBar;
use serde_json::json;
use weir_base::wording::counted;
use weir_client::{records, topics};
use weir_model::producing::DumpMark;
use weir_model::records::BrowseQuery;
use weir_model::search::{Criteria, Extent};

use super::record_file::{Packing, PackingWriter};
use crate::api::Api;
use crate::exit::{Exit, Result};
use crate::files::in_file;
use crate::output;
use crate::records::{RecordFlags, TimeRange};

const READ_BYTES: usize = 1 << 20;
const SYNC_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Args)]
pub struct Dump {
    topic: String,
    /// The file to write, which is compressed if its name ends in .gz or .zst. Give - for standard output
    file: PathBuf,
    #[command(flatten)]
    flags: RecordFlags,
    #[command(flatten)]
    range: TimeRange,
    /// Replace the file if it exists
    #[arg(long)]
    overwrite: bool,
}

pub fn dump(
    Dump { topic, file, flags, range: TimeRange { since, until }, overwrite }: Dump,
    api: &Api,
) -> Result {
    let packing = Packing::of(&file).map_err(in_file(&file))?;
    let is_piped = file == Path::new("-");
    match std::fs::metadata(&file).ok().filter(|_| !is_piped) {
        Some(found) if !found.is_file() => {
            return Err(in_file(&file)(
                "this is not a regular file. To write to a pipe, give - as the file name".into(),
            ));
        }
        Some(found) if found.len() > 0 && !overwrite => {
            return Err(in_file(&file)("the file already exists. To replace it, pass --overwrite".into()));
        }
        _ => {}
    }
    let cluster = api.cluster()?;
    let detail = api.send(topics::find_topic(cluster, &topic))?;
    let (criteria, extent) = (flags.criteria(), Extent { since, until, ..Extent::default() });
    let is_whole = (&criteria, &extent, flags.partition) == (&Criteria::default(), &Extent::default(), None);
    let offsets = detail
        .partitions
        .iter()
        .map(|partition| Some(partition.end? - partition.start?))
        .sum::<Option<i64>>();
    let browse = BrowseQuery { partition: flags.partition, ..BrowseQuery::default() };
    let export = records::export_records(
        cluster,
        &topic,
        &Default::default(),
        &browse,
        &criteria,
        &extent,
        &Default::default(),
    );
    let lines = BufReader::with_capacity(READ_BYTES, api.open_download(export)?);
    let first = DumpMark {
        cluster: Some(cluster.to_owned()),
        partition_count: Some(detail.partitions.len() as i32),
        records: None,
    };
    let bar = output::progress_bar("Dumping", offsets.filter(|_| is_whole));

    let unwritable =
        |cause: std::io::Error| Exit::Failed.because(format!("{} can't be written: {cause}", file.display()));
    let copy_to = |output: &mut dyn Write| {
        let mut writer = MarkingWriter {
            file: packing.writer(output).map_err(unwritable)?,
            first: Some(first),
            last_line: Vec::new(),
            count: 0,
        };
        writer.copy(lines, &bar, &unwritable)?;
        writer.finish().map_err(unwritable)
    };
    if is_piped {
        return copy_to(&mut std::io::stdout().lock()).map(drop);
    }
    // The file gets its name only once it is whole.
    let partial = file.with_added_extension("partial");
    let _ = std::fs::remove_file(&partial);
    let output =
        OpenOptions::new().write(true).create_new(true).mode(0o600).open(&partial).map_err(unwritable)?;
    let (copied, synced) = syncing(&output, || copy_to(&mut &output));
    let written = copied.and_then(|count| {
        synced.and_then(|()| std::fs::rename(&partial, &file)).map(|()| count).map_err(unwritable)
    });
    let count = written.inspect_err(|_| drop(std::fs::remove_file(&partial)))?;
    bar.finish_and_clear();
    let result = json!({"topic": topic, "file": file.to_string_lossy(), "records": count});
    api.format.show(&result, || {
        api.format.text(&format!("Wrote {} of {topic} to {}.", counted(count, "record"), file.display()))
    });
    Ok(())
}

/// Keeps the disk at work while the file is written, so that little is left to wait for at the end.
fn syncing<T>(file: &File, write: impl FnOnce() -> T) -> (T, std::io::Result<()>) {
    let (end, ended) = channel::<()>();
    std::thread::scope(|scope| {
        let syncs = scope.spawn(move || {
            while ended.recv_timeout(SYNC_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                file.sync_data()?;
            }
            file.sync_all()
        });
        let written = write();
        drop(end);
        (written, syncs.join().unwrap_or_else(|_| Err(std::io::ErrorKind::Other.into())))
    })
}

/// Holds back the line that may turn out to be the last.
struct MarkingWriter<W: Write> {
    file: PackingWriter<W>,
    /// It is None once the first line is written.
    first: Option<DumpMark>,
    last_line: Vec<u8>,
    count: i64,
}

impl<W: Write> MarkingWriter<W> {
    fn copy(
        &mut self,
        mut lines: impl BufRead,
        bar: &ProgressBar,
        unwritable: &impl Fn(std::io::Error) -> crate::exit::Failure,
    ) -> Result {
        let broke_off = |_| {
            Exit::Failed.because(
                "the export was interrupted, for example because a broker failed or Weir stopped, so the \
                 dump is incomplete",
            )
        };
        lines.read_until(b'\n', &mut self.last_line).map_err(broke_off)?;
        self.count = i64::from(!self.last_line.is_empty());
        if self.last_line.ends_with(b"\"masked\":true}\n") {
            return Err(Exit::Denied.because(
                "some fields of this topic are masked for you, so its dump could not be restored. Dumping \
                 it needs the permission record:unmask",
            ));
        }
        loop {
            let bytes = lines.fill_buf().map_err(broke_off)?;
            let Some((_, before_last)) = bytes.split_last() else { return Ok(()) };
            let held = memchr::memrchr(b'\n', before_last)
                .map(|end| end + 1)
                .or(self.last_line.ends_with(b"\n").then_some(0));
            if let Some(held) = held {
                let mark = self.first.take();
                self.write_last_line(mark)
                    .and_then(|()| self.file.write_all(&bytes[..held]))
                    .map_err(unwritable)?;
            }
            self.last_line.extend(&bytes[held.unwrap_or(0)..]);
            self.count += memchr::memchr_iter(b'\n', bytes).count() as i64;
            let length = bytes.len();
            lines.consume(length);
            bar.set_position(self.count as u64);
        }
    }

    fn write_last_line(&mut self, mark: Option<DumpMark>) -> std::io::Result<()> {
        let mut line = std::mem::take(&mut self.last_line);
        if let Some(mark) = mark.filter(|_| line.ends_with(b"}\n")) {
            line.truncate(line.len() - 2);
            writeln!(line, ",\"dump\":{}}}", json!(mark))?;
        }
        self.file.write_all(&line)
    }

    fn finish(mut self) -> std::io::Result<i64> {
        let mark = DumpMark { records: Some(self.count), ..self.first.take().unwrap_or_default() };
        self.write_last_line(Some(mark))?;
        self.file.finish()?.flush().map(|()| self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_and_the_last_line_are_marked_however_the_bytes_arrive() {
        let three =
            "{\"a\":1,\"dump\":{\"partition_count\":2}}\n{\"a\":2}\n{\"a\":3,\"dump\":{\"records\":3}}\n";
        let one = "{\"a\":1,\"dump\":{\"partition_count\":2,\"records\":1}}\n";
        for (export, expected) in
            [("{\"a\":1}\n{\"a\":2}\n{\"a\":3}\n", three), ("{\"a\":1}\n", one), ("", "")]
        {
            for capacity in 1..30 {
                let mut file = Vec::new();
                let first = Some(DumpMark { partition_count: Some(2), ..DumpMark::default() });
                let mut writer = MarkingWriter {
                    file: PackingWriter::Plain(&mut file),
                    first,
                    last_line: Vec::new(),
                    count: 0,
                };
                let lines = BufReader::with_capacity(capacity, export.as_bytes());
                writer.copy(lines, &ProgressBar::hidden(), &|_| Exit::Failed.because("")).unwrap();
                writer.finish().unwrap();
                assert_eq!(String::from_utf8(file).unwrap(), expected, "{capacity}");
            }
        }
    }
}
