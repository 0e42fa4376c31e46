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
            "Weir sends each alert as JSON, signed according to Standard Webhooks. To verify it with a \
             Standard Webhooks library, use a secret of whsec_ followed by base64."
        }
        ChannelType::Slack => {
            "Enter the address of an incoming webhook of Slack, Mattermost or a compatible service. No \
             secret is needed."
        }
        ChannelType::Alertmanager => {
            "Enter Alertmanager's base address. If you set a secret, Weir sends it as a bearer token."
        }
        ChannelType::Heartbeat => {
            "Weir calls this address every minute while it is evaluating and delivering alerts, so that an \
             external monitor can notice when alerting stops."
        }
        ChannelType::PagerDuty => {
            "Weir opens an incident for each alert and resolves it afterwards. The secret is the integration \
             key for Events API v2. Only an account outside the US needs an address, such as \
             https://events.eu.pagerduty.com/v2/enqueue."
        }
        ChannelType::Email => {
            "Enter the mail server's address: smtp://HOST:587 for STARTTLS, or smtps://HOST:465. The secret \
             is the SMTP password."
        }
        ChannelType::Teams => {
            "Enter the address of a Teams workflow that posts a message when it receives a webhook request. \
             No secret is needed."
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
            username: Field::new("SMTP user name", username.unwrap_or_default()),
            encryption: Field::new("TLS", if unencrypted == Some(true) { "none" } else { "required" }),
        }
    }

    fn view(self) -> AnyView {
        let encryption = self.encryption.choice([("required", "Required"), ("none", "None, for a relay")]);
        let login = form::row([self.username.input("Optional."), encryption]);
        (self.from.input(""), self.to.field.input("Separate email addresses with commas."), login).into_any()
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
        let url = Field::new("Address", "").sent_as("url");
        let secret = Field::new("Secret", "");
        let email =
            EmailFields::new(channel.as_ref().and_then(|channel| channel.email.clone()).unwrap_or_default());
        let carries = Field::new(
            "Notifications to send",
            match channel.as_ref().map(|channel| &channel.carries[..]) {
                Some([ChannelContent::Approvals]) => "approvals",
                Some([_, _]) => "both",
                _ => "alerts",
            },
        );
        let chosen = move || ChannelType::parse(&kind.text()).unwrap_or(ChannelType::Webhook);
        let takes_secret = move || !matches!(chosen(), ChannelType::Slack | ChannelType::Teams);
        let url_hint = match channel {
            Some(_) => "Leave the address and the secret empty to keep the stored ones.",
            None => "The address is stored encrypted and is not shown again.",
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
