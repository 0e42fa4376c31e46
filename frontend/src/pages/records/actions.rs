//! What can be done with a record or a selection, and what can't, with the server's reasons.

use leptos::prelude::*;
use weir_model::access::Permission;
use weir_model::audit::ExportFormat;
use weir_model::capabilities::CapabilityName;
use weir_model::changes::ChangeKind;
use weir_model::records::{Record, RecordPart};
use weir_model::republishing::Republication;

use super::republishing::Selection;
use super::{Position, RecordBrowser, address, describe, position, query, republishing, writing};
use crate::components::actions::{self, Action};
use crate::components::icon::{self, Icon};
use crate::components::{controls, dialog, editing, text, toast, when};
use crate::{api, location, session};

/// What other message brokers can do with a record, and Kafka can't.
const IMPOSSIBLE: [CapabilityName; 5] = [
    CapabilityName::MoveRecord,
    CapabilityName::CopyRecord,
    CapabilityName::RetryRecord,
    CapabilityName::DeleteRecord,
    CapabilityName::BrokerSelector,
];
const WHY_NOT: &str = "Why can't I move or delete a record?";

fn explain_the_impossible(browser: RecordBrowser) {
    editing::open("wide", WHY_NOT.into(), move || {
        let capabilities = browser.capabilities.read_untracked();
        let reasons = capabilities.iter().filter(|it| IMPOSSIBLE.contains(&it.name)).map(|it| {
            view! { <dt>{it.title.clone()}</dt><dd>{it.reason.clone()}</dd> }
        });
        view! { <dl class="facts">{reasons.collect_view()}</dl> }.into_any()
    });
}

pub fn download_url(browser: RecordBrowser, position: Position, part: RecordPart) -> String {
    api::url(&browser.download_call(position, part))
}

fn opener(label: &'static str, icon: Icon, refusal: Option<String>, open: impl Fn() + 'static) -> AnyView {
    match refusal {
        Some(reason) => controls::disabled(label.into(), reason),
        None => view! {
            <button aria-haspopup="dialog" on:click=move |_| open()>
                {icon.view()}
                {label}
            </button>
        }
        .into_any(),
    }
}

pub fn produce_button(browser: RecordBrowser) -> AnyView {
    let refusal = session::change_refusal(ChangeKind::Republication, None, Some(&browser.topic.read_value()));
    opener("Produce", icon::PLUS, refusal, move || writing::produce(browser))
}

pub fn export_button(browser: RecordBrowser) -> AnyView {
    let refusal = session::permission_refusal_on(
        Permission::RecordExport,
        Some(&browser.cluster.read_value()),
        None,
        Some(&browser.topic.read_value()),
    );
    opener("Export", icon::DOWNLOAD, refusal.or(browser.refusal.get()), move || {
        let file = |label: &str, format| Action::download(label, browser.export_call(format));
        let exact = file("JSON Lines, exact", ExportFormat::JsonLines).unless(
            location::param("uncommitted").map(|_| {
                "This format can be produced to a topic again, so it holds only committed \
                     records. Switch off the records of aborted and open transactions under Options."
            }),
        );
        let title =
            if query::is_search() { "Export every match" } else { "Export every record from this position" };
        actions::open_menu(title.into(), vec![exact, file("CSV, decoded", ExportFormat::Csv)]);
    })
}

/// For all the records that the page finds, however many of them it shows.
pub fn publish_all_button(browser: RecordBrowser) -> AnyView {
    let refusal =
        session::change_refusal(ChangeKind::Republication, None, None).or(republishing::searched().err());
    let label = if query::is_search() { "Publish all matches" } else { "Publish all" };
    opener(label, icon::COPY, refusal.or(browser.refusal.get()), move || {
        let Ok(records) = republishing::searched() else { return };
        browser.republish(None, records);
    })
}

impl RecordBrowser {
    fn republish(self, generation: Option<i32>, records: Republication) {
        let generation = generation.or_else(|| location::param("generation")?.parse().ok());
        let source = self.source.map(|name| name.get_value());
        republishing::open(self.topic.get_value(), source, Selection { generation, records });
    }
}

fn republish_button(browser: RecordBrowser, positions: impl Fn() -> Vec<Position> + 'static) -> AnyView {
    opener(
        "Publish again",
        icon::COPY,
        session::change_refusal(ChangeKind::Republication, None, None),
        move || {
            let positions = positions();
            let generation = positions.first().and_then(|(_, _, generation)| *generation);
            match positions.iter().all(|(_, _, other)| *other == generation) {
                true => browser.republish(generation, republishing::listed(&positions)),
                false => toast::show("Select rows of one generation at a time to publish them again.".into()),
            }
        },
    )
}

pub fn row_button(browser: RecordBrowser, record: &Record) -> AnyView {
    let position = position(record);
    let has_value = record.value.as_ref().is_some_and(|value| value.masked.is_none());
    let label = format!("Actions for {}", describe(position));
    let title = label.clone();
    let open = move |_| {
        let title = title.clone();
        dialog::open(move || {
            dialog::titled("small", title.clone(), dialog::close, menu(browser, position, has_value))
        });
    };
    view! {
        <button class="quiet square" aria-label=label aria-haspopup="dialog" on:click=open>
            {icon::MORE.view()}
        </button>
    }
    .into_any()
}

fn menu(browser: RecordBrowser, position: Position, has_value: bool) -> AnyView {
    let href = location::changed(&[("record", &address(position))]);
    let link = format!("{}{href}", leptos::prelude::location().origin().unwrap_or_default());
    let download = has_value.then(|| {
        Action::download("Download the value", browser.download_call(position, RecordPart::Value)).menu_item()
    });
    let why_not = (!browser.capabilities.read_untracked().is_empty()).then(|| {
        view! {
            <hr />
            <button aria-haspopup="dialog" on:click=move |_| explain_the_impossible(browser)>{icon::INFO.view()}{WHY_NOT}</button>
        }
    });
    view! {
        <div class="menu">
            <a href=href>{icon::NEXT.view()}"Open"</a>
            {download}
            <button on:click=move |_| text::copy(
                "link",
                link.clone(),
            )>{icon::COPY.view()}"Copy a link"</button>
            {republish_button(browser, move || vec![position])}
            {why_not}
        </div>
    }
    .into_any()
}

pub fn selection_bar(browser: RecordBrowser, rows: Memo<Vec<Record>>) -> AnyView {
    let selected = browser.selected;
    when(
        move || !selected.read().is_empty(),
        move || {
            let positions = move || {
                selected
                    .read()
                    .iter()
                    .map(|(partition, offset, _)| format!("{partition},{offset}\n"))
                    .collect()
            };
            view! {
                <div class="selection-bar" role="group" aria-label="Selection">
                    <strong role="status">{move || selected.read().len()}" selected"</strong>
                    <button on:click=move |_| text::copy(
                        "partitions and offsets",
                        positions(),
                    )>"Copy offsets"</button>
                    {republish_button(browser, move || selected.get().into_iter().collect())}
                    <button on:click=move |_| {
                        selected.set(rows.read().iter().map(position).collect())
                    }>"Select all"</button>
                    <button on:click=move |_| selected.write().clear()>"Clear"</button>
                </div>
            }
            .into_any()
        },
    )
}
