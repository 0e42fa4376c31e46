//! Changes to connectors, and their previews.

use std::collections::BTreeMap;

use super::{ConnectorSettings, ConnectorState, ConnectorType};
use crate::changes::groups::Target;
use crate::{Figure, Open};

words! {
    /// The state that a connector is asked to be in. A paused connector keeps its tasks, and a stopped one has none.
    TargetState {
        Running = "running",
        Paused = "paused",
        Stopped = "stopped",
    }
}

impl From<TargetState> for ConnectorState {
    fn from(target: TargetState) -> Self {
        match target {
            TargetState::Running => Self::Running,
            TargetState::Paused => Self::Paused,
            TargetState::Stopped => Self::Stopped,
        }
    }
}

requests! {
    /// A new connector.
    #[cfg_attr(feature = "openapi", schema(examples(json!({"name": "orders-to-file", "config": {"connector.class": "FileStreamSink", "topics": "orders", "file": "/data/orders.txt"}}))))]
    pub struct ConnectorCreation {
        pub name: String,
        #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, String>))]
        pub config: ConnectorSettings,
        /// `running` by default. The others need Connect 3.7.
        pub state: Option<TargetState>,
    }

    /// Give either the whole `config`, or `set` and `remove`. A secret that is left as it is shown is kept, unless a
    /// setting changes that decides where it is sent.
    #[derive(Default)]
    #[cfg_attr(feature = "openapi", schema(examples(json!({"set": {"tasks.max": "2"}}))))]
    pub struct ConnectorConfigChange {
        #[cfg_attr(feature = "openapi", schema(value_type = Option<BTreeMap<String, String>>))]
        pub config: Option<ConnectorSettings>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<BTreeMap<String, String>>))]
        pub set: Option<ConnectorSettings>,
        pub remove: Option<Vec<String>>,
        /// The `version` of the configuration that was edited. If that has changed since, the request is refused.
        pub version: Option<String>,
    }

    /// Pauses, resumes or stops a connector.
    pub struct ConnectorStateChange {
        #[cfg_attr(feature = "openapi", schema(inline))]
        pub to: TargetState,
    }

    /// By default it restarts whatever has failed: the connector itself, and its tasks.
    #[derive(Default)]
    pub struct ConnectorRestart {
        /// True restarts the connector and all of its tasks, failed or not.
        pub all: Option<bool>,
    }

    /// Give one of the fields. The connector must be stopped.
    #[derive(Default)]
    #[cfg_attr(feature = "openapi", schema(examples(json!({"reset": true}))))]
    pub struct ConnectorOffsetChange {
        /// True removes all of its offsets, so that it starts as a new connector would.
        pub reset: Option<bool>,
        /// For a sink, moves every partition of its topics. The types `group` and `offsets` are not taken.
        pub to: Option<Target>,
        /// Changes these partitions, and leaves the others alone.
        pub offsets: Option<Vec<ConnectorOffsetInput>>,
    }

    /// A partition and its new offset, in the form in which the connector's offsets are listed.
    pub struct ConnectorOffsetInput {
        /// JSON, as text.
        #[cfg_attr(feature = "openapi", schema(examples("{\"filename\":\"orders.txt\"}")))]
        pub partition: String,
        /// JSON, as text. Null removes the partition's offset.
        #[cfg_attr(feature = "openapi", schema(examples("{\"position\":0}")))]
        pub offset: Option<String>,
    }
}

shapes! {
    /// What a change to a connector concerns. The change's steps are its difference, and its notices say what follows.
    pub struct ConnectorPreview {
        pub connect: String,
        pub connector: String,
        #[serde(rename = "type")]
        #[cfg_attr(feature = "openapi", schema(value_type = ConnectorType))]
        pub kind: Open<ConnectorType>,
        pub class: String,
        /// For a creation or an edit, the whole configuration afterwards. For a deletion, the one that is deleted. Each
        /// secret is replaced by `•••`.
        pub config: BTreeMap<String, String>,
        /// What is wrong with the configuration, by setting.
        pub errors: BTreeMap<String, Vec<String>>,
        /// For a change to a sink's offsets, its partitions.
        pub partitions: Vec<SinkOffsetMove>,
        /// For a change to a sink's offsets, the offsets that it will write again.
        pub repeated: Option<Figure>,
        /// For a change to a sink's offsets, the offsets that it will never write.
        pub skipped: Option<Figure>,
    }

    /// Where a sink goes on reading one partition.
    pub struct SinkOffsetMove {
        pub topic: String,
        pub partition: i32,
        /// Null if it has no offset now.
        pub before: Option<i64>,
        /// Null if its offset is removed.
        pub after: Option<i64>,
        /// The start of the log. Null if it could not be read.
        pub start: Option<i64>,
        /// The end of the log. Null if it could not be read.
        pub end: Option<i64>,
    }
}
