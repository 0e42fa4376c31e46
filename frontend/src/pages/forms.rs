//! The forms that lead to a preview. The address holds which is open, and for what, over any page.

use leptos::prelude::*;

use super::{ClusterName, group, topic};
use super::{placement, principals, settings};
use crate::components::{dialog, keyed};
use crate::location;
use crate::route::{self, Place};

/// What a form is opened for. Fields that it does not name stay open to choice.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Subject {
    pub group: Option<String>,
    pub topic: Option<String>,
    pub partition: Option<i32>,
    pub host: Option<String>,
    pub member: Option<String>,
    /// A broker's id, or a user.
    pub name: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Reset,
    Import,
    CreateGroup,
    Skip,
    Truncate,
    CreateTopic,
    AddPartitions,
    Reassign,
    Spread,
    Throttle,
    Configure,
    Password,
    Quota,
}

const WORDS: [(Kind, &str); 13] = [
    (Kind::Reset, "reset"),
    (Kind::Import, "import"),
    (Kind::CreateGroup, "create-group"),
    (Kind::Skip, "skip"),
    (Kind::Truncate, "truncate"),
    (Kind::CreateTopic, "create-topic"),
    (Kind::AddPartitions, "add-partitions"),
    (Kind::Reassign, "reassign"),
    (Kind::Spread, "spread"),
    (Kind::Throttle, "throttle"),
    (Kind::Configure, "configure"),
    (Kind::Password, "password"),
    (Kind::Quota, "quota"),
];

impl Subject {
    fn in_address() -> Self {
        Self {
            group: location::param("for_group")
                .map(|segment| weir_model::names::from_decoded_segment(&segment).to_owned()),
            topic: location::param("for_topic"),
            partition: location::param("for_partition").and_then(|number| number.parse().ok()),
            host: location::param("for_host"),
            member: location::param("for_member"),
            name: location::param("for_name"),
        }
    }

    /// The current address, with this form open.
    pub fn href(&self, kind: Kind) -> String {
        self.address(WORDS.iter().find(|(known, _)| *known == kind).map_or("", |(_, word)| word))
    }

    fn address(&self, form: &str) -> String {
        // An empty parameter counts as absent, and a group's name can be empty.
        let group = self.group.as_deref().map(weir_model::names::to_decoded_segment);
        let partition = self.partition.map(|number| number.to_string());
        let [group, topic, partition, host, member, name] =
            [&group, &self.topic, &partition, &self.host, &self.member, &self.name]
                .map(|value| value.as_deref().unwrap_or_default());
        location::changed(&[
            ("form", form),
            ("for_group", group),
            ("for_topic", topic),
            ("for_partition", partition),
            ("for_host", host),
            ("for_member", member),
            ("for_name", name),
        ])
    }
}

pub fn outlet(cluster: ClusterName) -> AnyView {
    let open = || {
        let word = location::param("form")?;
        Some((WORDS.iter().find(|(_, known)| *known == word)?.0, Subject::in_address()))
    };
    keyed(open, move |(kind, subject): (Kind, Subject)| {
        let group = crate::format::name(subject.group.as_deref().unwrap_or_default());
        let topic = subject.topic.clone().unwrap_or_default();
        let (size, title, body) = match kind {
            Kind::Reset => (
                "small",
                format!("Reset the offsets of {group}"),
                group::reset::form(cluster, subject, "earliest"),
            ),
            Kind::Import => (
                "small",
                format!("Reset the offsets of {group}"),
                group::reset::form(cluster, subject, "file"),
            ),
            Kind::CreateGroup => ("small", "Create a group".into(), group::reset::creation_form(cluster)),
            Kind::Skip => ("wide", format!("Skip a record for {group}"), group::skip::form(cluster, subject)),
            Kind::Truncate => {
                ("small", format!("Truncate {topic}"), topic::forms::truncation(cluster, topic))
            }
            Kind::Reassign => {
                ("small", "Move partitions".into(), placement::forms::reassignment(cluster, subject, "drain"))
            }
            Kind::Spread => (
                "small",
                "Move partitions".into(),
                placement::forms::reassignment(cluster, subject, "spread"),
            ),
            Kind::Throttle => ("small", "Change the throttle".into(), placement::forms::throttle(cluster)),
            Kind::Password => {
                ("small", "Set a password".into(), principals::forms::password(cluster, subject.name))
            }
            Kind::Quota => {
                ("small", "Change a quota".into(), principals::forms::quota(cluster, subject.name))
            }
            Kind::Configure => {
                let broker = subject.name.and_then(|id| id.parse().ok()).map(Place::Broker);
                let of_all =
                    broker.as_ref().map(|_| route::under(&cluster.read_value(), "broker-config-changes"));
                let place = broker.unwrap_or(Place::Group(subject.group.unwrap_or_default()));
                (
                    "small",
                    format!("Configure {}", place.title()),
                    settings::form(place.path(&cluster.read_value()), of_all),
                )
            }
            Kind::CreateTopic => ("small", "Create a topic".into(), topic::forms::creation(cluster)),
            Kind::AddPartitions => {
                ("small", format!("Add partitions to {topic}"), topic::forms::growth(cluster, topic))
            }
        };
        dialog::titled(size, title, || location::replace(&Subject::default().address("")), body)
    })
}
