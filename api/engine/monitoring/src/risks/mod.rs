//! Finds risks to the availability, durability and retention of topics, such as missing replicas or a disk
//! that is filling.

mod topic_checks;

use std::sync::Arc;
use std::time::Duration;

use weir_base::links::Links;
use weir_base::paging::{self, Listed, SortValue};
use weir_base::time::millis;
use weir_base::wording::{self, moment, roughly};
use weir_base::{Result, Scope};
use weir_cluster::clusters::Clusters;
use weir_model::promises::{BrokenPromise, PromiseFilter, Severity};
use weir_model::{ListQuery, Page};

use self::topic_checks::TopicChecks;
use crate::retention::{Disk, ForecastInput};
use crate::snapshots::MonitoringState;

/// A disk forecast needs this much measurement, since a burst in the first minutes says little about next
/// week.
pub(crate) const MIN_MEASURED_TIME: Duration = Duration::from_mins(10);
const DISK_FULL_WARNING: Duration = Duration::from_hours(30 * 24);
const DISK_FULL_CRITICAL: Duration = Duration::from_hours(2 * 24);

/// During an outage no topic's risks are reported, because the sample is too old.
pub(crate) fn find_risks(input: &ForecastInput, only_topic: Option<&str>) -> Vec<BrokenPromise> {
    let links = Links(&input.cluster.name);
    let topics = input.sample.visible_topics(input.scope).filter(|topic| {
        input.sample.outage.is_none() && only_topic.is_none_or(|only| only == &*topic.metadata.name)
    });
    let topics = Vec::from_iter(topics);
    let topic_risks = topics.iter().flat_map(|topic| {
        let checks = TopicChecks {
            topic,
            sample: &input.sample,
            topic_stats: input.monitoring.stats_of(topic),
            window: input.replay_window_of(topic),
            scope: input.scope,
            links,
            at: input.monitoring.at,
            timing: MonitoringState::of(input.cluster).timing,
        };
        checks.run()
    });
    let disks = input.disks(None);
    let disks =
        disks.iter().filter(|disk| only_topic.is_none() || topics.iter().any(|topic| disk.holds(topic)));
    topic_risks.chain(disks.filter_map(|disk| disk_filling_risk(disk, input.monitoring.at, links))).collect()
}

fn disk_filling_risk(disk: &Disk, at: i64, links: Links) -> Option<BrokenPromise> {
    let full_in = disk
        .full_in
        .filter(|full_in| *full_in <= DISK_FULL_WARNING && disk.measured_for >= MIN_MEASURED_TIME)?;
    let dir = disk.dir.ok()?;
    Some(BrokenPromise {
        code: "disk_filling".into(),
        severity: if full_in <= DISK_FULL_CRITICAL { Severity::Critical } else { Severity::Warning },
        topic: None,
        broker: Some(disk.broker),
        finding: format!(
            "{} on broker {} will be full in about {}, on {:.10}.",
            dir.path,
            disk.broker,
            roughly(full_in),
            moment(at + millis(full_in))
        ),
        consequence: "The logs will fill the disk before retention limits their growth. A full log \
             directory goes offline, with every replica in it."
            .into(),
        mend: None,
        link: links.to("/capacity"),
    })
}

/// Lists the risks to durability and availability.
pub struct RiskService {
    clusters: Arc<Clusters>,
}

impl RiskService {
    pub fn new(clusters: &Arc<Clusters>) -> Self {
        Self { clusters: clusters.clone() }
    }

    pub async fn list_broken_promises(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &PromiseFilter,
        query: &ListQuery,
    ) -> Result<Page<BrokenPromise>> {
        let cluster = self.clusters.find(scope, cluster)?;
        let input = ForecastInput::of(&cluster, scope).await?;
        let mut risks = find_risks(&input, filter.topic.as_deref());
        risks.retain(|risk| {
            filter.severity.is_none_or(|severity| severity == risk.severity)
                && filter.code.as_ref().is_none_or(|code| *code == risk.code)
        });
        let mut page = input.sample.stamp(paging::page(risks, query, Clone::clone)?);
        page.total = page.total.filter(|_| input.sample.outage.is_none());
        let is_wanted = |name: &str| filter.topic.as_deref().is_none_or(|only| only == name);
        let unread = input
            .sample
            .visible_topics(scope)
            .filter(|topic| topic.policy.limits.is_none() && is_wanted(&topic.metadata.name));
        let unread = wording::listed(unread.map(|topic| &topic.metadata.name));
        let unread = (!unread.is_empty()).then(|| {
            format!(
                "The settings of {unread} could not be read, so the risks that depend on those settings \
                 were not checked."
            )
        });
        page.notices.extend(unread.map(|message| weir_model::Notice::new("settings_unread", message)));
        page.notices.extend(input.sample.not_offered(&[weir_protocol::OptionalApi::DescribeLogDirs]).map(
            |cause| {
                weir_model::Notice::new(
                    "disks_unread",
                    format!("Disks are not checked, and no disk alert can fire: {cause}."),
                )
            },
        ));
        Ok(page)
    }
}

impl Listed<RiskService> for BrokenPromise {
    const FIELDS: &[&str] = &["severity", "code"];
    const DEFAULT_SORT: &str = "-severity";

    fn identity(&self) -> (&str, &str, i32) {
        (self.topic.as_deref().unwrap_or(&self.finding), &self.code, self.broker.unwrap_or(0))
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        if field == "code" { SortValue::text(&self.code) } else { SortValue::number(self.severity as i64) }
    }
}
