//! Subjects' latest versions and own levels, for comparing them with a file. A page is read live, and is whole or
//! fails, because a subject that was left out would be taken for one that is missing.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use weir_base::paging::{self, PageBuilder};
use weir_base::wording::grouped;
use weir_base::{Error, Result, Scope};
use weir_formats::schemas::{SchemaError, is_visible};
use weir_model::access::matches_any;
use weir_model::patterns::{self, Named};
use weir_model::schemas::{SubjectState, SubjectStateQuery};
use weir_model::{ListQuery, Page};

use super::Row;
use crate::client::{
    MAX_CONCURRENT_READS, MAX_SUBJECTS, RegistryClient, if_found, read_each, within_deadline,
};
use crate::service::SubjectService;

/// After this a page ends early, and its cursor leads on.
const PAGE_TIME: Duration = Duration::from_secs(5);

impl SubjectService {
    pub async fn list_subject_states(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
        filter: &SubjectStateQuery,
    ) -> Result<Page<SubjectState>> {
        let client = RegistryClient::of(&*self.clusters.find(scope, cluster)?)?;
        let written = filter.subjects.as_deref().unwrap_or("*");
        let written = Vec::from_iter(written.split(',').map(|pattern| pattern.trim().to_owned()));
        let patterns = patterns::read(Named::Freely, &written)
            .map_err(|cause| Error::invalid(format!("subjects: {cause}.")))?;
        let _permit = self.long_reads.acquire().await?;
        self.instance
            .tasks
            .read(within_deadline(read_page(client, scope.clone(), query.clone(), patterns)))
            .await
    }
}

async fn read_page(
    client: RegistryClient,
    scope: Scope,
    query: ListQuery,
    patterns: Vec<String>,
) -> Result<Page<SubjectState>> {
    let mut listed = client.subject_names(false).await?;
    if listed.is_cut {
        let cause =
            format!("has more than {} subjects, which is more than Weir reads", grouped(MAX_SUBJECTS as i64));
        return Err(SchemaError::Unavailable(cause).into());
    }
    listed.names.retain(|name| is_visible(&scope, name) && matches_any(&patterns, name));
    let candidates = page_of_names(&listed.names, &query)?.items;
    let mut builder = PageBuilder::new(query.limit)?;
    let (began, mut covered) = (Instant::now(), 0);
    'filling: for names in candidates.chunks(4 * MAX_CONCURRENT_READS) {
        let reads = Vec::from_iter(names.iter().map(|name| read_state(&client, name)));
        for state in read_each(reads).await? {
            if state.is_some_and(|state| !builder.offer(state)) {
                break 'filling;
            }
            covered += 1;
        }
        if began.elapsed() > PAGE_TIME {
            break;
        }
    }
    let read = page_of_names(&listed.names, &ListQuery { limit: Some(i64::max(covered, 1)), ..query })?;
    Ok(Page { total: read.total, ..builder.finish(read.next_cursor) })
}

fn page_of_names(names: &BTreeSet<String>, query: &ListQuery) -> Result<Page<String>> {
    paging::page(names.iter().map(|name| Row { name, upload: None }), query, |row| row.name.to_owned())
}

/// None if it has been deleted since it was listed.
async fn read_state(client: &RegistryClient, name: &str) -> Result<Option<SubjectState>, SchemaError> {
    let subject = client.subject(name).map_err(|_| {
        SchemaError::Unusable(format!(
            "the subject {name:?} can't be read, since its name can't be put in a URL"
        ))
    })?;
    let (latest, level) = tokio::join!(subject.latest(), subject.own_level());
    let Some(latest) = if_found(latest)? else { return Ok(None) };
    Ok(Some(SubjectState {
        name: name.to_owned(),
        kind: latest.kind,
        schema: latest.text,
        references: latest.references,
        compatibility: level?,
    }))
}
