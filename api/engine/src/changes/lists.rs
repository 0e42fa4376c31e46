use weir_model::changes::{Change, ChangeFilter, ChangeState, PAST, PENDING};
use weir_model::{ListQuery, Page};
use weir_store::{ChangeRow, Position};

use super::stored::{Head, present_head};
use crate::database::from_stored;
use crate::paging::{NewestFirst, Search};
use crate::wording::quoted;
use crate::{Engine, Error, Result, Scope};

impl Engine {
    pub async fn list_changes(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &ChangeFilter,
        query: &ListQuery,
    ) -> Result<Page<Change>> {
        let (id, search) = (self.cluster(scope, cluster)?.id.clone(), Search::of(query));
        let states = states_named(filter.state.as_deref())?;
        let words: Vec<_> = states.iter().map(|state| state.as_str()).collect();
        let read = move |store: &weir_store::Store, before: &Position, limit| {
            store.list_changes(&id, &words, before, limit)
        };
        let position = |row: &ChangeRow| Position { at: row.created_at, id: row.id.clone() };
        let present = |row: &ChangeRow| {
            let head: Head = from_stored(&row.head)?;
            let change = present_head(row, head)?;
            let is_wanted = scope.sees_all(change.group.as_deref(), &change.topics)
                && states.contains(&change.state)
                && filter.kind.is_none_or(|kind| kind == change.kind)
                && (filter.group.is_none() || filter.group == change.group)
                && filter.topic.as_ref().is_none_or(|topic| change.topics.contains(topic))
                && search.finds(&change.summary);
            Ok(is_wanted.then_some(change))
        };
        NewestFirst::new(query, "-created_at", None)?.page(&self.database, read, position, present).await
    }
}

fn states_named(word: Option<&str>) -> Result<Vec<ChangeState>> {
    let is_named = |state: &ChangeState| match word {
        None => true,
        Some(PAST) => state.has_ended(),
        Some(PENDING) => !state.has_ended() && *state != ChangeState::Scheduled,
        Some(word) => state.as_str() == word,
    };
    let states: Vec<_> = ChangeState::ALL.iter().copied().filter(is_named).collect();
    if states.is_empty() {
        let known: Vec<_> = ChangeState::ALL.iter().map(|state| state.as_str()).collect();
        let given = quoted(word.unwrap_or_default());
        return Err(Error::invalid(format!(
            "state: {given} is not one of {PENDING}, {PAST}, {}.",
            known.join(", ")
        )));
    }
    Ok(states)
}
