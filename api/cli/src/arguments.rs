//! The flags and the parsers of values that several commands share.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use clap::Args;
use serde::de::DeserializeOwned;
use weir_model::usage::UnusedFilter;
use weir_model::{ListQuery, Time, amounts};
use weir_yaml::Word;

/// For a list that is read to its end.
#[derive(Args)]
pub struct ListFlags {
    /// List only results whose name contains this text
    #[arg(long)]
    search: Option<String>,
    /// The field to sort by. Put - before it for descending order
    #[arg(long, allow_hyphen_values = true)]
    sort: Option<String>,
}

impl ListFlags {
    pub fn query(self) -> ListQuery {
        ListQuery { search: self.search, sort: self.sort, ..ListQuery::default() }
    }
}

#[derive(Args)]
pub struct UnusedFlag {
    /// List only results that Weir knows have been unused for this long, such as 7d
    #[arg(long, value_name = "DURATION")]
    unused_for: Option<String>,
}

impl UnusedFlag {
    pub fn filter(self) -> UnusedFilter {
        UnusedFilter { unused_for: self.unused_for }
    }
}

pub fn parse_duration(written: &str) -> Result<Duration, String> {
    amounts::duration_in_whole_seconds(written).map_err(|error| format!("the value is not {error}"))
}

/// Reads a time with its zone, or how long ago it was.
pub fn parse_time(written: &str) -> Result<Time, String> {
    if let Ok(time) = written.parse::<Time>() {
        return Ok(time);
    }
    let ago = match amounts::duration_in_whole_seconds(written) {
        Err(error @ amounts::AmountError::AmbiguousComma) => return Err(format!("the value is not {error}")),
        parsed => parsed.ok(),
    };
    let since_epoch = ago.and_then(|ago| SystemTime::now().checked_sub(ago)?.duration_since(UNIX_EPOCH).ok());
    since_epoch.and_then(|since| Time::from_timestamp_millis(since.as_millis() as i64)).ok_or_else(|| {
        "give a time with its zone, such as 2026-01-31T10:00:00Z, or how long ago, such as 2h".into()
    })
}

/// Reads a count or an offset, which may have separators between its thousands.
pub fn parse_whole_number(written: &str) -> Result<i64, String> {
    amounts::whole_number(written).map_err(|error| format!("the value is not {error}"))
}

/// Reads one of the API's words, in any letter case.
pub fn parse_word<T: DeserializeOwned>(written: &str) -> Result<T, String> {
    serde_json::from_value::<Word<T>>(written.into())
        .map(|Word(word)| word)
        .map_err(|error| error.to_string())
}
