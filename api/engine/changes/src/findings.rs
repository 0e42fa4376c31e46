//! The blockers and notices of a preview.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::wording::explained;
use weir_model::Notice;
use weir_protocol::Error;

/// The blockers that end by themselves once a group's consumers have stopped.
const GROUP_NOT_IDLE: [&str; 3] = ["group_has_members", "group_rebalancing", COMMITS_MOVING];
pub const COMMITS_MOVING: &str = "commits_moving";
/// The blocker for something that could not be read.
pub const UNREADABLE: &str = "unreadable";
/// The request holds a secret, so it is not stored.
pub const SENSITIVE: &str = "sensitive";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub blockers: Vec<PlanMessage>,
    pub notices: Vec<PlanMessage>,
    /// The names that the messages mention, besides those that the change acts on.
    pub mentions: ResourceNames,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlanMessage {
    pub code: String,
    pub message: String,
}

impl Findings {
    pub fn block(&mut self, code: &str, message: impl Into<String>) {
        self.blockers.push(PlanMessage { code: code.to_owned(), message: message.into() });
    }

    pub fn note(&mut self, code: &str, message: impl Into<String>) {
        self.notices.push(PlanMessage { code: code.to_owned(), message: message.into() });
    }

    /// Blocks on whatever could not be read, if anything.
    pub fn block_unread<N: Display>(&mut self, what: &str, unread: Vec<(N, Error)>) {
        if !unread.is_empty() {
            self.block(UNREADABLE, format!("{what} could not be read ({}).", explained(unread)));
        }
    }

    /// Blocks unless the broker, asked whether it would make the change, said yes.
    pub fn block_unless_valid(&mut self, verdict: weir_protocol::Result<()>) {
        match verdict {
            Ok(()) => {}
            Err(cause) if cause.is_final_refusal() => {
                self.block("rejected", format!("Kafka would refuse this change: {cause}."))
            }
            Err(cause) => self.block(
                UNREADABLE,
                format!("Weir could not ask the broker to validate this change: {cause}."),
            ),
        }
    }

    /// The blockers that a group's becoming empty would not lift.
    pub fn lasting_blockers(&self) -> impl Iterator<Item = &PlanMessage> {
        self.blockers.iter().filter(|blocker| !GROUP_NOT_IDLE.contains(&blocker.code.as_str()))
    }

    pub fn absorb(&mut self, other: Self) {
        self.blockers.extend(other.blockers);
        self.notices.extend(other.notices);
        self.mentions.absorb(other.mentions);
    }

    /// For tests: the codes of the blockers, and of the notices.
    pub fn codes(&self) -> (Vec<&str>, Vec<&str>) {
        fn of(messages: &[PlanMessage]) -> Vec<&str> {
            messages.iter().map(|message| message.code.as_str()).collect()
        }
        (of(&self.blockers), of(&self.notices))
    }
}

impl From<&PlanMessage> for Notice {
    fn from(message: &PlanMessage) -> Self {
        Self::new(&message.code, &message.message)
    }
}

pub(crate) fn in_words<'a>(messages: impl IntoIterator<Item = &'a PlanMessage>) -> String {
    messages.into_iter().map(|message| message.message.as_str()).collect::<Vec<_>>().join(" ")
}
