//! The client for a Confluent-compatible schema registry. It caches schemas, and caches failures briefly.

mod apicurio;
pub(super) mod names;
mod rules;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use weir_base::web::HttpResponse;
use weir_base::wording::{quoted, sentence};
use weir_base::{Error, ErrorKind};
use weir_cluster::connections::ServiceConnection;
use weir_model::decoding::SchemaType;
use weir_model::schemas::SchemaReference;

use self::names::{in_context_of, segment_of};
use self::rules::RuleSet;
use super::framing::SchemaId;
use super::{Codec, ParsedSchema, References};

/// The `Accept` header of every request to a registry.
pub const ACCEPTED: &str = "application/vnd.schemaregistry.v1+json, application/json, */*;q=0.1";
const FAILURE_TTL: Duration = Duration::from_secs(10);
const MAX_CACHED_SCHEMAS: usize = 2000;
const MAX_REFERENCES: usize = 100;

type CodecResult = Result<Arc<Codec>, SchemaError>;

pub struct Registry {
    connection: ServiceConnection,
    /// The key includes the subject, since each context of a registry has its own sequence of ids.
    cache: Mutex<HashMap<(SchemaId, String), (Instant, CodecResult)>>,
    /// The latest outage. It is remembered so that a registry that is down costs one timeout, not one for
    /// each id.
    outage: Mutex<Option<(Instant, SchemaError)>>,
    /// Held while a schema is fetched, so that concurrent readers do not all request it.
    fetch_lock: tokio::sync::Mutex<()>,
}

/// Why a schema could not be obtained. It displays as a lowercase phrase.
#[derive(Debug, Clone, thiserror::Error)]
pub enum SchemaError {
    #[error("the schema registry has no {0}")]
    NotFound(String),
    #[error("the schema registry {0}")]
    Unavailable(String),
    #[error(
        "the schema registry was not asked for {0}, because it lacked so many of the other schema ids in \
         these records"
    )]
    Skipped(SchemaId),
    #[error("{0}")]
    Unusable(String),
}

