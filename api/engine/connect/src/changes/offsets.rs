//! Changes or resets a connector's offsets.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::wording::counted;
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Sent,
};
use weir_model::changes::{Change, ChangeKind, Effect, Preview};
use weir_model::connect::{ConnectorOffsetChange, ConnectorOffsetInput, ConnectorState, ConnectorType};
use weir_model::decoding::MASK;

use super::sink_offsets::{self, OffsetMove, SinkRule};
use super::target::{CONNECT, Target, each_or_error, for_every_step};
use super::{ConnectorAddress, consequences};
use crate::connectors::offsets::shown_text;
use crate::polling::{ConnectCluster, LiveConnector};
use crate::secrets::Secrets;
use crate::service::ConnectorService;
use crate::worker::{Fields, PartitionOffset};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ChangeConnectorOffsets {
    target: Target,
    rule: OffsetRule,
    moves: Vec<OffsetMove>,
    /// Where a sink starts on a partition without an offset.
    sink_start: consequences::SinkStart,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum OffsetRule {
    Reset,
    Sink(SinkRule),
    /// The offsets are those of the moves.
    Given,
}

/// Offsets by partition, both as text without secrets. An offset of None is to be removed.
type WantedOffsets = BTreeMap<String, Option<String>>;

impl ConnectorService {
    pub async fn preview_connector_offset_change(
        &self,
        caller: &Caller,
        address: ConnectorAddress,
        request: ConnectorOffsetChange,
    ) -> Result<Change> {
        let (rule, given) = match request {
            ConnectorOffsetChange { reset: Some(true), to: None, offsets: None } => {
                (OffsetRule::Reset, Vec::new())
            }
            ConnectorOffsetChange { reset: None | Some(false), to: Some(to), offsets: None } => {
                (OffsetRule::Sink(SinkRule::of(&to)?), Vec::new())
            }
            ConnectorOffsetChange { reset: None | Some(false), to: None, offsets: Some(offsets) }
                if !offsets.is_empty() =>
            {
                (OffsetRule::Given, offsets)
            }
            _ => {
                return Err(Error::invalid(
                    "reset: give exactly one of reset, to and offsets. If you give offsets, list at least \
                     one partition.",
                ));
            }
        };
        // What is typed as a source's partition could hold a password.
        let caller = &if given.is_empty() { caller.clone() } else { caller.without_request() };
        let previewing = self.preview(
            caller,
            address,
            ChangeKind::ConnectorOffsetChange,
            |context, connect, name| async move {
                let connector = connect.read_connector(&context.scope, &name).await?;
                plan(
                    &context,
                    &connect,
                    &connector,
                    rule,
                    Some(parsed(&given, &connector.secrets())?).filter(|it| !it.is_empty()),
                )
                .await
            },
        );
        previewing.await
    }
}

fn parsed(given: &[ConnectorOffsetInput], secrets: &Secrets) -> Result<WantedOffsets> {
    let mut wanted = WantedOffsets::new();
    for (index, ConnectorOffsetInput { partition, offset }) in given.iter().enumerate() {
        let fields = |field: &str, text: &str| {
            serde_json::from_str::<Fields>(text).map_err(|cause| {
                Error::invalid(format!(
                    "offsets[{index}].{field}: it must be a JSON object, and is wrong at column {}.",
                    cause.column()
                ))
            })
        };
        let offset =
            offset.as_deref().map(|text| fields("offset", text)).transpose()?.filter(Option::is_some);
        let partition = shown_text(&fields("partition", partition)?, secrets);
        if wanted.insert(partition, offset.map(|offset| shown_text(&offset, secrets))).is_some() {
            return Err(Error::invalid(format!("offsets[{index}].partition: it is given twice.")));
        }
    }
    Ok(wanted)
}

/// `wanted` is None if it is to be worked out from the rule.
async fn plan(
    context: &Context,
    connect: &ConnectCluster,
    connector: &LiveConnector,
    rule: OffsetRule,
    wanted: Option<WantedOffsets>,
) -> Result<Plan> {
    let is_sink = connector.kind == ConnectorType::Sink;
    let secrets = connector.secrets();
    let stored = connect.read_offsets(connector).await?;
    let current = BTreeMap::from_iter(
        stored.iter().map(|it| (shown_text(&it.partition, &secrets), shown_text(&it.offset, &secrets))),
    );
    let is_local = connect.is_local(&connector.endpoints);
    let mut findings = Findings::default();
    let wanted = match (&rule, wanted) {
        (OffsetRule::Sink(_), _) if !is_sink || !is_local => {
            return Err(Error::invalid(
                "to: it can only be used with a sink connector that reads this Kafka cluster. Give offsets, \
                 or reset them.",
            ));
        }
        (OffsetRule::Reset, _) => current.keys().map(|partition| (partition.clone(), None)).collect(),
        (OffsetRule::Sink(rule), None) => rule.offsets(context, connector, &current, &mut findings).await,
        (_, wanted) => wanted.unwrap_or_default(),
    };
    let moves = wanted.into_iter().map(|(partition, after)| OffsetMove {
        before: current.get(&partition).cloned(),
        partition,
        after,
        log: None,
    });
    let mut moves = Vec::from_iter(moves.filter(|it| it.before != it.after));
    let sink_start = consequences::start_of_sink(&connector.config);

    let state = connector.status.connector.state;
    if state != ConnectorState::Stopped {
        let message = format!(
            "Connect changes offsets only while a connector is stopped, but this connector's state is {}. \
             Stop it first.",
            state.as_str()
        );
        findings.block("not_stopped", message);
    }
    if moves.is_empty() && findings.blockers.iter().all(|blocker| blocker.code == "not_stopped") {
        findings.block(
            "nothing_to_do",
            if current.is_empty() {
                "The connector has no offsets."
            } else {
                "The connector has these offsets already."
            },
        );
    }
    if !matches!(rule, OffsetRule::Reset) && moves.iter().any(|it| to_send(it, &stored, &secrets).is_none()) {
        findings.block(
            "secret_needed",
            "A partition or an offset contains a secret that Weir can't fill in. Use Connect's own API for \
             this change.",
        );
    }
    if is_sink {
        sink_offsets::judge(context, connector, is_local, &mut moves, &mut findings).await?;
    } else {
        note_for_source(connector, &moves, &mut findings);
    }
    Ok(Plan::new(
        ChangeConnectorOffsets { target: Target::of(connect, connector), rule, moves, sink_start },
        findings,
    ))
}

fn note_for_source(connector: &LiveConnector, moves: &[OffsetMove], findings: &mut Findings) {
    if moves.iter().any(|it| it.after.is_none()) {
        let message = format!(
            "When the connector is resumed, it has no offset for the partitions that were reset. {}",
            consequences::of_starting_afresh(&connector.config)
        );
        findings.note("starts_afresh", message);
    }
    if moves.iter().any(|it| it.after.is_some()) {
        let message = "Only the plugin knows what its offsets mean. With an earlier offset, the connector \
                       writes records to Kafka again. With a later offset, it never writes the records in \
                       between.";
        findings.note("may_repeat", message);
    }
    if moves.iter().any(|it| it.before.is_none()) {
        findings.note(
            "new_partition",
            "The connector has no offset for one of the given partitions, so it may not use that partition. \
             Check the partition's spelling.",
        );
    }
}

/// Finds the real partition behind its text. It is None if that is ambiguous, or if the offset hides a secret.
fn to_send(planned: &OffsetMove, stored: &[PartitionOffset], secrets: &Secrets) -> Option<PartitionOffset> {
    let plain = |text: &str| serde_json::from_str::<Fields>(text).ok().filter(|_| !text.contains(MASK));
    let partition = plain(&planned.partition).or_else(|| {
        let mut alike = stored.iter().filter(|it| shown_text(&it.partition, secrets) == planned.partition);
        alike.next().filter(|_| alike.next().is_none()).map(|only| only.partition.clone())
    })?;
    Some(PartitionOffset { partition, offset: planned.after.as_deref().map_or(Some(None), plain)? })
}

impl ChangeConnectorOffsets {
    fn wanted(&self, offset: impl Fn(&OffsetMove) -> &Option<String>) -> WantedOffsets {
        self.moves.iter().map(|it| (it.partition.clone(), offset(it).clone())).collect()
    }

    async fn send_offsets(&self, context: &Context) -> Result<Sent> {
        let (connect, connector) = self.target.read(context).await?;
        let secrets = connector.secrets();
        let answer = match self.rule {
            OffsetRule::Reset => connect.worker.reset_offsets(&connector.name).await,
            _ => {
                let stored = connect.read_offsets(&connector).await?;
                let offsets =
                    self.moves.iter().map(|it| to_send(it, &stored, &secrets)).collect::<Option<_>>();
                let Some(offsets) = offsets else {
                    return Ok(Sent::Refused("its partitions have changed".into()));
                };
                connect.worker.alter_offsets(&connector.name, offsets).await
            }
        };
        // A plugin's refusal of an offset comes as HTTP 500, which would otherwise leave the change in doubt.
        if let Some(refusal) = answer.as_ref().err().filter(|error| error.is_verdict())
            && self
                .observe_offsets(context)
                .await
                .is_ok_and(|all| all.iter().all(|it| *it == Observed::NotMade))
        {
            return Ok(Sent::Refused(format!("Connect did not accept it: {}", refusal.describe(&secrets))));
        }
        context.cluster.sample_requested.notify_one();
        Ok(self.target.settle(&connect, answer, &secrets, false, |_| true).await)
    }

    async fn observe_offsets(&self, context: &Context) -> Result<Vec<Observed>> {
        let (connect, connector) = self.target.read(context).await?;
        let secrets = connector.secrets();
        let stored = connect.read_offsets(&connector).await?;
        let found = BTreeMap::from_iter(
            stored.iter().map(|it| (shown_text(&it.partition, &secrets), shown_text(&it.offset, &secrets))),
        );
        Ok(self
            .moves
            .iter()
            .map(|it| Observed::comparing(found.get(&it.partition), it.before.as_ref(), it.after.as_ref()))
            .collect())
    }
}

impl Operation for ChangeConnectorOffsets {
    const TAG: &str = "change_connector_offsets";
    type ReadError = Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::ConnectorOffsetChange
    }

    fn about(&self) -> ChangeDescription<'_> {
        let (verb, summary) = match &self.rule {
            OffsetRule::Reset => ("Reset", "Reset the offsets of {}".to_owned()),
            OffsetRule::Sink(rule) => ("Move", format!("Move {{}} {}", rule.describe())),
            OffsetRule::Given => ("Change", "Change the offsets of {}".to_owned()),
        };
        self.target.about(&summary, Some(format!("{verb} {}", counted(self.moves.len(), "partition"))))
    }

    fn destination(&self) -> Destination {
        CONNECT
    }

    fn further_effects(&self) -> Vec<Effect> {
        Vec::from_iter((self.target.kind != ConnectorType::Sink).then_some(Effect::WritesRecords))
    }

    fn affected_names(&self) -> ResourceNames {
        self.target.affected_names()
    }

    fn steps(&self) -> Vec<Step> {
        self.moves.iter().map(OffsetMove::step).collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        self.target.facts(
            self.steps()
                .into_iter()
                .filter_map(|step| Some((format!("the offset of {}", step.target), step.before?))),
        )
    }

    fn preview(&self, _: &Scope) -> Preview {
        let mut preview = self.target.preview();
        if self.target.kind == ConnectorType::Sink {
            sink_offsets::add_figures(&self.moves, self.sink_start, &mut preview);
        }
        Preview { connector_offset_change: Some(preview), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
        let (connect, connector) = self.target.read(context).await?;
        let keeps_offsets = stage == Replan::Now || matches!(self.rule, OffsetRule::Given);
        plan(
            context,
            &connect,
            &connector,
            self.rule.clone(),
            keeps_offsets.then(|| self.wanted(|it| &it.after)),
        )
        .await
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        for_every_step(self.moves.len(), self.send_offsets(context).await)
    }

    async fn observe(&self, context: &Context) -> Vec<Result<Observed>> {
        each_or_error(self.moves.len(), self.observe_offsets(context).await)
    }

    async fn undo(&self, context: &Context, _: &[bool]) -> Result<Plan> {
        let (connect, connector) = self.target.read(context).await?;
        plan(context, &connect, &connector, OffsetRule::Given, Some(self.wanted(|it| &it.before))).await
    }
}
