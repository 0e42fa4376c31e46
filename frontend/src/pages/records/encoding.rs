//! The choice of how a new key or value is encoded. It starts on the topic's own schema.

use leptos::prelude::*;
use weir_client::records::find_record_template;
use weir_model::Page;
use weir_model::decoding::{RecordFormat, SchemaType};
use weir_model::producing::{PayloadInput, RecordTemplate, TemplateQuery};
use weir_model::records::{Encoding, RecordPart};
use weir_model::schemas::Subject;

use super::RecordBrowser;
use super::payload::{View, format_name};
use crate::components::form::Field;
use crate::components::{icon, keyed, states};
use crate::remote::{Remote, Watch};

#[derive(Clone, Copy)]
pub struct PartEncoding {
    browser: RecordBrowser,
    part: RecordPart,
    /// `text`, `base64`, `null`, `subject:NAME` or `schema:NAME`.
    mode: Field,
    message: Field,
    own: Remote<RecordTemplate>,
    /// The template of the schema that is chosen.
    template: RwSignal<Option<RecordTemplate>>,
}

fn mode_of(template: &RecordTemplate) -> Option<String> {
    let subject = template.subject.as_ref().map(|name| format!("subject:{name}"));
    subject.or(template.schema.as_ref().map(|name| format!("schema:{name}")))
}

impl PartEncoding {
    pub fn new(browser: RecordBrowser, part: RecordPart, label: &'static str) -> Self {
        let query = TemplateQuery { part: Some(part), ..TemplateQuery::default() };
        let own = Remote::fixed(
            Watch::Nothing,
            find_record_template(&browser.cluster.read_value(), &browser.topic.read_value(), &query),
        );
        let encoding = Self {
            browser,
            part,
            mode: Field::new(label, "text"),
            message: Field::new("Protobuf message", ""),
            own,
            template: RwSignal::default(),
        };
        let own_mode = own.part(|own| mode_of(own).zip(Some(own.message.clone().unwrap_or_default())));
        Effect::new(move || {
            if let Some((mode, message)) = own_mode.get().filter(|_| untrack(|| encoding.mode.is("text"))) {
                encoding.mode.value.set(mode);
                encoding.message.value.set(message);
            }
        });
        let chosen = Memo::new(move |_| encoding.payload(String::new()).unwrap_or_default());
        Effect::new(move || encoding.load_template(chosen));
        encoding
    }

    fn load_template(self, chosen: Memo<PayloadInput>) {
        let asked = chosen.get();
        let PayloadInput { subject, schema, message, .. } = asked.clone();
        if subject.is_none() && schema.is_none() {
            return self.template.set(None);
        }
        let query = TemplateQuery { part: Some(self.part), subject, schema, message };
        let call = find_record_template(
            &self.browser.cluster.read_value(),
            &self.browser.topic.read_value(),
            &query,
        );
        leptos::task::spawn_local(async move {
            let template = crate::api::send(call).await.ok();
            if chosen.try_get_untracked() == Some(asked) {
                self.template.set(template);
            }
        });
    }

    pub fn is_null(self) -> bool {
        self.mode.is("null")
    }

    pub fn payload(self, data: String) -> Option<PayloadInput> {
        let mode = self.mode.value.get();
        // A message belongs to the schema that it was chosen in.
        let is_of_mode = |template: &RecordTemplate| mode_of(template).as_ref() == Some(&mode);
        let is_current = self
            .template
            .read_untracked()
            .as_ref()
            .or(self.own.data.read_untracked().as_deref())
            .is_some_and(is_of_mode);
        let bare = PayloadInput {
            data,
            message: self.message.given().filter(|_| is_current),
            ..PayloadInput::default()
        };
        match mode.split_once(':') {
            Some(("subject", name)) => Some(PayloadInput { subject: Some(name.to_owned()), ..bare }),
            Some((_, name)) => Some(PayloadInput { schema: Some(name.to_owned()), ..bare }),
            None => (mode != "null").then(|| PayloadInput { encoding: Encoding::parse(&mode), ..bare }),
        }
    }

    /// Puts each template in the field, unless something else has been typed there.
    pub fn fill_with_template(self, field: Field) {
        Effect::new(move |earlier: Option<String>| {
            let earlier = earlier.unwrap_or_default();
            let json =
                self.template.read().as_ref().and_then(|template| template.json.clone()).unwrap_or_default();
            let json = if self.part == RecordPart::Key { json } else { View::Json.write(json.as_bytes()) };
            if untrack(|| field.is(&earlier) || field.is("")) && json != earlier {
                field.value.set(json.clone());
            }
            json
        });
    }

    /// `null` is the label of the choice to write none, if there is that choice.
    pub fn view(self, subjects: Remote<Page<Subject>>, null: Option<&'static str>) -> AnyView {
        let listed = subjects.part(|page| {
            let mode = |subject: &Subject| {
                format!("{}:{}", if subject.uploaded { "schema" } else { "subject" }, subject.name)
            };
            Vec::from_iter(page.items.iter().map(mode))
        });
        let own = self.own.part(mode_of);
        let modes = keyed(
            move || Some((own.get(), listed.get())),
            move |(own, listed)| {
                let plain = [
                    Some(("text", "Text")),
                    null.and(Some(("base64", "Bytes, given in base64"))),
                    null.map(|label| ("null", label)),
                ];
                let plain =
                    plain.into_iter().flatten().map(|(word, label)| (word.to_owned(), label.to_owned()));
                let others = listed.into_iter().filter(|mode| Some(mode) != own.as_ref());
                let schemas = own.clone().into_iter().chain(others).map(|mode| {
                    let label = format!("JSON, encoded by {}", mode.split_once(':').unwrap_or_default().1);
                    (mode, label)
                });
                self.mode.choice(plain.chain(schemas))
            },
        );
        let messages = Memo::new(move |_| {
            self.template.read().as_ref().map(|it| it.messages.clone()).filter(|names| names.len() > 1)
        });
        let messages = keyed(
            move || messages.get(),
            move |names| {
                let offered =
                    self.template.read_untracked().as_ref().and_then(|template| template.message.clone());
                self.message.value.set(offered.unwrap_or_default());
                self.message.choice(names.into_iter().map(|name| (name.clone(), name)))
            },
        );
        view! { <div class="stack">{modes}{messages}</div> }.into_any()
    }

    /// `is_written` says whether there is anything to write.
    pub fn warning(self, is_written: impl Fn() -> bool + Send + Sync + 'static) -> AnyView {
        let kind = self.own.part(|own| own.kind);
        (move || {
            let kind = kind.get().filter(|_| self.mode.is("text") && is_written())?;
            let format = format_name(RecordFormat::Registry.into(), Some(kind))?;
            let part = self.part.as_str();
            let harm = if kind == SchemaType::JsonSchema {
                "may fail on a record without a schema ID"
            } else {
                "will fail on plain text"
            };
            Some(states::banner(
                "warning",
                icon::ALERT,
                format!("This topic's {part}s are {format}, so its consumers {harm}."),
            ))
        })
        .into_any()
    }
}
