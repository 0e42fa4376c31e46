//! A Confluent-compatible schema registry. Schemas are kept once read, and failures for a moment.

mod apicurio;
mod rules;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use openidconnect::HttpResponse;
use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use weir_model::decoding::{SchemaReference, SchemaType};

use self::rules::RuleSet;
use super::{Codec, References, SchemaId};
use crate::web::Web;
use crate::wording::quoted;

const FAILURE_KEPT: Duration = Duration::from_secs(10);
const MOST_KEPT: usize = 2000;
const MOST_REFERENCES: usize = 100;

type Known = Result<Arc<Codec>, Miss>;

pub(crate) struct Registry {
    /// Without a slash at its end.
    url: String,
    username: Option<String>,
    password: Option<String>,
    web: Web,
    /// By the subject too, since each context of a registry counts its ids by itself.
    known: Mutex<HashMap<(SchemaId, String), (Instant, Known)>>,
    /// So that one registry that is down costs one wait, and not one for each id.
    outage: Mutex<Option<(Instant, Miss)>>,
    /// Held while a schema is read, so that many records do not each ask for it.
    reading: tokio::sync::Mutex<()>,
}

/// Why there is no schema, as a clause.
#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Miss {
    #[error("the schema registry has no {0}")]
    Absent(String),
    #[error("the schema registry {0}")]
    Unavailable(String),
    #[error("the schema registry was not asked for {0}, since it lacked so many of the others here")]
    Unasked(SchemaId),
    #[error("{0}")]
    Unusable(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Registered {
    pub schema: String,
    schema_type: Option<String>,
    pub references: Option<Vec<SchemaReference>>,
    pub id: Option<i32>,
    pub version: Option<i32>,
    subject: Option<String>,
    rule_set: Option<RuleSet>,
}

#[derive(Deserialize)]
struct Usage {
    subject: String,
}

impl Registered {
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
    pub fn new(url: &str, username: Option<String>, password: Option<String>, web: Web) -> Self {
        let (known, outage, reading) = Default::default();
        Self { url: url.trim_end_matches('/').to_owned(), username, password, web, known, outage, reading }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// What is known of this id without asking. `subject` is the one that the record's topic gives it.
    pub fn cached(&self, id: SchemaId, subject: &str) -> Option<Known> {
        let known = self
            .known
            .lock()
            .get(&(id, subject.to_owned()))
            .filter(|(at, known)| known.is_ok() || at.elapsed() < FAILURE_KEPT)
            .map(|(_, known)| known.clone());
        known.or_else(|| {
            self.outage
                .lock()
                .clone()
                .filter(|(at, _)| at.elapsed() < FAILURE_KEPT)
                .map(|(_, miss)| Err(miss))
        })
    }

    pub async fn codec(self: Arc<Self>, id: SchemaId, subject: String) -> Known {
        let _reading = self.reading.lock().await;
        if let Some(known) = self.cached(id, &subject) {
            return known;
        }
        let codec = self.read_codec(id, &subject).await.map(Arc::new);
        if let Err(miss @ Miss::Unavailable(_)) = &codec {
            *self.outage.lock() = Some((Instant::now(), miss.clone()));
        }
        let mut known = self.known.lock();
        if known.len() >= MOST_KEPT {
            known.clear();
        }
        known.insert((id, subject), (Instant::now(), codec.clone()));
        codec
    }

    pub(super) async fn subjects(&self) -> Result<Vec<String>, Miss> {
        self.get("subjects", || "list of subjects; its URL may be wrong".into()).await
    }

    pub(super) async fn versions(&self, subject: &str) -> Result<Vec<i32>, Miss> {
        self.get(&format!("{}/versions", path_of(subject)?), || format!("subject {}", quoted(subject))).await
    }

    pub(super) async fn version(&self, subject: &str, version: Option<i32>) -> Result<Registered, Miss> {
        let version = version.map_or("latest".into(), |version| version.to_string());
        self.get(&format!("{}/versions/{version}", path_of(subject)?), || {
            format!("version {version} of the subject {}", quoted(subject))
        })
        .await
    }

    /// For writing: the version's id with its schema.
    pub async fn of_subject(&self, subject: &str, version: Option<i32>) -> Result<(i32, Arc<Codec>), Miss> {
        let latest = self.version(subject, None).await?;
        // An older version would be a way round a rule that has been added since.
        rules::allow_writing(subject, &latest)?;
        let chosen = if version.is_some() { self.version(subject, version).await? } else { latest };
        rules::allow_writing(subject, &chosen)?;
        let id = chosen.id.ok_or_else(|| Miss::Unavailable("gave a schema without its id".into()))?;
        *self.outage.lock() = None;
        self.known.lock().retain(|(known, _), (_, codec)| *known != SchemaId::Id(id) || codec.is_ok());
        Ok((id, Arc::new(self.compile(&chosen, chosen.subject.as_deref().unwrap_or(subject)).await?)))
    }

    /// With a subject, the registry looks through its contexts for the one in which that subject has this id.
    async fn read_codec(&self, id: SchemaId, subject: &str) -> Result<Codec, Miss> {
        let query = format!("subject={}", utf8_percent_encode(subject, NON_ALPHANUMERIC));
        let path = match id {
            SchemaId::Id(id) => format!("schemas/ids/{id}"),
            SchemaId::Guid(guid) => format!("schemas/guids/{}", uuid::Uuid::from_bytes(guid)),
            SchemaId::Global(global) => return self.read_apicurios(global, id).await,
        };
        let mut registered: Registered = self.get(&format!("{path}?{query}"), || id.to_string()).await?;
        let has_references = registered.references.as_ref().is_some_and(|references| !references.is_empty());
        // Older registries do not say where they found it, and its references are in the same context.
        if has_references && registered.subject.is_none() && matches!(id, SchemaId::Id(_)) {
            match self.get::<Vec<Usage>>(&format!("{path}/versions?{query}&deleted=true"), String::new).await
            {
                Err(outage @ Miss::Unavailable(_)) => return Err(outage),
                usages => registered.subject = usages.into_iter().flatten().next().map(|usage| usage.subject),
            }
        }
        self.compile(&registered, registered.subject.as_deref().unwrap_or(subject)).await
    }

    async fn compile(&self, registered: &Registered, subject: &str) -> Result<Codec, Miss> {
        let mut references = References::new();
        self.gather(registered, subject, &mut references, &mut Vec::new()).await?;
        compiled(registered.kind(), &registered.schema, &references)
    }

    /// Adds each referenced schema after those that it uses.
    async fn gather(
        &self,
        of: &Registered,
        own_subject: &str,
        references: &mut References,
        seen: &mut Vec<String>,
    ) -> Result<(), Miss> {
        for SchemaReference { name, subject, version } in of.references.iter().flatten() {
            if is_new(name, seen)? {
                let subject = in_context_of(own_subject, subject);
                // Records outlive their schemas, and a version that is only softly deleted still reads them.
                let path = format!("{}/versions/{version}?deleted=true", path_of(&subject)?);
                let referenced: Registered = self
                    .get(&path, || format!("version {version} of the subject {}", quoted(&subject)))
                    .await?;
                Box::pin(self.gather(&referenced, &subject, references, seen)).await?;
                references.push((name.clone(), referenced.schema));
            }
        }
        Ok(())
    }

    async fn get<T: DeserializeOwned>(&self, path: &str, what: impl Fn() -> String) -> Result<T, Miss> {
        parsed(self.ask(format!("{}/{path}", self.url), what).await?.body())
    }

    async fn ask(&self, url: String, what: impl Fn() -> String) -> Result<HttpResponse, Miss> {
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
            .map_err(|cause| Miss::Unavailable(format!("can't be reached ({cause})")))?;
        match answer.status().as_u16() {
            200 => Ok(answer),
            404 | 422 => Err(Miss::Absent(what())),
            401 => Err(Miss::Unavailable("refused Weir's credentials".into())),
            403 => Err(Miss::Unusable(format!("the schema registry does not let Weir read the {}", what()))),
            status => Err(Miss::Unavailable(format!("answered HTTP {status}"))),
        }
    }
}

fn parsed<T: DeserializeOwned>(body: &[u8]) -> Result<T, Miss> {
    serde_json::from_slice(body)
        .map_err(|_| Miss::Unavailable("gave an answer that is not a registry's".into()))
}

fn compiled(kind: SchemaType, text: &str, references: &References) -> Result<Codec, Miss> {
    tokio::task::block_in_place(|| Codec::compile(kind, text, references)).map_err(Miss::Unusable)
}

/// Notes a reference as seen.
fn is_new(name: &str, seen: &mut Vec<String>) -> Result<bool, Miss> {
    if seen.iter().any(|known| known == name) {
        return Ok(false);
    } else if seen.len() >= MOST_REFERENCES {
        return Err(Miss::Unusable(format!("the schema has more than {MOST_REFERENCES} references")));
    }
    seen.push(name.to_owned());
    Ok(true)
}

/// A subject in a context is written `:.context:subject`.
fn in_context_of(parent: &str, subject: &str) -> String {
    match parent.strip_prefix(":.").and_then(|rest| rest.split_once(':')) {
        Some((context, _)) if !subject.starts_with(":.") => format!(":.{context}:{subject}"),
        _ => subject.to_owned(),
    }
}

/// A URL resolves a segment of dots even when they are encoded.
fn path_of(subject: &str) -> Result<String, Miss> {
    match subject {
        "" | "." | ".." => Err(Miss::Absent(format!("subject {}", quoted(subject)))),
        _ => Ok(format!("subjects/{}", utf8_percent_encode(subject, NON_ALPHANUMERIC))),
    }
}
