//! Connections to one broker.

mod address;
mod connection;
mod dialer;
mod node;
#[cfg(test)]
mod tests;
mod versions;

pub use address::Address;
pub(crate) use connection::Connection;
pub(crate) use dialer::Dialer;
pub(crate) use node::Node;
pub use versions::{Feature, OptionalApi, Versions};
