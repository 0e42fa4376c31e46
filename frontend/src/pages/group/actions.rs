//! What can be done with a group, and with each part of it.

use serde_json::json;
use weir_model::access::Permission;
use weir_model::changes::ChangeKind;
use weir_model::groups::{GroupType, Member};
use weir_model::status::GroupStatus;

use crate::components::actions::Action;
use crate::components::icon;
use crate::location::with_query;
use crate::pages::forms::{Kind, Subject};
use crate::route::{Place, TopicTab};
use crate::session;

#[derive(Clone, PartialEq)]
pub struct Actions {
    pub cluster: String,
    pub group: String,
    pub kind: GroupType,
    /// Why these brokers can't move this type of group.
    pub immovable: Option<String>,
    /// The topics on which a transaction holds it. `None` stands for any that the caller asks about.
    pub held_on: Vec<Option<String>>,
}

impl Actions {
    /// For a row of a list. The preview says it if the brokers can't move the group.
    pub fn in_list(cluster: String, group: &str, kind: GroupType, status: Option<GroupStatus>) -> Self {
        let held_on = Vec::from_iter((status == Some(GroupStatus::HeldByTransaction)).then_some(None));
        Self { cluster, group: group.to_owned(), kind, immovable: None, held_on }
    }

    pub fn skip(&self, topic: Option<&str>, partition: Option<i32>) -> Action {
        let is_held =
            self.held_on.iter().any(|held| held.is_none() || topic.is_none() || held.as_deref() == topic);
        let subject = Subject { topic: topic.map(str::to_owned), partition, ..Subject::default() };
        self.form("Skip a poison record", Kind::Skip, subject)
            .on(Some(&self.group), topic)
            .unless(is_held.then_some("An open transaction holds it, and no record is at fault."))
    }

    pub fn of_group(&self) -> Vec<Action> {
        self.permitted(
            None,
            [
                self.form("Reset offsets", Kind::Reset, Subject::default()),
                self.skip(None, None),
                self.form("Import offsets", Kind::Import, Subject::default()),
                Action::download("Export offsets", &self.path("offset-export")),
                Action::form(
                    "Change a setting",
                    ChangeKind::GroupConfigChange,
                    Subject { group: Some(self.group.clone()), ..Subject::default() }.href(Kind::Configure),
                ),
                Action::preview(
                    "Delete the group",
                    ChangeKind::GroupDeletion,
                    self.path("deletions"),
                    json!({}),
                ),
            ],
        )
    }

    pub fn on_topic(&self, topic: &str) -> Vec<Action> {
        let (subject, body) =
            (Subject { topic: Some(topic.to_owned()), ..Subject::default() }, json!({"topic": topic}));
        self.permitted(
            Some(topic),
            [
                self.form("Reset offsets on this topic", Kind::Reset, subject),
                self.skip(Some(topic), None),
                Action::preview("Purge what it has not read", ChangeKind::Purge, self.path("purges"), &body)
                    .unless(self.immovable.clone()),
                Action::download(
                    "Export these offsets",
                    &with_query(&self.path("offset-export"), &[("topic", topic)]),
                ),
                Action::preview(
                    "Delete these offsets",
                    ChangeKind::OffsetDeletion,
                    self.path("offset-deletions"),
                    body,
                )
                .unless(self.immovable.clone()),
            ],
        )
    }

    pub fn on_partition(&self, topic: &str, partition: i32, committed: Option<i64>) -> Vec<Action> {
        let subject =
            Subject { topic: Some(topic.to_owned()), partition: Some(partition), ..Subject::default() };
        self.permitted(
            Some(topic),
            [
                Action::link(
                    "Browse from the group's position",
                    icon::NEXT,
                    records_from(&self.cluster, topic, partition, committed),
                )
                .unless(session::lacks_on(
                    Permission::RecordRead,
                    Some(&self.cluster),
                    None,
                    Some(topic),
                )),
                self.form("Reset this partition", Kind::Reset, subject),
                self.skip(Some(topic), Some(partition)),
            ],
        )
    }

    pub fn on_host(&self, host: &str) -> Vec<Action> {
        self.permitted(
            None,
            [self.form(
                "Reset what this host holds",
                Kind::Reset,
                Subject { host: Some(host.to_owned()), ..Subject::default() },
            )],
        )
    }

    pub fn on_member(&self, member: &Member) -> Vec<Action> {
        let is_fixed = matches!(self.kind, GroupType::Share | GroupType::Streams);
        let holds_nothing = member.assignment.as_ref().is_none_or(Vec::is_empty);
        self.permitted(
            None,
            [
                self.form(
                    "Reset what this member holds",
                    Kind::Reset,
                    Subject { member: Some(member.id.clone()), ..Subject::default() },
                )
                .unless(holds_nothing.then_some("It holds no partition.")),
                Action::preview(
                    "Remove this member",
                    ChangeKind::MemberRemoval,
                    self.path("member-removals"),
                    json!({"member_id": member.id}),
                )
                .unless(
                    is_fixed.then_some(
                        "Kafka can't remove a member from a share or streams group. Stop its client.",
                    ),
                ),
            ],
        )
    }

    fn permitted(&self, topic: Option<&str>, actions: impl IntoIterator<Item = Action>) -> Vec<Action> {
        actions.into_iter().map(|action| action.on(Some(&self.group), topic)).collect()
    }

    fn form(&self, label: &str, form: Kind, subject: Subject) -> Action {
        let kind = if form == Kind::Skip { ChangeKind::RecordSkip } else { ChangeKind::OffsetReset };
        let href = Subject { group: Some(self.group.clone()), ..subject }.href(form);
        Action::form(label, kind, href).unless(self.immovable.clone())
    }

    fn path(&self, route: &str) -> String {
        format!("{}/{route}", Place::Group(self.group.clone()).path(&self.cluster))
    }
}

fn records_from(cluster: &str, topic: &str, partition: i32, committed: Option<i64>) -> String {
    with_query(
        &Place::Topic(topic.to_owned(), TopicTab::Records).href(cluster),
        &crate::components::lag::position(partition, committed),
    )
}
