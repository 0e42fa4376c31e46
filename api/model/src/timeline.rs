//! What has changed in a cluster, whoever changed it.

use crate::{Notice, Open, Time};

words! {
    /// What happened. `change` is a change made in Weir that no other kind describes, and `gap` is a time when Weir
    /// was not watching.
    EventKind {
        TopicCreated = "topic_created",
        TopicDeleted = "topic_deleted",
        PartitionsAdded = "partitions_added",
        SettingsChanged = "settings_changed",
        AclsChanged = "acls_changed",
        QuotaChanged = "quota_changed",
        BrokerLeft = "broker_left",
        BrokerJoined = "broker_joined",
        LeadersChanged = "leaders_changed",
        ReplicasMoved = "replicas_moved",
        IsrShrank = "isr_shrank",
        IsrExpanded = "isr_expanded",
        MembersChanged = "members_changed",
        OffsetsMoved = "offsets_moved",
        SchemaAppeared = "schema_appeared",
        ConnectorChanged = "connector_changed",
        AlertFired = "alert_fired",
        AlertEnded = "alert_ended",
        Change = "change",
        Gap = "gap",
    }
}

words! {
    /// Where it was done. An alert and a gap have no origin.
    EventOrigin {
        Weir = "weir",
        Outside = "outside",
    }
}

shapes! {
    /// One entry of a timeline. It stands for one event, or for a run of like events.
    pub struct TimelineEvent {
        pub id: String,
        /// When it happened or, if there is a `since`, when Weir noticed it.
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub at: Time,
        /// It happened between this time and `at`.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub since: Option<Time>,
        #[cfg_attr(feature = "openapi", schema(value_type = EventKind))]
        pub kind: Open<EventKind>,
        #[cfg_attr(feature = "openapi", schema(examples("The settings of orders were changed outside Weir: retention.ms from 604800000 to 3600000.")))]
        pub message: String,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<EventOrigin>))]
        pub origin: Option<Open<EventOrigin>>,
        /// How many events it stands for.
        pub count: i64,
        /// For a run of events, the messages of the newest 20.
        pub details: Vec<String>,
        /// Set for a change made in Weir that the caller may see, as is `actor`.
        pub change_id: Option<String>,
        /// The change's entry in the audit, if the caller may read that.
        pub audit_id: Option<String>,
        pub actor: Option<String>,
        /// The app's page for what it is about, without the base path.
        pub link: Option<String>,
    }

    /// What surrounds a group's trouble. It is evidence, and does not say what the cause is.
    pub struct Circumstances {
        /// When the trouble began, as far as Weir saw.
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub began_at: Time,
        /// Up to five entries of its timeline from the half hour before, newest first. Null if they could not be read.
        pub events: Option<Vec<TimelineEvent>>,
        /// The quotas that apply to its clients, and where its lag sits.
        pub observations: Vec<Notice>,
    }
}

queries! {
    pub struct EventFilter {
        /// Keeps events of this kind.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub kind: Option<EventKind>,
        /// Keeps those at or after this time.
        #[serde(default, deserialize_with = "crate::page::time_in_query")]
        #[cfg_attr(feature = "openapi", param(value_type = Option<String>, format = DateTime))]
        pub since: Option<Time>,
        /// Keeps those before this time.
        #[serde(default, deserialize_with = "crate::page::time_in_query")]
        #[cfg_attr(feature = "openapi", param(value_type = Option<String>, format = DateTime))]
        pub until: Option<Time>,
    }
}

page_schema!(TimelineEventPage, TimelineEvent);
