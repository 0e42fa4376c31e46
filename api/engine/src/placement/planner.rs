//! Decides where replicas go, as a pure function.
//!
//! Racks come first, then bytes, then leaders. A replica that need not move does not.

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// What an empty replica counts as, so that empty ones are evened out too.
const EMPTY_WEIGHT: i64 = 1 << 20;

#[derive(Debug, Clone)]
pub struct Host {
    pub id: i32,
    pub rack: Option<String>,
    pub is_up: bool,
    /// It takes no new replicas.
    pub is_cordoned: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Placed {
    pub replicas: Vec<i32>,
    /// Of one replica.
    pub bytes: i64,
    /// If not, it only counts towards its brokers' load.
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
pub struct NoRoom(pub Vec<usize>);

#[derive(Default, Clone, Copy)]
struct Load<'a> {
    rack: Option<&'a str>,
    is_open: bool,
    weight: i64,
    leaders: i64,
}

struct Loads<'a>(BTreeMap<i32, Load<'a>>);

/// The replicas of each partition afterwards.
pub fn plan(hosts: &[Host], partitions: &[Placed], goal: &Goal) -> Result<Vec<Vec<i32>>, NoRoom> {
    let is_drained = |id: &i32| matches!(goal, Goal::Drain(ids) if ids.contains(id));
    let load = |host: &'_ Host| host.is_up && !host.is_cordoned && !is_drained(&host.id);
    let mut loads = Loads(
        hosts
            .iter()
            .map(|host| {
                (host.id, Load { rack: host.rack.as_deref(), is_open: load(host), ..Load::default() })
            })
            .collect(),
    );
    partitions.iter().for_each(|partition| loads.count(&partition.replicas, weight(partition), 1));
    let open = Vec::from_iter(loads.0.values().filter(|load| load.is_open).map(|load| load.weight));
    let mean = open.iter().sum::<i64>() / open.len().max(1) as i64;

    // The largest go first, so that the small ones fill the gaps.
    let mut order = Vec::from_iter((0..partitions.len()).filter(|index| partitions[*index].may_move));
    order.sort_by_key(|index| Reverse(partitions[*index].bytes));
    let mut planned = Vec::from_iter(partitions.iter().map(|partition| partition.replicas.clone()));
    let mut without_room = Vec::new();
    for index in order {
        let (before, replicas, weight) =
            (&partitions[index].replicas, &mut planned[index], weight(&partitions[index]));
        loads.count(before, weight, -1);
        match goal {
            Goal::Drain(_) => {
                for slot in (0..before.len()).filter(|slot| is_drained(&before[*slot])) {
                    let staying = Vec::from_iter(replicas.iter().copied().filter(|id| !is_drained(id)));
                    match loads.best_beside(&staying) {
                        Some(id) => replicas[slot] = id,
                        None => without_room.push(index),
                    }
                }
            }
            Goal::SpreadOnto(targets) => loads.share(replicas, weight, targets, mean),
            Goal::ReplicationFactor(count) => {
                while let Some(id) = loads.best_beside(replicas).filter(|_| replicas.len() < *count) {
                    replicas.push(id);
                }
                without_room.extend((replicas.len() < *count).then_some(index));
                while replicas.len() > *count {
                    replicas.remove(loads.most_spare(replicas));
                }
            }
        }
        if replicas != before {
            loads.even_leader(replicas);
        }
        loads.count(replicas, weight, 1);
    }
    if !without_room.is_empty() {
        return Err(NoRoom(without_room));
    }
    // The early choices of a leader were made without knowing the later ones.
    for (replicas, _) in
        planned.iter_mut().zip(partitions).filter(|(after, before)| **after != before.replicas)
    {
        loads.count(replicas, 0, -1);
        loads.even_leader(replicas);
        loads.count(replicas, 0, 1);
    }
    Ok(planned)
}

fn weight(partition: &Placed) -> i64 {
    partition.bytes.clamp(0, 1 << 44) + EMPTY_WEIGHT
}

