//! The kinds of change, and what is true of every change of a kind.

use super::Effect;
use crate::access::Permission;

words! {
    /// What a change does.
    ChangeKind {
        OffsetReset = "offset_reset",
        RecordSkip = "record_skip",
        Purge = "purge",
        MemberRemoval = "member_removal",
        OffsetDeletion = "offset_deletion",
        GroupDeletion = "group_deletion",
        ConfigChange = "config_change",
        Truncation = "truncation",
        TopicCreation = "topic_creation",
        PartitionAddition = "partition_addition",
        TopicDeletion = "topic_deletion",
        Republication = "republication",
        AclChange = "acl_change",
        TransactionAbort = "transaction_abort",
        HangingTransactionAbort = "hanging_transaction_abort",
        Reassignment = "reassignment",
        ReassignmentChange = "reassignment_change",
        LeaderElection = "leader_election",
        BrokerRemoval = "broker_removal",
        BrokerConfigChange = "broker_config_change",
        GroupConfigChange = "group_config_change",
        CredentialChange = "credential_change",
        QuotaChange = "quota_change",
        SourceDeletion = "source_deletion",
        SourceLimitChange = "source_limit_change",
        ConnectorCreation = "connector_creation",
        ConnectorConfigChange = "connector_config_change",
        ConnectorStateChange = "connector_state_change",
        ConnectorRestart = "connector_restart",
        ConnectorOffsetChange = "connector_offset_change",
        ConnectorDeletion = "connector_deletion",
        SchemaRegistration = "schema_registration",
        CompatibilityChange = "compatibility_change",
        SchemaDeletion = "schema_deletion",
    }
}

impl ChangeKind {
    /// What previewing, applying and cancelling it needs.
    pub fn permission(self) -> Permission {
        match self {
            Self::OffsetReset | Self::RecordSkip => Permission::SubscriptionSeek,
            Self::Purge => Permission::SubscriptionPurge,
            Self::MemberRemoval => Permission::SubscriptionRemoveMember,
            Self::OffsetDeletion | Self::GroupDeletion => Permission::SubscriptionDelete,
            Self::ConfigChange | Self::PartitionAddition => Permission::DestinationUpdate,
            Self::Truncation => Permission::DestinationTruncate,
            Self::TopicCreation => Permission::DestinationCreate,
            Self::TopicDeletion => Permission::DestinationDelete,
            Self::Republication => Permission::RecordProduce,
            Self::AclChange => Permission::AccessRuleWrite,
            Self::Reassignment | Self::ReassignmentChange | Self::LeaderElection => {
                Permission::PartitionManage
            }
            Self::BrokerRemoval | Self::BrokerConfigChange => Permission::BrokerManage,
            Self::GroupConfigChange => Permission::SubscriptionConfigure,
            Self::CredentialChange => Permission::CredentialWrite,
            Self::QuotaChange => Permission::QuotaWrite,
            Self::SourceDeletion | Self::SourceLimitChange => Permission::SourceManage,
            Self::TransactionAbort | Self::HangingTransactionAbort => Permission::TransactionAbort,
            Self::ConnectorCreation | Self::ConnectorConfigChange => Permission::ConnectorWrite,
            Self::ConnectorStateChange | Self::ConnectorRestart => Permission::ConnectorOperate,
            Self::ConnectorOffsetChange => Permission::ConnectorSeek,
            Self::ConnectorDeletion => Permission::ConnectorDelete,
            Self::SchemaRegistration | Self::CompatibilityChange => Permission::SchemaWrite,
            Self::SchemaDeletion => Permission::SchemaDelete,
        }
    }

    /// Whether it needs its permission on every topic and group, whichever it names.
    pub fn concerns_whole_cluster(self) -> bool {
        use Permission::*;
        matches!(self, Self::Reassignment | Self::ReassignmentChange)
            || matches!(self.permission(), BrokerManage | CredentialWrite | QuotaWrite)
    }

    /// What seeing it needs, besides `change:read` or `audit:read`.
    pub fn permission_to_see(self) -> Permission {
        match self {
            Self::OffsetReset
            | Self::RecordSkip
            | Self::Purge
            | Self::MemberRemoval
            | Self::OffsetDeletion
            | Self::GroupDeletion
            | Self::GroupConfigChange => Permission::SubscriptionRead,
            Self::ConfigChange
            | Self::Truncation
            | Self::TopicCreation
            | Self::PartitionAddition
            | Self::TopicDeletion
            | Self::Republication
            | Self::Reassignment
            | Self::ReassignmentChange
            | Self::LeaderElection
            | Self::BrokerRemoval
            | Self::BrokerConfigChange => Permission::DestinationRead,
            Self::AclChange => Permission::AccessRuleRead,
            Self::CredentialChange | Self::QuotaChange => Permission::PrincipalRead,
            Self::TransactionAbort | Self::HangingTransactionAbort => Permission::TransactionRead,
            Self::SourceDeletion | Self::SourceLimitChange => Permission::SourceRead,
            Self::ConnectorCreation
            | Self::ConnectorConfigChange
            | Self::ConnectorStateChange
            | Self::ConnectorRestart
            | Self::ConnectorOffsetChange
            | Self::ConnectorDeletion => Permission::ConnectorRead,
            Self::SchemaRegistration | Self::CompatibilityChange | Self::SchemaDeletion => {
                Permission::SchemaRead
            }
        }
    }

