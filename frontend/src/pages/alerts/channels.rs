//! Where alerts are sent, and how each channel last answered.

use leptos::prelude::*;
use leptos::task::spawn_local;
use weir_client::alerts::{delete_channel, list_channels, test_channel};
use weir_model::alerts::{Channel, Origin};

use super::channel_form::{edit, title_of};
use crate::components::badge::{self, Tone};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{editing, icon, text, toast};
use crate::remote::Watch;
use crate::{api, format, live};

pub fn view() -> AnyView {
    let list = List {
        label: "Alert channels",
        what: "the channels",
        call: list_channels(),
        watch: Watch::AllClusters,
        search: None,
        filters: &[],
        sort: "name",
        key: |channel: &Channel| channel.name.clone(),
        empty: (
            icon::BELL,
            "No channels",
            "Until you add a channel, alerts are shown in Weir but are not sent anywhere.",
        ),
    };
    list.view(editing::add_button("Add a channel", || edit(None)), || {
        let name = |channel: &Channel| {
            view! {
                <span class="cluster">{text::name(&channel.name)}{super::rules::origin(channel.origin)}</span>
            }
        };
        vec![
            Column::new("Channel", name).sort("name"),
            Column::new("Type", |channel: &Channel| title_of(channel.kind)).minor(),
            Column::new("Sends", |channel: &Channel| {
                let each = channel.carries.iter().map(|content| badge::tag(format::word(content.as_str())));
                view! { <span class="cluster">{each.collect_view()}</span> }
            })
            .minor(),
            Column::new("Address", |channel: &Channel| {
                let recipients =
                    channel.email.as_ref().map(|email| text::dim(format!("To {}", email.to.join(", "))));
                view! { <div class="two-lines">{text::identifier(&channel.host)}{recipients}</div> }
            })
            .minor(),
            Column::new("Last attempt", last_attempt).class("prose"),
            Column::new("Queued notifications", |channel: &Channel| format::count(channel.waiting))
                .numeric()
                .minor(),
            Column::unlabelled("Actions", buttons),
        ]
    })
}

fn last_attempt(channel: &Channel) -> AnyView {
    text::or_none(channel.attempted_at.map(|time| {
        let outcome = if channel.failure.is_some() {
            badge::badge(Tone::Bad, "Failed")
        } else {
            badge::badge(Tone::Good, "Delivered")
        };
        view! {
            <div class="two-lines">
                <span class="cluster">{outcome}" "{text::age(time)}</span>
                {channel.failure.clone().map(text::dim)}
            </div>
        }
        .into_any()
    }))
}

fn buttons(channel: &Channel) -> AnyView {
    let edited = channel.clone();
    let name = channel.name.clone();
    let tested = channel.name.clone();
    let version = channel.version.clone();
    let delete = move || {
        let consequence = "Notifications that are still queued for this channel are discarded.";
        editing::confirm_deletion(
            format!("Delete the channel {name}"),
            consequence,
            delete_channel(&name).if_match(&version),
            "The channel is deleted.",
        )
    };
    let test = view! {
        <button class="link row-action" aria-label=format!("Test {tested}") on:click=move |_| spawn_local(test(tested.clone()))>
            "Test"
        </button>
    };
    let own = (channel.origin == Origin::Stored).then(|| {
        [
            editing::button("Edit", &channel.name, move || edit(Some(edited.clone()))),
            editing::button("Delete", &channel.name, delete),
        ]
    });
    editing::row_buttons([test.into_any()].into_iter().chain(own.into_iter().flatten()))
}

async fn test(name: String) {
    toast::show(format!("Sending a test message to {name}…"));
    toast::show(match api::send(test_channel(&name)).await {
        Ok(test) => {
            format!("{} {}", if test.delivered { "Delivered." } else { "Not delivered." }, test.detail)
        }
        Err(problem) => problem.detail,
    });
    live::refresh_all();
}
