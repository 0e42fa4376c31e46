//! Decides where replicas go, as a pure function.
//!
//! It spreads replicas over racks first, then balances bytes, and then leaders. It moves only the replicas
//! that have to move.

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The weight of an empty replica. It is above zero so that empty replicas are balanced too.
const EMPTY_WEIGHT: i64 = 1 << 20;

#[derive(Debug, Clone)]
pub struct BrokerState {
    pub id: i32,
    pub rack: Option<String>,
    pub is_up: bool,
    /// A cordoned broker takes no new replicas.
    pub is_cordoned: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PartitionPlacement {
    pub replicas: Vec<i32>,
    /// The size of one replica.
    pub bytes: i64,
    /// A partition that may not move still counts towards its brokers' load.
    pub may_move: bool,
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    Drain(Vec<i32>),
    SpreadOnto(Vec<i32>),
    ReplicationFactor(usize),
}

/// The indexes of the partitions for which too few brokers are left.
#[derive(Debug, PartialEq)]
pub struct TooFewBrokers(pub Vec<usize>);

#[derive(Default, Clone, Copy)]
struct BrokerLoad<'a> {
    rack: Option<&'a str>,
    accepts_replicas: bool,
    weight: i64,
    leaders: i64,
}

struct BrokerLoads<'a>(BTreeMap<i32, BrokerLoad<'a>>);

/// Returns the new replica list of each partition, in the order of `partitions`.
pub fn plan(
    brokers: &[BrokerState],
    partitions: &[PartitionPlacement],
    goal: &Goal,
) -> Result<Vec<Vec<i32>>, TooFewBrokers> {
    let is_drained = |id: &i32| matches!(goal, Goal::Drain(ids) if ids.contains(id));
    let accepts_replicas =
        |broker: &'_ BrokerState| broker.is_up && !broker.is_cordoned && !is_drained(&broker.id);
    let mut loads = BrokerLoads(
        brokers
            .iter()
            .map(|broker| {
                (
                    broker.id,
                    BrokerLoad {
                        rack: broker.rack.as_deref(),
                        accepts_replicas: accepts_replicas(broker),
                        ..BrokerLoad::default()
                    },
                )
            })
            .collect(),
    );
    partitions.iter().for_each(|partition| loads.add(&partition.replicas, weight(partition), 1));
    let candidates =
        Vec::from_iter(loads.0.values().filter(|load| load.accepts_replicas).map(|load| load.weight));
    let mean = candidates.iter().sum::<i64>() / candidates.len().max(1) as i64;

    // The largest partitions go first, so that the small ones fill the gaps.
    let mut order = Vec::from_iter((0..partitions.len()).filter(|index| partitions[*index].may_move));
    order.sort_by_key(|index| Reverse(partitions[*index].bytes));
    let mut planned = Vec::from_iter(partitions.iter().map(|partition| partition.replicas.clone()));
    let mut unplaced = Vec::new();
    for index in order {
        let before = &partitions[index].replicas;
        let replicas = &mut planned[index];
        let weight = weight(&partitions[index]);
        loads.add(before, weight, -1);
        match goal {
            Goal::Drain(_) => {
                for slot in (0..before.len()).filter(|slot| is_drained(&before[*slot])) {
                    let staying = Vec::from_iter(replicas.iter().copied().filter(|id| !is_drained(id)));
                    match loads.best_new_broker(&staying) {
                        Some(id) => replicas[slot] = id,
                        None => unplaced.push(index),
                    }
                }
            }
            Goal::SpreadOnto(targets) => loads.spread_onto(replicas, weight, targets, mean),
            Goal::ReplicationFactor(count) => {
                while let Some(id) = loads.best_new_broker(replicas).filter(|_| replicas.len() < *count) {
                    replicas.push(id);
                }
                unplaced.extend((replicas.len() < *count).then_some(index));
                while replicas.len() > *count {
                    replicas.remove(loads.slot_to_remove(replicas));
                }
            }
        }
        if replicas != before {
            loads.balance_leader(replicas);
        }
        loads.add(replicas, weight, 1);
    }
    if !unplaced.is_empty() {
        return Err(TooFewBrokers(unplaced));
    }
    // Leaders are balanced once more, since the early ones were chosen without knowing the later ones.
    for (replicas, _) in
        planned.iter_mut().zip(partitions).filter(|(after, before)| **after != before.replicas)
    {
        loads.add(replicas, 0, -1);
        loads.balance_leader(replicas);
        loads.add(replicas, 0, 1);
    }
    Ok(planned)
}

