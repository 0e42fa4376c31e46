//! Where alerts are sent.

use super::{Alert, Origin};
use crate::{Secret, Time};

words! {
    /// A `heartbeat` gets no alerts. It is called every minute for as long as Weir is watching.
    ChannelType {
        Webhook = "webhook",
        Slack = "slack",
        Alertmanager = "alertmanager",
        Heartbeat = "heartbeat",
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
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = Password))]
        pub url: Option<Secret>,
        /// A webhook is signed with it. Alertmanager and a heartbeat get it as a bearer token.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = Password))]
        pub secret: Option<Secret>,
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
        /// Notifications that it has not taken yet.
        pub waiting: i64,
        /// Why the last attempt failed. Null if it did not.
        pub failure: Option<String>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub attempted_at: Option<Time>,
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
}

page_schema!(ChannelPage, Channel);
