//! Samples a source's latest rows, for its profile.

use tokio::task::block_in_place;
use weir_base::wording::{counted, grouped};
use weir_base::{Result, Scope};
use weir_model::profile::RecordProfile;
use weir_questions::profiling::{SAMPLE_RECORDS, Sampler};
use weir_store::sources::{Paging, Selection};

use super::or_empty;
use super::rows::{OpenSource, RowRequest, record_of, reserve_memory_for_rows};
use super::service::SourceService;

impl SourceService {
    pub async fn find_profile(&self, scope: &Scope, request: RowRequest) -> Result<RecordProfile> {
        let limits = self.counts.clone();
        let profiling = async move |source: OpenSource| {
            let _permit = limits.profiles.acquire().await?;
            let _share = reserve_memory_for_rows(&source.checkpoint().await?, SAMPLE_RECORDS).await?;
            let selection = Selection { generation: source.generation, ..Selection::everything() };
            let mut sampler = Sampler::default();
            let mut after = None;
            loop {
                let paging = Paging {
                    by_offset: false,
                    descending: true,
                    after,
                    limit: SAMPLE_RECORDS - sampler.records,
                };
                let found = or_empty(source.source_table.table.page(selection.clone(), paging).await)?;
                block_in_place(|| {
                    for row in &found.rows {
                        if !sampler.is_full() {
                            sampler.add(&source.decoder, row.partition, &record_of(row).view());
                        }
                    }
                });
                after = found.resume_after;
                if after.is_none() || sampler.is_full() {
                    break;
                }
            }
            let sample = format!(
                "This is a sample of the latest {}.",
                counted(grouped(sampler.records as i64), "row")
            );
            Ok(sampler
                .into_profile(&source.cluster, &source.scope, &source.source.topic, sample, Vec::new())
                .await)
        };
        self.with_source(scope, request, profiling).await
    }
}
