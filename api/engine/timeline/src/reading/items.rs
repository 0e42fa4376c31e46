//! Turns stored events, Weir's own changes and alerts into the items that a timeline is made of.

use weir_base::Scope;
use weir_base::links::Links;
use weir_base::wording::{named, sentence, shown};
use weir_changes::SentChange;
use weir_model::access::Permission;
use weir_model::alerts::{Alert, AlertState};
use weir_model::changes::{ChangeKind, ChangeState};
use weir_model::timeline::{EventKind, EventOrigin};

use crate::event::{Event, Subject};

#[derive(Debug, Clone)]
pub(super) struct Item {
    pub at: i64,
    pub id: String,
    pub since: Option<i64>,
    pub kind: EventKind,
    pub origin: Option<EventOrigin>,
    pub is_deliberate: bool,
    pub message: String,
    /// What it is about, for the sentence of a run.
    pub name: String,
    pub link: Option<String>,
    /// It is kept from a reader who may not see the change.
    pub change_id: Option<String>,
    /// Set if the reader may see the change.
    pub change: Option<VisibleChange>,
}

#[derive(Debug, Clone)]
pub(super) struct VisibleChange {
    pub actor: Option<String>,
    pub audit_id: Option<String>,
}

impl VisibleChange {
    pub fn of(change: &SentChange, scope: &Scope) -> Self {
        let (actor, audit_id) = change.actor_and_audit_id().unzip();
        Self {
            actor: actor.map(Into::into),
            audit_id: audit_id.filter(|_| scope.has(Permission::AuditRead)).map(Into::into),
        }
    }
}

impl Item {
    pub fn position(&self) -> (i64, &str) {
        (self.at, &self.id)
    }

    fn new(at: i64, id: String, kind: EventKind, message: String) -> Self {
        let (since, origin, is_deliberate, name, link, change_id, change) = Default::default();
        Self { at, id, since, kind, origin, is_deliberate, message, name, link, change_id, change }
    }

    pub fn of_event(id: String, event: Event, links: Links) -> Self {
        let (name, link) = match &event.subject {
            Subject::Cluster => (String::new(), None),
            Subject::Brokers(ids) => (named("broker", ids), ids.first().map(|id| links.broker(*id))),
            Subject::Topic { name, .. } => {
                (name.clone(), (event.kind != EventKind::TopicDeleted).then(|| links.topic(name, "")))
            }
            Subject::Schema { topic, .. } => (topic.clone(), Some(links.topic(topic, "/records"))),
            Subject::Group { name, .. } => (shown(name), Some(links.group(name))),
            Subject::Acl(acl) => (shown(&acl.principal), Some(links.to("/acls"))),
            Subject::Quota { entity, .. } => (entity.to_string(), Some(links.to("/quotas"))),
            Subject::Connector { connect, name, .. } => (shown(name), Some(links.connector(connect, name))),
        };
        let origin = if event.change_id.is_some() { EventOrigin::Weir } else { EventOrigin::Outside };
        let message = event.message();
        Self {
            since: event.since,
            origin: (event.kind != EventKind::Gap).then_some(origin),
            is_deliberate: event.is_deliberate,
            name,
            link,
            change_id: event.change_id,
            ..Self::new(event.at, id, event.kind, message)
        }
    }

    /// Says only that something has changed, for an event whose names are not for every reader of an alert.
    pub fn without_names(id: String, event: Event, links: Links) -> Option<Self> {
        let (what, name) = match &event.subject {
            Subject::Acl(_) => {
                ("An ACL on the group or its topic was changed".to_owned(), "the group or its topic")
            }
            Subject::Quota { .. } => {
                ("A quota that may apply to its clients was changed".to_owned(), "its clients")
            }
            Subject::Schema { .. } => (event.what.clone(), "its topic"),
            _ => return None,
        };
        Some(Self { name: name.into(), ..Self::of_event(id, Event { what, detail: None, ..event }, links) })
    }

    pub fn of_change(change: &SentChange, scope: &Scope) -> Self {
        let how = match change.state() {
            ChangeState::Applying => "is being applied",
            ChangeState::Partial => "was applied in part",
            ChangeState::Unknown => "may have been applied",
            ChangeState::Cancelled => "was started and then cancelled",
            _ => "was applied",
        };
        let message = sentence(format!("a change {how} in Weir: {}", change.summary()));
        Self {
            origin: Some(EventOrigin::Weir),
            is_deliberate: true,
            change_id: Some(change.id().to_owned()),
            change: Some(VisibleChange::of(change, scope)),
            // This id sorts before those of the change's events, so the page that decides on it has read them.
            ..Self::new(change.sent_at(), format!("weir-{}", change.id()), kind_of(change.kind()), message)
        }
    }

    pub fn of_alert(alert: &Alert) -> impl Iterator<Item = Self> {
        let Alert { id, rule, title, .. } = alert;
        let fired = format!("The alert {rule} fired: {}", alert.fired_as.as_ref().unwrap_or(title));
        let ended = match alert.state {
            AlertState::Closed => format!("The alert {rule} was closed without a recovery: {title}"),
            _ => format!("The alert {rule} was resolved: {title}"),
        };
        let moments =
            [(alert.fired_at, EventKind::AlertFired, fired), (alert.ended_at, EventKind::AlertEnded, ended)];
        moments.into_iter().filter_map(move |(at, kind, message)| {
            let item =
                Self::new(at?.timestamp_millis(), format!("{id}-{}", kind.as_str()), kind, sentence(message));
            Some(Self { name: rule.clone(), link: Some(alert.link.clone()), ..item })
        })
    }
}

fn kind_of(change: Option<ChangeKind>) -> EventKind {
    use ChangeKind::*;
    match change {
        Some(TopicCreation) => EventKind::TopicCreated,
        Some(TopicDeletion) => EventKind::TopicDeleted,
        Some(PartitionAddition) => EventKind::PartitionsAdded,
        Some(ConfigChange | BrokerConfigChange | GroupConfigChange) => EventKind::SettingsChanged,
        Some(AclChange) => EventKind::AclsChanged,
        Some(QuotaChange) => EventKind::QuotaChanged,
        Some(Reassignment) => EventKind::ReplicasMoved,
        Some(LeaderElection) => EventKind::LeadersChanged,
        Some(OffsetReset | RecordSkip | Purge) => EventKind::OffsetsMoved,
        Some(
            ConnectorCreation
            | ConnectorConfigChange
            | ConnectorStateChange
            | ConnectorRestart
            | ConnectorDeletion,
        ) => EventKind::ConnectorChanged,
        _ => EventKind::Change,
    }
}
