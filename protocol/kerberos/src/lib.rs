//! The system's MIT Kerberos, which is loaded only when a login needs it, so that Weir starts without it. Using the
//! system's own library means that krb5.conf, trusts between realms and every kind of ticket cache work as for kinit.
//!
//! A call that may ask the KDC blocks. Errors are sentence fragments. This crate is internal.

mod library;
mod session;
mod tickets;

pub use self::session::Session;
pub use self::tickets::{Refusal, TicketSource, Tickets};
