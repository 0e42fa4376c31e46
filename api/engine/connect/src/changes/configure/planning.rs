//! Works out the plan for a requested configuration, and has the worker validate it.

use std::collections::{BTreeMap, BTreeSet};

use weir_base::wording::{listed, quoted, sentence};
use weir_base::{Caller, Error, ErrorKind, Result};
use weir_changes::{Context, Findings, Plan};
use weir_model::changes::{Change, ChangeKind, Effect};
use weir_model::connect::{ConnectorConfigChange, ConnectorCreation, ConnectorType, TargetState};
use weir_model::decoding::MASK;

use super::super::target::Target;
use super::super::{ConnectorAddress, consequences};
use super::masks::check_masks;
use super::{ConfigureConnector, fingerprint, purpose};
use crate::configuration::{Config, GROUP_OVERRIDE, class_of, mirrored_effects, setting};
use crate::connectors::validation::{Draft, check_new_name, checked_config};
use crate::polling::{ConnectCluster, LiveConnector};
use crate::service::ConnectorService;

/// What a configuration is for.
#[derive(Clone, Copy)]
pub(super) enum Base<'a> {
    New { name: &'a str, initial_state: Option<TargetState> },
    Existing(&'a LiveConnector),
}

impl ConnectorService {
    pub async fn preview_connector_creation(
        &self,
        caller: &Caller,
        cluster: &str,
        connect: &str,
        request: ConnectorCreation,
    ) -> Result<Change> {
        check_new_name(&request.name)?;
        let requested = checked_config(&request.name, request.config.0)?;
        let initial_state = request.state.filter(|state| *state != TargetState::Running);
        let address =
            ConnectorAddress { cluster: cluster.to_owned(), connect: connect.to_owned(), name: request.name };
        let caller = &caller.without_request();
        let previewing = self.preview(
            caller,
            address,
            ChangeKind::ConnectorCreation,
            |context, connect, name| async move {
                plan(&context, &connect, Base::New { name: &name, initial_state }, requested).await
            },
        );
        previewing.await
    }

    pub async fn preview_connector_config_change(
        &self,
        caller: &Caller,
        address: ConnectorAddress,
        request: ConnectorConfigChange,
    ) -> Result<Change> {
        let caller = &caller.without_request();
        let previewing = self.preview(
            caller,
            address,
            ChangeKind::ConnectorConfigChange,
            |context, connect, name| async move {
                let current = connect.read_connector(&context.scope, &name).await?;
                let requested = checked_config(&name, requested_config(&current, request)?)?;
                plan(&context, &connect, Base::Existing(&current), requested).await
            },
        );
        previewing.await
    }
}

fn requested_config(
    current: &LiveConnector,
    ConnectorConfigChange { config, set, remove, version }: ConnectorConfigChange,
) -> Result<Config> {
    if version.is_some_and(|version| version != current.version()) {
        let detail = "Someone has changed this connector's configuration since you read it. Reload it, and \
                      then make your edit again.";
        return Err(Error::new(ErrorKind::Conflict, "stale", detail));
    } else if config.is_some() == (set.is_some() || remove.is_some()) {
        return Err(Error::invalid(
            "config: give either a full config, or the settings to change in set and remove.",
        ));
    }
    let mut requested = config.map_or_else(|| current.shown_config(), |config| config.0);
    let set = set.unwrap_or_default().0;
    for name in BTreeSet::from_iter(remove.unwrap_or_default()) {
        if set.contains_key(&name) {
            return Err(Error::invalid(format!("remove: {} is also in set.", quoted(&name))));
        } else if requested.remove(&name).is_none() {
            return Err(Error::invalid(format!("remove: the connector has no setting {}.", quoted(&name))));
        }
    }
    requested.extend(set);
    Ok(requested)
}

/// `requested` has entered secrets in clear, and kept ones as they are shown.
pub(super) async fn plan(
    context: &Context,
    connect: &ConnectCluster,
    base: Base<'_>,
    requested: Config,
) -> Result<Plan> {
    let (name, current, initial_state) = match base {
        Base::New { name, initial_state } => (name, None, initial_state),
        Base::Existing(current) => (current.name.as_str(), Some(current), None),
    };
    let mut findings = Findings::default();
    if current.is_none() && connect.find_connector(name).await?.is_some() {
        findings.block(
            "connector_exists",
            format!(
                "A connector named {} already exists. Edit that connector, or choose another name.",
                quoted(name)
            ),
        );
    }
    let draft = Draft::new(connect, &requested, current).await?;
    let kind = draft.kind.unwrap_or(ConnectorType::Unknown);
    let after = draft.passwords.shown(&requested);
    let entered = Config::from_iter(
        requested.into_iter().filter(|(name, value)| after.get(name) != Some(value) && !value.contains(MASK)),
    );
    let differs =
        |name: &String, value| current.is_none_or(|current| current.config.get(name) != Some(value));
    let target = Target {
        connect: connect.name.clone(),
        name: name.to_owned(),
        kind,
        class: class_of(&after).to_owned(),
        address: connect.address.clone(),
    };
    let sealer = &context.cluster.instance.sealer;
    let mut operation = ConfigureConnector {
        before: current.map(LiveConnector::shown_config),
        fingerprint: current.map(|current| fingerprint(context, current)).transpose()?.flatten(),
        entered: entered.iter().map(|(name, value)| (name.clone(), differs(name, value))).collect(),
        sealed: (!entered.is_empty())
            .then(|| sealer.encrypt(&purpose(context, &target, &after), &entered))
            .transpose()?,
        errors: BTreeMap::new(),
        further_effects: Vec::new(),
        initial_state,
        target,
        after,
    };
    let missing = &draft.filled.missing;
    if missing.is_empty() && operation.changed_settings().is_empty() {
        findings.block("nothing_to_do", "The connector has this configuration already.");
        return Ok(Plan::new(operation, findings));
    }

    let verdict = draft.validate(connect).await?;
    operation.errors = verdict.errors();
    if !missing.is_empty() {
        let why =
            Vec::from_iter(missing.iter().take(3).map(|(name, why)| format!("{name}: {why}"))).join(" ");
        findings.block("secret_needed", format!("Enter {} again. {why}", listed(missing.keys())));
    }
    let wrong = operation.errors.iter().filter(|(name, _)| !missing.contains_key(*name));
    let wrong = wrong.take(10).map(|(name, errors)| format!("{name}: {}", sentence(errors.join(" "))));
    verdict.refusal.into_iter().chain(wrong).for_each(|message| findings.block("rejected", message));
    check_masks(context, connect, &operation.target, &draft.filled.config, &mut findings)?;
    operation.add_consequences(context, connect, current, &draft.filled.config, &mut findings);
    Ok(Plan::new(operation, findings))
}

impl ConfigureConnector {
    fn add_consequences(
        &mut self,
        context: &Context,
        connect: &ConnectCluster,
        current: Option<&LiveConnector>,
        config: &Config,
        findings: &mut Findings,
    ) {
        let sample = context.cluster.latest_sample();
        let endpoints = connect.endpoints_of(&self.target.name, self.target.kind, config);
        let is_sink = self.target.kind == ConnectorType::Sink;
        match current {
            Some(current) => consequences::of_edit(current, config, findings),
            None if self.target.kind == ConnectorType::Source => {
                consequences::of_new_source(config, findings)
            }
            None => {}
        }
        if let Some(sample) = sample.filter(|_| connect.is_local(&endpoints)) {
            let scope = &context.scope;
            let is_visible = endpoints.topics.iter().all(|it| scope.topics.contains(it))
                && endpoints.group.iter().all(|it| scope.groups.contains(it));
            if is_visible {
                consequences::of_sink_topics(
                    current.map(|it| &it.endpoints),
                    &endpoints,
                    config,
                    &sample,
                    findings,
                );
            }
        }
        let has_other_group = setting(config, GROUP_OVERRIDE)
            != current.and_then(|current| setting(&current.config, GROUP_OVERRIDE));
        self.further_effects.extend((is_sink && has_other_group).then_some(Effect::MovesOffsets));
        self.further_effects
            .extend((!is_sink || endpoints.dead_letter_topic.is_some()).then_some(Effect::WritesRecords));
        self.further_effects.extend(mirrored_effects(config));
    }
}
