//! Signing in, and what a caller may do.

mod people;
mod permissions;

pub use people::*;
pub use permissions::*;

/// The request header that carries [`Session::csrf_token`].
pub const CSRF_HEADER: &str = "X-CSRF-Token";
pub const MIN_PASSWORD_LENGTH: usize = 12;

shapes! {
    /// Who is calling.
    #[derive(Default)]
    pub struct Session {
        /// Null when nobody is signed in.
        #[cfg_attr(feature = "openapi", schema(examples("admin")))]
        pub user: Option<String>,
        /// Those that the caller has on anything.
        pub permissions: Vec<Permission>,
        /// Where the caller's teams give them. A token's own scope narrows these further.
        pub entitlements: Vec<Entitlement>,
        pub teams: Vec<String>,
        pub sign_in: Option<SignInMethod>,
        /// The identity provider's name, if there is one. `/api/v1/auth/oidc/start` leads to it.
        pub single_sign_on: Option<String>,
        /// Whether people can sign in with their name and password in an LDAP directory.
        #[serde(default)]
        pub has_directory: bool,
        /// False while there is no user, no identity provider and no directory.
        pub can_sign_in: bool,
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

queries! {
    pub struct SignOnStart {
        /// The app's page to come back to, without the base path.
        #[cfg_attr(feature = "openapi", param(example = "/clusters/production/groups"))]
        pub next: Option<String>,
    }

    pub struct SignOnReturn {
        /// From the identity provider.
        pub code: Option<String>,
        /// From the identity provider.
        pub state: Option<String>,
        /// From the identity provider, if it refused.
        pub error: Option<String>,
        /// From the identity provider, if it refused.
        pub error_description: Option<String>,
    }
}
