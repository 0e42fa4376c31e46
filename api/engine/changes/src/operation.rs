//! What each kind of change supplies to the common path. The types that implement it are stored.

use std::any::Any;
use std::collections::BTreeMap;
use std::hash::Hash;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::{Error, ErrorKind, Result, Scope, opaque};
use weir_cluster::clusters::Cluster;
use weir_model::changes::{ChangeKind, Effect, Preview};
use weir_protocol::{OptionalApi, Outcomes, TakeOutcome};

use crate::any_operation::AnyOperation;
use crate::context::Context;
use crate::destination::Destination;
use crate::findings::Findings;
use crate::job::{JobClaim, JobEnd};
use crate::long_running::Runner;

/// A kind of change. Its value is stored as the plan, so its fields can only be added to, with defaults.
pub trait Operation: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name under which its plans are stored. It must never change.
    const TAG: &str;

    /// A job is carried out by `run_job`, in place of `send` and `observe`.
    const IS_JOB: bool = false;

    /// Why a step could not be read back.
    type ReadError: ReadBackError;

    fn kind(&self) -> ChangeKind;

    fn about(&self) -> ChangeDescription<'_>;

    fn destination(&self) -> Destination;

    /// What this very change does, besides what every change of its kind does.
    fn further_effects(&self) -> Vec<Effect> {
        Vec::new()
    }

    /// The requests that it is sent by, unless its preview tries them out. A cluster that lacks one blocks it.
    fn requests(&self) -> Vec<OptionalApi> {
        Vec::new()
    }

    /// The names on which it needs its permission.
    fn affected_names(&self) -> ResourceNames {
        let about = self.about();
        ResourceNames::of(about.resource.group(), &about.topics)
    }

    /// The names that it changes under another permission, which `replan` checks. An approver needs their right on
    /// these too.
    fn further_names(&self) -> ResourceNames {
        ResourceNames::default()
    }

    /// The operations that it is made of, if any.
    fn parts(&self) -> Vec<&dyn Any> {
        Vec::new()
    }

    /// `send` and `observe` give one answer for each of these, in order.
    fn steps(&self) -> Vec<Step>;

    /// What must be the same at this stage as it was at the preview.
    fn facts(&self, stage: Replan) -> Facts;

    fn preview(&self, scope: &Scope) -> Preview;

    /// Adds figures that are no part of the plan, and are worked out afresh each time that an open change is
    /// shown.
    fn add_live_figures(&self, _preview: &mut Preview, _cluster: &Cluster, _scope: &Scope) {}

    /// Reads the system that it changes, and works the change out again.
    fn replan(&self, context: &Context, stage: Replan) -> impl Future<Output = Result<Plan>> + Send;

    /// The blockers that a scheduled change is still waiting for. `earlier` is the result of the last check.
    fn awaited_blockers(
        &self,
        _context: &Context,
        _earlier: &Findings,
    ) -> impl Future<Output = Result<Findings>> + Send {
        async { Err(Error::internal("this kind of change can't be scheduled")) }
    }

    /// Every kind but a job has this, and `observe`.
    fn send(&self, _context: &Context) -> impl Future<Output = Vec<Sent>> + Send {
        async { vec![Sent::Refused("this kind of change can't be sent".into()); self.steps().len()] }
    }

    /// It starts from the claim's checkpoint, if there is one. After an error the job is taken over.
    fn run_job(&self, _claim: &mut JobClaim<'_>) -> impl Future<Output = Result<JobEnd>> + Send {
        async { Err(Error::internal("this kind of change is no job")) }
    }

    /// For a change that goes on after it has been sent. `is_resumed` is set if it was taken over halfway.
    fn runner(&self, _is_resumed: bool) -> Option<Box<dyn Runner + '_>> {
        None
    }

    fn observe(
        &self,
        _context: &Context,
    ) -> impl Future<Output = Vec<Result<Observed, Self::ReadError>>> + Send {
        async { self.steps().iter().map(|_| Ok(Observed::Untraceable(None))).collect() }
    }

    /// Erases the secrets that were stored only to be sent, and returns whether there were any.
    fn erase_secrets(&mut self) -> bool {
        false
    }

    /// Plans the undo. `made` says for each step whether it was, or may have been, applied.
    fn undo(&self, _context: &Context, _made: &[bool]) -> impl Future<Output = Result<Plan>> + Send {
        async { Err(cannot_be_undone(self.kind())) }
    }
}

