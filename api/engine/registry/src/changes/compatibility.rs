//! The change that sets the compatibility level of a subject, or of the whole registry.

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::wording::shown;
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent,
};
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::schemas::{CompatibilityChange, CompatibilityLevel, CompatibilityPreview};

use super::{DESTINATION, NOTHING_TO_DO, RegistryAddress, check_mode, subject_client, unsent};
use crate::checking::subject_to_write;
use crate::client::RegistryClient;
use crate::levels::{Levels, newly_accepted};
use crate::rights;
use crate::service::SubjectService;
use crate::topics::{groups_reading, sampled_topic, visible_groups};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ChangeCompatibility {
    address: RegistryAddress,
    /// None for the global level, which counts as the registry's own.
    subject: Option<String>,
    before: Levels,
    /// None removes the subject's own level.
    level: Option<CompatibilityLevel>,
    topic: Option<String>,
    groups: Vec<String>,
}

impl SubjectService {
    /// Without a subject it changes the global level.
    pub async fn preview_compatibility_change(
        &self,
        caller: &Caller,
        cluster: &str,
        subject: Option<&str>,
        request: CompatibilityChange,
    ) -> Result<Change> {
        let level = match (request.level, request.inherit == Some(true), subject) {
            (Some(level), false, _) => Some(level),
            (None, true, Some(_)) => None,
            (_, _, Some(_)) => return Err(Error::invalid("Either give level, or set inherit to true.")),
            (_, _, None) => {
                return Err(Error::invalid(
                    "Give only level. The global compatibility level has no other level to inherit from.",
                ));
            }
        };
        let subject = subject.map(str::to_owned);
        let plan =
            move |context: Context| async move { ChangeCompatibility::plan(&context, subject, level).await };
        self.changes.preview(caller, cluster, plan).await
    }
}

impl ChangeCompatibility {
    async fn plan(
        context: &Context,
        subject: Option<String>,
        level: Option<CompatibilityLevel>,
    ) -> Result<Plan> {
        let mut findings = Findings::default();
        let before = match &subject {
            Some(name) => read_subject(context, name, &mut findings).await?,
            None => read_registry(context, &mut findings).await?,
        };
        let topic = subject
            .as_deref()
            .and_then(|name| sampled_topic(context.cluster.latest_sample().as_deref(), name));
        let groups = groups_reading(&context.cluster, &context.scope, topic.as_deref(), &mut findings);
        let address = RegistryAddress::of(&RegistryClient::of(&context.cluster)?);
        let change = Self { address, subject, before, level, topic, groups };
        change.note_effects(&mut findings);
        Ok(Plan::new(change, findings))
    }

    fn after(&self) -> Levels {
        Levels { own: self.level, ..self.before }
    }

    fn note_effects(&self, findings: &mut Findings) {
        let (was, is) = (self.before.in_force(), self.after().in_force());
        if self.before.own == self.level {
            let message = match self.level {
                Some(level) => format!("The compatibility level is already {}.", level.as_str()),
                None => "The subject has no compatibility level of its own.".to_owned(),
            };
            return findings.block(NOTHING_TO_DO, message);
        }
        let accepted = newly_accepted(was, is);
        if !accepted.is_empty() {
            let message = format!("The registry will accept a version that {}.", accepted.join(", or that "));
            findings.note("weaker_level", message);
        }
        if !newly_accepted(is, was).is_empty() {
            let message = "The versions that are already registered are not checked again, and may not meet \
                           the new level.";
            findings.note("versions_not_judged_again", message);
        }
    }

    fn target(&self) -> String {
        match &self.subject {
            Some(name) => format!("the compatibility level of {}", shown(name)),
            None => "the registry's global compatibility level".to_owned(),
        }
    }

    async fn read_level(&self, context: &Context) -> Result<Option<CompatibilityLevel>> {
        let client = RegistryClient::of(&context.cluster)?;
        Ok(match &self.subject {
            Some(name) => {
                let subject = client.subject(name)?;
                subject.own_level().await?
            }
            None => Some(client.global_level().await?),
        })
    }

