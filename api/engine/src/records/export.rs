//! The records of a browse or a search, as a file. It is whole, or it breaks off.

use std::io::Write;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::task::block_in_place;
use tokio::time::Instant;
use weir_model::Notice;
use weir_model::audit::{AuditOutcome, ExportFormat};

use super::answers::{TIMES_ITS_SIZE, room_for};
use super::feed::{Feed, Outlet, STALL};
use super::files;
use super::request::RecordRequest;
use super::search::{Lull, Search};
use super::trail::{EXPORT, Trail};
use crate::reading::offsets_in;
use crate::wording::counted;
use crate::{Caller, Engine, Error, ErrorKind, Result};

const PART_BYTES: usize = 256 << 10;
const LONGEST_QUIET: Duration = Duration::from_secs(1);
/// For transactions that are open when it begins.
const PATIENCE: Duration = Duration::from_secs(5);

impl Engine {
    /// A part may be empty, while the search finds nothing.
    pub async fn export_records(
        &self,
        caller: &Caller,
        request: RecordRequest,
        format: ExportFormat,
    ) -> Result<Feed<Vec<u8>>> {
        let limit = request.browse.limit.map_or(Ok(u64::MAX), u64::try_from).ok().filter(|limit| *limit > 0);
        let limit = limit.ok_or_else(|| Error::invalid("limit: it must be 1 or more."))?;
        if request.is_uncommitted() && format == ExportFormat::JsonLines {
            return Err(Error::invalid(
                "uncommitted: JSON Lines can be written back, so it has only committed records. Export CSV.",
            ));
        }
        let (cluster, topic) = (self.cluster(&caller.scope, &request.cluster)?, request.topic.clone());
        let search =
            self.open_search(&caller.scope, RecordRequest { is_whole: true, ..request }, PATIENCE).await?;
        if search.began_incomplete {
            let causes = search
                .notices
                .iter()
                .filter(|notice| ["partitions_unread", "open_transaction"].contains(&&*notice.code));
            let mend = Notice::new("", "Wait, or leave those out with partition or max_offset.");
            return Err(incomplete(causes.chain([&mend])));
        }
        let offsets = offsets_in(search.browse.ranges.iter().chain(&search.browse.later));
        let trail = Trail::new(
            &cluster,
            &caller.actor,
            EXPORT,
            format!("Export records of {topic} as {}", format.as_str()),
            &topic,
        );
        let started = format!("It was started, over {}.", counted(offsets, "offset"));
        trail.write(AuditOutcome::Applied, Some(started.clone()), Vec::new()).await?;
        Ok(Feed::start(&self.tasks, async move |outlet| {
            let mut file = File { outlet, part: Vec::new(), records: 0, failure: None };
            let ended = file.export(search, limit, format).await;
            // The cause may quote what was searched for, which the audit never holds.
            if let Err(error) = &ended {
                let detail = format!(
                    "{started} It broke off after {} at most ({}).",
                    counted(file.records, "record"),
                    error.code
                );
                let _ = trail.write(AuditOutcome::Failed, Some(detail), Vec::new()).await;
            }
            ended
        }))
    }
}

/// Writing to it blocks while the reader is behind.
struct File {
    outlet: Outlet<Vec<u8>>,
    part: Vec<u8>,
    records: u64,
    failure: Option<Error>,
}

impl File {
    async fn export(&mut self, mut search: Search, limit: u64, format: ExportFormat) -> Result<()> {
        let (sieve, is_csv) = (search.sieve.clone(), format == ExportFormat::Csv);
        let lens = &sieve.matcher.lens;
        if is_csv {
            files::write_csv_head(self, lens).map_err(Error::internal)?;
        }
        loop {
            let lull = search.peek(Instant::now() + LONGEST_QUIET).await?.err();
            let (hit, failures) = (lull.is_none().then(|| search.accept()).flatten(), search.scan.failures());
            let has_ended = matches!(lull, Some(Lull::Ended));
            super::refuse_if_denied(&search.topic, &failures)?;
            if !failures.is_empty()
                || search.scan.is_incomplete()
                || (has_ended && search.scan.has_evaluated_none())
            {
                return Err(incomplete(&search.scan.notices()));
            }
            if let Some(hit) = hit {
                let times = if is_csv || lens.has_masks() { TIMES_ITS_SIZE } else { 1 };
                let _share = room_for(hit.record.size * times, 2 * STALL).await?;
                let record = hit.record.copied().await?;
                let write = if is_csv { files::write_csv } else { files::write_line };
                write(self, lens, &hit, &record.view())
                    .map_err(|cause| self.failure.take().unwrap_or_else(|| Error::internal(cause)))?;
                self.records += 1;
            }
            if lull.is_some() || self.records == limit || self.part.len() >= PART_BYTES {
                self.outlet.send(std::mem::take(&mut self.part)).await?;
            }
            if has_ended || self.records == limit {
                return Ok(());
            }
        }
    }
}

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        // Only a large record gets this far before the part is sent.
        if self.part.len() >= 2 * PART_BYTES && self.failure.is_none() {
            let sending = self.outlet.send(std::mem::take(&mut self.part));
            self.failure = block_in_place(|| Handle::current().block_on(sending)).err();
        }
        let taken = &bytes[..bytes.len().min(PART_BYTES)];
        self.part.extend_from_slice(taken);
        if self.failure.is_some() { Err(std::io::ErrorKind::BrokenPipe.into()) } else { Ok(taken.len()) }
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn incomplete<'a>(notices: impl IntoIterator<Item = &'a Notice>) -> Error {
    let why = Vec::from_iter(notices.into_iter().map(|notice| notice.message.as_str())).join(" ");
    Error::new(ErrorKind::Unavailable, "kafka_unavailable", format!("The export would not be whole. {why}"))
}
