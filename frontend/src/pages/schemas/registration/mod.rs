//! The form that registers a schema, and checks it on the way.

mod draft;
mod editor;
mod fault;
mod references;

use leptos::prelude::*;
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};
use weir_client::changes::find_change;
use weir_client::schemas::{check_schema, find_schema, preview_schema_registration};
use weir_model::changes::{Change, ChangeState};
use weir_model::schemas::{SchemaCheck, VersionQuery};

use self::draft::{Draft, DraftStore};
use self::editor::Editor;
use super::report;
use crate::components::form::Form;
use crate::components::{actions, icon, keyed, states};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::{ClusterPage, Route};
use crate::{dom, location};

/// It starts from the change whose page it is opened over, or else from the subject's latest version.
/// Without a subject, it asks for the name of one.
pub fn form(cluster: ClusterName, subject: Option<String>) -> AnyView {
    let store = StoredValue::new(DraftStore::new(&cluster.read_value(), subject.as_deref()));
    let asks_for_name = subject.is_none();
    let start_from = move |start: Draft| resumable(cluster, store, start, asks_for_name);
    if let Route::Cluster(_, ClusterPage::Change(id)) = untrack(location::route) {
        let change = Remote::fixed(Watch::Nothing, find_change(&cluster.read_value(), &id));
        return states::loaded(change, "the change", move || {
            match change.data.get_untracked().and_then(|change| Draft::of_change(&change)) {
                Some(start) => start_from(start),
                None => states::empty(icon::INFO, "Nothing to edit", "This change holds no schema."),
            }
        });
    }
    let Some(subject) = subject else { return start_from(Draft::empty(String::new())) };
    let latest =
        Remote::fixed(Watch::Nothing, find_schema(&cluster.read_value(), &subject, &VersionQuery::default()));
    keyed(
        move || Some(latest.status.problem.read().as_ref().is_some_and(|problem| problem.status == 404)),
        move |has_no_version: bool| match has_no_version {
            true => start_from(Draft::empty(subject.clone())),
            false => states::loaded(latest, "the latest version", move || {
                latest.data.get_untracked().map(|latest| start_from(Draft::of_version(&latest))).into_any()
            }),
        },
    )
}

/// On a registration's page, it leads back to the editor. Once the change is confirmed, its draft is forgotten.
pub fn offer_to_edit(change: Remote<Change>) -> AnyView {
    let confirmed = change.part(|change| {
        change.applied_by.as_ref()?;
        Some((change.cluster.clone(), Draft::of_change(change)?))
    });
    Effect::new(move || {
        if let Some((cluster, registered)) = confirmed.get() {
            draft::forget_confirmed(&cluster, &registered);
        }
    });
    let edit = change.part(|change| {
        use ChangeState::{Cancelled, Expired, Failed, Previewed, Rejected};
        let check = change.preview.schema_registration.as_ref()?;
        let is_unregistered =
            matches!(change.state.known()?, Previewed | Expired | Cancelled | Rejected | Failed);
        (is_unregistered && change.request.is_some())
            .then(|| super::actions::edit_registration(&check.subject, check.compared_version.is_none()))
    });
    (move || edit.get().map(|edit| view! { <div class="toolbar schema-edit">{edit.button()}</div> }))
        .into_any()
}

