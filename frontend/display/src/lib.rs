//! The parts of the browser app that need neither a browser nor Leptos, so that their tests build quickly.

pub mod address;
pub mod bytes;
pub mod chart;
pub mod columns;
pub mod connectors;
pub mod faults;
pub mod filters;
pub mod json;
pub mod preview;
pub mod ranges;
pub mod settings;
pub mod text;
