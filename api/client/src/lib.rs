//! The endpoints of Weir's API, declared once for the CLI and the browser app. This crate is internal.
//!
//! Each endpoint is a function with its operation's id from openapi.yaml, such as [`groups::find_group`].
//! It returns a [`Call`], which is plain data. The CLI and the app each have a transport that sends it.

#[macro_use]
mod macros;

pub mod access;
pub mod acls;
pub mod alerts;
pub mod audit;
pub mod auth;
pub mod brokers;
mod call;
pub mod changes;
pub mod clusters;
pub mod connect;
pub mod connections;
#[cfg(test)]
mod contract;
pub mod counts;
pub mod events;
pub mod groups;
mod path;
pub mod placement;
pub mod principals;
pub mod records;
mod request;
pub mod retention;
pub mod schemas;
pub mod sources;
pub mod topics;
pub mod transactions;

pub use call::{Call, Download, Events, Lines, Redirect, Upload};
pub use request::{Method, Request};

/// What comes between Weir's own address and the path of an endpoint.
pub const API_ROOT: &str = "/api/v1";
