//! Where alerts are sent, and how each channel last answered.

use leptos::prelude::*;
use leptos::task::spawn_local;
use weir_client::alerts::{delete_channel, list_channels, put_channel, test_channel};
use weir_model::alerts::{Channel, ChannelContent, ChannelDefinition, ChannelType, Origin};

use crate::components::badge::{self, Tone};
use crate::components::form::{Field, Form};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{editing, icon, text, toast};
use crate::remote::Watch;
use crate::{api, format, live};

const CONTENTS: [(&str, &str); 3] =
    [("alerts", "Alerts"), ("approvals", "Changes that await approval"), ("both", "Both")];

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
        empty: (icon::BELL, "No channels", "Until there is one, alerts are shown in Weir and sent nowhere."),
    };
    list.view(editing::add_button("Add a channel", || edit(None)), || {
        let name = |channel: &Channel| {
            view! {
                <span class="cluster">{text::name(&channel.name)}{super::rules::origin(channel.origin)}</span>
            }
        };
        vec![
            Column::new("Channel", name).sort("name"),
            Column::new("Type", |channel: &Channel| format::word(channel.kind.as_str())).minor(),
            Column::new("Carries", |channel: &Channel| {
                let each = channel.carries.iter().map(|content| badge::tag(format::word(content.as_str())));
                view! { <span class="cluster">{each.collect_view()}</span> }
            })
            .minor(),
            Column::new("Address", |channel: &Channel| text::identifier(&channel.host)).minor(),
            Column::new("Last attempt", last_attempt).class("prose"),
            Column::new("Waiting", |channel: &Channel| format::count(channel.waiting)).numeric().minor(),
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
        let consequence = "Whatever is waiting for it is dropped.";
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

fn edit(channel: Option<Channel>) {
    let title = channel
        .as_ref()
        .map_or("Add a channel".into(), |channel| format!("Edit the channel {}", channel.name));
    editing::open("small", title, move || {
        let (name, kind) =
            channel.as_ref().map_or(("", ""), |channel| (&channel.name, channel.kind.as_str()));
        let form = Form::new();
        let name = Field::new("Name", name);
        let kind = Field::new("Type", kind);
        let url = Field::new("Address", "");
        let secret = Field::new("Secret", "");
        let carries = Field::new(
            "Carries",
            match channel.as_ref().map(|channel| &channel.carries[..]) {
                Some([ChannelContent::Approvals]) => "approvals",
                Some([_, _]) => "both",
                _ => "alerts",
            },
        );
        let chosen = move || ChannelType::parse(&kind.text()).unwrap_or(ChannelType::Webhook);
        let takes_approvals = move || matches!(chosen(), ChannelType::Webhook | ChannelType::Slack);
        let about = move || match chosen() {
            ChannelType::Webhook => {
                "Gets each alert as JSON, signed as Standard Webhooks describes. For its libraries, make the secret whsec_ and base64."
            }
            ChannelType::Slack => "An incoming webhook of Slack, Mattermost or the like. It needs no secret.",
            ChannelType::Alertmanager => "Alertmanager's own address. A secret is sent as a bearer token.",
            ChannelType::Heartbeat => {
                "Called every minute while alerts are evaluated and delivered, so that something else notices when they are not."
            }
        };
        let fields = view! {
            {channel.is_none().then(|| name.input(""))}
            {kind.word_choice(ChannelType::ALL.iter().map(|kind| kind.as_str()))}
            <p class="dim">{about}</p>
            {url.input(if channel.is_some() { "Leave it and the secret empty to keep both." } else { "It is stored encrypted, and not shown again." })}
            {secret.password("off", "")}
            <div hidden=move || !takes_approvals()>{carries.choice(CONTENTS)}</div>
        };
        let version = channel.as_ref().map(|channel| channel.version.clone());
        form.view(fields.into_any(), "Save", move || {
            let carries = takes_approvals().then(|| {
                ChannelContent::parse(&carries.text())
                    .map_or(ChannelContent::ALL.to_vec(), |content| vec![content])
            });
            let definition =
                ChannelDefinition { kind: chosen(), url: url.secret(), secret: secret.secret(), carries };
            let call = put_channel(&name.filled()?, &definition);
            editing::put(form, call, version.as_deref(), "The channel is saved.");
            Ok(())
        })
    });
}
