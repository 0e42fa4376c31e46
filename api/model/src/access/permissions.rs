//! What can be permitted, and on which names.

words! {
    /// The right to do one thing. A destination is a topic, and a subscription is a group's reading of one.
    Permission {
        ClusterRead = "cluster:read",
        DestinationRead = "destination:read",
        DestinationCreate = "destination:create",
        DestinationUpdate = "destination:update",
        DestinationTruncate = "destination:truncate",
        DestinationDelete = "destination:delete",
        SubscriptionRead = "subscription:read",
        SubscriptionSeek = "subscription:seek",
        SubscriptionPurge = "subscription:purge",
        SubscriptionRemoveMember = "subscription:remove-member",
        SubscriptionDelete = "subscription:delete",
        SubscriptionConfigure = "subscription:configure",
        RecordRead = "record:read",
        RecordProduce = "record:produce",
        RecordExport = "record:export",
        RecordUnmask = "record:unmask",
        SchemaRead = "schema:read",
        SchemaWrite = "schema:write",
        SchemaDelete = "schema:delete",
        ConnectorRead = "connector:read",
        ConnectorOperate = "connector:operate",
        ConnectorSeek = "connector:seek",
        ConnectorWrite = "connector:write",
        ConnectorDelete = "connector:delete",
        SourceRead = "source:read",
        SourceManage = "source:manage",
        AccessRuleRead = "access-rule:read",
        AccessRuleWrite = "access-rule:write",
        TransactionRead = "transaction:read",
        TransactionAbort = "transaction:abort",
        PartitionManage = "partition:manage",
        BrokerManage = "broker:manage",
        PrincipalRead = "principal:read",
        CredentialWrite = "credential:write",
        QuotaWrite = "quota:write",
        ChangeRead = "change:read",
        ChangeApprove = "change:approve",
        AuditRead = "audit:read",
        AlertRead = "alert:read",
        AlertSilence = "alert:silence",
        MetricsRead = "metrics:read",
        AccountManage = "account:manage",
        Administer = "weir:administer",
    }
}

/// The pattern that matches every name.
pub const EVERY_NAME: &str = "*";

