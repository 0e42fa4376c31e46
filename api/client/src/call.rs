//! A request with the type of its response.

use std::marker::PhantomData;

use weir_model::{ListQuery, Page};

use crate::Request;

/// A request whose response is an `R`: a JSON type, `()` for no content, or one of the markers below.
#[must_use]
pub struct Call<R> {
    pub request: Request,
    response: PhantomData<fn() -> R>,
}

/// The response is a stream with one JSON `T` on each line.
pub struct Lines<T>(PhantomData<T>);

/// The response is a stream of server-sent events, whose data is a JSON `T`.
pub struct Events<T>(PhantomData<T>);

/// The transport sends a file as the body, and the response is a JSON `T`.
pub struct Upload<T>(PhantomData<T>);

/// The response is a file.
pub struct Download;

/// The response sends a browser to another page.
pub struct Redirect;

impl<R> Call<R> {
    pub(crate) fn new(request: Request) -> Self {
        Self { request, response: PhantomData }
    }

    /// See [`Request::url`].
    pub fn url(&self, base: &str) -> String {
        self.request.url(base)
    }

    /// Sets a query parameter to text that only the server checks, such as one from the app's address.
    /// An empty value changes nothing.
    pub fn param(mut self, name: &str, value: &str) -> Self {
        if !value.is_empty() {
            self.request.set_param(name, value);
        }
        self
    }

    /// Calls [`Self::param`] for each pair.
    pub fn params(self, pairs: &[(&str, String)]) -> Self {
        pairs.iter().fold(self, |call, (name, value)| call.param(name, value))
    }

    /// Has Weir refuse the edit if the definition is no longer at this version. It also takes an `ETag`.
    pub fn if_match(mut self, version: &str) -> Self {
        let tag = if version.ends_with('"') { version.to_owned() } else { format!("\"{version}\"") };
        self.request.precondition = Some(("If-Match", tag));
        self
    }

    /// Has Weir refuse a PUT if the name is taken.
    pub fn if_absent(mut self) -> Self {
        self.request.precondition = Some(("If-None-Match", "*".into()));
        self
    }

    /// Reads the response as another type, such as `IgnoredAny`.
    pub fn read_as<T>(self) -> Call<T> {
        Call::new(self.request)
    }
}

impl<T> Call<Page<T>> {
    /// Sets those of `limit`, `cursor`, `search` and `sort` that are given.
    pub fn page(mut self, query: &ListQuery) -> Self {
        self.request.set_query(serde_json::to_value(query));
        self
    }
}

impl<R> Clone for Call<R> {
    fn clone(&self) -> Self {
        Self::new(self.request.clone())
    }
}

impl<R> PartialEq for Call<R> {
    fn eq(&self, other: &Self) -> bool {
        self.request == other.request
    }
}

#[cfg(test)]
mod tests {
    use weir_model::changes::Review;
    use weir_model::groups::{GroupFilter, GroupType};
    use weir_model::records::RecordPart;

    use super::*;
    use crate::{Method, access, changes, groups, records};

    #[test]
    fn each_name_is_one_segment() {
        assert_eq!(
            groups::find_group("eu", "a/{b}").url("/weir"),
            "/weir/api/v1/clusters/eu/groups/a%2F%7Bb%7D"
        );
        assert_eq!(groups::find_group("eu", "..").request.path, "/clusters/eu/groups/~..");
        assert_eq!(
            records::download_record("eu", "orders", 3, 4711, RecordPart::Key).request.path,
            "/clusters/eu/topics/orders/partitions/3/records/4711/key"
        );
    }

    #[test]
    fn a_query_has_what_is_given_once() {
        let filter = GroupFilter { kind: Some(GroupType::Share), ..GroupFilter::default() };
        let call = groups::list_groups("eu", &filter, &Default::default())
            .param("limit", "50")
            .page(&ListQuery { limit: Some(500), ..ListQuery::default() })
            .params(&[("search", "a&b c".into()), ("cursor", String::new())]);
        assert_eq!(call.url(""), "/api/v1/clusters/eu/groups?type=share&limit=500&search=a%26b+c");
    }

    #[test]
    fn a_body_is_json_and_a_version_is_quoted_once() {
        let request = changes::reject_change("eu", "7", &Review { reason: Some("No.".into()) }).request;
        assert_eq!(request.method, Method::Post);
        assert_eq!(request.body.as_deref(), Some(r#"{"reason":"No."}"#));
        for version in ["3", "\"3\""] {
            let request = access::delete_team("payments").if_match(version).request;
            assert_eq!(request.precondition, Some(("If-Match", "\"3\"".to_owned())));
        }
    }

    #[test]
    fn only_a_route_that_previews_can_be_given_as_text() {
        let body = serde_json::json!({});
        let call = changes::preview_by_route("eu", "/groups/billing/deletions", &body).unwrap();
        assert_eq!(call.request.path, "/clusters/eu/groups/billing/deletions");
        assert!(changes::preview_by_route("eu", "/topics/orders/records", &body).is_none());
    }
}
