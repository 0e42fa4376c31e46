//! The replay windows that topics' owners declare. A window is keyed by the topic's name, so it survives when
//! the topic is re-created.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::AuditEvent;
use weir_base::definitions::{DefinitionKinds, DefinitionUpdate, Definitions, StoredDefinition};
use weir_base::time::{duration_of_ms, millis};
use weir_base::versions::VersionedContents;
use weir_base::wording::length_of_time;
use weir_base::{Caller, Error, Result};
use weir_cluster::samples::topic_not_found;
use weir_model::audit::Administration;
use weir_model::retention::ReplayWindow;

use super::RetentionService;

const MIN_WINDOW: Duration = Duration::from_mins(1);
const MAX_WINDOW: Duration = Duration::from_hours(3653 * 24);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredReplayWindow {
    ms: i64,
}

impl StoredDefinition for StoredReplayWindow {
    const KIND: &str = "replay-window";
}

pub(super) fn replay_window(definitions: &Definitions, cluster_id: &str, topic: &str) -> Option<Duration> {
    definitions
        .all::<StoredReplayWindow>()
        .get(&format!("{cluster_id}/{topic}"))
        .map(|window| duration_of_ms(window.ms))
}

pub(super) fn contents(window: Option<Duration>) -> VersionedContents {
    VersionedContents::of([("its length", window.map(length_of_time).unwrap_or_default())])
}

impl RetentionService {
    pub async fn put_replay_window(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: &str,
        window: ReplayWindow,
    ) -> Result<ReplayWindow> {
        let cluster = self.clusters.find(&caller.scope, cluster)?;
        let ms = window.replay_window_ms;
        if ms.is_some_and(|ms| !(millis(MIN_WINDOW)..=millis(MAX_WINDOW)).contains(&ms)) {
            return Err(Error::invalid(
                "replay_window_ms: it must be from a minute (60000) to ten years, or null.",
            ));
        }
        if !caller.scope.topics.contains(topic) || !cluster.sample().await?.topics.contains_key(topic) {
            return Err(topic_not_found(topic));
        }
        let after = ms.map(duration_of_ms);
        let updating = self.instance.update_definitions(Some(&caller.actor), |definitions| {
            let before = replay_window(definitions, &cluster.id, topic);
            caller.require_version(&format!("the replay window of {topic}"), Some(contents(before)))?;
            let event = AuditEvent::new(
                Administration::MonitoringChange,
                format!("Declare the replay window of {topic} in {}", cluster.name),
            )
            .in_cluster(&cluster.id, ResourceNames::of(None, &[topic.to_owned()]));
            let edit = StoredReplayWindow::edit(
                &format!("{}/{topic}", cluster.id),
                ms.map(|ms| StoredReplayWindow { ms }).as_ref(),
            )?;
            Ok(DefinitionUpdate::new(
                Vec::from_iter((before != after).then_some(edit)),
                event.step("window", before.map(length_of_time), after.map(length_of_time)),
            ))
        });
        updating.await.map(|_| window)
    }
}

pub fn add_definitions(kinds: &mut DefinitionKinds) {
    kinds.add::<StoredReplayWindow>();
}
