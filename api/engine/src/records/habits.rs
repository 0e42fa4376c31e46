//! How a topic's producers write, as its latest records show.

use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::block_in_place;
use weir_model::decoding::Presentation;
use weir_model::records::RecordPart;
use weir_protocol::{Budget, Partitioner, TakeOutcome, TopicMetadata};

use super::latest::visit_latest;
use crate::clusters::Cluster;
use crate::decoding::{Conventions, Examples, Form, Lens};
use crate::reading::Found;
use crate::tasks::wait_for;
use crate::topics;

const KEPT_FOR: Duration = Duration::from_secs(60);
/// With fewer, the next few records may change the answer, and reading them again costs little.
const ENOUGH_TO_KEEP: usize = 20;
const MOST_BYTES: usize = 8 << 20;
const LONGEST_KEY: usize = 4 << 10;

#[derive(Clone, Copy, Default)]
pub(crate) struct Habits {
    pub conventions: Conventions,
    pub partitioner: Partitioner,
    /// The bytes of such a key can't be told from what it shows.
    pub has_encoded_keys: bool,
}

/// A topic's name and id.
type Identity = (Arc<str>, Option<[u8; 16]>);

#[derive(Default)]
pub(crate) struct KnownHabits(Mutex<HashMap<Identity, (Instant, Habits)>>);

/// For code that can't await. A topic that can't be read shows no habit.
pub(crate) fn wait_for_habits(cluster: &Arc<Cluster>, topic: &str) -> Habits {
    let (cluster, name, patience) = (cluster.clone(), Arc::<str>::from(topic), cluster.live_deadline);
    let sampling = async move {
        let budget = cluster.live_budget();
        let topic = topics::look_up(&cluster.client, [name.clone()].into(), &budget)
            .await
            .take_outcome(&name)
            .ok()?;
        Some(habits_of(&cluster, &topic, &budget).await)
    };
    wait_for(2 * patience, sampling).flatten().unwrap_or_default()
}

pub(crate) async fn habits_of(cluster: &Arc<Cluster>, topic: &TopicMetadata, budget: &Budget) -> Habits {
    let identity = (topic.name.clone(), topic.id);
    if let Some((_, habits)) =
        cluster.habits.0.lock().get(&identity).filter(|(at, _)| at.elapsed() < KEPT_FOR)
    {
        return *habits;
    }
    let Ok(lens) = block_in_place(|| Lens::with_masks(cluster, &topic.name, &Presentation::default(), &[]))
    else {
        return Habits::default();
    };
    let (lens, mut examples, mut keys) =
        (lens.knowing(Conventions::default()), Examples::default(), BTreeSet::new());
    let (mut count, mut has_encoded_keys) = (0, false);
    let mut note = |found: &Found| {
        examples.add(found.record);
        keys.extend(
            found
                .record
                .key
                .filter(|key| key.len() <= LONGEST_KEY)
                .map(|key| (found.partition, key.to_vec())),
        );
        has_encoded_keys |= !matches!(lens.form(RecordPart::Key, found.record), Form::Literal);
        count += 1;
        ControlFlow::Continue(())
    };
    visit_latest(cluster, topic, MOST_BYTES, &mut note, budget).await;
    let conventions = block_in_place(|| lens.conventions_in(&examples));
    let habits = Habits {
        conventions: conventions.unwrap_or_default(),
        partitioner: partitioner_of(
            keys.iter().map(|(partition, key)| (*partition, &key[..])),
            topic.partitions.len(),
        ),
        has_encoded_keys: conventions
            .is_none_or(|conventions| conventions.has_encoded_keys(has_encoded_keys)),
    };
    if count >= ENOUGH_TO_KEEP && conventions.is_some() {
        let mut known = cluster.habits.0.lock();
        known.retain(|_, (at, _)| at.elapsed() < KEPT_FOR);
        known.insert(identity, (Instant::now(), habits));
    }
    habits
}

/// Java's, unless nearly all of these different keys are where librdkafka would put them.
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

pub(super) fn name_of(partitioner: Partitioner) -> &'static str {
    match partitioner {
        Partitioner::Java => "Java's producer",
        Partitioner::Librdkafka => "librdkafka",
    }
}
