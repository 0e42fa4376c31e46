//! The review of a change to a connector.

use weir_model::changes::Step;
use weir_model::connect::{ConnectorPreview, SinkOffsetMove};

use crate::output::{count, known};
use crate::parts::Parts;

pub fn connector_change(parts: &mut Parts, preview: &ConnectorPreview, steps: &[Step]) {
    if preview.partitions.is_empty() {
        super::steps(parts, steps);
    }
    parts.table::<SinkOffsetMove>(
        &preview.partitions,
        &[
            ("Partition", |row| format!("{}-{}", row.topic, row.partition)),
            ("Before", |row| known(row.before)),
            ("After", |row| known(row.after)),
            ("Start", |row| known(row.start)),
            ("End", |row| known(row.end)),
        ],
    );
    let totals = [("written again", &preview.repeated), ("skipped", &preview.skipped)];
    parts.lines(totals.into_iter().filter_map(|(what, figure)| {
        Some(format!("Offsets that will be {what}: {}.", count(figure.as_ref()?)))
    }));
    let errors = preview.errors.iter().map(|(setting, errors)| (setting.clone(), errors.join(" ")));
    parts.table::<(String, String)>(
        &Vec::from_iter(errors),
        &[("Setting", |row| row.0.clone()), ("Error", |row| row.1.clone())],
    );
}
