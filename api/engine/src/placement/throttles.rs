//! The settings that throttle a reassignment. What they were is stored before the first is set.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_model::settings::THROTTLED_REPLICAS;
use weir_protocol::{BrokerId, ConfigEntry, ConfigOwner, ConfigSource, Error, Mode, Result};

use super::reassignment::Move;
use crate::changes::Context;

const RATES: [&str; 2] = ["leader.replication.throttled.rate", "follower.replication.throttled.rate"];

/// For the leader's side and the follower's.
type Pair = [Option<String>; 2];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Earlier {
    brokers: BTreeMap<BrokerId, Pair>,
    topics: BTreeMap<String, Pair>,
}

/// What is known to be set. After a restart that is nothing, and so everything is written again.
#[derive(Default)]
pub(super) struct Written(BTreeMap<ConfigOwner, Pair>);

fn own(entries: &[ConfigEntry], keys: [&str; 2], source: ConfigSource) -> Pair {
    keys.map(|key| entries.iter().find(|entry| entry.name == key && entry.source == source)?.value.clone())
}

impl Earlier {
    pub async fn read(
        context: &Context,
        ids: Vec<BrokerId>,
        names: impl Iterator<Item = &String>,
    ) -> Result<Self> {
        let (client, budget, mut earlier) = (context.client(), &context.budget, Self::default());
        let of_brokers = futures_util::future::join_all(
            ids.iter().map(|id| client.broker_config(*id, Some(&RATES), budget)),
        )
        .await;
        for (id, entries) in ids.into_iter().zip(of_brokers) {
            earlier.brokers.insert(id, own(&entries?, RATES, ConfigSource::Broker));
        }
        for (name, entries) in client
            .topic_configs(
                names.map(|name| name.as_str().into()).collect(),
                Some(&THROTTLED_REPLICAS),
                budget,
            )
            .await
        {
            earlier.topics.insert(name.to_string(), own(&entries?, THROTTLED_REPLICAS, ConfigSource::Topic));
        }
        Ok(earlier)
    }

    pub fn is_blank(&self) -> bool {
        self.brokers.values().chain(self.topics.values()).flatten().all(Option::is_none)
    }

    /// With nothing to move, it is what they were.
    fn wanted(&self, rate: i64, moves: &[&Move]) -> impl Iterator<Item = (ConfigOwner, Pair)> {
        let brokers = self.brokers.iter().map(move |(id, earlier)| {
            (
                ConfigOwner::Broker(*id),
                if moves.is_empty() {
                    earlier.clone()
                } else {
                    [Some(rate.to_string()), Some(rate.to_string())]
                },
            )
        });
        let topics = self.topics.iter().map(move |(name, earlier)| {
            let side = |earlier: &Option<String>, brokers: fn(&Move) -> Vec<BrokerId>| {
                let added = moves
                    .iter()
                    .filter(|it| it.topic == *name)
                    .flat_map(|it| brokers(it).into_iter().map(|id| format!("{}:{id}", it.partition)));
                let kept = earlier
                    .iter()
                    .flat_map(|list| list.split(','))
                    .map(str::trim)
                    .filter(|entry| !entry.is_empty())
                    .map(str::to_owned);
                let added = Vec::from_iter(added);
                if added.is_empty() || earlier.as_deref() == Some("*") {
                    return earlier.clone();
                }
                Some(Vec::from_iter(std::collections::BTreeSet::from_iter(kept.chain(added))).join(","))
            };
            (
                ConfigOwner::Topic(name.clone()),
                [side(&earlier[0], |it| it.from.clone()), side(&earlier[1], |it| it.adding().collect())],
            )
        });
        brokers.chain(topics)
    }
}

impl Written {
    /// Before the first move, everything is as it was.
    pub fn untouched(earlier: &Earlier) -> Self {
        Self(earlier.wanted(0, &[]).collect())
    }

    /// Another tool may have cleared them, as kafka-reassign-partitions --verify does.
    pub fn doubt_rates(&mut self) {
        self.0.retain(|owner, _| matches!(owner, ConfigOwner::Topic(_)));
    }

    /// A rate that is none of Weir's has been set by someone else since, and is to stay.
    pub async fn spare_others_rates(&mut self, context: &Context, earlier: &Earlier, own_rates: [i64; 2]) {
        let Ok(now) = Earlier::read(context, earlier.brokers.keys().copied().collect(), [].iter()).await
        else {
            return;
        };
        for ((id, found), before) in now.brokers.into_iter().zip(earlier.brokers.values()) {
            let owner = ConfigOwner::Broker(id);
            let is_own = |rate: &String| own_rates.iter().any(|own| own.to_string() == *rate);
            if self.0.get(&owner) != Some(&found) && !found.iter().flatten().any(is_own) {
                self.0.insert(owner, before.clone());
            }
        }
    }

    /// Throttles exactly these moves, and gives what could not be set.
    pub async fn cover(
        &mut self,
        context: &Context,
        earlier: &Earlier,
        rate: i64,
        moves: &[&Move],
    ) -> Vec<(ConfigOwner, Error)> {
        let wanted = Vec::from_iter(
            earlier.wanted(rate, moves).filter(|(owner, pair)| self.0.get(owner) != Some(pair)),
        );
        let mut failures = Vec::new();
        for some in wanted.chunks(16) {
            let budget = context.renewed().budget;
            let write = async |(owner, pair): &(ConfigOwner, Pair)| {
                let keys = if matches!(owner, ConfigOwner::Topic(_)) { THROTTLED_REPLICAS } else { RATES };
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
                some.iter().zip(futures_util::future::join_all(some.iter().map(&write)).await)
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
