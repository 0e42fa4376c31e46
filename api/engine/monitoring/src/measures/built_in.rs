//! The alert rules on Kafka's figures that every cluster starts with.

use std::time::Duration;

use weir_base::time::whole_seconds;
use weir_model::alerts::{AlertRuleDefinition, Measure};
use weir_model::status::GroupStatus;

/// None of them fires on a quiet topic, or on lag alone, which means nothing without a rate.
pub(super) fn built_in_rules() -> Vec<(&'static str, AlertRuleDefinition)> {
    use GroupStatus::*;
    let minutes = |count| whole_seconds(Duration::from_mins(count));
    let hours = |count| whole_seconds(Duration::from_hours(count));
    let rule = |measure: Measure, warning, critical, duration| AlertRuleDefinition {
        warning,
        critical,
        duration_seconds: Some(duration),
        except: measure.is_of_groups().then(|| vec!["console-consumer-*".into()]),
        ..AlertRuleDefinition::on(measure)
    };
    let status = |statuses: &[GroupStatus], warning, critical| AlertRuleDefinition {
        statuses: Some(statuses.into()),
        ..rule(Measure::Status, Some(warning), critical, 0)
    };
    vec![
        ("group-stuck", status(&[Stalled, HeldByTransaction, Rebalancing], minutes(5), Some(minutes(30)))),
        ("group-stopped", status(&[Stopped], minutes(10), None)),
        ("group-falling-behind", status(&[FallingBehind], minutes(15), None)),
        ("retention-risk", rule(Measure::RetentionRisk, Some(hours(6)), Some(hours(1)), minutes(5))),
        ("open-transaction", rule(Measure::OpenTransaction, Some(minutes(5)), Some(minutes(20)), 0)),
        ("under-replicated", rule(Measure::UnderReplicated, Some(1), None, minutes(5))),
        ("unwritable", rule(Measure::Unwritable, None, Some(1), minutes(1))),
        ("disk-used", rule(Measure::DiskUsed, Some(85), Some(95), minutes(5))),
        ("disk-filling", rule(Measure::DiskTimeLeft, Some(hours(7 * 24)), Some(hours(24)), minutes(30))),
        ("broker-unreachable", rule(Measure::UnreachableBrokers, Some(1), Some(2), minutes(2))),
        ("cluster-unreachable", rule(Measure::ClusterUnreachable, None, Some(1), minutes(1))),
        ("lag-unreadable", rule(Measure::UnreadableGroups, Some(1), None, minutes(15))),
    ]
}
