//! Runs a count of a topic or of a source, and gives it as pages, as a stream or as a file.

mod export;
mod pages;
mod run;

pub(crate) use self::pages::CountCursor;
pub use self::run::CountLimits;
pub(crate) use self::run::{Count, CountInput, InputReport, PAGE_TIME_LIMIT};
