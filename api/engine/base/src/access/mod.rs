//! Who is calling, and what they may do. How people sign in and get their rights is the business of
//! weir-accounts.

mod caller;
mod names;
mod resources;
mod scope;

pub use self::caller::{Actor, Caller, Precondition, UsedToken, Voucher, cluster_not_found};
pub use self::names::{NameSet, checked_patterns, is_among};
pub use self::resources::{NameKind, ResourceNames};
pub use self::scope::{Scope, is_unlimited, unlimited};
