//! An operation of any kind, and the table by which a stored one is decoded.

use std::any::Any;
use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use futures_util::future::BoxFuture;
use serde::Serialize;
use serde::ser::{Error as _, SerializeMap};
use serde_json::value::RawValue;
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::{Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_model::changes::{ChangeKind, Effect, Preview};
use weir_protocol::OptionalApi;

use crate::context::Context;
use crate::destination::Destination;
use crate::findings::Findings;
use crate::job::{JobClaim, JobEnd};
use crate::long_running::Runner;
use crate::operation::{
    ChangeDescription, Facts, Observed, Operation, Plan, ReadBackError, Replan, Sent, all_effects,
};

pub struct AnyOperation(Box<dyn DynOperation>);

impl AnyOperation {
    pub(crate) fn new(operation: impl Operation) -> Self {
        Self(Box::new(Erased(operation)))
    }

    /// Returns the operation, or its part of that type. It is None if there is none.
    pub fn downcast<T: Operation>(&self) -> Option<&T> {
        self.as_any().downcast_ref().or_else(|| self.parts().into_iter().find_map(|part| part.downcast_ref()))
    }

    pub(crate) fn effects(&self) -> Vec<Effect> {
        all_effects(self.kind(), &self.further_effects())
    }
}

impl Deref for AnyOperation {
    type Target = dyn DynOperation;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl DerefMut for AnyOperation {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.0
    }
}

/// An operation is stored as an object with one field, which is named by its tag.
pub(crate) type TaggedJson = BTreeMap<String, Box<RawValue>>;

impl Serialize for AnyOperation {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(Some(1))?;
        object.serialize_entry(self.tag(), &self.to_json().map_err(S::Error::custom)?)?;
        object.end()
    }
}

type Decode = fn(&RawValue) -> serde_json::Result<AnyOperation>;

/// Every kind of operation that the subjects have registered.
#[derive(Default)]
pub struct OperationKinds(BTreeMap<&'static str, Decode>);

impl OperationKinds {
    pub fn add<T: Operation>(&mut self) {
        let earlier =
            self.0.insert(T::TAG, |json| serde_json::from_str::<T>(json.get()).map(AnyOperation::new));
        assert!(earlier.is_none(), "two operations have the tag {}", T::TAG);
    }

    pub(crate) fn decode(&self, stored: TaggedJson) -> Result<AnyOperation> {
        let known = stored.iter().find_map(|(tag, json)| Some((self.0.get(tag.as_str())?, json)));
        let (decode, json) = known.ok_or_else(|| Error::internal("a plan of an unknown kind"))?;
        decode(json).map_err(Error::internal)
    }
}

/// Why a step could not be read back, whichever system was asked.
#[derive(Debug, PartialEq)]
pub struct ReadFailure {
    /// It is written to be part of a sentence.
    pub(crate) cause: String,
    pub(crate) is_denied: bool,
}

impl ReadFailure {
    pub(crate) fn of(error: impl ReadBackError) -> Self {
        Self { cause: error.to_string().trim_end_matches('.').to_owned(), is_denied: error.is_denied() }
    }
}

/// [`Operation`] in a form that can be a trait object. Its methods are documented there.
pub trait DynOperation: Send + Sync {
    fn kind(&self) -> ChangeKind;
    fn about(&self) -> ChangeDescription<'_>;
    fn destination(&self) -> Destination;
    fn further_effects(&self) -> Vec<Effect>;
    fn requests(&self) -> Vec<OptionalApi>;
    fn affected_names(&self) -> ResourceNames;
    fn further_names(&self) -> ResourceNames;
    fn parts(&self) -> Vec<&dyn Any>;
    fn is_job(&self) -> bool;
    fn run_job<'a>(&'a self, claim: &'a mut JobClaim<'_>) -> BoxFuture<'a, Result<JobEnd>>;
    fn steps(&self) -> Vec<Step>;
    fn facts(&self, stage: Replan) -> Facts;
    fn preview(&self, scope: &Scope) -> Preview;
    fn add_live_figures(&self, preview: &mut Preview, cluster: &Cluster, scope: &Scope);
    fn runner(&self, is_resumed: bool) -> Option<Box<dyn Runner + '_>>;
    fn erase_secrets(&mut self) -> bool;
    fn replan<'a>(&'a self, context: &'a Context, stage: Replan) -> BoxFuture<'a, Result<Plan>>;
    fn awaited_blockers<'a>(
        &'a self,
        context: &'a Context,
        earlier: &'a Findings,
    ) -> BoxFuture<'a, Result<Findings>>;
    fn send<'a>(&'a self, context: &'a Context) -> BoxFuture<'a, Vec<Sent>>;
    fn undo<'a>(&'a self, context: &'a Context, made: &'a [bool]) -> BoxFuture<'a, Result<Plan>>;
    fn observe<'a>(&'a self, context: &'a Context) -> BoxFuture<'a, Vec<Result<Observed, ReadFailure>>>;
    fn tag(&self) -> &'static str;
    fn to_json(&self) -> serde_json::Result<Box<RawValue>>;
    fn as_any(&self) -> &dyn Any;
    fn duplicate(&self) -> AnyOperation;
}

