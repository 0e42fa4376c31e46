//! Subjects and their schemas, and the differences between two schemas.

mod changes;
mod files;

pub use self::changes::*;
use crate::decoding::SchemaType;
use crate::{Notice, Open};

words! {
    /// What a subject requires of a new version. `backward` means that it can read records of the version before, and
    /// `forward` that the version before can read its records. `full` is both. A transitive level holds against
    /// every earlier version.
    CompatibilityLevel {
        None = "none",
        Backward = "backward",
        BackwardTransitive = "backward_transitive",
        Forward = "forward",
        ForwardTransitive = "forward_transitive",
        Full = "full",
        FullTransitive = "full_transitive",
    }
}

words! {
    /// What has happened to a field, or to another part of a schema.
    DifferenceKind {
        Added = "added",
        Removed = "removed",
        Changed = "changed",
    }
}

shapes! {
    /// A subject of the schema registry, or an uploaded schema.
    pub struct Subject {
        #[cfg_attr(feature = "openapi", schema(examples("orders-value")))]
        pub name: String,
        pub uploaded: bool,
        /// The type of its latest version. Null if that could not be read.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<SchemaType>))]
        pub schema_type: Option<Open<SchemaType>>,
        /// Without those that are deleted. Null if they could not be read.
        pub version_count: Option<i32>,
        pub latest_version: Option<i32>,
        /// Null for an uploaded schema, and if it could not be read.
        pub compatibility: Option<Compatibility>,
        /// The existing topic that it is named after.
        pub topic: Option<String>,
    }

    /// The level that holds for a subject.
    pub struct Compatibility {
        #[cfg_attr(feature = "openapi", schema(value_type = CompatibilityLevel))]
        pub level: Open<CompatibilityLevel>,
        /// True if it is the registry's global level, and false if it is the subject's own.
        pub inherited: bool,
    }

    /// One version of a subject.
    pub struct SchemaVersion {
        #[cfg_attr(feature = "openapi", schema(examples("orders-value")))]
        pub subject: String,
        pub version: i32,
        /// Every version of the subject that is not deleted.
        pub versions: Vec<i32>,
        /// The versions that are deleted softly. Records that use them can still be read.
        pub deleted_versions: Vec<i32>,
        /// Null for an uploaded schema.
        pub id: Option<i32>,
        pub schema_type: SchemaType,
        pub text: String,
        pub references: Vec<SchemaReference>,
        /// Null for an uploaded schema, and if it could not be read.
        pub compatibility: Option<Compatibility>,
        /// The existing topic that the subject is named after.
        pub topic: Option<String>,
    }

    /// Another schema that this one uses.
    pub struct SchemaReference {
        pub name: String,
        pub subject: String,
        pub version: i32,
    }

    /// What differs between two versions of a subject.
    pub struct SchemaComparison {
        pub from: i32,
        pub to: i32,
        /// Those that break something come first.
        pub differences: Vec<SchemaDifference>,
        /// What could not be compared.
        pub notices: Vec<Notice>,
    }

    /// One difference between an older schema and a newer one.
    pub struct SchemaDifference {
        /// The field's names, with dots between them. It is empty for the schema as a whole.
        #[cfg_attr(feature = "openapi", schema(examples("address.country")))]
        pub path: String,
        #[cfg_attr(feature = "openapi", schema(value_type = DifferenceKind))]
        pub kind: Open<DifferenceKind>,
        /// What it was, such as its type. Null if it is new.
        pub before: Option<String>,
        /// What it is now. Null if it is gone.
        pub after: Option<String>,
        /// The newer schema can't read some records of the older.
        pub breaks_backward: bool,
        /// The older schema can't read some records of the newer.
        pub breaks_forward: bool,
        /// False if Weir can't tell whether it breaks anything. Both of the above are then false.
        pub judged: bool,
        #[cfg_attr(feature = "openapi", schema(examples("`country` is new and has no default, so old records can't be read.")))]
        pub message: String,
    }

    /// A subject's latest version and its own level, for comparing it with a file.
    pub struct SubjectState {
        pub name: String,
        #[serde(rename = "type")]
        pub kind: SchemaType,
        pub schema: String,
        pub references: Vec<SchemaReference>,
        /// Null if the subject has no level of its own.
        pub compatibility: Option<CompatibilityLevel>,
    }

    /// The settings of a schema registry as a whole.
    pub struct RegistryState {
        /// It holds for every subject that has no level of its own.
        #[cfg_attr(feature = "openapi", schema(value_type = CompatibilityLevel))]
        pub compatibility: Open<CompatibilityLevel>,
    }
}

queries! {
    pub struct SubjectFilter {
        /// True lists the subjects that are deleted softly, in place of the others.
        pub deleted: Option<bool>,
        /// Keeps the subjects that are named after this topic.
        pub topic: Option<String>,
        /// True waits a few seconds for each subject's type, versions and level, and false leaves them out. By
        /// default, those that Weir has not read of a large registry are null, and a notice says so.
        pub details: Option<bool>,
    }

    pub struct VersionQuery {
        /// The latest by default. It may be one that is deleted softly.
        #[cfg_attr(feature = "openapi", param(minimum = 1))]
        pub version: Option<i32>,
        /// True reads the uploaded schema of that name.
        pub uploaded: Option<bool>,
    }

    pub struct ComparisonQuery {
        /// By default, the version before `to`.
        #[cfg_attr(feature = "openapi", param(minimum = 1))]
        pub from: Option<i32>,
        /// The latest by default.
        #[cfg_attr(feature = "openapi", param(minimum = 1))]
        pub to: Option<i32>,
    }

    pub struct SubjectStateQuery {
        /// Keeps the subjects that match one of these patterns, with commas between them.
        #[cfg_attr(feature = "openapi", param(example = "orders*"))]
        pub subjects: Option<String>,
    }
}

page_schema!(SubjectPage, Subject);
page_schema!(SubjectStatePage, SubjectState);
