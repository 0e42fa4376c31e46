//! What a worker's REST API answers. These types hold secrets in clear, so none of them can be printed.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use weir_base::wording::named;
use weir_model::connect::{ConnectorState, ConnectorStatus, ConnectorType};

use crate::configuration::Config;

#[derive(Clone, Deserialize)]
pub struct WorkerInfo {
    pub version: Option<String>,
    pub kafka_cluster_id: Option<String>,
}

/// A connector in the expanded list. One that was created a moment ago has no status yet.
#[derive(Deserialize)]
pub struct ExpandedConnector {
    pub info: Option<ConnectorInfo>,
    pub status: Option<StatusReport>,
}

#[derive(Deserialize)]
pub struct ConnectorInfo {
    #[serde(deserialize_with = "without_nulls")]
    pub config: Config,
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(default)]
    tasks: Vec<TaskId>,
}

#[derive(Deserialize)]
struct TaskId {
    task: i32,
}

#[derive(Default, Deserialize)]
pub struct StatusReport {
    pub connector: InstanceStatus,
    pub tasks: Vec<InstanceStatus>,
}

/// The status of a connector itself, or of one task.
#[derive(Deserialize)]
pub struct InstanceStatus {
    #[serde(default)]
    pub id: i32,
    #[serde(deserialize_with = "state_named")]
    pub state: ConnectorState,
    pub worker_id: Option<String>,
    pub trace: Option<String>,
}

#[derive(Deserialize)]
pub struct Plugin {
    pub class: String,
    #[serde(rename = "type")]
    kind: Option<String>,
    pub version: Option<String>,
}

#[derive(Deserialize)]
pub struct Validation {
    pub configs: Vec<ValidatedSetting>,
}

#[derive(Deserialize)]
pub struct ValidatedSetting {
    pub definition: Option<SettingDefinition>,
    pub value: Option<SettingVerdict>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SettingDefinition {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub required: bool,
    pub default_value: Option<String>,
    pub importance: Option<String>,
    pub documentation: Option<String>,
    pub group: Option<String>,
    pub display_name: Option<String>,
}

/// The worker also repeats the value, with references to config providers resolved. That is never read.
#[derive(Deserialize)]
pub struct SettingVerdict {
    pub name: String,
    #[serde(default)]
    pub recommended_values: Vec<Option<String>>,
    #[serde(default)]
    pub errors: Vec<Option<String>>,
    pub visible: Option<bool>,
}

/// A partition or an offset. Its fields are in order of name, so equal ones have the same text.
pub type Fields = Option<BTreeMap<String, Value>>;

#[derive(Clone, Serialize, Deserialize)]
pub struct PartitionOffset {
    pub partition: Fields,
    pub offset: Fields,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Offsets {
    pub offsets: Vec<PartitionOffset>,
}

#[derive(Deserialize)]
pub(super) struct ActiveTopics {
    pub topics: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct ErrorMessage {
    pub message: String,
}

impl ConnectorInfo {
    pub fn kind(&self) -> ConnectorType {
        type_named(self.kind.as_deref())
    }
}

impl Plugin {
    pub fn kind(&self) -> ConnectorType {
        type_named(self.kind.as_deref())
    }

    /// Connect also takes a class's simple name, with or without its ending.
    pub fn is_named(&self, class: &str) -> bool {
        let simple = self.class.rsplit('.').next().unwrap_or_default();
        [&self.class, simple, simple.trim_end_matches("Connector")].contains(&class)
    }
}

impl SettingDefinition {
    pub fn is_password(&self) -> bool {
        self.kind.eq_ignore_ascii_case("password")
    }
}

impl Default for InstanceStatus {
    fn default() -> Self {
        Self { id: 0, state: ConnectorState::Unassigned, worker_id: None, trace: None }
    }
}

impl InstanceStatus {
    pub fn has_failed(&self) -> bool {
        self.state == ConnectorState::Failed
    }
}

impl StatusReport {
    /// A status lists only the tasks that have reported, so the others are added as unassigned.
    pub fn with_tasks_of(mut self, info: &ConnectorInfo) -> Self {
        let reported = HashSet::<i32>::from_iter(self.tasks.iter().map(|task| task.id));
        let is_stopped = self.connector.state == ConnectorState::Stopped;
        let silent = info.tasks.iter().filter(|id| !is_stopped && !reported.contains(&id.task));
        self.tasks.extend(silent.map(|id| InstanceStatus { id: id.task, ..InstanceStatus::default() }));
        self
    }

