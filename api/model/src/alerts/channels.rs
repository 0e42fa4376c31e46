//! Where alerts are sent.

use super::{Alert, Origin};
use crate::changes::ChangeKind;
use crate::{Secret, Time};

words! {
    /// A `heartbeat` gets no alerts. It is called every minute while alerts are being evaluated and delivered.
    ChannelType {
        Webhook = "webhook",
        Slack = "slack",
        Alertmanager = "alertmanager",
        Heartbeat = "heartbeat",
        PagerDuty = "pagerduty",
        Email = "email",
        Teams = "teams",
    }
}

impl ChannelType {
    /// The others page someone or watch Weir, and a held change is no incident.
    pub fn can_carry_approvals(self) -> bool {
        matches!(self, Self::Webhook | Self::Slack | Self::Email | Self::Teams)
    }
}

words! {
    /// What a channel is sent. `approvals` tells of each change that is held for a second person.
    ChannelContent {
        Alerts = "alerts",
        Approvals = "approvals",
    }
}

words! {
    /// Why a notification is sent. `escalated` is a warning that has become critical.
    NotificationType {
        Firing = "firing",
        Escalated = "escalated",
        Resolved = "resolved",
        Closed = "closed",
        Test = "test",
    }
}

requests! {
    /// Neither the address nor the secret is ever shown again. Leave both out to keep them.
    #[cfg_attr(feature = "openapi", schema(examples(json!({"type": "webhook", "url": "https://hooks.example.org/weir", "secret": "a-long-random-text"}))))]
    pub struct ChannelDefinition {
        #[serde(rename = "type")]
        pub kind: ChannelType,
        /// For email, `smtp://HOST` with STARTTLS or `smtps://HOST`. PagerDuty needs one only outside its US region.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = Password))]
        pub url: Option<Secret>,
        /// A webhook is signed with it. Alertmanager and a heartbeat get it as a bearer token. For PagerDuty it is the
        /// integration key, and for email the password.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = Password))]
        pub secret: Option<Secret>,
        /// For email. Left out, it stays as it is.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub email: Option<EmailSettings>,
        /// For a webhook, Slack, Teams or email. Left out, it stays as it is, which at first is `alerts` alone.
        pub carries: Option<Vec<ChannelContent>>,
    }

    /// Who an email channel writes as, and to whom.
    #[derive(Default)]
    pub struct EmailSettings {
        #[cfg_attr(feature = "openapi", schema(examples("Weir <weir@example.org>")))]
        pub from: String,
        /// Up to 100 addresses.
        pub to: Vec<String>,
        /// The login at the mail server, whose password is the channel's secret.
        pub username: Option<String>,
        /// For a relay that has no TLS and takes no login.
        pub unencrypted: Option<bool>,
    }
}

shapes! {
    /// A channel, without its secrets.
    pub struct Channel {
        #[cfg_attr(feature = "openapi", schema(examples("on-call")))]
        pub name: String,
        #[serde(rename = "type")]
        pub kind: ChannelType,
        pub origin: Origin,
        /// The start of its address.
        #[cfg_attr(feature = "openapi", schema(examples("https://hooks.example.org")))]
        pub host: String,
        pub has_secret: bool,
        pub email: Option<EmailSettings>,
        /// Empty for a heartbeat.
        pub carries: Vec<ChannelContent>,
        /// Notifications that it has not taken yet.
        pub waiting: i64,
        /// Why the last attempt failed. Null if it did not.
        pub failure: Option<String>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub attempted_at: Option<Time>,
        /// For `If-Match`.
        pub version: String,
    }

    /// What became of a test message.
    pub struct ChannelTest {
        pub delivered: bool,
        #[cfg_attr(feature = "openapi", schema(examples("It answered 200 OK.")))]
        pub detail: String,
    }

    /// The body of a webhook.
    pub struct Notification {
        #[serde(rename = "type")]
        pub kind: NotificationType,
        /// The whole address of the alert's page.
        pub url: String,
        pub alert: Alert,
    }

    /// The body of a webhook that carries approvals, when a change is held.
    pub struct ApprovalNotification {
        /// Always `approval_requested`.
        #[serde(rename = "type")]
        pub kind: String,
        /// The whole address of the change's page.
        pub url: String,
        pub cluster: String,
        pub change_id: String,
        pub change_kind: ChangeKind,
        pub summary: String,
        pub requested_by: String,
        pub reason: Option<String>,
        /// When it stops waiting.
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub expires_at: Time,
    }
}

page_schema!(ChannelPage, Channel);
