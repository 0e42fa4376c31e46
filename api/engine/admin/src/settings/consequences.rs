//! Pure functions that find the harmful effects of new settings which the broker would accept.

use std::time::Duration;

use weir_base::time::duration_of_ms;
use weir_base::wording::{grouped, length_of_time, listed};
use weir_changes::Findings;
use weir_cluster::samples::has_policy;

/// The topic settings that [`losses`] reads, each with the name of the broker setting that is its default.
pub(super) const DELETION_SETTINGS: [(&str, &str); 10] = [
    ("cleanup.policy", "log.cleanup.policy"),
    ("retention.ms", "log.retention.ms"),
    ("retention.bytes", "log.retention.bytes"),
    ("min.compaction.lag.ms", "log.cleaner.min.compaction.lag.ms"),
    ("max.compaction.lag.ms", "log.cleaner.max.compaction.lag.ms"),
    ("min.cleanable.dirty.ratio", "log.cleaner.min.cleanable.ratio"),
    ("segment.ms", "log.roll.ms"),
    ("segment.bytes", "log.segment.bytes"),
    ("delete.retention.ms", "log.cleaner.delete.retention.ms"),
    ("unclean.leader.election.enable", "unclean.leader.election.enable"),
];

/// Lowering any of these makes compaction happen sooner. The segment settings are among them because the
/// active segment is never compacted.
const COMPACTION_DELAY_SETTINGS: [&str; 5] = [
    "min.compaction.lag.ms",
    "max.compaction.lag.ms",
    "min.cleanable.dirty.ratio",
    "segment.ms",
    "segment.bytes",
];

/// Which records a topic's new settings delete.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Losses {
    pub older_than: Option<Duration>,
    pub beyond_bytes: Option<i64>,
    pub in_remote_storage: bool,
    pub by_compaction: bool,
    /// The change deletes only records that compaction would have deleted later anyway.
    pub is_only_sooner: bool,
    /// This is empty if no records can be lost.
    pub warnings: Vec<String>,
}

/// A negative value means that there is no limit.
fn limit(value: Option<&str>) -> Option<i64> {
    value?.parse::<i64>().ok().map(|limit| if limit < 0 { i64::MAX } else { limit })
}

fn lowered(before: Option<&str>, after: Option<&str>) -> Option<i64> {
    limit(after).filter(|after| limit(before).is_some_and(|before| *after < before))
}

/// `before` and `after` look up a setting's effective value by its name.
pub(super) fn losses<'a>(
    before: impl Fn(&str) -> Option<&'a str>,
    after: impl Fn(&str) -> Option<&'a str>,
) -> Losses {
    let has = |policy: Option<&str>, wanted: &str| {
        policy.is_some_and(|policy| has_policy(&policy.to_lowercase(), wanted))
    };
    let deletes = has(after("cleanup.policy"), "delete");
    let compacts = has(after("cleanup.policy"), "compact");
    let gains = |policy| !has(before("cleanup.policy"), policy) && has(after("cleanup.policy"), policy);
    let lowered = |name: &str| lowered(before(name), after(name));
    let is_on = |value: Option<&str>| value.is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let mut losses = Losses::default();
    let mut warn = |warning: &str| losses.warnings.push(warning.to_owned());

    let mut retention_ms = lowered("retention.ms").filter(|_| deletes);
    let mut bytes = lowered("retention.bytes").filter(|_| deletes);
    if let Some(retention_ms) = retention_ms {
        let retention = length_of_time(duration_of_ms(retention_ms));
        warn(&format!("A shorter retention.ms deletes the records older than {retention}."));
    }
    if let Some(bytes) = bytes {
        warn(&format!(
            "A smaller retention.bytes deletes the oldest records of each partition that holds more than \
             {} bytes.",
            grouped(bytes)
        ));
    }
    if gains("delete") {
        warn(
            "With delete in cleanup.policy, retention deletes old records, even if a record is the only \
             one with its key.",
        );
        [retention_ms, bytes] =
            ["retention.ms", "retention.bytes"].map(|name| limit(after(name)).filter(|it| *it < i64::MAX));
    }
    let is_lower = |name: &&str| {
        let [before, after] = [before(name), after(name)].map(|value| value?.parse::<f64>().ok());
        before.zip(after).is_some_and(|(before, after)| after < before)
    };
    let lowered_delays = listed(COMPACTION_DELAY_SETTINGS.into_iter().filter(is_lower));
    let compacts_sooner = compacts && !lowered_delays.is_empty();
    if gains("compact") {
        warn(
            "With compact in cleanup.policy, all but the latest record of each key are deleted, and records \
             without a key are refused.",
        );
    } else if compacts_sooner {
        warn(&format!(
            "With a lower {lowered_delays}, compaction deletes the earlier records of a key sooner."
        ));
    }
    if compacts && lowered("delete.retention.ms").is_some() {
        warn(
            "A shorter delete.retention.ms deletes tombstones sooner, so a slow consumer can miss a \
             deletion.",
        );
    }
    let in_remote_storage = is_on(before("remote.storage.enable")) && !is_on(after("remote.storage.enable"));
    if in_remote_storage {
        warn("Turning remote.storage.enable off deletes every record that is only in remote storage.");
    }
    if !is_on(before("unclean.leader.election.enable")) && is_on(after("unclean.leader.election.enable")) {
        warn(
            "With unclean.leader.election.enable, an out-of-sync replica can become the leader, and the \
             records that it lacks are lost. Kafka elects such a replica for an offline partition within \
             minutes.",
        );
    }
    let by_compaction = gains("compact") || compacts_sooner;
    let is_only_sooner = compacts_sooner && !gains("compact") && losses.warnings.len() == 1;
    Losses {
        is_only_sooner,
        older_than: retention_ms.map(duration_of_ms),
        beyond_bytes: bytes,
        in_remote_storage,
        by_compaction,
        ..losses
    }
}

