//! The settings of topics and brokers.

words! {
    /// Where the value in force is set: on this topic, on one broker or on all at run time, in the
    /// broker's file, or nowhere.
    SettingSource {
        Topic = "topic",
        Broker = "broker",
        ClusterDefault = "cluster_default",
        BrokerFile = "broker_file",
        Default = "default",
        Unknown = "unknown",
    }
}

shapes! {
    /// One setting.
    pub struct Setting {
        #[cfg_attr(feature = "openapi", schema(examples("retention.ms")))]
        pub name: String,
        /// Null when unset or sensitive.
        #[cfg_attr(feature = "openapi", schema(examples("86400000")))]
        pub value: Option<String>,
        pub source: SettingSource,
        /// Kafka's built-in value. Null when there is none, or the broker does not tell.
        pub default: Option<String>,
        pub sensitive: bool,
        pub read_only: bool,
        /// The broker's own description, as plain text.
        pub description: Option<String>,
    }
}

queries! {
    pub struct SettingFilter {
        /// True keeps only settings whose source is not `default`.
        pub changed: Option<bool>,
    }
}

page_schema!(SettingPage, Setting);