fn weight(partition: &PartitionPlacement) -> i64 {
    partition.bytes.clamp(0, 1 << 44) + EMPTY_WEIGHT
}

impl BrokerLoads<'_> {
    fn of(&self, id: i32) -> BrokerLoad<'_> {
        self.0.get(&id).copied().unwrap_or_default()
    }

    /// Adds a partition to the load of its brokers. With `times` of -1, it subtracts the partition.
    fn add(&mut self, replicas: &[i32], weight: i64, times: i64) {
        for (slot, id) in replicas.iter().enumerate() {
            let load = self.0.entry(*id).or_default();
            load.weight += weight * times;
            load.leaders += if slot == 0 { times } else { 0 };
        }
    }

    /// Counts the brokers in `others` that are in the same rack as broker `id`.
    fn same_rack_count(&self, id: i32, others: &[i32]) -> usize {
        let rack = self.of(id).rack;
        others.iter().filter(|other| **other != id && rack.is_some() && self.of(**other).rack == rack).count()
    }

    fn best_new_broker(&self, staying: &[i32]) -> Option<i32> {
        let candidates = self.0.iter().filter(|(id, load)| load.accepts_replicas && !staying.contains(id));
        candidates
            .min_by_key(|(id, load)| (self.same_rack_count(**id, staying), load.weight))
            .map(|(id, _)| *id)
    }

    /// The position in `replicas` of the one that is best removed.
    fn slot_to_remove(&self, replicas: &[i32]) -> usize {
        let removal_rank = |slot: &usize| {
            let load = self.of(replicas[*slot]);
            (!load.accepts_replicas, self.same_rack_count(replicas[*slot], replicas), load.weight, *slot)
        };
        (0..replicas.len()).max_by_key(removal_rank).unwrap_or_default()
    }

    /// Moves replicas to targets whose load is below the mean, if that narrows the gap between the two
    /// brokers.
    fn spread_onto(&self, replicas: &mut [i32], weight: i64, targets: &[i32], mean: i64) {
        let mut targets = targets.to_vec();
        targets.sort_by_key(|id| self.of(*id).weight);
        for &target in &targets {
            let target_weight = self.of(target).weight;
            if replicas.contains(&target) || target_weight + weight / 2 > mean {
                continue;
            }
            let may_be_source = |slot: &usize| {
                let source = replicas[*slot];
                let staying = Vec::from_iter(replicas.iter().copied().filter(|id| *id != source));
                let has_more =
                    self.of(source).weight > target_weight && self.of(source).weight + weight > mean;
                has_more
                    && !targets.contains(&source)
                    && self.same_rack_count(target, &staying) <= self.same_rack_count(source, &staying)
            };
            if let Some(slot) =
                (0..replicas.len()).filter(may_be_source).max_by_key(|slot| self.of(replicas[*slot]).weight)
            {
                replicas[slot] = target;
            }
        }
    }

    /// Puts the broker with the fewest leaders first. Reordering replicas copies no data.
    fn balance_leader(&self, replicas: &mut [i32]) {
        let leader_rank =
            |slot: &usize| (!self.of(replicas[*slot]).accepts_replicas, self.of(replicas[*slot]).leaders);
        if let Some(slot) = (0..replicas.len()).min_by_key(leader_rank) {
            replicas[..=slot].rotate_right(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    fn brokers(count: i32, racks: i32) -> Vec<BrokerState> {
        (0..count)
            .map(|id| BrokerState {
                id,
                rack: Some((id % racks).to_string()),
                is_up: true,
                is_cordoned: false,
            })
            .collect()
    }

    /// Generates partitions on brokers 0 to 5.
    fn partitions() -> impl Strategy<Value = Vec<PartitionPlacement>> {
        let replicas = prop::sample::subsequence(Vec::from_iter(0..6), 1..=3).prop_shuffle();
        prop::collection::vec(
            (replicas, 0..1_000_000_000i64).prop_map(|(replicas, bytes)| PartitionPlacement {
                replicas,
                bytes,
                may_move: true,
            }),
            0..40,
        )
    }

    fn set(ids: &[i32]) -> BTreeSet<i32> {
        ids.iter().copied().collect()
    }

    fn rack_count(ids: &[i32], racks: i32) -> usize {
        BTreeSet::from_iter(ids.iter().map(|id| id % racks)).len()
    }

    proptest! {
            #![proptest_config(weir_base::seeded!())]

            #[test]
            fn a_drain_moves_only_that_brokers_replicas_and_loses_no_rack(before in partitions(), racks in 1..=3, drained in 0..6) {
                for (before, after) in before.iter().zip(plan(&brokers(6, racks), &before, &Goal::Drain(vec![drained])).unwrap()) {
                    prop_assert_eq!(set(&after).len(), before.replicas.len());
                    prop_assert!(!after.contains(&drained) && before.replicas.iter().all(|id| *id == drained || after.contains(id)));
                    prop_assert!(before.replicas.contains(&drained) || after == before.replicas);
                    prop_assert!(rack_count(&after, racks) >= rack_count(&before.replicas, racks));
                }
            }

            #[test]
            fn a_spread_adds_only_to_its_target_and_never_widens_the_gap(before in partitions(), racks in 1..=3) {
                let after = plan(&brokers(7, racks), &before, &Goal::SpreadOnto(vec![6])).unwrap();
                let mut old_loads = [0; 7];
    let mut new_loads = [0; 7];
                for (before, after) in before.iter().zip(&after) {
                    prop_assert_eq!(set(after).len(), before.replicas.len());
                    prop_assert!(after.iter().all(|id| *id == 6 || before.replicas.contains(id)));
                    prop_assert!(rack_count(after, racks) >= rack_count(&before.replicas, racks));
                    before.replicas.iter().for_each(|id| old_loads[*id as usize] += weight(before));
                    after.iter().for_each(|id| new_loads[*id as usize] += weight(before));
                }
                prop_assert!(new_loads.iter().max() <= old_loads.iter().max());
            }

            #[test]
            fn a_new_factor_only_adds_or_only_removes_and_uses_the_racks(before in partitions(), racks in 1..=3, factor in 1..=4usize) {
                for (before, after) in before.iter().zip(plan(&brokers(6, racks), &before, &Goal::ReplicationFactor(factor)).unwrap()) {
                    let old = set(&before.replicas);
    let new = set(&after);
                    prop_assert!(new.len() == factor && (old.is_subset(&new) || new.is_subset(&old)));
                    let possible = rack_count(&before.replicas, racks) + factor.saturating_sub(old.len());
                    prop_assert_eq!(rack_count(&after, racks), possible.min(factor).min(racks as usize));
                }
            }
        }

    #[test]
    fn bytes_and_leaders_end_up_even() {
        let before = Vec::from_iter((0..120).map(|n| PartitionPlacement {
            replicas: vec![n % 3, (n + 1) % 3],
            bytes: 5 << 20,
            may_move: true,
        }));
        for (goal, brokers, wanted) in
            [(Goal::SpreadOnto(vec![3]), 4, [60, 60, 60, 60]), (Goal::Drain(vec![0]), 4, [0, 80, 80, 80])]
        {
            let after = plan(&self::brokers(brokers, 1), &before, &goal).unwrap();
            for (id, wanted) in (0..).zip(wanted) {
                let held = after.iter().filter(|ids| ids.contains(&id)).count();
                let led = after.iter().filter(|ids| ids[0] == id).count();
                assert!(
                    held.abs_diff(wanted) <= 1 && led.abs_diff(wanted / 2) <= 5,
                    "{goal:?}: {id} holds {held} and leads {led}"
                );
            }
        }
        assert_eq!(plan(&brokers(2, 1), &before[..1], &Goal::Drain(vec![0])), Err(TooFewBrokers(vec![0])));
        let mut retiring = brokers(4, 1);
        retiring[3].is_cordoned = true;
        assert!(plan(&retiring, &before, &Goal::Drain(vec![0])).unwrap().iter().all(|ids| !ids.contains(&3)));
    }
}
