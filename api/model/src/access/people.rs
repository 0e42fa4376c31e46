//! Users, their teams, those teams' roles, and API tokens.

use super::{Entitlement, Permission};
use crate::{Secret, Time};

words! {
    /// How a user signs in. One who can't is an owner for a pipeline's tokens.
    SignInMethod {
        Password = "password",
        SingleSignOn = "single_sign_on",
        Directory = "directory",
        None = "none",
    }
}

shapes! {
    /// A person, or a pipeline's account.
    pub struct User {
        #[cfg_attr(feature = "openapi", schema(examples("ada")))]
        pub name: String,
        pub sign_in: SignInMethod,
        /// A disabled user can't sign in, and their tokens do not work.
        pub disabled: bool,
        pub teams: Vec<String>,
        /// As the identity provider or the directory gave them at the last sign-in.
        pub provider_groups: Vec<String>,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub created_at: Time,
        /// When the provider's groups stop counting, unless the user signs in again before.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub provider_groups_until: Option<Time>,
        /// For `If-Match`.
        pub version: String,
    }

    /// A named set of permissions.
    #[derive(Default)]
    pub struct Role {
        #[cfg_attr(feature = "openapi", schema(examples("operator")))]
        pub name: String,
        pub description: Option<String>,
        pub permissions: Vec<Permission>,
        /// It can't be changed or deleted.
        pub built_in: bool,
        /// It comes from weir.yaml, and can be changed only there.
        #[serde(default)]
        pub from_configuration: bool,
        /// For `If-Match`.
        pub version: String,
    }

    /// People who hold the same roles.
    #[derive(Default)]
    pub struct Team {
        #[cfg_attr(feature = "openapi", schema(examples("payments")))]
        pub name: String,
        /// Users' names.
        pub members: Vec<String>,
        /// Whoever the identity provider or the directory puts in one of these is a member too.
        pub provider_groups: Vec<String>,
        pub grants: Vec<Grant>,
        /// It comes from weir.yaml, and can be changed only there.
        #[serde(default)]
        pub from_configuration: bool,
        /// For `If-Match`.
        pub version: String,
    }

    /// An API token. It can do what both its scope and its owner allow at the moment of use.
    pub struct Token {
        pub id: String,
        #[cfg_attr(feature = "openapi", schema(examples("deploy")))]
        pub name: String,
        pub owner: String,
        pub scope: Entitlement,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub created_at: Time,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub expires_at: Time,
        /// To the minute. Null if no use has been recorded.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub last_used_at: Option<Time>,
        /// False for a token that an older Weir made and that has not been used since, as its earlier uses were not recorded.
        pub last_use_known: bool,
        /// The token does not work while its owner is disabled.
        pub owner_disabled: bool,
        /// The bearer token. Only the answer that creates it has it.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
        pub secret: Option<Secret>,
    }
}

requests! {
    /// A role, on the names that match. In a pattern, `*` stands for any text, and an empty list matches nothing.
    pub struct Grant {
        #[cfg_attr(feature = "openapi", schema(examples("operator")))]
        pub role: String,
        #[cfg_attr(feature = "openapi", schema(examples(json!(["production"]))))]
        pub clusters: Vec<String>,
        #[cfg_attr(feature = "openapi", schema(examples(json!(["payments.*"]))))]
        #[serde(default)]
        pub topics: Vec<String>,
        #[cfg_attr(feature = "openapi", schema(examples(json!(["payments-*"]))))]
        #[serde(default)]
        pub groups: Vec<String>,
        /// Without any, the grant gives no permission on connectors. The administrator role on every cluster, topic
        /// and group covers every connector, whatever is given here.
        #[cfg_attr(feature = "openapi", schema(examples(json!(["payments-*"]))))]
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub connectors: Vec<String>,
    }

    /// A local user.
    pub struct UserInput {
        #[cfg_attr(feature = "openapi", schema(examples("ada")))]
        pub name: String,
        /// Without one they can't sign in, and can only own tokens.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = Password))]
        pub password: Option<Secret>,
        pub teams: Option<Vec<String>>,
    }

    /// What is left out stays as it is. A new password, or disabling, ends the user's sessions.
    pub struct UserUpdate {
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = Password))]
        pub password: Option<Secret>,
        pub disabled: Option<bool>,
    }

    /// A new password for the caller.
    pub struct PasswordChange {
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = Password))]
        pub current_password: Secret,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = Password, min_length = 12, max_length = 1024))]
        pub password: Secret,
    }

    /// A role, whole. It gains whatever its permissions include.
    pub struct RoleDefinition {
        pub description: Option<String>,
        pub permissions: Vec<Permission>,
    }

    /// A team, whole.
    pub struct TeamDefinition {
        pub members: Option<Vec<String>>,
        pub provider_groups: Option<Vec<String>>,
        pub grants: Vec<Grant>,
    }

    /// A token to create. Patterns that are left out match all that the owner may reach.
    pub struct TokenInput {
        #[cfg_attr(feature = "openapi", schema(examples("deploy")))]
        pub name: String,
        /// The caller by default. Only an administrator can name another user.
        pub owner: Option<String>,
        pub permissions: Vec<Permission>,
        pub clusters: Option<Vec<String>>,
        pub topics: Option<Vec<String>>,
        pub groups: Option<Vec<String>>,
        pub connectors: Option<Vec<String>>,
        /// In 90 days by default, and in 366 at most.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub expires_at: Option<Time>,
    }
}

page_schema!(UserPage, User);
page_schema!(RolePage, Role);
page_schema!(TeamPage, Team);
page_schema!(TokenPage, Token);
