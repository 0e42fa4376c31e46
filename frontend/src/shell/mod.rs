//! What surrounds every page: signing in, navigation, and the keyboard.

mod keyboard;
mod navigation;
mod palette;
mod top_bar;

use leptos::prelude::*;
use weir_client::clusters::list_clusters;

use crate::components::{dialog, icon, keyed, states, toast, when};
use crate::remote::{Remote, Watch};
use crate::route::Route;
use crate::session::{self, SESSION};
use crate::{api, dom, live, location, pages};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Stage {
    Unreachable,
    SettingUp,
    SignedOut,
    SignedIn,
}

pub fn app() -> AnyView {
    location::watch();
    live::start();
    session::check();
    let stage = || {
        SESSION.read().as_ref().map(|session| match session {
            Err(_) => Stage::Unreachable,
            Ok(_) if location::route() == Route::Recovery => Stage::SettingUp,
            Ok(session) if session.user.is_some() => Stage::SignedIn,
            Ok(session)
                if session.setup_required && (!session.can_sign_in || location::route() == Route::Setup) =>
            {
                Stage::SettingUp
            }
            Ok(_) => Stage::SignedOut,
        })
    };
    keyed(stage, |stage| match stage {
        Stage::Unreachable => pages::sign_in::unreachable(),
        Stage::SettingUp => pages::sign_in::set_up(),
        Stage::SignedOut => pages::sign_in::sign_in(),
        Stage::SignedIn => signed_in(),
    })
}

fn signed_in() -> AnyView {
    let route = Memo::new(|_| location::route());
    let is_menu_open = RwSignal::new(false);
    let clusters = Remote::fixed(Watch::AllClusters, api::with_max_limit(list_clusters()))
        .part(|page| page.items.clone());
    keyboard::listen(clusters);
    let read_only = Memo::new(move |_| {
        clusters
            .read()
            .iter()
            .filter(|cluster| cluster.policy.read_only)
            .map(|cluster| cluster.name.clone())
            .collect()
    });
    Effect::new(move || session::READ_ONLY.set(read_only.get()));
    Effect::new(move |earlier: Option<Route>| {
        let now = route.get();
        is_menu_open.set(false);
        // An administrator may have changed what this person can do.
        if earlier.is_some() {
            session::check();
        }
        document().set_title(&format!("{} · Weir", now.title()));
        match &now {
            Route::Setup => location::replace(&Route::AllClusters.href()),
            // A tab of the same topic has the same title, and keeps the focus.
            _ if earlier.is_some_and(|earlier| earlier.title() != now.title()) => {
                request_animation_frame(dom::focus_page_heading)
            }
            _ => {}
        }
        now
    });
    let offline = || {
        states::banner(
            "warning",
            icon::ALERT,
            "Weir does not answer, so this page is not being updated. Reconnecting…".into(),
        )
    };
    view! {
        <button class="skip-link" on:click=|_| dom::focus_page_heading()>
            "Skip to the content"
        </button>
        <div class="shell" class:menu-open=is_menu_open>
            {navigation::side_bar(route, clusters)}
            <div class="workspace">
                {top_bar::view(route, clusters, is_menu_open)}
                <main class="stack">
                    {navigation::tabs(route)}
                    {when(|| !live::CONNECTED.get(), offline)}
                    {pages::view(route)}
                </main>
            </div>
        </div>
        {dialog::outlet()}
        {toast::region()}
    }
    .into_any()
}
