//! Reads a partition to learn how many of a producer's records it has.

use std::ops::ControlFlow;
use std::time::Duration;

use weir_changes::Context;
use weir_cluster::reading::{self, Choice, PartitionReader, Range, VisitedRecord, Visitor};
use weir_protocol::{Batch, Budget, Position, Span, TakeOutcome, TopicMetadata};

use super::{Trouble, trouble_of};

/// Others may have written much to the partition while no instance of Weir ran.
const READ_TIMEOUT: Duration = Duration::from_mins(10);
const REPLICATION_CHECKS: u32 = 10;
const REPLICATION_CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// Goes by the headers of batches alone.
struct LastSequence {
    producer_id: i64,
    next: Option<i32>,
}

impl Visitor for LastSequence {
    fn choose(&mut self, _: &Span, batch: &Batch, _: bool) -> Choice {
        if batch.producer_id() == self.producer_id {
            self.next = Some(batch.next_sequence());
        }
        Choice::Pass
    }

    fn take(&mut self, _: &VisitedRecord) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// How many records from the number `sequence` on the partition has. None of them is before the offset `floor`.
pub(crate) async fn count_arrivals(
    context: &Context,
    topic: &TopicMetadata,
    partition: i32,
    floor: i64,
    producer_id: i64,
    sequence: i32,
) -> Result<usize, Trouble> {
    let key = topic.key(partition);
    let offset = async |position| {
        context
            .client()
            .offsets(vec![key.clone()], position, &context.renewed().budget)
            .await
            .take_outcome(&key)
    };
    // A leader keeps what it has appended, and shows it once enough replicas have it, even hours later.
    let appended = match offset(Position::LogEnd).await {
        Err(cause) if cause.is_final_refusal() => 0,
        appended => appended.map_err(trouble_of)?,
    };
    let mut end = offset(Position::End).await.map_err(trouble_of)?;
    for check in 0.. {
        if end >= appended {
            break;
        } else if check == REPLICATION_CHECKS {
            return Err(Trouble::Passing(format!(
                "Kafka holds writes to {key} that it has not replicated yet"
            )));
        }
        tokio::time::sleep(REPLICATION_CHECK_INTERVAL).await;
        end = offset(Position::End).await.map_err(trouble_of)?;
    }
    let mut last = LastSequence { producer_id, next: None };
    // Each fetch has a short deadline of its own, so that a frozen broker does not hold the job for long.
    let whole = Budget::new(READ_TIMEOUT);
    let mut is_missing_some = false;
    if let Some(range) = Range::new(partition, floor, end) {
        let mut reader = PartitionReader::of(range).uncommitted_from(0);
        while reader.has_more() {
            let round =
                reading::fetch(&context.cluster, topic, &mut [&mut reader], &context.renewed().budget).await;
            for mut chunk in round.chunks {
                while !chunk.is_visited() {
                    is_missing_some |=
                        chunk.visit_here(&mut last).await.gaps.iter().any(|gap| gap.cause.is_loss());
                }
            }
            if whole.remaining().is_zero() {
                return Err(Trouble::Lasting(format!(
                    "too much has been written to {key} in the meantime for Weir to check which records \
                     arrived"
                )));
            }
        }
        reader.failure.map_or(Ok(()), |cause| Err(trouble_of(cause)))?;
    }
    match last.next {
        Some(next) => Ok((next.wrapping_sub(sequence) & i32::MAX) as usize),
        None if is_missing_some => Err(Trouble::Lasting(format!(
            "retention has removed the part of {key} that would show which records arrived"
        ))),
        None => Ok(0),
    }
}
