//! Lists subjects and shows their schemas, from the schema registry and from uploads.

use std::sync::Arc;

use weir_base::paging::{self, Listed, SortValue};
use weir_base::wording::{quoted, sentence};
use weir_base::{Error, ErrorKind, Instance, Result, Scope};
use weir_cluster::clusters::Clusters;
use weir_model::decoding::{SchemaVersion, Subject, VersionQuery};
use weir_model::{ListQuery, Notice, Page};

use crate::decoding::{record_settings, schema_registry};
use crate::schemas::{SchemaError, split_context, type_of_upload};

/// Lists subjects and shows their schemas.
pub struct SubjectService {
    instance: Arc<Instance>,
    clusters: Arc<Clusters>,
}

impl SubjectService {
    pub fn new(clusters: &Arc<Clusters>) -> Self {
        Self { instance: clusters.instance.clone(), clusters: clusters.clone() }
    }

    pub async fn list_subjects(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
    ) -> Result<Page<Subject>> {
        let cluster = self.clusters.find(scope, cluster)?;
        let settings = record_settings(&cluster);
        let uploaded =
            settings.schemas.iter().filter(|schema| is_upload_visible(scope, &settings, &schema.name));
        let mut subjects: Vec<_> =
            uploaded.map(|schema| Subject { name: schema.name.clone(), uploaded: true }).collect();
        let registered = match schema_registry(&cluster) {
            Some(registry) => self
                .instance
                .tasks
                .read(async move { Ok(registry.subjects().await) })
                .await?
                .map_err(|error| Notice::new("subjects_incomplete", sentence(error))),
            None => Err(Notice::new(
                "no_registry",
                "This cluster has no schema registry. An administrator can add one to its connection.",
            )),
        };
        let names = registered.iter().flatten().filter(|name| is_visible(scope, name));
        subjects.extend(names.map(|name| Subject { name: name.clone(), uploaded: false }));
        let mut page = paging::page(subjects, query, Clone::clone)?;
        page.total = page
            .total
            .filter(|_| !matches!(&registered, Err(notice) if notice.code == "subjects_incomplete"));
        page.notices.extend(registered.err());
        Ok(page)
    }

    pub async fn find_schema(
        &self,
        scope: &Scope,
        cluster: &str,
        subject: &str,
        query: VersionQuery,
    ) -> Result<SchemaVersion> {
        let cluster = self.clusters.find(scope, cluster)?;
        let subject = subject.to_owned();
        let not_found = || Error::from(SchemaError::NotFound(format!("subject {}", quoted(&subject))));
        if query.uploaded == Some(true) {
            let settings = record_settings(&cluster);
            let found = settings
                .schemas
                .iter()
                .find(|schema| schema.name == subject && is_upload_visible(scope, &settings, &subject));
            let text = found.ok_or_else(not_found)?.text.clone();
            return Ok(SchemaVersion {
                subject,
                version: 1,
                versions: vec![1],
                id: None,
                schema_type: type_of_upload(&text),
                text,
                references: Vec::new(),
            });
        }
        let registry =
            schema_registry(&cluster).filter(|_| is_visible(scope, &subject)).ok_or_else(not_found)?;
        let read = async move {
            let versions = registry.versions(&subject).await?;
            let found = registry.version(&subject, query.version).await?;
            let version = found.version.unwrap_or_default();
            let id = found.id;
            let schema_type = found.kind();
            Ok(SchemaVersion {
                subject,
                version,
                versions,
                id,
                schema_type,
                references: found.references.unwrap_or_default(),
                text: found.schema,
            })
        };
        self.instance.tasks.read(read).await
    }
}

/// A subject that is not named after a topic is visible only to callers who can see every topic.
pub fn is_visible(scope: &Scope, subject: &str) -> bool {
    scope.topics.is_all()
        || subject
            .strip_suffix("-value")
            .or(subject.strip_suffix("-key"))
            .map(|name| split_context(name).map_or(name, |(_, topic)| topic))
            .is_some_and(|topic| scope.topics.contains(topic))
}

fn is_upload_visible(scope: &Scope, settings: &weir_model::decoding::RecordSettings, name: &str) -> bool {
    let mut uses = settings.formats.iter().filter(|rule| {
        [&rule.key_schema, &rule.value_schema].iter().any(|schema| schema.as_deref() == Some(name))
    });
    scope.topics.is_all() || uses.any(|rule| scope.topics.contains(&rule.topics))
}

impl From<SchemaError> for Error {
    fn from(error: SchemaError) -> Self {
        match error {
            SchemaError::NotFound(_) => Self::not_found("subject_not_found", sentence(error)),
            _ => Self::new(ErrorKind::Unavailable, "registry_unavailable", sentence(error)),
        }
    }
}

impl Listed<SubjectService> for Subject {
    const FIELDS: &[&str] = &[];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.name, "", self.uploaded.into())
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        None
    }
}