pub trait ReadBackError: std::fmt::Display {
    /// Whether trying again is of no use.
    fn is_denied(&self) -> bool;
}

impl ReadBackError for weir_protocol::Error {
    fn is_denied(&self) -> bool {
        weir_protocol::Error::is_denied(self)
    }
}

impl ReadBackError for Error {
    fn is_denied(&self) -> bool {
        self.kind == ErrorKind::Forbidden
    }
}

pub fn cannot_be_undone(kind: ChangeKind) -> Error {
    let reason = kind.irreversible().unwrap_or_default();
    Error::new(ErrorKind::Unsupported, "not_supported", format!("This change can't be undone. {reason}"))
}

pub struct Plan {
    pub operation: AnyOperation,
    pub findings: Findings,
    /// The id of the change that it undoes.
    pub undoes: Option<String>,
    /// What the user must confirm, if the operation itself asks for no confirmation.
    pub confirmation: Option<String>,
}

impl Plan {
    pub fn new(operation: impl Operation, findings: Findings) -> Self {
        Self { operation: AnyOperation::new(operation), findings, undoes: None, confirmation: None }
    }
}

/// Why a change is worked out again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Replan {
    /// To apply it now, with the very values that were previewed.
    Now,
    /// To apply it after waiting, by the previewed rule and on the previewed scope.
    Scheduled,
    /// For a new preview of the same request.
    Again,
}

pub struct ChangeDescription<'a> {
    pub summary: String,
    pub resource: Resource<'a>,
    pub topics: Vec<String>,
    /// Set if it moves offsets, deletes, aborts or takes access away.
    pub confirmation: Option<String>,
}

/// Changes to one resource run one at a time.
pub enum Resource<'a> {
    Group(&'a str),
    Topic(&'a str),
    /// A Connect cluster's name, and the connector's.
    Connector(&'a str, &'a str),
    Subject(&'a str),
    /// None stands for all brokers.
    Broker(Option<i32>),
    /// Anything else, under a name that starts with its kind. Its digest is stored, so the name must never
    /// change.
    Named(String),
}

impl<'a> Resource<'a> {
    pub fn group(&self) -> Option<&'a str> {
        if let Self::Group(name) = self { Some(name) } else { None }
    }

    pub(crate) fn digest(&self) -> Vec<u8> {
        let name = match self {
            Self::Group(name) => &format!("group {name}"),
            Self::Topic(name) => &format!("topic {name}"),
            Self::Connector(connect, name) => &format!("connector {connect} {name}"),
            Self::Subject(name) => &format!("subject {name}"),
            Self::Broker(id) => &format!("broker {}", id.unwrap_or(-1)),
            Self::Named(name) => name,
        };
        opaque::digest(name).to_vec()
    }
}

/// Values by their description, which must fit the sentence "… was 4 and is now 5".
pub type Facts = BTreeMap<String, String>;

/// The answer to a step. Each cause is written to be part of a sentence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sent {
    Accepted,
    /// It was certainly not made.
    Refused(String),
    /// Someone called it off before it was made.
    Cancelled(String),
    /// It may have been made. Only reading it back can tell.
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

/// What reading back shows of a step.
#[derive(Debug, Clone, PartialEq)]
pub enum Observed {
    Made,
    /// It was made, and something has then gone wrong. The text is written to be part of a sentence.
    MadeWithTrouble(String),
    NotMade,
    /// The value is neither the old nor the intended one. The text is written to be part of a sentence.
    Other(String),
    /// What is read can't show whether it was made, as after a restart, so only the answer can tell. The text says what
    /// else is wrong, and is written to be part of a sentence.
    Untraceable(Option<String>),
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

pub(crate) fn all_effects(kind: ChangeKind, further: &[Effect]) -> Vec<Effect> {
    let has = |effect: &Effect| {
        *effect == Effect::ChangesAnything || kind.effect() == Some(*effect) || further.contains(effect)
    };
    Effect::ALL.iter().copied().filter(has).collect()
}
