//! The alert measures of Connect clusters and connectors.

use std::sync::Arc;

use weir_alerts::{
    AlertDescription, AlertSubject, MeasureSource, MeasuredLevel, Measurement, Readings, RuleSelection,
};
use weir_base::access::ResourceNames;
use weir_base::links::Links;
use weir_cluster::clusters::Cluster;
use weir_model::alerts::{AlertRuleDefinition, Measure};
use weir_model::connect::ConnectorStatus;
use weir_model::promises::Concern;

use super::{health, reachability};
use crate::polling::{ConnectClusters, Poll};

pub struct ConnectMeasures;

impl MeasureSource for ConnectMeasures {
    fn measures(&self) -> &'static [Measure] {
        &[Measure::ConnectorFailures, Measure::ConnectUnreachable]
    }

    /// Connect never restarts a failed task by itself, but a deployment or an operator soon may.
    fn built_in_rules(&self) -> Vec<(&'static str, AlertRuleDefinition)> {
        let failed = AlertRuleDefinition {
            critical: Some(1),
            duration_seconds: Some(60),
            ..AlertRuleDefinition::on(Measure::ConnectorFailures)
        };
        let unreachable = AlertRuleDefinition {
            warning: Some(1),
            duration_seconds: Some(120),
            ..AlertRuleDefinition::on(Measure::ConnectUnreachable)
        };
        vec![("connector-failed", failed), ("connect-unreachable", unreachable)]
    }

    fn read(&self, cluster: &Arc<Cluster>, _: i64) -> Box<dyn Readings> {
        let polls = ConnectClusters::current(cluster)
            .into_iter()
            .map(|connect| (connect.name.clone(), connect.latest_poll()));
        Box::new(ConnectReadings { cluster: cluster.name.clone(), polls: polls.collect() })
    }
}

struct ConnectReadings {
    cluster: String,
    polls: Vec<(String, Option<Arc<Poll>>)>,
}

impl Readings for ConnectReadings {
    fn measure<'a>(
        &'a self,
        rule: &'a AlertRuleDefinition,
        selection: &RuleSelection,
    ) -> Option<Vec<Measurement<'a>>> {
        let links = Links(&self.cluster);
        let mut measurements = Vec::new();
        for (connect, poll) in
            self.polls.iter().filter_map(|(connect, poll)| Some((connect, poll.as_deref()?)))
        {
            if rule.measure == Measure::ConnectUnreachable {
                let describe = move || {
                    described(reachability(links, connect, poll.failure.as_deref()), ResourceNames::default())
                };
                let level = MeasuredLevel::Value(poll.failure.is_some().into());
                measurements.push(Measurement::new(
                    AlertSubject::connect_cluster(connect),
                    level,
                    true,
                    describe,
                ));
                continue;
            }
            for connector in
                poll.connectors.iter().filter(|connector| selection.has_connector(&connector.name))
            {
                let Some(tasks) = connector.tasks else { continue };
                let failures =
                    i64::from(tasks.failed) + i64::from(connector.status == ConnectorStatus::Failed);
                // A task that is restarting has not recovered yet.
                let is_settled =
                    !matches!(connector.status, ConnectorStatus::Starting | ConnectorStatus::Unknown);
                // Channels get no exception's message, since that can quote a record.
                let describe = move || {
                    described(
                        health(links, connect, connector, false),
                        ResourceNames::of_connector(&connector.name),
                    )
                };
                let subject = AlertSubject::connector(connect, &connector.name);
                measurements.push(Measurement::new(
                    subject,
                    MeasuredLevel::Value(failures),
                    is_settled,
                    describe,
                ));
            }
        }
        Some(measurements)
    }

    fn may_have_missed(&self, subject: &AlertSubject) -> bool {
        let own = self.polls.iter().find(|(connect, _)| subject.connect_name() == Some(connect.as_str()));
        own.is_some_and(|(_, poll)| poll.as_ref().is_none_or(|poll| poll.failure.is_some()))
    }
}

fn described(
    Concern { title, detail, link, .. }: Concern,
    affected_names: ResourceNames,
) -> AlertDescription {
    AlertDescription { title, detail, topic: None, affected_names, link }
}
