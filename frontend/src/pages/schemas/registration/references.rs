//! The editor's rows for the other schemas that a schema uses.

use leptos::prelude::*;
use weir_model::schemas::SchemaReference;

use super::draft::ReferenceDraft;
use super::fault::Fault;
use crate::components::form::{self, Checked, Field, Suggest};
use crate::components::icon;
use crate::components::names::NameKind;
use crate::dom;

#[derive(Clone, Copy)]
pub struct References {
    rows: RwSignal<Vec<Row>>,
}

#[derive(Clone, Copy)]
struct Row {
    id: usize,
    name: Field,
    subject: Field,
    version: Field,
    fault: Fault,
}

impl References {
    pub fn new(drafts: Vec<ReferenceDraft>) -> Self {
        Self {
            rows: RwSignal::new(
                drafts.into_iter().enumerate().map(|(id, draft)| Row::new(id, draft)).collect(),
            ),
        }
    }

    /// Rows that are wholly blank are left out.
    fn used(self) -> impl Iterator<Item = Row> {
        let is_used =
            |row: &Row| [row.name, row.subject, row.version].iter().any(|field| !field.text().is_empty());
        self.rows.get().into_iter().filter(is_used)
    }

    pub fn drafts(self) -> Vec<ReferenceDraft> {
        let draft = |row: Row| ReferenceDraft {
            name: row.name.value.get(),
            subject: row.subject.value.get(),
            version: row.version.value.get(),
        };
        self.used().map(draft).collect()
    }

    /// None if any row is at fault. Each such row then says why.
    pub fn read(self) -> Option<Vec<SchemaReference>> {
        let references: Vec<_> = self.used().map(|row| row.fault.note(row.read())).collect();
        references.into_iter().collect()
    }

    pub fn view(self) -> AnyView {
        let rows = self.rows;
        let add = move || {
            let id = rows.read_untracked().last().map_or(0, |last| last.id + 1);
            let row = Row::new(id, ReferenceDraft::default());
            rows.update(|rows| rows.push(row));
            request_animation_frame(|| {
                let _ =
                    dom::all(".schema-reference .field:first-child input").last().map(|input| input.focus());
            });
        };
        let id_of = |row: &Row| row.id;
        let draw = move |row: Row| self.row(row);
        view! {
            <div class="stack" role="group" aria-label="References">
                <For each=move || rows.get() key=id_of children=draw />
                <div>
                    <button type="button" class="link schema-add-reference" on:click=move |_| add()>
                        {icon::PLUS.view()}
                        "Add a reference to another schema"
                    </button>
                </div>
            </div>
        }
        .into_any()
    }

    fn row(self, row: Row) -> AnyView {
        let remove = move || {
            self.rows.update(|rows| rows.retain(|other| other.id != row.id));
            dom::first(".schema-add-reference").inspect(dom::focus_without_scrolling);
        };
        let fields = form::row([
            row.name.input("The type's full name, the import's path or the $ref."),
            row.subject.suggesting(Suggest::One(NameKind::Subject), ""),
            row.version.input(""),
        ]);
        let content = view! {
            <div class="schema-reference">
                {fields}
                <button
                    type="button"
                    class="quiet square"
                    aria-label="Remove the reference"
                    title="Remove the reference"
                    on:click=move |_| remove()
                >
                    {icon::CLOSE.view()}
                </button>
            </div>
        };
        row.fault.below(content.into_any())
    }
}

impl Row {
    fn new(id: usize, draft: ReferenceDraft) -> Self {
        Self {
            id,
            name: Field::new("Reference name", draft.name),
            subject: Field::new("Referenced subject", draft.subject),
            version: Field::new("Referenced version", draft.version),
            fault: Fault::new(),
        }
    }

    fn read(self) -> Checked<SchemaReference> {
        let (name, subject) = (self.name.filled()?, self.subject.filled()?);
        match self.version.number::<i32>()? {
            version @ 1.. => Ok(SchemaReference { name, subject, version }),
            _ => Err(self.version.fault("versions start at 1")),
        }
    }
}
