//! The change that registers a new version of a subject.

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::wording::{counted, shown};
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent,
};
use weir_formats::schemas::type_in_words;
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::schemas::{SchemaRegistration, SchemaVerdict};

use super::{DESTINATION, NOTHING_TO_DO, RegistryAddress, check_mode, subject_client, unsent};
use crate::checking::{Check, subject_to_write};
use crate::client::{Candidate, SubjectClient};
use crate::rights;
use crate::service::SubjectService;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct RegisterSchema {
    address: RegistryAddress,
    check: Check,
}

impl SubjectService {
    pub async fn preview_schema_registration(
        &self,
        caller: &Caller,
        cluster: &str,
        subject: &str,
        request: SchemaRegistration,
    ) -> Result<Change> {
        let subject = subject.to_owned();
        let candidate = Candidate::of(request)?;
        let plan =
            |context: Context| async move { RegisterSchema::plan(&context, &subject, candidate).await };
        self.changes.preview(caller, cluster, plan).await
    }
}

impl RegisterSchema {
    async fn plan(context: &Context, name: &str, candidate: Candidate) -> Result<Plan> {
        rights::require(&context.scope, Permission::SchemaWrite, name)?;
        let subject = subject_to_write(&context.cluster, name)?;
        let mut findings = Findings::default();
        let check = Check::run(&context.cluster, &context.scope, &subject, candidate, &mut findings).await?;
        Ok(Self::with_blockers(&subject, check, findings).await)
    }

    async fn with_blockers(subject: &SubjectClient, check: Check, mut findings: Findings) -> Plan {
        let explanation = check.judgement.explanation.clone();
        match check.judgement.verdict {
            SchemaVerdict::Compatible => {}
            SchemaVerdict::Unknown => findings.note("verdict_unknown", explanation),
            SchemaVerdict::Registered => findings.block(NOTHING_TO_DO, explanation),
            SchemaVerdict::Incompatible => findings.block("incompatible", explanation),
            SchemaVerdict::Invalid => findings.block("invalid_schema", explanation),
        }
        if check.judgement.verdict != SchemaVerdict::Registered {
            let mode = subject.mode().await;
            check_mode(&subject.client, mode, true, &mut findings);
        }
        Plan::new(Self { address: RegistryAddress::of(&subject.client), check }, findings)
    }

    async fn is_registered(&self, context: &Context) -> Result<bool> {
        let subject = subject_client(context, &self.check.subject)?;
        Ok(subject.look_up(&self.check.candidate).await?.is_some())
    }
}

impl Operation for RegisterSchema {
    const TAG: &str = "register_schema";

    type ReadError = Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::SchemaRegistration
    }

    fn about(&self) -> ChangeDescription<'_> {
        let version =
            if self.check.judgement.latest_version.is_some() { "a new version" } else { "the first version" };
        ChangeDescription {
            summary: format!("Register {version} of the subject {}", shown(&self.check.subject)),
            resource: Resource::Subject(&self.check.subject),
            topics: Vec::from_iter(self.check.topic.clone()),
            confirmation: None,
        }
    }

    fn destination(&self) -> Destination {
        DESTINATION
    }

    fn affected_names(&self) -> ResourceNames {
        rights::names_of(&self.check.subject)
    }

    fn steps(&self) -> Vec<Step> {
        let Check { subject, candidate, judgement, .. } = &self.check;
        let before = judgement.latest_version.map(|number| format!("version {number}"));
        let after = format!(
            "a new version, {} of {}",
            counted(candidate.text.len(), "byte"),
            type_in_words(candidate.kind)
        );
        vec![Step::new(format!("subject {}", shown(subject)), before, Some(after))]
    }

    fn facts(&self, _: Replan) -> Facts {
        let judgement = &self.check.judgement;
        let mut facts = Facts::from([
            self.address.fact(),
            ("the compatibility level".to_owned(), judgement.levels.in_force().as_str().to_owned()),
        ]);
        facts.extend(judgement.latest_version.map(|number| {
            let id = judgement.latest_id.map(|id| format!(" (schema {id})")).unwrap_or_default();
            ("the latest version".to_owned(), format!("{number}{id}"))
        }));
        facts
    }

    fn preview(&self, scope: &Scope) -> Preview {
        Preview { schema_registration: Some(self.check.present(scope)), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
        if stage == Replan::Again {
            return Self::plan(context, &self.check.subject, self.check.candidate.clone()).await;
        }
        let subject = subject_client(context, &self.check.subject)?;
        let mut findings = Findings::default();
        let check = self.check.judged_again(&subject, &context.scope, &mut findings).await?;
        Ok(Self::with_blockers(&subject, check, findings).await)
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        vec![match subject_client(context, &self.check.subject) {
            Ok(subject) => subject.register(&self.check.candidate).await,
            Err(error) => unsent(error),
        }]
    }

    async fn observe(&self, context: &Context) -> Vec<Result<Observed>> {
        vec![self.is_registered(context).await.map(Observed::made_if)]
    }
}
