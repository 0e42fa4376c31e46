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
    pub partitioner: Partitioner,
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
    let profile = ProducerProfile {
        conventions: conventions.unwrap_or_default(),
        partitioner: partitioner_of(
            keys.iter().map(|(partition, key)| (*partition, &key[..])),
            topic.partitions.len(),
        ),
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

/// Returns Java's partitioner, unless nearly all of these distinct keys are where librdkafka would put them.
fn partitioner_of<'a>(keys: impl Iterator<Item = (i32, &'a [u8])> + Clone, partitions: usize) -> Partitioner {
    let [by_java, by_librdkafka] = [Partitioner::Java, Partitioner::Librdkafka].map(|partitioner| {
        keys.clone()
            .filter(|(partition, key)| partitioner.partition_of(key, partitions) == *partition)
            .count()
    });
    match by_librdkafka > by_java.max(1) && by_librdkafka * 5 >= keys.count() * 4 {
        true => Partitioner::Librdkafka,
        false => Partitioner::Java,
    }
}

pub fn partitioner_name(partitioner: Partitioner) -> &'static str {
    match partitioner {
        Partitioner::Java => "Java's producer",
        Partitioner::Librdkafka => "librdkafka",
    }
}
