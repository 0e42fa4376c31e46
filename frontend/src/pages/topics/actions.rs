//! What can be done with a topic.

use weir_client::placement::preview_leader_election;
use weir_client::topics::preview_topic_deletion;
use weir_model::access::Permission;
use weir_model::changes::{ChangeKind, NoFields};
use weir_model::placement::LeaderElection;
use weir_model::topics::Topic;

use crate::components::actions::Action;
use crate::components::icon;
use crate::pages::forms::{FormKind, FormTarget};
use crate::route::{ClusterPage, TopicTab};

pub fn of(cluster: &str, topic: &Topic) -> Vec<Action> {
    let target = FormTarget { topic: Some(topic.name.clone()), ..FormTarget::default() };
    let internal = topic.internal.then_some("Kafka keeps its own state in this topic.");
    let compacted = (topic.cleanup_policy.as_deref() == Some("compact"))
        .then_some("Kafka truncates a topic only if its cleanup.policy includes delete.");
    let deletion = preview_topic_deletion(cluster, &topic.name, &NoFields {});
    let election = LeaderElection { topic: Some(topic.name.clone()), broker: None };
    let actions = [
        Action::link(
            "Configure",
            icon::EDIT,
            ClusterPage::Topic(topic.name.clone(), TopicTab::Settings).href(cluster),
        ),
        Action::form("Truncate", ChangeKind::Truncation, target.href(FormKind::Truncate))
            .unless(internal.or(compacted)),
        Action::form("Add partitions", ChangeKind::PartitionAddition, target.href(FormKind::AddPartitions))
            .unless(internal),
        Action::form(
            "Change the replication factor",
            ChangeKind::Reassignment,
            target.href(FormKind::Reassign),
        ),
        Action::preview(
            "Elect preferred leaders",
            ChangeKind::LeaderElection,
            preview_leader_election(cluster, &election),
        ),
        Action::preview("Delete the topic", ChangeKind::TopicDeletion, deletion).unless(internal),
    ];
    let mut actions = Vec::from(actions.map(|action| action.on(None, Some(&topic.name))));
    let mask =
        Action::link("Mask fields", icon::LOCK, target.href(FormKind::Mask)).needs(Permission::Administer);
    actions.insert(1, mask);
    actions
}
