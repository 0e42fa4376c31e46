//! Builds a group's status report for one caller, from only the topics that the caller may see.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use weir_base::links::Links;
use weir_base::time::millis;
use weir_base::wording::{counted, sentence};
use weir_base::{Result, Scope};
use weir_cluster::clusters::Clusters;
use weir_cluster::samples::{GroupSnapshot, group_not_sampled};
use weir_model::groups::GroupState;
use weir_model::status::{GroupReport, GroupStatus, Progress};
use weir_model::{Figure, Notice};
use weir_protocol::GroupKind;
use weir_timeline::Audience;

use crate::circumstances::{circumstances_of, trouble_began_at};
use crate::skew::skew_of;
use crate::snapshots::current_monitoring;
use crate::status::{Assessment, Finding, Rates};

const RATE_CAVEAT: &str = "This is measured in offsets over the last few minutes, so transaction markers \
     and aborted records count too.";
const TIME_TO_LOSS_CAVEAT: &str = "This assumes that the group reads nothing more. Kafka deletes \
     whole segments, so the records may last longer.";

pub(crate) type TopicAssessment<'a> = (&'a str, &'a Assessment);

/// The topic that gives the group its status.
pub(crate) fn worst<'a>(topics: impl Iterator<Item = TopicAssessment<'a>>) -> Option<TopicAssessment<'a>> {
    topics.min_by_key(|(_, assessment)| worst_first(assessment))
}

fn worst_first(assessment: &Assessment) -> impl Ord + use<> {
    Reverse((assessment.severity_rank(), assessment.time_lag.value, assessment.lag))
}

/// The greatest time lag of these topics. If it is exact, it takes on any other topic's caveat.
pub fn time_lag<'a>(topics: impl Iterator<Item = TopicAssessment<'a>> + Clone) -> Figure {
    let figures = topics.map(|(topic, assessment)| (topic, &assessment.time_lag));
    let Some((_, oldest)) = figures.clone().max_by_key(|(_, figure)| figure.value) else {
        return Figure::unavailable("Weir has not seen any offsets for this group yet.");
    };
    let caveat = figures
        .filter(|_| oldest.reason.is_none())
        .find_map(|(topic, figure)| Some(format!("On {topic}: {}", figure.reason.as_ref()?)));
    oldest.clone().doubted(caveat.as_deref())
}

/// The shortest time until any of these topics loses unread records.
pub(crate) fn time_to_loss<'a>(topics: impl Iterator<Item = TopicAssessment<'a>> + Clone) -> Figure {
    let times = topics.map(|(_, assessment)| assessment.time_to_loss);
    let unknown = times.clone().find_map(Result::err).map(sentence);
    match times.flatten().flatten().min() {
        Some(Duration::ZERO) => {
            Figure::estimate(0, "Retention has deleted unread records, or may delete them at any moment.")
        }
        Some(soonest) => Figure::estimate(millis(soonest), TIME_TO_LOSS_CAVEAT)
            .doubted(unknown.map(|why| format!("This leaves out at least one topic. {why}")).as_deref()),
        None => {
            Figure::unavailable(unknown.unwrap_or_else(|| "No unread record is due to be deleted.".into()))
        }
    }
}

/// The longest time that any of these topics needs to catch up.
fn time_to_catch_up<'a>(topics: impl Iterator<Item = TopicAssessment<'a>>) -> Figure {
    let each = topics.filter(|(_, assessment)| assessment.status() != GroupStatus::CaughtUp).map(
        |(topic, assessment)| {
            let (lag, Rates { produced, consumed }) = assessment
                .lag
                .zip(assessment.rates)
                .ok_or(format!("The produce and consume rates on {topic} are not known yet."))?;
            let gain = Some(consumed - produced)
                .filter(|gain| *gain > 0.0)
                .ok_or(format!("At the current rates, the group is not catching up on {topic}."))?;
            Ok((lag as f64 / gain * millis(Duration::from_mins(1)) as f64) as i64)
        },
    );
    match each.collect::<Result<Vec<_>, String>>().map(|times| times.into_iter().max()) {
        Ok(None) => Figure::exact(0),
        Ok(Some(longest)) => {
            Figure::estimate(longest, "This assumes that the rates of the last few minutes continue.")
        }
        Err(why) => Figure::unavailable(why),
    }
}

fn never_catches_up(assessment: &Assessment) -> bool {
    assessment.status() != GroupStatus::CaughtUp
        && assessment.lag.and(assessment.rates).is_some_and(|rates| rates.consumed <= rates.produced)
}

struct ReportContext<'a> {
    links: Links<'a>,
    scope: &'a Scope,
    at: i64,
}

