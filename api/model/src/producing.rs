//! Writing records: new ones, and ones that are published again.

use crate::Time;
use crate::changes::topics::PartitionOffset;
use crate::records::Encoding;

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

    /// Records to publish again, with their keys, values and headers byte for byte.
    pub struct Republication {
        /// The topic to write to. It must exist.
        #[cfg_attr(feature = "openapi", schema(examples("orders.dead-letters")))]
        pub to: String,
        /// Up to 1,000.
        pub records: Vec<PartitionOffset>,
        /// True also publishes records that an earlier change has already published there.
        pub repeat: Option<bool>,
        /// Fields that are masked here and not in the target, whose exposure an administrator accepts.
        #[cfg_attr(feature = "openapi", schema(examples(json!(["value.card.number"]))))]
        pub expose: Option<Vec<String>>,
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

    /// Records that are published again.
    pub struct RepublicationPreview {
        pub from: String,
        /// Set if the records come from this source, and not from Kafka.
        pub source: Option<String>,
        pub to: String,
        pub bytes: i64,
        pub records: Vec<RepublishedRecord>,
    }

    /// One of them.
    pub struct RepublishedRecord {
        pub partition: i32,
        pub offset: i64,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub timestamp: Option<Time>,
        pub bytes: i64,
        pub to_partition: i32,
    }
}
