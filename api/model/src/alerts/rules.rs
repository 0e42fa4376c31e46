//! What raises an alert.

use crate::status::GroupStatus;

words! {
    /// What a rule watches. Times are in seconds, unless the name ends in `_ms`.
    Measure {
        Lag = "lag",
        TimeLag = "time_lag",
        Status = "status",
        RetentionRisk = "retention_risk",
        OpenTransaction = "open_transaction",
        UnderReplicated = "under_replicated_partitions",
        Unwritable = "unwritable_partitions",
        DiskUsed = "disk_used",
        DiskTimeLeft = "disk_time_left",
        UnreachableBrokers = "unreachable_brokers",
        ClusterUnreachable = "cluster_unreachable",
        UnreadableGroups = "unreadable_groups",
        SourceLosses = "source_losses",
        ConnectorFailures = "connector_failures",
        ConnectUnreachable = "connect_unreachable",
        ProduceLatency = "produce_latency_ms",
        ThrottleTime = "throttle_time_ms",
        HandlerBusy = "handler_busy",
        NetworkBusy = "network_busy",
        GarbageCollection = "garbage_collection",
        IsrShrinks = "isr_shrinks",
        BytesIn = "bytes_in",
        BytesOut = "bytes_out",
    }
}

words! {
    /// Where a rule or a channel is defined. A stored rule replaces the built-in one of its name.
    Origin {
        BuiltIn = "built_in",
        Configuration = "configuration",
        Stored = "stored",
    }
}

impl Measure {
    pub fn description(self) -> &'static str {
        match self {
            Self::Lag => "A group's lag, in offsets.",
            Self::TimeLag => "The age of a group's oldest unread record.",
            Self::Status => "How long a group has had one of the rule's statuses.",
            Self::RetentionRisk => {
                "The time until retention deletes records that a lagging group has not read."
            }
            Self::OpenTransaction => "How long an open transaction has blocked a topic's consumers.",
            Self::UnderReplicated => "The number of partitions with an out-of-sync replica.",
            Self::Unwritable => "The number of partitions that are offline or below min.insync.replicas.",
            Self::DiskUsed => "The disk usage of a broker's fullest volume, in percent.",
            Self::DiskTimeLeft => "The time until one of a broker's disks is expected to be full.",
            Self::UnreachableBrokers => "The number of brokers that do not answer Weir.",
            Self::ClusterUnreachable => {
                "Whether the cluster is unreachable: 1 while no broker answers Weir, and otherwise 0."
            }
            Self::UnreadableGroups => {
                "The number of groups whose lag can't be read, although the cluster answers."
            }
            Self::SourceLosses => "How often a source has lost records in the last 24 hours.",
            Self::ConnectorFailures => {
                "The number of a connector's failed tasks, plus 1 if the connector itself has failed."
            }
            Self::ConnectUnreachable => {
                "Whether a Connect cluster is unreachable: 1 while it does not answer Weir, and otherwise \
                 0."
            }
            Self::ProduceLatency => {
                "The 99th percentile of the time that a broker takes to handle a produce request, in \
                 milliseconds."
            }
            Self::ThrottleTime => {
                "The 99.9th percentile of the time for which a broker throttles producers or consumers, in milliseconds."
            }
            Self::HandlerBusy => "How busy a broker's request handlers are, in percent.",
            Self::NetworkBusy => "How busy a broker's network threads are, in percent.",
            Self::GarbageCollection => {
                "The share of a broker's time that is spent on garbage collection, in percent."
            }
            Self::IsrShrinks => {
                "How many times per minute a broker drops a replica from the in-sync replicas."
            }
            Self::BytesIn => "The bytes per second that producers send to a broker.",
            Self::BytesOut => "The bytes per second that consumers fetch from a broker.",
        }
    }

    fn traits(self) -> (MeasureUnit, MeasureTarget) {
        match self {
            Self::Lag => (MeasureUnit::Count, MeasureTarget::EachGroup),
            Self::TimeLag | Self::Status => (MeasureUnit::Time, MeasureTarget::EachGroup),
            Self::RetentionRisk => (MeasureUnit::TimeLeft, MeasureTarget::EachGroup),
            Self::OpenTransaction => (MeasureUnit::Time, MeasureTarget::EachTopic),
            Self::UnderReplicated | Self::Unwritable => (MeasureUnit::Count, MeasureTarget::AllTopics),
            Self::DiskUsed => (MeasureUnit::Percent, MeasureTarget::EachBroker),
            Self::DiskTimeLeft => (MeasureUnit::TimeLeft, MeasureTarget::EachBroker),
            Self::UnreachableBrokers => (MeasureUnit::Count, MeasureTarget::Cluster),
            Self::ClusterUnreachable => (MeasureUnit::Flag, MeasureTarget::Cluster),
            Self::UnreadableGroups => (MeasureUnit::Count, MeasureTarget::AllGroups),
            Self::SourceLosses => (MeasureUnit::Count, MeasureTarget::EachTopic),
            Self::ConnectorFailures => (MeasureUnit::Count, MeasureTarget::EachConnector),
            Self::ConnectUnreachable => (MeasureUnit::Flag, MeasureTarget::EachConnectCluster),
            Self::ProduceLatency | Self::ThrottleTime | Self::IsrShrinks | Self::BytesIn | Self::BytesOut => {
                (MeasureUnit::Count, MeasureTarget::EachBroker)
            }
            Self::HandlerBusy | Self::NetworkBusy | Self::GarbageCollection => {
                (MeasureUnit::Percent, MeasureTarget::EachBroker)
            }
        }
    }

    pub fn unit(self) -> MeasureUnit {
        self.traits().0
    }

    pub fn target(self) -> MeasureTarget {
        self.traits().1
    }

    pub fn is_time(self) -> bool {
        matches!(self.unit(), MeasureUnit::Time | MeasureUnit::TimeLeft)
    }

    pub fn is_time_left(self) -> bool {
        self.unit() == MeasureUnit::TimeLeft
    }

    pub fn is_of_groups(self) -> bool {
        matches!(self.target(), MeasureTarget::EachGroup | MeasureTarget::AllGroups)
    }

    pub fn is_of_topics(self) -> bool {
        self.is_of_groups() || matches!(self.target(), MeasureTarget::EachTopic | MeasureTarget::AllTopics)
    }

    pub fn is_of_connectors(self) -> bool {
        self.target() == MeasureTarget::EachConnector
    }

    /// Whether a rule can choose by name what it measures, and so can leave names out.
    pub fn is_of_names(self) -> bool {
        self.is_of_topics() || self.is_of_connectors()
    }
}