impl ReportContext<'_> {
    fn progress(&self, topics: &[TopicAssessment]) -> Progress {
        let each = || topics.iter().copied();
        let rate = |of: fn(Rates) -> f64| {
            let sum = each()
                .map(|(_, assessment)| assessment.rates.map(of))
                .sum::<Option<f64>>()
                .filter(|_| !topics.is_empty());
            sum.map_or(
                Figure::unavailable(
                    "Weir needs two samples that include every partition to calculate this rate.",
                ),
                |sum| Figure::estimate(sum.round() as i64, RATE_CAVEAT),
            )
        };
        let mut progress = Progress {
            status: GroupStatus::Unknown.into(),
            evidence: "The group has no committed offsets and no assigned partitions.".into(),
            topic: None,
            partition: None,
            offset: None,
            restarts: None,
            lost: each().filter_map(|(_, assessment)| assessment.lost).reduce(i64::saturating_add),
            transactional_id: None,
            skewed_partition: None,
            link: None,
            time_lag_ms: time_lag(each()),
            time_to_catch_up_ms: if topics.is_empty() { time_lag(each()) } else { time_to_catch_up(each()) },
            never_catches_up: each().any(|(_, assessment)| never_catches_up(assessment)),
            time_to_loss_ms: time_to_loss(each()),
            nothing_expires: each().all(|(_, assessment)| matches!(assessment.time_to_loss, Ok(None))),
            produced_per_minute: rate(|rates| rates.produced),
            consumed_per_minute: rate(|rates| rates.consumed),
        };
        let Some((topic, assessment)) = worst(each()) else { return progress };
        progress.status = assessment.status().into();
        progress.evidence = assessment.evidence(&assessment.findings[0], topic, self.at);
        progress.topic = Some(topic.to_owned());
        match &assessment.findings[0].0 {
            Finding::Stalled { partition, committed, restarts, .. } => {
                progress.offset = Some(*committed);
                progress.restarts = Some(i64::from(*restarts));
                progress.partition = Some(*partition);
                progress.link = Some(self.links.records_from(topic, *partition, *committed));
            }
            Finding::Held { partition, transaction } => {
                let id = transaction.info.as_ref().and_then(|info| info.id_visible_to(self.scope));
                progress.partition = Some(*partition);
                progress.link = Some(self.links.transaction(id));
                progress.transactional_id = id.map(str::to_owned);
            }
            _ => {}
        }
        progress
    }
}

/// Explains a group's status.
pub struct DiagnosisService {
    clusters: Arc<Clusters>,
}

impl DiagnosisService {
    pub fn new(clusters: &Arc<Clusters>) -> Self {
        Self { clusters: clusters.clone() }
    }

    pub async fn find_group_status(&self, scope: &Scope, cluster: &str, name: &str) -> Result<GroupReport> {
        let cluster = self.clusters.find(scope, cluster)?;
        let sample = cluster.sample().await?;
        let monitoring = current_monitoring(&cluster).await;
        let group = sample.visible_group(scope, name).ok_or_else(|| group_not_sampled(name))?;
        let context = ReportContext { links: Links(&cluster.name), scope, at: monitoring.at };
        let mut topics = Vec::from_iter(monitoring.of_group(name, scope));
        topics.sort_by_key(|(_, assessment)| worst_first(assessment));
        let mut overall = context.progress(&topics);
        if !monitoring.groups.contains_key(name) {
            overall.evidence = "Weir has only just found this group, and has not assessed it yet.".into();
        }
        let troubled = topics.first().map(|(_, worst)| worst).filter(|worst| worst.has_problem());
        let circumstances = match troubled.map(|worst| trouble_began_at(worst).unwrap_or(monitoring.at)) {
            Some(began_at) => {
                Some(circumstances_of(&cluster, scope, &sample, group, began_at, Audience::Caller).await)
            }
            None => None,
        };
        let mut hints = hints(group, &topics);
        let on_each = topics.iter().map(|&(topic, assessment)| {
            // A share group's members share partitions.
            let lag = group.on(topic).filter(|_| group.listing.kind != GroupKind::Share);
            let skew = lag.and_then(|lag| skew_of(lag, monitoring.topic_stats.get(topic), assessment));
            hints.extend(skew.as_ref().map(|skew| skew.hint(topic)));
            Progress {
                skewed_partition: skew.map(|skew| skew.partition),
                ..context.progress(&[(topic, assessment)])
            }
        });
        Ok(GroupReport {
            overall,
            topics: on_each.collect(),
            hints,
            circumstances,
            sampled_at: monitoring.sample.as_ref().unwrap_or(&sample).taken_at,
            notices: sample.notices(),
        })
    }
}

fn hints(group: &GroupSnapshot, topics: &[TopicAssessment]) -> Vec<Notice> {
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
                "{idle} of the group's {} {} no partition assigned.",
                counted(members.len(), "member"),
                if idle == 1 { "has" } else { "have" }
            ),
        )
    });
    let capping = topics.iter().find_map(|(topic, assessment)| {
        let partitions = &group.on(topic)?.partitions;
        let owners = std::collections::BTreeSet::from_iter(
            partitions.iter().flat_map(|partition_lag| &partition_lag.owners),
        );
        let matters = idle.is_some() || assessment.status() == GroupStatus::FallingBehind;
        (matters && owners.len() >= partitions.len()).then(|| {
            let message = format!(
                "{topic} has {}, and the group already has a member for every partition. Adding members \
                 would not make it read faster.",
                counted(partitions.len(), "partition")
            );
            Notice::new("capped_by_partitions", message)
        })
    });
    idle.into_iter().chain(capping).collect()
}
