//! A connector as one caller sees it.

use weir_base::Scope;
use weir_base::access::ResourceNames;
use weir_base::paging::{Listed, Search, SortValue};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::{GroupSnapshot, Sample, total_lag};
use weir_formats::decoding::{masks_of, may_unmask};
use weir_model::Figure;
use weir_model::access::Permission;
use weir_model::connect::Connector;
use weir_monitoring::snapshots::MonitoringSnapshot;

use crate::configuration::Endpoints;
use crate::polling::PolledConnector;

/// What a connector's figures are taken from.
pub(super) struct Surroundings<'a> {
    pub cluster: &'a Cluster,
    pub scope: &'a Scope,
    pub sample: Option<&'a Sample>,
    pub monitoring: &'a MonitoringSnapshot,
}

pub(super) struct ConnectorView<'a> {
    pub connect: &'a str,
    pub connector: &'a PolledConnector,
    /// False if its topics and its group are in another Kafka cluster.
    pub is_local: bool,
    pub around: &'a Surroundings<'a>,
}

impl ConnectorView<'_> {
    pub fn has_topic(&self, topic: &str) -> bool {
        self.is_local && self.around.scope.topics.contains(topic) && self.connector.endpoints.has_topic(topic)
    }

    pub fn group_name(&self) -> Option<&str> {
        let group = self.connector.endpoints.group.as_deref();
        group.filter(|group| self.is_local && self.around.scope.groups.contains(group))
    }

    fn group(&self) -> Option<&GroupSnapshot> {
        self.around.sample?.visible_group(self.around.scope, self.group_name()?)
    }

    fn lag(&self) -> Figure {
        let Surroundings { cluster, scope, sample, .. } = self.around;
        match (self.group(), sample) {
            (Some(group), _) => {
                group.lag_over(group.topics.iter().filter(|lag| scope.topics.contains(&lag.topic)))
            }
            _ if !self.is_local => Figure::unavailable(
                "The connector reads from brokers that Weir does not recognise as part of this cluster.",
            ),
            _ if self.group_name().is_none() => {
                Figure::unavailable("You do not have permission to see the connector's consumer group.")
            }
            (None, None) => Figure::unavailable(cluster.why_not_sampled()),
            (None, Some(_)) => {
                Figure::unavailable("Weir has not seen the connector's consumer group in Kafka.")
            }
        }
    }

    pub fn summary(&self, max_topics: usize) -> Connector {
        let Surroundings { cluster, scope, monitoring, .. } = self.around;
        let PolledConnector { name, kind, class, state, status, tasks, cause, endpoints } = self.connector;
        let is_visible = |topic: &&String| self.is_local && scope.topics.contains(topic);
        let topics = endpoints.topics.iter().filter(is_visible);
        let group_status = self.group_name().and_then(|group| {
            monitoring.of_group(group, scope).map(|(_, assessment)| assessment.status()).max()
        });
        Connector {
            connect: self.connect.to_owned(),
            name: name.clone(),
            kind: (*kind).into(),
            class: class.clone(),
            state: (*state).into(),
            status: (*status).into(),
            task_count: tasks.map(|tasks| tasks.all),
            failed_tasks: tasks.map(|tasks| tasks.failed),
            cause: cause.as_ref().map(|cause| cause.in_words(may_see_messages(cluster, scope, endpoints))),
            topic_count: topics.clone().count() as i32,
            topics: topics.take(max_topics).cloned().collect(),
            dead_letter_topic: endpoints.dead_letter_topic.as_ref().filter(is_visible).cloned(),
            group: self.group_name().map(String::from),
            lag: endpoints.group.as_ref().map(|_| self.lag()),
            group_status: group_status.map(Into::into),
        }
    }
}

/// An exception's message often quotes the record that caused it. So it is shown only to those who may read the
/// connector's topics without masks.
pub fn may_see_messages(cluster: &Cluster, scope: &Scope, endpoints: &Endpoints) -> bool {
    let mut names = ResourceNames::of(None, &endpoints.topics);
    names.topic_prefixes.extend(endpoints.has_unknown_topics.then(String::new));
    scope.has_on(Permission::RecordRead, &names) && exposed_masks(cluster, scope, endpoints).is_none()
}

/// Describes the connector's topics that have masks which the caller may not lift.
pub fn exposed_masks(cluster: &Cluster, scope: &Scope, endpoints: &Endpoints) -> Option<String> {
    let masked = endpoints
        .topics
        .iter()
        .filter(|topic| !may_unmask(scope, topic) && !masks_of(cluster, topic).is_empty());
    let masked = Vec::from_iter(masked);
    if !masked.is_empty() {
        let is_hidden = masked.iter().any(|topic| !scope.topics.contains(topic));
        return Some(if is_hidden {
            "some of its topics".into()
        } else {
            weir_base::wording::listed(masked)
        });
    }
    let every_topic = ResourceNames { topic_prefixes: vec![String::new()], ..ResourceNames::default() };
    let could_be_masked = endpoints.has_unknown_topics && weir_formats::decoding::has_masks(cluster);
    (could_be_masked && !scope.has_on(Permission::RecordUnmask, &every_topic))
        .then(|| "topics that it may match".into())
}

impl Listed for ConnectorView<'_> {
    const FIELDS: &'static [&'static str] = &["connect", "type", "status", "failed_tasks", "lag"];
    const DEFAULT_SORT: &'static str = "-status";

    fn identity(&self) -> (&str, &str, i32) {
        (&self.connector.name, self.connect, 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        match field {
            "connect" => SortValue::text(self.connect),
            "type" => SortValue::text(self.connector.kind.as_str()),
            "status" => SortValue::number(self.connector.status as i64),
            "failed_tasks" => SortValue::number(self.connector.tasks?.failed),
            _ => {
                let topics = self.group()?.topics.iter();
                SortValue::number(total_lag(
                    topics.filter(|lag| self.around.scope.topics.contains(&lag.topic)),
                )?)
            }
        }
    }

    fn matches(&self, search: &Search) -> bool {
        search.finds(&self.connector.name)
    }
}
