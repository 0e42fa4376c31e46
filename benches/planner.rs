//! The planner of reassignments on 30,000 partitions, beside copying and sorting them.

use std::time::Instant;

use weir_admin::reassignments::planner::{BrokerState, Goal, PartitionPlacement, plan};

fn main() {
    let hosts = Vec::from_iter((0..31).map(|id| BrokerState {
        id,
        rack: Some((id % 3).to_string()),
        is_up: true,
        is_cordoned: false,
    }));
    let placed = |n: i32| PartitionPlacement {
        replicas: (n..n + 3).map(|id| id % 30).collect(),
        bytes: i64::from(n * 7919 % 1000) << 20,
        may_move: true,
    };
    let before = Vec::from_iter((0..30_000).map(placed));
    let began = Instant::now();
    let mut sorted = before.clone();
    sorted.sort_by_key(|partition| partition.bytes);
    std::hint::black_box(sorted);
    println!("Baseline, to copy and sort the partitions: {:.1?}\n", began.elapsed());
    println!("| Goal | Time | Replicas moved | Target, 1 s |\n|---|---|---|---|");
    for goal in [Goal::Drain(vec![0]), Goal::SpreadOnto(vec![30]), Goal::ReplicationFactor(4)] {
        let began = Instant::now();
        let after = plan(&hosts, &before, &goal).expect("there is room");
        let took = began.elapsed();
        let moved: usize = before
            .iter()
            .zip(&after)
            .map(|(old, new)| new.iter().filter(|id| !old.replicas.contains(id)).count())
            .sum();
        if goal == Goal::Drain(vec![0]) {
            assert_eq!(moved, before.iter().filter(|partition| partition.replicas.contains(&0)).count());
        }
        println!(
            "| {goal:?} | {took:.1?} | {moved} | {} |",
            if took.as_secs() < 1 { "met" } else { "MISSED" }
        );
    }
}
