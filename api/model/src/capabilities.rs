//! What can and can't be done with a cluster.

words! {
    /// The first five are things that queue brokers do and Kafka does not. The rest depend on the
    /// brokers' version, and on what a managed service offers.
    CapabilityName {
        MoveRecord = "move_record",
        CopyRecord = "copy_record",
        RetryRecord = "retry_record",
        DeleteRecord = "delete_record",
        BrokerSelector = "broker_selector",
        Quorum = "quorum",
        ConsumerProtocolGroups = "consumer_protocol_groups",
        ShareGroups = "share_groups",
        ShareGroupLag = "share_group_lag",
        ShareGroupOffsets = "share_group_offsets",
        Transactions = "transactions",
        StreamsGroups = "streams_groups",
        DiskCapacity = "disk_capacity",
        FencedBrokers = "fenced_brokers",
        Sizes = "sizes",
        Settings = "settings",
        SettingChanges = "setting_changes",
        TopicChanges = "topic_changes",
        Truncation = "truncation",
        Producing = "producing",
        GroupChanges = "group_changes",
        Acls = "acls",
        Quotas = "quotas",
        ScramCredentials = "scram_credentials",
        Reassignments = "reassignments",
        HangingTransactions = "hanging_transactions",
    }
}

shapes! {
    /// One thing that a user may expect, and whether this cluster has it.
    pub struct Capability {
        pub name: CapabilityName,
        #[cfg_attr(feature = "openapi", schema(examples("Delete one record")))]
        pub title: String,
        /// Null when no broker could be asked.
        pub available: Option<bool>,
        /// Why not. A route that refuses it gives the same words.
        pub reason: Option<String>,
    }
}

page_schema!(CapabilityPage, Capability);
