//! Sets and restores the throttles of a reassignment. The original values are stored before any is changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_changes::Context;
use weir_model::settings::THROTTLED_REPLICAS;
use weir_protocol::{BrokerId, ConfigEntry, ConfigOwner, ConfigSource, Error, Mode, Result};

use super::reassignment::Move;

const THROTTLED_RATES: [&str; 2] =
    ["leader.replication.throttled.rate", "follower.replication.throttled.rate"];

/// The leader's setting and the follower's setting, in that order.
type ThrottlePair = [Option<String>; 2];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct OriginalThrottles {
    brokers: BTreeMap<BrokerId, ThrottlePair>,
    topics: BTreeMap<String, ThrottlePair>,
}

/// The throttles that are known to be set. It is empty after a restart, so everything is written again.
#[derive(Default)]
pub(super) struct AppliedThrottles(BTreeMap<ConfigOwner, ThrottlePair>);

fn values_set_at(entries: &[ConfigEntry], keys: [&str; 2], source: ConfigSource) -> ThrottlePair {
    keys.map(|key| entries.iter().find(|entry| entry.name == key && entry.source == source)?.value.clone())
}

impl OriginalThrottles {
    pub async fn read(
        context: &Context,
        ids: Vec<BrokerId>,
        names: impl Iterator<Item = &String>,
    ) -> Result<Self> {
        let client = context.client();
        let budget = &context.budget;
        let mut original = Self::default();
        let of_brokers = futures_util::future::join_all(
            ids.iter().map(|id| client.broker_config(*id, Some(&THROTTLED_RATES), budget)),
        )
        .await;
        for (id, entries) in ids.into_iter().zip(of_brokers) {
            original.brokers.insert(id, values_set_at(&entries?, THROTTLED_RATES, ConfigSource::Broker));
        }
        for (name, entries) in client
            .topic_configs(
                names.map(|name| name.as_str().into()).collect(),
                Some(&THROTTLED_REPLICAS),
                budget,
            )
            .await
        {
            original
                .topics
                .insert(name.to_string(), values_set_at(&entries?, THROTTLED_REPLICAS, ConfigSource::Topic));
        }
        Ok(original)
    }

    pub fn is_empty(&self) -> bool {
        self.brokers.values().chain(self.topics.values()).flatten().all(Option::is_none)
    }

    /// The throttles that these moves need. With no moves, those are the original values.
    fn wanted(&self, rate: i64, moves: &[&Move]) -> impl Iterator<Item = (ConfigOwner, ThrottlePair)> {
        let brokers = self.brokers.iter().map(move |(id, original)| {
            (
                ConfigOwner::Broker(*id),
                if moves.is_empty() {
                    original.clone()
                } else {
                    [Some(rate.to_string()), Some(rate.to_string())]
                },
            )
        });
        let topics = self.topics.iter().map(move |(name, original)| {
            let side = |original: &Option<String>, brokers: fn(&Move) -> Vec<BrokerId>| {
                let added = moves
                    .iter()
                    .filter(|it| it.topic == *name)
                    .flat_map(|it| brokers(it).into_iter().map(|id| format!("{}:{id}", it.partition)));
                let kept = original
                    .iter()
                    .flat_map(|list| list.split(','))
                    .map(str::trim)
                    .filter(|entry| !entry.is_empty())
                    .map(str::to_owned);
                let added = Vec::from_iter(added);
                if added.is_empty() || original.as_deref() == Some("*") {
                    return original.clone();
                }
                Some(Vec::from_iter(std::collections::BTreeSet::from_iter(kept.chain(added))).join(","))
            };
            (
                ConfigOwner::Topic(name.clone()),
                [side(&original[0], |it| it.from.clone()), side(&original[1], |it| it.adding().collect())],
            )
        });
        brokers.chain(topics)
    }
}

impl AppliedThrottles {
    /// Before the first move, the original values are the ones that are set.
    pub fn from_original(original: &OriginalThrottles) -> Self {
        Self(original.wanted(0, &[]).collect())
    }

    /// Makes `apply` write the brokers' rates again. Another tool may have cleared them, as
    /// kafka-reassign-partitions --verify does.
    pub fn invalidate_rates(&mut self) {
        self.0.retain(|owner, _| matches!(owner, ConfigOwner::Topic(_)));
    }

    /// Keeps `apply` from restoring a rate that Weir did not set, since someone else has changed it
    /// meanwhile.
    pub async fn preserve_external_rates(
        &mut self,
        context: &Context,
        original: &OriginalThrottles,
        own_rates: [i64; 2],
    ) {
        let Ok(now) =
            OriginalThrottles::read(context, original.brokers.keys().copied().collect(), [].iter()).await
        else {
            return;
        };
        for ((id, found), before) in now.brokers.into_iter().zip(original.brokers.values()) {
            let owner = ConfigOwner::Broker(id);
            let is_own = |rate: &String| own_rates.iter().any(|own| own.to_string() == *rate);
            if self.0.get(&owner) != Some(&found) && !found.iter().flatten().any(is_own) {
                self.0.insert(owner, before.clone());
            }
        }
    }

    /// Throttles exactly these moves, and returns the brokers and topics where that failed.
    pub async fn apply(
        &mut self,
        context: &Context,
        original: &OriginalThrottles,
        rate: i64,
        moves: &[&Move],
    ) -> Vec<(ConfigOwner, Error)> {
        let wanted = Vec::from_iter(
            original.wanted(rate, moves).filter(|(owner, pair)| self.0.get(owner) != Some(pair)),
        );
        let mut failures = Vec::new();
        for batch in wanted.chunks(16) {
            let budget = context.renewed().budget;
            let write = async |(owner, pair): &(ConfigOwner, ThrottlePair)| {
                let keys =
                    if matches!(owner, ConfigOwner::Topic(_)) { THROTTLED_REPLICAS } else { THROTTLED_RATES };
                context
                    .client()
                    .alter_config(
                        owner,
                        &[0, 1].map(|side| (keys[side], pair[side].as_deref())),
                        Mode::Apply,
                        &budget,
                    )
                    .await
            };
            for ((owner, pair), answer) in
                batch.iter().zip(futures_util::future::join_all(batch.iter().map(&write)).await)
            {
                match answer {
                    Err(cause) if !cause.is_unknown_topic() => {
                        self.0.remove(owner);
                        failures.push((owner.clone(), cause));
                    }
                    _ => drop(self.0.insert(owner.clone(), pair.clone())),
                }
            }
        }
        failures
    }
}
