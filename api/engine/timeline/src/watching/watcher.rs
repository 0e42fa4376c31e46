//! One round: looks at every part of the cluster, and writes the events together with the new baseline.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_base::Result;
use weir_base::time::{between, millis, now_ms};
use weir_base::wording::roughly;
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::Sample;
use weir_model::timeline::EventKind;
use weir_protocol::Budget;
use weir_store::TimelineRound;

use super::access::AccessWatch;
use super::attribution;
use super::baseline::Part;
use super::brokers::BrokerWatch;
use super::connectors::{ConnectPoll, ConnectorWatch};
use super::members::MemberWatch;
use super::offsets::OffsetWatch;
use super::schemas::SchemaWatch;
use super::settings::SettingWatch;
use super::topics::TopicWatch;
use crate::event::{Event, RETENTION, Subject};

const READ_TIMEOUT: Duration = Duration::from_secs(3);
/// While Weir runs, a shorter pause between two rounds is no gap.
const MIN_GAP: Duration = Duration::from_secs(30);
const RENEWAL_INTERVAL: Duration = Duration::from_hours(24);

/// The part of the baseline that every round writes.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Head {
    kafka_id: Option<String>,
    /// When the last sample was taken that has been looked at.
    watched_at: i64,
    read_times: ReadTimes,
}

/// When the parts that no sample has were last read. Whatever differs next has changed since.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ReadTimes {
    pub acls: i64,
    pub quotas: i64,
    pub topic_settings: i64,
    pub broker_settings: i64,
    pub connectors: i64,
}

/// What each part is given to look at.
pub(super) struct Look<'a> {
    pub cluster: &'a Cluster,
    pub sample: &'a Sample,
    /// The sample of the round before, if this instance ran that.
    pub earlier: Option<&'a Sample>,
    /// When the sample of the round before was taken.
    pub since: i64,
    /// Nothing that this round reads is older than this.
    pub now: i64,
    pub budget: Budget,
}

pub(super) struct Watcher {
    version: i64,
    head: Part<Head>,
    earlier: Option<Arc<Sample>>,
    /// Why the cluster has not answered since the last round.
    outage: Option<String>,
    renewed_at: i64,
    access: AccessWatch,
    brokers: BrokerWatch,
    connectors: ConnectorWatch,
    members: MemberWatch,
    offsets: OffsetWatch,
    schemas: SchemaWatch,
    settings: SettingWatch,
    topics: TopicWatch,
}

/// Does something with each part of the baseline, whose types differ.
macro_rules! each_part {
    ($watcher:expr, |$part:ident| $body:expr) => {
        each_part!($watcher, $part, $body, head, access.acls, access.quotas, brokers.known, connectors.known,
            members.known, offsets.self_assigning, schemas.known, settings.topics, settings.brokers, topics.known)
    };
    ($watcher:expr, $part:ident, $body:expr, $($($field:ident).+),+) => {
        $({
            let $part = &mut $watcher.$($field).+;
            $body
        };)+
    };
}

impl Watcher {
    fn new(version: i64) -> Self {
        Self {
            version,
            head: Part::empty("head"),
            earlier: None,
            outage: None,
            renewed_at: 0,
            access: AccessWatch::new(),
            brokers: BrokerWatch::new(),
            connectors: ConnectorWatch::new(),
            members: MemberWatch::new(),
            offsets: OffsetWatch::new(),
            schemas: SchemaWatch::new(),
            settings: SettingWatch::new(),
            topics: TopicWatch::new(),
        }
    }

    /// The version is read before the parts. If they change in between, the next write fails its version check.
    pub async fn load(cluster: &Cluster) -> Result<Self> {
        let id = cluster.id.clone();
        let mut watcher =
            Self::new(cluster.instance.database.run(move |store| store.timeline_version(&id)).await?);
        each_part!(watcher, |part| part.load(cluster).await?);
        Ok(watcher)
    }

    /// Another instance may have looked at a newer sample than this one, and an outage shows nothing.
    pub fn has_use_for(&mut self, sample: &Sample) -> bool {
        if let Some(cause) = &sample.outage {
            self.outage = Some(cause.to_string());
            return false;
        }
        self.head.get().is_none_or(|head| head.watched_at < sample.taken_at.timestamp_millis())
    }

