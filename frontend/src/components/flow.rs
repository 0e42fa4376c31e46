//! A topic between what writes to it and what reads it.

use leptos::prelude::*;
use weir_model::flow::{Participant, TopicFlow};

use super::{badge, icon, states};
use crate::format;
use crate::location::BASE;

const NO_WRITER: &str =
    "Weir found no producer. Kafka identifies only those producers that have a transactional id.";

/// `no_reader` is what to say if there is none.
pub fn view(topic: &str, flow: &TopicFlow, no_reader: &'static str) -> AnyView {
    view! {
        {flow.notices.iter().map(|notice| states::banner("info", icon::INFO, notice.message.clone())).collect_view()}
        <div class="flow">
            {side("writers", "Producers", &flow.writers, NO_WRITER)}
            <div class="hub">
                <strong class="card">{icon::TOPICS.view()}<span>{topic.to_owned()}</span></strong>
            </div>
            {side("readers", "Consumers", &flow.readers, no_reader)}
        </div>
    }
    .into_any()
}

fn side(
    class: &'static str,
    title: &'static str,
    participants: &[Participant],
    nobody: &'static str,
) -> AnyView {
    let cards = participants.iter().map(|it| {
        view! {
            <li class=it.kind.as_str()>
                <div class="card">
                    <span class="cluster wrapping">
                        <a href=format!("{}{}", *BASE, it.link)>{format::name(&it.name)}</a>
                        {badge::tag(format::word(it.kind.as_str()))}
                        {it.status.map(|status| badge::status(Some(status)))}
                    </span>
                    <p class="dim">{it.evidence.clone()}</p>
                </div>
            </li>
        }
    });
    view! {
        <section class=class aria-label=title>
            <p class="heading">{title}</p>
            {participants.is_empty().then(|| view! { <p class="dim">{nobody}</p> })}
            <ul hidden=participants.is_empty()>{cards.collect_view()}</ul>
        </section>
    }
    .into_any()
}
