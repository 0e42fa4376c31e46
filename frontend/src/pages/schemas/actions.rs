//! What can be done with a subject, and with the registry as a whole.

use weir_model::changes::ChangeKind;
use weir_model::schemas::SchemaVersion;

use crate::components::actions::Action;
use crate::components::icon;
use crate::pages::forms::{FormKind, FormTarget};
use crate::session;

/// Only the pattern that matches every topic matches this name.
const ANY_TOPIC: &str = "\0";

pub fn register_subject() -> Action {
    let href = FormTarget::default().href(FormKind::RegisterSchema);
    Action::form("Register a schema", ChangeKind::SchemaRegistration, href)
}

pub fn set_global_level() -> Action {
    let kind = ChangeKind::CompatibilityChange;
    Action::form("Change the global level", kind, FormTarget::default().href(FormKind::SetCompatibility))
        .unless(refusal_on_every_topic(kind, "the global level applies to all subjects"))
}

pub fn of(schema: &SchemaVersion) -> Vec<Action> {
    let target = FormTarget { name: Some(schema.subject.clone()), ..FormTarget::default() };
    let action = |label: &str, kind, form| on_subject(label, kind, target.href(form), &schema.subject);
    vec![
        action("Register a version", ChangeKind::SchemaRegistration, FormKind::RegisterSchema),
        action("Set the compatibility level", ChangeKind::CompatibilityChange, FormKind::SetCompatibility),
        action(
            &format!("Delete version {}", schema.version),
            ChangeKind::SchemaDeletion,
            FormKind::DeleteSchemaVersion,
        ),
        action("Delete the subject", ChangeKind::SchemaDeletion, FormKind::DeleteSubject),
    ]
}

/// Opens the editor over the page of a registration. The name of a subject that is new can be edited too.
pub fn edit_registration(subject: &str, is_new: bool) -> Action {
    let target = FormTarget { name: (!is_new).then(|| subject.to_owned()), ..FormTarget::default() };
    on_subject(
        "Edit the schema",
        ChangeKind::SchemaRegistration,
        target.href(FormKind::RegisterSchema),
        subject,
    )
    .with_icon(icon::EDIT)
}

fn on_subject(label: &str, kind: ChangeKind, href: String, subject: &str) -> Action {
    let action = Action::form(label, kind, href);
    match subject.strip_suffix("-value").or(subject.strip_suffix("-key")) {
        Some(topic) => action.on(None, Some(topic)),
        None => action.unless(refusal_on_every_topic(kind, "this subject is not named after a topic")),
    }
}

fn refusal_on_every_topic(kind: ChangeKind, cause: &str) -> Option<String> {
    session::change_refusal(kind, None, Some(ANY_TOPIC))
        .map(|_| session::needs(kind.permission(), &format!(" on every topic, because {cause}")))
}
