//! Skips a record for a group, after copying it and all that are skipped with it to another topic.

use std::any::Any;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_admin::groups::{MoveOffsets, plan_record_skip};
use weir_base::access::ResourceNames;
use weir_base::audit::{Step, StepResult};
use weir_base::wording::{listed, sentence};
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, JobClaim, JobEnd, Observed, Operation, Plan,
    Replan, Sent,
};
use weir_model::changes::groups::TopicOffset;
use weir_model::changes::{Change, ChangeKind, Effect, Preview};
use weir_model::republishing::{CopyingSkip, Republication};
use weir_protocol::OptionalApi;

use crate::republishing::{ALREADY_PUBLISHED, CHOOSE_TO_GO_ON, CopyRecords, NOTHING_SELECTED, Order};
use crate::service::MovingService;

/// How often, and how far apart, the commit is read when its answer is missing.
const READ_BACKS: (u32, Duration) = (80, Duration::from_millis(500));
/// A skip can't leave records out of its copy, as a plain copy can.
const COPY_ELSEWHERE_OR_NOT_AT_ALL: &str =
    "Copy to a topic that accepts such records, or skip without a copy.";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SkipWithCopy {
    skip: MoveOffsets,
    copy: CopyRecords,
}

impl MovingService {
    pub async fn preview_copying_skip(
        &self,
        caller: &Caller,
        cluster: &str,
        group: &str,
        request: CopyingSkip,
    ) -> Result<Change> {
        let CopyingSkip { topic, partition, offset, copy_to, expose } = request;
        if copy_to == topic {
            return Err(Error::invalid(
                "copy_to: choose a different topic. If the records were copied to the same topic, the group \
                 would read them again.",
            ));
        }
        let group = group.to_owned();
        let planning = |context| async move {
            let (skip, findings) =
                plan_record_skip(&context, &group, &TopicOffset { topic: topic.clone(), partition, offset })
                    .await?;
            let request = Republication {
                to: Some(copy_to),
                partition: Some(partition),
                max_offset: Some(offset),
                expose,
                ..Republication::default()
            };
            let order = Order {
                topic,
                cluster: None,
                retained: None,
                request,
                run: weir_store::new_id(),
                is_for_skip: true,
            };
            SkipWithCopy::plan(&context, skip, findings, order).await.map_err(|error| {
                match error.detail.strip_prefix("to: ") {
                    Some(cause) => Error::invalid(format!("copy_to: {cause}")),
                    None => error,
                }
            })
        };
        self.changes.preview(caller, cluster, planning).await
    }
}

impl SkipWithCopy {
    async fn plan(
        context: &Context,
        skip: MoveOffsets,
        mut findings: Findings,
        mut order: Order,
    ) -> Result<Plan> {
        // Where nothing would be skipped, the skip has a blocker that says why.
        order.request.min_offset = skip.skipped_range().map(|range| range.low).or(order.request.max_offset);
        let (copy, mut of_copy) = CopyRecords::plan(&context.renewed(), order).await?;
        if of_copy.blockers.iter().any(|blocker| blocker.code == ALREADY_PUBLISHED) {
            of_copy.note(
                "left_out",
                format!(
                    "An earlier change has already copied all of these records to {}.",
                    listed(copy.target_names())
                ),
            );
        }
        of_copy
            .blockers
            .retain(|blocker| ![ALREADY_PUBLISHED, NOTHING_SELECTED].contains(&blocker.code.as_str()));
        for blocker in &mut of_copy.blockers {
            blocker.message = blocker.message.replace(CHOOSE_TO_GO_ON, COPY_ELSEWHERE_OR_NOT_AT_ALL);
        }
        // The records behind an open transaction would be skipped, and not copied.
        of_copy.blockers.extend(of_copy.notices.extract_if(.., |notice| notice.code == "open_transaction"));
        findings.absorb(of_copy);
        if findings.lasting_blockers().next().is_some() {
            findings.notices.retain(|notice| notice.code != "can_be_scheduled");
        }
        Ok(Plan::new(Self { skip, copy }, findings))
    }

