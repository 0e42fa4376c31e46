//! What writes to a topic, and what reads it.

use crate::status::GroupStatus;
use crate::{Notice, Open};

words! {
    /// What a writer or a reader is. A `principal` is one that ACLs allow, whether or not it uses that right.
    ParticipantType {
        Connector = "connector",
        TransactionalProducer = "transactional_producer",
        Group = "group",
        Source = "source",
        Principal = "principal",
    }
}

shapes! {
    /// The writers and readers of a topic that Weir can find, and that the caller may see. Kafka does not name a
    /// producer that has no transactional id, or a consumer that has no group.
    #[derive(Default)]
    pub struct TopicFlow {
        pub writers: Vec<Participant>,
        pub readers: Vec<Participant>,
        /// What may be missing, and why.
        pub notices: Vec<Notice>,
    }

    /// One writer or reader.
    pub struct Participant {
        #[serde(rename = "type")]
        #[cfg_attr(feature = "openapi", schema(value_type = ParticipantType))]
        pub kind: Open<ParticipantType>,
        #[cfg_attr(feature = "openapi", schema(examples("billing")))]
        pub name: String,
        /// How Weir knows of it.
        #[cfg_attr(feature = "openapi", schema(examples("It has committed offsets on the topic.")))]
        pub evidence: String,
        /// For a group: its status on this topic.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<GroupStatus>))]
        pub status: Option<Open<GroupStatus>>,
        /// Its page in the app, without the base path.
        pub link: String,
    }
}
