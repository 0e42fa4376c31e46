//! Reads of connectors: lists from the polls, and single connectors from their workers.

mod detail;
mod gate;
mod lists;
pub mod mirror;
pub mod offsets;
mod plugins;
pub mod validation;
mod view;

pub use self::view::{exposed_masks, may_see_messages};
