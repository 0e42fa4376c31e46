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
        GroupStatus::Unknown => "has an unknown status".into(),
        GroupStatus::Stopped => "has stopped".into(),
        GroupStatus::Rewound => "has been rewound".into(),
        GroupStatus::HeldByTransaction => "is blocked by an open transaction".into(),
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
    format!("{} offsets of {topic} were deleted before the group read them.", grouped(lost))
}

impl Assessment {
    /// Explains one of this assessment's findings.
    pub fn evidence(&self, (finding, since): &(Finding, i64), topic: &str, at: i64) -> String {
        let lasted = roughly(between(*since, at));
        let lag = grouped(self.lag.unwrap_or(0));
        let unchanged_for = match self.monitored_since == Some(*since) {
            true if between(*since, at).as_secs() == 0 => "as long as Weir has monitored it".into(),
            true => format!("at least {lasted}"),
            false => lasted.clone(),
        };
        match finding {
            Finding::CaughtUp(consumers) => {
                let rest = match (self.lag, self.has_backlog) {
                    (Some(0), _) => String::new(),
                    (_, false) => format!(
                        " Its lag of {lag} consists of offsets that hold no readable record, such as \
                         transaction markers."
                    ),
                    (_, true) => format!(
                        " Its lag of {lag} is at most one offset per partition, which is usual after a \
                         transaction marker."
                    ),
                };
                let absent =
                    if *consumers == Consumers::NoMembers { " The group has no members." } else { "" };
                format!("The group has no records waiting on {topic}.{rest}{absent}")
            }
            Finding::KeepingUp(consumers) => {
                let pace = self.rates.map(|rates| {
                    format!(
                        " It reads {}, and producers write {} per minute.",
                        per_minute(rates.consumed),
                        grouped(rates.produced as i64)
                    )
                });
                let absent = if *consumers == Consumers::Members {
                    ""
                } else {
                    " It has no members, so its consumers assign partitions themselves."
                };
                format!("The group has a lag of {lag} on {topic}.{}{absent}", pace.unwrap_or_default())
            }
            Finding::Unknown(why) => format!("On {topic}, {why}."),
            Finding::FallingBehind { growth, before } => {
                let cause = self.rates.map(|now| cause_of_falling(now, *before)).unwrap_or_default();
                format!(
                    "The group's lag on {topic} has grown by {} in {lasted}, and is now {lag}. {cause}",
                    grouped(*growth)
                )
            }
            Finding::Stopped(Consumers::OnOtherTopics) => format!(
                "No member of the group has read {topic} for {unchanged_for}, and its lag there is {lag}. \
                 If the group no longer needs this topic, delete its offsets on the topic."
            ),
            Finding::Stopped(_) => format!(
                "The group has no members and has not committed for {unchanged_for}. Its lag on {topic} is \
                 {lag}."
            ),
            Finding::Rewound { by } => format!(
                "The group's committed offsets on {topic} went back by {} offsets {lasted} ago, so it reads \
                 those records again.",
                grouped(*by)
            ),
            Finding::Stalled { partition, committed, others, restarts, has_consumers, .. } => {
                let more = (*others > 0)
                    .then(|| format!(" The group is also stalled on {}.", counted(others, "more partition")));
                let restarts = match restarts {
                    0 => String::new(),
                    1 => " A member has restarted since then, without getting past that offset.".into(),
                    times => format!(
                        " Members have restarted {times} times since then, without getting past that \
                         offset. A record may be crashing them, or taking longer than \
                         max.poll.interval.ms to process."
                    ),
                };
                let absent =
                    if *has_consumers { "" } else { " The group had no members in the latest sample." };
                format!(
                    "The group's committed offset on {topic}-{partition} has been stuck at {committed} for \
                     {unchanged_for}, with records waiting.{}{restarts}{absent}",
                    more.unwrap_or_default()
                )
            }
            Finding::Held { partition, transaction } => format!(
                "A transaction has been open on {topic}-{partition} for {}, from offset {}. The group has \
                 read everything before that offset and is waiting for the transaction to end, so no \
                 record is at fault.",
                transaction.describe_age(at),
                transaction.offset,
            ),
            Finding::Rebalancing { times: 1 } => format!(
                "A rebalance has been in progress for {lasted}. A member may have crashed without leaving \
                 the group."
            ),
            Finding::Rebalancing { times } => format!(
                "The group has rebalanced {times} times in {lasted}. Members may be restarting, or taking \
                 longer than max.poll.interval.ms between polls."
            ),
        }
    }
}

fn per_minute(rate: f64) -> String {
    format!("{} records per minute", grouped(rate.round() as i64))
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
            format!("Producers sped up {sped_up}, and consumers slowed {slowed}.")
        }
        (Some(sped_up), None) => {
            format!("Producers sped up {sped_up}, while the group reads {}.", per_minute(now.consumed))
        }
        (None, Some(slowed)) => {
            format!("Consumers slowed {slowed}, while producers write {}.", per_minute(now.produced))
        }
        (None, None) => format!(
            "The group reads {} while producers write {}. Weir has not seen either rate change.",
            per_minute(now.consumed),
            per_minute(now.produced)
        ),
    }
}
