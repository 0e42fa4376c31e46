//! Changing what Weir may do in a cluster. Only an administrator gets here.

use weir_model::audit::Administration;
use weir_model::changes::{ChangeKind, Effect};
use weir_model::connections::{Policy, PolicyUpdate};

use super::listing::StoredPolicy;
use super::registry::from_configuration;
use super::{Cluster, not_found};
use crate::audit::Deed;
use crate::directory::Amendment;
use crate::versions::Contents;
use crate::{Caller, Engine, Error, Result};

impl Engine {
    pub async fn update_policy(&self, caller: &Caller, name: &str, update: PolicyUpdate) -> Result<Policy> {
        let cluster = self.cluster(&caller.scope, name)?;
        check(&cluster, &update)?;
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            let before = directory.clusters.get(&cluster.id).ok_or_else(|| not_found(name))?;
            caller.require_version(
                &format!("the policy of {name}"),
                Some(contents(&cluster.policy_in(directory))),
            )?;
            let mut listing = before.clone();
            listing.policy.update(&update, &cluster);
            let deed = Deed::new(Administration::ClusterChange, format!("Change the policy of {name}"));
            let deed = deed.steps(Some(before.policy.described()), Some(listing.policy.described()));
            let edit = (listing.policy != before.policy).then(|| listing.put()).transpose()?;
            Ok(Amendment::new(Vec::from_iter(edit), deed))
        });
        amending.await?;
        Ok(cluster.policy())
    }
}

/// Without Kafka's id, which Weir notes by itself.
pub(super) fn contents(policy: &Policy) -> Contents {
    let effects = policy.approval_required_for.iter().map(|effect| effect.as_str());
    let held = effects.chain(policy.approval_required.iter().map(|kind| kind.as_str()));
    let read_only = if policy.read_only { "on" } else { "off" };
    Contents::of([("read-only", read_only), ("what needs an approval", &Vec::from_iter(held).join(", "))])
}

fn check(cluster: &Cluster, update: &PolicyUpdate) -> Result<()> {
    fn drops<T: PartialEq>(fixed: &[T], wanted: &Option<Vec<T>>) -> bool {
        wanted.as_ref().is_some_and(|wanted| fixed.iter().any(|held| !wanted.contains(held)))
    }
    let fixed = &cluster.fixed;
    if (fixed.read_only && update.read_only == Some(false))
        || drops(&fixed.approval_required, &update.approval_required)
        || drops(&fixed.approval_required_for, &update.approval_required_for)
    {
        return Err(from_configuration("The policy can be tightened here, but what weir.yaml sets stays."));
    }
    let answering = cluster.latest_sample().and_then(|sample| sample.kafka_id.clone());
    if ![&None, &answering, &cluster.policy().kafka_id].contains(&&update.kafka_id) {
        return Err(Error::invalid(format!(
            "kafka_id: the cluster that answers has the id {}.",
            answering.as_deref().unwrap_or("(unknown)")
        )));
    }
    Ok(())
}

impl StoredPolicy {
    fn update(&mut self, update: &PolicyUpdate, cluster: &Cluster) {
        self.is_read_only = update.read_only.unwrap_or(self.is_read_only);
        if let Some(kinds) = &update.approval_required {
            let kinds = ChangeKind::ALL.iter().filter(|kind| kinds.contains(kind));
            self.approval_required = kinds.map(|kind| kind.as_str().to_owned()).collect();
        }
        if let Some(effects) = &update.approval_required_for {
            self.approval_required_for =
                Effect::ALL.iter().copied().filter(|it| effects.contains(it)).collect();
        }
        if let Some(id) = update.kafka_id.clone().filter(|id| Some(id.as_str()) != self.kafka_id()) {
            self.known_as = Some((id, cluster.addresses()));
        }
    }

    fn kafka_id(&self) -> Option<&str> {
        self.known_as.as_ref().map(|(id, _)| id.as_str())
    }

    fn described(&self) -> [(&'static str, String); 4] {
        let effects = Vec::from_iter(self.approval_required_for.iter().map(|effect| effect.as_str()));
        [
            ("read-only", self.is_read_only.to_string()),
            ("approval required", self.approval_required.join(", ")),
            ("approval required for", effects.join(", ")),
            ("Kafka's id", self.kafka_id().unwrap_or_default().to_owned()),
        ]
    }
}
