//! A group's status as one caller sees it: over its visible topics alone.

use std::cmp::Reverse;

use weir_model::access::Permission;
use weir_model::groups::GroupState;
use weir_model::status::{GroupReport, GroupStatus, Progress};
use weir_model::{Figure, Notice};
use weir_protocol::GroupKind;

use super::{Assessment, Finding, Rates};
use crate::access::Reach;
use crate::groups::{self, GroupSnapshot};
use crate::history::MINUTE;
use crate::links::Links;
use crate::monitoring::Holder;
use crate::wording::{counted, sentence};
use crate::{Engine, Result, Scope};

const MEASURED: &str = "Over the last minutes, in offsets. Markers and aborted records count too.";
const IF_IT_STOPPED: &str = "If the group read nothing more. Whole segments expire, so it can be later.";

pub(crate) type OnTopic<'a> = (&'a str, &'a Assessment);

/// The topic that gives the group its status.
pub(crate) fn worst<'a>(topics: impl Iterator<Item = OnTopic<'a>>) -> Option<OnTopic<'a>> {
    topics.min_by_key(|(_, assessment)| concern(assessment))
}

fn concern(assessment: &Assessment) -> impl Ord + use<> {
    Reverse((assessment.gravity(), assessment.time_lag.value, assessment.lag))
}

/// The greatest, with the doubts of any.
pub(crate) fn time_lag<'a>(topics: impl Iterator<Item = OnTopic<'a>> + Clone) -> Figure {
    let figures = topics.map(|(topic, assessment)| (topic, &assessment.time_lag));
    let Some((_, oldest)) = figures.clone().max_by_key(|(_, figure)| figure.value) else {
        return Figure::unavailable("Weir has seen no offsets of it yet.");
    };
    let doubt = figures
        .filter(|_| oldest.reason.is_none())
        .find_map(|(topic, figure)| Some(format!("On {topic}: {}", figure.reason.as_ref()?)));
    oldest.clone().doubted(doubt.as_deref())
}

/// The soonest.
pub(crate) fn time_to_loss<'a>(topics: impl Iterator<Item = OnTopic<'a>> + Clone) -> Figure {
    let times = topics.map(|(_, assessment)| assessment.time_to_loss);
    let unknown = times.clone().find_map(Result::err).map(sentence);
    match times.flatten().flatten().min() {
        Some(0) => Figure::estimate(0, "Retention has deleted unread records, or may at any moment."),
        Some(soonest) => Figure::estimate(soonest, IF_IT_STOPPED)
            .doubted(unknown.map(|why| format!("It leaves a topic out. {why}")).as_deref()),
        None => {
            Figure::unavailable(unknown.unwrap_or_else(|| "No unread record is due to be deleted.".into()))
        }
    }
}

/// The longest.
fn time_to_catch_up<'a>(topics: impl Iterator<Item = OnTopic<'a>>) -> Figure {
    let each = topics.filter(|(_, assessment)| assessment.status() != GroupStatus::CaughtUp).map(
        |(topic, assessment)| {
            let (lag, Rates { produced, consumed }) = assessment
                .lag
                .zip(assessment.rates)
                .ok_or(format!("Its rates on {topic} are not known yet."))?;
            let gain = Some(consumed - produced)
                .filter(|gain| *gain > 0.0)
                .ok_or(format!("At the present rates it does not gain on {topic}."))?;
            Ok((lag as f64 / gain * MINUTE as f64) as i64)
        },
    );
    match each.collect::<Result<Vec<_>, String>>().map(|times| times.into_iter().max()) {
        Ok(None) => Figure::exact(0),
        Ok(Some(longest)) => Figure::estimate(longest, "If it goes on at the rates of the last minutes."),
        Err(why) => Figure::unavailable(why),
    }
}

impl Holder {
    pub fn id_seen_by(&self, scope: &Scope) -> Option<&str> {
        scope.has_on(Permission::TransactionRead, &Reach::of(None, &self.topics)).then_some(&self.id)
    }
}

struct Reader<'a> {
    links: Links<'a>,
    scope: &'a Scope,
    at: i64,
}

