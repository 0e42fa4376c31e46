//! Publishing records again: to another topic, to another cluster, or back to where they failed.

use std::collections::BTreeMap;

use crate::changes::topics::PartitionOffset;
use crate::records::Record;
use crate::search::{Criteria, Extent, SearchIn};
use crate::{Figure, Notice, Open, Time};

words! {
    /// Whether the copies keep the timestamps of the originals, or are stamped when they are written.
    Timestamps {
        Keep = "keep",
        New = "new",
    }
}

words! {
    /// What a job does at a record that can't be written: it stops there, or lists the record and goes on.
    OnError {
        Stop = "stop",
        Continue = "continue",
    }
}

words! {
    /// How a record's partition in the target is chosen. `same` keeps its number, `java` and `librdkafka` hash its key
    /// as those clients do, and `origin` takes the one that a dead letter came from.
    Partitioning {
        Same = "same",
        Java = "java",
        Librdkafka = "librdkafka",
        Origin = "origin",
    }
}

requests! {
    /// Records to publish again. They are either listed in `records`, or are all that match the criteria of a search.
    /// With neither, it is all of them.
    #[derive(Default)]
    #[cfg_attr(feature = "openapi", schema(examples(json!({"to": "orders", "filter": "value.status == \"failed\""}))))]
    pub struct Republication {
        /// The topic to write to. It must exist.
        #[cfg_attr(feature = "openapi", schema(nullable = false))]
        #[serde(skip_serializing_if = "Option::is_none")]
        pub to: Option<String>,
        /// In place of `to`: each record goes to the topic that this header of it names.
        pub to_header: Option<String>,
        /// The cluster to write to, if it is another. The change then belongs to that cluster.
        pub to_cluster: Option<String>,
        /// Up to 1,000.
        #[cfg_attr(feature = "openapi", schema(nullable = false))]
        #[serde(skip_serializing_if = "Option::is_none")]
        pub records: Option<Vec<PartitionOffset>>,
        /// Keeps records that have this very text in their key, value or headers.
        pub contains: Option<String>,
        /// With `contains`: looks only there.
        #[cfg_attr(feature = "openapi", schema(inline))]
        pub within: Option<SearchIn>,
        /// Keeps records with exactly this key.
        pub key: Option<String>,
        /// Keeps records for which this CEL expression is true.
        pub filter: Option<String>,
        /// Keeps dead letters that came from this topic.
        pub origin: Option<String>,
        /// Keeps dead letters with this root cause, as their counts give it.
        pub cause: Option<String>,
        #[cfg_attr(feature = "openapi", schema(minimum = 0))]
        pub partition: Option<i32>,
        #[cfg_attr(feature = "openapi", schema(minimum = 0))]
        pub min_offset: Option<i64>,
        #[cfg_attr(feature = "openapi", schema(minimum = 0))]
        pub max_offset: Option<i64>,
        /// Keeps records stamped at or after this time.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub since: Option<Time>,
        /// Keeps records stamped before this time.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub until: Option<Time>,
        /// JSON text for each path, such as `value.status` or `headers.attempt`. All else stays exactly as it is.
        pub set: Option<BTreeMap<String, String>>,
        /// The paths of fields and headers to take out.
        pub remove: Option<Vec<String>>,
        /// True takes out the headers that Kafka Connect, Spring Kafka and Kafka Streams put on dead letters.
        pub remove_error_headers: Option<bool>,
        /// `new` by default.
        pub timestamps: Option<Timestamps>,
        /// `stop` by default.
        pub on_error: Option<OnError>,
        /// The throttle. There is none by default.
        #[cfg_attr(feature = "openapi", schema(minimum = 1))]
        pub records_per_second: Option<i64>,
        /// True also publishes records that an earlier change has already published there.
        pub repeat: Option<bool>,
        /// Fields that are masked here and not in the target, whose exposure an administrator accepts.
        #[cfg_attr(feature = "openapi", schema(examples(json!(["value.card.number"]))))]
        pub expose: Option<Vec<String>>,
        /// How long the preview may count before it estimates the rest. 45 by default.
        #[cfg_attr(feature = "openapi", schema(minimum = 1, maximum = 600))]
        pub max_seconds: Option<i64>,
    }

    /// A record to skip, once it and all that are skipped with it have been copied.
    pub struct CopyingSkip {
        #[cfg_attr(feature = "openapi", schema(examples("orders")))]
        pub topic: String,
        #[cfg_attr(feature = "openapi", schema(minimum = 0))]
        pub partition: i32,
        #[cfg_attr(feature = "openapi", schema(minimum = 0, examples(4711)))]
        pub offset: i64,
        /// The topic for the copies. It must exist.
        #[cfg_attr(feature = "openapi", schema(examples("orders.skipped")))]
        pub copy_to: String,
        /// Fields that are masked here and not in that topic, whose exposure an administrator accepts.
        pub expose: Option<Vec<String>>,
    }
}