struct Erased<T>(T);

impl<T: Operation> DynOperation for Erased<T> {
    fn kind(&self) -> ChangeKind {
        self.0.kind()
    }

    fn about(&self) -> ChangeDescription<'_> {
        self.0.about()
    }

    fn destination(&self) -> Destination {
        self.0.destination()
    }

    fn further_effects(&self) -> Vec<Effect> {
        self.0.further_effects()
    }

    fn requests(&self) -> Vec<OptionalApi> {
        self.0.requests()
    }

    fn affected_names(&self) -> ResourceNames {
        self.0.affected_names()
    }

    fn further_names(&self) -> ResourceNames {
        self.0.further_names()
    }

    fn parts(&self) -> Vec<&dyn Any> {
        self.0.parts()
    }

    fn is_job(&self) -> bool {
        T::IS_JOB
    }

    fn run_job<'a>(&'a self, claim: &'a mut JobClaim<'_>) -> BoxFuture<'a, Result<JobEnd>> {
        Box::pin(self.0.run_job(claim))
    }

    fn steps(&self) -> Vec<Step> {
        self.0.steps()
    }

    fn facts(&self, stage: Replan) -> Facts {
        self.0.facts(stage)
    }

    fn preview(&self, scope: &Scope) -> Preview {
        self.0.preview(scope)
    }

    fn add_live_figures(&self, preview: &mut Preview, cluster: &Cluster, scope: &Scope) {
        self.0.add_live_figures(preview, cluster, scope)
    }

    fn runner(&self, is_resumed: bool) -> Option<Box<dyn Runner + '_>> {
        self.0.runner(is_resumed)
    }

    fn erase_secrets(&mut self) -> bool {
        self.0.erase_secrets()
    }

    fn replan<'a>(&'a self, context: &'a Context, stage: Replan) -> BoxFuture<'a, Result<Plan>> {
        Box::pin(self.0.replan(context, stage))
    }

    fn awaited_blockers<'a>(
        &'a self,
        context: &'a Context,
        earlier: &'a Findings,
    ) -> BoxFuture<'a, Result<Findings>> {
        Box::pin(self.0.awaited_blockers(context, earlier))
    }

    fn send<'a>(&'a self, context: &'a Context) -> BoxFuture<'a, Vec<Sent>> {
        Box::pin(self.0.send(context))
    }

    fn undo<'a>(&'a self, context: &'a Context, made: &'a [bool]) -> BoxFuture<'a, Result<Plan>> {
        Box::pin(self.0.undo(context, made))
    }

    fn observe<'a>(&'a self, context: &'a Context) -> BoxFuture<'a, Vec<Result<Observed, ReadFailure>>> {
        Box::pin(async {
            let observed = self.0.observe(context).await.into_iter();
            observed.map(|step| step.map_err(ReadFailure::of)).collect()
        })
    }

    fn tag(&self) -> &'static str {
        T::TAG
    }

    fn to_json(&self) -> serde_json::Result<Box<RawValue>> {
        serde_json::value::to_raw_value(&self.0)
    }

    fn as_any(&self) -> &dyn Any {
        &self.0
    }

    fn duplicate(&self) -> AnyOperation {
        AnyOperation::new(self.0.clone())
    }
}
