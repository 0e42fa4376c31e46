//! Subjects' names: their contexts, the topics that they are named after, and who may see them.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use weir_base::Scope;
use weir_base::wording::quoted;
use weir_model::records::RecordPart;

use super::SchemaError;

/// Splits `:.context:subject` into its context and its subject. Returns None if it names no context.
pub fn split_context(subject: &str) -> Option<(&str, &str)> {
    subject.strip_prefix(":.")?.split_once(':')
}

/// Puts a subject in its parent's context, unless it names a context itself.
pub fn in_context_of(parent: &str, subject: &str) -> String {
    match split_context(parent) {
        Some((context, _)) if !subject.starts_with(":.") => format!(":.{context}:{subject}"),
        _ => subject.to_owned(),
    }
}

/// The topic of a subject `TOPIC-key` or `TOPIC-value`, and which part of its records the subject is for.
pub fn topic_of(subject: &str) -> Option<(&str, RecordPart)> {
    let (name, part) = match subject.strip_suffix("-value") {
        Some(name) => (name, RecordPart::Value),
        None => (subject.strip_suffix("-key")?, RecordPart::Key),
    };
    Some((split_context(name).map_or(name, |(_, topic)| topic), part))
}

/// A subject that is not named after a topic is visible only to callers who can see every topic.
pub fn is_visible(scope: &Scope, subject: &str) -> bool {
    scope.topics.is_all() || topic_of(subject).is_some_and(|(topic, _)| scope.topics.contains(topic))
}

/// A subject as one segment of a URL's path. `.` and `..` are refused, because a URL resolves such segments
/// even when they are percent-encoded.
pub fn segment_of(subject: &str) -> Result<String, SchemaError> {
    match subject {
        "" | "." | ".." => Err(SchemaError::NotFound(format!("subject {}", quoted(subject)))),
        _ => Ok(utf8_percent_encode(subject, NON_ALPHANUMERIC).to_string()),
    }
}
