//! The client for a Connect worker's REST API.

mod answers;
mod error;

use std::collections::BTreeMap;
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use weir_base::web::HttpResponse;
use weir_cluster::connections::ServiceConnection;
use weir_model::connect::TargetState;

pub use self::answers::*;
pub use self::error::WorkerError;
use crate::configuration::Config;

/// A task that is bound to fail is running for a moment first.
pub const WATCH_TIME: Duration = Duration::from_secs(3);
const READ_TIMEOUT: Duration = Duration::from_secs(8);
/// Before it stores a configuration, a worker has the plugin validate it, which may wait for a database.
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
const REBALANCE_RETRIES: u32 = 25;
const REBALANCE_PAUSE: Duration = Duration::from_millis(300);
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub type WorkerResult<T> = Result<T, WorkerError>;
type ExpandedConnectors = BTreeMap<String, ExpandedConnector>;

/// The error is why its connection can't be used at all.
pub struct Worker(pub Result<ServiceConnection, String>);

impl Worker {
    pub async fn info(&self) -> WorkerResult<WorkerInfo> {
        self.get("").await
    }

    /// The answer is left unparsed, since it can be tens of megabytes.
    pub async fn expanded_connectors(&self) -> WorkerResult<ExpandedList> {
        let response = self.send(Method::GET, "connectors?expand=status&expand=info", None).await?;
        Ok(ExpandedList(response))
    }

    /// Unlike `expanded_connectors`, it also has those without a status, which Connect leaves out of any list of statuses.
    pub async fn all_connectors(&self) -> WorkerResult<Vec<(String, ConnectorInfo, StatusReport)>> {
        let list = |part: &str| format!("connectors?expand={part}");
        let (of_infos, of_statuses) = (list("info"), list("status"));
        let (mut by_name, statuses): (ExpandedConnectors, ExpandedConnectors) =
            tokio::try_join!(self.get(&of_infos), self.get(&of_statuses))?;
        for (name, found) in statuses {
            by_name.entry(name).and_modify(|connector| connector.status = found.status);
        }
        Ok(whole_connectors(by_name))
    }

    pub async fn connector(&self, name: &str) -> WorkerResult<ConnectorInfo> {
        self.get(&path_of(name, "")?).await
    }

    pub async fn status(&self, name: &str) -> WorkerResult<StatusReport> {
        self.get(&path_of(name, "/status")?).await
    }

    /// The topics that the connector has used since it was created. A worker may have this switched off.
    pub async fn active_topics(&self, name: &str) -> WorkerResult<Vec<String>> {
        let by_name: BTreeMap<String, ActiveTopics> = self.get(&path_of(name, "/topics")?).await?;
        Ok(by_name.into_values().flat_map(|active| active.topics).collect())
    }

    pub async fn offsets(&self, name: &str) -> WorkerResult<Vec<PartitionOffset>> {
        let Offsets { mut offsets } = self.get(&path_of(name, "/offsets")?).await?;
        offsets.retain(|entry| entry.offset.is_some());
        Ok(offsets)
    }

    pub async fn plugins(&self) -> WorkerResult<Vec<Plugin>> {
        self.get("connector-plugins").await
    }

    /// The settings of a connector, a converter or a transformation. It needs Connect 3.2.
    pub async fn definition(&self, class: &str) -> WorkerResult<Vec<SettingDefinition>> {
        self.get(&format!("connector-plugins/{}/config", segment(class)?)).await
    }

    pub async fn validate(&self, class: &str, config: &Config) -> WorkerResult<Validation> {
        let path = format!("connector-plugins/{}/config/validate", segment(class)?);
        parsed(&self.send(Method::PUT, &path, Some(json!(config))).await?)
    }

    /// Workers before Connect 3.7 refuse a request with an initial state.
    pub async fn create(&self, name: &str, config: &Config, state: Option<TargetState>) -> WorkerResult<()> {
        let mut body = json!({"name": name, "config": config});
        if let Some(state) = state {
            body["initial_state"] = state.as_str().to_uppercase().into();
        }
        self.send(Method::POST, "connectors", Some(body)).await.map(drop)
    }

    pub async fn configure(&self, name: &str, config: &Config) -> WorkerResult<()> {
        self.send(Method::PUT, &path_of(name, "/config")?, Some(json!(config))).await.map(drop)
    }

    pub async fn set_state(&self, name: &str, state: TargetState) -> WorkerResult<()> {
        let action = match state {
            TargetState::Running => "/resume",
            TargetState::Paused => "/pause",
            TargetState::Stopped => "/stop",
        };
        self.send(Method::PUT, &path_of(name, action)?, None).await.map(drop)
    }

