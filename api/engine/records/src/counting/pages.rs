//! Pages through a finished count.
//!
//! The result is kept in memory for a while, and never stored, since it holds records' values. Its cursor also says
//! which records were counted, so an instance that does not have the result counts the same ones again.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use weir_base::Result;
use weir_base::paging::PageBuilder;
use weir_model::counts::CountPage;
use weir_questions::counting::Ranking;

use super::run::InputReport;

const LIFETIME: Duration = Duration::from_mins(10);
const MAX_KEPT_BYTES: usize = 64 << 20;
const MAX_KEPT_RESULTS: usize = 64;
/// The rest of a page's megabyte is for the chart, the covered offsets and the notices.
const MAX_GROUP_BYTES: usize = 700 << 10;

/// `P` says which records were counted.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CountCursor<P> {
    pub part: P,
    pub bucket_ms: Option<i64>,
    pub(super) result: Uuid,
    /// A digest of the question, the criteria and the caller's masks.
    pub(super) asked: [u8; 16],
    /// A digest of the groups in their order.
    pub(super) outcome: u64,
    pub(super) position: usize,
    pub(super) was_complete: bool,
}

pub(super) struct CountResult {
    pub ranking: Ranking,
    pub report: InputReport,
}

/// The results that have more pages, oldest first.
#[derive(Clone, Default)]
pub(crate) struct KeptCounts(Arc<Mutex<VecDeque<KeptResult>>>);

struct KeptResult {
    id: Uuid,
    asked: [u8; 16],
    bytes: usize,
    result: Arc<CountResult>,
}

impl KeptCounts {
    pub(super) fn find<P>(&self, cursor: &CountCursor<P>) -> Option<Arc<CountResult>> {
        let kept = self.0.lock();
        kept.iter()
            .find(|kept| (kept.id, kept.asked) == (cursor.result, cursor.asked))
            .map(|kept| kept.result.clone())
    }

    /// It must run on the engine's runtime.
    pub(super) fn keep<P>(&self, cursor: &CountCursor<P>, result: Arc<CountResult>) {
        let id = cursor.result;
        let mut kept = self.0.lock();
        kept.push_back(KeptResult { id, asked: cursor.asked, bytes: result.ranking.bytes(), result });
        while kept.len() > MAX_KEPT_RESULTS
            || (kept.len() > 1 && kept.iter().map(|kept| kept.bytes).sum::<usize>() > MAX_KEPT_BYTES)
        {
            kept.pop_front();
        }
        let all = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep(LIFETIME).await;
            all.0.lock().retain(|kept| kept.id != id);
        });
    }
}

impl CountResult {
    pub fn outcome(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.ranking.groups.iter().for_each(|group| (&group.key, group.count).hash(&mut hasher));
        hasher.finish()
    }

    /// The page has no cursor yet.
    pub fn page(&self, position: usize, limit: Option<i64>) -> Result<CountPage> {
        let Self { ranking, report } = self;
        let mut page = PageBuilder::new(limit)?.within(MAX_GROUP_BYTES);
        for group in ranking.groups.iter().skip(position).take(page.room()) {
            if !page.offer(ranking.present(group)) {
                break;
            }
        }
        let page = page.finish(None);
        Ok(CountPage {
            items: page.items,
            next_cursor: None,
            total: Some(ranking.total as i64),
            notices: [&page.notices[..], &report.notices, &ranking.notices].concat(),
            by: ranking.by.clone(),
            measures: ranking.measures().map(str::to_owned).collect(),
            bucket_ms: ranking.bucket_ms(),
            matches: ranking.matches,
            complete: report.is_complete(),
            other: ranking.other.clone(),
            chart: ranking.chart.clone(),
            covered: report.covered.clone(),
            scan: report.scan.clone(),
        })
    }
}
