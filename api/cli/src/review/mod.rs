//! A change as the app's review shows it, in text.

mod connectors;
mod republications;
mod schemas;

use weir_base::wording::{counted, grouped};
use weir_model::changes::groups::OffsetMove;
use weir_model::changes::topics::{GroupLoss, PartitionCut, SettingChange};
use weir_model::changes::{Change, Step};
use weir_model::placement::{BrokerShare, ReassignmentPreview};
use weir_model::retention::{DiskForecast, Forecast};

pub use self::republications::samples;
pub use self::schemas::{DIFFERENCE_COLUMNS, level, schema_check};
use crate::output::{self, Column, Format, known};
use crate::parts::{MAX_ROWS, Parts};
use crate::topics::{FLOW_COLUMNS, flow_rows};

pub fn review(change: &Change, format: Format) -> String {
    let preview = &change.preview;
    let mut parts = Parts::new(format);
    parts.title(&change.summary);
    if let Some(moves) =
        preview.offset_reset.as_ref().or(preview.record_skip.as_ref()).or(preview.purge.as_ref())
    {
        parts.table::<OffsetMove>(
            &moves.partitions,
            &[
                ("Partition", |row| format!("{}-{}", row.topic, row.partition)),
                ("Before", |row| known(row.now)),
                ("After", |row| known(row.then)),
                ("End", |row| known(row.end)),
                ("Skipped", |row| known(row.skipped)),
                ("Read again", |row| known(row.read_again)),
            ],
        );
        parts.lines([format!(
            "In total, {} offsets will be skipped and {} will be read again.",
            grouped(moves.skipped),
            grouped(moves.read_again)
        )]);
    } else if let Some(config) = preview
        .config_change
        .as_ref()
        .or(preview.broker_config_change.as_ref())
        .or(preview.group_config_change.as_ref())
    {
        parts.table::<SettingChange>(
            &config.settings,
            &[
                ("Setting", |row| row.name.clone()),
                ("Before", |row| format!("{} ({})", known(row.before.as_ref()), row.before_source.as_str())),
                ("After", |row| format!("{} ({})", known(row.after.as_ref()), row.after_source.as_str())),
            ],
        );
        parts.lines(config.deleted.map(|count| {
            format!("The new retention limits would delete {} at once.", counted(count, "offset"))
        }));
        group_losses(&mut parts, &config.groups);
        config.forecast.iter().for_each(|it| forecast(&mut parts, it));
    } else if let Some(cut) = &preview.truncation {
        parts.table::<PartitionCut>(
            &cut.partitions,
            &[
                ("Partition", |row| row.partition.to_string()),
                ("Start before", |row| known(row.start)),
                ("Start after", |row| known(row.then)),
                ("Deleted", |row| known(row.deleted)),
            ],
        );
        group_losses(&mut parts, &cut.groups);
    } else if let Some(connector) = preview.of_connector() {
        connectors::connector_change(&mut parts, connector, &change.steps);
    } else if let Some(check) = &preview.schema_registration {
        schema_check(&mut parts, check);
        let own = check.notices.iter().filter(|notice| !change.notices.contains(notice));
        parts.lines(own.map(|notice| format!("Note: {}", notice.message)));
    } else if let Some(deletion) = &preview.schema_deletion {
        schemas::schema_deletion(&mut parts, deletion);
    } else if let Some(levels) = &preview.compatibility_change {
        schemas::compatibility_change(&mut parts, levels);
    } else {
        steps(&mut parts, &change.steps);
    }
    if let Some(copies) = &preview.republication {
        republications::republication(&mut parts, copies);
    }
    if let Some(moves) = &preview.reassignment {
        reassignment(&mut parts, moves);
    }
    if let Some(topic) = &preview.topic_deletion {
        let held = topic.records.map(|count| counted(count, "record"));
        let held = held.or(topic.deleted.map(|count| counted(count, "offset")));
        parts.lines(held.map(|held| format!("The topic currently holds {held}.")));
        group_losses(&mut parts, &topic.groups);
    }
    let of_deletion = preview.topic_deletion.as_ref().and_then(|it| it.flow.as_ref());
    if let Some(flow) = of_deletion.or(preview.truncation.as_ref().and_then(|it| it.flow.as_ref())) {
        parts.table(&flow_rows(flow), &FLOW_COLUMNS);
        parts.lines(flow.notices.iter().map(|notice| notice.message.clone()));
    }
    if let Some(source) = preview.source_deletion.as_ref().or(preview.source_limit_change.as_ref()) {
        let counts = source.rows_deleted.zip(source.rows);
        parts.lines(counts.map(|(deleted, rows)| {
            format!("This deletes {} of the {} in the source.", grouped(deleted), counted(rows, "row"))
        }));
    }
    parts.lines(preview.acl_change.iter().flat_map(|acls| acls.losses.iter().chain(&acls.gains)).cloned());
    parts.lines(change.notices.iter().map(|notice| format!("Note: {}", notice.message)));
    let obstacle = if change.can_schedule { "Not yet" } else { "Blocked" };
    parts.lines(change.blockers.iter().map(|blocker| format!("{obstacle}: {}", blocker.message)));
    parts.lines(
        (change.needs_approval && change.approved_by.is_none())
            .then(|| "This change needs another person's approval.".into()),
    );
    parts.into_text()
}

