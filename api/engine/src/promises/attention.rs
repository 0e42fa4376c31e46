//! What a cluster's front page leads with. What hurts now comes before what could.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use weir_model::alerts::{Alert, Measure};
use weir_model::clusters::{Attention, HealthReason, HealthStatus};
use weir_model::promises::{BrokenPromise, Concern, Severity};
use weir_model::status::GroupStatus;
use weir_model::{ListQuery, Notice, Page};

use crate::clusters::Cluster;
use crate::history::HOUR;
use crate::links::Links;
use crate::paging::{self, Listed, SortValue};
use crate::retention::Survey;
use crate::wording::{counted, listed, roughly};
use crate::{Engine, Result, Scope, alerts, status};

/// Health has these, over all topics.
const IN_HEALTH: [&str; 3] = ["offline_partitions", "below_min_in_sync", "under_replicated_partitions"];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Alerting,
    Health,
    Group(Reverse<GroupStatus>),
    Alert,
    Promise,
}

struct Ranked(usize, Concern);

impl Engine {
    pub async fn list_concerns(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
    ) -> Result<Page<Concern>> {
        let cluster = self.cluster(scope, cluster)?;
        let survey = Survey::of(&cluster, scope).await?;
        let (concerns, notices) = self.concerns(&cluster, scope, Some(&survey)).await;
        let ranked = concerns.into_iter().enumerate().map(|(rank, concern)| Ranked(rank, concern));
        let mut page = paging::page(ranked, query, |ranked| ranked.1.clone())?;
        page.notices.extend(notices.into_iter().chain(survey.sample.overrun.clone()));
        Ok(Page { sampled_at: Some(survey.sample.taken_at), ..page })
    }

    /// It does not wait for a sample.
    pub(crate) async fn attention(&self, cluster: &Cluster, scope: &Scope) -> Attention {
        let (concerns, _) = self.concerns(cluster, scope, Survey::latest(cluster, scope).as_ref()).await;
        let count = |severity| concerns.iter().filter(|concern| concern.severity == severity).count() as i64;
        let worst = concerns.first().filter(|worst| worst.severity > Severity::Info);
        Attention {
            severity: worst.map(|worst| worst.severity),
            title: worst.map(|worst| worst.title.clone()),
            critical_count: count(Severity::Critical),
            warning_count: count(Severity::Warning),
        }
    }

    /// Worst first. A cluster that has never answered has no survey, and can still have alerts.
    async fn concerns(
        &self,
        cluster: &Cluster,
        scope: &Scope,
        survey: Option<&Survey<'_>>,
    ) -> (Vec<Concern>, Vec<Notice>) {
        let (links, alerts) = (Links(&cluster.name), alerts::overview(&self.estate, cluster, scope).await);
        let mut concerns = Vec::from_iter(alerts.faults.into_iter().map(|fault| (Source::Alerting, fault)));
        if let Some(survey) = survey {
            let health = cluster.health(&survey.sample, scope).reasons;
            concerns.extend(health.into_iter().map(|reason| (Source::Health, of_health(reason, links))));
            concerns.extend(of_groups(survey, links));
            concerns.extend(of_promises(super::broken(survey, None), links));
        }
        alerts.raised.into_iter().for_each(|alert| merge(alert, &mut concerns));
        concerns.sort_by(|(a, first), (b, second)| second.severity.cmp(&first.severity).then(a.cmp(b)));
        (concerns.into_iter().map(|(_, concern)| concern).collect(), alerts.notices)
    }
}

fn of_health(HealthReason { code, status, message }: HealthReason, links: Links) -> Concern {
    let (title, page) = match code.as_str() {
        "cluster_unreachable" => ("The cluster does not answer", "/sampling-passes"),
        "cluster_id_changed" => ("Another cluster answers here", "/connection"),
        "offline_partitions" => ("Partitions are offline", "/promises?code=offline_partitions"),
        "below_min_in_sync" => ("Partitions refuse writes", "/promises?code=below_min_in_sync"),
        "under_replicated_partitions" => ("Partitions are under-replicated", "/promises"),
        "broker_unreachable" => ("A broker does not answer", "/brokers"),
        "log_dir_offline" => ("A log directory is offline", "/brokers"),
        "groups_incomplete" => ("Groups may be missing", "/groups"),
        "quorum_unknown" => ("The quorum can't be checked", "/quorum"),
        _ => ("The quorum is not whole", "/quorum"),
    };
    let severity = match status {
        HealthStatus::Critical => Severity::Critical,
        _ if code == "cluster_unreachable" => Severity::Critical,
        HealthStatus::Degraded => Severity::Warning,
        _ => Severity::Info,
    };
    Concern { code, severity, title: title.into(), detail: message, link: links.to(page) }
}

