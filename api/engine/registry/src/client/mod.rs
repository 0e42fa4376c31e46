//! The requests by which a registry is operated. What differs between Confluent's registry and Apicurio is settled
//! here. Each error displays as a lowercase phrase.

mod candidates;
mod settings;
mod subject;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use weir_base::web::{HttpError, HttpResponse};
use weir_base::wording::length_of_time;
use weir_base::{Error, ErrorKind, Result};
use weir_changes::Sent;
use weir_cluster::clusters::Cluster;
use weir_formats::decoding::schema_registry;
use weir_formats::schemas::{ACCEPTED, Registry, SchemaError, segment_of};

pub(crate) use self::candidates::{Candidate, RegistryVerdict};
pub(crate) use self::subject::{History, SubjectClient, Usage, Version};

pub(crate) const NO_REGISTRY: &str =
    "This cluster has no schema registry. An administrator can add one to its connection.";
pub(crate) const MAX_SUBJECTS: usize = 200_000;
pub(crate) const MAX_CONCURRENT_READS: usize = 8;
/// A registry may cut its list without saying so. None is expected to cut it shorter than this.
const SMALLEST_CAP: usize = 100;
/// For work that takes many requests.
const DEADLINE: Duration = Duration::from_secs(25);

#[derive(Clone)]
pub(crate) struct RegistryClient {
    pub registry: Arc<Registry>,
}

pub(crate) struct SubjectNames {
    pub names: BTreeSet<String>,
    /// The registry has more than `MAX_SUBJECTS`.
    pub is_cut: bool,
}

/// An answer of any status.
struct Reply(HttpResponse);

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

impl RegistryClient {
    pub fn of(cluster: &Cluster) -> Result<Self> {
        let missing = || Error::new(ErrorKind::Unsupported, "no_registry", NO_REGISTRY);
        Ok(Self { registry: schema_registry(cluster).ok_or_else(missing)? })
    }

    /// It sends nothing. A name that can't be put in a URL is not found.
    pub fn subject(&self, name: &str) -> Result<SubjectClient, SchemaError> {
        Ok(SubjectClient { client: self.clone(), name: name.to_owned(), segment: segment_of(name)? })
    }

    /// Apicurio gives 1,000 unless it is asked for more, and other registries have limits that can't be raised.
    /// So pages are read until one is short or brings nothing new, which is how one that ignores `offset` ends.
    pub async fn subject_names(&self, with_deleted: bool) -> Result<SubjectNames, SchemaError> {
        let deleted = if with_deleted { "&deleted=true" } else { "" };
        let (mut names, mut offset, mut shortest_full_page) = (BTreeSet::new(), 0, SMALLEST_CAP);
        loop {
            let path = format!("subjects?offset={offset}&limit={}{deleted}", MAX_SUBJECTS + 1);
            let page: Vec<String> = match self.get_large(&path).await? {
                reply if reply.status() == 200 => reply.json()?,
                reply if reply.status() == 404 => return Err(lacking("list of subjects")),
                reply => return Err(reply.failure()),
            };
            let (length, known) = (page.len(), names.len());
            names.extend(page);
            let is_cut = names.len() > MAX_SUBJECTS;
            if is_cut || length < shortest_full_page || names.len() == known {
                return Ok(SubjectNames { names, is_cut });
            }
            offset += length;
            shortest_full_page = length;
        }
    }

    /// It is None if the registry has no such route, or does not let Weir use it.
    async fn read_large<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, SchemaError> {
        let reply = self.get_large(path).await?;
        match reply.status() {
            200 => reply.json().map(Some),
            403..=405 | 501 => Ok(None),
            _ => Err(reply.failure()),
        }
    }

    async fn get_large(&self, path: &str) -> Result<Reply, SchemaError> {
        self.registry
            .connection()
            .send_large(self.request(Method::GET, path))
            .await
            .map(Reply)
            .map_err(out_of_reach)
    }

    fn request(&self, method: Method, path: &str) -> reqwest::RequestBuilder {
        self.request_to(method, &format!("{}/{path}", self.registry.url()))
    }

