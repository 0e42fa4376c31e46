//! The change that sets and removes the limits of one quota.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::wording::quoted;
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent,
};
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::principals::{DEFAULT_ENTITY, QUOTA_KEYS, QuotaChange, QuotaEntity};
use weir_protocol::Mode;

use super::{PrincipalService, checked_name, quotas};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChangeQuota {
    /// The user, the client id and the IP address.
    entity: [Option<String>; 3],
    /// Each limit's value before and after the change.
    limits: BTreeMap<String, (Option<f64>, Option<f64>)>,
}

impl PrincipalService {
    pub async fn preview_quota_change(
        &self,
        caller: &Caller,
        cluster: &str,
        QuotaChange { entity, set, remove }: QuotaChange,
    ) -> Result<Change> {
        caller.scope.require_on(Permission::QuotaWrite, &ResourceNames::everything())?;
        let QuotaEntity { user, client_id, ip } = entity;
        if ip.is_some() == (user.is_some() || client_id.is_some()) {
            return Err(Error::invalid("entity: give a user, a client_id or both, or else an ip."));
        } else if let Some(ip) =
            ip.as_ref().filter(|ip| *ip != DEFAULT_ENTITY && ip.parse::<std::net::IpAddr>().is_err())
        {
            return Err(Error::invalid(format!("ip: {} is not an IP address.", quoted(ip))));
        }
        // An existing quota must be removable even if its name would be refused for a new one.
        if set.as_ref().is_some_and(|set| !set.is_empty()) {
            user.iter().try_for_each(|name| checked_name("user", name))?;
            client_id.iter().try_for_each(|name| checked_name("client_id", name))?;
        } else if user.iter().chain(&client_id).any(|name| !(1..=255).contains(&name.len())) {
            return Err(Error::invalid("entity: a name must have from 1 to 255 bytes."));
        }
        let mut limits = BTreeMap::new();
        for (key, value) in set
            .into_iter()
            .flatten()
            .map(|(key, value)| (key, Some(value)))
            .chain(remove.into_iter().flatten().map(|key| (key, None)))
        {
            let problem = match value {
                _ if !QUOTA_KEYS.contains(&key.as_str()) => {
                    format!("is not one of {}", QUOTA_KEYS.join(", "))
                }
                Some(value) if !(value > 0.0 && value < 1e18) => "must be above 0 and under 10^18".into(),
                _ if limits.insert(key.clone(), (None, value)).is_some() => "is given twice".into(),
                _ => continue,
            };
            return Err(Error::invalid(format!("set and remove: {} {problem}.", quoted(&key))));
        }
        if limits.is_empty() {
            return Err(Error::invalid("set: give at least one limit in set or remove."));
        }
        let asked = ChangeQuota { entity: [user, client_id, ip], limits };
        self.changes
            .preview(caller, cluster, |context| async move { asked.replan(&context, Replan::Again).await })
            .await
    }
}

impl ChangeQuota {
    fn entity(&self) -> QuotaEntity {
        let [user, client_id, ip] = self.entity.clone();
        QuotaEntity { user, client_id, ip }
    }

    async fn read_limits(&self, context: &Context) -> weir_protocol::Result<BTreeMap<String, f64>> {
        Ok(context
            .client()
            .quotas(&context.budget)
            .await?
            .remove(&quotas::for_kafka(&self.entity()))
            .unwrap_or_default())
    }

    async fn alter(&self, context: &Context, mode: Mode) -> weir_protocol::Result<()> {
        let limits = Vec::from_iter(self.limits.iter().map(|(key, (_, after))| (key.as_str(), *after)));
        context.client().alter_quota(&quotas::for_kafka(&self.entity()), &limits, mode, &context.budget).await
    }
}

impl Operation for ChangeQuota {
    const TAG: &str = "change_quota";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::QuotaChange
    }

    fn about(&self) -> ChangeDescription<'_> {
        ChangeDescription {
            summary: format!("Change the quota of {}", self.entity()),
            resource: Resource::Named("quotas".into()),
            topics: Vec::new(),
            confirmation: None,
        }
    }

    fn affected_names(&self) -> ResourceNames {
        ResourceNames::everything()
    }

    fn destination(&self) -> Destination {
        Destination::Metadata
    }

    fn steps(&self) -> Vec<Step> {
        self.limits.iter().map(|(key, (before, after))| Step::new(key, *before, *after)).collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        self.limits
            .iter()
            .filter_map(|(key, (before, _))| Some((format!("the limit {key}"), (*before)?.to_string())))
            .collect()
    }

    fn preview(&self, _: &Scope) -> Preview {
        Preview::default()
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        let found = self
            .read_limits(context)
            .await
            .map_err(|cause| Error::from_kafka_needing("DESCRIBE_CONFIGS", "The quotas", &cause))?;
        let mut operation = self.clone();
        let mut findings = Findings::default();
        operation.limits.iter_mut().for_each(|(key, (before, _))| *before = found.get(key).copied());
        if operation.limits.values().all(|limit| *limit == (None, None)) {
            findings
                .note("nothing_to_do", format!("There is no such limit to remove for {}.", self.entity()));
        }
        findings.block_unless_valid(self.alter(context, Mode::Validate).await);
        let is_weir = self.entity[0]
            .as_ref()
            .is_some_and(|user| format!("User:{user}") == context.client().principal());
        if self.entity.iter().flatten().all(|name| name == DEFAULT_ENTITY) {
            findings.note(
                "everyone",
                "This quota applies to every client that has no quota of its own, including Weir.",
            );
        } else if is_weir {
            findings.note("own_account", "Weir itself authenticates as this user.");
        }
        Ok(Plan::new(operation, findings))
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        vec![self.alter(context, Mode::Apply).await.into(); self.limits.len()]
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let found = self.read_limits(context).await;
        self.limits
            .iter()
            .map(|(key, (before, after))| {
                Ok(Observed::comparing(found.clone()?.get(key).copied(), *before, *after))
            })
            .collect()
    }

    async fn undo(&self, context: &Context, made: &[bool]) -> Result<Plan> {
        let limits = self
            .limits
            .iter()
            .zip(made)
            .filter(|(_, made)| **made)
            .map(|((key, (before, _)), _)| (key.clone(), (None, *before)));
        Self { entity: self.entity.clone(), limits: limits.collect() }.replan(context, Replan::Again).await
    }
}
