//! Looking at schemas.

use weir_model::decoding::{SchemaVersion, Subject, VersionQuery};
use weir_model::{ListQuery, Notice, Page};

use super::{Miss, type_of_upload};
use crate::paging::{self, Listed, SortValue};
use crate::wording::{quoted, sentence};
use crate::{Engine, Error, ErrorKind, Result, Scope};

impl Engine {
    pub async fn list_subjects(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
    ) -> Result<Page<Subject>> {
        let cluster = self.cluster(scope, cluster)?;
        let settings = cluster.record_settings();
        let uploaded =
            settings.schemas.iter().filter(|schema| is_upload_visible(scope, &settings, &schema.name));
        let mut subjects: Vec<_> =
            uploaded.map(|schema| Subject { name: schema.name.clone(), uploaded: true }).collect();
        let registered = match cluster.registry.clone() {
            Some(registry) => self
                .tasks
                .read(async move { Ok(registry.subjects().await) })
                .await?
                .map_err(|miss| Notice::new("subjects_incomplete", sentence(miss))),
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
        let (cluster, subject) = (self.cluster(scope, cluster)?, subject.to_owned());
        let not_found = || Error::from(Miss::Absent(format!("subject {}", quoted(&subject))));
        if query.uploaded == Some(true) {
            let settings = cluster.record_settings();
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
            cluster.registry.clone().filter(|_| is_visible(scope, &subject)).ok_or_else(not_found)?;
        let read = async move {
            let (versions, found) =
                (registry.versions(&subject).await?, registry.version(&subject, query.version).await?);
            let (version, id, schema_type) = (found.version.unwrap_or_default(), found.id, found.kind());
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
        self.tasks.read(read).await
    }
}

/// A subject that is not named after a topic is only for those who see every topic.
pub(crate) fn is_visible(scope: &Scope, subject: &str) -> bool {
    scope.topics.is_all()
        || subject
            .strip_suffix("-value")
            .or(subject.strip_suffix("-key"))
            .map(|topic| {
                topic
                    .strip_prefix(":.")
                    .and_then(|rest| rest.split_once(':'))
                    .map_or(topic, |(_, topic)| topic)
            })
            .is_some_and(|topic| scope.topics.contains(topic))
}

fn is_upload_visible(scope: &Scope, settings: &weir_model::decoding::RecordSettings, name: &str) -> bool {
    let mut uses = settings.formats.iter().filter(|rule| {
        [&rule.key_schema, &rule.value_schema].iter().any(|schema| schema.as_deref() == Some(name))
    });
    scope.topics.is_all() || uses.any(|rule| scope.topics.contains(&rule.topics))
}

impl From<Miss> for Error {
    fn from(miss: Miss) -> Self {
        match miss {
            Miss::Absent(_) => Self::not_found("subject_not_found", sentence(miss)),
            _ => Self::new(ErrorKind::Unavailable, "registry_unavailable", sentence(miss)),
        }
    }
}

impl Listed for Subject {
    const FIELDS: &[&str] = &[];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.name, "", self.uploaded.into())
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        None
    }
}
