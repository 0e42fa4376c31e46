//! Why a request to a worker failed.

use weir_base::wording::{prefix, sentence};
use weir_base::{Error, ErrorKind};
use weir_changes::Sent;

use crate::secrets::Secrets;

const MAX_MESSAGE_BYTES: usize = 500;

/// A worker's message can repeat a configuration, so this has no `Display`, and is put in words by `describe`.
pub enum WorkerError {
    /// No usable answer came. The cause is a sentence fragment.
    NoAnswer {
        cause: String,
        may_have_arrived: bool,
    },
    Refused {
        status: u16,
        message: Option<String>,
    },
}

impl WorkerError {
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Refused { status: 404, .. })
    }

    /// Whether the worker itself has judged the request. A proxy's error or a timeout says nothing about it.
    pub fn is_verdict(&self) -> bool {
        match self {
            Self::Refused { status: 400 | 404 | 422, .. } => true,
            Self::Refused { status: 500, message: Some(message) } => {
                let message = message.to_lowercase();
                !["timed out", "timeout", "forward"].iter().any(|words| message.contains(words))
            }
            _ => false,
        }
    }

    /// A sentence fragment, without these secrets.
    pub fn describe(&self, secrets: &Secrets) -> String {
        match self {
            Self::NoAnswer { cause, .. } => cause.clone(),
            Self::Refused { status: 401, .. } => "it refused Weir's login (HTTP 401)".into(),
            Self::Refused { status, message: None } => format!("it answered HTTP {status}"),
            Self::Refused { status, message: Some(message) } => {
                let message = secrets.scrub(message);
                let shown = prefix(&message, MAX_MESSAGE_BYTES).trim().trim_end_matches('.');
                format!("it answered HTTP {status}: {shown}")
            }
        }
    }

    /// A worker answers 500 even if the change has been made, as when it times out waiting for the leader.
    pub fn into_sent(self, secrets: &Secrets) -> Sent {
        let cause = format!("Connect did not accept it: {}", self.describe(secrets));
        match self {
            Self::NoAnswer { may_have_arrived: true, .. } | Self::Refused { status: 500.., .. } => {
                Sent::InDoubt(format!("Connect did not confirm it: {}", self.describe(secrets)))
            }
            _ => Sent::Refused(cause),
        }
    }

    pub fn into_error(self, connect: &str, secrets: &Secrets) -> Error {
        let detail =
            sentence(format!("the Connect cluster {connect} can't be used: {}", self.describe(secrets)));
        Error::new(ErrorKind::Unavailable, "connect_unavailable", detail)
    }
}
