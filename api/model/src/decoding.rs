//! How bytes are read as data, which of it is masked, and the schemas that are uploaded for that.

use crate::Open;

words! {
    /// `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
    /// bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
    /// header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
    /// Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
    RecordFormat {
        Auto = "auto",
        Text = "text",
        Base64 = "base64",
        Json = "json",
        Integer = "integer",
        Uuid = "uuid",
        Registry = "registry",
        Uploaded = "uploaded",
        Float = "float",
        Double = "double",
        MessagePack = "msgpack",
        Windowed = "windowed",
        SessionWindowed = "session_windowed",
        ConsumerOffsets = "consumer_offsets",
    }
}

words! {
    /// The language of a schema.
    SchemaType {
        Avro = "avro",
        Protobuf = "protobuf",
        JsonSchema = "json_schema",
    }
}

/// What stands in for a masked value.
pub const MASK: &str = "•••";

queries! {
    pub struct Presentation {
        /// By default as an administrator has set for the topic, else `auto`.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub key_format: Option<RecordFormat>,
        /// Likewise.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub value_format: Option<RecordFormat>,
        /// The name of an uploaded schema, for the format `uploaded`.
        pub key_schema: Option<String>,
        /// Likewise.
        pub value_schema: Option<String>,
        /// Up to 12 paths, with commas between, to give under each record's `fields`.
        #[cfg_attr(feature = "openapi", param(example = "value.status,value.total"))]
        pub fields: Option<String>,
        /// True also gives the records of aborted and open transactions, each with its `visibility`.
        pub uncommitted: Option<bool>,
    }
}

shapes! {
    /// What bytes mean. It is left out where they are plain text or JSON, which `data` already shows.
    pub struct Decoded {
        #[cfg_attr(feature = "openapi", schema(value_type = RecordFormat))]
        pub format: Open<RecordFormat>,
        /// With every digit kept. Null if there is an `error`.
        #[cfg_attr(feature = "openapi", schema(examples("{\"order_id\":4711}")))]
        pub json: Option<String>,
        /// Whether `json` is only the beginning.
        pub truncated: bool,
        pub schema_id: Option<i32>,
        /// In place of `schema_id`, where the record names its schema so.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub schema_guid: Option<String>,
        /// Likewise, as Apicurio's serializers do.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub schema_global_id: Option<i64>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<SchemaType>))]
        pub schema_type: Option<Open<SchemaType>>,
        /// Why the bytes could not be decoded.
        pub error: Option<String>,
    }

    /// What bytes would mean in a format for which there is no evidence.
    pub struct PossibleReading {
        #[cfg_attr(feature = "openapi", schema(value_type = RecordFormat))]
        pub format: Open<RecordFormat>,
        #[cfg_attr(feature = "openapi", schema(examples("21.5")))]
        pub json: String,
    }

    /// What a mask would do to recent records.
    pub struct MaskTrial {
        /// The topic of `record`.
        pub topic: Option<String>,
        /// A recent record, as someone without `record:unmask` would see it.
        pub record: Option<crate::records::Record>,
        /// `matches_nothing` names what the mask would not hide.
        pub notices: Vec<crate::Notice>,
    }
}

requests! {
    /// How a cluster's records are read.
    #[derive(Default)]
    pub struct RecordSettings {
        /// The first that matches a topic is its default.
        #[serde(default)]
        pub formats: Vec<FormatRule>,
        /// All that match a topic hold for it.
        #[serde(default)]
        pub masks: Vec<MaskRule>,
        #[serde(default)]
        pub schemas: Vec<UploadedSchema>,
        /// For all searches, tails and exports of one instance together. Null for no limit.
        #[cfg_attr(feature = "openapi", schema(minimum = 65536))]
        pub max_bytes_per_second: Option<i64>,
    }

    /// The default formats of some topics.
    pub struct FormatRule {
        /// A pattern, in which `*` stands for any text.
        #[cfg_attr(feature = "openapi", schema(examples("payments.*")))]
        pub topics: String,
        pub key_format: Option<RecordFormat>,
        pub value_format: Option<RecordFormat>,
        pub key_schema: Option<String>,
        pub value_schema: Option<String>,
    }

    /// What only `record:unmask` shows of some topics.
    pub struct MaskRule {
        /// A pattern, in which `*` stands for any text.
        #[cfg_attr(feature = "openapi", schema(examples("payments.*")))]
        pub topics: String,
        /// Paths from `key`, `value` or `headers`. `*` stands for any field, and lists are looked into.
        #[cfg_attr(feature = "openapi", schema(examples(json!(["value.card.number", "headers.authorization"]))))]
        pub fields: Vec<String>,
    }

    /// An .avsc or a .proto. A .proto can import another by its name here.
    pub struct UploadedSchema {
        #[cfg_attr(feature = "openapi", schema(examples("order.proto")))]
        pub name: String,
        pub text: String,
        /// For a .proto: the message's full name. The file's first by default.
        pub message: Option<String>,
    }
}
