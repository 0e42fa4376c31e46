//! The rights and the masks that a job depends on. They are checked at the preview, at the apply, and as it runs.

use weir_base::Result;
use weir_base::access::ResourceNames;
use weir_changes::{Context, Findings};
use weir_formats::decoding::{masked_error, masks_lost, masks_of, may_unmask, paths_in};
use weir_model::access::Permission;

use super::Order;

impl Order {
    /// The context in which the originals are read, by someone who may see them.
    pub(super) fn reading(&self, context: &Context) -> Result<Context> {
        let names = ResourceNames::of(None, std::slice::from_ref(&self.topic));
        match &self.cluster {
            Some(cluster) => context.in_cluster(cluster, Permission::RecordRead, &names),
            None => context.scope.require_on(Permission::RecordRead, &names).map(|()| context.renewed()),
        }
    }

    /// Like [`Self::reading`], for someone who may see them whole.
    pub(super) fn copying(&self, context: &Context) -> Result<Context> {
        let origin = self.reading(context)?;
        if !masks_of(&origin.cluster, &self.topic).is_empty() && !may_unmask(&origin.scope, &self.topic) {
            return Err(masked_error("The records can't be republished"));
        }
        Ok(origin)
    }

    /// Returns the masked fields that the targets would expose, as an administrator has accepted.
    pub(super) fn check_targets(
        &self,
        context: &Context,
        origin: &Context,
        targets: &[String],
        findings: &mut Findings,
    ) -> Result<Vec<String>> {
        context.scope.require_on(Permission::RecordProduce, &ResourceNames::of(None, targets))?;
        let from = &self.topic;
        let masks = masks_of(&origin.cluster, from);
        let accepted = paths_in(self.request.expose.iter().flatten());
        let mut all_exposed = Vec::new();
        for to in targets.iter().filter(|to| self.cluster.is_some() || *to != from) {
            let lost = masks_lost((&origin.cluster, from), (&context.cluster, to));
            if lost.len() < masks.len() {
                let message = format!(
                    "Anyone with the permission record:unmask on {to} will see the fields that are masked \
                     in {from}, even without access to {from}."
                );
                findings.note("masks_of_target", message);
            }
            let (exposed, unaccepted): (Vec<_>, Vec<_>) =
                lost.into_iter().partition(|path| accepted.contains(path));
            if !exposed.is_empty() {
                [origin, context].iter().try_for_each(|side| side.scope.require(Permission::Administer))?;
                let message = format!(
                    "Everyone who may read {to} will see {}, which {from} masks.",
                    exposed.join(", ")
                );
                findings.note("masks_lost", message);
            }
            if !unaccepted.is_empty() {
                let message = format!(
                    "{from} masks {}, and {to} does not, so everyone who may read {to} would see that data. \
                     Give {to} the same mask, or have an administrator list each of these fields as \
                     exposed.",
                    unaccepted.join(", ")
                );
                findings.block("masks_lost", message);
            }
            all_exposed.extend(exposed);
        }
        Ok(accepted.into_iter().filter(|path| all_exposed.contains(path)).collect())
    }
}
