//! `weir timeline`, `weir alerts` and `weir audit`.

use clap::Args;
use serde::Serialize;
use serde::de::DeserializeOwned;
use weir_client::{Call, alerts, audit, events};
use weir_model::alerts::{Alert, AlertFilter};
use weir_model::audit::{AuditEntry, AuditFilter};
use weir_model::timeline::{EventFilter, TimelineEvent};
use weir_model::{ListQuery, Notice, Page, Time};

use crate::api::{Api, MAX_PAGE_SIZE};
use crate::arguments::{ListFlags, parse_time};
use crate::exit::Result;
use crate::output::{self, Column, Format, known, moment};

/// For a list that runs from the newest to the oldest.
#[derive(Args)]
struct Recent {
    /// List from this time: a time with its zone, or how long ago, such as 2h
    #[arg(long, value_parser = parse_time)]
    since: Option<Time>,
    /// List up to this time, written like --since
    #[arg(long, value_parser = parse_time)]
    until: Option<Time>,
    /// List only results that contain this text
    #[arg(long)]
    search: Option<String>,
    /// How many results to list, newest first
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(i64).range(1..))]
    limit: i64,
}

#[derive(Args)]
pub struct Timeline {
    /// List only events about this group
    #[arg(long, conflicts_with_all = ["topic", "broker"])]
    group: Option<String>,
    /// List only events about this topic
    #[arg(long, conflicts_with = "broker")]
    topic: Option<String>,
    /// List only events about this broker
    #[arg(long)]
    broker: Option<i32>,
    /// List only events of this kind, such as settings_changed or members_changed
    #[arg(long)]
    kind: Option<String>,
    #[command(flatten)]
    recent: Recent,
}

#[derive(Args)]
pub struct Alerts {
    /// List only alerts in this state, such as firing, or past for those that have ended [default: all that
    /// have not ended]
    #[arg(long)]
    state: Option<String>,
    /// List only alerts about this group
    #[arg(long)]
    group: Option<String>,
    #[command(flatten)]
    listing: ListFlags,
}

#[derive(Args)]
pub struct Audit {
    /// List only this user's actions
    #[arg(long)]
    actor: Option<String>,
    /// List only this action, such as offset_reset or record_export
    #[arg(long)]
    action: Option<String>,
    /// List only actions with this outcome, such as applied or forbidden
    #[arg(long)]
    outcome: Option<String>,
    /// List only actions on this group
    #[arg(long)]
    group: Option<String>,
    /// List only actions on this topic
    #[arg(long)]
    topic: Option<String>,
    #[command(flatten)]
    recent: Recent,
}

const EVENT_COLUMNS: [Column<TimelineEvent>; 4] = [
    ("When", |it| it.since.map_or(moment(it.at), |since| format!("{} to {}", moment(since), moment(it.at)))),
    ("Kind", |it| it.kind.as_str().into()),
    ("By", |it| known(it.actor.as_ref())),
    ("What", |it| it.message.clone()),
];

impl Recent {
    fn show<T: Serialize + DeserializeOwned>(
        self,
        api: &Api,
        call: Call<Page<T>>,
        columns: &[Column<T>],
    ) -> Result {
        let mut all =
            Page { items: Vec::new(), next_cursor: None, total: None, sampled_at: None, notices: Vec::new() };
        loop {
            let room = self.limit - all.items.len() as i64;
            let query = ListQuery {
                limit: Some(room.min(MAX_PAGE_SIZE)),
                cursor: all.next_cursor.take(),
                search: self.search.clone(),
                sort: None,
            };
            let mut page = api.send(call.clone().page(&query))?;
            page.notices.retain(|notice| !all.notices.contains(notice));
            all.items.extend(page.items);
            all.notices.extend(page.notices);
            all.next_cursor = page.next_cursor;
            if all.next_cursor.is_none() || all.items.len() as i64 >= self.limit {
                break;
            }
        }
        let more = "There may be older results. To see them, raise --limit or pass --until.";
        all.notices.extend(all.next_cursor.is_some().then(|| Notice::new("limit_reached", more)));
        api.format.show(&all, || api.format.table(&all.items, columns));
        output::notices(&all.notices);
        Ok(())
    }
}

pub fn event_table(format: Format, events: &[TimelineEvent]) -> String {
    format.table(events, &EVENT_COLUMNS)
}

pub fn timeline(Timeline { group, topic, broker, kind, recent }: Timeline, api: &Api) -> Result {
    let cluster = api.cluster()?;
    let filter = EventFilter { kind: None, since: recent.since, until: recent.until };
    let call = match (group, topic, broker) {
        (Some(group), ..) => events::list_group_events(cluster, &group, &filter),
        (_, Some(topic), _) => events::list_topic_events(cluster, &topic, &filter),
        (.., Some(id)) => events::list_broker_events(cluster, id, &filter),
        _ => events::list_cluster_events(cluster, &filter),
    };
    // The server checks the kind, since it may know more of them than this version does.
    recent.show(api, call.param("kind", &kind.unwrap_or_default()), &EVENT_COLUMNS)
}

pub fn alerts(Alerts { state, group, listing }: Alerts, api: &Api) -> Result {
    api.show_list::<Alert>(
        alerts::list_alerts(api.cluster()?, &AlertFilter { state, group }).page(&listing.query()),
        &[
            ("Started", |it| moment(it.started_at)),
            ("State", |it| {
                format!(
                    "{}{}",
                    it.state.as_str(),
                    if it.silenced_until.is_some() { ", silenced" } else { "" }
                )
            }),
            ("Severity", |it| known(it.severity.map(|severity| severity.as_str()))),
            ("Rule", |it| it.rule.clone()),
            ("Alert", |it| format!("{}. {}", it.title, it.detail)),
        ],
    )
}

pub fn audit(Audit { actor, action, outcome, group, topic, recent }: Audit, api: &Api) -> Result {
    let (since, until) = (recent.since, recent.until);
    let filter = AuditFilter { actor, action, group, topic, since, until, ..AuditFilter::default() };
    recent.show::<AuditEntry>(
        api,
        audit::list_audit_entries(api.cluster()?, &filter).param("outcome", &outcome.unwrap_or_default()),
        &[
            ("When", |it| moment(it.at)),
            ("Who", |it| it.actor.clone()),
            ("Outcome", |it| it.outcome.as_str().into()),
            ("What", |it| it.summary.clone()),
            ("Reason", |it| known(it.reason.as_ref())),
        ],
    )
}
