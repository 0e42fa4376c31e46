//! What each kind of change supplies to the common path. The types that implement it are stored.

use crate::access::Reach;
use crate::{brokers, placement, principals, sources};
use std::collections::BTreeMap;
use std::hash::Hash;

use serde::{Deserialize, Serialize};
use weir_model::changes::{ChangeKind, Effect, Preview};

use weir_protocol::{Outcomes, TakeOutcome};

use super::{Context, Destination, Findings};
use crate::{Error, ErrorKind, Result, Scope, acls, groups, opaque, records, settings, topics, transactions};

pub(crate) trait Kind {
    fn kind(&self) -> ChangeKind;

    fn about(&self) -> About<'_>;

    /// What this very change does, besides what every change of its kind does.
    fn further_effects(&self) -> Vec<Effect> {
        Vec::new()
    }

    fn destination(&self) -> Destination {
        match self.about().resource {
            Resource::Group(_) => Destination::GroupLogs,
            Resource::Transaction(_) => Destination::TransactionLog,
            Resource::Source(_) => Destination::Weir,
            _ => Destination::Metadata,
        }
    }

    /// The names on which it needs its permission.
    fn reach(&self) -> Reach {
        let about = self.about();
        Reach::of(about.resource.group(), &about.topics)
    }

    /// `send` and `observe` give one answer for each of these, in order.
    fn steps(&self) -> Vec<Step>;

    /// What must be the same at this stage as it was at the preview.
    fn facts(&self, stage: Replan) -> Facts;

    fn preview(&self, scope: &Scope) -> Preview;

    /// Reads Kafka, and works the change out again.
    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan>;

    async fn send(&self, context: &Context) -> Vec<Sent>;

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>>;

    /// Drops what was kept only so that it could be sent, and says whether there was any.
    fn erase_secrets(&mut self) -> bool {
        false
    }

    /// Plans the way back from the steps that were, or may have been, `made`.
    async fn undo(&self, _context: &Context, _made: &[bool]) -> Result<Plan> {
        Err(cannot_be_undone(self.kind()))
    }
}

pub(crate) fn cannot_be_undone(kind: ChangeKind) -> Error {
    let reason = kind.irreversible().unwrap_or_default();
    Error::new(ErrorKind::Unsupported, "not_supported", format!("It can't be undone. {reason}"))
}

pub(crate) struct Plan {
    pub work: Work,
    pub findings: Findings,
    /// The id of the change that it undoes.
    pub undoes: Option<String>,
    /// What to confirm, if the work itself asks for nothing.
    pub confirmation: Option<String>,
}

impl Plan {
    pub fn new(work: impl Into<Work>, findings: Findings) -> Self {
        Self { work: work.into(), findings, undoes: None, confirmation: None }
    }
}

/// Why a change is worked out again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Replan {
    /// To apply it now, with the very values that were previewed.
    Now,
    /// To apply it after waiting, by the previewed rule and on the previewed scope.
    Scheduled,
    /// For a new preview of the same request.
    Again,
}

pub(crate) struct About<'a> {
    pub summary: String,
    pub resource: Resource<'a>,
    pub topics: Vec<String>,
    /// Set if it moves offsets, deletes, aborts or takes access away.
    pub confirmation: Option<String>,
}

