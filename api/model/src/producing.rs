//! Writing new records: a few at a time, from a file, or from a dump.

use crate::decoding::SchemaType;
use crate::records::{Encoding, RecordPart};
use crate::republishing::Timestamps;
use crate::{Notice, Open};

/// The most that one request may produce.
pub const MAX_PRODUCED_BYTES: usize = 24 << 20;

words! {
    /// What a file of records holds. In `jsonl` each line is a record as in an export, and in `lines` it is a value.
    /// `csv` has a row of column names, of which only `value` is needed.
    RecordFileFormat {
        JsonLines = "jsonl",
        Lines = "lines",
        Csv = "csv",
    }
}

queries! {
    pub struct RecordFileQuery {
        /// `jsonl` by default.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub format: Option<RecordFileFormat>,
        /// With `lines` and `csv`: each value is JSON, to be encoded by this subject of the registry.
        pub subject: Option<String>,
        /// Likewise, by this uploaded schema.
        pub schema: Option<String>,
        /// For Protobuf: the message's full name.
        pub message: Option<String>,
        /// For the audit, which holds no payload.
        pub reason: Option<String>,
    }

    pub struct TemplateQuery {
        /// `value` by default.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub part: Option<RecordPart>,
        /// A subject of the registry. Without this and `schema`, it is the topic's own schema.
        pub subject: Option<String>,
        /// The name of an uploaded schema.
        pub schema: Option<String>,
        /// For Protobuf: the message's full name.
        pub message: Option<String>,
    }

    pub struct PartQuery {
        /// How many of the file's records come before this part.
        #[cfg_attr(feature = "openapi", param(minimum = 0))]
        pub after: Option<i64>,
    }
}

requests! {
    /// Records to append. Those of one partition are written in this order, and none after one that failed.
    pub struct Production {
        pub records: Vec<RecordInput>,
        /// For the audit, which holds no payload.
        pub reason: Option<String>,
    }

    /// A record to write. A line of an export is one.
    #[derive(Default)]
    pub struct RecordInput {
        /// In an export of several topics: the one that it is from. It can be written only to that one.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub topic: Option<String>,
        /// By default the one that the topic's producers give the key, or without a key any.
        #[cfg_attr(feature = "openapi", schema(minimum = 0))]
        pub partition: Option<i32>,
        /// Kafka gives the offset. It marks the line of an export, whose timestamp is taken as it is.
        pub offset: Option<i64>,
        /// Milliseconds since 1970, or -1 for none. Now by default.
        pub timestamp_ms: Option<i64>,
        pub key: Option<PayloadInput>,
        /// Null for a tombstone.
        pub value: Option<PayloadInput>,
        pub headers: Option<Vec<HeaderInput>>,
        /// In an export: something in this record is masked, so it can't be written back.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub masked: Option<bool>,
        /// On the first and the last line of a dump. It is not written.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub dump: Option<DumpMark>,
    }

    /// By these marks a dump that has been cut is told from a whole one.
    #[derive(Default)]
    pub struct DumpMark {
        /// On the first line: the cluster that it is from.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub cluster: Option<String>,
        /// On the first line: how many partitions its topic had.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub partition_count: Option<i32>,
        /// On the last line: how many records were dumped.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub records: Option<i64>,
    }

    /// Bytes, or with a schema the JSON to encode by it.
    #[derive(Default)]
    pub struct PayloadInput {
        #[cfg_attr(feature = "openapi", schema(examples("{\"order_id\":4711}")))]
        pub data: String,
        /// `utf8` by default.
        pub encoding: Option<Encoding>,
        /// The registry's subject.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub subject: Option<String>,
        /// With `subject`. The latest by default.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub version: Option<i32>,
        /// The name of an uploaded schema.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub schema: Option<String>,
        /// For Protobuf: the message's full name. The schema's first by default.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub message: Option<String>,
    }

    /// A header to write.
    pub struct HeaderInput {
        #[cfg_attr(feature = "openapi", schema(examples("trace-id")))]
        pub key: String,
        /// `base64` for a key that is not UTF-8.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub key_encoding: Option<Encoding>,
        pub value: Option<PayloadInput>,
    }

    /// A file that is to be restored, as its reader has found it.
    pub struct RestorationRequest {
        /// Any digest of the file's content. A restore with the same one goes on where the last has stopped.
        #[cfg_attr(feature = "openapi", schema(min_length = 1, max_length = 200))]
        pub digest: String,
        #[cfg_attr(feature = "openapi", schema(minimum = 1))]
        pub records: i64,
        /// That of the topic that the file is from, if it is known.
        pub partition_count: Option<i32>,
        /// Up to 1,000 of its keys, by which Weir tells the partitioner that they follow.
        pub keys: Option<Vec<PlacedKey>>,
        pub oldest_timestamp_ms: Option<i64>,
        /// The most bytes that one record has in its key, value and headers.
        pub largest_record_bytes: Option<i64>,
        pub has_records_without_key: Option<bool>,
        /// `keep` by default.
        pub timestamps: Option<Timestamps>,
        /// True starts from the first record if the whole file has been restored before.
        pub repeat: Option<bool>,
        /// True only says what would happen.
        pub dry_run: Option<bool>,
        /// For the audit, which holds no payload.
        pub reason: Option<String>,
    }

    /// A key, with the partition that it was on.
    pub struct PlacedKey {
        pub partition: i32,
        pub base64: String,
    }
}

shapes! {
    /// What became of each record, in the order given.
    pub struct Produced {
        pub records: Vec<ProducedRecord>,
    }

    /// Where a record went.
    pub struct ProducedRecord {
        pub partition: i32,
        /// Null unless Kafka confirmed it.
        pub offset: Option<i64>,
        /// Why not, and whether it may have been written all the same.
        pub error: Option<String>,
    }

    /// How far the restore of a file has come.
    pub struct Restoration {
        pub id: String,
        /// The records that are in the topic. The next part starts after them.
        pub restored: i64,
        pub records: i64,
        pub notices: Vec<Notice>,
    }

    /// JSON that fits a schema, to start a new record from.
    #[derive(Default)]
    pub struct RecordTemplate {
        /// Null if the topic has no schema, and then so is all else.
        #[serde(rename = "type")]
        #[cfg_attr(feature = "openapi", schema(value_type = Option<SchemaType>))]
        pub kind: Option<Open<SchemaType>>,
        pub subject: Option<String>,
        pub schema: Option<String>,
        /// For Protobuf: the message that the template is for.
        pub message: Option<String>,
        /// For Protobuf: all messages of the schema.
        pub messages: Vec<String>,
        pub json: Option<String>,
    }
}
