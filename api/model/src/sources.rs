//! Sources: tables in which a topic's records are kept beyond its retention.

use crate::alerts::Origin;
use crate::records::BrowseFrom;
use crate::search::SearchIn;
use crate::{Figure, Notice, Time};

words! {
    /// Where a source's rows are.
    Backend { Sqlite = "sqlite", ClickHouse = "clickhouse", }
}

words! {
    /// Where a new source begins.
    SourceStart { Earliest = "earliest", Latest = "latest", Time = "time", }
}

words! {
    /// `waiting` is kept from landing some or all of the topic, and keeps trying. `elsewhere` is embedded in
    /// another instance.
    SourceState { Landing = "landing", Paused = "paused", Waiting = "waiting", Elsewhere = "elsewhere", }
}

requests! {
    /// A source to define.
    #[derive(Default)]
    #[cfg_attr(feature = "openapi", schema(examples(json!({"name": "orders", "topic": "orders"}))))]
    pub struct SourceInput {
        /// No two have the same, whatever their clusters.
        #[cfg_attr(feature = "openapi", schema(pattern = "^[a-z0-9_]{1,48}$"))]
        pub name: String,
        pub topic: String,
        /// `sqlite` by default.
        pub backend: Option<Backend>,
        /// `earliest` by default, or `time` if that is given.
        pub start: Option<SourceStart>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub start_time: Option<Time>,
        /// How long a row is kept after it has landed. For ever by default.
        pub keep_ms: Option<i64>,
        /// The most bytes of keys, values and headers to keep. The first rows to land go first.
        pub keep_bytes: Option<i64>,
        /// The fields that the app shows as columns.
        pub columns: Option<Vec<String>>,
    }

    /// What is left out stays as it is.
    #[derive(Default)]
    pub struct SourceUpdate {
        pub paused: Option<bool>,
        /// -1 lifts the limit. On a source that has rows, a lower one needs `/limit-changes`.
        pub keep_ms: Option<i64>,
        /// Likewise.
        pub keep_bytes: Option<i64>,
        pub columns: Option<Vec<String>>,
    }

    /// What is left out stays as it is.
    #[cfg_attr(feature = "openapi", schema(examples(json!({"keep_ms": 86400000}))))]
    pub struct SourceLimits {
        /// -1 lifts the limit.
        pub keep_ms: Option<i64>,
        /// Likewise.
        pub keep_bytes: Option<i64>,
    }
}

shapes! {
    /// What a change removes of a source, counted when it was read. Rows that land later count too.
    pub struct SourcePreview {
        pub source: String,
        /// Null if its store could not be read.
        pub rows: Option<i64>,
        /// Likewise.
        pub rows_deleted: Option<i64>,
    }

    /// A source and its health. Kafka's figures are from the sample.
    pub struct Source {
        #[cfg_attr(feature = "openapi", schema(examples("orders")))]
        pub name: String,
        pub cluster: String,
        pub topic: String,
        pub backend: Backend,
        pub origin: Origin,
        pub start: SourceStart,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub start_time: Option<Time>,
        pub keep_ms: Option<i64>,
        pub keep_bytes: Option<i64>,
        pub columns: Vec<String>,
        /// For `If-Match`.
        pub version: String,
        /// Whether someone has paused it. A full disk pauses it too, until there is room.
        pub paused: bool,
        pub state: SourceState,
        /// Whether its rows are out of this instance's reach, so that `/takeovers` may apply.
        pub can_be_taken_over: bool,
        /// Why it is not landing.
        pub message: Option<String>,
        #[cfg_attr(feature = "openapi", schema(examples("raw__orders")))]
        pub table: String,
        /// The consumer group that it commits to.
        #[cfg_attr(feature = "openapi", schema(examples("weir-source-orders")))]
        pub group: String,
        /// Null when its store does not answer.
        pub rows: Option<i64>,
        /// What `keep_bytes` limits.
        pub record_bytes: Figure,
        pub storage_bytes: Figure,
        /// The first retained record, by the broker's time.
        pub oldest: Option<Boundary>,
        pub newest: Option<Boundary>,
        /// Since the newest row landed. It says nothing of lag.
        pub last_arrival_ms: Figure,
        pub rows_last_minute: Figure,
        /// High watermarks minus commits. It says nothing of arrivals.
        pub kafka_lag: Figure,
        /// It rises from 1 each time that the topic's offsets start afresh. Null until it has begun.
        pub generation: Option<i32>,
        /// Offsets that were gone, or could not be read, when their turn came.
        pub lost: Option<i64>,
        /// Empty in lists.
        pub partitions: Vec<SourcePartition>,
        /// The last 50, newest first. Empty in lists.
        pub incidents: Vec<Incident>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub sampled_at: Option<Time>,
        pub notices: Vec<Notice>,
    }

    /// A record at one end of what can be replayed.
    pub struct Boundary {
        pub generation: i32,
        pub partition: i32,
        pub offset: i64,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub timestamp: Option<Time>,
    }

    /// Three offsets, each the next to come. What is not known is null.
    pub struct SourcePartition {
        pub partition: i32,
        pub landed: Option<i64>,
        pub committed: Option<i64>,
        pub end: Option<i64>,
        pub kafka_lag: Figure,
    }

    /// Something that a reader of the rows should know.
    pub struct Incident {
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub at: Time,
        /// Stable, for programs.
        #[cfg_attr(feature = "openapi", schema(examples("records_lost")))]
        pub code: String,
        pub message: String,
    }

    /// What the matching rows add up to. Every count has the quality of `matches`.
    pub struct Facets {
        pub matches: Figure,
        pub facets: Vec<Facet>,
        /// Null when no row has a time to show.
        pub histogram: Option<Histogram>,
        /// The rows in range that await their schema, or are being decoded again. They may be missing from the counts.
        pub unjudged: i64,
        pub notices: Vec<Notice>,
    }

    /// One field's ten commonest values of up to 200 bytes.
    pub struct Facet {
        #[cfg_attr(feature = "openapi", schema(examples("value.status")))]
        pub field: String,
        pub values: Vec<FacetValue>,
    }

    /// A value, and how many matches have it.
    pub struct FacetValue {
        /// As JSON. Null stands for any object or list.
        #[cfg_attr(feature = "openapi", schema(examples("\"paid\"")))]
        pub json: Option<String>,
        pub count: i64,
    }

    /// Matches by the broker's time. Count `n` is for the step that begins at `start + n × step_ms`.
    pub struct Histogram {
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub start: Time,
        pub step_ms: i64,
        pub counts: Vec<i64>,
    }
}

