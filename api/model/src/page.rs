//! What every list takes and gives.

use serde::{Deserialize, Deserializer};

use crate::Time;

/// One page of a list. `page_schema!` describes it in the OpenAPI document.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next_cursor: Option<String>,
    pub total: Option<i64>,
    pub sampled_at: Option<Time>,
    pub notices: Vec<Notice>,
}

shapes! {
    /// Something that is missing, hidden or adjusted, and why.
    pub struct Notice {
        /// Stable, for programs.
        #[cfg_attr(feature = "openapi", schema(examples("groups_incomplete")))]
        pub code: String,
        #[cfg_attr(feature = "openapi", schema(examples("Groups may be missing: broker 2 at kafka-2:9092 did not answer in time.")))]
        pub message: String,
    }
}

impl Notice {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into() }
    }
}

queries! {
    pub struct ListQuery {
        /// Items on a page: 50 by default, and cut to 500.
        #[cfg_attr(feature = "openapi", param(minimum = 1, example = 50))]
        pub limit: Option<i64>,
        /// The previous page's `next_cursor`.
        pub cursor: Option<String>,
        /// Keeps items whose name contains this, in any letter case.
        pub search: Option<String>,
        /// A field that the operation names, with `-` before it for descending order. Unknown values come
        /// last.
        pub sort: Option<String>,
    }
}

/// The `+` of a zone offset arrives as a space when it was pasted into a URL unescaped.
pub(crate) fn time_in_query<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Time>, D::Error> {
    let written = String::deserialize(deserializer)?;
    let with_plus = || written.rsplit_once(' ').map(|(clock, zone)| format!("{clock}+{zone}"));
    let time = written.parse().ok().or_else(|| with_plus()?.parse().ok());
    time.map(Some).ok_or_else(|| {
        serde::de::Error::custom("expected a time with its zone, such as 2026-01-31T10:00:00Z")
    })
}
