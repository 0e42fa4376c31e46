//! Browsing a topic, and reading one record whole. Neither joins a group or commits anything.

mod bounds;
mod cursor;
mod merge;
mod payload;
mod single;
mod start;
mod walk;

use std::time::Duration;

pub(crate) use payload::writable_time;
pub use single::RecordAddress;
use tokio::sync::OwnedSemaphorePermit;
use weir_model::Page;
use weir_model::capabilities::CapabilityName;
use weir_model::records::{BrowseQuery, Record};

use self::cursor::Browse;
use self::start::Start;
use crate::clusters::Cluster;
use crate::paging::Filling;
use crate::{Engine, Error, ErrorKind, Result, Scope, topics};

/// Each read holds a bounded number of bytes, so this bounds them all.
pub(crate) const READS_AT_ONCE: usize = 16;
const QUEUE_PATIENCE: Duration = Duration::from_millis(400);

impl Engine {
    pub async fn browse(
        &self,
        scope: &Scope,
        cluster: &str,
        topic: &str,
        query: BrowseQuery,
    ) -> Result<Page<Record>> {
        if query.selector.is_some() {
            return Err(self.refusal(scope, cluster, CapabilityName::BrokerSelector));
        }
        let cluster = self.cluster(scope, cluster)?;
        let (start, filling) = (Start::of(&query)?, Filling::new(query.limit)?);
        let resumed = match &query.cursor {
            Some(cursor) => Some(self.open_cursor(cursor).await?.agreeing_with(&query)?),
            None => None,
        };
        let (turn, scope, topic) = (self.turn_to_read().await?, scope.clone(), topic.to_owned());
        let read = async move {
            let _turn = turn;
            read_page(&cluster, &scope, &topic, start, resumed, filling).await
        };
        let (filling, rest) = self.tasks.read(read).await?;
        Ok(filling.finish(match rest {
            Some(rest) => Some(self.seal_cursor(&rest).await?),
            None => None,
        }))
    }

    async fn turn_to_read(&self) -> Result<OwnedSemaphorePermit> {
        let turn = tokio::time::timeout(QUEUE_PATIENCE, self.record_reads.clone().acquire_owned()).await;
        turn.ok().and_then(Result::ok).ok_or_else(|| {
            Error::new(
                ErrorKind::Busy,
                "busy",
                format!(
                    "Weir is already reading records for {READS_AT_ONCE} requests. Try again in a moment."
                ),
            )
        })
    }
}

async fn read_page(
    cluster: &Cluster,
    scope: &Scope,
    topic: &str,
    start: Start,
    resumed: Option<Browse>,
    mut filling: Filling<Record>,
) -> Result<(Filling<Record>, Option<Browse>)> {
    let (client, budget) = (&cluster.client, cluster.live_budget());
    let topic =
        topics::read_metadata(client, scope, topic, &budget).await?.map_err(|cause| unreadable(&cause))?;
    let browse = match resumed {
        Some(browse) => browse.checked_against(cluster, &topic, &mut filling.notices)?,
        None => start.locate(cluster, &topic, &budget.half(), &mut filling.notices).await?,
    };
    filling.notices.extend(browse.held_notice());
    let rest = merge::fill(cluster, &topic, browse, &mut filling, &budget).await?;
    Ok((filling, rest))
}

/// Records are stamped in whole milliseconds, so a finer time rounds up.
pub(crate) fn first_stamp_from(time: weir_model::Time) -> i64 {
    time.timestamp_millis() + i64::from(!time.timestamp_subsec_nanos().is_multiple_of(1_000_000))
}

fn unreadable(cause: &weir_protocol::Error) -> Error {
    Error::from_kafka("The topic's records", cause)
}
