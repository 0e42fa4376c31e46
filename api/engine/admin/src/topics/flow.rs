//! Finds what writes to a topic and what reads it, for its page and for the previews that delete its records.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::links::Links;
use weir_base::wording::{counted, listed};
use weir_base::{Result, Scope};
use weir_changes::{Context, Findings};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::{Sample, topic_not_found};
use weir_model::Notice;
use weir_model::access::Permission;
use weir_model::acls::{Acl, AclOperation};
use weir_model::flow::{Participant, ParticipantType, TopicFlow};
use weir_monitoring::snapshots::latest_monitoring;
use weir_protocol::{Budget, ErrorCode, TopicMetadata};

use super::{TopicAnnotations, TopicService};
use crate::acls;

/// Of each type, on each side.
const MAX_PARTICIPANTS: usize = 100;

/// A topic's writers and its readers besides groups. It is stored with a change, and filtered for each who sees that.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct KnownFlow {
    writers: Vec<KnownParticipant>,
    readers: Vec<KnownParticipant>,
    /// Each comes with the permission of those whom it concerns.
    gaps: Vec<(Permission, String)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct KnownParticipant {
    participant: Participant,
    /// What seeing it needs.
    needs: (Permission, ResourceNames),
}

impl KnownFlow {
    pub async fn read(cluster: &Cluster, topic: &TopicMetadata, budget: &Budget) -> Self {
        let name = &*topic.name;
        let links = Links(&cluster.name);
        let annotations = cluster.state::<TopicAnnotations>();
        let mut flow = Self::default();
        let connectors = (annotations.connectors)(cluster, name);
        let of_connector = |participant: Participant| KnownParticipant {
            needs: (Permission::ConnectorRead, ResourceNames::of_connector(&participant.name)),
            participant,
        };
        flow.writers.extend(connectors.writers.into_iter().map(of_connector));
        flow.readers.extend(connectors.readers.into_iter().map(of_connector));
        flow.gaps
            .extend(connectors.notices.into_iter().map(|notice| (Permission::ConnectorRead, notice.message)));

        let on_topic = |permission| (permission, ResourceNames::of(None, &[name.to_owned()]));
        for source in (annotations.sources)(cluster, &Scope::everything()).remove(name).unwrap_or_default() {
            let participant = participant(
                ParticipantType::Source,
                &source,
                "Weir keeps the topic's records in this source.",
                links.source(&source),
            );
            flow.readers.push(KnownParticipant { participant, needs: on_topic(Permission::SourceRead) });
        }

        let (transactional_ids, entries) =
            tokio::join!(transactional_ids(cluster, topic, budget), cluster.client.acls(budget));
        let (ids, failure) = transactional_ids;
        // A producer may write to other topics too, and the list of transactions hides it from those who don't see them.
        let every_topic = ResourceNames { topic_prefixes: vec![String::new()], ..ResourceNames::default() };
        flow.gaps.extend(failure.map(|cause| {
            (Permission::TransactionRead, format!("Transactional producers may be missing: {cause}."))
        }));
        flow.writers.extend(ids.iter().map(|id| {
            let evidence = "A broker remembers a recent write by this producer.";
            let participant = participant(
                ParticipantType::TransactionalProducer,
                id,
                evidence,
                links.transaction(Some(id)),
            );
            KnownParticipant { participant, needs: (Permission::TransactionRead, every_topic.clone()) }
        }));
        match entries {
            Ok(entries) => {
                let entries =
                    Vec::from_iter(entries.into_iter().map(weir_cluster::acl_codes::acl_from_kafka));
                let allowed = |operation| {
                    acls::allowing(&entries, name, operation).into_iter().map(|acl| principal(acl, links))
                };
                flow.writers.extend(allowed(AclOperation::Write));
                flow.readers.extend(allowed(AclOperation::Read));
            }
            Err(cause) if cause.is(ErrorCode::SECURITY_DISABLED) => {}
            Err(cause) => {
                flow.gaps.push((Permission::AccessRuleRead, format!("The ACLs could not be read: {cause}.")))
            }
        }
        flow
    }

    pub fn present(&self, scope: &Scope) -> TopicFlow {
        let mut notices = Vec::from_iter(
            self.gaps
                .iter()
                .filter(|(permission, _)| scope.has(*permission))
                .map(|(_, gap)| Notice::new("flow_incomplete", gap)),
        );
        let [writers, readers] = [&self.writers, &self.readers].map(|known| {
            let visible =
                known.iter().filter(|KnownParticipant { needs, .. }| scope.has_on(needs.0, &needs.1));
            limited(visible.map(|known| known.participant.clone()).collect(), &mut notices)
        });
        let everything = ResourceNames::everything();
        let sees_all = [Permission::AccessRuleRead, Permission::TransactionRead, Permission::SourceRead]
            .into_iter()
            .all(|permission| scope.has_on(permission, &everything))
            && scope.connectors.is_all()
            && scope.groups.is_all();
        notices.extend((!sees_all).then(|| {
            Notice::new("flow_hidden", "There may be more producers and consumers, which you may not see.")
        }));
        TopicFlow { writers, readers, notices }
    }

