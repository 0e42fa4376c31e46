//! How far back topics can be replayed, and what that asks of the disks. It comes from the sample and from measured
//! throughput.

mod disks;
mod limits;
mod reach;
#[cfg(test)]
mod tests;
mod windows;

use std::sync::Arc;

pub(crate) use disks::{Disk, disks};
pub(crate) use limits::{Limits, time_to_loss};
pub(crate) use reach::{allowed, shortfall};
use weir_model::changes::topics::SettingChange;
use weir_model::retention::{DiskForecast, Forecast, Retention, WhatIf};
use weir_model::topics::TopicFilter;
use weir_model::{ListQuery, Notice, Page};
pub(crate) use windows::Window;

use crate::clusters::Cluster;
use crate::directory::Directory;
use crate::monitoring::Outlook;
use crate::paging::{self, Listed, SortValue};
use crate::sampling::Sample;
use crate::topics::{self, TopicSnapshot};
use crate::wording::{moment, roughly};
use crate::{Engine, Error, Result, Scope};

/// What a cluster's forecasts are made from.
pub(crate) struct Survey<'a> {
    pub cluster: &'a Cluster,
    pub sample: Arc<Sample>,
    pub outlook: Arc<Outlook>,
    pub scope: &'a Scope,
    directory: Arc<Directory>,
}

impl<'a> Survey<'a> {
    pub async fn of(cluster: &'a Arc<Cluster>, scope: &'a Scope) -> Result<Self> {
        let sample = cluster.sample().await?;
        Ok(Self {
            cluster,
            sample,
            outlook: cluster.outlook().await,
            scope,
            directory: cluster.keeper.latest(),
        })
    }

    /// Of what there is, without waiting.
    pub fn latest(cluster: &'a Cluster, scope: &'a Scope) -> Option<Self> {
        let (sample, outlook) = (cluster.latest_sample()?, cluster.latest_outlook());
        Some(Self { cluster, sample, outlook, scope, directory: cluster.keeper.latest() })
    }

    pub fn window_of(&self, topic: &TopicSnapshot) -> Option<i64> {
        self.directory.replay_window(&self.cluster.id, &topic.metadata.name)
    }

    fn retention(&self, topic: &TopicSnapshot, limits: Option<Limits>) -> Retention {
        reach::present(
            topic,
            self.outlook.flow_of(topic),
            limits,
            self.window_of(topic),
            &self.sample,
            self.outlook.at,
        )
    }

    pub fn disks(&self, supposing: Option<(&str, Limits)>) -> Vec<Disk<'_>> {
        disks(&self.sample, &self.outlook, self.scope, supposing)
    }

    fn forecast(&self, topic: &TopicSnapshot, limits: Option<Limits>) -> Forecast {
        let (name, retention) = (&*topic.metadata.name, self.retention(topic, limits));
        let mut disks = self.disks(limits.map(|limits| (name, limits)));
        disks.retain(|disk| disk.holds(topic));
        let short =
            retention.replay_window_ms.filter(|_| retention.keeps_window == Some(false)).map(|window| {
                Notice::new(
                    "replay_window_short",
                    format!(
                        "These limits do not keep the replay window of {} that its owners declared.",
                        roughly(window)
                    ),
                )
            });
        let soonest = disks.iter().filter_map(|disk| Some((disk.full_in?, disk.broker))).min();
        let filling = soonest.map(|(full_in, broker)| {
            Notice::new(
                "disk_filling",
                format!(
                    "With these limits a disk of broker {broker} is full in about {}, on {:.10}.",
                    roughly(full_in),
                    moment(self.outlook.at + full_in)
                ),
            )
        });
        Forecast {
            retention,
            disks: disks.iter().map(|disk| disk.present(self.outlook.at, self.scope)).collect(),
            sampled_at: self.sample.taken_at,
            notices: short.into_iter().chain(filling).chain(self.sample.notices()).collect(),
        }
    }
}