impl Reader<'_> {
    fn progress(&self, topics: &[OnTopic]) -> Progress {
        let each = || topics.iter().copied();
        let rate = |of: fn(Rates) -> f64| {
            let sum = each()
                .map(|(_, assessment)| assessment.rates.map(of))
                .sum::<Option<f64>>()
                .filter(|_| !topics.is_empty());
            sum.map_or(Figure::unavailable("It takes two samples with every partition in them."), |sum| {
                Figure::estimate(sum.round() as i64, MEASURED)
            })
        };
        let mut progress = Progress {
            status: GroupStatus::Unknown,
            evidence: "It has no committed offsets and no assigned partitions.".into(),
            topic: None,
            partition: None,
            offset: None,
            restarts: None,
            lost: each().filter_map(|(_, assessment)| assessment.lost).reduce(i64::saturating_add),
            transactional_id: None,
            link: None,
            time_lag_ms: time_lag(each()),
            time_to_catch_up_ms: if topics.is_empty() { time_lag(each()) } else { time_to_catch_up(each()) },
            time_to_loss_ms: time_to_loss(each()),
            produced_per_minute: rate(|rates| rates.produced),
            consumed_per_minute: rate(|rates| rates.consumed),
        };
        let Some((topic, assessment)) = worst(each()) else { return progress };
        progress.status = assessment.status();
        progress.evidence = assessment.evidence(&assessment.findings[0], topic, self.at);
        progress.topic = Some(topic.to_owned());
        match &assessment.findings[0].0 {
            Finding::Stalled { partition, committed, restarts, .. } => {
                (progress.offset, progress.restarts) = (Some(*committed), Some(i64::from(*restarts)));
                (progress.partition, progress.link) =
                    (Some(*partition), Some(self.links.records_from(topic, *partition, *committed)));
            }
            Finding::Held { partition, hold } => {
                let id = hold.holder.as_ref().and_then(|holder| holder.id_seen_by(self.scope));
                (progress.partition, progress.link) = (Some(*partition), Some(self.links.transaction(id)));
                progress.transactional_id = id.map(str::to_owned);
            }
            _ => {}
        }
        progress
    }
}

impl Engine {
    pub async fn find_group_status(&self, scope: &Scope, cluster: &str, name: &str) -> Result<GroupReport> {
        let cluster = self.cluster(scope, cluster)?;
        let (sample, outlook) = (cluster.sample().await?, cluster.outlook().await);
        let group = sample.visible_group(scope, name).ok_or_else(|| groups::not_sampled(name))?;
        let reader = Reader { links: Links(&cluster.name), scope, at: outlook.at };
        let mut topics = Vec::from_iter(outlook.of_group(name, scope));
        topics.sort_by_key(|(_, assessment)| concern(assessment));
        let mut overall = reader.progress(&topics);
        if !outlook.groups.contains_key(name) {
            overall.evidence = "Weir has only just found it.".into();
        }
        Ok(GroupReport {
            overall,
            topics: topics.chunks(1).map(|topic| reader.progress(topic)).collect(),
            hints: hints(group, &topics),
            sampled_at: outlook.sample.as_ref().unwrap_or(&sample).taken_at,
            notices: sample.notices(),
        })
    }
}

fn hints(group: &GroupSnapshot, topics: &[OnTopic]) -> Vec<Notice> {
    // A share group's members share partitions.
    if group.state != GroupState::Stable || group.listing.kind == GroupKind::Share {
        return Vec::new();
    }
    let members = group.members();
    let idle = members.iter().filter(|member| member.assignment.as_ref().is_some_and(Vec::is_empty)).count();
    let idle = (idle > 0).then(|| {
        Notice::new(
            "idle_members",
            format!(
                "{idle} of its {} {} no partition.",
                counted(members.len(), "member"),
                if idle == 1 { "holds" } else { "hold" }
            ),
        )
    });
    let capping = topics.iter().find_map(|(topic, assessment)| {
        let partitions = &group.on(topic)?.partitions;
        let owners =
            std::collections::BTreeSet::from_iter(partitions.iter().flat_map(|standing| &standing.owners));
        let matters = idle.is_some() || assessment.status() == GroupStatus::FallingBehind;
        (matters && owners.len() >= partitions.len()).then(|| {
            let message = format!(
                "{topic} has {}, each with a member of its own. More members would not read it faster.",
                counted(partitions.len(), "partition")
            );
            Notice::new("capped_by_partitions", message)
        })
    });
    idle.into_iter().chain(capping).collect()
}
