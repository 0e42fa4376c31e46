//! Turns status findings into the titles and sentences that users see.

use weir_base::time::between;
use weir_base::wording::{counted, grouped, roughly, shown};
use weir_model::status::GroupStatus;

use super::{Assessment, Consumers, Finding, Rates};

/// A rate that has changed by this factor is reported as the cause.
const NOTABLE_RATE_CHANGE: f64 = 1.15;

/// Returns a title such as "billing is stalled".
pub(crate) fn title(group: &str, status: GroupStatus) -> String {
    let state = match status {
        GroupStatus::Unknown => "can't be judged".into(),
        GroupStatus::Stopped => "has stopped".into(),
        GroupStatus::Rewound => "has been rewound".into(),
        GroupStatus::HeldByTransaction => "is held by a transaction".into(),
        GroupStatus::Rebalancing => "keeps rebalancing".into(),
        other => format!("is {}", other.as_str().replace('_', " ")),
    };
    format!("{} {state}", shown(group))
}

/// The title for a group whose unread records have been deleted.
pub(crate) fn loss_title(group: &str) -> String {
    format!("{} has lost unread records", shown(group))
}

pub(crate) fn loss(lost: i64, topic: &str) -> String {
    format!("{} offsets of {topic} were deleted before it read them.", grouped(lost))
}

impl Assessment {
    /// Explains one of this assessment's findings.
    pub fn evidence(&self, (finding, since): &(Finding, i64), topic: &str, at: i64) -> String {
        let lasted = roughly(between(*since, at));
        let lag = grouped(self.lag.unwrap_or(0));
        let unchanged_for =
            if self.monitored_since == Some(*since) { format!("at least {lasted}") } else { lasted.clone() };
        match finding {
            Finding::CaughtUp(consumers) => {
                let rest = match (self.lag, self.has_backlog) {
                    (Some(0), _) => String::new(),
                    (_, false) => format!(
                        " Its lag of {lag} is offsets that hold no record to read, such as transaction \
                         markers."
                    ),
                    (_, true) => format!(
                        " Its lag of {lag} is one offset a partition, as behind a transaction's marker."
                    ),
                };
                let absent = if *consumers == Consumers::NoMembers { " It has no members." } else { "" };
                format!("Nothing is waiting on {topic}.{rest}{absent}")
            }
            Finding::KeepingUp(consumers) => {
                let pace = self.rates.map(|rates| {
                    format!(
                        ": it reads {}, and {} are written",
                        per_minute(rates.consumed),
                        grouped(rates.produced as i64)
                    )
                });
                let absent = if *consumers == Consumers::Members {
                    ""
                } else {
                    " It has no members, so it assigns partitions itself."
                };
                format!("It is {lag} behind on {topic}{}.{absent}", pace.unwrap_or_default())
            }
            Finding::Unknown(why) => format!("On {topic}, {why}."),
            Finding::FallingBehind { growth, before } => {
                let cause = self.rates.map(|now| cause_of_falling(now, *before)).unwrap_or_default();
                format!(
                    "Its lag on {topic} has grown by {} in {lasted}, and is now {lag}. {cause}",
                    grouped(*growth)
                )
            }
            Finding::Stopped(Consumers::OnOtherTopics) => format!(
                "None of its members has read {topic} for {unchanged_for}, and it is {lag} behind. If that is \
                 meant, delete its offsets there."
            ),
            Finding::Stopped(_) => format!(
                "It has no members and has not committed for {unchanged_for}, and is {lag} behind on {topic}."
            ),
            Finding::Rewound { by } => format!(
                "Its commits on {topic} went back by {} offsets {lasted} ago, so it reads those again.",
                grouped(*by)
            ),
            Finding::Stalled { partition, committed, others, restarts, has_consumers, .. } => {
                let more = (*others > 0)
                    .then(|| format!(" The same goes for {}.", counted(others, "more partition")));
                let restarts = match restarts {
                    0 => String::new(),
                    1 => " A member has restarted since, without getting past it.".into(),
                    times => format!(
                        " Members have restarted {times} times since, without getting past it. A record may \
                         crash them, or take longer than max.poll.interval.ms."
                    ),
                };
                let absent = if *has_consumers { "" } else { " No member is running just now." };
                format!(
                    "Its commit on {topic}-{partition} has stood at {committed} for {unchanged_for}, with records \
                     waiting.{}{restarts}{absent}",
                    more.unwrap_or_default()
                )
            }
            Finding::Held { partition, transaction } => format!(
                "A transaction has been open on {topic}-{partition} for {}, from offset {}. The group has \
                 read all that comes before it, and no record is at fault.",
                transaction.describe_age(at),
                transaction.offset,
            ),
            Finding::Rebalancing { times: 1 } => format!(
                "One rebalance has been under way for {lasted}. A member may have died without leaving."
            ),
            Finding::Rebalancing { times } => format!(
                "It has rebalanced {times} times in {lasted}. Members may be restarting, or taking longer \
                 than max.poll.interval.ms."
            ),
        }
    }
}

fn per_minute(rate: f64) -> String {
    format!("{} a minute", grouped(rate.round() as i64))
}

fn cause_of_falling(now: Rates, before: Option<Rates>) -> String {
    let change = |of: fn(Rates) -> f64, before: Rates| {
        format!("from {} to {}", grouped(of(before).round() as i64), per_minute(of(now)))
    };
    let sped_up = before
        .filter(|before| now.produced > before.produced * NOTABLE_RATE_CHANGE)
        .map(|before| change(|rates| rates.produced, before));
    let slowed = before
        .filter(|before| now.consumed * NOTABLE_RATE_CHANGE < before.consumed)
        .map(|before| change(|rates| rates.consumed, before));
    match (sped_up, slowed) {
        (Some(sped_up), Some(slowed)) => {
            format!("Producers sped up, {sped_up}, and consumers slowed, {slowed}.")
        }
        (Some(sped_up), None) => {
            format!("Producers sped up, {sped_up}, and it reads {}.", per_minute(now.consumed))
        }
        (None, Some(slowed)) => {
            format!("Consumers slowed, {slowed}, while producers write {}.", per_minute(now.produced))
        }
        (None, None) => format!(
            "It reads {} while producers write {}, and Weir has seen neither pace change.",
            per_minute(now.consumed),
            per_minute(now.produced)
        ),
    }
}
