//! Tests of how the engine is put together.

mod added_subject;
mod layers;

use weir_model::alerts::Measure;

use super::measure_sources;

#[test]
fn every_measure_has_exactly_one_source() {
    let mut measured: Vec<Measure> =
        measure_sources().iter().flat_map(|source| source.measures()).copied().collect();
    measured.sort();
    assert_eq!(measured, Measure::ALL);
}

#[test]
fn the_built_in_rules_are_valid() {
    let mut options = weir_alerts::AlertOptions::default();
    for source in measure_sources() {
        for (name, rule) in source.built_in_rules() {
            assert!(source.measures().contains(&rule.measure), "{name}");
            assert_eq!(weir_alerts::checked_rule(rule.clone(), |_| false).as_ref(), Ok(&rule), "{name}");
            assert_eq!(options.add_rule(name, rule), Ok(()));
        }
    }
}
