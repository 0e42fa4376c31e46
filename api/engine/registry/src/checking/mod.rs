//! Checks a new schema against its subject, and against the records of the subject's topic. A registration's
//! preview is this check.

mod judgement;
mod verdict;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_base::wording::{grouped, quoted};
use weir_base::{Error, Result, Scope};
use weir_changes::Findings;
use weir_cluster::clusters::Cluster;
use weir_model::Notice;
use weir_model::access::Permission;
use weir_model::schemas::{SchemaCheck, SchemaDifference, SchemaRegistration};

use self::judgement::{Judgement, judge};
use crate::client::{Candidate, RegistryClient, SubjectClient, within_deadline};
use crate::rights;
use crate::service::SubjectService;
use crate::topics::{NoTrial, SubjectTopic, Trial, groups_reading, records, try_on_records, visible_groups};

const MAX_SUBJECT_BYTES: usize = 1000;

/// It is stored with a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Check {
    pub subject: String,
    pub candidate: Candidate,
    pub judgement: Judgement,
    pub topic: Option<String>,
    groups: Vec<String>,
    trial: Result<Trial, NoTrial>,
}

impl SubjectService {
    /// It stores nothing, and needs no right to register.
    pub async fn check_schema(
        &self,
        scope: &Scope,
        cluster: &str,
        subject: &str,
        request: SchemaRegistration,
    ) -> Result<SchemaCheck> {
        let cluster = self.clusters.find(scope, cluster)?;
        rights::require(scope, Permission::SchemaRead, subject)?;
        let candidate = Candidate::of(request)?;
        let subject = subject_to_write(&cluster, subject)?;
        let scope = scope.clone();
        let _permit = self.long_reads.acquire().await?;
        let checking = async move {
            let mut findings = Findings::default();
            let check = Check::run(&cluster, &scope, &subject, candidate, &mut findings).await?;
            let mut shown = check.present(&scope);
            shown.notices.extend(findings.notices.iter().map(Notice::from));
            Ok(shown)
        };
        self.instance.tasks.read(checking).await
    }
}

/// A subject that may not exist yet, and so must have a name that a registry can take.
pub(crate) fn subject_to_write(cluster: &Cluster, name: &str) -> Result<SubjectClient> {
    let client = RegistryClient::of(cluster)?;
    let is_fit = name.len() <= MAX_SUBJECT_BYTES && !name.contains(char::is_control);
    client.subject(name).ok().filter(|_| is_fit).ok_or_else(|| {
        Error::invalid(format!(
            "subject: {} can't be used. A name must be 1 to {} bytes long, have no control \
             characters, and not be . or ..",
            quoted(name),
            grouped(MAX_SUBJECT_BYTES as i64)
        ))
    })
}

impl Check {
    pub async fn run(
        cluster: &Arc<Cluster>,
        scope: &Scope,
        subject: &SubjectClient,
        candidate: Candidate,
        findings: &mut Findings,
    ) -> Result<Self> {
        let judging = within_deadline(judge(subject, scope, &candidate, findings));
        let (judged, topic) = tokio::join!(judging, SubjectTopic::find(cluster, &subject.name));
        let (judgement, schema) = judged?;
        let trial = match &schema {
            Some(schema) => try_on_records(cluster, scope, subject, &topic, schema).await,
            None => Err(NoTrial::NothingToTry("the schema is invalid".to_owned())),
        };
        let topic = topic.existing(cluster, &subject.name);
        let groups = groups_reading(cluster, scope, topic.as_deref(), findings);
        Ok(Self { subject: subject.name.clone(), candidate, judgement, topic, groups, trial })
    }

    /// Asks the registry again, and keeps what was read from Kafka.
    pub async fn judged_again(
        &self,
        subject: &SubjectClient,
        scope: &Scope,
        findings: &mut Findings,
    ) -> Result<Self> {
        let (judgement, _) = within_deadline(judge(subject, scope, &self.candidate, findings)).await?;
        Ok(Self { judgement, ..self.clone() })
    }

    /// Its notices are those about the trial, which depend on who is looking.
    pub fn present(&self, scope: &Scope) -> SchemaCheck {
        let mut notices = Vec::new();
        let (trial, trial_hindered) =
            match self.trial.as_ref().map(|trial| (trial.present(scope), &trial.hindrance)) {
                Err(no_trial @ (NoTrial::NothingToTry(why) | NoTrial::Hindered(why))) => {
                    notices.push(Notice::new(
                        "no_trial",
                        format!("The schema was not tested on any records, since {why}."),
                    ));
                    (None, matches!(no_trial, NoTrial::Hindered(_)))
                }
                Ok((Err(why), _)) => {
                    notices.push(Notice::new(
                        "trial_hidden",
                        format!("The result of testing the schema on records is not shown, since {why}."),
                    ));
                    (None, true)
                }
                Ok((Ok(trial), hindrance)) => {
                    let message = format!(
                        "A consumer with this schema can't read {} of the {} that were tested.",
                        grouped(trial.unreadable),
                        records(trial.readable + trial.unreadable)
                    );
                    notices
                        .extend((trial.unreadable > 0).then(|| Notice::new("records_unreadable", message)));
                    notices.extend(hindrance.iter().map(|why| {
                        Notice::new(
                            "trial_incomplete",
                            format!("Some of the sampled records could not be tested, since {why}."),
                        )
                    }));
                    (Some(trial), hindrance.is_some())
                }
            };
        let judgement = &self.judgement;
        SchemaCheck {
            subject: self.subject.clone(),
            schema_type: self.candidate.kind.into(),
            verdict: judgement.verdict.into(),
            explanation: judgement.explanation.clone(),
            registry_messages: judgement.registry_messages.clone(),
            compatibility: judgement.levels.present(),
            compared_version: judgement.compared_version,
            differences: judgement.differences.iter().map(SchemaDifference::from).collect(),
            trial,
            topic: self.topic.clone(),
            groups: visible_groups(scope, self.topic.as_deref(), &self.groups),
            trial_hindered,
            notices,
        }
    }
}
