//! The client's errors. Their messages are phrases that a caller can put inside a sentence.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use kafka_protocol::ResponseError;

use crate::{Address, BrokerId};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One result for each thing asked about.
pub type Outcomes<K, V> = HashMap<K, Result<V>>;

pub trait TakeOutcome<K, V> {
    /// A key that the answer does not mention has failed.
    fn take_outcome<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Result<V>
    where
        K: Borrow<Q>;
}

impl<K: Hash + Eq, V> TakeOutcome<K, V> for Outcomes<K, V> {
    fn take_outcome<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Result<V>
    where
        K: Borrow<Q>,
    {
        self.remove(key).unwrap_or(Err(Error::LeftOut))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The broker answered with an error code.
    #[error("{}", describe_refusal(*code, message.as_deref()))]
    Refused { code: ErrorCode, message: Option<Arc<str>> },
    /// The broker gave no usable answer.
    #[error("{}", describe_fault(peer, fault))]
    Link { peer: Arc<Peer>, fault: Arc<Fault> },
    #[error("{peer} does not support {api}")]
    Unsupported { peer: Arc<Peer>, api: &'static str },
    #[error("the partition has no leader")]
    NoLeader,
    #[error("broker {0} is not among the cluster's live brokers")]
    BrokerDown(BrokerId),
    #[error("the broker left it out of its response")]
    LeftOut,
    #[error(
        "the broker keeps returning no records for offsets that it has, which happens while remote storage \
         is slow or over its quota"
    )]
    NothingSent,
    #[error("an open transaction is blocking some of the records")]
    HeldBack,
}

/// The other end of a connection. A bootstrap address has no id.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Peer {
    pub id: Option<BrokerId>,
    pub address: Address,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fault {
    Connect(String),
    /// It answered the handshake with these bytes, which are not Kafka's.
    NotKafka(String),
    /// It is a TLS port, and TLS is not configured.
    Tls,
    TlsFailed(String),
    /// It does not take this kind of login.
    Mechanism(String),
    Login(String),
    SlowLogin,
    ClosedInLogin,
    /// A token, a ticket or a key for the login could not be had from whoever issues them.
    Credentials(String),
    SlowCredentials,
    /// The client's own settings can't be used.
    Unusable(String),
    SilentHandshake,
    ClosedInHandshake,
    /// What a SASL listener does to a client that has not logged in.
    ClosedAfterHandshake,
    Closed,
    Timeout,
    Throttled,
    /// Its answer was dropped, since other readers held the memory for it.
    NoRoom,
    Malformed(String),
}

/// A Kafka error code. Codes newer than this client are kept as numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ErrorCode(pub i16);

impl ErrorCode {
    pub const UNKNOWN_SERVER_ERROR: Self = Self(-1);
    pub const OFFSET_OUT_OF_RANGE: Self = Self(1);
    pub const CORRUPT_MESSAGE: Self = Self(2);
    pub const UNKNOWN_TOPIC: Self = Self(3);
    pub const REQUEST_TIMED_OUT: Self = Self(7);
    pub const MESSAGE_TOO_LARGE: Self = Self(10);
    pub const COORDINATOR_NOT_AVAILABLE: Self = Self(15);
    pub const INVALID_TOPIC: Self = Self(17);
    pub const RECORD_LIST_TOO_LARGE: Self = Self(18);
    pub const NOT_ENOUGH_REPLICAS: Self = Self(19);
    pub const NOT_ENOUGH_REPLICAS_AFTER_APPEND: Self = Self(20);
    pub const TOPIC_DENIED: Self = Self(29);
    pub const GROUP_DENIED: Self = Self(30);
    pub const CLUSTER_DENIED: Self = Self(31);
    pub const INVALID_TIMESTAMP: Self = Self(32);
    pub const UNSUPPORTED_VERSION: Self = Self(35);
    pub const NOT_CONTROLLER: Self = Self(41);
    pub const INVALID_REQUEST: Self = Self(42);
    pub const OUT_OF_ORDER_SEQUENCE: Self = Self(45);
    pub const DUPLICATE_SEQUENCE: Self = Self(46);
    pub const CONCURRENT_TRANSACTIONS: Self = Self(51);
    pub const TRANSACTION_DENIED: Self = Self(53);
    pub const SECURITY_DISABLED: Self = Self(54);
    pub const UNKNOWN_PRODUCER_ID: Self = Self(59);
    pub const GROUP_NOT_FOUND: Self = Self(69);
    pub const UNSUPPORTED_COMPRESSION: Self = Self(76);
    pub const INVALID_RECORD: Self = Self(87);
    pub const UNKNOWN_TOPIC_ID: Self = Self(100);

