//! Ranks the concerns on a cluster's front page. Current problems come before risks.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use weir_alerts::alert_overview;
use weir_base::links::Links;
use weir_base::paging::{self, Listed, SortValue};
use weir_base::time::duration_of_ms;
use weir_base::wording::{counted, listed, roughly};
use weir_base::{Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_model::alerts::{Alert, Measure};
use weir_model::clusters::{Attention, HealthReason, HealthStatus};
use weir_model::promises::{BrokenPromise, Concern, Severity};
use weir_model::status::GroupStatus;
use weir_model::{ListQuery, Notice, Page};

use super::OverviewService;
use crate::diagnosis::{self, time_to_loss};
use crate::retention::ForecastInput;
use crate::risks::find_risks;
use crate::status;

/// The cluster's health already reports these, over all topics.
const HEALTH_CODES: [&str; 3] = ["offline_partitions", "below_min_in_sync", "under_replicated_partitions"];
const TIME_TO_LOSS_SHOWN: Duration = Duration::from_hours(6);
const TIME_TO_LOSS_CRITICAL: Duration = Duration::from_hours(1);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum ConcernSource {
    Alerting,
    Health,
    Further,
    Group(Reverse<GroupStatus>),
    Alert,
    Risk,
}

struct RankedConcern(usize, Concern);

impl OverviewService {
    pub async fn list_concerns(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
    ) -> Result<Page<Concern>> {
        let cluster = self.clusters.find(scope, cluster)?;
        // What has failed beside Kafka is listed even if Kafka has never answered.
        let input = match ForecastInput::of(&cluster, scope).await {
            Err(error) if (self.further_concerns)(&cluster, scope).is_empty() => return Err(error),
            input => input,
        };
        let (concerns, notices) = self.concerns(&cluster, scope, input.as_ref().ok()).await;
        let ranked = concerns.into_iter().enumerate().map(|(rank, concern)| RankedConcern(rank, concern));
        let mut page = paging::page(ranked, query, |ranked| ranked.1.clone())?;
        page.notices.extend(notices);
        match input {
            Ok(input) => {
                page.notices.extend(input.sample.overrun.clone());
                page.sampled_at = Some(input.sample.taken_at);
            }
            Err(error) => page.notices.push(Notice::new("not_sampled", error.detail)),
        }
        Ok(page)
    }

    /// This uses the latest sample, and does not wait for one.
    pub(crate) async fn attention(&self, cluster: &Cluster, scope: &Scope) -> Attention {
        let (concerns, _) =
            self.concerns(cluster, scope, ForecastInput::latest(cluster, scope).as_ref()).await;
        let count = |severity| concerns.iter().filter(|concern| concern.severity == severity).count() as i64;
        let worst = concerns.first().filter(|worst| worst.severity > Severity::Info.into());
        Attention {
            severity: worst.map(|worst| worst.severity),
            title: worst.map(|worst| worst.title.clone()),
            critical_count: count(Severity::Critical),
            warning_count: count(Severity::Warning),
        }
    }

    /// Returns the worst concern first. A cluster that has never answered has no `input`, but can still have
    /// alerts.
    async fn concerns(
        &self,
        cluster: &Cluster,
        scope: &Scope,
        input: Option<&ForecastInput<'_>>,
    ) -> (Vec<Concern>, Vec<Notice>) {
        let links = Links(&cluster.name);
        let alerts = alert_overview(&self.alerts, cluster, scope).await;
        let mut concerns =
            Vec::from_iter(alerts.faults.into_iter().map(|fault| (ConcernSource::Alerting, fault)));
        if let Some(input) = input {
            let health = cluster.health(&input.sample, scope).reasons;
            concerns.extend(
                health.into_iter().map(|reason| (ConcernSource::Health, health_concern(reason, links))),
            );
            concerns.extend(group_concerns(input, links));
            concerns.extend(risk_concerns(find_risks(input, None), links));
        }
        let further = (self.further_concerns)(cluster, scope);
        concerns.extend(further.into_iter().map(|concern| (ConcernSource::Further, concern)));
        alerts.raised.into_iter().for_each(|alert| merge_alert(alert, &mut concerns));
        concerns.sort_by(|(a, first), (b, second)| second.severity.cmp(&first.severity).then(a.cmp(b)));
        (concerns.into_iter().map(|(_, concern)| concern).collect(), alerts.notices)
    }
}

fn health_concern(HealthReason { code, status, message }: HealthReason, links: Links) -> Concern {
    let (title, page) = match code.as_str() {
        "cluster_unreachable" => ("The cluster does not answer", "/sampling-passes"),
        "cluster_id_changed" => ("A different cluster answers at this address", "/connection"),
        "offline_partitions" => ("Partitions are offline", "/promises?code=offline_partitions"),
        "below_min_in_sync" => ("Partitions refuse writes", "/promises?code=below_min_in_sync"),
        "under_replicated_partitions" => ("Partitions are under-replicated", "/promises"),
        "broker_unreachable" => ("A broker does not answer", "/brokers"),
        "log_dir_offline" => ("A log directory is offline", "/brokers"),
        "groups_incomplete" => ("Some consumer groups may not be listed", "/groups"),
        "quorum_unknown" => ("The quorum can't be checked", "/quorum"),
        "quorum_lost" => ("The controller quorum is lost", "/quorum"),
        _ => ("The controller quorum is not healthy", "/quorum"),
    };
    let severity = match status.known() {
        Some(HealthStatus::Critical) => Severity::Critical,
        _ if code == "cluster_unreachable" => Severity::Critical,
        Some(HealthStatus::Degraded) => Severity::Warning,
        _ => Severity::Info,
    };
    Concern { code, severity: severity.into(), title: title.into(), detail: message, link: links.to(page) }
}

/// Among groups with the same status, the one with the highest time lag comes first.
fn group_concerns(input: &ForecastInput, links: Links) -> Vec<(ConcernSource, Concern)> {
    let troubled = input.sample.visible_groups(input.scope).filter_map(|group| {
        let name = &group.listing.name;
        let topics = input.monitoring.of_group(name, input.scope);
        let (topic, worst) =
            diagnosis::worst(topics.clone().filter(|(_, assessment)| assessment.has_problem()))?;
        let mut concern = Concern {
            code: worst.status().as_str().into(),
            severity: worst.status().severity().unwrap_or(Severity::Info).into(),
            title: status::title(name, worst.status()),
            detail: worst.evidence(&worst.findings[0], topic, input.monitoring.at),
            link: links.group(name),
        };
        let lost = topics.clone().filter_map(|(topic, assessment)| Some((assessment.lost?, topic))).max();
        match (lost, time_to_loss(topics).value.map(duration_of_ms)) {
            (Some((lost, topic)), _) => {
                concern.detail = format!("{} {}", status::loss(lost, topic), concern.detail);
                concern.code = "records_lost".into();
                concern.title = status::loss_title(name);
                concern.severity = Severity::Critical.into();
            }
            (None, Some(left)) if left <= TIME_TO_LOSS_SHOWN => {
                let when =
                    if left.is_zero() { "at any moment".into() } else { format!("in {}", roughly(left)) };
                concern.detail += &format!(" Retention may delete unread records {when}.");
                concern.severity =
                    if left <= TIME_TO_LOSS_CRITICAL { Severity::Critical.into() } else { concern.severity };
            }
            _ => {}
        }
        Some((Reverse(worst.time_lag.value), (ConcernSource::Group(Reverse(worst.status())), concern)))
    });
    let mut troubled = Vec::from_iter(troubled);
    troubled.sort_by_key(|(time_lag, _)| *time_lag);
    troubled.into_iter().map(|(_, concern)| concern).collect()
}

/// There is one concern for each kind of risk, however many topics have it.
fn risk_concerns(risks: Vec<BrokenPromise>, links: Links) -> Vec<(ConcernSource, Concern)> {
    let mut by_code = BTreeMap::<_, Vec<_>>::new();
    for risk in risks
        .into_iter()
        .filter(|risk| risk.severity > Severity::Info && !HEALTH_CODES.contains(&risk.code.as_str()))
    {
        by_code.entry((risk.code.clone(), risk.severity, risk.broker)).or_default().push(risk);
    }
    let concerns = by_code.into_iter().map(|((code, severity, broker), risks)| {
        let first = &risks[0];
        let topics = Vec::from_iter(risks.iter().filter_map(|risk| risk.topic.as_deref()));
        let (subject, detail, link) = match (&topics[..], broker) {
            ([], Some(broker)) => (format!("Broker {broker}"), first.finding.clone(), first.link.clone()),
            ([topic], _) => ((*topic).to_owned(), first.finding.clone(), first.link.clone()),
            _ => (
                counted(topics.len(), "topic"),
                format!("{}.", listed(topics)),
                links.to(&format!("/promises?code={code}")),
            ),
        };
        let problem = match code.as_str() {
            "min_in_sync_protects_nothing" => "min.insync.replicas is 1, so writes can be lost",
            "min_in_sync_tolerates_no_failure" => "min.insync.replicas tolerates no failure",
            "one_replica" => "only one replica",
            "unclean_election" => "unclean leader election is on",
            "one_rack" => "all replicas in one rack",
            "disk_filling" => "a disk is filling up",
            "transaction_holds_readers" => "an open transaction is blocking consumers",
            _ => "retention does not cover the required replay window",
        };
        (
            ConcernSource::Risk,
            Concern {
                title: format!("{subject}: {problem}"),
                detail: format!("{detail} {}", first.consequence),
                code,
                severity: severity.into(),
                link,
            },
        )
    });
    concerns.collect()
}

/// An alert about something that is listed already only raises its severity.
fn merge_alert(alert: Alert, concerns: &mut Vec<(ConcernSource, Concern)>) {
    let severity = alert.severity.unwrap_or(Severity::Warning);
    let is_same = |concern: &Concern| match alert.measure {
        Measure::UnderReplicated => concern.code == "under_replicated_partitions",
        Measure::Unwritable => HEALTH_CODES[..2].contains(&concern.code.as_str()),
        Measure::UnreachableBrokers => concern.code == "broker_unreachable",
        Measure::ClusterUnreachable => concern.code == "cluster_unreachable",
        Measure::OpenTransaction => concern.code == "transaction_holds_readers",
        Measure::DiskTimeLeft => concern.code == "disk_filling",
        Measure::DiskUsed
        | Measure::UnreadableGroups
        | Measure::SourceLosses
        | Measure::ProduceLatency
        | Measure::ThrottleTime
        | Measure::HandlerBusy
        | Measure::NetworkBusy
        | Measure::GarbageCollection
        | Measure::IsrShrinks
        | Measure::BytesIn
        | Measure::BytesOut => false,
        Measure::Lag
        | Measure::TimeLag
        | Measure::Status
        | Measure::RetentionRisk
        | Measure::ConnectorFailures
        | Measure::ConnectUnreachable => concern.link == alert.link,
    };
    match concerns.iter_mut().find(|(_, concern)| is_same(concern)) {
        Some((_, concern)) => concern.severity = concern.severity.max(severity.into()),
        None => concerns.push((
            ConcernSource::Alert,
            Concern {
                code: "alert".into(),
                severity: severity.into(),
                title: alert.title,
                detail: alert.detail,
                link: alert.link,
            },
        )),
    }
}

impl Listed for RankedConcern {
    const FIELDS: &[&str] = &["rank"];
    const DEFAULT_SORT: &str = "rank";

    fn identity(&self) -> (&str, &str, i32) {
        (&self.1.title, &self.1.detail, 0)
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        SortValue::number(self.0)
    }
}
