//! Counting the records that match a search, in groups.

use crate::fields::FieldPath;
use crate::search::{ScanProgress, StreamEventType};
use crate::{Notice, Open, Problem, Quality, Time};

/// In `by`, this groups records by spans of their timestamps.
pub const BY_TIME: &str = "timestamp";
/// In `by`, this groups records by their partition.
pub const BY_PARTITION: &str = "partition";
pub const MAX_DIMENSIONS: usize = 3;
pub const MAX_MEASURES: usize = 8;

queries! {
    pub struct CountQuery {
        /// Up to three things to group by, with commas between them: a path from `key`, `value` or `headers`,
        /// `partition`, or `timestamp`. Without any, all matches are one group.
        #[cfg_attr(feature = "openapi", param(example = "value.status,headers.source"))]
        pub by: Option<String>,
        /// Up to eight figures for each group, with commas between them: `sum`, `min`, `max`, `mean`, `distinct` or a
        /// percentile such as `p99.9`, each with a path in brackets.
        #[cfg_attr(feature = "openapi", param(example = "sum(value.total),p95(value.total)"))]
        pub measures: Option<String>,
        /// With `by=timestamp`: the length of each span. By default there are up to about 90 spans.
        #[cfg_attr(feature = "openapi", param(example = "5m"))]
        pub bucket: Option<String>,
        /// `count`, or an entry of `by` or `measures`, with `-` before it for descending order. It is `-count` by
        /// default.
        pub sort: Option<String>,
    }

    pub struct CountPaging {
        /// Groups on a page: 50 by default, and cut to 500.
        #[cfg_attr(feature = "openapi", param(minimum = 1))]
        pub limit: Option<i64>,
        /// The previous page's `next_cursor`, with the same question.
        pub cursor: Option<String>,
    }
}

shapes! {
    /// One page of groups, under 1 MiB, with what holds for all of them.
    pub struct CountPage {
        pub items: Vec<CountedGroup>,
        /// Pass it as `cursor`, with the same question, for the next page of the same counts.
        pub next_cursor: Option<String>,
        /// How many groups there are on all pages.
        pub total: Option<i64>,
        pub notices: Vec<Notice>,
        /// What each of a group's `values` is of.
        pub by: Vec<FieldPath>,
        /// What each of a group's `measures` is.
        pub measures: Vec<String>,
        /// With `by=timestamp`: the length of each span. Spans are counted from 1970 in UTC.
        pub bucket_ms: Option<i64>,
        /// How many records were counted. One with a list can be in several groups.
        pub matches: i64,
        /// False while the scan runs, if it ended early, and if it missed a record that may match.
        pub complete: bool,
        /// Set if there were too many groups, so that only the heaviest are given.
        pub other: Option<OtherGroups>,
        /// With `by=timestamp`, unless there are more than 500 spans.
        pub chart: Option<CountChart>,
        /// Unless it is complete: the offsets of a topic that were counted. It has up to 1,000 ranges.
        pub covered: Vec<CoveredOffsets>,
        /// For a source, the offsets are its rows.
        pub scan: ScanProgress,
    }

    /// The records that have the same values.
    pub struct CountedGroup {
        /// JSON text for each entry of `by`, or null where the records lack it. A value of more than 1 KiB is cut, and
        /// ends in `…`. Bytes that are not text are `{"base64": …}`.
        #[cfg_attr(feature = "openapi", schema(value_type = Vec<Option<String>>, examples(json!(["\"paid\""]))))]
        pub values: Vec<Option<String>>,
        pub count: i64,
        /// The true count is higher by up to this. It is 0 unless there were too many groups.
        pub error: i64,
        pub measures: Vec<Measurement>,
    }

    /// A sum, a percentile or the like, with how good it is.
    pub struct Measurement {
        /// A decimal number as text, so that no digit is lost. Null if no record of the group has a number there.
        #[cfg_attr(feature = "openapi", schema(examples("1299.50")))]
        pub value: Option<String>,
        #[cfg_attr(feature = "openapi", schema(value_type = Quality))]
        pub quality: Open<Quality>,
        /// Why it is an estimate or unavailable.
        pub reason: Option<String>,
    }

    /// What is in none of the groups that are given.
    pub struct OtherGroups {
        /// With the groups' counts, it adds up to the exact total. A record with a list counts once for each of its groups.
        pub count: i64,
        /// No group that is left out has more records than this.
        pub largest: i64,
    }

    /// The counts of all groups over time. Count `n` is for the span that begins at `start + n × bucket_ms`.
    pub struct CountChart {
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub start: Time,
        /// One for each of the six commonest combinations of the other entries of `by`, and then one for the rest.
        pub series: Vec<CountSeries>,
    }

    /// Counts over time.
    pub struct CountSeries {
        /// As in a group, without the time. Null for the rest.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<Vec<Option<String>>>))]
        pub values: Option<Vec<Option<String>>>,
        pub counts: Vec<i64>,
    }

    /// A partition's offsets from `first` to `last`, both included.
    pub struct CoveredOffsets {
        pub partition: i32,
        pub first: i64,
        pub last: i64,
    }

    /// One line of a stream of counts. Each replaces the one before.
    pub struct CountEvent {
        /// `progress`, and at last `end` or `error`.
        #[serde(rename = "type")]
        #[cfg_attr(feature = "openapi", schema(value_type = StreamEventType))]
        pub kind: Open<StreamEventType>,
        /// The first page of the counts so far. Only that of `end` can have a cursor.
        pub counts: Option<CountPage>,
        pub error: Option<Problem>,
    }
}
