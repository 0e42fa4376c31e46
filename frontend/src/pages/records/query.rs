//! From the page's address to the API's parameters.

use weir_model::fields::split_list;

use crate::location::{self, params};

type Pairs = Vec<(&'static str, String)>;

pub const CRITERIA: [&str; 7] = ["contains", "within", "key", "key_partition", "filter", "origin", "cause"];
pub const RANGES: [&str; 6] = ["min_offset", "max_offset", "since", "until", "landed_since", "landed_until"];
pub const FORMATS: [&str; 4] = ["key_format", "key_schema", "value_format", "value_schema"];

/// The address's `from`. People mostly want the newest records, so that is the page's default.
pub fn from() -> String {
    let implied = || {
        ["offset", "time"]
            .into_iter()
            .find(|name| location::param(name).is_some())
            .unwrap_or("latest")
            .to_owned()
    };
    location::param("from").unwrap_or_else(implied)
}

pub fn is_tail() -> bool {
    location::param("tail").is_some()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mode {
    Browse,
    Search,
    Counts,
    Tail,
}

pub fn mode() -> Mode {
    match location::param("counts") {
        Some(_) => Mode::Counts,
        None if is_tail() => Mode::Tail,
        None if is_search() => Mode::Search,
        None => Mode::Browse,
    }
}

pub fn is_search() -> bool {
    !params(&[&CRITERIA[..], &["since", "until", "uncommitted"]].concat()).is_empty()
}

pub fn fields() -> Vec<String> {
    list("fields")
}

/// The entries of a parameter that has commas between them.
pub fn list(name: &str) -> Vec<String> {
    split_list(&location::param(name).unwrap_or_default()).into_iter().map(str::to_owned).collect()
}

pub fn of_record() -> Pairs {
    [params(&FORMATS), params(&["uncommitted"])].concat()
}

pub fn of_tail() -> Pairs {
    [params(&CRITERIA), params(&FORMATS), params(&["partition"])].concat()
}

/// A browse is a search without criteria.
pub fn of_search() -> Pairs {
    let start = match location::param("current") {
        Some(_) => params(&["current"]),
        None => [params(&["offset", "time"]), vec![("from", from())]].concat(),
    };
    [of_tail(), start, params(&RANGES), params(&["fields", "uncommitted"])].concat()
}

/// A count covers the ranges, wherever a browse would begin.
pub fn of_counts() -> Pairs {
    let own = params(&["partition", "uncommitted", "by", "measures", "bucket", "sort"]);
    [params(&CRITERIA), params(&FORMATS), params(&RANGES), own].concat()
}