    pub async fn look(
        &mut self,
        cluster: &Cluster,
        sample: Arc<Sample>,
        polls: Vec<ConnectPoll>,
    ) -> Vec<Event> {
        let gap = self.gap(cluster, &sample);
        if self.head.get().is_some_and(|head| head.kafka_id != sample.kafka_id) {
            *self = Self::new(self.version);
        }
        let Head { watched_at: since, mut read_times, .. } = self.head.get().cloned().unwrap_or_default();
        let earlier = self.earlier.replace(sample.clone());
        let budget = Budget::new(READ_TIMEOUT);
        for broker in &sample.brokers {
            broker.probe.as_ref().err().inspect(|cause| budget.write_off(broker.id, (*cause).clone()));
        }
        let look =
            Look { cluster, sample: &sample, earlier: earlier.as_deref(), since, now: now_ms(), budget };

        let ReadTimes { acls, quotas, topic_settings, broker_settings, connectors } = &mut read_times;
        let (topics, settings, access, schemas) = tokio::join!(
            self.topics.look(&look),
            self.settings.look(&look, topic_settings, broker_settings),
            self.access.look(&look, acls, quotas),
            self.schemas.look(&look),
        );
        let found = [
            Vec::from_iter(gap),
            self.brokers.look(&look),
            topics,
            settings,
            access,
            schemas,
            self.connectors.look(polls, connectors),
            self.members.look(&look),
            self.offsets.look(&look),
        ];
        let watched_at = sample.taken_at.timestamp_millis();
        *self.head.edit() = Head { kafka_id: sample.kafka_id.clone(), watched_at, read_times };
        let at = now_ms();
        found
            .into_iter()
            .flatten()
            .map(|event| Event { at: if event.at == 0 { at } else { event.at }, ..event })
            .collect()
    }

    fn gap(&mut self, cluster: &Cluster, sample: &Sample) -> Option<Event> {
        let gap = |since, what| Some(Event::new(EventKind::Gap, Subject::Cluster, since, what));
        let outage = self.outage.take();
        let Some(head) = self.head.get() else {
            return gap(None, "Weir began monitoring this cluster".into());
        };
        let since = Some(head.watched_at);
        if head.kafka_id != sample.kafka_id {
            return gap(
                since,
                "Another Kafka cluster answers at this address, and Weir began monitoring it".into(),
            );
        }
        let pause = between(head.watched_at, sample.taken_at.timestamp_millis());
        let usual = cluster.sample_interval.max(sample.read_time) * 2 + Duration::from_secs(1);
        // Offsets are compared with the sample before, so without that even a short pause may have hidden a move.
        let is_gap = self.earlier.is_none() || pause > usual.max(MIN_GAP);
        match outage {
            Some(cause) => gap(since, format!("Weir could not read the cluster for {}", roughly(pause)))
                .map(|event| event.with_detail(cause)),
            None if is_gap => gap(
                since,
                format!(
                    "Weir was not monitoring the cluster for {}",
                    roughly(pause.max(Duration::from_secs(1)))
                ),
            ),
            None => None,
        }
    }

    /// Returns false if another instance has written a round meanwhile.
    pub async fn write(&mut self, cluster: &Cluster, events: Vec<Event>) -> Result<bool> {
        let events = attribution::attribute(cluster, events).await?;
        let now = now_ms();
        self.offsets.count_advances(&events, now);
        let mut round = TimelineRound {
            events: events.iter().map(|event| event.to_row(&cluster.id)).collect::<Result<_>>()?,
            baselines: Vec::new(),
            keep_baselines_until: now + millis(RETENTION),
            renews_baselines: between(self.renewed_at, now) >= RENEWAL_INTERVAL,
        };
        each_part!(self, |part| part.save(&mut round)?);
        if round.renews_baselines {
            self.renewed_at = now;
        }
        let (id, version) = (cluster.id.clone(), self.version);
        self.version += 1;
        cluster.instance.database.run(move |store| store.write_timeline_round(&id, version, &round)).await
    }
}