    async fn write_level(&self, context: &Context) -> Result<Sent> {
        Ok(match &self.subject {
            Some(name) => {
                let subject = subject_client(context, name)?;
                subject.set_level(self.level).await
            }
            None => {
                let client = RegistryClient::of(&context.cluster)?;
                client.set_global_level(self.after().in_force()).await
            }
        })
    }
}

async fn read_subject(context: &Context, name: &str, findings: &mut Findings) -> Result<Levels> {
    rights::require(&context.scope, Permission::SchemaWrite, name)?;
    let subject = subject_to_write(&context.cluster, name)?;
    let (levels, versions, mode) = tokio::join!(subject.levels(), subject.live_versions(), subject.mode());
    if versions?.is_empty() {
        findings.note(
            "no_versions",
            "The subject has no versions yet. The level will apply to versions that are registered later.",
        );
    }
    check_mode(&subject.client, mode, false, findings);
    Ok(levels?)
}

async fn read_registry(context: &Context, findings: &mut Findings) -> Result<Levels> {
    context.scope.require_on(Permission::SchemaWrite, &rights::every_topic())?;
    let client = RegistryClient::of(&context.cluster)?;
    let (level, mode) = tokio::join!(client.global_level(), client.mode());
    let level = level?;
    check_mode(&client, mode, false, findings);
    findings.note(
        "global_level",
        "The global level applies to every subject that has no level of its own, including new subjects.",
    );
    Ok(Levels { own: Some(level), inherited: level })
}

impl Operation for ChangeCompatibility {
    const TAG: &str = "change_compatibility";

    type ReadError = Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::CompatibilityChange
    }

    fn about(&self) -> ChangeDescription<'_> {
        ChangeDescription {
            summary: match self.level {
                Some(level) => format!("Set {} to {}", self.target(), level.as_str()),
                None => format!("Remove {}, so that the global level applies", self.target()),
            },
            resource: self
                .subject
                .as_deref()
                .map_or_else(|| Resource::Named("schema registry".into()), Resource::Subject),
            topics: Vec::from_iter(self.topic.clone()),
            confirmation: None,
        }
    }

    fn destination(&self) -> Destination {
        DESTINATION
    }

    fn affected_names(&self) -> ResourceNames {
        self.subject.as_deref().map_or_else(rights::every_topic, rights::names_of)
    }

    fn steps(&self) -> Vec<Step> {
        let [before, after] =
            [self.before.own, self.level].map(|level| level.map(CompatibilityLevel::as_str));
        vec![Step::new(self.target().trim_start_matches("the "), before, after)]
    }

    fn facts(&self, _: Replan) -> Facts {
        let own = self.before.own.map(|level| (self.target(), level.as_str().to_owned()));
        let is_inherited = self.before.own.is_none() || self.level.is_none();
        let inherited =
            is_inherited.then(|| ("the global level".to_owned(), self.before.inherited.as_str().to_owned()));
        own.into_iter().chain(inherited).chain([self.address.fact()]).collect()
    }

    fn preview(&self, scope: &Scope) -> Preview {
        let preview = CompatibilityPreview {
            subject: self.subject.clone(),
            before: self.before.present(),
            after: self.after().present(),
            groups: visible_groups(scope, self.topic.as_deref(), &self.groups),
        };
        Preview { compatibility_change: Some(preview), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        Self::plan(context, self.subject.clone(), self.level).await
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        vec![self.write_level(context).await.unwrap_or_else(unsent)]
    }

    async fn observe(&self, context: &Context) -> Vec<Result<Observed>> {
        let found = self.read_level(context).await;
        vec![found.map(|found| {
            let [found, before, after] =
                [found, self.before.own, self.level].map(|it| it.map(CompatibilityLevel::as_str));
            Observed::comparing(found, before, after)
        })]
    }

    async fn undo(&self, context: &Context, _made: &[bool]) -> Result<Plan> {
        Self::plan(context, self.subject.clone(), self.before.own).await
    }
}
