//! Forecasts how far back topics can be replayed, and how much disk space that takes, from the latest sample
//! and the measured throughput.

mod disks;
mod replayable;
#[cfg(test)]
mod tests;
mod windows;

use std::sync::Arc;
use std::time::Duration;

use weir_base::definitions::Definitions;
use weir_base::paging::{self, Listed, SortValue};
use weir_base::time::{duration_of_ms, millis};
use weir_base::wording::{moment, roughly};
use weir_base::{Error, Instance, Result, Scope};
use weir_cluster::clusters::{Cluster, Clusters};
use weir_cluster::samples::{RetentionConfig, Sample, TopicSnapshot, topic_not_found};
use weir_model::changes::topics::SettingChange;
use weir_model::retention::{DiskForecast, Forecast, Retention, WhatIf};
use weir_model::topics::TopicFilter;
use weir_model::{ListQuery, Notice, Page};

pub(crate) use self::disks::{Disk, disks};
pub(crate) use self::replayable::{effective_limit, insufficient_limit};
pub use self::windows::add_definitions;
use self::windows::replay_window;
use crate::snapshots::{MonitoringSnapshot, current_monitoring, latest_monitoring};

/// What a cluster's forecasts are made from.
pub(crate) struct ForecastInput<'a> {
    pub cluster: &'a Cluster,
    pub sample: Arc<Sample>,
    pub monitoring: Arc<MonitoringSnapshot>,
    pub scope: &'a Scope,
    definitions: Arc<Definitions>,
}

impl<'a> ForecastInput<'a> {
    pub async fn of(cluster: &'a Arc<Cluster>, scope: &'a Scope) -> Result<Self> {
        let sample = cluster.sample().await?;
        Ok(Self {
            cluster,
            sample,
            monitoring: current_monitoring(cluster).await,
            scope,
            definitions: cluster.instance.definition_cache.latest(),
        })
    }

    /// Uses the latest sample without waiting, and returns None if there is none yet.
    pub fn latest(cluster: &'a Cluster, scope: &'a Scope) -> Option<Self> {
        let sample = cluster.latest_sample()?;
        let monitoring = latest_monitoring(cluster);
        Some(Self {
            cluster,
            sample,
            monitoring,
            scope,
            definitions: cluster.instance.definition_cache.latest(),
        })
    }

    pub fn replay_window_of(&self, topic: &TopicSnapshot) -> Option<Duration> {
        replay_window(&self.definitions, &self.cluster.id, &topic.metadata.name)
    }

    fn retention(&self, topic: &TopicSnapshot, limits: Option<RetentionConfig>) -> Retention {
        replayable::present(
            topic,
            self.monitoring.stats_of(topic),
            limits,
            self.replay_window_of(topic),
            &self.sample,
            self.monitoring.at,
        )
    }

    pub fn disks(&self, what_if: Option<(&str, RetentionConfig)>) -> Vec<Disk<'_>> {
        disks(&self.sample, &self.monitoring, self.scope, what_if)
    }

    fn forecast(&self, topic: &TopicSnapshot, limits: Option<RetentionConfig>) -> Forecast {
        let name = &*topic.metadata.name;
        let retention = self.retention(topic, limits);
        let mut disks = self.disks(limits.map(|limits| (name, limits)));
        disks.retain(|disk| disk.holds(topic));
        let short =
            retention.replay_window_ms.filter(|_| retention.keeps_window == Some(false)).map(|window| {
                Notice::new(
                    "replay_window_short",
                    format!(
                        "These limits do not cover the topic's required replay window of {}.",
                        roughly(duration_of_ms(window))
                    ),
                )
            });
        let soonest = disks.iter().filter_map(|disk| Some((disk.full_in?, disk.broker))).min();
        let filling = soonest.map(|(full_in, broker)| {
            Notice::new(
                "disk_filling",
                format!(
                    "With these limits, a disk of broker {broker} will be full in about {}, on {:.10}.",
                    roughly(full_in),
                    moment(self.monitoring.at + millis(full_in))
                ),
            )
        });
        Forecast {
            retention,
            disks: disks.iter().map(|disk| disk.present(self.monitoring.at, self.scope)).collect(),
            sampled_at: self.sample.taken_at,
            notices: short.into_iter().chain(filling).chain(self.sample.notices()).collect(),
        }
    }
}

