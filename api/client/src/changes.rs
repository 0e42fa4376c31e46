//! Changes that have been previewed. Each subject has the endpoints that preview its own.

use serde_json::Value;
use weir_model::Page;
use weir_model::changes::jobs::Throttle;
use weir_model::changes::{Apply, Change, ChangeFilter, NoFields, Review, is_preview_route};
use weir_model::names::to_segment;

use crate::{Call, Method, Request};

endpoints! {
    Get "/clusters/{cluster}/changes"
    list_changes(cluster) query(filter: ChangeFilter) -> Page<Change>;

    Get "/approvals"
    list_approvals() -> Page<Change>;

    Get "/clusters/{cluster}/changes/{id}"
    find_change(cluster, id) -> Change;

    Post "/clusters/{cluster}/changes/{id}/apply"
    apply_change(cluster, id) body(Apply) -> Change;

    Post "/clusters/{cluster}/changes/{id}/approve"
    approve_change(cluster, id) body(Review) -> Change;

    Post "/clusters/{cluster}/changes/{id}/reject"
    reject_change(cluster, id) body(Review) -> Change;

    Post "/clusters/{cluster}/changes/{id}/cancel"
    cancel_change(cluster, id) body(NoFields) -> Change;

    Post "/clusters/{cluster}/changes/{id}/pause"
    pause_change(cluster, id) body(NoFields) -> Change;

    Post "/clusters/{cluster}/changes/{id}/resume"
    resume_change(cluster, id) body(NoFields) -> Change;

    Post "/clusters/{cluster}/changes/{id}/throttle"
    throttle_change(cluster, id) body(Throttle) -> Change;

    Post "/clusters/{cluster}/changes/{id}/previews"
    preview_again(cluster, id) body(NoFields) -> Change;

    Post "/clusters/{cluster}/changes/{id}/undos"
    preview_undo(cluster, id) body(NoFields) -> Change;
}

/// Previews any change by its route under the cluster, as a `ChangeRequest` has it. It is None for a route
/// that does not only preview, since that would act at once.
pub fn preview_by_route(cluster: &str, route: &str, body: &Value) -> Option<Call<Change>> {
    if !is_preview_route(route) {
        return None;
    }
    let mut request = Request::new(Method::Post, format!("/clusters/{}{route}", to_segment(cluster)));
    request.body = Some(body.to_string());
    Some(Call::new(request))
}
