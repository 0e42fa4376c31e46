//! The pages that create a connector and edit its configuration. Both end in a preview.

mod draft;
mod fields;
mod json;
pub mod kept;
mod plugin;
mod setting;
mod validation;

use leptos::prelude::*;
use leptos::task::spawn_local;
use weir_client::changes::cancel_change;
use weir_model::Problem;
use weir_model::changes::{Change, ChangeKind, NoFields};

use self::draft::Draft;
use self::validation::Validation;
use super::detail::{self, Detail};
use super::{actions, clusters, connect_clusters};
use crate::components::form::Form;
use crate::components::{self, controls, icon, keyed, layout, states, when};
use crate::pages::ClusterName;
use crate::route::ClusterPage;
use crate::{api, dom, format, location};

const ABOUT: &str = "The Connect worker checks each setting when you leave its field. Nothing changes until you apply \
                     the preview.";

#[derive(Clone, Copy)]
struct Editor {
    draft: Draft,
    validation: Validation,
    form: Form,
    shows_json: RwSignal<bool>,
    /// Why the text in the JSON tab is no configuration. The draft then holds the last one that was.
    json_fault: RwSignal<Option<String>>,
    /// Narrows the form to the settings that match.
    search: RwSignal<String>,
    /// How often the draft has been replaced as a whole. Each time, the fields are built again.
    replacements: RwSignal<u32>,
}

pub fn creation(cluster: ClusterName) -> AnyView {
    let content = actions::permitted(ChangeKind::ConnectorCreation, None, move || {
        let connects = connect_clusters(cluster);
        let has_none = connects.part(|page| page.items.is_empty());
        let step = move |has_none: bool| match connects.data.get_untracked() {
            Some(page) if !has_none => {
                let wanted = untrack(|| location::param("connect"));
                let first = page.items.iter().min_by_key(|connect| {
                    (Some(&connect.name) != wanted.as_ref(), connect.reachable != Some(true))
                });
                let draft = Draft::of_new(cluster, first.map(|first| first.name.clone()).unwrap_or_default());
                let editor = Editor::new(draft);
                editor.view(plugin::connect_cluster(editor, connects))
            }
            _ => clusters::none(cluster),
        };
        states::loaded(connects, "the Connect clusters", move || keyed(move || Some(has_none.get()), step))
    });
    layout::page(ClusterPage::NewConnector.title(), ABOUT, content)
}

pub fn edit(cluster: ClusterName, connect: String, name: String) -> AnyView {
    let title = ClusterPage::ConnectorEditor(connect.clone(), name.clone()).title();
    let content = actions::permitted(ChangeKind::ConnectorConfigChange, Some(name.clone()), move || {
        let detail = detail::read(cluster, &connect, &name);
        states::loaded(detail, "the connector", move || {
            let Some(shown) = detail.data.get_untracked() else { return ().into_any() };
            let editor = Editor::new(Draft::of_existing(cluster, &shown));
            editor.view(editor.edits_by_others(detail))
        })
    });
    layout::page(title, ABOUT, content)
}

impl Editor {
    fn new(draft: Draft) -> Self {
        Self {
            draft,
            validation: Validation::new(draft),
            form: Form::new(),
            shows_json: RwSignal::new(false),
            json_fault: RwSignal::new(None),
            search: RwSignal::new(String::new()),
            replacements: RwSignal::new(0),
        }
    }

