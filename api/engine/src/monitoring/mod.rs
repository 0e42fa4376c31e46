//! What only time shows. After each sample, one task a cluster works out rates, time lags and statuses, and
//! publishes them as an immutable outlook. It runs beside the sampling, so it never holds a pass up.

mod ages;
mod culprits;
mod flows;
mod keeping;
mod meter;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

pub(crate) use flows::{Flow, Hold, Holder, Part};
use foldhash::fast::RandomState;
pub(crate) use keeping::keep_books;
pub(crate) use meter::{Meter, Trend};
use weir_protocol::{BrokerId, Budget};

use self::ages::Ages;
use self::culprits::Culprits;
use self::flows::Flows;
use crate::clusters::Cluster;
use crate::groups::{GroupSnapshot, TopicLag};
use crate::history::Recollection;
use crate::sampling::Sample;
use crate::signals::Difference;
use crate::status::{Activity, Assessment, Look, Place, Readers, Rebalances, Timing, Track};
use crate::topics::TopicSnapshot;
use crate::{Scope, now_ms, retention};

const LEAST_PAUSE: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(2);

static EMPTY: LazyLock<Arc<Outlook>> = LazyLock::new(Arc::default);

#[derive(Default)]
pub(crate) struct Outlook {
    pub at: i64,
    /// What it rests on. None while the cluster has never answered.
    pub sample: Option<Arc<Sample>>,
    pub groups: HashMap<Arc<str>, GroupOutlook, RandomState>,
    pub flows: HashMap<Arc<str>, Flow>,
    /// The bytes written to the partitions that each broker leads.
    pub traffic: BTreeMap<BrokerId, Meter>,
}

pub(crate) struct GroupOutlook {
    /// How many Weir has seen since it started.
    pub rebalances: i64,
    /// In order of name.
    pub topics: Vec<(Arc<str>, Assessment)>,
}

impl Outlook {
    pub fn empty() -> &'static Arc<Self> {
        &EMPTY
    }

    pub fn of_group<'a>(
        &'a self,
        group: &str,
        scope: &'a Scope,
    ) -> impl Iterator<Item = (&'a str, &'a Assessment)> + Clone + use<'a> {
        let topics = self.groups.get(group).into_iter().flat_map(|group| &group.topics);
        topics
            .filter(|(topic, _)| scope.topics.contains(topic))
            .map(|(topic, assessment)| (&**topic, assessment))
    }

    /// Of this very topic, and not of an earlier one with its name.
    pub fn flow_of(&self, topic: &TopicSnapshot) -> Option<&Flow> {
        self.flows.get(&topic.metadata.name).filter(|flow| flow.id == topic.metadata.id)
    }

    pub fn of_subscription(&self, group: &str, topic: &str) -> Option<&Assessment> {
        let topics = &self.groups.get(group)?.topics;
        Some(&topics[topics.binary_search_by(|(name, _)| (**name).cmp(topic)).ok()?].1)
    }
}

impl Cluster {
    pub fn latest_outlook(&self) -> Arc<Outlook> {
        self.outlook.borrow().clone()
    }

    /// Just after the first sample, it waits a moment for the first outlook.
    pub async fn outlook(&self) -> Arc<Outlook> {
        let mut outlook = self.outlook.subscribe();
        let first = outlook.wait_for(|outlook| outlook.sample.is_some() || self.latest_sample().is_none());
        let _ = tokio::time::timeout(self.live_deadline, first).await;
        self.latest_outlook()
    }
}

pub(crate) async fn keep_monitoring(cluster: Arc<Cluster>) {
    let (mut sampled, mut monitor) = (cluster.sampled.subscribe(), Some(Monitor::default()));
    sampled.mark_changed();
    while sampled.changed().await.is_ok() {
        let Some(read) = sampled.borrow_and_update().clone() else { continue };
        let (mut working, watched) = (monitor.take().unwrap_or_default(), cluster.clone());
        // In a task of its own, so that a fault in one round does not end the monitoring.
        let round = tokio::spawn(async move {
            let outlook = match read {
                Ok(sample) => working.round(&watched, sample).await,
                Err(_) => Outlook { at: now_ms(), ..Outlook::default() },
            };
            watched.outlook.send_replace(Arc::new(outlook));
            let _ = watched.signals.send(Arc::new(Difference::of_lists(&watched)));
            working
        });
        monitor = round
            .await
            .inspect_err(|fault| tracing::error!(cluster = cluster.name, %fault, "monitoring failed"))
            .ok();
        tokio::time::sleep(LEAST_PAUSE).await;
    }
}

