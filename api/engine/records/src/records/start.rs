//! Turns "from the latest", "from this offset" and the like into a range of offsets on each partition.

use weir_base::time::timestamp_at_or_after;
use weir_base::wording::listed;
use weir_base::{Error, Result};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::{self, PartitionBounds, Range};
use weir_model::Notice;
use weir_model::records::{BrowseFrom, BrowseQuery};
use weir_protocol::{Budget, Isolation, Outcomes, TopicMetadata};

use super::cursor::Browse;
use crate::scanning::unread_notices;

#[derive(Debug, Clone, Copy)]
pub(super) struct BrowseStart {
    partition: Option<i32>,
    from: StartPosition,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum StartPosition {
    Earliest,
    Latest,
    Offset(i64),
    TimeMs(i64),
}

impl BrowseStart {
    pub fn of(query: &BrowseQuery) -> Result<Self> {
        let refuse = |detail: &str| Err(Error::invalid(detail));
        let from = match (query.from, query.offset, query.time) {
            (_, Some(..0), _) => {
                return refuse("offset: it must be 0 or more. For the newest records use from=latest.");
            }
            (None | Some(BrowseFrom::Earliest), None, None) => StartPosition::Earliest,
            (Some(BrowseFrom::Latest), None, None) => StartPosition::Latest,
            (None | Some(BrowseFrom::Offset), Some(offset), None) => StartPosition::Offset(offset),
            (None | Some(BrowseFrom::Time), None, Some(time)) => {
                StartPosition::TimeMs(timestamp_at_or_after(time))
            }
            (Some(BrowseFrom::Offset), None, _) => return refuse("offset: it is needed with from=offset."),
            (Some(BrowseFrom::Time), _, None) => return refuse("time: it is needed with from=time."),
            _ => return refuse("from: give offset only with from=offset, and time only with from=time."),
        };
        match query.partition {
            Some(..0) => refuse("partition: it must be 0 or more. Leave it out to read all partitions."),
            partition => Ok(Self { partition, from }),
        }
    }

    pub async fn locate(
        self,
        cluster: &Cluster,
        topic: &TopicMetadata,
        uncommitted: bool,
        budget: &Budget,
        notices: &mut Vec<Notice>,
    ) -> Result<Browse> {
        let keys = reading::selected_partitions(topic, self.partition)?;
        let bounds = reading::read_partition_bounds(
            &cluster.client,
            keys.clone(),
            &budget.step(budget.remaining().mul_f32(0.8)),
        )
        .await;
        // This is read after the bounds, so a record that arrives in between is past the end, and not
        // skipped.
        let mut at_time = match self.from {
            StartPosition::TimeMs(time) => {
                cluster
                    .client
                    .offsets_at_time(
                        keys,
                        time,
                        if uncommitted { Isolation::Uncommitted } else { Isolation::Committed },
                        budget,
                    )
                    .await
            }
            _ => Outcomes::new(),
        };
        let mut browse = Browse::new(cluster, topic, self.partition, self.from == StartPosition::Latest);
        let last = |bounds: PartitionBounds| if uncommitted { bounds.end } else { bounds.stable };
        let mut located = Vec::new();
        let mut unread = Vec::new();
        for (partition, bounds) in bounds {
            let wanted = bounds.and_then(|bounds| match self.from {
                StartPosition::Earliest | StartPosition::Latest => Ok((bounds, 0)),
                StartPosition::Offset(offset) => Ok((bounds, offset)),
                StartPosition::TimeMs(_) => Ok((
                    bounds,
                    at_time.remove(&topic.key(partition)).transpose()?.flatten().unwrap_or(last(bounds)),
                )),
            });
            match wanted {
                Ok((bounds, wanted)) => located.push((partition, bounds, wanted)),
                Err(cause) => unread.push((partition, cause)),
            }
        }
        for &(partition, bounds, wanted) in &located {
            browse.ranges.extend(Range::new(partition, wanted.max(bounds.start), last(bounds)));
            browse.held.extend(Range::new(partition, bounds.stable, bounds.end));
        }
        browse.unread = unread.iter().map(|(partition, _)| *partition).collect();
        notices.extend(unread_notices(unread));
        notices.extend(self.from.notices(&located));
        Ok(browse)
    }
}

impl StartPosition {
    /// `located` holds each partition with its bounds and the offset that was asked for.
    fn notices(self, located: &[(i32, PartitionBounds, i64)]) -> Vec<Notice> {
        let reaching_start = located.iter().filter(|(_, bounds, wanted)| match self {
            Self::Latest => bounds.start >= bounds.stable,
            Self::TimeMs(_) => *wanted <= bounds.start,
            _ => *wanted < bounds.start,
        });
        let removed = start_notice(reaching_start.map(|(partition, bounds, _)| (*partition, bounds.start)));
        let ends = |from: i64| {
            places(
                located
                    .iter()
                    .map(|(partition, bounds, _)| (*partition, bounds.end))
                    .filter(|(_, end)| *end <= from),
            )
        };
        let past_end = match self {
            Self::Offset(offset) => ends(offset).map(|ends| {
                Notice::new(
                    "offset_past_end",
                    format!("Offset {offset} is past the last record. The log ends {ends}."),
                )
            }),
            Self::TimeMs(_) if located.iter().all(|(_, bounds, wanted)| *wanted >= bounds.stable) => {
                ends(i64::MAX).map(|ends| {
                    let message = format!(
                        "No committed record has a timestamp at or after that time. The log ends \
                             {ends}."
                    );
                    Notice::new("time_past_end", message)
                })
            }
            _ => None,
        };
        removed.into_iter().chain(past_end).collect()
    }
}

/// "at 12 on partition 0 and at 7 on partition 1", if there are any.
fn places(offsets: impl Iterator<Item = (i32, i64)>) -> Option<String> {
    Some(listed(offsets.map(|(partition, offset)| format!("at {offset} on partition {partition}"))))
        .filter(|places| !places.is_empty())
}

/// The notice for a browse that has reached the start offsets of these partitions.
pub(super) fn start_notice(starts: impl Iterator<Item = (i32, i64)>) -> Option<Notice> {
    let starts = places(starts.filter(|(_, start)| *start > 0))?;
    let message = format!("Retention or a truncation has removed earlier records. The log starts {starts}.");
    Some(Notice::new("start_removed", message))
}
