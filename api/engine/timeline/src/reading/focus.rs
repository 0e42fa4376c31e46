//! Decides what belongs on one timeline, and what its reader may see of that.

use std::collections::BTreeSet;
use std::sync::Arc;

use weir_base::{Result, Scope};
use weir_changes::SentChange;
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::{Sample, group_not_sampled, topic_not_found};
use weir_cluster::visibility::{self, VisibleUsers};
use weir_model::access::Permission;
use weir_model::acls::AclResourceType;
use weir_model::alerts::Alert;
use weir_model::changes::ChangeKind;
use weir_model::timeline::EventKind;
use weir_protocol::BrokerId;

use crate::access::{Clients, KnownAccess};
use crate::event::{ANY_SUBJECT, Subject, group_index, topic_index};

/// Beyond this, events are picked out after reading them, since a query can have only so many parameters.
const MAX_INDEXED_TOPICS: usize = 500;

/// Whose timeline it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Focus<'a> {
    Cluster,
    Broker(BrokerId),
    Topic(&'a str),
    Group(&'a str),
}

/// One timeline, for one reader.
pub(super) struct Viewpoint<'a> {
    pub focus: Focus<'a>,
    pub scope: &'a Scope,
    /// The topic, or the group's topics.
    topics: BTreeSet<Arc<str>>,
    /// The broker, or those that hold the topics or coordinate the group.
    brokers: BTreeSet<BrokerId>,
    clients: Option<Clients>,
    /// Each is None if the reader lacks the permission altogether.
    visible_users: Option<VisibleUsers>,
    acl_scope: Option<Scope>,
    schema_scope: Option<Scope>,
}

impl<'a> Viewpoint<'a> {
    /// A cluster's timeline needs no sample, so it works during an outage.
    pub async fn new(cluster: &Arc<Cluster>, scope: &'a Scope, focus: Focus<'a>) -> Result<Self> {
        let access = KnownAccess::of(cluster).await?;
        let under = |permission| scope.has(permission).then(|| scope.working_under(permission));
        let mut viewpoint = Self {
            focus,
            scope,
            topics: BTreeSet::new(),
            brokers: BTreeSet::new(),
            clients: None,
            visible_users: access.visible_users(scope),
            acl_scope: under(Permission::AccessRuleRead),
            schema_scope: under(Permission::SchemaRead),
        };
        if focus != Focus::Cluster {
            viewpoint.find_surroundings(&*cluster.sample().await?, &access)?;
        }
        Ok(viewpoint)
    }

    fn find_surroundings(&mut self, sample: &Sample, access: &KnownAccess) -> Result<()> {
        match self.focus {
            Focus::Cluster => {}
            Focus::Broker(id) => _ = self.brokers.insert(sample.broker(id)?.id),
            Focus::Topic(name) => {
                let topic = sample.visible_topic(self.scope, name).ok_or_else(|| topic_not_found(name))?;
                self.topics.insert(topic.metadata.name.clone());
            }
            Focus::Group(name) => {
                let group = sample.visible_group(self.scope, name).ok_or_else(|| group_not_sampled(name))?;
                let topics = group.topics.iter().map(|lag| lag.topic.clone());
                self.topics.extend(topics.filter(|topic| self.scope.topics.contains(topic)));
                self.brokers.insert(group.listing.coordinator);
                self.clients = Some(Clients::of(group, access));
            }
        }
        let partitions = self
            .topics
            .iter()
            .filter_map(|name| sample.topics.get(name))
            .flat_map(|it| &it.metadata.partitions);
        self.brokers.extend(partitions.flat_map(|partition| &partition.replicas));
        Ok(())
    }

