shapes! {
    /// An error, as RFC 9457 describes.
    #[cfg_attr(feature = "openapi", schema(examples(json!({
        "type": "about:blank", "title": "Not Found", "status": 404, "code": "group_not_found",
        "detail": "There is no group \"biling\" in this cluster. Check the name against the list of groups."
    }))))]
    pub struct Problem {
        #[serde(rename = "type")]
        pub kind: String,
        pub title: String,
        pub status: i32,
        /// Stable, for programs.
        pub code: String,
        /// The cause, and what to do about it.
        pub detail: String,
    }
}
