//! The forms that reset a group's offsets, or create a group at a chosen position.

use std::collections::BTreeSet;
use std::time::Duration;

use leptos::html::Input;
use leptos::prelude::*;
use weir_client::groups::{find_group, preview_offset_import, preview_offset_reset};
use weir_model::changes::groups::{ImportQuery, OffsetReset, PartitionName, Target, TargetType};
use weir_model::groups::GroupDetail;

use crate::components::form::{self, Checked, Field, Form, Suggest};
use crate::components::names::NameKind;
use crate::components::{actions, keyed, states, when};
use crate::pages::ClusterName;
use crate::pages::forms::FormTarget;
use crate::remote::{Remote, Watch};
use crate::{api, clock, format};

const FILE: &str = "file";
const TARGETS: [(&str, &str); 7] = [
    ("earliest", "The earliest offsets"),
    ("latest", "The latest offsets"),
    ("time", "A time"),
    ("offset", "An offset"),
    ("shift", "A shift from the committed offset"),
    ("group", "Another group's offsets"),
    (FILE, "The offsets in a file"),
];

/// Where the offsets go. A sink connector's form has these fields too.
#[derive(Clone, Copy)]
pub struct TargetFields {
    kind: Field,
    time: Field,
    offset: Field,
    shift: Field,
    group: Field,
    file: NodeRef<Input>,
}

/// Which partitions go there.
#[derive(Clone, Copy)]
struct ScopeFields {
    kind: Field,
    topics: RwSignal<BTreeSet<String>>,
    topic: Field,
    partitions: Field,
    host: Field,
    member: Field,
}

pub fn form(cluster: ClusterName, subject: FormTarget, target: &'static str) -> AnyView {
    let group = StoredValue::new(subject.group.clone().unwrap_or_default());
    let detail = Remote::fixed(Watch::Nothing, find_group(&cluster.read_value(), &group.read_value()));
    states::loaded(detail, "the group", move || {
        let form = Form::new();
        let to = TargetFields::new(target);
        let scope = ScopeFields::new(&subject);
        let fields = view! {
            {to.view(&TARGETS)}
            {when(
                move || !to.kind.is(FILE),
                move || detail.data.get_untracked().map(|detail| scope.view(detail)).into_any(),
            )}
        };
        form.view(fields.into_any(), "Preview", move || {
            to.send(form, cluster, &group.get_value(), false, |to| scope.request(to))
        })
    })
}

pub fn creation_form(cluster: ClusterName) -> AnyView {
    let form = Form::new();
    let to = TargetFields::new("earliest");
    let name = Field::new("Name", "");
    let topics = Field::new("Topics", "");
    let targets: Vec<_> = TARGETS.into_iter().filter(|(word, _)| *word != "shift").collect();
    let fields = view! {
        {name.input("Consumers that join a group with this name start at the offsets that you choose.")}
        {to.view(&targets)}
        {when(move || !to.kind.is(FILE), move || topics.suggesting(Suggest::Several(NameKind::Topic), "Separate topic names with commas."))}
    };
    form.view(fields.into_any(), "Preview", move || {
        to.send(form, cluster, &name.filled()?, true, |to| {
            let typed = if to.kind == TargetType::Group { topics.text() } else { topics.filled()? };
            let names: Vec<_> =
                typed.split([',', ' ']).filter(|name| !name.is_empty()).map(str::to_owned).collect();
            Ok(OffsetReset {
                topics: (!names.is_empty()).then_some(names),
                create: Some(true),
                ..unscoped(to)
            })
        })
    })
}

fn an_hour_ago() -> String {
    format::clock_input(clock::minute_before(Duration::from_hours(1)))
}

fn unscoped(to: Target) -> OffsetReset {
    OffsetReset { to, topics: None, partitions: None, host: None, member_id: None, create: None }
}

impl TargetFields {
    pub fn new(kind: &str) -> Self {
        Self {
            kind: Field::new("Move to", kind),
            time: Field::new("Time", untrack(an_hour_ago)),
            offset: Field::new("Offset", ""),
            shift: Field::new("Shift by", "").sent_as("by"),
            group: Field::new("Other group", "").sent_as("group"),
            file: NodeRef::new(),
        }
    }

    pub fn view(self, targets: &[(&'static str, &'static str)]) -> AnyView {
        let detail = keyed(
            move || Some(self.kind.text()),
            move |kind| match kind.as_str() {
                "time" => self.time.time_input(
                    "The offsets move to the first record with a timestamp at or after this time.",
                ),
                "offset" => self.offset.input("The next offset to read, on each partition in scope."),
                "shift" => {
                    self.shift.input("The number of offsets to move forward. A negative number moves back.")
                }
                "group" => self.group.suggesting(
                    Suggest::One(NameKind::Group),
                    "The name of the group whose offsets are copied.",
                ),
                FILE => view! {
                    <label class="field">
                        "File" <input type="file" accept=".csv,.tsv,.txt,text/csv" node_ref=self.file />
                    </label>
                    <p class="dim">
                        "A CSV file in the format of kafka-consumer-groups, with a topic, partition and \
                         offset on each line."
                    </p>
                }
                .into_any(),
                _ => ().into_any(),
            },
        );
        (self.kind.choice(targets.iter().copied()), detail).into_any()
    }

