//! Kafka Connect: polling its clusters, showing their connectors without their secrets, and changing them. This crate
//! is internal.

mod changes;
mod configuration;
mod connectors;
pub mod monitoring;
mod polling;
pub mod registration;
mod secrets;
mod service;
mod worker;

pub use self::changes::{ConnectorAddress, add_operations};
pub use self::service::ConnectorService;
