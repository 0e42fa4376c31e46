//! Finds the subject and the version that a record's schema id stands for.

use std::time::Duration;

use serde::Deserialize;
use weir_base::Scope;
use weir_cluster::clusters::Cluster;
use weir_formats::decoding::schema_registry;
use weir_formats::schemas::{SchemaId, is_visible, topic_of};
use weir_model::access::Permission;
use weir_model::records::RecordPart;

/// The profile is of use without the versions, so it does not wait long for them.
const TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
struct Registration {
    subject: String,
    version: i32,
}

/// Of the subjects that have the schema and that the caller may read, it prefers the topic's own.
pub(super) async fn registration_of(
    cluster: &Cluster,
    scope: &Scope,
    topic: &str,
    part: RecordPart,
    id: Option<SchemaId>,
) -> Option<(String, i32)> {
    let Some(SchemaId::Id(id)) = id.filter(|_| scope.has(Permission::SchemaRead)) else { return None };
    let registry = schema_registry(cluster)?;
    let path = format!("schemas/ids/{id}/versions");
    let reading = registry.get::<Vec<Registration>>(&path, || format!("subjects of schema {id}"));
    let registrations = tokio::time::timeout(TIMEOUT, reading).await.ok()?.ok()?;
    let scope = scope.working_under(Permission::SchemaRead);
    let visible = registrations.into_iter().filter(|it| is_visible(&scope, &it.subject));
    visible.min_by_key(|it| topic_of(&it.subject) != Some((topic, part))).map(|it| (it.subject, it.version))
}
