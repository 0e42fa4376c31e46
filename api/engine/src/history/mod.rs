//! Figures over time: one point a minute for each series, and coarser points that are kept for longer.

mod charts;
mod chunks;
mod recalling;
mod recording;
#[cfg(test)]
mod tests;

pub use chunks::{Point, append};
pub(crate) use recalling::Recollection;
pub(crate) use recording::Recorder;
use weir_model::history::SeriesName;

use crate::opaque;

pub(crate) const MINUTE: i64 = 60_000;
pub(crate) const HOUR: i64 = 60 * MINUTE;
pub(crate) const DAY: i64 = 24 * HOUR;

/// What a series is of. Its values are stored in the order of its columns, so a new one goes last.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Subject {
    key: String,
    columns: &'static [Column],
}

/// With None, a value that is only used to work others out.
type Column = (Option<SeriesName>, Roll);

/// How several minutes become one point.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Roll {
    Highest,
    Last,
    Mean,
    Sum,
}

impl Subject {
    /// The last two columns are 1 where the time lag, and the lag, are estimates.
    pub fn subscription(cluster_id: &str, group: &str, topic: &str, topic_id: Option<[u8; 16]>) -> Self {
        use SeriesName::*;
        let columns = &[
            (Some(Lag), Roll::Highest),
            (Some(TimeLag), Roll::Highest),
            (Some(Committed), Roll::Last),
            (Some(End), Roll::Last),
            (Some(Produced), Roll::Mean),
            (Some(Consumed), Roll::Mean),
            (None, Roll::Highest),
            (None, Roll::Highest),
        ];
        Self::new(
            &["subscription", cluster_id, topic, &opaque::to_text(topic_id.unwrap_or_default()), group],
            columns,
        )
    }

    /// Its rebalances.
    pub fn group(cluster_id: &str, group: &str) -> Self {
        Self::new(&["group", cluster_id, group], &[(None, Roll::Sum)])
    }

    pub fn topic(cluster_id: &str, topic: &str, topic_id: Option<[u8; 16]>) -> Self {
        use SeriesName::*;
        let columns =
            &[(Some(Size), Roll::Last), (Some(Produced), Roll::Mean), (Some(BytesProduced), Roll::Mean)];
        Self::new(&["topic", cluster_id, topic, &opaque::to_text(topic_id.unwrap_or_default())], columns)
    }

    pub fn broker(cluster_id: &str, id: i32) -> Self {
        Self::new(&["broker", cluster_id, &id.to_string()], &[(Some(SeriesName::TrafficShare), Roll::Mean)])
    }

    pub fn cluster(cluster_id: &str) -> Self {
        use SeriesName::*;
        let columns = &[
            (Some(Health), Roll::Highest),
            (Some(UnreachableBrokers), Roll::Highest),
            (Some(UnderReplicated), Roll::Highest),
            (Some(Offline), Roll::Highest),
            (Some(Size), Roll::Last),
            (Some(BytesProduced), Roll::Mean),
        ];
        Self::new(&["cluster", cluster_id], columns)
    }

    /// A digest, since a group's name can be 32 KiB and have NUL in it.
    fn new(names: &[&str], columns: &'static [Column]) -> Self {
        Self { key: opaque::to_text(&opaque::digest(&names.join("\0"))[..15]), columns }
    }
}