    fn view(self, above: AnyView) -> AnyView {
        let is_restored = RwSignal::new(kept::restore_and_keep(self.draft));
        self.validation.check();
        let restored = move || {
            let start_again = move || {
                is_restored.set(false);
                self.draft.config.set(self.draft.original.get_untracked());
                self.show_replaced_draft();
            };
            offer("info", "This is what you typed earlier. ", "Discard it and start again", start_again)
        };
        let content = keyed(
            move || Some((self.shows_json.get(), self.replacements.get())),
            move |(shows_json, _): (bool, u32)| {
                if shows_json { json::view(self) } else { fields::view(self) }
            },
        );
        let tab = |label: &'static str, is_json: bool| {
            let is_pressed = move || self.shows_json.get() == is_json;
            controls::segment(label, label.into_any(), is_pressed, move || self.show_json(is_json))
        };
        view! {
            <div class="stack connector-editor" on:input=move |_| self.form.failure.set(None)>
                {when(move || is_restored.get(), restored)}
                {above}
                <div class="toolbar">
                    <div class="segments" role="group" aria-label="Edit as">
                        {tab("Form", false)}
                        {tab("JSON", true)}
                    </div>
                </div>
                {self.validation.banners()}
                {content}
                {self.tray()}
            </div>
        }
        .into_any()
    }

    fn show_json(self, shows_json: bool) {
        match self.json_fault.get_untracked() {
            Some(_) if !shows_json => self.form.failure.set(Some(json::CORRECT_FIRST.into())),
            _ => self.shows_json.set(shows_json),
        }
    }

    fn show_replaced_draft(self) {
        self.json_fault.set(None);
        self.form.failure.set(None);
        self.replacements.update(|count| *count += 1);
        self.validation.check();
    }

    /// A form in which nothing is typed follows the connector. Otherwise it asks first.
    fn edits_by_others(self, detail: Detail) -> AnyView {
        let is_behind = detail.part(move |detail| self.draft.is_behind(detail));
        let catch_up = move || {
            if let Some(now) = detail.data.get_untracked() {
                self.draft.catch_up(&now);
                self.show_replaced_draft();
            }
        };
        let has_typed = move || self.draft.is_edited() || self.json_fault.read().is_some();
        Effect::new(move || {
            if is_behind.get() && !has_typed() {
                catch_up();
            }
        });
        let message = "The configuration has changed since you began to edit it. ";
        when(
            move || is_behind.get() && has_typed(),
            move || offer("warning", message, "Load the current configuration and keep my edits", catch_up),
        )
    }

    fn tray(self) -> AnyView {
        let cancel = move |_| {
            kept::forget();
            location::go(&self.draft.origin());
        };
        let check = move |_| {
            self.validation.shows_missing.set(true);
            self.validation.check_again();
        };
        view! {
            <section class="tray decision" aria-label="Decision">
                {self.form.alert()}
                <div class="toolbar">
                    <span class="dim grow" role="status">
                        {move || self.validation.progress()}
                    </span>
                    <button on:click=cancel>"Cancel"</button>
                    <button on:click=check>"Check"</button>
                    <button
                        class="primary"
                        aria-disabled=move || self.form.is_sending.get().to_string()
                        on:click=move |_| untrack(|| self.preview())
                    >
                        "Preview"
                    </button>
                </div>
            </section>
        }
        .into_any()
    }

    /// The worker checks the draft first, so that one with errors stays in the form.
    fn preview(self) {
        self.validation.shows_missing.set(true);
        if self.json_fault.read().is_some() {
            return self.form.failure.set(Some(json::CORRECT_FIRST.into()));
        }
        let Some(check) = self.draft.validation().filter(|_| self.draft.faults(true).is_empty()) else {
            return self.point_at_errors();
        };
        if !self.draft.is_edited() {
            return self.form.failure.set(Some("No setting has been changed yet.".into()));
        }
        let (config, preview) = (self.draft.config.get(), self.draft.preview());
        let request = async move {
            let checked = api::send(check).await?;
            let is_rejected = checked.notices.iter().any(|notice| notice.code == "rejected");
            let change =
                if checked.error_count == 0 && !is_rejected { Some(api::send(preview).await?) } else { None };
            Ok::<_, Problem>((checked, change))
        };
        self.form.wait_for(request, move |(checked, change)| {
            self.validation.take(config, checked);
            match change {
                Some(change) => self.open_unless_invalid(change),
                None => self.point_at_errors(),
            }
        });
    }

    fn open_unless_invalid(self, change: Change) {
        let errors = change.preview.of_connector().map(|preview| preview.errors.clone()).unwrap_or_default();
        if errors.is_empty() {
            return components::actions::open(change);
        }
        self.validation.replace_errors(errors);
        self.point_at_errors();
        // It could never be applied. If discarding it fails, it expires.
        let discard = cancel_change(&change.cluster, &change.id, &NoFields {});
        spawn_local(async move { drop(api::send(discard).await) });
    }

    fn point_at_errors(self) {
        let names = Vec::from_iter(self.validation.errors.get_untracked().into_keys());
        self.form.failure.set(Some(match names.len() {
            0 => "The worker refuses this configuration. The reason is above the form.".into(),
            count => {
                format!("Correct {} first: {}.", format::counted(count as i64, "setting"), names.join(", "))
            }
        }));
        self.search.set(String::new());
        request_animation_frame(|| drop(dom::first("main [aria-invalid=true]").map(|field| field.focus())));
    }
}

/// A banner with one thing to do about it.
fn offer(
    tone: &'static str,
    message: &'static str,
    label: &'static str,
    press: impl Fn() + 'static,
) -> AnyView {
    view! {
        <div class=format!("banner {tone}") role="status">
            {icon::INFO.view()}
            <p>
                {message}
                <button type="button" class="link" on:click=move |_| press()>
                    {label}
                </button>
            </p>
        </div>
    }
    .into_any()
}