    /// What has failed, as a sentence fragment.
    pub fn failure(&self) -> Option<String> {
        let failed = Vec::from_iter(self.failed_tasks().map(|task| task.id));
        match failed.len() {
            _ if self.connector.has_failed() => Some("the connector has failed".into()),
            0 => None,
            count => {
                Some(format!("{} {} failed", named("task", &failed), if count == 1 { "has" } else { "have" }))
            }
        }
    }

    pub fn failed_tasks(&self) -> impl Iterator<Item = &InstanceStatus> {
        self.tasks.iter().filter(|task| task.has_failed())
    }

    /// The trace of the connector's own failure, or else of its first failed task's.
    pub fn first_trace(&self) -> Option<&str> {
        let failed = [&self.connector].into_iter().chain(&self.tasks).filter(|it| it.has_failed());
        failed.filter_map(|instance| instance.trace.as_deref()).next()
    }

    pub fn overall(&self) -> ConnectorStatus {
        match self.connector.state {
            ConnectorState::Failed => ConnectorStatus::Failed,
            _ if self.failed_tasks().next().is_some() => ConnectorStatus::TasksFailed,
            ConnectorState::Paused => ConnectorStatus::Paused,
            ConnectorState::Stopped => ConnectorStatus::Stopped,
            ConnectorState::Unknown => ConnectorStatus::Unknown,
            ConnectorState::Restarting | ConnectorState::Unassigned => ConnectorStatus::Starting,
            ConnectorState::Running if self.tasks.is_empty() => ConnectorStatus::NoTasks,
            ConnectorState::Running if self.all_tasks_are(ConnectorState::Running) => {
                ConnectorStatus::Running
            }
            ConnectorState::Running => ConnectorStatus::Starting,
        }
    }

    pub fn all_tasks_are(&self, state: ConnectorState) -> bool {
        self.tasks.iter().all(|task| task.state == state)
    }
}

fn type_named(name: Option<&str>) -> ConnectorType {
    name.and_then(|name| ConnectorType::parse(&name.to_lowercase())).unwrap_or(ConnectorType::Unknown)
}

fn state_named<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ConnectorState, D::Error> {
    let name = String::deserialize(deserializer)?.to_lowercase();
    Ok(ConnectorState::parse(&name).unwrap_or(ConnectorState::Unknown))
}

/// Connect stores a setting that was sent as null, and treats it as one that is not set.
fn without_nulls<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Config, D::Error> {
    let settings = BTreeMap::<String, Option<String>>::deserialize(deserializer)?;
    Ok(settings.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn overall(connector: &str, tasks: &[&str]) -> ConnectorStatus {
        let tasks = Vec::from_iter(tasks.iter().map(|state| json!({"state": state})));
        let report = json!({"connector": {"state": connector}, "tasks": tasks});
        serde_json::from_value::<StatusReport>(report).unwrap().overall()
    }

    #[test]
    fn a_connector_is_running_only_if_all_of_its_tasks_are() {
        assert_eq!(overall("RUNNING", &["RUNNING", "RUNNING"]), ConnectorStatus::Running);
        assert_eq!(overall("RUNNING", &["RUNNING", "FAILED"]), ConnectorStatus::TasksFailed);
        assert_eq!(overall("PAUSED", &["FAILED"]), ConnectorStatus::TasksFailed);
        assert_eq!(overall("RUNNING", &["RUNNING", "UNASSIGNED"]), ConnectorStatus::Starting);
        assert_eq!(overall("RUNNING", &[]), ConnectorStatus::NoTasks);
        assert_eq!(overall("FAILED", &["RUNNING"]), ConnectorStatus::Failed);
        assert_eq!(overall("PROVISIONING", &[]), ConnectorStatus::Unknown);
    }

    #[test]
    fn a_task_that_has_not_reported_is_not_running() {
        let info = json!({"config": {}, "tasks": [{"task": 0}, {"task": 1}]});
        let status = json!({"connector": {"state": "RUNNING"}, "tasks": [{"id": 0, "state": "RUNNING"}]});
        let status = serde_json::from_value::<StatusReport>(status).unwrap();
        let status = status.with_tasks_of(&serde_json::from_value(info).unwrap());
        assert_eq!((status.tasks.len(), status.overall()), (2, ConnectorStatus::Starting));
    }
}
