//! Sends a checked file's parts. Each is uploaded while the one before it is being written.

use std::collections::VecDeque;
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
/// Only after a part that took less than this do two go at once. On a slow link they would both time out.
const QUICK: Duration = Duration::from_secs(10);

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
    // A first try can fail merely for having come early, so only a try in its turn counts. It returns whether it was quick.
    let mut finish = |(part, began, first_try): (Part, Instant, ScopedJoinHandle<Result<Restoration>>)| {
        let answer = first_try.join().ok().and_then(Result::ok);
        let was_quick = answer.is_some() && began.elapsed() < QUICK;
        *restoration = answer.map_or_else(|| with_patience(bar, || send(part.clone())), Ok)?;
        bar.set_position(restoration.restored as u64);
        Result::Ok(was_quick)
    };
    std::thread::scope(|scope| {
        let (mut after, mut under_way, mut is_quick) = (0, VecDeque::new(), false);
        for known in &checked.parts {
            let lines = parts.next().transpose().map_err(&in_file)?;
            let lines = lines.filter(|lines| digest_of(lines) == known.digest);
            let lines = lines.ok_or_else(|| in_file("the file has changed since it was checked.".into()))?;
            if known.records > 0 && after + known.records > restored_before {
                while under_way.len() > usize::from(is_quick)
                    && let Some(earliest) = under_way.pop_front()
                {
                    is_quick = finish(earliest)?;
                }
                let part = Part { after, lines };
                under_way.push_back((part.clone(), Instant::now(), scope.spawn(move || send(part))));
            }
            after += known.records;
        }
        under_way.into_iter().try_for_each(|part| finish(part).map(drop))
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