/// Among groups of one status, the one that is latest comes first.
fn of_groups(survey: &Survey, links: Links) -> Vec<(Source, Concern)> {
    let troubled = survey.sample.visible_groups(survey.scope).filter_map(|group| {
        let name = &group.listing.name;
        let topics = survey.outlook.of_group(name, survey.scope);
        let (topic, worst) =
            status::worst(topics.clone().filter(|(_, assessment)| assessment.is_troubled()))?;
        let mut concern = Concern {
            code: worst.status().as_str().into(),
            severity: worst.status().severity().unwrap_or(Severity::Info),
            title: status::title(name, worst.status()),
            detail: worst.evidence(&worst.findings[0], topic, survey.outlook.at),
            link: links.group(name),
        };
        let lost = topics.clone().filter_map(|(topic, assessment)| Some((assessment.lost?, topic))).max();
        match (lost, status::time_to_loss(topics).value) {
            (Some((lost, topic)), _) => {
                concern.detail = format!("{} {}", status::loss(lost, topic), concern.detail);
                concern.code = "records_lost".into();
                concern.title = status::loss_title(name);
                concern.severity = Severity::Critical;
            }
            (None, Some(left)) if left <= 6 * HOUR => {
                let when = if left == 0 { "at any moment".into() } else { format!("in {}", roughly(left)) };
                concern.detail += &format!(" Retention may delete unread records {when}.");
                concern.severity = if left <= HOUR { Severity::Critical } else { concern.severity };
            }
            _ => {}
        }
        Some((Reverse(worst.time_lag.value), (Source::Group(Reverse(worst.status())), concern)))
    });
    let mut troubled = Vec::from_iter(troubled);
    troubled.sort_by_key(|(time_lag, _)| *time_lag);
    troubled.into_iter().map(|(_, concern)| concern).collect()
}

/// One line for each kind, however many topics it is true of.
fn of_promises(broken: Vec<BrokenPromise>, links: Links) -> Vec<(Source, Concern)> {
    let mut by_code = BTreeMap::<_, Vec<_>>::new();
    for promise in broken
        .into_iter()
        .filter(|promise| promise.severity > Severity::Info && !IN_HEALTH.contains(&promise.code.as_str()))
    {
        by_code.entry((promise.code.clone(), promise.severity, promise.broker)).or_default().push(promise);
    }
    let concerns = by_code.into_iter().map(|((code, severity, broker), promises)| {
        let (first, topics) =
            (&promises[0], Vec::from_iter(promises.iter().filter_map(|promise| promise.topic.as_deref())));
        let (subject, detail, link) = match (&topics[..], broker) {
            ([], Some(broker)) => (format!("Broker {broker}"), first.finding.clone(), first.link.clone()),
            ([topic], _) => ((*topic).to_owned(), first.finding.clone(), first.link.clone()),
            _ => (
                counted(topics.len(), "topic"),
                format!("{}.", listed(topics)),
                links.to(&format!("/promises?code={code}")),
            ),
        };
        let trouble = match code.as_str() {
            "min_in_sync_protects_nothing" => "min.insync.replicas protects nothing",
            "min_in_sync_tolerates_no_failure" => "min.insync.replicas tolerates no failure",
            "one_replica" => "one replica",
            "unclean_election" => "unclean election",
            "one_rack" => "all replicas in one rack",
            "disk_filling" => "a disk is filling",
            "transaction_holds_readers" => "a transaction holds readers back",
            _ => "the replay window is not kept",
        };
        (
            Source::Promise,
            Concern {
                title: format!("{subject}: {trouble}"),
                detail: format!("{detail} {}", first.consequence),
                code,
                severity,
                link,
            },
        )
    });
    concerns.collect()
}

/// An alert about something that is listed already only raises its severity.
fn merge(alert: Alert, concerns: &mut Vec<(Source, Concern)>) {
    let severity = alert.severity.unwrap_or(Severity::Warning);
    let is_same = |concern: &Concern| match alert.measure {
        Measure::UnderReplicated => concern.code == "under_replicated_partitions",
        Measure::Unwritable => IN_HEALTH[..2].contains(&concern.code.as_str()),
        Measure::UnreachableBrokers => concern.code == "broker_unreachable",
        Measure::ClusterUnreachable => concern.code == "cluster_unreachable",
        Measure::OpenTransaction => concern.code == "transaction_holds_readers",
        Measure::DiskTimeLeft => concern.code == "disk_filling",
        Measure::DiskUsed | Measure::UnreadableGroups | Measure::SourceLosses => false,
        Measure::Lag | Measure::TimeLag | Measure::Status | Measure::RetentionRisk => {
            concern.link == alert.link
        }
    };
    match concerns.iter_mut().find(|(_, concern)| is_same(concern)) {
        Some((_, concern)) => concern.severity = concern.severity.max(severity),
        None => concerns.push((
            Source::Alert,
            Concern {
                code: "alert".into(),
                severity,
                title: alert.title,
                detail: alert.detail,
                link: alert.link,
            },
        )),
    }
}

impl Listed for Ranked {
    const FIELDS: &[&str] = &["rank"];
    const DEFAULT_SORT: &str = "rank";

    fn identity(&self) -> (&str, &str, i32) {
        (&self.1.title, &self.1.detail, 0)
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        SortValue::number(self.0)
    }
}
