//! Counts records in groups, and profiles a sample of them. It is given the records, and does not know where they come
//! from. This crate is internal.

pub mod counting;
pub mod profiling;
