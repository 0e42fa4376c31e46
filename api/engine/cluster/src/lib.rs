//! The Kafka clusters that Weir watches: how each is reached, its samples, and the reading of its logs. Subjects add
//! their own state and tasks to a cluster through `supervision::ClusterSubject`. This crate is internal.

pub mod acl_codes;
pub mod capabilities;
pub mod clusters;
pub mod connections;
pub mod exporter;
pub mod live_signals;
pub mod quotas;
pub mod reading;
pub mod record_audit;
pub mod registration;
pub mod samples;
mod search;
pub mod supervision;
pub mod topic_settings;
pub mod transactions;
pub mod visibility;
