//! The last draft that was typed, so that a look at its preview or at another page does not lose it.
//!
//! It can hold passwords, so it lives only in this tab's memory, and ends when the user signs out.

use std::sync::LazyLock;

use leptos::prelude::*;
use weir_display::connectors::Settings;
use weir_model::changes::{Change, ChangeState};

use super::draft::Draft;
use crate::components::icon;
use crate::remote::Remote;
use crate::route::ClusterPage;

#[derive(Clone)]
struct Kept {
    cluster: String,
    connect: String,
    name: String,
    /// The form that it was typed in.
    page: ClusterPage,
    original: Settings,
    version: Option<String>,
    config: Settings,
}

static KEPT: LazyLock<ArcRwSignal<Option<Kept>>> = LazyLock::new(ArcRwSignal::default);

pub fn forget() {
    KEPT.set(None);
}

impl Kept {
    fn of(draft: Draft) -> Self {
        let (connect, name) = (draft.connect.get(), draft.name());
        Self {
            cluster: draft.cluster.get_value(),
            page: form_page(draft.is_new(), &connect, &name),
            connect,
            name,
            original: draft.original.get(),
            version: draft.version.get(),
            config: draft.config.get(),
        }
    }

    fn is_of_same_form(&self, other: &Self) -> bool {
        self.cluster == other.cluster && self.page == other.page
    }

    fn led_to(&self, change: &Change) -> bool {
        let is_new = change.preview.connector_creation.is_some();
        let written =
            change.preview.connector_creation.as_ref().or(change.preview.connector_config_change.as_ref());
        written.is_some_and(|preview| {
            (&self.cluster, &self.connect, &self.name)
                == (&change.cluster, &preview.connect, &preview.connector)
                && self.page == form_page(is_new, &self.connect, &self.name)
        })
    }
}

fn form_page(is_new: bool, connect: &str, name: &str) -> ClusterPage {
    match is_new {
        true => ClusterPage::NewConnector,
        false => ClusterPage::ConnectorEditor(connect.to_owned(), name.to_owned()),
    }
}

/// Fills the draft with what was typed in this form before, and says whether there was anything.
pub(super) fn restore_and_keep(draft: Draft) -> bool {
    let fresh = untrack(|| Kept::of(draft));
    let earlier = KEPT.get_untracked().filter(|kept| kept.is_of_same_form(&fresh));
    let is_restored = earlier.is_some();
    if let Some(Kept { connect, original, version, config, .. }) = earlier {
        draft.connect.set(connect);
        draft.original.set(original);
        draft.version.set(version);
        draft.config.set(config);
    }
    Effect::new(move || {
        let now = Kept::of(draft);
        if now.config != now.original {
            KEPT.set(Some(now));
        } else {
            KEPT.update(|kept| drop(kept.take_if(|kept| kept.is_of_same_form(&now))));
        }
    });
    is_restored
}

/// On the page of the change that the draft led to, the way back to its form. Applying the change ends the draft.
pub fn way_back(change: Remote<Change>) -> AnyView {
    let state = change.part(|change| {
        let is_of_draft = KEPT.read().as_ref().is_some_and(|kept| kept.led_to(change));
        change.state.known().filter(|_| is_of_draft)
    });
    Effect::new(move |was_open: Option<bool>| {
        let state = state.get();
        if was_open == Some(true) && state == Some(ChangeState::Applied) {
            forget();
        }
        state.is_some_and(|state| !state.has_ended())
    });
    let link = move || {
        state.get().filter(|state| !matches!(state, ChangeState::Applying | ChangeState::Applied))?;
        let kept = KEPT.get()?;
        let href = kept.page.href(&kept.cluster);
        Some(view! {
            <a class="button push" href=href>
                {icon::EDIT.view()}
                "Edit"
            </a>
        })
    };
    link.into_any()
}
