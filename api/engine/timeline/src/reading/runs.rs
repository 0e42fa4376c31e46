//! Folds a storm of like items into one entry. It happens after the reader's rights are applied, so a count includes
//! nothing that is hidden.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use weir_base::time::{between, time_at};
use weir_base::wording::{counted, grouped, listed};
use weir_model::timeline::{EventKind, EventOrigin, TimelineEvent};

use super::items::Item;

/// Fewer like items than this stay apart.
const MIN_RUN: usize = 4;
const MIN_PAUSE: Duration = Duration::from_mins(1);
/// Without a limit, the members of a big cluster's groups would be one endless run.
const MAX_RUN_TIME: Duration = Duration::from_mins(30);
const MAX_DETAILS: usize = 20;

/// Returns the indexes of each entry's items. `items` and the entries are newest first.
pub(super) fn fold(items: &[Item], sample_interval: Duration) -> Vec<Vec<usize>> {
    let longest_pause = MIN_PAUSE.max(sample_interval * 2);
    let mut runs = Vec::<Vec<usize>>::new();
    let mut open = HashMap::<_, usize>::new();
    for (index, item) in items.iter().enumerate() {
        let key = (item.kind, item.is_deliberate, &item.change_id);
        let continues = |run: &&mut Vec<usize>| {
            between(item.at, items[run[run.len() - 1]].at) <= longest_pause
                && between(item.at, items[run[0]].at) <= MAX_RUN_TIME
        };
        match open.get(&key).map(|run| &mut runs[*run]).filter(continues) {
            Some(run) => run.push(index),
            None => {
                open.insert(key, runs.len());
                runs.push(vec![index]);
            }
        }
    }
    let (mut entries, short): (Vec<_>, Vec<_>) = runs.into_iter().partition(|run| run.len() >= MIN_RUN);
    entries.extend(short.into_iter().flatten().map(|index| vec![index]));
    entries.sort_unstable_by_key(|entry| entry[0]);
    entries
}

/// `run` is newest first, and is not empty.
pub(super) fn present(run: &[&Item]) -> TimelineEvent {
    let newest = run[0];
    let is_run = run.len() > 1;
    let since = run.iter().map(|item| item.since.unwrap_or(item.at)).min().filter(|since| *since < newest.at);
    let change = newest.change.as_ref();
    TimelineEvent {
        id: newest.id.clone(),
        at: time_at(newest.at),
        since: since.map(time_at),
        kind: newest.kind.into(),
        message: if is_run { headline(run) } else { newest.message.clone() },
        origin: newest.origin.map(Into::into),
        count: run.len() as i64,
        details: run.iter().filter(|_| is_run).take(MAX_DETAILS).map(|item| item.message.clone()).collect(),
        change_id: change.and(newest.change_id.clone()),
        audit_id: change.and_then(|change| change.audit_id.clone()),
        actor: change.and_then(|change| change.actor.clone()),
        link: newest.link.clone().filter(|_| run.iter().all(|item| item.link == newest.link)),
    }
}

fn headline(run: &[&Item]) -> String {
    let newest = run[0];
    let names = BTreeSet::from_iter(run.iter().map(|item| &item.name).filter(|name| !name.is_empty()));
    let count = grouped(run.len() as i64);
    let times = counted(&count, "time");
    let place = match newest.origin {
        _ if !newest.is_deliberate => "",
        Some(EventOrigin::Weir) => " in Weir",
        _ => " outside Weir",
    };
    let (what, preposition) = match newest.kind {
        EventKind::TopicCreated => (format!("{count} topics were created{place}"), ":"),
        EventKind::TopicDeleted => (format!("{count} topics were deleted{place}"), ":"),
        EventKind::PartitionsAdded => (format!("Partitions were added {times}{place}"), ", to"),
        EventKind::SettingsChanged => (format!("Settings were changed {times}{place}"), ", on"),
        EventKind::AclsChanged => (format!("{count} ACLs were added or removed{place}"), ", for"),
        EventKind::QuotaChanged => (format!("Quotas were changed {times}{place}"), ", for"),
        EventKind::BrokerLeft => (format!("Brokers left {times}"), ":"),
        EventKind::BrokerJoined => (format!("Brokers joined or returned {times}"), ":"),
        EventKind::LeadersChanged => (format!("Leaders changed {times}"), ", on"),
        EventKind::ReplicasMoved => (format!("Replicas were moved {times}{place}"), ", on"),
        EventKind::IsrShrank => (format!("In-sync replicas shrank {times}"), ", on"),
        EventKind::IsrExpanded => (format!("In-sync replicas grew {times}"), ", on"),
        EventKind::MembersChanged => (format!("Members changed {times}"), ", in"),
        EventKind::OffsetsMoved => (format!("Offsets were moved {times}{place}"), ", in"),
        EventKind::SchemaAppeared => (format!("{count} new schemas appeared in the records"), " of"),
        EventKind::ConnectorChanged => (format!("Connectors changed {times}{place}"), ":"),
        EventKind::AlertFired => (format!("{count} alerts fired"), ", by"),
        EventKind::AlertEnded => (format!("{count} alerts ended"), ", of"),
        EventKind::Change => (format!("{count} changes were applied in Weir"), ":"),
        EventKind::Gap => (format!("Weir's monitoring of the cluster was interrupted {times}"), ":"),
    };
    if names.is_empty() { format!("{what}.") } else { format!("{what}{preposition} {}.", listed(names)) }
}

#[cfg(test)]
mod tests {
    use weir_base::links::Links;

    use super::*;
    use crate::event::{Event, Subject};

    fn item(kind: EventKind, second: i64) -> Item {
        let event = Event::new(kind, Subject::topic(&format!("t{}", second % 2)), None, "It changed".into());
        Item::of_event(second.to_string(), Event { at: second * 1000, ..event }, Links("c"))
    }

    #[test]
    fn interleaved_storms_are_one_entry_each_and_a_few_events_stay_apart() {
        use EventKind::{IsrShrank, LeadersChanged};
        let storm =
            (1000..1010).rev().flat_map(|second| [item(LeadersChanged, second), item(IsrShrank, second)]);
        let items = Vec::from_iter(storm.chain([3, 2, 1].map(|second| item(LeadersChanged, second))));
        let entries = fold(&items, Duration::from_secs(15));
        assert_eq!(Vec::from_iter(entries.iter().map(Vec::len)), [10, 10, 1, 1, 1]);
        let first = present(&Vec::from_iter(entries[0].iter().map(|index| &items[*index])));
        assert_eq!(
            (&*first.message, first.since),
            ("Leaders changed 10 times, on t0 and t1.", Some(time_at(1_000_000)))
        );
    }
}
