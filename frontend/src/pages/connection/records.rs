//! A cluster's masks, default formats, uploaded schemas and limit on scans.

use leptos::prelude::*;
use weir_client::schemas::{find_record_settings, put_record_settings};
use weir_model::amounts::{self, AmountError};
use weir_model::decoding::{FormatRule, RecordFormat, RecordSettings, UploadedSchema};

use super::mask::MaskFields;
use crate::components::form::{self, Checked, Field, Form, Suggest};
use crate::components::names::NameKind;
use crate::components::table::{Column, Sorted, table};
use crate::components::{editing, icon, layout, states, text};
use crate::format;
use crate::pages::{ClusterName, forms};
use crate::remote::{Remote, Watch};

const MIB: f64 = (1 << 20) as f64;

#[derive(Clone, Copy)]
struct Editor {
    cluster: ClusterName,
    stored: Remote<RecordSettings>,
}

#[derive(Clone, PartialEq)]
struct Rule {
    kind: &'static str,
    subject: String,
    effect: String,
    /// What removing it does, and the settings without it.
    removal: (&'static str, RecordSettings),
    /// The version of the settings that it was read from.
    version: String,
}

pub fn view(cluster: ClusterName) -> AnyView {
    let stored = Remote::fixed(Watch::Edits, find_record_settings(&cluster.read_value()));
    let editor = Editor { cluster, stored };
    let loaded = states::loaded(editor.stored, "the record settings", move || {
        let remove = move |rule: &Rule| {
            let name = format!("the {} for {}", rule.kind.to_lowercase(), rule.subject);
            let (consequence, rest) = rule.removal.clone();
            let version = rule.version.clone();
            editing::button("Remove", &name.clone(), move || {
                let rest = rest.clone();
                let version = version.clone();
                editing::confirm(format!("Remove {name}"), consequence, move |form| {
                    editor.save(form, rest.clone(), version.clone())
                });
            })
        };
        let columns = vec![
            Column::new("Rule", |rule: &Rule| rule.kind),
            Column::new("Applies to", |rule: &Rule| text::name(&rule.subject)),
            Column::new("Effect", |rule: &Rule| rule.effect.clone()).class("prose"),
            Column::unlabelled("Actions", remove),
        ];
        let nothing = || {
            states::empty(
                icon::SLIDERS,
                "No rules here",
                "Rules in weir.yaml also apply, but are not listed here.",
            )
        };
        view! {
            <div class="toolbar">
                {editing::add_button("Mask fields", move || editor.mask())}
                {editing::add_button("Set a default format", move || editor.format())}
                {editing::add_button("Upload a schema", move || editor.schema())}
                {editing::add_button("Limit scans", move || editor.limit())}
            </div>
            {table(
                "Record settings",
                editor.stored.part(move |all| rules(all, &editor.stored.version.read_value())),
                |rule| format!("{} {} {}", rule.kind, rule.subject, rule.effect),
                columns,
                Sorted::No,
                nothing,
            )}
        }
        .into_any()
    });
    layout::section("Records", ().into_any(), loaded)
}

/// The form for a new mask, as a topic's page opens it.
pub fn mask_form(cluster: ClusterName, topic: &str) -> AnyView {
    let stored = Remote::fixed(Watch::Edits, find_record_settings(&cluster.read_value()));
    let mask = MaskFields::new(topic);
    states::loaded(stored, "the record settings", move || {
        let form = Form::new();
        form.view(mask.view(cluster), "Save", move || {
            let mut settings = Editor { cluster, stored }.current();
            settings.masks.push(mask.read()?);
            let call =
                put_record_settings(&cluster.read_value(), &settings).if_match(&stored.version.read_value());
            form.send(call, |_| {
                forms::close();
                editing::saved("The mask is saved. To remove it, go to Cluster settings.".into());
            });
            Ok(())
        })
    })
}

fn rules(all: &RecordSettings, version: &str) -> Vec<Rule> {
    let rule = |kind, subject: &str, effect, consequence, remove: &dyn Fn(&mut RecordSettings)| {
        let mut rest = all.clone();
        remove(&mut rest);
        Rule {
            kind,
            subject: subject.to_owned(),
            effect,
            removal: (consequence, rest),
            version: version.to_owned(),
        }
    };
    let side = |format: Option<RecordFormat>, schema: &Option<String>| {
        schema.clone().unwrap_or(format.unwrap_or(RecordFormat::Auto).as_str().to_owned())
    };
    let masks = all.masks.iter().map(|mask| {
        rule(
            "Mask",
            &mask.topics,
            format!("Hides {}", mask.fields.join(", ")),
            "Everyone who may read these records will see the fields that this mask hides.",
            &|rest| rest.masks.retain(|other| other != mask),
        )
    });
    let formats = all.formats.iter().map(|format| {
        let effect = format!(
            "Key: {}. Value: {}.",
            side(format.key_format, &format.key_schema),
            side(format.value_format, &format.value_schema)
        );
        rule(
            "Format",
            &format.topics,
            effect,
            "Weir will detect the format of these topics' records automatically.",
            &|rest| rest.formats.retain(|other| other != format),
        )
    });
    let schemas = all.schemas.iter().map(|schema| {
        rule(
            "Schema",
            &schema.name,
            format::size_text(schema.text.len() as i64),
            "A schema can be removed only if no default format uses it.",
            &|rest| rest.schemas.retain(|other| other != schema),
        )
    });
    let limit = all.max_bytes_per_second.map(|rate| {
        rule(
            "Limit",
            "every topic",
            format!("{} per second", format::size_text(rate)),
            "Searches, tails and exports will fetch records as fast as the brokers send them.",
            &|rest| rest.max_bytes_per_second = None,
        )
    });
    masks.chain(formats).chain(schemas).chain(limit).collect()
}

/// Gives bytes. A bare number is in MiB, as the field's label says.
fn parse_rate(typed: &str) -> Result<i64, AmountError> {
    amounts::number(typed).map(|mib| (mib * MIB) as i64).or_else(|_| amounts::size(typed))
}

impl Editor {
    fn current(self) -> RecordSettings {
        self.stored.data.get_untracked().as_deref().cloned().unwrap_or_default()
    }

