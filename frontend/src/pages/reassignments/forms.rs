//! The forms that start and throttle a reassignment.

use leptos::prelude::*;
use weir_client::placement::{preview_reassignment, preview_reassignment_change};
use weir_model::placement::{Assignments, Reassignment, ReassignmentChange};

use crate::components::form::{self, Checked, Field, Form, Suggest};
use crate::components::names::NameKind;
use crate::components::{actions, keyed};
use crate::pages::ClusterName;
use crate::pages::forms::FormTarget;

const GOALS: [(&str, &str); 4] = [
    ("drain", "Drain brokers"),
    ("spread", "Spread partitions onto brokers"),
    ("factor", "Change a replication factor"),
    ("file", "Apply a kafka-reassign-partitions file"),
];
const THROTTLE_HINT: &str = "Bytes per second for each broker, such as 50 MiB. It must be higher than the \
    rate at which producers write.";

fn words(field: Field) -> Vec<String> {
    field.text().split([',', ' ']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

pub fn reassignment(cluster: ClusterName, target: FormTarget, goal: &'static str) -> AnyView {
    let form = Form::new();
    let goal = Field::new("Goal", if target.topic.is_some() { "factor" } else { goal });
    let brokers = Field::new("Brokers", target.name.unwrap_or_default()).sent_as("drain spread_onto");
    let topics = Field::new("Topics", target.topic.unwrap_or_default());
    let factor = Field::new("Replicas", "3").sent_as("replication_factor");
    let file = Field::new("Reassignment JSON", "").sent_as("partitions version");
    let throttle = Field::new("Throttle", "50 MiB").sent_as("throttle_bytes_per_second");
    let batch = Field::new("Partitions per batch", "10").sent_as("batch_size");
    let details = keyed(
        move || Some(goal.text()),
        move |goal| match goal.as_str() {
            "file" => file.lines_or_file(
                "The JSON file of kafka-reassign-partitions.",
                "Paste the entire contents of the file.",
            ),
            "factor" => (
                topics.suggesting(Suggest::Several(NameKind::Topic), "Separate topic names with commas."),
                factor.input(""),
            )
                .into_any(),
            _ => (
                brokers.suggesting(Suggest::Several(NameKind::Broker), "Separate broker ids with commas."),
                topics.suggesting(
                    Suggest::Several(NameKind::Topic),
                    "Optional. Only partitions of these topics are moved.",
                ),
            )
                .into_any(),
        },
    );
    let fields = (
        goal.choice(GOALS),
        details,
        form::row([throttle.input(THROTTLE_HINT), batch.input("From 1 to 200.")]),
    );
    form.view(fields.into_any(), "Preview", move || {
        let ids = || {
            words(brokers)
                .iter()
                .map(|word| word.parse().map_err(|_| brokers.fault("enter broker ids, such as 1, 2")))
                .collect::<Checked<_>>()
                .map(Some)
        };
        let mut request = Reassignment {
            topics: Some(words(topics)).filter(|names| !names.is_empty() && !goal.is("file")),
            throttle_bytes_per_second: Some(throttle.size()?),
            batch_size: Some(batch.number()?),
            ..Reassignment::default()
        };
        match goal.text().as_str() {
            "drain" => request.drain = ids()?,
            "spread" => request.spread_onto = ids()?,
            "factor" => request.replication_factor = Some(factor.number()?),
            _ => {
                let read: Assignments =
                    serde_json::from_str(&file.text()).map_err(|cause| file.fault(&cause.to_string()))?;
                request.version = Some(read.version);
                request.partitions = Some(read.partitions);
            }
        }
        actions::submit(form, preview_reassignment(&cluster.read_value(), &request));
        Ok(())
    })
}

pub fn throttle(cluster: ClusterName) -> AnyView {
    let form = Form::new();
    let throttle = Field::new("Throttle", "").sent_as("throttle_bytes_per_second");
    form.view(throttle.input(THROTTLE_HINT), "Preview", move || {
        let change = ReassignmentChange { throttle_bytes_per_second: Some(throttle.size()?), cancel: None };
        actions::submit(form, preview_reassignment_change(&cluster.read_value(), &change));
        Ok(())
    })
}
