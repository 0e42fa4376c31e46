//! Writes one part of a file that is being restored.

use std::time::{Duration, Instant};

use bytes::Bytes;
use tokio::task::block_in_place;
use weir_base::record_lines::{LineParser, RecordLine, lines_of};
use weir_base::time::now_ms;
use weir_base::wording::{grouped, sentence};
use weir_base::{Caller, Error, ErrorKind, Result};
use weir_changes::Context;
use weir_cluster::record_audit::RecordAudit;
use weir_model::audit::AuditOutcome;
use weir_model::producing::Restoration;
use weir_protocol::Compression;
use weir_records::records::{admit_production, admit_tombstones};

use super::{Restore, StoredRestore, audit_of, overtaken};
use crate::service::MovingService;
use crate::writing::{Round, Trouble, Writer};

/// How long a request tries, before its sender is told to send the part again.
const SENDING_TIME: Duration = Duration::from_secs(20);
const RETRY_INTERVAL: Duration = Duration::from_millis(300);

struct Part {
    round: Round,
    /// For each partition, the numbers in the file of the records that go there.
    numbers: std::collections::BTreeMap<i32, Vec<i64>>,
    has_tombstones: bool,
}

impl MovingService {
    /// The work continues even if the caller disconnects.
    pub async fn restore_part(
        &self,
        caller: &Caller,
        (cluster, topic, id): (&str, &str, &str),
        after: i64,
        lines: Bytes,
    ) -> Result<Restoration> {
        let context = Context::new(&self.clusters.find(&caller.scope, cluster)?, &caller.scope);
        let permit = self.parts.acquire().await?;
        let address = (topic.to_owned(), id.to_owned(), caller.clone());
        let begun = StoredRestore::load_own(&context, &address).await?.state;
        let mut turn = self.turns.take(id);
        let writing = async move {
            let _permit = permit;
            let part = block_in_place(|| begun.read_part(after, &lines));
            drop(lines);
            // Even a bad part waits, so that the next does not overtake the one before it.
            turn.come().await;
            let part = part?;
            let context = context.renewed();
            let mut restore = StoredRestore::load_own(&context, &address).await?;
            let Restore { target, keeps_timestamps, records, reason, audit, .. } = &restore.state;
            if (target, keeps_timestamps) != (&begun.target, &begun.keeps_timestamps) {
                return Err(overtaken());
            }
            let (topic, _, caller) = &address;
            let audit = audit_of(&context, caller, topic, *records, reason.clone()).continuing(audit.clone());
            restore.write(&context, &audit, after, part).await.map(|()| restore.present())
        };
        self.instance.tasks.0.spawn(writing).await.map_err(Error::internal)?
    }
}

impl StoredRestore {
    async fn load_own(context: &Context, (topic, id, caller): &(String, String, Caller)) -> Result<Self> {
        let is_own = |restore: &Self| {
            let Restore { cluster_id, target, user_id, .. } = &restore.state;
            (cluster_id, &target.topic.name, user_id) == (&context.cluster.id, topic, &caller.actor.user_id)
        };
        Self::load(context, id).await?.filter(is_own).ok_or_else(|| {
            Error::not_found(
                "restoration_not_found",
                "You have no restore with this id for this topic. Start the restore again.",
            )
        })
    }

