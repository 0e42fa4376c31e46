//! The review of a change to a schema registry, and of a schema's check.

use weir_base::wording::grouped;
use weir_model::schemas::{
    Compatibility, CompatibilityPreview, SchemaCheck, SchemaDeletionPreview, SchemaDifference, TrialFailure,
    VersionUsage,
};

use crate::output::{Column, known};
use crate::parts::Parts;

pub const DIFFERENCE_COLUMNS: &[Column<SchemaDifference>] = &[
    ("Field", |it| if it.path.is_empty() { "(whole schema)".into() } else { it.path.clone() }),
    ("Change", |it| it.kind.as_str().into()),
    ("Breaks", |it| broken_directions(it).into()),
    ("Meaning", |it| it.message.clone()),
];

fn broken_directions(difference: &SchemaDifference) -> &'static str {
    match (difference.breaks_backward, difference.breaks_forward) {
        (true, true) => "both",
        (true, false) => "backward",
        (false, true) => "forward",
        (false, false) if difference.judged => "-",
        (false, false) => "unknown",
    }
}

pub fn level(compatibility: &Compatibility) -> String {
    format!("{}{}", compatibility.level.as_str(), if compatibility.inherited { " (global)" } else { "" })
}

/// The check's notices are left to the caller, since a change may have them among its own.
pub fn schema_check(parts: &mut Parts, check: &SchemaCheck) {
    let verdict = format!("Verdict: {}. {}", check.verdict.as_str(), check.explanation);
    let reasons = check.registry_messages.iter().map(|message| format!("The registry says: {message}"));
    parts.lines(
        [verdict, format!("Compatibility level: {}.", level(&check.compatibility))]
            .into_iter()
            .chain(reasons),
    );
    let compared = check.compared_version.filter(|_| !check.differences.is_empty());
    parts.lines(compared.map(|version| format!("The schema differs from version {version} in these ways:")));
    parts.table(&check.differences, DIFFERENCE_COLUMNS);
    if let Some(trial) = &check.trial {
        let counts = format!(
            "Records that the schema can read: {}. Records that it can't read: {}. Records that could not \
             be judged: {}.",
            grouped(trial.readable),
            grouped(trial.unreadable),
            grouped(trial.not_judged)
        );
        parts.lines([trial.coverage.description.clone(), counts]);
        parts.table::<TrialFailure>(
            &trial.failures,
            &[
                ("Records", |row| row.count.to_string()),
                ("First", |row| format!("partition {}, offset {}", row.partition, row.offset)),
                ("Why they can't be read", |row| row.reason.clone()),
            ],
        );
    }
    readers(parts, &check.groups);
}

pub fn schema_deletion(parts: &mut Parts, deletion: &SchemaDeletionPreview) {
    parts.table::<VersionUsage>(
        &deletion.versions,
        &[
            ("Version", |row| row.version.to_string()),
            ("Id", |row| known(row.id)),
            ("Records found", |row| row.record_count.map_or("not searched".into(), |it| it.to_string())),
            ("Example", |row| {
                known(
                    row.example
                        .as_ref()
                        .map(|it| format!("{}-{} at offset {}", it.topic, it.partition, it.offset)),
                )
            }),
        ],
    );
    parts.lines(deletion.coverage.iter().map(|coverage| coverage.description.clone()));
    readers(parts, &deletion.groups);
}

pub fn compatibility_change(parts: &mut Parts, change: &CompatibilityPreview) {
    parts.lines([format!(
        "The compatibility level changes from {} to {}.",
        level(&change.before),
        level(&change.after)
    )]);
    readers(parts, &change.groups);
}

fn readers(parts: &mut Parts, groups: &[String]) {
    parts
        .table::<String>(groups, &[("Consumer groups that read the subject's topic", |group| group.clone())]);
}
