//! What a topic's users count on, and no longer have.

mod attention;
mod of_topics;

use weir_model::promises::{BrokenPromise, PromiseFilter, Severity};
use weir_model::{ListQuery, Page};

use crate::history::{DAY, MINUTE};
use crate::links::Links;
use crate::paging::{self, Listed, SortValue};
use crate::retention::{Disk, Survey};
use crate::wording::{moment, roughly};
use crate::{Engine, Result, Scope};

/// A burst in the first minutes says little about next week.
pub(crate) const LEAST_MEASURED: i64 = 10 * MINUTE;

/// In an outage there are none: the sample is too old to say.
fn broken(survey: &Survey, only_topic: Option<&str>) -> Vec<BrokenPromise> {
    let links = Links(&survey.cluster.name);
    let topics = survey.sample.visible_topics(survey.scope).filter(|topic| {
        survey.sample.outage.is_none() && only_topic.is_none_or(|only| only == &*topic.metadata.name)
    });
    let topics = Vec::from_iter(topics);
    let of_topics = topics.iter().flat_map(|topic| {
        let facts = of_topics::Facts {
            topic,
            sample: &survey.sample,
            flow: survey.outlook.flow_of(topic),
            window: survey.window_of(topic),
            scope: survey.scope,
            links,
            at: survey.outlook.at,
            timing: survey.cluster.timing,
        };
        facts.broken()
    });
    let disks = survey.disks(None);
    let disks =
        disks.iter().filter(|disk| only_topic.is_none() || topics.iter().any(|topic| disk.holds(topic)));
    of_topics.chain(disks.filter_map(|disk| filling(disk, survey.outlook.at, links))).collect()
}

fn filling(disk: &Disk, at: i64, links: Links) -> Option<BrokenPromise> {
    let (full_in, dir) = (
        disk.full_in.filter(|full_in| *full_in <= 30 * DAY && disk.measured_ms >= LEAST_MEASURED)?,
        disk.dir.ok()?,
    );
    Some(BrokenPromise {
        code: "disk_filling".into(),
        severity: if full_in <= 2 * DAY { Severity::Critical } else { Severity::Warning },
        topic: None,
        broker: Some(disk.broker),
        finding: format!(
            "{} on broker {} is full in about {}, on {:.10}.",
            dir.path,
            disk.broker,
            roughly(full_in),
            moment(at + full_in)
        ),
        consequence: "Its logs outgrow it before retention stops them, and a full directory goes offline \
                      with every replica on it."
            .into(),
        mend: None,
        link: links.to("/capacity"),
    })
}

impl Engine {
    pub async fn list_broken_promises(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &PromiseFilter,
        query: &ListQuery,
    ) -> Result<Page<BrokenPromise>> {
        let cluster = self.cluster(scope, cluster)?;
        let survey = Survey::of(&cluster, scope).await?;
        let mut broken = broken(&survey, filter.topic.as_deref());
        broken.retain(|promise| {
            filter.severity.is_none_or(|severity| severity == promise.severity)
                && filter.code.as_ref().is_none_or(|code| *code == promise.code)
        });
        let mut page = survey.sample.stamp(paging::page(broken, query, Clone::clone)?);
        page.total = page.total.filter(|_| survey.sample.outage.is_none());
        let is_wanted = |name: &str| filter.topic.as_deref().is_none_or(|only| only == name);
        let unread = survey
            .sample
            .visible_topics(scope)
            .filter(|topic| topic.policy.limits.is_none() && is_wanted(&topic.metadata.name));
        let unread = crate::wording::listed(unread.map(|topic| &topic.metadata.name));
        let unread = (!unread.is_empty()).then(|| {
            format!(
                "The settings of {unread} could not be read, so the promises that rest on them are \
                 unchecked."
            )
        });
        page.notices.extend(unread.map(|message| weir_model::Notice::new("settings_unread", message)));
        Ok(page)
    }
}

impl Listed for BrokenPromise {
    const FIELDS: &[&str] = &["severity", "code"];
    const DEFAULT_SORT: &str = "-severity";

    fn identity(&self) -> (&str, &str, i32) {
        (self.topic.as_deref().unwrap_or(&self.finding), &self.code, self.broker.unwrap_or(0))
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        if field == "code" { SortValue::text(&self.code) } else { SortValue::number(self.severity as i64) }
    }
}
