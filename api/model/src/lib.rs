//! The JSON types of Weir's API, shared by the server, the CLI and the browser app. This crate is internal:
//! the published contract is `openapi.yaml`, which takes its descriptions from these doc comments.

#[macro_use]
mod macros;

pub mod access;
pub mod acls;
pub mod alerts;
pub mod amounts;
pub mod audit;
pub mod broker_metrics;
pub mod brokers;
pub mod capabilities;
pub mod changes;
pub mod clusters;
pub mod connect;
pub mod connections;
pub mod counts;
pub mod decoding;
pub mod fields;
mod figure;
pub mod flow;
pub mod gates;
pub mod groups;
pub mod history;
pub mod names;
mod open;
mod page;
pub mod patterns;
pub mod placement;
pub mod principals;
mod problem;
pub mod producing;
pub mod profile;
pub mod promises;
pub mod records;
pub mod republishing;
pub mod retention;
pub mod schemas;
pub mod search;
mod secret;
mod services;
pub mod settings;
pub mod signals;
pub mod sizes;
pub mod sources;
pub mod state;
pub mod status;
pub mod text;
pub mod timeline;
pub mod topics;
pub mod transactions;
pub mod usage;

pub use figure::{Figure, Quality};
pub use open::{Enumeration, Open};
pub use page::{ListQuery, Notice, Page};
pub use problem::Problem;
pub use secret::Secret;

/// Written as RFC 3339, in UTC.
pub type Time = chrono::DateTime<chrono::Utc>;
