//! Bytes on the wire: the requests that the client can send, and a reader for hand-decoded ones.

#[macro_use]
mod api;
mod reader;

pub(crate) use api::{Api, Lane, Within, text, topic_name};
pub(crate) use reader::{Malformed, Reader};
