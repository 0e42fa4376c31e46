use weir_model::changes::{Change, ChangeFilter, ChangeState, PAST, PENDING, WAITING};
use weir_model::history::{Mark, MarkType};
use weir_model::{ListQuery, Page};
use weir_store::{ChangeRow, Position};

use super::present::present_head;
use super::stored::Head;
use crate::Scope;
use crate::clusters::Cluster;
use crate::database::from_stored;
use crate::paging::{NewestFirst, Search};
use crate::wording::quoted;
use crate::{Caller, Engine, Error, Result};

const MOST_MARKS: usize = 1000;

impl Engine {
    pub async fn list_changes(
        &self,
        caller: &Caller,
        cluster: &str,
        filter: &ChangeFilter,
        query: &ListQuery,
    ) -> Result<Page<Change>> {
        let cluster = self.cluster(&caller.scope, cluster)?;
        let (id, search) = (cluster.id.clone(), Search::of(query));
        let states = states_named(filter.state.as_deref())?;
        let words: Vec<_> = states.iter().map(|state| state.as_str()).collect();
        let read = move |store: &weir_store::Store, before: &Position, limit| {
            store.list_changes(&id, &words, before, limit)
        };

        let present = |row: &ChangeRow| {
            let Some(change) = listed(&cluster, row, caller)? else { return Ok(None) };
            let is_wanted = states.contains(&change.state)
                && filter.kind.is_none_or(|kind| kind == change.kind)
                && (filter.group.is_none() || filter.group == change.group)
                && filter.topic.as_ref().is_none_or(|topic| change.topics.contains(topic))
                && search.finds(&change.summary);
            Ok(is_wanted.then_some(change))
        };
        NewestFirst::new(query, "-created_at", None)?.page(&self.database, read, position, present).await
    }

    /// The held changes of every cluster.
    pub async fn list_approvals(&self, caller: &Caller, query: &ListQuery) -> Result<Page<Change>> {
        let (clusters, search) = (self.estate.clusters(), Search::of(query));
        let present = |row: &ChangeRow| {
            let Some(cluster) = clusters.iter().find(|cluster| cluster.id == row.cluster_id) else {
                return Ok(None);
            };
            Ok(listed(cluster, row, caller)?
                .filter(|change| change.state == ChangeState::Held && search.finds(&change.summary)))
        };
        NewestFirst::new(query, "-created_at", None)?
            .page(&self.database, weir_store::Store::held_changes, position, present)
            .await
    }
}

/// The changes that have acted since then and that the caller may see, and whether that is all of them.
pub(crate) async fn marks_since(
    cluster: &Cluster,
    scope: &Scope,
    since: i64,
    concerns: impl Fn(Option<&str>, &[String]) -> bool,
) -> Result<(Vec<Mark>, bool)> {
    let (id, acted) = (
        cluster.id.clone(),
        Vec::from_iter(ChangeState::ALL.iter().filter(|state| state.has_acted()).map(|state| state.as_str())),
    );
    let rows = cluster
        .database
        .run(move |store| store.changes_sent_since(&id, &acted, since, MOST_MARKS as i64))
        .await?;
    let mut marks = Vec::new();
    for row in &rows {
        let head: Head = from_stored(&row.head)?;
        if head.is_visible(row, scope) && concerns(head.group.as_deref(), &head.topics) {
            let at = crate::time_at(row.sent_at.unwrap_or(row.created_at));
            marks.push(Mark {
                kind: MarkType::Change,
                at,
                summary: head.summary,
                change_id: Some(row.id.clone()),
            });
        }
    }
    Ok((marks, rows.len() < MOST_MARKS))
}

fn position(row: &ChangeRow) -> Position {
    Position { at: row.created_at, id: row.id.clone() }
}

/// None if it is hidden from the caller.
fn listed(cluster: &Cluster, row: &ChangeRow, caller: &Caller) -> Result<Option<Change>> {
    let head: Head = from_stored(&row.head)?;
    head.is_visible(row, &caller.scope.on(&cluster.name))
        .then(|| present_head(cluster, row, head, caller))
        .transpose()
}

fn states_named(word: Option<&str>) -> Result<Vec<ChangeState>> {
    let is_named = |state: &ChangeState| match word {
        None => true,
        Some(PAST) => state.has_ended(),
        Some(PENDING) => !state.has_ended() && *state != ChangeState::Scheduled,
        Some(WAITING) => matches!(state, ChangeState::Held | ChangeState::Scheduled),
        Some(word) => state.as_str() == word,
    };
    let states: Vec<_> = ChangeState::ALL.iter().copied().filter(is_named).collect();
    if states.is_empty() {
        let known: Vec<_> = ChangeState::ALL.iter().map(|state| state.as_str()).collect();
        let given = quoted(word.unwrap_or_default());
        return Err(Error::invalid(format!(
            "state: {given} is not one of {PENDING}, {WAITING}, {PAST}, {}.",
            known.join(", ")
        )));
    }
    Ok(states)
}
