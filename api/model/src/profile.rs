//! What a sample of a topic's latest records looks like.

use crate::decoding::{RecordFormat, SchemaType};
use crate::fields::FieldPath;
use crate::records::RecordPart;
use crate::{Notice, Open, Time};

words! {
    /// The type of a value, as it is decoded. `bytes` are neither text nor in a known format.
    FieldType {
        Text = "text",
        Integer = "integer",
        Decimal = "decimal",
        Boolean = "boolean",
        Null = "null",
        Object = "object",
        List = "list",
        Bytes = "bytes",
    }
}

shapes! {
    /// Every figure in it is of the sample, and not of the whole.
    pub struct RecordProfile {
        /// How many records the sample has.
        pub sampled: i64,
        /// How they were chosen, as a sentence.
        pub sample: String,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub earliest: Option<Time>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub latest: Option<Time>,
        /// Records whose value is null.
        pub tombstones: i64,
        /// Records whose key is null.
        pub without_key: i64,
        /// Null if no record has a key.
        pub key_sizes: Option<SizeSpread>,
        /// Null if no record has a value.
        pub value_sizes: Option<SizeSpread>,
        /// The values' and then the keys', commonest first.
        pub formats: Vec<FormatInUse>,
        /// Up to 300: the value's, the key's, and then the headers.
        pub fields: Vec<ProfiledField>,
        pub partitions: Vec<ProfiledPartition>,
        pub notices: Vec<Notice>,
    }

    /// Bytes before compression. Of a masked part, they are those of what the caller sees.
    pub struct SizeSpread {
        pub min: i64,
        pub median: i64,
        pub p99: i64,
        pub max: i64,
        pub mean: i64,
    }

    /// The keys or values that are written in one way.
    pub struct FormatInUse {
        #[cfg_attr(feature = "openapi", schema(value_type = RecordPart))]
        pub part: Open<RecordPart>,
        #[cfg_attr(feature = "openapi", schema(value_type = RecordFormat))]
        pub format: Open<RecordFormat>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<SchemaType>))]
        pub schema_type: Option<Open<SchemaType>>,
        /// The schema's id, GUID or global id, in words.
        #[cfg_attr(feature = "openapi", schema(examples("schema 17")))]
        pub schema: Option<String>,
        /// Null unless the registry says where the id is registered, and the caller may read that subject.
        pub subject: Option<String>,
        pub version: Option<i32>,
        pub records: i64,
        /// How many of those can't be decoded.
        pub undecodable: i64,
    }

    /// A field, a header, or a key or value that has no fields.
    pub struct ProfiledField {
        #[serde(flatten)]
        pub field: FieldPath,
        /// Commonest first. `list` comes before all, and the types of its items follow. Empty if it is masked.
        #[cfg_attr(feature = "openapi", schema(value_type = Vec<FieldType>))]
        pub types: Vec<Open<FieldType>>,
        /// How many records have it, even as null.
        pub present: i64,
        pub masked: bool,
        /// How many different values of up to 200 bytes it has.
        pub distinct: i64,
        /// The five commonest of those.
        pub commonest: Vec<CommonValue>,
    }

    /// A value, and how many records of the sample have it.
    pub struct CommonValue {
        #[cfg_attr(feature = "openapi", schema(examples("\"paid\"")))]
        pub json: String,
        pub count: i64,
    }

    /// One partition's part of the sample.
    pub struct ProfiledPartition {
        pub partition: i32,
        /// From its start to its end, and not only in the sample. Null for a source.
        pub offsets: Option<i64>,
        pub sampled: i64,
        /// Its three commonest keys, if each is on at least two records and a hundredth of its sample. Empty if the
        /// key is masked.
        pub hot_keys: Vec<CommonValue>,
    }
}
