//! What can be done with a topic.

use serde_json::json;
use weir_model::changes::ChangeKind;
use weir_model::topics::Topic;

use crate::components::actions::Action;
use crate::components::icon;
use crate::pages::forms::{Kind, Subject};
use crate::route::{self, Place, TopicTab};

pub fn of(cluster: &str, topic: &Topic) -> Vec<Action> {
    let subject = Subject { topic: Some(topic.name.clone()), ..Subject::default() };
    let internal = topic.internal.then_some("Kafka keeps its own state in this topic.");
    let compacted = (topic.cleanup_policy.as_deref() == Some("compact"))
        .then_some("Kafka truncates a topic only if its cleanup.policy includes delete.");
    let deletions = format!("{}/deletions", Place::topic(&topic.name).path(cluster));
    let actions = [
        Action::link(
            "Configure",
            icon::EDIT,
            Place::Topic(topic.name.clone(), TopicTab::Settings).href(cluster),
        ),
        Action::form("Truncate", ChangeKind::Truncation, subject.href(Kind::Truncate))
            .unless(internal.or(compacted)),
        Action::form("Add partitions", ChangeKind::PartitionAddition, subject.href(Kind::AddPartitions))
            .unless(internal),
        Action::form("Change the replication factor", ChangeKind::Reassignment, subject.href(Kind::Reassign)),
        Action::preview(
            "Elect preferred leaders",
            ChangeKind::LeaderElection,
            route::under(cluster, "leader-elections"),
            json!({"topic": topic.name}),
        ),
        Action::preview("Delete the topic", ChangeKind::TopicDeletion, deletions, json!({})).unless(internal),
    ];
    actions.map(|action| action.on(None, Some(&topic.name))).into()
}