    /// It may be called again after a takeover, so it looks before it sends.
    async fn move_offset(&self, claim: &JobClaim<'_>) -> Result<StepResult> {
        let own = claim.own_context();
        let observe = async || self.skip.observe(&own.renewed()).await.pop().unwrap_or(Ok(Observed::NotMade));
        let failed =
            |cause: String| Ok(StepResult::Failed(sentence(format!("the offset was not moved: {cause}"))));
        match observe().await {
            Ok(Observed::Made) => return Ok(StepResult::Applied(None)),
            Ok(Observed::Other(found)) => {
                return failed(format!("the group has committed an offset in the meantime, and {found}"));
            }
            Ok(_) => {}
            Err(cause) => return failed(format!("the group's committed offset can't be read ({cause})")),
        }
        let context = match claim.context().await? {
            Ok(context) => context,
            Err(reason) => return Ok(StepResult::Failed(format!("The offset was not moved. {reason}"))),
        };
        let doubt = match self.skip.send(&context).await.pop() {
            Some(Sent::Refused(cause)) => return failed(cause),
            Some(Sent::InDoubt(cause)) => cause,
            _ => "Kafka accepted the offset".into(),
        };
        for _ in 0..READ_BACKS.0 {
            if observe().await == Ok(Observed::Made) {
                return Ok(StepResult::Applied(None));
            }
            tokio::time::sleep(READ_BACKS.1).await;
        }
        Ok(StepResult::Unknown(sentence(format!(
            "{doubt}, and Weir did not find the new offset when it read it back"
        ))))
    }
}

impl Operation for SkipWithCopy {
    const TAG: &str = "skip_with_copy";
    const IS_JOB: bool = true;

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::RecordSkip
    }

    fn about(&self) -> ChangeDescription<'_> {
        let mut about = self.skip.about();
        let targets = self.copy.target_names();
        let exposing = self.copy.exposing();
        about.summary =
            format!("{}, after copying the skipped records to {}{exposing}", about.summary, listed(&targets));
        about.confirmation =
            about.confirmation.map(|skip| format!("{}{exposing}", skip.replacen("Skip", "Copy and skip", 1)));
        about.topics.extend(targets);
        about
    }

    fn destination(&self) -> Destination {
        self.skip.destination()
    }

    fn further_effects(&self) -> Vec<Effect> {
        [vec![Effect::WritesRecords], self.copy.further_effects()].concat()
    }

    fn requests(&self) -> Vec<OptionalApi> {
        [self.copy.requests(), self.skip.requests()].concat()
    }

    fn affected_names(&self) -> ResourceNames {
        self.skip.affected_names()
    }

    fn further_names(&self) -> ResourceNames {
        self.copy.affected_names()
    }

    fn parts(&self) -> Vec<&dyn Any> {
        vec![&self.skip, &self.copy]
    }

    fn steps(&self) -> Vec<Step> {
        [self.copy.steps(), self.skip.steps()].concat()
    }

    fn facts(&self, stage: Replan) -> Facts {
        self.skip.facts(stage).into_iter().chain(self.copy.facts(stage)).collect()
    }

    fn preview(&self, scope: &Scope) -> Preview {
        Preview { republication: self.copy.preview(scope).republication, ..self.skip.preview(scope) }
    }

    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
        let Plan { operation, findings, .. } = self.skip.replan(context, stage).await?;
        let skip =
            operation.downcast::<MoveOffsets>().ok_or_else(|| Error::internal("a skip of another kind"))?;
        Self::plan(context, skip.clone(), findings, self.copy.order().clone()).await
    }

    async fn awaited_blockers(&self, context: &Context, earlier: &Findings) -> Result<Findings> {
        self.skip.awaited_blockers(context, earlier).await
    }

    async fn run_job(&self, claim: &mut JobClaim<'_>) -> Result<JobEnd> {
        let mut end = self.copy.run_job(claim).await?;
        let moved = match end.is_whole {
            true => self.move_offset(claim).await?,
            false => {
                StepResult::Failed("The offset was not moved, since not every record was copied.".into())
            }
        };
        end.is_whole = matches!(moved, StepResult::Applied(_));
        end.has_changed_anything |= end.is_whole;
        end.status = format!(
            "{} {}",
            end.status,
            moved.detail().unwrap_or("The offset was then moved, and read back from Kafka.")
        );
        end.step_results.push(moved);
        Ok(end)
    }

    async fn undo(&self, context: &Context, made: &[bool]) -> Result<Plan> {
        let mut plan =
            self.skip.undo(context, made.get(self.copy.steps().len()..).unwrap_or_default()).await?;
        plan.findings.note(
            "copies_stay",
            "The copies stay in their topic, because Kafka can't delete individual records.",
        );
        Ok(plan)
    }
}
