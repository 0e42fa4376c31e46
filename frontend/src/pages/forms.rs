//! The forms that change a cluster. The address holds which is open, and for what, over any page.

use leptos::prelude::*;

use super::{
    ClusterName, acls, connection, groups, principals, reassignments, records, schemas, settings, sources,
    topics,
};
use crate::components::{dialog, drafts, keyed};
use crate::{format, location};

/// What a form is opened for. Fields that it does not name stay open to choice.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct FormTarget {
    pub group: Option<String>,
    pub topic: Option<String>,
    pub partition: Option<i32>,
    pub host: Option<String>,
    pub member: Option<String>,
    /// A broker's id, a user, a subject or a source.
    pub name: Option<String>,
    /// The records to publish again, as JSON.
    pub records: Option<String>,
}

struct Definition {
    /// The value of `form` in the address.
    word: &'static str,
    /// The dialog's class.
    size: &'static str,
    title: fn(&FormTarget) -> String,
    view: fn(ClusterName, FormTarget) -> AnyView,
}

/// Declares `FormKind`, with a variant for each form.
macro_rules! forms {
    ($($kind:ident => $definition:expr,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub enum FormKind {
            $($kind,)*
        }

        impl FormKind {
            const ALL: &'static [Self] = &[$(Self::$kind),*];

            fn definition(self) -> Definition {
                match self {
                    $(Self::$kind => $definition,)*
                }
            }
        }
    };
}

forms! {
    Reset => Definition {
        word: "reset",
        size: "small",
        title: |target| format!("Reset the offsets of {}", target.group_name()),
        view: |cluster, target| groups::reset::form(cluster, target, "earliest"),
    },
    Import => Definition {
        word: "import",
        size: "small",
        title: |target| format!("Reset the offsets of {}", target.group_name()),
        view: |cluster, target| groups::reset::form(cluster, target, "file"),
    },
    CreateGroup => Definition {
        word: "create-group",
        size: "small",
        title: |_| "Create a group".into(),
        view: |cluster, _| groups::reset::creation_form(cluster),
    },
    Skip => Definition {
        word: "skip",
        size: "wide",
        title: |target| format!("Skip a record for {}", target.group_name()),
        view: groups::skip::form,
    },
    Truncate => Definition {
        word: "truncate",
        size: "small",
        title: |target| format!("Truncate {}", target.topic_name()),
        view: |cluster, target| topics::forms::truncation(cluster, target.topic_name()),
    },
    CreateTopic => Definition {
        word: "create-topic",
        size: "small",
        title: |_| "Create a topic".into(),
        view: |cluster, _| topics::forms::creation(cluster),
    },
    AddPartitions => Definition {
        word: "add-partitions",
        size: "small",
        title: |target| format!("Add partitions to {}", target.topic_name()),
        view: |cluster, target| topics::forms::partition_addition(cluster, target.topic_name()),
    },
    Reassign => Definition {
        word: "reassign",
        size: "small",
        title: |_| "Move partitions".into(),
        view: |cluster, target| reassignments::forms::reassignment(cluster, target, "drain"),
    },
    Spread => Definition {
        word: "spread",
        size: "small",
        title: |_| "Move partitions".into(),
        view: |cluster, target| reassignments::forms::reassignment(cluster, target, "spread"),
    },
    Throttle => Definition {
        word: "throttle",
        size: "small",
        title: |_| "Change the throttle".into(),
        view: |cluster, _| reassignments::forms::throttle(cluster),
    },
    Configure => Definition {
        word: "configure",
        size: "small",
        title: |target| format!("Configure {}", settings::Resource::of(target).title()),
        view: |cluster, target| settings::form(cluster, settings::Resource::of(&target)),
    },
    RegisterSchema => Definition {
        word: "register-schema",
        size: "wide",
        title: |target| match &target.name {
            Some(subject) => format!("Register a version of {}", format::name(subject)),
            None => "Register a schema".into(),
        },
        view: |cluster, target| schemas::registration::form(cluster, target.name),
    },
    SetCompatibility => Definition {
        word: "set-compatibility",
        size: "small",
        title: |target| match &target.name {
            Some(subject) => format!("Set the compatibility level of {}", format::name(subject)),
            None => "Change the global compatibility level".into(),
        },
        view: |cluster, target| schemas::forms::compatibility(cluster, target.name),
    },
    DeleteSchemaVersion => Definition {
        word: "delete-version",
        size: "small",
        title: |target| format!("Delete a version of {}", format::name(target.own_name())),
        view: |cluster, target| schemas::forms::version_deletion(cluster, target.own_name()),
    },
    DeleteSubject => Definition {
        word: "delete-subject",
        size: "small",
        title: |target| format!("Delete {}", format::name(target.own_name())),
        view: |cluster, target| schemas::forms::subject_deletion(cluster, target.own_name()),
    },
    Republish => Definition {
        word: "publish",
        size: "wide",
        title: records::republishing::title,
        view: records::republishing::form,
    },
    Mask => Definition {
        word: "mask",
        size: "wide",
        title: |target| format!("Mask fields of {}", target.topic_name()),
        view: |cluster, target| connection::records::mask_form(cluster, target.topic_name()),
    },
    SourceRetention => Definition {
        word: "source-retention",
        size: "small",
        title: |target| format!("Change the retention of {}", target.own_name()),
        view: |cluster, target| sources::forms::retention(cluster, target.own_name()),
    },
    AddAcls => Definition {
        word: "add-acls",
        size: "small",
        title: |_| "Add ACLs".into(),
        view: |_, _| acls::addition::view(),
    },
    ServiceAccount => Definition {
        word: "service-account",
        size: "wide",
        title: |_| "Create a service account".into(),
        view: |cluster, _| principals::service_account::view(cluster),
    },
    Password => Definition {
        word: "password",
        size: "small",
        title: |_| "Set a password".into(),
        view: |cluster, target| principals::forms::password(cluster, target.name),
    },
    Quota => Definition {
        word: "quota",
        size: "small",
        title: |_| "Change a quota".into(),
        view: |cluster, target| principals::forms::quota(cluster, target.name),
    },
}

impl FormKind {
    /// The address of another page, with this form open over it.
    pub fn over(self, page: &str) -> String {
        location::with_query(page, &[("form", self.definition().word)])
    }
}

impl FormTarget {
    /// The group's name, as it is shown.
    fn group_name(&self) -> String {
        format::name(self.group.as_deref().unwrap_or_default())
    }

    fn topic_name(&self) -> &str {
        self.topic.as_deref().unwrap_or_default()
    }

    fn own_name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    fn in_address() -> Self {
        Self {
            group: location::param("for_group")
                .map(|segment| weir_model::names::from_decoded_segment(&segment).to_owned()),
            topic: location::param("for_topic"),
            partition: location::param("for_partition").and_then(|number| number.parse().ok()),
            host: location::param("for_host"),
            member: location::param("for_member"),
            name: location::param("for_name"),
            records: location::param("for_records"),
        }
    }

    /// The current address, with this form open.
    pub fn href(&self, kind: FormKind) -> String {
        self.address(kind.definition().word)
    }

    fn address(&self, form: &str) -> String {
        // An empty parameter counts as absent, and a group's name can be empty.
        let group = self.group.as_deref().map(weir_model::names::to_decoded_segment);
        let partition = self.partition.map(|number| number.to_string());
        let [group, topic, partition, host, member, name, records] =
            [&group, &self.topic, &partition, &self.host, &self.member, &self.name, &self.records]
                .map(|value| value.as_deref().unwrap_or_default());
        location::changed(&[
            ("form", form),
            ("for_group", group),
            ("for_topic", topic),
            ("for_partition", partition),
            ("for_host", host),
            ("for_member", member),
            ("for_name", name),
            ("for_records", records),
            (drafts::PARAMETER, ""),
        ])
    }
}

pub fn close() {
    drafts::forget_current();
    location::replace(&FormTarget::default().address(""));
}

pub fn outlet(cluster: ClusterName) -> AnyView {
    let open = || {
        let word = location::param("form")?;
        let kind = FormKind::ALL.iter().copied().find(|kind| kind.definition().word == word)?;
        Some((kind, FormTarget::in_address()))
    };
    keyed(open, move |(kind, target): (FormKind, FormTarget)| {
        let Definition { size, title, view, .. } = kind.definition();
        // The schema's editor keeps a draft of its own, even if it is closed.
        if kind != FormKind::RegisterSchema {
            drafts::begin();
        }
        dialog::titled(size, title(&target), close, view(cluster, target))
    })
}
