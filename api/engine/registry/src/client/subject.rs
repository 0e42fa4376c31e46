//! Reads and deletes the versions of one subject.

use reqwest::Method;
use serde::Deserialize;
use weir_base::wording::quoted;
use weir_changes::Sent;
use weir_formats::schemas::{
    ParsedSchema, RegisteredSchema, SchemaError, SchemaId, in_context_of, segment_of, split_context,
};
use weir_model::decoding::SchemaType;
use weir_model::schemas::SchemaReference;

use super::{RegistryClient, if_found};

const SCHEMAS_PER_PAGE: usize = 1000;
const MAX_LISTED_SCHEMAS: usize = 50_000;

#[derive(Clone)]
pub(crate) struct SubjectClient {
    pub client: RegistryClient,
    pub name: String,
    /// The name as a part of a URL.
    pub(super) segment: String,
}

/// The numbers of a subject's versions, in order. Both lists are empty if there is no such subject.
pub(crate) struct History {
    pub live: Vec<i32>,
    /// Those that are deleted softly.
    pub deleted: Vec<i32>,
}

pub(crate) struct Version {
    pub number: i32,
    pub id: Option<i32>,
    guid: Option<String>,
    pub kind: SchemaType,
    pub text: String,
    pub references: Vec<SchemaReference>,
}

/// A place where a schema is registered.
#[derive(Deserialize)]
pub(crate) struct Usage {
    pub subject: String,
    pub version: i32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ApicurioIds {
    global_id: i64,
    content_id: i64,
}

impl History {
    pub fn all(&self) -> Vec<i32> {
        let mut all = [self.live.as_slice(), self.deleted.as_slice()].concat();
        all.sort_unstable();
        all
    }
}

impl Version {
    pub(super) fn of(found: RegisteredSchema) -> Result<Self, SchemaError> {
        let unnumbered = || SchemaError::Unavailable("gave a schema without its version".into());
        Ok(Self {
            kind: found.kind(),
            number: found.version.ok_or_else(unnumbered)?,
            id: found.id,
            guid: found.guid,
            text: found.schema,
            references: found.references.unwrap_or_default(),
        })
    }
}

impl SubjectClient {
    /// It is empty if there is no such subject.
    pub async fn live_versions(&self) -> Result<Vec<i32>, SchemaError> {
        self.version_numbers("").await
    }

    pub async fn history(&self) -> Result<History, SchemaError> {
        let (live, mut deleted) =
            tokio::try_join!(self.live_versions(), self.version_numbers("?deleted=true"))?;
        deleted.retain(|number| live.binary_search(number).is_err());
        Ok(History { live, deleted })
    }

    async fn version_numbers(&self, query: &str) -> Result<Vec<i32>, SchemaError> {
        let path = format!("subjects/{}/versions{query}", self.segment);
        let read =
            self.client.registry.get::<Vec<i32>>(&path, || format!("subject {}", quoted(&self.name))).await;
        let mut numbers = if_found(read)?.unwrap_or_default();
        numbers.sort_unstable();
        Ok(numbers)
    }

    pub async fn latest(&self) -> Result<Version, SchemaError> {
        let path = format!("subjects/{}/versions/latest", self.segment);
        Version::of(self.client.registry.get(&path, || format!("subject {}", quoted(&self.name))).await?)
    }

    /// It may be one that is deleted softly.
    pub async fn version(&self, number: i32) -> Result<Version, SchemaError> {
        let path = format!("subjects/{}/versions/{number}?deleted=true", self.segment);
        match self.client.registry.get::<RegisteredSchema>(&path, || self.describe(number)).await {
            Err(absent @ SchemaError::NotFound(_)) => {
                self.version_by_apicurio_id(number).await?.ok_or(absent)
            }
            read => Version::of(read?),
        }
    }

    pub fn describe(&self, number: i32) -> String {
        format!("version {number} of the subject {}", quoted(&self.name))
    }

    /// Apicurio lists the versions of a softly deleted subject, but gives them only by their ids. Which of its two
    /// ids its Confluent API uses is a setting.
    async fn version_by_apicurio_id(&self, number: i32) -> Result<Option<Version>, SchemaError> {
        let Some(ids) = self.apicurio_ids(number).await? else { return Ok(None) };
        for id in [ids.content_id, ids.global_id] {
            let Ok(id) = i32::try_from(id) else { continue };
            let usages = self.usages_of(id, true).await?;
            if usages.iter().any(|usage| usage.subject == self.name && usage.version == number) {
                let path = format!("schemas/ids/{id}");
                let mut found: RegisteredSchema =
                    self.client.registry.get(&path, || self.describe(number)).await?;
                (found.id, found.version) = (Some(id), Some(number));
                return Version::of(found).map(Some);
            }
        }
        Ok(None)
    }

