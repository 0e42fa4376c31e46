//! An event as the store holds it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_base::database::to_stored;
use weir_base::time::millis;
use weir_base::{Result, opaque};
use weir_model::acls::Acl;
use weir_model::principals::QuotaEntity;
use weir_model::timeline::EventKind;
use weir_protocol::BrokerId;
use weir_store::EventRow;

pub(crate) const RETENTION: Duration = Duration::from_hours(30 * 24);
/// The row's subject for an event that may concern any topic or group.
pub(crate) const ANY_SUBJECT: &str = "";

/// Its fields can only be added to, with defaults.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Event {
    pub kind: EventKind,
    pub subject: Subject,
    /// It is a column of the row.
    #[serde(skip)]
    pub at: i64,
    /// When Weir last saw things as they were before.
    pub since: Option<i64>,
    /// The start of a sentence, such as "The settings of orders were changed".
    pub what: String,
    /// What follows that, after a colon.
    pub detail: Option<String>,
    /// Somebody did this on purpose, so its sentence says whether that was in Weir.
    pub is_deliberate: bool,
    /// The change by which Weir did it.
    pub change_id: Option<String>,
    /// The name and the new value that a step of such a change would have.
    #[serde(skip)]
    pub step: Option<(String, Option<String>)>,
}

/// What an event is about. It decides whose timeline the event is on, and who may see it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Subject {
    Cluster,
    Brokers(Vec<BrokerId>),
    Topic {
        name: String,
        /// Those that gained or lost a leadership or a replica.
        brokers: Vec<BrokerId>,
        /// For a deleted topic, the groups that read it, since they no longer have it.
        readers: Vec<String>,
    },
    Schema {
        topic: String,
        subject: String,
    },
    Group {
        name: String,
        topic: Option<String>,
    },
    Acl(Acl),
    Quota {
        entity: QuotaEntity,
        /// Those that had a member with its client id.
        groups: Vec<String>,
    },
    Connector {
        connect: String,
        name: String,
        group: Option<String>,
        topics: Vec<String>,
    },
}

impl Subject {
    pub fn topic(name: &str) -> Self {
        Self::Topic { name: name.to_owned(), brokers: Vec::new(), readers: Vec::new() }
    }

    fn index(&self) -> String {
        match self {
            Self::Topic { name, readers, .. } if readers.is_empty() => topic_index(name),
            Self::Schema { topic, .. } => topic_index(topic),
            Self::Group { name, .. } => group_index(name),
            _ => ANY_SUBJECT.to_owned(),
        }
    }
}

pub(crate) fn topic_index(name: &str) -> String {
    index_of("topic", name)
}

pub(crate) fn group_index(name: &str) -> String {
    index_of("group", name)
}

/// It is a digest, since a group's name can be 32 KiB long and can contain NUL.
fn index_of(kind: &str, name: &str) -> String {
    opaque::to_text(&opaque::digest(&format!("{kind} {name}"))[..12])
}

impl Event {
    /// The round that finds it sets `at`, unless that has been done.
    pub fn new(kind: EventKind, subject: Subject, since: Option<i64>, what: String) -> Self {
        Self {
            kind,
            subject,
            at: 0,
            since,
            what,
            detail: None,
            is_deliberate: false,
            change_id: None,
            step: None,
        }
    }

    pub fn deliberate(self) -> Self {
        Self { is_deliberate: true, ..self }
    }

    pub fn with_detail(self, detail: String) -> Self {
        Self { detail: Some(detail), ..self }
    }

    pub fn with_step(self, target: &str, after: Option<&str>) -> Self {
        Self { step: Some((target.to_owned(), after.map(str::to_owned))), ..self }
    }

    pub fn message(&self) -> String {
        let detail = self.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
        format!("{}{}{detail}.", self.what, self.place())
    }

    /// Where it was done, to follow a verb.
    pub fn place(&self) -> &'static str {
        match (self.is_deliberate, &self.change_id) {
            (false, _) => "",
            (true, Some(_)) => " in Weir",
            (true, None) => " outside Weir",
        }
    }

    pub fn to_row(&self, cluster_id: &str) -> Result<EventRow> {
        Ok(EventRow {
            id: weir_store::new_id(),
            cluster_id: cluster_id.to_owned(),
            at: self.at,
            subject: self.subject.index(),
            kind: self.kind.as_str().to_owned(),
            keep_until: self.at + millis(RETENTION),
            event: to_stored(self)?,
        })
    }
}
