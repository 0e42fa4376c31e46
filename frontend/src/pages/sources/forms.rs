//! Defining a source, and changing what it keeps.

use leptos::prelude::*;
use weir_client::sources::{create_source, find_source, preview_source_limit_change};
use weir_model::sources::{Backend, SourceInput, SourceLimits, SourceStart};

use crate::components::form::{self, Checked, Field, Form, Suggest};
use crate::components::names::NameKind;
use crate::components::{actions, editing, states, when};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{format, location};

#[derive(Clone, Copy)]
struct Limits(Field, Field);

impl Limits {
    fn new(ms: Option<i64>, bytes: Option<i64>) -> Self {
        let size = |bytes: i64| {
            if bytes % (1 << 20) == 0 { format!("{} MiB", bytes >> 20) } else { bytes.to_string() }
        };
        Self(
            Field::new("Retention time", ms.map(format::exact_duration).unwrap_or_default())
                .sent_as("keep_ms"),
            Field::new("Retention size", bytes.map(size).unwrap_or_default()).sent_as("keep_bytes"),
        )
    }

    fn view(self) -> AnyView {
        form::row([
            self.0.input(
                "How long to keep a record after it is stored, such as 90d. Leave this empty for no limit.",
            ),
            self.1.input("The most record data to keep, such as 20 GiB. Leave this empty for no limit."),
        ])
    }

    fn read(self) -> Checked<(Option<i64>, Option<i64>)> {
        Ok((self.0.optional(Field::milliseconds)?, self.1.optional(Field::size)?))
    }
}

pub fn define(cluster: String) {
    editing::open("small", "Add a source".into(), move || {
        let form = Form::new();
        let limits = Limits::new(None, None);
        let cluster = cluster.clone();
        let [name, topic, backend, start, time] =
            ["Name", "Topic", "Store", "Start at", "Time"].map(|label| Field::new(label, ""));
        let fields = view! {
            {topic.suggesting(Suggest::One(NameKind::Topic), "")}
            {name.input("Use lower-case letters, digits and underscores. Leave this empty to name the \
                 source after the topic.")}
            {form::row([
                backend.choice(Backend::ALL.iter().map(|backend| (backend.as_str(), super::backend(*backend)))),
                start.choice([("earliest", "The earliest record"), ("latest", "The next record"), ("time", "A time")]),
            ])}
            {when(move || start.is("time"), move || time.time_input(""))}
            {limits.view()}
        };
        form.view(fields.into_any(), "Start storing records", move || {
            let (keep_ms, keep_bytes) = limits.read()?;
            let topic = topic.filled()?;
            let source = SourceInput {
                name: name
                    .filled()
                    .unwrap_or_else(|_| format!("{:.48}", topic.to_lowercase().replace(['.', '-'], "_"))),
                topic,
                backend: Backend::parse(&backend.text()),
                start: SourceStart::parse(&start.text()),
                start_time: start.is("time").then(|| time.time()).transpose()?,
                keep_ms,
                keep_bytes,
                columns: None,
            };
            form.send(create_source(&cluster, &source), |source| {
                location::go(&ClusterPage::Source(source.name).href(&source.cluster))
            });
            Ok(())
        })
    });
}

pub fn retention(cluster: ClusterName, name: &str) -> AnyView {
    let found = Remote::fixed(Watch::Nothing, find_source(&cluster.read_value(), name));
    states::loaded(found, "the source", move || {
        let Some(source) = found.data.get_untracked() else { return ().into_any() };
        let form = Form::new();
        let limits = Limits::new(source.keep_ms, source.keep_bytes);
        let cluster = source.cluster.clone();
        let name = source.name.clone();
        let shown = (source.keep_ms, source.keep_bytes);
        form.view(limits.view(), "Preview", move || {
            // Only what was edited, so that the other limit stays as someone else may have set it.
            let edited = |typed: Option<i64>, shown| (typed != shown).then(|| typed.unwrap_or(-1));
            let (ms, bytes) = limits.read()?;
            if (ms, bytes) == shown {
                return Err("Change one of the limits first.".into());
            }
            let limits = SourceLimits { keep_ms: edited(ms, shown.0), keep_bytes: edited(bytes, shown.1) };
            actions::submit(form, preview_source_limit_change(&cluster, &name, &limits));
            Ok(())
        })
    })
}
