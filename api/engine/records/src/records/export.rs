//! Exports the records of a browse or a search as a file. An export that would be incomplete fails instead.

use std::io::Write;

use tokio::runtime::Handle;
use tokio::task::block_in_place;
use tokio::time::Instant;
use weir_base::wording::counted;
use weir_base::{Caller, Error, Result};
use weir_cluster::reading::offsets_in;
use weir_cluster::record_audit::RecordAudit;
use weir_formats::decoding::RecordDecoder;
use weir_model::Notice;
use weir_model::audit::{AuditOutcome, ExportFormat};

use super::exported_lines::{LineBuffer, write_line};
use super::exported_rows::{write_csv, write_csv_head};
use super::request::RecordRequest;
use super::search::{IdleReason, Search};
use super::{RecordService, refuse_if_denied};
use crate::exports::{
    EXPORT, EXPORT_TRANSACTION_WAIT, FLUSH_INTERVAL, PART_BYTES, export_limit, incomplete, messages_of,
};
use crate::feed::{Feed, FeedSender};
use crate::responses::{RESPONSE_MEMORY_FACTOR, STALL_TIMEOUT, reserve_memory};
use crate::scanning::{Appetite, Hit};

/// After so many, the threads of the scan write the lines, and partitions take turns in long runs.
const RECORDS_IN_ORDER_OF_TIME: u64 = 10_000;

impl RecordService {
    /// A part of the file may be empty, while the search finds nothing.
    pub async fn export_records(
        &self,
        caller: &Caller,
        request: RecordRequest,
        format: ExportFormat,
    ) -> Result<Feed<Vec<u8>>> {
        let limit = export_limit(request.browse.limit)?;
        if request.is_uncommitted() && format == ExportFormat::JsonLines {
            return Err(Error::invalid(
                "uncommitted: a JSON Lines export can be produced to Kafka again, so it contains only \
                 committed records. Export as CSV instead.",
            ));
        }
        let cluster = self.clusters.find(&caller.scope, &request.cluster)?;
        let topic = request.topic.clone();
        let search = self
            .open_search(
                &caller.scope,
                RecordRequest { is_whole: true, ..request },
                EXPORT_TRANSACTION_WAIT,
                Appetite::Everything,
            )
            .await?;
        if search.began_incomplete {
            let causes = search
                .notices
                .iter()
                .filter(|notice| ["partitions_unread", "open_transaction"].contains(&&*notice.code));
            let remedy = Notice::new(
                "",
                "Try again later, or use partition or max_offset to leave those records out.",
            );
            return Err(incomplete(causes.chain([&remedy])));
        }
        let offsets = offsets_in(search.browse.ranges.iter().chain(&search.browse.later));
        let audit = RecordAudit::new(
            &cluster,
            &caller.actor,
            EXPORT,
            format!("Export records of {topic} as {}", format.as_str()),
            &topic,
        );
        let started = format!("The export was started, and covers {}.", counted(offsets, "offset"));
        audit.write(AuditOutcome::Applied, Some(started.clone()), Vec::new()).await?;
        Ok(Feed::start(&self.instance.tasks, async move |output| {
            let mut file = ExportWriter { output, part: Vec::new(), records: 0, failure: None };
            let ended = file.export(search, limit, format).await;
            // The cause may quote what was searched for, which the audit never holds.
            if let Err(error) = &ended {
                let detail = format!(
                    "{started} It was interrupted after at most {} ({}).",
                    counted(file.records, "record"),
                    error.code
                );
                let _ = audit.write(AuditOutcome::Failed, Some(detail), Vec::new()).await;
            }
            ended
        }))
    }
}

/// Writing to it blocks while the client is behind.
struct ExportWriter {
    output: FeedSender<Vec<u8>>,
    part: Vec<u8>,
    records: u64,
    failure: Option<Error>,
}

impl ExportWriter {
    async fn export(&mut self, mut search: Search, limit: u64, format: ExportFormat) -> Result<()> {
        let filter = search.filter.clone();
        let is_csv = format == ExportFormat::Csv;
        let decoder = &filter.matcher.decoder;
        let can_write_runs = !is_csv && !decoder.has_masks() && limit == u64::MAX && !search.is_for_current;
        if is_csv {
            write_csv_head(self, false, decoder.field_paths()).map_err(Error::internal)?;
        }
        loop {
            let idle_reason = search.peek(Instant::now() + FLUSH_INTERVAL).await?.err();
            let hit = idle_reason.is_none().then(|| search.accept()).flatten();
            let failures = search.scan.failures();
            let has_ended = matches!(idle_reason, Some(IdleReason::Ended));
            refuse_if_denied(&search.topic, &failures)?;
            if !failures.is_empty() || search.scan.is_incomplete() {
                return Err(incomplete(&search.scan.notices()));
            } else if has_ended && search.scan.has_evaluated_none() {
                return Err(Error::invalid_filter(format!(
                    "it could not be evaluated on any record. {}",
                    messages_of(&search.scan.notices())
                )));
            }
            if let Some(hit) = hit {
                self.write_hit(hit, decoder, is_csv).await?;
                if self.records == RECORDS_IN_ORDER_OF_TIME && can_write_runs {
                    filter.write_followers_with(|lines, decoder, partition, record| {
                        write_line(lines, None, decoder, partition, record)
                    });
                }
            }
            if idle_reason.is_some() || self.records == limit || self.part.len() >= PART_BYTES {
                self.send_part().await?;
            }
            if has_ended || self.records == limit {
                return Ok(());
            }
        }
    }

    async fn write_hit(&mut self, hit: Hit, decoder: &RecordDecoder, is_csv: bool) -> Result<()> {
        let times = if is_csv || decoder.has_masks() { RESPONSE_MEMORY_FACTOR } else { 1 };
        let _share = reserve_memory(hit.record.size * times, 2 * STALL_TIMEOUT).await?;
        let record = hit.record.copied().await?;
        let written = match is_csv {
            true => write_csv(self, None, decoder, &hit, &record.view()),
            false => write_line(self, None, decoder, hit.record.partition, &record.view()),
        };
        written.map_err(|cause| self.failure.take().unwrap_or_else(|| Error::internal(cause)))?;
        self.records += 1 + hit.followers.count;
        if hit.followers.count > 0 {
            self.send_part().await?;
            self.output.send(hit.followers.lines).await?;
        }
        Ok(())
    }

    async fn send_part(&mut self) -> Result<()> {
        self.output.send(std::mem::take(&mut self.part)).await
    }
}

impl LineBuffer for ExportWriter {
    fn with_room(&mut self) -> std::io::Result<&mut Vec<u8>> {
        // Only a large record gets this far before the part is sent.
        if self.part.len() >= 2 * PART_BYTES && self.failure.is_none() {
            self.failure = block_in_place(|| Handle::current().block_on(self.send_part())).err();
        }
        if self.failure.is_some() { Err(std::io::ErrorKind::BrokenPipe.into()) } else { Ok(&mut self.part) }
    }
}

impl Write for ExportWriter {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.with_room()?.write(&bytes[..bytes.len().min(PART_BYTES)])
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
