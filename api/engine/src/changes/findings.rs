//! What a preview has to say, in words.

use crate::access::Reach;
use std::fmt::Display;

use serde::{Deserialize, Serialize};
use weir_model::Notice;
use weir_protocol::Error;

use crate::wording::explained;

/// The blockers that end by themselves once a group's consumers have stopped.
const GROUP_NOT_IDLE: [&str; 3] = ["group_has_members", "group_rebalancing", COMMITS_MOVING];
pub(crate) const COMMITS_MOVING: &str = "commits_moving";
/// The blocker for what Kafka did not answer.
pub(crate) const UNREADABLE: &str = "unreadable";
/// The request holds a secret, so it is not stored.
pub(crate) const SENSITIVE: &str = "sensitive";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Findings {
    pub blockers: Vec<Remark>,
    pub notices: Vec<Remark>,
    /// Names in their words, besides those that the change acts on.
    pub mentions: Reach,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Remark {
    pub code: String,
    pub message: String,
}

impl Findings {
    pub fn block(&mut self, code: &str, message: impl Into<String>) {
        self.blockers.push(Remark { code: code.to_owned(), message: message.into() });
    }

    pub fn note(&mut self, code: &str, message: impl Into<String>) {
        self.notices.push(Remark { code: code.to_owned(), message: message.into() });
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
                self.block("rejected", format!("It would be refused: {cause}."))
            }
            Err(cause) => {
                self.block(UNREADABLE, format!("The broker could not be asked to check it: {cause}."))
            }
        }
    }

    /// The blockers that a group's becoming empty would not lift.
    pub fn lasting_blockers(&self) -> impl Iterator<Item = &Remark> {
        self.blockers.iter().filter(|blocker| !GROUP_NOT_IDLE.contains(&blocker.code.as_str()))
    }

    pub fn absorb(&mut self, other: Self) {
        self.blockers.extend(other.blockers);
        self.notices.extend(other.notices);
        self.mentions.absorb(other.mentions);
    }

    #[cfg(test)]
    pub fn codes(&self) -> (Vec<&str>, Vec<&str>) {
        fn of(remarks: &[Remark]) -> Vec<&str> {
            remarks.iter().map(|remark| remark.code.as_str()).collect()
        }
        (of(&self.blockers), of(&self.notices))
    }
}

impl From<&Remark> for Notice {
    fn from(remark: &Remark) -> Self {
        Self::new(&remark.code, &remark.message)
    }
}

pub(super) fn in_words<'a>(remarks: impl IntoIterator<Item = &'a Remark>) -> String {
    remarks.into_iter().map(|remark| remark.message.as_str()).collect::<Vec<_>>().join(" ")
}
