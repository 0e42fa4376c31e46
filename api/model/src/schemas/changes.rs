//! Changes to a schema registry, and the checks that their previews show.

use super::{Compatibility, CompatibilityLevel, SchemaDifference, SchemaReference};
use crate::decoding::SchemaType;
use crate::{Notice, Open};

words! {
    /// Whether a schema meets its subject's level. `registered` means that the subject already has it, and `invalid`
    /// that it is no schema of its type.
    SchemaVerdict {
        Compatible = "compatible",
        Registered = "registered",
        Incompatible = "incompatible",
        Invalid = "invalid",
        Unknown = "unknown",
    }
}

requests! {
    /// A schema to register, or to check.
    #[cfg_attr(feature = "openapi", schema(examples(json!({"type": "avro", "schema": "{\"type\":\"string\"}"}))))]
    pub struct SchemaRegistration {
        #[serde(rename = "type")]
        pub kind: SchemaType,
        /// The text of the .avsc, the .proto or the JSON Schema.
        pub schema: String,
        pub references: Option<Vec<SchemaReference>>,
    }

    /// Give `level` or `inherit`.
    #[derive(Default)]
    #[cfg_attr(feature = "openapi", schema(examples(json!({"level": "full"}))))]
    pub struct CompatibilityChange {
        pub level: Option<CompatibilityLevel>,
        /// True removes a subject's own level, so that the registry's global one holds.
        pub inherit: Option<bool>,
    }

    /// Deletes one version, or the whole subject.
    #[derive(Default)]
    pub struct SchemaDeletion {
        /// Without it, every version is deleted.
        #[cfg_attr(feature = "openapi", schema(minimum = 1))]
        pub version: Option<i32>,
        /// True deletes it for good, after which no record that uses it can be read. By default it is deleted softly.
        pub permanent: Option<bool>,
    }
}

shapes! {
    /// How a schema fits a subject, and the records of the subject's topic.
    pub struct SchemaCheck {
        pub subject: String,
        #[cfg_attr(feature = "openapi", schema(value_type = SchemaType))]
        pub schema_type: Open<SchemaType>,
        #[cfg_attr(feature = "openapi", schema(value_type = SchemaVerdict))]
        pub verdict: Open<SchemaVerdict>,
        /// The verdict in one or more sentences, with who gave it.
        pub explanation: String,
        /// The registry's own reasons, if it gave any.
        pub registry_messages: Vec<String>,
        pub compatibility: Compatibility,
        /// The version that `differences` are from, or that already has this schema. Null for a new subject.
        pub compared_version: Option<i32>,
        /// Those that break something come first.
        pub differences: Vec<SchemaDifference>,
        /// Null if no records were tried. A notice then says why.
        pub trial: Option<SchemaTrial>,
        /// True if there may be records to try, and rights or a failure kept some or all of the sample from being tried.
        pub trial_hindered: bool,
        /// The existing topic that the subject is named after.
        pub topic: Option<String>,
        /// The groups that read that topic, and that the caller may see.
        pub groups: Vec<String>,
        pub notices: Vec<Notice>,
    }

    /// How much of a topic was looked at.
    pub struct RecordCoverage {
        pub topic: String,
        /// The records that were read.
        pub examined: i64,
        /// The offsets that the topic retains. Null if that could not be read.
        pub retained: Option<i64>,
        /// Whether every retained record was read.
        pub complete: bool,
        /// The same in a sentence.
        pub description: String,
    }

    /// What a new schema made of a sample of the topic's records.
    pub struct SchemaTrial {
        pub coverage: RecordCoverage,
        /// The records that it can read.
        pub readable: i64,
        /// The records that it can't read.
        pub unreadable: i64,
        /// The records that say nothing about it, such as tombstones and those without a known schema.
        pub not_judged: i64,
        /// The commonest reasons first. They never repeat a record's content.
        pub failures: Vec<TrialFailure>,
    }

    /// One reason why records can't be read, with the first such record.
    pub struct TrialFailure {
        pub reason: String,
        pub count: i64,
        pub partition: i32,
        pub offset: i64,
    }

    /// What a deletion takes away, and what still uses it.
    pub struct SchemaDeletionPreview {
        pub subject: String,
        pub permanent: bool,
        pub versions: Vec<VersionUsage>,
        /// One for each topic that was searched for such records. A notice says why if there is none.
        pub coverage: Vec<RecordCoverage>,
        /// The groups that read those topics, and that the caller may see.
        pub groups: Vec<String>,
    }

    /// A version, and the retained records that were found to use it.
    pub struct VersionUsage {
        pub version: i32,
        pub id: Option<i32>,
        /// Null if no records were looked at.
        pub record_count: Option<i64>,
        /// One such record.
        pub example: Option<crate::changes::groups::TopicOffset>,
    }

    /// A change to the level of a subject, or of the whole registry.
    pub struct CompatibilityPreview {
        /// Null for the registry's global level.
        pub subject: Option<String>,
        pub before: Compatibility,
        pub after: Compatibility,
        /// The groups that read the subject's topic, and that the caller may see.
        pub groups: Vec<String>,
    }
}