    async fn write(&mut self, context: &Context, audit: &RecordAudit, after: i64, part: Part) -> Result<()> {
        let Part { mut round, numbers, has_tombstones } = part;
        let end = after + round.records as i64;
        let conflict = |detail: String| Err(Error::new(ErrorKind::Conflict, "wrong_part", detail));
        match self.state.part_end {
            _ if end <= self.state.restored => return Ok(()),
            _ if after != self.state.restored => {
                return conflict(format!(
                    "The next part must start after the first {} records.",
                    grouped(self.state.restored)
                ));
            }
            _ if end > self.state.records => {
                return conflict(
                    "The file has more records than were declared when the restore was started.".into(),
                );
            }
            Some(begun) if begun != end => {
                return conflict(format!(
                    "This part was first sent with {} records, so it must be sent again with the same \
                     records.",
                    grouped(begun - after)
                ));
            }
            _ => {}
        }
        let topic = admit_production(context, &self.state.target.topic.name, audit).await?;
        if has_tombstones {
            let settings = weir_records::records::ProduceSettings::of(&context.renewed(), &topic).await;
            admit_tombstones(context, &settings, audit).await?;
        }
        let targets = [self.state.target.clone()];
        let mut writer = Writer::resume(std::mem::take(&mut self.state.log));
        let begun = match self.state.part_end.replace(end) {
            None => writer.begin(context, &targets, &mut round).await,
            Some(_) if writer.refill(round) > 0 => {
                return conflict("This part was first sent with different records.".into());
            }
            Some(_) => Ok(()),
        };
        let number_at = |(partition, nth): (i32, i64)| numbers[&partition][nth as usize];
        begun.map_err(|trouble| refusal(trouble, number_at))?;
        let under_way = format!(
            "At least {} records were written. The restore is still running, or was interrupted.",
            grouped(after)
        );
        audit.write(AuditOutcome::Unknown, Some(under_way), Vec::new()).await?;
        let deadline = Instant::now() + SENDING_TIME;
        loop {
            self.state.log = writer.log(true);
            self.save(context).await?;
            let troubles = writer.send(context, &targets, deadline).await;
            writer.take_arrivals(|_, _, _| {});
            let is_passing = |trouble: &Trouble| matches!(trouble, Trouble::Passing(_));
            if writer.is_idle() {
                break;
            } else if Instant::now() < deadline && troubles.iter().all(is_passing) {
                tokio::time::sleep(RETRY_INTERVAL).await;
                continue;
            }
            let worst = troubles
                .into_iter()
                .min_by_key(is_passing)
                .unwrap_or(Trouble::Passing("Kafka is responding too slowly".into()));
            return Err(refusal(worst, number_at));
        }
        (self.state.log, self.state.restored, self.state.part_end) = (writer.log(false), end, None);
        self.save(context).await?;
        if end == self.state.records {
            // The records are written, and their sender must hear so even if the audit can't be completed.
            let _ = audit.write(AuditOutcome::Applied, None, Vec::new()).await;
        }
        Ok(())
    }
}

impl Restore {
    /// A record's place is its partition and its position there, which is the same each time that the part is sent.
    fn read_part(&self, after: i64, lines: &[u8]) -> Result<Part> {
        let text = str::from_utf8(lines).map_err(|_| Error::invalid("The part is not UTF-8 text."))?;
        let mut part = Part { round: Round::default(), numbers: Default::default(), has_tombstones: false };
        let (now, mut parser) = (now_ms(), LineParser::default());
        for (number, text) in
            (after.saturating_add(1)..i64::MAX).zip(lines_of(text).filter(|line| !line.trim().is_empty()))
        {
            let invalid = |cause| Error::invalid(format!("Record {number} of the file: {cause}."));
            let RecordLine { partition, timestamp_ms, key, value, headers, .. } =
                parser.parse(text, &self.target.topic.name).map_err(invalid)?;
            let partition = self.target.partition_for(partition, key.as_deref(), || None);
            let timestamp = timestamp_ms.filter(|_| self.keeps_timestamps).unwrap_or(now);
            let numbers = part.numbers.entry(partition).or_default();
            part.has_tombstones |= key.is_some() && value.is_none();
            part.round.add((0, partition), (partition, numbers.len() as i64), Compression::None, |packed| {
                let headers = headers.iter().map(|(name, value)| (&name[..], value.as_deref()));
                packed.push_parts(timestamp, key.as_deref(), value.as_deref(), headers)
            });
            numbers.push(number);
        }
        match part.round.records {
            0 => Err(Error::invalid("The part has no records.")),
            _ => Ok(part),
        }
    }
}

fn refusal(trouble: Trouble, number_at: impl Fn((i32, i64)) -> i64) -> Error {
    match trouble {
        Trouble::Passing(cause) => Error::new(ErrorKind::Unavailable, "kafka_unavailable", sentence(cause)),
        Trouble::Lasting(cause) => Error::new(ErrorKind::Unsupported, "rejected", sentence(cause)),
        Trouble::Record(_, place, cause) => Error::new(
            ErrorKind::Unsupported,
            "rejected",
            format!("Record {} of the file can't be written: {cause}.", number_at(place)),
        ),
    }
}
