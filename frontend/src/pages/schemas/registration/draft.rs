//! What is typed in the schema editor. The browser's tab keeps it until its registration is confirmed.

use serde::{Deserialize, Serialize};
use weir_model::changes::Change;
use weir_model::decoding::SchemaType;
use weir_model::schemas::{SchemaReference, SchemaRegistration, SchemaVersion};

use crate::pages::schemas::detail::laid_out;
use crate::tab_memory;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub subject: String,
    pub kind: SchemaType,
    pub text: String,
    pub references: Vec<ReferenceDraft>,
    /// The id of the change over whose page it was typed.
    pub change: Option<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ReferenceDraft {
    pub name: String,
    pub subject: String,
    pub version: String,
}

impl Draft {
    pub fn empty(subject: String) -> Self {
        Self { subject, kind: SchemaType::Avro, text: String::new(), references: Vec::new(), change: None }
    }

    pub fn of_version(schema: &SchemaVersion) -> Self {
        Self {
            subject: schema.subject.clone(),
            kind: schema.schema_type,
            text: laid_out(schema),
            references: schema.references.iter().map(ReferenceDraft::of).collect(),
            change: None,
        }
    }

    /// None unless the change is a registration that still has its request.
    pub fn of_change(change: &Change) -> Option<Self> {
        let subject = change.preview.schema_registration.as_ref()?.subject.clone();
        let request: SchemaRegistration = serde_json::from_str(&change.request.as_ref()?.body).ok()?;
        Some(Self {
            subject,
            kind: request.kind,
            text: request.schema,
            references: request.references.iter().flatten().map(ReferenceDraft::of).collect(),
            change: Some(change.id.clone()),
        })
    }
}

impl ReferenceDraft {
    fn of(reference: &SchemaReference) -> Self {
        Self {
            name: reference.name.clone(),
            subject: reference.subject.clone(),
            version: reference.version.to_string(),
        }
    }
}

/// Where one user's draft for one subject is kept.
#[derive(Clone)]
pub struct DraftStore {
    key: String,
}

impl DraftStore {
    /// The form for a new subject has no subject, since its name is part of the draft.
    pub fn new(cluster: &str, subject: Option<&str>) -> Self {
        Self { key: format!("schema-draft.{}", serde_json::json!([cluster, subject])) }
    }

    pub fn read(&self) -> Option<Draft> {
        tab_memory::read(&self.key)
    }

    pub fn keep(&self, draft: &Draft) {
        tab_memory::keep(&self.key, draft);
    }

    pub fn forget(&self) {
        tab_memory::forget(&self.key);
    }
}

/// Forgets the draft that became this registration, but not one that has been edited since.
pub fn forget_confirmed(cluster: &str, confirmed: &Draft) {
    for store in [Some(confirmed.subject.as_str()), None].map(|subject| DraftStore::new(cluster, subject)) {
        if store.read().is_some_and(|kept| kept.text.trim() == confirmed.text.trim()) {
            store.forget();
        }
    }
}
