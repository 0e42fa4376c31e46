//! What follows from a change to a connector, in words for its preview.

use serde::{Deserialize, Serialize};
use weir_base::wording::{grouped, listed, quoted};
use weir_changes::Findings;
use weir_cluster::samples::Sample;
use weir_model::connect::{ConnectorState, ConnectorType, TargetState};

use crate::configuration::{
    CLASS, Config, Endpoints, GROUP_OVERRIDE, is_debezium, is_mirror, replication_slot, setting,
};
use crate::polling::LiveConnector;

/// The settings under whose values a connector's offsets are stored.
fn offset_keys(kind: ConnectorType, config: &Config) -> &'static [&'static str] {
    match kind {
        ConnectorType::Sink => &[GROUP_OVERRIDE],
        _ if is_debezium(config) => &["topic.prefix", "database.server.name"],
        _ if is_mirror(config) => &["source.cluster.alias"],
        _ => &[],
    }
}

fn lasting_replication_slot(config: &Config) -> Option<&str> {
    replication_slot(config).filter(|slot| !slot.is_dropped_on_stop).map(|slot| slot.name)
}

pub(super) fn of_stopping_tasks(config: &Config, findings: &mut Findings) {
    if let Some(slot) = replication_slot(config).filter(|slot| slot.is_dropped_on_stop) {
        let message = format!(
            "Because slot.drop.on.stop is set, the connector's replication slot {} is dropped when its task \
             stops. Database changes made before the task runs again may never reach Kafka.",
            quoted(slot.name)
        );
        findings.note("replication_slot", message);
    }
}

pub(super) fn of_resuming(connector: &LiveConnector, has_no_offsets: bool, findings: &mut Findings) {
    match has_no_offsets {
        true => findings.note(
            "starts_afresh",
            format!(
                "The connector has no stored offsets. {}",
                of_starting_without_offsets(connector.kind, &connector.config)
            ),
        ),
        false => findings.note("resumes", "The connector continues from its stored offsets."),
    }
}

pub(super) fn of_new_source(config: &Config, findings: &mut Findings) {
    let start = if is_debezium(config) && !takes_no_snapshot(config) {
        "Debezium first takes a snapshot, for which it reads every row of the captured tables."
    } else if is_mirror(config) {
        "MirrorMaker copies its topics from their start."
    } else {
        "The connector starts from its plugin's default position, which may be the beginning of its source."
    };
    let message = format!(
        "{start} However, if a deleted connector had the same name, the new connector continues from \
             that connector's offsets."
    );
    findings.note("reads_from", message);
}

fn of_starting_without_offsets(kind: ConnectorType, config: &Config) -> String {
    match kind {
        ConnectorType::Sink => start_of_sink(config).in_words().to_owned(),
        _ => of_starting_afresh(config),
    }
}

fn takes_no_snapshot(config: &Config) -> bool {
    matches!(setting(config, "snapshot.mode"), Some("never" | "no_data" | "schema_only"))
}

pub(super) fn of_standing_still(connector: &LiveConnector, state: TargetState, findings: &mut Findings) {
    let message = match connector.kind {
        ConnectorType::Sink => {
            "The connector's lag grows until it is resumed, and retention may delete records that it has \
             not written yet."
        }
        _ => "The connector writes no new records to its topics until it is resumed.",
    };
    findings.note("stands_still", message);
    let is_stopping = state == TargetState::Stopped;
    if is_stopping {
        of_stopping_tasks(&connector.config, findings);
    }
    if let Some(slot) =
        replication_slot(&connector.config).filter(|slot| !(is_stopping && slot.is_dropped_on_stop))
    {
        let message = format!(
            "While the connector is {}, its replication slot {} makes PostgreSQL keep all new write-ahead \
             log, which can fill the database's disk.",
            state.as_str(),
            quoted(slot.name)
        );
        findings.note("replication_slot", message);
    }
}

pub(super) fn of_deletion(connector: &LiveConnector, findings: &mut Findings) {
    if let Some(slot) = lasting_replication_slot(&connector.config) {
        let message = format!(
            "Debezium leaves its replication slot {} behind. PostgreSQL keeps all new write-ahead log for it, which can \
             fill the database's disk, until you drop it with pg_drop_replication_slot.",
            quoted(slot)
        );
        findings.note("replication_slot", message);
    }
    let kept = connector
        .endpoints
        .group
        .as_ref()
        .map_or("offsets are kept".into(), |group| format!("consumer group {group} is kept"));
    let message = format!(
        "The connector's topics are not changed, and its {kept}. A new connector with the same name would \
         continue where this one stopped. To avoid that, stop this connector and reset its offsets first."
    );
    findings.note("offsets_stay", message);
    if connector.shown_config() != connector.config {
        findings.note(
            "secrets_not_kept",
            "This change saves a copy of the connector's configuration, but not of its secrets.",
        );
    }
}

/// What a source does when it starts without offsets.
pub(super) fn of_starting_afresh(config: &Config) -> String {
    let message = if is_debezium(config) && takes_no_snapshot(config) {
        "The connector's snapshot.mode copies no rows, so Debezium starts where the database's log now \
         begins or ends. It can miss changes, or repeat them."
    } else if is_debezium(config) {
        "Debezium takes its snapshot again. It reads every row of the captured tables and writes each to Kafka again."
    } else if is_mirror(config) {
        "MirrorMaker copies its topics again from their start, so the copies get every retained record a second time."
    } else {
        "The connector starts from the beginning of its source, or takes its snapshot again, and writes \
         those records to Kafka again."
    };
    message.into()
}

