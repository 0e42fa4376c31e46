//! Creates a connector, or edits its configuration.
//!
//! The plan holds both configurations as they are shown. A secret that was entered is kept encrypted until the change
//! ends. One that stays as it is never leaves the worker's answer: it is read again at the moment of sending.

mod masks;
mod planning;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::sealing::Ciphertext;
use weir_base::wording::{listed, sentence};
use weir_base::{Error, ErrorKind, Result, Scope};
use weir_changes::{ChangeDescription, Context, Destination, Facts, Observed, Operation, Plan, Replan, Sent};
use weir_model::changes::{ChangeKind, Effect, Preview};
use weir_model::connect::{ConnectorPreview, ConnectorState, TargetState};
use weir_model::decoding::MASK;

use self::planning::{Base, plan};
use super::target::{CONNECT, Target, each_or_error, facts_of, for_every_step};
use crate::configuration::Config;
use crate::connectors::validation::Draft;
use crate::polling::{ConnectCluster, LiveConnector};

const NEW_SECRET: &str = " (a new secret)";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ConfigureConnector {
    target: Target,
    /// It is None for a new connector.
    before: Option<Config>,
    after: Config,
    /// A keyed digest of the values that `before` hides, if it hides any.
    fingerprint: Option<String>,
    /// The settings whose secrets were entered, each with whether it differs from the present one.
    entered: BTreeMap<String, bool>,
    /// The values of those settings. It is erased when the change ends.
    sealed: Option<Ciphertext>,
    errors: BTreeMap<String, Vec<String>>,
    further_effects: Vec<Effect>,
    /// For a new connector that is not to run at once.
    initial_state: Option<TargetState>,
}

/// Binds entered secrets to their configuration. If someone changes that in the database, they no longer decrypt.
fn purpose(context: &Context, target: &Target, after: &Config) -> Vec<u8> {
    serde_json::json!(["a connector's secrets", context.cluster.id, target.connect, after])
        .to_string()
        .into_bytes()
}

fn fingerprint(context: &Context, connector: &LiveConnector) -> Result<Option<String>> {
    let shown = connector.shown_config();
    let hidden =
        Vec::from_iter(connector.config.iter().filter(|(name, value)| shown.get(*name) != Some(value)));
    let sealer = &context.cluster.instance.sealer;
    (!hidden.is_empty())
        .then(|| sealer.fingerprint(&(&context.cluster.id, &connector.name, hidden)))
        .transpose()
}

impl ConfigureConnector {
    fn value_before(&self, name: &str) -> Option<&String> {
        self.before.as_ref()?.get(name)
    }

    fn has_new_secret(&self, name: &str) -> bool {
        self.entered.get(name) == Some(&true)
    }

    fn changed_settings(&self) -> Vec<&String> {
        let names = BTreeSet::from_iter(self.before.iter().flat_map(Config::keys).chain(self.after.keys()));
        names
            .into_iter()
            .filter(|name| self.value_before(name) != self.after.get(*name) || self.has_new_secret(name))
            .collect()
    }

    /// The values of the settings in `entered`.
    fn entered_secrets(&self, context: &Context) -> Result<Config> {
        let unreadable =
            |cause: String| Error::new(ErrorKind::Conflict, "secrets_unreadable", sentence(cause));
        match &self.sealed {
            None if self.entered.is_empty() => Ok(Config::new()),
            None => Err(unreadable(format!(
                "the secrets of {} were erased when that change ended, so enter them again",
                listed(self.entered.keys())
            ))),
            Some(sealed) => context
                .cluster
                .instance
                .sealer
                .decrypt(&purpose(context, &self.target, &self.after), sealed)
                .map_err(unreadable),
        }
    }

    /// Makes this change's edits to the present configuration, so that it overwrites nobody else's.
    fn requested_over(&self, context: &Context, current: Option<&LiveConnector>) -> Result<Config> {
        let mut requested = self.with_values_from(&self.after, current);
        requested.extend(self.entered_secrets(context)?);
        Ok(requested)
    }

    fn with_values_from(&self, values: &Config, current: Option<&LiveConnector>) -> Config {
        let mut config = current.map(LiveConnector::shown_config).unwrap_or_default();
        for name in self.changed_settings() {
            match values.get(name) {
                Some(value) => config.insert(name.clone(), value.clone()),
                None => config.remove(name),
            };
        }
        config
    }

    async fn read_current(
        &self,
        context: &Context,
        connect: &ConnectCluster,
    ) -> Result<Option<LiveConnector>> {
        match self.before {
            Some(_) => connect.read_connector(&context.scope, &self.target.name).await.map(Some),
            None => Ok(None),
        }
    }

    async fn send_config(&self, context: &Context) -> Result<Sent> {
        let connect = self.target.connect_cluster(context)?;
        let current = self.read_current(context, &connect).await?;
        // Connect has no conditional write, so this is checked at the last moment, after the slow validation.
        if let Some(current) = &current
            && (self.before != Some(current.shown_config())
                || self.fingerprint != fingerprint(context, current)?)
        {
            return Ok(Sent::Refused("someone else changed its configuration at the same moment".into()));
        }
        let Draft { filled, passwords, .. } =
            Draft::new(&connect, &self.requested_over(context, current.as_ref())?, current.as_ref()).await?;
        if !filled.missing.is_empty() {
            return Ok(Sent::Refused(format!(
                "the secrets of {} are missing",
                listed(filled.missing.keys())
            )));
        }
        let restarts_tasks =
            current.as_ref().is_some_and(|it| it.status.connector.state == ConnectorState::Running);
        let answer = match current {
            Some(_) => connect.worker.configure(&self.target.name, &filled.config).await,
            None => connect.worker.create(&self.target.name, &filled.config, self.initial_state).await,
        };
        let secrets = passwords.secrets_in(&filled.config);
        Ok(self.target.settle(&connect, answer, &secrets, restarts_tasks, |status| status.is_some()).await)
    }

