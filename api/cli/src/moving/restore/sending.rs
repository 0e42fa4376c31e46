//! Sends a checked file's parts. Each is uploaded while the one before it is being written.

use std::thread::ScopedJoinHandle;
use std::time::{Duration, Instant};

use bytes::Bytes;
use indicatif::ProgressBar;
use weir_client::records::restore_part;
use weir_model::producing::{PartQuery, Restoration};

use super::Restore;
use super::checking::{CheckedFile, digest_of};
use crate::api::Api;
use crate::exit::{Exit, Result};
use crate::files::in_file;
use crate::moving::record_file::Parts;
use crate::output;

/// How long a part is sent again while Weir or Kafka does not answer.
const PATIENCE: Duration = Duration::from_mins(2);
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone)]
struct Part {
    /// How many records come before it.
    after: i64,
    lines: Bytes,
}

pub(super) fn send_parts(
    Restore { file, topic, .. }: &Restore,
    checked: &CheckedFile,
    restoration: &mut Restoration,
    bar: &ProgressBar,
    api: &Api,
) -> Result {
    let in_file = in_file(file);
    let mut parts = Parts::open(file).map_err(&in_file)?;
    let (cluster, id, restored_before) = (api.cluster()?, restoration.id.clone(), restoration.restored);
    let send = &|Part { after, lines }| {
        api.upload_bytes(restore_part(cluster, topic, &id, &PartQuery { after: Some(after) }), lines)
    };
    // A first try can fail merely for having come early, so only a try in its turn counts.
    let mut finish = |(part, first_try): (Part, ScopedJoinHandle<Result<Restoration>>)| {
        *restoration = match first_try.join() {
            Ok(Ok(answer)) => answer,
            _ => with_patience(bar, || send(part.clone()))?,
        };
        bar.set_position(restoration.restored as u64);
        Ok(())
    };
    std::thread::scope(|scope| {
        let (mut after, mut under_way) = (0, None);
        for known in &checked.parts {
            let lines = parts.next().transpose().map_err(&in_file)?;
            let lines = lines.filter(|lines| digest_of(lines) == known.digest);
            let lines = lines.ok_or_else(|| in_file("it has changed since it was checked.".into()))?;
            if known.records > 0 && after + known.records > restored_before {
                let part = Part { after, lines };
                let started = (part.clone(), scope.spawn(move || send(part)));
                under_way.replace(started).map(&mut finish).transpose()?;
            }
            after += known.records;
        }
        under_way.map_or(Ok(()), finish)
    })
}

fn with_patience(bar: &ProgressBar, send: impl Fn() -> Result<Restoration>) -> Result<Restoration> {
    let began = Instant::now();
    loop {
        match send() {
            Err(failure) if failure.exit == Exit::Failed && began.elapsed() < PATIENCE => {
                bar.set_message(output::plain(&failure.message))
            }
            answer => {
                bar.set_message("");
                return answer;
            }
        }
        std::thread::sleep(RETRY_INTERVAL);
    }
}
