//! Infers from a topic's latest records how its producers encode records and choose partitions.

use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::block_in_place;
use weir_base::tasks::wait_for;
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::{VisitedRecord, visit_latest};
use weir_cluster::samples::look_up_topics;
use weir_model::decoding::Presentation;
use weir_model::records::RecordPart;
use weir_protocol::{Budget, Partitioner, TakeOutcome, TopicMetadata};

use super::RecordDecoder;
use super::conventions::{Conventions, SampledRecords};
use super::decoders::PartEncoding;
use super::service::FormatState;

const CACHE_TTL: Duration = Duration::from_mins(1);
/// With fewer records, the next few may change the result, and reading them again costs little.
const MIN_RECORDS_TO_CACHE: usize = 20;
const MAX_BYTES: usize = 8 << 20;
const MAX_KEY_BYTES: usize = 4 << 10;

#[derive(Clone, Copy, Default)]
pub struct ProducerProfile {
    pub conventions: Conventions,
    /// Java's, unless the keys show that it is librdkafka's.
    pub partitioner: Partitioner,
    pub key_placement: KeyPlacement,
    /// An encoded key's bytes can't be worked out from its decoded text.
    pub has_encoded_keys: bool,
}

/// A topic's name and id.
type CacheKey = (Arc<str>, Option<[u8; 16]>);

#[derive(Default)]
pub(crate) struct ProducerProfileCache(Mutex<HashMap<CacheKey, (Instant, ProducerProfile)>>);

/// The blocking form of [`producer_profile`]. A topic that can't be read gets the default profile.
pub(crate) fn producer_profile_blocking(cluster: &Arc<Cluster>, topic: &str) -> ProducerProfile {
    let name = Arc::<str>::from(topic);
    let timeout = cluster.live_deadline;
    let cluster = cluster.clone();
    let sampling = async move {
        let budget = cluster.live_budget();
        let topic =
            look_up_topics(&cluster.client, [name.clone()].into(), &budget).await.take_outcome(&name).ok()?;
        Some(producer_profile(&cluster, &topic, &budget).await)
    };
    wait_for(2 * timeout, sampling).flatten().unwrap_or_default()
}

pub async fn producer_profile(
    cluster: &Arc<Cluster>,
    topic: &TopicMetadata,
    budget: &Budget,
) -> ProducerProfile {
    let identity = (topic.name.clone(), topic.id);
    if let Some((_, profile)) = FormatState::of(cluster)
        .producer_profiles
        .0
        .lock()
        .get(&identity)
        .filter(|(at, _)| at.elapsed() < CACHE_TTL)
    {
        return *profile;
    }
    let Ok(decoder) =
        block_in_place(|| RecordDecoder::with_masks(cluster, &topic.name, &Presentation::default(), &[]))
    else {
        return ProducerProfile::default();
    };
    let decoder = decoder.with_conventions(Conventions::default());
    let mut examples = SampledRecords::default();
    let mut keys = BTreeSet::new();
    let mut count = 0;
    let mut has_encoded_keys = false;
    let mut inspect = |found: &VisitedRecord| {
        examples.add(found.record);
        keys.extend(
            found
                .record
                .key
                .filter(|key| key.len() <= MAX_KEY_BYTES)
                .map(|key| (found.partition, key.to_vec())),
        );
        has_encoded_keys |= !matches!(decoder.encoding(RecordPart::Key, found.record), PartEncoding::Literal);
        count += 1;
        ControlFlow::Continue(())
    };
    visit_latest(cluster, topic, MAX_BYTES, &mut inspect, budget).await;
    let conventions = block_in_place(|| decoder.detect_conventions(&examples));
    let mut key_placement = KeyPlacement::default();
    keys.iter().for_each(|(partition, key)| key_placement.add(*partition, key, topic.partitions.len()));
    let profile = ProducerProfile {
        conventions: conventions.unwrap_or_default(),
        partitioner: key_placement.partitioner().unwrap_or_default(),
        key_placement,
        has_encoded_keys: conventions
            .is_none_or(|conventions| conventions.has_encoded_keys(has_encoded_keys)),
    };
    if count >= MIN_RECORDS_TO_CACHE && conventions.is_some() {
        let mut known = FormatState::of(cluster).producer_profiles.0.lock();
        known.retain(|_, (at, _)| at.elapsed() < CACHE_TTL);
        known.insert(identity, (Instant::now(), profile));
    }
    profile
}

/// Counts how many distinct keys are where each partitioner would put them.
#[derive(Debug, Clone, Copy, Default)]
pub struct KeyPlacement {
    keys: usize,
    by_java: usize,
    by_librdkafka: usize,
}

impl KeyPlacement {
    /// The partition count under which a partitioner puts these keys on their partitions. It tries `likeliest` first.
    pub fn count_of(keys: &[(i32, impl AsRef<[u8]>)], likeliest: usize) -> Option<usize> {
        let least = Self::least_count(keys)?;
        let mut counts = [likeliest].into_iter().filter(|count| *count >= least).chain(least..least + 16);
        counts.find(|count| Self::of(keys, *count).partitioner().is_some())
    }

    /// The fewest partitions that a topic with these keys can have.
    pub fn least_count<K>(keys: &[(i32, K)]) -> Option<usize> {
        keys.iter().map(|(partition, _)| usize::try_from(*partition).unwrap_or(0) + 1).max()
    }

    pub fn of(keys: &[(i32, impl AsRef<[u8]>)], partition_count: usize) -> Self {
        let mut placement = Self::default();
        keys.iter().for_each(|(partition, key)| placement.add(*partition, key.as_ref(), partition_count));
        placement
    }

    pub fn add(&mut self, partition: i32, key: &[u8], partition_count: usize) {
        // With one partition, a key's place tells nothing.
        if partition_count > 1 {
            let fits = |partitioner: Partitioner| {
                usize::from(partitioner.partition_of(key, partition_count) == partition)
            };
            self.keys += 1;
            self.by_java += fits(Partitioner::Java);
            self.by_librdkafka += fits(Partitioner::Librdkafka);
        }
    }

    /// The one that nearly all of the keys follow.
    pub fn partitioner(self) -> Option<Partitioner> {
        let is_clear = |own: usize, other: usize| own > other.max(1) && own * 5 >= self.keys * 4;
        let java = is_clear(self.by_java, self.by_librdkafka).then_some(Partitioner::Java);
        java.or(is_clear(self.by_librdkafka, self.by_java).then_some(Partitioner::Librdkafka))
    }

    /// Whether the keys show that their producers choose partitions in a way of their own.
    pub fn follows_neither(self) -> bool {
        self.by_java.max(self.by_librdkafka) * 5 < self.keys * 4
    }
}

pub fn partitioner_name(partitioner: Partitioner) -> &'static str {
    match partitioner {
        Partitioner::Java => "Java's producer",
        Partitioner::Librdkafka => "librdkafka",
    }
}