/// Forecasts the effect of these settings. Returns None if they do not affect retention, or if the effect
/// can't be worked out.
pub fn forecast_settings(
    cluster: &Cluster,
    scope: &Scope,
    topic: &str,
    settings: &[SettingChange],
) -> Option<Forecast> {
    let input = ForecastInput::latest(cluster, scope)?;
    let topic = input.sample.topics.get(topic)?;
    let mut limits = topic.policy.limits?;
    let mut affects_retention = false;
    for setting in
        settings.iter().filter(|setting| RetentionConfig::SETTINGS.contains(&setting.name.as_str()))
    {
        limits.set(&setting.name, setting.after.as_deref()?)?;
        affects_retention = true;
    }
    affects_retention.then(|| input.forecast(topic, Some(limits)))
}

/// Forecasts retention and disks, and keeps replay windows.
pub struct RetentionService {
    instance: Arc<Instance>,
    clusters: Arc<Clusters>,
}

impl RetentionService {
    pub fn new(clusters: &Arc<Clusters>) -> Self {
        Self { instance: clusters.instance.clone(), clusters: clusters.clone() }
    }

    pub async fn find_retention(
        &self,
        scope: &Scope,
        cluster: &str,
        name: &str,
        what_if: &WhatIf,
    ) -> Result<Forecast> {
        let overrides =
            [("retention_ms", what_if.retention_ms), ("retention_bytes", what_if.retention_bytes)];
        if let Some((field, _)) = overrides.iter().find(|(_, value)| value.is_some_and(|value| value < -1)) {
            return Err(Error::invalid(format!("{field}: it must be 0 or more, or -1 for no limit.")));
        }
        let cluster = self.clusters.find(scope, cluster)?;
        let input = ForecastInput::of(&cluster, scope).await?;
        let topic = input.sample.visible_topic(scope, name).ok_or_else(|| topic_not_found(name))?;
        let or_own =
            |given: Option<i64>, own| given.map_or(own, |limit| Some(limit).filter(|limit| *limit >= 0));
        let limits = topic.policy.limits.map(|own| RetentionConfig {
            ms: or_own(what_if.retention_ms, own.ms),
            bytes: or_own(what_if.retention_bytes, own.bytes),
            ..own
        });
        Ok(input.forecast(topic, limits))
    }

    pub async fn list_retentions(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &TopicFilter,
        query: &ListQuery,
    ) -> Result<Page<Retention>> {
        let cluster = self.clusters.find(scope, cluster)?;
        let input = ForecastInput::of(&cluster, scope).await?;
        let topics = input
            .sample
            .visible_topics(scope)
            .filter(|topic| !topic.metadata.internal || filter.internal == Some(true));
        Ok(input.sample.stamp(paging::page(
            topics.map(|topic| input.retention(topic, topic.policy.limits)),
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
        let cluster = self.clusters.find(scope, cluster)?;
        let input = ForecastInput::of(&cluster, scope).await?;
        let disks = input.disks(None).into_iter().map(|disk| disk.present(input.monitoring.at, scope));
        Ok(input.sample.stamp(paging::page(disks, query, Clone::clone)?))
    }
}

impl Listed<RetentionService> for Retention {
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
            "limit" => self.limit.known()? as i64,
            "replayable_ms" => self.replayable_ms.value?,
            "allowed_ms" => self.allowed_ms.value?,
            "replay_window_ms" => self.replay_window_ms?,
            "bytes_per_minute" => self.bytes_per_minute.value?,
            "size" => self.size.value?,
            _ => self.projected_size.value?,
        })
    }
}

impl Listed<RetentionService> for DiskForecast {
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
