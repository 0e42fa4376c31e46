//! A topic's dead letters, counted by where they came from and why.

use leptos::prelude::*;
use weir_client::records::count_dead_letters;
use weir_model::Open;
use weir_model::access::Permission;
use weir_model::changes::ChangeKind;
use weir_model::records::{DeadLetter, DeadLetterWriter};
use weir_model::republishing::{DeadLetterGroup, DeadLetterQuery, Republication};

use super::republishing::{self, Selection};
use crate::components::table::{Column, Sorted, table};
use crate::components::{controls, editing, icon, layout, states, text};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::{ClusterPage, TopicTab};
use crate::{format, location, session};

/// Whether the topic's latest records are dead letters.
pub fn are_in(cluster: ClusterName, topic: &str) -> Memo<bool> {
    let refusal = untrack(|| {
        session::permission_refusal_on(Permission::RecordRead, Some(&cluster.read_value()), None, Some(topic))
    });
    if refusal.is_some() {
        return Memo::new(|_| false);
    }
    let query = DeadLetterQuery { counts: Some(false), ..DeadLetterQuery::default() };
    Remote::fixed(Watch::Nothing, count_dead_letters(&cluster.read_value(), topic, &query))
        .part(|letters| letters.recognised)
}

pub fn view(cluster: ClusterName, topic: String) -> AnyView {
    let letters = Remote::fixed(
        Watch::Nothing,
        count_dead_letters(&cluster.read_value(), &topic, &DeadLetterQuery::default()),
    );
    let topic = StoredValue::new(topic);
    let records = move |group: &DeadLetterGroup| {
        let page = ClusterPage::Topic(topic.get_value(), TopicTab::Records).href(&cluster.read_value());
        let href = location::with_query(&page, &[("origin", &group.origin), ("cause", &group.cause)]);
        view! { <a href=href>{format::count(group.count)}</a> }
    };
    let cause = |group: &DeadLetterGroup| view! { <span class="verbatim" title=group.latest.cause.clone()>{group.cause.clone()}</span> };
    states::loaded(letters, "the dead letters", move || {
        let columns = vec![
            Column::new("Records", records).numeric(),
            Column::new("Origin", move |group: &DeadLetterGroup| {
                text::link(&cluster.read_value(), ClusterPage::topic(&group.origin))
            }),
            Column::new("Root cause", cause).class("prose"),
            Column::new("Latest", |group: &DeadLetterGroup| text::or_none(group.last_at.map(text::age)))
                .minor(),
            Column::new("Latest original", move |group: &DeadLetterGroup| {
                text::or_none(original(&cluster.read_value(), &group.latest))
            })
            .minor(),
            Column::unlabelled("Actions", move |group: &DeadLetterGroup| send_back(topic, group)),
        ];
        let nothing = || {
            let hint = "None of the latest records has the error headers of Kafka Connect, Spring Kafka or Kafka Streams.";
            states::empty(icon::CHECK, "No dead letters", hint)
        };
        let others = letters.part(|letters| letters.others);
        view! {
            {states::notices(letters.part(|letters| letters.notices.clone()))}
            {table(
                "Dead letters",
                letters.part(|letters| letters.items.clone()),
                |group| format!("{} {}", group.origin, group.cause),
                columns,
                Sorted::No,
                nothing,
            )}
            <p class="dim">
                "Dead letters stay in this topic after they are sent back. If you choose Send back again, \
                 Weir sends only the records that it has not sent yet."
                {move || (others.get() > 0).then(|| format!(" This table leaves out {}.", format::counted(others.get(), "other record")))}
            </p>
        }
        .into_any()
    })
}

fn send_back(topic: StoredValue<String>, group: &DeadLetterGroup) -> AnyView {
    if let Some(reason) = session::change_refusal(ChangeKind::Republication, None, Some(&group.origin)) {
        return controls::disabled("Send back".into(), reason);
    }
    let selection = Republication {
        to: Some(group.origin.clone()),
        origin: Some(group.origin.clone()),
        cause: Some(group.cause.clone()),
        remove_error_headers: Some(true),
        ..Republication::default()
    };
    let subject = format!("to {}: {}", group.origin, group.cause);
    editing::button("Send back", &subject, move || {
        republishing::open(
            topic.get_value(),
            None,
            Selection { generation: None, records: selection.clone() },
        )
    })
}

/// A link to the record that a dead letter is a copy of.
pub fn original(cluster: &str, letter: &DeadLetter) -> Option<AnyView> {
    let (partition, offset) = letter.partition.zip(letter.offset)?;
    let page = ClusterPage::Topic(letter.topic.clone(), TopicTab::Records).href(cluster);
    let href = location::with_query(&page, &[("record", format!("{partition}-{offset}"))]);
    Some(view! { <a href=href>{format!("Partition {partition}, offset {offset}")}</a> }.into_any())
}

/// What a record's error headers say.
pub fn facts(cluster: &str, letter: &DeadLetter) -> AnyView {
    let writer = match letter.writer {
        Open::Known(DeadLetterWriter::Connect) => "Kafka Connect",
        Open::Known(DeadLetterWriter::Spring) => "Spring Kafka",
        Open::Known(DeadLetterWriter::Streams) => "Kafka Streams",
        Open::Other(word) => word,
    };
    let failed_in =
        letter.consumer.as_ref().map_or(writer.to_owned(), |consumer| format!("{consumer} ({writer})"));
    let facts = layout::facts([
        ("Origin", text::link(cluster, ClusterPage::topic(&letter.topic))),
        ("Original record", text::or_none(original(cluster, letter))),
        ("Failed in", failed_in.into_any()),
    ]);
    let cause = letter.cause.clone().map(|cause| view! { <p class="verbatim">{text::code(cause)}</p> });
    layout::section("Dead letter", ().into_any(), (facts, cause).into_any())
}