impl Loads<'_> {
    fn of(&self, id: i32) -> Load<'_> {
        self.0.get(&id).copied().unwrap_or_default()
    }

    fn count(&mut self, replicas: &[i32], weight: i64, times: i64) {
        for (slot, id) in replicas.iter().enumerate() {
            let load = self.0.entry(*id).or_default();
            load.weight += weight * times;
            load.leaders += if slot == 0 { times } else { 0 };
        }
    }

    /// How many of `others` share its rack.
    fn neighbours(&self, id: i32, others: &[i32]) -> usize {
        let rack = self.of(id).rack;
        others.iter().filter(|other| **other != id && rack.is_some() && self.of(**other).rack == rack).count()
    }

    fn best_beside(&self, staying: &[i32]) -> Option<i32> {
        let open = self.0.iter().filter(|(id, load)| load.is_open && !staying.contains(id));
        open.min_by_key(|(id, load)| (self.neighbours(**id, staying), load.weight)).map(|(id, _)| *id)
    }

    /// The slot of the replica that is missed least.
    fn most_spare(&self, replicas: &[i32]) -> usize {
        let spareness = |slot: &usize| {
            let load = self.of(replicas[*slot]);
            (!load.is_open, self.neighbours(replicas[*slot], replicas), load.weight, *slot)
        };
        (0..replicas.len()).max_by_key(spareness).unwrap_or_default()
    }

    /// Hands replicas to targets that are short of the mean, where that narrows the gap between the two brokers.
    fn share(&self, replicas: &mut [i32], weight: i64, targets: &[i32], mean: i64) {
        let mut targets = targets.to_vec();
        targets.sort_by_key(|id| self.of(*id).weight);
        for &target in &targets {
            let own = self.of(target).weight;
            if replicas.contains(&target) || own + weight / 2 > mean {
                continue;
            }
            let may_give = |slot: &usize| {
                let giver = replicas[*slot];
                let staying = Vec::from_iter(replicas.iter().copied().filter(|id| *id != giver));
                let has_more = self.of(giver).weight > own && self.of(giver).weight + weight > mean;
                has_more
                    && !targets.contains(&giver)
                    && self.neighbours(target, &staying) <= self.neighbours(giver, &staying)
            };
            if let Some(slot) =
                (0..replicas.len()).filter(may_give).max_by_key(|slot| self.of(replicas[*slot]).weight)
            {
                replicas[slot] = target;
            }
        }
    }

    /// The order of replicas costs no bytes.
    fn even_leader(&self, replicas: &mut [i32]) {
        let burden = |slot: &usize| (!self.of(replicas[*slot]).is_open, self.of(replicas[*slot]).leaders);
        if let Some(slot) = (0..replicas.len()).min_by_key(burden) {
            replicas[..=slot].rotate_right(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    fn hosts(count: i32, racks: i32) -> Vec<Host> {
        (0..count)
            .map(|id| Host { id, rack: Some((id % racks).to_string()), is_up: true, is_cordoned: false })
            .collect()
    }

    /// On brokers 0 to 5.
    fn partitions() -> impl Strategy<Value = Vec<Placed>> {
        let replicas = prop::sample::subsequence(Vec::from_iter(0..6), 1..=3).prop_shuffle();
        prop::collection::vec(
            (replicas, 0..1_000_000_000i64).prop_map(|(replicas, bytes)| Placed {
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
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_drain_moves_only_that_brokers_replicas_and_loses_no_rack(before in partitions(), racks in 1..=3, drained in 0..6) {
            for (before, after) in before.iter().zip(plan(&hosts(6, racks), &before, &Goal::Drain(vec![drained])).unwrap()) {
                prop_assert_eq!(set(&after).len(), before.replicas.len());
                prop_assert!(!after.contains(&drained) && before.replicas.iter().all(|id| *id == drained || after.contains(id)));
                prop_assert!(before.replicas.contains(&drained) || after == before.replicas);
                prop_assert!(rack_count(&after, racks) >= rack_count(&before.replicas, racks));
            }
        }

        #[test]
        fn a_spread_adds_only_to_its_target_and_never_widens_the_gap(before in partitions(), racks in 1..=3) {
            let after = plan(&hosts(7, racks), &before, &Goal::SpreadOnto(vec![6])).unwrap();
            let (mut then, mut now) = ([0; 7], [0; 7]);
            for (before, after) in before.iter().zip(&after) {
                prop_assert_eq!(set(after).len(), before.replicas.len());
                prop_assert!(after.iter().all(|id| *id == 6 || before.replicas.contains(id)));
                prop_assert!(rack_count(after, racks) >= rack_count(&before.replicas, racks));
                before.replicas.iter().for_each(|id| then[*id as usize] += weight(before));
                after.iter().for_each(|id| now[*id as usize] += weight(before));
            }
            prop_assert!(now.iter().max() <= then.iter().max());
        }

        #[test]
        fn a_new_factor_only_adds_or_only_removes_and_uses_the_racks(before in partitions(), racks in 1..=3, factor in 1..=4usize) {
            for (before, after) in before.iter().zip(plan(&hosts(6, racks), &before, &Goal::ReplicationFactor(factor)).unwrap()) {
                let (old, new) = (set(&before.replicas), set(&after));
                prop_assert!(new.len() == factor && (old.is_subset(&new) || new.is_subset(&old)));
                let possible = rack_count(&before.replicas, racks) + factor.saturating_sub(old.len());
                prop_assert_eq!(rack_count(&after, racks), possible.min(factor).min(racks as usize));
            }
        }
    }

    #[test]
    fn bytes_and_leaders_end_up_even() {
        let before = Vec::from_iter((0..120).map(|n| Placed {
            replicas: vec![n % 3, (n + 1) % 3],
            bytes: 5 << 20,
            may_move: true,
        }));
        for (goal, hosts, wanted) in
            [(Goal::SpreadOnto(vec![3]), 4, [60, 60, 60, 60]), (Goal::Drain(vec![0]), 4, [0, 80, 80, 80])]
        {
            let after = plan(&self::hosts(hosts, 1), &before, &goal).unwrap();
            for (id, wanted) in (0..).zip(wanted) {
                let (held, led) = (
                    after.iter().filter(|ids| ids.contains(&id)).count(),
                    after.iter().filter(|ids| ids[0] == id).count(),
                );
                assert!(
                    held.abs_diff(wanted) <= 1 && led.abs_diff(wanted / 2) <= 5,
                    "{goal:?}: {id} holds {held} and leads {led}"
                );
            }
        }
        assert_eq!(plan(&hosts(2, 1), &before[..1], &Goal::Drain(vec![0])), Err(NoRoom(vec![0])));
        let mut retiring = hosts(4, 1);
        retiring[3].is_cordoned = true;
        assert!(plan(&retiring, &before, &Goal::Drain(vec![0])).unwrap().iter().all(|ids| !ids.contains(&3)));
    }
}