    /// None if what is chosen is no type of target, as a file is not.
    pub fn target(self) -> Checked<Option<Target>> {
        let Some(kind) = TargetType::parse(&self.kind.text()) else { return Ok(None) };
        Ok(Some(Target {
            kind,
            time: (kind == TargetType::Time).then(|| self.time.time()).transpose()?,
            offset: (kind == TargetType::Offset).then(|| self.offset.number()).transpose()?,
            by: (kind == TargetType::Shift).then(|| self.shift.number()).transpose()?,
            group: (kind == TargetType::Group).then(|| self.group.filled()).transpose()?,
            offsets: None,
        }))
    }

    fn send(
        self,
        form: Form,
        cluster: ClusterName,
        group: &str,
        creates: bool,
        request: impl FnOnce(Target) -> Checked<OffsetReset>,
    ) -> Checked<()> {
        let Some(target) = self.target()? else {
            let file = self
                .file
                .get_untracked()
                .and_then(|input| input.files()?.get(0))
                .ok_or("Choose a file to import.")?;
            let query = ImportQuery { topic: None, create: creates.then_some(true) };
            let call = preview_offset_import(&cluster.read_value(), group, &query);
            form.wait_for(api::upload(call, file), move |change| actions::open_from(form, change));
            return Ok(());
        };
        actions::submit(form, preview_offset_reset(&cluster.read_value(), group, &request(target)?));
        Ok(())
    }
}

impl ScopeFields {
    fn new(subject: &FormTarget) -> Self {
        let kind = match subject {
            FormTarget { partition: Some(_), .. } => "partitions",
            FormTarget { topic: Some(_), .. } => "topics",
            FormTarget { host: Some(_), .. } => "host",
            FormTarget { member: Some(_), .. } => "member",
            _ => "group",
        };
        let field = |label, value: &Option<String>| Field::new(label, value.clone().unwrap_or_default());
        Self {
            kind: Field::new("Scope", kind),
            topics: form::state("Chosen topics", subject.topic.iter().cloned().collect()),
            topic: field("Topic", &subject.topic),
            partitions: field("Partitions", &subject.partition.map(|number| number.to_string())),
            host: field("Host", &subject.host),
            member: field("Member", &subject.member).sent_as("member_id"),
        }
    }

    fn view(self, detail: std::sync::Arc<GroupDetail>) -> AnyView {
        let kinds = [
            ("group", "Every topic that the group reads"),
            ("topics", "Some topics"),
            ("partitions", "Some partitions"),
        ];
        let holders = [("host", "The partitions of one host"), ("member", "The partitions of one member")];
        let choice = self.kind.choice(kinds.into_iter().chain(holders));
        let details = keyed(
            move || Some(self.kind.text()),
            move |kind| {
                let topics = detail.subscriptions.iter().map(|subscription| subscription.topic.clone());
                match kind.as_str() {
                    "topics" => form::boxes("Topics", self.topics, topics),
                    "partitions" => form::row([
                        including_chosen(self.topic, topics.map(|name| (name.clone(), name))),
                        self.partitions.input("Such as 0-3, 7"),
                    ]),
                    "host" => {
                        let hosts: BTreeSet<_> =
                            detail.members.iter().map(|member| member.host.clone()).collect();
                        including_chosen(self.host, hosts.into_iter().map(|host| (host.clone(), host)))
                    }
                    "member" => including_chosen(
                        self.member,
                        detail.members.iter().map(|member| {
                            (member.id.clone(), format!("{} on {}", member.client_id, member.host))
                        }),
                    ),
                    _ => ().into_any(),
                }
            },
        );
        (choice, details).into_any()
    }

    fn request(self, to: Target) -> Checked<OffsetReset> {
        let mut reset = unscoped(to);
        match self.kind.text().as_str() {
            "topics" if self.topics.read().is_empty() => return Err("Choose at least one topic.".into()),
            "topics" => reset.topics = Some(self.topics.get().into_iter().collect()),
            "partitions" => {
                let numbers = format::parse_ranges(&self.partitions.filled()?)
                    .ok_or_else(|| self.partitions.fault("give numbers and ranges, such as 0-3, 7"))?;
                let topic = self.topic.filled()?;
                reset.partitions = Some(
                    numbers
                        .into_iter()
                        .map(|partition| PartitionName { topic: topic.clone(), partition })
                        .collect(),
                );
            }
            "host" | "member" if self.host.is("") && self.member.is("") => {
                return Err("The group has no members.".into());
            }
            "host" => reset.host = Some(self.host.filled()?),
            "member" => reset.member_id = Some(self.member.value.get()),
            _ => {}
        }
        Ok(reset)
    }
}

/// What the form was opened for stays chosen even if it has gone, so that another is never reset in its place.
fn including_chosen(field: Field, options: impl Iterator<Item = (String, String)>) -> AnyView {
    let mut options: Vec<_> = options.collect();
    let chosen = field.value.get_untracked();
    if !chosen.is_empty() && options.iter().all(|(value, _)| *value != chosen) {
        options.push((chosen.clone(), chosen));
    }
    field.choice(options)
}
