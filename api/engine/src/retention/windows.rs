//! The replay windows that topics' owners declare. One goes by the topic's name, so it outlives a re-creation.

use serde::{Deserialize, Serialize};
use weir_model::audit::Administration;
use weir_model::retention::ReplayWindow;

use crate::access::Reach;
use crate::audit::Deed;
use crate::directory::{Amendment, Defined, Directory};
use crate::history::{DAY, MINUTE};
use crate::versions::Contents;
use crate::wording::length_of_time;
use crate::{Caller, Engine, Error, Result, topics};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Window {
    ms: i64,
}

impl Defined for Window {
    const KIND: &str = "replay-window";
}

impl Directory {
    pub(super) fn replay_window(&self, cluster_id: &str, topic: &str) -> Option<i64> {
        self.replay_windows.get(&format!("{cluster_id}/{topic}")).map(|window| window.ms)
    }
}

pub(super) fn contents(ms: Option<i64>) -> Contents {
    Contents::of([("its length", ms.map(length_of_time).unwrap_or_default())])
}

impl Engine {
    pub async fn put_replay_window(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: &str,
        window: ReplayWindow,
    ) -> Result<ReplayWindow> {
        let (cluster, ms) = (self.cluster(&caller.scope, cluster)?, window.replay_window_ms);
        if ms.is_some_and(|ms| !(MINUTE..=3653 * DAY).contains(&ms)) {
            return Err(Error::invalid(
                "replay_window_ms: it must be from a minute (60000) to ten years, or null.",
            ));
        }
        if !caller.scope.topics.contains(topic) || !cluster.sample().await?.topics.contains_key(topic) {
            return Err(topics::not_found(topic));
        }
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            let before = directory.replay_window(&cluster.id, topic);
            caller.require_version(&format!("the replay window of {topic}"), Some(contents(before)))?;
            let deed = Deed::new(
                Administration::MonitoringChange,
                format!("Declare the replay window of {topic} in {}", cluster.name),
            )
            .in_cluster(&cluster.id, Reach::of(None, &[topic.to_owned()]));
            let edit = Window::edit(&format!("{}/{topic}", cluster.id), ms.map(|ms| Window { ms }).as_ref())?;
            Ok(Amendment::new(
                Vec::from_iter((before != ms).then_some(edit)),
                deed.step("window", before.map(length_of_time), ms.map(length_of_time)),
            ))
        });
        amending.await.map(|_| window)
    }
}