    fn is_denial(self) -> bool {
        matches!(
            self,
            Self::TOPIC_DENIED | Self::GROUP_DENIED | Self::CLUSTER_DENIED | Self::TRANSACTION_DENIED
        )
    }
}

/// Whether asking again can help.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Retry {
    Never,
    /// It may be a blip, or last for hours.
    AFewTimes,
    /// A leader or coordinator is moving or loading, which ends by itself.
    UntilDeadline,
}

impl Error {
    pub(crate) fn link(peer: &Arc<Peer>, fault: Fault) -> Self {
        Self::Link { peer: peer.clone(), fault: Arc::new(fault) }
    }

    /// Turns a reply's error code into a result.
    pub(crate) fn check(code: i16, message: Option<&str>) -> Result<()> {
        if code == 0 {
            return Ok(());
        }
        let message = message.filter(|text| !text.is_empty()).map(Arc::from);
        Err(Self::Refused { code: ErrorCode(code), message })
    }

    pub fn is(&self, wanted: ErrorCode) -> bool {
        matches!(self, Self::Refused { code, .. } if *code == wanted)
    }

    /// The topic does not exist, or no topic could have that name.
    pub fn is_unknown_topic(&self) -> bool {
        [ErrorCode::UNKNOWN_TOPIC, ErrorCode::UNKNOWN_TOPIC_ID, ErrorCode::INVALID_TOPIC]
            .iter()
            .any(|code| self.is(*code))
    }

    /// The broker does not have the request at all.
    pub fn is_unsupported(&self) -> bool {
        matches!(self, Self::Unsupported { .. })
    }

    /// Kafka's ACLs refuse it to this client.
    pub fn is_denied(&self) -> bool {
        matches!(self, Self::Refused { code, .. } if code.is_denial())
    }

    /// After a write: whether Kafka may have made it all the same, so that only reading can tell.
    pub fn may_have_been_made(&self) -> bool {
        match self {
            Self::Refused { code, .. } => {
                self.retry() != Retry::Never
                    || matches!(
                        *code,
                        ErrorCode::UNKNOWN_SERVER_ERROR
                            | ErrorCode::REQUEST_TIMED_OUT
                            | ErrorCode::NOT_ENOUGH_REPLICAS_AFTER_APPEND
                    )
            }
            _ => self.is_unanswered(),
        }
    }

    /// After a second try at a write. The first try's doubt stands, unless the second shows that the first
    /// would have been refused too. "It exists" or "it is gone" may be the first try's doing.
    pub(crate) fn after(self, earlier: Self) -> Self {
        let leaves_it_open = match self {
            Self::Refused { code, .. } => {
                matches!(code, ErrorCode::NOT_ENOUGH_REPLICAS | ErrorCode(25 | 36 | 37 | 69 | 91))
            }
            _ => !self.may_have_been_made(),
        };
        if leaves_it_open && earlier.may_have_been_made() { earlier } else { self }
    }

    /// The broker said no, and would again.
    pub fn is_final_refusal(&self) -> bool {
        matches!(self, Self::Refused { .. } | Self::Unsupported { .. }) && !self.may_have_been_made()
    }

    /// The request may have reached the broker, and no answer to it came.
    pub(crate) fn is_unanswered(&self) -> bool {
        use Fault::*;
        match self {
            Self::Link { fault, .. } => {
                matches!(**fault, ClosedAfterHandshake | Closed | Timeout | Malformed(_))
            }
            other => *other == Self::LeftOut,
        }
    }

    pub fn is_for_lack_of_room(&self) -> bool {
        matches!(self, Self::Link { fault, .. } if **fault == Fault::NoRoom)
    }

    pub fn is_timeout(&self) -> bool {
        matches!(self, Self::Link { fault, .. }
            if matches!(**fault, Fault::Timeout | Fault::SilentHandshake | Fault::SlowLogin | Fault::SlowCredentials | Fault::Throttled))
    }