/// Changes to one resource run one at a time.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Resource<'a> {
    Group(&'a str),
    Topic(&'a str),
    Acls,
    Transaction(&'a str),
    Reassignment,
    Steering,
    Leaders,
    /// None for all of them.
    Broker(Option<i32>),
    Credentials(&'a str),
    Quotas,
    /// By its id.
    Source(&'a str),
}

impl<'a> Resource<'a> {
    pub fn group(self) -> Option<&'a str> {
        if let Self::Group(name) = self { Some(name) } else { None }
    }

    pub fn digest(self) -> Vec<u8> {
        let name = match self {
            Self::Group(name) => format!("group {name}"),
            Self::Topic(name) => format!("topic {name}"),
            Self::Acls => "acls".to_owned(),
            Self::Reassignment => "reassignment".to_owned(),
            Self::Steering => "steering".to_owned(),
            Self::Leaders => "leaders".to_owned(),
            Self::Broker(id) => format!("broker {}", id.unwrap_or(-1)),
            Self::Credentials(user) => format!("credentials {user}"),
            Self::Quotas => "quotas".to_owned(),
            Self::Source(id) => format!("source {id}"),
            Self::Transaction(id) => format!("transaction {id}"),
        };
        opaque::digest(&name).to_vec()
    }
}

/// Values, each under words that fit "… was 4 and is now 5".
pub(crate) type Facts = BTreeMap<String, String>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Step {
    pub target: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Step {
    pub fn new<T: ToString>(target: impl ToString, before: Option<T>, after: Option<T>) -> Self {
        let text = |value: Option<T>| value.map(|value| value.to_string());
        Self { target: target.to_string(), before: text(before), after: text(after) }
    }
}

/// Kafka's answer to a step. The causes are clauses.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Sent {
    Accepted,
    /// It was certainly not made.
    Refused(String),
    /// Only reading can tell.
    InDoubt(String),
}

impl Sent {
    /// Kafka's answers, in the order of `keys`.
    pub fn each<K: Eq + Hash>(keys: impl Iterator<Item = K>, mut answers: Outcomes<K, ()>) -> Vec<Self> {
        keys.map(|key| answers.take_outcome(&key).into()).collect()
    }
}

impl From<weir_protocol::Result<()>> for Sent {
    fn from(answer: weir_protocol::Result<()>) -> Self {
        match answer {
            Ok(()) => Self::Accepted,
            Err(cause) if cause.may_have_been_made() => Self::InDoubt(cause.to_string()),
            Err(cause) => Self::Refused(cause.to_string()),
        }
    }
}

/// What reading Kafka shows of a step.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Observed {
    Made,
    NotMade,
    /// Neither the value before nor the one aimed at, as a clause.
    Other(String),
}

impl Observed {
    pub fn made_if(is_made: bool) -> Self {
        if is_made { Self::Made } else { Self::NotMade }
    }

    pub fn comparing<T: PartialEq + ToString>(found: Option<T>, before: Option<T>, after: Option<T>) -> Self {
        match found {
            _ if found == after => Self::Made,
            _ if found == before => Self::NotMade,
            Some(found) => Self::Other(format!("it is now {}", found.to_string())),
            None => Self::Other("it now has no value".to_owned()),
        }
    }
}

macro_rules! works {
    ($($variant:ident($kind:ty),)*) => {
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum Work {
            $($variant($kind),)*
        }

        $(impl From<$kind> for Work {
            fn from(work: $kind) -> Self {
                Self::$variant(work)
            }
        })*

        impl Kind for Work {
            fn kind(&self) -> ChangeKind {
                match self { $(Self::$variant(work) => work.kind(),)* }
            }

            fn about(&self) -> About<'_> {
                match self { $(Self::$variant(work) => work.about(),)* }
            }

            fn further_effects(&self) -> Vec<Effect> {
                match self { $(Self::$variant(work) => work.further_effects(),)* }
            }

            fn destination(&self) -> Destination {
                match self { $(Self::$variant(work) => work.destination(),)* }
            }

            fn reach(&self) -> Reach {
                match self { $(Self::$variant(work) => work.reach(),)* }
            }

            fn steps(&self) -> Vec<Step> {
                match self { $(Self::$variant(work) => work.steps(),)* }
            }

            fn facts(&self, stage: Replan) -> Facts {
                match self { $(Self::$variant(work) => work.facts(stage),)* }
            }

            fn preview(&self, scope: &Scope) -> Preview {
                match self { $(Self::$variant(work) => work.preview(scope),)* }
            }

            fn erase_secrets(&mut self) -> bool {
                match self { $(Self::$variant(work) => work.erase_secrets(),)* }
            }

            async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
                match self { $(Self::$variant(work) => Box::pin(work.replan(context, stage)).await,)* }
            }

            async fn send(&self, context: &Context) -> Vec<Sent> {
                match self { $(Self::$variant(work) => Box::pin(work.send(context)).await,)* }
            }

            async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
                match self { $(Self::$variant(work) => Box::pin(work.observe(context)).await,)* }
            }

            async fn undo(&self, context: &Context, made: &[bool]) -> Result<Plan> {
                match self { $(Self::$variant(work) => Box::pin(work.undo(context, made)).await,)* }
            }
        }
    };
}

works! {
    MoveOffsets(groups::MoveOffsets),
    DeleteOffsets(groups::DeleteOffsets),
    RemoveMember(groups::RemoveMember),
    Configure(settings::Configure),
    Truncate(topics::Truncate),
    CreateTopic(topics::CreateTopic),
    AddPartitions(topics::AddPartitions),
    DeleteTopic(topics::DeleteTopic),
    Republish(records::Republish),
    ChangeAcls(acls::ChangeAcls),
    AbortTransaction(transactions::AbortTransaction),
    AbortHanging(transactions::AbortHanging),
    Reassign(placement::Reassign),
    Steer(placement::Steer),
    ElectLeaders(placement::ElectLeaders),
    ForgetBroker(brokers::ForgetBroker),
    ConfigureAtRunTime(settings::ConfigureAtRunTime),
    ChangeCredentials(principals::ChangeCredentials),
    ChangeQuota(principals::ChangeQuota),
    RemoveRows(sources::RemoveRows),
}

impl Work {
    pub fn effects(&self) -> Vec<Effect> {
        all_effects(self.kind(), &self.further_effects())
    }
}

pub(super) fn all_effects(kind: ChangeKind, further: &[Effect]) -> Vec<Effect> {
    let has = |effect: &Effect| {
        *effect == Effect::ChangesAnything || kind.effect() == Some(*effect) || further.contains(effect)
    };
    Effect::ALL.iter().copied().filter(has).collect()
}