    async fn observe_settings(&self, context: &Context) -> Result<Vec<Observed>> {
        let found = self.target.connect_cluster(context)?.find_connector(&self.target.name).await?;
        let failure = found.as_ref().and_then(|found| found.status.failure());
        let (clear, shown) =
            found.map(|found| (found.config.clone(), found.shown_config())).unwrap_or_default();
        let entered = self.entered_secrets(context)?;
        let observed = self.changed_settings().into_iter().map(|name| match entered.get(name) {
            Some(secret) => Observed::made_if(clear.get(name) == Some(secret)),
            None => Observed::comparing(shown.get(name), self.value_before(name), self.after.get(name)),
        });
        let mut observed = Vec::from_iter(observed);
        if let (Some(first @ Observed::Made), Some(failure)) = (observed.first_mut(), failure) {
            *first = Observed::MadeWithTrouble(failure);
        }
        Ok(observed)
    }
}

impl Operation for ConfigureConnector {
    const TAG: &str = "configure_connector";
    type ReadError = Error;

    fn kind(&self) -> ChangeKind {
        if self.before.is_some() { ChangeKind::ConnectorConfigChange } else { ChangeKind::ConnectorCreation }
    }

    fn about(&self) -> ChangeDescription<'_> {
        let summary = match (&self.before, self.initial_state) {
            (Some(_), _) => "Change the configuration of {}".to_owned(),
            (None, None) => "Create {}".to_owned(),
            (None, Some(state)) => format!("Create {{}}, {}", state.as_str()),
        };
        self.target.about(&summary, None)
    }

    fn destination(&self) -> Destination {
        CONNECT
    }

    fn further_effects(&self) -> Vec<Effect> {
        self.further_effects.clone()
    }

    fn affected_names(&self) -> ResourceNames {
        self.target.affected_names()
    }

    fn steps(&self) -> Vec<Step> {
        let step = |name: &String| {
            let before = self.value_before(name).cloned();
            let mark = if self.has_new_secret(name) && before.is_some() { NEW_SECRET } else { "" };
            Step::new(name, before, self.after.get(name).map(|value| format!("{value}{mark}")))
        };
        self.changed_settings().into_iter().map(step).collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        let of_secrets = self
            .fingerprint
            .clone()
            .map(|fingerprint| ("the fingerprint of its secrets".to_owned(), fingerprint));
        self.target.facts(self.before.iter().flat_map(facts_of).chain(of_secrets))
    }

    fn preview(&self, _: &Scope) -> Preview {
        let preview = Some(ConnectorPreview {
            config: self.after.clone(),
            errors: self.errors.clone(),
            ..self.target.preview()
        });
        match self.before {
            Some(_) => Preview { connector_config_change: preview, ..Preview::default() },
            None => Preview { connector_creation: preview, ..Preview::default() },
        }
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        context.scope.require_on(self.kind().permission(), &self.affected_names())?;
        let connect = self.target.connect_cluster(context)?;
        // Entered secrets go only to the worker and the configuration for which they were entered.
        let current = self.read_current(context, &connect).await?;
        let has_moved = connect.address != self.target.address
            || current.as_ref().map(LiveConnector::shown_config) != self.before;
        if has_moved && !self.entered.is_empty() {
            return Err(Error::invalid(
                "The connector or its Connect cluster has changed since the secrets were entered. Enter them again.",
            ));
        }
        let new = Base::New { name: &self.target.name, initial_state: self.initial_state };
        plan(
            context,
            &connect,
            current.as_ref().map_or(new, Base::Existing),
            self.requested_over(context, current.as_ref())?,
        )
        .await
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        for_every_step(self.changed_settings().len(), self.send_config(context).await)
    }

    async fn observe(&self, context: &Context) -> Vec<Result<Observed>> {
        each_or_error(self.changed_settings().len(), self.observe_settings(context).await)
    }

    fn erase_secrets(&mut self) -> bool {
        self.sealed.take().is_some()
    }

    async fn undo(&self, context: &Context, _: &[bool]) -> Result<Plan> {
        let Some(before) = &self.before else { return Err(weir_changes::cannot_be_undone(self.kind())) };
        context.scope.require_on(self.kind().permission(), &self.affected_names())?;
        let replaced = self
            .changed_settings()
            .into_iter()
            .filter(|name| before.get(*name).is_some_and(|value| value.contains(MASK)));
        let replaced = listed(replaced);
        if !replaced.is_empty() {
            let detail = format!(
                "This change can't be undone, because Weir does not keep the earlier secret of {replaced}. \
                 Edit the connector and enter the earlier secret again."
            );
            return Err(Error::new(ErrorKind::Unsupported, "not_supported", detail));
        }
        let (connect, current) = self.target.read(context).await?;
        plan(context, &connect, Base::Existing(&current), self.with_values_from(before, Some(&current))).await
    }
}
