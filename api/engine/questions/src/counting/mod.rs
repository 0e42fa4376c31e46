//! Counts records in groups.
//!
//! A [`Picker`] takes from each match what a [`Question`] needs, on the threads that scan. One [`Tally`] adds those
//! [`Picks`] up in the order of reading, so that it always stands for a known part of the records.

mod chart;
mod measures;
mod number;
mod picker;
mod question;
mod ranking;
mod splitting;
mod tally;
#[cfg(test)]
mod tests;
pub(crate) mod values;
mod walk;

pub use self::picker::{Picker, Picks};
pub use self::question::{Question, bucket_for, plausible_times};
pub use self::ranking::Ranking;
pub use self::tally::Tally;
pub(crate) use self::walk::{listing_of, seen};