/// A topic's name and id.
type Incarnation = (Arc<str>, Option<[u8; 16]>);

#[derive(Default)]
struct Monitor {
    ages: Ages,
    culprits: Culprits,
    flows: Flows,
    groups: HashMap<Arc<str>, Watched>,
    has_begun: bool,
}

#[derive(Default)]
struct Watched {
    rebalances: Rebalances,
    /// Boxed, since a map has room for three even when it holds one.
    tracks: HashMap<Incarnation, Box<Track>>,
}

impl Monitor {
    async fn round(&mut self, cluster: &Arc<Cluster>, sample: Arc<Sample>) -> Outlook {
        let at = if sample.outage.is_some() { now_ms() } else { sample.taken_at.timestamp_millis() };
        let recalled = match std::mem::replace(&mut self.has_begun, true) {
            false => Recollection::of(cluster, &sample, at).await,
            true => Recollection::default(),
        };
        self.flows.advance(&sample, at, &recalled);
        if sample.outage.is_none() {
            let budget = Budget::new(PATIENCE);
            for broker in &sample.brokers {
                broker.probe.as_ref().err().inspect(|cause| budget.write_off(broker.id, (*cause).clone()));
            }
            self.flows.read_logs(&cluster.client, &sample, at, cluster.timing, &budget).await;
            self.ages.read(&cluster.client, &sample, &self.flows, at, &budget.step(PATIENCE)).await;
            self.culprits.read(cluster, &sample, at, &budget.step(PATIENCE)).await;
        }
        let mut before = std::mem::take(&mut self.groups);
        let groups = sample.groups.iter().map(|(name, group)| {
            let mut watched = before.remove(name).unwrap_or_default();
            let outlook = self.assess(&mut watched, group, &sample, at, cluster.timing, &recalled);
            self.groups.insert(name.clone(), watched);
            (name.clone(), outlook)
        });
        Outlook {
            at,
            groups: groups.collect(),
            flows: self.flows.topics.clone(),
            traffic: self.flows.traffic.clone(),
            sample: Some(sample),
        }
    }

    fn assess(
        &mut self,
        watched: &mut Watched,
        group: &GroupSnapshot,
        sample: &Sample,
        at: i64,
        timing: Timing,
        recalled: &Recollection,
    ) -> GroupOutlook {
        let membership = watched.rebalances.observe(group, at, timing);
        let mut before = std::mem::take(&mut watched.tracks);
        let (mut activity, mut crashed_on) = (Activity::default(), Vec::new());
        let looks = Vec::from_iter(group.topics.iter().filter(|lag| !lag.is_gone()).map(|lag| {
            let topic = sample.topics.get(&lag.topic);
            let key = (lag.topic.clone(), topic.and_then(|topic| topic.metadata.id));
            let track = before.remove(&key).unwrap_or_else(|| {
                Box::new(Track::recalling(
                    topic.map_or(&[], |topic| recalled.of_subscription(&group.listing.name, &topic.metadata)),
                ))
            });
            let look = Look {
                at,
                readers: Readers::of(group, lag),
                membership,
                places: places(lag, &self.flows, &self.ages, &self.culprits),
            };
            crashed_on.extend(
                track.survey(&look, timing, &mut activity).into_iter().map(|standing| (&lag.topic, standing)),
            );
            (key, topic, track, look)
        }));
        let mut topics = Vec::with_capacity(looks.len());
        for (key, topic, mut track, look) in looks {
            let mut assessment = track.advance(&look, &activity, timing);
            if let Some((topic, flow)) = topic.zip(self.flows.topics.get(&key.0)) {
                assessment.time_to_loss = retention::time_to_loss(&look, &assessment, topic, flow);
            }
            watched.rebalances.discount_by(&assessment);
            topics.push((key.0.clone(), assessment));
            watched.tracks.insert(key, track);
        }
        self.culprits.want(&crashed_on);
        GroupOutlook { topics, rebalances: watched.rebalances.total }
    }
}

fn places<'a>(lag: &'a TopicLag, flows: &'a Flows, ages: &Ages, culprits: &Culprits) -> Vec<Place<'a>> {
    let flow = flows.topics.get(&lag.topic);
    let places = lag.partitions.iter().map(|standing| {
        let hold = flow.and_then(|flow| flow.hold(standing.partition));
        let (backlog, is_at_hold) = ages.backlog(&lag.topic, flow, standing, hold);
        Place {
            standing,
            backlog,
            hold: hold.filter(|_| is_at_hold),
            oddity: culprits.oddity_at(&lag.topic, standing),
        }
    });
    places.collect()
}
