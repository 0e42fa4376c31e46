//! The change that deletes a version or a subject, softly or for good.

mod planning;
mod references;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::wording::{counted, shown};
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Observed, Operation, Plan, Replan, Resource, Sent,
};
use weir_model::changes::groups::TopicOffset;
use weir_model::changes::{Change, ChangeKind, Effect, Preview};
use weir_model::schemas::{SchemaDeletion, SchemaDeletionPreview, VersionUsage};

use super::{DESTINATION, RegistryAddress, subject_client, unsent};
use crate::client::History;
use crate::rights;
use crate::service::SubjectService;
use crate::topics::{Coverage, RecordUsage, visible_groups};

const SOFTLY_DELETED: &str = "soft-deleted";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct DeleteSchema {
    address: RegistryAddress,
    target: Target,
    versions: Vec<DeletedVersion>,
    topic: Option<String>,
    /// None if no records were looked at.
    coverage: Option<Coverage>,
    /// Whether the subject's topic is known to hold no record besides those that were read.
    is_search_complete: bool,
    groups: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Target {
    subject: String,
    /// None for the whole subject.
    version: Option<i32>,
    is_permanent: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct DeletedVersion {
    number: i32,
    id: Option<i32>,
    /// False if it is already deleted softly.
    is_live: bool,
    usage: Option<RecordUsage>,
}

impl SubjectService {
    pub async fn preview_schema_deletion(
        &self,
        caller: &Caller,
        cluster: &str,
        subject: &str,
        request: SchemaDeletion,
    ) -> Result<Change> {
        if request.version.is_some_and(|number| number < 1) {
            return Err(Error::invalid(
                "version: it must be 1 or more. Leave it out to delete the whole subject.",
            ));
        }
        let target = Target {
            subject: subject.to_owned(),
            version: request.version,
            is_permanent: request.permanent == Some(true),
        };
        let plan = |context: Context| async move { planning::plan(&context, target, None).await };
        self.changes.preview(caller, cluster, plan).await
    }
}

impl Target {
    fn name(&self) -> String {
        match self.version {
            Some(number) => format!("version {number} of the subject {}", shown(&self.subject)),
            None => format!("the subject {}", shown(&self.subject)),
        }
    }
}

impl DeleteSchema {
    /// For each step, whether it is the permanent one. A registry deletes for good only what is deleted softly.
    fn stages(&self) -> Vec<bool> {
        let needs_soft = !self.target.is_permanent || self.versions.iter().any(|version| version.is_live);
        needs_soft.then_some(false).into_iter().chain(self.target.is_permanent.then_some(true)).collect()
    }

    async fn read_history(&self, context: &Context) -> Result<History> {
        let subject = subject_client(context, &self.target.subject)?;
        Ok(subject.history().await?)
    }
}

impl Operation for DeleteSchema {
    const TAG: &str = "delete_schema";

    type ReadError = Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::SchemaDeletion
    }

    fn about(&self) -> ChangeDescription<'_> {
        let how = if self.target.is_permanent { "Permanently delete" } else { "Soft-delete" };
        ChangeDescription {
            summary: format!("{how} {}", self.target.name()),
            resource: Resource::Subject(&self.target.subject),
            topics: Vec::from_iter(self.topic.clone()),
            confirmation: Some(format!("{how} {}", counted(self.versions.len(), "version"))),
        }
    }

    fn destination(&self) -> Destination {
        DESTINATION
    }

    /// A record whose schema is gone is as good as deleted.
    fn further_effects(&self) -> Vec<Effect> {
        Vec::from_iter(
            (self.target.is_permanent && !self.is_search_complete).then_some(Effect::DeletesRecords),
        )
    }

    fn affected_names(&self) -> ResourceNames {
        rights::names_of(&self.target.subject)
    }

    fn steps(&self) -> Vec<Step> {
        let name = self.target.name();
        let name = name.trim_start_matches("the ");
        let step = |is_permanent: bool| match is_permanent {
            false => Step::new(name, Some("registered"), Some(SOFTLY_DELETED)),
            true => Step::new(format!("{name}, permanently"), Some(SOFTLY_DELETED), None),
        };
        self.stages().into_iter().map(step).collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        let fact = |version: &DeletedVersion| {
            let state = if version.is_live { "registered" } else { SOFTLY_DELETED };
            let id = version.id.map(|id| format!(" (schema {id})")).unwrap_or_default();
            (format!("version {}", version.number), format!("{state}{id}"))
        };
        self.versions.iter().map(fact).chain([self.address.fact()]).collect()
    }

    fn preview(&self, scope: &Scope) -> Preview {
        let present = |version: &DeletedVersion| {
            let example = version.usage.as_ref().and_then(|usage| usage.example).zip(self.topic.clone());
            VersionUsage {
                version: version.number,
                id: version.id,
                record_count: version.usage.as_ref().map(|usage| usage.count),
                example: example.map(|((partition, offset), topic)| TopicOffset { topic, partition, offset }),
            }
        };
        let preview = SchemaDeletionPreview {
            subject: self.target.subject.clone(),
            permanent: self.target.is_permanent,
            versions: self.versions.iter().map(present).collect(),
            coverage: self.coverage.iter().map(Coverage::present).collect(),
            groups: visible_groups(scope, self.topic.as_deref(), &self.groups),
        };
        Preview { schema_deletion: Some(preview), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
        planning::plan(context, self.target.clone(), (stage != Replan::Again).then_some(self)).await
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let mut answers: Vec<Sent> = Vec::new();
        for is_permanent in self.stages() {
            let has_stopped = answers.last().is_some_and(|answer| *answer != Sent::Accepted);
            answers.push(match subject_client(context, &self.target.subject) {
                _ if has_stopped => {
                    Sent::Refused("it was not sent, since the soft deletion must come first".into())
                }
                Ok(subject) => subject.delete(self.target.version, is_permanent).await,
                Err(error) => unsent(error),
            });
        }
        answers
    }

    async fn observe(&self, context: &Context) -> Vec<Result<Observed>> {
        let history = self.read_history(context).await;
        let observed = |is_permanent: bool| -> Result<Observed> {
            let history = history.as_ref().map_err(Error::clone)?;
            let left = if is_permanent { history.all() } else { history.live.clone() };
            Ok(Observed::made_if(
                self.versions.iter().all(|version| left.binary_search(&version.number).is_err()),
            ))
        };
        self.stages().into_iter().map(observed).collect()
    }
}