shapes! {
    /// Records that are published again.
    #[derive(Default)]
    pub struct RepublicationPreview {
        pub from: String,
        /// Set if the records come from another cluster than the change's own.
        pub from_cluster: Option<String>,
        /// Set if the records come from this source, and not from Kafka.
        pub source: Option<String>,
        /// With `to_header`, the first of the `targets`.
        pub to: String,
        pub to_header: Option<String>,
        pub bytes: i64,
        /// Empty unless the request lists them.
        pub records: Vec<RepublishedRecord>,
        /// The job writes to these, and to no others.
        pub targets: Vec<RepublicationTarget>,
        /// The offsets that it reads. Records that arrive later are not published.
        pub offsets: Vec<crate::counts::CoveredOffsets>,
        /// How many of the selected records an earlier change has published.
        pub left_out: i64,
        /// What is set or removed, in words and without the values.
        pub edits: Vec<String>,
        pub keeps_timestamps: bool,
    }

    /// A topic that records are published to.
    pub struct RepublicationTarget {
        pub topic: String,
        pub count: Figure,
        /// Of keys, values and headers, before compression.
        pub bytes: Figure,
        #[cfg_attr(feature = "openapi", schema(value_type = Partitioning))]
        pub partitioning: Open<Partitioning>,
        /// The groups that read it, as far as the caller may see them.
        pub groups: Vec<String>,
    }

    /// A record that the request lists.
    pub struct RepublishedRecord {
        pub partition: i32,
        pub offset: i64,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub timestamp: Option<Time>,
        pub bytes: i64,
        pub to_partition: i32,
    }

    /// What a republication selects and does, shown on a few of its records. They are read for this request.
    pub struct RepublicationSamples {
        /// Null if the topic has masks for the caller, since criteria can tell what is masked.
        pub request: Option<Republication>,
        pub items: Vec<RepublicationSample>,
    }

    /// A record as it is, and as it will be written.
    pub struct RepublicationSample {
        pub before: Record,
        pub to: String,
        /// It has the partition in the target, and the offset of the original. A new timestamp is null.
        pub after: Record,
    }

    /// A topic's dead letters, counted by where they came from and why.
    pub struct DeadLetters {
        /// Whether any of the topic's latest records is a dead letter. If none is, nothing is counted.
        pub recognised: bool,
        /// The largest first, and up to 500.
        pub items: Vec<DeadLetterGroup>,
        /// Records that are no dead letters, or are in none of the groups that are given.
        pub others: i64,
        /// False if the count ended early, or missed records. The notices say why.
        pub complete: bool,
        pub notices: Vec<Notice>,
    }

    /// The dead letters that have one origin and one root cause.
    pub struct DeadLetterGroup {
        #[cfg_attr(feature = "openapi", schema(examples("orders")))]
        pub origin: String,
        /// The innermost exception, with `…` for what differs from record to record.
        #[cfg_attr(feature = "openapi", schema(examples("NumberFormatException: For input string: …")))]
        pub cause: String,
        pub count: i64,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub first_at: Option<Time>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub last_at: Option<Time>,
        /// What the latest of them says.
        pub latest: crate::records::DeadLetter,
    }
}

queries! {
    pub struct DeadLetterQuery {
        /// False only says whether the topic has dead letters, and reads no more than its latest records.
        pub counts: Option<bool>,
        /// How long it may count before it answers with what it has. 20 by default.
        #[cfg_attr(feature = "openapi", param(minimum = 1, maximum = 600))]
        pub max_seconds: Option<i64>,
    }
}

impl Republication {
    pub fn criteria(&self) -> Criteria {
        let Self { contains, within, key, filter, origin, cause, .. } = self.clone();
        Criteria { contains, within, key, key_partition: None, filter, origin, cause }
    }

    pub fn extent(&self) -> Extent {
        let Self { min_offset, max_offset, since, until, max_seconds, .. } = *self;
        Extent { min_offset, max_offset, since, until, current: None, max_seconds }
    }
}