/// The state of the change, with each step that did not succeed.
pub fn outcome(change: &Change, format: Format) -> String {
    let failed =
        change.steps.iter().filter_map(|step| Some(format!("{}: {}", step.target, step.detail.as_ref()?)));
    let failed = failed.chain(change.progress.iter().flat_map(republications::failures));
    let status = change.status.as_deref().unwrap_or_default();
    let state = match status.strip_prefix("Applied, ") {
        Some(rest) => format!("Change {} is applied, {rest}", change.id),
        None => format!("Change {} is {}. {status}", change.id, change.state.as_str()),
    };
    Vec::from_iter([state].into_iter().chain(failed.take(MAX_ROWS)).map(|line| format.text(line.trim())))
        .join("\n")
}

fn steps(parts: &mut Parts, steps: &[Step]) {
    parts.table(
        steps,
        &[
            ("What", |step| step.target.clone()),
            ("Before", |step| known(step.before.as_ref())),
            ("After", |step| known(step.after.as_ref())),
        ],
    );
}

fn reassignment(parts: &mut Parts, moves: &ReassignmentPreview) {
    let columns: [Column<BrokerShare>; 4] = [
        ("Broker", |it| it.broker.to_string()),
        ("Replicas", |it| format!("{} to {}", it.replicas_before, it.replicas_after)),
        ("Leaders", |it| format!("{} to {}", it.leaders_before, it.leaders_after)),
        ("Size", |it| format!("{} to {}", output::bytes(it.bytes_before), output::bytes(it.bytes_after))),
    ];
    let rate = output::bytes(moves.throttle_bytes_per_second);
    if moves.sizes_unknown {
        parts.table(&moves.brokers, &columns[..3]);
        parts.lines([format!(
            "Replicas are copied at {rate} per second. The brokers do not report how much data there is to \
             copy."
        )]);
    } else {
        let (bytes, time) = (output::bytes(moves.bytes_to_move), output::duration(moves.duration_ms));
        parts.table(&moves.brokers, &columns);
        parts.lines([format!("This copies {bytes}, which takes at least {time} at {rate} per second.")]);
    }
}

fn group_losses(parts: &mut Parts, groups: &[GroupLoss]) {
    parts.table(
        groups,
        &[
            ("Group", |row| row.group.clone()),
            ("Members", |row| known(row.member_count)),
            ("Unread records lost", |row| row.unread.to_string()),
        ],
    );
}

fn forecast(parts: &mut Parts, Forecast { retention, disks, .. }: &Forecast) {
    let window = retention.replay_window_ms.filter(|_| retention.keeps_window == Some(false));
    parts.lines([format!(
        "Projected size of the topic with these limits: {}.",
        output::size(&retention.projected_size)
    )]);
    parts.lines(window.map(|ms| {
        format!("These limits keep less than the topic's required replay window of {}.", output::duration(ms))
    }));
    parts.table::<DiskForecast>(
        disks,
        &[("Broker", |disk| disk.broker.to_string()), ("Headroom", |disk| output::size(&disk.headroom))],
    );
}
