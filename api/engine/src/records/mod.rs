//! Reading and writing a topic's records. No read joins a group or commits anything.

mod answers;
mod batches;
mod bounds;
mod counting;
mod cursor;
mod export;
mod feed;
mod files;
mod habits;
mod latest;
mod mask_trial;
mod merge;
mod oddities;
mod originals;
mod produce;
mod republish;
mod request;
mod search;
mod single;
mod start;
mod suspects;
mod tail;
mod trail;

pub use answers::Held;
pub(crate) use answers::{TIMES_ITS_SIZE, room_for};
pub(crate) use counting::count_if_few;
pub(crate) use cursor::Browse;
pub use feed::Feed;
pub(crate) use habits::{KnownHabits, habits_of, wait_for_habits};
pub(crate) use republish::Republish;
pub use request::RecordRequest;
pub use single::RecordAddress;
pub(crate) use start::unread_notices;
use std::time::Duration;
pub(crate) use suspects::suspects_at;
pub(crate) use trail::{EXPORT, PRODUCTION, Trail};
use weir_model::Page;
use weir_model::capabilities::CapabilityName;
use weir_model::search::RecordPage;

use self::request::Setting;
use crate::paging::Filling;
use crate::reading::{Account, Cause};
use crate::{Engine, Error, Result, Scope};

impl Engine {
    pub async fn browse(&self, scope: &Scope, request: RecordRequest) -> Result<RecordPage> {
        if request.browse.selector.is_some() {
            return Err(self.refusal(scope, &request.cluster, CapabilityName::BrokerSelector));
        }
        if request.is_search() {
            return self.search_page(scope, request).await;
        }
        let (cluster, mut page) =
            (self.cluster(scope, &request.cluster)?, Filling::new(request.browse.limit)?);
        let (turn, scope) = (self.turns.record_reads.turn().await?, scope.clone());
        let read = async move {
            let (_turn, budget) = (turn, cluster.live_budget());
            let Setting { topic, browse, matcher, notices } =
                request.settle(&cluster, &scope, Duration::ZERO, &budget).await?;
            page.notices = notices;
            let cursor =
                match merge::fill(&cluster, &topic, &matcher.lens, browse, &mut page, &budget).await? {
                    Some(rest) => Some(cursor::seal_cursor(&cluster.database, &rest).await?),
                    None => None,
                };
            let Page { items, next_cursor, total, sampled_at, notices } = page.finish(cursor);
            Ok(RecordPage { items, next_cursor, total, sampled_at, notices, scan: None })
        };
        self.tasks.read(read).await
    }
}

/// Records are stamped in whole milliseconds, so a finer time rounds up.
pub(crate) fn first_stamp_from(time: weir_model::Time) -> i64 {
    time.timestamp_millis() + i64::from(!time.timestamp_subsec_nanos().is_multiple_of(1_000_000))
}

/// A denial is of the whole topic, and so ends a read that other failures only leave incomplete.
fn refuse_if_denied(topic: &str, failures: &[(i32, weir_protocol::Error)]) -> Result<()> {
    match failures.iter().find(|(_, cause)| cause.is_denied()) {
        Some((_, denied)) => Err(unreadable(topic, denied)),
        None => Ok(()),
    }
}

/// For a page that got nowhere. It is an error, so that its cursor can be tried again and never seems to have ended.
fn got_nowhere(failures: Vec<(i32, weir_protocol::Error)>) -> Error {
    if failures.iter().all(|(_, cause)| cause.is_for_lack_of_room()) {
        return answers::no_room();
    }
    let detail = format!(
        "The records could not be read (partition {}). Ask for the same page again.",
        crate::wording::explained(failures)
    );
    Error::new(crate::ErrorKind::Unavailable, "kafka_unavailable", detail)
}

/// For a read that is of no use in part. Records that retention has removed are simply not there.
fn require_readable(topic: &str, account: &Account) -> Result<()> {
    let broken = account
        .gaps
        .iter()
        .find_map(|gap| if let Cause::Unreadable(cause) = &gap.cause { Some(cause) } else { None });
    match (account.failures.first(), broken) {
        (Some((_, cause)), _) => Err(unreadable(topic, cause)),
        (_, Some(cause)) => Err(Error::new(
            crate::ErrorKind::Unsupported,
            "batch_unreadable",
            format!("The record can't be read: {cause}."),
        )),
        _ if account.is_cut => Err(Error::busy("Reading the records took too long. Try again in a moment.")),
        _ => Ok(()),
    }
}

fn unreadable(topic: &str, cause: &weir_protocol::Error) -> Error {
    if cause.is_for_lack_of_room() {
        return answers::no_room();
    }
    Error::from_kafka_needing("READ", &format!("The records of {topic}"), cause)
}
