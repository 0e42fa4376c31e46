//! The form that adds or edits a channel.

use leptos::prelude::*;
use weir_client::alerts::put_channel;
use weir_model::alerts::{Channel, ChannelContent, ChannelDefinition, ChannelType, EmailSettings};

use crate::components::form::{self, Field, Form};
use crate::components::{editing, when};
use crate::pages::access::Names;

const CONTENTS: [(&str, &str); 3] =
    [("alerts", "Alerts"), ("approvals", "Changes that await approval"), ("both", "Both")];

pub fn title_of(kind: ChannelType) -> &'static str {
    match kind {
        ChannelType::Webhook => "Webhook",
        ChannelType::Slack => "Slack",
        ChannelType::Alertmanager => "Alertmanager",
        ChannelType::Heartbeat => "Heartbeat",
        ChannelType::PagerDuty => "PagerDuty",
        ChannelType::Email => "Email",
        ChannelType::Teams => "Microsoft Teams",
    }
}

fn about(kind: ChannelType) -> &'static str {
    match kind {
        ChannelType::Webhook => {
            "Gets each alert as JSON, signed as Standard Webhooks describes. For its libraries, make the secret whsec_ and base64."
        }
        ChannelType::Slack => "An incoming webhook of Slack, Mattermost or the like. It needs no secret.",
        ChannelType::Alertmanager => "Alertmanager's own address. A secret is sent as a bearer token.",
        ChannelType::Heartbeat => {
            "Called every minute while alerts are evaluated and delivered, so that something else notices when they are not."
        }
        ChannelType::PagerDuty => {
            "Opens an incident for each alert, and resolves it. The secret is the integration key for Events API v2. \
             Only an account outside the US needs an address, such as https://events.eu.pagerduty.com/v2/enqueue."
        }
        ChannelType::Email => {
            "The address is the mail server's: smtp://HOST:587 for STARTTLS, or smtps://HOST:465. The secret is the \
             password of the login."
        }
        ChannelType::Teams => {
            "The address of a workflow that posts when it receives a webhook request. It needs no secret."
        }
    }
}

#[derive(Clone, Copy)]
struct EmailFields {
    from: Field,
    to: Names,
    username: Field,
    encryption: Field,
}

impl EmailFields {
    fn new(EmailSettings { from, to, username, unencrypted }: EmailSettings) -> Self {
        Self {
            from: Field::new("From", from),
            to: Names::new("To", &to),
            username: Field::new("Login", username.unwrap_or_default()),
            encryption: Field::new("TLS", if unencrypted == Some(true) { "none" } else { "required" }),
        }
    }

    fn view(self) -> AnyView {
        let encryption = self.encryption.choice([("required", "Required"), ("none", "None, for a relay")]);
        let login = form::row([self.username.input("Optional."), encryption]);
        (self.from.input(""), self.to.field.input("Addresses, with commas between them."), login).into_any()
    }

    fn read(self) -> EmailSettings {
        EmailSettings {
            from: self.from.text(),
            to: self.to.read(),
            username: Some(self.username.text()),
            unencrypted: Some(self.encryption.is("none")),
        }
    }
}

pub fn edit(channel: Option<Channel>) {
    let title = channel
        .as_ref()
        .map_or("Add a channel".into(), |channel| format!("Edit the channel {}", channel.name));
    editing::open("small", title, move || {
        let (name, kind) =
            channel.as_ref().map_or(("", "webhook"), |channel| (&channel.name, channel.kind.as_str()));
        let form = Form::new();
        let name = Field::new("Name", name);
        let kind = Field::new("Type", kind);
        let url = Field::new("Address", "");
        let secret = Field::new("Secret", "");
        let email =
            EmailFields::new(channel.as_ref().and_then(|channel| channel.email.clone()).unwrap_or_default());
        let carries = Field::new(
            "Carries",
            match channel.as_ref().map(|channel| &channel.carries[..]) {
                Some([ChannelContent::Approvals]) => "approvals",
                Some([_, _]) => "both",
                _ => "alerts",
            },
        );
        let chosen = move || ChannelType::parse(&kind.text()).unwrap_or(ChannelType::Webhook);
        let takes_secret = move || !matches!(chosen(), ChannelType::Slack | ChannelType::Teams);
        let url_hint = match channel {
            Some(_) => "Leave it and the secret empty to keep both.",
            None => "It is stored encrypted, and not shown again.",
        };
        let fields = view! {
            {channel.is_none().then(|| name.input(""))}
            {kind.choice(ChannelType::ALL.iter().map(|kind| (kind.as_str(), title_of(*kind))))}
            <p class="dim">{move || about(chosen())}</p>
            {url.input(url_hint)}
            {when(move || chosen() == ChannelType::Email, move || email.view())}
            <div hidden=move || !takes_secret()>{secret.password("off", "")}</div>
            <div hidden=move || !chosen().can_carry_approvals()>{carries.choice(CONTENTS)}</div>
        };
        let version = channel.as_ref().map(|channel| channel.version.clone());
        form.view(fields.into_any(), "Save", move || {
            let definition = ChannelDefinition {
                kind: chosen(),
                url: url.secret(),
                secret: secret.secret().filter(|_| takes_secret()),
                email: (chosen() == ChannelType::Email).then(|| email.read()),
                carries: chosen().can_carry_approvals().then(|| {
                    ChannelContent::parse(&carries.text())
                        .map_or(ChannelContent::ALL.to_vec(), |content| vec![content])
                }),
            };
            let call = put_channel(&name.filled()?, &definition);
            editing::put(form, call, version.as_deref(), "The channel is saved.");
            Ok(())
        })
    });
}
