//! Reads a timeline: as a page, as the marks of a chart, and as what came before a group's trouble.

mod focus;
mod items;
mod runs;
mod stretch;

use std::sync::Arc;
use std::time::Duration;

use weir_base::paging::{NewestFirst, Search};
use weir_base::time::{millis, time_at};
use weir_base::{Result, Scope};
use weir_changes::changes_sent_within;
use weir_cluster::clusters::Cluster;
use weir_model::changes::ChangeState;
use weir_model::history::{Mark, MarkType};
use weir_model::timeline::{EventFilter, EventKind, TimelineEvent};
use weir_model::{ListQuery, Notice, Page};
use weir_store::Position;

pub use self::focus::Focus;
use self::focus::Viewpoint;
use self::items::Item;
use self::runs::{fold, present};
pub use self::stretch::Audience;
use self::stretch::{Stretch, StretchQuery};

const MAX_MARKS: usize = 300;
const BEFORE_TROUBLE: Duration = Duration::from_mins(30);
/// What happened before the trouble may have been noticed this much after it.
const NOTICED_AFTER_TROUBLE: Duration = Duration::from_mins(5);
const EVENTS_BEFORE_TROUBLE: usize = 5;
const EVENTS_IN_AN_ALERT: usize = 3;

fn entry_of(items: &[Item], indexes: &[usize]) -> TimelineEvent {
    present(&Vec::from_iter(indexes.iter().map(|index| &items[*index])))
}

pub(crate) async fn page(
    cluster: &Arc<Cluster>,
    scope: &Scope,
    focus: Focus<'_>,
    filter: &EventFilter,
    query: &ListQuery,
) -> Result<Page<TimelineEvent>> {
    let mut paging = NewestFirst::new(query, "-at", filter.until)?;
    let viewpoint = Viewpoint::new(cluster, scope, focus).await?;
    let search = Search::of(query);
    let stretch_query = StretchQuery {
        before: paging.before.clone(),
        since: filter.since.map_or(0, |since| since.timestamp_millis()),
        kind: filter.kind,
        entries: paging.builder.room(),
        audience: Audience::Caller,
        keeps: &|item| search.finds(&item.message),
    };
    let Stretch { items, mut rest, has_all_alerts } =
        stretch::read(cluster, &viewpoint, stretch_query).await?;
    let entries = fold(&items, cluster.sample_interval);

    // The page ends where the first entry begins that does not fit. A run that goes on beyond that is cut there.
    let mut end = entries.get(paging.builder.room()).map_or(items.len(), |entry| entry[0]);
    let mut trial = NewestFirst::new(query, "-at", None)?.builder;
    if let Some(entry) =
        entries.iter().take_while(|entry| entry[0] < end).find(|entry| !trial.offer(entry_of(&items, entry)))
    {
        end = entry[0];
    }
    for entry in entries.iter().take_while(|entry| entry[0] < end) {
        paging.builder.offer(entry_of(&items, &entry[..entry.partition_point(|index| *index < end)]));
    }
    if end < items.len() {
        rest = Some(Position { at: items[end - 1].at, id: items[end - 1].id.clone() });
    }

    let notices = &mut paging.builder.notices;
    notices.extend((!has_all_alerts).then(|| {
        Notice::new("alerts_cut", "The oldest alerts are not listed, because the cluster has had too many.")
    }));
    if cluster.latest_sample().is_none_or(|sample| sample.outage.is_some()) {
        notices.push(Notice::new(
            "not_watching",
            "Weir can't read the cluster now, so the latest events are missing.",
        ));
    }
    match rest {
        Some(rest) => NewestFirst { before: rest, ..paging }.finish_with_more(),
        None => Ok(paging.builder.finish(None)),
    }
}

/// Returns a chart's marks, and whether the oldest are among them.
pub async fn marks_since(
    cluster: &Arc<Cluster>,
    scope: &Scope,
    focus: Focus<'_>,
    since: i64,
) -> Result<(Vec<Mark>, bool)> {
    let viewpoint = Viewpoint::new(cluster, scope, focus).await?;
    let (changes, has_all_changes) = changes_sent_within(cluster, since..=i64::MAX).await?;
    let changes = changes.iter().filter(|change| {
        change.state() != ChangeState::Applying
            && change.is_visible(scope)
            && viewpoint.concerns_change(change)
    });
    let mut marks = Vec::from_iter(changes.map(|change| Mark {
        kind: MarkType::Change,
        at: time_at(change.sent_at()),
        summary: change.summary().to_owned(),
        change_id: Some(change.id().to_owned()),
    }));
    let query = StretchQuery {
        before: Position::before(i64::MAX),
        since,
        kind: None,
        entries: MAX_MARKS,
        audience: Audience::Caller,
        keeps: &|item| item.change_id.is_none() || marks.iter().all(|mark| mark.change_id != item.change_id),
    };
    let Stretch { items, rest, has_all_alerts } = stretch::read(cluster, &viewpoint, query).await?;
    let entries = fold(&items, cluster.sample_interval);
    marks.extend(entries.iter().take(MAX_MARKS).map(|entry| {
        // A run is marked where it began.
        let at = time_at(items[entry[entry.len() - 1]].at);
        let TimelineEvent { message, change_id, .. } = entry_of(&items, entry);
        Mark { kind: MarkType::Event, at, summary: message, change_id }
    }));
    Ok((marks, has_all_changes && has_all_alerts && rest.is_none() && entries.len() <= MAX_MARKS))
}

/// The entries of a group's timeline from just before `began_at`, newest first. If there are many, those that somebody
/// caused on purpose are preferred.
pub async fn events_before_trouble(
    cluster: &Arc<Cluster>,
    scope: &Scope,
    group: &str,
    began_at: i64,
    audience: Audience,
) -> Result<Vec<TimelineEvent>> {
    let viewpoint = Viewpoint::new(cluster, scope, Focus::Group(group)).await?;
    // The start of the trouble is itself known only to within a sample or two.
    let latest = began_at + millis(cluster.sample_interval * 2);
    let query = StretchQuery {
        before: Position::before(latest + millis(NOTICED_AFTER_TROUBLE)),
        since: began_at - millis(BEFORE_TROUBLE),
        kind: None,
        entries: MAX_MARKS,
        audience,
        keeps: &|item| {
            // A group's alerts are its trouble, and no evidence for it.
            let is_evidence = !matches!(item.kind, EventKind::AlertFired | EventKind::AlertEnded);
            is_evidence && item.since.unwrap_or(item.at) <= latest
        },
    };
    let Stretch { items, .. } = stretch::read(cluster, &viewpoint, query).await?;
    let mut entries = fold(&items, cluster.sample_interval);
    entries.sort_by_key(|entry| !items[entry[0]].is_deliberate);
    entries.truncate(if audience == Audience::Alert { EVENTS_IN_AN_ALERT } else { EVENTS_BEFORE_TROUBLE });
    entries.sort_unstable();
    Ok(entries.iter().map(|entry| entry_of(&items, entry)).collect())
}