pub(super) fn of_edit(current: &LiveConnector, after: &Config, findings: &mut Findings) {
    let has_changed = |name: &str| setting(&current.config, name) != setting(after, name);
    let offset_key = offset_keys(current.kind, after).iter().find(|name| has_changed(name));
    let message = match current.status.connector.state {
        ConnectorState::Paused | ConnectorState::Stopped => {
            "The connector uses the new configuration once it is resumed."
        }
        _ if offset_key.is_some() => "The connector's tasks are restarted.",
        _ => {
            "The connector's tasks are restarted. They continue from their last stored offsets, so they may \
             write some records a second time."
        }
    };
    findings.note("restarts", message);
    if current.status.connector.state != ConnectorState::Stopped {
        of_stopping_tasks(&current.config, findings);
    }
    if has_changed(CLASS) {
        findings.note(
            "class_changed",
            "The new plugin gets the offsets of the old one, and may not understand them.",
        );
    }
    if let Some(name) = offset_key {
        let message = format!(
            "The connector's offsets are stored under the value of {name}, so changing that setting leaves \
             them behind. If the new value has offsets from earlier use, the connector continues from \
             those. Otherwise it has no offsets. {}",
            of_starting_without_offsets(current.kind, after)
        );
        findings.note("starts_afresh", message);
    }
    if let Some(slot) = lasting_replication_slot(&current.config)
        && has_changed("slot.name")
    {
        let message = format!(
            "The replication slot {} is left behind, and makes PostgreSQL keep its write-ahead log.",
            quoted(slot)
        );
        findings.note("replication_slot", message);
    }
}

/// `before` is None for a new sink.
pub(super) fn of_sink_topics(
    before: Option<&Endpoints>,
    after: &Endpoints,
    config: &Config,
    sample: &Sample,
    findings: &mut Findings,
) {
    let Some(name) = &after.group else { return };
    let group = sample.groups.get(name.as_str());
    let has_same_group = before.is_some_and(|before| before.group == after.group);
    let added = after
        .topics
        .iter()
        .filter(|topic| !(has_same_group && before.is_some_and(|before| before.topics.contains(topic))));
    let (resumed, fresh): (Vec<_>, Vec<_>) =
        added.partition(|topic| group.is_some_and(|group| group.on(topic).is_some()));
    let (existing, absent): (Vec<_>, Vec<_>) =
        fresh.into_iter().partition(|topic| sample.topics.contains_key(topic.as_str()));
    if !has_same_group && group.is_some_and(|group| !group.members().is_empty()) {
        let message = format!(
            "The group {name} already has members. The sink would take partitions from them, and move their offsets."
        );
        findings.note("group_in_use", message);
    }
    if !resumed.is_empty() {
        findings.note(
            "group_has_offsets",
            format!(
                "The group {name} already has offsets on {}, and the connector continues from those \
                 offsets.",
                listed(resumed)
            ),
        );
    }
    if !existing.is_empty() {
        let logs = existing
            .iter()
            .filter_map(|topic| sample.topics.get(topic.as_str()))
            .flat_map(|topic| &topic.logs);
        let retained: Option<i64> =
            logs.map(|log| Some(log.end.as_ref().ok()? - log.start.as_ref().ok()?)).sum();
        let start = match (start_of_sink(config) == SinkStart::End, retained) {
            (true, _) => "the end, and so writes only new records".to_owned(),
            (false, Some(count)) => {
                format!("the start, and so first writes the existing records (up to {})", grouped(count))
            }
            (false, None) => "the start, and so first writes all the existing records".to_owned(),
        };
        findings.note("reads_from", format!("The connector reads {} from {start}.", listed(existing)));
    }
    if !absent.is_empty() {
        findings.note(
            "topics_absent",
            format!("Weir sees no topic named {}. Check the spelling.", listed(absent)),
        );
    }
    let dropped =
        listed(before.iter().flat_map(|before| &before.topics).filter(|topic| !after.topics.contains(topic)));
    if !dropped.is_empty() && !after.has_unknown_topics {
        findings.note("topics_dropped", format!("The connector no longer reads {dropped}."));
    }
}

/// Where a sink reads a partition from if it has no offset there.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SinkStart {
    Start,
    End,
    /// Its worker decides, whose settings Weir can't read. By default that is the start.
    AsItsWorker,
}

pub(super) fn start_of_sink(config: &Config) -> SinkStart {
    match setting(config, "consumer.override.auto.offset.reset") {
        Some(value) if value.eq_ignore_ascii_case("latest") => SinkStart::End,
        Some(value) if value.eq_ignore_ascii_case("earliest") => SinkStart::Start,
        _ => SinkStart::AsItsWorker,
    }
}

impl SinkStart {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Start => "On a partition where it has no offset, the connector reads from the start.",
            Self::End => "On a partition where it has no offset, the connector reads from the end.",
            Self::AsItsWorker => {
                "On a partition where it has no offset, the connector reads from the start, unless its \
                 worker sets consumer.auto.offset.reset."
            }
        }
    }
}
