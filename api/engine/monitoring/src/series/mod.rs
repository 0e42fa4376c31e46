//! The history of metrics: one point a minute for each series, and coarser points that are kept for longer.

mod chunks;
#[cfg(test)]
mod tests;

use weir_base::opaque;
use weir_model::broker_metrics::RequestType;
use weir_model::history::SeriesName;

pub use self::chunks::{HistoryPoint, append};
pub(crate) use self::chunks::{Points, TIERS, Tier, read};

/// Identifies a stored series. Its values are stored in the order of its columns, so a new column must go
/// last.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct SeriesKey {
    id: String,
    pub(crate) columns: &'static [Column],
}

/// A column without a name is not charted, and is only used to work out other values.
type Column = (Option<SeriesName>, Aggregation);

/// How several points are combined into a coarser one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Aggregation {
    Max,
    Last,
    Mean,
    Sum,
}

impl SeriesKey {
    /// The last two columns are 1 where the time lag, and the lag, are estimates.
    pub fn subscription(cluster_id: &str, group: &str, topic: &str, topic_id: Option<[u8; 16]>) -> Self {
        use SeriesName::*;
        let columns = &[
            (Some(Lag), Aggregation::Max),
            (Some(TimeLag), Aggregation::Max),
            (Some(Committed), Aggregation::Last),
            (Some(End), Aggregation::Last),
            (Some(Produced), Aggregation::Mean),
            (Some(Consumed), Aggregation::Mean),
            (None, Aggregation::Max),
            (None, Aggregation::Max),
        ];
        Self::new(
            &["subscription", cluster_id, topic, &opaque::to_text(topic_id.unwrap_or_default()), group],
            columns,
        )
    }

    /// The only column counts the group's rebalances.
    pub fn group(cluster_id: &str, group: &str) -> Self {
        Self::new(&["group", cluster_id, group], &[(None, Aggregation::Sum)])
    }

    /// In this and the next two, the last column is 0 where the brokers have counted the bytes.
    pub fn topic(cluster_id: &str, topic: &str, topic_id: Option<[u8; 16]>) -> Self {
        use SeriesName::*;
        let columns = &[
            (Some(Size), Aggregation::Last),
            (Some(Produced), Aggregation::Mean),
            (Some(BytesProduced), Aggregation::Mean),
            (Some(BytesConsumed), Aggregation::Mean),
            (None, Aggregation::Max),
        ];
        Self::new(&["topic", cluster_id, topic, &opaque::to_text(topic_id.unwrap_or_default())], columns)
    }

    pub fn broker(cluster_id: &str, id: i32) -> Self {
        Self::new(
            &["broker", cluster_id, &id.to_string()],
            &[(Some(SeriesName::TrafficShare), Aggregation::Mean), (None, Aggregation::Max)],
        )
    }

    /// The seventh column is 1 where the time lag is an estimate, as in a subscription.
    pub fn cluster(cluster_id: &str) -> Self {
        use SeriesName::*;
        let columns = &[
            (Some(Health), Aggregation::Max),
            (Some(UnreachableBrokers), Aggregation::Max),
            (Some(UnderReplicated), Aggregation::Max),
            (Some(Offline), Aggregation::Max),
            (Some(Size), Aggregation::Last),
            (Some(BytesProduced), Aggregation::Mean),
            (None, Aggregation::Max),
            (Some(TimeLag), Aggregation::Max),
            (Some(BytesConsumed), Aggregation::Mean),
            (Some(Produced), Aggregation::Mean),
            (None, Aggregation::Max),
        ];
        Self::new(&["cluster", cluster_id], columns)
    }

    pub fn broker_load(cluster_id: &str, id: i32) -> Self {
        use SeriesName::*;
        let columns = &[
            (Some(RoundTrip), Aggregation::Max),
            (Some(BytesProduced), Aggregation::Mean),
            (Some(BytesConsumed), Aggregation::Mean),
            (Some(HandlerIdle), Aggregation::Mean),
            (Some(NetworkIdle), Aggregation::Mean),
            (Some(GarbageCollection), Aggregation::Max),
            (Some(IsrShrinks), Aggregation::Max),
            (Some(IsrExpands), Aggregation::Max),
        ];
        Self::new(&["broker load", cluster_id, &id.to_string()], columns)
    }

    /// The columns are in the order of `RequestPhase`.
    pub fn requests(cluster_id: &str, id: i32, request: RequestType) -> Self {
        use SeriesName::*;
        let columns = &[
            (Some(RequestTime), Aggregation::Max),
            (Some(RequestQueueTime), Aggregation::Max),
            (Some(LocalTime), Aggregation::Max),
            (Some(RemoteTime), Aggregation::Max),
            (Some(ThrottleTime), Aggregation::Max),
            (Some(ResponseQueueTime), Aggregation::Max),
            (Some(ResponseSendTime), Aggregation::Max),
        ];
        Self::new(&["requests", cluster_id, &id.to_string(), request.as_str()], columns)
    }

    /// The ID is a digest, since a group's name can be 32 KiB long and can contain NUL.
    fn new(names: &[&str], columns: &'static [Column]) -> Self {
        Self { id: opaque::to_text(&opaque::digest(&names.join("\0"))[..15]), columns }
    }
}
