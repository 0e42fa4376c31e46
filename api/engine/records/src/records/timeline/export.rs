//! Exports a timeline as a file, a large page at a time. An export that would be incomplete fails instead.

use tokio::task::block_in_place;
use tokio::time::Instant;
use weir_base::access::Actor;
use weir_base::wording::{counted, listed};
use weir_base::{Error, ErrorKind, Result};
use weir_cluster::record_audit::RecordAudit;
use weir_formats::decoding::{RecordDecoder, checked_fields};
use weir_model::audit::{AuditOutcome, ExportFormat};

use super::earliest::Earliest;
use super::locating::NOT_PERMITTED;
use super::round::{Render, Round};
use super::{Timeline, WHOLE_PAGE_BYTES};
use crate::exports::{EXPORT, FLUSH_INTERVAL, PART_BYTES, export_limit, incomplete, messages_of};
use crate::feed::{Feed, FeedSender};
use crate::records::exported_lines::write_line;
use crate::records::exported_rows::{write_csv, write_csv_head};
use crate::responses::{RESPONSE_MEMORY_FACTOR, STALL_TIMEOUT, reserve_memory};
use crate::scanning::Hit;

const RECORDS_PER_ROUND: u64 = 50_000;

struct AsLine(ExportFormat);

impl Render for AsLine {
    type Item = Vec<u8>;

    async fn render(&self, topic: &str, decoder: &RecordDecoder, hit: &Hit) -> Result<(Vec<u8>, usize)> {
        let _share = reserve_memory(hit.record.size * RESPONSE_MEMORY_FACTOR, 2 * STALL_TIMEOUT).await?;
        let mut line = Vec::new();
        let writing = hit.record.with_view(|record| match self.0 {
            ExportFormat::Csv => write_csv(&mut line, Some(topic), decoder, hit, record),
            _ => write_line(&mut line, Some(topic), decoder, hit.record.partition, record),
        });
        let written = writing.await?;
        let bytes = written.map(|()| line.len()).map_err(Error::internal)?;
        Ok((line, bytes))
    }
}

impl Timeline {
    pub async fn export(self, actor: &Actor, format: ExportFormat) -> Result<Feed<Vec<u8>>> {
        let limit = export_limit(self.request.query.limit)?;
        self.require_whole()?;
        let topics = self.topics();
        let names = if topics.is_empty() { self.request.query.topics.clone() } else { listed(&topics) };
        let summary = format!("Export records of {names} as {}", format.as_str());
        let audit = RecordAudit::new(&self.cluster, actor, EXPORT, summary, "").on_topics(topics);
        let started =
            format!("The export was started, and covers {}.", counted(self.plan.offsets_left(), "offset"));
        audit.write(AuditOutcome::Applied, Some(started.clone()), Vec::new()).await?;
        let tasks = self.cluster.instance.tasks.clone();
        Ok(Feed::start(&tasks, async move |output| {
            let ended = self.write(format, limit, output).await;
            // The cause may quote what was searched for, which the audit never holds.
            if let Err(error) = &ended {
                let detail = format!("{started} It was interrupted ({}).", error.code);
                let _ = audit.write(AuditOutcome::Failed, Some(detail), Vec::new()).await;
            }
            ended
        }))
    }

    fn require_whole(&self) -> Result<()> {
        if !self.plan.is_incomplete() && self.stats.failures.is_empty() {
            return Ok(());
        }
        let error = incomplete(&[self.plan.notices(), self.stats.notices(&self.plan)].concat());
        // Trying again would not help with the first two.
        Err(if self.plan.matching == 0 || self.plan.lacks_named_topic {
            Error::not_found("topic_not_found", error.detail)
        } else if self.plan.topics.iter().any(|topic| topic.missed.as_deref() == Some(NOT_PERMITTED)) {
            Error::new(ErrorKind::Forbidden, "forbidden", error.detail)
        } else {
            error
        })
    }

    async fn write(mut self, format: ExportFormat, mut room: u64, output: FeedSender<Vec<u8>>) -> Result<()> {
        let mut part = Vec::new();
        if format == ExportFormat::Csv {
            let fields = checked_fields("fields", self.request.query.fields.as_deref().unwrap_or_default())?;
            write_csv_head(&mut part, true, &fields).map_err(Error::internal)?;
        }
        while room > 0 && self.plan.offsets_left() > 0 {
            let earliest = Earliest::new(room.min(RECORDS_PER_ROUND) as usize, WHOLE_PAGE_BYTES);
            let mut round = Round::new(AsLine(format), earliest, &self.plan);
            while !round.advance(&mut self, Instant::now() + FLUSH_INTERVAL).await? {
                self.require_whole()?;
                output.send(Vec::new()).await?;
            }
            self.require_whole()?;
            for line in block_in_place(|| round.deliver(&mut self.plan)) {
                room -= 1;
                part.extend(line);
                if part.len() >= PART_BYTES {
                    output.send(std::mem::take(&mut part)).await?;
                }
            }
        }
        if self.plan.fits_no_topic() {
            return Err(Error::invalid_filter(format!(
                "it could not be evaluated on any record. {}",
                messages_of(&self.stats.notices(&self.plan))
            )));
        }
        output.send(part).await
    }
}
