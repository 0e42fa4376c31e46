//! Users, teams, roles and tokens, and the ways of signing in. The store holds only digests of tokens, so a copy of it
//! signs nobody in. This crate is internal.

mod attempts;
mod claims;
mod configured;
mod definitions;
mod directory;
mod grants;
mod outside_users;
mod passwords;
mod roles;
mod service;
mod sessions;
mod setup;
mod sign_on;
mod teams;
mod token_uses;
mod tokens;
mod users;

pub use self::configured::ConfiguredAccess;
pub use self::definitions::{TeamAuthority, add_definitions};
pub use self::directory::{Directory, DirectorySettings};
pub use self::service::{Accounts, Credential};
pub use self::sessions::NewSession;
pub use self::setup::recovery_token;
pub use self::sign_on::{Provider, SignOn};