    fn request_to(&self, method: Method, url: &str) -> reqwest::RequestBuilder {
        self.registry.connection().request(method, url).header("Accept", ACCEPTED)
    }

    async fn send(&self, method: Method, path: &str, body: Option<Value>) -> Result<Reply, HttpError> {
        let mut request = self.request(method, path);
        if let Some(body) = body {
            request = request
                .header("Content-Type", "application/vnd.schemaregistry.v1+json")
                .body(body.to_string());
        }
        self.registry.connection().send(request).await.map(Reply)
    }

    async fn write(&self, method: Method, path: &str, body: Option<Value>) -> Sent {
        Self::outcome_of_write(self.send(method, path, body).await)
    }

    /// For Apicurio's own API, which is not under the registry's URL.
    async fn delete_at(&self, url: &str) -> Sent {
        Self::outcome_of_write(
            self.registry.connection().send(self.request_to(Method::DELETE, url)).await.map(Reply),
        )
    }

    /// After a server's error it is not known whether the write was made: the registry may have stored it first.
    fn outcome_of_write(answer: Result<Reply, HttpError>) -> Sent {
        match answer {
            Ok(reply) if (200..300).contains(&reply.status()) => Sent::Accepted,
            Ok(reply) if reply.status() >= 500 || reply.status() == 408 => {
                Sent::InDoubt(reply.failure().to_string())
            }
            Ok(reply) => Sent::Refused(match reply.message() {
                Some(message) if reply.status() != 401 => {
                    format!("the schema registry refused it: {message}")
                }
                _ => reply.failure().to_string(),
            }),
            Err(cause) if cause.may_have_arrived() => {
                Sent::InDoubt(format!("the schema registry did not answer ({cause})"))
            }
            Err(cause) => Sent::Refused(out_of_reach(cause).to_string()),
        }
    }
}

impl Reply {
    fn status(&self) -> u16 {
        self.0.status().as_u16()
    }

    fn json<T: DeserializeOwned>(&self) -> Result<T, SchemaError> {
        serde_json::from_slice(self.0.body()).map_err(|_| {
            SchemaError::Unavailable("gave an answer that does not look like a schema registry's".into())
        })
    }

    /// The registry's own words for a refusal.
    fn message(&self) -> Option<String> {
        self.json::<Refusal>().ok().map(|refusal| shortened(&refusal.message))
    }

    fn failure(&self) -> SchemaError {
        SchemaError::Unavailable(match self.status() {
            401 => "refused Weir's credentials".into(),
            403 => "does not let Weir's account do that".into(),
            status => format!("answered HTTP {status}"),
        })
    }
}

/// Confluent's messages can hold a whole schema.
fn shortened(message: &str) -> String {
    let kept = format!("{message:.600}");
    if kept.len() < message.len() { format!("{kept}…") } else { kept }
}

fn out_of_reach(cause: HttpError) -> SchemaError {
    SchemaError::Unavailable(format!("can't be reached ({cause})"))
}

/// For what every registry has.
fn lacking(what: &str) -> SchemaError {
    SchemaError::Unusable(format!("the schema registry has no {what}; its URL may be wrong"))
}

pub(crate) fn if_found<T>(read: Result<T, SchemaError>) -> Result<Option<T>, SchemaError> {
    match read {
        Ok(found) => Ok(Some(found)),
        Err(SchemaError::NotFound(_)) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Runs a few of the reads at a time. The results are in their order.
pub(crate) async fn read_each<T, F>(reads: Vec<F>) -> Result<Vec<T>, SchemaError>
where
    F: Future<Output = Result<T, SchemaError>>,
{
    stream::iter(reads).buffered(MAX_CONCURRENT_READS).try_collect().await
}

pub(crate) async fn within_deadline<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(DEADLINE, work).await.unwrap_or_else(|_| {
        let slow = format!("did not answer all of Weir's requests within {}", length_of_time(DEADLINE));
        Err(SchemaError::Unavailable(slow).into())
    })
}
