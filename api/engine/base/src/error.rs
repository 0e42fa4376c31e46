//! The engine's error type, and conversions to it from Kafka's and the store's errors.

use std::fmt::Display;

use weir_protocol::ErrorCode;

use crate::wording::sentence;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal or failure, with a stable code and words that are safe to show the caller.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
pub struct Error {
    pub kind: ErrorKind,
    pub code: &'static str,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    Invalid,
    Unauthenticated,
    Forbidden,
    NotFound,
    /// The state of a change, or of the system that it changes, does not allow it.
    Conflict,
    /// The system has no such operation.
    Unsupported,
    Busy,
    Unavailable,
    Internal,
}

impl Error {
    pub fn new(kind: ErrorKind, code: &'static str, detail: impl Into<String>) -> Self {
        Self { kind, code, detail: detail.into() }
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, "invalid_request", detail)
    }

    pub fn not_found(code: &'static str, detail: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, code, detail)
    }

    pub fn busy(detail: impl Into<String>) -> Self {
        Self::new(ErrorKind::Busy, "busy", detail)
    }

    pub fn source_unavailable(cause: impl Display) -> Self {
        Self::new(
            ErrorKind::Unavailable,
            "source_unavailable",
            format!("The source's store can't be used: {cause}."),
        )
    }

    pub fn invalid_filter(cause: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, "invalid_filter", format!("filter: {cause}"))
    }

    /// `why` is one or more sentences.
    pub fn stale(why: &str) -> Self {
        let detail =
            format!("The preview is out of date, so nothing was changed. {why} Preview the change again.");
        Self::new(ErrorKind::Conflict, "stale", detail)
    }

    /// The cause goes to the log and not to the caller.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "internal error");
        Self::new(ErrorKind::Internal, "internal", "Weir had an internal error. Its log has the cause.")
    }

    /// It reaches callers who have not signed in, so it leaves out the cause, which can name the database's host.
    pub fn database_unavailable() -> Self {
        let detail = "Weir's database does not answer. Its log has the cause.";
        Self::new(ErrorKind::Unavailable, "database_unavailable", detail)
    }

    /// The error for a failed read of `subject` from Kafka, when there is no partial result to show.
    pub fn from_kafka(subject: &str, cause: &weir_protocol::Error) -> Self {
        Self::from_kafka_needing("DESCRIBE", subject, cause)
    }

    /// `operation` is what Kafka's ACLs must allow for it.
    pub fn from_kafka_needing(operation: &str, subject: &str, cause: &weir_protocol::Error) -> Self {
        let failed = format!("{subject} could not be read: {cause}.");
        let resources = [
            (ErrorCode::TOPIC_DENIED, "topic"),
            (ErrorCode::GROUP_DENIED, "group"),
            (ErrorCode::CLUSTER_DENIED, "cluster"),
            (ErrorCode::TRANSACTION_DENIED, "transactional id"),
        ];
        match resources.into_iter().find(|(code, _)| cause.is(*code)) {
            Some((_, resource)) => {
                let detail =
                    format!("{failed} The account that Weir uses needs {operation} on the {resource}.");
                Self::new(ErrorKind::Forbidden, "kafka_denied", detail)
            }
            None if cause.is_unsupported() => Self::new(ErrorKind::Unsupported, "not_supported", failed),
            None => Self::new(ErrorKind::Unavailable, "kafka_unavailable", failed),
        }
    }
}

impl From<weir_store::Error> for Error {
    fn from(cause: weir_store::Error) -> Self {
        match cause {
            weir_store::Error::Open(_) | weir_store::Error::Newer(_) => {
                Self { detail: sentence(cause), ..Self::database_unavailable() }
            }
            _ => {
                tracing::warn!(%cause, "the database failed");
                Self::database_unavailable()
            }
        }
    }
}

impl From<weir_store::sources::Fault> for Error {
    fn from(fault: weir_store::sources::Fault) -> Self {
        match fault {
            weir_store::sources::Fault::TimedOut => Self::new(
                ErrorKind::Unavailable,
                "query_timed_out",
                format!("{} Narrow the query's ranges.", sentence(fault)),
            ),
            _ => Self::source_unavailable(fault),
        }
    }
}
