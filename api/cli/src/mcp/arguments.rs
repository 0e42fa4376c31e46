//! What each tool takes. The comments on the fields are what an assistant reads about them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

macro_rules! arguments {
    ($(pub struct $name:ident { $($fields:tt)* })*) => {$(
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            /// The cluster's name. It can be left out if there is only one.
            pub cluster: Option<String>,
            $($fields)*
        }
    )*};
}

arguments! {
    pub struct InCluster {}

    pub struct Listing {
        /// Keeps those whose name contains this.
        pub search: Option<String>,
        /// The next_cursor of the answer before, for the next page.
        pub cursor: Option<String>,
    }

    pub struct OfGroup {
        /// The consumer group's id.
        pub group: String,
    }

    pub struct OfTopic {
        /// The topic's name.
        pub topic: String,
    }

    pub struct RecordSearch {
        /// The topic's name.
        pub topic: String,
        /// Keeps records with this very text in their key, value or headers.
        pub contains: Option<String>,
        /// Keeps records with exactly this key.
        pub key: Option<String>,
        /// A CEL expression over key, value, headers, partition, offset and timestamp, such as
        /// `value.status == "failed" && value.total > 100`.
        pub filter: Option<String>,
        /// A time with its zone, such as 2026-01-31T10:00:00Z, or how long ago, such as 2h.
        pub since: Option<String>,
        /// Keeps records before this time, which is written in the same way.
        pub until: Option<String>,
        /// Reads only this partition.
        pub partition: Option<i32>,
        /// True reads from the start of the log.
        pub oldest_first: Option<bool>,
        /// How many records to give: 10 by default, and 25 at most.
        pub limit: Option<u8>,
        /// The next_cursor of the answer before. Give the same criteria with it.
        pub cursor: Option<String>,
    }

    pub struct OfRecord {
        /// The topic's name.
        pub topic: String,
        /// The record's partition.
        pub partition: i32,
        /// The record's offset.
        pub offset: i64,
    }

    pub struct OfSchema {
        /// The subject's whole name, such as orders-value.
        pub subject: Option<String>,
        /// The latest by default.
        pub version: Option<i32>,
        /// Without a subject: lists those whose name contains this.
        pub search: Option<String>,
        /// Without a subject: the next_cursor of the answer before.
        pub cursor: Option<String>,
    }

    pub struct ChangeListing {
        /// Keeps changes to this group.
        pub group: Option<String>,
        /// Keeps changes that concern this topic.
        pub topic: Option<String>,
        /// The next_cursor of the answer before, for older changes.
        pub cursor: Option<String>,
    }

    pub struct ResetOfGroup {
        /// The consumer group's id.
        pub group: String,
        /// `earliest`, `latest`, a time with its zone such as 2026-01-31T10:00:00Z, or how long ago, such as 2h.
        pub to: String,
        /// Only on this topic. By default, on every topic that the group reads.
        pub topic: Option<String>,
    }

    pub struct SkipOfGroup {
        /// The consumer group's id.
        pub group: String,
        /// The record's topic.
        pub topic: String,
        /// The record's partition.
        pub partition: i32,
        /// The record's offset. Whatever lies between the group's commit and it is skipped too.
        pub offset: i64,
    }

    pub struct SettingsOfTopic {
        /// The topic's name.
        pub topic: String,
        /// Kafka's names of settings, each with its new value as text.
        pub set: Option<BTreeMap<String, String>>,
        /// Settings to put back to their defaults.
        pub remove: Option<Vec<String>>,
    }
}
