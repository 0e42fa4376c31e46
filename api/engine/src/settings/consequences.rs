//! What a change of settings does that the broker does not object to, as pure functions.

use crate::changes::Findings;
use crate::wording::length_of_time;

/// `before` and `after` give each setting's value in force. Says whether records would be deleted.
pub(super) fn note<'a>(
    before: impl Fn(&str) -> Option<&'a str>,
    after: impl Fn(&str) -> Option<&'a str>,
    replicas: usize,
    findings: &mut Findings,
) -> bool {
    let has =
        |policy: Option<&str>, wanted: &str| policy.is_some_and(|policy| super::has_policy(policy, wanted));
    let gains = |policy| !has(before("cleanup.policy"), policy) && has(after("cleanup.policy"), policy);
    // A negative limit is no limit.
    let limit = |value: Option<&str>| {
        value?.parse::<i64>().ok().map(|limit| if limit < 0 { i64::MAX } else { limit })
    };
    let lowered = |name: &str| {
        limit(before(name))
            .zip(limit(after(name)))
            .filter(|(before, after)| after < before)
            .map(|(_, after)| after)
    };

    let mut losses = Vec::new();
    if has(after("cleanup.policy"), "delete") {
        losses.extend(lowered("retention.ms").map(|ms| {
            format!("A shorter retention.ms deletes the records older than {}.", length_of_time(ms))
        }));
        losses.extend(lowered("retention.bytes").map(|bytes| {
            format!(
                "A smaller retention.bytes deletes the oldest records of each partition that holds more \
                 than {bytes} bytes."
            )
        }));
    }
    if gains("delete") {
        losses.push(
            "With delete in cleanup.policy, retention deletes old records, even the only one of a key."
                .to_owned(),
        );
    }
    if gains("compact") {
        losses.push(
            "With compact in cleanup.policy, all but the latest record of each key are deleted, and records \
             without a key are refused."
                .to_owned(),
        );
    }
    losses.iter().for_each(|loss| findings.note("deletes_records", loss));

    if let Some(least) =
        after("min.insync.replicas").filter(|least| Some(*least) != before("min.insync.replicas"))
    {
        note_unreachable_minimum(least, replicas, findings);
    }
    if let Some(bytes) = lowered("max.message.bytes") {
        findings.note(
            "stops_writes",
            format!("A smaller max.message.bytes refuses batches above {bytes} bytes."),
        );
    }
    !losses.is_empty()
}

pub(crate) fn note_unreachable_minimum(least: &str, replicas: usize, findings: &mut Findings) {
    if least.parse().is_ok_and(|least: usize| least > replicas) {
        let message = format!(
            "min.insync.replicas of {least} is above the replica count of {replicas}. That can stop every \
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
        let deletes =
            note(|name| value(base, name), |name| value(edit, name).or(value(base, name)), 3, &mut findings);
        assert_eq!(deletes, findings.codes().1.contains(&"deletes_records"));
        findings.codes().1.into_iter().map(str::to_owned).collect()
    }

    #[test]
    fn only_what_deletes_or_stops_writes_is_warned_of() {
        let (deleting, compacting) = (
            "cleanup.policy=delete retention.ms=1000 retention.bytes=-1",
            "cleanup.policy=compact retention.ms=1000",
        );
        for (base, edit, expected) in [
            (deleting, "retention.ms=999", &["deletes_records"][..]),
            (deleting, "retention.ms=1001", &[]),
            (deleting, "retention.ms=-1", &[]),
            (deleting, "retention.bytes=5000000", &["deletes_records"]),
            (deleting, "cleanup.policy=compact", &["deletes_records"]),
            (compacting, "retention.ms=1", &[]),
            (compacting, "cleanup.policy=compact,delete", &["deletes_records"]),
            (deleting, "min.insync.replicas=3", &[]),
            (deleting, "min.insync.replicas=4", &["stops_writes"]),
        ] {
            assert_eq!(warnings(base, edit), expected, "{base}, then {edit}");
        }
    }
}