    fn group(&self) -> Option<&'a str> {
        if let Focus::Group(name) = self.focus { Some(name) } else { None }
    }

    /// The subjects of the rows that may concern it. None stands for all.
    pub fn subjects(&self) -> Option<Vec<String>> {
        let is_indexed = matches!(self.focus, Focus::Topic(_) | Focus::Group(_))
            && self.topics.len() <= MAX_INDEXED_TOPICS;
        let own = self.topics.iter().map(|topic| topic_index(topic)).chain(self.group().map(group_index));
        is_indexed.then(|| own.chain([ANY_SUBJECT.to_owned()]).collect())
    }

    /// The kinds of row that may concern it. None stands for all.
    pub fn kinds(&self) -> Option<&'static [EventKind]> {
        use EventKind::*;
        const OF_BROKERS: &[EventKind] = &[
            SettingsChanged,
            BrokerLeft,
            BrokerJoined,
            LeadersChanged,
            ReplicasMoved,
            IsrShrank,
            IsrExpanded,
            Gap,
        ];
        matches!(self.focus, Focus::Broker(_)).then_some(OF_BROKERS)
    }

    pub fn concerns(&self, subject: &Subject) -> bool {
        let has_group = |names: &[String]| names.iter().any(|name| self.group() == Some(name));
        let has_broker = |ids: &[BrokerId]| ids.iter().any(|id| self.brokers.contains(id));
        match subject {
            _ if self.focus == Focus::Cluster => true,
            Subject::Cluster => true,
            Subject::Brokers(ids) => has_broker(ids),
            Subject::Topic { brokers, .. } if matches!(self.focus, Focus::Broker(_)) => has_broker(brokers),
            Subject::Topic { name, readers, .. } => self.topics.contains(name.as_str()) || has_group(readers),
            Subject::Schema { topic, .. } => self.topics.contains(topic.as_str()),
            Subject::Group { name, .. } => self.group() == Some(name),
            Subject::Acl(acl) => {
                self.group().is_some_and(|group| acl.covers(AclResourceType::Group, group))
                    || self.topics.iter().any(|topic| acl.covers(AclResourceType::Topic, topic))
            }
            Subject::Quota { entity, groups } => {
                has_group(groups) || self.clients.as_ref().is_some_and(|clients| clients.may_match(entity))
            }
            // Another reader of a group's topic does not concern the group, but a writer does.
            Subject::Connector { group: Some(group), .. } if self.group().is_some() => {
                self.group() == Some(group)
            }
            Subject::Connector { topics, .. } => {
                topics.iter().any(|topic| self.topics.contains(topic.as_str()))
            }
        }
    }

    pub fn may_see(&self, subject: &Subject) -> bool {
        let Scope { topics, groups, connectors, .. } = self.scope;
        match subject {
            Subject::Cluster | Subject::Brokers(_) => true,
            Subject::Topic { name, .. } => topics.contains(name),
            Subject::Schema { topic, subject } => self.schema_scope.as_ref().is_some_and(|scope| {
                topics.contains(topic) && weir_formats::schemas::is_visible(scope, subject)
            }),
            Subject::Group { name, topic } => {
                groups.contains(name) && topic.iter().all(|topic| topics.contains(topic))
            }
            Subject::Acl(acl) => {
                self.acl_scope.as_ref().is_some_and(|scope| visibility::is_visible(scope, acl))
            }
            Subject::Quota { entity, .. } => {
                self.visible_users.as_ref().is_some_and(|users| users.has_quota(entity))
            }
            Subject::Connector { name, .. } => connectors.contains(name),
        }
    }

    pub fn concerns_change(&self, change: &SentChange) -> bool {
        match (self.focus, change.group()) {
            (Focus::Cluster, _) => true,
            (Focus::Broker(id), _) => {
                change.is_to_broker(id)
                    || matches!(change.kind(), Some(ChangeKind::Reassignment | ChangeKind::LeaderElection))
            }
            (_, Some(group)) => self.group() == Some(group),
            (_, None) => change.topics().iter().any(|topic| self.topics.contains(topic.as_str())),
        }
    }

    pub fn concerns_alert(&self, alert: &Alert) -> bool {
        match self.focus {
            Focus::Cluster => true,
            Focus::Broker(id) => alert.broker == Some(id),
            Focus::Group(name) if alert.group.is_some() => alert.group.as_deref() == Some(name),
            Focus::Topic(_) | Focus::Group(_) => {
                alert.topic.as_deref().is_some_and(|topic| self.topics.contains(topic))
            }
        }
    }
}