pub(super) fn note_stopped_writes<'a>(
    before: impl Fn(&str) -> Option<&'a str>,
    after: impl Fn(&str) -> Option<&'a str>,
    replicas: usize,
    findings: &mut Findings,
) {
    if let Some(min_isr) =
        after("min.insync.replicas").filter(|min_isr| Some(*min_isr) != before("min.insync.replicas"))
    {
        note_unreachable_minimum(min_isr, replicas, findings);
    }
    if let Some(bytes) = lowered(before("max.message.bytes"), after("max.message.bytes")) {
        findings.note(
            "stops_writes",
            format!("A smaller max.message.bytes refuses batches above {} bytes.", grouped(bytes)),
        );
    }
}

pub(crate) fn note_unreachable_minimum(min_isr: &str, replicas: usize, findings: &mut Findings) {
    if min_isr.parse().is_ok_and(|min_isr: usize| min_isr > replicas) {
        let message = format!(
            "min.insync.replicas of {min_isr} is above the replica count of {replicas}. That can stop every \
             write with acks=all."
        );
        findings.note("stops_writes", message);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `base` and `edit` are `name=value` pairs.
    fn warnings(base: &str, edit: &str) -> Vec<String> {
        fn value<'a>(pairs: &'a str, name: &str) -> Option<&'a str> {
            pairs.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
        }
        let mut findings = Findings::default();
        let before = |name: &str| value(base, name);
        let after = |name: &str| value(edit, name).or(value(base, name));
        losses(before, after).warnings.iter().for_each(|warning| findings.note("deletes_records", warning));
        note_stopped_writes(before, after, 3, &mut findings);
        findings.codes().1.into_iter().map(str::to_owned).collect()
    }

    #[test]
    fn only_what_deletes_or_stops_writes_is_warned_of() {
        let deleting = "cleanup.policy=delete retention.ms=1000 retention.bytes=-1";
        let compacting = "cleanup.policy=compact retention.ms=1000";
        for (base, edit, expected) in [
            (deleting, "retention.ms=999", &["deletes_records"][..]),
            (deleting, "retention.ms=1001", &[]),
            (deleting, "retention.ms=-1", &[]),
            (deleting, "retention.bytes=5000000", &["deletes_records"]),
            (deleting, "cleanup.policy=compact", &["deletes_records"]),
            (compacting, "retention.ms=1", &[]),
            (compacting, "cleanup.policy=compact,delete", &["deletes_records"]),
            (
                "cleanup.policy=compact min.compaction.lag.ms=9",
                "min.compaction.lag.ms=0",
                &["deletes_records"],
            ),
            (
                "cleanup.policy=compact min.cleanable.dirty.ratio=0.5",
                "min.cleanable.dirty.ratio=0",
                &["deletes_records"],
            ),
            ("cleanup.policy=compact segment.ms=9", "segment.ms=1", &["deletes_records"]),
            ("cleanup.policy=compact segment.ms=9", "segment.ms=10", &[]),
            ("cleanup.policy=delete min.compaction.lag.ms=9", "min.compaction.lag.ms=0", &[]),
            ("cleanup.policy=compact delete.retention.ms=9", "delete.retention.ms=0", &["deletes_records"]),
            ("remote.storage.enable=true", "remote.storage.enable=FALSE", &["deletes_records"]),
            ("remote.storage.enable=false", "remote.storage.enable=true", &[]),
            (deleting, "unclean.leader.election.enable=True", &["deletes_records"]),
            (deleting, "min.insync.replicas=3", &[]),
            (deleting, "min.insync.replicas=4", &["stops_writes"]),
        ] {
            assert_eq!(warnings(base, edit), expected, "{base}, then {edit}");
        }
    }
}