/// Goes on with the draft that was left, if there is one, and offers to discard it.
fn resumable(
    cluster: ClusterName,
    store: StoredValue<DraftStore>,
    start: Draft,
    asks_for_name: bool,
) -> AnyView {
    let discards = RwSignal::new(0_u32);
    let discard = move || {
        store.read_value().forget();
        discards.update(|count| *count += 1);
        request_animation_frame(|| {
            dom::first(".schema-editor textarea").inspect(dom::focus_without_scrolling);
        });
    };
    keyed(
        move || Some(discards.get()),
        move |_| {
            let start = start.clone();
            let kept = store.read_value().read();
            // A draft from elsewhere must not stand in for the schema of the change that is being edited.
            let kept = kept.filter(|kept| start.change.is_none() || kept.change == start.change);
            let notice = kept.is_some().then(|| {
                view! {
                    <p class="banner info" role="status">
                        {icon::INFO.view()}
                        <span>
                            "This is the draft that you left earlier. "
                            <button type="button" class="link" on:click=move |_| discard()>
                                "Discard the draft"
                            </button>
                        </span>
                    </p>
                }
            });
            let editor = Editor::new(kept.unwrap_or_else(|| start.clone()), start.change.clone());
            Effect::new(move |has_run: Option<()>| {
                let typed = editor.draft();
                match has_run {
                    None => {}
                    Some(()) if typed == start => store.read_value().forget(),
                    Some(()) => store.read_value().keep(&typed),
                }
            });
            (notice, with_check(cluster, editor, asks_for_name)).into_any()
        },
    )
}

fn with_check(cluster: ClusterName, editor: Editor, asks_for_name: bool) -> AnyView {
    let (previewing, checking) = (Form::new(), Form::new());
    let checked = RwSignal::new(None::<(Draft, SchemaCheck)>);
    let check = move || {
        let Some((subject, registration)) = editor.request() else { return };
        let sent = editor.draft();
        checking.send(check_schema(&cluster.read_value(), &subject, &registration), move |result| {
            checked.set(Some((sent, result)));
            request_animation_frame(scroll_to_result);
        });
    };
    // Each result gets its own tables.
    let result_count = Memo::new(move |last: Option<&u32>| {
        checked.with(|_| ());
        last.map_or(0, |last| last + 1)
    });
    let result = keyed(
        move || Some(result_count.get()),
        move |_| {
            checked
                .get_untracked()
                .map(|(sent, result)| check_result(cluster, editor, sent, result))
                .into_any()
        },
    );
    let status = move || match checking.is_sending.get() {
        true => "Checking…",
        false => "Check tests the schema against the registry and the topic's records. It changes nothing.",
    };
    let fields = view! {
        {editor.view(asks_for_name)}
        <div class="toolbar">
            <button
                type="button"
                aria-disabled=move || checking.is_sending.get().to_string()
                on:click=move |_| check()
            >
                {icon::CHECKLIST.view()}
                "Check"
            </button>
            <span class="dim" role="status">
                {status}
            </span>
        </div>
        {checking.alert()}
        {result}
    };
    previewing.view(fields.into_any(), "Preview", move || {
        if let Some((subject, registration)) = editor.request() {
            let call = preview_schema_registration(&cluster.read_value(), &subject, &registration);
            actions::submit(previewing, call);
        }
        Ok(())
    })
}

/// It stays while the schema is being mended, and says when it no longer describes what is typed.
fn check_result(cluster: ClusterName, editor: Editor, sent: Draft, result: SchemaCheck) -> AnyView {
    let is_outdated = Memo::new(move |_| editor.draft() != sent);
    let outdated = move || {
        let message = "You have made edits since this check. Check again to see their effect.";
        is_outdated.get().then(|| states::banner("neutral", icon::INFO, message.into()))
    };
    let notices = result.notices.clone();
    let notices = states::notices(Memo::new(move |_| notices.clone()));
    let report = report::view(cluster, result);
    view! {
        <div class="stack schema-check" role="group" aria-label="Result of the check" tabindex="-1">
            {outdated}
            {report}
            {notices}
        </div>
    }
    .into_any()
}

/// The focus goes there too, so that a screen reader reads it.
fn scroll_to_result() {
    let Some(result) = dom::first(".schema-check") else { return };
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    result.scroll_into_view_with_scroll_into_view_options(&options);
    // Someone who has gone on typing keeps the focus.
    if dom::focused().is_none_or(|focused| focused.tag_name() == "BUTTON") {
        dom::focus_without_scrolling(&result);
    }
}
