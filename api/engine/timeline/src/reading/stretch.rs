//! Reads one stretch of a timeline from its three sources: events, changes and alerts.

use std::collections::HashMap;

use weir_alerts::alerts_fired_since;
use weir_base::Result;
use weir_base::database::from_stored;
use weir_base::links::Links;
use weir_base::time::{millis, now_ms};
use weir_changes::{SentChange, changes_sent_within};
use weir_cluster::clusters::Cluster;
use weir_model::timeline::EventKind;
use weir_store::{EventSelection, Position};

use super::focus::Viewpoint;
use super::items::{Item, VisibleChange};
use super::runs::fold;
use crate::event::{Event, RETENTION};

const FIRST_READ: usize = 200;
const MAX_READ: usize = 4000;
/// A stretch ends after this many rows, however few of them are for its reader.
const MAX_ROWS: usize = 20_000;
/// A change is looked for this far before the events that it has caused.
const LONGEST_CHANGE_MS: i64 = 7 * 24 * 3_600_000;

/// Who reads it.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Caller,
    /// Whoever gets an alert. An event with names that they may not see is told without those.
    Alert,
}

pub(super) struct StretchQuery<'a> {
    pub before: Position,
    pub since: i64,
    pub kind: Option<EventKind>,
    /// Reading stops once there are more entries than this.
    pub entries: usize,
    pub audience: Audience,
    pub keeps: &'a (dyn Fn(&Item) -> bool + Sync),
}

pub(super) struct Stretch {
    /// Newest first.
    pub items: Vec<Item>,
    /// Where the next stretch starts, if there may be more.
    pub rest: Option<Position>,
    pub has_all_alerts: bool,
}

pub(super) async fn read(
    cluster: &Cluster,
    viewpoint: &Viewpoint<'_>,
    query: StretchQuery<'_>,
) -> Result<Stretch> {
    let since = query.since.max(now_ms() - millis(RETENTION));
    let (mut items, mut rest) = read_events(cluster, viewpoint, &query, since).await?;
    let from = rest.as_ref().map_or(since, |rest| rest.at);

    let (changes, has_all_changes) =
        changes_sent_within(cluster, from - LONGEST_CHANGE_MS..=query.before.at).await?;
    if let Some(oldest) = changes.last().filter(|oldest| !has_all_changes && oldest.sent_at() > from) {
        rest = Some(Position::before(oldest.sent_at() + 1));
    }
    add_changes(&mut items, &changes, viewpoint);

    let (alerts, has_all_alerts) = alerts_fired_since(cluster, viewpoint.scope, from).await?;
    items.extend(alerts.iter().filter(|alert| viewpoint.concerns_alert(alert)).flat_map(Item::of_alert));

    items.retain(|item| {
        item.at >= since
            && item.position() < (query.before.at, &query.before.id)
            && rest.as_ref().is_none_or(|rest| item.position() >= (rest.at, &rest.id))
            && query.kind.is_none_or(|kind| kind == item.kind)
            && (query.keeps)(item)
    });
    items.sort_unstable_by(|a, b| b.position().cmp(&a.position()));
    Ok(Stretch { items, rest, has_all_alerts })
}

async fn read_events(
    cluster: &Cluster,
    viewpoint: &Viewpoint<'_>,
    query: &StretchQuery<'_>,
    since: i64,
) -> Result<(Vec<Item>, Option<Position>)> {
    let kinds = query.kind.as_ref().map(std::slice::from_ref).or(viewpoint.kinds());
    let kinds = kinds.map(|kinds| kinds.iter().map(|kind| kind.as_str()).collect());
    let selection = EventSelection { subjects: viewpoint.subjects(), kinds, since };
    let links = Links(&cluster.name);
    let mut items = Vec::new();
    let mut before = query.before.clone();
    let mut scanned = 0;
    while scanned < MAX_ROWS && fold(&items, cluster.sample_interval).len() <= query.entries {
        let limit = scanned.clamp(FIRST_READ, MAX_READ);
        let (id, selection, start) = (cluster.id.clone(), selection.clone(), before.clone());
        let rows = cluster
            .instance
            .database
            .run(move |store| store.list_events(&id, &selection, &start, limit as i64))
            .await?;
        let is_last = rows.len() < limit;
        scanned += rows.len();
        for row in rows {
            before = Position { at: row.at, id: row.id.clone() };
            let event = Event { at: row.at, ..from_stored(&row.event)? };
            let item = match viewpoint.concerns(&event.subject).then(|| viewpoint.may_see(&event.subject)) {
                Some(true) => Some(Item::of_event(row.id, event, links)),
                Some(false) if query.audience == Audience::Alert => Item::without_names(row.id, event, links),
                _ => None,
            };
            items.extend(item.filter(query.keeps));
        }
        if is_last {
            return Ok((items, None));
        }
    }
    Ok((items, Some(before)))
}

/// A change has an item of its own unless the events that it caused at once say the same, with the values.
fn add_changes(items: &mut Vec<Item>, changes: &[SentChange], viewpoint: &Viewpoint) {
    let visible = changes.iter().filter(|change| change.is_visible(viewpoint.scope));
    let mut visible = HashMap::<_, _>::from_iter(visible.map(|change| (change.id(), (change, false))));
    for item in items.iter_mut() {
        if let Some((change, is_told)) = item.change_id.as_deref().and_then(|id| visible.get_mut(id)) {
            item.change = Some(VisibleChange::of(change, viewpoint.scope));
            *is_told |= item.at == change.sent_at();
        }
    }
    let untold =
        visible.into_values().filter(|(change, is_told)| !is_told && viewpoint.concerns_change(change));
    items.extend(untold.map(|(change, _)| Item::of_change(change, viewpoint.scope)));
}
