//! What records' bytes mean: schemas, decoding, masks, and the matching of searches. This crate is internal.

pub mod decoding;
pub mod matching;
pub mod schemas;
