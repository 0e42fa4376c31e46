//! What can be done with a group, and with each part of it.

use weir_client::groups::{
    export_offsets, preview_group_deletion, preview_member_removal, preview_offset_deletion, preview_purge,
};
use weir_model::Open;
use weir_model::access::Permission;
use weir_model::changes::groups::{MemberRemoval, OfTopic};
use weir_model::changes::{ChangeKind, NoFields};
use weir_model::groups::{GroupType, Member, OnTopic};
use weir_model::status::GroupStatus;

use crate::components::actions::Action;
use crate::components::icon;
use crate::location::with_query;
use crate::pages::forms::{FormKind, FormTarget};
use crate::route::{ClusterPage, TopicTab};
use crate::session;

#[derive(Clone, PartialEq)]
pub struct Actions {
    pub cluster: String,
    pub group: String,
    pub kind: Open<GroupType>,
    /// Why these brokers can't reset the offsets of this type of group.
    pub reset_refusal: Option<String>,
    /// The topics on which a transaction holds it. `None` stands for any that the caller asks about.
    pub held_on: Vec<Option<String>>,
}

impl Actions {
    /// For a row of a list. The preview says it if the brokers can't reset the group.
    pub fn in_list(
        cluster: String,
        group: &str,
        kind: Open<GroupType>,
        status: Option<Open<GroupStatus>>,
    ) -> Self {
        let held_on =
            Vec::from_iter((status == Some(Open::Known(GroupStatus::HeldByTransaction))).then_some(None));
        Self { cluster, group: group.to_owned(), kind, reset_refusal: None, held_on }
    }

    pub fn skip(&self, topic: Option<&str>, partition: Option<i32>) -> Action {
        let is_held =
            self.held_on.iter().any(|held| held.is_none() || topic.is_none() || held.as_deref() == topic);
        let target = FormTarget { topic: topic.map(str::to_owned), partition, ..FormTarget::default() };
        self.form("Skip a poison record", FormKind::Skip, target)
            .on(Some(&self.group), topic)
            .unless(is_held.then_some("The group is blocked by an open transaction, not by a bad record."))
    }

    pub fn of_group(&self) -> Vec<Action> {
        self.permitted(
            None,
            [
                self.form("Reset offsets", FormKind::Reset, FormTarget::default()),
                self.skip(None, None),
                self.form("Import offsets", FormKind::Import, FormTarget::default()),
                Action::download(
                    "Export offsets",
                    export_offsets(&self.cluster, &self.group, &OnTopic::default()),
                ),
                Action::form(
                    "Change a setting",
                    ChangeKind::GroupConfigChange,
                    FormTarget { group: Some(self.group.clone()), ..FormTarget::default() }
                        .href(FormKind::Configure),
                ),
                Action::preview(
                    "Delete the group",
                    ChangeKind::GroupDeletion,
                    preview_group_deletion(&self.cluster, &self.group, &NoFields {}),
                ),
            ],
        )
    }

    pub fn on_topic(&self, topic: &str) -> Vec<Action> {
        let target = FormTarget { topic: Some(topic.to_owned()), ..FormTarget::default() };
        let body = OfTopic { topic: topic.to_owned() };
        self.permitted(
            Some(topic),
            [
                self.form("Reset offsets on this topic", FormKind::Reset, target),
                self.skip(Some(topic), None),
                Action::preview(
                    "Purge (skip all unread records)",
                    ChangeKind::Purge,
                    preview_purge(&self.cluster, &self.group, &body),
                )
                .unless(self.reset_refusal.clone()),
                Action::download(
                    "Export these offsets",
                    export_offsets(&self.cluster, &self.group, &OnTopic { topic: Some(topic.to_owned()) }),
                ),
                Action::preview(
                    "Delete these offsets",
                    ChangeKind::OffsetDeletion,
                    preview_offset_deletion(&self.cluster, &self.group, &body),
                )
                .unless(self.reset_refusal.clone()),
            ],
        )
    }

    pub fn on_partition(&self, topic: &str, partition: i32, committed: Option<i64>) -> Vec<Action> {
        let target =
            FormTarget { topic: Some(topic.to_owned()), partition: Some(partition), ..FormTarget::default() };
        self.permitted(
            Some(topic),
            [
                Action::link(
                    "Browse from the group's position",
                    icon::NEXT,
                    records_from(&self.cluster, topic, partition, committed),
                )
                .unless(session::permission_refusal_on(
                    Permission::RecordRead,
                    Some(&self.cluster),
                    None,
                    Some(topic),
                )),
                self.form("Reset this partition", FormKind::Reset, target),
                self.skip(Some(topic), Some(partition)),
            ],
        )
    }

    pub fn on_host(&self, host: &str) -> Vec<Action> {
        self.permitted(
            None,
            [self.form(
                "Reset this host's partitions",
                FormKind::Reset,
                FormTarget { host: Some(host.to_owned()), ..FormTarget::default() },
            )],
        )
    }

    pub fn on_member(&self, member: &Member) -> Vec<Action> {
        let is_fixed = matches!(self.kind.known(), Some(GroupType::Share | GroupType::Streams));
        let removal = MemberRemoval { member_id: Some(member.id.clone()), instance_id: None };
        let holds_nothing = member.assignment.as_ref().is_none_or(Vec::is_empty);
        self.permitted(
            None,
            [
                self.form(
                    "Reset this member's partitions",
                    FormKind::Reset,
                    FormTarget { member: Some(member.id.clone()), ..FormTarget::default() },
                )
                .unless(holds_nothing.then_some("No partitions are assigned to this member.")),
                Action::preview(
                    "Remove this member",
                    ChangeKind::MemberRemoval,
                    preview_member_removal(&self.cluster, &self.group, &removal),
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

    fn form(&self, label: &str, form: FormKind, target: FormTarget) -> Action {
        let kind = if form == FormKind::Skip { ChangeKind::RecordSkip } else { ChangeKind::OffsetReset };
        let href = FormTarget { group: Some(self.group.clone()), ..target }.href(form);
        Action::form(label, kind, href).unless(self.reset_refusal.clone())
    }
}

fn records_from(cluster: &str, topic: &str, partition: i32, committed: Option<i64>) -> String {
    with_query(
        &ClusterPage::Topic(topic.to_owned(), TopicTab::Records).href(cluster),
        &crate::components::lag::position(partition, committed),
    )
}
