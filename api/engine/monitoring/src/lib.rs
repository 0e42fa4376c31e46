//! What only time shows: rates, time lags, statuses, history and forecasts, and the alert measures, gauges and gates
//! that rest on them. This crate is internal.

pub mod broker_metrics;
mod circumstances;
pub mod diagnosis;
pub mod gates;
pub mod gauges;
pub mod history;
pub mod measures;
pub mod monitor;
pub mod overview;
pub mod rates;
pub mod retention;
pub mod risks;
pub mod series;
mod skew;
pub mod snapshots;
pub mod status;
pub mod usage;
