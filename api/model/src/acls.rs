//! Kafka's access control entries, and what follows from them.

use crate::{Notice, Open};

words! {
    /// Whether an entry gives or withholds.
    AclPermission {
        Allow = "allow",
        Deny = "deny",
    }
}

words! {
    /// What an entry is about. `unknown` is one newer than Weir.
    AclOperation {
        All = "all",
        Read = "read",
        Write = "write",
        Create = "create",
        Delete = "delete",
        Alter = "alter",
        Describe = "describe",
        ClusterAction = "cluster_action",
        DescribeConfigs = "describe_configs",
        AlterConfigs = "alter_configs",
        IdempotentWrite = "idempotent_write",
        CreateTokens = "create_tokens",
        DescribeTokens = "describe_tokens",
        TwoPhaseCommit = "two_phase_commit",
        Unknown = "unknown",
    }
}

words! {
    /// What an entry guards. `unknown` is a type newer than Weir.
    AclResourceType {
        Topic = "topic",
        Group = "group",
        Cluster = "cluster",
        TransactionalId = "transactional_id",
        DelegationToken = "delegation_token",
        User = "user",
        Unknown = "unknown",
    }
}

words! {
    /// How an entry's name matches. The literal `*` matches every name.
    AclPattern {
        Literal = "literal",
        Prefixed = "prefixed",
    }
}

words! {
    /// Why access is given or not. With `no_acls`, no entry of anyone's covers the resource, so the brokers'
    /// `allow.everyone.if.no.acl.found` decides.
    AccessVerdict {
        Allowed = "allowed",
        Denied = "denied",
        NotAllowed = "not_allowed",
        NoAcls = "no_acls",
    }
}

/// The one name that the cluster has as a resource.
pub const CLUSTER_RESOURCE: &str = "kafka-cluster";
/// Every host, or as a literal name every resource.
pub const WILDCARD: &str = "*";

impl AclResourceType {
    /// The operations that mean something on it.
    pub fn operations(self) -> &'static [AclOperation] {
        use AclOperation::*;
        match self {
            Self::Topic => &[Read, Write, Create, Delete, Alter, Describe, DescribeConfigs, AlterConfigs],
            Self::Group => &[Read, Delete, Describe, DescribeConfigs, AlterConfigs],
            Self::Cluster => {
                &[Create, Alter, Describe, ClusterAction, DescribeConfigs, AlterConfigs, IdempotentWrite]
            }
            Self::TransactionalId => &[Write, Describe, TwoPhaseCommit],
            Self::DelegationToken => &[Describe],
            Self::User => &[CreateTokens, DescribeTokens],
            Self::Unknown => &[],
        }
    }
}

requests! {
    /// One entry.
    #[derive(Eq, PartialOrd, Ord, Hash)]
    pub struct Acl {
        #[cfg_attr(feature = "openapi", schema(examples("User:billing")))]
        pub principal: String,
        /// An IP address, or `*`.
        #[cfg_attr(feature = "openapi", schema(examples("*")))]
        pub host: String,
        pub permission: AclPermission,
        pub operation: AclOperation,
        pub resource_type: AclResourceType,
        #[cfg_attr(feature = "openapi", schema(examples("orders")))]
        pub resource_name: String,
        pub pattern: AclPattern,
    }

    /// Entries to add and to remove. A removal deletes exactly that entry.
    pub struct AclChange {
        pub add: Option<Vec<Acl>>,
        pub remove: Option<Vec<Acl>>,
    }
}

/// An [`Acl`] in a response, where its words may be newer than this version. Its schema is that of `Acl`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct OpenAcl {
    pub principal: String,
    pub host: String,
    pub permission: Open<AclPermission>,
    pub operation: Open<AclOperation>,
    pub resource_type: Open<AclResourceType>,
    pub resource_name: String,
    pub pattern: Open<AclPattern>,
}

impl OpenAcl {
    /// The entry, if all of its words are known.
    pub fn known(&self) -> Option<Acl> {
        Some(Acl {
            principal: self.principal.clone(),
            host: self.host.clone(),
            permission: self.permission.known()?,
            operation: self.operation.known()?,
            resource_type: self.resource_type.known()?,
            resource_name: self.resource_name.clone(),
            pattern: self.pattern.known()?,
        })
    }
}

impl From<Acl> for OpenAcl {
    fn from(acl: Acl) -> Self {
        Self {
            principal: acl.principal,
            host: acl.host,
            permission: acl.permission.into(),
            operation: acl.operation.into(),
            resource_type: acl.resource_type.into(),
            resource_name: acl.resource_name,
            pattern: acl.pattern.into(),
        }
    }
}

/// "topic orders", "topics starting with ord", "every topic", "the cluster".
pub fn resource_in_words(
    kind: impl Into<Open<AclResourceType>>,
    name: &str,
    pattern: impl Into<Open<AclPattern>>,
) -> String {
    let kind: Open<AclResourceType> = kind.into();
    let pattern: Open<AclPattern> = pattern.into();
    let noun = kind.as_str().replace('_', " ");
    let is_cluster = kind == AclResourceType::Cluster && name == CLUSTER_RESOURCE;
    match pattern {
        Open::Known(AclPattern::Prefixed) => format!("{noun}s starting with {name}"),
        Open::Known(AclPattern::Literal) if is_cluster => "the cluster".into(),
        Open::Known(AclPattern::Literal) if name == WILDCARD => format!("every {noun}"),
        Open::Known(AclPattern::Literal) => format!("{noun} {name}"),
        Open::Other(word) => format!("{noun} {name} ({word})"),
    }
}