    /// The subject's address in Apicurio's own API. None for any other registry.
    pub(super) fn apicurio_artifact(&self) -> Option<String> {
        Some(format!("{}/groups/default/artifacts/{}", self.client.registry.apicurio_api()?, self.segment))
    }

    async fn apicurio_ids(&self, number: i32) -> Result<Option<ApicurioIds>, SchemaError> {
        let Some(artifact) = self.apicurio_artifact() else { return Ok(None) };
        let url = format!("{artifact}/versions/{number}/meta");
        if_found(self.client.registry.get_url(url, || self.describe(number)).await)
    }

    /// Every id by which a record can name this version, as far as the registry tells.
    pub async fn ids_of(&self, version: &Version) -> Result<Vec<SchemaId>, SchemaError> {
        let global = self.apicurio_ids(version.number).await?.map(|ids| SchemaId::Global(ids.global_id));
        let guid = version.guid.as_deref().and_then(|guid| uuid::Uuid::parse_str(guid).ok());
        let ids = [version.id.map(SchemaId::Id), guid.map(|guid| SchemaId::Guid(guid.into_bytes())), global];
        Ok(ids.into_iter().flatten().collect())
    }

    /// The inner error says why Weir can't make sense of it.
    pub async fn parse(&self, version: &Version) -> Result<Result<ParsedSchema, String>, SchemaError> {
        match self.client.registry.parse(&self.name, version.kind, &version.text, &version.references).await {
            Err(lacking @ (SchemaError::NotFound(_) | SchemaError::Unusable(_))) => {
                Ok(Err(lacking.to_string()))
            }
            parsed => parsed,
        }
    }

    /// The ids of the schemas that refer to a version.
    pub async fn referrers(&self, number: i32) -> Result<Vec<i32>, SchemaError> {
        let path = format!("subjects/{}/versions/{number}/referencedby", self.segment);
        let what = || format!("references to {}", self.describe(number));
        Ok(if_found(self.client.registry.get::<Vec<i32>>(&path, what).await)?.unwrap_or_default())
    }

    /// Confluent's `referencedby` forgets a schema once that is deleted softly, so this goes through all the schemas
    /// of the subject's context. It is None if the registry has too many, or does not list them.
    pub async fn referrers_among_all_schemas(
        &self,
        numbers: &[i32],
    ) -> Result<Option<Vec<i32>>, SchemaError> {
        let context =
            split_context(&self.name).map_or("", |(_, bare)| &self.name[..self.name.len() - bare.len()]);
        let prefix = if context.is_empty() { String::new() } else { segment_of(context)? };
        let is_to_this = |reference: &SchemaReference| {
            numbers.contains(&reference.version) && in_context_of(&self.name, &reference.subject) == self.name
        };
        let (mut ids, mut offset) = (Vec::new(), 0);
        while offset < MAX_LISTED_SCHEMAS {
            let path = format!(
                "schemas?deleted=true&subjectPrefix={prefix}&offset={offset}&limit={SCHEMAS_PER_PAGE}"
            );
            let Some(page) = self.client.read_large::<Vec<RegisteredSchema>>(&path).await? else { break };
            if page.is_empty() {
                return Ok(Some(ids));
            }
            offset += page.len();
            let referring = page.iter().filter(|schema| schema.references.iter().flatten().any(is_to_this));
            ids.extend(referring.filter_map(|schema| schema.id));
        }
        Ok((!ids.is_empty()).then_some(ids))
    }

    /// Where an id of this subject's context is registered.
    pub async fn usages_of(&self, id: i32, with_deleted: bool) -> Result<Vec<Usage>, SchemaError> {
        let context =
            split_context(&self.name).map(|_| format!("&subject={}", self.segment)).unwrap_or_default();
        let path = format!("schemas/ids/{id}/versions?deleted={with_deleted}{context}");
        let read = self.client.registry.get::<Vec<Usage>>(&path, || format!("subjects of schema {id}")).await;
        Ok(if_found(read)?.unwrap_or_default())
    }

    /// Without a version it deletes the subject. A registry deletes for good only what is deleted softly.
    pub async fn delete(&self, version: Option<i32>, is_permanent: bool) -> Sent {
        let version = version.map(|number| format!("/versions/{number}")).unwrap_or_default();
        let query = if is_permanent { "?permanent=true" } else { "" };
        let sent = self
            .client
            .write(Method::DELETE, &format!("subjects/{}{version}{query}", self.segment), None)
            .await;
        self.client.registry.forget_schemas();
        sent
    }
}
