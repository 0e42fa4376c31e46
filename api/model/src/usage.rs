//! When a topic or a group was last used.

use crate::{Open, Quality, Time};

shapes! {
    /// When something last happened, as far as Weir can know.
    pub struct LastUse {
        /// Null if Weir knows of no time at which it happened.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub at: Option<Time>,
        /// `exact` means to within one sample.
        #[cfg_attr(feature = "openapi", schema(value_type = Quality))]
        pub quality: Open<Quality>,
        /// Why it is an estimate or unavailable.
        pub reason: Option<String>,
        /// Without `at`: Weir has not seen it happen since it began to watch, at this time.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub none_since: Option<Time>,
    }
}

impl LastUse {
    pub fn unavailable(reason: &str) -> Self {
        Self { at: None, quality: Quality::Unavailable.into(), reason: Some(reason.into()), none_since: None }
    }
}

queries! {
    pub struct UnusedFilter {
        /// Keeps those that Weir knows to have been unused for this long: a topic that has been neither written nor
        /// read by a group, or a group that has had no member and no new commit.
        #[cfg_attr(feature = "openapi", param(example = "7d"))]
        pub unused_for: Option<String>,
    }
}
