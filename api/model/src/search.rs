//! Searching and following topics: what is asked, and what comes back on the way.

use crate::audit::ExportFormat;
use crate::records::Record;
use crate::{Figure, Notice, Open, Problem, Time};

words! {
    /// The part of a record in which to look for text.
    SearchIn {
        Key = "key",
        Value = "value",
        Headers = "headers",
    }
}

words! {
    /// What a line of a stream holds. `end` or `error` is its last.
    StreamEventType {
        Records = "records",
        Progress = "progress",
        End = "end",
        Error = "error",
    }
}

queries! {
    pub struct Criteria {
        /// Keeps records that have this very text in their key, value or headers, or in what a schema decodes.
        #[cfg_attr(feature = "openapi", param(example = "4711"))]
        pub contains: Option<String>,
        /// With `contains`: looks only there.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub within: Option<SearchIn>,
        /// Keeps records with exactly this key, written as it is shown.
        pub key: Option<String>,
        /// With `key`: reads only the partition to which the topic's producers send it.
        pub key_partition: Option<bool>,
        /// Keeps records for which this CEL expression is true. It has `key`, `value`, `headers`, `partition`,
        /// `offset` and `timestamp`.
        #[cfg_attr(feature = "openapi", param(example = "value.payment.reference == \"R-4711\""))]
        pub filter: Option<String>,
        /// Keeps dead letters that came from this topic.
        pub origin: Option<String>,
        /// Keeps dead letters with this root cause, as their counts give it.
        pub cause: Option<String>,
    }

    pub struct Extent {
        /// The lowest offset to read.
        #[cfg_attr(feature = "openapi", param(minimum = 0))]
        pub min_offset: Option<i64>,
        /// The highest offset to read.
        #[cfg_attr(feature = "openapi", param(minimum = 0))]
        pub max_offset: Option<i64>,
        /// Keeps records stamped at or after this time.
        #[serde(default, deserialize_with = "crate::page::time_in_query")]
        #[cfg_attr(feature = "openapi", param(value_type = Option<String>, format = DateTime))]
        pub since: Option<Time>,
        /// Keeps records stamped before this time, wherever they are in the log.
        #[serde(default, deserialize_with = "crate::page::time_in_query")]
        #[cfg_attr(feature = "openapi", param(value_type = Option<String>, format = DateTime))]
        pub until: Option<Time>,
        /// With `key`: gives only its newest record on each partition, which may be a tombstone.
        pub current: Option<bool>,
        /// How long a search may take before it answers with a cursor: 10 for a page, and 300 for a stream.
        #[cfg_attr(feature = "openapi", param(minimum = 1, maximum = 600))]
        pub max_seconds: Option<i64>,
    }

    pub struct TimelineQuery {
        /// Names or patterns with commas between them, in which `*` stands for any text. Kafka's own topics match only
        /// a pattern that starts with `__`.
        #[cfg_attr(feature = "openapi", param(example = "orders*,payments"))]
        pub topics: String,
        /// Keeps records stamped at or after this time.
        #[serde(default, deserialize_with = "crate::page::time_in_query")]
        #[cfg_attr(feature = "openapi", param(value_type = Option<String>, format = DateTime))]
        pub since: Option<Time>,
        /// Keeps records stamped before this time, wherever they are in the log.
        #[serde(default, deserialize_with = "crate::page::time_in_query")]
        #[cfg_attr(feature = "openapi", param(value_type = Option<String>, format = DateTime))]
        pub until: Option<Time>,
        /// Up to 12 paths, with commas between, to give under each record's `fields`.
        pub fields: Option<String>,
        /// Records on a page: 50 by default, and cut to 500.
        #[cfg_attr(feature = "openapi", param(minimum = 1, example = 50))]
        pub limit: Option<i64>,
        /// The previous page's `next_cursor`, with the same topics and criteria.
        pub cursor: Option<String>,
    }

    pub struct TimeLimit {
        /// How long it may take before it answers with what it has.
        #[cfg_attr(feature = "openapi", param(minimum = 1, maximum = 600))]
        pub max_seconds: Option<i64>,
    }

    pub struct TailQuery {
        /// All partitions when left out.
        #[cfg_attr(feature = "openapi", param(minimum = 0))]
        pub partition: Option<i32>,
    }

    pub struct FormatQuery {
        /// `jsonl` by default.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub format: Option<ExportFormat>,
    }

    pub struct Wholeness {
        /// True gives keys, values and headers up to 16 MiB each, and not cut as in a list.
        pub whole: Option<bool>,
    }
}

shapes! {
    /// How far a search has come.
    pub struct ScanProgress {
        pub records: i64,
        /// As fetched, and so before decompression. Under masks it is rounded down to whole MiB.
        pub bytes: i64,
        pub offsets_done: i64,
        /// Those that were left when this request began.
        pub offsets_total: i64,
        pub matches: i64,
        /// Records on which the filter could not be evaluated. None of them matches.
        pub unevaluable: Figure,
        /// True once a record that may match has been missed or could not be judged, so that going on with the cursor
        /// does not give it either. The notices say why.
        pub incomplete: bool,
        pub elapsed_ms: i64,
        /// At the rate so far.
        pub remaining_ms: Option<i64>,
    }

    /// One page of records, under 1 MiB. It may be empty and still have a next.
    pub struct RecordPage {
        pub items: Vec<Record>,
        /// Pass it as `cursor`, with the same criteria, for the next page. Only null ends the list.
        pub next_cursor: Option<String>,
        /// Always null.
        pub total: Option<i64>,
        /// Always null.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub sampled_at: Option<Time>,
        pub notices: Vec<Notice>,
        /// Set for a search.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub scan: Option<ScanProgress>,
        /// Set for a search of several topics.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub topics: Option<SearchedTopics>,
    }

    /// How much of each topic a search has covered. Topics that are hidden from the caller play no part in it.
    pub struct SearchedTopics {
        /// How many topics match the patterns.
        pub matching: i64,
        /// How many of those have been searched whole.
        pub whole: i64,
        /// The others, up to 500. Those that the cursor does not mend come first.
        pub unfinished: Vec<UnfinishedTopic>,
    }

    /// A topic that has not been searched, or only partly.
    pub struct UnfinishedTopic {
        pub topic: String,
        /// False if none of it has been searched.
        pub partly: bool,
        /// Why records of it are missed for good. Null if the cursor goes on with it.
        pub reason: Option<String>,
    }

    /// One line of a stream.
    pub struct StreamEvent {
        #[serde(rename = "type")]
        #[cfg_attr(feature = "openapi", schema(value_type = StreamEventType))]
        pub kind: Open<StreamEventType>,
        pub records: Vec<Record>,
        pub scan: Option<ScanProgress>,
        pub notices: Vec<Notice>,
        /// With `end`: set if there is more to search.
        pub next_cursor: Option<String>,
        pub error: Option<Problem>,
        /// Set for a search of several topics.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub topics: Option<SearchedTopics>,
        /// With `progress`, in a search of several topics: the earliest matches so far, if they have changed. Each
        /// such list replaces the one before, and `records` replace the last.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub provisional: Option<Vec<Record>>,
    }
}

impl StreamEvent {
    pub fn new(kind: StreamEventType) -> Self {
        Self {
            kind: kind.into(),
            records: Vec::new(),
            scan: None,
            notices: Vec::new(),
            next_cursor: None,
            error: None,
            topics: None,
            provisional: None,
        }
    }
}