queries! {
    pub struct RowFilter {
        /// Keeps this partition only.
        #[cfg_attr(feature = "openapi", param(minimum = 0))]
        pub partition: Option<i32>,
        /// Keeps rows that have this very text in their key, value or headers, or in what was decoded.
        pub contains: Option<String>,
        /// With `contains`: looks only there.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub within: Option<SearchIn>,
        /// Keeps rows with exactly this key.
        pub key: Option<String>,
        /// Comparisons of a field with a constant, in CEL, joined by `&&`, `||` and `!`.
        #[cfg_attr(feature = "openapi", param(example = "value.status == \"paid\""))]
        pub filter: Option<String>,
        /// The lowest offset.
        pub min_offset: Option<i64>,
        /// The highest offset.
        pub max_offset: Option<i64>,
        /// Keeps rows stamped at or after this time.
        #[serde(default, deserialize_with = "crate::page::time_in_query")]
        #[cfg_attr(feature = "openapi", param(value_type = Option<String>, format = DateTime))]
        pub since: Option<Time>,
        /// Keeps rows stamped before this time.
        #[serde(default, deserialize_with = "crate::page::time_in_query")]
        #[cfg_attr(feature = "openapi", param(value_type = Option<String>, format = DateTime))]
        pub until: Option<Time>,
        /// Keeps rows that landed at or after this time.
        #[serde(default, deserialize_with = "crate::page::time_in_query")]
        #[cfg_attr(feature = "openapi", param(value_type = Option<String>, format = DateTime))]
        pub landed_since: Option<Time>,
        /// Keeps rows that landed before this time.
        #[serde(default, deserialize_with = "crate::page::time_in_query")]
        #[cfg_attr(feature = "openapi", param(value_type = Option<String>, format = DateTime))]
        pub landed_until: Option<Time>,
    }

    pub struct RowPaging {
        /// By default `offset` or `time` if that is given, else `earliest`.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub from: Option<BrowseFrom>,
        /// With `from=offset`: the first offset.
        #[cfg_attr(feature = "openapi", param(minimum = 0))]
        pub offset: Option<i64>,
        /// With `from=time`: the first timestamp.
        #[serde(default, deserialize_with = "crate::page::time_in_query")]
        #[cfg_attr(feature = "openapi", param(value_type = Option<String>, format = DateTime))]
        pub time: Option<Time>,
        /// Rows on a page: 50 by default, and cut to 500.
        #[cfg_attr(feature = "openapi", param(minimum = 1))]
        pub limit: Option<i64>,
        /// The previous page's `next_cursor`, with the same filter.
        pub cursor: Option<String>,
    }

    pub struct OfGeneration {
        /// Tells a re-created topic's records from the old ones. A list has all by default, and an offset means the latest.
        #[cfg_attr(feature = "openapi", param(minimum = 1))]
        pub generation: Option<i32>,
    }

    pub struct FacetQuery {
        /// Up to 12 paths to count values of, with commas between them.
        #[cfg_attr(feature = "openapi", param(example = "value.status,headers.source"))]
        pub fields: Option<String>,
    }

    pub struct SourcedFilter {
        /// True keeps the topics that have a source.
        pub has_source: Option<bool>,
    }
}

page_schema!(SourcePage, Source);
