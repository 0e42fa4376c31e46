//! The form that changes or resets a connector's offsets.

use leptos::prelude::*;
use weir_client::connect::{list_connector_offsets, preview_connector_offset_change};
use weir_model::changes::ChangeKind;
use weir_model::connect::{
    Connector, ConnectorOffset, ConnectorOffsetChange, ConnectorOffsetInput, ConnectorState, ConnectorType,
    TargetState,
};

use super::{actions, detail};
use crate::components::form::{Checked, Field, Form};
use crate::components::{self, controls, icon, keyed, layout, states, when};
use crate::pages::ClusterName;
use crate::pages::groups::reset::TargetFields;
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{api, format};

const RESET: (&str, &str) = ("reset", "No offsets (start again like a new connector)");
const SINK_TARGETS: [(&str, &str); 6] = [
    ("earliest", "The earliest offsets"),
    ("latest", "The latest offsets"),
    ("time", "A time"),
    ("offset", "An offset"),
    ("shift", "A shift from the current offsets"),
    RESET,
];

pub fn view(cluster: ClusterName, connect: String, name: String) -> AnyView {
    let title = ClusterPage::ConnectorOffsets(connect.clone(), name.clone()).title();
    let form = actions::permitted(ChangeKind::ConnectorOffsetChange, Some(name.clone()), move || {
        let detail = detail::read(cluster, &connect, &name);
        // A state that is unknown for a moment must not close the form.
        let is_stopped = Memo::new(move |last: Option<&bool>| {
            match detail.data.read().as_ref().and_then(|detail| detail.summary.state.known()) {
                Some(ConnectorState::Unknown) | None => last.copied().unwrap_or(false),
                Some(state) => state == ConnectorState::Stopped,
            }
        });
        let step = move |is_stopped: bool| match detail.data.get_untracked() {
            Some(shown) if is_stopped => fields(cluster, shown.summary.clone()),
            _ => detail.show(move |detail| stop_first(&cluster.read_value(), &detail.summary)),
        };
        states::loaded(detail, "the connector", move || {
            (
                states::notices(detail.part(|detail| detail.notices.clone())),
                keyed(move || Some(is_stopped.get()), step),
            )
                .into_any()
        })
    });
    layout::page(
        title,
        "Choose where the connector continues when it is resumed. You see a preview before anything changes.",
        form,
    )
}

fn stop_first(cluster: &str, connector: &Connector) -> AnyView {
    let hint = "Kafka Connect changes offsets only while a connector is stopped, and pausing it is not enough. \
                Stop it, change its offsets, and then resume it.";
    let stop = actions::change_state(cluster, connector, TargetState::Stopped).button();
    let blank = states::blank(icon::STOP, "Stop the connector first".into(), hint.into(), stop);
    view! { <div class="card padded">{blank}</div> }.into_any()
}

fn fields(cluster: ClusterName, connector: Connector) -> AnyView {
    components::drafts::begin();
    let form = Form::new();
    let is_sink = connector.kind == ConnectorType::Sink;
    let listed = list_connector_offsets(&cluster.read_value(), &connector.connect, &connector.name);
    let connector = StoredValue::new(connector);
    let send = move |change: ConnectorOffsetChange| {
        let Connector { connect, name, .. } = connector.get_value();
        let call = preview_connector_offset_change(&cluster.read_value(), &connect, &name, &change);
        components::actions::submit(form, call);
    };
    let content = if is_sink {
        let to = TargetFields::new("earliest");
        form.view(to.view(&SINK_TARGETS), "Preview", move || {
            let to = to.target()?;
            send(ConnectorOffsetChange { reset: to.is_none().then_some(true), to, offsets: None });
            Ok(())
        })
    } else {
        let page = Remote::fixed(Watch::Nothing, api::with_max_limit(listed));
        states::loaded(page, "the offsets", move || {
            let Some(page) = page.data.get_untracked() else { return ().into_any() };
            source_form(form, &page.items, page.next_cursor.is_some(), send)
        })
    };
    view! { <div class="card padded offset-form">{content}</div> }.into_any()
}