impl Permission {
    /// What people see in place of its code, in Kafka's words.
    pub fn title(self) -> &'static str {
        match self {
            Self::ClusterRead => "View clusters",
            Self::DestinationRead => "View topics",
            Self::DestinationCreate => "Create topics",
            Self::DestinationUpdate => "Configure topics",
            Self::DestinationTruncate => "Truncate topics",
            Self::DestinationDelete => "Delete topics",
            Self::SubscriptionRead => "View groups",
            Self::SubscriptionSeek => "Reset group offsets",
            Self::SubscriptionPurge => "Purge a group's backlog",
            Self::SubscriptionRemoveMember => "Remove group members",
            Self::SubscriptionDelete => "Delete groups",
            Self::SubscriptionConfigure => "Configure groups",
            Self::RecordRead => "Read records",
            Self::RecordProduce => "Produce records",
            Self::RecordExport => "Export records",
            Self::RecordUnmask => "See masked fields",
            Self::SchemaRead => "View schemas",
            Self::SchemaWrite => "Register schemas",
            Self::SchemaDelete => "Delete schemas",
            Self::ConnectorRead => "View connectors",
            Self::ConnectorOperate => "Operate connectors",
            Self::ConnectorSeek => "Change connector offsets",
            Self::ConnectorWrite => "Configure connectors",
            Self::ConnectorDelete => "Delete connectors",
            Self::SourceRead => "View sources",
            Self::SourceManage => "Manage sources",
            Self::AccessRuleRead => "View ACLs",
            Self::AccessRuleWrite => "Change ACLs",
            Self::TransactionRead => "View transactions",
            Self::TransactionAbort => "Abort transactions",
            Self::PartitionManage => "Manage partitions",
            Self::BrokerManage => "Manage brokers",
            Self::PrincipalRead => "View principals",
            Self::CredentialWrite => "Manage SCRAM users",
            Self::QuotaWrite => "Change quotas",
            Self::ChangeRead => "View changes",
            Self::ChangeApprove => "Approve changes",
            Self::AuditRead => "Read the audit log",
            Self::AlertRead => "View alerts",
            Self::AlertSilence => "Silence alerts",
            Self::MetricsRead => "Read metrics",
            Self::AccountManage => "Manage own account",
            Self::Administer => "Administer Weir",
        }
    }

    /// For a message that reaches both people and programs: `"View topics" (destination:read)`.
    pub fn title_and_code(self) -> String {
        format!("\"{}\" ({})", self.title(), self.as_str())
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::ClusterRead => {
                "See a cluster: its health, brokers and their settings, quorum and capabilities."
            }
            Self::DestinationRead => "See topics, with their partitions and settings, but not their records.",
            Self::DestinationCreate => "Create topics.",
            Self::DestinationUpdate => {
                "Change a topic's settings and required replay window, and add partitions. A shorter \
                 retention deletes records."
            }
            Self::DestinationTruncate => "Delete a topic's oldest records.",
            Self::DestinationDelete => "Delete topics.",
            Self::SubscriptionRead => "See groups, with their members, offsets and lag.",
            Self::SubscriptionSeek => "Reset or import a group's offsets, skip a record, and create a group.",
            Self::SubscriptionPurge => "Skip all of a group's unread records on a topic.",
            Self::SubscriptionRemoveMember => "Remove a member from a group.",
            Self::SubscriptionDelete => "Delete a group, or its offsets on a topic.",
            Self::RecordRead => "Read, search, follow and download records.",
            Self::RecordProduce => "Produce new records to a topic, or republish existing ones.",
            Self::RecordExport => "Export records as a file.",
            Self::RecordUnmask => "See the fields that masks hide.",
            Self::SchemaRead => "See schemas, and check a new one without registering it.",
            Self::SchemaWrite => "Register schemas, and set compatibility levels.",
            Self::SchemaDelete => {
                "Delete schema versions and subjects, either as a soft delete or permanently."
            }
            Self::ConnectorRead => {
                "See connectors, with their tasks, offsets and configuration, but not their secrets."
            }
            Self::ConnectorOperate => "Pause, resume, stop and restart connectors.",
            Self::ConnectorSeek => "Change or reset a connector's offsets.",
            Self::ConnectorWrite => {
                "Create connectors, and edit their configuration. A connector can read any file, topic and host that \
                 its worker can."
            }
            Self::ConnectorDelete => "Delete connectors.",
            Self::SourceRead => {
                "See the sources of a topic, and their health. Reading their rows also needs record:read."
            }
            Self::SourceManage => {
                "Define, pause and delete the sources of a topic, and change what they keep."
            }
            Self::AccessRuleRead => "See Kafka's ACLs.",
            Self::AccessRuleWrite => "Add and remove Kafka's ACLs.",
            Self::TransactionRead => "See transactions, and search for hanging ones.",
            Self::TransactionAbort => "Abort transactions, hanging or not.",
            Self::SubscriptionConfigure => "Change a group's settings.",
            Self::PartitionManage => {
                "Elect preferred leaders. When granted on every name, it also allows reassigning \
                 partitions."
            }
            Self::BrokerManage => {
                "Change brokers' settings, and forget a broker. It must be granted on every name."
            }
            Self::PrincipalRead => "See Kafka's SCRAM users and quotas.",
            Self::CredentialWrite => {
                "Create and delete SCRAM users, and change their passwords. It must be granted on every name."
            }
            Self::QuotaWrite => "Change quotas. It must be granted on every name.",
            Self::ChangeRead => "See all changes, including other people's.",
            Self::ChangeApprove => "Approve or reject another person's change.",
            Self::AuditRead => "Read and export a cluster's audit log.",
            Self::AlertRead => "See alerts and silences.",
            Self::AlertSilence => "Silence alerts, and end silences.",
            Self::MetricsRead => {
                "Read /metrics, with the figures of the topics, groups and connectors that the grant matches."
            }
            Self::AccountManage => "Manage one's own password and API tokens. Every person has it.",
            Self::Administer => {
                "Manage clusters, users, teams, roles, alert rules and channels, and everyone's tokens. Only \
                 the administrator role has it, and only when it is granted on every cluster, topic and \
                 group."
            }
        }
    }

    /// What it is of no use without, and so includes.
    pub fn includes(self) -> &'static [Self] {
        use Permission::*;
        match self {
            ClusterRead | MetricsRead | AccountManage => &[],
            DestinationRead | AccessRuleRead | TransactionRead | ChangeRead | AuditRead | PrincipalRead => {
                &[ClusterRead]
            }
            ConnectorRead => &[ClusterRead],
            ConnectorOperate | ConnectorSeek | ConnectorWrite | ConnectorDelete => {
                &[ClusterRead, ConnectorRead, ChangeRead]
            }
            SchemaWrite | SchemaDelete => &[ClusterRead, DestinationRead, SchemaRead, ChangeRead],
            CredentialWrite | QuotaWrite => &[ClusterRead, PrincipalRead, ChangeRead],
            SubscriptionRead | RecordRead | SchemaRead | SourceRead => &[ClusterRead, DestinationRead],
            SourceManage => &[ClusterRead, DestinationRead, RecordRead, SourceRead, ChangeRead],
            RecordExport | RecordUnmask => &[ClusterRead, DestinationRead, RecordRead],
            DestinationCreate | DestinationUpdate | DestinationTruncate | DestinationDelete
            | RecordProduce | PartitionManage | BrokerManage => &[ClusterRead, DestinationRead, ChangeRead],
            SubscriptionSeek
            | SubscriptionPurge
            | SubscriptionRemoveMember
            | SubscriptionDelete
            | SubscriptionConfigure => &[ClusterRead, DestinationRead, SubscriptionRead, ChangeRead],
            AlertRead => &[ClusterRead, DestinationRead, SubscriptionRead],
            AlertSilence => &[ClusterRead, DestinationRead, SubscriptionRead, AlertRead],
            AccessRuleWrite => &[ClusterRead, AccessRuleRead, ChangeRead],
            TransactionAbort => &[ClusterRead, TransactionRead, ChangeRead],
            ChangeApprove => &[ClusterRead, ChangeRead],
            Administer => &[ClusterRead, AccountManage],
        }
    }

    /// Whether work under it sees the names on which it is granted, in place of those that the caller may list.
    pub fn limits_visible_names(self) -> bool {
        use Permission::*;
        match self {
            RecordRead | RecordExport | SchemaRead | AccessRuleRead | AccessRuleWrite | TransactionRead
            | TransactionAbort | MetricsRead | PrincipalRead => true,
            ClusterRead
            | DestinationRead
            | DestinationCreate
            | DestinationUpdate
            | DestinationTruncate
            | DestinationDelete
            | SubscriptionRead
            | SubscriptionSeek
            | SubscriptionPurge
            | SubscriptionRemoveMember
            | SubscriptionDelete
            | SubscriptionConfigure
            | RecordProduce
            | RecordUnmask
            | SourceRead
            | SourceManage
            | PartitionManage
            | BrokerManage
            | CredentialWrite
            | QuotaWrite
            | ChangeRead
            | ChangeApprove
            | AuditRead
            | AlertRead
            | AlertSilence
            | AccountManage
            | SchemaWrite
            | SchemaDelete
            | ConnectorRead
            | ConnectorOperate
            | ConnectorSeek
            | ConnectorWrite
            | ConnectorDelete
            | Administer => false,
        }
    }

    /// These and all that they include, in order.
    pub fn closed(given: &[Self]) -> Vec<Self> {
        let is_given =
            |wanted: &Self| given.iter().any(|given| given == wanted || given.includes().contains(wanted));
        Self::ALL.iter().copied().filter(is_given).collect()
    }

    /// Whether it is about connectors alone, and so is given only together with patterns for them.
    pub fn is_about_connectors(self) -> bool {
        self == Self::ConnectorRead || self.includes().contains(&Self::ConnectorRead)
    }

    /// Whether it is about Weir itself, and so can't be put in a role.
    pub fn is_about_weir(self) -> bool {
        match self {
            Self::AccountManage | Self::Administer => true,
            Self::ClusterRead
            | Self::DestinationRead
            | Self::DestinationCreate
            | Self::DestinationUpdate
            | Self::DestinationTruncate
            | Self::DestinationDelete
            | Self::SubscriptionRead
            | Self::SubscriptionSeek
            | Self::SubscriptionPurge
            | Self::SubscriptionRemoveMember
            | Self::SubscriptionDelete
            | Self::SubscriptionConfigure
            | Self::RecordRead
            | Self::RecordProduce
            | Self::RecordExport
            | Self::RecordUnmask
            | Self::SchemaRead
            | Self::SchemaWrite
            | Self::SchemaDelete
            | Self::ConnectorRead
            | Self::ConnectorOperate
            | Self::ConnectorSeek
            | Self::ConnectorWrite
            | Self::ConnectorDelete
            | Self::SourceRead
            | Self::SourceManage
            | Self::AccessRuleRead
            | Self::AccessRuleWrite
            | Self::TransactionRead
            | Self::TransactionAbort
            | Self::PartitionManage
            | Self::BrokerManage
            | Self::PrincipalRead
            | Self::CredentialWrite
            | Self::QuotaWrite
            | Self::ChangeRead
            | Self::ChangeApprove
            | Self::AuditRead
            | Self::AlertRead
            | Self::AlertSilence
            | Self::MetricsRead => false,
        }
    }
}

