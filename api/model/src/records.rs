//! Records, and where to start reading them.

use std::collections::BTreeMap;

use crate::decoding::{Decoded, PossibleReading};
use crate::{Notice, Open, Time};

words! {
    /// How `data` holds the bytes. `utf8` whenever they are valid UTF-8.
    Encoding {
        Utf8 = "utf8",
        Base64 = "base64",
    }
}

words! {
    /// Where a browse begins. `latest` reads newest first; the others read oldest first.
    BrowseFrom {
        Earliest = "earliest",
        Latest = "latest",
        Offset = "offset",
        Time = "time",
    }
}

words! {
    /// The part of a record to download.
    RecordPart {
        Key = "key",
        Value = "value",
    }
}

words! {
    /// Why a consumer of committed records does not get this one. `held` is behind another's open transaction,
    /// and may itself turn out to be aborted.
    Visibility {
        Aborted = "aborted",
        Open = "open",
        Held = "held",
    }
}

words! {
    /// How a record differs from its neighbours, from the likeliest cause of a stall to the least.
    Oddity {
        Undecodable = "undecodable",
        Format = "other_format",
        Schema = "other_schema",
        Shape = "other_shape",
        Size = "far_larger",
    }
}

words! {
    /// The library whose headers a dead letter has.
    DeadLetterWriter {
        Connect = "kafka_connect",
        Spring = "spring_kafka",
        Streams = "kafka_streams",
    }
}

shapes! {
    /// The records after an offset that differ from their neighbours. It is a suspicion: only a consumer's own log
    /// can say what it failed on.
    pub struct Suspects {
        /// The likeliest first, and up to 20. Of those that differ in the same way, the first three.
        pub items: Vec<Suspect>,
        /// How many records were looked at, from the offset on.
        pub examined: i64,
        pub notices: Vec<Notice>,
    }

    /// A record that differs from its neighbours.
    pub struct Suspect {
        #[cfg_attr(feature = "openapi", schema(examples(4714)))]
        pub offset: i64,
        #[cfg_attr(feature = "openapi", schema(value_type = Oddity))]
        pub oddity: Open<Oddity>,
        #[cfg_attr(feature = "openapi", schema(examples("Its value is plain text, where its neighbours have an object.")))]
        pub reason: String,
    }

    /// A record. It is committed unless it has a `visibility`.
    pub struct Record {
        /// From a search of several topics: the one that it is in.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub topic: Option<String>,
        /// From a search of several topics: its timestamp minus that of the record before it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub since_previous_ms: Option<i64>,
        pub partition: i32,
        #[cfg_attr(feature = "openapi", schema(examples(4711)))]
        pub offset: i64,
        /// Null if it has none, or one outside the years 1 to 9999.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub timestamp: Option<Time>,
        pub key: Option<Payload>,
        /// Null for a tombstone.
        pub value: Option<Payload>,
        /// In the order written, repeats included.
        pub headers: Vec<Header>,
        /// More than are in `headers` when some are left out.
        pub header_count: i64,
        /// The JSON text at each path that was asked for, where the record has it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub fields: Option<BTreeMap<String, String>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "openapi", schema(value_type = Option<Visibility>))]
        pub visibility: Option<Open<Visibility>>,
        /// From a source: which of the topics that have had this name it is from, counted from 1.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub generation: Option<i32>,
        /// From a source: when it landed.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub landed_at: Option<Time>,
        /// Set if its headers say that it is a dead letter.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub dead_letter: Option<Box<DeadLetter>>,
    }

    /// Where a dead letter came from, and why. Its headers say so, and anyone may have written those.
    pub struct DeadLetter {
        #[cfg_attr(feature = "openapi", schema(value_type = DeadLetterWriter))]
        pub writer: Open<DeadLetterWriter>,
        pub topic: String,
        pub partition: Option<i32>,
        pub offset: Option<i64>,
        /// The connector or the group that failed on it.
        pub consumer: Option<String>,
        /// The first line of the innermost exception.
        pub cause: Option<String>,
    }

    /// A key's, value's or header's bytes.
    pub struct Payload {
        #[cfg_attr(feature = "openapi", schema(value_type = Encoding))]
        pub encoding: Open<Encoding>,
        /// The bytes as they are in Kafka, never parsed and printed again.
        #[cfg_attr(feature = "openapi", schema(examples("{\"order_id\":4711}")))]
        pub data: Option<String>,
        /// Of the whole, in bytes.
        pub size: i64,
        /// Whether `data` is only the beginning.
        pub truncated: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub decoded: Option<Decoded>,
        /// Set where nothing says what the bytes are, and they are as long as a number or a UUID.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub possible_readings: Option<Vec<PossibleReading>>,
        /// True if `data` is withheld. `decoded` then has what may be seen, and `size` is that of it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub masked: Option<bool>,
    }

    /// A record's header.
    pub struct Header {
        /// Bytes that are not UTF-8 appear as U+FFFD. A key that is cut short ends in `…`.
        #[cfg_attr(feature = "openapi", schema(examples("trace-id")))]
        pub key: String,
        pub value: Option<Payload>,
    }
}

queries! {
    pub struct BrowseQuery {
        /// All partitions when left out.
        #[cfg_attr(feature = "openapi", param(minimum = 0))]
        pub partition: Option<i32>,
        /// By default `offset` or `time` if that is given, else `earliest`.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub from: Option<BrowseFrom>,
        /// With `from=offset`: the first offset to read.
        #[cfg_attr(feature = "openapi", param(minimum = 0))]
        pub offset: Option<i64>,
        /// With `from=time`: reading starts at the first record stamped at or after it.
        #[serde(default, deserialize_with = "crate::page::time_in_query")]
        #[cfg_attr(feature = "openapi", param(value_type = Option<String>, format = DateTime))]
        pub time: Option<Time>,
        /// Records on a page: 50 by default, and cut to 500.
        #[cfg_attr(feature = "openapi", param(minimum = 1, example = 50))]
        pub limit: Option<i64>,
        /// The previous page's `next_cursor`. It holds the partitions, the direction and the end offsets.
        pub cursor: Option<String>,
        /// Always refused: Kafka has no broker-side selector.
        pub selector: Option<String>,
    }
}
