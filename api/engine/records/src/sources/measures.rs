//! Measures how often a source has recently lost records.

use std::sync::Arc;
use std::time::Duration;

use weir_alerts::{
    AlertDescription, AlertSubject, MeasureSource, MeasuredLevel, Measurement, Readings, RuleSelection,
    topic_names,
};
use weir_base::definitions::Definitions;
use weir_base::links::Links;
use weir_base::time::between;
use weir_cluster::clusters::Cluster;
use weir_model::alerts::{AlertRuleDefinition, Measure};

use super::definitions::SourceDefinition;
use super::state::{sources_of, state_of};

const LOSS_WINDOW: Duration = Duration::from_hours(24);

pub struct SourceMeasures;

impl MeasureSource for SourceMeasures {
    fn measures(&self) -> &'static [Measure] {
        &[Measure::SourceLosses]
    }

    fn built_in_rules(&self) -> Vec<(&'static str, AlertRuleDefinition)> {
        let rule = AlertRuleDefinition {
            warning: Some(1),
            duration_seconds: Some(0),
            ..AlertRuleDefinition::on(Measure::SourceLosses)
        };
        vec![("source-lost-records", rule)]
    }

    fn read(&self, cluster: &Arc<Cluster>, at: i64) -> Box<dyn Readings> {
        Box::new(SourceReadings {
            cluster: cluster.clone(),
            definitions: cluster.instance.definition_cache.latest(),
            at,
        })
    }
}

struct SourceReadings {
    cluster: Arc<Cluster>,
    definitions: Arc<Definitions>,
    at: i64,
}

impl Readings for SourceReadings {
    fn measure<'a>(
        &'a self,
        _: &'a AlertRuleDefinition,
        selection: &RuleSelection,
    ) -> Option<Vec<Measurement<'a>>> {
        let selected =
            sources_of(&self.definitions, &self.cluster).filter(|source| selection.has_topic(&source.topic));
        Some(selected.map(|source| self.losses(source)).collect())
    }
}

impl SourceReadings {
    fn losses<'a>(&'a self, source: &'a SourceDefinition) -> Measurement<'a> {
        let state = state_of(&self.definitions, source);
        let recent = state.losses.iter().filter(|at| between(**at, self.at) < LOSS_WINDOW).count();
        let describe = move || AlertDescription {
            title: format!("The source {} has lost records", source.name),
            detail: state.last_loss.clone(),
            topic: Some(source.topic.clone()),
            affected_names: topic_names(&[&source.topic]),
            link: Links(&self.cluster.name).to(&format!("/sources/{}", source.name)),
        };
        Measurement::new(
            AlertSubject::named("source", &source.name),
            MeasuredLevel::Value(recent as i64),
            true,
            describe,
        )
    }
}