/// What these settings would do. None if they do not bear on retention, or it can't be told.
pub(crate) fn review(
    cluster: &Cluster,
    scope: &Scope,
    topic: &str,
    settings: &[SettingChange],
) -> Option<Forecast> {
    let survey = Survey::latest(cluster, scope)?;
    let topic = survey.sample.topics.get(topic)?;
    let (mut limits, mut bears) = (topic.policy.limits?, false);
    for setting in settings.iter().filter(|setting| Limits::SETTINGS.contains(&setting.name.as_str())) {
        limits.set(&setting.name, setting.after.as_deref()?)?;
        bears = true;
    }
    bears.then(|| survey.forecast(topic, Some(limits)))
}

impl Engine {
    pub async fn find_retention(
        &self,
        scope: &Scope,
        cluster: &str,
        name: &str,
        what_if: &WhatIf,
    ) -> Result<Forecast> {
        let supposed = [("retention_ms", what_if.retention_ms), ("retention_bytes", what_if.retention_bytes)];
        if let Some((field, _)) = supposed.iter().find(|(_, value)| value.is_some_and(|value| value < -1)) {
            return Err(Error::invalid(format!("{field}: it must be 0 or more, or -1 for no limit.")));
        }
        let cluster = self.cluster(scope, cluster)?;
        let survey = Survey::of(&cluster, scope).await?;
        let topic = survey.sample.visible_topic(scope, name).ok_or_else(|| topics::not_found(name))?;
        let or_own = |supposed: Option<i64>, own| {
            supposed.map_or(own, |limit| Some(limit).filter(|limit| *limit >= 0))
        };
        let limits = topic.policy.limits.map(|own| Limits {
            ms: or_own(what_if.retention_ms, own.ms),
            bytes: or_own(what_if.retention_bytes, own.bytes),
            ..own
        });
        Ok(survey.forecast(topic, limits))
    }

    pub async fn list_retentions(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &TopicFilter,
        query: &ListQuery,
    ) -> Result<Page<Retention>> {
        let cluster = self.cluster(scope, cluster)?;
        let survey = Survey::of(&cluster, scope).await?;
        let topics = survey
            .sample
            .visible_topics(scope)
            .filter(|topic| !topic.metadata.internal || filter.internal == Some(true));
        Ok(survey.sample.stamp(paging::page(
            topics.map(|topic| survey.retention(topic, topic.policy.limits)),
            query,
            Clone::clone,
        )?))
    }

    pub async fn list_disks(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
    ) -> Result<Page<DiskForecast>> {
        let cluster = self.cluster(scope, cluster)?;
        let survey = Survey::of(&cluster, scope).await?;
        let disks = survey.disks(None).into_iter().map(|disk| disk.present(survey.outlook.at, scope));
        Ok(survey.sample.stamp(paging::page(disks, query, Clone::clone)?))
    }
}

impl Listed for Retention {
    const FIELDS: &[&str] = &[
        "limit",
        "replayable_ms",
        "allowed_ms",
        "replay_window_ms",
        "bytes_per_minute",
        "size",
        "projected_size",
    ];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.topic, "", 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        SortValue::number(match field {
            "limit" => self.limit as i64,
            "replayable_ms" => self.replayable_ms.value?,
            "allowed_ms" => self.allowed_ms.value?,
            "replay_window_ms" => self.replay_window_ms?,
            "bytes_per_minute" => self.bytes_per_minute.value?,
            "size" => self.size.value?,
            _ => self.projected_size.value?,
        })
    }
}

impl Listed for DiskForecast {
    const FIELDS: &[&str] = &["broker", "headroom", "full_at"];
    const DEFAULT_SORT: &str = "broker";

    fn identity(&self) -> (&str, &str, i32) {
        (self.path.as_deref().unwrap_or_default(), "", self.broker)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        SortValue::number(match field {
            "broker" => self.broker.into(),
            "headroom" => self.headroom.value?,
            _ => self.full_at?.timestamp(),
        })
    }
}
