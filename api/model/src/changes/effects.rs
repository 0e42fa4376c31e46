//! What changes do, whichever their kind. A cluster's policy goes by this.

words! {
    /// Something that a change does. Every change has `changes_anything`.
    Effect {
        DeletesRecords = "deletes_records",
        MovesOffsets = "moves_offsets",
        WritesRecords = "writes_records",
        AbortsTransactions = "aborts_transactions",
        ChangesAccess = "changes_access",
        MovesReplicas = "moves_replicas",
        ChangesSettings = "changes_settings",
        ChangesConnectors = "changes_connectors",
        ChangesSchemas = "changes_schemas",
        ChangesAnything = "changes_anything",
    }
}

impl Effect {
    /// It fits "A change that …".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::DeletesRecords => "deletes records",
            Self::MovesOffsets => "moves or deletes a group's offsets",
            Self::WritesRecords => "writes records",
            Self::AbortsTransactions => "aborts a transaction",
            Self::ChangesAccess => "changes who has access",
            Self::MovesReplicas => "moves replicas",
            Self::ChangesSettings => "changes the settings of topics or brokers",
            Self::ChangesConnectors => "creates, edits or deletes a connector",
            Self::ChangesSchemas => "changes the schema registry",
            Self::ChangesAnything => "makes any change",
        }
    }

    pub fn examples(self) -> &'static str {
        match self {
            Self::DeletesRecords => {
                "Truncating or deleting a topic, shortening retention, compaction, tombstones, removing a \
                 source's rows, and permanently deleting a schema that records may still use."
            }
            Self::MovesOffsets => {
                "Resets, skips and purges, changing a connector's offsets or its group, and deleting a group or a topic that it reads."
            }
            Self::WritesRecords => {
                "Republishing records, and setting up or rewinding a connector that writes to Kafka. \
                 Producing new records is refused, because Weir does not store them while they wait for \
                 approval."
            }
            Self::AbortsTransactions => "Aborting an open or a hanging transaction.",
            Self::ChangesAccess => "Changing ACLs, SCRAM users or their passwords.",
            Self::MovesReplicas => {
                "Reassignments: draining a broker, spreading replicas over brokers, or changing a \
                 replication factor."
            }
            Self::ChangesSettings => "Changing any setting, even a harmless one.",
            Self::ChangesConnectors => {
                "This does not include pausing, resuming, stopping or restarting a connector."
            }
            Self::ChangesSchemas => "Registering and deleting schemas, and setting compatibility levels.",
            Self::ChangesAnything => {
                "All of the above, and also new topics, elections, quotas and every other change."
            }
        }
    }
}