/// In a pattern, `*` stands for any text. Nothing else is special.
pub fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    middle.split('*').fold(between, |name, part| Some(name?.split_once(part)?.1)).is_some()
}

pub fn matches_any(patterns: &[String], name: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, name))
}

shapes! {
    /// Permissions, on the names that match. In a pattern, `*` stands for any text.
    pub struct Entitlement {
        pub permissions: Vec<Permission>,
        pub clusters: Vec<String>,
        pub topics: Vec<String>,
        pub groups: Vec<String>,
        pub connectors: Vec<String>,
    }

    /// What a permission means.
    pub struct PermissionInfo {
        pub name: Permission,
        #[cfg_attr(feature = "openapi", schema(examples("Read and download records.")))]
        pub description: String,
        /// Those that come with it.
        pub includes: Vec<Permission>,
    }
}

impl Entitlement {
    /// With no cluster named, any will do.
    pub fn gives(&self, permission: Permission, cluster: Option<&str>) -> bool {
        self.permissions.contains(&permission)
            && !(self.connectors.is_empty() && permission.is_about_connectors())
            && cluster.is_none_or(|cluster| matches_any(&self.clusters, cluster))
    }
}

page_schema!(PermissionInfoPage, PermissionInfo);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text_and_nothing_else_is_special() {
        for (pattern, name) in [
            ("*", ""),
            ("pay-*", "pay-"),
            ("*.dlq", "a.dlq"),
            ("a*b*c", "a-c-b-c"),
            ("a?", "a?"),
            ("**", "x"),
        ] {
            assert!(matches(pattern, name), "{pattern} {name}");
        }
        for (pattern, name) in [
            ("pay", "pay-1"),
            ("pay-*", "Pay-1"),
            ("ab*ba", "aba"),
            ("a*b*c", "a-c"),
            ("a?", "ab"),
            ("a.*", "ab"),
            ("", "a"),
        ] {
            assert!(!matches(pattern, name), "{pattern} {name}");
        }
    }

    #[test]
    fn the_permissions_about_connectors_are_those_named_so() {
        for permission in Permission::ALL {
            assert_eq!(permission.is_about_connectors(), permission.as_str().starts_with("connector:"));
        }
    }

    #[test]
    fn what_a_permission_includes_needs_nothing_more() {
        for permission in Permission::ALL {
            let closed = Permission::closed(&[*permission]);
            assert_eq!(Permission::closed(&closed), closed, "{permission:?}");
        }
    }
}
