//! Reading and writing a topic's records. No read joins a group or commits anything.

mod bounds;
mod counting;
mod cursor;
mod export;
mod feed;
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
mod walk;

pub(crate) use counting::count_if_few;
pub(crate) use cursor::{Browse, Range};
pub use feed::Feed;
pub(crate) use merge::skip_notices;
pub(crate) use republish::Republish;
pub use request::RecordRequest;
pub use single::RecordAddress;
pub(crate) use start::unread_notices;
pub(crate) use suspects::suspects_at;
pub(crate) use trail::{EXPORT, PRODUCTION, Trail};
pub(crate) use walk::{SkipCause, Skipped};
use weir_model::Page;
use weir_model::capabilities::CapabilityName;
use weir_model::search::RecordPage;

use self::request::Setting;
use crate::paging::Filling;
use crate::{Engine, Error, Result, Scope};

const THROTTLED: &str = "The broker is throttling Weir under a client quota. Try again in a moment.";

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
                request.settle(&cluster, &scope, &budget).await?;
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

fn unreadable(topic: &str, cause: &weir_protocol::Error) -> Error {
    Error::from_kafka_needing("READ", &format!("The records of {topic}"), cause)
}

fn broken_batch(cause: weir_protocol::BatchError) -> Error {
    Error::new(
        crate::ErrorKind::Unsupported,
        "batch_unreadable",
        format!("The record can't be read: {cause}."),
    )
}
