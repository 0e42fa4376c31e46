//! What a cluster is set up with, for comparing it with a file.

use std::collections::BTreeMap;

use crate::Notice;
#[cfg(feature = "openapi")]
use crate::acls::Acl;
use crate::acls::OpenAcl;
use crate::principals::Quota;

shapes! {
    /// Read from the brokers for this request, and whole or not at all.
    pub struct State {
        /// In order of name, without Kafka's own.
        pub topics: Vec<TopicState>,
        /// Null if the cluster has no authorizer or does not offer them, or the caller may not see them.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<Vec<Acl>>))]
        pub acls: Option<Vec<OpenAcl>>,
        /// Null if the cluster does not offer them, or the caller or Weir may not see them.
        pub quotas: Option<Vec<Quota>>,
        /// The settings that a topic can have here. Empty if there is no topic to ask.
        pub setting_names: Vec<String>,
        pub notices: Vec<Notice>,
    }

    /// A topic's shape and overrides.
    pub struct TopicState {
        pub name: String,
        pub partitions: i32,
        pub replicas: i32,
        /// Without the throttles of a reassignment, and without what is sensitive.
        pub settings: BTreeMap<String, String>,
    }
}

queries! {
    pub struct StateQuery {
        /// Keeps the topics that match one of these patterns, with commas between them.
        #[cfg_attr(feature = "openapi", param(example = "orders*"))]
        pub topics: Option<String>,
    }
}