    pub async fn restart(&self, name: &str, only_failed: bool) -> WorkerResult<()> {
        let path = path_of(name, &format!("/restart?includeTasks=true&onlyFailed={only_failed}"))?;
        self.send(Method::POST, &path, None).await.map(drop)
    }

    pub async fn delete(&self, name: &str) -> WorkerResult<()> {
        self.send(Method::DELETE, &path_of(name, "")?, None).await.map(drop)
    }

    pub async fn alter_offsets(&self, name: &str, offsets: Vec<PartitionOffset>) -> WorkerResult<()> {
        self.send(Method::PATCH, &path_of(name, "/offsets")?, Some(json!(Offsets { offsets })))
            .await
            .map(drop)
    }

    pub async fn reset_offsets(&self, name: &str) -> WorkerResult<()> {
        self.send(Method::DELETE, &path_of(name, "/offsets")?, None).await.map(drop)
    }

    async fn get<T: DeserializeOwned>(&self, path: &str) -> WorkerResult<T> {
        parsed(&self.send(Method::GET, path, None).await?)
    }

    async fn send(&self, method: Method, path: &str, body: Option<Value>) -> WorkerResult<HttpResponse> {
        for _ in 0..REBALANCE_RETRIES {
            match self.send_once(method.clone(), path, body.as_ref()).await {
                Err(error) if error.is_rebalancing() => tokio::time::sleep(REBALANCE_PAUSE).await,
                answer => return answer,
            }
        }
        self.send_once(method, path, body.as_ref()).await
    }

    async fn send_once(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> WorkerResult<HttpResponse> {
        let connection = self.0.as_ref().map_err(|cause| not_sent(cause))?;
        let timeout = if method == Method::GET { READ_TIMEOUT } else { WRITE_TIMEOUT };
        let request = connection
            .request(method, &format!("{}/{path}", connection.url()))
            .timeout(timeout)
            .header("Accept", "application/json")
            .header("Content-Type", "application/json")
            .body(body.map(Value::to_string).unwrap_or_default());
        let response = connection.send_large(request).await.map_err(|error| WorkerError::NoAnswer {
            cause: match error.is_timeout() {
                true => format!("it did not answer within {} seconds", timeout.as_secs()),
                false => format!("it can't be reached ({error})"),
            },
            may_have_arrived: error.may_have_arrived(),
        })?;
        if response.status().is_success() {
            return Ok(response);
        }
        let message = serde_json::from_slice(response.body()).ok().map(|ErrorMessage { message }| message);
        Err(WorkerError::Refused { status: response.status().as_u16(), message })
    }
}

pub struct ExpandedList(HttpResponse);

impl ExpandedList {
    pub fn parse(&self) -> WorkerResult<Vec<(String, ConnectorInfo, StatusReport)>> {
        parsed(&self.0).map(whole_connectors)
    }
}

/// Leaves out a connector that was deleted while the worker put the list together.
fn whole_connectors(by_name: ExpandedConnectors) -> Vec<(String, ConnectorInfo, StatusReport)> {
    let whole = by_name.into_iter().filter_map(|(name, ExpandedConnector { info, status })| {
        let status = status.unwrap_or_default().with_tasks_of(info.as_ref()?);
        Some((name, info?, status))
    });
    whole.collect()
}

/// The parser's own message is left out, since it can quote a secret.
fn parsed<T: DeserializeOwned>(response: &HttpResponse) -> WorkerResult<T> {
    serde_json::from_slice(response.body()).map_err(|_| WorkerError::NoAnswer {
        cause: "its answer does not look like Kafka Connect 2.3 or later, so its URL may be wrong".into(),
        may_have_arrived: true,
    })
}

fn path_of(connector: &str, rest: &str) -> WorkerResult<String> {
    Ok(format!("connectors/{}{rest}", segment(connector)?))
}

/// Whether a name can be a segment of a URL, which resolves `.` and `..` even when they are percent-encoded.
pub fn is_addressable(name: &str) -> bool {
    !matches!(name, "" | "." | "..")
}

/// Connect would create a connector with such a letter in its name, but its web server then refuses its URLs.
pub fn is_refused_in_urls(letter: char) -> bool {
    letter.is_control() || "/\\%".contains(letter)
}

fn segment(name: &str) -> WorkerResult<String> {
    match is_addressable(name) {
        true => Ok(utf8_percent_encode(name, RESERVED).to_string()),
        false => Err(WorkerError::Refused { status: 404, message: None }),
    }
}

fn not_sent(cause: &str) -> WorkerError {
    WorkerError::NoAnswer { cause: cause.to_owned(), may_have_arrived: false }
}
