//! A Confluent-compatible schema registry. Schemas are kept once read, and failures for a moment.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use weir_model::decoding::{SchemaReference, SchemaType};

use super::{Codec, References};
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
    known: Mutex<HashMap<i32, (Instant, Known)>>,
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
    #[error("the schema registry was not asked for schema {0}, since it lacked so many of the others here")]
    Unasked(i32),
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
}

impl Registered {
    pub fn kind(&self) -> SchemaType {
        match self.schema_type.as_deref() {
            Some("PROTOBUF") => SchemaType::Protobuf,
            Some("JSON") => SchemaType::JsonSchema,
            _ => SchemaType::Avro,
        }
    }
}

impl Registry {
    pub fn new(url: &str, username: Option<String>, password: Option<String>, web: Web) -> Self {
        let (known, outage, reading) = Default::default();
        Self { url: url.trim_end_matches('/').to_owned(), username, password, web, known, outage, reading }
    }

    /// What is known of this id without asking.
    pub fn cached(&self, id: i32) -> Option<Result<Arc<Codec>, Miss>> {
        let known = self
            .known
            .lock()
            .get(&id)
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

    pub async fn codec(self: Arc<Self>, id: i32) -> Result<Arc<Codec>, Miss> {
        let _reading = self.reading.lock().await;
        if let Some(known) = self.cached(id) {
            return known;
        }
        let codec = match self.get(&format!("schemas/ids/{id}"), || format!("schema {id}")).await {
            Ok(registered) => self.compile(&registered).await.map(Arc::new),
            Err(miss) => Err(miss),
        };
        if let Err(miss @ Miss::Unavailable(_)) = &codec {
            *self.outage.lock() = Some((Instant::now(), miss.clone()));
        }
        let mut known = self.known.lock();
        if known.len() >= MOST_KEPT {
            known.clear();
        }
        known.insert(id, (Instant::now(), codec.clone()));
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
    pub async fn of_subject(
        self: &Arc<Self>,
        subject: &str,
        version: Option<i32>,
    ) -> Result<(i32, Arc<Codec>), Miss> {
        let id = self
            .version(subject, version)
            .await?
            .id
            .ok_or_else(|| Miss::Unavailable("gave a schema without its id".into()))?;
        *self.outage.lock() = None;
        self.known.lock().retain(|known, (_, codec)| *known != id || codec.is_ok());
        Ok((id, self.clone().codec(id).await?))
    }

    async fn compile(&self, registered: &Registered) -> Result<Codec, Miss> {
        let mut references = References::new();
        self.gather(registered, &mut references, &mut Vec::new()).await?;
        tokio::task::block_in_place(|| Codec::compile(registered.kind(), &registered.schema, &references))
            .map_err(Miss::Unusable)
    }

    /// Adds each referenced schema after those that it uses.
    async fn gather(
        &self,
        of: &Registered,
        references: &mut References,
        seen: &mut Vec<String>,
    ) -> Result<(), Miss> {
        for SchemaReference { name, subject, version } in of.references.iter().flatten() {
            if seen.len() >= MOST_REFERENCES {
                return Err(Miss::Unusable(format!("the schema has more than {MOST_REFERENCES} references")));
            }
            if !seen.contains(name) {
                seen.push(name.clone());
                let referenced = self.version(subject, Some(*version)).await?;
                Box::pin(self.gather(&referenced, references, seen)).await?;
                references.push((name.clone(), referenced.schema));
            }
        }
        Ok(())
    }

    async fn get<T: DeserializeOwned>(&self, path: &str, what: impl Fn() -> String) -> Result<T, Miss> {
        let request = self
            .web
            .0
            .get(format!("{}/{path}", self.url))
            .header("Accept", "application/vnd.schemaregistry.v1+json, application/json");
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
            200 => serde_json::from_slice(answer.body())
                .map_err(|_| Miss::Unavailable("gave an answer that is not a registry's".into())),
            404 | 422 => Err(Miss::Absent(what())),
            401 => Err(Miss::Unavailable("refused Weir's credentials".into())),
            403 => Err(Miss::Unusable(format!("the schema registry does not let Weir read the {}", what()))),
            status => Err(Miss::Unavailable(format!("answered HTTP {status}"))),
        }
    }
}

/// A URL resolves a segment of dots even when they are encoded.
fn path_of(subject: &str) -> Result<String, Miss> {
    match subject {
        "" | "." | ".." => Err(Miss::Absent(format!("subject {}", quoted(subject)))),
        _ => Ok(format!("subjects/{}", utf8_percent_encode(subject, NON_ALPHANUMERIC))),
    }
}