impl From<SchemaError> for Error {
    fn from(error: SchemaError) -> Self {
        match error {
            SchemaError::NotFound(_) => Self::not_found("subject_not_found", sentence(error)),
            _ => Self::new(ErrorKind::Unavailable, "registry_unavailable", sentence(error)),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RegisteredSchema {
    pub schema: String,
    schema_type: Option<String>,
    pub references: Option<Vec<SchemaReference>>,
    pub id: Option<i32>,
    pub guid: Option<String>,
    pub version: Option<i32>,
    subject: Option<String>,
    rule_set: Option<RuleSet>,
}

#[derive(Deserialize)]
pub struct SubjectUsage {
    pub subject: String,
    pub version: Option<i32>,
}

impl RegisteredSchema {
    pub fn kind(&self) -> SchemaType {
        type_named(self.schema_type.as_deref())
    }

    /// Fails if its rules encrypt or rewrite what is written.
    pub fn check_producible(&self, subject: &str) -> Result<(), SchemaError> {
        rules::check_producible(subject, self)
    }
}

fn type_named(name: Option<&str>) -> SchemaType {
    match name {
        Some("PROTOBUF") => SchemaType::Protobuf,
        Some("JSON") => SchemaType::JsonSchema,
        _ => SchemaType::Avro,
    }
}

impl Registry {
    pub fn new(connection: ServiceConnection) -> Self {
        let (cache, outage, fetch_lock) = Default::default();
        Self { connection, cache, outage, fetch_lock }
    }

    /// It has no trailing slash.
    pub fn url(&self) -> &str {
        self.connection.url()
    }

    pub fn connection(&self) -> &ServiceConnection {
        &self.connection
    }

    /// After a version is registered or deleted, an id may have gained or lost its schema.
    pub fn forget_schemas(&self) {
        self.cache.lock().clear();
    }

    /// The cached result for this id, without a request. `subject` is the one derived from the record's
    /// topic.
    pub fn cached(&self, id: SchemaId, subject: &str) -> Option<CodecResult> {
        let known = self
            .cache
            .lock()
            .get(&(id, subject.to_owned()))
            .filter(|(at, known)| known.is_ok() || at.elapsed() < FAILURE_TTL)
            .map(|(_, known)| known.clone());
        known.or_else(|| {
            self.outage
                .lock()
                .clone()
                .filter(|(at, _)| at.elapsed() < FAILURE_TTL)
                .map(|(_, error)| Err(error))
        })
    }

    pub async fn codec(self: Arc<Self>, id: SchemaId, subject: String) -> CodecResult {
        let _fetching = self.fetch_lock.lock().await;
        if let Some(known) = self.cached(id, &subject) {
            return known;
        }
        let codec = self.read_codec(id, &subject).await.map(Arc::new);
        if let Err(error @ SchemaError::Unavailable(_)) = &codec {
            *self.outage.lock() = Some((Instant::now(), error.clone()));
        }
        let mut cache = self.cache.lock();
        if cache.len() >= MAX_CACHED_SCHEMAS {
            cache.clear();
        }
        cache.insert((id, subject), (Instant::now(), codec.clone()));
        codec
    }

    /// Without a number it is the latest.
    pub async fn version(
        &self,
        subject: &str,
        version: Option<i32>,
    ) -> Result<RegisteredSchema, SchemaError> {
        let version = version.map_or("latest".into(), |version| version.to_string());
        self.get(&format!("subjects/{}/versions/{version}", segment_of(subject)?), || {
            format!("version {version} of the subject {}", quoted(subject))
        })
        .await
    }

    /// The id and codec of a subject's version, for producing records.
    pub async fn codec_for_producing(
        &self,
        subject: &str,
        version: Option<i32>,
    ) -> Result<(i32, Arc<Codec>), SchemaError> {
        let latest = self.version(subject, None).await?;
        // The latest version's rules apply too, or choosing an older version would bypass a rule added since.
        rules::check_producible(subject, &latest)?;
        let chosen = if version.is_some() { self.version(subject, version).await? } else { latest };
        rules::check_producible(subject, &chosen)?;
        let id = chosen.id.ok_or_else(|| SchemaError::Unavailable("gave a schema without its id".into()))?;
        *self.outage.lock() = None;
        self.cache.lock().retain(|(known, _), (_, codec)| *known != SchemaId::Id(id) || codec.is_ok());
        Ok((id, Arc::new(self.compile(&chosen, chosen.subject.as_deref().unwrap_or(subject)).await?)))
    }

    async fn read_codec(&self, id: SchemaId, subject: &str) -> Result<Codec, SchemaError> {
        if let SchemaId::Global(global) = id {
            return self.read_apicurio_codec(global, id).await;
        }
        let mut registered = self.schema(id, subject).await?;
        let has_references = registered.references.as_ref().is_some_and(|references| !references.is_empty());
        // References are in the same context as the schema, but older registries do not say which that is.
        if has_references && registered.subject.is_none() {
            registered.subject = self.subjects_with(id, subject).await?.into_iter().next();
        }
        self.compile(&registered, registered.subject.as_deref().unwrap_or(subject)).await
    }

    /// Given a subject, the registry searches its contexts for the one in which that subject has this id.
    pub async fn schema(&self, id: SchemaId, subject: &str) -> Result<RegisteredSchema, SchemaError> {
        let path = match id {
            SchemaId::Id(id) => format!("schemas/ids/{id}"),
            SchemaId::Guid(guid) => format!("schemas/guids/{}", uuid::Uuid::from_bytes(guid)),
            SchemaId::Global(_) => {
                return Err(SchemaError::Unusable(format!("only Apicurio's own API gives the {id}")));
            }
        };
        let subject = utf8_percent_encode(subject, NON_ALPHANUMERIC);
        self.get(&format!("{path}?subject={subject}"), || id.to_string()).await
    }

    /// The subjects that have this schema, as far as the registry tells. `subject` decides the context.
    pub async fn subjects_with(&self, id: SchemaId, subject: &str) -> Result<Vec<String>, SchemaError> {
        Ok(self.versions_with(id, subject).await?.into_iter().map(|usage| usage.subject).collect())
    }

    /// Likewise, with the version in each subject.
    pub async fn versions_with(&self, id: SchemaId, subject: &str) -> Result<Vec<SubjectUsage>, SchemaError> {
        let SchemaId::Id(id) = id else { return Ok(Vec::new()) };
        let subject = utf8_percent_encode(subject, NON_ALPHANUMERIC);
        let path = format!("schemas/ids/{id}/versions?subject={subject}&deleted=true");
        match self.get::<Vec<SubjectUsage>>(&path, String::new).await {
            Err(outage @ SchemaError::Unavailable(_)) => Err(outage),
            usages => Ok(usages.unwrap_or_default()),
        }
    }

    async fn compile(&self, registered: &RegisteredSchema, subject: &str) -> Result<Codec, SchemaError> {
        let mut references = References::new();
        let direct = registered.references.as_deref().unwrap_or_default();
        self.collect_references(direct, subject, &mut references, &mut Vec::new()).await?;
        compiled(registered.kind(), &registered.schema, &references)
    }

    /// Parses a schema of `subject`, with all that it refers to. The inner error says why it is no schema of its
    /// type, and the outer one why a reference could not be read.
    pub async fn parse(
        &self,
        subject: &str,
        kind: SchemaType,
        text: &str,
        direct: &[SchemaReference],
    ) -> Result<Result<ParsedSchema, String>, SchemaError> {
        let mut references = References::new();
        self.collect_references(direct, subject, &mut references, &mut Vec::new()).await?;
        Ok(tokio::task::block_in_place(|| ParsedSchema::parse(kind, text, references)))
    }

    /// Adds the referenced schemas, dependencies first.
    async fn collect_references(
        &self,
        direct: &[SchemaReference],
        own_subject: &str,
        references: &mut References,
        seen: &mut Vec<String>,
    ) -> Result<(), SchemaError> {
        for SchemaReference { name, subject, version } in direct {
            if is_new(name, seen)? {
                let subject = in_context_of(own_subject, subject);
                // Records outlive their schemas, and a soft-deleted version can still decode them.
                let path = format!("subjects/{}/versions/{version}?deleted=true", segment_of(&subject)?);
                let referenced: RegisteredSchema = self
                    .get(&path, || format!("version {version} of the subject {}", quoted(&subject)))
                    .await?;
                let further = referenced.references.as_deref().unwrap_or_default();
                Box::pin(self.collect_references(further, &subject, references, seen)).await?;
                references.push((name.clone(), referenced.schema));
            }
        }
        Ok(())
    }

    /// `what` names the thing for an error, as in "subject x".
    pub async fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        what: impl Fn() -> String,
    ) -> Result<T, SchemaError> {
        self.get_url(format!("{}/{path}", self.url()), what).await
    }

    pub async fn get_url<T: DeserializeOwned>(
        &self,
        url: String,
        what: impl Fn() -> String,
    ) -> Result<T, SchemaError> {
        parsed(self.fetch(url, what).await?.body())
    }

    async fn fetch(&self, url: String, what: impl Fn() -> String) -> Result<HttpResponse, SchemaError> {
        let request = self.connection.request(Method::GET, &url).header("Accept", ACCEPTED);
        let answer = self
            .connection
            .send(request)
            .await
            .map_err(|cause| SchemaError::Unavailable(format!("can't be reached ({cause})")))?;
        match answer.status().as_u16() {
            200 => Ok(answer),
            404 | 422 => Err(SchemaError::NotFound(what())),
            401 => Err(SchemaError::Unavailable("refused Weir's credentials".into())),
            403 => Err(SchemaError::Unusable(format!(
                "the schema registry does not let Weir read the {}",
                what()
            ))),
            status => Err(SchemaError::Unavailable(format!("answered HTTP {status}"))),
        }
    }
}

fn parsed<T: DeserializeOwned>(body: &[u8]) -> Result<T, SchemaError> {
    serde_json::from_slice(body).map_err(|_| {
        SchemaError::Unavailable("gave an answer that does not look like a schema registry's".into())
    })
}

fn compiled(kind: SchemaType, text: &str, references: &References) -> Result<Codec, SchemaError> {
    tokio::task::block_in_place(|| Codec::compile(kind, text, references)).map_err(SchemaError::Unusable)
}

/// Marks a reference as seen, and returns whether it is new.
fn is_new(name: &str, seen: &mut Vec<String>) -> Result<bool, SchemaError> {
    if seen.iter().any(|known| known == name) {
        return Ok(false);
    } else if seen.len() >= MAX_REFERENCES {
        return Err(SchemaError::Unusable(format!("the schema has more than {MAX_REFERENCES} references")));
    }
    seen.push(name.to_owned());
    Ok(true)
}
