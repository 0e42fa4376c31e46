//! The client for a Confluent-compatible schema registry. It caches schemas, and caches failures briefly.

mod apicurio;
mod rules;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use weir_base::web::{HttpClient, HttpResponse};
use weir_base::wording::quoted;
use weir_model::decoding::{SchemaReference, SchemaType};

use self::rules::RuleSet;
use super::framing::SchemaId;
use super::{Codec, References};

const FAILURE_TTL: Duration = Duration::from_secs(10);
const MAX_CACHED_SCHEMAS: usize = 2000;
const MAX_REFERENCES: usize = 100;

type CodecResult = Result<Arc<Codec>, SchemaError>;

pub struct Registry {
    /// It has no trailing slash.
    url: String,
    username: Option<String>,
    password: Option<String>,
    web: HttpClient,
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
    #[error("the schema registry was not asked for {0}, since it lacked so many of the others here")]
    Skipped(SchemaId),
    #[error("{0}")]
    Unusable(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RegisteredSchema {
    pub schema: String,
    schema_type: Option<String>,
    pub references: Option<Vec<SchemaReference>>,
    pub id: Option<i32>,
    pub version: Option<i32>,
    subject: Option<String>,
    rule_set: Option<RuleSet>,
}

#[derive(Deserialize)]
struct SubjectUsage {
    subject: String,
}

impl RegisteredSchema {
    pub fn kind(&self) -> SchemaType {
        type_named(self.schema_type.as_deref())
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
    pub fn new(url: &str, username: Option<String>, password: Option<String>, web: HttpClient) -> Self {
        let (cache, outage, fetch_lock) = Default::default();
        Self { url: url.trim_end_matches('/').to_owned(), username, password, web, cache, outage, fetch_lock }
    }

    pub fn url(&self) -> &str {
        &self.url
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

    pub(crate) async fn subjects(&self) -> Result<Vec<String>, SchemaError> {
        self.get("subjects", || "list of subjects; its URL may be wrong".into()).await
    }

    pub(crate) async fn versions(&self, subject: &str) -> Result<Vec<i32>, SchemaError> {
        self.get(&format!("{}/versions", path_of(subject)?), || format!("subject {}", quoted(subject))).await
    }

    pub(crate) async fn version(
        &self,
        subject: &str,
        version: Option<i32>,
    ) -> Result<RegisteredSchema, SchemaError> {
        let version = version.map_or("latest".into(), |version| version.to_string());
        self.get(&format!("{}/versions/{version}", path_of(subject)?), || {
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

    /// Given a subject, the registry searches its contexts for the one in which that subject has this id.
    async fn read_codec(&self, id: SchemaId, subject: &str) -> Result<Codec, SchemaError> {
        let query = format!("subject={}", utf8_percent_encode(subject, NON_ALPHANUMERIC));
        let path = match id {
            SchemaId::Id(id) => format!("schemas/ids/{id}"),
            SchemaId::Guid(guid) => format!("schemas/guids/{}", uuid::Uuid::from_bytes(guid)),
            SchemaId::Global(global) => return self.read_apicurio_codec(global, id).await,
        };
        let mut registered: RegisteredSchema =
            self.get(&format!("{path}?{query}"), || id.to_string()).await?;
        let has_references = registered.references.as_ref().is_some_and(|references| !references.is_empty());
        // References are in the same context as the schema, but older registries do not say which that is.
        if has_references && registered.subject.is_none() && matches!(id, SchemaId::Id(_)) {
            match self
                .get::<Vec<SubjectUsage>>(&format!("{path}/versions?{query}&deleted=true"), String::new)
                .await
            {
                Err(outage @ SchemaError::Unavailable(_)) => return Err(outage),
                usages => registered.subject = usages.into_iter().flatten().next().map(|usage| usage.subject),
            }
        }
        self.compile(&registered, registered.subject.as_deref().unwrap_or(subject)).await
    }

    async fn compile(&self, registered: &RegisteredSchema, subject: &str) -> Result<Codec, SchemaError> {
        let mut references = References::new();
        self.collect_references(registered, subject, &mut references, &mut Vec::new()).await?;
        compiled(registered.kind(), &registered.schema, &references)
    }

    /// Adds the referenced schemas, dependencies first.
    async fn collect_references(
        &self,
        of: &RegisteredSchema,
        own_subject: &str,
        references: &mut References,
        seen: &mut Vec<String>,
    ) -> Result<(), SchemaError> {
        for SchemaReference { name, subject, version } in of.references.iter().flatten() {
            if is_new(name, seen)? {
                let subject = in_context_of(own_subject, subject);
                // Records outlive their schemas, and a soft-deleted version can still decode them.
                let path = format!("{}/versions/{version}?deleted=true", path_of(&subject)?);
                let referenced: RegisteredSchema = self
                    .get(&path, || format!("version {version} of the subject {}", quoted(&subject)))
                    .await?;
                Box::pin(self.collect_references(&referenced, &subject, references, seen)).await?;
                references.push((name.clone(), referenced.schema));
            }
        }
        Ok(())
    }

    async fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        what: impl Fn() -> String,
    ) -> Result<T, SchemaError> {
        parsed(self.fetch(format!("{}/{path}", self.url), what).await?.body())
    }

    async fn fetch(&self, url: String, what: impl Fn() -> String) -> Result<HttpResponse, SchemaError> {
        let request = self
            .web
            .0
            .get(url)
            .header("Accept", "application/vnd.schemaregistry.v1+json, application/json, */*;q=0.1");
        let request = match (&self.username, &self.password) {
            (Some(username), password) => request.basic_auth(username, password.as_ref()),
            (None, Some(token)) => request.bearer_auth(token),
            (None, None) => request,
        };
        let answer = self
            .web
            .send(request.build())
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
    serde_json::from_slice(body)
        .map_err(|_| SchemaError::Unavailable("gave an answer that is not a registry's".into()))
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

/// Splits `:.context:subject` into its context and its subject. Returns None if it names no context.
pub(crate) fn split_context(subject: &str) -> Option<(&str, &str)> {
    subject.strip_prefix(":.")?.split_once(':')
}

/// Puts a subject in its parent's context, unless it names a context itself.
fn in_context_of(parent: &str, subject: &str) -> String {
    match split_context(parent) {
        Some((context, _)) if !subject.starts_with(":.") => format!(":.{context}:{subject}"),
        _ => subject.to_owned(),
    }
}

/// `.` and `..` are refused, because a URL resolves such segments even when they are percent-encoded.
fn path_of(subject: &str) -> Result<String, SchemaError> {
    match subject {
        "" | "." | ".." => Err(SchemaError::NotFound(format!("subject {}", quoted(subject)))),
        _ => Ok(format!("subjects/{}", utf8_percent_encode(subject, NON_ALPHANUMERIC))),
    }
}
