//! Kafka Connect: its clusters, their connectors, and changes to those.

mod changes;
mod clusters;
mod configuration;

use std::collections::BTreeMap;

pub use self::changes::*;
pub use self::clusters::*;
pub use self::configuration::*;
use crate::status::GroupStatus;
use crate::{Figure, Notice, Open};

words! {
    /// A source writes to Kafka, and a sink reads from it.
    ConnectorType {
        Source = "source",
        Sink = "sink",
        Unknown = "unknown",
    }
}

words! {
    /// The state of a connector or a task, as Connect reports it. It is `unknown` while Connect does not answer.
    ConnectorState {
        Running = "running",
        Paused = "paused",
        Stopped = "stopped",
        Restarting = "restarting",
        Unassigned = "unassigned",
        Failed = "failed",
        Unknown = "unknown",
    }
}

words! {
    /// How a connector and its tasks are doing together, from best to worst. Connect calls a connector running
    /// even if all of its tasks have failed. Here, `running` means that it has tasks and that all of them run.
    /// `starting` means that it or one of its tasks is unassigned, is restarting or has not resumed yet.
    ConnectorStatus {
        Running = "running",
        Paused = "paused",
        Stopped = "stopped",
        Starting = "starting",
        NoTasks = "no_tasks",
        Unknown = "unknown",
        TasksFailed = "tasks_failed",
        Failed = "failed",
    }
}

impl ConnectorStatus {
    pub fn has_failed(self) -> bool {
        matches!(self, Self::TasksFailed | Self::Failed)
    }
}

shapes! {
    /// A connector, as lists show it.
    pub struct Connector {
        /// The name of its Connect cluster.
        #[cfg_attr(feature = "openapi", schema(examples("pipelines")))]
        pub connect: String,
        #[cfg_attr(feature = "openapi", schema(examples("orders-to-warehouse")))]
        pub name: String,
        #[serde(rename = "type")]
        #[cfg_attr(feature = "openapi", schema(value_type = ConnectorType))]
        pub kind: Open<ConnectorType>,
        /// Its `connector.class`.
        pub class: String,
        /// The state of the connector itself. Go by `status`, which also covers its tasks.
        #[cfg_attr(feature = "openapi", schema(value_type = ConnectorState))]
        pub state: Open<ConnectorState>,
        #[cfg_attr(feature = "openapi", schema(value_type = ConnectorStatus))]
        pub status: Open<ConnectorStatus>,
        /// Null while its Connect cluster does not answer.
        pub task_count: Option<i32>,
        /// Null while its Connect cluster does not answer.
        pub failed_tasks: Option<i32>,
        /// The root cause of its failure, or else of its first failed task's.
        pub cause: Option<String>,
        /// The topics that it reads or writes, as far as its configuration tells and the caller may see them.
        /// A list gives the first 20.
        pub topics: Vec<String>,
        /// How many such topics there are.
        pub topic_count: i32,
        /// Where a sink puts the records that it can't process.
        pub dead_letter_topic: Option<String>,
        /// A sink's consumer group, if the caller may see it.
        pub group: Option<String>,
        /// The lag of a sink's group. Null for a source.
        pub lag: Option<Figure>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<GroupStatus>))]
        pub group_status: Option<Open<GroupStatus>>,
    }

    /// A connector, as its Connect cluster reports it now.
    pub struct ConnectorDetail {
        #[serde(flatten)]
        pub summary: Connector,
        /// The worker that runs the connector itself.
        pub worker: Option<String>,
        /// The stack trace, if the connector itself has failed.
        pub trace: Option<String>,
        /// Failed tasks come first.
        pub tasks: Vec<ConnectorTask>,
        /// Each secret is replaced by `•••`. A value that is sent back as it is here keeps its secret.
        pub config: BTreeMap<String, String>,
        /// Identifies this configuration, for a change's `version`.
        pub version: String,
        /// Only for a MirrorSourceConnector.
        pub mirror: Option<Mirror>,
        pub notices: Vec<Notice>,
    }

    /// One of a connector's tasks.
    pub struct ConnectorTask {
        pub id: i32,
        #[cfg_attr(feature = "openapi", schema(value_type = ConnectorState))]
        pub state: Open<ConnectorState>,
        pub worker: Option<String>,
        /// For a failed task, the innermost exception of its trace.
        #[cfg_attr(feature = "openapi", schema(examples("JsonParseException: Unrecognized token 'not'")))]
        pub cause: Option<String>,
        pub trace: Option<String>,
    }

    /// How far a MirrorMaker 2 copy is behind its source.
    pub struct Mirror {
        /// The source's name in Weir. Null if Weir does not know that cluster, or the caller may not see it.
        pub source_cluster: Option<String>,
        /// The offsets that have not been copied yet.
        pub lag: Figure,
        /// The 100 topics that are furthest behind, worst first.
        pub topics: Vec<MirroredTopic>,
    }

    /// A topic of the source cluster that is copied.
    pub struct MirroredTopic {
        pub topic: String,
        pub lag: Figure,
    }

    /// How far a connector has got in one partition. What a source calls a partition is up to its plugin.
    pub struct ConnectorOffset {
        /// JSON, as text.
        #[cfg_attr(feature = "openapi", schema(examples("{\"filename\":\"orders.txt\"}")))]
        pub partition: String,
        /// JSON, as text.
        #[cfg_attr(feature = "openapi", schema(examples("{\"position\":14}")))]
        pub offset: String,
        /// For a sink, the same in Kafka's terms.
        pub kafka: Option<crate::changes::groups::TopicOffset>,
    }
}

queries! {
    pub struct ConnectorFilter {
        /// Keeps the connectors of this Connect cluster.
        pub connect: Option<String>,
        /// Keeps those of this type.
        #[serde(rename = "type")]
        #[cfg_attr(feature = "openapi", param(inline))]
        pub kind: Option<ConnectorType>,
        /// Keeps those with this status. `failed` also keeps `tasks_failed`.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub status: Option<ConnectorStatus>,
        /// Keeps those that read or write this topic, or have it as their dead-letter topic.
        pub topic: Option<String>,
        /// Keeps the sinks that have this consumer group.
        pub group: Option<String>,
    }

    pub struct ConnectorGate {
        /// The state that the connector and all of its tasks must have. `running` by default.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub state: Option<TargetState>,
        /// With `running`, the least number of tasks. 1 by default.
        #[cfg_attr(feature = "openapi", param(minimum = 0))]
        pub min_tasks: Option<i32>,
    }
}

page_schema!(ConnectorPage, Connector);
page_schema!(ConnectorOffsetPage, ConnectorOffset);
