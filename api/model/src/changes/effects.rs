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
            Self::ChangesAnything => "does anything at all",
        }
    }

    pub fn examples(self) -> &'static str {
        match self {
            Self::DeletesRecords => {
                "Truncating or deleting a topic, a shorter retention, compaction, tombstones, removing a source's rows, and deleting a schema for good that records may still use."
            }
            Self::MovesOffsets => {
                "Resets, skips and purges, changing a connector's offsets or its group, and deleting a group or a topic that it reads."
            }
            Self::WritesRecords => {
                "Publishing records again, and setting up or rewinding a connector that writes to Kafka. Producing new ones is refused, since Weir does not store them."
            }
            Self::AbortsTransactions => "Open and hanging transactions.",
            Self::ChangesAccess => "ACLs, SCRAM users and their passwords.",
            Self::MovesReplicas => "Reassignments: draining a broker, spreading, another replication factor.",
            Self::ChangesSettings => "Any setting, harmless or not.",
            Self::ChangesConnectors => "Pausing, resuming, stopping and restarting are not among these.",
            Self::ChangesSchemas => "Registering and deleting schemas, and setting compatibility levels.",
            Self::ChangesAnything => "All of the above, and also new topics, elections, quotas and the rest.",
        }
    }
}
