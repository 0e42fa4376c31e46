//! The Connect clusters of a Kafka cluster, and how Weir reaches them.

use crate::connections::ConnectSettings;
use crate::{Figure, Notice, Time};

shapes! {
    /// A Kafka Connect cluster.
    pub struct ConnectCluster {
        #[cfg_attr(feature = "openapi", schema(examples("pipelines")))]
        pub name: String,
        /// Null until the first poll has ended.
        pub reachable: Option<bool>,
        /// Why the last poll failed.
        pub error: Option<String>,
        /// The version of Kafka Connect that its worker runs.
        pub worker_version: Option<String>,
        /// The connectors that the caller may see.
        pub connector_count: Figure,
        /// Those of them that have failed, or have a failed task.
        pub failed_connector_count: Figure,
        /// When it last answered.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub sampled_at: Option<Time>,
        pub notices: Vec<Notice>,
    }

    /// How Weir reaches a Connect cluster, without its secrets.
    pub struct RegisteredConnect {
        #[cfg_attr(feature = "openapi", schema(examples("pipelines")))]
        pub name: String,
        pub connection: ConnectSettings,
        /// It comes from weir.yaml, and can be changed only there.
        pub from_configuration: bool,
        /// For `If-Match`.
        pub version: String,
        /// What is unsafe about it, and after saving it whether it answers.
        pub notices: Vec<Notice>,
    }
}

page_schema!(ConnectClusterPage, ConnectCluster);
