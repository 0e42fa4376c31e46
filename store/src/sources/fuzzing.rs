//! This crate's parsers, for `fuzz/`. Each takes any bytes, and panics only if something is wrong.

use super::row::Reader;
use super::{Row, clickhouse};

/// As ClickHouse's answer, and as a record's value.
pub fn rows(bytes: &[u8]) {
    let landed = Row { value: Some(bytes.into()), packed_headers: bytes.into(), ..Row::default() };
    for row in clickhouse::decode(&mut Reader(bytes)).into_iter().chain([landed]) {
        row.view().flatten(&mut |_, _| ());
        row.view().field(&["value".into(), "a".into()]);
    }
}
