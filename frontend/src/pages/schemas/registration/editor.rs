//! The fields of a schema to register. Each shows its own fault.

use leptos::prelude::*;
use weir_model::decoding::SchemaType;
use weir_model::schemas::SchemaRegistration;

use super::draft::Draft;
use super::fault::Fault;
use super::references::References;
use crate::components::form::{self, Field};
use crate::dom;
use crate::pages::schemas::labels;

#[derive(Clone, Copy)]
pub struct Editor {
    subject: Field,
    kind: Field,
    text: Field,
    references: References,
    change: StoredValue<Option<String>>,
    subject_fault: Fault,
    text_fault: Fault,
}

impl Editor {
    /// `change` is the id of the change over whose page it is open.
    pub fn new(draft: Draft, change: Option<String>) -> Self {
        Self {
            subject: Field::new("Subject", draft.subject),
            kind: Field::new("Type", draft.kind.as_str()),
            text: Field::new("Schema", draft.text),
            references: References::new(draft.references),
            change: StoredValue::new(change),
            subject_fault: Fault::new(),
            text_fault: Fault::new(),
        }
    }

    pub fn draft(self) -> Draft {
        Draft {
            subject: self.subject.value.get(),
            kind: self.kind(),
            text: self.text.value.get(),
            references: self.references.drafts(),
            change: self.change.get_value(),
        }
    }

    fn kind(self) -> SchemaType {
        SchemaType::parse(&self.kind.text()).unwrap_or(SchemaType::Avro)
    }

    /// The subject and what to register under it. None if a field is at fault, which then says why.
    pub fn request(self) -> Option<(String, SchemaRegistration)> {
        let subject =
            self.subject_fault.note(self.subject.filled().map_err(|_| "Give the subject's name.".into()));
        let text = self.text.filled().map_err(|_| "Type or paste a schema, or choose a file.".into());
        let schema = self.text_fault.note(text).map(|_| self.text.value.get());
        let references = self.references.read();
        request_animation_frame(|| {
            dom::first(".schema-fault").inspect(|fault| fault.scroll_into_view_with_bool(false));
        });
        Some((
            subject?,
            SchemaRegistration { kind: self.kind(), schema: schema?, references: Some(references?) },
        ))
    }

    pub fn view(self, asks_for_name: bool) -> AnyView {
        let subject = asks_for_name.then(|| {
            let hint =
                "Serializers look for the topic's name followed by -value or -key, such as orders-value.";
            self.subject_fault.below(self.subject.input(hint))
        });
        let types =
            SchemaType::ALL.iter().map(|&kind| (kind.as_str().to_owned(), labels::schema_type(kind.into())));
        let file = form::text_file_input(
            "An .avsc, .proto or .json file. It replaces the text below.",
            move |name, text| {
                // Avro with a typing error would otherwise be taken for a JSON Schema, and stay one when corrected.
                let is_json = || serde_json::from_str::<serde_json::Value>(&text).is_ok();
                let shown = SchemaType::of_file(name.as_ref(), &text);
                if let Some(kind) = shown.filter(|kind| *kind != SchemaType::JsonSchema || is_json()) {
                    self.kind.value.set(kind.as_str().to_owned());
                }
                self.text.value.set(text);
                self.text_fault.clear();
            },
        );
        let text = self.text.lines("");
        view! {
            <div class="stack schema-editor">
                {subject}
                {form::row([self.kind.choice(types), file])}
                {self.text_fault.below(text)}
                {self.references.view()}
            </div>
        }
        .into_any()
    }
}