    fn save(self, form: Form, settings: RecordSettings, version: String) {
        let call = put_record_settings(&self.cluster.read_value(), &settings).if_match(&version);
        editing::save(form, call, "The record settings are saved.");
    }

    fn form(
        self,
        fields: impl IntoView + 'static,
        edit: impl Fn(&mut RecordSettings) -> Checked<()> + 'static,
    ) -> AnyView {
        let form = Form::new();
        form.view(fields.into_any(), "Save", move || {
            let mut settings = self.current();
            edit(&mut settings).map(|()| self.save(form, settings, self.stored.version.get_value()))
        })
    }

    fn mask(self) {
        editing::open("wide", "Mask fields".into(), move || {
            let mask = MaskFields::new("");
            self.form(mask.view(self.cluster), move |settings| {
                mask.read().map(|rule| settings.masks.push(rule))
            })
        });
    }

    fn format(self) {
        editing::open("small", "Set a default format".into(), move || {
            let topics = Field::new("Topics", "");
            let key = Field::new("Key", "");
            let value = Field::new("Value", "");
            let words = RecordFormat::ALL
                .iter()
                .filter(|format| **format != RecordFormat::Uploaded)
                .map(|format| (format.as_str().to_owned(), format::word(format.as_str())));
            let options: Vec<_> = words
                .chain(
                    self.current()
                        .schemas
                        .into_iter()
                        .map(|schema| (format!(":{}", schema.name), schema.name)),
                )
                .collect();
            let inputs = (
                topics.suggesting(
                    Suggest::One(NameKind::Topic),
                    "A topic name or pattern. The first rule that matches a topic applies.",
                ),
                form::row([key, value].map(|side| side.choice(options.clone()))),
            );
            self.form(inputs, move |settings| {
                let [(key_format, key_schema), (value_format, value_schema)] = [key, value].map(|side| {
                    (RecordFormat::parse(&side.text()), side.text().strip_prefix(':').map(str::to_owned))
                });
                let topics = topics.filled()?;
                settings.formats.retain(|rule| rule.topics != topics);
                settings.formats.push(FormatRule {
                    topics,
                    key_format,
                    value_format,
                    key_schema,
                    value_schema,
                });
                Ok(())
            })
        });
    }

    fn schema(self) {
        editing::open("wide", "Upload a schema".into(), move || {
            let name = Field::new("Name", "");
            let text = Field::new("Schema", "").sent_as("text");
            let message = Field::new("Message", "");
            let inputs = (
                name.input(
                    "A file name, such as order.proto, that other .proto files can import. An uploaded \
                     schema with the same name is replaced.",
                ),
                text.lines_or_file("An .avsc or .proto file.", "Paste an .avsc or a .proto."),
                message.input(
                    "For a .proto file, the full name of the message. By default, the first message in the \
                     file.",
                ),
            );
            self.form(inputs, move |settings| {
                let schema = UploadedSchema {
                    name: name.filled()?,
                    text: text.filled()?,
                    message: message.filled().ok(),
                };
                settings.schemas.retain(|other| other.name != schema.name);
                settings.schemas.push(schema);
                Ok(())
            })
        });
    }

    fn limit(self) {
        editing::open("small", "Limit scans".into(), move || {
            let rate = Field::new(
                "MiB per second",
                self.current()
                    .max_bytes_per_second
                    .map(|rate| (rate as f64 / MIB).to_string())
                    .unwrap_or_default(),
            );
            self.form(
                rate.input("All searches, tails and exports on one Weir instance share this limit."),
                move |settings| {
                    settings.max_bytes_per_second = Some(rate.amount(parse_rate, "give a number")?);
                    Ok(())
                },
            )
        });
    }
}