    /// For a preview. The notice names none of them, since a later viewer may not be allowed to see them.
    pub async fn read_for_change(context: &Context, topic: &TopicMetadata) -> (Self, Findings) {
        let flow = Self::read(&context.cluster, topic, &context.budget.aside().half()).await;
        let TopicFlow { writers, readers, .. } = flow.present(&context.scope);
        let mut findings = Findings::default();
        for (side, code, lead) in [
            (writers, "topic_has_writers", "The topic is written to by"),
            (readers, "topic_has_readers", "The topic is read by"),
        ] {
            let users = side
                .chunk_by(|a, b| a.kind == b.kind)
                .filter(|same| same[0].kind != ParticipantType::Principal);
            let users = listed(users.map(|same| counted(same.len(), &noun_of(&same[0]))));
            if !users.is_empty() {
                findings.note(code, format!("{lead} {users}."));
            }
        }
        (flow, findings)
    }
}

fn participant(kind: ParticipantType, name: &str, evidence: impl Into<String>, link: String) -> Participant {
    Participant { kind: kind.into(), name: name.to_owned(), evidence: evidence.into(), status: None, link }
}

fn noun_of(participant: &Participant) -> String {
    participant.kind.as_str().replace('_', " ")
}

fn principal(acl: &Acl, links: Links) -> KnownParticipant {
    let evidence = format!("An ACL allows this: {acl}.");
    KnownParticipant {
        participant: participant(
            ParticipantType::Principal,
            &acl.principal,
            evidence,
            links.principal(&acl.principal),
        ),
        needs: (
            Permission::AccessRuleRead,
            acls::names_covered_by(acl.resource_type, &acl.resource_name, acl.pattern),
        ),
    }
}

/// Those of one type must be next to each other.
fn limited(participants: Vec<Participant>, notices: &mut Vec<Notice>) -> Vec<Participant> {
    let of_each_type = participants.chunk_by(|a, b| a.kind == b.kind).flat_map(|same| {
        if let Some(left_out @ 1..) = same.len().checked_sub(MAX_PARTICIPANTS) {
            notices.push(Notice::new(
                "flow_cut",
                format!("The list leaves out {}.", counted(left_out, &noun_of(&same[0]))),
            ));
        }
        same.iter().take(MAX_PARTICIPANTS).cloned()
    });
    of_each_type.collect()
}

/// A coordinator knows a transaction's topics only while it is open, but a leader remembers its producers for a day.
async fn transactional_ids(
    cluster: &Cluster,
    topic: &TopicMetadata,
    budget: &Budget,
) -> (BTreeSet<Arc<str>>, Option<weir_protocol::Error>) {
    let by_partition = cluster.client.producer_ids(topic.keys().collect(), &budget.half()).await;
    let producers = Vec::from_iter(BTreeSet::from_iter(by_partition.values().flatten().flatten().copied()));
    let mut failure = by_partition.into_values().find_map(|ids| ids.err());
    let mut ids = BTreeSet::new();
    if !producers.is_empty() {
        for listed in cluster.client.list_transactions(&producers, budget).await.into_values() {
            ids.extend(
                listed.map_err(|cause| failure = Some(cause)).into_iter().flatten().map(|listing| listing.id),
            );
        }
    }
    (ids, failure)
}

fn groups_on(cluster: &Cluster, sample: &Sample, scope: &Scope, topic: &str) -> Vec<Participant> {
    let monitoring = latest_monitoring(cluster);
    let groups = sample.visible_groups(scope).filter_map(|group| {
        let name = &*group.listing.name;
        let owners = BTreeSet::from_iter(group.on(topic)?.partitions.iter().flat_map(|it| &it.owners));
        let evidence = match owners.len() {
            0 => "The group has committed offsets on the topic.".into(),
            count => format!("The group reads the topic with {}.", counted(count, "member")),
        };
        let status = monitoring.of_subscription(name, topic).map(|assessment| assessment.status().into());
        Some(Participant {
            status,
            ..participant(ParticipantType::Group, name, evidence, Links(&cluster.name).group(name))
        })
    });
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|group| std::cmp::Reverse(group.status.and_then(|status| status.known())));
    groups
}

impl TopicService {
    pub async fn find_topic_flow(&self, scope: &Scope, cluster: &str, name: &str) -> Result<TopicFlow> {
        let cluster = self.clusters.find(scope, cluster)?;
        let sample = cluster.sample().await?;
        let topic = sample.visible_topic(scope, name).ok_or_else(|| topic_not_found(name))?.metadata.clone();
        let reading = cluster.clone();
        let known = self
            .instance
            .tasks
            .read(async move { Ok(KnownFlow::read(&reading, &topic, &reading.live_budget()).await) });
        let mut flow = known.await?.present(scope);
        let groups = limited(groups_on(&cluster, &sample, scope, name), &mut flow.notices);
        flow.readers.splice(..0, groups);
        flow.notices.extend(sample.notices());
        flow.notices.extend(sample.groups_incomplete.iter().map(|why| Notice::new("groups_incomplete", why)));
        Ok(flow)
    }
}
