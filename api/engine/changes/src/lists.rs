//! Lists changes and pending approvals.

use weir_base::database::from_stored;
use weir_base::paging::{NewestFirst, Search};
use weir_base::wording::quoted;
use weir_base::{Caller, Error, Result};
use weir_cluster::clusters::Cluster;
use weir_model::changes::{Change, ChangeFilter, ChangeState, PAST, PENDING, WAITING};
use weir_model::{ListQuery, Page};
use weir_store::{ChangeRow, Position};

use crate::operation::Resource;
use crate::present::present_header;
use crate::service::Changes;
use crate::stored::ChangeHeader;

impl Changes {
    pub async fn list_changes(
        &self,
        caller: &Caller,
        cluster: &str,
        filter: &ChangeFilter,
        query: &ListQuery,
    ) -> Result<Page<Change>> {
        let cluster = self.clusters.find(&caller.scope, cluster)?;
        let id = cluster.id.clone();
        let search = Search::of(query);
        let states = states_named(filter.state.as_deref())?;
        let resources = resources_named(filter)?;
        let can_match =
            |state: &&ChangeState| filter.confirmed != Some(true) || **state != ChangeState::Previewed;
        let words: Vec<_> = states.iter().filter(can_match).map(|state| state.as_str()).collect();
        let read = move |store: &weir_store::Store, before: &Position, limit| {
            store.list_changes(&id, &words, before, limit)
        };

        let present = |row: &ChangeRow| {
            let Some(change) = listed(&cluster, row, caller)? else { return Ok(None) };
            let is_wanted = states.iter().any(|state| change.state == *state)
                && filter.confirmed.is_none_or(|confirmed| confirmed == change.applied_by.is_some())
                && filter.kind.is_none_or(|kind| change.kind == kind)
                && (filter.group.is_none() || filter.group == change.group)
                && filter.topic.as_ref().is_none_or(|topic| change.topics.contains(topic))
                && resources.iter().all(|digest| *digest == row.resource)
                && search.finds(&change.summary);
            Ok(is_wanted.then_some(change))
        };
        NewestFirst::new(query, "-created_at", None)?
            .page(&self.instance.database, read, position, present)
            .await
    }

    /// The held changes of every cluster.
    pub async fn list_approvals(&self, caller: &Caller, query: &ListQuery) -> Result<Page<Change>> {
        let clusters = self.clusters.all();
        let search = Search::of(query);
        let present = |row: &ChangeRow| {
            let Some(cluster) = clusters.iter().find(|cluster| cluster.id == row.cluster_id) else {
                return Ok(None);
            };
            Ok(listed(cluster, row, caller)?
                .filter(|change| change.state == ChangeState::Held && search.finds(&change.summary)))
        };
        NewestFirst::new(query, "-created_at", None)?
            .page(&self.instance.database, weir_store::Store::held_changes, position, present)
            .await
    }
}

fn position(row: &ChangeRow) -> Position {
    Position { at: row.created_at, id: row.id.clone() }
}

/// Returns None if the change is hidden from the caller.
fn listed(cluster: &Cluster, row: &ChangeRow, caller: &Caller) -> Result<Option<Change>> {
    let header: ChangeHeader = from_stored(&row.head)?;
    header
        .is_visible(row, &caller.scope.on(&cluster.name))
        .then(|| present_header(cluster, row, header, caller))
        .transpose()
}

/// The digests of the connector and the subject that a filter names.
fn resources_named(filter: &ChangeFilter) -> Result<Vec<Vec<u8>>> {
    let connector = filter.connector.as_deref().map(|given| match given.split_once('/') {
        Some((connect, name)) => Ok(Resource::Connector(connect, name)),
        None => Err(Error::invalid(format!(
            "connector: {} is not a Connect cluster, a slash and a connector's name.",
            quoted(given)
        ))),
    });
    let resources = [connector.transpose()?, filter.subject.as_deref().map(Resource::Subject)];
    Ok(resources.iter().flatten().map(Resource::digest).collect())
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
