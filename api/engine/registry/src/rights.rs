//! The rights on a subject are those on its topic. A subject that is not named after one needs every topic.

use weir_base::access::ResourceNames;
use weir_base::wording::quoted;
use weir_base::{Error, Result, Scope};
use weir_formats::schemas::{SchemaError, is_visible, topic_of};
use weir_model::access::Permission;
use weir_model::decoding::RecordSettings;

pub(crate) fn every_topic() -> ResourceNames {
    ResourceNames { topic_prefixes: vec![String::new()], ..ResourceNames::default() }
}

/// The names on which a permission is needed for a subject.
pub(crate) fn names_of(subject: &str) -> ResourceNames {
    topic_of(subject).map_or_else(every_topic, |(topic, _)| ResourceNames::of(None, &[topic.to_owned()]))
}

pub(crate) fn subject_not_found(subject: &str) -> Error {
    SchemaError::NotFound(format!("subject {}", quoted(subject))).into()
}

pub(crate) fn may_see(scope: &Scope, subject: &str) -> bool {
    is_visible(&scope.working_under(Permission::SchemaRead), subject)
}

/// A hidden subject is not found, and only one that the caller can see is forbidden.
pub(crate) fn require(scope: &Scope, permission: Permission, subject: &str) -> Result<()> {
    if !may_see(scope, subject) {
        return Err(subject_not_found(subject));
    }
    scope.require_on(permission, &names_of(subject))
}

pub(crate) fn is_upload_visible(scope: &Scope, settings: &RecordSettings, name: &str) -> bool {
    let mut uses = settings.formats.iter().filter(|rule| {
        [&rule.key_schema, &rule.value_schema].iter().any(|schema| schema.as_deref() == Some(name))
    });
    scope.topics.is_all() || uses.any(|rule| scope.topics.contains(&rule.topics))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_that_names_no_topic_needs_them_all() {
        let code = |topics: &str, subject: &str| {
            require(&Scope::seeing(topics, "*"), Permission::SchemaWrite, subject)
                .err()
                .map(|error| error.code)
        };
        for subject in ["pay-eu-value", "pay-eu-key", ":.test:pay-eu-value"] {
            assert_eq!((code("pay-*", subject), code("clicks", subject)), (None, Some("subject_not_found")));
        }
        for subject in ["pay-eu-shop.Refund", "shop.Customer"] {
            assert_eq!((code("*", subject), code("pay-*", subject)), (None, Some("subject_not_found")));
        }
    }
}
