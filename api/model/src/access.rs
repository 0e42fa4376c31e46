//! Signing in, and what a caller may do.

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
        RecordRead = "record:read",
        AccessRuleRead = "access-rule:read",
        AccessRuleWrite = "access-rule:write",
        TransactionRead = "transaction:read",
        TransactionAbort = "transaction:abort",
        ChangeRead = "change:read",
        AuditRead = "audit:read",
        MetricsRead = "metrics:read",
    }
}

/// The request header that carries [`Session::csrf_token`].
pub const CSRF_HEADER: &str = "X-CSRF-Token";
pub const SHORTEST_PASSWORD: usize = 12;

shapes! {
    /// Who is calling.
    pub struct Session {
        /// Null when nobody is signed in.
        #[cfg_attr(feature = "openapi", schema(examples("admin")))]
        pub user: Option<String>,
        pub permissions: Vec<Permission>,
        /// A browser sends it as `X-CSRF-Token` with every request other than GET.
        pub csrf_token: Option<String>,
        /// True until the administrator's password has been set.
        pub setup_required: bool,
    }
}

/// A user's name and password.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    #[cfg_attr(feature = "openapi", schema(examples("admin")))]
    pub username: String,
    #[cfg_attr(feature = "openapi", schema(format = Password))]
    pub password: String,
}

/// The administrator's first password.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// What follows `#` in the link that Weir printed when it started.
    #[cfg_attr(feature = "openapi", schema(examples("q2Vt0X9a7mWcYh3LxkR1sPdE8uJfNb5ZgTo4AiCy6Hw")))]
    pub token: String,
    #[cfg_attr(feature = "openapi", schema(format = Password, min_length = 12, max_length = 1024))]
    pub password: String,
}