    pub(crate) fn retry(&self) -> Retry {
        match self {
            Self::Refused { code, .. } => match code.0 {
                6 | 14 | 16 | 41 | 74 | 75 | 78 | 88 => Retry::UntilDeadline,
                3 | 5 | 9 | 15 | 56 | 72 | 100 | 103 => Retry::AFewTimes,
                _ => Retry::Never,
            },
            Self::Link { fault, .. } => match **fault {
                Fault::Connect(_) | Fault::Closed | Fault::ClosedInHandshake | Fault::ClosedInLogin => {
                    Retry::AFewTimes
                }
                _ => Retry::Never,
            },
            Self::NoLeader | Self::BrokerDown(_) => Retry::AFewTimes,
            Self::Unsupported { .. } | Self::LeftOut | Self::NothingSent | Self::HeldBack => Retry::Never,
        }
    }
}

impl From<ErrorCode> for Error {
    fn from(code: ErrorCode) -> Self {
        Self::Refused { code, message: None }
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.id {
            Some(id) => write!(f, "broker {id} at {}", self.address),
            None => write!(f, "{}", self.address),
        }
    }
}

impl fmt::Display for ErrorCode {
    /// Kafka's own name for the code, such as `NOT_COORDINATOR`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match ResponseError::try_from_code(self.0) {
            None | Some(ResponseError::Unknown(_)) => write!(f, "error {}", self.0),
            Some(known) => known.to_string().char_indices().try_for_each(|(index, letter)| {
                let gap = if index > 0 && letter.is_ascii_uppercase() { "_" } else { "" };
                write!(f, "{gap}{}", letter.to_ascii_uppercase())
            }),
        }
    }
}

fn describe_refusal(code: ErrorCode, message: Option<&str>) -> String {
    match (code, message) {
        _ if code.is_denial() => {
            format!("Kafka's ACLs deny it to Weir ({code})")
        }
        (ErrorCode::NOT_ENOUGH_REPLICAS, None) => {
            format!("Kafka answered {code}: too few replicas are in sync")
        }
        (_, Some(message)) => format!("Kafka answered {code}: {}", message.trim_end_matches('.')),
        (_, None) => format!("Kafka answered {code}"),
    }
}

fn describe_fault(peer: &Peer, fault: &Fault) -> String {
    match (fault, peer.id) {
        (Fault::Connect(cause), Some(id)) => format!(
            "broker {id} can't be reached at its advertised address {} ({cause}); it is down, or its \
             advertised.listeners is wrong for this network",
            peer.address
        ),
        (Fault::Connect(cause), None) => format!("{peer} can't be reached ({cause})"),
        (Fault::NotKafka(start), _) => format!("{peer} is not a Kafka broker: its answer began {start}"),
        (Fault::Tls, _) => format!("{peer} is a TLS port, and Weir connected without TLS"),
        (Fault::TlsFailed(cause), _) => format!("TLS with {peer} failed: {cause}"),
        (Fault::Mechanism(cause) | Fault::Login(cause) | Fault::Credentials(cause), _) => {
            format!("the login to {peer} failed: {cause}")
        }
        (Fault::ClosedInLogin, _) => format!("{peer} closed the connection during the login"),
        (Fault::SlowLogin, _) => format!("the login to {peer} did not finish in time"),
        (Fault::SlowCredentials, _) => format!(
            "the login to {peer} did not finish in time: the service that issues the token, ticket or keys \
             has not answered"
        ),
        (Fault::Unusable(cause), _) => cause.clone(),
        (Fault::SilentHandshake, None) => format!(
            "{peer} accepted the connection but did not answer; it is not a Kafka broker, or it is frozen"
        ),
        (Fault::ClosedInHandshake, _) => format!(
            "{peer} closed the connection without answering; it is not a Kafka broker, or it is stopping, \
             or it expects TLS or a client certificate"
        ),
        (Fault::ClosedAfterHandshake, _) => {
            format!("{peer} closed the connection after the handshake; it may require a SASL login")
        }
        (Fault::Closed, _) => format!("{peer} closed the connection"),
        (Fault::Timeout | Fault::SilentHandshake, _) => format!("{peer} did not answer in time"),
        (Fault::Throttled, _) => format!("{peer} is throttling Weir under a client quota"),
        (Fault::NoRoom, _) => "all the memory that Weir has for records is in use by other reads".into(),
        (Fault::Malformed(cause), _) => format!("{peer} sent an answer that can't be read ({cause})"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_carry_kafkas_names_and_new_ones_their_number() {
        assert_eq!(ErrorCode(16).to_string(), "NOT_COORDINATOR");
        assert_eq!(ErrorCode(29).to_string(), "TOPIC_AUTHORIZATION_FAILED");
        assert_eq!(ErrorCode(9000).to_string(), "error 9000");
    }
}