/// " from 10.0.0.7", or nothing for every host.
pub fn host_in_words(host: &str) -> String {
    if host == WILDCARD { String::new() } else { format!(" from {host}") }
}

/// "ALLOW User:billing READ on topic orders from 10.0.0.7".
impl Acl {
    /// Whether it is an entry on this resource, by its name, by a prefix or by the wildcard.
    pub fn covers(&self, kind: AclResourceType, name: &str) -> bool {
        self.resource_type == kind
            && match self.pattern {
                AclPattern::Prefixed => name.starts_with(&self.resource_name),
                AclPattern::Literal => self.resource_name == name || self.resource_name == WILDCARD,
            }
    }
}

impl std::fmt::Display for OpenAcl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let permission = self.permission.as_str().to_uppercase();
        let operation = self.operation.as_str().to_uppercase();
        let resource = resource_in_words(self.resource_type, &self.resource_name, self.pattern);
        write!(f, "{permission} {} {operation} on {resource}{}", self.principal, host_in_words(&self.host))
    }
}

impl std::fmt::Display for Acl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(&OpenAcl::from(self.clone()), f)
    }
}

shapes! {
    /// What the entries say. Super users pass whatever they say, and Kafka does not tell who those are.
    pub struct AccessDecision {
        #[cfg_attr(feature = "openapi", schema(value_type = AccessVerdict))]
        pub verdict: Open<AccessVerdict>,
        /// The entry that decides, for `allowed` and `denied`.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<Acl>))]
        pub entry: Option<OpenAcl>,
        #[cfg_attr(feature = "openapi", schema(examples("Yes: ALLOW User:billing READ on topic orders.")))]
        pub explanation: String,
        pub notices: Vec<Notice>,
    }

    /// What a change of entries does to access, according to the entries alone.
    pub struct AclPreview {
        #[cfg_attr(feature = "openapi", schema(value_type = Vec<Acl>))]
        pub add: Vec<OpenAcl>,
        #[cfg_attr(feature = "openapi", schema(value_type = Vec<Acl>))]
        pub remove: Vec<OpenAcl>,
        /// Such as "User:app loses READ on topic orders".
        pub losses: Vec<String>,
        pub gains: Vec<String>,
        /// Each affected principal's access, what changes first.
        pub access: Vec<AccessChange>,
    }

    /// What a principal may do to a resource from a host.
    pub struct AccessChange {
        #[cfg_attr(feature = "openapi", schema(examples("User:billing")))]
        pub principal: String,
        pub host: String,
        #[cfg_attr(feature = "openapi", schema(value_type = AclResourceType))]
        pub resource_type: Open<AclResourceType>,
        pub resource_name: String,
        #[cfg_attr(feature = "openapi", schema(value_type = AclPattern))]
        pub pattern: Open<AclPattern>,
        #[cfg_attr(feature = "openapi", schema(value_type = Vec<AclOperation>))]
        pub before: Vec<Open<AclOperation>>,
        #[cfg_attr(feature = "openapi", schema(value_type = Vec<AclOperation>))]
        pub after: Vec<Open<AclOperation>>,
    }
}

queries! {
    pub struct AclFilter {
        /// Keeps this principal's entries.
        pub principal: Option<String>,
        /// Keeps entries for exactly this host.
        pub host: Option<String>,
        /// Keeps those that allow, or those that deny.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub permission: Option<AclPermission>,
        /// Keeps entries that name this operation.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub operation: Option<AclOperation>,
        /// Keeps entries on this type of resource.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub resource_type: Option<AclResourceType>,
        /// Keeps entries with exactly this name.
        pub resource_name: Option<String>,
        /// Keeps literal entries, or prefixed ones.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub pattern: Option<AclPattern>,
    }
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct AccessQuestion {
    /// Who asks.
    #[cfg_attr(feature = "openapi", param(example = "User:billing"))]
    pub principal: String,
    /// The client's IP address. Without it, entries for particular hosts are set aside.
    pub host: Option<String>,
    /// What they want to do.
    #[cfg_attr(feature = "openapi", param(inline))]
    pub operation: AclOperation,
    /// To what type of resource.
    #[cfg_attr(feature = "openapi", param(inline))]
    pub resource_type: AclResourceType,
    /// The resource's whole name. The cluster needs none.
    #[cfg_attr(feature = "openapi", param(example = "orders"))]
    pub resource_name: Option<String>,
}

page_schema!(AclPage, Acl);

/// An address as Java writes it, and so as Kafka matches it: `::1` is `0:0:0:0:0:0:0:1`. Other text stays as it is.
pub fn as_java_writes(host: &str) -> String {
    match host.parse::<std::net::IpAddr>().map(|address| address.to_canonical()) {
        Ok(std::net::IpAddr::V6(address)) => {
            address.segments().map(|segment| format!("{segment:x}")).join(":")
        }
        Ok(address) => address.to_string(),
        Err(_) => host.to_owned(),
    }
}
