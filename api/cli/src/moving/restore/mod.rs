//! `weir records restore`. It checks the whole file first, and then sends it part by part.

mod checking;
mod sending;

use std::path::PathBuf;

use clap::Args;
use weir_base::wording::counted;
use weir_client::records::start_restoration;
use weir_model::producing::{Restoration, RestorationRequest};
use weir_model::republishing::Timestamps;

use self::checking::CheckedFile;
use self::sending::send_parts;
use crate::api::Api;
use crate::applying::{announce, ask};
use crate::exit::{Failure, Result};
use crate::files::in_file;
use crate::output;

#[derive(Args)]
pub struct Restore {
    /// A dump or an export. It is read as compressed if its name ends in .gz or .zst
    file: PathBuf,
    topic: String,
    /// Give the records the current time instead of their original timestamps
    #[arg(long)]
    new_timestamps: bool,
    /// Write the records again, even if the whole file has already been restored to this topic
    #[arg(long)]
    repeat: bool,
    /// Restore a dump even if some of its lines are missing
    #[arg(long)]
    allow_cut: bool,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    /// Only check the file, and say what would happen
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// A reason to record in the audit log
    #[arg(long)]
    reason: Option<String>,
}

pub fn restore(arguments: Restore, api: &Api) -> Result {
    let Restore { file, topic, .. } = &arguments;
    let cluster = api.cluster()?;
    let checked = CheckedFile::of(file, topic, arguments.allow_cut).map_err(in_file(file))?;
    let mut request = RestorationRequest {
        digest: checked.digest(),
        records: checked.records(),
        partition_count: checked.first_mark.partition_count,
        keys: Some(checked.keys.clone()),
        oldest_timestamp_ms: checked.oldest_timestamp,
        largest_record_bytes: Some(checked.largest_record_bytes as i64),
        has_records_without_key: Some(checked.has_records_without_key),
        timestamps: Some(if arguments.new_timestamps { Timestamps::New } else { Timestamps::Keep }),
        repeat: Some(arguments.repeat),
        dry_run: Some(true),
        reason: arguments.reason.clone(),
    };
    let preview = api.send(start_restoration(cluster, topic, &request))?;
    let Restoration { restored, records, .. } = preview;
    let all = counted(records, "record");
    let mut lines = vec![match restored {
        0 => format!("Restore {all} from {} to {topic}.", file.display()),
        _ if restored == records => format!(
            "This file, with {all}, has been restored to {topic} before. Pass --repeat to restore it again."
        ),
        _ => format!("{topic} already has {restored} of this file's {all}. This restores the rest."),
    }];
    lines.extend(preview.notices.iter().map(|notice| format!("Note: {}", notice.message)));
    if let Some(other) =
        checked.first_mark.cluster.as_ref().filter(|from| checked.has_schema_ids && *from != cluster)
    {
        lines.push(format!(
            "Note: The file is from the cluster {other}, and its records seem to have schema ids. A \
             restore keeps those ids, so they will be wrong if this cluster uses a different schema \
             registry. To translate the ids, use weir records copy --to-cluster."
        ));
    }
    let review = Vec::from_iter(lines.iter().map(|line| api.format.text(line))).join("\n");
    if arguments.dry_run || restored == records {
        api.format.show(&preview, || review);
        return Ok(());
    }
    announce(api, &review);
    ask(&format!("Write {}", counted(records - restored, "record")), arguments.yes)?;

    request.dry_run = None;
    let mut restoration = api.send(start_restoration(cluster, topic, &request))?;
    let bar = output::progress_bar("Restoring", Some(records)).with_position(restoration.restored as u64);
    bar.reset_eta();
    send_parts(&arguments, &checked, &mut restoration, &bar, api).map_err(|failure| Failure {
        message: format!(
            "{} Weir has written at least {} of {all}. Run the same command{} to continue from there, \
             without duplicates",
            failure.message,
            restoration.restored,
            if arguments.repeat { " without --repeat" } else { "" }
        ),
        ..failure
    })?;
    bar.finish_and_clear();
    api.format.show(&restoration, || {
        api.format.text(&format!("The file was restored: {topic} now has its {all}."))
    });
    Ok(())
}