    /// What every change of this kind does. A policy that names the kind holds all that has this effect.
    pub fn effect(self) -> Option<Effect> {
        match self {
            Self::Truncation | Self::TopicDeletion | Self::SourceDeletion => Some(Effect::DeletesRecords),
            Self::OffsetReset
            | Self::RecordSkip
            | Self::Purge
            | Self::OffsetDeletion
            | Self::GroupDeletion
            | Self::ConnectorOffsetChange => Some(Effect::MovesOffsets),
            Self::ConnectorCreation | Self::ConnectorConfigChange | Self::ConnectorDeletion => {
                Some(Effect::ChangesConnectors)
            }
            Self::SchemaRegistration | Self::CompatibilityChange | Self::SchemaDeletion => {
                Some(Effect::ChangesSchemas)
            }
            Self::Republication => Some(Effect::WritesRecords),
            Self::TransactionAbort | Self::HangingTransactionAbort => Some(Effect::AbortsTransactions),
            Self::AclChange | Self::CredentialChange => Some(Effect::ChangesAccess),
            Self::Reassignment => Some(Effect::MovesReplicas),
            Self::ConfigChange | Self::BrokerConfigChange => Some(Effect::ChangesSettings),
            Self::MemberRemoval
            | Self::TopicCreation
            | Self::PartitionAddition
            | Self::ReassignmentChange
            | Self::LeaderElection
            | Self::BrokerRemoval
            | Self::GroupConfigChange
            | Self::QuotaChange
            | Self::SourceLimitChange
            | Self::ConnectorStateChange
            | Self::ConnectorRestart => None,
        }
    }

    /// Whether it can wait for its group to be empty.
    pub fn can_wait(self) -> bool {
        match self {
            Self::OffsetReset
            | Self::RecordSkip
            | Self::Purge
            | Self::OffsetDeletion
            | Self::GroupDeletion => true,
            Self::MemberRemoval
            | Self::ConfigChange
            | Self::Truncation
            | Self::TopicCreation
            | Self::PartitionAddition
            | Self::TopicDeletion
            | Self::Republication
            | Self::AclChange
            | Self::TransactionAbort
            | Self::HangingTransactionAbort
            | Self::Reassignment
            | Self::ReassignmentChange
            | Self::LeaderElection
            | Self::BrokerRemoval
            | Self::BrokerConfigChange
            | Self::GroupConfigChange
            | Self::CredentialChange
            | Self::QuotaChange
            | Self::SourceDeletion
            | Self::SourceLimitChange
            | Self::ConnectorCreation
            | Self::ConnectorConfigChange
            | Self::ConnectorStateChange
            | Self::ConnectorRestart
            | Self::ConnectorOffsetChange
            | Self::ConnectorDeletion
            | Self::SchemaRegistration
            | Self::CompatibilityChange
            | Self::SchemaDeletion => false,
        }
    }

    /// Why it can't be undone, if it can't.
    pub fn irreversible(self) -> Option<&'static str> {
        match self {
            Self::MemberRemoval => {
                Some("Weir can't add a member back. Only the client itself can join the group again.")
            }
            Self::Truncation | Self::TopicDeletion => Some("Kafka can't bring deleted records back."),
            Self::SourceDeletion => Some("Weir keeps no copy of a source's rows."),
            Self::TopicCreation => Some("The topic may hold records by now. Delete it if it is not wanted."),
            Self::ReassignmentChange => Some("Change the throttle again, or start a new reassignment."),
            Self::ConnectorCreation => {
                Some("The connector may have moved records by now. Delete it if it is not wanted.")
            }
            Self::ConnectorRestart => Some("A restart changes no settings, so there is nothing to undo."),
            Self::ConnectorDeletion => Some(
                "Weir keeps no copy of a connector's secrets. Create it again from the configuration in this change.",
            ),
            Self::SchemaRegistration => {
                Some("Producers may use the version by now. Delete it if it is not wanted.")
            }
            Self::SchemaDeletion => Some("A schema that is registered again becomes a new version."),
            Self::LeaderElection => Some(
                "Kafka can elect only the preferred leader, which is the first of a partition's replicas.",
            ),
            Self::BrokerRemoval => Some("The broker registers again when it is started."),
            Self::CredentialChange => {
                Some("Kafka never returns a password, so Weir can't restore the old one.")
            }
            Self::Republication => Some("Kafka can't remove the published records from a topic."),
            Self::PartitionAddition => Some("Kafka can't remove partitions from a topic."),
            Self::TransactionAbort | Self::HangingTransactionAbort => {
                Some("An aborted transaction stays aborted.")
            }
            Self::OffsetReset
            | Self::RecordSkip
            | Self::Purge
            | Self::OffsetDeletion
            | Self::GroupDeletion
            | Self::ConfigChange
            | Self::AclChange
            | Self::Reassignment
            | Self::BrokerConfigChange
            | Self::GroupConfigChange
            | Self::QuotaChange
            | Self::SourceLimitChange
            | Self::ConnectorConfigChange
            | Self::ConnectorStateChange
            | Self::ConnectorOffsetChange
            | Self::CompatibilityChange => None,
        }
    }
}
