//! Numbers that say how good they are.

use crate::Open;

words! {
    /// How far a figure can be trusted.
    Quality {
        Exact = "exact",
        Estimate = "estimate",
        Unavailable = "unavailable",
    }
}

shapes! {
    /// A number, with how good it is. What is unknown is never given as 0.
    #[cfg_attr(feature = "openapi", schema(examples(json!({"value": 12400, "quality": "exact", "reason": null}))))]
    pub struct Figure {
        /// Null when unavailable.
        pub value: Option<i64>,
        #[cfg_attr(feature = "openapi", schema(value_type = Quality))]
        pub quality: Open<Quality>,
        /// Why it is an estimate or unavailable.
        pub reason: Option<String>,
    }
}

impl Figure {
    pub fn exact(value: i64) -> Self {
        Self { value: Some(value), quality: Quality::Exact.into(), reason: None }
    }

    pub fn estimate(value: i64, reason: impl Into<String>) -> Self {
        Self { value: Some(value), quality: Quality::Estimate.into(), reason: Some(reason.into()) }
    }

    pub fn unavailable(reason: impl Into<String>) -> Self {
        Self { value: None, quality: Quality::Unavailable.into(), reason: Some(reason.into()) }
    }

    /// Adds a cause for doubt, if there is one. An exact figure becomes an estimate.
    #[must_use]
    pub fn doubted(self, cause: Option<&str>) -> Self {
        match (cause, self.value, &self.reason) {
            (Some(cause), Some(value), Some(earlier)) => Self::estimate(value, format!("{earlier} {cause}")),
            (Some(cause), Some(value), None) => Self::estimate(value, cause),
            _ => self,
        }
    }
}
