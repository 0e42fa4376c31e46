//! Before the app: the first password, signing in, and a Weir that does not answer.

use leptos::prelude::*;
use weir_client::{Call, auth};
use weir_model::access::{MIN_PASSWORD_LENGTH, Session, Setup, SignIn, SignOnStart};

use crate::components::form::{Checked, Form};
use crate::components::{icon, states};
use crate::route::Route;
use crate::session::{self, SESSION};
use crate::{api, dom};

pub fn sign_in() -> AnyView {
    let form = Form::new();
    let username = RwSignal::new(String::new());
    let password = RwSignal::new(String::new());
    let has_directory = untrack(session::current).is_some_and(|session| session.has_directory);
    let fields = view! {
        {has_directory.then(|| view! { <p class="dim">"Sign in with your user name and password from the \
            company's directory."</p> })}
        {field("User name", "text", "username", username)}
        {field("Password", "password", "current-password", password)}
    };
    let submit =
        move || send(form, auth::sign_in(&SignIn { username: username.get(), password: password.get() }));
    let fragment = location().hash().unwrap_or_default();
    let failure = form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes())
        .find(|(name, _)| name == "sign_in_failed");
    form.failure.set(failure.map(|(_, cause)| format!("Single sign-on failed. {cause}")));
    frame("Sign in to Weir", (single_sign_on(), form.view(fields.into_any(), "Sign in", submit)).into_any())
}

fn single_sign_on() -> Option<AnyView> {
    let provider = untrack(session::current)?.single_sign_on?;
    let here = format!("{}{}", location().pathname().ok()?, location().search().ok()?);
    let next = here.strip_prefix(&*crate::location::BASE)?;
    let href =
        api::url(&auth::start_sign_on(&SignOnStart { next: (!next.is_empty()).then(|| next.to_owned()) }));
    // A target keeps the app from taking it for a page of its own.
    Some(
        view! {
            <a class="button" href=href target="_self">
                "Sign in with "
                {provider}
            </a>
            <p class="dim or">"or with a password"</p>
        }
        .into_any(),
    )
}

pub fn set_up() -> AnyView {
    let token = || location().hash().unwrap_or_default().trim_start_matches('#').to_owned();
    let has_token = RwSignal::new(!token().is_empty());
    let listener = window_event_listener(leptos::ev::hashchange, move |_| has_token.set(!token().is_empty()));
    on_cleanup(move || listener.remove());

    let form = Form::new();
    let password = RwSignal::new(String::new());
    let repeated = RwSignal::new(String::new());
    let submit = move || match password.get() {
        password if password != repeated.get() => Err("The two passwords differ.".into()),
        password if password.chars().count() < MIN_PASSWORD_LENGTH => {
            Err(format!("Use {MIN_PASSWORD_LENGTH} characters or more."))
        }
        password => send(form, auth::set_up(&Setup { token: token(), password })),
    };
    let content = move || {
        if !has_token.get() {
            let hint = "No password has been set yet. Open the one-time link that Weir printed to its \
                        terminal, or get one from the command weir recover-admin.";
            return view! { <p class="dim">{hint}</p> }.into_any();
        }
        let fields = view! {
            <p class="dim">
                "Choose a password of "{MIN_PASSWORD_LENGTH}" characters or more. You will sign in as "
                <strong>"admin"</strong>"."
            </p>
            <input hidden autocomplete="username" value="admin" />
            {field("Password", "password", "new-password", password)}
            {field("Repeat the password", "password", "new-password", repeated)}
        };
        form.view(fields.into_any(), "Set password and sign in", submit)
    };
    frame("Welcome to Weir", content.into_any())
}

pub fn unreachable() -> AnyView {
    let failure =
        || SESSION.get()?.err().map(|problem| states::failure("your session", &problem, session::check));
    frame("Weir", failure.into_any())
}

fn frame(title: &'static str, content: AnyView) -> AnyView {
    document().set_title(title);
    request_animation_frame(|| drop(dom::first("label input").map(|input| input.focus())));
    view! {
        <main class="gate">
            <div class="card stack">{icon::logo()}<h1>{title}</h1>{content}</div>
        </main>
    }
    .into_any()
}

fn field(
    label: &'static str,
    kind: &'static str,
    autocomplete: &'static str,
    value: RwSignal<String>,
) -> AnyView {
    view! {
        <label class="field">
            {label}
            <input
                type=kind
                autocomplete=autocomplete
                required
                on:input=move |event| value.set(event_target_value(&event))
            />
        </label>
    }
    .into_any()
}

fn send(form: Form, call: Call<Session>) -> Checked<()> {
    form.send(call, |session| {
        let is_link = matches!(untrack(crate::location::route), Route::Setup | Route::Recovery);
        SESSION.set(Some(Ok(session)));
        // The address loses the link's token, or the cause of an earlier failure.
        crate::location::replace(&if is_link {
            Route::AllClusters.href()
        } else {
            untrack(|| crate::location::changed(&[]))
        });
    });
    Ok(())
}