/// What a measure's thresholds count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MeasureUnit {
    Count,
    Percent,
    /// The measure is 0 or 1.
    Flag,
    Time,
    /// For this one, less is worse.
    TimeLeft,
}

/// What a measure's alerts are about: one for each thing of a kind, or one for all of them together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MeasureTarget {
    Cluster,
    EachBroker,
    EachGroup,
    AllGroups,
    EachTopic,
    AllTopics,
    EachConnector,
    EachConnectCluster,
}

requests! {
    /// It fires once its measure has been at or past a threshold for the duration. In a pattern, `*` stands for any
    /// text, and a list that is left out matches every name.
    #[cfg_attr(feature = "openapi", schema(examples(json!({"measure": "time_lag", "warning": 300, "critical": 1800, "duration_seconds": 120, "groups": ["billing*"]}))))]
    pub struct AlertRuleDefinition {
        pub measure: Measure,
        pub warning: Option<i64>,
        pub critical: Option<i64>,
        /// 0 by default, and a day at most.
        pub duration_seconds: Option<i64>,
        /// For the measure `status`.
        pub statuses: Option<Vec<GroupStatus>>,
        pub clusters: Option<Vec<String>>,
        pub groups: Option<Vec<String>>,
        pub topics: Option<Vec<String>>,
        /// For the measure `connector_failures`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub connectors: Option<Vec<String>>,
        /// Groups, topics and connectors to leave out.
        pub except: Option<Vec<String>>,
        /// By default, the team whose grant names the group, topic or connector most closely.
        pub team: Option<String>,
        /// An http or https address.
        pub runbook: Option<String>,
        /// All of them by default.
        pub channels: Option<Vec<String>>,
        /// True by default.
        pub enabled: Option<bool>,
    }
}

impl AlertRuleDefinition {
    /// With no threshold yet.
    pub fn on(measure: Measure) -> Self {
        Self {
            measure,
            warning: None,
            critical: None,
            duration_seconds: None,
            statuses: None,
            clusters: None,
            groups: None,
            topics: None,
            connectors: None,
            except: None,
            team: None,
            runbook: None,
            channels: None,
            enabled: None,
        }
    }
}

shapes! {
    /// A rule that is in force, or switched off.
    pub struct AlertRule {
        #[cfg_attr(feature = "openapi", schema(examples("billing-late")))]
        pub name: String,
        pub origin: Origin,
        pub definition: AlertRuleDefinition,
        /// For `If-Match`.
        pub version: String,
    }
}

page_schema!(AlertRulePage, AlertRule);
