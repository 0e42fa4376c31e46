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

    /// While its workers rebalance, Connect refuses a request before it does anything about it.
    pub fn is_rebalancing(&self) -> bool {
        match self {
            Self::Refused { status: 409, message: Some(message) } => !message.contains("already exists"),
            Self::Refused { status: 500, message: Some(message) } => {
                message.contains("a rebalance is expected")
            }
            _ => false,
        }
    }

    /// Whether the worker itself has judged the request. A proxy's error or a timeout says nothing about it.
    pub fn is_verdict(&self) -> bool {
        match self {
            _ if self.is_rebalancing() => false,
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
            Self::Refused { status: 401, .. } => "it refused Weir's credentials (HTTP 401)".into(),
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
            _ if self.is_rebalancing() => Sent::Refused(cause),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rebalance_is_no_verdict_and_leaves_no_doubt_whichever_status_reports_it() {
        let refused =
            |status, message: &str| WorkerError::Refused { status, message: Some(message.to_owned()) };
        for error in [
            refused(409, "Cannot complete request momentarily due to stale configuration"),
            refused(500, "Request cannot be completed because a rebalance is expected"),
        ] {
            assert!(error.is_rebalancing() && !error.is_verdict());
            assert!(matches!(error.into_sent(&Secrets::default()), Sent::Refused(_)));
        }
        assert!(!refused(409, "Connector a already exists").is_rebalancing());
        assert!(!refused(500, "Request timed out").is_rebalancing());
    }
}