/// One partition of a source, with the offset that is typed for it.
#[derive(Clone)]
struct OffsetField {
    listed: ConnectorOffset,
    typed: RwSignal<String>,
}

fn source_form(
    form: Form,
    listed: &[ConnectorOffset],
    has_more: bool,
    send: impl Fn(ConnectorOffsetChange) + 'static,
) -> AnyView {
    let kind = Field::new("Move to", "edit");
    let offsets = listed.iter().map(|row| OffsetField {
        listed: row.clone(),
        typed: components::form::state(&row.partition, row.offset.clone()),
    });
    let offsets = StoredValue::new(Vec::from_iter(offsets));
    let other = (Field::new("Another partition (optional)", ""), Field::new("Offset for that partition", ""));
    let editors = move || {
        let cut = format!(
            "These are the connector's first {} partitions. The offsets of the others do not change.",
            api::MAX_LIMIT
        );
        view! {
            <p class="dim">
                "Each offset is JSON in the plugin's own format. Clear a field to remove that offset."
            </p>
            {has_more.then(|| states::banner("info", icon::INFO, cut))}
            {offsets.get_value().into_iter().map(OffsetField::view).collect_view()}
            {components::form::row([other.0.input("Such as {\"filename\":\"orders.txt\"}"), other.1.input("Such as {\"position\":0}")])}
        }
        .into_any()
    };
    let fields =
        (kind.choice([("edit", "The offsets below"), RESET]), when(move || kind.is("edit"), editors));
    form.view(fields.into_any(), "Preview", move || {
        let offsets = kind.is("edit").then(|| edited(&offsets.read_value(), other)).transpose()?;
        send(ConnectorOffsetChange { reset: offsets.is_none().then_some(true), to: None, offsets });
        Ok(())
    })
}

fn edited(
    offsets: &[OffsetField],
    (partition, offset): (Field, Field),
) -> Checked<Vec<ConnectorOffsetInput>> {
    if let Some(faulty) = offsets.iter().find(|field| field.fault().is_some()) {
        return Err(format!("The offset of {} is not valid JSON.", faulty.listed.partition));
    }
    let mut inputs = Vec::from_iter(offsets.iter().filter_map(OffsetField::input));
    if !partition.text().is_empty() || !offset.text().is_empty() {
        inputs.push(ConnectorOffsetInput { partition: json_in(partition)?, offset: Some(json_in(offset)?) });
    }
    if inputs.is_empty() {
        return Err("No offset has been changed yet.".into());
    }
    Ok(inputs)
}

fn json_in(field: Field) -> Checked<String> {
    Some(field.filled()?)
        .filter(|text| format::json::is_json(text))
        .ok_or_else(|| field.fault("give valid JSON"))
}

impl OffsetField {
    fn fault(&self) -> Option<&'static str> {
        let typed = self.typed.get();
        (!typed.trim().is_empty() && !format::json::is_json(&typed)).then_some("This is not valid JSON.")
    }

    /// None if it is unchanged.
    fn input(&self) -> Option<ConnectorOffsetInput> {
        let typed = self.typed.get().trim().to_owned();
        (typed != self.listed.offset).then(|| ConnectorOffsetInput {
            partition: self.listed.partition.clone(),
            offset: Some(typed).filter(|typed| !typed.is_empty()),
        })
    }

    fn view(self) -> AnyView {
        let (id, fault_id) = (controls::new_id(), controls::new_id());
        let (typed, partition) = (self.typed, self.listed.partition.clone());
        let fault = Memo::new(move |_| self.fault());
        view! {
            <div class="field">
                <label for=id.clone()>
                    <code class="verbatim">{partition}</code>
                </label>
                <textarea
                    id=id.clone()
                    rows="2"
                    spellcheck="false"
                    aria-describedby=fault_id.clone()
                    aria-invalid=move || fault.get().is_some().to_string()
                    prop:value=typed.get_untracked()
                    on:input=move |event| typed.set(event_target_value(&event))
                ></textarea>
                <div class="field-errors" id=fault_id.clone()>{move || fault.get()}</div>
            </div>
        }
        .into_any()
    }
}
