//! Alerting. Rules are evaluated against what subjects measure, a stored alert tracks each condition that holds, and
//! notifications are sent through a queue in the store. Subjects register their measures as a `MeasureSource`. This
//! crate is internal.

mod channels;
#[cfg(test)]
mod connector_tests;
mod delivery;
mod destination;
mod email;
mod evaluation;
mod health;
mod lifecycle;
mod measurements;
mod messages;
mod rules;
mod sending;
mod service;
mod silences;
#[cfg(test)]
mod tests;

pub use self::delivery::run_delivery;
pub use self::evaluation::Evaluator;
pub use self::health::evaluation_status;
pub use self::measurements::{
    AlertDescription, AlertSubject, ClusterReadings, GroupProblem, MeasureSource, MeasuredLevel, Measurement,
    Readings, RuleSelection, topic_names,
};
pub use self::messages::ApprovalRequest;
pub use self::rules::checked_rule;
pub use self::service::{AlertOptions, Alerts, add_definitions, alert_overview, alerts_fired_since};
