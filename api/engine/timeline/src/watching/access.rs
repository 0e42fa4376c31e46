//! Finds the ACLs and quotas that have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use weir_cluster::acl_codes::acl_from_kafka;
use weir_cluster::quotas::read_quotas;
use weir_cluster::samples::Sample;
use weir_model::acls::Acl;
use weir_model::principals::{Quota, QuotaEntity};
use weir_model::timeline::EventKind;

use super::baseline::Part;
use super::pacing::Pace;
use super::watcher::Look;
use crate::access::{ACLS, KnownAccess, QUOTAS, with_unit};
use crate::event::{Event, Subject};

const MAX_GROUPS: usize = 200;

pub(super) struct AccessWatch {
    /// Both are sorted.
    pub acls: Part<Vec<Acl>>,
    pub quotas: Part<Vec<Quota>>,
    paces: [Pace; 2],
    published: KnownAccess,
}

impl AccessWatch {
    pub fn new() -> Self {
        Self {
            acls: Part::empty(ACLS),
            quotas: Part::empty(QUOTAS),
            paces: Default::default(),
            published: KnownAccess::default(),
        }
    }

    pub async fn look(
        &mut self,
        look: &Look<'_>,
        acls_read_at: &mut i64,
        quotas_read_at: &mut i64,
    ) -> Vec<Event> {
        let (client, budget) = (&look.cluster.client, &look.budget);
        let [acl_pace, quota_pace] = &mut self.paces;
        let (acls, quotas) =
            tokio::join!(acl_pace.read(client.acls(budget)), quota_pace.read(read_quotas(client, budget)));
        let mut events = Vec::new();
        if let Some(acls) = acls {
            let since = std::mem::replace(acls_read_at, look.now);
            let mut acls = Vec::from_iter(acls.into_iter().map(acl_from_kafka));
            acls.sort_unstable();
            if self.acls.get() != Some(&acls) {
                events
                    .extend(self.acls.get().into_iter().flat_map(|before| acl_changes(before, &acls, since)));
                *self.acls.edit() = acls;
                self.published.acls = None;
            }
        }
        if let Some(mut quotas) = quotas {
            let since = std::mem::replace(quotas_read_at, look.now);
            quotas.sort_unstable_by(|a, b| a.entity.cmp(&b.entity));
            if self.quotas.get() != Some(&quotas) {
                events.extend(
                    self.quotas
                        .get()
                        .into_iter()
                        .flat_map(|before| quota_changes(before, &quotas, look.sample, since)),
                );
                *self.quotas.edit() = quotas;
                self.published.quotas = None;
            }
        }
        let KnownAccess { acls, quotas } = &mut self.published;
        *acls = acls.take().or_else(|| self.acls.get().cloned().map(Arc::new));
        *quotas = quotas.take().or_else(|| self.quotas.get().cloned().map(Arc::new));
        self.published.clone().publish(look.cluster);
        events
    }
}

fn acl_changes(before: &[Acl], after: &[Acl], since: i64) -> Vec<Event> {
    let sides = [(after, before, "added", Some("present")), (before, after, "removed", None)];
    let events = sides.into_iter().flat_map(|(these, those, verb, step_after)| {
        these.iter().filter(|acl| those.binary_search(acl).is_err()).map(move |acl| {
            Event::new(
                EventKind::AclsChanged,
                Subject::Acl(acl.clone()),
                Some(since),
                format!("An ACL was {verb}"),
            )
            .deliberate()
            .with_detail(acl.to_string())
            .with_step(&acl.to_string(), step_after)
        })
    });
    events.collect()
}

fn quota_changes(before: &[Quota], after: &[Quota], sample: &Sample, since: i64) -> Vec<Event> {
    let [before, after] = [before, after].map(|quotas| {
        BTreeMap::from_iter(quotas.iter().flat_map(|Quota { entity, limits }| {
            limits.iter().map(move |(key, value)| ((entity, key), *value))
        }))
    });
    let limits = BTreeSet::from_iter(before.keys().chain(after.keys()));
    let events = limits.into_iter().filter(|limit| before.get(limit) != after.get(limit)).map(
        |limit @ (entity, key)| {
            let [from, to] = [&before, &after].map(|values| values.get(limit).copied());
            let shown = |limit: Option<f64>| limit.map_or("no limit".into(), |limit| with_unit(key, limit));
            let subject =
                Subject::Quota { entity: (*entity).clone(), groups: groups_with_client(entity, sample) };
            Event::new(
                EventKind::QuotaChanged,
                subject,
                Some(since),
                format!("The quota of {entity} was changed"),
            )
            .deliberate()
            .with_detail(format!("{key} from {} to {}", shown(from), shown(to)))
            .with_step(key, to.map(|limit| limit.to_string()).as_deref())
        },
    );
    events.collect()
}

/// Their members may have other client ids by the time that someone reads the timeline.
fn groups_with_client(entity: &QuotaEntity, sample: &Sample) -> Vec<String> {
    let groups = sample.groups.values().filter(|group| {
        group.members().iter().any(|member| entity.client_id.as_ref() == Some(&member.client_id))
    });
    groups.take(MAX_GROUPS).map(|group| group.listing.name.to_string()).collect()
}
